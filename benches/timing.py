"""What the scripts that time our tools against their peers share."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

WORKSPACE = Path(__file__).resolve().parent.parent
RELEASE = WORKSPACE / os.environ.get("CARGO_TARGET_DIR", "target") / "release"


@dataclass(frozen=True)
class Usage:
    # User plus system CPU time, with that of the children that the process waited for.
    seconds: float
    # An upper bound: a child's peak starts from that of this script.
    peak_megabytes: float


def build(package: str, binary: str) -> Path:
    """Builds one binary for release, and returns its path."""
    command = ["cargo", "build", "--quiet", "--release", "-p", package, "--bin", binary]
    subprocess.run(command, cwd=WORKSPACE, check=True)
    return RELEASE / binary


def run(*command: str | Path, exit_code: int = 0, cwd: Path | None = None) -> Usage:
    """Runs a command, which must end with `exit_code`, and drops its standard output."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=cwd) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"{command[0]} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def print_targets(results: list[tuple[bool, str]]) -> bool:
    """Prints each figure with whether it meets its target, and returns whether all do."""
    for met, line in results:
        print("met   " if met else "MISSED", line)
    return all(met for met, _ in results)
