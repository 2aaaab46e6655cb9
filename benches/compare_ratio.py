#!/usr/bin/env python3
"""Time `op-test compare` against torch.testing.assert_close on 2^26 float32 pairs.

Run it with a Python that has PyTorch. The pairs differ by rounding noise and pass both. Times are
medians of CPU time. The tool is timed as a whole process, reading both files from the page cache;
assert_close is timed alone, on tensors that are already in memory. Exits with 1 on a missed target.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from timing import build, print_targets, run

ROUNDS = 7
LEAST_SPEED_UP = 20
MOST_MEGABYTES = 50

# These run in processes of their own, since a child's peak memory starts from its parent's.
GENERATE = """
import sys, numpy
random = numpy.random.default_rng(0)
golden = random.uniform(-2, 2, 2**26).astype("f4")
numpy.save(sys.argv[1], (golden * random.uniform(1 - 1e-6, 1 + 1e-6, 2**26)).astype("f4"))
numpy.save(sys.argv[2], golden)
"""
ASSERT_CLOSE = """
import sys, time, numpy, torch
torch.set_num_threads(1)
actual, golden = (torch.from_numpy(numpy.load(path)) for path in sys.argv[1:])
torch.testing.assert_close(actual[:9], golden[:9])
start = time.process_time()
torch.testing.assert_close(actual, golden)
print(time.process_time() - start)
"""


def main() -> int:
    tool = build("accelkit", "op-test")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "actual.npy"), Path(folder, "golden.npy")]
        run(sys.executable, "-c", GENERATE, *files)
        peer, ours = [], []
        for _ in range(ROUNDS):
            peer.append(
                float(subprocess.check_output([sys.executable, "-c", ASSERT_CLOSE, *files]))
            )
            ours.append(run(tool, "compare", *files))
    theirs, seconds = median(peer), median(usage.seconds for usage in ours)
    peak = max(usage.peak_megabytes for usage in ours)
    results = [
        (
            theirs / seconds >= LEAST_SPEED_UP,
            f"compare {seconds * 1e3:.0f} ms, assert_close {theirs * 1e3:.0f} ms: "
            f"{theirs / seconds:.1f}x faster (target: at least {LEAST_SPEED_UP})",
        ),
        (peak < MOST_MEGABYTES, f"compare peaks at no more than {peak:.0f} MB on 537 MB of files"),
    ]
    return 0 if print_targets(results) else 1


if __name__ == "__main__":
    sys.exit(main())
