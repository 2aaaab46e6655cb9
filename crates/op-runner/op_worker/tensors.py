"""Tensors to and from the supervisor's bytes."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any

import torch

from .wire import Message, Refusal

MAX_BYTES = 4 << 30
_RENAMED = {"float8_e8m0": "float8_e8m0fnu"}
# PyTorch has some of these names, but packs two elements into a byte or has no kernels.
_ABSENT = {"int4", "float4_e2m1", "hifloat8", "hifloat32"}


@dataclass(frozen=True)
class Input:
    storage: torch.Tensor
    shape: list[int]
    strides: list[int]
    offset: int

    @staticmethod
    def read(layout: Message, data: bytes) -> "Input":
        storage = from_bytes(layout["dtype"], [-1], data)
        return Input(storage, layout["shape"], layout["strides"], layout["offset"])

    @staticmethod
    def holding(tensor: torch.Tensor) -> "Input":
        dense = tensor.detach().clone(memory_format=torch.contiguous_format)
        return Input(dense.view(-1), list(dense.shape), list(dense.stride()), 0)

    def view(self) -> torch.Tensor:
        return self.storage.as_strided(self.shape, self.strides, self.offset)

    def copy(self, device: str) -> torch.Tensor:
        """The view of a storage of its own, so that no call sees what another wrote."""
        storage = self.storage.to(device, copy=True)
        return storage.as_strided(self.shape, self.strides, self.offset).detach()

    def fill(self, values: Any) -> None:
        """Sets the view to `values`, reshaped if they are as many, and else broadcast."""
        tensor = torch.as_tensor(values, dtype=self.storage.dtype)
        is_whole = tensor.numel() == math.prod(self.shape)
        whole = tensor.reshape(self.shape) if is_whole else tensor.expand(self.shape)
        # Along a stride of 0, all elements are one.
        distinct = tuple(slice(None if stride else 1) for stride in self.strides)
        self.view()[distinct].copy_(whole[distinct])


def dtype_named(name: str) -> torch.dtype:
    dtype = None if name in _ABSENT else getattr(torch, _RENAMED.get(name, name), None)
    if not isinstance(dtype, torch.dtype):
        message = f"expected a dtype that PyTorch computes with, found `{name}`"
        raise Refusal("UNSUPPORTED", message, "tensor_dtypes")
    return dtype


def from_bytes(dtype: str, shape: list[int], data: bytes) -> torch.Tensor:
    if not data:
        return torch.empty([max(size, 0) for size in shape], dtype=dtype_named(dtype))
    return torch.frombuffer(bytearray(data), dtype=dtype_named(dtype)).view(shape)


def checked_size(output: torch.Tensor) -> int:
    size = output.numel() * output.element_size()
    if size > MAX_BYTES:
        message = f"expected an output of at most {MAX_BYTES} bytes, found {size}"
        raise Refusal("TENSOR_TOO_LARGE", message)
    return size


def to_bytes(tensor: torch.Tensor) -> bytes:
    """The elements in row-major order."""
    size = checked_size(tensor)
    dense = tensor.detach().cpu().to_dense().resolve_conj().resolve_neg().contiguous()
    # A gradient that is known to be zero has no memory.
    if dense._is_zerotensor():
        return bytes(size)
    return bytes((ctypes.c_char * size).from_address(dense.data_ptr())) if size else b""


def pack(tensors: list[torch.Tensor]) -> Message:
    """The fields of a reply that carries `tensors`."""
    heads = [{"dtype": str(t.dtype).removeprefix("torch."), "shape": t.shape} for t in tensors]
    return {"tensors": heads, "blobs": [to_bytes(tensor) for tensor in tensors]}


def unpack(heads: list[Message], blobs: list[bytes]) -> list[torch.Tensor]:
    pairs = zip(heads, blobs, strict=True)
    return [from_bytes(head["dtype"], head["shape"], blob) for head, blob in pairs]
