"""Makes a call and lists its outputs. Reproducers hold a copy, so it needs only `torch`."""

from collections.abc import Callable
from typing import Any

import torch

# A call on slots, with its outputs listed.
Run = Callable[[list[Any]], list[torch.Tensor]]
# The upstream gradients, or their seed, or None for all ones.
Upstream = list[torch.Tensor] | int | None


def flatten(value: Any) -> list[torch.Tensor]:
    """The tensors in nested tuples and lists. A number counts as one, and None does not."""
    if isinstance(value, tuple | list):
        return [tensor for item in value for tensor in flatten(item)]
    if isinstance(value, torch.Tensor):
        return [value]
    return [] if value is None else [torch.as_tensor(value)]


def is_inexact(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() or tensor.is_complex()


def outputs_of(
    call: Callable[..., Any], slots: list[Any], backward: bool, upstream: Upstream = None
) -> list[torch.Tensor]:
    """With `backward`, the gradients of the float inputs follow."""
    if not backward:
        return flatten(call(*slots))
    leaves = [x.requires_grad_() for x in flatten(slots) if is_inexact(x)]
    outputs = flatten(call(*slots))
    roots = [output for output in outputs if output.requires_grad]
    gradients = upstream_gradients(roots, upstream)
    return outputs + list(torch.autograd.grad(roots, leaves, gradients, materialize_grads=True))


def upstream_gradients(roots: list[torch.Tensor], upstream: Upstream) -> list[torch.Tensor]:
    """A seed gives either sign and 0.5 to 2, in bfloat16, so that every precision gets the same."""
    if upstream is None:
        return [torch.ones_like(root) for root in roots]
    if isinstance(upstream, list):
        return upstream
    generator = torch.Generator().manual_seed(upstream)

    def drawn(root: torch.Tensor) -> torch.Tensor:
        spread = torch.empty(root.shape, dtype=torch.float32, device="cpu")
        spread.uniform_(-1.5, 1.5, generator=generator)
        return (spread + torch.where(spread < 0, -0.5, 0.5)).bfloat16().float()

    values = [torch.complex(drawn(it), drawn(it)) if it.is_complex() else drawn(it) for it in roots]
    return [value.to(root.device, root.dtype) for value, root in zip(values, roots, strict=True)]


def storage_of(tensor: torch.Tensor) -> torch.Tensor:
    """All elements of the storage that `tensor` is a view of."""
    count = tensor.untyped_storage().nbytes() // tensor.element_size()
    return tensor.detach().as_strided([count], [1], 0)


def remade(slots: Any, change: Callable[[torch.Tensor], torch.Tensor] = torch.clone) -> Any:
    """The same views of new storages, which `change` makes of the old ones."""
    if isinstance(slots, list):
        return [remade(slot, change) for slot in slots]
    if slots is None:
        return None
    view = slots.shape, slots.stride(), slots.storage_offset()
    return change(storage_of(slots)).as_strided(*view).detach()
