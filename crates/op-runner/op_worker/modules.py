"""The `torch.nn` modules of a call.

A module is made on the `meta` device, so it holds no values. Its parameters and buffers are slots
after the row's own, which are drawn, copied, widened and checked as any input is.
"""

import math
import re
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .wire import Refusal, describe

# A tensor that the supervisor is to draw: its dtype, its shape and the ends of its range.
Drawn = tuple[str, list[int], float, float]

_MAX_TENSORS = 1024
# Making a module takes a few calls for each of its tensors.
_MAX_CALLS = 64 * _MAX_TENSORS
_DEFAULT_DTYPES = ("float16", "bfloat16", "float32", "float64")


class Modules:
    def __init__(self, first_slot: int, detaches_buffers: bool) -> None:
        self.first_slot, self.detaches_buffers = first_slot, detaches_buffers
        self.text = ""
        self.names: dict[str, Any] = {}
        # What each further slot holds, and which of those each tensor is, by its `id`.
        self.state: list[Drawn] = []
        self.places: dict[int, int] = {}

    def make(self, lines: list[str], names: dict[str, Any], dtypes: list[str], column: str) -> None:
        """Runs `lines`. Parameters get the first float type in `dtypes`, unless they name one."""
        if not lines:
            return
        self.text = "\n    ".join(['with torch.device("meta"):', *lines]) + "\n\n\n"
        self.names, usual = names, torch.get_default_dtype()
        dtype = next((name for name in dtypes if name in _DEFAULT_DTYPES), "float32")
        torch.set_default_dtype(getattr(torch, dtype))
        try:
            with _Bounded():
                exec(self.text, names)
        except Refusal:
            raise
        except Exception as error:
            message = f"expected arguments that make a module: {describe(error)}"
            raise Refusal("CELL_INVALID", message, column) from error
        finally:
            torch.set_default_dtype(usual)

    def call(self, name: str, words: list[str]) -> str:
        """Python that calls the module `name` with the arguments `words`."""
        module = self.names[name]
        tensors = [*module.named_parameters(), *module.named_buffers()]
        if not tensors:
            return f"{name}({', '.join(words)})"
        state = ", ".join(f"{key!r}: {self._slot(key, tensor)}" for key, tensor in tensors)
        by_name = [word for word in words if re.match(r"\w+=", word)]
        by_place = "".join(f"{word}, " for word in words[: len(words) - len(by_name)]).rstrip()
        keywords = f", dict({', '.join(by_name)})" if by_name else ""
        return f"torch.func.functional_call({name}, {{{state}}}, ({by_place}){keywords})"

    def parameter(self, name: str, key: str) -> str:
        """Python for one parameter or buffer of the module `name`."""
        module = self.names[name]
        tensors = dict([*module.named_parameters(), *module.named_buffers()])
        if key not in tensors:
            message = f"expected a parameter or a buffer among {list(tensors)}, found `{key}`"
            raise Refusal("API_PARSE_FAIL", message, "api_name")
        return self._slot(key, tensors[key])

    def _slot(self, key: str, tensor: torch.Tensor) -> str:
        if torch.nn.parameter.is_lazy(tensor):
            message = "expected a module with all its sizes, found a lazy one"
            raise Refusal("UNSUPPORTED", message, "api_name")
        if id(tensor) not in self.places:
            self.places[id(tensor)] = self.first_slot + len(self.state)
            dtype = str(tensor.dtype).removeprefix("torch.")
            self.state.append((dtype, list(tensor.shape), *_range(key, tensor)))
        if self.first_slot + len(self.state) > _MAX_TENSORS:
            raise _too_large()
        # PyTorch has no gradient for a running mean, and refuses one that asks for it.
        is_detached = self.detaches_buffers and not isinstance(tensor, torch.nn.Parameter)
        return f"x{self.places[id(tensor)]}" + (".detach()" if is_detached else "")


def _range(key: str, tensor: torch.Tensor) -> tuple[float, float]:
    """Values that keep outputs near 1. The ones and zeros of a new module would hide faults."""
    if not tensor.is_floating_point() and not tensor.is_complex():
        return 1, 3
    if tensor.dim() > 1:
        bound = max(math.prod(tensor.shape[1:]), 1) ** -0.5
        return -bound, bound
    return (0.5, 1.5) if key.endswith(("weight", "running_var")) else (-0.5, 0.5)


def _too_large() -> Refusal:
    message = f"expected at most {_MAX_TENSORS} tensors with the modules' own, found more"
    return Refusal("TENSOR_TOO_LARGE", message, "api_name")


class _Bounded(TorchFunctionMode):
    """Stops a module of countless layers, and keeps one that names a device from taking memory."""

    calls = 0

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.calls += 1
        if self.calls > _MAX_CALLS:
            raise _too_large()
        if kwargs and "device" in kwargs:
            kwargs = {**kwargs, "device": "meta"}
        return func(*args, **(kwargs or {}))
