#!/usr/bin/env python3
"""Print conv-cost's accuracy table, and draw its estimates against their references.

The references are the vendors' own models, not silicon: the figures in the data folder, and
what Vela says now of models that are composed from the seed. Exits with 1 if a target is missed.
"""

import argparse
import csv
import os
import subprocess
import sys
from pathlib import Path

from agreement import Limits, Panel, Series, plot, table
from ethos_u import accuracy as ethos_u
from timing import WORKSPACE, build


def ipu_panels(data: Path) -> list[Panel]:
    """Each layer is estimated with constants that were fitted without its shape."""
    command = [str(build("accelkit-benches", "ipu-fit")), "held-out"]
    text = subprocess.check_output(
        command, env={**os.environ, "ACCELKIT_DATA": str(data)}, text=True
    )
    layers = Series("5-fold by shape", Limits(median=0.035, mean=0.07))
    vertex = Series("published timings", Limits(largest=0.02))
    for row in csv.DictReader(text.splitlines()):
        series = vertex if row["class"] == "hardware" else layers
        series.add(float(row["reference"]), float(row["estimate"]))
    return [
        Panel("IPU layers", "PopLibs 2.0 on IPUModel, cycles", [layers]),
        Panel("IPU compute stage, AMP 1x1", "Mk2 hardware, cycles", [vertex]),
    ]


def main() -> int:
    data = os.environ.get("ACCELKIT_DATA", WORKSPACE / "../shared/data")
    picture = WORKSPACE / "docs/images/conv-cost-accuracy.svg"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="unseen", help="any text; each gives other models")
    parser.add_argument("--rounds", type=int, default=40, help="a round has 14 models")
    parser.add_argument("--data", type=Path, default=data, help="the data folder")
    parser.add_argument("--no-data", action="store_true", help="use only the new models")
    parser.add_argument("--tool", type=Path, help="a conv-cost to use instead of building one")
    parser.add_argument("--plot", type=Path, default=picture, help="where to write the plot")
    args = parser.parse_args()
    tool = args.tool or build("accelkit", "conv-cost")

    sources = [] if args.no_data else ethos_u.on_data(tool, args.data)
    sources += ethos_u.on_new_models(tool, args.seed, args.rounds)
    panels = ethos_u.panels(sources) + ([] if args.no_data else ipu_panels(args.data))

    print(table(panels + ethos_u.weak_panels(sources)))
    args.plot.write_text(plot(panels))
    return int(not all(series.meets_its_limits() for panel in panels for series in panel.series))


if __name__ == "__main__":
    sys.exit(main())
