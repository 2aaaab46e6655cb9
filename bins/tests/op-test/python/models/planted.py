"""A plugin of backends that go wrong on purpose. They are right if FIXED is set.

They hand their graphs on to the backend that THEN names, or else run them as they are.
"""

import operator
import os
import signal
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from torch._dynamo.backends.common import aot_autograd

aten = torch.ops.aten


def backend(function):
    def compile_graph(graph, inputs):
        wrapped = None if "FIXED" in os.environ else function(graph)
        graph.recompile()
        return wrapped or torch._dynamo.lookup_backend(os.environ.get("THEN", "eager"))(
            graph, inputs
        )

    torch._dynamo.register_backend(compile_graph, name=function.__name__)


def calls(graph, *targets):
    return [node for node in graph.graph.nodes if node.target in targets]


def fused(graph, firsts, seconds):
    """Only a value that nothing else needs is fused away."""
    sources = ((node, node.args[0]) for node in calls(graph, *seconds))
    return [node for node, it in sources if it.target in firsts and len(it.users) == 1]


def scale(nodes, factor):
    for node in nodes:
        with node.graph.inserting_after(node):
            scaled = node.graph.call_function(aten.mul.Tensor, (node, factor))
        node.replace_all_uses_with(scaled, lambda user, own=scaled: user is not own)


def channels(node):
    return node.meta.get("example_value", node.meta.get("val")).shape[-1]


@backend
def tanh_gelu(graph):
    for node in calls(graph, F.gelu):
        node.kwargs = {"approximate": "tanh"}


@backend
def first_relu(graph):
    scale(calls(graph, torch.relu), 1.00001)


@backend
def one_norm(graph):
    def is_meant(node):
        paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values()]
        return any("layer3" in path and "bn2" in path for path in paths)

    scale(filter(is_meant, calls(graph, F.batch_norm)), 1.05)


@backend
def add_relu(graph):
    scale(fused(graph, [operator.iadd], [F.relu]), 1.1)


@backend
def linear_gelu(graph):
    scale([it for it in fused(graph, [F.linear], [F.gelu]) if channels(it) == 136], 1.1)


@backend
def five_in_a_row(graph):
    def length(node):
        is_link = node.target is torch.sin and len(node.users) == 1
        return 1 + length(node.args[0]) if is_link else 0

    scale([it for it in calls(graph, torch.cos) if length(it.args[0]) >= 4], 1.1)


@backend
def raises(graph):
    if any(channels(it) == 136 for it in calls(graph, F.gelu)):
        raise NotImplementedError("no lowering for this gelu")


@backend
def crashes(graph):
    if calls(graph, torch.tanh):
        os.kill(os.getpid(), signal.SIGKILL)


@backend
def hangs(graph):
    if calls(graph, torch.tanh):
        Path("hanging").touch()
        time.sleep(600)


@backend
def stale(graph):
    for node in calls(graph, torch.tanh):
        kept = []

        def tanh(x, kept=kept):
            kept.append(x.tanh())
            return kept[0].clone()

        node.target = tanh


@backend
def keeps_statistics(graph):
    def norm(x, mean, variance, *rest):
        return F.batch_norm(x, mean.clone(), variance.clone(), *rest)

    for node in calls(graph, F.batch_norm):
        node.target = norm


@backend
def writes_input(graph):
    for node in calls(graph, torch.tanh):
        node.target = torch.tanh_


@backend
def sums_otherwise(graph):
    """It is right, and rounds otherwise than the CPU does."""

    def linear(x, weight, bias=None):
        product = x.float().flip(-1) @ weight.float().flip(-1).T
        return (product if bias is None else product + bias).to(x.dtype)

    def norm(x, shape, weight, bias, eps):
        centred = x.float() - x.float().mean(-1, keepdim=True)
        scaled = centred * (centred.square().mean(-1, keepdim=True) + eps).rsqrt()
        return (scaled * weight + bias).to(x.dtype)

    for node in calls(graph, F.linear, F.layer_norm):
        node.target = linear if node.target is F.linear else norm


def dropping(graph, share):
    def dropout(x, p, *_):
        return x * (torch.rand_like(x).flip(0) >= share * p) / (1 - p)

    for node in calls(graph, F.dropout):
        node.target = dropout


@backend
def own_dropout(graph):
    dropping(graph, 1)


@backend
def rare_dropout(graph):
    dropping(graph, 0.5)


def aten_softmax(graph, inputs):
    scale(calls(graph, aten._softmax.default), 1.05)
    graph.recompile()
    return graph


torch._dynamo.register_backend(aot_autograd(fw_compiler=aten_softmax), name="aten_softmax")
