"""Judges a module as `op-test model` did. Only reproducers hold this."""

import base64
import io
import zlib
from typing import Any

import torch

from ..compiling import has_graph
from ..methods import scaled
from ..widening import widest
from .expectation import Expectation, result_name
from .subject import ModelSubject, Preparation


def drawn_from(values: torch.Tensor, shape: list[int], seed: int) -> torch.Tensor:
    generator = torch.Generator().manual_seed(seed)
    return values[torch.randint(len(values), shape, generator=generator)]


def unpacked_tensor(text: str) -> Any:
    return torch.load(io.BytesIO(zlib.decompress(base64.b64decode(text))), weights_only=True)


def check_model(
    subject: ModelSubject,
    prepare: Preparation,
    device: str,
    limits: dict[torch.dtype, Any],
    *,
    needs_graph: bool,
    trusts_reference: bool,
) -> None:
    expected = Expectation(subject)
    print("The CPU has run it. Now for what is under test.", flush=True)
    calls = subject.started(prepare, device)
    found = calls.results(expected.plain)
    if needs_graph and not has_graph():
        raise RuntimeError("no graph was built")
    if breach := expected.breach(found):
        raise AssertionError(f"{result_name(breach[0])}: {breach[1]}")
    margins = expected.margins(found, is_itself=not trusts_reference)
    for (key, golden), margin in zip(expected.golden.items(), margins, strict=True):
        output, plain = found[key], expected.plain[key]
        # Only these need a closer look.
        far = (output != golden) & ~((widest(output) * 1 - golden * 1).abs() <= margin)
        none: Any = dict.fromkeys(["steps", "epsilon", "least_normal", "share"], 0.0)
        third = plain[far].tolist() if trusts_reference else None
        judged = output[far], golden[far].tolist(), third, margin[far].tolist()
        if scaled(*judged, **limits.get(output.dtype, none)) is None:
            continue
        gaps = (widest(output[far]) * 1 - golden[far] * 1).abs()
        worst = int((gaps - margin[far]).argmax())
        cause = f"found {output[far][worst].item()}, expected {golden[far][worst].item()}"
        cause = f"{result_name(key)}: at {far.nonzero()[worst].tolist()}, {cause}"
        has_own, flaw = expected.other_numbers(calls) if expected.is_random else (False, None)
        if flaw or not has_own:
            raise AssertionError(flaw or cause)
        break
    print("It is right.")
