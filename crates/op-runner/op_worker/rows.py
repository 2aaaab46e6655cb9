"""What a row means in any framework: its slots, its attributes and its hooks."""

import itertools
from collections.abc import Iterable
from typing import Any

from .plugins import Plugins
from .wire import Message, Refusal, decode, describe


class Row:
    # The attributes that hooks get, which are those that set no slot's values.
    keywords: dict[str, Any]

    def __init__(self, api: str, row: Message, plugins: Plugins) -> None:
        """`row` has the fields of `op_cases::Case`."""
        self.api, self.plugins = api, plugins
        self.backward: bool = row["backward"]
        # A slot is None, a tensor or a list of tensors. Its size is None, -1 or its length.
        self.sizes = [
            len(it) if isinstance(it, list) else -1 if it else None for it in row["slots"]
        ]
        self.attributes = {name: decode(value) for name, value in row["attributes"]}
        self.specs: list[Message] = self.ungrouped(row["slots"])
        self.golden_call = row["golden"]["call"] if isinstance(row["golden"], dict) else None
        self.has_plugin_golden = self.golden_call is None and self.has_hook("golden")

    def take_values(self, parameters: dict[int, str]) -> None:
        """An attribute that names a slot's parameter holds that slot's values."""
        self.values = {
            slot: self.attributes[name]
            for slot, name in parameters.items()
            if self.attributes.get(name) is not None and self.sizes[slot] is not None
        }
        self.keywords = {k: v for k, v in self.attributes.items() if k not in parameters.values()}

    def has_hook(self, kind: str) -> bool:
        return self.plugins.has(kind, self.api)

    def hook(self, kind: str, arguments: list[Any]) -> Any:
        return self.plugins.call(kind, self.api, arguments, self.keywords)

    def grouped(self, items: Iterable[Any]) -> list[Any]:
        """One item for each tensor, arranged as the slots are."""
        rest = iter(items)
        return [
            None if size is None else next(rest) if size < 0 else list(itertools.islice(rest, size))
            for size in self.sizes
        ]

    def ungrouped(self, slots: Iterable[Any]) -> list[Any]:
        pairs = zip(self.sizes, slots, strict=True)
        groups = ([] if size is None else [slot] if size < 0 else slot for size, slot in pairs)
        return [item for group in groups for item in group]

    def fill_values(self, inputs: list[Any]) -> None:
        """Gives `values` to the method `fill` of the inputs that they are for."""
        slots = self.grouped(inputs)
        for slot, values in self.values.items():
            is_list = isinstance(slots[slot], list)
            try:
                pairs = (
                    zip(slots[slot], values, strict=True) if is_list else [(slots[slot], values)]
                )
                for member, own in pairs:
                    member.fill(own)
            except (OverflowError, RuntimeError, TypeError, ValueError) as error:
                message = f"expected values that fit slot {slot}: {describe(error)}"
                raise Refusal("CELL_INVALID", message, "attributes") from error

    def from_hooks(self) -> Message:
        """The fields of the reply to `bind` that the plugins and the attributes decide."""
        shapes, tolerances = None, []
        if any(spec["open_dimensions"] for spec in self.specs):
            if self.has_hook("shapes"):
                written = self.grouped(map(_written_shape, self.specs))
                shapes = self.ungrouped(self.hook("shapes", written))
            elif not self.has_hook("inputs"):
                message = "expected a plugin with a shapes or inputs hook for -1, found none"
                raise Refusal("DYN_SHAPE_INVALID", message, "tensor_view_shapes")
        if self.has_hook("tolerance"):
            chosen = self.hook("tolerance", self.grouped(spec["dtype"] for spec in self.specs))
            tolerances = [chosen] if isinstance(chosen, dict) else list(chosen)
        return {
            "fixed_slots": list(self.values),
            "shapes": shapes,
            "tolerances": tolerances,
            "has_compare_hook": self.has_hook("compare"),
            "has_plugin_golden": self.has_plugin_golden,
        }


def _written_shape(spec: Message) -> list[int]:
    """A tensor's shape as the table has it, with -1 for a size that is open."""
    sizes = enumerate(spec["shape"])
    return [-1 if axis in spec["open_dimensions"] else size for axis, size in sizes]
