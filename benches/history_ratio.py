#!/usr/bin/env python3
"""Time `perf-report check --history` on 200 series and 2,000 runs against an earlier build of it.

The runs are the commits of a repository, and each build checks against a store that it recorded.
Times are medians of CPU time, with git's. Needs git. Exits with 1 if the target is missed.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from timing import build, print_targets, run

SERIES, RUNS, REPEATS = 200, 2000, 15
MOST_RATIO = 2.0


def commits(folder: Path) -> list[str]:
    def git(*words: str, given: str = "") -> str:
        return subprocess.run(
            ["git", *words], cwd=folder, input=given, text=True, check=True, capture_output=True
        ).stdout

    git("init", "--initial-branch=main")
    commit = "commit refs/heads/main\ncommitter a <a@example.org> {} +0000\ndata 0\n"
    git("fast-import", given="".join(commit.format(10**9 + at) for at in range(RUNS + 1)))
    return git("rev-list", "--reverse", "HEAD").split()


def report(commit: str, rng: random.Random, noise: float) -> str:
    rows = (f"model{it},,1,{1e6 * rng.lognormvariate(0, noise):.0f}\n" for it in range(SERIES))
    return f"branch: main\nhash: {commit}\nModel,Setting,Batch,cycles\n{''.join(rows)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="the earlier perf-report")
    tools = [parser.parse_args().earlier.resolve(), build("accelkit", "perf-report")]
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), random.Random(1)
        *recorded, newest = commits(folder)
        (folder / "runs.csv").write_text("".join(report(it, rng, 0.01) for it in recorded))
        (folder / "new.csv").write_text(report(newest, rng, 0))
        stores = [(tool, f"--history={number}.db") for number, tool in enumerate(tools)]
        for tool, store in stores:
            run(tool, "record", "runs.csv", store, cwd=folder)
        times = [
            [run(tool, "check", "new.csv", store, cwd=folder).seconds for tool, store in stores]
            for _ in range(REPEATS)
        ]
    old, new = (median(column) for column in zip(*times, strict=True))
    line = f"{1e3 * new:.0f} ms, earlier {1e3 * old:.0f} ms: {new / old:.2f}x the time"
    return int(not print_targets([(new / old < MOST_RATIO, f"{line} (target: under 2)")]))


if __name__ == "__main__":
    sys.exit(main())
