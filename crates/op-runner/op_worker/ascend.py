"""The calls that set up `torch_npu`, GE graphs and aclgraph."""

import contextlib
import importlib
import subprocess
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch

from .wire import Message, Refusal


def is_present() -> bool:
    try:
        return bool(importlib.import_module("torch_npu").npu.device_count())
    except ImportError:
        return False


def _torchair() -> Any:
    """torch_npu registers a lazy module by this name, which only an import statement starts."""
    import torchair  # type: ignore[import-not-found]

    return torchair


class Ascend:
    def __init__(self, index: int, deterministic_level: int, core_limit: list[int | None]) -> None:
        self.npu: Any = importlib.import_module("torch_npu").npu
        self.npu.set_device(index)
        self._set_determinism(deterministic_level)
        properties = self.npu.get_device_properties(index)
        physical = (properties.cube_core_num, properties.vector_core_num)
        self.cores = [asked or most for asked, most in zip(core_limit, physical, strict=True)]
        if any(cores > most for cores, most in zip(self.cores, physical, strict=True)):
            message = f"--core-limit: expected at most {physical}, found {tuple(self.cores)}"
            raise Refusal("UNSUPPORTED", message)

    def _set_determinism(self, level: int) -> None:
        """Levels came with torch_npu 7.3. Before that, PyTorch's switch is level 1."""
        if hasattr(self.npu, "set_deterministic_level"):
            self.npu.set_deterministic_level(level)
        elif level == 1:
            torch.use_deterministic_algorithms(True)
        elif level:
            message = f"--deterministic-level: expected 0 or 1 before torch_npu 7.3, found {level}"
            raise Refusal("UNSUPPORTED", message)

    def prepare_eager(self, options: Message) -> None:
        self.npu.set_compile_mode(jit_compile=options["jit_compile"])

    def graph_engine(self, options: Message) -> Any:
        """The backend of the const and dynamic legs."""
        torchair = _torchair()
        config = torchair.CompilerConfig()
        if "ge.aicoreNum" in options:
            config.ge_config.aicore_num = "|".join(map(str, self.cores))
        if "ge.jit_compile" in options:
            # torchair has no setting for this, so it is added to the global options.
            as_dict = config.as_dict

            def with_reuse(*args: Any, **kwargs: Any) -> tuple[Message, Message]:
                local, shared = as_dict(*args, **kwargs)
                return local, {**shared, "ge.jit_compile": options["ge.jit_compile"]}

            object.__setattr__(config, "as_dict", with_reuse)
        return torchair.get_npu_backend(compiler_config=config)

    def scoped(self, call: Callable[..., Any], scope: str, api: str) -> Callable[..., Any]:
        """`call` inside a scope, which the compiler must see being entered."""
        enter: Callable[[], Any]
        if scope.endswith("limit_core_num"):
            limit, (ai, vector) = self.npu.npugraph_ex.scope.limit_core_num, self.cores
            enter = lambda: limit(ai, vector)  # noqa: E731
        elif scope.startswith("torchair"):
            super_kernel = _torchair().scope.super_kernel
            enter = lambda: super_kernel(api, "")  # noqa: E731
        else:
            return _in_super_kernel(call, api)

        def within(*slots: Any) -> Any:
            with enter():
                return call(*slots)

        return within


def _in_super_kernel(call: Callable[..., Any], api: str) -> Callable[..., Any]:
    npu = vars(torch)["npu"]

    def within(*slots: Any) -> Any:
        npu.super_kernel_scope_begin(api)
        outputs = call(*slots)
        npu.super_kernel_scope_end(api)
        return outputs

    return within


@contextlib.contextmanager
def watching_kernel_compiler() -> Iterator[None]:
    """Fails a leg whose `op_compiler` child failed, though a fallback may give right numbers."""
    run, failures = subprocess.run, []

    def watched(command: Any, *args: Any, **kwargs: Any) -> Any:
        has_failed = True
        try:
            result = run(command, *args, **kwargs)
            has_failed = result.returncode != 0
            return result
        finally:
            if has_failed and "op_compiler" in str(command):
                failures.append(command)

    with mock.patch.object(subprocess, "run", watched):
        yield
    if failures:
        raise Refusal("GRAPH_EXEC_FAILURE", f"op_compiler failed: {failures[0]}")
