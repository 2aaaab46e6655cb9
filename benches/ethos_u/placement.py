"""Small models on either side of each rule that decides between the NPU and the CPU."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from .layers import Network, integers
from .tflite import Fields, Tensor

MAP = (1, 8, 8, 16)
# The options of an ARG_MAX with 32-bit results.
INDICES: Fields = {0: ("b", 2)}
# The operators that TensorFlow Lite has for truth values, and for 32-bit numbers.
MOVING = {"RESHAPE", "CONCATENATION", "SLICE", "TRANSPOSE", "TILE", "PAD", "CAST"}
TAKEN = {
    "bool": MOVING | {"LOGICAL_NOT", "LOGICAL_OR", "REDUCE_ANY"},
    "int32": MOVING | {"ABS", "NEG", "ADD", "MUL", "DIV", "MAXIMUM", "SUM", "REDUCE_MAX", "LESS"},
}
Case = Callable[[Network], object]


def typed(kind: str, shape: Sequence[int] = MAP, scaled: bool = True, zero: int = 0) -> Tensor:
    return Tensor(shape, kind, [0.05] if scaled else [], zero)


def alone(
    name: str,
    kind: str = "int8",
    source: Sequence[int] = MAP,
    result: Sequence[int] | None = None,
    *others: Tensor,
    options: Fields | None = None,
    count: int = 1,
    scaled: bool = True,
    gives: str | None = None,
) -> Case:
    """One operator on `count` inputs of the shape `source`, and on `others`."""
    inputs = [typed(kind, source, scaled) for _ in range(count)]
    output = typed(gives or kind, source if result is None else result, scaled)
    return lambda net: net.add(name, [*inputs, *others], output, options or {})


def by_type() -> Iterator[tuple[str, Case]]:
    """Each operator on each type of data, with and without scales."""
    one, zeros = integers([1]), integers([0] * 4)
    margins = integers([0, 0, 1, 1, 1, 1, 0, 0], [4, 2])
    half, size = (1, 4, 8, 16), integers([16, 16])
    for kind, scaled in [
        *((kind, True) for kind in ("int16", "uint8", "int32")),
        *((kind, False) for kind in ("int8", "int32", "bool")),
    ]:
        make = partial(alone, scaled=scaled)
        cases = {
            name: make(name, kind)
            for name in [
                "ABS",
                "NEG",
                "RELU",
                "LOGISTIC",
                "HARD_SWISH",
                "ELU",
                "GELU",
                "EXP",
                "LOG",
                "RSQRT",
                "LOGICAL_NOT",
            ]
        }
        cases |= {
            name: make(name, kind, count=2)
            for name in [
                "ADD",
                "MUL",
                "DIV",
                "MAXIMUM",
                "SQUARED_DIFFERENCE",
                "PRELU",
                "LOGICAL_OR",
            ]
        }
        cases |= {
            name: make(name, kind, MAP, (1, 1, 8, 16), one, options={0: ("b", True)})
            for name in ["SUM", "MEAN", "REDUCE_MAX", "REDUCE_ANY"]
        }
        cases |= {
            name: make(name, kind, MAP, (1, 10, 10, 16), margins) for name in ("PAD", "MIRROR_PAD")
        }
        cases |= {
            "LESS": make("LESS", kind, count=2, gives="bool"),
            "CAST": make("CAST", kind, gives="int16" if kind == "int8" else "int8"),
            "QUANTIZE": make("QUANTIZE", kind, gives="int16" if kind == "int8" else "int8"),
            "RESHAPE": make("RESHAPE", kind, MAP, (64, 16), integers([64, 16])),
            "EXPAND_DIMS": make("EXPAND_DIMS", kind, MAP[1:], MAP, integers([0])),
            "CONCATENATION": make("CONCATENATION", kind, half, MAP, count=2, options={0: ("i", 1)}),
            "SLICE": make("SLICE", kind, MAP, half, zeros, integers(half)),
            "TRANSPOSE": make("TRANSPOSE", kind, MAP, MAP, integers([0, 2, 1, 3])),
            "TILE": make("TILE", kind, half, MAP, integers([1, 2, 1, 1])),
            "REVERSE_V2": make("REVERSE_V2", kind, MAP, MAP, one),
            "RESIZE": make("RESIZE_NEAREST_NEIGHBOR", kind, MAP, (1, 16, 16, 16), size),
            "ARG_MAX": make(
                "ARG_MAX", kind, MAP, MAP[:3], integers([3]), gives="int32", options=INDICES
            ),
            "BATCH_MATMUL": make("BATCH_MATMUL", kind, (2, 8, 8), count=2),
        }
        for name, case in cases.items():
            if name in TAKEN.get(kind, cases.keys() - TAKEN["bool"] | MOVING):
                yield f"{name} {kind}{'' if scaled else ' unscaled'}", case


def strided(steps: Sequence[int], shape: Sequence[int] = MAP) -> Case:
    rank = len(shape)
    result = [math.ceil(size / abs(step)) for size, step in zip(shape, steps, strict=True)]
    bounds = integers([0] * rank), integers([0] * rank), integers(steps)
    options: Fields = {0: ("i", 15), 1: ("i", 15)}
    return alone("STRIDED_SLICE", "int8", shape, result, *bounds, options=options)


def reduced(name: str, shape: Sequence[int], *axes: int) -> Case:
    result = [1 if axis in axes else size for axis, size in enumerate(shape)]
    return alone(name, "int8", shape, result, integers(axes), options={0: ("b", True)})


def transposed(kind: str, shape: Sequence[int], *order: int) -> Case:
    return alone("TRANSPOSE", kind, shape, [shape[axis] for axis in order], integers(order))


def upsampled(
    shape: Sequence[int], kernel: Sequence[int], stride: Sequence[int], same: bool, more: int = 0
) -> Case:
    def case(net: Network) -> None:
        source = net.map(*shape)
        plane = [
            size * step + (0 if same else max(side - step, 0)) + more
            for size, side, step in zip(shape[1:3], kernel, stride, strict=True)
        ]
        weights, bias = net.weights(source, [8, *kernel, shape[3]], 0)
        options: Fields = {0: ("b", not same), 1: ("i", stride[1]), 2: ("i", stride[0])}
        inputs = [integers([1, *plane, 8]), weights, source, bias]
        net.add("TRANSPOSE_CONV", inputs, net.map(1, *plane, 8), options)

    return case


def resized(name: str, plane: Sequence[int], corners: bool = False, half: bool = False) -> Case:
    first = 2 if name == "RESIZE_BILINEAR" else 0
    options: Fields = {first: ("b", corners), first + 1: ("b", half)}
    return alone(name, "int8", MAP, (1, *plane, 16), integers(plane), options=options)


def shape_of(net: Network, source: Tensor, rest: Sequence[int]) -> Tensor:
    """The batch of `source` and then `rest`, as Keras computes it."""
    sizes = net.add("SHAPE", [source], Tensor([len(source.shape)], "int32"), {0: ("b", 2)})
    bounds = [integers([0]), integers([1]), integers([1])]
    batch = net.add("STRIDED_SLICE", [sizes, *bounds], Tensor([], "int32"), {4: ("i", 1)})
    parts = [batch, *(integers([size], []) for size in rest)]
    return net.add("PACK", parts, Tensor([len(parts)], "int32"), {0: ("i", len(parts))})


def computed(name: str, signature: Sequence[int] = (), is_given: bool = False) -> Case:
    """An operator whose output's shape is in a tensor that is not constant."""

    def case(net: Network) -> None:
        source = net.conv(net.map(*MAP), 16)
        rest = [1024] if name == "RESHAPE" else [16, 16, 16]
        shape = Tensor([1 + len(rest)], "int32") if is_given else shape_of(net, source, rest)
        if name == "RESHAPE":
            result = net.move(name, [source, shape], [1, *rest], {})
        elif name == "TRANSPOSE_CONV":
            weights, bias = net.weights(source, [16, 3, 3, 16], 0)
            options: Fields = {1: ("i", 2), 2: ("i", 2)}
            result = net.add(name, [shape, weights, source, bias], net.map(1, *rest), options)
        else:
            bounds = [integers([1]), integers([3]), integers([1])]
            size = net.add("STRIDED_SLICE", [shape, *bounds], Tensor([2], "int32"), {})
            result = net.move(name, [source, size], [1, *rest], {})
        result.signature = signature
        net.unary("TANH", result)

    return case


