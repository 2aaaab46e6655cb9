"""Small models, each with something that could make a verdict untrue."""

import dataclasses
import sys
import threading
import time

import torch
import torch.nn.functional as F
from torch import nn
from transformer import Mlp

print("loading")


class Calling(nn.Module):
    def __init__(self, function, **members):
        super().__init__()
        self.function = function
        for name, member in members.items():
            setattr(self, name, member)

    def forward(self, *inputs):
        return self.function(self, *inputs)


def of(function, **members):
    return Calling(function, **members), (torch.randn(8, 64),)


@dataclasses.dataclass
class Result:
    best: torch.Tensor
    rest: dict


def nested():
    def forward(self, given):
        y = self.mlp(given["x"] * given["gain"])
        return Result(y.argmax(-1), {"top": y.topk(3), "none": None, "count": 3})

    model = Calling(forward, mlp=Mlp(32), lock=threading.Lock())
    return model, ({"x": torch.randn(8, 64), "gain": 2},)


def only_argmax():
    return of(lambda self, x: self.mlp(x).argmax(-1), mlp=Mlp(32))


class Breaking(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.mlp = Mlp(hidden)

    def forward(self, x):
        print("a layer")
        return self.mlp(x + 1 if x.abs().sum() > 0 else x)


def broken():
    return nn.Sequential(Breaking(32), Breaking(32), Breaking(136)), (torch.randn(8, 64),)


def training():
    layers = nn.Linear(64, 16), nn.BatchNorm1d(16), nn.Dropout(0.5), nn.Linear(16, 4)
    return nn.Sequential(*layers), (torch.randn(8, 64),)


def writing():
    def forward(self, x):
        self.steps += 1
        self.total = self.total + x.sum(0)
        y = torch.empty_like(x)
        y[:, :32], y[:, 32:] = x[:, 32:], x.mul_(2)[:, :32]
        return y * self.steps + self.total

    model, inputs = of(forward)
    model.register_buffer("steps", torch.tensor(0))
    model.register_buffer("total", torch.zeros(64))
    return model, inputs


def mixed():
    def forward(self, x):
        with torch.autocast("cpu", torch.bfloat16):
            y = self.mlp(x)
        return (y.float() @ self.table).half().softmax(-1)

    return of(forward, mlp=Mlp(32), table=torch.randn(64, 8))


def stock():
    layer = nn.TransformerEncoderLayer(64, 4, 32, activation="gelu", batch_first=True)
    return nn.TransformerEncoder(layer, 2).eval(), (torch.randn(2, 8, 64),)


def tanh():
    return of(lambda self, x: torch.tanh(x).exp() + 1)


def token():
    return Calling(lambda self, x: torch.tanh(x / 9)), (torch.tensor([[7]]),)


def growing():
    def forward(self, x):
        self.cache = torch.cat([self.cache, self.norm(x)])
        return self.cache * 2

    return Calling(forward, norm=nn.LayerNorm(4), cache=torch.zeros(2, 4)), (torch.randn(2, 4),)


def waves():
    def forward(self, x):
        y = torch.sin(torch.sin(torch.sin(torch.sin(self.mlp(x)))))
        return self.mlp(torch.cos(y))

    return of(forward, mlp=Mlp(32))


def uncompiled():
    return of(torch.compiler.disable(lambda self, x: F.gelu(x)))


def partly_compiled():
    inner = torch.compiler.disable(lambda x: x.cumsum(0))
    return of(lambda self, x: inner(x + 1) * 2)


def all_nan():
    return of(lambda self, x: (x, (-1 - x.abs()).sqrt() + 1))


def argmax_of_nan():
    return of(lambda self, x: (-1 - x.abs()).sqrt().argmax(-1))


def no_output():
    return of(lambda self, x: x.exp_() is None or None)


def wrong_shapes():
    return Mlp(32), (torch.randn(8, 3),)


def no_inputs():
    return Mlp(32)


def exits():
    sys.exit(0)


def sleeps():
    time.sleep(600)
