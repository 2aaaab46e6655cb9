"""A plugin with the backend `leaky`, which gets `relu` wrong when it fuses it with `linear`."""

import torch
from torch.nn import functional


def leaky(graph: torch.fx.GraphModule, inputs: list[torch.Tensor]) -> torch.fx.GraphModule:
    for node in graph.graph.find_nodes(op="call_function", target=torch.relu):
        source = node.args[0]
        if source.target is functional.linear and len(source.users) == 1:
            node.target = functional.leaky_relu
    graph.recompile()
    return graph


torch._dynamo.register_backend(leaky)
