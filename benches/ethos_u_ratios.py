#!/usr/bin/env python3
"""Time conv-cost's estimate of an Ethos-U layer against Vela's compile of that layer.

Both take the layers of ethos_u/timed-layers.csv on all eleven accelerators with Vela's default
setups, and both times are means over those. Ours is criterion's median of a pass over all of
them. Vela's is CPU time in one process, without its start-up; it also compresses the weights and
writes commands in that time. Exits with 1 if a target is missed.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from ethos_u import tflite, vela
from ethos_u.layers import Network
from timing import RELEASE, WORKSPACE, print_targets

LEAST_SPEED_UP = 1000
MOST_CACHED_MICROSECONDS = 1


def vela_jobs(folder: Path) -> list[list[str]]:
    jobs = []
    table = (WORKSPACE / "benches/ethos_u/timed-layers.csv").read_text()
    for number, row in enumerate(vela.rows(table)):
        side, inputs, outputs, kernel, stride, depthwise = map(int, row.values())
        net = Network(random.Random(number))
        net.conv(net.map(1, side, side, inputs), None if depthwise else outputs, kernel, stride)
        model = folder / f"{number}.tflite"
        model.write_bytes(tflite.write(net.operators))
        jobs += [[str(model), f"--accelerator-config={name}"] for name in vela.ACCELERATORS]
    return jobs


def criterion_microseconds(name: str) -> float:
    estimates = RELEASE.parent / "criterion/ethos_u" / name / "new/estimates.json"
    return float(json.loads(estimates.read_text())["median"]["point_estimate"]) / 1e3


def main() -> int:
    bench = ["cargo", "bench", "--quiet", "-p", "accelkit-benches", "--bench", "ethos_u"]
    subprocess.run(bench, cwd=WORKSPACE, check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as folder:
        times = vela.seconds_per_compile(vela_jobs(Path(folder)))
    peer = 1e6 * fmean(times)
    uncached, cached = (
        criterion_microseconds(name) / len(times) for name in ("uncached", "cached")
    )
    results = [
        (
            peer / uncached >= LEAST_SPEED_UP,
            f"a layer {uncached:.2f} us, Vela {peer / 1e3:.1f} ms: {peer / uncached:.0f}x faster "
            f"(target: at least {LEAST_SPEED_UP})",
        ),
        (
            cached <= MOST_CACHED_MICROSECONDS,
            f"with its block cached {cached:.2f} us: {peer / cached:.0f}x faster "
            f"(target: about {MOST_CACHED_MICROSECONDS} us)",
        ),
    ]
    return int(not print_targets(results))


if __name__ == "__main__":
    sys.exit(main())
