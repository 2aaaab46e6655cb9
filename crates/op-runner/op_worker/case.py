"""The row that a worker has in hand: its call, its inputs and its golden."""

import contextlib
import math
import re
from collections.abc import Callable
from typing import Any

import torch

from . import limits, program
from .binding import Arguments
from .contract import Aftermath, aftermath_of
from .outputs import Upstream, flatten, outputs_of
from .plugins import Plugins
from .rows import Row
from .tensors import Input, dtype_named
from .wire import Message, Refusal


class Case(Row):
    def __init__(self, api: str, seed: int, row: Message, plugins: Plugins) -> None:
        super().__init__(api, row, plugins)
        self.seed = seed
        # The draw's seed, for random operators and the upstream gradient. Saved cases have none.
        self.upstream: int | None = None
        self.declared_slots = {*row["out_slots"], *row["in_place_slots"]}
        if re.fullmatch(r"torch\.Tensor\.\w*[^_]_", api):
            self.declared_slots.add(0)
        self.inputs: list[Input] = []
        self.arguments = Arguments.of(row, self.sizes, self.attributes)
        for spec in self.specs:
            dtype_named(spec["dtype"])
        self.program = program.write(row["call"], self.arguments, row["in_place_slots"])
        self.programs = [self.program]
        self.take_values(self.program.parameters)

        self.reference: Callable[..., Any] = self.program.function
        golden_call = self.golden_call
        if self.has_plugin_golden:
            self.reference = lambda *slots: self.hook("golden", list(slots))
        elif golden_call is not None:
            arguments = Arguments.of(row, self.sizes, self.keywords)
            try:
                golden = program.write(golden_call, arguments, row["in_place_slots"], "reference")
            except Refusal as refusal:
                raise Refusal(refusal.reason, refusal.message, "golden_api") from refusal
            self.reference = golden.function
            self.programs.append(golden)
        is_another = self.programs[-1].unnamed != self.program.unnamed
        self.has_other_golden = self.has_plugin_golden or is_another

    def reference_source(self) -> str:
        """Python for a reproducer, which gives the reference the name `reference`."""
        if self.has_plugin_golden:
            words = f"'golden', {self.api!r}, list(slots), {self.keywords!r}"
            return f"def reference(*slots):\n    return plugins.call({words})"
        return self.programs[1].text if len(self.programs) > 1 else "reference = call"

    def settle_inputs(self) -> bool:
        """Applies the attributes and the hook that set values, and says whether there were any."""
        self.fill_values(self.inputs)
        if self.has_hook("inputs"):
            made = flatten(self.hook("inputs", self.grouped(one.view() for one in self.inputs)))
            # A hook that returns nothing has changed its arguments.
            if made:
                self.inputs = [_replaced(*pair) for pair in zip(self.inputs, made, strict=True)]
        return bool(self.values) or self.has_hook("inputs")

    def check_output_sizes(self) -> None:
        """Refuses results past the limit before they are made, by a call on shapes alone."""
        counts = [math.prod(one.shape) for one in self.inputs]
        for one in self.programs:
            if limits.may_be_large(one.text, counts):
                limits.check_results(one.function, self.slots("meta"))

    def declared_inputs(self) -> set[int]:
        """The tensors that the row says the call writes."""
        slots = self.grouped(range(len(self.inputs)))
        groups = [slots[slot] for slot in self.declared_slots if slots[slot] is not None]
        return {index for it in groups for index in (it if isinstance(it, list) else [it])}

    def slots(self, device: str) -> list[Any]:
        """Fresh copies of the inputs."""
        return self.grouped(one.copy(device) for one in self.inputs)

    def aftermath(self, slots: list[Any], outputs: list[torch.Tensor]) -> Aftermath:
        return aftermath_of(slots, outputs, self.backward)

    def ready(
        self,
        call: Callable[..., Any],
        slots: list[Any],
        device: str,
        seed: int | None = None,
        upstream: Upstream = None,
    ) -> Callable[[], list[torch.Tensor]]:
        """One call, whose random numbers start from `seed`, or else from the draw's."""
        is_factory = not self.inputs and device != "cpu"
        seed = next(it for it in (seed, self.upstream, self.seed) if it is not None)
        # `torch.manual_seed` also seeds every accelerator, and is slow.
        (torch.default_generator if device == "cpu" else torch).manual_seed(seed)

        def run() -> list[torch.Tensor]:
            with torch.device(device) if is_factory else contextlib.nullcontext():
                return outputs_of(call, slots, self.backward, upstream or self.upstream)

        return run


def _replaced(old: Input, new: torch.Tensor) -> Input:
    """A tensor that fits the row's view goes into it."""
    if list(new.shape) != old.shape or new.dtype != old.storage.dtype:
        return Input.holding(new)
    if not new.is_set_to(old.view()):
        old.fill(new.clone())
    return old
