"""The calls that backends are given: their operators, dtypes, shapes and ranges."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

Shape = tuple[int, ...]
DTYPES = [torch.float32] * 3 + [torch.float16, torch.bfloat16, torch.float64]
# A range suits an operator if its results there are finite, in float16 too.
ANY = [(-2.0, 2.0)] * 3 + [(-8.0, 8.0), (0.0, 1.0), (-0.01, 0.01)]
POSITIVE = [(0.05, 2.0), (0.001, 0.1), (0.5, 30.0)]
UNIT = [(-0.95, 0.95), (-0.01, 0.01)]


@dataclass(frozen=True)
class Family:
    # Each is both a chain of op-test's and Python. A letter is a size, and a comma ends a shape.
    texts: list[str]
    shapes: str
    ranges: list[tuple[float, float]]
    # `computes`: gives new values. `sums`: through a sum or a product of matrices. `steps`: has
    # jumps, and no gradient. `copies`, `views`, `twins` and `in_place` concern storage.
    traits: str = "computes"


def _each(pattern: str, names: str) -> list[str]:
    return [pattern.format(name) for name in names.split()]


FAMILIES = [
    Family(_each("torch.{}(x0)", "sin cos tanh exp expm1 erf atan sigmoid sinh square"), "mn", ANY),
    Family(_each("F.{}(x0)", "gelu silu softplus elu mish logsigmoid hardswish relu"), "bmn", ANY),
    Family(_each("torch.{}(x0)", "log log2 log1p sqrt rsqrt reciprocal"), "mn", POSITIVE),
    Family(_each("torch.{}(x0)", "asin atanh erfinv tan"), "n", UNIT),
    Family(["x0 + x1", "x0 * x1", "x0 - 0.3 * x1", "F.silu(x0) * x1"], "mn,mn", ANY),
    Family(["x0 / x1", "torch.hypot(x0, x1)", "torch.atan2(x0, x1)"], "mn,n", POSITIVE),
    Family(["torch.lerp(x0, x1, 0.3)", "x0 * x1 + x0", "(x0 - x1).tanh() * x1"], "bmn,mn", ANY),
    Family(_each("x0.{}(-1)", "sum mean"), "mk", ANY, "computes sums"),
    Family(["x0.sum(0)", "(x0 * x0).mean(0).sqrt()", "x0.mean()"], "km", ANY, "computes sums"),
    Family(_each("x0.{}(-1)", "var std logsumexp cumsum amax"), "mn", ANY),
    Family(_each("x0.{}(-1)", "softmax log_softmax"), "mk", ANY),
    Family(["x0 @ x1", "torch.relu(x0 @ x1)"], "mk,kn", ANY, "computes sums"),
    Family(["F.linear(x0, x1, x2)"], "mk,nk,n", ANY, "computes sums"),
    Family(["F.gelu(x0 @ x1) @ x2"], "mn,nm,mb", UNIT, "computes sums"),
    Family(
        ["F.layer_norm(x0, x1.shape, x1, x2)", "F.rms_norm(x0, x1.shape, x1, 2**-23) + x2"],
        "mn,n,n",
        ANY,
    ),
    Family(["F.normalize(x0)", "x0 * (x0.square().mean(-1, True) + 1e-5).rsqrt()"], "mn", ANY),
    Family(["F.conv2d(x0, x1, padding=1)", "F.conv2d(x0, x1, stride=2)"], "bcmm,ccbb", ANY),
    Family(
        ["F.avg_pool2d(x0, 2)", "F.interpolate(x0, scale_factor=1.5, mode='bilinear')"], "bcmm", ANY
    ),
    Family(["F.scaled_dot_product_attention(x0, x1, x2)"], "bbmc,bbmc,bbmc", UNIT + ANY[:2]),
    Family(["F.mse_loss(x0, x1)", "F.cosine_similarity(x0, x1)"], "mn,mn", ANY),
    Family(
        ["(x0 * 63.5).round()", "(x0 / 0.3).floor()", "(x0 * 3.1) % 1"], "mn", ANY, "computes steps"
    ),
    Family(["torch.where(x0 * 1.1 > x1, x0, -x0)"], "mn,mn", ANY, "computes steps"),
    Family(
        ["x0.clone()", "x0 * 1.0", "x0 + 0", "torch.cat([x0])", "x0.repeat(1, 1)"],
        "mn",
        ANY,
        "copies",
    ),
    Family(
        ["x0.T", "x0[1:, ::2]", "x0.unsqueeze(0)", "x0.diagonal()", "x0.chunk(2)"],
        "mn",
        ANY,
        "views",
    ),
    Family(["y = x0.sin(); y, y.clone()", "x0.exp(), x0.exp()"], "mn", ANY, "twins"),
    Family(["y = x0.cos(); y, y.T", "y = x0 + 1; y[0], y"], "mn", ANY, "views"),
    Family(
        ["x0.add_(x1)", "x0.mul_(x1).sum(0)", "x0[1:] = x1[1:]; x0 * 2"], "mn,mn", ANY, "in_place"
    ),
]


@dataclass(frozen=True)
class Call:
    text: str
    shapes: tuple[Shape, ...]
    dtype: torch.dtype
    ends: tuple[float, float]
    traits: frozenset[str]
    # The elements of the storage that follow each row of the first input, and that it does not see.
    padding: int
    backward: bool

    def function(self) -> Callable[..., Any]:
        *statements, result = self.text.split("; ")
        slots = ", ".join(f"x{slot}" for slot in range(len(self.shapes)))
        names: dict[str, Any] = {"torch": torch, "F": torch.nn.functional}
        exec("\n ".join([f"def call({slots}):", *statements, f"return {result}"]), names)
        function: Callable[..., Any] = names["call"]
        return function

    def storages(self) -> list[Shape]:
        first, *others = self.shapes
        return [(*first[:-1], first[-1] + self.padding), *others]

    def cells(self) -> dict[str, str]:
        """Its row of a case table."""
        strides = [
            tuple(math.prod(it[axis + 1 :]) for axis in range(len(it))) for it in self.storages()
        ]
        return {
            "api_name": self.text + ".backward" * self.backward,
            "tensor_view_shapes": repr(self.shapes),
            "tensor_dtypes": repr(str(self.dtype).removeprefix("torch.")),
            "input_data_ranges": repr((self.ends,) * len(self.shapes)),
            "tensor_storage_shapes": repr(tuple(self.storages())) if self.padding else "",
            "tensor_view_strides": repr(tuple(strides)) if self.padding else "",
        }


def draw(rng: random.Random, needs: set[str]) -> Call:
    """A call with one of the traits in `needs`, which may also ask for `backward` or `padded`."""
    backward = "backward" in needs
    families = [one for one in FAMILIES if needs & set(one.traits.split())]
    families = [one for one in families if not (backward and "steps" in one.traits)]
    [family] = rng.choices(families, [len(one.texts) for one in families])
    ends = {"b": (2, 4), "c": (4, 32), "m": (4, 48), "n": (5, 200), "k": (16, 3000)}
    sizes = {name: round(log_uniform(rng, *pair)) for name, pair in ends.items()}
    return Call(
        text=rng.choice(family.texts),
        shapes=tuple(tuple(sizes[name] for name in one) for one in family.shapes.split(",")),
        dtype=rng.choice([torch.float16, torch.bfloat16] if "narrow" in needs else DTYPES),
        ends=rng.choice(family.ranges),
        traits=frozenset(family.traits.split()),
        padding=rng.randint(1, 8) if "padded" in needs or rng.random() < 0.1 else 0,
        backward=backward,
    )


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
