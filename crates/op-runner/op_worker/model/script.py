"""The part of a reproducer that makes its module and inputs."""

import base64
import io
import re
import textwrap
import zlib
from typing import Any

import torch
from torch.fx import GraphModule

from ..wire import Message
from .subject import ModelSubject

# A tensor of up to this many elements is spelt out.
_FEW = 64
_QUANTILES = 32


class _Literals:
    """Values as Python. Large tensors are packed at the script's end, or else drawn anew."""

    def __init__(self, redraws: bool) -> None:
        self.redraws, self.drawn = redraws, 0
        self.packed: list[str] = []

    def of(self, value: Any) -> str:
        if isinstance(value, tuple | list):
            return f"({''.join(f'{self.of(it)}, ' for it in value)})"
        if not isinstance(value, torch.Tensor):
            return f"torch.{value!r}" if isinstance(value, torch.device) else repr(value)
        text = self._tensor(value.detach())
        return (
            f"torch.nn.Parameter({text}, False)" if isinstance(value, torch.nn.Parameter) else text
        )

    def _tensor(self, tensor: torch.Tensor) -> str:
        shape = list(tensor.shape)
        # A dense tensor of another layout is a permutation of one that is contiguous.
        order = sorted(range(tensor.dim()), key=lambda axis: -tensor.stride()[axis])
        if not tensor.is_contiguous() and tensor.permute(order).is_contiguous():
            back = [order.index(axis) for axis in range(tensor.dim())]
            return f"{self._tensor(tensor.permute(order))}.permute({back})"
        if tensor.is_contiguous() and tensor.numel() <= _FEW:
            return f"{_spelt(tensor.flatten())}.reshape({shape})"
        if self.redraws and tensor.numel() > _FEW and not tensor.is_complex():
            ranks = torch.arange(_QUANTILES) * (tensor.numel() - 1) // (_QUANTILES - 1)
            self.drawn += 1
            values = _spelt(tensor.flatten().sort().values[ranks])
            return f"drawn_from({values}, {shape}, seed={self.drawn})"
        file = io.BytesIO()
        torch.save(tensor, file)
        self.packed.append(base64.b64encode(zlib.compress(file.getvalue(), 1)).decode())
        return f"unpacked_tensor(PACKED[{len(self.packed) - 1}])"


def _spelt(values: torch.Tensor) -> str:
    def number(value: Any) -> str:
        if isinstance(value, complex):
            return f"complex({value.real}, {value.imag})"
        return f"{value:.9}" if isinstance(value, float) and values.itemsize < 8 else repr(value)

    return f"torch.tensor([{', '.join(map(number, values.tolist()))}], dtype={values.dtype})"


def of_piece(piece: ModelSubject, redraws: bool) -> Message:
    module, literals = piece.module, _Literals(redraws)
    assert isinstance(module, GraphModule)
    forward = re.sub(r";  [\w =]+ = None$", "", module.code.strip(), flags=re.MULTILINE)
    names = dict.fromkeys(node.target for node in module.graph.find_nodes(op="get_attr"))
    held = "".join(f"\n        self.{it} = {literals.of(getattr(module, it))}" for it in names)
    draws = "".join(f"        {literals.of(draw)},\n" for draw in piece.draws)
    source = (
        f"class Piece(torch.nn.Module):\n{textwrap.indent(forward, '    ')}\n\n"
        f"    def __init__(self):\n        super().__init__(){held}\n\n\n"
        f"def case():\n    draws = [\n{draws}    ]\n"
        f"    names = {piece.input_names}, {piece.output_names}\n"
        f"    return ModelSubject(Piece().eval(), draws, *names, is_exported={piece.is_exported})"
    )
    return {"source": source, "packed": literals.packed}


def of_model(model: ModelSubject, origin: tuple[str, str, int], boldness: int) -> Message:
    second = f", other_inputs(inputs, {boldness})" if len(model.draws) > 1 else ""
    source = (
        f"def case():\n    module, inputs = users_model{origin!r}\n"
        f"    return ModelSubject(module, [inputs{second}], is_exported={model.is_exported})"
    )
    return {"source": source, "packed": []}
