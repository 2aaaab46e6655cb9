"""A model's operators as a backend gets them, with the values that each was given."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node
from torch.fx.node import map_arg
from torch.utils._pytree import tree_map_only

from ..compiling import eager_operators
from ..outputs import remade
from ..wire import Message
from .leaves import tensors_of
from .legs import compiled_by
from .places import Places, api_name
from .subject import ModelSubject

# What a backend may know a node by, apart from its call.
_LABELS = ("nn_module_stack", "source_fn_stack", "stack_trace")


@dataclass
class _Use:
    """One of Dynamo's graphs, as one module ran it."""

    graph: GraphModule
    places: dict[Node, Message]
    # For each input, its name and whether it is a parameter, if it is the model's own.
    owned: list[tuple[str, bool] | None]
    draws: dict[int, Any] = field(default_factory=dict)


class Trace:
    """All graphs of a model, one after another in one."""

    def __init__(self, subject: ModelSubject) -> None:
        self.graph = Graph()
        self.places: dict[Node, Message] = {}
        # The values of inputs and attributes, for each draw.
        self.given: list[dict[Node, Any]] = [{} for _ in subject.draws]
        # The model's own tensors, and whether each is a parameter.
        self.owned: dict[Node, bool] = {}
        # For each draw that has been replayed, what the second node got from the first.
        self.seen: list[dict[tuple[Node, Node], Any]] = []
        # The nodes that give a tensor, that hold one, that draw numbers, that give only NaN.
        self.tensors: set[Node] = set()
        self.holders: set[Node] = set()
        self.random: set[Node] = set()
        self.all_nan: set[Node] = set()

        uses = _recorded(subject)
        with torch.no_grad():
            self.eager = eager_operators(lambda it, *x: it(*x), lambda: _fresh(subject), False)
        self.graph_count = len({id(use.graph) for use in uses})
        for use in uses:
            self._add(use)
        self.replay(1)
        self._group()

    def _add(self, use: _Use) -> None:
        copies: dict[Node, Node] = {}
        for node in use.graph.graph.nodes:
            if node.op == "placeholder":
                index = len(copies)
                owned = use.owned[index]
                name = owned[0] if owned else node.name.removeprefix("l_").strip("_")
                new = self.graph.placeholder(name)
                if owned:
                    self.owned[new] = owned[1]
                for draw, given in enumerate(self.given):
                    given[new] = (use.draws.get(draw) or next(iter(use.draws.values())))[index]
            elif node.op in ("get_attr", "call_module"):
                new = self.graph.placeholder(node.name)
                self.owned[new] = False
                for given in self.given:
                    given[new] = operator.attrgetter(node.target)(use.graph)
                if node.op == "call_module":
                    args, kwargs = map_arg((node.args, node.kwargs), copies.__getitem__)
                    new = self.graph.call_method("forward", (new, *args), kwargs)
            elif node.op == "output":
                # What leaves a graph has a user.
                new = self.graph.output(map_arg(node.args[0], copies.__getitem__))
            else:
                new = self.graph.node_copy(node, copies.__getitem__)
            new.meta = {key: node.meta[key] for key in _LABELS if key in node.meta}
            copies[node], self.places[new] = new, use.places[node]

    def replay(self, draws: int) -> None:
        """Fills in `seen` for so many draws."""
        for given in self.given[len(self.seen) : draws]:
            values, seen = {node: _copied(it) for node, it in given.items()}, {}
            copies: dict[tuple[Node, tuple[int, ...]], Any] = {}
            for node in self.graph.nodes:
                if node.op not in ("call_function", "call_method"):
                    continue
                for source in node.all_input_nodes:
                    value = values[source]
                    key = source, tuple(it._version for it in tensors_of(value).values())
                    if key not in copies:
                        copies[key] = _copied(value)
                    seen[source, node] = copies[key]
                values[node] = self._call(node, values)
            self.seen.append(seen)
            self.tensors |= {node for node, it in values.items() if isinstance(it, torch.Tensor)}
            self.holders |= {node for node, it in values.items() if tensors_of(it)}

    def _call(self, node: Node, values: dict[Node, Any]) -> Any:
        args: Any
        args, kwargs = map_arg((node.args, node.kwargs), values.__getitem__)
        function: Any = node.target
        if node.op == "call_method":
            function, args = getattr(args[0], function), args[1:]
        state = torch.default_generator.get_state()
        with torch.no_grad():
            value = function(*args, **kwargs)
        if not state.equal(torch.default_generator.get_state()):
            self.random.add(node)
        if isinstance(value, torch.Tensor) and value.numel() and value.isnan().all():
            self.all_nan.add(node)
        return value

    def _group(self) -> None:
        """An operator is a node and those that unpack its results."""
        self.operators: list[list[Node]] = []
        self.index_of: dict[Node, int] = {}
        # Calls that touch no tensor, such as those that turn autocast on and off.
        self.ambient: list[Node] = []
        for node in self.graph.nodes:
            sources = node.all_input_nodes
            # What `empty` gives cannot be judged, so it counts as an input.
            if not node.op.startswith("call") or "empty" in api_name(node):
                continue
            is_unpacking = node.target is operator.getitem and sources[0] not in self.tensors
            if is_unpacking and sources[0] in self.index_of:
                self.index_of[node] = self.index_of[sources[0]]
                self.operators[self.index_of[node]].append(node)
            elif self.holders.intersection([node, *sources]):
                self.index_of[node] = len(self.operators)
                self.operators.append([node])
            elif all(source in self.ambient for source in sources):
                self.ambient.append(node)

    def described(self) -> list[Message]:
        def entry(node: Node) -> Message:
            sources = node.all_input_nodes
            given = tensors_of([self.seen[0][source, node] for source in sources]).values()
            return {
                "op": api_name(node),
                **self.places[node],
                "inputs": [
                    f"{str(it.dtype).removeprefix('torch.')}{list(it.shape)}" for it in given
                ],
                "sources": [self.index_of[it] for it in sources if it in self.index_of],
                "is_random": node in self.random,
                "is_narrow": any(it.is_floating_point() and it.itemsize < 4 for it in given),
                "gives_only_nan": node in self.all_nan,
            }

        return [entry(nodes[0]) for nodes in self.operators]


def _fresh(subject: ModelSubject) -> list[Any]:
    """The module and its first inputs. One that has been called may need another compilation."""
    module, draws = subject.on("cpu")
    return [module, *draws[0]]


def _copied(value: Any) -> Any:
    return tree_map_only(torch.Tensor, remade, value)


def _recorded(subject: ModelSubject) -> list[_Use]:
    """Of the calls that a module makes of one graph, the first on each draw is kept."""
    uses: dict[tuple[int, str], _Use] = {}

    def backend(graph: GraphModule, examples: Any) -> Callable[..., Any]:
        def run(*inputs: Any) -> Any:
            key = id(graph), places.running()
            if key not in uses:
                where = {node: places.of(node) for node in graph.graph.nodes}
                uses[key] = _Use(graph, where, [owned.get(id(it)) for it in inputs])
            if draw not in uses[key].draws:
                uses[key].draws[draw] = _copied(inputs)
            return graph(*inputs)

        return run

    calls = subject.started(compiled_by(backend), "cpu")
    places = Places(calls.module)
    owned = {
        id(tensor): (name, isinstance(tensor, torch.nn.Parameter))
        for name, tensor in tensors_of(calls.module).items()
    }
    for draw, inputs in enumerate(calls.draws):
        calls.call(inputs, draw)
    return list(uses.values())
