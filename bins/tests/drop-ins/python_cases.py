"""Prints about COUNT odd but seeded cases for the drop-ins, as JSON, each with its outcome.

The shards are sound, so the scripts are right. Python's own argparse and float read the arguments.
"""

import argparse
import contextlib
import io
import json
import random
import sys
from pathlib import PurePosixPath

DATE = "2026_03_14"
TIME = "Inference Time (sec)"
KEY = ["Model", "Setting", "Batch"]
DEVICE = KEY + [
    f"{statistic} DEVICE {group} {quantity}"
    for group in ("FW", "KERNEL", "BRISC KERNEL")
    for quantity in ("SAMPLES/S", "DURATION [ns]")
    for statistic in ("AVG", "MIN", "MAX")
]
DEVICE[10:10] = [f"{side} Threshold {DEVICE[9]}" for side in ("Lower", "Upper")]
END_TO_END = [
    *KEY,
    *(f"{name} (sec)" for name in ("First Run", "Second Run")),
    *(f"{role}Compile Time (sec)" for role in ("", "Expected ")),
    *(f"{role}{TIME}" for role in ("", "Expected ")),
    "Throughput (Batch*inf/sec)",
    "Inference Time CPU (sec)",
    "Throughput CPU (Batch*inf/sec)",
]
TOOLS = {
    "device": ("device_perf", f"Models_Device_Perf_{DATE}.csv", DEVICE),
    "e2e": ("perf", f"Models_Perf_{DATE}.csv", END_TO_END),
}

NUMBERS = ["1", ".9", "1.", "+1e0", "9E-1", "0.03125", "1.0001"]
WORDS = ["REPORT", "CHECK", "./REPORT/", "CHECK/.", "report", "", "-", "-1", "-.5", "1.1", "1_0"]
WORDS += ["-x", "--x", "--x y", "--up", "--l", "--u=2", "--l=", "--lower-threshold=-inf"]


class Senseless(Exception):
    """The script judges by limits that are the wrong way round."""


def framed(style, text):
    return f"{'=' * 110}\n\x1b[{style}m{text}\x1b[0m\n{'=' * 110}"


def check_device(rows):
    numbers = [[float(row[index]) for index in (9, 10, 11)] for row in rows]
    return not any(value < lower or value > upper for value, lower, upper in numbers)


def check_end_to_end(rows, args):
    print(framed(1, "PERFORMANCE RESULTS"))
    failed = []
    for model, setting, *rest in rows:
        print(f"\n\x1b[1m\x1b[4mModel: {model}\x1b[0m\n\x1b[1mSetting: {setting}\x1b[0m")
        print("-" * 60)
        time, target = float(rest[5]), float(rest[6])
        low, high = target * args.lower_threshold, target * args.upper_threshold
        if time > high:
            share, kind = (time - target) / target * 100, "regression"
            text = f"> {high:.4f} ({share:.1f}% worse than expected - performance {kind})"
        elif time < low:
            share, kind = (target - time) / target * 100, "improvement"
            text = f"< {low:.4f} ({share:.1f}% better than expected - update baseline)"
        else:
            print(f"  PASS {TIME}: {time:.4f} (within tolerance: {low:.4f} - {high:.4f})")
            print("  \x1b[92mAll performance targets met\x1b[0m")
            continue
        print(f"  FAIL {TIME}: \x1b[91m{time:.4f} {text}\x1b[0m")
        print("  \x1b[91mThis model has performance issues\x1b[0m")
        failed.append(
            f"  - {model}_{setting}: measured={time:.4f}, expected={target:.4f}, "
            f"tolerance=[{low:.4f}, {high:.4f}] ({share:.1f}% {kind})"
        )
    print("\n" + framed(1, "SUMMARY"))
    if failed:
        print(f"\x1b[91m[FAIL] The following models failed '{TIME}' checks:\x1b[0m")
        print(*failed, framed(91, "Some performance checks failed!"), sep="\n")
    else:
        print(f"\x1b[92m[PASS] All models meet expected '{TIME}' performance.\x1b[0m")
        print(framed(92, "All performance checks passed!"))
    return not failed


def passes(tool, argv, files, written):
    _, report, columns = TOOLS[tool]
    parser = argparse.ArgumentParser()
    if tool == "device":
        parser.add_argument("report", nargs="?", type=PurePosixPath, default=report)
    else:
        parser.add_argument("--upper-threshold", type=float, default=1.0)
        parser.add_argument("--lower-threshold", type=float, default=0.8)
    parser.add_argument("mode", nargs="?", type=PurePosixPath)
    args = parser.parse_args(argv)
    if tool == "e2e" and args.lower_threshold > args.upper_threshold:
        raise Senseless
    report, mode = str(getattr(args, "report", report)), str(args.mode)
    if report == ".":
        return False
    if mode != "CHECK":
        lines = ["branch: unknown ", "hash: unknown ", ", ".join(columns) + " "]
        for name in sorted(files):
            lines.append(files[name].splitlines()[1].strip())
        written[report] = "\n".join(lines) + "\n"
    if mode == "REPORT":
        return True
    _, _, _, *lines = (files | written)[report].splitlines()
    rows = [line.split(", ") for line in lines]
    return check_device(rows) if tool == "device" else check_end_to_end(rows, args)


def outcome(tool, argv, files):
    written, stdout = {}, io.StringIO()
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(io.StringIO()):
        try:
            code = 0 if passes(tool, argv, files, written) else 1
        except LookupError:
            code = 1
        except SystemExit as usage:
            code = usage.code
    return {"exit": code, "stdout": stdout.getvalue(), "written": written}


def row(rng, model, columns):
    cells = [model, rng.choice(["s", ""]), "1", *rng.choices(NUMBERS, k=len(columns) - 3)]
    if columns is DEVICE:
        cells[10:12] = ["0.5", "1"]
    return ", ".join(cells)


def case(seed):
    rng = random.Random(seed)
    tool = rng.choice(["device", "e2e", "e2e"])
    prefix, report, columns = TOOLS[tool]
    models = rng.sample(["a", "B", "\xe9", "_"], rng.randrange(1, 4))
    rows = [row(rng, model, columns) for model in models]
    end = rng.choice(["\n", "\r\n", "\r"])
    if rng.random() < 0.2:
        argv = [report, "CHECK"] if tool == "device" else ["CHECK"]
        files = {report: end.join(["branch: b", "hash: h", ", ".join(columns), *rows, ""])}
    else:
        argv = rng.choices(WORDS, k=rng.choice([0, 1, 2, 3]))
        files = {
            f"{prefix}_{model}_{DATE}.csv": ", ".join(columns) + end + line
            for model, line in zip(models, rows, strict=True)
        }
    given = {"name": f"seed {seed}", "tool": tool, "argv": argv, "files": files}
    return given | {"date": DATE, "env": {}, "upstream": outcome(tool, argv, files)}


if __name__ == "__main__":
    cases = []
    for seed in range(int(sys.argv[1])):
        with contextlib.suppress(Senseless):
            cases.append(case(seed))
    json.dump(cases, sys.stdout)
