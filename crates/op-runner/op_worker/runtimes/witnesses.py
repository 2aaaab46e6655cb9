"""Other ways to run the exported graphs, which tell the exporter's faults from the runtime's."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch

from ..wire import Message, describe
from . import Built, is_close
from .interface import NotImported, NotTaken, Runtime, Session, as_array, copied_from
from .on_onnxruntime import OnnxRuntime


class Evaluator:
    """ONNX's own definition of its operators, in NumPy. It is slow."""

    def load(self, model: Any) -> Session:
        import numpy
        from onnx.reference import ReferenceEvaluator

        try:
            evaluator: Any = ReferenceEvaluator(model)
        except Exception as error:
            raise NotImported(describe(error)) from error

        def run(inputs: list[torch.Tensor]) -> list[torch.Tensor]:
            pairs = zip(model.graph.input, inputs, strict=True)
            try:
                with numpy.errstate(all="ignore"):
                    outputs = evaluator.run(None, {it.name: as_array(x) for it, x in pairs})
            except Exception as error:
                # It fails on many a valid graph, so this is no evidence against one.
                raise NotImported(describe(error)) from error
            arrays = map(numpy.asarray, outputs)
            return [
                copied_from(it.tobytes(), getattr(torch, it.dtype.name), list(it.shape))
                for it in arrays
            ]

        return run


class Witnesses:
    def __init__(self, tested: Built, results: Callable[[Built], list[torch.Tensor]]) -> None:
        """`results` makes the call that failed."""
        self.graphs, self.results = tested.graphs, results
        self.all: list[tuple[str, Runtime]] = [("ONNX's reference evaluator", Evaluator())]
        if not isinstance(tested.runtime, OnnxRuntime) and find_spec("onnxruntime"):
            self.all.insert(0, ("ONNX Runtime", OnnxRuntime()))
        self.heard = [self._account(tested)]

    def hear(self, index: int) -> Message:
        """The name of one, whether it ran, and whether something before it did the same."""
        if index >= len(self.all):
            return {"name": None}
        name, runtime = self.all[index]
        try:
            account = self._account(Built(self.graphs, runtime))
        except NotTaken:
            return {"name": name, "has_run": False, "is_seconded": False}
        is_seconded = any(_agree(account, earlier) for earlier in self.heard)
        self.heard.append(account)
        return {"name": name, "has_run": account is not None, "is_seconded": is_seconded}

    def _account(self, built: Built) -> list[torch.Tensor] | None:
        """The results, or None if the graph loads and then fails."""
        try:
            return self.results(built)
        except NotTaken:
            raise
        except Exception:
            return None


def _agree(one: list[torch.Tensor] | None, other: list[torch.Tensor] | None) -> bool:
    if one is None or other is None:
        return one is other
    return len(one) == len(other) and all(map(is_close, one, other))
