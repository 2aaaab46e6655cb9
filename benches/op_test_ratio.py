"""Times `op-test e2e` on the OpInfo rows against importing PyTorch, by the clock.

Needs OP_TEST_PYTHON (see .ci/tools.sh) and the data folder. Run: python benches/op_test_ratio.py
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from timing import WORKSPACE, build, print_targets, run

ROUNDS = 5
TARGET = 3.0


def wall_seconds(*command: str | Path, exit_code: int = 0) -> float:
    started = time.perf_counter()
    run(*command, exit_code=exit_code)
    return time.perf_counter() - started


def main() -> bool:
    data = WORKSPACE / os.environ.get("ACCELKIT_DATA", "../shared/data")
    tool = build("accelkit", "op-test")
    ours, imports = [], []
    with tempfile.TemporaryDirectory() as folder:
        files = ["-i", f"{data}/e2e-switches/opinfo-cases.csv", "-o", f"{folder}/results.csv"]
        for _ in range(ROUNDS):
            python = os.environ["OP_TEST_PYTHON"]
            imports.append(wall_seconds(python, "-c", "import torch, torch._dynamo"))
            # Two rows fail: see docs/figures.md.
            ours.append(wall_seconds(tool, "e2e", *files, "--backend=cpu", "--seed=1", exit_code=1))
    suite, peer = statistics.median(ours), statistics.median(imports)
    ratio = suite / peer
    line = f"{suite:.2f} s for the rows, {peer:.2f} s to import: {ratio:.2f}x (at most {TARGET}x)"
    return print_targets([(ratio <= TARGET, line)])


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
