"""The pytest plug-in, in projects of its own."""

import subprocess
import sys
from pathlib import Path

import pytest

TABLE = """\
testcase_name,api_name,tensor_view_shapes,tensor_dtypes,known_failure
exp,torch.exp,"((4, 8),)","('float32',)",
sine,torch.sin,"((4, 8),)","('float32',)",
tanh,torch.tanh,"((4, 8),)","('float16',)",
integers,torch.empty_like,"((4,),)","('int32',)",
marked,torch.sin,"((4,),)","('float32',)",sine is wrong
invalid,torch.exp,"((4,),)","('float33',)",
exp,torch.exp,"((4,),)","('float32',)",
"""
# It notes each worker that starts, and plants a fault.
BACKEND = """\
import os, torch

with open(os.path.join(os.path.dirname(__file__), "starts"), "a") as file:
    file.write("x")

@torch._dynamo.register_backend
def planted(graph, inputs):
    for node in graph.graph.nodes:
        if node.target is torch.sin:
            node.target = torch.cos
    graph.recompile()
    return graph.forward
"""
INI = """\
[pytest]
testpaths = tests
op_test_tables = tables/*.csv
op_test_args = --backend cpu -c --compile-backend planted --plugin backend.py --pc 1
"""


@pytest.fixture
def project(pytester):
    pytester.makeini(INI)
    pytester.makepyfile(backend=BACKEND, **{"tests/test_plain": "def test_plain(): pass"})
    pytester.makefile(".csv", **{"tables/ops": TABLE})
    return pytester


def test_each_row_is_a_test(project):
    result = project.runpytest_subprocess("-rsx")
    result.assert_outcomes(passed=3, failed=3, skipped=1, xfailed=1)
    result.stdout.fnmatch_lines(
        [
            "*_ sine _*",
            "const: MISMATCH*",
            "row: *ops.csv:3",
            "again: op-test shrink *--testcase=sine --seed=*",
            "*_ invalid _*",
            "*tensor_dtypes*float33*",
            "*_ exp[[]2[]] _*",
            "SKIPPED*ops.csv:5: *NO_REFERENCE*",
            "XFAIL*marked*sine is wrong",
        ]
    )
    # One worker ran the marked row, and one all the others.
    assert (project.path / "starts").read_text() == "xx"
    [script] = [line.split()[1] for line in result.outlines if line.startswith("reproducer: ")]
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert ended.returncode == 1 and "AssertionError" in ended.stderr


def test_only_the_chosen_rows_run_and_on_one_process_of_xdist(project):
    project.runpytest_subprocess("-n2", "-k", "tanh or exp and not 2").assert_outcomes(passed=2)
    assert (project.path / "starts").read_text() == "x"
    assert not list(project.path.glob(".pytest_cache/d/op-test/*/*"))


def test_collecting_starts_no_pytorch(project):
    result = project.runpytest_subprocess("--collect-only", "-q", "tables")
    result.stdout.fnmatch_lines(["tables/ops.csv::exp", "tables/ops.csv::sine", "7 tests*"])
    assert not (project.path / "starts").exists()


def test_a_name_stays_on_its_line(project):
    project.makefile(".csv", odd=TABLE.replace("sine,", '"a\n::error::b",'))
    result = project.runpytest_subprocess("--collect-only", "-q", "--op-test=odd.csv")
    assert r"odd.csv::a\n::error::b" in result.outlines


def test_a_run_that_compares_nothing_fails(project):
    result = project.runpytest_subprocess(
        "--op-test-args=--backend cpu", "tables/ops.csv::integers"
    )
    result.stdout.fnmatch_lines(["error: nothing was compared*"])
    assert result.ret == 1


def test_a_run_that_cannot_start_fails_every_row(project):
    result = project.runpytest_subprocess("--op-test-args=--backend cpu --python /absent", "tables")
    result.assert_outcomes(failed=7)
    result.stdout.fnmatch_lines(["*/absent*"])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--op-test=absent*.csv", "expected a case table at"),
        ("--op-test=backend.py", "backend.py"),
        ("--op-test-args=--no-such-option", "--no-such-option"),
        ("--op-test-args=-o results.csv", "expected none of -o"),
    ],
)
def test_a_mistake_ends_the_session(project, option, message):
    result = project.runpytest_subprocess(option)
    assert result.ret > 1 and message in f"{result.stdout}{result.stderr}"


def test_a_project_that_has_not_asked_is_left_alone(pytester):
    pytester.makefile(".csv", cases=TABLE, test_cases=TABLE)
    loaded = "{'torch', 'numpy', 'accelkit._tables'} & sys.modules.keys()"
    pytester.makepyfile(f"import sys\ndef test_plain(): assert not {loaded}")
    result = pytester.runpytest_subprocess("-Werror", "--strict-config")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["plugins: *accelkit*"])
    assert not list(Path(pytester.path).rglob("op-test"))
