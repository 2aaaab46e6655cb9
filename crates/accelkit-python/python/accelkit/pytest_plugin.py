"""The options of the pytest plug-in. The rest is loaded only if they name a table."""

import pytest


def pytest_addoption(parser: "pytest.Parser") -> None:
    tables = "op-test case tables, each row of which is a test"
    arguments = "the options of `op-test e2e` for those tables"
    group = parser.getgroup("accelkit")
    group.addoption("--op-test", action="append", metavar="GLOB", help=tables)
    group.addoption("--op-test-args", metavar="ARGS", help=arguments)
    parser.addini("op_test_tables", tables, type="args")
    parser.addini("op_test_args", arguments, type="args")


def pytest_configure(config: "pytest.Config") -> None:
    if config.getoption("op_test") or config.getini("op_test_tables"):
        from accelkit._tables import Tables

        config.pluginmanager.register(Tables(config), "accelkit-tables")
    elif config.getoption("op_test_args") is not None:
        raise pytest.UsageError("--op-test-args needs a table: give --op-test")
