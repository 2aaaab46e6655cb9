"""How far off a right implementation may be, element by element, as measured on the reference.

With e the type's step at 1, a margin is K own + S e slope + 1.25 reach + order. K is 32 and S is 8,
or 8 and 1 under 32 bits. An upstream gradient counts as an input.

- own, the reference's error on nearby inputs, allows for long sums, cancellation, and chains that
  round at each step.
- slope allows for ill-conditioned calls, and for a CPU that sums in a wider type.
- reach allows for a jump, as in `floor`, a comparison or an overflow, after a rounded result. A
  call of one step has none.
- order allows for adding one term after another where the CPU adds in pairs, and for rounding that
  depends on the place, as in `interpolate`.
"""

import contextlib
import math
from collections.abc import Callable
from typing import Any

import torch

from .choices import Choice, Choices
from .outputs import Run, flatten, is_inexact, remade
from .rounding import OfIntegers, Rounding, floats_in, is_under_32_bits, noise_like, step_at
from .widening import in_float64, widest, with_defaults_for

_DRAWS = 16
_SLOPES = 6
# Inputs this far apart have rounding errors of their own, and are still the same kind of input.
_NEARBY = 2**-5
_NUDGE = 2**-14
# Longer sums are expected to be made in parts.
_MOST_TERMS = 2**14

Tensors = list[torch.Tensor]


def margins_of(
    run: Run, slots: list[Any], can_widen: bool, is_itself: bool, found: Tensors
) -> Tensors:
    """The margins of the outputs of the reference `run`. If the output under test `is_itself` the
    reference's, its errors cannot be its own yardstick, and only the call's conditioning counts.
    Indices have a margin where those that were `found` are as good as the golden's."""
    probe = _Probe(with_defaults_for(slots, run), slots, can_widen)
    slopes, reaches = probe.slopes(), probe.reaches(shake_inputs=is_itself)
    errors = probe.zeros() if is_itself else probe.own_errors()
    margins = []
    for plain, golden, slope, reach, error in zip(
        probe.plain, probe.golden, slopes, reaches, errors, strict=True
    ):
        if not is_inexact(plain):
            margins.append(reach)
            continue
        is_narrow, unit = is_under_32_bits(plain.dtype), torch.finfo(plain.dtype).eps / 2
        multiple = 8 if is_narrow else 32
        margin = (2 if is_narrow else 16) * unit * slope + multiple * error + 1.25 * reach
        if probe.terms > 1 and not is_narrow and golden.shape == plain.shape:
            margin += _for_another_order(golden, error, unit * math.sqrt(probe.terms))
        if is_itself:
            # The type's largest value is an answer that depends on the type.
            is_limit = widest(golden).abs() == torch.finfo(torch.float64).max
            # What cancels inside one kernel cannot be seen, so only a gross error counts.
            of_outputs = (16 if is_narrow else 256) * unit * _largest([golden])
            of_inputs = 256 * min(unit, 2**-24) * _largest(flatten(slots))
            margin = torch.where(is_limit, math.inf, 4 * margin + of_outputs + of_inputs)
        margins.append(margin)
    return probe.for_indices(margins, found, shake_inputs=is_itself)


def _for_another_order(golden: torch.Tensor, error: torch.Tensor, share: float) -> torch.Tensor:
    """A right kernel need not sum in the CPU's good order, or be lucky in the same places."""
    sizes = widest(golden.detach()).abs().nan_to_num(0, 0).flatten()
    by_size, elsewhere = sizes.argsort(), torch.empty_like(sizes)
    elsewhere[by_size] = error.flatten()[by_size].cummax(0).values
    in_order = share * (sizes + sizes.median() / 8) * (error.flatten() > 0)
    return (in_order + 4 * elsewhere).view(error.shape)


