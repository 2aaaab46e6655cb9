"""How far off a right implementation may be, element by element, as measured on the reference.

PyTorch's `margins` gives the formula. A row is one step, so only the inputs have a reach.
"""

import contextlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .case import Reference
from .elements import Array, is_inexact, limits_of, widest
from .legs import flatten, mapped

Arrays = list[Array]


class Margins:
    """Calls the reference near one set of inputs. Each measure is an array for each output."""

    def __init__(self, reference: Reference) -> None:
        self.run, self.plain = reference.run, reference.results
        self.slots = [*reference.slots, reference.upstream]
        widen, wide, _ = reference.widened(to_float64=True)
        self.widen, self.golden = widen or (lambda array: array), wide or self.plain
        floats = filter(is_inexact, [*flatten(reference.slots), *self.plain])
        self.step = max((float(limits_of(it).eps) for it in floats), default=2**-23)

    def of(self, is_itself: bool) -> Arrays:
        """If the output under test `is_itself` the reference's, only the conditioning counts."""
        reaches = self._reaches() if is_itself else self._zeros()
        errors = self._zeros() if is_itself else self._own_errors()
        terms, margins = self._terms(), []
        measures = zip(self.plain, self.golden, self._slopes(), reaches, errors, strict=True)
        for plain, golden, slope, reach, error in measures:
            if not is_inexact(plain):
                margins.append(reach)
                continue
            is_narrow, unit = limits_of(plain).bits < 32, float(limits_of(plain).eps) / 2
            # Many operators have no kernel for float64, or give float32 whatever they get.
            if terms > 1 and golden.dtype == plain.dtype and limits_of(plain).bits < 64:
                error = error + unit * _typical(golden)
            margin = 1.25 * reach + (
                2 * unit * slope + 8 * error if is_narrow else 16 * unit * slope + 32 * error
            )
            if terms > 1 and not is_narrow and golden.shape == plain.shape and plain.size:
                margin = margin + _for_another_order(golden, error, unit * math.sqrt(terms))
            if is_itself:
                gross = (16 if is_narrow else 256) * unit * _largest([golden])
                margin = 4 * margin + gross + 256 * min(unit, 2**-24) * _largest(self.slots)
            margins.append(np.asarray(margin))
        return margins

    def _zeros(self) -> Arrays:
        return [np.zeros(it.shape) for it in self.plain]

    def _moved(self, share: float, seed: int, wide: bool) -> list[Any]:
        """The inputs, each float changed by up to `share` of itself."""
        generator = np.random.default_rng(seed)

        def move(array: Array) -> Array:
            if not is_inexact(array):
                return array
            new = widest(array) * (1 + share * generator.uniform(-1, 1, array.shape))
            return np.asarray(new).astype((self.widen(array) if wide else array).dtype)

        return list(mapped(move, self.slots))

    def _gaps(self, found: Arrays, wanted: Arrays) -> Arrays:
        """Infinite where only one is finite. An output whose shape has changed tells nothing."""
        return [
            _gap(one, other) if one.shape == other.shape == zero.shape else zero
            for one, other, zero in zip(found, wanted, self._zeros(), strict=True)
        ]

    def _ranked(self, measure: Callable[[int], Arrays], draws: int, rank: int) -> Arrays:
        """Each element's `rank`-th largest in some draws, but for those that the call refuses."""
        tops = [np.zeros((rank, *it.shape)) for it in self.plain]
        for seed in range(draws):
            with contextlib.suppress(Exception):
                pairs = zip(tops, measure(seed), strict=True)
                tops = [np.sort(np.concatenate([top, [new]]), 0)[1:] for top, new in pairs]
        return [np.asarray(top[0]) for top in tops]

    def _own_errors(self) -> Arrays:
        """The reference's errors on nearby inputs, but for the two largest, which may be jumps."""
        # Nothing is wider than float64, so its errors are those of float32, scaled down.
        is_double = self.step < 2**-50
        single = {"float64": np.float32, "complex128": np.complex64}

        def measure(seed: int) -> Arrays:
            slots = self._moved(2**-5, seed, wide=False)
            if is_double:
                slots = mapped(lambda it: it.astype(single.get(it.dtype.name, it.dtype)), slots)
            plain = self.run(slots)
            golden = self.run(mapped(widest if is_double else self.widen, slots))
            errors = []
            for own, wide, gap in zip(plain, golden, self._gaps(plain, golden), strict=True):
                if is_inexact(own) and limits_of(own).bits < 32 and wide.shape == gap.shape:
                    gap = np.maximum(gap - _step_at(wide, own) / 2, 0)
                errors.append(_finite(gap) * (2**-29 if is_double else 1))
            return errors

        return self._ranked(measure, 16, 3)

    def _change(self, share: float, seed: int) -> Arrays:
        return self._gaps(self.run(self._moved(share, seed, wide=True)), self.golden)

    def _slopes(self) -> Arrays:
        """The change of an output for a relative change of the inputs, where that is smooth."""

        def measure(seed: int) -> Arrays:
            pairs = zip(self._change(2**-14, seed), self._change(2**-18, seed), strict=True)
            # A jump does not shrink with its cause.
            return [_finite(np.minimum(a, 16 * b) * (a >= 4 * b)) * 2**14 for a, b in pairs]

        return self._ranked(measure, 6, 1)

    def _reaches(self) -> Arrays:
        return self._ranked(lambda seed: self._change(self.step, seed), 16, 1)

    def _terms(self) -> int:
        """About the most terms that the call sums: 1 if it gives every other element of its results
        for every other element of its inputs."""
        inputs, shape = flatten(self.slots[:-1]), self.plain[0].shape
        with contextlib.suppress(Exception):
            halves = mapped(lambda it: np.broadcast_to(it, shape).ravel()[1::2], self.slots)
            part, whole = widest(self.run(halves)[0]), widest(self.plain[0]).ravel()[1::2]
            is_alike = part.shape == whole.shape and np.allclose(part, whole, 2**-6, 0, True)
            if is_alike and (part.size or all(it.size == 1 for it in inputs)):
                return 1
        fewest = min((it.size for it in self.plain if it.size), default=1)
        counts = (max(it.size // fewest, *it.shape, 1) for it in inputs if is_inexact(it))
        return min(max(counts, default=1), 2**14)


def _for_another_order(golden: Array, error: Array, share: float) -> Array:
    """A right kernel need not sum in the CPU's order, or be lucky in the same places."""
    sizes, errors = _finite(np.abs(widest(golden))).ravel(), error.ravel()
    by_size, elsewhere = sizes.argsort(), np.empty_like(sizes)
    elsewhere[by_size] = np.maximum.accumulate(errors[by_size])
    margin: Array = share * (sizes + _typical(golden) / 8) * (errors > 0) + 4 * elsewhere
    return margin.reshape(error.shape)


def _typical(array: Array) -> float:
    return float(np.median(_finite(np.abs(widest(array))))) if array.size else 0


def _finite(array: Array) -> Array:
    return np.where(np.isfinite(array), array, 0)


def _largest(slots: list[Any]) -> float:
    floats = filter(is_inexact, flatten(slots))
    return max((float(_finite(np.abs(widest(it))).max(initial=0)) for it in floats), default=0)


def _step_at(values: Array, like: Array) -> Array:
    limits = limits_of(like)
    _, exponent = np.frexp(np.maximum(np.abs(widest(values)), float(limits.smallest_normal)))
    return np.asarray(float(limits.eps) * np.exp2(exponent - 1.0))


def _gap(one: Array, other: Array) -> Array:
    one, other = (widest(it) if is_inexact(it) else it.astype(float) for it in (one, other))
    is_same = (one == other) | (np.isnan(one) & np.isnan(other))
    return np.where(is_same, 0, np.nan_to_num(np.abs(one - other), nan=np.inf, posinf=np.inf))
