"""Fits a row's slots and attributes to the first overload that takes them."""

from dataclasses import dataclass, field
from typing import Any

import torch

from .operators import Parameter, Signature, signatures
from .wire import Message, Refusal

# When no overload fits, the one that got furthest is reported.
_PROGRESS = [
    "INPUT_COUNT_EXCEEDED",
    "UNKNOWN_ATTR",
    "TENSOR_COUNT_MISMATCH",
    "PARAM_TYPE_MISMATCH",
    "MISSING_REQUIRED_OUTPUT",
    "MISSING_REQUIRED_ATTR",
]


@dataclass(frozen=True)
class Arguments:
    # For each slot: None if it is omitted, -1 for a tensor, or else the length of its list.
    slots: list[int | None]
    out_slots: list[int]
    attributes: dict[str, Any]
    # These concern modules: the slots at the end that are theirs, the dtype of each tensor, and
    # whether gradients are taken.
    parameter_slots: int
    dtypes: list[str]
    backward: bool

    @staticmethod
    def of(row: Message, slots: list[int | None], attributes: dict[str, Any]) -> "Arguments":
        groups = (slot if isinstance(slot, list) else [slot] for slot in row["slots"] if slot)
        dtypes = [spec["dtype"] for group in groups for spec in group]
        count, backward = row["parameter_slots"], row["backward"]
        return Arguments(slots, row["out_slots"], attributes, count, dtypes, backward)


@dataclass
class Binding:
    # Python source for each argument, in the order of the call.
    words: list[str] = field(default_factory=list)
    # The parameter that each input slot went to.
    parameters: dict[int, str] = field(default_factory=dict)


def bind(api: str, arguments: Arguments) -> Binding:
    is_raw = api.startswith("torch.ops.")
    named = set(arguments.attributes)
    refusals = []
    # A constant stands in for a tensor only if no overload takes it as it is.
    for lenient in (False, True):
        fits = []
        for signature in signatures(api):
            try:
                fits.append(_fit(signature, arguments, is_raw, lenient))
            except Refusal as refusal:
                refusals.append(refusal)
        if fits:
            # An attribute is sooner an argument of its own than the values of a slot.
            return min(fits, key=lambda fit: len({*fit.parameters.values()} & named))
    furthest = max(refusals, key=lambda refusal: _PROGRESS.index(refusal.reason))
    furthest.message = f"{api}: {furthest.message}"
    raise furthest


def source(value: Any, is_dtype: bool = False) -> str:
    """Python for a cell's value, in which `inf` and `nan` are names."""
    if is_dtype and isinstance(value, str):
        dtype = vars(torch).get(value.removeprefix("torch."))
        if isinstance(dtype, torch.dtype):
            return str(dtype)
    if isinstance(value, complex):
        return f"complex({value.real}, {value.imag})"
    return repr(value)


def keyword(name: str, word: str) -> str:
    # `from` is a parameter of `uniform_`.
    return f"**{{{name!r}: {word}}}" if name == "from" else f"{name}={word}"


def _fit(signature: Signature, arguments: Arguments, is_raw: bool, lenient: bool) -> Binding:
    inputs = [p for p in signature if not p.is_out]
    binding = Binding(parameters=_place_slots(inputs, arguments))
    is_variadic = any(p.variadic for p in inputs)
    names = {p.name for p in inputs} | {"requires_grad"}
    unknown = [name for name in arguments.attributes if name not in names]
    if unknown and not is_variadic:
        message = f"expected one of {', '.join(p.name for p in inputs)}, found `{unknown[0]}`"
        raise Refusal("UNKNOWN_ATTR", message, "attributes")
    # Such as the equation of `einsum(*args)`.
    binding.words += [source(arguments.attributes[name]) for name in unknown]

    is_positional = True
    for index, parameter in enumerate(inputs):
        words = [f"x{slot}" for slot, name in binding.parameters.items() if name == parameter.name]
        if not words:
            words = _constant(parameter, arguments, is_raw, lenient)
            # By name, PyTorch cannot take it for an argument of another overload.
            is_positional &= bool(words) and (index == 0 or parameter.required)
        is_positional &= not parameter.keyword_only
        binding.words += [w if is_positional else keyword(parameter.name, w) for w in words]
    if "requires_grad" in arguments.attributes and all(p.name != "requires_grad" for p in inputs):
        binding.words.append(f"requires_grad={source(arguments.attributes['requires_grad'])}")
    binding.words += _outs([p for p in signature if p.is_out], arguments.out_slots, is_raw)
    return binding


