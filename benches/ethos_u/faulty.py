"""Small models of random sizes, each with one thing that `npu-config advise` should find."""

import random
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from . import placement
from .layers import Network, integers, like
from .tflite import Fields, Tensor


@dataclass(frozen=True)
class Fault:
    # The code of the advice, and a part of its message.
    code: str
    words: str
    compose: Callable[[Network], object]
    # Only NPUs of this family have the fault, if it is not common to all.
    family: str = ""
    optimise: str = "Performance"
    arena_cache_size: int | None = None


def stem(net: Network, channels: int = 0, sides: Sequence[int] = (16, 24, 32, 48)) -> Tensor:
    side = net.rng.choice(sides)
    return net.conv(net.map(1, side, side, 8), channels or net.rng.choice([16, 24, 32]), 3)


def between(middle: Callable[[Network, Tensor], Tensor], channels: int = 0) -> placement.Case:
    return lambda net: net.conv(middle(net, stem(net, channels)), 16)


def converted(kind: str) -> placement.Case:
    def case(net: Network) -> None:
        side, scales = net.rng.choice([48, 64, 96]), [] if kind == "float32" else [0.05]
        image = net.add(
            "QUANTIZE", [Tensor([1, side, side, 3], kind, scales)], net.map(1, side, side, 3), {}
        )
        result = net.conv(net.conv(image, 8, 3, 2), 8)
        net.add(
            "QUANTIZE" if scales else "DEQUANTIZE", [result], Tensor(result.shape, kind, scales), {}
        )

    return case


def in_float(net: Network) -> None:
    first = stem(net)
    net.binary("ADD", first, net.conv(net.conv(first, None, 3), first.shape[3]))
    for tensor in {it for op in net.operators for it in [*op.inputs, *op.outputs] if it}:
        count = len(tensor.data) // (4 if tensor.kind == "int32" else 1)
        tensor.data = struct.pack(f"<{count}f", *net.values.normal(0, 0.1, count))
        tensor.kind, tensor.scales = "float32", []


def float_island(net: Network, source: Tensor) -> Tensor:
    wide = net.add("DEQUANTIZE", [source], Tensor(source.shape, "float32"), {})
    wide = net.add("TANH", [wide], Tensor(source.shape, "float32"), {})
    return net.add("QUANTIZE", [wide], net.map(*source.shape), {})


def shortcut(net: Network, source: Tensor) -> Tensor:
    """As in BlazeFace."""
    padded = net.pad(source, 0, 0, 8)
    return net.binary("ADD", padded, net.conv(net.conv(source, None, 3), padded.shape[3]))


def mirrored(net: Network, source: Tensor) -> Tensor:
    padded = net.pad(source, 1, 1)
    net.operators[-1].name = "MIRROR_PAD"
    return net.conv(padded, None, 3, same=False)


def pooled(name: str, before: int) -> placement.Case:
    return between(lambda net, it: net.pool(name, net.pad(it, before, 1), (3, 3), 2, same=False))


def channels_first(net: Network) -> None:
    side = net.rng.choice([32, 48, 64])
    image = net.transpose(net.map(1, 16, side, side), 0, 2, 3, 1)
    net.transpose(net.conv(image, 16), 0, 3, 1, 2)


