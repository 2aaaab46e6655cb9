"""ResNet-18, with the usual names for its weights. RESNET_WEIGHTS may name a safetensors file."""

import json
import os
from pathlib import Path

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.relu = nn.ReLU(inplace=True)
        shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(*shortcut) if stride > 1 else nn.Identity()

    def forward(self, x):
        y = self.relu(self.bn1(self.conv1(x)))
        y = self.bn2(self.conv2(y))
        y += self.downsample(x)
        return self.relu(y)


class ResNet(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.conv1 = nn.Conv2d(3, width, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.maxpool = nn.MaxPool2d(3, 2, 1)
        for stage in range(4):
            stride, channels = min(stage + 1, 2), width << stage
            blocks = Block(channels // stride, channels, stride), Block(channels, channels, 1)
            self.add_module(f"layer{stage + 1}", nn.Sequential(*blocks))
        self.fc = nn.Linear(8 * width, 1000)

    def forward(self, x):
        x = self.maxpool(torch.relu(self.bn1(self.conv1(x))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(x.mean((2, 3)))


def weights(path):
    data = bytearray(Path(path).read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    entries = json.loads(data[8:start])
    entries.pop("__metadata__", None)

    def tensor(dtype, shape, data_offsets):
        part = data[start + data_offsets[0] : start + data_offsets[1]]
        return torch.frombuffer(part, dtype={"F32": torch.float, "I64": torch.long}[dtype]).view(
            shape
        )

    return {name: tensor(**entry) for name, entry in entries.items()}


def build(dtype=torch.float32):
    """Without weights it is narrow, and its images are small."""
    path = os.environ.get("RESNET_WEIGHTS")
    model, side = (ResNet(64), 224) if path else (ResNet(8), 64)
    if path:
        model.load_state_dict(weights(path))
    return model.eval().to(dtype), (torch.randn(1, 3, side, side).to(dtype),)


def float16():
    return build(torch.float16)


def bfloat16():
    return build(torch.bfloat16)
