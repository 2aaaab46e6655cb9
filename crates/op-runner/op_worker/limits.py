"""Finds results that would be too large, without making them."""

import math
import re
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .tensors import MAX_BYTES, checked_size
from .wire import Refusal

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:e[+-]\d+)?")


def may_be_large(text: str, counts: list[int]) -> bool:
    """Whether element counts and a call's numbers multiply to enough to earn the slow check."""
    numbers = [float(number) for number in _NUMBER.findall(text)]
    if not counts:
        # A small step makes a long range.
        numbers += [1 / number for number in numbers if number]
    is_chain = "t1 = " in text
    # A chain can multiply an input by itself.
    counts = counts * 2 if is_chain else counts
    bound = math.prod(max(float(factor), 1) for factor in [*counts, *numbers])
    return bound * torch.complex128.itemsize > MAX_BYTES


def check_results(call: Callable[..., Any], slots: list[Any]) -> None:
    """Calls on the `meta` device. If an operator has no such form, it is checked after it ran."""
    try:
        with torch.device("meta"), _CheckingSizes():
            call(*slots)
    except Refusal:
        raise
    except Exception:
        return


class _CheckingSizes(TorchFunctionMode):
    """Sees the result of every step of a chain."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        for output in result if isinstance(result, tuple | list) else [result]:
            if isinstance(output, torch.Tensor):
                checked_size(output)
        return result
