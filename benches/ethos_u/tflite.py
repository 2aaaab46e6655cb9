"""Writes a list of tensors and operators as a .tflite file."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import flatbuffers  # type: ignore[import-untyped]

# A table's fields by slot: a struct format character and a number, a text, or a child's offset.
Fields = dict[int, tuple[str, float] | str | int]

TYPES = {"float32": 0, "int32": 2, "uint8": 3, "int64": 4, "bool": 6, "int16": 7, "int8": 9}
TYPES |= {"resource": 13}
SLOT_WRITERS = {"b": "Int8", "B": "Uint8", "i": "Int32", "I": "Uint32", "f": "Float32"}

# Each operator's code in the schema, and the tag of its table of options.
OPERATORS = {
    "ADD": (0, 11),
    "AVERAGE_POOL_2D": (1, 5),
    "CONCATENATION": (2, 10),
    "CONV_2D": (3, 1),
    "DEPTHWISE_CONV_2D": (4, 2),
    "DEPTH_TO_SPACE": (5, 94),
    "DEQUANTIZE": (6, 0),
    "FULLY_CONNECTED": (9, 8),
    "L2_NORMALIZATION": (11, 12),
    "LOGISTIC": (14, 0),
    "MAX_POOL_2D": (17, 5),
    "MUL": (18, 21),
    "RELU": (19, 0),
    "RELU_N1_TO_1": (20, 0),
    "RELU6": (21, 0),
    "RESHAPE": (22, 0),
    "RESIZE_BILINEAR": (23, 15),
    "SOFTMAX": (25, 9),
    "SPACE_TO_DEPTH": (26, 19),
    "TANH": (28, 0),
    "PAD": (34, 22),
    "GATHER": (36, 23),
    "BATCH_TO_SPACE_ND": (37, 24),
    "SPACE_TO_BATCH_ND": (38, 25),
    "TRANSPOSE": (39, 26),
    "MEAN": (40, 27),
    "SUB": (41, 28),
    "DIV": (42, 29),
    "SQUEEZE": (43, 30),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (44, 71),
    "STRIDED_SLICE": (45, 32),
    "EXP": (47, 0),
    "SPLIT": (49, 35),
    "LOG_SOFTMAX": (50, 0),
    "CAST": (53, 0),
    "PRELU": (54, 0),
    "MAXIMUM": (55, 39),
    "ARG_MAX": (56, 40),
    "MINIMUM": (57, 39),
    "LESS": (58, 0),
    "NEG": (59, 0),
    "PADV2": (60, 43),
    "GREATER": (61, 0),
    "GREATER_EQUAL": (62, 0),
    "LESS_EQUAL": (63, 0),
    "SELECT": (64, 0),
    "SLICE": (65, 48),
    "TRANSPOSE_CONV": (67, 49),
    "TILE": (69, 0),
    "EXPAND_DIMS": (70, 0),
    "EQUAL": (71, 0),
    "NOT_EQUAL": (72, 0),
    "LOG": (73, 0),
    "SUM": (74, 27),
    "SQRT": (75, 0),
    "RSQRT": (76, 0),
    "SHAPE": (77, 55),
    "ARG_MIN": (79, 57),
    "REDUCE_PROD": (81, 27),
    "REDUCE_MAX": (82, 27),
    "PACK": (83, 59),
    "LOGICAL_OR": (84, 0),
    "LOGICAL_AND": (86, 0),
    "LOGICAL_NOT": (87, 0),
    "UNPACK": (88, 64),
    "REDUCE_MIN": (89, 27),
    "REDUCE_ANY": (91, 27),
    "SQUARE": (92, 0),
    "RESIZE_NEAREST_NEIGHBOR": (97, 74),
    "LEAKY_RELU": (98, 75),
    "SQUARED_DIFFERENCE": (99, 0),
    "MIRROR_PAD": (100, 77),
    "ABS": (101, 0),
    "SPLIT_V": (102, 79),
    "REVERSE_V2": (105, 0),
    "ADD_N": (106, 0),
    "ELU": (111, 0),
    "QUANTIZE": (114, 0),
    "HARD_SWISH": (117, 0),
    "IF": (118, 92),
    "WHILE": (119, 93),
    "SCATTER_ND": (122, 0),
    "SELECT_V2": (123, 0),
    "BATCH_MATMUL": (126, 101),
    "CALL_ONCE": (129, 103),
    "BROADCAST_TO": (130, 0),
    "REDUCE_ALL": (140, 27),
    "VAR_HANDLE": (142, 111),
    "READ_VARIABLE": (143, 0),
    "ASSIGN_VARIABLE": (144, 0),
    "GELU": (150, 116),
    "RELU_0_TO_1": (152, 0),
}


@dataclass(eq=False)
class Tensor:
    shape: Sequence[int]
    kind: str = "int8"
    scales: Sequence[float] = ()
    zero_point: int = 0
    scaled_axis: int = 0
    data: bytes = b""
    # Whether it is state, which keeps its values between runs.
    is_variable: bool = False
    # The shape with -1 for each size that may change, if one may.
    signature: Sequence[int] = ()


@dataclass
class Operator:
    name: str
    # An optional input that is left out is `None`.
    inputs: Sequence[Tensor | None]
    outputs: Sequence[Tensor]
    options: Fields = field(default_factory=dict)
    intermediates: Sequence[Tensor] = ()


@dataclass
class Subgraph:
    """Unless given, its inputs are what no operator makes, and its outputs what none reads."""

    operators: Sequence[Operator]
    inputs: Sequence[Tensor] | None = None
    outputs: Sequence[Tensor] | None = None


class Writer:
    def __init__(self) -> None:
        self.builder: Any = flatbuffers.Builder(1024)
        self.buffers = [b""]

    def table(self, fields: Fields) -> int:
        written = {
            slot: int(self.builder.CreateString(value)) if isinstance(value, str) else value
            for slot, value in fields.items()
        }
        self.builder.StartObject(max(fields, default=-1) + 1)
        for slot, value in written.items():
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

    def tensor(self, tensor: Tensor) -> int:
        fields: Fields = {
            0: self.numbers("i", tensor.shape),
            1: ("b", TYPES[tensor.kind]),
            2: ("I", len(self.buffers)),
            3: f"t{len(self.buffers) - 1}",
        }
        self.buffers.append(tensor.data)
        if tensor.scales:
            scales = self.numbers("f", tensor.scales)
            zero_points = self.numbers("q", [tensor.zero_point] * len(tensor.scales))
            fields[4] = self.table({2: scales, 3: zero_points, 6: ("i", tensor.scaled_axis)})
        if tensor.is_variable:
            fields[5] = ("b", True)
        if tensor.signature:
            fields[7] = self.numbers("i", tensor.signature)
        return self.table(fields)

    def buffer(self, data: bytes) -> int:
        return self.table({0: self.raw(data, len(data))} if data else {})

    def subgraph(self, graph: Subgraph, title: str, names: list[str]) -> int:
        read = dict.fromkeys(it for operator in graph.operators for it in operator.inputs if it)
        made = dict.fromkeys(it for operator in graph.operators for it in operator.outputs)
        inner = [it for operator in graph.operators for it in operator.intermediates]
        inputs = [it for it in read if it not in made and not it.data and not it.is_variable]
        inputs = inputs if graph.inputs is None else list(graph.inputs)
        outputs = [it for it in made if it not in read] if graph.outputs is None else graph.outputs
        tensors = dict.fromkeys([*read, *made, *inner, *inputs, *outputs])
        index = {tensor: number for number, tensor in enumerate(tensors)}

        def indices(tensors: Sequence[Tensor | None]) -> int:
            return self.numbers("i", [index[tensor] if tensor else -1 for tensor in tensors])

        def step(operator: Operator) -> int:
            fields: Fields = {
                0: ("I", names.index(operator.name)),
                1: indices(operator.inputs),
                2: indices(operator.outputs),
            }
            if tag := OPERATORS[operator.name][1]:
                fields |= {3: ("b", tag), 4: self.table(operator.options)}
            if operator.intermediates:
                fields[8] = indices(operator.intermediates)
            return self.table(fields)

        fields: Fields = {
            0: self.tables([self.tensor(tensor) for tensor in tensors]),
            1: indices(inputs),
            2: indices(outputs),
            3: self.tables([step(operator) for operator in graph.operators]),
            4: title,
        }
        return self.table(fields)


def write(main: Sequence[Operator] | Subgraph, *called: Subgraph) -> bytes:
    """The model of `main`. Control flow names the `called` subgraphs by their position, from 1."""
    graphs = [main if isinstance(main, Subgraph) else Subgraph(main), *called]
    titles = ["main", *(f"called{number}" for number in range(1, len(graphs)))]
    names = sorted({operator.name for graph in graphs for operator in graph.operators})
    codes = [OPERATORS[name][0] for name in names]
    out = Writer()
    subgraphs = [out.subgraph(*pair, names) for pair in zip(graphs, titles, strict=True)]
    model: Fields = {
        0: ("I", 3),
        1: out.tables([out.table({0: ("b", min(code, 127)), 3: ("i", code)}) for code in codes]),
        2: out.tables(subgraphs),
        4: out.tables([out.buffer(data) for data in out.buffers]),
    }
    out.builder.Finish(out.table(model), b"TFL3")
    return bytes(out.builder.Output())
