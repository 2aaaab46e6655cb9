"""Makes a call at a higher precision. Reproducers hold a copy, so it needs only `torch`."""

from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .outputs import Run, flatten, is_inexact, remade


def widest(tensor: torch.Tensor) -> torch.Tensor:
    """A copy, in float64 or complex128 if it holds floats."""
    wide = torch.complex128 if tensor.is_complex() else torch.float64
    return tensor.to(wide if is_inexact(tensor) else tensor.dtype, copy=True)


def one_step_wider(tensor: torch.Tensor) -> torch.Tensor:
    """A copy in the type that `ttk` promotes it to."""
    if tensor.dtype == torch.complex32:
        return tensor.to(torch.complex64)
    is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
    return tensor.float() if is_narrow else widest(tensor)


class _NarrowDefaults(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if getattr(func, "__name__", "").startswith("rms_norm"):
            eps = args[3] if len(args) > 3 else kwargs.get("eps")
            eps = torch.finfo(torch.float32).eps if eps is None else eps
            args, kwargs = args[:3], kwargs | {"eps": eps}
        return func(*args, **kwargs)


def with_defaults_for(slots: list[Any], run: Run) -> Run:
    """`rms_norm` takes its `eps` from the type, and would be another function if widened."""
    if all(it.dtype == torch.float64 for it in flatten(slots) if it.is_floating_point()):
        return run

    def kept(others: list[Any]) -> list[torch.Tensor]:
        with _NarrowDefaults():
            return run(others)

    return kept


def in_float64(run: Run, slots: list[Any]) -> list[torch.Tensor]:
    """Calls on widened copies. Floats that are made of integers or of nothing are wide too."""
    usual = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        return with_defaults_for(slots, run)(remade(slots, widest))
    finally:
        torch.set_default_dtype(usual)
