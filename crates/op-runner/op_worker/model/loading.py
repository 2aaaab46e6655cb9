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


def other_inputs(inputs: tuple[Any, ...], boldness: int) -> tuple[Any, ...]:
    """Inputs of the same kind. Floats shrink a little. From a `boldness` of 1, all values change
    places. At 2, integers and bools that are all the same change too, as a full mask's do."""
    generator = torch.Generator().manual_seed(0)

    def changed(storage: torch.Tensor) -> torch.Tensor:
        old = values = storage.cpu().clone()
        if boldness:
            values = old[torch.randperm(len(old), generator=generator)]
            values = old.roll(1) if values.equal(old) else values
        if is_inexact(values):
            noise = torch.rand(len(values), generator=generator) / 4
            is_blank = boldness and not values.any()
            values = (noise if is_blank else values * (1 - noise)).to(storage.dtype)
        elif boldness > 1 and len(old) and values.equal(old):
            values[-1] = int(old[-1]) - 1 if old[-1] > 0 else 1
        return values

    tensors = tensors_of(inputs).values()
    return copy.deepcopy(inputs, {id(it): remade(it, changed) for it in tensors})
