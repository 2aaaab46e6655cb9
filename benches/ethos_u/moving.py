"""Seeded models round each operator that moves data, keeps state or calls a subgraph."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from .layers import Network, integers, like
from .networks import POOLS
from .tflite import Fields, Operator, Subgraph, Tensor

SIDES = [2, 3, 4, 6, 7, 8, 10, 13, 14, 16, 20, 24, 28, 32, 40]
DEPTHS = [1, 2, 3, 4, 8, 12, 16, 16, 24, 32, 32, 40, 48, 58, 64, 96, 128]
LENGTHS = [4, 10, 16, 49, 64, 85, 100, 196, 256, 400]
KINDS = ["int8"] * 7 + ["int16"] * 2 + ["int32"]
ELEMENT_BYTES = {"int8": 1, "int16": 2, "int32": 4}
# How often the operator reads what another has made, and how often another reads its result.
NEIGHBOUR_SHARE = 0.7
# The cost of a smaller tensor is a few cycles of rounding.
LEAST_ELEMENTS = 128
ONLY_ON_U85 = ("REVERSE_V2", "GATHER", "SCATTER_ND")


def any_shape(net: Network, ranks: Sequence[int] = (2, 3, 3, 4, 4, 4, 4, 4, 4, 5)) -> list[int]:
    """Like a matrix, a sequence, a feature map, or a map with its channels in groups."""
    rng = net.rng
    height, depth = rng.choice(SIDES), rng.choice(DEPTHS)
    width = rng.choice([height, height, rng.choice(SIDES)])
    shape = {
        2: [rng.choice([1, *LENGTHS]), max(depth, 4)],
        3: [1, rng.choice(LENGTHS), depth],
        4: [rng.choice([1] * 11 + [2]), height, width, depth],
        5: [1, height, width, rng.randint(2, 4), min(depth, 32)],
    }[rng.choice(ranks)]
    return shape if math.prod(shape) >= LEAST_ELEMENTS else any_shape(net, ranks)


def fresh(net: Network, shape: Sequence[int], kind: str) -> Tensor:
    tensor = net.map(*shape)
    if kind != "int8":
        tensor.kind, tensor.zero_point = kind, 0
    return tensor


def scalar_like(source: Tensor) -> Tensor:
    scalar = like(source, [1])
    scalar.data = (5).to_bytes(ELEMENT_BYTES[source.kind], "little")
    return scalar


def is_image(tensor: Tensor) -> bool:
    return tensor.kind == "int8" and len(tensor.shape) == 4 and tensor.shape[0] == 1


def made(net: Network, shape: Sequence[int], kind: str | None = None) -> Tensor:
    """An input of the network, or the result of a cheap operator."""
    tensor = fresh(net, shape, kind or net.rng.choice(KINDS))
    if net.rng.random() > NEIGHBOUR_SHARE:
        return tensor
    if is_image(tensor) and net.rng.random() < 0.7:
        return net.conv(net.map(*shape[:3], 8), shape[3])
    return net.add("ADD", [like(tensor, shape), like(tensor, shape)], tensor, {})


def use(net: Network, *tensors: Tensor) -> None:
    """Leaves each as an output of the network, or has a cheap operator read it."""
    for tensor in tensors:
        # Vela reports no memory for a model that stays on the CPU, as some would on their own.
        may_be_alone = len(net.operators) > 1 or (
            tensor.kind != "int32" and all(it.name not in ONLY_ON_U85 for it in net.operators)
        )
        if net.rng.random() > NEIGHBOUR_SHARE and may_be_alone:
            continue
        if is_image(tensor) and net.rng.random() < 0.7:
            net.conv(tensor, 8)
        else:
            net.move("ADD", [tensor, scalar_like(tensor)], tensor.shape, {})


def changed(shape: Sequence[int], axis: int, size: int) -> list[int]:
    return [*shape[:axis], size, *shape[axis + 1 :]]


def any_axis(net: Network, shape: Sequence[int]) -> int:
    """Most often the last, and no axis of one element unless all are."""
    axes = [axis for axis, size in enumerate(shape) if size > 1] or [0]
    return net.rng.choice([*axes, axes[-1]])


def reshape(net: Network) -> None:
    source = made(net, any_shape(net))
    count, depth = math.prod(source.shape), source.shape[-1]
    part = net.rng.choice([size for size in range(1, 9) if depth % size == 0])
    rows = count // depth
    shapes = [[1, count], [1, rows, depth], [1, rows, 1, depth], [1, rows, part, depth // part]]
    use(net, net.reshape(source, *net.rng.choice(shapes)))


def squeeze(net: Network) -> None:
    shape = any_shape(net, [2, 3, 3])
    axis = net.rng.randint(1, len(shape))
    source = made(net, [*shape[:axis], 1, *shape[axis:]])
    use(net, net.move("SQUEEZE", [source], [size for size in shape if size > 1], {}))


def expand_dims(net: Network) -> None:
    source = made(net, any_shape(net, [2, 3, 3, 4]))
    axis = net.rng.randint(0, len(source.shape))
    shape = [*source.shape[:axis], 1, *source.shape[axis:]]
    use(net, net.move("EXPAND_DIMS", [source, integers([axis], [])], shape, {}))


def parts_of(net: Network, shapes: Sequence[Sequence[int]], rescaled: bool) -> list[Tensor]:
    """Tensors of one type, some of which have another reader too."""
    kind = net.rng.choice(["int8", "int8", "int16"] if rescaled else KINDS)
    parts = [made(net, shape, kind) for shape in shapes]
    for part in parts:
        part.scales = part.scales if rescaled else parts[0].scales
        if net.rng.random() < 0.2:
            use(net, part)
    return parts


def concatenation(net: Network, rescaled: bool = False) -> None:
    shape = any_shape(net)
    axis = any_axis(net, shape)
    others = DEPTHS if axis == len(shape) - 1 else SIDES[:6]
    sizes = [net.rng.choice([shape[axis], net.rng.choice(others)]) for _ in range(4)]
    sizes = sizes[: net.rng.choice([2, 2, 3, 4])]
    parts = parts_of(net, [changed(shape, axis, size) for size in sizes], rescaled)
    use(net, net.move("CONCATENATION", parts, changed(shape, axis, sum(sizes)), {0: ("i", axis)}))


def pack(net: Network) -> None:
    shape, count = any_shape(net, [2, 3, 3, 4]), net.rng.randint(2, 4)
    axis = net.rng.randint(0, len(shape))
    parts = parts_of(net, [shape] * count, rescaled=False)
    options: Fields = {0: ("i", count), 1: ("i", axis)}
    use(net, net.move("PACK", parts, [*shape[:axis], count, *shape[axis:]], options))


def any_box(net: Network, shape: Sequence[int]) -> tuple[list[int], list[int]]:
    """The start and the size of a part that is cut along one or two axes."""
    start, size = [0] * len(shape), list(shape)
    for axis in {any_axis(net, shape) for _ in range(net.rng.choice([1, 1, 2]))}:
        size[axis] = max(net.rng.choice([shape[axis] // 2, net.rng.randrange(shape[axis])]), 1)
        start[axis] = net.rng.choice([0, shape[axis] - size[axis]])
    return start, size


def slice_(net: Network) -> None:
    source = made(net, any_shape(net))
    start, size = any_box(net, source.shape)
    use(net, net.move("SLICE", [source, integers(start), integers(size)], size, {}))


def cut(net: Network, source: Tensor, start: list[int], end: list[int], steps: list[int]) -> Tensor:
    shape = [len(range(*bounds)) for bounds in zip(start, end, steps, strict=True)]
    return net.move("STRIDED_SLICE", [source, *map(integers, [start, end, steps])], shape, {})


def strided_slice(net: Network) -> None:
    source = made(net, any_shape(net))
    start, size = any_box(net, source.shape)
    end = [first + count for first, count in zip(start, size, strict=True)]
    use(net, cut(net, source, start, end, [1] * len(end)))


def slice_with_steps(net: Network) -> None:
    """Every second or third row or column, as in the first layer of a YOLO."""
    source = made(net, any_shape(net, [4]))
    steps = net.rng.choice([[2, 2], [2, 2], [2, 1], [1, 2], [3, 3]])
    start = [0, net.rng.randint(0, 1), net.rng.randint(0, 1), 0]
    use(net, cut(net, source, start, list(source.shape), [1, *steps, 1]))


def split(net: Network) -> None:
    shape, count = any_shape(net), net.rng.choice([2, 2, 3, 4])
    axis = any_axis(net, shape)
    source = made(net, changed(shape, axis, shape[axis] * count))
    parts = [like(source, shape) for _ in range(count)]
    inputs = [integers([axis], []), source]
    net.operators.append(Operator("SPLIT", inputs, parts, {0: ("i", count)}))
    use(net, *parts)


def split_v(net: Network) -> None:
    shape = any_shape(net)
    axis = any_axis(net, shape)
    sizes = [shape[axis], *net.rng.sample([1, 2, 4, 8, 16], net.rng.randint(1, 2))]
    source = made(net, changed(shape, axis, sum(sizes)))
    parts = [like(source, changed(shape, axis, size)) for size in sizes]
    inputs = [source, integers(sizes), integers([axis], [])]
    net.operators.append(Operator("SPLIT_V", inputs, parts, {0: ("i", len(parts))}))
    use(net, *parts)


def unpack(net: Network) -> None:
    shape, count = any_shape(net, [2, 3, 3, 4]), net.rng.randint(2, 4)
    axis = net.rng.randint(0, len(shape))
    source = made(net, [*shape[:axis], count, *shape[axis:]])
    parts = [like(source, shape) for _ in range(count)]
    net.operators.append(Operator("UNPACK", [source], parts, {0: ("i", count), 1: ("i", axis)}))
    use(net, *parts)


def pad(net: Network, name: str) -> None:
    rng, source = net.rng, made(net, any_shape(net, [2, 3, 4, 4, 4, 4]))
    rank = len(source.shape)
    plane = list(range(1, rank - 1)) or [0]
    amounts, most = [(0, 0)] * rank, rng.choice([1, 1, 2, 3])
    channels = [rank - 1] if source.shape[-1] > 1 else plane
    for axis in rng.choice([plane, plane, plane, channels, [any_axis(net, source.shape)]]):
        after = rng.choice([most, 8, 16]) if axis == rank - 1 else most
        after = min(after, source.shape[axis] - 1) if name == "MIRROR_PAD" else after
        amounts[axis] = (rng.choice([0, after, after]), after)
    inputs = [source, integers([size for pair in amounts for size in pair], [rank, 2])]
    if name == "PADV2":
        inputs.append(scalar_like(source))
    shape = [size + sum(pair) for size, pair in zip(source.shape, amounts, strict=True)]
    options: Fields = {0: ("b", rng.randint(0, 1))} if name == "MIRROR_PAD" else {}
    padded = net.move(name, inputs, shape, options)
    kernel, stride = min(rng.choice([3, 2 * most + 1]), *shape[1:3]), rng.randint(1, 2)
    if not is_image(padded) or rng.random() < 0.5:
        use(net, padded)
    elif rng.random() < 0.6:
        net.conv(padded, rng.choice([8, 8, None]), kernel, stride, same=False)
    else:
        net.pool(rng.choice(POOLS), padded, (kernel, kernel), stride, same=False)


def transpose(net: Network) -> None:
    source = made(net, any_shape(net))
    rank = len(source.shape)
    first = int(rank > 2 and net.rng.random() < 0.85)
    order = list(range(rank))
    while order == sorted(order):
        order[first:] = net.rng.sample(order[first:], rank - first)
    use(net, net.transpose(source, *order))


def reverse(net: Network) -> None:
    source = made(net, any_shape(net, [2, 3, 4, 4]))
    axes = integers([any_axis(net, source.shape)])
    use(net, net.move("REVERSE_V2", [source, axes], source.shape, {}))


def tile(net: Network) -> None:
    shape = any_shape(net, [2, 3, 4, 4])
    times = [1] * len(shape)
    for axis in {any_axis(net, shape) for _ in range(net.rng.randint(1, 2))}:
        times[axis] = net.rng.randint(2, 4)
        if net.rng.random() < 0.3:
            shape[axis], times[axis] = 1, min(shape[axis], 16)
    tiled = [size * count for size, count in zip(shape, times, strict=True)]
    use(net, net.move("TILE", [made(net, shape), integers(times)], tiled, {}))


def gather(net: Network) -> None:
    """Rows of an embedding table, or of a map, by indices that are constant or an input."""
    rng, batch = net.rng, [net.rng.randint(1, 3)] * net.rng.choice([0, 0, 1])
    rows, depth, count = rng.choice(LENGTHS), rng.choice(DEPTHS[4:]), rng.choice([1, *LENGTHS[:6]])
    if rng.random() < 0.5:
        table = fresh(net, [*batch, rows, depth], rng.choice(KINDS))
        table.data = rng.randbytes(math.prod(table.shape) * ELEMENT_BYTES[table.kind])
    else:
        table = made(net, [*batch, rows, depth])
    indices = Tensor([*batch, count], "int32")
    if not table.data and rng.random() < 0.5:
        chosen = rng.choices(range(rows), k=math.prod(indices.shape))
        indices = integers(chosen, indices.shape)
    options: Fields = {0: ("i", len(batch)), 1: ("i", len(batch))}
    use(net, net.move("GATHER", [table, indices], [*batch, count, depth], options))


def scatter(net: Network) -> None:
    rows, depth = net.rng.choice(LENGTHS), net.rng.choice(DEPTHS)
    chosen = net.rng.sample(range(rows), net.rng.randint(1, rows))
    updates = made(net, [len(chosen), depth])
    inputs = [integers(chosen, [len(chosen), 1]), updates, integers([rows, depth])]
    use(net, net.add("SCATTER_ND", inputs, like(updates, [rows, depth]), {}))


def resize(net: Network, name: str) -> None:
    rng, factor = net.rng, net.rng.choice([2, 2, 2, 4, 8])
    height, width = rng.choice([[1, 1], *(rng.choices(SIDES[:9], k=2) for _ in range(8))])
    source = made(net, [1, height, width, rng.choice(DEPTHS)], rng.choice(KINDS[:-1]))
    corners, half_pixel = rng.choice([(False, False), (False, True), (False, True), (True, False)])
    factor = 2 if half_pixel and name == "RESIZE_BILINEAR" else factor
    size = [(side - 1) * factor + 1 if corners else side * factor for side in (height, width)]
    size = [rng.choice(SIDES)] * 2 if height == 1 else size
    slot = 2 if name == "RESIZE_BILINEAR" else 0
    options: Fields = {slot: ("b", corners), slot + 1: ("b", half_pixel)}
    use(net, net.move(name, [source, integers(size)], [1, *size, source.shape[3]], options))


def handle(net: Network, name: str) -> Tensor:
    return net.add("VAR_HANDLE", [], Tensor([], "resource"), {0: "", 1: name})


def start_at_zero(net: Network, variables: dict[str, Tensor]) -> None:
    """Calls a subgraph, once, that fills each variable."""
    start = Network(net.rng)
    for name, value in variables.items():
        zeros = like(value, value.shape)
        zeros.data = bytes(math.prod(value.shape))
        start.operators.append(Operator("ASSIGN_VARIABLE", [handle(start, name), zeros], []))
    net.called.append(Subgraph(start.operators))
    net.operators.insert(0, Operator("CALL_ONCE", [], [], {0: ("i", len(net.called))}))


def streaming(net: Network) -> None:
    """Like a streaming keyword spotter: each layer keeps its last few inputs in a variable."""
    rng, variables = net.rng, {}
    tensor = net.map(1, rng.randint(1, 3), 1, 40)
    for layer in range(rng.randint(1, 4)):
        _, new, _, depth = tensor.shape
        kept, variable = rng.choice([2, 4, 8, 10, 14, 22]), handle(net, f"state{layer}")
        past = net.add("READ_VARIABLE", [variable], like(tensor, [1, kept, 1, depth]), {})
        variables[f"state{layer}"] = past
        joined = net.concatenate([past, tensor], axis=1)
        recent = cut(net, joined, [0, new, 0, 0], list(joined.shape), [1] * 4)
        net.operators.append(Operator("ASSIGN_VARIABLE", [variable, recent], []))
        filtered = net.conv(joined, None, (kept + new, 1), same=False)
        tensor = net.conv(filtered, rng.choice([32, 48, 64]))
    start_at_zero(net, variables)


def recurrent(net: Network) -> None:
    """A map that is added to the input, and replaced by a later result."""
    source = made(net, [1, *any_shape(net, [4])[1:]], "int8")
    variable = handle(net, "state")
    past = net.add("READ_VARIABLE", [variable], like(source, source.shape), {})
    mixed = net.binary("ADD", source, past)
    state = net.conv(mixed, source.shape[3]) if net.rng.random() < 0.5 else mixed
    state.scales = past.scales
    net.operators.append(Operator("ASSIGN_VARIABLE", [variable, state], []))
    net.conv(net.rng.choice([state, mixed]), 8)
    start_at_zero(net, {"state": past})


def body(net: Network, source: Tensor) -> Subgraph:
    """Two convolutions, whose result is like their input."""
    inner, first = Network(net.rng), like(source, source.shape)
    last = inner.conv(inner.conv(first, net.rng.choice(DEPTHS[4:]), 3), source.shape[3])
    last.scales = source.scales
    return Subgraph(inner.operators, [first], [last])


def branch(net: Network) -> None:
    source = made(net, [1, *any_shape(net, [4])[1:]], "int8")
    net.called += [body(net, source), body(net, source)]
    options: Fields = {0: ("i", 1), 1: ("i", 2)}
    use(net, net.add("IF", [Tensor([1], "bool"), source], like(source, source.shape), options))


def loop(net: Network) -> None:
    source = made(net, [1, *any_shape(net, [4])[1:]], "int8")
    tested, goes_on, count, counted, last = (
        Tensor([1], kind) for kind in ("int32", "bool", "int32", "int32", "int32")
    )
    test = Operator("LESS", [tested, integers([4])], [goes_on])
    step = body(net, source)
    net.called += [
        Subgraph([test], [tested, like(source, source.shape)], [goes_on]),
        Subgraph(
            [*step.operators, Operator("ADD", [count, integers([1])], [counted])],
            [count, *(step.inputs or [])],
            [counted, *(step.outputs or [])],
        ),
    ]
    result, options = like(source, source.shape), {0: ("i", 1), 1: ("i", 2)}
    net.operators.append(Operator("WHILE", [integers([0]), source], [last, result], {**options}))
    use(net, result)


def alternating(net: Network) -> None:
    """Branches that pass between the NPU and the CPU, and meet again."""
    rng = net.rng
    tensors = [net.map(1, rng.choice(SIDES[5:]), rng.choice(SIDES[5:]), rng.choice(DEPTHS))]
    for _ in range(rng.randint(4, 9)):
        source = rng.choice([tensors[-1], rng.choice(tensors)])
        alike = [it for it in tensors if it is not source and it.shape == source.shape]
        if (choice := rng.random()) < 0.3:
            tensors.append(net.unary("L2_NORMALIZATION", source))
        elif choice < 0.6 and alike:
            tensors.append(net.binary("ADD", source, rng.choice(alike)))
        else:
            tensors.append(net.conv(source, rng.choice([source.shape[3], rng.choice(DEPTHS)])))
    net.conv(tensors[-1], 8)


FAMILIES: dict[str, Callable[[Network], None]] = {
    "RESHAPE": reshape,
    "SQUEEZE": squeeze,
    "EXPAND_DIMS": expand_dims,
    "CONCATENATION": concatenation,
    "CONCATENATION rescaled": partial(concatenation, rescaled=True),
    "PACK": pack,
    "SLICE": slice_,
    "STRIDED_SLICE": strided_slice,
    "STRIDED_SLICE with steps": slice_with_steps,
    "SPLIT": split,
    "SPLIT_V": split_v,
    "UNPACK": unpack,
    **{name: partial(pad, name=name) for name in ("PAD", "PADV2", "MIRROR_PAD")},
    "TRANSPOSE": transpose,
    "REVERSE_V2": reverse,
    "TILE": tile,
    "GATHER": gather,
    "SCATTER_ND": scatter,
    "RESIZE_BILINEAR": partial(resize, name="RESIZE_BILINEAR"),
    "RESIZE_NEAREST_NEIGHBOR": partial(resize, name="RESIZE_NEAREST_NEIGHBOR"),
    "READ_VARIABLE": streaming,
    "ASSIGN_VARIABLE": recurrent,
    "IF": branch,
    "WHILE": loop,
    "L2_NORMALIZATION on the CPU": alternating,
}
