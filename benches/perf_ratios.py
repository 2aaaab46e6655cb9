#!/usr/bin/env python3
"""Time `perf-report` against cat, Polars and Apache Otava, and weigh its long tables.

Needs the data folder (ACCELKIT_DATA), about 1.2 GB of temporary space, and a Python that has
polars==2.2.0 and apache-otava==0.8.0 (--python). Builds the tool, generates the inputs and runs
each job and its peer in turn, so that they share the machine's state. Times are medians of user
plus system CPU time, with the inputs in the page cache and standard output sent to /dev/null. The
tool and cat are timed as whole processes; Polars and Otava inside Python, without their imports.
Otava takes long, and runs once. Exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from perf_inputs import (
    device_cells,
    time_cells,
    write_history,
    write_ops,
    write_report,
    write_shards,
)
from timing import WORKSPACE, build, print_targets, run

DATA = WORKSPACE / os.environ.get("ACCELKIT_DATA", "../shared/data") / "perf-report"

SHARDS = 20_000
OPS_BYTES = 500_000_000
MOST_TIME_OVER_CAT = 0.7
LEAST_SPEED_UP_OVER_POLARS = 2
MOST_OPS_MEGABYTES = 50
LEAST_SPEED_UP_OVER_OTAVA = 50
MOST_GROWTH = 13
MOST_MEMORY_OVER_INPUT = 30
MOST_DIFF_TIME_OVER_CHECK = 5
# This starts the words after it with 2 GB of address space.
CAPPED = ["sh", "-c", 'ulimit -v 1953125 && exec "$@"', "sh"]

POLARS = """
import sys, time, polars as pl
columns = [f"DEVICE {group} DURATION [ns]" for group in ["FW", "KERNEL", "BRISC KERNEL"]]
start = time.process_time()
pl.scan_csv(sys.argv[1]).select(pl.col(columns).sum()).collect()
print(time.process_time() - start)
"""

OTAVA = """
import collections, csv, sys, time
from otava.analysis import compute_change_points
series = collections.defaultdict(list)
for row in csv.DictReader(open(sys.argv[1], encoding="utf-8")):
    series[row["series"]].append(float(row["value"]))
start = time.process_time()
for values in series.values():
    compute_change_points(values, window_len=50, max_pvalue=0.001, min_magnitude=0.0)
