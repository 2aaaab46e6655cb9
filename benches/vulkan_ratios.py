#!/usr/bin/env python3
"""Time `vulkan-target flags`, live and on saved reports, against `vulkaninfo | grep deviceName`.

Needs vulkaninfo and a Vulkan driver (`source .ci/tools.sh`). The saved reports are this machine's
own, as text and as JSON, and any that are named as arguments. The commands run in turn, so that
they share the machine's state. Times are medians of user plus system CPU time of whole processes.
Exits with 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from timing import build, print_targets, run

MOST_LIVE_RATIO = 0.75
MOST_SAVED_RATIO = 0.1
PEER: list[str | Path] = ["sh", "-c", "vulkaninfo 2>/dev/null | grep deviceName"]


def own_reports(folder: Path) -> list[Path]:
    text, profile = folder / "vulkaninfo.txt", folder / "vulkaninfo.json"
    for options in [["-o", str(text)], ["--json", "-o", str(profile)]]:
        subprocess.run(["vulkaninfo", *options], check=True, capture_output=True)
    return [text, profile]


def medians(commands: list[list[str | Path]], rounds: int) -> list[float]:
    times = [[run(*command).seconds for command in commands] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="*", help="more saved reports")
    parser.add_argument("--rounds", type=int, default=60)
    arguments = parser.parse_args()

    flags: list[str | Path] = [build("accelkit", "vulkan-target"), "flags", "--iree", "3.14"]
    with tempfile.TemporaryDirectory() as folder:
        reports = own_reports(Path(folder)) + arguments.reports
        saved = [[*flags, "--from", report] for report in reports]
        peer, *times = medians([PEER, flags, *saved], arguments.rounds)

    targets = [("live", MOST_LIVE_RATIO), *((it.name, MOST_SAVED_RATIO) for it in reports)]
    print(f"vulkaninfo | grep deviceName: {peer * 1e3:.1f} ms")
    results = [
        (time / peer <= most, f"{name}: {time * 1e3:.1f} ms, {time / peer:.3f}x (at most {most})")
        for (name, most), time in zip(targets, times, strict=True)
    ]
    return 0 if print_targets(results) else 1


if __name__ == "__main__":
    sys.exit(main())
