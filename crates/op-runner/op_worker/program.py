"""Writes a row's call as a Python function, which legs compile and reproducers show.

Its text is made of checked names, Python's signs and the `repr` of literals, and no more.
"""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

import torch

from .binding import Arguments, Binding, bind, keyword, source
from .chain import Chain
from .modules import Drawn, Modules
from .operators import is_module, signatures
from .wire import Message

_MODULE = "op_test_case"


@dataclass(frozen=True)
class Program:
    text: str
    # The same without the function's name, which tells whether two programs are one.
    unnamed: str
    function: Callable[..., Any]
    # The parameter that each input slot went to.
    parameters: dict[int, str]
    # The slots that its modules need.
    state: list[Drawn]


def write(
    call: str | list[Message], arguments: Arguments, in_place_slots: list[int], name: str = "call"
) -> Program:
    """The function `name`. `call` is an operator's or a module's name, or the steps of a chain."""
    # Dynamo imports the module of a function that it inlines.
    names = vars(sys.modules.setdefault(_MODULE, ModuleType(_MODULE)))
    names.update(torch=torch, torch_npu=sys.modules.get("torch_npu"))
    names.update(math=math, inf=math.inf, nan=math.nan)
    modules = Modules(len(arguments.slots) - arguments.parameter_slots, arguments.backward)
    module = f"{name}_module"
    binding, result = Binding(), "t0"
    outputs = [f"x{slot}" for slot in arguments.out_slots]
    if not isinstance(call, str):
        chain = Chain(call, module)
        modules.make(chain.setup(), names, arguments.dtypes, "api_name")
        body, result = chain.body(modules), f"t{len(call) - 1}"
        binding.parameters.update((slot, f"x{slot}") for slot in range(len(arguments.slots)))
    elif is_module(call):
        making, forward = _of_module(call, arguments)
        modules.make([f"{module} = {making}"], names, arguments.dtypes, "attributes")
        binding = bind(call, forward)
        body = [f"t0 = {modules.call(module, binding.words)}"]
    else:
        binding = bind(call, arguments)
        body = [f"t0 = {call}({', '.join(binding.words)})"]
        if call.startswith("torch.Tensor.") and call.endswith("_") and not call.endswith("__"):
            outputs = ["x0"]
    outputs = (outputs or [result]) + [f"x{slot}" for slot in in_place_slots]
    slots = ", ".join(f"x{slot}" for slot in range(len(arguments.slots)))
    text = "\n    ".join([f"def {name}({slots}):", *body, f"return [{', '.join(outputs)}]"])
    exec(text, names)
    text = modules.text + text
    return Program(
        text,
        re.sub(rf"\b{name}(?=\(|_module)", "", text),
        names[name],
        binding.parameters,
        modules.state,
    )


def _of_module(api: str, arguments: Arguments) -> tuple[str, Arguments]:
    """Python that makes the module from the attributes, and what is left for its `forward`."""
    [signature] = signatures(api)
    own = dict(arguments.attributes)
    forward = {p.name: own.pop(p.name) for p in signature if p.name in own}
    mode = f".train({source(own.pop('training'))})" if "training" in own else ""
    words = (keyword(key, source(value, key == "dtype")) for key, value in own.items())
    slots = arguments.slots[: len(arguments.slots) - arguments.parameter_slots]
    return f"{api}({', '.join(words)}){mode}", replace(arguments, slots=slots, attributes=forward)
