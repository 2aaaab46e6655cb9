"""Pairs of a call and a backend, which depend only on a seed."""

import functools
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from . import calls, correct, wrong_memory, wrong_values
from .variant import Backend, Graph, Variant

FAULTY = [*wrong_values.VARIANTS, *wrong_memory.VARIANTS]
KINDS = list(dict.fromkeys(variant.kind for variant in [*FAULTY, *correct.VARIANTS]))
BACKEND = "planted"


@dataclass(frozen=True)
class Trial:
    name: str
    variant: Variant
    call: calls.Call
    description: str
    backend: Backend

    @property
    def is_faulty(self) -> bool:
        return self.variant in FAULTY


def of_kind(kind: str, seed: int) -> Iterator[Trial]:
    """An endless series. The trial called `kind_N` is its item N."""
    variants = [one for one in [*FAULTY, *correct.VARIANTS] if one.kind == kind]
    rng = random.Random(f"{kind} {seed}")
    for number in itertools.count():
        variant = rng.choice(variants)
        call = calls.draw(rng, set(variant.needs.split()))
        yield Trial(f"{kind.replace(' ', '_')}_{number}", variant, call, *variant.make(rng, call))


def signature(shapes: Iterable[Sequence[int]], dtype: torch.dtype) -> str:
    """All that a backend learns of the row that it compiles, so no two rows may share it."""
    return f"{dtype} {sorted({tuple(shape) for shape in shapes})}"


def register(seed: int, chosen: dict[str, tuple[str, int]]) -> None:
    """Registers the backend that gives each signature the trial of that kind and number."""

    @functools.cache
    def series(kind: str) -> list[Trial]:
        count = 1 + max(number for own, number in chosen.values() if own == kind)
        return list(itertools.islice(of_kind(kind, seed), count))

    def backend(graph: Graph, examples: list[Tensor]) -> Graph:
        kind, number = chosen[signature((one.shape for one in examples), examples[0].dtype)]
        return series(kind)[number].backend(graph, examples)

    torch._dynamo.register_backend(backend, name=BACKEND)  # type: ignore[arg-type]
