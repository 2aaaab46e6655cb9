"""What the reference makes of the inputs that are loaded, and a leg's breaches of that."""

import re
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from . import contract
from .case import Case
from .contract import Aftermath
from .margins import margins_of
from .outputs import Upstream, flatten, is_inexact, remade, upstream_gradients
from .tensors import MAX_BYTES, to_bytes
from .widening import in_float64, one_step_wider, with_defaults_for
from .wire import Message, describe

_CUSTOM = re.compile(r"torch\.ops\.(?!aten\.|prims\.)(\w+)\.(\w+)|torch_(npu)\.(\w+)")
# PyTorch leaves open the signs of these vectors, and the order of complex eigenvalues.
_NOT_UNIQUE = re.compile(r"[._](svd|eigh?|eigvals)\b")
# A chain that asks for the limits of a tensor's type is another function in a wider one.
_OWN_LIMITS = re.compile(r"finfo\((?!torch\.)")
_FOURIER = re.compile(r"fft[2n]?\(")


def _spread_error(result: torch.Tensor) -> float:
    """A fast Fourier transform spreads its error over all elements, also those that cancel to 0."""
    if not is_inexact(result) or torch.finfo(result.dtype).bits < 32:
        return 0
    sizes = result.detach().abs().double().nan_to_num(0, 0)
    return 16 * torch.finfo(result.dtype).eps * float(sizes.square().mean().nan_to_num().sqrt())


def custom_operators(text: str) -> set[str]:
    """The operators in a program that are not PyTorch's own."""
    return {"::".join(filter(None, parts)) for parts in _CUSTOM.findall(text)}


def vouches_for(case: Case, device: str) -> bool:
    """A custom operator is a reference only if it has a CPU kernel that the legs do not run."""
    if case.has_other_golden:
        return True
    has_own = torch._C._dispatch_has_kernel_for_dispatch_key
    names = custom_operators(case.program.text)
    return all(device != "cpu" and has_own(name, "CPU") for name in names)


class _FillingEmpty(TorchFunctionMode):
    def __init__(self, value: int) -> None:
        self.value = value

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        is_empty = "empty" in getattr(func, "__name__", "") and isinstance(result, torch.Tensor)
        return result.fill_(self.value) if is_empty else result


class CpuCall:
    """One call on the CPU, and what it did."""

    def __init__(self, case: Case, call: Callable[..., Any], before: list[torch.Tensor]) -> None:
        slots = case.slots("cpu")
        inputs, run = flatten(slots), case.ready(call, slots, "cpu")
        versions, state = [x._version for x in inputs], torch.default_generator.get_state()
        self.outputs = run()
        self.random_state = torch.default_generator.get_state()
        self.is_random = not torch.equal(state, self.random_state)
        self.aftermath = case.aftermath(slots, self.outputs)
        # PyTorch counts the writes that it knows of.
        self.counted = {i for i, x in enumerate(inputs) if x._version != versions[i]}
        changed = {i for i, x in enumerate(inputs) if not contract.is_unchanged(before[i], x)}
        self.written = self.counted | changed


