#!/usr/bin/env python3
"""Hold the winners of `npu-config fit` to real Vela, on seeded models and any given files.

Each query has an SRAM budget, and some have one for latency or flash; half offer DRAM, and half are
narrowed to one accelerator. Budgets are drawn around Vela's own figures for the model. Vela
compiles the winner, and as its rivals every system config and memory mode of that accelerator, with
`Size`, with no limit, and at the budget and five shares of it. To say that nothing fits when a
rival does counts as far from the best. Needs Vela. Exits with 1 if a target is missed.
"""

import argparse
import math
import random
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

from ethos_u import networks, vela
from ethos_u.deployed import Figures, fit, flags, real, within
from ethos_u.vela import Setup
from timing import build, print_targets

LEAST_FITTING = 0.95
LEAST_NEAR_BEST = 0.90
NEAR = 1.05
ARENA_SHARES = [1.0, 0.95, 0.88, 0.78, 0.65, 0.5]


@dataclass(frozen=True)
class Outcome:
    command: str
    has_winner: bool
    fits: bool
    # The winner's real latency over the best real one, or None if no real setup fits.
    slowdown: float | None


def platforms(accelerator: str) -> Iterator[Setup]:
    family = accelerator.split("-")[1].upper()
    for system in vela.WITH_FLASH[family] + vela.WITH_DRAM[family]:
        dedicated = ["Dedicated_Sram"] if system in vela.WITH_DRAM[family] else []
        for mode in ["Sram_Only", "Shared_Sram", *dedicated]:
            yield Setup(accelerator, f"Ethos_{family}_{system}", mode)


def rivals(tool: Path, model: Path, accelerator: str, sram: float) -> Iterator[Figures]:
    measure = partial(real, tool, model)
    for roomy in platforms(accelerator):
        smallest = replace(roomy, optimise="Size")
        yield from (measure(roomy), measure(smallest))
        room = sram
        if roomy.memory_mode != "Dedicated_Sram" and measure(smallest)["sram"] > sram:
            continue
        if roomy.memory_mode == "Sram_Only":
            room -= measure(smallest)["flash"]
        top = min(room, measure(shared(roomy))["sram"])
        for size in {int(room), *(int(top * share) for share in ARENA_SHARES)}:
            yield measure(replace(roomy, arena_cache_size=max(size, 0)))


def shared(setup: Setup) -> Setup:
    return replace(setup, memory_mode="Shared_Sram")


def draw_budget(tool: Path, model: Path, accelerator: str, rng: random.Random) -> Figures:
    """SRAM mostly between the least and the most that a shared arena takes, where it is tight."""
    setup = shared(Setup.draw(accelerator, rng))
    roomy, smallest = (real(tool, model, it) for it in (setup, replace(setup, optimise="Size")))
    tight = (smallest["sram"], 1.1 * roomy["sram"])
    wide = (0.3 * smallest["sram"], 1.3 * (roomy["sram"] + roomy["flash"]))
    low, high = rng.choice([tight, tight, wide])
    budget: Figures = {"sram": round(math.exp(rng.uniform(math.log(low), math.log(high))))}
    budget["dram"] = rng.choice([0, 1 << 30])
    if rng.random() < 1 / 3:
        budget["flash"] = round(roomy["flash"] * rng.uniform(0.8, 1.5))
    if rng.random() < 1 / 2:
        budget["latency"] = round(roomy["latency"] * rng.uniform(0.7, 2.0), 9)
    return budget


def ask(tool: Path, model: Path, mode: str, rng: random.Random) -> Outcome:
    accelerator = rng.choice(vela.ACCELERATORS)
    budget = draw_budget(tool, model, accelerator, rng)
    narrowed = rng.choice([[], [f"--accelerator-config={accelerator}"]])
    arguments = [mode, *flags(budget), *narrowed]
    setup, best = fit(tool, model, arguments)
    chosen = real(tool, model, setup)
    everything = [chosen, *rivals(tool, model, setup.accelerator, budget["sram"])]
    fastest = min((it["latency"] for it in everything if within(it, budget)), default=None)
    return Outcome(
        command=" ".join([model.name, *arguments]),
        has_winner=best["fits"],
        fits=within(chosen, budget),
        slowdown=None if fastest is None else chosen["latency"] / fastest,
    )


def ask_all(tool: Path, mode: str, seed: str, queries: int, model: Path) -> list[Outcome]:
    rng = random.Random(f"{seed} {model.name}")
    return [ask(tool, model, mode, rng) for _ in range(queries)]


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
    parser.add_argument("--estimate", action="store_true", help="have fit run no Vela")
    parser.add_argument("--tool", type=Path, help="an npu-config that is already built")
    args = parser.parse_args()
    tool = args.tool or build("accelkit", "npu-config")
    ask_seeded = partial(ask_all, tool, "--estimate" if args.estimate else "--confirm", args.seed)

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
                asked = pool.map(partial(ask_seeded, factor * args.queries), models)
                results += score(name, [outcome for each in asked for outcome in each])
    return int(not print_targets(results))


if __name__ == "__main__":
    sys.exit(main())
