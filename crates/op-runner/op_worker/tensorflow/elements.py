"""NumPy's arrays, with TensorFlow's further dtypes. Reproducers hold a copy."""

from typing import Any

import ml_dtypes
import numpy as np

Array = np.ndarray[Any, Any]


def dtype_named(name: str) -> Any:
    return np.dtype(getattr(ml_dtypes, name, name))


def array_of(values: list[Any], dtype: str, shape: list[int]) -> Array:
    return np.array(values, dtype_named(dtype)).reshape(shape)


def view_of(storage: Array, shape: list[int], strides: list[int], offset: int) -> Array:
    steps = [stride * storage.itemsize for stride in strides]
    bits = storage[offset:].view(f"V{storage.itemsize}")
    view: Array = np.lib.stride_tricks.as_strided(bits, shape, steps).view(storage.dtype)
    return view


def is_inexact(array: Array) -> bool:
    return "float" in array.dtype.name or "complex" in array.dtype.name


def widest(array: Array) -> Array:
    """In float64 or complex128, if it holds floats."""
    wide = np.complex128 if np.iscomplexobj(array) else np.float64
    return array.astype(wide) if is_inexact(array) else array


def elements_of(output: Array) -> list[Any]:
    return list(widest(output).ravel().tolist())


def rounded_like(output: Array, values: list[Any]) -> Array:
    return np.array(values).astype(output.dtype)


def codes_of(output: Array) -> list[int]:
    """The bytes of a type of 8 bits."""
    return list(output.ravel().view(np.int8).tolist())


def limits_of(output: Array) -> Any:
    finfo: Any = ml_dtypes.finfo
    return finfo(output.dtype)