class _Probe:
    """Calls the reference near one set of inputs. Each measure is a tensor for each output."""

    def __init__(self, run: Run, slots: list[Any], can_widen: bool) -> None:
        self.run, self.slots, self.can_widen = run, slots, can_widen
        self.generator = torch.Generator().manual_seed(0)
        # About the most terms that a step sums, once `reaches` has seen the steps.
        self.terms = 1
        self.plain = [output.detach() for output in run(remade(slots))]
        floats = [it.dtype for it in [*flatten(slots), *self.plain] if is_inexact(it)]
        if not all(map(is_inexact, flatten(slots))):
            with OfIntegers() as mode:
                run(remade(slots))
            floats += mode.dtypes
        self.dtype = max(floats, key=lambda it: torch.finfo(it).eps, default=torch.float32)
        self.golden = self.wide(slots) if can_widen else self.plain

    def wide(self, slots: list[Any]) -> Tensors:
        return in_float64(self.run, slots) if self.can_widen else self.run(remade(slots))

    def zeros(self) -> Tensors:
        return [torch.zeros(it.shape, dtype=torch.float64) for it in self.plain]

    def moved(self, share: float, seed: int, wide: bool) -> list[Any]:
        """The inputs, each float changed by up to `share` of itself."""
        self.generator.manual_seed(seed)

        def move(storage: torch.Tensor) -> torch.Tensor:
            if not is_inexact(storage):
                return storage
            new = widest(storage) * (1 + share * noise_like(storage, self.generator))
            return new if wide and self.can_widen else new.to(storage.dtype)

        moved: list[Any] = remade(self.slots, move)
        return moved

    def gaps(self, found: Tensors, wanted: Tensors) -> Tensors:
        """Infinite where only one is finite. An output whose shape has changed tells nothing."""
        return [
            _gap(one, other) if one.shape == other.shape == zero.shape else zero
            for one, other, zero in zip(found, wanted, self.zeros(), strict=True)
        ]

    def ranked(self, measure: Callable[[int], Tensors], draws: int, rank: int) -> Tensors:
        """Each element's `rank`-th largest in some draws, but for those that the call refuses."""
        tops = [self.zeros() for _ in range(rank)]
        for seed in range(draws):
            with contextlib.suppress(Exception):
                new = measure(seed)
                for place, top in enumerate(tops):
                    pairs = list(zip(top, new, strict=True))
                    tops[place] = [torch.maximum(*pair) for pair in pairs]
                    new = [torch.minimum(*pair) for pair in pairs]
        return tops[-1]

    def own_errors(self) -> Tensors:
        """The reference's errors on nearby inputs, but for the two largest, which may be jumps."""

        def narrowed(storage: torch.Tensor) -> torch.Tensor:
            single = {torch.float64: torch.float32, torch.complex128: torch.complex64}
            return storage.to(single.get(storage.dtype, storage.dtype))

        # Nothing is wider than float64, so its errors are those of float32, scaled down.
        is_double = torch.finfo(self.dtype).bits == 64

        def measure(seed: int) -> Tensors:
            slots = self.moved(_NEARBY, seed, wide=False)
            slots = remade(slots, narrowed) if is_double else slots
            plain, golden = self.run(remade(slots)), self.wide(slots)
            errors = []
            for own, wide, gap in zip(plain, golden, self.gaps(plain, golden), strict=True):
                if is_inexact(own) and is_under_32_bits(own.dtype) and wide.shape == gap.shape:
                    gap = (gap - step_at(wide, own.dtype) / 2).clamp_min(0)
                errors.append(gap.nan_to_num(0, 0) * (2**-29 if is_double else 1))
            return errors

        return self.ranked(measure, _DRAWS, 3)

    def slopes(self) -> Tensors:
        """The change of an output for a relative change of the inputs, where that is smooth."""

        def measure(seed: int) -> Tensors:
            far, near = (
                self.gaps(self.wide(self.moved(share, seed, wide=True)), self.golden)
                for share in (_NUDGE, _NUDGE / 16)
            )
            # A jump does not shrink with its cause.
            smooth = [
                torch.minimum(a, 16 * b) * (a >= 4 * b) for a, b in zip(far, near, strict=True)
            ]
            return [change.nan_to_num(0, 0) / _NUDGE for change in smooth]

        return self.ranked(measure, _SLOPES, 1)

    def reaches(
        self, shake_inputs: bool, gaps: Callable[[Tensors], Tensors] | None = None
    ) -> Tensors:
        """How far an output moves, by jumps too, if the steps of the call round in other ways."""
        steps = 2

        def measure(seed: int) -> Tensors:
            nonlocal steps
            if steps < 2 and not shake_inputs:
                return self.zeros()
            share = torch.finfo(self.dtype).eps if shake_inputs else 0
            slots = self.moved(share, seed, wide=True)
            mode = Rounding(self.dtype, self.generator if seed else None)
            rounded = self.run_within(mode, slots)
            steps, self.terms = mode.steps, min(mode.terms, _MOST_TERMS)
            if steps < 2 and not shake_inputs:
                return self.zeros()
            return gaps(rounded) if gaps else self.gaps(rounded, self.golden)

        return self.ranked(measure, _DRAWS, 1)

    def for_indices(self, margins: Tensors, found: Tensors, shake_inputs: bool) -> Tensors:
        """`margins`, in which an index has all or none. How far it is from another says nothing."""
        if all(it.dtype != torch.long for it in self.plain):
            return margins
        mode = Choices()
        choices = [mode.behind(it) for it in self.run_within(mode, self.slots)]
        if not any(choices):
            return margins

        def distances(outputs: Tensors) -> Tensors:
            def of(choice: Choice | None, output: torch.Tensor, zero: torch.Tensor) -> torch.Tensor:
                return choice.distances(output) if choice and output.shape == zero.shape else zero

            return list(map(of, choices, outputs, self.zeros()))

        spreads, settled = self.reaches(shake_inputs, distances), list(margins)
        for index, (choice, distance) in enumerate(zip(choices, distances(found), strict=False)):
            if choice:
                is_good = (distance <= 2 * spreads[index]) & distance.isfinite()
                may_differ = (margins[index] > 0) | choice.is_open
                settled[index] = torch.where(is_good & may_differ, math.inf, 0).double()
        return settled

    def run_within(self, mode: Rounding | Choices, slots: list[Any]) -> Tensors:
        def run(slots: list[Any]) -> Tensors:
            with mode:
                return self.run(slots)

        return in_float64(run, slots) if self.can_widen else run(remade(slots))


def _largest(tensors: Tensors) -> float:
    """The largest finite magnitude of any float."""
    sizes = (widest(it.detach()).abs() for it in floats_in(tensors))
    return max((float(it.nan_to_num(0, 0).max()) for it in sizes), default=0)


def _gap(one: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    one, other = (widest(it.detach()) if is_inexact(it) else it.double() for it in (one, other))
    is_same = (one == other) | (one.isnan() & other.isnan())
    return torch.where(is_same, 0, (one - other).abs().nan_to_num(math.inf, math.inf))
