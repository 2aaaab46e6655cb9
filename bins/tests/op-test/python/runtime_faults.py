"""Faults in the exporter, in ONNX Runtime and in IREE's compiler, each for one ONNX operator."""

import os
import shlex
from pathlib import Path

import onnx
import onnxruntime
import torch
from iree.compiler.tools import binaries

export, Session, find_tool = torch.onnx.export, onnxruntime.InferenceSession, binaries.find_tool


def faulty_export(*args, **kwargs):
    program = export(*args, **kwargs)
    for node in program.model.graph:
        node.op_type = {"Sin": "Cos"}.get(node.op_type, node.op_type)
    return program


def faulty_session(content, *args, **kwargs):
    model = onnx.load_from_string(content)
    for node in model.graph.node:
        if node.op_type == "Neg":
            os.abort()
        node.op_type = {"Tanh": "Sigmoid"}.get(node.op_type, node.op_type)
    return Session(model.SerializeToString(), *args, **kwargs)


def faulty_tool(name):
    script = Path(f"{name}-{os.getpid()}").resolve()
    script.write_text(
        '#!/bin/sh\ngrep -q onnx.Neg "$1" && kill -SEGV $$\n'
        'sed -i s/onnx.Floor/onnx.Ceil/ "$1"\n'
        f'exec {shlex.quote(find_tool(name))} "$@"\n'
    )
    script.chmod(0o755)
    return str(script)


torch.onnx.export, onnxruntime.InferenceSession = faulty_export, faulty_session
binaries.find_tool = faulty_tool
