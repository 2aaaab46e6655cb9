"""A model for `op-test model`."""

from collections import OrderedDict

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.linear = nn.LayerNorm(16), nn.Linear(16, 16)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + torch.relu(self.linear(self.norm(x)))


def build() -> tuple[nn.Module, tuple[torch.Tensor]]:
    blocks = OrderedDict[str, nn.Module](first=Block(), second=Block(), third=Block())
    return nn.Sequential(blocks).eval(), (torch.randn(4, 16),)
