"""The pytest plug-in: which files are case tables, and what holds for the whole session."""

import glob
import os
import shlex
import sys
from pathlib import Path
from typing import Any

import pytest

from accelkit._rows import TableFile


class Tables:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        # Paths start from the working directory on the command line, and else from the root.
        here, root = config.invocation_params.dir, config.rootpath
        typed_tables, typed_args = config.getoption("op_test"), config.getoption("op_test_args")
        patterns = typed_tables or config.getini("op_test_tables")
        self.paths = [path for it in patterns for path in find(it, here if typed_tables else root)]
        self.args = config.getini("op_test_args") if typed_args is None else shlex.split(typed_args)
        self.base = root if typed_args is None else here
        if "OP_TEST_PYTHON" not in os.environ:
            self.args = ["--python", sys.executable, *self.args]
        self.files: list[TableFile] = []
        self.compared: list[bool] = []

        # A table outside `testpaths` must not go untested unseen.
        is_whole_run = config.args_source != config.ArgsSource.ARGS and here == root
        if typed_tables or is_whole_run:
            starts = {Path(os.path.abspath(here / it.split("::")[0])) for it in config.args}
            config.args += [str(it) for it in self.paths if starts.isdisjoint([it, *it.parents])]

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> TableFile | None:
        if file_path not in self.paths:
            return None
        file = TableFile.from_parent(parent, path=file_path, args=self.args, base=self.base)
        self.files.append(file)
        return file

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and "op_test_seed" in dict(report.user_properties):
            self.compared.append(not report.skipped or hasattr(report, "wasxfail"))

    def compared_nothing(self) -> bool:
        return bool(self.compared) and not any(self.compared)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        for file in self.files:
            file.close()
        if self.compared_nothing() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.compared_nothing():
            terminalreporter.line("error: nothing was compared: every row was skipped", red=True)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: object) -> object:
        """A table's rows run together, so they all go to one of pytest-xdist's processes."""
        from xdist.scheduler import LoadScopeScheduling  # type: ignore[import-untyped]

        names = {path.name for path in self.paths}

        class ByTable(LoadScopeScheduling):  # type: ignore[misc]
            def _split_scope(self, nodeid: str) -> str:
                file = nodeid.split("::")[0]
                return file if Path(file).name in names else nodeid

        return ByTable(config, log) if config.getoption("dist") == "load" else None


def find(pattern: str, folder: Path) -> list[Path]:
    exact = [pattern] if (folder / pattern).is_file() else []
    names = exact or sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    paths = [Path(os.path.abspath(folder / it)) for it in names if (folder / it).is_file()]
    if not paths:
        raise pytest.UsageError(f"expected a case table at {folder / pattern}, found none")
    return paths