class Reference:
    def __init__(self, case: Case) -> None:
        self.case, self.slots = case, case.grouped(one.view() for one in case.inputs)
        self.before = flatten(self.slots)
        self.golden = CpuCall(case, case.reference, self.before)
        # A golden that is another call gives values. The rest is up to the call itself.
        self.own: CpuCall | None = self.golden
        if case.has_other_golden:
            self.own = self._own_call()
        self.is_random = any(call and call.is_random for call in (self.golden, self.own))
        self.writable = self._writable()
        # The inputs whose new values are compared. Some are outputs already.
        outputs, inputs = self.golden.outputs, self.golden.aftermath.inputs
        written = sorted(self.golden.written & self.writable)
        self.written = [i for i in written if not any(inputs[i] is it for it in outputs)]
        self.results = outputs + [inputs[index] for index in self.written]

    def _own_call(self) -> CpuCall | None:
        """Only on a device that lacks a kernel for the CPU, or that has a fault, is there none."""
        try:
            return CpuCall(self.case, self.case.program.function, self.before)
        except Exception:
            return None

    def _writable(self) -> set[int]:
        declared = self.case.declared_inputs()
        if self.own is None:
            return declared | self.golden.written
        names = custom_operators(self.case.program.text)
        schemas = [it for name in names for it in torch._C._jit_get_schemas_for_operator(name)]
        # A custom operator is not taken at its word if its schema says that it writes nothing.
        if names and not any(schema.is_mutable for schema in schemas):
            return declared | self.own.counted
        return declared | self.own.written

    def run(
        self, slots: list[Any], seed: int | None = None, upstream: Upstream = None
    ) -> list[torch.Tensor]:
        """The reference's outputs, and then the inputs that it writes."""
        outputs = self.case.ready(self.case.reference, slots, "cpu", seed, upstream)()
        inputs = flatten(slots)
        return outputs + [inputs[index] for index in self.written]

    def widened(self, to_float64: bool) -> tuple[list[torch.Tensor], str | None]:
        """The results from wider inputs, if there are such, or else why the call failed."""
        floats = [it for it in self.before + (self.results if to_float64 else []) if is_inexact(it)]
        if all(it.dtype in (torch.float64, torch.complex128) for it in floats):
            return [], None
        if _OWN_LIMITS.search(self.case.programs[-1].text):
            return [], "the limits of another type"
        try:
            if to_float64:
                wide = in_float64(self.run, self.slots)
            else:
                wide = with_defaults_for(self.slots, self.run)(remade(self.slots, one_step_wider))
        except Exception as error:
            return [], describe(error)
        if self.is_random and not self._drew_the_same():
            return [], "other random numbers"
        if _NOT_UNIQUE.search(self.case.programs[-1].text):
            pairs = zip(wide, self.results, strict=False)
            if any((one - own).norm() > one.norm() / 1024 for one, own in pairs if is_inexact(own)):
                return [], "another of the valid answers"
        if any(it.numel() * it.element_size() > MAX_BYTES for it in wide):
            return [], "an output past the limit"
        is_alike = len(wide) == len(self.results)
        return (wide, None) if is_alike else ([], "another number of outputs")

    def is_undefined(self) -> bool:
        """Whether a result holds memory that was never written, as that of `torch.empty` does."""
        if not any("empty" in program.text for program in self.case.programs):
            return False

        def results(value: int) -> list[bytes]:
            slots = remade(self.slots)
            with _FillingEmpty(value):
                return list(map(to_bytes, self.run(slots)))

        return results(0) != results(1)

    def _drew_the_same(self) -> bool:
        return torch.equal(torch.default_generator.get_state(), self.golden.random_state)

    def margins(self, is_itself: bool, found: list[torch.Tensor]) -> list[torch.Tensor]:
        _, failure = self.widened(to_float64=True)
        # A gradient depends on the upstream one as it does on any input.
        roots = [it for it in self.golden.aftermath.outputs if it.requires_grad]
        upstream = upstream_gradients(roots, self.case.upstream) if self.case.backward else []

        def run(slots: list[Any]) -> list[torch.Tensor]:
            return self.run(slots[:-1], upstream=slots[-1])

        margins = margins_of(run, [*self.slots, upstream], failure is None, is_itself, found)
        if _FOURIER.search(self.case.program.text):
            return [it + _spread_error(own) for it, own in zip(margins, self.results, strict=True)]
        return margins

    def breach(self, found: Aftermath, earlier: list[torch.Tensor]) -> Message | None:
        """The first thing that a leg did wrong, apart from its values."""
        own = self.own.aftermath if self.own else None
        first = contract.first_breach(
            self.before, own, found, earlier, self.writable, self._on_meta
        )
        return {"reason": first[0], "column": None, "message": first[1]} if first else None

    def _on_meta(self) -> Any:
        with torch.device("meta"):
            return self.case.program.function(*self.case.slots("meta"))
