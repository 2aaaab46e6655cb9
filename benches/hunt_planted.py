"""How soon `op-test hunt` finds a fault that is planted in one class of adjacent operators.

python3 benches/hunt_planted.py target/release/op-test SEED
"""

import json
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PLUGIN = Path(__file__).resolve().parents[1] / "bins/tests/op-test/python/fusions.py"
BACKENDS = [
    "sum_of_transpose",
    "matmul_epilogue",
    "conv_norm",
    "multiply_add",
    "write_to_slice",
    "cast_then_reduce",
    "join_then_view",
    "scatter_of_pointwise",
]


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(tool: str, seed: str, backend: str, folder: str) -> str:
    command = [tool, "hunt", "--time", "5m", "--seed", seed, "-o", folder, "--format", "json"]
    command += ["--plugin", str(PLUGIN), "--compile-backend", backend]
    started, before = time.monotonic(), cpu_seconds()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as hunt:
        if hunt.stderr and any(line.startswith(b"note: found") for line in hunt.stderr):
            hunt.send_signal(signal.SIGINT)
        report = json.loads(hunt.communicate()[0])
    spent = f"{time.monotonic() - started:.0f} s, {cpu_seconds() - before:.0f} s of CPU"
    found = next((it["operators"] for it in report["findings"]), "nothing")
    return f"{backend}: {found} after {report['cases']} programs, {spent}"


if __name__ == "__main__":
    for name in BACKENDS:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(sys.argv[1], sys.argv[2], name, scratch), flush=True)
