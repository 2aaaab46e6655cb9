"""Prints how many planted faults each verdict catches, and how many correct backends it fails.

It runs in the Python that has PyTorch. From benches/: $OP_TEST_PYTHON -m faulty_backends SEED
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from timing import build, print_targets

from . import trials, witness
from .trials import Trial

TARGET = 0.95
METHODS = {"op-test": [], "--compare mixed": ["--compare", "mixed"]}
JUDGES = ["op-test", "assert_close", "--compare mixed", "its values alone"]
# These show that a row or a backend of ours is broken, and say nothing of a verdict.
BROKEN = {"GRAPH_EXEC_FAILURE", "EXEC_FAILURE", "GOLDEN_FAILURE", "NO_GRAPH", "PROFILE_CRASH"}


def choose(kinds: list[str], seed: int, count: int) -> list[tuple[Trial, int, bool]]:
    """`count` trials of each kind that change something, with their numbers and `assert_close`."""
    chosen, taken = [], set()
    for kind in kinds:
        left = count
        for number, trial in enumerate(trials.of_kind(kind, seed)):
            signature = trials.signature(trial.call.shapes, trial.call.dtype)
            if signature not in taken and (finding := witness.examine(trial)).changes_something:
                taken.add(signature)
                chosen.append((trial, number, finding.is_close))
                if not (left := left - 1):
                    break
    return chosen


def write(folder: Path, seed: int, chosen: list[tuple[Trial, int, bool]]) -> None:
    """The table, and the plugin with its backend."""
    rows = [
        {"testcase_name": trial.name, **trial.call.cells(), "remark": trial.description}
        for trial, _, _ in chosen
    ]
    with open(folder / "cases.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    places = {
        trials.signature(trial.call.shapes, trial.call.dtype): (trial.variant.kind, number)
        for trial, number, _ in chosen
    }
    lines = [
        "import sys",
        f"sys.path.append({str(Path(__file__).resolve().parent.parent)!r})",
        "from faulty_backends.trials import register",
        f"register({seed}, {places!r})",
    ]
    (folder / "planted.py").write_text("\n".join(lines) + "\n")


def judge(tool: Path, folder: Path, seed: int, options: list[str]) -> dict[str, Any]:
    """What `op-test e2e` says of each case."""
    command = [str(tool), "e2e", "-i", "cases.csv", "-c", "--backend", "cpu", f"--seed={seed}"]
    command += ["--plugin", "planted.py", "--compile-backend", trials.BACKEND]
    command += ["--python", sys.executable, "--format", "json", *options]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if run.returncode not in (0, 1):
        sys.exit(run.stderr)
    cases = {case["testcase_name"]: case for case in json.loads(run.stdout)["cases"]}
    for name, case in cases.items():
        if case["errors"] or any(failure["reason"] in BROKEN for failure in failures(case)):
            sys.exit(f"{name} did not run: {case['errors'] + failures(case)}")
    return cases


def failures(case: Any) -> list[Any]:
    return [leg["failure"] for leg in case["legs"] if leg["failure"]]


def report(chosen: list[tuple[Trial, int, bool]], verdicts: dict[str, dict[str, Any]]) -> bool:
    counts: dict[str, Counter[str]] = {}
    for trial, _, is_close in chosen:
        failing = [name for name, all_ in verdicts.items() if all_[trial.name]["status"] == "FAIL"]
        # Like `ttk`, this leaves out the second draw and the checks of memory.
        if any(it["reason"] == "MISMATCH" for it in failures(verdicts[JUDGES[2]][trial.name])):
            failing.append(JUDGES[3])
        for group in (trial.variant.kind, "all faults" if trial.is_faulty else "all correct"):
            counts.setdefault(group, Counter()).update(["rows", *failing])
            counts[group]["assert_close"] += not is_close
        if ("op-test" in failing) != trial.is_faulty:
            case, call = verdicts["op-test"][trial.name], trial.call
            print(f"{case['status']} {trial.name}: {trial.description}")
            print(f"    {call.cells()['api_name']}, {call.dtype}, {call.shapes}, in {call.ends}")
            for failure in failures(case):
                print(f"    {failure['reason']}: {failure['message']}")
    print(f"\n{'failed by':26}{'rows':>6}", *(f"{name:>16}" for name in JUDGES))
    for group, count in sorted(counts.items(), key=lambda item: item[0].startswith("all")):
        shares = (f"{count[name] / count['rows']:16.1%}" for name in JUDGES)
        print(f"{group:26}{count['rows']:6}", *shares)
    caught, rows = (counts.get("all faults", Counter())[name] for name in ("op-test", "rows"))
    line = f"{caught} of {rows} faults are caught (at least {TARGET:.0%})"
    return print_targets([(caught >= TARGET * rows, line)])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--count", type=int, default=100, help="rows of each kind")
    parser.add_argument("--kind", action="append", choices=trials.KINDS)
    parser.add_argument("--tool", type=Path, help="op-test, in place of a release build")
    parser.add_argument("--keep", type=Path, help="a folder for the table and the plugin")
    args = parser.parse_args()
    tool = args.tool.resolve() if args.tool else build("accelkit", "op-test")
    torch.set_num_threads(1)
    chosen = choose(args.kind or trials.KINDS, args.seed, max(args.count, 1))
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        write(folder, args.seed, chosen)
        verdicts = {name: judge(tool, folder, args.seed, words) for name, words in METHODS.items()}
    return report(chosen, verdicts)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
