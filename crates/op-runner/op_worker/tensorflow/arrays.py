"""Tensors as NumPy arrays, to and from the supervisor's bytes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..wire import Message, Refusal
from .elements import Array, dtype_named, view_of

_MAX_BYTES = 4 << 30
# TensorFlow lacks these, or has no kernels for them.
_ABSENT = {"complex32", "int4", "float4_e2m1", "float8_e8m0", "hifloat8", "hifloat32"}


@dataclass(frozen=True)
class Input:
    storage: Array
    shape: list[int]
    strides: list[int]
    offset: int

    @staticmethod
    def read(layout: Message, data: bytes) -> "Input":
        storage = np.frombuffer(bytearray(data), dtype_named(layout["dtype"]))
        return Input(storage, layout["shape"], layout["strides"], layout["offset"])

    def view(self) -> Array:
        return view_of(self.storage, self.shape, self.strides, self.offset)

    def fill(self, values: Any) -> None:
        """Sets the view to `values`, reshaped if they are as many, and else broadcast."""
        array = np.array(values, self.storage.dtype)
        is_whole = array.size == math.prod(self.shape)
        self.view()[...] = array.reshape(self.shape) if is_whole else array

    def replaced(self, new: Array) -> "Input":
        """An array that fits the row's view goes into it."""
        if list(new.shape) == self.shape and new.dtype == self.storage.dtype:
            self.fill(new)
            return self
        strides = [math.prod(new.shape[axis + 1 :]) for axis in range(new.ndim)]
        return Input(new.flatten(), list(new.shape), strides, 0)


def check_dtype(name: str) -> None:
    if name in _ABSENT:
        message = f"expected a dtype that TensorFlow computes with, found `{name}`"
        raise Refusal("UNSUPPORTED", message, "tensor_dtypes")


def fit_the_limit(arrays: list[Array]) -> bool:
    return all(it.nbytes <= _MAX_BYTES for it in arrays)


def pack(arrays: list[Array]) -> Message:
    """The fields of a reply that carries `arrays`."""
    if not fit_the_limit(arrays):
        found = max(it.nbytes for it in arrays)
        message = f"expected an output of at most {_MAX_BYTES} bytes, found {found}"
        raise Refusal("TENSOR_TOO_LARGE", message)
    heads = [{"dtype": it.dtype.name, "shape": it.shape} for it in arrays]
    return {"tensors": heads, "blobs": [it.tobytes() for it in arrays]}


def unpack(heads: list[Message], blobs: list[bytes]) -> list[Array]:
    pairs = zip(heads, blobs, strict=True)
    return [np.frombuffer(b, dtype_named(it["dtype"])).reshape(it["shape"]) for it, b in pairs]
