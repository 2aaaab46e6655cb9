"""The pytest plug-in: a case table as a file of tests."""

from __future__ import annotations

import hashlib
import shlex
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from accelkit import _native
from accelkit._calls import ToolWarning

if TYPE_CHECKING:
    from accelkit._native import Case


def printable(text: str) -> str:
    """A table's text, with nothing in it that a terminal or a CI runner would act on."""
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in text)


class Batch:
    """Rows that share workers. They run in the background, and each test waits for its own."""

    def __init__(self, run: _native.Run, told: list[str]) -> None:
        self.run, self.told = run, told
        self.ended: dict[str, Case] = {}
        self.error = ""

    def outcome(self, place: str) -> Case | None:
        """A row has none if it is for another SoC."""
        try:
            while place not in self.ended and (news := self.run.wait()) is not None:
                if not isinstance(news, str):
                    self.ended[news["place"]] = news
                elif news not in self.told:
                    warnings.warn(news, ToolWarning, stacklevel=1)
        except _native.Error as error:
            self.error = str(error)
        if place not in self.ended and self.error:
            pytest.fail(self.error, pytrace=False)
        return self.ended.get(place)


class TableFile(pytest.File):
    def __init__(self, *, args: list[str], base: Path, **rest: Any) -> None:
        super().__init__(**rest)
        self.args, self.base = [*args, "-i", str(self.path)], base
        self.batches: dict[str, Batch] = {}

    def collect(self) -> Iterator[Row]:
        try:
            self.table = _native.Table(self.args, self.base)
            cases, self.told = self.table.rows()
        except _native.Error as error:
            raise self.CollectError(str(error)) from None
        for warning in self.told:
            self.warn(ToolWarning(warning))
        seen: Counter[str] = Counter()
        for case in cases:
            seen[name := printable(case["name"])] += 1
            name += f"[{seen[name]}]" if seen[name] > 1 else ""
            yield Row.from_parent(self, name=name, case=case)

    def outcome(self, case: Case) -> Case | None:
        if case["name"] not in self.batches:
            # A known failure is not worth shrinking, so marked rows are a batch of their own.
            is_marked = bool(case["known_failure"])
            rows = (it for it in self.session.items if isinstance(it, Row) and it.parent is self)
            alike = (it.case["name"] for it in rows if bool(it.case["known_failure"]) == is_marked)
            names = [it for it in dict.fromkeys([case["name"], *alike]) if it not in self.batches]
            run = self.table.start(names, case["seed"], None if is_marked else self.reproducers())
            self.batches |= dict.fromkeys(names, Batch(run, self.told))
        return self.batches[case["name"]].outcome(case["place"])

    def reproducers(self) -> Path:
        """A folder for this table alone, in which pytest collects nothing."""
        digest = hashlib.sha256(bytes(self.path)).hexdigest()[:8]
        cache = getattr(self.config, "cache", None)
        folder = cache.mkdir("op-test") if cache else tempfile.mkdtemp(prefix="op-test-")
        return Path(folder, f"{self.path.stem}-{digest}")

    def close(self) -> None:
        for batch in set(self.batches.values()):
            batch.run.close()


class Row(pytest.Item):
    parent: TableFile

    def __init__(self, *, case: Case, **rest: Any) -> None:
        super().__init__(**rest)
        self.case = case
        self.user_properties.append(("op_test_seed", case["seed"]))

    def runtest(self) -> None:
        outcome = self.parent.outcome(self.case)
        if outcome is None:
            self.skip("the row is for another SoC")
            return
        self.add_report_section("call", "stdout", outcome["printed"])
        if outcome["status"] == "SKIP":
            self.skip(printable("; ".join(outcome["reasons"])))
        elif outcome["status"] == "XFAIL":
            pytest.xfail(printable(outcome["known_failure"] or ""))
        elif outcome["status"] != "PASS":
            pytest.fail(self.failure(outcome), pytrace=False)

    def skip(self, reason: str) -> None:
        # The report then names the row's line, and not this one.
        raise pytest.skip.Exception(reason, _use_item_location=True)

    def failure(self, outcome: Case) -> str:
        chosen = [f"--testcase={outcome['name']}", f"--seed={outcome['seed']}"]
        lines = [*outcome["reasons"], f"row: {outcome['place']}"]
        if outcome["reproducer"]:
            lines.append(f"reproducer: {outcome['reproducer']}")
        again = shlex.join(["op-test", "shrink", *self.parent.args, *chosen])
        return "\n".join(map(printable, [*lines, f"again: {again}"]))

    def reportinfo(self) -> tuple[Path, int, str]:
        line = self.case["place"].rpartition(":")[2]
        return self.path, int(line) - 1 if line.isdigit() else 0, self.name
