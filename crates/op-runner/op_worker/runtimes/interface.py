"""What every runtime offers, and the ways in which a call can fail to get onto one."""

from collections.abc import Callable
from typing import Any, Protocol

import torch

from ..wire import Refusal

# A loaded graph, from its inputs to its outputs.
Session = Callable[[list[torch.Tensor]], list[torch.Tensor]]


class Runtime(Protocol):
    def load(self, model: Any) -> Session:
        """Takes an `onnx.ModelProto`, or raises `NotImported` or `CompilerCrash`."""


class NotTaken(Refusal):
    """The call cannot be put on the runtime, which shows no fault."""


class NotExported(NotTaken):
    def __init__(self, message: str) -> None:
        super().__init__("NOT_EXPORTED", message)


class NotImported(NotTaken):
    def __init__(self, message: str) -> None:
        super().__init__("NOT_IMPORTED", message)


class CompilerCrash(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("COMPILER_CRASH", message)


def dtype_of_onnx(element_type: int) -> torch.dtype:
    import onnx

    dtype: torch.dtype = getattr(torch, onnx.helper.tensor_dtype_to_np_dtype(element_type).name)
    return dtype


def as_array(tensor: torch.Tensor) -> Any:
    """A NumPy array in the memory of a dense tensor, also of a type such as bfloat16."""
    import ml_dtypes
    import numpy

    name = str(tensor.dtype).removeprefix("torch.")
    data = tensor.reshape(-1).view(torch.uint8).numpy() if tensor.numel() else b""
    return numpy.frombuffer(data, getattr(ml_dtypes, name, name)).reshape(tensor.shape)


def copied_from(data: bytes, dtype: torch.dtype, shape: list[int]) -> torch.Tensor:
    flat = torch.frombuffer(bytearray(data), dtype=dtype) if data else torch.empty(0, dtype=dtype)
    return flat.reshape(shape)
