#!/usr/bin/env python3
"""Export a Poplar profile to the conv-profile/1 JSON that `conv-cost compare` reads.

UNTESTED AGAINST THE POPLAR SDK: this has only run against a stand-in for its `pva` module, built
from the names that public users of that module call.

Capture the profile with POPLAR_ENGINE_OPTIONS='{"autoReport.all": "true"}', and run this with the
SDK enabled.
"""

# An SDK's Python can be too old to evaluate these annotations.
from __future__ import annotations

import argparse
import importlib
import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def reachable(roots: Iterable[Any]) -> list[Any]:
    """The given programs and all of their descendants, once each and in order of id."""
    found: dict[int, Any] = {}
    waiting = list(roots)
    while waiting:
        program = waiting.pop()
        if program._id not in found:
            found[program._id] = program
            waiting.extend(program.children)
    return [found[key] for key in sorted(found)]


def variables(program: Any) -> list[Any]:
    """A program's variables. Only some types of program have any."""
    return list(getattr(program, "vars", ()))


def export_program(program: Any) -> dict[str, object]:
    return {
        "id": program._id,
        "type": program.type.name,
        "name": program.name or "",
        "children": [child._id for child in program.children],
        "vars": [
            {
                "name": variable.name,
                "bytes": variable.bytes,
                "alwaysLive": bool(getattr(variable, "alwaysLive", False)),
            }
            for variable in variables(program)
        ],
    }


def export(report: Any) -> dict[str, object]:
    tiles = report.compilation.target.numTiles
    steps = list(report.execution.steps)
    if not steps:
        raise ValueError("expected executed steps, found none; capture with autoReport.all")
    programs = reachable([*report.compilation.programs, *(step.program for step in steps)])
    if not all(hasattr(each, "alwaysLive") for program in programs for each in variables(program)):
        print(
            "warning: pva does not say which variables are always live, "
            "so exchange memory may be overstated",
            file=sys.stderr,
        )
    return {
        "format": "conv-profile/1",
        "tiles": tiles,
        "programs": [export_program(program) for program in programs],
        "steps": [
            {"program": step.program._id, "cyclesByTile": list(step.cyclesByTile) or [0] * tiles}
            for step in steps
        ],
    }


def write(path: Path, profile: dict[str, object]) -> None:
    """Replaces `path` only once the new file is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        partial.write_text(json.dumps(profile, separators=(",", ":")) + "\n", encoding="utf-8")
        partial.replace(path)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("report", type=Path, help="the SDK's profile.pop")
    parser.add_argument("-o", "--output", type=Path, help="default: profile.json beside the report")
    args = parser.parse_args()
    output = args.output or args.report.parent / "profile.json"
    if output.resolve() == args.report.resolve():
        parser.error(f"{output}: expected an output other than the report")
    try:
        pva = importlib.import_module("pva")
    except ImportError as error:
        parser.error(f"cannot import pva ({error}); source the Poplar SDK's enable script")
    try:
        write(output, export(pva.openReport(str(args.report))))
    except (AttributeError, OSError, RuntimeError, ValueError) as error:
        print(f"error: {args.report}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
