"""The row that a worker has in hand: its call, its inputs and its golden."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..plugins import Plugins
from ..rows import Row
from ..wire import Message, Refusal, describe
from . import program
from .arrays import Input, check_dtype, fit_the_limit
from .elements import Array, is_inexact, widest
from .legs import Leg, flatten, mapped

# TensorFlow leaves open the signs of these vectors, and the order of complex eigenvalues.
_NOT_UNIQUE = re.compile(r"svd|eig|\.qr\(", re.IGNORECASE)


class Case(Row):
    def __init__(self, api: str, row: Message, plugins: Plugins) -> None:
        super().__init__(api, row, plugins)
        for spec in self.specs:
            check_dtype(spec["dtype"])
        self.inputs: list[Input] = []
        self.upstream: int | None = None
        changed = {*row["out_slots"], *row["in_place_slots"]}
        self.program = program.write(row["call"], self, self.attributes, changed, "call")
        self.take_values(self.program.parameters)
        self.golden = self.program
        if self.golden_call is not None:
            try:
                self.golden = program.write(self.golden_call, self, self.keywords, changed, "call")
            except Refusal as refusal:
                raise Refusal(refusal.reason, refusal.message, "golden_api") from refusal
        self.has_other_golden = self.has_plugin_golden or self.golden.text != self.program.text

    def settle_inputs(self) -> bool:
        """Applies the attributes and the hook that set values, and says whether there were any."""
        self.fill_values(self.inputs)
        # A hook that returns nothing has changed its arguments.
        if self.has_hook("inputs") and (made := flatten(self.hook("inputs", self.slots()))):
            pairs = zip(self.inputs, made, strict=True)
            self.inputs = [old.replaced(np.asarray(new)) for old, new in pairs]
        return bool(self.values) or self.has_hook("inputs")

    def slots(self) -> list[Any]:
        return self.grouped(one.view() for one in self.inputs)

    def reference(self) -> Leg:
        """The call that gives the golden, on the CPU."""
        call: Callable[..., Any] = self.golden.function
        if self.has_plugin_golden:
            return Leg(lambda *slots: self.hook("golden", list(slots)), backward=self.backward)
        return Leg(call, variables=self.golden.variables, backward=self.backward)


class Reference:
    """What the reference makes of the inputs that are loaded."""

    def __init__(self, case: Case) -> None:
        self.case, self.slots, self.leg = case, case.slots(), case.reference()
        self.results = self.leg.run(self.slots, case.upstream)
        self.upstream = self.leg.weights if case.backward else []
        pairs = zip(flatten(self.slots), flatten(self.leg.slots), strict=True)
        # A few raw operators write to a tensor.
        changed = [old.tobytes() != np.array(new).tobytes() for old, new in pairs]
        numbered = case.grouped(range(len(changed)))
        variables = flatten([numbered[slot] for slot in case.program.variables])
        self.writable = sorted({*variables, *(i for i, it in enumerate(changed) if it)})

    def run(self, slots: list[Any]) -> list[Array]:
        """The last of `slots` holds the upstream gradients."""
        return self.leg.run(slots[:-1], slots[-1])

    def widened(self, to_float64: bool) -> tuple[Callable[[Array], Array] | None, list[Array], str]:
        """The widest types that the call takes, and its results; or else why there are none."""
        if all(widest(it).dtype == it.dtype for it in flatten(self.slots)):
            return None, [], ""
        ways, cause = [widest] * to_float64 + [_one_step_wider], ""
        for widen in ways:
            try:
                wide = self.run([*mapped(widen, self.slots), self.upstream])
            except Exception as error:
                cause = cause or describe(error)
                continue
            if len(wide) != len(self.results) or not fit_the_limit(wide):
                return None, [], "other outputs"
            if _NOT_UNIQUE.search(self.case.golden.text) and any(map(_differ, wide, self.results)):
                return None, [], "another of the valid answers"
            return widen, wide, ""
        return None, [], cause


def _one_step_wider(array: Array) -> Array:
    return array.astype(np.float32) if is_inexact(array) and array.itemsize < 4 else widest(array)


def _differ(wide: Array, own: Array) -> bool:
    return bool(np.linalg.norm(widest(wide) - widest(own)) > np.linalg.norm(widest(wide)) / 1024)
