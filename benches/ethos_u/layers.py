"""Int8 layers with random weights, from which networks are composed."""

import math
import random
import struct
from collections.abc import Sequence

import numpy as np

from .tflite import Fields, Operator, Subgraph, Tensor, write

ACTIVATIONS = {"NONE": 0, "RELU": 1, "RELU6": 3}
Pair = tuple[int, int]


def integers(values: Sequence[int], shape: Sequence[int] | None = None) -> Tensor:
    data = struct.pack(f"<{len(values)}i", *values)
    return Tensor([len(values)] if shape is None else shape, "int32", data=data)


def like(source: Tensor, shape: Sequence[int]) -> Tensor:
    """A new tensor of the same type and quantisation."""
    return Tensor(shape, source.kind, source.scales, source.zero_point)


def slide(source: Tensor, kernel: Pair, stride: int, dilation: int, same: bool) -> list[int]:
    """The height and width that a sliding window makes of `source`."""
    spans = [1 if same else (size - 1) * dilation + 1 for size in kernel]
    return [
        (size - span) // stride + 1 for size, span in zip(source.shape[1:3], spans, strict=True)
    ]


class Network:
    """Each method appends an operator and returns its output."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.values = np.random.default_rng(rng.getrandbits(64))
        self.operators: list[Operator] = []
        self.pruned_share = rng.choice([0, 0, 0.3])
        # The subgraphs that control flow names, by their position from 1.
        self.called: list[Subgraph] = []

    def model(self) -> bytes:
        """The .tflite file."""
        return write(self.operators, *self.called)

    def map(self, *shape: int) -> Tensor:
        return Tensor(shape, scales=[self.rng.uniform(0.02, 0.08)], zero_point=-3)

    def add(self, name: str, inputs: Sequence[Tensor], output: Tensor, options: Fields) -> Tensor:
        self.operators.append(Operator(name, inputs, [output], options))
        return output

    def move(
        self, name: str, inputs: Sequence[Tensor], shape: Sequence[int], options: Fields
    ) -> Tensor:
        """An operator whose output is quantised as its first input is."""
        return self.add(name, inputs, like(inputs[0], shape), options)

    def weights(self, source: Tensor, shape: Sequence[int], axis: int | None) -> list[Tensor]:
        """Weights and biases, with a scale for each channel along `axis` if there is one."""
        draw = self.rng.choice([self.values.normal, self.values.laplace])
        values = draw(0, self.rng.uniform(8, 50), shape).round().clip(-127, 127)
        if self.rng.random() < self.pruned_share:
            values *= self.values.random(shape) > self.rng.choice([0.5, 0.7, 0.9])
        channels = shape[axis or 0]
        scales = [self.rng.uniform(0.001, 0.004) for _ in range(1 if axis is None else channels)]
        bias = integers([self.rng.randint(-5000, 5000) for _ in range(channels)])
        bias.scales = [scale * source.scales[0] for scale in scales]
        data = values.astype(np.int8).tobytes()
        return [Tensor(shape, scales=scales, scaled_axis=axis or 0, data=data), bias]

    def conv(
        self,
        source: Tensor,
        channels: int | None,
        kernel: int | Pair = 1,
        stride: int = 1,
        activation: str = "RELU",
        same: bool = True,
        dilation: int = 1,
    ) -> Tensor:
        """A convolution, which is depthwise if `channels` is `None`."""
        kernel = (kernel, kernel) if isinstance(kernel, int) else kernel
        depth = source.shape[3]
        output = self.map(1, *slide(source, kernel, stride, dilation, same), channels or depth)
        options: list[tuple[str, float]] = [("b", not same), ("i", stride), ("i", stride)]
        if channels is None:
            name, constants = "DEPTHWISE_CONV_2D", self.weights(source, [1, *kernel, depth], 3)
            options.append(("i", 1))
        else:
            name, constants = "CONV_2D", self.weights(source, [channels, *kernel, depth], 0)
        options += [("b", ACTIVATIONS[activation]), ("i", dilation), ("i", dilation)]
        return self.add(name, [source, *constants], output, dict(enumerate(options)))

    def dense(self, source: Tensor, units: int, activation: str = "NONE") -> Tensor:
        if len(source.shape) != 2:
            source = self.reshape(source, 1, math.prod(source.shape))
        inputs = [source, *self.weights(source, [units, source.shape[1]], None)]
        output = self.map(source.shape[0], units)
        return self.add("FULLY_CONNECTED", inputs, output, {0: ("b", ACTIVATIONS[activation])})

    def pool(self, name: str, source: Tensor, kernel: Pair, stride: int, same: bool) -> Tensor:
        shape = [1, *slide(source, kernel, stride, 1, same), source.shape[3]]
        options: Fields = {0: ("b", not same), 1: ("i", stride), 2: ("i", stride)}
        options |= {3: ("i", kernel[1]), 4: ("i", kernel[0])}
        return self.move(name, [source], shape, options)

    def binary(self, name: str, left: Tensor, right: Tensor, activation: str = "NONE") -> Tensor:
        output = self.map(*left.shape)
        return self.add(name, [left, right], output, {0: ("b", ACTIVATIONS[activation])})

    def unary(self, name: str, source: Tensor) -> Tensor:
        output = self.map(*source.shape)
        if name in ("LOGISTIC", "SOFTMAX"):
            output.scales, output.zero_point = [1 / 256], -128
        if name in ("TANH", "L2_NORMALIZATION"):
            output.scales, output.zero_point = [1 / 128], 0
        factor = {"SOFTMAX": 1.0, "LEAKY_RELU": 0.1}.get(name)
        return self.add(name, [source], output, {0: ("f", factor)} if factor else {})

    def mean(self, source: Tensor, keep: bool = True) -> Tensor:
        depth = source.shape[3]
        output = self.map(1, 1, 1, depth) if keep else self.map(1, depth)
        return self.add("MEAN", [source, integers([1, 2])], output, {0: ("b", keep)})

    def pad(self, source: Tensor, before: int, after: int, channels: int = 0) -> Tensor:
        _, height, width, depth = source.shape
        amounts = integers([0, 0, before, after, before, after, 0, channels], [4, 2])
        shape = [1, height + before + after, width + before + after, depth + channels]
        return self.move("PAD", [source, amounts], shape, {})

    def reshape(self, source: Tensor, *shape: int) -> Tensor:
        return self.move("RESHAPE", [source, integers(shape)], shape, {})

    def transpose(self, source: Tensor, *order: int) -> Tensor:
        shape = [source.shape[axis] for axis in order]
        return self.move("TRANSPOSE", [source, integers(order)], shape, {})

    def concatenate(self, parts: Sequence[Tensor], axis: int = 3) -> Tensor:
        """Like the converter, this gives all parts one scale: by requantising, where it must."""
        makers = {tensor: op.name for op in self.operators for tensor in op.outputs}
        read = {tensor for op in self.operators for tensor in op.inputs}
        inputs = [parts[0]]
        for part in parts[1:]:
            if part.scales != parts[0].scales:
                if part in read or makers.get(part) not in ("CONV_2D", "ADD", "MUL"):
                    part = self.unary("QUANTIZE", part)
                part.scales, part.zero_point = parts[0].scales, parts[0].zero_point
            inputs.append(part)
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self.move("CONCATENATION", inputs, shape, {0: ("i", axis)})

    def channels(self, source: Tensor, start: int, end: int) -> Tensor:
        *plane, _ = source.shape
        bounds = [integers([0, 0, 0, start]), integers([*plane, end]), integers([1] * 4)]
        return self.move("STRIDED_SLICE", [source, *bounds], [*plane, end - start], {})

    def resize(self, name: str, source: Tensor, factor: int, half_pixel: bool = False) -> Tensor:
        _, height, width, depth = source.shape
        size = [height * factor, width * factor]
        options: Fields = {3 if name == "RESIZE_BILINEAR" else 1: ("b", half_pixel)}
        return self.move(name, [source, integers(size)], [1, *size, depth], options)
