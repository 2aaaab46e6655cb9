"""Runs Vela without paying for its start-up each time, and reads its reports."""

import csv
import io
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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

Table = list[dict[str, str]]


@dataclass(frozen=True)
class Setup:
    accelerator: str
    system_config: str
    memory_mode: str

    @staticmethod
    def draw(accelerator: str, rng: random.Random) -> "Setup":
        family = accelerator.split("-")[1].upper()
        system = rng.choice(WITH_FLASH[family] + WITH_DRAM[family])
        modes = ["Sram_Only", "Shared_Sram", "Shared_Sram"]
        if system in WITH_DRAM[family]:
            modes += ["Dedicated_Sram_384KB"] * 3
        return Setup(accelerator, f"Ethos_{family}_{system}", rng.choice(modes))

    def arguments(self) -> list[str]:
        return [
            "--config=Arm/vela.ini",
            f"--accelerator-config={self.accelerator}",
            f"--system-config={self.system_config}",
            f"--memory-mode={self.memory_mode}",
        ]


@dataclass
class Report:
    summary: dict[str, str]
    # The tables of the debug database, by name.
    tables: dict[str, Table]

    def cycles_by_operator(self) -> Counter[int]:
        """By the operator's index in the model, summed over all that Vela made of it."""
        index = {row["id"]: int(row["ext_key"]) for row in self.tables["source"]}
        cycles = Counter[int]()
        for row in self.tables["perf"]:
            cycles[index.get(row["source_id"], -1)] += int(row["op_cycles"])
        return cycles

    def has_cascades(self) -> bool:
        """Whether SRAM was so short that layers were interleaved."""
        return any(row["cascade"] not in ("", "0") for row in self.tables["perf_debug"])


@contextmanager
def silenced() -> Iterator[None]:
    """Drops all standard output, that of Vela's C++ core too."""
    sys.stdout.flush()
    with open(os.devnull, "wb") as nowhere, open(os.dup(1), "wb") as before:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            sys.stdout.flush()
            os.dup2(before.fileno(), 1)


def compile_quietly(arguments: list[str]) -> None:
    with silenced():
        sys.exit(vela.main(arguments))


def run_forked(arguments: list[str]) -> None:
    """Compiles in a copy of this process, so that no run can affect the next."""
    child = multiprocessing.get_context("fork").Process(target=compile_quietly, args=[arguments])
    child.start()
    child.join()
    if child.exitcode:
        raise RuntimeError(f"vela {' '.join(arguments)} exited with {child.exitcode}")


def report(model: Path, arguments: list[str]) -> Report:
    with tempfile.TemporaryDirectory() as name:
        debug = ["--enable-debug-db", "--verbose-performance", f"--output-dir={name}"]
        run_forked([str(model), *arguments, *debug])
        summary = next(Path(name).glob("*_summary_*.csv")).read_text()
        database = ElementTree.parse(next(Path(name).glob("*_debug.xml"))).getroot()
    tables = {table.attrib["name"]: rows(table.text or "") for table in database}
    return Report(rows(summary)[0], tables)


def seconds_per_compile(jobs: list[list[str]]) -> list[float]:
    """The CPU time of each compile in this process, which has paid for the start-up."""
    times = []
    with tempfile.TemporaryDirectory() as name, silenced():
        # The first is run twice, to warm up.
        for arguments in [jobs[0], *jobs]:
            start = time.process_time()
            if vela.main([*arguments, f"--output-dir={name}"]):
                raise RuntimeError(f"vela {' '.join(arguments)} failed")
            times.append(time.process_time() - start)
    return times[1:]


def rows(text: str) -> Table:
    return list(csv.DictReader(io.StringIO(text.strip())))
