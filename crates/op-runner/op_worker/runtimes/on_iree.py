"""IREE: its importer, its compiler in a process of its own, and its runtime."""

import math
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ..wire import describe
from .interface import CompilerCrash, NotImported, Session, as_array, copied_from, dtype_of_onnx

_HAL_TYPES = {
    torch.bool: "BOOL_8",
    torch.bfloat16: "BFLOAT_16",
    torch.float8_e4m3fn: "FLOAT_8_E4M3_FN",
    torch.float8_e5m2: "FLOAT_8_E5M2",
}


@dataclass(frozen=True)
class Iree:
    # What the compiler and the runtime are told about the device.
    flags: list[str]
    uri: str
    # For each dtype that the target would get wrong without saying so, the cause.
    refused: dict[str, str]

    def load(self, model: Any) -> Session:
        import iree.runtime as rt  # type: ignore[import-untyped]

        dtypes = _computed_dtypes(model)
        for name in sorted(dtypes & self.refused.keys()):
            raise NotImported(f"the graph has {name}, and {self.refused[name]}")
        # IREE would otherwise narrow these, and be blamed for the digits that are lost.
        wide = {"float64": "f64-to-f32", "int64": "i64-to-i32"}
        kept = [f"--iree-input-demote-{it}=false" for name, it in wide.items() if name in dtypes]
        with tempfile.TemporaryDirectory() as folder:
            compiled = _compiled_by_iree(_imported(model, Path(folder)), self.flags + kept)

        # A device that one case has lost is not handed to the next.
        device, instance = rt.get_device(self.uri, cache=False), rt.VmInstance()
        module = rt.VmModule.copy_buffer(instance, compiled)
        context = rt.VmContext(instance, [rt.create_hal_module(instance, device), module])
        function = module.lookup_function(model.graph.name)
        declared = [dtype_of_onnx(it.type.tensor_type.elem_type) for it in model.graph.output]

        def run(inputs: list[torch.Tensor]) -> list[torch.Tensor]:
            arguments, results = rt.VmVariantList(len(inputs)), rt.VmVariantList(len(declared))
            for x in inputs:
                arguments.push_ref(_to_iree(x, device))
            context.invoke(function, arguments, results)
            views = (results.get_as_object(it, rt.HalBufferView) for it in range(len(results)))
            return [_from_iree(*pair, device) for pair in zip(views, declared, strict=True)]

        return run


def _computed_dtypes(model: Any) -> set[str]:
    """Those of the graph's values. Constants of int64 are mostly shapes and axes, and stay out."""
    import onnx

    graph = onnx.shape_inference.infer_shapes(model).graph
    constants = {it.name for it in graph.initializer}
    constants |= {it.output[0] for it in graph.node if it.op_type == "Constant"}
    values = [*graph.input, *graph.value_info, *graph.output]
    types = [(it.name, it.type.tensor_type.elem_type) for it in values]
    types += [(it.name, it.data_type) for it in graph.initializer]
    kept = (it for name, it in types if name not in constants or it != onnx.TensorProto.INT64)
    return {onnx.helper.tensor_dtype_to_np_dtype(it).name for it in kept if it}


def _imported(model: Any, folder: Path) -> Path:
    """Does what `iree-import-onnx` does."""
    from iree.compiler.tools.import_onnx import __main__ as importer  # type: ignore[import-untyped]

    source, program = folder / "graph.onnx", folder / "graph.mlir"
    source.write_bytes(model.SerializeToString())
    try:
        importer.main(importer.parse_arguments([str(source), "-o", str(program)]))
    except Exception as error:
        raise NotImported(f"iree-import-onnx: {describe(error)}") from error
    return program


def _compiled_by_iree(program: Path, flags: list[str]) -> bytes:
    from iree.compiler.tools.binaries import find_tool  # type: ignore[import-untyped]

    command = [find_tool("iree-compile"), program.name, *flags, "--mlir-disable-threading"]
    ended = subprocess.run(command, cwd=program.parent, capture_output=True)
    if ended.returncode == 0:
        return ended.stdout
    printed = ended.stderr.decode(errors="replace")
    found = re.search(r"(?:error:|ERROR:|Assertion) (.*)", printed)
    cause = found[1][:300] if found else "it named no cause"
    if ended.returncode < 0 or "Stack dump" in printed:
        raise CompilerCrash(f"iree-compile crashed with status {ended.returncode}: {cause}")
    raise NotImported(f"iree-compile: {cause}")


def _hal_type(dtype: torch.dtype) -> Any:
    import iree.runtime as rt

    name = f"{'FLOAT' if dtype.is_floating_point else 'INT'}_{8 * dtype.itemsize}"
    return getattr(rt.HalElementType, _HAL_TYPES.get(dtype, name))


def _to_iree(x: torch.Tensor, device: Any) -> Any:
    import iree.runtime as rt

    return device.allocator.allocate_buffer_copy(
        memory_type=rt.MemoryType.DEVICE_LOCAL,
        allowed_usage=rt.BufferUsage.DEFAULT,
        device=device,
        buffer=as_array(x).view(f"u{x.element_size()}"),
        element_type=_hal_type(x.dtype),
    )


def _from_iree(view: Any, dtype: torch.dtype, device: Any) -> torch.Tensor:
    """IREE's integers have no sign, so the type is the one that the graph declares."""
    import iree.runtime as rt
    import numpy

    shape, size = list(view.shape), math.prod(view.shape) * dtype.itemsize
    if not size:
        return copied_from(b"", dtype, shape)
    # `DeviceArray.to_host` hands Vulkan a pointer that is not aligned as it demands.
    source, done = view.get_buffer(), device.create_semaphore(0)
    host = device.allocator.allocate_buffer(
        memory_type=rt.MemoryType.HOST_LOCAL | rt.MemoryType.DEVICE_VISIBLE,
        allowed_usage=rt.BufferUsage.TRANSFER_TARGET | rt.BufferUsage.MAPPING_SCOPED,
        allocation_size=source.byte_length(),
    )
    device.queue_copy(source, host, [(done, 0)], [(done, 1)])
    rt.HalFence.create_at(done, 1).wait()
    data = host.map().asarray([source.byte_length()], numpy.dtype("u1"))
    return copied_from(data[:size].tobytes(), dtype, shape)
