"""Runs NNSmith 0.1.0 on Inductor, as the peer of `op-test hunt`. That release has no backend for
`torch.compile`, so this adds one. Run it in a Python that has PyTorch and `nnsmith`:

    python benches/nnsmith_inductor.py fuzz.time=1h fuzz.root=found mgen.max_nodes=10
"""

import importlib
import sys
from collections.abc import Callable
from typing import Any

torch: Any = importlib.import_module("torch")
tracing: Any = importlib.import_module("torch.fx.experimental.proxy_tensor")
fuzz: Any = importlib.import_module("nnsmith.cli.fuzz")
Factory: Any = fuzz.BackendFactory

Arrays = dict[str, Any]


class Inductor(Factory):  # type: ignore[misc]
    system_name = "inductor"
    version = torch.__version__

    def critical_assert_dispatchable(self, model: Any) -> None:
        """It takes every PyTorch model."""

    def make_backend(self, model: Any) -> Callable[[Arrays], Arrays]:
        # NNSmith's module interprets its graph, so the operators are traced out of it first.
        module = model.torch_model.eval()
        module.check_intermediate_numeric = module.use_gradient = False
        module.debug_numeric = lambda tensors: None
        with torch.no_grad():
            graph = tracing.make_fx(module)(*module.get_random_inps().values())
        torch.compiler.reset()
        compiled = torch.compile(graph, fullgraph=True, dynamic=False)

        def call(inputs: Arrays) -> Arrays:
            with torch.no_grad():
                outputs = compiled(*map(torch.from_numpy, inputs.values()))
            arrays = (output.detach().resolve_conj().numpy() for output in outputs)
            return dict(zip(module.output_like, arrays, strict=True))

        return call


if __name__ == "__main__":
    torch.set_num_threads(1)
    Factory.init = lambda name, target, optmax: Inductor(target, optmax)
    # Its operators' dtypes are tried eagerly. Compiling each would take a large part of the hour.
    choose = fuzz.auto_opset
    fuzz.auto_opset = lambda model, factory, vulops: choose(model, None, vulops)
    sys.argv[1:1] = ["model.type=torch", "backend.type=inductor"]
    fuzz.main()
