"""Outputs that are indices of chosen elements. Those are as near as the elements are."""

from dataclasses import dataclass
from typing import Any

import torch

from .rounding import ANY_OF_TIES, StepMode, dim_of

_CHOOSERS = ANY_OF_TIES | {"argmax", "argmin", "max", "min"}


@dataclass(frozen=True)
class Choice:
    """The `indices` of some elements of `source` along `dim`, with as many dimensions as it has."""

    source: torch.Tensor
    dim: int
    indices: torch.Tensor
    # Whether any of equal elements may be chosen.
    is_open: bool

    def distances(self, others: torch.Tensor) -> torch.Tensor:
        """How far the elements at `others` are from the chosen. No element is chosen twice."""
        places = others.detach().cpu().long().reshape(self.indices.shape)
        within = places.clamp(0, self.source.shape[self.dim] - 1)
        found, own = (self.source.gather(self.dim, it) for it in (within, self.indices))
        is_same = (found == own) | (found.isnan() & own.isnan())
        gaps = torch.where(is_same, 0, (found.double() - own.double()).abs())
        uses = torch.zeros_like(self.source, dtype=torch.long)
        uses.scatter_add_(self.dim, within, torch.ones_like(within))
        is_valid = (places == within) & (uses.gather(self.dim, within) == 1) & ~gaps.isnan()
        return torch.where(is_valid, gaps, torch.inf).reshape(others.shape)


class Choices(StepMode):  # type: ignore[no-untyped-call]
    """Notes each step that chooses elements."""

    def __init__(self) -> None:
        super().__init__()
        self.made: list[Choice] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        result = func(*args, **kwargs)
        has_indices = name.startswith("arg") or isinstance(result, tuple)
        if name in _CHOOSERS and has_indices and args[0].numel() > 1:
            dim = dim_of(func, args, kwargs)
            source = args[0].detach().clone()
            source, dim = (source.flatten(), 0) if dim is None else (source, dim % source.dim())
            indices = result[1] if isinstance(result, tuple) else result
            shape = [-1 if axis == dim else size for axis, size in enumerate(source.shape)]
            is_open = name in ANY_OF_TIES and not kwargs.get("stable")
            if indices.numel():
                self.made.append(Choice(source, dim, indices.reshape(shape), is_open))
        return result

    def behind(self, output: torch.Tensor) -> Choice | None:
        """The step whose indices `output` holds, as they came."""
        for choice in self.made:
            own = choice.indices
            if output.data_ptr() == own.data_ptr() and output.flatten().equal(own.flatten()):
                return choice
        return None
