"""Turns a .tflite model into a .tosa file with the TOSA project's own MLIR tools."""

import subprocess
import tempfile
from pathlib import Path

PASSES = [
    "--tosa-attach-target=specification_version=1.0 profiles=pro_int",
    "--tosa-convert-integer-type-to-signless",
    "--tosa-serialize",
]


def convert(model: Path, result: Path) -> bool:
    """Whether the tools could convert it."""
    result.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "model.mlir")
        steps: list[list[str | Path]] = [
            ["tosa-converter-for-tflite", model, "--text", "-o", text],
            ["tosa-opt", text, *PASSES, f"--tosa-flatbuffer-filename={result}"],
        ]
        done = (subprocess.run(step, check=False, capture_output=True) for step in steps)
        return all(step.returncode == 0 for step in done) and result.exists()
