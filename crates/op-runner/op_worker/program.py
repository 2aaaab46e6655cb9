"""Writes a row's call as a Python function, which legs compile and reproducers show.

Its text is made of checked operator names, identifiers and the `repr` of literals, and no more.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch

from .binding import Arguments, bind, keyword, source
from .operators import signatures
from .wire import Message, decode

_MODULE = "op_test_case"


@dataclass(frozen=True)
class Program:
    text: str
    function: Callable[..., Any]
    # The parameter that each input slot went to.
    parameters: dict[int, str]


def write(call: str | list[Message], arguments: Arguments, in_place_slots: list[int]) -> Program:
    """`call` is an operator's name, or the steps of a chain."""
    parameters = {}
    outputs = [f"x{slot}" for slot in arguments.out_slots]
    if isinstance(call, str):
        binding = bind(call, arguments)
        parameters = binding.parameters
        calls = [f"{call}({', '.join(binding.words)})"]
        if call.startswith("torch.Tensor.") and call.endswith("_") and not call.endswith("__"):
            outputs = ["x0"]
    else:
        calls = [_step(step) for step in call]
    outputs = (outputs or [f"t{len(calls) - 1}"]) + [f"x{slot}" for slot in in_place_slots]
    lines = [
        f"def call({', '.join(f'x{slot}' for slot in range(len(arguments.slots)))}):",
        *(f"    t{index} = {text}" for index, text in enumerate(calls)),
        f"    return [{', '.join(outputs)}]",
    ]
    text = "\n".join(lines)
    # Dynamo imports the module of a function that it inlines.
    names = vars(sys.modules.setdefault(_MODULE, ModuleType(_MODULE)))
    names.update(torch=torch, torch_npu=sys.modules.get("torch_npu"), inf=math.inf, nan=math.nan)
    exec(text, names)
    return Program(text, names["call"], parameters)


def _step(step: Message) -> str:
    signatures(step["api"])
    words = [
        keyword(name, _operand(operand, name.endswith("dtype"))) if name else _operand(operand)
        for name, operand in step["arguments"]
    ]
    return f"{step['api']}({', '.join(words)})"


def _operand(operand: Message, is_dtype: bool = False) -> str:
    if "slot" in operand:
        return f"x{operand['slot']}"
    if "step" in operand:
        step, item = operand["step"]
        return f"t{step}" + ("" if item is None else f"[{item}]")
    if "list" in operand:
        return f"[{', '.join(map(_operand, operand['list']))}]"
    return source(decode(operand["constant"]), is_dtype)
