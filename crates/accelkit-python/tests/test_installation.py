"""The installed tools find what they run in their own environment."""

import json
import os
import shutil
import subprocess
import sys

import pytest

NAMES = ["conv-cost", "npu-config", "op-test", "perf-report", "vulkan-target"]
NAMES += ["merge-device-perf-results", "merge-perf-results"]


@pytest.fixture
def run(tmp_path):
    """Runs a tool with nothing on the PATH but a broken Vela, IREE and Python."""
    for name in ["vela", "iree-compile", "iree-run-module", "python3"]:
        (tmp_path / name).write_text("#!/bin/sh\necho the decoy >&2; exit 1\n")
        (tmp_path / name).chmod(0o755)

    def run(*command, **variables):
        env = {**os.environ, "PATH": str(tmp_path), **variables}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


@pytest.fixture
def links(scripts, tmp_path):
    """The tools as pipx shows them."""
    (tmp_path / "links").mkdir()
    for name in NAMES:
        (tmp_path / "links" / name).symlink_to(scripts / name)
    return tmp_path / "links"


@pytest.mark.parametrize("name", NAMES)
def test_a_tool_is_a_native_program(scripts, name):
    with open(scripts / name, "rb") as tool, open(sys.executable, "rb") as python:
        assert tool.read(4) == python.read(4)


def test_vela_is_the_environments_unless_one_is_named(run, links, classifier):
    command = [links / "npu-config", "compile", classifier, "-o", "out"]
    assert run(*command).returncode == 0
    assert "the decoy" in run(*command, "--vela", "vela").stderr


def test_iree_is_the_environments(run, links, checkout):
    report = checkout / "bins/samples/vulkan-target/workstation.txt"
    ended = run(links / "vulkan-target", "flags", "--from", report)
    assert ended.returncode == 0 and "assuming" not in ended.stderr


def test_python_is_the_environments_unless_one_is_named(run, links, checkout):
    table = checkout / "bins/samples/op-test/cases.csv"
    command = [links / "op-test", "e2e", "-i", table, "--backend=cpu", "-o", "out.csv"]
    assert json.loads(run(*command, "--format=json").stdout)["passed"] > 0
    assert "the decoy" in run(*command, "--python=python3").stderr
    assert "the decoy" in run(*command, OP_TEST_PYTHON="python3").stderr


def test_a_neighbour_counts_only_in_a_python_environment(run, scripts, tmp_path, classifier):
    prefix = tmp_path / "prefix"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/vela").symlink_to(scripts / "vela")
    command = [
        shutil.copy(scripts / "npu-config", prefix / "bin"),
        "compile",
        classifier,
        "-o",
        ".",
    ]
    assert "the decoy" in run(*command).stderr
    # Outside a virtual environment, the wheel's own folder marks it.
    shutil.copytree(scripts.parent / "share/accelkit", prefix / "share/accelkit")
    assert run(*command).returncode == 0


def test_the_extras_bring_the_onnx_runtimes():
    subprocess.run([sys.executable, "-c", "import onnx, onnxruntime, onnxscript"], check=True)
