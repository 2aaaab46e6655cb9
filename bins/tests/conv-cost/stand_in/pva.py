"""A stand-in for the Poplar SDK's `pva` module, with only the names that the exporter uses.

Its reports are conv-profile/1 files. It lists only the programs that have no parent, and gives
`vars` only to programs that have some.
"""

import json
from pathlib import Path
from types import SimpleNamespace as Object


def openReport(path: str) -> Object:
    profile = json.loads(Path(path).read_text(encoding="utf-8"))
    listed = {program["id"]: program for program in profile["programs"]}

    def program(key: int) -> Object:
        fields = listed[key]
        made = Object(_id=key, name=fields["name"], type=Object(name=fields["type"]))
        made.children = [program(child) for child in fields["children"]]
        if fields["vars"]:
            made.vars = [Object(**variable) for variable in fields["vars"]]
        return made

    children = {child for fields in listed.values() for child in fields["children"]}
    steps = (
        Object(program=program(step["program"]), cyclesByTile=tuple(step["cyclesByTile"]))
        for step in profile["steps"]
    )
    return Object(
        compilation=Object(
            target=Object(numTiles=profile["tiles"]),
            programs=[program(key) for key in listed if key not in children],
        ),
        execution=Object(steps=steps),
    )
