#!/usr/bin/env python3
"""Time `conv-cost compare` against Python's json.load, and `conv-cost trace` against cat.

Builds the tool, generates the inputs in a temporary folder and runs the four in turn, so that
they share the machine's state. Times are medians of user plus system CPU time, with the inputs in
the page cache and all output, cat's too, sent to /dev/null. The tool and cat are timed as whole
processes; json.load is timed inside Python, without the interpreter's start and exit.
Exits with 1 if a target is missed.
"""

import argparse
import platform
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from timing import RELEASE, Usage, build, print_targets, run

LEAST_SPEED_UP_OVER_JSON_LOAD = 3
MOST_TIME_OVER_CAT = 15
MOST_TRACE_MEGABYTES = 50

JSON_LOAD = """
import json, sys, time
with open(sys.argv[1], encoding="utf-8") as file:
    start = time.process_time()
    profile = json.load(file)
    print(time.process_time() - start)
"""


@dataclass(frozen=True)
class Round:
    json_load_seconds: float
    compare: Usage
    cat: Usage
    trace: Usage


def run_round(profile: Path, trace: Path) -> Round:
    tool = RELEASE / "conv-cost"
    return Round(
        float(subprocess.check_output([sys.executable, "-c", JSON_LOAD, profile])),
        run(tool, "compare", profile.parent, "--pass", "fwd"),
        run("cat", trace),
        # With every split and strictness, no line can be passed over.
        run(tool, "trace", trace, "--all-tiles", "--all-splits", "--strict"),
    )


def report(rounds: list[Round]) -> bool:
    json_load = median(each.json_load_seconds for each in rounds)
    compare = median(each.compare.seconds for each in rounds)
    cat = median(each.cat.seconds for each in rounds)
    trace = median(each.trace.seconds for each in rounds)
    peak = max(each.trace.peak_megabytes for each in rounds)
    results = [
        (
            json_load / compare >= LEAST_SPEED_UP_OVER_JSON_LOAD,
            f"compare {compare * 1e3:.0f} ms, json.load {json_load * 1e3:.0f} ms: "
            f"{json_load / compare:.1f}x faster (target: at least {LEAST_SPEED_UP_OVER_JSON_LOAD})",
        ),
        (
            trace / cat <= MOST_TIME_OVER_CAT,
            f"trace {trace * 1e3:.0f} ms, cat > /dev/null {cat * 1e3:.1f} ms: "
            f"{trace / cat:.1f}x the time (target: at most {MOST_TIME_OVER_CAT})",
        ),
        (
            peak < MOST_TRACE_MEGABYTES,
            f"trace peaks at no more than {peak:.0f} MB (target: under {MOST_TRACE_MEGABYTES})",
        ),
    ]
    return print_targets(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11, help="runs of each (default: 11)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("expected at least 1 round")

    build("accelkit", "conv-cost")
    generator = build("accelkit-benches", "cost-inputs")
    with tempfile.TemporaryDirectory() as folder:
        run(generator, folder)
        profile, trace = Path(folder, "profile.json"), Path(folder, "simulator.trace")
        print(
            f"profile {profile.stat().st_size / 1e6:.1f} MB, "
            f"trace {trace.stat().st_size / 1e6:.1f} MB, "
            f"Python {platform.python_version()}, median of {rounds}"
        )
        return 0 if report([run_round(profile, trace) for _ in range(rounds)]) else 1


if __name__ == "__main__":
    sys.exit(main())
