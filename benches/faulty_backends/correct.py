"""Backends that round otherwise than eager PyTorch does, and are right."""

import math
import random
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .calls import Call
from .summing import aten, summing, with_kernels
from .variant import Backend, Variant, in_dtype

# Formulas that compilers use, and that lose no more than a few bits.
FORMULAS: dict[Any, Callable[..., Tensor]] = {
    aten.exp.default: lambda x: torch.exp2(x * math.log2(math.e)),
    aten.log.default: lambda x: torch.log2(x) * math.log(2),
    aten.log2.default: lambda x: torch.log(x) / math.log(2),
    aten.sqrt.default: lambda x: torch.where(x > 0, x * torch.rsqrt(x), x),
    aten.div.Tensor: lambda x, y: x * (1 / y),
    aten.tan.default: lambda x: torch.sin(x) / torch.cos(x),
    aten.tanh.default: lambda x: torch.expm1(2 * x) / (torch.expm1(2 * x) + 2),
    aten.sinh.default: lambda x: (torch.expm1(x) - torch.expm1(-x)) / 2,
    aten.sigmoid.default: lambda x: torch.exp(x) / (1 + torch.exp(x)),
    aten.silu.default: lambda x: x * torch.sigmoid(x),
    aten.hypot.default: lambda x, y: torch.sqrt(x * x + y * y),
    aten._softmax.default: lambda x, dim, _: x.exp() / x.exp().sum(dim, keepdim=True),
    aten._log_softmax.default: lambda x, dim, _: x - x.logsumexp(dim, keepdim=True),
}


def other_order(rng: random.Random, call: Call) -> tuple[str, Backend]:
    lanes = rng.choice([4, 8, 16, 32, 128])
    return f"{lanes} terms at a time", summing(lanes, _accumulator(call.dtype))


def wider(_: random.Random, call: Call) -> tuple[str, Backend]:
    dtype = torch.float32 if call.dtype.itemsize < 4 else torch.float64
    return f"in {dtype}", in_dtype(dtype, call)


def decomposed(_: random.Random, __: Call) -> tuple[str, Backend]:
    backend: Any = torch._dynamo.lookup_backend("aot_eager_decomp_partition")
    return "Inductor's decompositions", backend


def other_formulas(_: random.Random, call: Call) -> tuple[str, Backend]:
    def kernel(formula: Callable[..., Tensor]) -> Callable[..., Tensor]:
        wide = _accumulator(call.dtype)
        return lambda *words: formula(
            *(word.to(wide) if isinstance(word, Tensor) else word for word in words)
        ).to(call.dtype)

    return "other formulas", with_kernels({op: kernel(one) for op, one in FORMULAS.items()})


def _accumulator(dtype: torch.dtype) -> torch.dtype:
    return torch.promote_types(dtype, torch.float32)


VARIANTS = [
    Variant("other order of summation", other_order, "sums"),
    Variant("wider intermediates", wider),
    Variant("wider intermediates", wider, "computes backward"),
    Variant("decompositions", decomposed),
    Variant("decompositions", decomposed, "computes backward"),
    Variant("decompositions", other_formulas),
]
