"""Gets the module and the inputs from a user's file. Reproducers hold a copy."""

import contextlib
import copy
import importlib.machinery
import importlib.util
import random
import sys
from pathlib import Path
from typing import Any

import torch

from ..outputs import is_inexact, remade
from .leaves import tensors_of


def users_model(file: str, function: str, seed: int) -> tuple[torch.nn.Module, tuple[Any, ...]]:
    random.seed(seed)
    torch.manual_seed(seed)
    with contextlib.suppress(ImportError):
        importlib.import_module("numpy").random.seed(seed)
    names = vars(_users_file(Path(file).absolute()))
    if not callable(names.get(function)):
        own = (k for k, v in names.items() if getattr(v, "__globals__", None) is names)
        raise LookupError(f"expected a function `{function}`, found {', '.join(own) or 'none'}")
    made = names[function]()
    match made:
        case (torch.nn.Module() as module, tuple() | list() | torch.Tensor() as inputs):
            # It may have been compiled already.
            module = getattr(module, "_orig_mod", module)
            return module, (inputs,) if isinstance(inputs, torch.Tensor) else tuple(inputs)
    found = ", ".join(type(it).__name__ for it in (made if isinstance(made, tuple) else [made]))
    raise TypeError(
        f"expected `{function}` to return a module and a tuple of inputs, found {found}"
    )


def _users_file(path: Path) -> Any:
    """It can import what is beside it, in its package or in the working directory."""
    root, dotted = path.parent, [path.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, dotted = root.parent, [root.name, *dotted]
    sys.path[:] = [str(path.parent), str(root), *sys.path, str(Path.cwd())]
    sys.argv, sys.dont_write_bytecode = [str(path)], True
    name = ".".join(dotted)
    if name in sys.modules or "." in path.stem:
        name = ".".join([*dotted[:-1], "op_test_model"])
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec: Any = importlib.util.spec_from_file_location(name, path, loader=loader)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def other_inputs(inputs: tuple[Any, ...], shuffles: bool) -> tuple[Any, ...]:
    """Inputs of the same kind. Floats shrink a little, and if it `shuffles`, all change places."""
    generator = torch.Generator().manual_seed(0)

    def changed(storage: torch.Tensor) -> torch.Tensor:
        values = storage.cpu().clone()
        if shuffles:
            values = values[torch.randperm(len(values), generator=generator)]
        if is_inexact(values):
            noise = torch.rand(len(values), generator=generator) / 4
            is_blank = shuffles and not values.any()
            values = (noise if is_blank else values * (1 - noise)).to(storage.dtype)
        return values

    tensors = tensors_of(inputs).values()
    return copy.deepcopy(inputs, {id(it): remade(it, changed) for it in tensors})
