"""What a module must give, by the CPU at its own precision and in float64. Reproducers hold a
copy."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from ..margins import margins_of
from ..outputs import is_inexact, remade
from ..randomness import has_same_numbers, wrong_distribution
from ..rounding import StepMode
from ..widening import in_float64, widest, with_defaults_for
from .subject import CallResults, ModelCalls, ModelSubject, ResultKey, as_it_is

_WIDE_TYPES = (torch.float64, torch.complex128)


class _StayingWide(StepMode):  # type: ignore[no-untyped-call]
    """Models name types, as in `x.float()`. In the golden each of those is float64 too."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        def wide(tensor: torch.Tensor) -> torch.Tensor:
            is_narrow = is_inexact(tensor) and tensor.dtype not in _WIDE_TYPES
            return widest(tensor) if is_narrow else tensor

        def wide_type(dtype: torch.dtype) -> torch.dtype:
            return torch.float64 if dtype.is_floating_point else dtype

        both = args, kwargs or {}
        if not func.is_view and not func._schema.is_mutable:
            both = tree_map_only(torch.dtype, wide_type, tree_map_only(torch.Tensor, wide, both))
        return func(*both[0], **both[1])


def result_name(key: ResultKey) -> str:
    draw, role, name = key
    if role == "overwritten":
        return f"{name}, once the next call is over"
    after = ", after the call" if role == "written" else ""
    return name + after + (" on the second inputs" if draw else "")


class Expectation:
    def __init__(self, subject: ModelSubject) -> None:
        self.subject = subject
        self.plain = subject.reference(remade(subject.slots), None)
        self.random_state = torch.default_generator.get_state()
        unused = torch.Generator().manual_seed(len(subject.draws) - 1).get_state()
        self.is_random = not self.random_state.equal(unused)

    def run(self, slots: list[Any]) -> list[torch.Tensor]:
        if torch.get_default_dtype() == torch.float64 and self.has_narrow_floats:
            with _StayingWide():
                results = self.subject.reference(slots, self.plain)
        else:
            results = self.subject.reference(slots, self.plain)
        return [results[key] for key in self.plain]

    @functools.cached_property
    def has_narrow_floats(self) -> bool:
        tensors = [*self.subject.slots, *self.plain.values()]
        return any(is_inexact(it) and it.dtype not in _WIDE_TYPES for it in tensors)

    @functools.cached_property
    def wide(self) -> CallResults | None:
        """The results in float64, unless that is no wider, or another function."""
        if not self.has_narrow_floats:
            return None
        try:
            wide = dict(zip(self.plain, in_float64(self.run, self.subject.slots), strict=True))
        except Exception:
            return None
        is_alike = all(wide[key].shape == it.shape for key, it in self.plain.items())
        drew_the_same = self.random_state.equal(torch.default_generator.get_state())
        return wide if is_alike and drew_the_same else None

    @property
    def golden(self) -> CallResults:
        return self.wide or self.plain

    def margins(self, found: CallResults, is_itself: bool) -> list[torch.Tensor]:
        slots, ordered = self.subject.slots, [found[key] for key in self.plain]
        run = with_defaults_for(slots, self.run)
        return margins_of(run, slots, self.wide is not None, is_itself, ordered)

    def breach(self, found: CallResults) -> tuple[ResultKey, str] | None:
        """The first result that is absent, uncalled for, or of another form."""
        for key, own in self.plain.items():
            if key not in found:
                return key, "expected a tensor, found none"
            forms = [f"{it.dtype} {list(it.shape)}" for it in (own, found[key])]
            if forms[0] != forms[1]:
                return key, f"expected {forms[0]}, found {forms[1]}"
        for key in sorted(found.keys() - self.plain.keys()):
            is_output = key[1] == "returned"
            return key, "expected none, found one" if is_output else "the CPU leaves it unchanged"
        return None

    def other_numbers(self, calls: ModelCalls) -> tuple[bool, str | None]:
        """Whether `calls` draws random numbers of its own, and what is wrong with them if so."""
        own = self.subject.started(as_it_is, "cpu")

        def sampling(source: ModelCalls) -> Callable[[int], list[torch.Tensor]]:
            return lambda seed: list(source.sample(seed).values())

        if has_same_numbers(sampling(calls), sampling(own)):
            return False, None
        return True, wrong_distribution(sampling(calls), sampling(own))
