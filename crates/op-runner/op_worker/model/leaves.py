"""Finds the tensors in any value. Reproducers hold a copy, so it needs only `torch`."""

import types
from collections.abc import Iterator, Mapping
from typing import Any

import torch


def parts_of(value: Any) -> list[tuple[str, Any]]:
    """What a value holds, each with the text that follows the value's name in its own."""
    if isinstance(value, torch.nn.Module):
        own = vars(value).items()
        shown = {k: v for k, v in own if not k.startswith("_") or isinstance(v, torch.Tensor)}
        members = {**value._parameters, **value._buffers, **shown, **value._modules}
        return [(f".{name}", member) for name, member in members.items()]
    if isinstance(value, Mapping):
        return [(f"[{key!r}]", member) for key, member in value.items()]
    if isinstance(value, tuple | list):
        return [(f"[{index}]", member) for index, member in enumerate(value)]
    if callable(value) or isinstance(value, torch.Tensor | types.ModuleType):
        return []
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__dataclass_fields__", ())]
    return [(f".{name}", getattr(value, name, None)) for name in dict.fromkeys(names)]


def leaves_of(value: Any, name: str, above: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    """All that holds nothing further, by name."""
    if id(value) in above:
        return
    members = parts_of(value)
    if not members:
        yield name, value
    for step, member in members:
        yield from leaves_of(member, name + step, (*above, id(value)))


def tensors_of(value: Any, name: str = "") -> dict[str, torch.Tensor]:
    """Each tensor once, under the first of its names."""
    found: dict[int, tuple[str, torch.Tensor]] = {}
    for path, leaf in leaves_of(value, name):
        if isinstance(leaf, torch.Tensor):
            found.setdefault(id(leaf), (path.removeprefix("."), leaf))
    return dict(found.values())


class ReturnedValues(dict[str, torch.Tensor]):
    """What a call returned, by name."""


def returned_values(value: Any) -> ReturnedValues:
    """Numbers, arrays and texts count as tensors."""
    if isinstance(value, ReturnedValues):
        return value
    values = ReturnedValues()
    for name, leaf in leaves_of(value, "output"):
        if isinstance(leaf, str):
            values[name] = torch.tensor(list(leaf.encode()), dtype=torch.uint8)
        elif isinstance(leaf, int | float | complex | torch.Tensor) or hasattr(leaf, "__array__"):
            values[name] = torch.as_tensor(leaf)
    return values
