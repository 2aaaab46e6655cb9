"""Faults in the use of memory: inputs that change, storage that is shared, values that stay."""

import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .calls import Call
from .variant import Backend, Graph, Variant, like, on_inputs, on_outputs

# From a call's inputs and right outputs, and a list that lasts from call to call, to its outputs.
After = Callable[[Sequence[Tensor], list[Tensor], list[Tensor]], list[Tensor]]


def _after(finish: After) -> Backend:
    def backend(graph: Graph, _: list[Tensor]) -> Graph:
        kept: list[Tensor] = []
        return lambda *inputs: finish(inputs, list(graph(*inputs)), kept)

    return backend


def tramples_input(rng: random.Random, _: Call) -> tuple[str, Backend]:
    writes: list[tuple[str, Callable[[Tensor], object]]] = [
        ("is cleared", Tensor.zero_),
        ("loses its signs", Tensor.abs_),
        ("has its last element cleared", lambda it: it[(-1,) * it.dim()].zero_()),
        ("moves by one step", lambda it: it.copy_(it.nextafter(it + 1))),
    ]
    (how, write), slot = rng.choice(writes), rng.randrange(6)

    def finish(inputs: Sequence[Tensor], outputs: list[Tensor], _: list[Tensor]) -> list[Tensor]:
        # A kernel does not tell autograd of what it writes by mistake.
        write(inputs[slot % len(inputs)].data)
        return outputs

    return f"an input {how}", _after(finish)


def overruns_view(rng: random.Random, _: Call) -> tuple[str, Backend]:
    is_each = rng.random() < 0.5

    def finish(inputs: Sequence[Tensor], outputs: list[Tensor], _: list[Tensor]) -> list[Tensor]:
        for one in inputs:
            if one.untyped_storage().nbytes() > one.nbytes:
                beyond = one.data.as_strided(one.shape[:-1], one.stride()[:-1], one.shape[-1])
                (beyond if is_each else beyond[(-1,) * beyond.dim()]).zero_()
        return outputs

    return f"a zero is written past {'each' if is_each else 'the last'} row", _after(finish)


def loses_mutation(_: random.Random, __: Call) -> tuple[str, Backend]:
    return "a copy is changed in place of the input", on_inputs(Tensor.clone)


def returns_input(_: random.Random, __: Call) -> tuple[str, Backend]:
    return "a view for a copy", _after(lambda inputs, outputs, _: [inputs[0].view_as(outputs[0])])


def copies_view(_: random.Random, __: Call) -> tuple[str, Backend]:
    def copy(view: Tensor) -> Tensor:
        return torch.empty_strided(view.shape, view.stride(), dtype=view.dtype).copy_(view)

    return "a copy for a view", on_outputs(copy)


def merges_outputs(_: random.Random, __: Call) -> tuple[str, Backend]:
    return "equal outputs share storage", _after(lambda _, outputs, __: [outputs[0][:]] * 2)


def reuses_buffer(_: random.Random, __: Call) -> tuple[str, Backend]:
    def finish(_: Sequence[Tensor], outputs: list[Tensor], kept: list[Tensor]) -> list[Tensor]:
        kept[:] = kept or outputs
        return [old.copy_(new) for old, new in zip(kept, outputs, strict=True)]

    return "every call returns the same buffer", _after(finish)


def keeps_outputs(rng: random.Random, _: Call) -> tuple[str, Backend]:
    share, lags = rng.choice([1, 1, 0.5, 0.05, 0]), rng.random() < 0.3

    def mixed(old: Tensor, new: Tensor) -> Tensor:
        fresh = new.numel() - max(round(new.numel() * share), 1)
        return like(new, torch.cat([new.flatten()[:fresh], old.flatten()[fresh:]]))

    def finish(_: Sequence[Tensor], outputs: list[Tensor], kept: list[Tensor]) -> list[Tensor]:
        earlier = list(kept or outputs)
        kept[:] = outputs if lags else earlier
        return [mixed(old, new) for old, new in zip(earlier, outputs, strict=True)]

    part = f"{share:.0%} of an output" if share else "an output's last element"
    return f"{part} is that of the {'previous' if lags else 'first'} call", _after(finish)


def folds_input(rng: random.Random, _: Call) -> tuple[str, Backend]:
    slot = rng.randrange(6)

    def backend(graph: Graph, examples: list[Tensor]) -> Graph:
        place = slot % len(examples)
        constant = examples[place].clone()
        return lambda *inputs: graph(*inputs[:place], constant, *inputs[place + 1 :])

    return "an input is folded in as a constant", backend


VARIANTS = [
    Variant("mutation", tramples_input, "computes copies"),
    Variant("mutation", tramples_input, "computes backward"),
    Variant("mutation", overruns_view, "computes in_place padded"),
    Variant("mutation", loses_mutation, "in_place"),
    Variant("aliasing", returns_input, "copies"),
    Variant("aliasing", copies_view, "views"),
    Variant("aliasing", merges_outputs, "twins"),
    Variant("aliasing", reuses_buffer),
    Variant("stale values", keeps_outputs, "computes copies"),
    Variant("stale values", folds_input),
]
