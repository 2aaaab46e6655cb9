"""Prints COUNT odd but seeded cases for the drop-ins, as JSON, each with its outcome.

The outcomes follow the rules in docs/perf-report.md, and leave every question of dialect to
Python's own argparse, csv, float, re and str.strip.
"""

import argparse
import contextlib
import csv
import io
import json
import random
import re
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

NUMBERS = ["0", "-0", ".9", "1.", "+1e0", "9E-1", "1_0e-1", "0.0_9", "0.03125", "1e400"]
NUMBERS += ["nan", "-NaN", "inf", "-Infinity", "\u0661", "\uff10.\uff19"]
NUMBERS += ['"1"', '" 1\t"', "\xa01\u2003", '"0."9', "1\x1f"]
NOT_NUMBERS = ["", "1 0", "1__0", "_1", "1_", "1_.0", "1e", "0x1", ".", "in_f", "--1", "\xb2"]
NOISE = [*'",; \t\r\n\x0b\x0c\x1c\x85\xa0\u2028\ufeff\\\xe9', '""', "\r\n", ', "', '", ']
WORDS = ["REPORT", "CHECK", "./REPORT/", "CHECK/.", "report", "", "-", "-1", "-.5", "1.1", "1_0"]
WORDS += ["-x", "--x", "--x y", "--up", "--l", "--u=2", "--l=", "--lower-threshold=-inf"]
ENDINGS = [".csv"] * 9 + [".csv.bak", "_csv", "\xe9csv", "csv", ".CSV", "\ncsv", "..csv"]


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
    prefix, report, columns = TOOLS[tool]
    parser = argparse.ArgumentParser()
    if tool == "device":
        parser.add_argument("report", nargs="?", type=PurePosixPath, default=report)
    else:
        parser.add_argument("--upper-threshold", type=float, default=1.0)
        parser.add_argument("--lower-threshold", type=float, default=0.8)
    parser.add_argument("mode", nargs="?", type=PurePosixPath)
    args = parser.parse_args(argv)
    report, mode = str(getattr(args, "report", report)), str(args.mode)
    if report == ".":
        return False
    if mode != "CHECK":
        lines = ["branch: unknown ", "hash: unknown ", ", ".join(columns) + " "]
        for name in sorted(files):
            if re.match(f"{prefix}_.*_{DATE}.csv", name):
                shard = io.StringIO(files[name], newline=None).readlines() + ["", ""]
                lines.append(shard[1].strip())
        written[report] = "\n".join(lines) + "\n"
    if mode == "REPORT":
        return True
    text = io.StringIO((files | written)[report], newline=None)
    records = csv.reader(text, skipinitialspace=True)
    branch, commit, header, *rows = [[cell.strip() for cell in row] for row in records]
    if not branch or not commit or header != columns:
        return False
    return check_device(rows) if tool == "device" else check_end_to_end(rows, args)


def outcome(tool, argv, files):
    written, stdout = {}, io.StringIO()
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(io.StringIO()):
        try:
            code = 0 if passes(tool, argv, files, written) else 1
        except (LookupError, ValueError, ZeroDivisionError, csv.Error):
            code = 1
        except SystemExit as usage:
            code = usage.code
    return {"exit": code, "stdout": stdout.getvalue(), "written": written}


def spoil(rng, text):
    while rng.random() < 0.35:
        edges = [0, len(text), *(found.start() for found in re.finditer("[, \n]", text))]
        at = rng.choice(edges)
        text = text[:at] + rng.choice(NOISE) + text[at:]
    return text


def row(rng, width):
    cells = [rng.choice(["m", '"a, ""b"""', '"a"b"']), rng.choice(["s", "", "s "])]
    for _ in range(rng.choice([width] * 5 + [8, 9, 11, 12, 30]) - 2):
        cells.append(rng.choice(rng.choices([["1"], NUMBERS, NOT_NUMBERS], [16, 8, 1])[0]))
    return spoil(rng, ", ".join(cells))


def case(seed):
    rng = random.Random(seed)
    tool = rng.choice(["device", "e2e", "e2e"])
    prefix, report, columns = TOOLS[tool]
    rows = [row(rng, len(columns)) for _ in range(rng.randrange(4))]
    end = rng.choice(["\n", "\r\n", "\r"])
    if rng.random() < 0.4:
        argv = [report, "CHECK"] if tool == "device" else ["CHECK"]
        lines = ["branch: b", "hash: h", ", ".join(columns), *rows, ""]
        files = {report: spoil(rng, end.join(lines))}
    else:
        argv = rng.choices(WORDS, k=rng.choice([0, 0, 0, 1, 2, 3]))
        names = rng.sample(["a_", "B_", "\xe9_", "_", "", "a\n_", f"{DATE}_"], len(rows))
        files = {
            f"{prefix}_{name}{DATE}{rng.choice(ENDINGS)}": spoil(rng, "header" + end) + line
            for name, line in zip(names, rows, strict=True)
        }
    given = {"name": f"seed {seed}", "tool": tool, "argv": argv, "files": files}
    return given | {"date": DATE, "env": {}, "upstream": outcome(tool, argv, files)}


if __name__ == "__main__":
    json.dump([case(seed) for seed in range(int(sys.argv[1]))], sys.stdout)
