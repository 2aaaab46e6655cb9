"""Makes a module of some of a model's operators."""

import warnings
from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node
from torch.fx.node import map_aggregate
from torch.utils._pytree import tree_map_only

from .subject import ModelSubject
from .tracing import Trace


def cut_out(
    trace: Trace, pieces: list[list[int]], draws: int, is_exported: bool, tags_names: bool = True
) -> ModelSubject:
    """The pieces side by side, with their operators in the model's order. What a piece takes from
    outside itself is an input, with the CPU's values. Only what it gives to the outside is an
    output, since any other would keep a compiler from fusing."""
    trace.replay(draws)
    owner = {node: piece[0] for piece in pieces for it in piece for node in trace.operators[it]}
    graph, held = Graph(), {}
    inputs: dict[str, list[Any]] = {}
    outputs: dict[str, Node] = {}
    copies: dict[tuple[Node, int | None], Any] = {}
    cpu = torch.device("cpu")

    def attribute(name: str, value: Any) -> Node:
        held[name] = value
        return graph.create_node("get_attr", name)

    def argument(value: Any, user: Node) -> Any:
        if isinstance(value, torch.device):
            return attribute("device", cpu)
        if not isinstance(value, Node):
            return value
        key = value, None if value in trace.ambient else owner[user]
        if key not in copies:
            copies[key] = from_outside(value, user)
        return copies[key]

    def from_outside(source: Node, user: Node) -> Any:
        name = f"{source.name}_for_{owner[user]}" if tags_names else source.name
        # No two pieces share a tensor.
        seen = [it[source, user] for it in trace.seen[:draws]]
        values = tree_map_only(torch.Tensor, torch.Tensor.detach, seen)
        if source in trace.owned:
            own = torch.nn.Parameter(values[0], False) if trace.owned[source] else values[0]
            return attribute(f"{name}_" if hasattr(GraphModule, name) else name, own)
        if source not in trace.holders:
            return values[0]
        inputs[name] = values
        others = (it for it in graph.nodes if it.op != "placeholder")
        with graph.inserting_before(next(others, graph._root)):
            return graph.placeholder(name)

    def copy_of(node: Node) -> Node:
        both: Any = map_aggregate((node.args, node.kwargs), lambda it: argument(it, node))
        new = graph.create_node(node.op, node.target, both[0], both[1], name=node.name)
        new.meta = dict(node.meta)
        return new

    for node in trace.graph.nodes:
        if node in owner or node in trace.ambient:
            new = copies[node, owner.get(node)] = copy_of(node)
            leaves = not node.users or any(owner.get(it) != owner.get(node) for it in node.users)
            if leaves and node in trace.tensors:
                outputs[node.name] = new
    graph.output(tuple(outputs.values()))
    with warnings.catch_warnings():
        # An attribute that is no tensor is frowned on.
        warnings.simplefilter("ignore")
        module = GraphModule(held, graph).eval()
    samples = [tuple(values[draw] for values in inputs.values()) for draw in range(draws)]
    return ModelSubject(module, samples, list(inputs), list(outputs), is_exported)
