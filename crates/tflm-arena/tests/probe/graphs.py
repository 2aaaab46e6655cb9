"""Writes a family of models into a folder, and prints their paths: FOLDER FAMILY [ARGUMENT...]."""

import random
import sys
from pathlib import Path

from compose import Model
from kernels import CASES
from odd import broken, compiled, extreme


def kernels():
    """Each kernel alone, small and wide, and then several times, so that small errors add up."""
    for name, add in CASES.items():
        for sizes in [4], [256], [4, 12, 20, 8, 36, 4, 64, 4]:
            model = Model()
            for size in sizes:
                add(model, size)
            yield f"{name}-{sum(sizes)}", model


def tangle(model, draw, live, steps, call=None):
    """Joins and reduces tensors of any age, so that their lives overlap in every way."""
    for _ in range(steps):
        inputs = draw.choices(live[-draw.choice([1, 3, 20]) :], k=draw.randint(1, 3))
        sizes = [model.graph.tensors[it].shape[0] for it in inputs]
        if call and draw.random() < 0.2:
            live.append(call(inputs[0]))
        elif sum(sizes) < 20_000 and draw.random() < 0.6:
            live.append(model.tensor([sum(sizes)]))
            model.operator("CONCATENATION", inputs, live[-1:], "Concatenation")
        else:
            live.append(model.tensor([draw.choice([512, 2048, draw.randint(1, 5000)])]))
            model.operator("MEAN", [inputs[0], model.ints([0])], live[-1:], "Reducer")
    return live[-1]


def plain(draw):
    model = Model()
    live = [model.input([draw.randint(1, 4000)]) for _ in range(draw.randint(1, 3))]
    model.graph.outputs += [tangle(model, draw, live, draw.randint(5, 60)), draw.choice(live)]
    return model


def partly_planned(draw):
    model = plain(draw)
    model.tensor([draw.randint(1, 9000)])
    for _ in range(2):
        CASES["SVDF-i16-svdf"](model, 4 * draw.randint(1, 9))
    offsets = [draw.choice([-1, 16 * draw.randrange(2000)]) for _ in model.graph.tensors]
    model.plan(offsets)
    return model


def branching(draw):
    """Subgraphs 1 to 3 are branches and bodies, which may run later ones, and 4 is a condition."""
    model = Model()

    def caller(first):
        def call(_):
            given, out = model.tensor([64]), model.tensor([64])
            model.operator("NEG", [model.graph.inputs[0]], [given])
            one, other = (draw.randint(first, 3) for _ in range(2))
            if draw.random() < 0.5:
                options = {"thenSubgraphIndex": one, "elseSubgraphIndex": other}
                model.operator("IF", [model.constant([1], "bool"), given], [out], "If", **options)
            else:
                options = {"condSubgraphIndex": 4, "bodySubgraphIndex": one}
                model.operator("WHILE", [given], [out], "While", **options)
            return out

        return call if first <= 3 else None

    for index in range(4):
        if index:
            model.subgraph()
        live = [model.input([64])]
        if index == 0:
            options = {"thenSubgraphIndex": 1, "elseSubgraphIndex": 2}
            for _ in range(2):
                live.append(model.tensor([64]))
                model.operator(
                    "IF", [model.input([1], "bool"), live[0]], live[-1:], "If", **options
                )
                options["thenSubgraphIndex"] = 3
        last = tangle(model, draw, live, draw.randint(3, 15), caller(index + 1))
        if draw.random() < 0.5:
            model.tensor([draw.randint(1, 3000)], variable=True)
        model.operator("NEG", [last], [model.output([64])])
    model.subgraph()
    model.operator("NEG", [model.input([64])], [model.output([1], "bool")])
    if draw.random() < 0.5:
        tensors = [it for graph in model.file.subgraphs for it in graph.tensors]
        # The interpreter crashes on a later subgraph's variable that a plan leaves out.
        placed = [it.isVariable or draw.random() < 0.5 for it in tensors]
        model.plan([16 * draw.randrange(500) if it else -1 for it in placed])
    return model


def stateful(draw):
    """Resource variables, which a second subgraph fills once."""
    model = Model()
    sizes = [draw.randint(1, 3000) for _ in range(draw.randint(1, 7))]

    def handle(index):
        tensor = model.tensor([], "resource")
        model.operator("VAR_HANDLE", [], [tensor], "VarHandle", sharedName=f"v{index}")
        return tensor

    model.operator("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=1)
    for index, size in enumerate(sizes):
        variable, old, new = handle(index), model.tensor([size]), model.output([size])
        model.operator("READ_VARIABLE", [variable], [old])
        model.operator("ADD", [old, model.input([size])], [new])
        model.operator("ASSIGN_VARIABLE", [variable, new], [])
    model.subgraph()
    for index, size in enumerate(sizes):
        model.operator("ASSIGN_VARIABLE", [handle(index), model.constant([size])], [])
    return model


def graphs(count):
    for seed in range(int(count)):
        for kind in plain, partly_planned, branching, stateful:
            yield f"{kind.__name__}-{seed}", kind(random.Random(seed))


def mixed(count):
    """For Vela: branches of operators, of which it leaves some to the CPU."""
    for seed in range(int(count)):
        draw, model = random.Random(seed), Model()
        depth = draw.choice([4, 16, 96])
        shape = [1, draw.choice([1, 6]), 6, depth]
        live, unused = [model.input(shape)], set()
        for _ in range(draw.randint(4, 24)):
            one, other = draw.choices(live[-draw.choice([1, 2, 8]) :], k=2)
            out = model.tensor(shape)
            name = draw.choice(["CONV_2D", "CONV_2D", "ADD", "ADD", "ELU", "ADD_N", "CUMSUM"])
            if name == "CONV_2D":
                weights = model.constant([depth, 1, 1, depth], channels=depth)
                bias = model.constant([depth], "i32", scale=2**-14, channels=depth)
                model.operator(name, [one, weights, bias], [out], "Conv2D", strideW=1, strideH=1)
            elif name == "CUMSUM":
                model.operator(name, [one, model.ints(2)], [out], "Cumsum")
            elif name == "ELU":
                model.operator(name, [one], [out])
            else:
                model.operator(name, [one, other], [out], {"ADD": "Add"}.get(name))
            unused = unused - set(model.graph.operators[-1].inputs) | {out}
            live.append(out)
        model.graph.outputs += sorted(unused)
        yield f"mixed-{seed}", model


FAMILIES = {
    family.__name__: family for family in (kernels, graphs, mixed, broken, extreme, compiled)
}

if __name__ == "__main__":
    folder, family, *rest = sys.argv[1:]
    for name, model in FAMILIES[family](*rest):
        path = Path(folder, f"{name}.tflite")
        path.write_bytes(model.bytes())
        print(path)
