#!/usr/bin/env python3
"""Print how near the savings of `npu-config advise` are to those of Vela 5.2.0.

Each advised model is written as a file, and Vela compiles it and the original. A saving is a figure
for cycles or SRAM that is not 0. Exits with 1 if one has the wrong sign, if fewer than 80% are
within 25% of Vela's, if a count of CPU operators is not Vela's, or if a composed fault is missed.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ethos_u import faulty, networks, runs, tosa, vela
from ethos_u.rewritten import Rewriter
from timing import WORKSPACE, build

ERROR, LEAST_WITHIN, LARGE_SHARE = 0.25, 0.8, 0.1
ROOMY = {"u55": runs.SETUPS[0], "u85": runs.SETUPS[2]}
# The faults that get advice in TOSA too, which has no CPU.
TOSA_CODES = ("pad", "transpose", "channels")


@dataclass(frozen=True)
class Saving:
    title: str
    code: str
    # `cycles`, `sram_bytes` or `cpu_operators`.
    figure: str
    ours: int
    vela: int

    def has_the_sign(self) -> bool:
        return self.ours * self.vela > 0

    def error(self) -> float:
        return abs(self.ours / self.vela - 1) if self.vela else float("inf")


def compiled(model: Path, setup: vela.Setup) -> dict[str, int]:
    report = vela.report(model, setup.arguments())
    in_sram = report.file_bytes if setup.memory_mode == "Sram_Only" else 0
    return {
        "cycles": round(float(report.summary["cycles_total"])),
        "sram_bytes": report.sram_bytes() + in_sram,
        "cpu_operators": report.cpu_operators(),
    }


class Bench:
    def __init__(self, tool: Path, folder: Path) -> None:
        self.tool, self.folder = tool, folder
        self.misses: list[str] = []
        # For each figure that is given as 0, whether Vela's is large.
        self.zeros: list[bool] = []

    def advise(self, model: Path, setup: vela.Setup) -> Any:
        command = [str(self.tool), "advise", str(model), *setup.arguments()]
        done = subprocess.run(
            [*command, "--format=json", "--show-graphs"], check=True, capture_output=True
        )
        return json.loads(done.stdout)

    def write(self, name: str, model: bytes) -> Path:
        (self.folder / name).write_bytes(model)
        return self.folder / name

    def changed(self, model: Path, report: Any, advice: Any) -> Path:
        if advice["setup"]:
            return model
        written = Rewriter(model.read_bytes(), report["graph"], advice["graph"]).write()
        return self.write("changed.tflite", written)

    def compare(
        self, title: str, advice: Any, before: dict[str, int], model: Path, setup: vela.Setup
    ) -> Iterator[Saving]:
        if own := advice["setup"]:
            setup = vela.Setup(**own)
        title = f"{title}: {advice['code']} {advice['layers'][:6]} {advice['message'][-90:]}"
        try:
            after = compiled(model, setup)
        except vela.CacheOverflow:
            print(f"left out, since Vela overflows its cache: {title}", file=sys.stderr)
            return
        except RuntimeError:
            self.misses.append(f"{title}: Vela refuses the changed model")
            return
        for figure in before:
            ours, saved = advice[f"saves_{figure}"], before[figure] - after[figure]
            if figure == "cpu_operators" and ours != saved:
                self.misses.append(f"{title}: {ours} fewer CPU operators, and by Vela {saved}")
            elif figure != "cpu_operators" and ours:
                yield Saving(title, advice["code"], figure, ours, saved)
            elif figure != "cpu_operators":
                self.zeros.append(abs(saved) > max(LARGE_SHARE * before[figure], 1024))

    def all_advice(self, title: str, model: Path, setup: vela.Setup) -> Iterator[Saving]:
        """A .tosa file is not written back, so only its changes of setup count."""
        report = self.advise(model, setup)
        try:
            before = compiled(model, setup)
        except RuntimeError:
            print(f"left out, since Vela fails: {title} on {setup}", file=sys.stderr)
            return
        for advice in report["advice"]:
            if advice["setup"] or (advice["is_costed"] and model.suffix == ".tflite"):
                changed = self.changed(model, report, advice)
                yield from self.compare(f"{title} on {setup}", advice, before, changed, setup)

    def found(self, fault: faulty.Fault, report: Any) -> Any:
        for advice in report["advice"]:
            if (
                advice["code"] == fault.code
                and advice["is_costed"]
                and fault.words in advice["message"]
            ):
                return advice
        return None

    def fault(self, fault: faulty.Fault, seed: str, as_tosa: bool) -> Iterator[Saving]:
        """In TOSA, the changed model is the advised .tflite one, converted as the original was."""
        rng = random.Random(f"{fault.words} {seed}")
        setup = ROOMY[fault.family or rng.choice(list(ROOMY))]
        setup = replace(setup, optimise=fault.optimise, arena_cache_size=fault.arena_cache_size)
        title = f"{fault.code} '{fault.words}' {seed} on {setup}"
        model = self.write("model.tflite", faulty.model(fault, seed))
        report = self.advise(model, setup)
        if not (advice := self.found(fault, report)):
            self.misses.append(f"{title}: no such advice")
            return
        changed = self.changed(model, report, advice)
        if as_tosa:
            if not all(tosa.convert(it, it.with_suffix(".tosa")) for it in (model, changed)):
                return
            model, changed = model.with_suffix(".tosa"), changed.with_suffix(".tosa")
            # The converter may have done away with the fault, or spelt it otherwise.
            if not (advice := self.found(fault, self.advise(model, setup))):
                return
        try:
            before = compiled(model, setup)
        except RuntimeError:
            if not as_tosa:
                raise
            print(f"left out, since Vela fails on it in TOSA: {title}", file=sys.stderr)
            return
        yield from self.compare(title, advice, before, changed, setup)

    def network(self, family: str, seed: str) -> Iterator[Saving]:
        """On a random setup, which is short of SRAM one time in three."""
        rng = random.Random(f"{family} {seed}")
        model = self.write("model.tflite", networks.model(family, seed))
        setup = vela.Setup.draw(rng.choice(vela.ACCELERATORS), rng)
        if rng.random() < 1 / 3:
            setup = setup.tightened(self.advise(model, setup)["sram_bytes"], rng)
        return self.all_advice(f"{family} {seed}", model, setup)


def row(title: str, savings: Sequence[Saving]) -> str:
    signs = sum(it.has_the_sign() for it in savings)
    within = statistics.fmean(it.error() <= ERROR for it in savings)
    median = statistics.median(it.error() for it in savings)
    return f"| {title} | {len(savings)} | {signs} | {within:.1%} | {median:.1%} |"


def main() -> int:
    sets = ["faults", "tosa", "networks", "published"]
    data = os.environ.get("ACCELKIT_DATA", WORKSPACE / "../shared/data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="*", type=Path, help="published models in place of the zoo's"
    )
    parser.add_argument("--only", action="append", choices=sets, help="these sets alone")
    parser.add_argument("--seed", default="1", help="for the composed models")
    parser.add_argument("--rounds", type=int, default=3, help="composed models of each kind")
    parser.add_argument("--setups", type=int, default=5, help="how many of the zoo's five setups")
    parser.add_argument("--data", type=Path, default=data, help="the data folder")
    parser.add_argument("--tool", type=Path, help="an npu-config to use instead of building one")
    parser.add_argument("--verbose", action="store_true", help="list the savings that are off")
    args = parser.parse_args()
    seeds = [f"{args.seed}.{number}" for number in range(args.rounds)]
    zoo = args.models or sorted([*args.data.glob("zoo/models/*"), *args.data.glob("zoo/tosa/*")])
    in_tosa = [it for it in faulty.FAULTS if it.code in TOSA_CODES]

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.tool or build("accelkit", "npu-config"), Path(folder))
        jobs = {
            "faults": (bench.fault(it, seed, False) for seed in seeds for it in faulty.FAULTS),
            "tosa": (bench.fault(it, seed, True) for seed in seeds for it in in_tosa),
            "networks": (
                bench.network(it.__name__, seed) for seed in seeds for it in networks.NETWORKS
            ),
            "published": (
                bench.all_advice(it.stem, it, setup)
                for it in zoo
                for setup in runs.SETUPS[: args.setups]
            ),
        }
        found = {name: [it for job in jobs[name] for it in job] for name in args.only or sets}

    savings = [it for each in found.values() for it in each]
    print("| on | savings | right sign | within 25% | median error |\n|---|--:|--:|--:|--:|")
    print(*(row(name, each) for name, each in found.items() if each), sep="\n")
    for code in Counter(it.code for it in savings):
        print(row(f"`{code}`", [it for it in savings if it.code == code]))
    zeros = f"{sum(bench.zeros)} of the {len(bench.zeros)} figures that are given as 0"
    print(f"\nBy Vela, {zeros} are above 1,024 and a tenth of the whole.")
    for it in savings:
        if not it.has_the_sign() or (args.verbose and it.error() > ERROR):
            print(f"{it.title}: {it.figure} {it.ours}, and by Vela {it.vela}")
    print(*bench.misses, sep="\n")
    is_near = all(
        each and statistics.fmean(it.error() <= ERROR for it in each) >= LEAST_WITHIN
        for each in found.values()
    )
    return int(bool(bench.misses) or not is_near or not all(it.has_the_sign() for it in savings))


if __name__ == "__main__":
    sys.exit(main())
