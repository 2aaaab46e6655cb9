"""Settings under which a result is the backend's own. Reproducers hold a copy, so it needs only
`torch`."""

import importlib
import os
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import profiler_legacy

_GRAPH = "op_test::graph"


def use_full_precision() -> None:
    """Turns off TF32, and sums in 16 bits. A plugin that runs later can ask for them."""
    matmul = torch.backends.cuda.matmul
    matmul.allow_tf32 = os.environ.get("TORCH_ALLOW_TF32_CUBLAS_OVERRIDE") == "1"
    torch.backends.cudnn.allow_tf32 = False
    matmul.allow_fp16_reduced_precision_reduction = False
    matmul.allow_bf16_reduced_precision_reduction = False


def use_full_precision_on_ascend() -> None:
    """Turns off HF32, which is Ascend's TF32."""
    for kind in ("conv", "matmul"):
        if settings := getattr(vars(torch)["npu"], kind, None):
            settings.allow_hf32 = False


def start_afresh() -> None:
    """Comes before each `torch.compile`, so that no earlier compilation stands in for it."""
    # Without this, Dynamo would give up after eight compilations and run eagerly.
    torch.compiler.reset()
    torch._dynamo.utils.counters.clear()
    torch._dynamo.config.suppress_errors = False
    inductor: Any = importlib.import_module("torch._inductor.config")
    autograd: Any = importlib.import_module("torch._functorch.config")
    # These are keyed by the graph and PyTorch's version, and know nothing of a changed lowering.
    inductor.fx_graph_cache = inductor.fx_graph_remote_cache = False
    autograd.enable_autograd_cache = autograd.enable_remote_autograd_cache = False
    # Inductor then draws the random numbers that the eager call draws.
    inductor.fallback_random = True


def has_graph() -> bool:
    return bool(torch._dynamo.utils.counters["stats"]["unique_graphs"])


def eager_operators(
    call: Callable[..., Any], slots: Callable[[], list[Any]], dynamic: bool
) -> list[str]:
    """The operators of `call` that the last compilation left outside its graphs."""
    counters = torch._dynamo.utils.counters
    if not counters["graph_break"] and counters["frames"]["total"] <= 1:
        return []

    def marking(graph: Any, examples: Any) -> Callable[..., Any]:
        def marked(*inputs: Any) -> Any:
            with torch.autograd.profiler.record_function(_GRAPH):
                return graph(*inputs)

        return marked

    traced = torch._dynamo.optimize(marking, dynamic=dynamic)(call)
    traced(*slots())
    inputs = slots()
    profiler: Any = profiler_legacy.profile
    with profiler() as trace:
        traced(*inputs)

    def is_loose(event: Any) -> bool:
        parent = event.cpu_parent
        return parent is None or ("::" not in parent.name and is_loose(parent))

    names = (it.name for it in trace.function_events if "::" in it.name and is_loose(it))
    return sorted({name for name in names if name != _GRAPH and not name.startswith("profiler")})