def dynamic(signature: Sequence[int], batch: int = 1) -> Case:
    def case(net: Network) -> None:
        source = net.map(batch, *MAP[1:])
        source.signature = net.unary("TANH", source).signature = signature

    return case


def dilated(
    channels: int | None,
    block: int,
    pad: int,
    crop: int = 0,
    between: str = "",
    shared: bool = False,
    activation: str = "NONE",
) -> Case:
    """A dilated convolution as TensorFlow writes it, perhaps with an operator in the way."""

    def case(net: Network) -> None:
        side, sizes = (12 + 2 * pad + crop) // block, integers([block, block])
        margins = integers([pad, pad + crop] * 2, [2, 2])
        source = net.map(1, 12, 12, 16)
        shape = [block * block, side, side, 16]
        folded = net.move("SPACE_TO_BATCH_ND", [source, sizes, margins], shape, {})
        made = net.conv(folded, channels, 3, 1, activation, same=False)
        made.shape = [block * block, *made.shape[1:]]
        if shared:
            net.unary("TANH", folded)
        if between:
            made = net.unary(between, made)
        whole = (side - 2) * block - crop
        crops = integers([0, crop] * 2, [2, 2])
        net.move("BATCH_TO_SPACE_ND", [made, sizes, crops], [1, whole, whole, made.shape[3]], {})

    return case


