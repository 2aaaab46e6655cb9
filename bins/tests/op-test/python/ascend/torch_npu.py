"""A stand-in for torch_npu that computes on the CPU, and records its calls in `calls.txt`."""

import contextlib
import functools
import importlib
import os
import subprocess
import sys
from types import SimpleNamespace

import torch


@torch.compiler.disable
def record(line):
    with open("calls.txt", "a") as calls:
        print(line, file=calls)


def recorder(name, result=None):
    def call(*args, **kwargs):
        words = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
        record(f"{name}({', '.join(words)})")
        return result

    return torch.compiler.disable(call)


limit_core_num = recorder("limit_core_num", contextlib.nullcontext())
npu = torch.npu = SimpleNamespace(
    device_count=lambda: 4,
    get_device_name=lambda index: "Ascend910B2",
    get_device_properties=lambda index: SimpleNamespace(cube_core_num=24, vector_core_num=48),
    synchronize=lambda: None,
    set_device=recorder("set_device"),
    set_compile_mode=recorder("set_compile_mode"),
    set_deterministic_level=recorder("set_deterministic_level"),
    super_kernel_scope_begin=recorder("super_kernel_scope_begin"),
    super_kernel_scope_end=recorder("super_kernel_scope_end"),
    npugraph_ex=SimpleNamespace(scope=SimpleNamespace(limit_core_num=limit_core_num)),
)
if os.environ.get("TORCH_NPU") == "7.2":
    del npu.set_deterministic_level
    torch.use_deterministic_algorithms = recorder("use_deterministic_algorithms")


class LazyTorchair:
    """Has no attributes until its `__spec__` is read, as an import statement does."""

    def __getattr__(self, name):
        if name != "__spec__":
            raise AttributeError(f"torchair has not been started, and has no {name}")
        del sys.modules["torchair"]
        vars(self).update(vars(real_import("torchair")))
        return self.__spec__


def import_module(name, package=None):
    """As in Python 3.10, this reads nothing of a module that is already there."""
    return sys.modules[name] if name in sys.modules else real_import(name, package)


real_import, importlib.import_module = importlib.import_module, import_module
sys.modules["torchair"] = LazyTorchair()
real_to, real_compile = torch.Tensor.to, torch.compile


def to(tensor, device, *args, **kwargs):
    return real_to(tensor, "cpu" if str(device).startswith("npu") else device, *args, **kwargs)


def compile(function, backend, **kwargs):
    recorder("compile")(backend, **dict(sorted(kwargs.items())))
    if function.__name__ == "call" and "neg" in function.__code__.co_names:
        subprocess.run(["false", "op_compiler"])
    return real_compile(function, backend="eager", dynamic=kwargs["dynamic"])


torch.Tensor.to, torch.compile = to, compile
torch.get_device_module = functools.cache(lambda device: npu)
