"""The examples of docs/python.md."""

import doctest
import re
import subprocess
import sys

import pytest


@pytest.fixture
def blocks(checkout):
    text = (checkout / "docs/python.md").read_text()
    return lambda language: re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


@pytest.mark.filterwarnings("ignore::accelkit.ToolWarning")
def test_the_sessions_print_what_they_show(blocks, checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    session = "".join(blocks("pycon")).replace("\n\n", "\n<BLANKLINE>\n")
    test = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted and not result.failed


def test_the_search_prints_what_it_shows(blocks, checkout):
    command, *shown = blocks("console")[0].splitlines()
    words = command.removeprefix("$ python ").split()
    printed = subprocess.check_output([sys.executable, *words], cwd=checkout, text=True)
    assert printed.splitlines() == shown


def test_the_settings_run_a_table(blocks, checkout, pytester):
    pytester.makeini(blocks("ini")[0])
    table = (checkout / "bins/samples/op-test/cases.csv").read_text()
    pytester.makefile(".csv", **{"tests/cases": table})
    pytester.runpytest_subprocess().assert_outcomes(passed=4)
