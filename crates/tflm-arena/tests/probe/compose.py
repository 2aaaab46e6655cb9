"""Builds small .tflite files."""

import flatbuffers
import numpy as np
from flatbuffers import flexbuffers
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

TYPES = {
    "i4": ("INT4", np.int8),
    "i8": ("INT8", np.int8),
    "u8": ("UINT8", np.uint8),
    "i16": ("INT16", np.int16),
    "i32": ("INT32", np.int32),
    "u32": ("UINT32", np.uint32),
    "i64": ("INT64", np.int64),
    "u64": ("UINT64", np.uint64),
    "f32": ("FLOAT32", np.float32),
    "bool": ("BOOL", np.bool_),
    "resource": ("RESOURCE", None),
}


def made(kind, **fields):
    table = getattr(schema, kind + "T")()
    for name, value in fields.items():
        assert hasattr(table, name), name
        setattr(table, name, value)
    return table


class Model:
    """Tensors and operators go to the subgraph that was begun last."""

    def __init__(self):
        self.file = made("Model", version=3, operatorCodes=[], subgraphs=[], metadata=[])
        self.file.buffers = [made("Buffer")]
        self.subgraph()

    def subgraph(self):
        self.graph = made("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.file.subgraphs.append(self.graph)

    def buffer(self, data):
        self.file.buffers.append(made("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.file.buffers) - 1

    def tensor(self, shape, kind="i8", *, scale=2**-7, zero=0, channels=1, axis=0, variable=False):
        tensor = made("Tensor", shape=list(shape), isVariable=variable)
        tensor.type = getattr(schema.TensorType, TYPES[kind][0])
        tensor.name = f"t{len(self.file.subgraphs)}_{len(self.graph.tensors)}"
        if kind[0] == "i" and scale:
            tensor.quantization = made("QuantizationParameters", quantizedDimension=axis)
            tensor.quantization.scale = [scale] * channels
            tensor.quantization.zeroPoint = [zero] * channels
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, *args, **named):
        self.graph.inputs.append(self.tensor(*args, **named))
        return self.graph.inputs[-1]

    def output(self, *args, **named):
        self.graph.outputs.append(self.tensor(*args, **named))
        return self.graph.outputs[-1]

    def constant(self, shape, kind="i8", values=1, **named):
        index = self.tensor(shape, kind, **named)
        data = np.broadcast_to(np.array(values, TYPES[kind][1]), shape).tobytes()
        if kind == "i4":
            data = data[: (len(data) + 1) // 2]
        self.graph.tensors[index].buffer = self.buffer(data)
        return index

    def ints(self, values):
        return self.constant(np.shape(values), "i32", values, scale=None)

    def operator(self, name, inputs, outputs, options=None, **fields):
        """A name that is no builtin's is a custom operator's, whose options are `fields`."""
        operator = made("Operator", inputs=inputs, outputs=outputs)
        code = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        custom = name if code == schema.BuiltinOperator.CUSTOM else None
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            operator.builtinOptions = made(options + "Options", **fields)
        elif fields:
            operator.customOptions = list(flexbuffers.Dumps(fields))
        codes = self.file.operatorCodes
        known = [(it.builtinCode, it.customCode) for it in codes]
        operator.opcodeIndex = [*known, (code, custom)].index((code, custom))
        if operator.opcodeIndex == len(codes):
            codes.append(made("OperatorCode", builtinCode=code, customCode=custom))
            codes[-1].deprecatedBuiltinCode = min(code, 127)
        self.graph.operators.append(operator)

    def plan(self, offsets):
        """Adds an offline plan, with an offset or -1 for each tensor."""
        words = np.array([0, len(self.file.subgraphs), len(offsets), *offsets], np.int32)
        buffer = self.buffer(words.tobytes())
        self.file.metadata.append(made("Metadata", name="OfflineMemoryAllocation", buffer=buffer))

    def bytes(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.file.Pack(builder), b"TFL3")
        return builder.Output()
