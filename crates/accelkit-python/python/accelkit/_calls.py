"""What every call of the native part returns."""

import json
import warnings
from typing import Any, NamedTuple


class ToolWarning(UserWarning):
    """What the tool would print as a warning or a note."""


class Reports(NamedTuple):
    document: dict[str, Any]
    text: str
    svg: str
    warnings: list[str]


def reports(answer: tuple[tuple[str, str, str | None], list[str]]) -> Reports:
    """Reads `answer`, and issues its warnings on the line that called the public function."""
    (document, text, svg), remarks = answer
    for remark in remarks:
        warnings.warn(remark, ToolWarning, stacklevel=3)
    return Reports(json.loads(document), text.rstrip("\n"), svg or "", remarks)
