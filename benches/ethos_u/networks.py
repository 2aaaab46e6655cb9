"""Seeded families of models: single layers, chains, and networks like those that people deploy."""

import random
from collections.abc import Callable

from .layers import Network
from .tflite import Tensor

CHANNELS = [1, 3, 4, 8, 12, 16, 20, 24, 32, 40, 48, 64, 72, 96, 100, 128, 160, 192, 256]
KERNELS = [(1, 1)] * 5 + [(3, 3)] * 6 + [(5, 5), (7, 7), (2, 2), (1, 3), (3, 1), (1, 7), (9, 9)]
POOLS = ["MAX_POOL_2D", "AVERAGE_POOL_2D"]
RESIZES = ["RESIZE_NEAREST_NEIGHBOR", "RESIZE_BILINEAR"]
# Keeps a random convolution's weights to what a microcontroller would hold.
MOST_WEIGHTS = 300_000


def any_map(net: Network) -> Tensor:
    height = net.rng.choice([1, 2, 4, 7, 10, 14, 19, 28, 33, 48, 56])
    width = net.rng.choice([max(height, 3), net.rng.randint(3, 64)])
    return net.map(1, height, width, net.rng.choice(CHANNELS))


def image(net: Network) -> Tensor:
    side = net.rng.choice([32, 64, 64, 96, 96, 128, 160])
    return net.map(1, side, side, net.rng.choice([1, 3, 3]))


def any_conv(net: Network, source: Tensor) -> Tensor:
    rng, (_, height, width, depth) = net.rng, source.shape
    kernel = rng.choice([size for size in KERNELS if size[0] <= height and size[1] <= width])
    stride = rng.choice([1, 1, 1, 1, 2, 2, 3])
    dilation = rng.choice([1] * 7 + [2]) if stride == 1 else 1
    fitting = [count for count in CHANNELS if count * depth * kernel[0] * kernel[1] < MOST_WEIGHTS]
    channels = None if kernel != (1, 1) and rng.random() < 0.4 else rng.choice(fitting)
    activation = rng.choice(["NONE", "RELU", "RELU6"])
    same = dilation > 1 or rng.random() < 0.7
    return net.conv(source, channels, kernel, stride, activation, same, dilation)


def any_operator(net: Network, source: Tensor) -> Tensor:
    rng, (_, height, width, depth) = net.rng, source.shape
    window = (min(rng.randint(2, 5), height), min(rng.randint(2, 5), width))
    other = rng.choice([net.map(*source.shape), net.map(1, 1, 1, depth)])
    choices: list[Callable[[], Tensor]] = [
        lambda: net.pool(rng.choice(POOLS), source, window, rng.randint(1, 2), rng.random() < 0.5),
        lambda: net.pool(rng.choice(POOLS), source, (height, width), 1, same=False),
        lambda: net.binary(rng.choice(["ADD", "SUB", "MUL"]), source, other),
        lambda: net.unary(rng.choice(["LOGISTIC", "TANH", "HARD_SWISH", "LEAKY_RELU"]), source),
        lambda: net.unary(rng.choice(["QUANTIZE", "RELU"]), source),
        lambda: net.unary("SOFTMAX", source),
        lambda: net.mean(source),
        lambda: net.pad(source, rng.randint(0, 2), rng.randint(1, 2), rng.choice([0, 0, 8])),
        lambda: net.concatenate([source, net.conv(source, rng.choice(CHANNELS))]),
        lambda: net.resize(rng.choice(RESIZES), source, rng.choice([2, 2, 4]), rng.random() < 0.5),
        lambda: net.transpose(source, *rng.choice([(0, 2, 1, 3), (0, 3, 1, 2)])),
    ]
    return rng.choice(choices)()


def single(net: Network) -> None:
    any_conv(net, any_map(net))


def chain(net: Network) -> None:
    tensor = any_map(net)
    for _ in range(net.rng.randint(3, 7)):
        tensor = any_conv(net, tensor)


def operator(net: Network) -> None:
    """An operator other than a convolution, alone or between two."""
    source = net.map(1, net.rng.randint(1, 24), net.rng.randint(2, 24), net.rng.choice(CHANNELS))
    if net.rng.random() < 0.3:
        any_operator(net, source)
    else:
        net.conv(any_operator(net, net.conv(source, net.rng.choice(CHANNELS))), 16)


def classify(net: Network, tensor: Tensor) -> None:
    rng, (_, height, width, _) = net.rng, tensor.shape
    if rng.random() < 0.5:
        tensor = net.mean(tensor, keep=False)
    else:
        tensor = net.pool("AVERAGE_POOL_2D", tensor, (height, width), 1, same=False)
    net.unary("SOFTMAX", net.dense(tensor, rng.choice([2, 10, 12, 35, 100, 1000])))


