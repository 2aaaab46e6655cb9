"""Makes a leg's calls again, and checks them. Only reproducers hold this."""

import contextlib
from collections.abc import Callable, Collection
from typing import Any

import torch

from .contract import aftermath_of, first_breach
from .outputs import flatten, outputs_of, remade
from .randomness import wrong_distribution


class Leg:
    """A function, and what its last call was given and returned."""

    def __init__(
        self, function: Callable[..., Any], device: str, backward: bool, seed: int
    ) -> None:
        self.function, self.device, self.backward, self.seed = function, device, backward, seed
        self.outputs: list[torch.Tensor] = []

    def run(
        self, inputs: list[Any], upstream: int | None, seed: int | None = None
    ) -> list[torch.Tensor]:
        """One call, on fresh copies of `inputs`. `upstream` is the draw's seed."""
        self.inputs, self.upstream, self.earlier = inputs, upstream, self.outputs
        self.slots = remade(inputs, lambda storage: storage.to(self.device, copy=True))
        is_factory = not flatten(inputs) and self.device != "cpu"
        torch.manual_seed(next(it for it in (seed, upstream, self.seed) if it is not None))
        with torch.device(self.device) if is_factory else contextlib.nullcontext():
            self.outputs = outputs_of(self.function, self.slots, self.backward, upstream)
        return self.outputs


def wrong_form(leg: Leg, shapes: list[list[int]], dtypes: list[torch.dtype] | None) -> str | None:
    if not leg.outputs:
        return "the call returned no tensor"
    if (found_shapes := [list(output.shape) for output in leg.outputs]) != shapes:
        return f"expected the shapes {shapes}, found {found_shapes}"
    found_dtypes = [output.dtype for output in leg.outputs]
    return None if dtypes in (None, found_dtypes) else f"expected {dtypes}, found {found_dtypes}"


def differing_repeats(leg: Leg, repeats: int) -> str | None:
    def content() -> list[list[int]]:
        outputs = leg.run(leg.inputs, leg.upstream)
        dense = (one.detach().cpu().to_dense().resolve_conj().resolve_neg() for one in outputs)
        return [one.flatten().contiguous().view(torch.uint8).tolist() for one in dense]

    first, *others = (content() for _ in range(repeats))
    return None if all(other == first for other in others) else "the repeats gave different bytes"


def broken_contract(
    leg: Leg,
    call: Callable[..., Any],
    writable: Collection[int],
    is_captured: bool,
    has_layout: bool = True,
) -> object:
    """Holds the last call's writes, aliasing and strides to those of `call` on the CPU."""
    own = Leg(call, "cpu", leg.backward, leg.seed)
    try:
        own.run(leg.inputs, leg.upstream)
        wanted = aftermath_of(own.slots, own.outputs, own.backward)
    except Exception:
        # Only the device has a kernel.
        wanted = None

    def on_meta() -> Any:
        with torch.device("meta"):
            return call(*remade(leg.inputs, lambda storage: storage.to("meta")))

    found = aftermath_of(leg.slots, leg.outputs, leg.backward)
    found = found if has_layout else found._replace(outputs=[])
    earlier = [] if is_captured else leg.earlier
    return first_breach(flatten(leg.inputs), wanted, found, earlier, writable, on_meta)


def other_distribution(leg: Leg, reference: Callable[..., Any], written: list[int]) -> str | None:
    def drawing(function: Callable[..., Any], device: str) -> Callable[[int], list[torch.Tensor]]:
        def draw(seed: int) -> list[torch.Tensor]:
            one = Leg(function, device, leg.backward, seed)
            outputs = one.run(leg.inputs, leg.upstream, seed)
            return outputs + [flatten(one.slots)[it] for it in written]

        return draw

    return wrong_distribution(drawing(leg.function, leg.device), drawing(reference, "cpu"))
