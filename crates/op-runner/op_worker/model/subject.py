"""A module with its inputs, and what calls of it give. Reproducers hold a copy."""

import copy
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

from ..outputs import remade
from .leaves import leaves_of, returned_values, tensors_of

# Makes a copy of a subject's module into what is called.
Preparation = Callable[["ModelSubject", torch.nn.Module], Callable[..., Any]]
# A result's call, its role and its name. The roles are `returned`, `written` and `overwritten`.
ResultKey = tuple[int, str, str]
CallResults = dict[ResultKey, torch.Tensor]


def as_it_is(subject: "ModelSubject", module: torch.nn.Module) -> Callable[..., Any]:
    return module


def holds_the_same(one: torch.Tensor, other: torch.Tensor) -> bool:
    if (one.shape, one.dtype) != (other.shape, other.dtype):
        return False
    with _disable_current_modes():
        return one.equal(other) or bool(((one == other) | (one.isnan() & other.isnan())).all())


def _snapshot(tensor: torch.Tensor) -> torch.Tensor:
    """A copy that is no step of the call."""
    with _disable_current_modes():
        return tensor.detach().to("cpu", copy=True)


@dataclass
class ModelSubject:
    """One copy of `module` is called on each of `draws` in turn. The original never is."""

    module: torch.nn.Module
    draws: list[tuple[Any, ...]]
    # These stand in for names by position.
    input_names: list[str] = field(default_factory=list)
    output_names: list[str] = field(default_factory=list)
    # A graph that is exported keeps its buffers, but no other attribute.
    is_exported: bool = False

    def __post_init__(self) -> None:
        self.tensors = list(tensors_of([self.module, self.draws]).values())
        self.slots = [tensor.detach() for tensor in self.tensors]
        leaves = [leaf for _, leaf in leaves_of([self.module, self.draws], "")]
        self.devices = [leaf for leaf in leaves if isinstance(leaf, torch.device)]
        self.shared = {id(leaf): leaf for leaf in leaves if not _can_be_copied(leaf)}

    def made_of(self, slots: list[Any], device: str) -> Any:
        """A copy of the module and the draws, with `slots` for their tensors."""
        memo = self.shared | {id(it): torch.device(device) for it in self.devices}
        for old, new in zip(self.tensors, slots, strict=True):
            is_parameter = isinstance(old, torch.nn.Parameter)
            memo[id(old)] = torch.nn.Parameter(new, old.requires_grad) if is_parameter else new
        return copy.deepcopy((self.module, self.draws), memo)

    def on(self, device: str) -> Any:
        return self.made_of(remade(self.slots, lambda it: it.to(device, copy=True)), device)

    def started(self, prepare: Preparation, device: str) -> "ModelCalls":
        module, draws = self.on(device)
        return ModelCalls(self, module, draws, prepare(self, module), device)

    def reference(self, slots: list[Any], wanted: Collection[ResultKey] | None) -> CallResults:
        """The results of the module itself, on the CPU."""
        module, draws = self.made_of(slots, "cpu")
        return ModelCalls(self, module, draws, module, "cpu").results(wanted or (), not wanted)


def _can_be_copied(leaf: Any) -> bool:
    """A lock or an open file cannot."""
    try:
        return isinstance(leaf, torch.Tensor) or callable(leaf) or copy.deepcopy(leaf) is not None
    except Exception:
        return False


@dataclass
class ModelCalls:
    """`function` stands for `module`, which is a copy of the subject's."""

    subject: ModelSubject
    module: torch.nn.Module
    draws: list[tuple[Any, ...]]
    function: Callable[..., Any]
    device: str

    def call(self, inputs: tuple[Any, ...], seed: int) -> dict[str, torch.Tensor]:
        # `torch.manual_seed` also seeds every accelerator, and is slow.
        (torch.default_generator if self.device == "cpu" else torch).manual_seed(seed)
        with torch.no_grad():
            values = returned_values(self.function(*inputs))
        names = self.subject.output_names
        return (
            dict(zip(names, values.values(), strict=True)) if len(names) == len(values) else values
        )

    def sample(self, seed: int) -> dict[str, torch.Tensor]:
        """The outputs for the first inputs, with other random numbers."""
        _, draws = self.subject.on(self.device)
        return {name: _snapshot(it) for name, it in self.call(draws[0], seed).items()}

    def state(self, inputs: tuple[Any, ...]) -> dict[str, torch.Tensor]:
        """What a call could write."""
        is_exported = self.subject.is_exported
        state = dict(self.module.named_buffers()) if is_exported else tensors_of(self.module)
        names = self.subject.input_names or [f"input {index}" for index in range(len(inputs))]
        for name, value in zip(names, inputs, strict=True):
            state |= tensors_of(value, name)
        return state

    def results(
        self, wanted: Collection[ResultKey] = (), finds_changes: bool = True
    ) -> CallResults:
        """Each call's outputs, and the state that is `wanted` or that the call changed."""
        results, returned = {}, {}
        for draw, inputs in enumerate(self.draws):
            watched = self.state(inputs) if finds_changes else {}
            before = {name: _snapshot(it) for name, it in watched.items()}
            for name, output in self.call(inputs, draw).items():
                returned[draw, "returned", name] = output
                results[draw, "returned", name] = _snapshot(output)
            for name, now in self.state(inputs).items():
                is_kept = not finds_changes or (
                    name in before and holds_the_same(before[name], now.cpu())
                )
                if (draw, "written", name) in wanted or not is_kept:
                    results[draw, "written", name] = _snapshot(now)
        for key, output in returned.items():
            later = key[0], "overwritten", key[2]
            if later in wanted or not holds_the_same(results[key], output.cpu()):
                results[later] = _snapshot(output)
            elif output.device.type == "cpu":
                # The step that chose an index is known by its memory.
                results[key] = output.detach()
        return results
