"""Makes a call at a higher precision. Reproducers hold a copy, so it needs only `torch`."""

from typing import Any

import torch

from .outputs import Run, is_inexact, remade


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


def in_float64(run: Run, slots: list[Any]) -> list[torch.Tensor]:
    """Calls on widened copies. Floats that are made of integers or of nothing are wide too."""
    usual = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        return run(remade(slots, widest))
    finally:
        torch.set_default_dtype(usual)