def softmax(shape: Sequence[int], kind: str = "int8", gives: str = "", zero: int = -128) -> Case:
    output = Tensor(shape, gives or kind, [1 / 256], zero)
    return lambda net: net.add("SOFTMAX", [typed(kind, shape)], output, {0: ("f", 1.0)})


def unused(net: Network) -> None:
    """Two operators on constants alone, whose result a third reads."""
    constant = net.weights(net.map(*MAP), MAP, None)[0]
    net.binary("ADD", net.map(*MAP), net.unary("L2_NORMALIZATION", net.unary("TANH", constant)))


def by_setting() -> Iterator[tuple[str, Case]]:
    for steps in [(1, 2, 2, 1), (1, 1, 1, 2), (1, 5, 1, 1), (1, -1, 1, 1), (1, 1, 1, -1)]:
        yield f"slice by {steps}", strided(steps)
    for few in [(2,), (2, 1), (1, 2), (2, 1, 1), (1, 2, 1), (1, 1, 2)]:
        yield f"slice by {few}", strided(few, MAP[-len(few) :])
    yield "slice of a batch", strided((2, 1, 1, 1), (4, 8, 8, 16))
    shapes = [
        MAP,
        (1, 1, 8, 16),
        (2, 8, 8, 16),
        (8, 8, 16),
        (4, 16),
        (1, 4096, 2, 4),
        (1, 5000, 2, 4),
    ]
    for name in ("MEAN", "SUM", "REDUCE_MAX"):
        for shape in shapes:
            for axes in [(0,), (1,), (len(shape) - 1,)]:
                yield f"{name} of {shape} over {axes}", reduced(name, shape, *axes)
    for order in [(0, 1, 3, 2), (0, 3, 1, 2), (0, 3, 2, 1), (0, 2, 3, 1), (1, 0, 2, 3)]:
        for kind, shape in [("int32", MAP), ("int8", (2, 300, 300, 2)), ("int8", (1, 300, 300, 2))]:
            yield f"transpose {kind} {shape} to {order}", transposed(kind, shape, *order)
    for axis in range(4):
        yield (
            f"reverse axis {axis}",
            alone("REVERSE_V2", "int8", (2, 8, 8, 16), None, integers([axis])),
        )
        rest = [*MAP[:axis], *MAP[axis + 1 :]]
        yield (
            f"arg max {axis}",
            alone("ARG_MAX", "int8", MAP, rest, integers([axis]), gives="int32", options=INDICES),
        )
    yield "reverse two axes", alone("REVERSE_V2", "int8", MAP, None, integers([1, 2]))
    for depth in (127, 128):
        yield (
            f"arg max of {depth}",
            alone(
                "ARG_MAX", "int8", (1, depth), (1,), integers([1]), gives="int32", options=INDICES
            ),
        )
    for same in (False, True):
        for stride in [(1, 1), (2, 2), (1, 2), (2, 1), (3, 3)]:
            for shape, kernel in [(MAP, (3, 3)), ((1, 1, 8, 16), (1, 3)), ((1, 8, 1, 16), (3, 1))]:
                yield f"upsample {shape} by {stride} {same}", upsampled(shape, kernel, stride, same)
        yield f"upsample to less {same}", upsampled(MAP, (3, 3), (2, 2), same, -1)
        for side, step in [(4, 4), (5, 4), (3, 5), (9, 2), (16, 16), (16, 1)]:
            title, source = f"{side} by {step} {same}", (1, 16, 16, 8)
            for name in ("MAX_POOL_2D", "AVERAGE_POOL_2D"):
                yield f"{name} {title}", partial(pooled, name, source, side, step, same)
            for channels in (8, None):
                yield (
                    f"conv to {channels} {title}",
                    partial(convolved, channels, source, side, step, same),
                )
    for name in ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"):
        for plane in [(16, 16), (32, 32), (128, 128), (24, 24), (16, 32), (4, 4), (15, 15), (8, 8)]:
            for flags in [(False, False), (True, False), (False, True)]:
                yield f"{name} to {plane} {flags}", resized(name, plane, *flags)
    for name in ("RESHAPE", "TRANSPOSE_CONV", "RESIZE_NEAREST_NEIGHBOR"):
        rank = 2 if name == "RESHAPE" else 4
        yield f"computed {name}", computed(name)
        yield f"given {name}", computed(name, is_given=True)
        yield f"computed dynamic {name}", computed(name, [-1] * rank)
    for signature, batch in [((-1, 8, 8, 16), 1), ((-1, 8, 8, 16), 2), ((1, -1, 8, 16), 1)]:
        yield f"dynamic {signature} {batch}", dynamic(signature, batch)
    for channels in (8, None):
        for block, pad, crop in [(2, 2, 0), (2, 0, 0), (4, 4, 0), (5, 5, 3), (2, 1, 0)]:
            yield f"dilated to {channels} {block} {pad} {crop}", dilated(channels, block, pad, crop)
    yield "dilated with a table", dilated(8, 2, 2, between="TANH")
    yield "dilated and clamped", dilated(8, 2, 2, activation="RELU")
    yield "dilated and shared", dilated(8, 2, 2, shared=True)
    for shape in [(1, 300, 300, 2), (1, 1, 70000, 2), (70000, 2), (1, 70000)]:
        yield f"softmax of {shape}", softmax(shape)
    for kind, gives, zero in [
        ("int8", "int16", -32768),
        ("int8", "int16", 0),
        ("int16", "", 0),
        ("uint8", "", 0),
    ]:
        yield f"softmax {kind} to {gives} {zero}", softmax((1, 10), kind, gives, zero)
    for kind in ("int16", "int32"):
        yield f"{kind} with a zero point", partial(offset, kind)
    for axis, batch, positions in [(0, 0, (5,)), (1, 0, (5,)), (1, 1, (4, 5))]:
        result = [*(4, 8, 16)[:axis], 5, *(4, 8, 16)[axis + 1 :]]
        options: Fields = {0: ("i", axis), 1: ("i", batch)}
        yield (
            f"gather {axis} {batch}",
            alone(
                "GATHER", "int8", (4, 8, 16), result, Tensor(positions, "int32"), options=options
            ),
        )
    for name in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TANH"):
        for end in ("input", "output"):
            yield (
                f"{name} with a scale for each channel of its {end}",
                partial(per_channel, name, end),
            )
    yield "pad by a tensor", alone("PAD", "int8", MAP, None, Tensor([4, 2], "int32"))
    yield "constants alone", unused


def pooled(name: str, shape: Sequence[int], side: int, step: int, same: bool, net: Network) -> None:
    net.pool(name, net.map(*shape), (side, side), step, same)


def convolved(
    channels: int | None, shape: Sequence[int], side: int, step: int, same: bool, net: Network
) -> None:
    net.conv(net.map(*shape), channels, side, step, same=same)


def per_channel(name: str, end: str, net: Network) -> None:
    source = net.map(1, 16) if name == "FULLY_CONNECTED" else net.map(*MAP)
    if name == "TANH":
        result = net.unary(name, source)
    elif name == "FULLY_CONNECTED":
        result = net.dense(source, 16)
    else:
        result = net.conv(source, 16 if name == "CONV_2D" else None, 3)
    tensor = source if end == "input" else result
    tensor.scales, tensor.scaled_axis = (
        [0.05 + it / 1000 for it in range(16)],
        len(tensor.shape) - 1,
    )


def offset(kind: str, net: Network) -> None:
    net.add("ADD", [typed(kind, zero=200), typed(kind)], typed(kind), {})


def models() -> Iterator[tuple[str, bytes]]:
    for title, case in [*by_type(), *by_setting()]:
        net = Network(random.Random(title))
        case(net)
        yield title, net.model()
