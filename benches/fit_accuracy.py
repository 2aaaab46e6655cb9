#!/usr/bin/env python3
"""Hold the winners of `npu-config fit` to real Vela, on seeded models and any given files.

Each query has an SRAM budget, and some have one for latency or flash; half are narrowed to one
accelerator. Budgets are drawn around Vela's own figures for the model. Vela compiles the winner,
and as its rivals every system config and memory mode of that accelerator, with `Size`, with no
limit, and at the budget and five shares of it. To say that nothing fits when a rival does counts as
far from the best. Needs Vela. Exits with 1 if a target is missed.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from ethos_u import networks, vela
from ethos_u.vela import Setup
from timing import build, print_targets

LEAST_FITTING = 0.95
LEAST_NEAR_BEST = 0.90
NEAR = 1.05
ARENA_SHARES = [1.0, 0.95, 0.88, 0.78, 0.65, 0.5]


@dataclass(frozen=True)
class Usage:
    sram: float
    flash: float
    latency: float

    def within(self, budget: "Usage") -> bool:
        return (
            self.sram <= budget.sram
            and self.flash <= budget.flash
            and self.latency <= budget.latency
        )

    def flags(self) -> list[str]:
        texts = [f"{self.sram:.0f}", f"{self.flash:.0f}", f"{self.latency:.9f}s"]
        pairs = zip(["sram", "flash", "latency"], texts, strict=True)
        return [f"--{name}={text}" for name, text in pairs if "inf" not in text]


@dataclass(frozen=True)
class Outcome:
    command: str
    has_winner: bool
    fits: bool
    # The winner's real latency over the best real one, or None if no real setup fits.
    slowdown: float | None


@cache
def real(model: Path, setup: Setup) -> Usage:
    """Vela's figures. A setup on which it fails, or never ends, fits no budget."""
    try:
        summary = vela.report(model, setup.arguments()).summary
    except RuntimeError:
        return Usage(math.inf, math.inf, math.inf)
    sram, on_chip, flash = (
        round(1024 * float(summary[f"{memory}_memory_used"]))
        for memory in ("sram", "on_chip_flash", "off_chip_flash")
    )
    # Arm's sections have no flash on the chip: that is how Vela reports constants in SRAM.
    return Usage(sram + on_chip, flash, float(summary["inference_time"]))


def platforms(accelerator: str) -> Iterator[Setup]:
    family = accelerator.split("-")[1].upper()
    for system in vela.WITH_FLASH[family] + vela.WITH_DRAM[family]:
        dedicated = ["Dedicated_Sram"] if system in vela.WITH_DRAM[family] else []
        for mode in ["Sram_Only", "Shared_Sram", *dedicated]:
            yield Setup(accelerator, f"Ethos_{family}_{system}", mode)


def rivals(model: Path, accelerator: str, sram: float) -> Iterator[Usage]:
    for roomy in platforms(accelerator):
        smallest = replace(roomy, optimise="Size")
        yield from (real(model, roomy), real(model, smallest))
        room = sram
        if roomy.memory_mode != "Dedicated_Sram" and real(model, smallest).sram > sram:
            continue
        if roomy.memory_mode == "Sram_Only":
            room -= real(model, smallest).sram - real(model, shared(smallest)).sram
        top = min(room, real(model, shared(roomy)).sram)
        for size in {int(room), *(int(top * share) for share in ARENA_SHARES)}:
            yield real(model, replace(roomy, arena_cache_size=max(size, 0)))


def shared(setup: Setup) -> Setup:
    return replace(setup, memory_mode="Shared_Sram")


