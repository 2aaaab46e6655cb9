"""The checks of a leg that only reproducers hold."""

from .legs import Leg


def wrong_form(leg: Leg, shapes: list[list[int]], dtypes: list[str] | None) -> str | None:
    found = [list(it.shape) for it in leg.outputs], [it.dtype.name for it in leg.outputs]
    wanted = shapes, dtypes or found[1]
    return None if leg.outputs and found == wanted else f"expected {wanted}, found {found}"


def differing_repeats(leg: Leg, repeats: int) -> str | None:
    calls = (leg.run(leg.inputs, leg.upstream) for _ in range(repeats))
    contents = {tuple(it.tobytes() for it in outputs) for outputs in calls}
    return None if len(contents) == 1 else "the repeats gave different bytes"