print(time.process_time() - start)
"""

Results = list[tuple[bool, str]]


@dataclass(frozen=True)
class Bench:
    tool: Path
    python: str
    folder: Path
    rounds: int

    def in_turn(self, *jobs: Callable[[], float]) -> list[float]:
        rounds = [[job() for job in jobs] for _ in range(self.rounds)]
        return [median(times) for times in zip(*rounds, strict=True)]

    def peer(self, script: str, path: Path) -> float:
        return float(subprocess.check_output([self.python, "-W", "ignore", "-c", script, path]))


def growth(job: str, small: float, large: float) -> tuple[bool, str]:
    ratio = large / small
    line = f"{job}: ten times the input takes {ratio:.1f}x the time (at most {MOST_GROWTH})"
    return ratio <= MOST_GROWTH, line


def shards(bench: Bench) -> Results:
    large, small, report = (bench.folder / name for name in ["large", "small", "report.csv"])
    names = write_shards(large, SHARDS)
    write_shards(small, SHARDS // 10)

    def merge_and_check(folder: Path) -> float:
        merge = run(bench.tool, "merge", ".", "-o", report, "--date", "2026_03_14", cwd=folder)
        return merge.seconds + run(bench.tool, "check", report).seconds

    cat, both, tenth, check = bench.in_turn(
        lambda: run("cat", *names, cwd=large).seconds,
        lambda: merge_and_check(large),
        lambda: merge_and_check(small),
        lambda: run(bench.tool, "check", ".", "--date", "2026_03_14", cwd=large).seconds,
    )
    return [
        (
            ours / cat <= MOST_TIME_OVER_CAT,
            f"{job} {ours * 1e3:.0f} ms, cat {cat * 1e3:.0f} ms: "
            f"{ours / cat:.2f}x the time (target: at most {MOST_TIME_OVER_CAT})",
        )
        for job, ours in [("merge, then check the report", both), ("check the shards", check)]
    ] + [growth("merge and check", tenth, both)]


def ops_file(bench: Bench, quoted: bool) -> Results:
    large, small = bench.folder / "ops.csv", bench.folder / "ops_small.csv"
    for path, size in [(large, OPS_BYTES), (small, OPS_BYTES // 10)]:
        write_ops(path, DATA / "ops/bh_8xp150_deepseek_v3_d_p.csv", size, quoted)
    polars, total, slowest, tenth = bench.in_turn(
        lambda: bench.peer(POLARS, large),
        lambda: run(bench.tool, "ops", large).seconds,
        lambda: run(bench.tool, "ops", large, "--devices", "slowest").seconds,
        lambda: run(bench.tool, "ops", small).seconds,
    )
    job = "ops, quoted" if quoted else "ops"
    results = []
    for rule, ours in [("sum", total), ("slowest", slowest)]:
        peak = run(bench.tool, "ops", large, "--devices", rule).peak_megabytes
        results.append(
            (
                polars / ours >= LEAST_SPEED_UP_OVER_POLARS and peak < MOST_OPS_MEGABYTES,
                f"{job}, {rule} {ours * 1e3:.0f} ms in at most {peak:.0f} MB, "
                f"Polars {polars * 1e3:.0f} ms: {polars / ours:.1f}x faster "
                f"(target: at least {LEAST_SPEED_UP_OVER_POLARS}, under {MOST_OPS_MEGABYTES} MB)",
            )
        )
    return [*results, growth(job, tenth, total)]


def ops(bench: Bench) -> Results:
    return ops_file(bench, quoted=False) + ops_file(bench, quoted=True)


def changes(bench: Bench) -> Results:
    history, tenfold = bench.folder / "history.csv", bench.folder / "tenfold.csv"
    for path, copies in [(history, 1), (tenfold, 10)]:
        write_history(path, DATA / "history/poplibs_history.csv.gz", copies)
    otava = bench.peer(OTAVA, history)
    ours, large = bench.in_turn(
        lambda: run(bench.tool, "changes", history).seconds,
        lambda: run(bench.tool, "changes", tenfold).seconds,
    )
    line = (
        f"changes {ours * 1e3:.0f} ms, Otava {otava:.1f} s: "
        f"{otava / ours:.0f}x faster (target: at least {LEAST_SPEED_UP_OVER_OTAVA})"
    )
    return [(otava / ours >= LEAST_SPEED_UP_OVER_OTAVA, line), growth("changes", ours, large)]


def two_reports(bench: Bench, job: str, old: Path, new: Path) -> Results:
    commands: list[tuple[str, list[Path], int]] = [
        ("check --all", [new], 0),
        ("diff", [old, new], 1),
    ]
    results = []
    for words, files, code in commands:
        peak = run(*CAPPED, bench.tool, *words.split(), *files, exit_code=code).peak_megabytes
        size = sum(file.stat().st_size for file in files) / 1e6
        line = (
            f"{job}: {words} on {size:.1f} MB takes {peak:.0f} MB, "
            f"{peak / size:.1f}x the input (target: under {MOST_MEMORY_OVER_INPUT})"
        )
        results.append((peak / size < MOST_MEMORY_OVER_INPUT, line))
    check, diff = bench.in_turn(
        lambda: run(bench.tool, "check", old).seconds + run(bench.tool, "check", new).seconds,
        lambda: run(bench.tool, "diff", old, new, exit_code=1).seconds,
    )
    line = (
        f"{job}: diff {diff * 1e3:.0f} ms, check of both {check * 1e3:.0f} ms: "
        f"{diff / check:.1f}x the time (target: at most {MOST_DIFF_TIME_OVER_CHECK})"
    )
    return [*results, (diff / check <= MOST_DIFF_TIME_OVER_CHECK, line)]


def tables(bench: Bench) -> Results:
    old, new = bench.folder / "old.csv", bench.folder / "new.csv"
    results = []
    for kind, models, cells in [
        ("device", 100_000, device_cells),
        ("one-value", 100_000, time_cells),
        ("one-value", 600_000, time_cells),
    ]:
        write_report(old, models, cells, drift=0)
        write_report(new, models, cells, drift=0.05)
        results += two_reports(bench, f"{models:,} {kind} rows", old, new)
    return results


JOBS = {"ops": ops, "shards": shards, "changes": changes, "tables": tables}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="the Python that has the peers")
    parser.add_argument("--rounds", type=int, default=11, help="runs of each (default: 11)")
    parser.add_argument("--only", choices=JOBS, help="run one job")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("expected at least 1 round")

    tool = build("accelkit", "perf-report")
    met = []
    for name in [arguments.only] if arguments.only else JOBS:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(tool, arguments.python, Path(folder), arguments.rounds)
            met.append(print_targets(JOBS[name](bench)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
