"""Writes a list of tensors and operators as a .tflite file."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import flatbuffers  # type: ignore[import-untyped]

# A table's fields by slot: a struct format character and a number, or the offset of a child.
Fields = dict[int, tuple[str, float] | int]

TYPES = {"float32": 0, "int32": 2, "int16": 7, "int8": 9}
SLOT_WRITERS = {"b": "Int8", "i": "Int32", "I": "Uint32", "f": "Float32"}

# Each operator's code in the schema, and the tag of its table of options.
OPERATORS = {
    "ADD": (0, 11),
    "AVERAGE_POOL_2D": (1, 5),
    "CONCATENATION": (2, 10),
    "CONV_2D": (3, 1),
    "DEPTHWISE_CONV_2D": (4, 2),
    "DEQUANTIZE": (6, 0),
    "FULLY_CONNECTED": (9, 8),
    "L2_NORMALIZATION": (11, 12),
    "LOGISTIC": (14, 0),
    "MAX_POOL_2D": (17, 5),
    "MUL": (18, 21),
    "RELU": (19, 0),
    "RESHAPE": (22, 0),
    "RESIZE_BILINEAR": (23, 15),
    "SOFTMAX": (25, 9),
    "TANH": (28, 0),
    "PAD": (34, 22),
    "TRANSPOSE": (39, 26),
    "MEAN": (40, 27),
    "SUB": (41, 28),
    "STRIDED_SLICE": (45, 32),
    "SPLIT": (49, 35),
    "MAXIMUM": (55, 39),
    "TRANSPOSE_CONV": (67, 49),
    "RESIZE_NEAREST_NEIGHBOR": (97, 74),
    "LEAKY_RELU": (98, 75),
    "QUANTIZE": (114, 0),
    "HARD_SWISH": (117, 0),
}


@dataclass(eq=False)
class Tensor:
    shape: Sequence[int]
    kind: str = "int8"
    scales: Sequence[float] = ()
    zero_point: int = 0
    scaled_axis: int = 0
    data: bytes = b""


@dataclass
class Operator:
    name: str
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    options: Fields = field(default_factory=dict)


class _Writer:
    def __init__(self) -> None:
        self.builder: Any = flatbuffers.Builder(1024)

    def table(self, fields: Fields) -> int:
        self.builder.StartObject(max(fields, default=-1) + 1)
        for slot, value in fields.items():
            if isinstance(value, int):
                self.builder.PrependUOffsetTRelativeSlot(slot, value, 0)
            else:
                prepend = getattr(self.builder, f"Prepend{SLOT_WRITERS[value[0]]}Slot")
                prepend(slot, value[1], None)
        return int(self.builder.EndObject())

    def raw(self, data: bytes, count: int) -> int:
        self.builder.Prep(16, len(data))
        vector = int(self.builder.CreateByteVector(data))
        struct.pack_into("<I", self.builder.Bytes, self.builder.Head(), count)
        return vector

    def numbers(self, kind: str, values: Sequence[float]) -> int:
        return self.raw(struct.pack(f"<{len(values)}{kind}", *values), len(values))

    def tables(self, tables: Sequence[int]) -> int:
        self.builder.StartVector(4, len(tables), 4)
        for table in reversed(tables):
            self.builder.PrependUOffsetTRelative(table)
        return int(self.builder.EndVector())

    def tensor(self, tensor: Tensor, index: int) -> int:
        fields: Fields = {
            0: self.numbers("i", tensor.shape),
            1: ("b", TYPES[tensor.kind]),
            2: ("I", index + 1),
            3: int(self.builder.CreateString(f"t{index}")),
        }
        if tensor.scales:
            scales = self.numbers("f", tensor.scales)
            zero_points = self.numbers("q", [tensor.zero_point] * len(tensor.scales))
            fields[4] = self.table({2: scales, 3: zero_points, 6: ("i", tensor.scaled_axis)})
        return self.table(fields)

    def buffer(self, data: bytes) -> int:
        return self.table({0: self.raw(data, len(data))} if data else {})


def write(operators: Sequence[Operator]) -> bytes:
    """The model whose inputs are what no operator makes, and whose outputs are what none reads."""
    read = dict.fromkeys(tensor for operator in operators for tensor in operator.inputs)
    made = dict.fromkeys(tensor for operator in operators for tensor in operator.outputs)
    index = {tensor: number for number, tensor in enumerate(read | made)}
    names = sorted({operator.name for operator in operators})
    out = _Writer()

    def indices(tensors: Sequence[Tensor]) -> int:
        return out.numbers("i", [index[tensor] for tensor in tensors])

    def step(operator: Operator) -> int:
        fields: Fields = {
            0: ("I", names.index(operator.name)),
            1: indices(operator.inputs),
            2: indices(operator.outputs),
        }
        if tag := OPERATORS[operator.name][1]:
            fields |= {3: ("b", tag), 4: out.table(operator.options)}
        return out.table(fields)

    subgraph: Fields = {
        0: out.tables([out.tensor(tensor, number) for tensor, number in index.items()]),
        1: indices([tensor for tensor in read if tensor not in made and not tensor.data]),
        2: indices([tensor for tensor in made if tensor not in read]),
        3: out.tables([step(operator) for operator in operators]),
        4: int(out.builder.CreateString("main")),
    }
    codes = [OPERATORS[name][0] for name in names]
    model: Fields = {
        0: ("I", 3),
        1: out.tables([out.table({0: ("b", code), 3: ("i", code)}) for code in codes]),
        2: out.tables([out.table(subgraph)]),
        4: out.tables([out.buffer(b"")] + [out.buffer(tensor.data) for tensor in index]),
    }
    out.builder.Finish(out.table(model), b"TFL3")
    return bytes(out.builder.Output())
