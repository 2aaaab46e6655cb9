"""op-test's verdict on arrays in memory."""

import sys
from typing import Any, NamedTuple

from accelkit import _native
from accelkit._calls import reports


class View(NamedTuple):
    """Where the elements of `owner` are, for as long as it lives. Strides are in bytes."""

    owner: object
    address: int
    dtype: str
    itemsize: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    is_big_endian: bool


def assert_close(
    actual: object,
    golden: object,
    reference: object = None,
    *,
    method: str | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    ptol: float | None = None,
    strict: bool = False,
) -> None:
    """Raises `AssertionError` with the report of `op-test compare`, unless that passes `actual`.

    Each is a NumPy array or a PyTorch tensor on the CPU, and is read where it lies. `golden` has
    the type of `actual` or a wider one. `reference` is a trusted result at the precision of
    `actual`, whose own error then sets the margin. The keywords are the tool's options.
    """
    __tracebackhide__ = True
    views = view(actual), view(golden), None if reference is None else view(reference)
    keywords = dict(method=method, rtol=rtol, atol=atol, ptol=ptol, strict=strict)
    result = reports(_native.compare(*views, keywords))
    if result.document["verdict"] != "PASS":
        raise AssertionError(result.text)


def view(array: object) -> View:
    torch = sys.modules.get("torch")
    return of_tensor(array, torch) if torch and torch.is_tensor(array) else of_array(array)


def of_array(given: Any) -> View:
    import numpy

    if numpy.ma.is_masked(given):
        raise _native.Error("expected an array without a mask; give its filled() or compressed()")
    array = numpy.asarray(given)
    address, dtype = array.ctypes.data, array.dtype
    is_big_endian = dtype.str.startswith(">")
    return View(
        array, address, dtype.name, dtype.itemsize, array.shape, array.strides, is_big_endian
    )


def of_tensor(tensor: Any, torch: Any) -> View:
    if tensor.device.type != "cpu":
        raise _native.Error(f"expected a tensor on the CPU, found one on {tensor.device}")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise _native.Error("expected a dense tensor, found a sparse or a nested one")
    # Only a view that is conjugated or negated lazily is copied.
    tensor = tensor.detach().resolve_conj().resolve_neg()
    size, shape = tensor.element_size(), tuple(tensor.shape)
    strides = tuple(size * stride for stride in tensor.stride())
    if tensor.numel():
        # A fake tensor, a wrapper and one whose storage was freed all have a shape.
        storage = tensor.untyped_storage()
        last = sum((count - 1) * stride for count, stride in zip(shape, strides, strict=True))
        is_whole = tensor.storage_offset() * size + last + size <= storage.nbytes()
        if not (is_whole and storage.device.type == "cpu" and tensor.data_ptr()):
            raise _native.Error("expected a tensor that holds its values, found one without them")
    dtype = str(tensor.dtype).removeprefix("torch.")
    return View(tensor, tensor.data_ptr(), dtype, size, shape, strides, False)