def shuffle(net: Network, source: Tensor) -> Tensor:
    *plane, depth = source.shape
    split = net.transpose(net.reshape(source, *plane, 2, depth // 2), 0, 1, 2, 4, 3)
    return net.reshape(split, *source.shape)


def shuffle_planes(net: Network, source: Tensor) -> Tensor:
    """As PyTorch writes it, with the channels first."""
    _, height, width, depth = source.shape
    planes = net.reshape(net.transpose(source, 0, 3, 1, 2), 2, depth // 2, height * width)
    planes = net.reshape(net.transpose(planes, 1, 0, 2), 1, depth, height, width)
    return net.transpose(planes, 0, 2, 3, 1)


def five_axes(net: Network, source: Tensor) -> Tensor:
    _, height, width, depth = source.shape
    moved = net.transpose(net.reshape(source, 1, height, width, 2, depth // 2), 0, 3, 1, 2, 4)
    result = net.reshape(moved, 1, 2 * height * width, depth // 2)
    return net.reshape(net.unary("SOFTMAX", result), *source.shape)


def expanding(net: Network) -> None:
    net.conv(net.conv(stem(net, 96, [24, 28]), 96, 3), 8)


def sloped(net: Network, source: Tensor) -> Tensor:
    net.operators[-1].options[3] = ("b", 0)
    slopes = net.weights(source, [1, 1, source.shape[3]], None)[0]
    return net.add("PRELU", [source, slopes], net.map(*source.shape), {})


def blocks(name: str) -> placement.Case:
    def middle(net: Network, source: Tensor) -> Tensor:
        _, side, _, depth = source.shape
        is_deeper = name == "SPACE_TO_DEPTH"
        side, depth = (side // 2, 4 * depth) if is_deeper else (2 * side, depth // 4)
        return net.move(name, [source], [1, side, side, depth], {0: ("i", 2)})

    return between(middle)


def gathered(axis: int, positions: Sequence[int]) -> placement.Case:
    def middle(net: Network, source: Tensor) -> Tensor:
        shape = [len(positions) if it == axis else size for it, size in enumerate(source.shape)]
        return net.move("GATHER", [source, integers(positions)], shape, {0: ("i", axis)})

    return between(middle)


def with_state(net: Network) -> None:
    source = stem(net)
    handle = net.add("VAR_HANDLE", [], Tensor([], "resource"), {1: "state"})
    total = net.binary(
        "ADD", source, net.add("READ_VARIABLE", [handle], like(source, source.shape), {})
    )
    net.conv(total, 16)
    net.operators.append(
        replace(net.operators[-1], name="ASSIGN_VARIABLE", inputs=[handle, total], outputs=[])
    )


def spoilt(change: Callable[[list[Tensor]], object]) -> placement.Case:
    """A convolution, after `change` to its data, weights and biases."""

    def case(net: Network) -> None:
        stem(net)
        change([it for it in net.operators[0].inputs if it])

    return case


def wide_weights(inputs: list[Tensor]) -> None:
    inputs[1].kind, inputs[1].data = "int16", inputs[1].data * 2


def unary(name: str) -> placement.Case:
    return between(lambda net, it: net.unary(name, it))


def divided(is_constant: bool) -> placement.Case:
    def middle(net: Network, source: Tensor) -> Tensor:
        constant = net.weights(source, source.shape[3:], None)[0]
        return net.binary("DIV", source, constant if is_constant else net.unary("LOGISTIC", source))

    return between(middle)


def cpu(words: str, compose: placement.Case, family: str = "") -> Fault:
    return Fault("cpu-operator", words, compose, family)


WIDE, NEAREST, BILINEAR = (1, 32, 32, 16), "RESIZE_NEAREST_NEIGHBOR", "RESIZE_BILINEAR"
SECOND_AXIS: Fields = {0: ("i", 1)}
FAULTS = [
    Fault("float-io", "int8", converted("float32")),
    Fault("integer-io", "int8", converted("uint8")),
    Fault("pad", "more filters", between(lambda net, it: net.pad(it, 0, 0, 4)), "u55"),
    Fault("pad", "identity matrix", between(shortcut), "u55"),
    Fault("pad", "own padding", between(lambda net, it: net.conv(net.pad(it, 1, 1), None, 5))),
    Fault("pad", "DEPTHWISE_CONV_2D", pooled("AVERAGE_POOL_2D", 1)),
    Fault("pad", "same amounts", pooled("MAX_POOL_2D", 0)),
    Fault("pad", "windows shift", pooled("MAX_POOL_2D", 1)),
    Fault("pad", "mirror", between(mirrored)),
    Fault("pad", "smaller", between(lambda net, it: net.unary("TANH", net.pad(it, 2, 2)))),
    Fault("transpose", "inputs and outputs", channels_first),
    Fault(
        "transpose",
        "undone",
        between(
            lambda net, it: net.transpose(
                net.unary("TANH", net.transpose(it, 0, 3, 1, 2)), 0, 2, 3, 1
            )
        ),
        "u55",
    ),
    Fault(
        "transpose",
        "columns",
        lambda net: net.dense(net.transpose(stem(net, sides=[16, 24, 32]), 0, 3, 1, 2), 2),
        "u55",
    ),
    Fault("transpose", "next convolutions", between(shuffle), "u55"),
    Fault(
        "transpose",
        "1x1 CONV_2D",
        between(lambda net, it: net.conv(shuffle_planes(net, it), None, 3)),
        "u55",
    ),
    Fault("transpose", "neighbours", between(five_axes), "u55"),
    Fault("transpose", "one order", between(lambda net, it: net.transpose(it, 0, 2, 1, 3)), "u55"),
    Fault("activation", "LEAKY_RELU", between(sloped)),
    Fault("channels", "Prune to 32", between(lambda net, it: net.conv(it, None, 3), 33)),
    Fault(
        "channels",
        "Prune to 16",
        between(lambda net, it: net.binary("ADD", it, net.conv(it, 18, 3)), 18),
    ),
    Fault("peak-tensor", "48 channels", between(lambda net, it: net.conv(it, None, 3), 96), "u55"),
    Fault("peak-tensor", "softmax", lambda net: net.unary("SOFTMAX", stem(net)), "u55"),
    Fault(
        "peak-tensor",
        "softmax",
        lambda net: net.unary("SOFTMAX", net.reshape(stem(net, 16, [32]), 1, 1024, 16)),
        "u85",
    ),
    Fault("peak-tensor", "shrinks every map", lambda net: stem(net, 16), "u55"),
    Fault("more-sram", "Performance", expanding, "u55", "Size"),
    Fault("more-sram", "--arena-cache-size", expanding, "u55", arena_cache_size=1 << 16),
    Fault("less-sram", "Size", expanding),
    Fault("memory-mode", "Sram_Only", lambda net: net.dense(net.map(1, 512), 64), "u55"),
    Fault("next-npu", "twice the MACs", expanding, "u55"),
    cpu("Quantise these", in_float),
    cpu("Quantise these", between(float_island)),
    cpu("fixed size", placement.dynamic((1, -1, 8, 16))),
    cpu("zero point of 0", lambda net: placement.offset("int32", net)),
    cpu("a scale and a zero point", placement.alone("ADD", "int8", WIDE, count=2, scaled=False)),
    cpu("one scale for each tensor", partial(placement.per_channel, "CONV_2D", "output")),
    cpu("weights to int8", spoilt(wide_weights)),
    cpu("into constants", spoilt(lambda inputs: setattr(inputs[2], "data", b""))),
    cpu("in int16", placement.alone("MAXIMUM", "int32", WIDE, count=2), "u55"),
    cpu("takes int8", placement.alone("GELU", "int16", WIDE)),
    cpu("takes int8", placement.alone("BATCH_MATMUL", "int16", (2, 32, 32), count=2), "u55"),
    cpu(
        "scale of the output",
        between(
            lambda net, it: net.add("MAXIMUM", [it, net.conv(it, None, 3)], net.map(*it.shape), {})
        ),
    ),
    cpu("external state", with_state, "u55"),
    cpu("dilated", placement.dilated(8, 2, 2, activation="RELU")),
    cpu("kernel and stride are the block", blocks("SPACE_TO_DEPTH")),
    cpu("middle two axes", blocks("DEPTH_TO_SPACE")),
    cpu("RSQRT(SUM", unary("L2_NORMALIZATION")),
    cpu("with itself", unary("SQUARE")),
    cpu("x * RSQRT(x)", unary("SQRT")),
    cpu("SOFTMAX and a LOG", unary("LOG_SOFTMAX")),
    cpu("chain of ADDs", placement.alone("ADD_N", "int8", WIDE, count=3)),
    cpu(
        "NEG and",
        placement.alone(
            "ARG_MIN",
            "int8",
            WIDE,
            WIDE[:3],
            integers([3]),
            gives="int32",
            options=placement.INDICES,
        ),
    ),
    cpu("as a TILE", placement.alone("BROADCAST_TO", "int8", (32, 16), WIDE, integers(WIDE))),
    cpu("reciprocal", divided(True), "u55"),
    cpu("twice by its RSQRT", divided(False), "u55"),
    cpu("as a QUANTIZE", placement.alone("CAST", "int8", WIDE, gives="int16"), "u55"),
    cpu("one position", gathered(1, [3]), "u55"),
    cpu("order the channels", gathered(3, range(0, 16, 2))),
    cpu("order the channels", placement.strided((1, 1, 1, -1), WIDE), "u55"),
    cpu("order the channels", placement.strided((1, 1, 1, 2), WIDE)),
    cpu("for each", gathered(2, [5, 1, 7]), "u55"),
    cpu(
        "comes first",
        placement.alone(
            "GATHER", "int8", (4, 8, 16), (4, 5, 16), Tensor([5], "int32"), options=SECOND_AXIS
        ),
        "u85",
    ),
    cpu("REVERSE_V2", placement.strided((1, -1, 1, 1), WIDE), "u85"),
    cpu("neighbours", placement.transposed("int32", WIDE, 0, 3, 1, 2), "u55"),
    cpu(
        "Pool twice",
        lambda net: net.pool("MAX_POOL_2D", net.map(1, 300, 4, 16), (300, 4), 1, same=False),
    ),
    cpu("8x8", between(lambda net, it: net.pool("AVERAGE_POOL_2D", it, (9, 9), 2, same=True))),
    cpu("stride", between(lambda net, it: net.conv(it, 16, 7, 4)), "u55"),
    cpu("divides this one", between(lambda net, it: net.conv(it, None, 5, 4)), "u55"),
    cpu("within a stride", placement.upsampled((1, 16, 16, 16), (4, 4), (4, 4), same=True), "u55"),
    cpu("Enlarge", placement.upsampled((1, 16, 16, 16), (5, 5), (3, 3), same=False), "u55"),
    cpu("whole output", placement.upsampled((1, 16, 16, 16), (3, 3), (2, 2), True, -1)),
    cpu("align_corners off", placement.resized(BILINEAR, (16, 16), True, True), "u85"),
    cpu("remove it", between(lambda net, it: net.resize(BILINEAR, it, 1, half_pixel=True)), "u55"),
    cpu("TILE", between(lambda net, it: net.resize(NEAREST, it, 3)), "u55"),
    cpu("Resize by 2", between(lambda net, it: net.resize(BILINEAR, it, 3))),
    cpu("65,536 rows", placement.softmax((1, 300, 300, 2))),
    cpu("to one channel", placement.reduced("MEAN", WIDE, 3)),
    cpu("4,096", placement.reduced("MEAN", (2, 16, 16, 16), 1, 2)),
    cpu("4,096", placement.reduced("MEAN", (1, 5000, 2, 4), 1)),
    cpu(
        "comes last",
        placement.alone(
            "ARG_MAX",
            "int8",
            WIDE,
            (1, 32, 16),
            integers([1]),
            gives="int32",
            options=placement.INDICES,
        ),
        "u55",
    ),
]


def model(fault: Fault, seed: str) -> bytes:
    net = Network(random.Random(f"{fault.code} {fault.words} {seed}"))
    fault.compose(net)
    return net.model()
