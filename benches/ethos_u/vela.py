"""Runs Vela without paying for its start-up each time, and reads its reports."""

import csv
import io
import multiprocessing
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from ethosu.vela import vela  # type: ignore[import-untyped]

ACCELERATORS = [
    *(f"ethos-u55-{macs}" for macs in (32, 64, 128, 256)),
    *(f"ethos-u65-{macs}" for macs in (256, 512)),
    *(f"ethos-u85-{macs}" for macs in (128, 256, 512, 1024, 2048)),
]
# Arm's system configs. Those with DRAM also allow a dedicated cache.
WITH_FLASH = {
    "U55": ["Deep_Embedded", "High_End_Embedded"],
    "U65": ["Embedded"],
    "U85": ["SYS_Flash_Low", "SYS_Flash_High"],
}
WITH_DRAM = {
    "U55": [],
    "U65": ["Mid_End", "High_End", "Client_Server"],
    "U85": ["SYS_DRAM_Low", "SYS_DRAM_Mid", "SYS_DRAM_High"],
}
# The share of tight setups that optimise for size, and the range of what the others get of the
# SRAM that they would like.
SIZE_SHARE = 0.25
ARENA_SHARES = (0.1, 1.0)
# How a forked run says that it ended in `CacheOverflow`.
OVERFLOW_EXIT_CODE = 75
# Vela takes seconds on these models, unless it never ends.
PATIENCE_SECONDS = 90

Table = list[dict[str, str]]


class CacheOverflow(RuntimeError):
    """Vela could not lay out in a dedicated cache what it had scheduled for it."""


@dataclass(frozen=True)
class Setup:
    accelerator: str
    system_config: str
    memory_mode: str
    optimise: str = "Performance"
    # In bytes. Without it, the memory mode's own size holds.
    arena_cache_size: int | None = None

    @staticmethod
    def draw(accelerator: str, rng: random.Random) -> "Setup":
        family = accelerator.split("-")[1].upper()
        system = rng.choice(WITH_FLASH[family] + WITH_DRAM[family])
        modes = ["Sram_Only", "Shared_Sram", "Shared_Sram"]
        if system in WITH_DRAM[family]:
            modes += ["Dedicated_Sram_384KB"] * 3
        return Setup(accelerator, f"Ethos_{family}_{system}", rng.choice(modes))

    def tightened(self, roomy_bytes: int, rng: random.Random) -> "Setup":
        """With `Size`, or with less SRAM than the `roomy_bytes` that a model takes when it may."""
        if rng.random() < SIZE_SHARE:
            return replace(self, optimise="Size")
        return replace(self, arena_cache_size=round(roomy_bytes * rng.uniform(*ARENA_SHARES)))

    def __str__(self) -> str:
        size = "" if self.arena_cache_size is None else f" of {self.arena_cache_size} bytes"
        return f"{self.accelerator}, {self.memory_mode}{size}, {self.optimise}"

    def arguments(self) -> list[str]:
        size = self.arena_cache_size
        return [
            "--config=Arm/vela.ini",
            f"--accelerator-config={self.accelerator}",
            f"--system-config={self.system_config}",
            f"--memory-mode={self.memory_mode}",
            f"--optimise={self.optimise}",
            *([] if size is None else [f"--arena-cache-size={size}"]),
        ]


@dataclass
class Report:
    summary: dict[str, str]
    # The tables of the debug database, by name.
    tables: dict[str, Table]
    # What Vela printed.
    text: str
    # The size of the compiled model.
    file_bytes: int

    def cpu_operators(self) -> int:
        """Of all subgraphs."""
        return sum(map(int, re.findall(r"^CPU operators = (\d+)", self.text, re.MULTILINE)))

    def cycles_by_operator(self) -> Counter[int]:
        """By the operator's index in the model, summed over all that Vela made of it."""
        index = {row["id"]: int(row["ext_key"]) for row in self.tables["source"]}
        cycles = Counter[int]()
        for row in self.tables["perf"]:
            cycles[index.get(row["source_id"], -1)] += int(row["op_cycles"])
        return cycles

    def sram_bytes(self) -> int:
        return round(1024 * float(self.summary["sram_memory_used"]))


@contextmanager
def diverted(log: str = os.devnull) -> Iterator[None]:
    """Sends all standard output to `log`, that of Vela's C++ core too."""
    sys.stdout.flush()
    with open(log, "wb") as file, open(os.dup(1), "wb") as before:
        os.dup2(file.fileno(), 1)
        try:
            yield
        finally:
            sys.stdout.flush()
            os.dup2(before.fileno(), 1)


def compile_quietly(arguments: list[str], log: str) -> None:
    with diverted(log):
        try:
            sys.exit(vela.main(arguments))
        except RuntimeError as error:
            sys.exit(OVERFLOW_EXIT_CODE if "Failed to allocate tensors" in str(error) else 1)


def run_forked(arguments: list[str], log: str = os.devnull) -> None:
    """Compiles in a copy of this process, so that no run can affect the next."""
    child = multiprocessing.get_context("fork").Process(
        target=compile_quietly, args=[arguments, log]
    )
    child.start()
    child.join(PATIENCE_SECONDS)
    if child.is_alive():
        print(f"gave up on vela {' '.join(arguments)}", file=sys.stderr)
        child.kill()
        child.join()
    if child.exitcode:
        kind = CacheOverflow if child.exitcode == OVERFLOW_EXIT_CODE else RuntimeError
        raise kind(f"vela {' '.join(arguments)} exited with {child.exitcode}")


def report(model: Path, arguments: list[str]) -> Report:
    with tempfile.TemporaryDirectory() as name:
        debug = ["--enable-debug-db", "--verbose-performance", f"--output-dir={name}"]
        raw = ["--output-format=raw"] if model.suffix == ".tosa" else []
        run_forked([str(model), *arguments, *debug, *raw], f"{name}/log")
        text = Path(name, "log").read_text(errors="replace")
        summary = next(Path(name).glob("*_summary_*.csv")).read_text()
        database = ElementTree.parse(next(Path(name).glob("*_debug.xml"))).getroot()
        file_bytes = sum(it.stat().st_size for it in Path(name).glob("*_vela.*"))
    tables = {table.attrib["name"]: results(rows(table.text or "")) for table in database}
    return Report(rows(summary)[0], tables, text, file_bytes)


def results(table: Table) -> Table:
    """Without the `est_` columns: they show how Vela's scheduler works, which ours may not copy."""
    return [{name: row[name] for name in row if not str(name).startswith("est_")} for row in table]


def seconds_per_compile(jobs: list[list[str]]) -> list[float]:
    """The CPU time of each compile in this process, which has paid for the start-up."""
    times = []
    with tempfile.TemporaryDirectory() as name, diverted():
        # The first is run twice, to warm up.
        for arguments in [jobs[0], *jobs]:
            start = time.process_time()
            if vela.main([*arguments, f"--output-dir={name}"]):
                raise RuntimeError(f"vela {' '.join(arguments)} failed")
            times.append(time.process_time() - start)
    return times[1:]


def rows(text: str) -> Table:
    return list(csv.DictReader(io.StringIO(text.strip())))
