#!/usr/bin/env python3
"""Time two builds of the tools in turn on the benchmarks' jobs. Exits with 1 if a job got slower.

Give the `bin` folders of two runs of `cargo install --root`. This needs the data folder and NumPy.
Each time is the least CPU time of all rounds, since other work on the machine only adds to it.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from compare_ratio import GENERATE
from perf_inputs import write_history, write_ops, write_shards
from timing import WORKSPACE, build, print_targets, run

DATA = WORKSPACE / os.environ.get("ACCELKIT_DATA", "../shared/data")
MOST_RATIO = 1.05
# The commands run in the folder that `write_inputs` fills.
JOBS = [
    "perf-report check shards --date 2026_03_14",
    "perf-report merge shards --date 2026_03_14 -o report.csv",
    "perf-report ops ops.csv",
    "perf-report changes history.csv",
    "conv-cost compare . --pass fwd",
    "conv-cost trace simulator.trace --all-tiles --all-splits --strict",
    "conv-cost batch data/conv-cost-ethos-u/real.csv",
    "conv-cost batch ipu.csv",
    "npu-config fit samples/conv-cost/classifier.tflite --sram 56K",
    "vulkan-target flags --iree 3.14 --from samples/vulkan-target/workstation.txt",
    "op-test compare actual.npy golden.npy",
    "op-test e2e -i data/e2e-switches/opinfo-cases.csv --validate --python false",
]


def write_inputs(folder: Path) -> None:
    (folder / "data").symlink_to(DATA)
    (folder / "samples").symlink_to(WORKSPACE / "bins/samples")
    write_shards(folder / "shards", 20_000)
    ops, history = "ops/bh_8xp150_deepseek_v3_d_p.csv", "history/poplibs_history.csv.gz"
    write_ops(folder / "ops.csv", DATA / "perf-report" / ops, 500_000_000, quoted=False)
    write_history(folder / "history.csv", DATA / "perf-report" / history, 1)
    rows = (DATA / "conv-cost/ipu_layers_dev.csv").read_text().splitlines(keepends=True)
    (folder / "ipu.csv").write_text("".join(rows[:40]))
    run(build("accelkit-benches", "cost-inputs"), folder)
    run(sys.executable, "-c", GENERATE, folder / "actual.npy", folder / "golden.npy")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs=2, metavar="BIN", help="the old, then the new")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for job in JOBS:
            tool, *words = job.split()
            tools = [it.resolve() / tool for it in arguments.builds]
            rounds = [
                [run(it, *words, cwd=Path(folder)).seconds for it in tools]
                for _ in range(arguments.rounds)
            ]
            old, new = (min(times) for times in zip(*rounds, strict=True))
            line = f"{new / old:.2f}x, {old * 1e3:.1f} to {new * 1e3:.1f} ms: {job}"
            results.append((new / old <= MOST_RATIO, line))
    return int(not print_targets(results))


if __name__ == "__main__":
    sys.exit(main())
