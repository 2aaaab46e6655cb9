"""What a call does besides giving values. Reproducers hold a copy, so it needs only `torch`.

A check takes what the reference and the leg left, and gives the cause of a breach, or None.
"""

import functools
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import torch

from .outputs import flatten, is_inexact, storage_of


class Aftermath(NamedTuple):
    """The inputs after a call, and its outputs without the gradients."""

    inputs: list[torch.Tensor]
    outputs: list[torch.Tensor]


def aftermath_of(slots: list[Any], outputs: list[torch.Tensor], backward: bool) -> Aftermath:
    inputs = flatten(slots)
    gradients = sum(map(is_inexact, inputs)) if backward else 0
    return Aftermath(inputs, outputs[: len(outputs) - gradients])


def first_breach(
    before: list[torch.Tensor],
    own: Aftermath | None,
    found: Aftermath,
    earlier: list[torch.Tensor],
    writable: Collection[int],
    on_meta: Callable[[], Any],
) -> tuple[str, str] | None:
    """The reason and the cause of the first check that fails. `own` is the call on the CPU."""
    wanted, on_meta = own or Aftermath(found.inputs, []), functools.cache(on_meta)
    outside = own or Aftermath(before, [])
    checks: list[tuple[str, Callable[[], str | None]]] = [
        ("INPUT_MISMATCH", lambda: changed_input(before, wanted, found, writable)),
        ("WRITE_OUTSIDE_VIEW", lambda: changed_outside_view(before, outside, found)),
        ("ALIAS_MISMATCH", lambda: wrong_alias(wanted, found)),
        ("ALIAS_MISMATCH", lambda: reused_memory(earlier, found)),
        ("STRIDE_MISMATCH", lambda: wrong_strides(wanted, found, on_meta)),
    ]
    return next(((reason, cause) for reason, check in checks if (cause := check())), None)


def stored_bytes(tensor: torch.Tensor) -> torch.Tensor:
    """A row of bytes for each element of the storage."""
    return storage_of(tensor).cpu().view(torch.uint8).view(-1, tensor.element_size())


def is_unchanged(before: torch.Tensor, after: torch.Tensor) -> bool:
    return torch.equal(stored_bytes(before), stored_bytes(after))


def changed_input(
    before: list[torch.Tensor], wanted: Aftermath, found: Aftermath, writable: Collection[int]
) -> str | None:
    """Only the inputs in `writable` may get other values. All must keep the reference's form."""
    for index, (old, own, new) in enumerate(zip(before, wanted.inputs, found.inputs, strict=True)):
        if _form(new) != _form(own):
            return f"input {index}: expected (shape, strides) of {_form(own)}, found {_form(new)}"
        if index not in writable and not is_unchanged(old, new):
            places = _changes(old, new) & _seen_by(old)
            if places.any():
                return f"input {index}, which the reference leaves alone: {_told(places, old, new)}"
    return None


def changed_outside_view(
    before: list[torch.Tensor], wanted: Aftermath, found: Aftermath
) -> str | None:
    """Storage that no input sees may change only where the reference changes it."""
    for index, (old, own, new) in enumerate(zip(before, wanted.inputs, found.inputs, strict=True)):
        if old.is_contiguous() and old.numel() == len(storage_of(old)):
            continue
        places = (_changes(old, new) != _changes(old, own)) & ~_seen_by(old)
        if places.any():
            return f"input {index}, outside its view: {_told(places, old, new)}"
    return None


def wrong_alias(wanted: Aftermath, found: Aftermath) -> str | None:
    """Each output must share memory with the same inputs and outputs as the reference's."""
    for index in range(min(len(wanted.outputs), len(found.outputs))):
        expected, seen = _sharing(wanted, index), _sharing(found, index)
        if expected != seen:
            return f"output {index}: expected {expected}, found {seen}"
    return None


def reused_memory(earlier: list[torch.Tensor], found: Aftermath) -> str | None:
    """No output may lie in one of an earlier call that is still held, and so overwrite it."""
    for index, output in enumerate(found.outputs):
        if any(_overlap(output, old) for old in earlier):
            return f"output {index}: expected new memory, found that of an earlier call's output"
    return None


def wrong_strides(wanted: Aftermath, found: Aftermath, on_meta: Callable[[], Any]) -> str | None:
    """Strides are defined for views of inputs, and for dense outputs to which PyTorch's own rules
    give the reference's. `on_meta` makes the call on the `meta` device, where only those apply."""
    for index, (own, new) in enumerate(zip(wanted.outputs, found.outputs, strict=False)):
        if own.shape != new.shape or _form(own) == _form(new):
            continue
        if not any(_same_storage(own, x) for x in wanted.inputs):
            try:
                by_rule = flatten(on_meta())[index]
            except Exception:
                continue
            if _form(by_rule) != _form(own) or _form(torch.empty_like(by_rule)) != _form(own):
                continue
        return f"output {index}: expected the strides {own.stride()}, found {new.stride()}"
    return None


def _has_memory(tensor: torch.Tensor) -> bool:
    return tensor.layout == torch.strided and tensor.numel() > 0


def _form(tensor: torch.Tensor) -> tuple[list[int], list[int]]:
    """The shape, and the strides that matter: those of sizes above 1."""
    sizes = zip(tensor.shape, tensor.stride(), strict=True) if _has_memory(tensor) else []
    return list(tensor.shape), [stride for size, stride in sizes if size > 1]


def _same_storage(one: torch.Tensor, other: torch.Tensor) -> bool:
    if not (_has_memory(one) and _has_memory(other)):
        return False
    return one.untyped_storage().data_ptr() == other.untyped_storage().data_ptr()


def _overlap(one: torch.Tensor, other: torch.Tensor) -> bool:
    def end(tensor: torch.Tensor) -> int:
        steps = zip(tensor.shape, tensor.stride(), strict=True)
        last = sum((size - 1) * stride for size, stride in steps)
        return tensor.data_ptr() + (last + 1) * tensor.element_size()

    return _same_storage(one, other) and one.data_ptr() < end(other) and other.data_ptr() < end(one)


def _sharing(call: Aftermath, index: int) -> str:
    output = call.outputs[index]
    for place, x in enumerate(call.inputs):
        if _same_storage(output, x):
            return f"a view of input {place} from element {output.storage_offset()}"
    for place, earlier in enumerate(call.outputs[:index]):
        if _overlap(output, earlier):
            return f"a view of output {place}"
    return "memory of its own"


def _seen_by(view: torch.Tensor) -> torch.Tensor:
    """For each element of the storage, whether `view` has it."""
    seen = torch.zeros(len(storage_of(view)), dtype=torch.bool, device="cpu")
    places = torch.arange(len(seen), device="cpu")
    seen[places.as_strided(view.shape, view.stride(), view.storage_offset())] = True
    return seen


def _changes(old: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
    """For each element of the old storage, whether its bytes differ now. A storage can grow."""
    before, after = stored_bytes(old), stored_bytes(new)
    if len(after) < len(before):
        return torch.ones(len(before), dtype=torch.bool, device="cpu")
    return (before != after[: len(before)]).any(1)


def _told(places: torch.Tensor, old: torch.Tensor, new: torch.Tensor) -> str:
    first = int(places.nonzero()[0])
    was, now = (storage_of(it)[first : first + 1].tolist() for it in (old, new))
    return f"{int(places.sum())} elements are wrong; {first} of the storage was {was}, and is {now}"
