"""Users' hooks. A plugin is a Python file with dicts from `api_name` to a function."""

import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .wire import Refusal, describe

_KINDS = ("golden", "inputs", "tolerance", "compare", "shapes")


class Plugins:
    def __init__(self, paths: list[str]) -> None:
        """Runs each file, and the `.py` files of each folder. A later hook replaces an earlier."""
        self.hooks: dict[str, dict[str, Callable[..., Any]]] = {kind: {} for kind in _KINDS}
        for path in map(Path, paths):
            files = sorted(path.glob("*.py")) if path.is_dir() else [path]
            if not files:
                raise Refusal("PLUGIN_FAILURE", f"{path}: expected .py files, found none")
            for file in files:
                try:
                    names = runpy.run_path(str(file))
                    for kind in _KINDS:
                        self.hooks[kind].update(names.get(kind.upper(), {}))
                except Exception as error:
                    raise Refusal("PLUGIN_FAILURE", f"{file}: {describe(error)}") from error

    def has_any(self) -> bool:
        return any(self.hooks.values())

    def has(self, kind: str, api: str) -> bool:
        return api in self.hooks[kind]

    def call(self, kind: str, api: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        try:
            return self.hooks[kind][api](*arguments, **keywords)
        except Exception as error:
            raise Refusal("PLUGIN_FAILURE", f"the {kind} hook: {describe(error)}") from error

    def judge(self, api: str, outputs: list[Any], goldens: list[Any]) -> str | None:
        """The cause of a failure, if the compare hook finds one. It returns a bool, or that."""
        outputs = [it.detach().cpu() if hasattr(it, "detach") else it for it in outputs]
        answer = self.call("compare", api, [outputs, goldens], {})
        if isinstance(answer, str):
            return answer
        # A pair such as `(False, "why")` is true to Python.
        has_passed = (answer.item() if hasattr(answer, "item") else answer) is True
        return None if has_passed else f"the compare hook returned {answer}"
