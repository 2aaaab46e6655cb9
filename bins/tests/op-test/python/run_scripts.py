"""Runs reproducers in one process, as importing PyTorch is slow. Prints how each ends, by name."""

import contextlib
import json
import os
import runpy
import sys
from pathlib import Path

import torch


def end_of(script):
    torch._dynamo.backends.registry._COMPILER_FNS.pop("breaches", None)
    torch._dynamo.backends.registry._BACKENDS.pop("breaches", None)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            runpy.run_path(str(script))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


ends = {}
for script in Path(sys.argv[1]).glob("*.py"):
    os.environ["MENDED"] = ""
    faulty = end_of(script)
    os.environ["MENDED"] = "1"
    ends[script.stem] = {"faulty": faulty, "mended": end_of(script)}
print(json.dumps(ends))
