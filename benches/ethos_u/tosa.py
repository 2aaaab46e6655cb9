"""Turns a .tflite model into a .tosa file with the TOSA project's own MLIR tools."""

import subprocess
import tempfile
from pathlib import Path

from .layers import Network

PASSES = [
    "--tosa-attach-target=specification_version=1.0 profiles=pro_int",
    "--tosa-convert-integer-type-to-signless",
    "--tosa-serialize",
]


def block(net: Network) -> None:
    """The model in bins/samples: a residual block whose input has its channels first."""
    tensor = net.conv(net.transpose(net.map(1, 3, 32, 32), 0, 2, 3, 1), 16, 3, 2)
    inner = net.conv(net.conv(net.conv(tensor, 32), None, 3), 16, activation="NONE")
    tensor = net.pool("MAX_POOL_2D", net.binary("MUL", tensor, inner), (2, 2), 2, same=False)
    tensor = net.concatenate([net.conv(tensor, 8), net.channels(tensor, 0, 8)])
    net.unary("LOGISTIC", net.dense(net.pool("AVERAGE_POOL_2D", tensor, (8, 8), 1, same=False), 10))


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
