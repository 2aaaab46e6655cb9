#!/usr/bin/env python3
"""Print how near `conv-cost model` is to Vela 5.2.0 on published models.

The data folder has Vela's figures for its models. Any other models that are given are compiled
there and then, on the same five setups. Each cell has cycles, then SRAM. Exits with 1 if a target
is missed.
"""

import argparse
import os
import sys
from pathlib import Path

from ethos_u import runs, vela
from timing import WORKSPACE, build


def recorded(tool: Path, table: Path, folder: Path, suffix: str) -> list[runs.Run]:
    found = []
    for row in vela.rows(table.read_text()):
        names = row["accelerator"], row["system_config"], row["memory_mode"], row["optimise"]
        setup = vela.Setup(*names, int(row["arena"]) if row["arena"] else None)
        ours = runs.estimate(tool, folder / f"{row['model']}{suffix}", setup)
        figures = int(row["cycles_total"]), int(row["sram_bytes"]), int(row.get("cpu_operators", 0))
        found.append(runs.Run.of(f"{row['model']} on {setup}", ours, *figures))
    return found


def main() -> int:
    data = os.environ.get("ACCELKIT_DATA", WORKSPACE / "../shared/data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="other .tflite or .tosa files")
    parser.add_argument("--data", type=Path, default=data, help="the data folder")
    parser.add_argument("--tool", type=Path, help="a conv-cost to use instead of building one")
    parser.add_argument("--verbose", action="store_true", help="list the runs that miss")
    args = parser.parse_args()
    tool, zoo = args.tool or build("accelkit", "conv-cost"), args.data / "zoo"

    sets = [
        (title, recorded(tool, zoo / f"{table}.csv", zoo / folder, suffix), target)
        for title, table, folder, suffix, target in [
            ("published, data folder", "vela", "models", ".tflite", runs.NETWORKS),
            ("composed, data folder", "composed", "composed", ".tflite", runs.OPERATORS),
            ("TOSA, data folder", "tosa", "tosa", ".tosa", runs.OPERATORS),
        ]
    ]
    if args.models:
        made = [runs.live(tool, it, setup, it.stem) for it in args.models for setup in runs.SETUPS]
        print(f"Runs left out because Vela failed: {made.count(None)}", file=sys.stderr)
        sets.append(("the models given", [run for run in made if run], runs.NETWORKS))
    return int(not runs.print_table(sets, args.verbose))


if __name__ == "__main__":
    sys.exit(main())
