"""A network that is described in Python."""

import json
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from accelkit import _native

# One number for both sides, or height and width.
Pair: TypeAlias = int | tuple[int, int]
Padding: TypeAlias = Literal["same", "valid"]
DType: TypeAlias = Literal["int8", "int16"]

# NumPy's integers count as Python's.
_encode = json.JSONEncoder(default=operator.index).encode


@dataclass(frozen=True)
class Tensor:
    """A feature map or a constant of one `Graph`. It has the name of the node that makes it."""

    name: str
    shape: tuple[int, ...]
    _builder: _native.Builder = field(repr=False)
    _id: int = field(repr=False)


class Graph:
    """A quantised network without the values of its weights. Images are NHWC.

    Each method adds a node and returns its output. A mistake raises `Error` and adds nothing.
    `relu=True` stands for any fused ReLU, such as ReLU6.
    """

    def __init__(self) -> None:
        self._builder = _native.Builder()

    def __len__(self) -> int:
        return len(self._builder)

    def __repr__(self) -> str:
        return f"<accelkit.Graph, nodes: {len(self)}>"

    def input(self, shape: Sequence[int], dtype: DType = "int8", *, name: str = "input") -> Tensor:
        """A tensor that the caller provides."""
        return self._made(name, self._builder.tensor(name, _sizes(shape), dtype, False))

    def constant(self, shape: Sequence[int], dtype: DType = "int8", *, name: str = "") -> Tensor:
        """An operand that is part of the model."""
        return self._made(name, self._builder.tensor(name, _sizes(shape), dtype, True))

    def output(self, *tensors: Tensor) -> None:
        """Has the network return these. Without any such call, it returns what no node reads."""
        for number in self._numbers(tensors):
            self._builder.output(number)

    def conv(
        self,
        x: Tensor,
        channels: int,
        kernel: Pair = 1,
        *,
        stride: Pair = 1,
        dilation: Pair = 1,
        padding: Padding = "same",
        groups: int = 1,
        relu: bool = False,
        name: str = "",
    ) -> Tensor:
        """A convolution with a bias."""
        op = {"window": _window(kernel, stride, padding, dilation), "groups": groups}
        return self._add(name, "conv", op, [x], channels, relu)

    def depthwise(
        self,
        x: Tensor,
        kernel: Pair = 3,
        *,
        stride: Pair = 1,
        dilation: Pair = 1,
        padding: Padding = "same",
        multiplier: int = 1,
        relu: bool = False,
        name: str = "",
    ) -> Tensor:
        """A depthwise convolution with a bias."""
        op = {"window": _window(kernel, stride, padding, dilation)}
        return self._add(name, "depthwise", op, [x], _image(x)[3] * multiplier, relu)

    def transposed_conv(
        self, x: Tensor, channels: int, kernel: Pair, *, stride: Pair = 2, name: str = ""
    ) -> Tensor:
        """A transposed convolution, which makes each side `stride` times as long."""
        size = [side * step for side, step in zip(_image(x)[1:3], _pair(stride), strict=False)]
        op = {"window": _window(kernel, stride, "same"), "size": size}
        return self._add(name, "transposed_conv", op, [x], channels)

    def dense(self, x: Tensor, units: int, *, relu: bool = False, name: str = "") -> Tensor:
        """A fully connected layer over the last axis."""
        return self._add(name, "fully_connected", {"keep_dims": True}, [x], units, relu)

    def matmul(self, a: Tensor, b: Tensor, *, transpose_b: bool = False, name: str = "") -> Tensor:
        """The products of two stacks of matrices."""
        return self._add(name, "mat_mul", {"transposed": [False, transpose_b]}, [a, b])

    def pool(
        self,
        x: Tensor,
        kind: Literal["max", "average"],
        kernel: Pair = 2,
        *,
        stride: Pair | None = None,
        padding: Padding = "valid",
        name: str = "",
    ) -> Tensor:
        """The maximum or the mean of each window. By default windows do not overlap."""
        _check_choice(kind, "max", "average")
        window = _window(kernel, kernel if stride is None else stride, padding)
        return self._add(name, f"{kind}_pool", {"window": window}, [x])

    def mean(
        self, x: Tensor, axes: Sequence[int] = (1, 2), *, keep_dims: bool = False, name: str = ""
    ) -> Tensor:
        """The mean along `axes`: by default, a global average pool."""
        op = {"kind": "mean", "axes": sorted(_axes(x, axes)), "keep_dims": keep_dims}
        return self._add(name, "reduce", op, [x])

    def add(self, a: Tensor, b: Tensor, *, relu: bool = False, name: str = "") -> Tensor:
        """`a + b`, with broadcasting."""
        return self._add(name, "binary", "add", [a, b], relu=relu)

    def sub(self, a: Tensor, b: Tensor, *, relu: bool = False, name: str = "") -> Tensor:
        """`a - b`, with broadcasting."""
        return self._add(name, "binary", "sub", [a, b], relu=relu)

    def mul(self, a: Tensor, b: Tensor, *, relu: bool = False, name: str = "") -> Tensor:
        """`a * b`, with broadcasting."""
        return self._add(name, "binary", "mul", [a, b], relu=relu)

    def activation(
        self,
        x: Tensor,
        kind: Literal["relu", "leaky_relu", "sigmoid", "tanh", "hard_swish"],
        *,
        name: str = "",
    ) -> Tensor:
        """A function of each element."""
        _check_choice(kind, "relu", "leaky_relu", "sigmoid", "tanh", "hard_swish")
        own = {"relu": "clamp", "sigmoid": "logistic", "leaky_relu": {"leaky_relu": {"alpha": 0.1}}}
        return self._add(name or f"{kind}_{len(self)}", "unary", own.get(kind, kind), [x])

    def softmax(self, x: Tensor, *, name: str = "") -> Tensor:
        """A softmax over the last axis."""
        return self._add(name, "softmax", None, [x])

    def resize(self, x: Tensor, size: Pair, *, bilinear: bool = False, name: str = "") -> Tensor:
        """`x` with this height and width, by the nearest pixel unless `bilinear`."""
        op = {"size": _pair(size), "bilinear": bilinear, "align_corners": False, "half_pixel": True}
        return self._add(name, "resize", op, [x])

    def pad(self, x: Tensor, amounts: Sequence[tuple[int, int]], *, name: str = "") -> Tensor:
        """`x` with zeros before and after each axis."""
        return self._add(name, "pad", {"amounts": list(amounts), "mirror": False}, [x])

    def reshape(self, x: Tensor, shape: Sequence[int], *, name: str = "") -> Tensor:
        """The same elements in the same order."""
        return self._add(name, "reshape", {"shape": _sizes(shape)}, [x])

    def transpose(self, x: Tensor, order: Sequence[int], *, name: str = "") -> Tensor:
        """`x` with its axes in this order."""
        return self._add(name, "transpose", {"order": _axes(x, order)}, [x])

    def concat(self, parts: Sequence[Tensor], axis: int = -1, *, name: str = "") -> Tensor:
        """The parts, joined along `axis`."""
        return self._add(
            name, "concat", {"axis": _axes(parts[0], [axis])[0] if parts else 0}, parts
        )

    def to_tflite(self) -> bytes:
        """A .tflite file for Vela, with random weights that compress as trained ones usually do."""
        return self._builder.to_tflite()

    def _add(
        self,
        name: str,
        kind: str,
        settings: object,
        inputs: Sequence[Tensor],
        channels: int | None = None,
        relu: bool = False,
    ) -> Tensor:
        name = name or f"{settings if kind == 'binary' else kind}_{len(self._builder)}"
        if channels is not None:
            _sizes([channels])
        op, numbers = _encode({kind: settings}), self._numbers(inputs)
        return self._made(name, self._builder.add(name, op, numbers, channels, relu))

    def _numbers(self, tensors: Sequence[Tensor]) -> list[int]:
        if not all(isinstance(it, Tensor) and it._builder is self._builder for it in tensors):
            raise _native.Error(f"expected tensors of this graph, found {list(tensors)}")
        return [tensor._id for tensor in tensors]

    def _made(self, name: str, made: tuple[int, list[int]]) -> Tensor:
        return Tensor(name, tuple(made[1]), self._builder, made[0])


