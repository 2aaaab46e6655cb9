"""A small decoder. LAYERS may give its depth."""

import os

import torch
import torch.nn.functional as F
from torch import nn

WIDTH, HEADS, WORDS, LENGTH = 64, 4, 200, 16


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.register_buffer("later", torch.ones(LENGTH, LENGTH, dtype=torch.bool).triu(1))

    def forward(self, x):
        parts = self.qkv(x).chunk(3, -1)
        q, k, v = (it.unflatten(-1, (HEADS, -1)).transpose(1, 2) for it in parts)
        scores = (q @ k.mT * 0.25).masked_fill(self.later, -torch.inf)
        return self.out((scores.softmax(-1) @ v).transpose(1, 2).flatten(2))


class Mlp(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.up, self.down = nn.Linear(WIDTH, hidden), nn.Linear(hidden, WIDTH)

    def forward(self, x):
        return self.down(F.gelu(self.up(x)))


class Layer(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.norm1, self.attention = nn.LayerNorm(WIDTH), Attention()
        self.norm2, self.mlp = nn.LayerNorm(WIDTH), Mlp(hidden)

    def forward(self, x):
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class Decoder(nn.Module):
    def __init__(self, depth):
        super().__init__()
        self.words, self.places = nn.Embedding(WORDS, WIDTH), nn.Embedding(LENGTH, WIDTH)
        # The last layer has a size of its own, by which a fault can be planted there alone.
        sizes = [128] * (depth - 1) + [136]
        self.layers = nn.Sequential(*map(Layer, sizes))
        self.norm, self.head = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WORDS, bias=False)
        self.head.weight = self.words.weight

    def forward(self, tokens):
        x = self.words(tokens) + self.places(torch.arange(LENGTH, device=tokens.device))
        logits = self.head(self.norm(self.layers(x)))
        return {"logits": logits, "next": logits.argmax(-1)}


def build(dtype=torch.float32):
    model = Decoder(int(os.environ.get("LAYERS", "3")))
    return model.eval().to(dtype), (torch.randint(WORDS, (2, LENGTH)),)


def float16():
    return build(torch.float16)


def bfloat16():
    return build(torch.bfloat16)
