"""The ways in which a module is run on what is under test. Reproducers hold a copy."""

import importlib
from collections.abc import Callable
from typing import Any

import torch

from ..compiling import start_afresh
from .subject import ModelSubject, Preparation


def show_every_operator() -> None:
    """PyTorch's own transformer layers would be one operator, and another function when padded."""
    torch.backends.mha.set_fastpath_enabled(False)


def compiled_by(backend: Any) -> Preparation:
    def prepare(subject: ModelSubject, module: torch.nn.Module) -> Callable[..., Any]:
        start_afresh()
        # Layers that share code and break the graph would soon use up the usual eight.
        config: Any = torch._dynamo.config
        config.recompile_limit = config.accumulated_recompile_limit = 4096
        is_ascend = backend == "torchair"
        chosen = importlib.import_module(backend).get_npu_backend() if is_ascend else backend
        return torch.compile(module, backend=chosen, dynamic=False)

    return prepare
