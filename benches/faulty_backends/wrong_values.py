"""Faults in what one call computes: its precision, an edge, a small range, its gradients."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .calls import Call, log_uniform
from .summing import summing
from .variant import Backend, Change, Graph, Maker, Variant, in_dtype, like, on_inputs, on_outputs

# The least that a fault loses. Correct kernels of Inductor's lose up to about four bits.
FEWEST_BITS = 5
# Draws a change to a tensor, and describes it.
Drawing = Callable[[random.Random, Call], tuple[str, Change]]


def _bits(dtype: torch.dtype) -> int:
    """The bits of the significand, with the leading one."""
    return 1 - round(math.log2(torch.finfo(dtype).eps))


def _fewer_bits(rng: random.Random, call: Call) -> tuple[str, Change]:
    whole = _bits(call.dtype)
    kept = rng.randint(max(whole // 3, 2), whole - FEWEST_BITS)

    def change(tensor: Tensor) -> Tensor:
        fraction, exponent = torch.frexp(tensor.double())
        return like(tensor, torch.ldexp((fraction * 2**kept).round() / 2**kept, exponent))

    return f"rounded to {kept} bits", change


def _scaled(rng: random.Random, call: Call) -> tuple[str, Change]:
    least = max(2.0 ** (FEWEST_BITS - _bits(call.dtype)), 1e-12)
    error = rng.choice([-1, 1]) * log_uniform(rng, least, 0.5)
    return f"off by a share of {error:.2g}", lambda tensor: tensor * (1 + error)


def _spoilt(rng: random.Random, call: Call) -> tuple[str, Change]:
    """What stands in the place of a right value."""
    changes: list[tuple[str, Change]] = [
        ("zero", torch.zeros_like),
        ("of the wrong sign", torch.neg),
        ("a neighbour", lambda tensor: tensor.flatten().roll(1).view(tensor.shape)),
        _scaled(rng, call),
    ]
    return rng.choice(changes)


def _at_an_edge(rng: random.Random, call: Call) -> tuple[str, Change]:
    width = rng.choice([4, 8, 16, 64])
    place = rng.choice(["the first", "the last", "each row's last", f"the tail past {width} lanes"])
    how, spoil = _spoilt(rng, call)

    def change(tensor: Tensor) -> Tensor:
        index, row = torch.arange(tensor.numel()), tensor.shape[-1] if tensor.dim() else 1
        edges = {
            "the first": index == 0,
            "the last": index == len(index) - 1,
            "each row's last": index % row == row - 1,
        }
        edge = edges.get(place, index >= len(index) // width * width).view(tensor.shape)
        return like(tensor, torch.where(edge, spoil(tensor), tensor))

    return f"{place} is {how}", change


def _in_a_range(rng: random.Random, call: Call) -> tuple[str, Change]:
    """The range is up to a twentieth of the inputs' own: about zero, at its top, or anywhere."""
    low, high = call.ends
    half = (high - low) * log_uniform(rng, 2e-4, 0.05) / 2
    middle = rng.choice([0, 0, high - half, rng.uniform(low, high)])
    how, spoil = _spoilt(rng, call)

    def change(tensor: Tensor) -> Tensor:
        is_within = (tensor.double() - middle).abs() <= half
        return like(tensor, torch.where(is_within, spoil(tensor), tensor))

    return f"what is within {half:.2g} of {middle:.3g} is {how}", change


def _of_outputs(draw: Drawing) -> Maker:
    def make(rng: random.Random, call: Call) -> tuple[str, Backend]:
        description, change = draw(rng, call)
        return f"outputs: {description}", on_outputs(change)

    return make


def _of_inputs(draw: Drawing) -> Maker:
    def make(rng: random.Random, call: Call) -> tuple[str, Backend]:
        description, change = draw(rng, call)
        return f"inputs: {description}", on_inputs(change)

    return make


def narrower(rng: random.Random, call: Call) -> tuple[str, Backend]:
    halves = [torch.float16, torch.bfloat16]
    dtype = {torch.float64: torch.float32, torch.float32: rng.choice(halves)}.get(call.dtype)
    return f"computed in {dtype}", in_dtype(dtype or call.dtype, call)


def narrow_accumulator(rng: random.Random, call: Call) -> tuple[str, Backend]:
    lanes = rng.choice([1, 2, 4])
    return f"{lanes} terms at a time are added in {call.dtype}", summing(lanes, call.dtype)


class _Backward(torch.autograd.Function):
    """Passes a tensor on, and changes the gradient that comes back."""

    @staticmethod
    def forward(ctx: Any, tensor: Tensor, change: Change) -> Tensor:
        ctx.change = change
        return tensor.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.change(gradients[0]), None


def _backward(tensor: Tensor, change: Change) -> Tensor:
    passed: Tensor = _Backward.apply(tensor, change)  # type: ignore[no-untyped-call]
    return passed


def wrong_upstream(rng: random.Random, _: Call) -> tuple[str, Backend]:
    changes: list[tuple[str, Change]] = [
        ("taken for ones", torch.ones_like),
        ("taken without its sign", torch.abs),
        ("read backwards", lambda it: it.flatten().flip(0).view(it.shape)),
        ("read from its first element", lambda it: it.flatten()[0].expand(it.shape)),
    ]
    how, change = rng.choice(changes)
    return f"the upstream gradient is {how}", on_outputs(lambda it: _backward(it, change))


def wrong_gradient(rng: random.Random, call: Call) -> tuple[str, Backend]:
    how, change = rng.choice([_spoilt, _scaled, _fewer_bits, _at_an_edge])(rng, call)
    slot = rng.randrange(len(call.shapes))

    def backend(graph: Graph, _: list[Tensor]) -> Graph:
        def run(*inputs: Tensor) -> Sequence[Tensor]:
            changed = list(inputs)
            changed[slot % len(inputs)] = _backward(inputs[slot % len(inputs)], change)
            return graph(*changed)

        return run

    return f"one gradient: {how}", backend


VARIANTS = [
    Variant("lost precision", _of_outputs(_fewer_bits)),
    Variant("lost precision", _of_inputs(_fewer_bits)),
    Variant("lost precision", _of_outputs(_scaled)),
    Variant("lost precision", narrower),
    Variant("lost precision", narrow_accumulator, "sums narrow"),
    Variant("wrong edge element", _of_outputs(_at_an_edge), "computes copies"),
    Variant("wrong edge element", _of_inputs(_at_an_edge)),
    Variant("wrong small range", _of_outputs(_in_a_range)),
    Variant("wrong small range", _of_inputs(_in_a_range)),
    Variant("wrong gradient", wrong_upstream, "computes backward"),
    Variant("wrong gradient", wrong_gradient, "computes backward"),
]
