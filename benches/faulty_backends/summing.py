"""Sums and products of matrices, in an order and with an accumulator of one's choice."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from .variant import Backend, Graph

aten = torch.ops.aten
Kernels = dict[Any, Callable[..., Tensor]]


def with_kernels(kernels: Kernels) -> Backend:
    """Runs the graph with `kernels` in place of PyTorch's own."""

    class Replacing(TorchDispatchMode):  # type: ignore[no-untyped-call]
        def __torch_dispatch__(
            self, func: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            return kernels.get(func, func)(*args, **(kwargs or {}))

    def backend(graph: Graph, _: list[Tensor]) -> Graph:
        def run(*inputs: Tensor) -> Sequence[Tensor]:
            with Replacing():  # type: ignore[no-untyped-call]
                return graph(*inputs)

        return run

    return backend


def summing(lanes: int, accumulator: torch.dtype) -> Backend:
    """Adds `lanes` terms at a time, from the last to the first, to totals of type `accumulator`."""

    def total(terms: Tensor, dim: list[int] | None, keepdim: bool) -> Tensor:
        rows = (terms.movedim(dim[0], 0) if dim else terms.flatten()).to(accumulator)
        totals = rows.new_zeros((lanes, *rows.shape[1:]))
        for chunk in reversed(torch.split(rows, lanes)):
            totals[: len(chunk)] += chunk
        result = totals.sum(0)
        return result.unsqueeze(dim[0]) if dim and keepdim else result

    def sum_(terms: Tensor, dim: list[int] | None = None, keepdim: bool = False) -> Tensor:
        return total(terms, dim, keepdim).to(terms.dtype)

    def mean(terms: Tensor, dim: list[int] | None = None, keepdim: bool = False) -> Tensor:
        count = terms.shape[dim[0]] if dim else terms.numel()
        return (total(terms, dim, keepdim) / count).to(terms.dtype)

    def addmm(start: Tensor, left: Tensor, right: Tensor) -> Tensor:
        result = start.to(accumulator)
        wide = torch.promote_types(accumulator, torch.float32)
        parts = torch.split(left.to(wide), lanes, 1), torch.split(right.to(wide), lanes)
        pairs = zip(*parts, strict=True)
        for columns, rows in reversed(list(pairs)):
            result = result + (columns @ rows).to(accumulator)
        return result.to(left.dtype)

    return with_kernels(
        {
            aten.sum.dim_IntList: sum_,
            aten.mean.dim: mean,
            aten.mean.default: mean,
            aten.addmm.default: addmm,
            aten.mm.default: lambda left, right: addmm(left.new_zeros(()), left, right),
        }
    )
