#!/usr/bin/env python3
"""Compare `conv-cost model` with live Vela 5.2.0 on each operator, on TOSA, and on placement.

The models are composed from the seed. Those that Vela fails on are left out. Each cell has cycles,
then SRAM. Exits with 1 if a target is missed, if most runs of any one operator are more than 25%
off, or if a model of a placement rule has another count of operators on the CPU.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from ethos_u import computing, moving, networks, placement, runs, tosa
from ethos_u.layers import Network
from timing import build

PARTS = ["operators", "tosa", "placement"]
# Two models say little of one operator, so one that looks wrong is judged on this many more.
MORE_ROUNDS = 10
OLDER = [setup for setup in runs.SETUPS if "u85" not in setup.accelerator]
U85 = [setup for setup in runs.SETUPS if "u85" in setup.accelerator]
Family = Callable[[Network], None]


def compare(tool: Path, file: Path, name: str, family: Family, seeds: list[str]) -> list[runs.Run]:
    """Each model on one U55 or U65 and on one U85, in the format of `file`."""
    found = []
    for seed in seeds:
        rng, source = random.Random(f"{name} {seed}"), file.with_suffix(".tflite")
        family(net := Network(rng))
        source.write_bytes(net.model())
        if file == source or tosa.convert(source, file):
            setups = rng.choice(OLDER), rng.choice(U85)
            found += [runs.live(tool, file, setup, f"{name} {seed}") for setup in setups]
    return [run for run in found if run]


def is_mostly_near(found: list[runs.Run]) -> bool:
    error = runs.OPERATORS.error
    near = sum(run.cycles.is_within(error) and run.sram.is_within(error) for run in found)
    return 2 * near >= len(found) > 0


def misplaced(tool: Path, file: Path) -> list[str]:
    found = []
    for title, model in placement.models():
        file.write_bytes(model)
        found += [runs.live(tool, file, setup, title) for setup in (OLDER[0], U85[0])]
    wrong = [str(run) for run in found if run and not run.has_the_same_cpu_count]
    count = len(found) - found.count(None)
    print(f"Placement: the same count of CPU operators on {count - len(wrong)} of {count} runs")
    return wrong if count else ["Vela compiled no model"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="unseen", help="any text; each gives other models")
    parser.add_argument("--rounds", type=int, default=5, help="the models of each family")
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--tool", type=Path, help="a conv-cost to use instead of building one")
    parser.add_argument("--verbose", action="store_true", help="list the runs that miss")
    args = parser.parse_args()
    tool, parts = args.tool or build("accelkit", "conv-cost"), [args.only] if args.only else PARTS
    seeds = [f"{args.seed} {number}" for number in range(args.rounds)]

    sets, faults = [], []
    with tempfile.TemporaryDirectory() as folder:
        tflite_file, tosa_file = Path(folder, "model.tflite"), Path(folder, "model.tosa")
        kinds = {"computing operators": computing.FAMILIES, "moving operators": moving.FAMILIES}
        for title, families in kinds.items() if "operators" in parts else []:
            found = {it: compare(tool, tflite_file, it, families[it], seeds) for it in families}
            for name in [it for it in found if not is_mostly_near(found[it])]:
                more = [f"{args.seed} more {number}" for number in range(MORE_ROUNDS)]
                again = compare(tool, tflite_file, name, families[name], more)
                faults += [] if is_mostly_near(found[name] + again) else [f"{name}: mostly off"]
            sets.append((title, [run for each in found.values() for run in each], runs.OPERATORS))
        if "tosa" in parts:
            chosen: list[Family] = [networks.single, networks.operator, *networks.NETWORKS]
            made = [compare(tool, tosa_file, it.__name__, it, seeds) for it in chosen]
            sets.append(("TOSA", [run for each in made for run in each], runs.OPERATORS))
        if "placement" in parts:
            faults += misplaced(tool, tflite_file)
    is_met = not sets or runs.print_table(sets, args.verbose)
    print(*faults, sep="\n")
    return int(bool(faults) or not is_met)


if __name__ == "__main__":
    sys.exit(main())
