from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias, TypedDict, final, type_check_only

from accelkit._compare import View

__all__ = ["Error", "Run", "Table", "compare", "Builder", "advise", "estimate", "fit", "VERSION"]

# A result as JSON, text and SVG, and its warnings.
_Answer: TypeAlias = tuple[tuple[str, str, str | None], list[str]]
_Model: TypeAlias = Builder | bytes | str
_Keywords: TypeAlias = Mapping[str, object]

VERSION: str

class Error(ValueError): ...

def estimate(model: _Model, setup: _Keywords) -> _Answer: ...
def fit(model: _Model, setup: _Keywords, search: _Keywords) -> _Answer: ...
def advise(model: _Model, setup: _Keywords) -> _Answer: ...
def compare(actual: View, golden: View, reference: View | None, keywords: _Keywords) -> _Answer: ...

@final
class Builder:
    def __new__(cls) -> Builder: ...
    def __len__(self) -> int: ...
    def tensor(
        self, name: str, shape: Sequence[int], dtype: str, is_constant: bool
    ) -> tuple[int, list[int]]: ...
    def add(
        self, name: str, op: str, inputs: Sequence[int], channels: int | None, relu: bool
    ) -> tuple[int, list[int]]: ...
    def output(self, tensor: int) -> None: ...
    def to_tflite(self) -> bytes: ...

@type_check_only
class Case(TypedDict):
    name: str
    place: str
    status: str
    known_failure: str | None
    seed: int
    reasons: list[str]
    reproducer: Path | None
    printed: str

@final
class Table:
    def __new__(cls, args: Sequence[str], base: Path) -> Table: ...
    def rows(self) -> tuple[list[Case], list[str]]: ...
    def start(self, names: Sequence[str], seed: int, reproducers: Path | None) -> Run: ...

@final
class Run:
    def wait(self) -> Case | str | None: ...
    def close(self) -> None: ...
