"""A plugin with the backend `leaky`, which gets two fusions wrong: `relu` after `linear`, and
`mean` after `transpose`."""

from typing import Any

import torch
from torch.nn import functional

MISTAKES: dict[tuple[Any, Any], Any] = {
    (functional.linear, torch.relu): functional.leaky_relu,
    (torch.transpose, torch.mean): torch.amax,
}


def leaky(graph: torch.fx.GraphModule, inputs: list[torch.Tensor]) -> torch.fx.GraphModule:
    for node in graph.graph.nodes:
        for source in node.all_input_nodes[:1]:
            if len(source.users) == 1:
                node.target = MISTAKES.get((source.target, node.target), node.target)
    graph.recompile()
    return graph


torch._dynamo.register_backend(leaky)
