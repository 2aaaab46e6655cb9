"""ONNX Runtime on the CPU."""

import ctypes
import math
import re
from typing import Any

import torch

from ..wire import describe
from .interface import NotImported, Session, as_array, copied_from, dtype_of_onnx


class OnnxRuntime:
    def load(self, model: Any) -> Session:
        import onnxruntime  # type: ignore[import-untyped]

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 4
        try:
            content, providers = model.SerializeToString(), ["CPUExecutionProvider"]
            session = onnxruntime.InferenceSession(content, options, providers=providers)
        except Exception as error:
            raise NotImported(describe(error)) from error
        wrap = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type

        def run(inputs: list[torch.Tensor]) -> list[torch.Tensor]:
            # It knows NumPy's own types only, and takes the bits of any other.
            arrays = [as_array(x).view(f"u{x.element_size()}") for x in inputs]
            pairs = zip(model.graph.input, arrays, strict=True)
            feeds = {it.name: wrap(array, it.type.tensor_type.elem_type) for it, array in pairs}
            try:
                return list(map(_from_ort, session.run_with_ort_values(None, feeds)))
            except Exception as error:
                if re.search("NOT_IMPLEMENTED|type is not supported", str(error)):
                    raise NotImported(describe(error)) from error
                raise

        return run


def _from_ort(value: Any) -> torch.Tensor:
    dtype, shape = dtype_of_onnx(value.element_type()), value.shape()
    size = math.prod(shape) * dtype.itemsize
    return copied_from(ctypes.string_at(value.data_ptr(), size) if size else b"", dtype, shape)
