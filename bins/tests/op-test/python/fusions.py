"""Backends for `hunt`. Most are wrong only where an operator of one class reads one of another."""

import os
import re
import signal
from pathlib import Path

import torch

PAIRS = {
    "sum_of_transpose": ("transpose|permute|t|movedim|swapaxes", "sum|mean|amax|amin"),
    "matmul_epilogue": ("matmul|mm|bmm|addmm|linear", "relu|gelu|silu|sigmoid|tanh"),
    "conv_norm": (r"conv\dd", r"\w+_norm"),
    "multiply_add": ("mul", "add|sub"),
    "write_to_slice": ("getitem|narrow|select", r"\w+[a-z]_"),
    "cast_then_reduce": ("to|type_as", "sum|mean|cumsum"),
    "join_then_view": ("cat|stack", "view|reshape|flatten|permute|transpose"),
    "scatter_of_pointwise": ("add|mul|sub|div|neg|abs|exp", r"scatter\w*|index_(add|put|copy)_?"),
    "product_divided": ("mul", "div|truediv"),
}


def is_call(node, pattern):
    name = getattr(node.target, "__name__", node.target)
    return node.op.startswith("call") and re.fullmatch(pattern, name)


def spoiled(value):
    if not isinstance(value, torch.Tensor) or value.dtype == torch.bool:
        return value
    return value.nan_to_num() * 1.25 + 0.125 if value.is_floating_point() else value + 1


def fusing(first, second):
    class Fused(torch.fx.Interpreter):
        def run_node(self, node):
            result = super().run_node(node)
            is_fused = is_call(node, second) and any(
                is_call(n, first) for n in node.all_input_nodes
            )
            if not is_fused or os.environ.get("MENDED"):
                return result
            return result.copy_(spoiled(result)) if is_call(node, r"\w+_") else spoiled(result)

    return lambda graph, examples: Fused(graph).run


def stale(graph, examples):
    """Keeps the first results of a graph with a `sum`."""
    kept = []

    def run(*inputs):
        kept.append(graph(*inputs))
        return [it.clone() for it in kept[0]]

    return run if any(is_call(node, "sum") for node in graph.graph.nodes) else graph


def crashing(graph, examples):
    if any(is_call(node, "sum") for node in graph.graph.nodes):
        os.kill(os.getpid(), signal.SIGSEGV)
    return graph


def wrong_once(graph, examples):
    if len(graph.graph.nodes) < 6 or Path("was_wrong").exists():
        return graph
    Path("was_wrong").touch()
    return lambda *inputs: [it.flatten()[:0] for it in graph(*inputs)]


def broken(graph, examples):
    raise RuntimeError("no compiler is installed")


backends = {name: fusing(*pair) for name, pair in PAIRS.items()}
backends |= {it.__name__: it for it in (stale, crashing, wrong_once, broken)}
for name, backend in backends.items():
    if name not in torch.compiler.list_backends(()):
        torch._dynamo.register_backend(backend, name=name)
