"""A node of nn-graph, in its JSON form, as an operator of TensorFlow Lite."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from .layers import integers
from .tflite import TYPES, Fields, Tensor


def operator(
    node: Any, inputs: list[int], tensors: Any
) -> tuple[str, Sequence[int | Tensor], Fields]:
    """Its name, all of its inputs, and its options."""
    name, activation = node["op_name"], ("b", bool(node["activation"]))
    own: Any
    kind, own = (
        (node["op"], None) if isinstance(node["op"], str) else next(iter(node["op"].items()))
    )
    source, result = (tensors[node[end][0]] for end in ("inputs", "outputs"))
    if isinstance(own, dict) and "window" in own:
        window = own["window"]
        stride, kernel, dilation = (
            [("i", size) for size in reversed(window[key])]
            for key in ("stride", "kernel", "dilation")
        )
        first = [("b", window["padding"] == "valid"), *stride]
        if kind == "transposed_conv":
            operands: list[int | Tensor] = [integers(result["shape"]), inputs[1], inputs[0]]
            return name, [*operands, *inputs[2:]], dict(enumerate([*first, activation]))
        rest = {
            "conv": [activation, *dilation],
            "depthwise": [("i", result["shape"][3] // source["shape"][3]), activation, *dilation],
        }
        return name, inputs, dict(enumerate(first + rest.get(kind, [*kernel, activation])))

    more: list[Tensor] = []
    options: Fields = {}
    match kind:
        case "fully_connected":
            options = {0: activation, 2: ("b", own["keep_dims"])}
        case "mat_mul":
            options = {slot: ("b", it) for slot, it in enumerate(own["transposed"])}
        case "binary" if own in ("add", "sub", "mul", "div"):
            options = {0: activation}
        case "unary" if name == "LEAKY_RELU":
            options = {0: ("f", own["leaky_relu"]["alpha"])}
        case "softmax":
            options = {0: ("f", 1.0)}
        case "reduce":
            more, options = [integers(own["axes"])], {0: ("b", own["keep_dims"])}
        case "arg_max":
            more, options = [integers([own["axis"]])], {0: ("b", TYPES[result["element"]])}
        case "resize":
            slot = 2 if own["bilinear"] else 0
            more = [integers(own["size"])]
            options = {slot: ("b", own["align_corners"]), slot + 1: ("b", own["half_pixel"])}
        case "pad":
            name = "MIRROR_PAD" if own["mirror"] else "PAD"
            more = [integers(list(chain(*own["amounts"])), [len(own["amounts"]), 2])]
        case "reshape":
            name, more = "RESHAPE", [integers(own["shape"])]
        case "concat":
            options = {0: ("i", own["axis"]), 1: activation}
        case "slice":
            starts, counts, steps = (
                [it[key] for it in own["spans"]] for key in ("start", "count", "step")
            )
            ends = [
                at + (count - 1) * step + 1
                for at, count, step in zip(starts, counts, steps, strict=True)
            ]
            name, more = "STRIDED_SLICE", [integers(starts), integers(ends), integers(steps)]
        case "transpose" | "reverse" | "tile":
            more = [integers(*own.values())]
        case "gather":
            options = {0: ("i", own["axis"]), 1: ("i", own["batch_dims"])}
        case "batch_to_space":
            more = [integers(own["block"]), integers(list(chain(*own["crops"])), [2, 2])]
    return name, [*inputs, *more], options
