"""What a node of Dynamo's is called, and where in the model it stands."""

import ast
import contextlib
import inspect
import linecache
import os
import re
from collections.abc import Iterator
from types import FrameType, SimpleNamespace
from typing import Any

import torch
from torch.fx import Node

from ..wire import Message

_FRAME = re.compile(r'File "(.+)", line (\d+)')
_STEP = re.compile(r"\[([^]]+)]|\.([^.[]+)")
_NOT_THE_USERS = (
    os.path.dirname(torch.__file__) + os.sep,
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    "<",
)


def api_name(node: Node) -> str:
    """The name that a user would call it by."""
    if isinstance(node.target, str):
        return f"torch.Tensor.{node.target}"
    if isinstance(node.target, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        return f"torch.ops.{node.target}"
    name = getattr(node.target, "__name__", str(node.target))
    for home in (torch.nn.functional, torch, torch.linalg, torch.special, torch.fft):
        short = name.removeprefix(home.__name__.removeprefix("torch.") + "_")
        if getattr(home, short, None) is node.target:
            return f"{home.__name__}.{short}"
    return f"{getattr(node.target, '__module__', None) or 'torch'}.{name}".removeprefix("_")


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame


class Places:
    """Asked while a graph runs. After a graph break, Dynamo names modules from the function in
    hand, and one graph may serve many layers, so only the stack knows which is meant."""

    def __init__(self, model: torch.nn.Module) -> None:
        self.paths: dict[int, str] = {id(module): path for path, module in model.named_modules()}

    def running(self) -> str:
        """The path of the innermost module that has been called."""
        owners = (id(frame.f_locals.get("self")) for frame in _frames())
        return next((self.paths[it] for it in owners if it in self.paths), "")

    def of(self, node: Node) -> Message:
        if node.op in ("placeholder", "output"):
            return {}
        callers = [(it.f_code.co_filename, it.f_lineno) for it in _frames()]
        traced = [(file, int(line)) for file, line in _FRAME.findall(node.stack_trace or "")]
        lines = (it for it in [*traced[::-1], *callers] if not it[0].startswith(_NOT_THE_USERS))
        file, line = next(lines, traced[-1] if traced else (None, None))
        source = linecache.getline(file, line).strip() if file and line else None
        file = file and file.removeprefix(os.getcwd() + os.sep)
        return {"module": self._module(node), "file": file, "line": line, "source": source}

    def _module(self, node: Node) -> str:
        for expression, _ in reversed(node.meta.get("nn_module_stack", {}).values()):
            for frame in _frames():
                with contextlib.suppress(Exception):
                    return self.paths[id(_followed(expression, frame))]
        return self.running()


def _followed(expression: str, frame: FrameType) -> object:
    """The value of a name of Dynamo's, such as `L['self'].layers.0`."""
    value: Any = SimpleNamespace(L=frame.f_locals, G=frame.f_globals)
    for key, attribute in _STEP.findall(f".{expression}"):
        value = value[ast.literal_eval(key)] if key else getattr(value, attribute)
    return value