def _sizes(sizes: Sequence[int]) -> list[int]:
    if not all(0 < operator.index(size) < 2**32 for size in sizes):
        raise _native.Error(f"expected sizes from 1 to 2^32 - 1, found {list(sizes)}")
    return list(sizes)


def _image(x: Tensor) -> tuple[int, ...]:
    if len(x.shape) != 4:
        raise _native.Error(f"expected batch, height, width and channels, found {x}")
    return x.shape


def _axes(x: Tensor, axes: Sequence[int]) -> list[int]:
    return [axis + len(x.shape) if axis < 0 else axis for axis in axes]


def _pair(value: Pair) -> Sequence[int]:
    pair = value if isinstance(value, tuple | list) else (value, value)
    if len(pair) != 2:
        raise _native.Error(f"expected one number, or height and width, found {value}")
    return pair


def _check_choice(found: str, *choices: str) -> None:
    if found not in choices:
        raise _native.Error(f"expected one of {', '.join(choices)}, found {found!r}")


def _window(kernel: Pair, stride: Pair, padding: Padding, dilation: Pair = 1) -> dict[str, object]:
    _check_choice(padding, "same", "valid")
    pairs = {"kernel": _pair(kernel), "stride": _pair(stride), "dilation": _pair(dilation)}
    return {**pairs, "padding": padding}