def downsample(net: Network, tensor: Tensor, channels: int | None, kernel: int) -> Tensor:
    """A convolution of stride 2, after an explicit PAD as some converters write it."""
    if net.rng.random() < 0.5:
        return net.conv(tensor, channels, kernel, 2)
    padded = net.pad(tensor, kernel // 2 - net.rng.randint(0, 1), kernel // 2)
    return net.conv(padded, channels, kernel, 2, same=False)


def separable(net: Network) -> None:
    """Like MobileNetV1 and DS-CNN."""
    depth = net.rng.choice([8, 12, 16, 24])
    tensor = downsample(net, image(net), depth, 3)
    for _ in range(net.rng.randint(3, 4)):
        depth *= 2
        tensor = net.conv(downsample(net, tensor, None, 3), depth)
        for _ in range(net.rng.randint(0, 2)):
            tensor = net.conv(net.conv(tensor, None, 3), depth)
    classify(net, tensor)


def inverted(net: Network) -> None:
    """Like MobileNetV2 and V3: inverted residuals, some with squeeze and excitation."""
    rng, modern = net.rng, net.rng.random() < 0.5
    tensor = downsample(net, image(net), rng.choice([8, 16]), 3)
    for depth in sorted(rng.sample([8, 16, 24, 32, 40, 48, 64, 80], 4)):
        for repeat in range(rng.randint(1, 3)):
            wide, kernel = tensor.shape[3] * rng.choice([3, 4, 6]), rng.choice([3, 3, 5])
            inner = net.conv(tensor, wide, activation="NONE" if modern else "RELU6")
            inner = net.unary("HARD_SWISH", inner) if modern else inner
            inner = net.conv(inner, None, kernel) if repeat else downsample(net, inner, None, 3)
            if modern and rng.random() < 0.5:
                gate = net.conv(net.conv(net.mean(inner), wide // 4), wide, activation="NONE")
                inner = net.binary("MUL", inner, net.unary("LOGISTIC", gate))
            inner = net.conv(inner, depth, activation="NONE")
            tensor = net.binary("ADD", tensor, inner) if repeat else inner
    classify(net, net.conv(tensor, rng.choice([128, 320])))


def residual(net: Network) -> None:
    """Like ResNet."""
    rng, depth = net.rng, net.rng.choice([8, 16, 24])
    tensor = net.conv(image(net), depth, rng.choice([3, 5, 7]), rng.randint(1, 2))
    if tensor.shape[1] > 32:
        tensor = net.pool("MAX_POOL_2D", tensor, (3, 3), 2, same=True)
    for stage in range(3):
        for repeat in range(rng.randint(1, 2)):
            stride = 2 if stage and not repeat else 1
            inner = net.conv(tensor, depth << stage, 3, stride)
            inner = net.conv(inner, depth << stage, 3, activation="NONE")
            if stride == 2:
                tensor = net.conv(tensor, depth << stage, 1, 2, "NONE")
            tensor = net.binary("ADD", tensor, inner, "RELU")
    classify(net, tensor)


def plain(net: Network) -> None:
    """Like LeNet and VGG, or a perceptron alone."""
    rng = net.rng
    tensor = net.map(1, rng.randint(20, 50), rng.randint(20, 50), rng.choice([1, 3]))
    if rng.random() < 0.3:
        tensor = net.map(1, rng.randint(16, 700))
    else:
        for depth in sorted(rng.sample([6, 8, 16, 20, 32, 48, 64], 3)):
            tensor = net.conv(tensor, depth, rng.choice([3, 5]))
            tensor = net.pool(rng.choice(POOLS), tensor, (2, 2), 2, same=False)
    for _ in range(rng.randint(1, 4)):
        tensor = net.dense(tensor, rng.choice([16, 50, 64, 84, 128, 256]), "RELU")
    net.unary(rng.choice(["SOFTMAX", "LOGISTIC"]), net.dense(tensor, rng.randint(2, 20)))


def detector(net: Network) -> None:
    """Like YOLO and SSD: split blocks, a feature pyramid and a head on each level."""
    rng, depth = net.rng, net.rng.choice([8, 16])
    style = rng.choice(["RELU6", "LEAKY_RELU", "SILU"])

    def unit(source: Tensor, channels: int, kernel: int, stride: int = 1) -> Tensor:
        made = net.conv(source, channels, kernel, stride, style if style == "RELU6" else "NONE")
        if style == "SILU":
            return net.binary("MUL", made, net.unary("LOGISTIC", made))
        return made if style == "RELU6" else net.unary(style, made)

    tensor, levels = unit(image(net), depth, 3, 2), []
    for stage in range(3):
        half = depth << stage
        tensor = unit(tensor, 2 * half, 3, 2)
        if rng.random() < 0.6:
            right = net.channels(tensor, half, 2 * half)
            mixed = net.binary("ADD", right, unit(right, half, 3))
            tensor = unit(net.concatenate([net.channels(tensor, 0, half), right, mixed]), half, 1)
        levels.append(tensor)
    heads, resize, outputs = [], rng.choice(RESIZES), rng.choice([6, 18, 24])
    for level in reversed(levels):
        if level is not tensor:
            tensor = unit(net.concatenate([net.resize(resize, tensor, 2), level]), 2 * depth, 3)
        head = net.conv(tensor, outputs, activation="NONE")
        heads.append(net.reshape(head, 1, head.shape[1] * head.shape[2], outputs))
    net.unary("LOGISTIC", net.concatenate(heads, axis=1))


def sample(net: Network) -> None:
    """The model in bins/samples: small, with one operator that stays on the CPU."""
    tensor = net.conv(net.map(1, 48, 48, 3), 16, 3, 2)
    inner = net.conv(net.conv(net.conv(tensor, 48), None, 3), 16, activation="NONE")
    tensor = net.pool("MAX_POOL_2D", net.binary("ADD", tensor, inner), (2, 2), 2, same=False)
    tensor = net.conv(net.conv(net.pad(tensor, 0, 1), 32, 3, 2, same=False), 64)
    embedding = net.unary("L2_NORMALIZATION", net.mean(tensor, keep=False))
    net.unary("SOFTMAX", net.dense(embedding, 10))


NETWORKS = [chain, separable, inverted, residual, plain, detector]
FAMILIES = {family.__name__: family for family in [single, operator, *NETWORKS, sample]}


def compose(family: str, seed: str) -> Network:
    """The same network for the same arguments."""
    net = Network(random.Random(f"{family} {seed}"))
    FAMILIES[family](net)
    return net


def model(family: str, seed: str) -> bytes:
    return compose(family, seed).model()