def draw_budget(model: Path, accelerator: str, rng: random.Random) -> Usage:
    """SRAM mostly between the least and the most that a shared arena takes, where it is tight."""
    setup = shared(Setup.draw(accelerator, rng))
    roomy, smallest = real(model, setup), real(model, replace(setup, optimise="Size"))
    everything = real(model, replace(setup, memory_mode="Sram_Only"))
    tight = (smallest.sram, 1.1 * roomy.sram)
    low, high = rng.choice([tight, tight, (0.3 * smallest.sram, 1.3 * everything.sram)])
    constants = max(everything.sram - roomy.sram, 1024)
    return Usage(
        sram=round(math.exp(rng.uniform(math.log(low), math.log(high)))),
        flash=rng.choice([math.inf, math.inf, round(constants * rng.uniform(0.8, 1.5))]),
        latency=rng.choice([math.inf, round(roomy.latency * rng.uniform(0.7, 2.0), 9)]),
    )


def ask(tool: Path, model: Path, rng: random.Random) -> Outcome:
    accelerator = rng.choice(vela.ACCELERATORS)
    budget = draw_budget(model, accelerator, rng)
    narrowed = rng.choice([[], [f"--accelerator-config={accelerator}"]])
    flags = [*budget.flags(), *narrowed]
    answer = subprocess.run([tool, "fit", model, "--format=json", *flags], capture_output=True)
    best = json.loads(answer.stdout)["candidates"][0]
    keys = ["accelerator", "system_config", "memory_mode", "optimise", "arena_cache_size"]
    chosen = real(model, Setup(*(best[key] for key in keys)))
    everything = [chosen, *rivals(model, best["accelerator"], budget.sram)]
    fastest = min((usage.latency for usage in everything if usage.within(budget)), default=None)
    return Outcome(
        command=" ".join([model.name, *flags]),
        has_winner=best["fits"],
        fits=chosen.within(budget),
        slowdown=None if fastest is None else chosen.latency / fastest,
    )


def ask_all(tool: Path, seed: str, queries: int, model: Path) -> list[Outcome]:
    rng = random.Random(f"{seed} {model.name}")
    return [ask(tool, model, rng) for _ in range(queries)]


def score(name: str, outcomes: list[Outcome]) -> list[tuple[bool, str]]:
    winners = [it for it in outcomes if it.has_winner]
    # A winner that does not fit is not near the best either.
    near = [it for it in winners if it.fits and (it.slowdown or math.inf) <= NEAR]
    overlooked = [it for it in outcomes if not it.has_winner and it.slowdown is not None]
    for outcome in [*(it for it in winners if it not in near), *overlooked]:
        print(outcome)
    # Or else saying that nothing fits would be a way to pass.
    answerable = len(winners) + len(overlooked)
    fitting, near_best = fmean(it.fits for it in winners), len(near) / answerable
    print(
        f"{name}: {len(outcomes)} queries, {len(winners)} with a winner; of the rest, "
        f"{len(overlooked)} have a real setup that fits"
    )
    return [
        (fitting >= LEAST_FITTING, f"{name}: {fitting:.1%} of winners fit (target: 95%)"),
        (
            near_best >= LEAST_NEAR_BEST,
            f"{name}: {near_best:.1%} fit and are within 5% of the best (target: 90%)",
        ),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="further .tflite models")
    parser.add_argument("--seed", default="held out")
    parser.add_argument("--models", type=int, default=8, help="of each family")
    parser.add_argument("--queries", type=int, default=4, help="for each model")
    args = parser.parse_args()
    tool = build("accelkit", "npu-config")

    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        composed = []
        for family in networks.NETWORKS:
            for number in range(args.models):
                model = Path(folder, f"{family.__name__}-{number}.tflite")
                model.write_bytes(networks.model(family.__name__, f"{args.seed} {number}"))
                composed.append(model)
        results = []
        # There are few files, so each gets more queries.
        for name, models, factor in [("new models", composed, 1), ("files", args.files, 3)]:
            if models:
                asked = pool.map(partial(ask_all, tool, args.seed, factor * args.queries), models)
                results += score(name, [outcome for each in asked for outcome in each])
    return int(not print_targets(results))


if __name__ == "__main__":
    sys.exit(main())
