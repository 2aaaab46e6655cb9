"""Messages: a line of JSON, then the byte strings whose lengths it lists under `blobs`."""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any

Message = dict[str, Any]

_TAGS: dict[str, Callable[[Any], object]] = {
    "bool": bool,
    "str": str,
    "int": int,
    "float": float,
    "complex": lambda parts: complex(*map(float, parts)),
    "tuple": lambda items: tuple(map(decode, items)),
    "list": lambda items: list(map(decode, items)),
    "dict": lambda pairs: {decode(key): decode(value) for key, value in pairs},
}


class Refusal(Exception):
    """A failure with a code of its own, and the column at fault if there is one."""

    def __init__(self, reason: str, message: str, column: str | None = None) -> None:
        self.reason = reason
        self.message = message
        self.column = column


class Channel:
    """Standard input and output, which are taken away from all other code."""

    def __init__(self) -> None:
        self.reader = os.fdopen(os.dup(0), "rb")
        self.writer = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def requests(self) -> Iterator[Message]:
        for line in self.reader:
            request = json.loads(line)
            if "blobs" in request:
                request["blobs"] = [self.reader.read(size) for size in request["blobs"]]
            yield request

    def send(self, reply: Message) -> None:
        blobs = reply.get("blobs", [])
        head = json.dumps({**reply, "blobs": [len(blob) for blob in blobs]})
        self.writer.writelines([head.encode(), b"\n", *blobs])
        self.writer.flush()


def decode(tagged: Any) -> Any:
    """The value of a cell, which is `"none"` or `{tag: content}`."""
    if tagged == "none":
        return None
    [(tag, content)] = tagged.items()
    return _TAGS[tag](content)


def describe(error: BaseException) -> str:
    """The type of an exception and the first paragraph of its text, on one line."""
    paragraph = str(error).strip().split("\n\n")[0]
    return f"{type(error).__name__}: {' '.join(paragraph.split())[:500]}"
