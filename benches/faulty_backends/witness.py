"""Runs a trial without op-test: whether it changes anything, and what `assert_close` says."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .calls import Call
from .trials import Trial

DRAWS = 4


@dataclass(frozen=True)
class Finding:
    # Whether any bit of a result or an input, or which of them share storage, is not as in eager.
    changes_something: bool
    is_close: bool


@dataclass(frozen=True)
class _Run:
    storages: list[Tensor]
    outputs: list[Tensor]
    gradients: list[Tensor]


def examine(trial: Trial) -> Finding:
    torch.compiler.reset()
    function = trial.call.function()
    compiled = torch.compile(function, backend=trial.backend, dynamic=False, fullgraph=True)
    # A test that uses `assert_close` makes one call, and looks at its results at once.
    right, found = [_run(function, trial.call, 0)], [_run(compiled, trial.call, 0)]
    try:
        results = [one.outputs + one.gradients for one in (found[0], right[0])]
        torch.testing.assert_close(results[0], results[1], equal_nan=True)
        is_close = True
    except AssertionError:
        is_close = False
    right += [_run(function, trial.call, draw) for draw in range(1, DRAWS)]
    found += [_run(compiled, trial.call, draw) for draw in range(1, DRAWS)]
    return Finding(not _are_same(_tensors(found), _tensors(right)), is_close)


def _run(function: Callable[..., Any], call: Call, draw: int) -> _Run:
    generator = torch.Generator().manual_seed(draw)

    def uniform(shape: Any, low: float, high: float) -> Tensor:
        values = torch.rand(shape, dtype=torch.float64, generator=generator)
        return (low + values * (high - low)).to(call.dtype)

    storages = [uniform(shape, *call.ends) for shape in call.storages()]
    views = (one[..., : shape[-1]] for one, shape in zip(storages, call.shapes, strict=True))
    inputs = [view.detach().requires_grad_(call.backward) for view in views]
    result = function(*inputs)
    outputs = list(result) if isinstance(result, tuple) else [result]
    if not call.backward:
        return _Run(storages, outputs, [])
    upstream = [uniform(output.shape, -1, 1) for output in outputs]
    return _Run(storages, outputs, list(torch.autograd.grad(outputs, inputs, upstream)))


def _tensors(runs: list[_Run]) -> list[Tensor]:
    return [one.detach() for run in runs for one in run.storages + run.outputs + run.gradients]


def _are_same(found: list[Tensor], right: list[Tensor]) -> bool:
    def sharing(tensors: list[Tensor]) -> list[int]:
        addresses = [tensor.untyped_storage().data_ptr() for tensor in tensors]
        return [addresses.index(address) for address in addresses]

    pairs = zip(found, right, strict=True)
    are_equal = all(torch.allclose(a, b, rtol=0, atol=0, equal_nan=True) for a, b in pairs)
    return are_equal and sharing(found) == sharing(right)
