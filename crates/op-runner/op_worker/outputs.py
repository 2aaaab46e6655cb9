"""Makes a call and lists its outputs. Reproducers hold a copy, so it needs only `torch`."""

from collections.abc import Callable
from typing import Any

import torch


def flatten(value: Any) -> list[torch.Tensor]:
    """The tensors in nested tuples and lists. A number counts as one, and None does not."""
    if isinstance(value, tuple | list):
        return [tensor for item in value for tensor in flatten(item)]
    if isinstance(value, torch.Tensor):
        return [value]
    return [] if value is None else [torch.as_tensor(value)]


def outputs_of(call: Callable[..., Any], slots: list[Any], backward: bool) -> list[torch.Tensor]:
    """With `backward`, the gradients of the float inputs follow, for an upstream one of ones."""
    if not backward:
        return flatten(call(*slots))
    leaves = [x.requires_grad_() for x in flatten(slots) if x.is_floating_point() or x.is_complex()]
    outputs = flatten(call(*slots))
    roots = [output for output in outputs if output.requires_grad]
    ones = [torch.ones_like(root) for root in roots]
    return outputs + list(torch.autograd.grad(roots, leaves, ones, materialize_grads=True))
