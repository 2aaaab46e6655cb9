"""From a function of tensors to an ONNX graph, by PyTorch's own exporter."""

import contextlib
import io
from collections.abc import Callable
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx

from ..wire import describe
from .interface import NotExported

# A function from tensors to tensors.
Flat = Callable[[list[torch.Tensor]], list[torch.Tensor]]


def as_real(tensor: torch.Tensor) -> torch.Tensor:
    """ONNX holds a complex number as a pair."""
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


def as_before(reals: list[torch.Tensor], are_complex: list[bool]) -> list[torch.Tensor]:
    pairs = zip(reals, are_complex, strict=True)
    return [torch.view_as_complex(it) if is_complex else it for it, is_complex in pairs]


class _Exported(torch.nn.Module):
    def __init__(self, flat: Flat, owner: object, are_complex: list[bool]) -> None:
        """If `owner` is a module, its parameters become the graph's."""
        super().__init__()
        self.flat, self.owner, self.are_complex, self.training = flat, owner, are_complex, False

    def forward(self, *reals: torch.Tensor) -> list[torch.Tensor]:
        return list(map(as_real, self.flat(as_before(list(reals), self.are_complex))))


def exported(flat: Flat, owner: object, examples: list[torch.Tensor]) -> Any:
    """A valid `onnx.ModelProto` for the shapes of `examples`."""
    import onnx

    module = _Exported(flat, owner, [it.is_complex() for it in examples])
    reals = tuple(as_real(it).clone() for it in examples)
    try:
        # A failed export prints the graph so far.
        with contextlib.redirect_stderr(io.StringIO()):
            program: Any = torch.onnx.export(module, reals, dynamo=True, verbose=False)
        model = program.model_proto
    except Exception as error:
        raise NotExported(describe(_first_cause(error))) from error
    try:
        onnx.checker.check_model(model, full_check=True)
    except Exception as error:
        raise NotExported(f"the exporter's graph is not valid ONNX: {describe(error)}") from error
    return model


def traced(flat: Flat, examples: list[torch.Tensor]) -> Any:
    """A module of the operators that `flat` runs. The exporter itself cannot follow autograd."""
    try:
        tracer = make_fx(flat, tracing_mode="fake", _allow_non_fake_inputs=True)
        with torch.enable_grad():
            return tracer([it.clone() for it in examples])
    except Exception as error:
        raise NotExported(f"the gradients cannot be traced: {describe(error)}") from error


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.__cause__) if error.__cause__ else error
