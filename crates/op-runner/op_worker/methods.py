"""The methods of `tensor-compare` on a few elements. Only reproducers hold this.

A method takes an output, its golden as a flat list, and the limits that `op-test` had for it. It
gives the cause of a failure, or None.
"""

import cmath
import math
from typing import Any

from .elements import codes_of, elements_of, limits_of, rounded_like


def scaled(
    output: Any,
    golden: list[Any],
    third: list[Any] | None,
    margins: list[float] | None,
    *,
    steps: float,
    epsilon: float,
    least_normal: float,
    share: float,
) -> str | None:
    """Each element is within some steps, or its margin, of the golden or of the reference's own."""
    sizes = sorted(abs(value) for value in golden if value and cmath.isfinite(value))
    if sizes and sizes[-1] >= 9e3 and sizes[len(sizes) // 2 - 1] >= 0.99 * sizes[-1]:
        sizes = [size for size in sizes if size < sizes[-1] / 100] or sizes
    typical = min(sizes[-1], 3 * sizes[len(sizes) // 4]) if sizes else 0

    def is_near(found: Any, target: Any, margin: float) -> bool:
        size = max(abs(target), least_normal) if cmath.isfinite(target) else 0
        step = epsilon * 2.0 ** (math.frexp(size)[1] - 1) if size else 0
        return _distance(found, _as_seen(target, found, output)) <= max(steps * step, margin)

    misses = []
    for index, (found, wanted) in enumerate(_pairs(output, golden)):
        margin = margins[index] if margins else 0
        if third is None and cmath.isfinite(wanted):
            margin = max(margin, share * max(abs(wanted), typical))
        targets = [wanted] if third is None else [wanted, third[index]]
        misses.append(not any(is_near(found, target, margin) for target in targets))
    return _too_many(misses, 0, output, golden)


def close(output: Any, golden: list[Any], *, rtol: float, atol: float, ptol: float) -> str | None:
    pairs = _pairs(output, golden)
    return _too_many([_misses(*pair, rtol, atol) for pair in pairs], ptol, output, golden)


def mixed(
    output: Any, golden: list[Any], *, rtol: float, atol: float, ptol: float, floor: float
) -> str | None:
    pairs = [(a, _as_seen(g, a, output)) for a, g in _pairs(output, golden)]
    largest, anchor = max(((_distance(a, g), g) for a, g in pairs), key=lambda pair: pair[0])
    info = limits_of(output)
    step = float(info.eps) * 2.0 ** (
        math.frexp(max(abs(anchor), float(info.smallest_normal)))[1] - 1
    )
    limit = max(floor, 32 * step)
    misses = [_misses(a, g, rtol, atol) or _distance(a, g) > limit for a, g in pairs]
    return _too_many(misses, 0 if largest > limit else ptol, output, golden)


def binary(output: Any, golden: list[Any]) -> str | None:
    """`repr` tells the zeros apart, and takes one NaN for another."""
    misses = [repr(found) != repr(type(found)(wanted)) for found, wanted in _pairs(output, golden)]
    return _too_many(misses, 0, output, golden)


def quant(output: Any, golden: list[Any]) -> str | None:
    return close(output, golden, rtol=0, atol=1, ptol=0)


def requant(output: Any, golden: list[Any], *, ptol: float) -> str | None:
    if output.dtype.itemsize > 1:
        return quant(output, golden)
    codes = codes_of(output), codes_of(rounded_like(output, golden))
    both = zip(_pairs(output, golden), *codes, strict=True)
    misses = [_distance(*pair) > 0 and abs(ours - theirs) > 1 for pair, ours, theirs in both]
    return _too_many(misses, ptol, output, golden)


def stat_rel_err(output: Any, golden: list[Any], *, mere: float) -> str | None:
    errors = [_relative(*pair) for pair in _finite(_pairs(output, golden))] or [0]
    mean, largest = sum(errors) / len(errors), max(errors)
    if mean >= mere or largest >= 10 * mere:
        return f"the relative errors have a mean of {mean:.4g} and reach {largest:.4g}"
    return _stray(output, golden)


def cosine(output: Any, golden: list[Any], *, rtol: float) -> str | None:
    pairs = _finite(_pairs(output, golden))
    ours, theirs = math.hypot(*(a for a, _ in pairs)), math.hypot(*(g for _, g in pairs))
    value = sum(a / ours * (g / theirs) for a, g in pairs) if ours and theirs else ours == theirs
    return f"the cosine is {value:.6f}" if 1 - value > rtol else _stray(output, golden)


def cross_check(
    output: Any,
    golden: list[Any],
    third: list[Any],
    *,
    small: float,
    small_atol: float,
    largest: float,
    typical: float,
) -> str | None:
    def measures(pairs: list[tuple[Any, Any]]) -> list[float]:
        large = [(a, g) for a, g in _finite(pairs) if abs(g) >= small] or [(1, 1)]
        relative = [_relative(*pair) for pair in large]
        rms = math.sqrt(sum((a - g) ** 2 for a, g in large) / len(large))
        few = sum(abs(a - g) > small_atol for a, g in _finite(pairs) if abs(g) < small)
        return [max(relative), sum(relative) / len(large), rms, few]

    ours, theirs = measures(_pairs(output, golden)), measures(list(zip(third, golden, strict=True)))
    bounds = [("mare", largest), ("mere", typical), ("rmse", typical), ("small_value", 2)]
    for index, (name, limit) in enumerate(bounds):
        ratio = ours[index] / max(theirs[index], 1 if name == "small_value" else small)
        if ratio > limit:
            return f"{name}_ratio is {ratio:.4g}, and must be at most {limit}"
    seen = [_as_seen(g, a, output) for a, g in _pairs(output, golden)]
    return _stray(output, seen)


def _pairs(output: Any, golden: list[Any]) -> list[tuple[Any, Any]]:
    return list(zip(elements_of(output), golden, strict=True))


def _finite(pairs: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    return [pair for pair in pairs if all(map(cmath.isfinite, pair))]


def _as_seen(target: Any, found: Any, output: Any) -> Any:
    """An output that is not finite equals a target which its type rounds to that."""
    if cmath.isfinite(found):
        return target
    return elements_of(rounded_like(output, [target]))[0]


def _distance(found: Any, wanted: Any) -> float:
    if found == wanted or (cmath.isnan(found) and cmath.isnan(wanted)):
        return 0
    return abs(found - wanted) if cmath.isfinite(found - wanted) else math.inf


def _relative(found: float, wanted: float) -> float:
    return abs(found - wanted) / (abs(wanted) + 1e-7)


def _misses(found: Any, wanted: Any, rtol: float, atol: float) -> bool:
    distance = _distance(found, wanted)
    return distance == math.inf or bool(distance > atol + rtol * abs(wanted))


def _stray(output: Any, golden: list[Any]) -> str | None:
    """A NaN or an infinity may not stand against another value."""
    misses = [_distance(*pair) == math.inf for pair in _pairs(output, golden)]
    return _too_many(misses, 0, output, golden)


def _too_many(misses: list[bool], share: float, output: Any, golden: list[Any]) -> str | None:
    if sum(misses) <= share * len(misses) * (1 + 1e-12):
        return None
    found, expected = _pairs(output, golden)[misses.index(True)]
    first = f"at {misses.index(True)}, found {found}, expected {expected}"
    return f"{sum(misses)} of {len(misses)} elements miss; {first}"


def require(cause: object) -> None:
    """Fails if a check has given a cause."""
    if cause is not None:
        raise AssertionError(cause)
