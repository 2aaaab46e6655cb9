"""A plugin that spoils tanh in what SPOILT names: `exporter`, `runtime` or the CPU's `kernel`."""

import os

import torch


def as_sine(model):
    for node in model.graph.node:
        node.op_type = "Sin" if node.op_type == "Tanh" else node.op_type
    return model


if os.environ.get("SPOILT") == "runtime":
    import onnx
    import onnxruntime

    session = onnxruntime.InferenceSession
    onnxruntime.InferenceSession = lambda data, *rest, **named: session(
        as_sine(onnx.load_from_string(data)).SerializeToString(), *rest, **named
    )
elif os.environ.get("SPOILT") == "exporter":
    proto = torch.onnx.ONNXProgram.model_proto.fget
    torch.onnx.ONNXProgram.model_proto = property(lambda program: as_sine(proto(program)))
elif os.environ.get("SPOILT") == "kernel":
    torch.spoilt_library = torch.library.Library("aten", "IMPL")
    torch.spoilt_library.impl(
        "tanh", lambda x: x.sinh() / x.cosh() * (1.01 if x.dtype == torch.float32 else 1), "CPU"
    )
