"""Makes a call whose steps round, and break ties, in other ways than the reference's."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .outputs import is_inexact
from .widening import widest

# PyTorch leaves open which of equal elements these pick.
ANY_OF_TIES = {"kthvalue", "median", "mode", "nanmedian", "sort", "topk"}


class StepMode(TorchDispatchMode):
    """Sees each step of a call."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Importing Dynamo takes longer than a thousand small cases."""
        return False


def dim_of(func: Any, args: Any, kwargs: Any) -> Any:
    """A step's `dim`, however it was given, or None."""
    named = {it.name: it.default_value for it in func._schema.arguments}
    return {**named, **dict(zip(named, args, strict=False)), **kwargs}.get("dim")


class OfIntegers(StepMode):  # type: ignore[no-untyped-call]
    """Notes the float types that integers are computed in. No input or output need have those."""

    def __init__(self) -> None:
        super().__init__()
        self.dtypes: set[torch.dtype] = set()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if torch.Tag.pointwise in func.tags and not floats_in(args):
            self.dtypes.update(it.dtype for it in floats_in(result))
        return result


class Rounding(StepMode):  # type: ignore[no-untyped-call]
    """Gives each step's results the errors of `dtype`: at random, or else by rounding to it."""

    def __init__(self, dtype: torch.dtype, generator: torch.Generator | None) -> None:
        super().__init__()
        self.dtype, self.generator = dtype.to_real(), generator
        # The number of steps that can go more than one way.
        self.steps, self.terms = 0, 1

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.is_view or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        self.steps += 1
        if func.overloadpacket.__name__ in ANY_OF_TIES and not kwargs.get("stable"):
            self.steps += 1
            return _with_other_ties(func, args, kwargs, self.generator)
        result = func(*args, **kwargs)
        outputs = floats_in(result)
        if torch.Tag.pointwise not in func.tags and outputs:
            fewest = min(output.numel() for output in outputs)
            for x in floats_in(args):
                self.terms = max(self.terms, x.numel() // fewest, *x.shape)
        # A cast is a rounding that the call asks for.
        if func is not torch.ops.aten._to_copy.default:
            for output in outputs:
                self.round(torch.view_as_real(output) if output.is_complex() else output)
        return result

    def round(self, output: torch.Tensor) -> None:
        dtype = max(self.dtype, output.dtype, key=lambda it: torch.finfo(it).eps)
        if self.generator is None:
            output.copy_(output.to(dtype))
            return
        # A result that fits a narrower type than it was computed in is exact.
        narrower = torch.float32 if dtype == torch.float64 else dtype
        is_exact = (output.to(narrower).to(output.dtype) == output) & (narrower != output.dtype)
        # Narrow types are computed in float32 and rounded once. Others lose a few steps.
        steps = 1 if is_under_32_bits(dtype) else 4
        error = steps * step_at(output, dtype) * noise_like(output, self.generator) * (output != 0)
        output.copy_(torch.where(is_exact | ~output.isfinite(), output, output + error))


def _with_other_ties(func: Any, args: Any, kwargs: Any, generator: torch.Generator | None) -> Any:
    """The usual values, with the indices that the elements would get in another order."""
    result = func(*args, **kwargs)
    dim = dim_of(func, args, kwargs)
    if dim is None or generator is None or not args[0].dim() or "values" in kwargs:
        return result
    order = torch.randperm(args[0].shape[dim], generator=generator)
    _, indices = func(args[0].index_select(dim, order), *args[1:], **kwargs)
    return result[0], order[indices]


def floats_in(value: Any) -> list[torch.Tensor]:
    items = value if isinstance(value, tuple | list) else [value]
    floats = [it for it in items if isinstance(it, torch.Tensor) and is_inexact(it)]
    # A gradient that is known to be zero has no memory.
    return [it for it in floats if it.numel() and not it._is_zerotensor()]


def is_under_32_bits(dtype: torch.dtype) -> bool:
    return torch.finfo(dtype).bits < 32


def noise_like(like: torch.Tensor, generator: torch.Generator) -> torch.Tensor:
    return torch.empty(like.shape, dtype=torch.float64).uniform_(-1, 1, generator=generator)


def step_at(values: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """The gap between neighbouring values of `dtype` at each of `values`."""
    info = torch.finfo(dtype)
    _, exponent = torch.frexp(widest(values.detach()).abs().clamp_min(info.smallest_normal))
    return info.eps * torch.exp2(exponent.double() - 1)
