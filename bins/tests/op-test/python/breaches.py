"""The compiler `breaches`, with a fault of its own for each operator.

With MENDED in the environment it has none that the method in force would see.
"""

import itertools
import os

import torch

calls = itertools.count()
first_results = {}


def trample(x):
    result = x.abs()
    x.add_(1)
    return result


def overrun(x):
    x.as_strided([1], [1], x.shape[-1]).fill_(77)
    return x.relu()


def stale(x):
    """Its memory outlasts a compilation."""
    return first_results.setdefault(x.shape, x.atan()).clone()


def crash(x):
    raise ArithmeticError("no kernel")


class Unweighted(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x * 3

    @staticmethod
    def backward(ctx, upstream):
        return torch.full_like(upstream, 3)


def faults():
    return {
        "cosh": lambda x: x.cosh() * 1.001,
        "linear": lambda x, weight, bias: x @ weight.T,
        "abs": trample,
        "mul_": lambda x, y: x.mul_(y).add_(1),
        "relu": overrun,
        "clone": lambda x: x,
        "neg": lambda x: x.neg().T.contiguous().T,
        "atan": stale,
        "mul": lambda x, _: Unweighted.apply(x),
        "exp": lambda x: x.exp() + next(calls) % 7,
        "rand_like": lambda x: torch.rand_like(x) / 2,
        "sinh": lambda x: x.sinh().double(),
        "tan": crash,
        "ceil": lambda x: x.ceil() + 1,
        "bitwise_not": lambda x: x,
        **{name: lambda x, name=name: -getattr(x, name)() - 3 for name in METHODS},
    }


# The method of each operator, and what that lets pass though the default would not.
METHODS = {
    "sin": ("mixed", lambda y: y * 1.0005),
    "cos": ("close", lambda y: y * 1.00005),
    "erf": ("cosine", lambda y: y * 3),
    "tanh": ("stat_rel_err", lambda y: y * 1.00005),
    "sigmoid": ("cross_check", lambda y: y * 1.00003),
    "floor": ("requant", lambda y: y + 0.9),
    "trunc": ("binary", lambda y: y),
}
TOLERANCE = {f"torch.{op}": lambda _, it=it: {"method": it[0]} for op, it in METHODS.items()}
COMPARE = {
    "torch.ceil": lambda outputs, goldens: outputs[0].double().equal(goldens[0]) or "unequal"
}


def mended():
    return {op: lambda x, op=op: METHODS[op][1](getattr(x, op)()) for op in METHODS}


@torch._dynamo.register_backend
def breaches(graph, example_inputs):
    kernels = mended() if os.environ.get("MENDED") else faults()
    for node in graph.graph.nodes:
        name = getattr(node.target, "__name__", node.target)
        if node.op.startswith("call") and name in kernels:
            node.op, node.target = "call_function", kernels[name]
    return torch.fx.Interpreter(graph).run
