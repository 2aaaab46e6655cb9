#!/usr/bin/env python3
"""Hold the verdicts of `npu-config fit --estimate` on the given models to real Vela.

Vela compiles each model on drawn setups, half of them with little SRAM. `fit` is then asked about
that setup with one budget at a time, 15% below Vela's figure and 30% above it. It also searches all
setups with every budget 30% above, and Vela compiles the winner. Needs Vela. Exits with 1 if a
target is missed.
"""

import argparse
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from ethos_u import vela
from ethos_u.deployed import FAILED, fit, flags, real, within
from ethos_u.vela import Setup
from timing import build, print_targets

BELOW, ABOVE = 0.85, 1.3
LEAST_FITTING = 0.85

# How often each kind of question got each answer.
Answers = Counter[tuple[str, bool]]


def draw(tool: Path, model: Path, is_tight: bool, rng: random.Random) -> Setup:
    """Its strategy and size are given, so that `fit` has nothing to choose."""
    setup = Setup.draw(rng.choice(vela.ACCELERATORS), rng)
    is_dedicated = setup.memory_mode.startswith("Dedicated")
    setup = replace(setup, arena_cache_size=384 << 10 if is_dedicated else 1 << 30)
    roomy = real(tool, model, setup)
    if not is_tight or roomy == FAILED:
        return setup
    if is_dedicated:
        return replace(setup, arena_cache_size=round(roomy["sram"] * rng.uniform(0.3, 1)))
    # No budget is met with an arena size that Vela cannot reach.
    smallest = real(tool, model, replace(setup, optimise="Size"))
    from_sram = smallest["flash"] * (setup.memory_mode == "Sram_Only")
    least, most = 1.2 * (smallest["sram"] - from_sram), roomy["sram"] - from_sram
    if least >= most or rng.random() < vela.SIZE_SHARE:
        return replace(setup, optimise="Size")
    return replace(setup, arena_cache_size=round(rng.uniform(least, most)))


def ask(tool: Path, seed: str, setups: int, model: Path) -> Answers:
    rng, answers = random.Random(f"{seed} {model.name}"), Answers()
    for number in range(setups):
        setup = draw(tool, model, number % 2 == 1, rng)
        figures = real(tool, model, setup)
        if figures == FAILED:
            continue
        for name, figure in figures.items():
            for side, share in [("below", BELOW), ("above", ABOVE)] if figure else []:
                budget = flags({name: figure * share})
                _, best = fit(tool, model, ["--estimate", *setup.arguments(), *budget])
                answers[f"{side} {name}", best["fits"]] += 1
                if best["fits"] != (side == "above"):
                    print(f"{model.name}, {setup}: {side} {name} {figure}: {best['excesses']}")

        roomy = {name: figure * ABOVE for name, figure in figures.items()}
        winner, best = fit(tool, model, ["--estimate", *flags(roomy)])
        answers["search", best["fits"]] += 1
        if best["fits"]:
            does_fit = within(real(tool, model, winner), roomy)
            answers["winner", does_fit] += 1
            if not does_fit:
                print(f"{model.name}, {winner}: {real(tool, model, winner)} for {roomy}")
    return answers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".tflite and .tosa files")
    parser.add_argument("--seed", default="held out")
    parser.add_argument("--setups", type=int, default=4, help="for each model")
    parser.add_argument("--tool", type=Path, help="an npu-config that is already built")
    args = parser.parse_args()
    tool = args.tool or build("accelkit", "npu-config")
    with ProcessPoolExecutor() as pool:
        answers = sum(pool.map(partial(ask, tool, args.seed, args.setups), args.models), Answers())

    def count(start: str) -> tuple[int, int]:
        chosen = [(yes, n) for (kind, yes), n in answers.items() if kind.startswith(start)]
        return sum(n for yes, n in chosen if yes), sum(n for _, n in chosen)

    for kind in sorted({kind for kind, _ in answers}):
        print("{}: yes for {} of {}".format(kind, *count(kind)))
    (wrong, below), (right, above) = count("below"), count("above")
    results = [
        (wrong == 0, f"{wrong} of {below} budgets below Vela's figure fit (target: none)"),
        (right >= LEAST_FITTING * above, f"{right / above:.1%} of {above} above fit (target: 85%)"),
    ]
    return int(not print_targets(results))


if __name__ == "__main__":
    sys.exit(main())
