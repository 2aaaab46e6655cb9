"""What `methods` needs to know of a tensor of PyTorch. Only reproducers hold this."""

from typing import Any

import torch


def elements_of(output: torch.Tensor) -> list[Any]:
    return output.detach().cpu().to_dense().flatten().tolist()


def rounded_like(output: torch.Tensor, values: list[Any]) -> torch.Tensor:
    wide = torch.complex128 if output.is_complex() else torch.float64
    return torch.tensor(values, dtype=wide, device="cpu").to(output.dtype)


def codes_of(output: torch.Tensor) -> list[int]:
    """The bytes of a type of 8 bits."""
    return output.cpu().flatten().view(torch.int8).tolist()


def limits_of(output: torch.Tensor) -> Any:
    return torch.finfo(output.dtype)
