"""Which names are operators. A table cannot reach a file, a socket or code through one."""

import functools
import inspect
import re
from dataclasses import dataclass
from typing import Any

import tensorflow as tf  # type: ignore[import-untyped]
from tensorflow.python.framework import op_def_registry  # type: ignore[import-untyped]

from ..wire import Refusal

_NAMESPACES = (
    "bitwise compat.v1 dtypes image linalg math math.special nn quantization random signal"
)
# These are marked as operators, and print, read files or run Python.
_NOT_OPERATORS = re.compile(r"print|py_func|numpy_function|unigram|assert|no_op|timestamp", re.I)
_OF_VARIABLES = re.compile(r"assign(_add|_sub)?|scatter(_nd)?_(add|sub|mul|div|min|max|update)")
_RAW_REFUSED = re.compile(
    r"Abort|Copy(Host)?$|Debug|ImmutableConst|PyFunc|(Un)?[Bb]atch(Grad)?$|.*(TPU|Collective)"
)
_RAW_OF_VARIABLES = re.compile(
    r"Resource(Apply|Gather|Scatter|SparseApply|StridedSlice)|(Assign|Read)\w*VariableOp"
)
_RANDOM = re.compile(
    r"random|dropout|multinomial|truncated_?normal|fractional|sampled|nce_loss", re.IGNORECASE
)


@dataclass(frozen=True)
class Operator:
    parameters: list[inspect.Parameter]
    # The parameters that take a variable.
    variables: set[str]
    is_raw: bool
    is_random: bool


def _known_functions() -> dict[str, Any]:
    """TensorFlow marks the functions that take tensors, so that other types can override them."""
    known = {}
    for space in ["tf", *(f"tf.{it}" for it in _NAMESPACES.split()), "tf.Variable"]:
        owner = functools.reduce(getattr, space.split(".")[1:], tf)
        is_for_variables = space in ("tf.Variable", "tf.compat.v1")
        for name, value in list(vars(owner).items()):
            if is_for_variables:
                is_operator = bool(_OF_VARIABLES.fullmatch(name))
            else:
                is_operator = inspect.isfunction(value) and "_tf_fallback_dispatchers" in vars(
                    value
                )
            if is_operator and not _NOT_OPERATORS.search(name):
                known[f"{space}.{name}"] = value
    raw = ((name, value) for name, value in vars(tf.raw_ops).items() if name[0].isupper())
    return known | {f"tf.raw_ops.{name}": value for name, value in raw}


# As they are before any plugin replaces one.
_FUNCTIONS = _known_functions()


@functools.cache
def operator_named(api: str) -> Operator:
    space, _, name = api.rpartition(".")
    definition = op_def_registry.get(name) if space == "tf.raw_ops" else None
    if api not in _FUNCTIONS or (space == "tf.raw_ops" and not _only_computes(definition)):
        message = f"expected an operator of TensorFlow {tf.__version__}, found `{api}`"
        raise Refusal("API_PARSE_FAIL", message, "api_name")
    parameters = list(inspect.signature(_FUNCTIONS[api]).parameters.values())
    variables = {parameters[0].name} if space in ("tf.Variable", "tf.compat.v1") else set()
    if definition:
        variables = {it.name for it in definition.input_arg if it.type == tf.resource}
    return Operator(parameters, variables, bool(definition), bool(_RANDOM.search(api)))


def _only_computes(definition: Any) -> bool:
    if definition is None or _RAW_REFUSED.match(definition.name):
        return False
    types = {it.type for it in [*definition.input_arg, *definition.output_arg]}
    has_text = bool(types & {tf.string.as_datatype_enum, tf.variant.as_datatype_enum})
    has_code = any("func" in it.type for it in definition.attr)
    may_have_state = _RAW_OF_VARIABLES.match(definition.name) or re.match(
        r"Random|Multinomial|(Parameterized)?TruncatedNormal", definition.name
    )
    return not (has_text or has_code) and bool(may_have_state or not definition.is_stateful)