def _place_slots(parameters: list[Parameter], arguments: Arguments) -> dict[int, str]:
    """Gives the slots to the tensor parameters in order, stepping over the others."""
    waiting = [i for i in range(len(arguments.slots)) if i not in arguments.out_slots]
    placed = {}
    for parameter in parameters:
        while waiting and _takes_slot(parameter, arguments, arguments.slots[waiting[0]]):
            placed[waiting.pop(0)] = parameter.name
            if not parameter.variadic:
                break
    if any(arguments.slots[slot] is not None for slot in waiting):
        message = f"expected at most {len(placed)} input slots, found {len(placed) + len(waiting)}"
        raise Refusal("INPUT_COUNT_EXCEEDED", message, "tensor_view_shapes")

    by_name = {p.name: p for p in parameters}
    for slot, name in placed.items():
        length, parameter = arguments.slots[slot], by_name[name]
        found = "None" if length is None else "tensor" if length < 0 else "list"
        fits = not parameter.required if length is None else parameter.kind in (found, "unknown")
        if not fits and not parameter.variadic:
            expected = "a TensorList" if parameter.kind == "list" else "a tensor"
            message = f"expected {expected} for `{name}` in slot {slot}, found a {found}"
            raise Refusal("PARAM_TYPE_MISMATCH", message, "tensor_view_shapes")
    return placed


def _takes_slot(parameter: Parameter, arguments: Arguments, slot: int | None) -> bool:
    if parameter.variadic:
        return True
    if parameter.kind == "unknown":
        return parameter.name not in arguments.attributes
    is_left_out = arguments.attributes.get(parameter.name, ...) is None and slot is not None
    return parameter.kind in ("tensor", "list") and not is_left_out


def _constant(parameter: Parameter, arguments: Arguments, is_raw: bool, lenient: bool) -> list[str]:
    """The argument, if any, for a parameter that has no slot."""
    name, is_tensor = parameter.name, parameter.kind in ("tensor", "list")
    value = arguments.attributes.get(name)
    if name in arguments.attributes and (lenient or value is None or not is_tensor):
        return [source(value, parameter.kind == "dtype" or name == "dtype")]
    if is_tensor and (parameter.required or name in arguments.attributes):
        message = f"expected a slot for `{name}`, found none"
        raise Refusal("TENSOR_COUNT_MISMATCH", message, "tensor_view_shapes")
    if parameter.required:
        raise Refusal("MISSING_REQUIRED_ATTR", f"expected `{name}`, found none", "attributes")
    return ["None"] if parameter.needs_none and (is_raw or is_tensor) else []


def _outs(parameters: list[Parameter], slots: list[int], is_raw: bool) -> list[str]:
    words = [f"x{slot}" for slot in slots]
    is_optional = not any(p.required for p in parameters)
    if len(words) != len(parameters) and (words or not is_optional):
        message = f"expected {len(parameters)} output slots, found {len(words)}"
        raise Refusal("MISSING_REQUIRED_OUTPUT", message, "output_tensor_indexes")
    if is_raw:
        return [f"{p.name}={word}" for p, word in zip(parameters, words, strict=False)]
    if len(words) > 1:
        return [f"out=({', '.join(words)})"]
    return [f"out={word}" for word in words]
