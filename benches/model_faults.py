"""Runs `op-test model` on a ResNet-18 and a small transformer, clean and with planted faults.

Needs OP_TEST_PYTHON (see .ci/tools.sh). RESNET_WEIGHTS may name the model.safetensors of
timm/resnet18.a1_in1k; without it the ResNet is narrow, and its weights are random.
Run: python benches/model_faults.py [WORD], which keeps the rows that hold WORD.
"""

import json
import os
import subprocess
import sys
import tempfile

from timing import WORKSPACE, build

MODELS = WORKSPACE / "bins/tests/op-test/python/models"
# A model, a backend, the transformer's depth, and the module in which the fault was planted.
ROWS = [
    ("resnet.py:build", "inductor", 0, None),
    ("resnet.py:build", "first_relu", 0, ""),
    ("resnet.py:build", "add_relu", 0, "layer1.0.relu"),
    ("transformer.py:build", "inductor", 3, None),
    ("transformer.py:bfloat16", "inductor", 3, None),
    ("transformer.py:float16", "sums_otherwise", 3, None),
    ("transformer.py:bfloat16", "aten_softmax", 3, "layers.0.attention"),
    ("transformer.py:build", "linear_gelu", 3, "layers.2.mlp"),
    ("transformer.py:build", "raises", 3, "layers.2.mlp"),
    ("transformer.py:build", "raises", 24, "layers.23.mlp"),
]


def main(word: str = "") -> bool:
    tool, are_right = build("accelkit", "op-test"), True
    print("| Model | Backend | Operators | Verdict | First wrong | Compilations |")
    for model, backend, depth, planted in (row for row in ROWS if word in str(row)):
        options = ["--plugin", f"{MODELS}/planted.py", "--compile-backend", backend]
        command = [str(tool), "model", f"{MODELS}/{model}", *options, "--format", "json"]
        with tempfile.TemporaryDirectory() as folder:
            variables = {**os.environ, "LAYERS": str(depth)}
            ended = subprocess.run(command, stdout=subprocess.PIPE, cwd=folder, env=variables)
        report = json.loads(ended.stdout)
        first = report["first_wrong"] or {}
        are_right &= first.get("module") == planted and ended.returncode == (planted is not None)
        named = " in ".join(filter(None, [first.get("op"), first.get("module")]))
        cells = model, backend, report["operators"], report["verdict"], named
        print("|", " | ".join(map(str, [*cells, report["compilations"]])), "|", flush=True)
    return are_right


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
