"""What a model takes once Vela has compiled it, in the terms of `npu-config`'s budgets."""

import json
import math
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from . import vela
from .vela import Setup

# The bytes of `sram`, `flash` and `dram`, and the seconds of `latency`. A budget may lack some.
Figures = dict[str, float]
FAILED: Figures = dict.fromkeys(["sram", "flash", "dram", "latency"], math.inf)


@cache
def real(tool: Path, model: Path, setup: Setup) -> Figures:
    """Vela's file and time, with the arena that `inspect` finds in that file.

    A setup on which Vela fails, never ends, or gives the NPU nothing, fits no budget.
    """
    with tempfile.TemporaryDirectory() as name:
        try:
            vela.run_forked([str(model), *setup.arguments(), f"--output-dir={name}"])
        except RuntimeError:
            return FAILED
        summary = vela.rows(next(Path(name).glob("*_summary_*.csv")).read_text())[0]
        compiled = next(Path(name).glob("*_vela.tflite"))
        file = compiled.stat().st_size
        answer = subprocess.run([tool, "inspect", compiled, "--format=json"], capture_output=True)
    if answer.returncode:
        return FAILED
    found = json.loads(answer.stdout)
    arena, stored_in = found["arena_bytes"], summary["weights_storage_area"]
    is_dedicated = setup.memory_mode.startswith("Dedicated")
    from_sram = file * (setup.memory_mode == "Sram_Only")
    return {
        "sram": (found["cache_bytes"] or 0) if is_dedicated else arena + from_sram,
        "flash": file,
        "dram": arena * is_dedicated + file * (stored_in == "DRAM"),
        "latency": float(summary["inference_time"]),
    }


def within(figures: Figures, budget: Figures) -> bool:
    return figures != FAILED and all(figures[name] <= limit for name, limit in budget.items())


def flags(budget: Figures) -> list[str]:
    """The CPU's time is left out of it."""
    text = {name: f"{it:.9f}s" if name == "latency" else f"{it:.0f}" for name, it in budget.items()}
    return [*(f"--{name}={it}" for name, it in text.items()), "--cpu-time=0s"]


def fit(tool: Path, model: Path, arguments: list[str]) -> tuple[Setup, dict[str, Any]]:
    """The best candidate of `npu-config fit`, and its setup."""
    answer = subprocess.run([tool, "fit", model, "--format=json", *arguments], capture_output=True)
    if answer.returncode == 2:
        raise RuntimeError(answer.stderr.decode())
    best: dict[str, Any] = json.loads(answer.stdout)["candidates"][0]
    keys = ["accelerator", "system_config", "memory_mode", "optimise", "arena_cache_size"]
    return Setup(*(best[key] for key in keys)), best
