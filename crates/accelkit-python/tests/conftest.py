"""These tests need the installed wheel, with its extras and PyTorch: see .ci/wheel."""

import json
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def scripts():
    return Path(sysconfig.get_path("scripts"))


@pytest.fixture(scope="session")
def classifier(checkout):
    return checkout / "bins/samples/conv-cost/classifier.tflite"


@pytest.fixture(autouse=True)
def no_python_is_named(monkeypatch):
    monkeypatch.delenv("OP_TEST_PYTHON", raising=False)


@pytest.fixture(scope="session")
def tool(scripts):
    """Runs a tool, and returns its JSON, or `None`, and what it said on standard error."""

    def run(name, *args):
        command = [scripts / name, *map(str, args), "--format", "json"]
        ended = subprocess.run(command, capture_output=True, text=True)
        document = json.loads(ended.stdout) if ended.stdout else None
        if document:
            del document["schema_version"]
        remarks = re.split(r"(?:^|\n)(?:warning|note|error): ", ended.stderr.rstrip())[1:]
        return document, remarks

    return run
