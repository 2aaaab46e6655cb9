"""Which names are operators, and what parameters they have.

A table is data, so a name is accepted only if PyTorch's dispatcher has a kernel for it, if it is a
function written in one of the modules that hold nothing but operators, or if it is one of the
layers of `torch.nn`.
"""

import functools
import inspect
import re
import sys
from dataclasses import dataclass, replace
from typing import Any, Literal

import torch

from .wire import Refusal

Kind = Literal["tensor", "list", "dtype", "other", "unknown"]

_OPERATOR_MODULES = {
    "torch.functional",
    "torch.masked._ops",
    "torch.nn.functional",
    "torch.signal.windows.windows",
}
# The dispatcher also holds what talks to other hosts, opens files or drives PyTorch's own tools.
_PLUMBING = re.compile(r"_?c10d|_?dtensor|debug|export|fsdp|inductor|profiler|streams|symm_mem")
_FILE_PARAMETER = re.compile(r"file|path")
# Methods that are short for `to`, and have no schema of their own.
_CASTS = {"bfloat16", "bool", "byte", "char", "double", "float", "half", "int", "long", "short"}
_CASTS |= {"cdouble", "cfloat"}
# Methods that have no kernel, and are of use only within a chain.
_PLAIN_METHODS = {"cpu", "dim", "element_size", "ndimension", "nelement", "new_tensor", "numel"}
_PLAIN_METHODS |= {"size", "storage_offset", "stride", "tolist", "type"}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    required: bool
    keyword_only: bool = False
    is_out: bool = False
    variadic: bool = False
    # Optional, but with no default.
    needs_none: bool = False


Signature = tuple[Parameter, ...]


@functools.cache
def signatures(api: str) -> list[Signature]:
    """The overloads of the operator `api`. Any other name is refused, and nothing is called."""
    root, *path = api.split(".")
    if root == "torch_npu":
        if root not in sys.modules:
            raise Refusal("UNSUPPORTED", f"`{api}` needs an Ascend device", "api_name")
        found = _overloads("npu", path[-1]) if hasattr(sys.modules[root], path[-1]) else []
    elif path[0] == "ops" and len(path) > 2:
        found = _overloads(*path[1:])
    elif is_module(api):
        found = [_of_function(module_class(api).forward)[1:]]
    else:
        found = _in_torch(path)
    if not found:
        raise Refusal("API_PARSE_FAIL", f"expected an operator, found `{api}`", "api_name")
    return found


def chained_signatures(api: str) -> list[Signature]:
    """The same within a chain, where a tensor's plain methods may be called too."""
    if api.startswith("torch.Tensor.") and api.removeprefix("torch.Tensor.") in _PLAIN_METHODS:
        return [(Parameter("dtype", "dtype", required=False),)] if api.endswith("type") else []
    return signatures(api)


def takes_dtype(overloads: list[Signature]) -> bool:
    return any(p.kind == "dtype" and not p.keyword_only for one in overloads for p in one)


def is_module(api: str) -> bool:
    return api.rpartition(".")[0] == "torch.nn"


def module_class(api: str) -> type[torch.nn.Module]:
    """The layer called `api`. What else `torch.nn` holds, such as `DataParallel`, is refused."""
    found = vars(torch.nn).get(api.removeprefix("torch.nn."))
    is_layer = getattr(found, "__module__", "").startswith("torch.nn.modules.")
    if is_layer and isinstance(found, type) and issubclass(found, torch.nn.Module):
        return found
    raise Refusal("API_PARSE_FAIL", f"expected a layer of torch.nn, found `{api}`", "api_name")


def _in_torch(path: list[str]) -> list[Signature]:
    function: Any = torch
    for name in path:
        function = inspect.getattr_static(function, name, None)
    function = getattr(function, "__func__", function)
    is_method = path[0] == "Tensor"
    if inspect.isfunction(function) and function.__module__ in _OPERATOR_MODULES:
        return [] if path[-1].startswith("_") else [_of_function(function)]
    if is_method and inspect.isfunction(function) and _is_function_too(path[-1]):
        return [_of_function(function)]
    if is_method and path[-1] in _CASTS:
        return [(Parameter("self", "tensor", required=True),)]
    if is_method and callable(function):
        # `__add__` and `__radd__` have the parameters of `add`.
        names = [path[-1], *re.findall(r"^__(?:true)?(\w+)__$", path[-1])]
        names += re.findall(r"^__r(?:true)?(\w+)__$", path[-1])
        found = next(filter(None, (_overloads("aten", name) for name in names)), [])
        return [tuple(sorted(one, key=lambda p: p.name != "self")) for one in found]
    if inspect.isbuiltin(function):
        return [tuple(map(_as_input, one)) for one in _overloads("aten", function.__name__)]
    return []


def _is_function_too(method: str) -> bool:
    return method in torch.functional.__all__ or bool(_overloads("aten", method))


def _as_input(parameter: Parameter) -> Parameter:
    """What a schema calls `self`, a function calls `input`."""
    return replace(parameter, name="input") if parameter.name == "self" else parameter


def _overloads(namespace: str, name: str, overload: str | None = None) -> list[Signature]:
    if _PLUMBING.match(namespace):
        return []
    found = []
    for schema in torch._C._jit_get_schemas_for_operator(f"{namespace}::{name}"):
        full_name = f"{schema.name}.{schema.overload_name}".rstrip(".")
        if (
            overload in (None, schema.overload_name or "default")
            and torch._C._dispatch_has_kernel(full_name)
            and not any(map(_names_a_file, schema.arguments))
        ):
            found.append(tuple(map(_of_argument, schema.arguments)))
    return found


def _names_a_file(argument: Any) -> bool:
    return "str" in str(argument.type) and bool(_FILE_PARAMETER.search(argument.name))


def _of_argument(argument: Any) -> Parameter:
    type_name = str(argument.real_type)
    has_default, is_optional = argument.has_default_value(), type_name.startswith("Optional")
    return Parameter(
        name=argument.name,
        kind=_kind(argument.name, type_name),
        required=not has_default and not is_optional,
        keyword_only=argument.kwarg_only,
        is_out=argument.is_out,
        needs_none=not has_default and is_optional,
    )


def _of_function(function: Any) -> Signature:
    # Pooling functions choose between two others by `return_indices`.
    choice = torch._jit_internal.boolean_dispatched.get(function)
    parameters = inspect.signature(choice["if_false"] if choice else function).parameters
    return tuple(
        Parameter(
            name=p.name,
            kind="unknown" if p.annotation is p.empty else _kind(p.name, str(p.annotation)),
            required=p.default is p.empty and p.kind != p.VAR_POSITIONAL,
            keyword_only=p.kind == p.KEYWORD_ONLY,
            is_out=p.name == "out",
            variadic=p.kind == p.VAR_POSITIONAL,
        )
        for p in parameters.values()
        if p.kind != p.VAR_KEYWORD
    )


def _kind(name: str, type_name: str) -> Kind:
    if name.endswith("dtype") or "ScalarType" in type_name:
        return "dtype"
    if re.match(r"(Optional\[)?([\w.]*\.)?(list|List|Sequence)\[.*Tensor", type_name):
        return "list"
    return "tensor" if "Tensor" in type_name else "other"
