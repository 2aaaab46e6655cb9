"""Seeded models of one computing operator each, in the sizes that real networks have."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from .layers import Network, Pair, integers, slide
from .tflite import TYPES, Fields, Operator, Tensor

DEPTHS = [4, 8, 10, 16, 24, 32, 40, 48, 64, 96, 100, 128, 192, 256]
SIDES = [3, 4, 6, 7, 8, 12, 14, 16, 20, 24, 28, 32, 40]
LENGTHS = [5, 8, 16, 20, 25, 32, 49, 50, 64, 99, 128]
ZERO_POINTS = {"int8": -3, "uint8": 125}


def fresh(net: Network, shape: Sequence[int], kind: str = "int8") -> Tensor:
    """A feature map with a scale that suits its type."""
    scale = net.rng.uniform(0.02, 0.08) / (256 if kind == "int16" else 1)
    return Tensor(shape, kind, [scale], ZERO_POINTS.get(kind, 0))


def alike(source: Tensor, shape: Sequence[int]) -> Tensor:
    return Tensor(shape, source.kind, source.scales, source.zero_point)


def filled(net: Network, tensor: Tensor, low: int = 1, high: int = 127) -> Tensor:
    """Makes `tensor` a constant, whose values are from `low` to `high`."""
    tensor.data = net.values.integers(low, high + 1, tensor.shape).astype(tensor.kind).tobytes()
    return tensor


def picture(net: Network, depths: Sequence[int] = DEPTHS) -> list[int]:
    height = net.rng.choice(SIDES)
    return [1, height, net.rng.choice([height, net.rng.choice(SIDES)]), net.rng.choice(depths)]


def any_shape(net: Network) -> list[int]:
    """A picture, a sequence of vectors, one for each head of attention, or a vector."""
    rng = net.rng
    length, depth = rng.choice(LENGTHS), rng.choice(DEPTHS)
    others = [[1, length, depth], [1, rng.randint(2, 4), length, length], [1, 16 * depth]]
    return rng.choice([picture(net), picture(net), picture(net, [1, 2, 3, 17]), *others])


def constants(net: Network, source: Tensor, shape: Sequence[int], axis: int | None) -> list[Tensor]:
    """Weights and biases of the types that go with `source`."""
    weights, bias = net.weights(source, shape, None if source.kind == "uint8" else axis)
    if source.kind == "uint8":
        weights.kind, weights.zero_point = "uint8", 128
        weights.data = (np.frombuffer(weights.data, np.uint8) ^ 128).tobytes()
        filled(net, bias := Tensor([shape[axis or 0]], "int32", bias.scales))
    if source.kind == "int16":
        bias.kind = "int64"
        filled(net, bias)
    return [weights, bias]


def convolve(
    net: Network,
    source: Tensor,
    weights: Sequence[int],
    stride: int = 1,
    dilation: int = 1,
    same: bool = True,
    depthwise: bool = False,
) -> Operator:
    depth = weights[3 if depthwise else 0]
    plane = slide(source, (weights[1], weights[2]), stride, dilation, same)
    options: list[tuple[str, float]] = [("b", not same), ("i", stride), ("i", stride)]
    options += [("i", depth // source.shape[3])] if depthwise else []
    options += [("b", net.rng.randint(0, 1)), ("i", dilation), ("i", dilation)]
    inputs = [source, *constants(net, source, weights, 3 if depthwise else 0)]
    output = fresh(net, [source.shape[0], *plane, depth], source.kind)
    name = "DEPTHWISE_CONV_2D" if depthwise else "CONV_2D"
    net.add(name, inputs, output, dict(enumerate(options)))
    return net.operators[-1]


def convolution(net: Network, kind: str, batch: int = 1) -> None:
    rng, source = net.rng, fresh(net, [batch, *picture(net, [1, 3, *DEPTHS[:-2]])[1:]], kind)
    kernel: Pair = rng.choice([(1, 1), (1, 1), (3, 3), (3, 3), (1, 5), (5, 5)])
    convolve(net, source, [rng.choice(DEPTHS[:-2]), *kernel, source.shape[3]], rng.randint(1, 2))


def depthwise(net: Network, kind: str) -> None:
    rng, source = net.rng, fresh(net, picture(net), kind)
    kernel: Pair = rng.choice([(3, 3), (3, 3), (5, 1), (5, 5)])
    convolve(net, source, [1, *kernel, source.shape[3]], rng.randint(1, 2), depthwise=True)


def multiplied(net: Network) -> None:
    source = fresh(net, picture(net, [1, 2, 3, 4, 8, 16, 32]))
    weights = [1, 3, 3, source.shape[3] * net.rng.choice([2, 2, 4, 8])]
    convolve(net, source, weights, net.rng.randint(1, 2), depthwise=True)


def grouped(net: Network) -> None:
    rng = net.rng
    groups, kernel = rng.choice([2, 2, 3, 4, 8]), rng.choice([1, 3])
    inputs, outputs = rng.choices([4, 8, 12, 16, 24, 32], k=2)
    source = fresh(net, picture(net, [groups * inputs]))
    convolve(net, source, [groups * outputs, kernel, kernel, inputs], rng.choice([1, 1, 2]))


def strided(net: Network) -> None:
    """Like the patches of a vision transformer, or the first layer of AlexNet."""
    rng = net.rng
    stride, side = rng.choice([4, 4, 5, 8, 16]), rng.choice([32, 48, 64, 96])
    source = fresh(net, [1, side, side, rng.choice([1, 3, 3, 8, 16])])
    kernel = stride + rng.choice([0, 0, 3])
    convolve(
        net, source, [rng.choice(DEPTHS[1:9]), kernel, kernel, source.shape[3]], stride, 1, False
    )


def dilated(net: Network, depthwise: bool) -> None:
    rng, side = net.rng, net.rng.choice([16, 20, 28, 33])
    source = fresh(net, [1, side, side, rng.choice(DEPTHS[1:9])])
    weights = [1 if depthwise else rng.choice(DEPTHS[1:9]), 3, 3, source.shape[3]]
    convolve(net, source, weights, 1, rng.choice([3, 4, 6, 8, 12]), depthwise=depthwise)


def convolution_of_maps(net: Network, depthwise: bool) -> None:
    """The correlation of a tracker, whose weights are an input."""
    source, kernel = fresh(net, picture(net, DEPTHS[1:9])), net.rng.choice([1, 1, 3])
    weights = [net.rng.choice(DEPTHS[:6]), kernel, kernel, source.shape[3]]
    if depthwise:
        source.shape, weights = [1, 8, 8, source.shape[3]], [1, 3, 3, source.shape[3]]
    vary(convolve(net, source, weights, depthwise=depthwise).inputs)


def vary(inputs: Sequence[Tensor | None]) -> None:
    """Makes the weights among `inputs` a feature map."""
    _, weights, bias = inputs
    assert weights and bias
    weights.data, weights.scales, bias.scales = b"", weights.scales[:1], bias.scales[:1]


def transposed(net: Network, kind: str) -> None:
    rng, source = net.rng, fresh(net, picture(net, DEPTHS[:9]), kind)
    stride, kernel = rng.choice([(2, 2), (2, 2), (2, 3), (2, 3), (2, 4), (2, 5), (1, 3), (4, 4)])
    same, depth = rng.random() < 0.7, rng.choice([1, 3, *DEPTHS[:9]])
    plane = [side * stride + (0 if same else kernel - stride) for side in source.shape[1:3]]
    weights, bias = constants(net, source, [depth, kernel, kernel, source.shape[3]], 0)
    output = fresh(net, [1, *plane, depth], kind)
    options: Fields = {0: ("b", not same), 1: ("i", stride), 2: ("i", stride)}
    net.add("TRANSPOSE_CONV", [integers(output.shape), weights, source, bias], output, options)


def dense(net: Network, kind: str, rows: Sequence[int], varies: bool = False) -> None:
    rng = net.rng
    count, depth, units = rng.choice(rows), rng.choice([*DEPTHS, 640]), rng.choice(DEPTHS)
    source = fresh(net, [count, depth], kind)
    inputs = [source, *constants(net, source, [units, depth], None)]
    if varies:
        vary(inputs)
    net.add("FULLY_CONNECTED", inputs, fresh(net, [count, units], kind), {})


def product(net: Network, kind: str, is_constant: bool = False) -> None:
    """The two products of attention."""
    rng = net.rng
    heads, length, depth = rng.choice([1, 1, 2, 4]), rng.choice(LENGTHS), rng.choice(DEPTHS[1:9])
    inner, columns = rng.choice([(depth, length), (length, depth)])
    turned = [rng.random() < 0.15, rng.random() < 0.4]
    left, right = (
        fresh(net, [heads, *(sides[::-1] if turn else sides)], kind)
        for sides, turn in zip([[length, inner], [inner, columns]], turned, strict=True)
    )
    if is_constant:
        right.shape, right.zero_point = right.shape[rng.randint(0, 1) :], 0
        filled(net, right, -127)
    options: Fields = {0: ("b", turned[0]), 1: ("b", turned[1])}
    net.add("BATCH_MATMUL", [left, right], fresh(net, [heads, length, columns], kind), options)


def lstm(net: Network, time_major: bool) -> None:
    rng = net.rng
    batch, steps = rng.choice([1, 1, 1, 2, 4]), rng.choice([1, 2, 5, 10, 16, 28])
    depth, units = rng.choice([6, 13, 28, 40, 64, 128, 257]), rng.choice([8, 16, 20, 32, 64, 128])
    outer = [steps, batch] if time_major else [batch, steps]
    source, output = fresh(net, [*outer, depth]), fresh(net, [*outer, units])
    forward = [net.weights(source, [units, depth], None) for _ in range(4)]
    recurrent = [net.weights(output, [units, units], None)[0] for _ in range(4)]
    hidden, cell = alike(output, [batch, units]), Tensor([batch, units], "int16", [2**-11])
    hidden.is_variable = cell.is_variable = True
    inputs: list[Tensor | None] = [source, *(weights for weights, _ in forward), *recurrent]
    inputs += [None] * 3
    inputs += [*(bias for _, bias in forward), None, None, hidden, cell]
    inputs += [None] * 4
    inner = [*(Tensor([0], "float32") for _ in range(4)), alike(output, [0])]
    options: Fields = {0: ("b", 4), 1: ("f", rng.choice([0, 10])), 3: ("b", time_major)}
    net.operators.append(Operator("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [output], options, inner))


def pool(net: Network, name: str, kind: str) -> None:
    rng, source = net.rng, fresh(net, picture(net), kind)
    _, height, width, depth = source.shape
    choices = [(2, 2, False), (3, 2, True), (3, 1, True), (5, 1, True), (4, 4, False)]
    side, stride, same = rng.choice([*choices, (max(SIDES), 1, False)])
    kernel = (side, side) if same else (min(side, height), min(side, width))
    options: Fields = {0: ("b", not same), 1: ("i", stride), 2: ("i", stride)}
    options |= {3: ("i", kernel[1]), 4: ("i", kernel[0])}
    shape = [1, *slide(source, kernel, stride, 1, same), depth]
    net.add(name, [source], alike(source, shape), options)


def reduction(net: Network, name: str, kind: str) -> None:
    rng, source = net.rng, fresh(net, any_shape(net), kind)
    last, keep = len(source.shape) - 1, rng.random() < 0.6
    axes = rng.choice([[last], [1], [max(1, last - 1)], *([[1, 2]] if last > 1 else [])])
    shape = [1 if at in axes else size for at, size in enumerate(source.shape)]
    shape = [size for at, size in enumerate(shape) if keep or at not in axes]
    output = fresh(net, shape, kind) if name in ("SUM", "MEAN") else alike(source, shape)
    net.add(name, [source, integers(axes)], output, {0: ("b", keep)})


def arg_max(net: Network) -> None:
    shapes = [picture(net, [2, 3, 8, 19, 21, 80]), [1, net.rng.choice([10, 12, 100, 1000])]]
    source = fresh(net, net.rng.choice([*shapes, any_shape(net)]))
    output = Tensor(source.shape[:-1], net.rng.choice(["int32", "int64"]))
    inputs = [source, integers([len(source.shape) - 1], [])]
    net.add("ARG_MAX", inputs, output, {0: ("b", TYPES[output.kind])})


def softmax(net: Network, kind: str) -> None:
    rng = net.rng
    classes = [1, rng.choice([2, 10, 12, 35, 1000])]
    anchors = [1, rng.choice([500, 1118, 1917, 3000]), rng.choice([2, 3, 21, 91])]
    shape = rng.choice([classes, anchors, any_shape(net), any_shape(net)])
    scale, zero_point = (2**-15, 0) if kind == "int16" else (2**-8, -128 * (kind == "int8"))
    output = Tensor(shape, kind, [scale], zero_point)
    net.add("SOFTMAX", [fresh(net, shape, kind)], output, {0: ("f", 1.0)})


def unary(net: Network, name: str, kind: str, made: str | None = None) -> None:
    source = fresh(net, any_shape(net), kind)
    output = fresh(net, source.shape, made or kind)
    options: Fields = {0: ("f", net.rng.choice([0.01, 0.1, 0.3]))} if name == "LEAKY_RELU" else {}
    if name in ("LOGISTIC", "TANH") and kind == "int16":
        output.scales = [2**-15]
    if name in ("RSQRT", "LOG") and kind == "int8":
        source.zero_point = -128
    net.add(name, [source], output, options)


def operands(net: Network, kind: str) -> list[Tensor]:
    """A map, and one of its shape or one that is broadcast to it, which may be a constant."""
    rng, shape = net.rng, any_shape(net)
    ones = [1] * (len(shape) - 1)
    other = rng.choice([shape, shape, [*ones, shape[-1]], [*shape[:-1], 1], [*ones, 1]])
    left, right = fresh(net, shape, kind), fresh(net, other, kind)
    if math.prod(other) <= shape[-1] and rng.random() < 0.5:
        filled(net, right, high=1 if kind == "bool" else 127)
    return [left, right] if rng.random() < 0.8 else [right, left]


def binary(net: Network, name: str, kind: str, made: str | None = None) -> None:
    left, right = operands(net, kind)
    output = fresh(net, [*map(max, left.shape, right.shape)], made or kind)
    if name in ("MAXIMUM", "MINIMUM"):
        right.scales = output.scales = left.scales
    if name == "DIV":
        left.scales = right.scales = output.scales = [1.0]
    net.add(name, [left, right], output, {})


def select(net: Network, name: str) -> None:
    shape = any_shape(net)
    value = fresh(net, shape)
    inputs = [Tensor(shape, "bool"), value, alike(value, shape)]
    net.add(name, inputs, alike(value, shape), {})


def prelu(net: Network, kind: str) -> None:
    """The slopes are below 1, of either sign, or in 8 bits all the same."""
    rng, source = net.rng, fresh(net, picture(net), kind)
    slopes = Tensor([1, 1, source.shape[3]], kind, [rng.choice([0.004, 0.004, 0.02])])
    top = np.iinfo(kind).max
    slopes.scales = [slopes.scales[0] * 127 / top]
    ranges = [(1, top), (-top, top), (-top, top), *([(60, 60)] if kind == "int8" else [])]
    filled(net, slopes, *rng.choice(ranges))
    net.add("PRELU", [source, slopes], fresh(net, source.shape, kind), {})


def fused(net: Network) -> None:
    """Elementwise operators after a convolution, which the NPU may apply as it goes."""
    rng = net.rng
    first = tensor = net.conv(net.map(*picture(net)), rng.choice(DEPTHS), 1, 1, "NONE")
    for _ in range(rng.randint(1, 4)):
        if rng.random() < 0.5:
            names = ["LOGISTIC", "HARD_SWISH", "LEAKY_RELU", "RELU", "QUANTIZE"]
            tensor = net.unary(rng.choice(names), tensor)
        else:
            offsets = filled(net, net.map(1, 1, 1, tensor.shape[3]))
            other = rng.choice([first, offsets, net.map(*tensor.shape)])
            name, activation = rng.choice(["ADD", "MUL"]), rng.choice(["NONE", "NONE", "RELU"])
            tensor = net.binary(name, tensor, other, activation)


def typed(
    name: str, compose: Callable[..., None], kinds: Sequence[str] = ("int8", "int16")
) -> dict[str, Callable[[Network], None]]:
    """A family for each type. The first has no suffix."""
    titles = [name, *(f"{name} {kind}" for kind in kinds[1:])]
    return {title: partial(compose, kind=kind) for title, kind in zip(titles, kinds, strict=True)}


def named(
    names: str, compose: Callable[..., None], *kinds: str, **options: str
) -> dict[str, Callable[[Network], None]]:
    """The families of operators that are composed alike."""
    families = [typed(it, partial(compose, name=it, **options), kinds) for it in names.split()]
    return {title: family for group in families for title, family in group.items()}


FAMILIES: dict[str, Callable[[Network], None]] = {
    **typed("CONV_2D", convolution, ["int8", "uint8", "int16"]),
    "CONV_2D batched": partial(convolution, kind="int8", batch=3),
    "CONV_2D grouped": grouped,
    "CONV_2D strided": strided,
    "CONV_2D dilated": partial(dilated, depthwise=False),
    "CONV_2D varying": partial(convolution_of_maps, depthwise=False),
    **typed("DEPTHWISE_CONV_2D", depthwise),
    "DEPTHWISE_CONV_2D multiplied": multiplied,
    "DEPTHWISE_CONV_2D dilated": partial(dilated, depthwise=True),
    "DEPTHWISE_CONV_2D varying": partial(convolution_of_maps, depthwise=True),
    **typed("TRANSPOSE_CONV", transposed),
    **typed("FULLY_CONNECTED", partial(dense, rows=[1, 1, 2, 4, *LENGTHS])),
    "FULLY_CONNECTED varying": partial(dense, kind="int8", rows=[1, *LENGTHS], varies=True),
    **typed("BATCH_MATMUL", product),
    "BATCH_MATMUL constant": partial(product, kind="int8", is_constant=True),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": partial(lstm, time_major=False),
    "UNIDIRECTIONAL_SEQUENCE_LSTM time-major": partial(lstm, time_major=True),
    **named("MAX_POOL_2D AVERAGE_POOL_2D", pool, "int8", "int16"),
    **named("MEAN SUM REDUCE_MAX", reduction, "int8", "int16"),
    **named("REDUCE_MIN", reduction, "int8"),
    **named("REDUCE_ALL REDUCE_ANY", reduction, "bool"),
    "ARG_MAX": arg_max,
    **typed("SOFTMAX", softmax, ["int8", "uint8", "int16"]),
    **typed("PRELU", prelu),
    **named("LOGISTIC TANH EXP LOG RSQRT LEAKY_RELU ABS NEG RELU QUANTIZE", unary, "int8", "int16"),
    **named("HARD_SWISH GELU ELU RELU6 RELU_0_TO_1 RELU_N1_TO_1", unary, "int8"),
    "QUANTIZE widening": partial(unary, name="QUANTIZE", kind="int8", made="int16"),
    "QUANTIZE unsigned": partial(unary, name="QUANTIZE", kind="uint8", made="int8"),
    **named("CAST", unary, "int8", "bool", made="int32"),
    **named("LOGICAL_NOT", unary, "bool"),
    **named("ADD MUL", binary, "int8", "int16", "int32"),
    **named("SUB MAXIMUM SQUARED_DIFFERENCE", binary, "int8", "int16"),
    **named("MINIMUM", binary, "int8"),
    **named("DIV", binary, "int32"),
    **named("EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL", binary, "int8", made="bool"),
    **named("LOGICAL_AND LOGICAL_OR", binary, "bool"),
    "SELECT": partial(select, name="SELECT"),
    "SELECT_V2": partial(select, name="SELECT_V2"),
    "CONV_2D fused": fused,
}
