"""Runs Vela without paying for its start-up each time, and reads its reports."""

import csv
import io
import multiprocessing
import os
import random
import tempfile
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


def compile_quietly(arguments: list[str]) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    vela.main(arguments)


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


def rows(text: str) -> Table:
    return list(csv.DictReader(io.StringIO(text.strip())))
