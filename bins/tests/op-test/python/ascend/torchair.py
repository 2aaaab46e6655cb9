"""A stand-in for torchair. Its backend is a text that shows the options."""

import contextlib
from types import SimpleNamespace

from torch_npu import recorder

scope = SimpleNamespace(super_kernel=recorder("super_kernel", contextlib.nullcontext()))


class CompilerConfig:
    def __init__(self):
        self.ge_config = SimpleNamespace(aicore_num=None)

    def as_dict(self):
        return {}, {"ge.aicoreNum": self.ge_config.aicore_num}


def get_npu_backend(compiler_config):
    return " ".join(f"{key}={value}" for key, value in compiler_config.as_dict()[1].items())
