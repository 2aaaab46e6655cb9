"""Makes a call eagerly or as a graph, on fresh copies of its inputs. Reproducers hold a copy."""

import os
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import tensorflow as tf  # type: ignore[import-untyped]

from .elements import Array, is_inexact


def set_up() -> None:
    """Workers run side by side, and one thread sums in one order. TF32 is off."""
    threads = int(os.environ.get("OMP_NUM_THREADS", "1").split(",")[0])
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    tf.config.experimental.enable_tensor_float_32_execution(False)
    np.seterr(all="ignore")


def flatten(nested: Any) -> list[Any]:
    return [it for it in tf.nest.flatten(nested) if it is not None]


def mapped(change: Callable[[Any], Any], slots: Any) -> Any:
    return tf.nest.map_structure(lambda it: it if it is None else change(it), slots)


def upstream_gradients(roots: list[Any], seed: int | None) -> list[Array]:
    """A seed gives either sign and 0.5 to 2, in eighths, so that every precision gets the same."""
    if seed is None:
        return [np.ones(root.shape) for root in roots]
    generator = np.random.RandomState(seed)
    sizes = np.arange(4, 17) / 8
    return [np.asarray(generator.choice([*sizes, *-sizes], tuple(it.shape))) for it in roots]


class Leg:
    """A function of slots, and what its last call was given and returned.

    `mode` is `eager`, `const` or `dynamic`. The slots in `variables` become `tf.Variable`s.
    """

    def __init__(
        self,
        call: Callable[..., Any],
        mode: str = "eager",
        xla: bool = False,
        device: str = "CPU:0",
        variables: Collection[int] = (),
        backward: bool = False,
    ) -> None:
        self.call, self.mode, self.xla, self.device = call, mode, xla, device
        self.variables, self.backward = variables, backward
        # A graph keeps the variables that it was traced with.
        self.held: dict[int, Any] = {}
        self.graph: Any = None
        self.outputs: list[Array] = []

    def run(self, inputs: list[Any], upstream: list[Array] | int | None) -> list[Array]:
        """With `backward`, the gradients of the float inputs follow the outputs."""
        self.inputs, self.upstream = inputs, upstream
        if self.mode != "eager" and self.graph is None:
            self.trace(inputs)
        with tf.device(self.device):
            self.slots = [self._placed(*pair) for pair in enumerate(inputs)]
            results = self._with_gradients() if self.backward else self._results()
            self.outputs = [np.array(it) for it in results]
        return self.outputs

    def trace(self, inputs: list[Any]) -> None:
        """Builds the graph, with every size unknown in the dynamic leg."""

        def call(*tensors: Any) -> list[Any]:
            rest = iter(tensors)
            slots = [
                self.held[slot] if slot in self.held else mapped(lambda _: next(rest), given)
                for slot, given in enumerate(inputs)
            ]
            return _tensors_in(self.call(*slots))

        with tf.device(self.device):
            slots = [self._placed(*pair) for pair in enumerate(inputs)]
            specs = [tf.TensorSpec(self._shape(it), it.dtype) for it in self._passed(slots)]
            function = tf.function(call, specs, autograph=False, jit_compile=self.xla)
            function.get_concrete_function()
        self.graph = function

    def changed_input(self, writable: Collection[int]) -> str | None:
        """Only the tensors in `writable` may have other bytes after the last call."""
        for index, (old, new) in enumerate(
            zip(flatten(self.inputs), flatten(self.slots), strict=True)
        ):
            if index not in writable and old.tobytes() != np.array(new).tobytes():
                return f"input {index}, which the reference leaves alone, has changed"
        return None

    def _shape(self, tensor: Any) -> list[int | None]:
        return [None if self.mode == "dynamic" else size for size in tensor.shape]

    def _placed(self, slot: int, given: Any) -> Any:
        tensors = mapped(lambda it: tf.identity(tf.constant(np.array(it, order="C"))), given)
        if slot not in self.variables:
            return tensors
        if self.graph is None:
            self.held[slot] = mapped(lambda it: tf.Variable(it, shape=self._shape(it)), tensors)
        for variable, tensor in zip(flatten(self.held[slot]), flatten(tensors), strict=True):
            variable.assign(tensor)
        return self.held[slot]

    def _passed(self, slots: list[Any]) -> list[Any]:
        return flatten([it for slot, it in enumerate(slots) if slot not in self.held])

    def _results(self) -> list[Any]:
        if self.mode == "eager":
            return _tensors_in(self.call(*self.slots))
        return list(self.graph(*self._passed(self.slots)))

    def _with_gradients(self) -> list[Any]:
        pairs = zip(flatten(self.slots), flatten(self.inputs), strict=True)
        leaves = [x for x, given in pairs if is_inexact(given)]
        with tf.GradientTape() as tape:
            tape.watch(leaves)
            outputs = self._results()
        roots = [it for it in outputs if it.dtype.is_floating or it.dtype.is_complex]
        given = self.upstream
        self.weights = given if isinstance(given, list) else upstream_gradients(roots, given)
        weights = [
            tf.constant(np.asarray(weight).astype(root.dtype.as_numpy_dtype))
            for weight, root in zip(self.weights, roots, strict=True)
        ]
        return outputs + _tensors_in(tape.gradient(roots, leaves, weights, "zero"))


def _tensors_in(result: Any) -> list[Any]:
    return [tf.convert_to_tensor(it) for it in flatten(result) if not isinstance(it, tf.Operation)]
