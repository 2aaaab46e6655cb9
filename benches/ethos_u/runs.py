"""Whole runs of `conv-cost model` beside Vela's, and the targets for a set of them."""

import json
import math
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import vela

# The setups of the data folder's zoo/vela.csv.
SETUPS = [
    vela.Setup("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram"),
    vela.Setup("ethos-u65-256", "Ethos_U65_High_End", "Dedicated_Sram", "Performance", 393216),
    vela.Setup("ethos-u85-256", "Ethos_U85_SYS_DRAM_Mid", "Shared_Sram"),
    vela.Setup("ethos-u55-256", "Ethos_U55_High_End_Embedded", "Shared_Sram", "Size"),
    vela.Setup("ethos-u85-512", "Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram", "Performance", 393216),
]


def estimate(tool: Path, model: Path, setup: vela.Setup) -> Any:
    command = [str(tool), "model", str(model), *setup.arguments(), "--format=json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


@dataclass(frozen=True)
class Figure:
    """Cycles or SRAM."""

    vela: float
    ours: float
    low: float
    high: float

    def ratio(self) -> float:
        return self.ours / self.vela if self.vela else math.inf if self.ours else 1

    def is_within(self, share: float) -> bool:
        return abs(self.ratio() - 1) <= share

    def is_twice_off(self) -> bool:
        return not 0.5 < self.ratio() < 2

    def is_in_range(self) -> bool:
        return self.low <= self.vela <= self.high

    def width(self) -> float:
        return self.high / self.low if self.low else math.inf if self.high else 1


@dataclass(frozen=True)
class Run:
    title: str
    cycles: Figure
    sram: Figure
    has_the_same_cpu_count: bool

    @staticmethod
    def of(title: str, ours: Any, cycles: float, sram: float, cpu_operators: int) -> "Run":
        on_cpu = sum(layer["on_cpu"] is not None for layer in ours["layers"])
        return Run(
            title,
            Figure(cycles, ours["total_cycles"], *ours["cycles_range"]),
            Figure(sram, ours["sram_bytes"], *ours["sram_range"]),
            on_cpu == cpu_operators,
        )

    def __str__(self) -> str:
        cpu = "" if self.has_the_same_cpu_count else ", another count of CPU operators"
        return (
            f"{self.title}: cycles x{self.cycles.ratio():.2f}, SRAM x{self.sram.ratio():.2f}{cpu}"
        )


def live(tool: Path, model: Path, setup: vela.Setup, title: str) -> Run | None:
    """None if Vela cannot compile the model."""
    try:
        report = vela.report(model, setup.arguments())
    except RuntimeError:
        return None
    figures = float(report.summary["cycles_total"]), report.sram_bytes(), report.cpu_operators()
    return Run.of(f"{title} on {setup}", estimate(tool, model, setup), *figures)


@dataclass(frozen=True)
class Target:
    """Cycles and SRAM are each within `error` of Vela's on this `share` of the runs."""

    error: float
    share: float
    # Whether no run may be off by a factor of two, and the ranges and CPU counts have targets too.
    is_strict: bool


NETWORKS = Target(0.1, 0.85, is_strict=True)
OPERATORS = Target(0.25, 0.9, is_strict=False)
LEAST_IN_RANGE, WIDEST_RANGE, LEAST_SAME_CPU_COUNT = 0.95, 1.25, 0.98
HEADER = (
    "| on | runs | error | within it | median error | twice off | in range | median high/low "
    "| same CPU count | target |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|---|"
)


def judge(title: str, runs: Sequence[Run], target: Target) -> tuple[bool, str]:
    """Whether the runs meet the target, and a row of the table. Pairs are cycles, then SRAM."""
    both = [[run.cycles for run in runs], [run.sram for run in runs]]

    def each(total: Callable[[list[float]], float], of: Callable[[Figure], float]) -> list[float]:
        return [total([of(figure) for figure in figures]) for figures in both]

    within = each(statistics.fmean, lambda figure: figure.is_within(target.error))
    median = each(statistics.median, lambda figure: abs(figure.ratio() - 1))
    twice_off = each(sum, Figure.is_twice_off)
    in_range = each(statistics.fmean, Figure.is_in_range)
    width = each(statistics.median, Figure.width)
    same = statistics.fmean(run.has_the_same_cpu_count for run in runs)
    is_sure = min(in_range) >= LEAST_IN_RANGE and max(width) <= WIDEST_RANGE and not any(twice_off)
    met = min(within) >= target.share and same >= LEAST_SAME_CPU_COUNT
    met &= is_sure or not target.is_strict
    pairs = [
        (within, ".1%"),
        (median, ".1%"),
        (twice_off, ".0f"),
        (in_range, ".1%"),
        (width, ".2f"),
    ]
    cells = [title, str(len(runs)), f"{target.error:.0%}"]
    cells += [", ".join(format(value, form) for value in pair) for pair, form in pairs]
    return met, f"| {' | '.join(cells)} | {same:.1%} | {'met' if met else 'MISSED'} |"


def print_table(sets: Sequence[tuple[str, Sequence[Run], Target]], verbose: bool) -> bool:
    """Returns whether all targets are met. If `verbose`, it also lists the runs that miss."""
    judged = [judge(*each) for each in sets]
    print(HEADER, *(row for _, row in judged), sep="\n")
    for _, runs, target in sets if verbose else []:
        for run in runs:
            is_near = all(it.is_within(target.error) for it in (run.cycles, run.sram))
            is_in_range = run.cycles.is_in_range() and run.sram.is_in_range()
            if not (is_near and is_in_range and run.has_the_same_cpu_count):
                print(run, "" if is_in_range else "(out of range)")
    return all(met for met, _ in judged)
