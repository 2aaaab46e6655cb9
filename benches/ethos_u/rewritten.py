"""Writes a graph that `npu-config advise --show-graphs` prints as a .tflite file.

What the change left alone keeps the weights, scales and options of the original file. Pruned
weights are the original ones cropped. New weights are ones and zeros where their statistics say so,
and else random.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from ethosu.vela.tflite.Model import Model  # type: ignore[import-untyped]

from .options import operator
from .tflite import OPERATORS, TYPES, Fields, Tensor, Writer

NUMBERS = {"int8": "i1", "uint8": "u1", "int16": "<i2", "int32": "<i4", "int64": "<i8"}
NUMBERS |= {"float32": "<f4", "bool": "u1"}
# The slot of an operator's options, and of a custom operator's.
OPTIONS, CUSTOM_OPTIONS = 4, 5


def needed(graph: Any, subgraph: Any) -> list[Any]:
    """The nodes that lead to an output or have an effect."""
    wanted, nodes = set(subgraph["outputs"]), []
    for node in reversed(graph["nodes"][subgraph["nodes"]["start"] : subgraph["nodes"]["end"]]):
        if not node["outputs"] or wanted & set(node["outputs"]):
            wanted |= {*node["inputs"], *node["parameters"]}
            nodes.append(node)
    return nodes[::-1]


def new_values(tensor: Any) -> Any:
    shape, known = tensor["shape"], tensor["statistics"]
    if known and known["entropy_bits"] == 0:
        return np.full(shape, 0 if known["zero_share"] else 127)
    if known and known["entropy_bits"] < 1 and len(shape) == 4:
        return 127 * np.eye(shape[0], math.prod(shape[1:]))
    # A normal distribution of this width has that entropy.
    spread = 2 ** ((known["entropy_bits"] if known else 7) - 2.05)
    values = np.random.default_rng(math.prod(shape)).normal(0, spread, shape)
    return values.round().clip(0 if tensor["element"] == "uint8" else -127, 127)


class Rewriter:
    """The new file holds the original whole, so that its tables can refer to the original's."""

    def __init__(self, original: bytes, before: Any, after: Any) -> None:
        self.model, self.before, self.after = Model.GetRootAs(original, 0), before, after
        self.out = Writer()
        self.start = self.out.raw(original, len(original)) - 4
        self.out.buffers = [b""] * self.model.BuffersLength()
        self.codes = [
            self.kept(self.model.OperatorCodes(it))
            for it in range(self.model.OperatorCodesLength())
        ]

    def kept(self, table: Any) -> int:
        return self.start - int(table._tab.Pos)

    def stored(self, source: Any, index: int) -> Any:
        """The values of a constant of the original."""
        tensor = source.Tensors(index)
        kind = next(name for name, code in TYPES.items() if code == tensor.Type())
        data = self.model.Buffers(tensor.Buffer()).DataAsNumpy()
        return data.view(NUMBERS[kind]).reshape(
            [tensor.Shape(it) for it in range(tensor.ShapeLength())]
        )

    def changed(self, tensor: Any, source: Any, origins: list[tuple[int, Any]]) -> Tensor:
        shape, scale = tensor["shape"], tensor["quantization"]
        made = Tensor(shape, tensor["element"], is_variable=tensor["role"] == "state")
        if scale:
            made.scales, made.zero_point = [scale["scale"]], scale["zero_point"]
        if tensor["dynamic_axes"]:
            made.signature = [
                -1 if axis in tensor["dynamic_axes"] else size for axis, size in enumerate(shape)
            ]
        if tensor["role"] != "constant":
            return made
        values = new_values(tensor)
        for index, old in origins:
            same = ("name", "element", "role", "statistics")
            if all(old[key] == tensor[key] for key in same) and len(old["shape"]) == len(shape):
                values = self.stored(source, index)
                if values.size != math.prod(shape):
                    values = values[tuple(slice(size) for size in shape)]
                    values = np.pad(
                        values,
                        [(0, size - has) for size, has in zip(shape, values.shape, strict=True)],
                    )
                break
        made.data = values.astype(NUMBERS[made.kind]).tobytes()
        return made

    def subgraph(self, number: int) -> int:
        old, new = self.before["subgraphs"][number], self.after["subgraphs"][number]
        source, (was, now) = (
            self.model.Subgraphs(number),
            (it["tensors"]["start"] for it in (old, new)),
        )
        olds = list(enumerate(self.before["tensors"][was : old["tensors"]["end"]]))
        news = self.after["tensors"][now : new["tensors"]["end"]]
        tables: list[int] = []
        places: dict[int, int] = {}

        def place(tensor: int | Tensor) -> int:
            """Tensors are numbered as they are first used, so that unused ones are left out."""
            if isinstance(tensor, Tensor):
                tables.append(self.out.tensor(tensor))
                return len(tables) - 1
            if tensor >= 0 and tensor not in places:
                own = olds[tensor : tensor + 1]
                if own and own[0][1] == news[tensor]:
                    tables.append(self.kept(source.Tensors(tensor)))
                else:
                    tables.append(self.out.tensor(self.changed(news[tensor], source, own or olds)))
                places[tensor] = len(tables) - 1
            return places.get(tensor, -1)

        def indices(tensors: Sequence[int | Tensor]) -> int:
            return self.out.numbers("i", [place(it) for it in tensors])

        def key(node: Any, first: int) -> str:
            ends = node["outputs"] or node["inputs"]
            return str(
                [node["op"], node["activation"], len(node["inputs"]), [it - first for it in ends]]
            )

        nodes = self.before["nodes"][old["nodes"]["start"] : old["nodes"]["end"]]
        unchanged = {key(node, was): (index, node) for index, node in enumerate(nodes)}

        def step(node: Any) -> int:
            inputs, outputs = ([it - now for it in node[end]] for end in ("inputs", "outputs"))
            if key(node, now) not in unchanged:
                name, operands, options = operator(node, inputs, self.after["tensors"])
                code, tag = OPERATORS[name]
                self.codes.append(self.out.table({0: ("b", min(code, 127)), 3: ("i", code)}))
                fields: Fields = {
                    0: ("I", len(self.codes) - 1),
                    1: indices(operands),
                    2: indices(outputs),
                }
                return self.out.table(
                    fields | ({3: ("b", tag), 4: self.out.table(options)} if tag else {})
                )
            index, first = unchanged[key(node, now)]
            own = source.Operators(index)
            pairs = zip(
                first["inputs"] + first["parameters"],
                node["inputs"] + node["parameters"],
                strict=True,
            )
            moved = {before - was: after - now for before, after in pairs}
            read = [own.Inputs(it) for it in range(own.InputsLength())]
            fields = {0: ("I", own.OpcodeIndex()), 1: indices([moved.get(it, it) for it in read])}
            fields |= {2: indices(outputs), 3: ("B", own.BuiltinOptionsType())}
            for slot in (OPTIONS, CUSTOM_OPTIONS):
                if offset := own._tab.Offset(4 + 2 * slot):
                    fields[slot] = self.start - int(own._tab.Indirect(own._tab.Pos + offset))
            fields[8] = indices([own.Intermediates(it) for it in range(own.IntermediatesLength())])
            return self.out.table(fields)

        steps = self.out.tables([step(node) for node in needed(self.after, new)])
        outputs = indices([it - now for it in new["outputs"]])
        inputs = indices([it for it in sorted(places) if news[it]["role"] == "input"])
        return self.out.table(
            {0: self.out.tables(tables), 1: inputs, 2: outputs, 3: steps, 4: new["name"]}
        )

    def write(self) -> bytes:
        subgraphs = self.after["subgraphs"]
        count = max(number for number, it in enumerate(subgraphs) if needed(self.after, it)) + 1
        written = self.out.tables([self.subgraph(number) for number in range(count)])
        buffers = [self.kept(self.model.Buffers(it)) for it in range(self.model.BuffersLength())]
        buffers += [self.out.buffer(data) for data in self.out.buffers[len(buffers) :]]
        model: Fields = {
            0: ("I", 3),
            1: self.out.tables(self.codes),
            2: written,
            4: self.out.tables(buffers),
        }
        self.out.builder.Finish(self.out.table(model), b"TFL3")
        return bytes(self.out.builder.Output())
