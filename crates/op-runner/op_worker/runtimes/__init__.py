"""Runs a PyTorch module or function on another runtime, by way of ONNX.

Reproducers hold a copy. Each runtime's packages are imported only where they are used.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils import _pytree as pytree

from ..outputs import is_inexact, remade
from .exporting import as_before, as_real, exported, traced
from .interface import CompilerCrash, NotExported, NotImported, NotTaken, Runtime, Session

__all__ = ["Built", "CompilerCrash", "NotExported", "NotImported", "NotTaken", "Runtime", "build"]


def build(function: Callable[..., Any], examples: Sequence[Any], runtime: Runtime) -> "Built":
    """A stand-in for `function` that computes on `runtime`, for CPU tensors like `examples`.

    It returns the same nesting of tensors, and writes the inputs that `function` writes. Its
    outputs are dense and new. Raises `NotTaken` or `CompilerCrash`, as its first backward pass may.
    """
    return Built(_Graphs(function, examples), runtime)


class _Graphs:
    """A call as ONNX graphs, which only take values and give values."""

    def __init__(self, function: Callable[..., Any], examples: Sequence[Any]) -> None:
        self.function = function
        self.leaves, self.nesting = pytree.tree_flatten(list(examples))
        views = _tensors_among(self.leaves)
        self.examples = list(map(_dense, views))
        self.written: list[int] = []
        self.results = self._tried(views)
        self.forward = exported(self._flat, function, self.examples)
        self.backward: dict[tuple[bool, ...], Any] = {}

    def _call(self, inputs: list[torch.Tensor]) -> Any:
        return self.function(*pytree.tree_unflatten(_with(self.leaves, inputs), self.nesting))

    def _flat(self, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        """The outputs, and then the new values of the inputs that are written."""
        inputs = [x.clone() if i in self.written else x for i, x in enumerate(inputs)]
        outputs = _tensors_among(pytree.tree_leaves(self._call(inputs)))
        return outputs + [inputs[index] for index in self.written]

    def _tried(self, views: list[torch.Tensor]) -> list[torch.Tensor]:
        """Calls in PyTorch, to learn what is written and returned, and if a graph can do so."""
        inputs, state = [x.clone() for x in self.examples], torch.get_rng_state()
        has_views = any(not x.is_contiguous() or x.storage_offset() for x in views)
        try:
            self.returned, self.shape = pytree.tree_flatten(self._call(inputs))
        except Exception as error:
            raise NotExported(f"PyTorch refuses the call on dense inputs: {error}") from error
        if not torch.equal(state, torch.get_rng_state()):
            raise NotExported("the call draws random numbers, which no seed carries into ONNX")
        if not all(it is None or _is_plain(it) for it in self.returned):
            raise NotExported("the call returns something other than dense tensors")
        for index, (new, old) in enumerate(zip(inputs, self.examples, strict=True)):
            if (new.shape, new.stride()) != (old.shape, old.stride()):
                raise NotExported("the call changes the shape or the strides of an input")
            # PyTorch does not count every write, such as that of a running mean.
            if new._version or not is_close(new, old, 0):
                self.written.append(index)
        results = _tensors_among(self.returned) + [inputs[index] for index in self.written]
        if has_views:
            on_views = _tensors_among(pytree.tree_leaves(self._call(remade(views))))
            if not all(map(is_close, on_views, results)):
                raise NotExported("the result depends on an input's strides, which ONNX lacks")
        return results

    def differentiable(self, wanted: tuple[bool, ...]) -> list[bool]:
        """Which results have a gradient if the inputs in `wanted` ask for one."""
        with torch.enable_grad():
            return [it.requires_grad for it in self._flat(_asking(self.examples, wanted))]

    def gradients(self, wanted: tuple[bool, ...], examples: list[torch.Tensor]) -> Any:
        """The graph from the inputs and the upstream gradients to those of the inputs."""

        def flat(tensors: list[torch.Tensor]) -> list[torch.Tensor]:
            inputs = _asking(tensors[: len(wanted)], wanted)
            roots = [it for it in self._flat(inputs) if it.requires_grad]
            leaves, upstream = [x for x in inputs if x.requires_grad], tensors[len(wanted) :]
            return list(torch.autograd.grad(roots, leaves, upstream, materialize_grads=True))

        if wanted not in self.backward:
            module = traced(flat, examples)
            self.backward[wanted] = exported(lambda it: list(module(it)), module, examples)
        return self.backward[wanted]


class Built:
    """What `build` gives. `Built(other.graphs, runtime)` puts its graphs on another runtime."""

    def __init__(self, graphs: _Graphs, runtime: Runtime) -> None:
        self.graphs, self.runtime = graphs, runtime
        self.forward = runtime.load(graphs.forward)
        self.backward: dict[tuple[bool, ...], Session] = {}

    def __call__(self, *arguments: Any) -> Any:
        graphs, inputs = self.graphs, _tensors_among(pytree.tree_leaves(arguments))
        apply: Any = _OnRuntime.apply
        results = list(apply(self, *inputs))
        count = len(results) - len(graphs.written)
        for index, new in zip(graphs.written, results[count:], strict=True):
            inputs[index].detach().copy_(new.detach())
        return pytree.tree_unflatten(_with(graphs.returned, results), graphs.shape)


class _OnRuntime(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, built: Built, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        results = _through(built.forward, list(inputs), built.graphs.results)
        context.built, context.wanted = built, tuple(context.needs_input_grad[1:])
        if any(context.wanted):
            context.inputs = list(map(_dense, inputs))
            context.roots = built.graphs.differentiable(context.wanted)
            pairs = zip(results, context.roots, strict=True)
            context.mark_non_differentiable(*(it for it, is_root in pairs if not is_root))
        return tuple(results)

    @staticmethod
    def backward(context: Any, *upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        built, wanted = context.built, context.wanted
        pairs = zip(upstream, context.roots, strict=True)
        inputs = context.inputs + [_dense(it) for it, is_root in pairs if is_root]
        if wanted not in built.backward:
            built.backward[wanted] = built.runtime.load(built.graphs.gradients(wanted, inputs))
        leaves = [x for x, asks in zip(inputs, wanted, strict=False) if asks]
        gradients = iter(_through(built.backward[wanted], inputs, leaves))
        return None, *(next(gradients) if asks else None for asks in wanted)


def is_close(one: torch.Tensor, other: torch.Tensor, share: float = 2**-6) -> bool:
    """Whether two results are the same but for rounding."""
    if (one.shape, one.dtype) != (other.shape, other.dtype):
        return False
    if not is_inexact(one):
        return torch.equal(one, other)
    one, other = (as_real(it.detach()).double() for it in (one, other))
    return torch.allclose(one, other, share, share, equal_nan=True)


def _through(session: Session, inputs: list[Any], like: list[torch.Tensor]) -> list[torch.Tensor]:
    """A dense input is handed over in its own memory, so that a write to it shows."""
    outputs = session([as_real(x.detach()).contiguous() for x in inputs])
    return as_before(outputs, [it.is_complex() for it in like])


def _dense(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach())


def _is_plain(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.layout == torch.strided


def _asking(tensors: list[torch.Tensor], wanted: tuple[bool, ...]) -> list[torch.Tensor]:
    return [x.detach().requires_grad_(asks) for x, asks in zip(tensors, wanted, strict=True)]


def _tensors_among(leaves: list[Any]) -> list[torch.Tensor]:
    return [it for it in leaves if isinstance(it, torch.Tensor)]


def _with(leaves: list[Any], tensors: list[torch.Tensor]) -> list[Any]:
    """`leaves`, with `tensors` in the places of its own."""
    rest = iter(tensors)
    return [next(rest) if isinstance(it, torch.Tensor) else it for it in leaves]
