"""Results. Their fields are named as in the tools' JSON."""

import html
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from accelkit._calls import Reports

T = TypeVar("T")


def records(kind: type[T], rows: list[dict[str, Any]]) -> list[T]:
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    return [kind(*map(row.get, names)) for row in rows]


@dataclass(frozen=True)
class Layer:
    """One node. If it stays on the CPU, `on_cpu` says why, and its figures are `None`."""

    index: int
    name: str
    op: str
    input_shape: list[int] | None
    output_shape: list[int] | None
    cycles: int | None
    memory_bytes: int | None
    macs: int | None
    utilisation: float | None
    bottleneck: str | None
    on_cpu: str | None


@dataclass(frozen=True)
class Candidate:
    """One setup. Its figures are Vela's if `measured` is not `None`, and else estimates."""

    accelerator: str
    system_config: str
    memory_mode: str
    optimise: str
    arena_cache_size: int | None
    fits: bool
    too_close_to_call: bool
    cycles: int
    latency_s: float
    sram_bytes: int
    flash_bytes: int
    dram_bytes: int
    measured: dict[str, Any] | None
    excesses: list[dict[str, Any]]
    doubts: list[dict[str, str]]


@dataclass(frozen=True)
class Change:
    """One piece of advice. `layers` are positions in the model, and a negative saving is a cost."""

    code: str
    layers: list[int]
    message: str
    needs: str
    is_costed: bool
    saves_cycles: int
    saves_latency_s: float
    saves_sram_bytes: int
    saves_cpu_operators: int


class Result:
    """It prints as the tool's report, and a notebook draws its chart above that."""

    warnings: list[str]

    def __init__(self, reports: Reports) -> None:
        self._reports, self.warnings = reports, reports.warnings
        plain = type(self).__annotations__.keys() & reports.document.keys()
        vars(self).update({name: reports.document[name] for name in plain})

    def to_dict(self) -> dict[str, Any]:
        """Every field of the tool's JSON."""
        return self._reports.document

    def svg(self) -> str:
        """The chart."""
        return self._reports.svg

    def __repr__(self) -> str:
        return self._reports.text

    def _repr_svg_(self) -> str:
        return self.svg()

    def _repr_html_(self) -> str:
        return f"{self.svg()}<pre>{html.escape(repr(self))}</pre>"


class Estimate(Result):
    """What `conv-cost model` reports. `estimate[name]` or `estimate[index]` is one layer."""

    accelerator: str
    system_config: str
    memory_mode: str
    total_cycles: int
    cycles_range: list[int]
    latency_s: float
    narrow_port_latency_s: float | None
    sram_bytes: int
    sram_range: list[int]
    flash_bytes: int
    peak_layer: int
    is_tight: bool
    layers: list[Layer]

    def __init__(self, reports: Reports) -> None:
        super().__init__(reports)
        self.layers = records(Layer, reports.document["layers"])

    def __getitem__(self, node: str | int) -> Layer:
        if not isinstance(node, str):
            return self.layers[node]
        found = [layer for layer in self.layers if layer.name == node]
        if len(found) != 1:
            raise KeyError(f"expected one layer called {node!r}, found {len(found)}")
        return found[0]


class Fit(Result):
    """What `npu-config fit` reports. It is true if a setup fits."""

    fits: bool
    winner: Candidate | None
    candidates: list[Candidate]
    trade_off: list[Candidate]
    settings: dict[str, Any] | None
    vela_version: str | None

    def __init__(self, reports: Reports) -> None:
        super().__init__(reports)
        self.candidates = records(Candidate, reports.document["candidates"])
        self.trade_off = records(Candidate, reports.document["trade_off"])
        self.winner = self.candidates[0] if self.fits else None

    def __bool__(self) -> bool:
        return self.fits


class Advice(Result):
    """What `npu-config advise` reports: the model's figures now, and the changes, best first."""

    cycles: int
    latency_s: float
    sram_bytes: int
    cpu_operators: int
    advice: list[Change]

    def __init__(self, reports: Reports) -> None:
        super().__init__(reports)
        self.advice = records(Change, reports.document["advice"])
