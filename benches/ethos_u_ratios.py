#!/usr/bin/env python3
"""Time conv-cost on Ethos-U against Vela's compiles. Exits with 1 if a target is missed.

Layers are those of ethos_u/timed-layers.csv on all eleven accelerators with Vela's default setups,
and both times are means over those. Ours is criterion's median of a pass over all of them.
Networks are the data folder's published models on its five setups, and figures are medians over
those. Vela's time is CPU time in one process, without its start-up; it also compresses the weights
and writes commands in that time.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean, median

from ethos_u import runs, tflite, vela
from ethos_u.layers import Network
from timing import RELEASE, WORKSPACE, build, print_targets, run

DATA = Path(os.environ.get("ACCELKIT_DATA", WORKSPACE / "../shared/data"))
LEAST_SPEED_UP = 1000
MOST_CACHED_MICROSECONDS = 1
LEAST_NETWORK_SPEED_UP = 500
MOST_SHARE_FOR_A_CHANGE = 0.2
MOST_ROW_MICROSECONDS = 10
MOST_MEMORY_OVER_INPUT = 30
# What a layer may take in a chain of 100,000, over what it takes in one of 1,000.
MOST_GROWTH = 2
Results = list[tuple[bool, str]]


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


def layers() -> Results:
    bench = ["cargo", "bench", "--quiet", "-p", "accelkit-benches", "--bench", "ethos_u"]
    subprocess.run(bench, cwd=WORKSPACE, check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as folder:
        times = vela.seconds_per_compile(vela_jobs(Path(folder)))
    peer = 1e6 * fmean(times)
    uncached, cached = (
        criterion_microseconds(name) / len(times) for name in ("uncached", "cached")
    )
    return [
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


def network_microseconds(source: Path | int, setup: vela.Setup) -> list[float]:
    """With an empty cache, and then with one node changed."""
    names = [setup.accelerator, setup.system_config, setup.memory_mode, setup.optimise]
    size = [setup.arena_cache_size] if setup.arena_cache_size else []
    command = [RELEASE / "network-times", source, *names, *size]
    return [float(time) for time in subprocess.check_output(list(map(str, command))).split()]


def networks() -> Results:
    build("accelkit-benches", "network-times")
    jobs = [(model, setup) for model in sorted(DATA.glob("zoo/models/*")) for setup in runs.SETUPS]
    peer = vela.seconds_per_compile([[str(model), *setup.arguments()] for model, setup in jobs])
    ours = [network_microseconds(*job) for job in jobs]
    speed_up = median(1e6 * theirs / first for theirs, (first, _) in zip(peer, ours, strict=True))
    share = median(again / first for first, again in ours)
    short, long = (
        [network_microseconds(count, setup)[0] / count for setup in runs.SETUPS]
        for count in (1000, 100_000)
    )
    growth = max(after / before for before, after in zip(short, long, strict=True))
    return [
        (
            speed_up >= LEAST_NETWORK_SPEED_UP,
            f"a published network {median(first for first, _ in ours):.0f} us, Vela "
            f"{1e3 * median(peer):.0f} ms: {speed_up:.0f}x faster "
            f"(target: at least {LEAST_NETWORK_SPEED_UP})",
        ),
        (
            share <= MOST_SHARE_FOR_A_CHANGE,
            f"again with one node changed {median(again for _, again in ours):.0f} us: "
            f"{share:.2f} of that (target: at most {MOST_SHARE_FOR_A_CHANGE})",
        ),
        (
            growth <= MOST_GROWTH,
            f"a layer of 100,000 at most {max(long):.1f} us: {growth:.2f}x one of 1,000 "
            f"(target: at most {MOST_GROWTH})",
        ),
    ]


def batch() -> Results:
    """The whole command on the data folder's tables, from their input columns."""
    names = ["single", "chain", "real", "real-tight"]
    tables = [(DATA / f"conv-cost-ethos-u/{name}.csv").read_text().splitlines() for name in names]
    count = tables[0][0].split(",").index("weight_entropy_bits") + 1
    lines = [tables[0][0], *(row for table in tables for row in table[1:])]
    tool = build("accelkit", "conv-cost")
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.writelines(",".join(line.split(",")[:count]) + "\n" for line in lines)
        file.flush()
        seconds = median(run(tool, "batch", file.name).seconds for _ in range(5))
    each = 1e6 * seconds / (len(lines) - 1)
    target = f"(target: at most {MOST_ROW_MICROSECONDS})"
    return [(each <= MOST_ROW_MICROSECONDS, f"a row of batch {each:.1f} us {target}")]


def batch_memory() -> Results:
    """100,000 seeded convolutions in few columns, as many networks and as one."""
    tool, rng = build("accelkit", "conv-cost"), random.Random(0)
    results = []
    for length in [20, 100_000]:
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
            file.write("model,accelerator,op,ifm_h,ifm_w,ifm_c,ofm_h,ofm_w,ofm_c,k_h,k_w,padding\n")
            inputs = 16
            for row in range(100_000):
                outputs = 8 * rng.randint(1, 64)
                shapes = f"14,14,{inputs},14,14,{outputs}"
                file.write(f"model_{row // length},ethos-u55-128,CONV_2D,{shapes},3,3,SAME\n")
                inputs = outputs
            file.flush()
            peak = run(tool, "batch", file.name).peak_megabytes
            ratio = peak * 1e6 / file.tell()
        line = f"batch, networks of {length} layers: {peak:.0f} MB, {ratio:.1f}x the input"
        target = f"(target: under {MOST_MEMORY_OVER_INPUT})"
        results.append((ratio < MOST_MEMORY_OVER_INPUT, f"{line} {target}"))
    return results


def main() -> int:
    # A child's peak memory starts from this script's, which is least before Vela is run.
    return int(not print_targets(batch_memory() + layers() + networks() + batch()))


if __name__ == "__main__":
    sys.exit(main())
