"""Times building and costing a 50-layer graph from Python against Vela on the same network.

Run it with a Python that has a release build of the wheel, and Vela: `pip install ".[vela]"`.
"""

import os
import resource
import runpy
import statistics
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ethosu.vela import vela  # type: ignore[import-untyped]
from timing import WORKSPACE, print_targets, run

import accelkit

ROUNDS, REPEATS = 7, 100
ACCELERATOR = "ethos-u55-128"
network = runpy.run_path(str(WORKSPACE / "crates/accelkit-python/examples/widest.py"))["network"]


def ours() -> accelkit.Estimate:
    return accelkit.estimate(network(0.5), accelerator=ACCELERATOR)


def timed(job: Callable[[], object], repeats: int = 1) -> tuple[float, float]:
    """The CPU time, with that of children, and the wall time of one call."""

    def clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter()

    before = clocks()
    for _ in range(repeats):
        job()
    cpu, wall = (end - start for start, end in zip(before, clocks(), strict=True))
    return cpu / repeats, wall / repeats


def quietly(arguments: list[str]) -> None:
    """Vela in this process, whose compiler prints past `sys.stdout`."""
    sys.stdout.flush()
    kept, null = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 1)
    status = vela.main(arguments)
    sys.stdout.flush()
    os.dup2(kept, 1)
    os.close(kept)
    os.close(null)
    assert not status


def main() -> int:
    cost = ours()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.tflite")
        model.write_bytes(network(0.5).to_tflite())
        arguments = [str(model), "--output-dir", folder, "--accelerator-config", ACCELERATOR]
        arguments += ["--config", "Arm/vela.ini", "--system-config", cost.system_config]
        arguments += ["--memory-mode", cost.memory_mode]
        program = Path(sysconfig.get_path("scripts"), "vela")
        jobs: dict[str, tuple[Callable[[], object], int]] = {
            "accelkit": (ours, REPEATS),
            "Vela": (lambda: run(program, *arguments), 1),
            "Vela without its start-up": (lambda: quietly(arguments), 1),
        }
        rounds = [[timed(*job) for job in jobs.values()] for _ in range(ROUNDS)]
    medians = [
        [statistics.median(clock) for clock in zip(*job, strict=True)]
        for job in zip(*rounds, strict=True)
    ]
    print(f"{len(cost.layers)} layers on {ACCELERATOR}; medians of {ROUNDS} rounds")
    for name, (cpu, wall) in zip(jobs, medians, strict=True):
        print(f"{name}: {1e3 * cpu:.2f} ms of CPU time, {1e3 * wall:.2f} ms of wall time")
    [cpu, wall], whole, started = medians
    print(f"{started[0] / cpu:.0f}x faster than Vela without its start-up, in CPU time")
    ratios = {"CPU": whole[0] / cpu, "wall": whole[1] / wall}
    line = "{:.0f}x faster than a run of Vela in {} time; the target is 100x".format
    return not print_targets([(it >= 100, line(it, clock)) for clock, it in ratios.items()])


if __name__ == "__main__":
    sys.exit(main())
