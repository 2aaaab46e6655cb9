"""Compares random calls by distribution. Reproducers hold a copy, so it needs only `torch`."""

import itertools
import math
from collections.abc import Callable

import torch

from .outputs import is_inexact
from .widening import widest

# The chance that one test fails two samples of one distribution.
_FALSE_ALARM = 1e-9
# The elements of an output that are tested one by one.
_WATCHED = 2048

# A call with a seed.
Draw = Callable[[int], list[torch.Tensor]]


def has_same_numbers(leg: Draw, reference: Draw) -> bool:
    """Whether, for one seed, the leg is far nearer to the reference than another seed is."""
    near, far = 0.0, 0.0
    for seed in range(32):
        for found, own, other in zip(leg(seed), reference(seed), reference(seed + 32), strict=True):
            near += float((_values(found) - _values(own)).abs().sum())
            far += float((_values(other) - _values(own)).abs().sum())
    return near < far / 16


def wrong_distribution(leg: Draw, reference: Draw) -> str | None:
    """Tests single elements, and each call's mean, spread, range and likeness of neighbours."""
    count = len(reference(0))
    leg, reference = _with_products(leg), _with_products(reference)
    first = reference(0)
    calls = min(max((1 << 22) // max(sum(it.numel() for it in first[:count]), 1), 128), 1024)
    # The largest gap between two samples' cumulative shares, by Kolmogorov and Smirnov.
    limit = math.sqrt(math.log(2 * _WATCHED / _FALSE_ALARM) / calls)
    found = [list(map(_summary, leg(seed))) for seed in range(calls)]
    wanted = [list(map(_summary, reference(calls + seed))) for seed in range(calls)]
    for index, output in enumerate(first):
        if not output.numel():
            continue
        ours, theirs = (torch.stack([call[index] for call in it], 1) for it in (found, wanted))
        # Values that differ only by rounding count as the same.
        share = max(4 * torch.finfo(output.dtype).eps, 2**-16) if is_inexact(output) else 0
        sizes = theirs.abs().mean(1, keepdim=True)
        sizes[len(_WHOLE) :] += sizes[1] / 4
        gaps = torch.maximum(_lead(ours, theirs, share * sizes), _lead(theirs, ours, share * sizes))
        row = int(gaps.argmax())
        if gaps[row] > limit:
            stride = _stride(len(_values(output)))
            what = _WHOLE[row] if row < len(_WHOLE) else f"element {(row - len(_WHOLE)) * stride}"
            seen, own = (f"{it[row].mean():.4g} ± {it[row].std():.2g}" for it in (ours, theirs))
            subject = f"output {index}" if index < count else "the product of two outputs"
            return f"{subject}: in {calls} calls, {what} is {seen}, and the reference's {own}"
    return None


def _with_products(draw: Draw) -> Draw:
    """Products show whether outputs share their random numbers, as a mask and its gradient must."""

    def drawn(seed: int) -> list[torch.Tensor]:
        outputs = draw(seed)
        pairs = itertools.combinations(outputs[:4], 2)
        alike = [(a, b) for a, b in pairs if a.shape == b.shape and a.dtype == b.dtype]
        return outputs + [(a.detach() * b.detach()) for a, b in alike]

    return drawn


_WHOLE = ["the mean", "the spread", "the least", "the greatest", "the step between neighbours"]


def _values(output: torch.Tensor) -> torch.Tensor:
    wide = widest(output.detach().cpu()).resolve_conj()
    real = torch.view_as_real(wide) if wide.is_complex() else wide.double()
    return real.flatten().nan_to_num(2e100, 1e100, -1e100)


def _stride(count: int) -> int:
    return count // _WATCHED + 1


def _summary(output: torch.Tensor) -> torch.Tensor:
    """The figures of `_WHOLE`, and then the watched elements."""
    values = _values(output)
    if not len(values):
        return values
    step = (values - values.roll(1)).abs().mean()
    whole = torch.stack([values.mean(), values.std(correction=0), values.min(), values.max(), step])
    return torch.cat([whole, values[:: _stride(len(values))]])


def _lead(one: torch.Tensor, other: torch.Tensor, slack: torch.Tensor) -> torch.Tensor:
    """For each row, the most by which the cumulative share of `one` exceeds that of `other`."""
    one, other, calls = one.sort().values, other.sort().values, one.shape[1]
    below = torch.searchsorted(other, one + slack, right=True)
    return (torch.arange(1, calls + 1, device="cpu") - below).amax(1) / calls
