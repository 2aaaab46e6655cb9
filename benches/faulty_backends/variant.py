"""What faulty and correct backends have in common: each wraps the graph that Dynamo captured."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .calls import Call

Graph = Callable[..., Sequence[Tensor]]
Change = Callable[[Tensor], Tensor]
# It runs once for each compilation, with the graph and examples of its inputs.
Backend = Callable[[Graph, list[Tensor]], Graph]
# Draws a backend for a call, and describes it.
Maker = Callable[[random.Random, Call], tuple[str, Backend]]


@dataclass(frozen=True)
class Variant:
    kind: str
    make: Maker
    # What it asks of `calls.draw`.
    needs: str = "computes"


def on_outputs(change: Change) -> Backend:
    return lambda graph, _: lambda *inputs: [change(output) for output in graph(*inputs)]


def on_inputs(change: Change) -> Backend:
    return lambda graph, _: lambda *inputs: graph(*map(change, inputs))


def like(model: Tensor, values: Tensor) -> Tensor:
    """`values` in the layout and the dtype of `model`, so that nothing but they is wrong."""
    return torch.empty_like(model).copy_(values.reshape(model.shape))


def in_dtype(dtype: torch.dtype, call: Call) -> Backend:
    """Computes the whole graph in `dtype`."""
    return lambda graph, _: (
        lambda *inputs: [
            output.to(call.dtype) for output in graph(*(one.to(dtype) for one in inputs))
        ]
    )
