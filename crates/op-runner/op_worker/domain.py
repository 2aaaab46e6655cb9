"""Whether each step of a call gets values for which its result is defined."""

import functools
import math
from typing import Any

import torch

from .outputs import flatten, remade
from .reference import Reference
from .rounding import StepMode, floats_in


def is_in_domain(reference: Reference) -> bool:
    """No step may make NaN or infinity of finite numbers, cast a float to a type that cannot hold
    it, or shift by more bits than there are. Finite inputs must have finite gradients."""
    slots = remade(reference.slots)
    with _Watch() as watch:
        reference.case.reference(*slots)
    if reference.case.backward and _are_finite(flatten(reference.slots)):
        return watch.is_inside and _are_finite(reference.results)
    return bool(watch.is_inside)


class _Watch(StepMode):  # type: ignore[no-untyped-call]
    is_inside = True

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        operands = [it for one in (*args, *kwargs.values()) for it in _items(one)]
        # The step may write to its operands.
        finite = [it.isfinite() for it in floats_in(operands)]
        finite += [torch.tensor(math.isfinite(it)) for it in operands if isinstance(it, float)]
        result = func(*args, **kwargs)
        if name in ("_to_copy", "copy_"):
            self.is_inside &= _can_hold(result.dtype, args[name == "copy_"])
        elif "shift" in name and torch.Tag.pointwise in func.tags:
            counts = torch.as_tensor(args[1])
            self.is_inside &= bool(((counts >= 0) & (counts < 8 * result.element_size())).all())
        if "empty" not in name:
            if torch.Tag.pointwise not in func.tags:
                finite = [it.all() for it in finite]
            must_be_finite = functools.reduce(torch.logical_and, finite, torch.tensor(True))
            for output in floats_in(result):
                self.is_inside &= bool((output.isfinite() | ~must_be_finite).all())
        return result


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, tuple | list) else [value]


def _are_finite(tensors: list[torch.Tensor]) -> bool:
    return all(it.isfinite().all() for it in floats_in(tensors))


def _can_hold(dtype: torch.dtype, source: torch.Tensor) -> bool:
    is_whole = not (dtype.is_floating_point or dtype.is_complex or dtype == torch.bool)
    if not (is_whole and source.is_floating_point()):
        return True
    limits, values = torch.iinfo(dtype), source.double().trunc()
    return bool(((values >= float(limits.min)) & (values < float(limits.max + 1))).all())
