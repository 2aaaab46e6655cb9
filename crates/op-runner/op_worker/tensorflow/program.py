"""Writes a row's call as a Python function, of a checked name and the `repr` of literals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

import numpy as np
import tensorflow as tf  # type: ignore[import-untyped]

from ..rows import Row
from ..wire import Refusal
from .operators import Operator, operator_named

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class Program:
    text: str
    function: Callable[..., Any]
    # The parameter that each slot went to.
    parameters: dict[int, str]
    # The slots that it changes, which are variables and follow its outputs.
    variables: list[int]
    is_random: bool


def write(api: str, row: Row, attributes: dict[str, Any], changed: set[int], name: str) -> Program:
    """The function `name`. The row says that the slots in `changed` are written."""
    operator = operator_named(api)
    placed = _place_slots(operator, row, attributes)
    variables = {slot for slot, it in placed.items() if it in operator.variables}
    words = _words(operator, placed, attributes)
    callee = api
    # Each kind of variable has its own methods.
    if api.startswith("tf.Variable."):
        callee, words = f"x0.{api.rpartition('.')[2]}", words[1:]
    written = sorted(it for it in variables | changed if row.sizes[it] is not None)
    # Such a function returns the variable itself.
    results = [] if variables and not operator.is_raw else ["t0"]
    slots = ", ".join(f"x{slot}" for slot in range(len(row.sizes)))
    outputs = ", ".join(results + [f"x{slot}" for slot in written])
    text = f"def {name}({slots}):\n    t0 = {callee}({', '.join(words)})\n    return [{outputs}]"
    names: dict[str, Any] = {"tf": tf, "inf": math.inf, "nan": math.nan}
    exec(text, names)
    return Program(text, names[name], placed, written, operator.is_random)


def _place_slots(operator: Operator, row: Row, attributes: dict[str, Any]) -> dict[int, str]:
    """Gives the slots to the parameters in order. TensorFlow does not say which take tensors, so
    one that an attribute names is stepped over, unless a slot is to spare and the value fits it."""
    usable = [p for p in operator.parameters if p.name != "name" and p.kind != p.VAR_KEYWORD]
    spare = len(row.sizes) - sum(_is_required(p) and p.name not in attributes for p in usable)
    specs, placed = row.grouped(row.specs), dict[int, str]()
    for parameter in usable:
        slot = len(placed)
        if parameter.kind == parameter.VAR_POSITIONAL:
            placed |= dict.fromkeys(range(slot, len(specs)), parameter.name)
        elif slot == len(specs):
            break
        elif parameter.name not in attributes:
            placed[slot], spare = parameter.name, spare - (not _is_required(parameter))
        elif spare > 0 and _fits(attributes[parameter.name], specs[slot]):
            placed[slot], spare = parameter.name, spare - 1
    if any(specs[len(placed) :]):
        message = f"expected at most {len(placed)} input slots, found {len(specs)}"
        raise Refusal("INPUT_COUNT_EXCEEDED", message, "tensor_view_shapes")
    return placed


def _is_required(parameter: Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind not in _VARIADIC


def _fits(value: Any, spec: Any) -> bool:
    """Whether `value` can be the numbers of a slot."""
    if isinstance(spec, list):
        return isinstance(value, list | tuple) and len(value) == len(spec)
    try:
        array = np.asarray(value)
    except ValueError:
        return False
    is_numeric = spec is not None and array.dtype.kind in "biufc"
    return is_numeric and (array.ndim == 0 or array.size == math.prod(spec["shape"]))


def _words(operator: Operator, placed: dict[int, str], attributes: dict[str, Any]) -> list[str]:
    known = [p.name for p in operator.parameters if p.kind not in _VARIADIC]
    for unknown in (name for name in attributes if name not in known):
        message = f"expected one of {', '.join(known)}, found `{unknown}`"
        raise Refusal("UNKNOWN_ATTR", message, "attributes")
    # Raw operators take keywords only.
    is_positional, words = not operator.is_raw, []
    for parameter in operator.parameters:
        name = parameter.name
        handle = ".handle" if operator.is_raw and name in operator.variables else ""
        own = [f"x{slot}{handle}" for slot, it in placed.items() if it == name]
        if not own and name in attributes:
            own = [_source(attributes[name])]
        if not own and _is_required(parameter):
            message = f"expected a slot or an attribute for `{name}`, found none"
            raise Refusal("MISSING_REQUIRED_ATTR", message, "attributes")
        is_positional &= _is_required(parameter) or parameter.kind == parameter.VAR_POSITIONAL
        is_positional &= parameter.kind != parameter.KEYWORD_ONLY
        words += [word if is_positional else f"{name}={word}" for word in own]
    return words


def _source(value: Any) -> str:
    """Python for a cell's value. A text that names a dtype stands for it."""
    if isinstance(value, str) and isinstance(vars(tf).get(value.removeprefix("tf.")), tf.DType):
        return f"tf.{value.removeprefix('tf.')}"
    return f"complex({value.real}, {value.imag})" if isinstance(value, complex) else repr(value)
