"""A module on a runtime, with the buffers that it writes. Reproducers hold a copy."""

import copy
from collections.abc import Callable
from typing import Any

import torch

from ..runtimes import Built, Runtime, build
from .leaves import ReturnedValues, returned_values, tensors_of
from .subject import ModelSubject, as_it_is


class _OnTensors(torch.nn.Module):
    """Takes the buffers called `written` and the inputs' tensors, and returns a flat dict."""

    def __init__(self, subject: ModelSubject, written: list[str]) -> None:
        super().__init__()
        self.module, draws = subject.on("cpu")
        self.written, places = written, list(map(id, tensors_of(draws[0]).values()))

        def nested(tensors: tuple[torch.Tensor, ...]) -> Any:
            return copy.deepcopy(draws[0], subject.shared | dict(zip(places, tensors, strict=True)))

        self.nested = nested

    def forward(self, *tensors: torch.Tensor) -> dict[str, torch.Tensor]:
        state = dict(zip(self.written, tensors, strict=False))
        inputs = self.nested(tensors[len(state) :])
        if not state:
            return dict(returned_values(self.module(*inputs)))
        values = returned_values(torch.func.functional_call(self.module, state, inputs))
        for old, new in zip(tensors, state.values(), strict=False):
            if new is not old:
                old.copy_(new)
        return dict(values)


class ExportedTo:
    """A `Preparation`. If `built` is set, it is called, and nothing is exported."""

    def __init__(self, runtime: Runtime, built: Built | None = None) -> None:
        self.runtime, self.built = runtime, built

    def __call__(self, subject: ModelSubject, module: torch.nn.Module) -> Callable[..., Any]:
        changed = {
            key[2] for key in subject.started(as_it_is, "cpu").results() if key[1] == "written"
        }
        written = {name: it for name, it in module.named_buffers() if name in changed}

        def flat(inputs: tuple[Any, ...]) -> list[torch.Tensor]:
            return [*written.values(), *(it.detach() for it in tensors_of(inputs).values())]

        if self.built is None:
            with torch.no_grad():
                function = _OnTensors(subject, list(written))
                self.built = build(function, flat(subject.draws[0]), self.runtime)
        built = self.built
        return lambda *inputs: ReturnedValues(built(*flat(inputs)))
