"""A model on an Arm Ethos-U."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, TypeAlias

from accelkit import _native
from accelkit._calls import reports
from accelkit._graph import Graph
from accelkit._results import Advice, Estimate, Fit

Path: TypeAlias = str | os.PathLike[str]
Model: TypeAlias = Path | bytes | bytearray | memoryview | Graph
Size: TypeAlias = int | str
Time: TypeAlias = str | timedelta


def estimate(
    model: Model,
    *,
    accelerator: str | None = None,
    board: str | None = None,
    config: Path | Sequence[Path] = (),
    system_config: str | None = None,
    memory_mode: str | None = None,
    arena_cache_size: Size | None = None,
    optimise: str | None = None,
) -> Estimate:
    """Predicts Vela's cycles and SRAM for each layer of `model`, as `conv-cost model` does.

    `model` is a .tflite or .tosa file, as a path or as bytes, or a `Graph`. The keywords are Vela's
    options, with its defaults.
    """
    setup = _setup(locals())
    return Estimate(reports(_native.estimate(_model(model), setup)))


def advise(
    model: Model,
    *,
    accelerator: str | None = None,
    board: str | None = None,
    config: Path | Sequence[Path] = (),
    system_config: str | None = None,
    memory_mode: str | None = None,
    arena_cache_size: Size | None = None,
    optimise: str | None = None,
) -> Advice:
    """Says what to change in `model` or its setup, and what that saves, as `npu-config advise`."""
    setup = _setup(locals())
    return Advice(reports(_native.advise(_model(model), setup)))


def fit(
    model: Model,
    *,
    sram: Size | None = None,
    flash: Size | None = None,
    dram: Size | None = None,
    latency: Time | None = None,
    cpu_time: Time | None = None,
    own_runtime: bool = False,
    confirm: bool | None = None,
    vela: Path | None = None,
    timeout: Time | float | None = None,
    accelerator: str | None = None,
    board: str | None = None,
    config: Path | Sequence[Path] = (),
    system_config: str | None = None,
    memory_mode: str | None = None,
    arena_cache_size: Size | None = None,
    optimise: str | None = None,
) -> Fit:
    """Finds the best setup that keeps `model` within the budgets, as `npu-config fit` does.

    A size is bytes or such as "256K"; a time is a `timedelta` or such as "5ms". The keywords of
    `estimate` narrow the search. Vela confirms the winner if it is installed: `confirm=True`
    requires that, and `confirm=False` runs no Vela.
    """
    setup = _setup(locals())
    typed = dict(sram=sram, flash=flash, dram=dram, latency=latency, cpu_time=cpu_time)
    search: dict[str, object] = {name: _typed(value) for name, value in typed.items()}
    search |= dict(own_runtime=own_runtime, confirm=confirm, vela=vela, timeout=_typed(timeout))
    search["usual_vela"] = None if confirm is False else _installed_vela()
    return Fit(reports(_native.fit(_model(model), setup, search)))


def _model(model: Model) -> _native.Builder | bytes | str:
    if isinstance(model, Graph):
        return model._builder
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if isinstance(model, str | os.PathLike):
        return os.fsdecode(model)
    raise TypeError(f"expected a path, bytes or a Graph, found {type(model).__name__}")


def _setup(keywords: dict[str, Any]) -> dict[str, object]:
    config = keywords["config"]
    files = config if isinstance(config, Sequence) and not isinstance(config, str) else [config]
    names = ["accelerator", "board", "system_config", "memory_mode", "arena_cache_size", "optimise"]
    setup = {name: _typed(keywords[name]) for name in names}
    return {**setup, "config": [os.fsdecode(file) for file in files]}


def _typed(value: object) -> str | None:
    """`value` as it would be typed after the tool's option."""
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    return None if value is None else str(value)


def _installed_vela() -> str | None:
    """The Vela beside the tools, which is the one that they run."""
    # It is slow to import, and pytest loads this package in every project.
    from importlib import metadata

    files = (file for it in metadata.distributions(name="accelkit") for file in it.files or ())
    tools = (str(file.locate()) for file in files if file.stem == "npu-config")
    beside = (os.path.join(os.path.dirname(it), "vela" + os.path.splitext(it)[1]) for it in tools)
    return next((os.path.normpath(it) for it in beside if os.path.isfile(it)), None)
