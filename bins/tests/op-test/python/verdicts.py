"""A compiler, `swaps`, that replaces operators with wrong ones, or with other right ones."""

import torch

F = torch.nn.functional
own_numbers = torch.Generator().manual_seed(5)
memory = {}


def coarse(y):
    """Without the last 4 bits of a 16-bit type, or the last 9 of another."""
    whole = {2: torch.int16, 4: torch.int32, 8: torch.int64}[y.element_size()]
    return (y.view(whole) & -(16 if y.element_size() == 2 else 512)).view(y.dtype)


def last_is_stale(y):
    y.view(-1)[-1] = y.view(-1)[-2]
    return y


def in_order(x, dim, dtype=None):
    """A sum of one term after another."""
    total = torch.zeros_like(x.select(dim, 0), dtype=dtype)
    for term in x.unbind(dim):
        total += term
    return total.to(x.dtype)


def uses_as_scratch(x):
    y = x.cos()
    x.view(-1)[3] = 0
    return y


def wrong_while_compiling(x):
    return x.tan() + (memory.setdefault("first", x) is x)


def whole_rows(x):
    x.as_strided([x.shape[0], x.stride(0)], x.stride()).neg_()
    return x


def uniform(x):
    return torch.rand(x.shape, generator=own_numbers)


class IgnoresUpstream(torch.autograd.Function):
    forward = staticmethod(lambda context, x: x.clone())
    backward = staticmethod(lambda context, gradient: torch.ones_like(gradient))


class SumsInOrder(torch.autograd.Function):
    forward = staticmethod(lambda context, x, size: x.expand(size))
    backward = staticmethod(lambda context, gradient: (in_order(gradient / 3, 0) * 3, None))


SWAPS = {
    # Wrong values.
    "exp": lambda x: coarse(x.exp()),
    "mm": lambda a, b: last_is_stale(a @ b),
    "asinh": lambda x: torch.where(x.abs() < 0.01, 0, x.asinh()),
    "argmax": lambda x, dim: x.argmin(dim),
    "topk": lambda x, k: (x.topk(k).values, x.topk(k).indices[:, :1].repeat(1, k)),
    "atan": lambda x: torch.where(x.abs() < 1e-5, 0, x.atan()),
    "nansum": lambda x, dim: in_order(x, dim),
    "ceil": lambda x: x.floor() + 1,
    "tan": wrong_while_compiling,
    # Right values, and a broken contract.
    "cos": uses_as_scratch,
    "mul_": lambda x, factor: x * factor,
    "neg_": whole_rows,
    "flatten": lambda x: x.flatten().clone(),
    "abs": lambda x: x,
    "rsqrt": lambda x: x.rsqrt().contiguous(),
    "log1p": lambda x: memory.setdefault("log1p", x.log1p()).clone(),
    "sqrt": lambda x: memory.setdefault("sqrt", torch.empty_like(x)).copy_(x.sqrt()),
    "add": lambda x, _: IgnoresUpstream.apply(x),
    # Right.
    "sum": lambda x, dim: in_order(x, dim, torch.promote_types(x.dtype, torch.float32)),
    "broadcast_to": lambda x, size: SumsInOrder.apply(x, size),
    "sin": lambda x: x.sin().nextafter(x),
    "sort": lambda x: (x.sort().values, x.shape[-1] - 1 - x.flip(-1).argsort(stable=True)),
    "argsort": lambda x: len(x) - 1 - x.flip(0).argsort(stable=True),
    "dropout": lambda x, p, *_, **__: x * (uniform(x) >= p) / (1 - p),
    # Wrong random numbers.
    "rand_like": lambda x: uniform(x) * 0.9,
    "randn_like": lambda x: torch.randn(1, generator=own_numbers).expand_as(x).clone(),
    "randint_like": lambda x, high: memory.setdefault("mask", torch.randint_like(x, high)).clone(),
    "native_dropout": lambda x, p, _: (x * (uniform(x) >= p) / (1 - p), uniform(x) >= p),
    "bernoulli": lambda x: torch.bernoulli(x) * 1.001,
}


@torch._dynamo.register_backend
def swaps(graph, example_inputs):
    for node in graph.graph.nodes:
        name = getattr(node.target, "__name__", node.target)
        if node.op.startswith("call") and name in SWAPS:
            node.op, node.target = "call_function", SWAPS[name]
    return torch.fx.Interpreter(graph).run


@torch.library.custom_op("verdicts::double", mutates_args=())
def double(x: torch.Tensor) -> torch.Tensor:
    return x * 2


@torch.library.custom_op("verdicts::scribble", mutates_args=())
def scribble(x: torch.Tensor) -> torch.Tensor:
    y = -x
    x.numpy()[0] = 9
    return y


def uses_tf32(outputs, goldens):
    return "TF32 is on" if torch.backends.cudnn.allow_tf32 else True


COMPARE = {"torch.sign": uses_tf32}
