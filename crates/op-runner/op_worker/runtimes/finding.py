"""The runtime that a run names, and the packages that it needs."""

import contextlib
import functools
import gc
import importlib
import importlib.metadata
from typing import Any

from ..wire import Message
from .interface import Runtime
from .on_iree import Iree
from .on_onnxruntime import OnnxRuntime

# From a module to the package that has it. The last one gives the runtime's version.
_EXPORTER = {"onnx": "onnx", "onnxscript": "onnxscript"}
_ONNXRUNTIME = _EXPORTER | {"onnxruntime": "onnxruntime"}
_IREE = _EXPORTER | {"iree.runtime": "iree-base-runtime", "iree.compiler": "iree-base-compiler"}


def installed(name: str) -> Message:
    """The packages that this Python lacks for a runtime, or else the runtime's version."""
    missing = []
    for module, package in (_ONNXRUNTIME if name == "onnxruntime" else _IREE).items():
        try:
            imported = importlib.import_module(module)
        except ImportError:
            missing.append(package)
    if missing:
        return {"missing": missing, "version": ""}
    version = getattr(imported, "__version__", None) or importlib.metadata.version(package)
    return {"missing": [], "version": version}


def runtime_of(target: Message) -> Runtime:
    """`target` has the fields of the supervisor's `Target`."""
    _keep_translations()
    if target["name"] == "onnxruntime":
        return OnnxRuntime()
    return Iree(target["flags"], target["uri"], target["refused"])


def _keep_translations() -> None:
    """The exporter builds its table of operators for every call, which is most of a case's time."""
    with contextlib.suppress(ImportError, AttributeError):
        module: Any = importlib.import_module("torch.onnx._internal.exporter._registration")
        registry = module.ONNXRegistry
        registry.from_torchlib = staticmethod(functools.cache(registry.from_torchlib))
    # What it has imported lasts, and searching that for garbage is slow.
    gc.freeze()
