"""Models that are not for the real allocator."""

import struct

from compose import Model


def broken():
    model = Model()
    model.input([4])
    model.plan([0, 0])
    yield "stale", model

    for name, callees in ("missing", [7]), ("deep", range(1, 200)):
        model = Model()
        for callee in callees:
            model.operator("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=callee)
            model.subgraph()
        yield name, model


def extreme():
    model = Model()
    given, out = (add([2**31 - 1] * 4) for add in (model.input, model.output))
    model.operator("TRANSPOSE_CONV", [given] * 4, [out])
    yield "vast", model

    model = Model()
    for _ in range(3000):
        model.input([16])
    yield "crowded", model

    # Each subgraph runs the next twice, and the last runs the first.
    model = Model()
    for index in range(60):
        if index:
            model.subgraph()
        callee = (index + 1) % 60
        options = {"thenSubgraphIndex": callee, "elseSubgraphIndex": callee}
        model.operator("IF", [model.input([16])], [], "If", **options)
    yield "doubling", model


def compiled(*names):
    """Like Vela's output for a U55-128, with the operators `names` in a second subgraph."""
    model = Model()
    words = [int.from_bytes(b"COP1", "little"), 0x100001, 0x1807, 0, 5, 5, 5, 2]
    commands = model.constant([32], "u8", list(struct.pack("8I", *words)))
    scratch = model.tensor([4096], "u8")
    inputs = [commands, model.constant([16], "u8"), scratch, scratch, model.input([16])]
    model.operator("ethos-u", inputs, [model.output([16])])
    model.subgraph()
    for name in names:
        model.operator(name, [], [])
    model.plan([-1, 0, -1, 0, 16])
    yield "compiled", model
