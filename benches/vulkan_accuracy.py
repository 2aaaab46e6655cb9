#!/usr/bin/env python3
"""Score `vulkan-target classify` on devices that are not in the survey.

Two lists give each device's chip, apart from the survey and from our rules: Mesa's
include/pci_ids (Intel, and AMD's first two GCN generations) and a pci.ids file (NVIDIA and AMD).
The step from chip to architecture below is model-labelled. Devices whose ids are in the survey are
left out, and so are chips with no Vulkan driver. The tool never sees the chip's name: it gets the
ids with the product's name, and then the product's name alone, for those devices that have one.

The lists' names are not all as drivers report them, and many are shared by several architectures,
which no rule can place. So there are two figures for names: the target is held against the names of
one architecture, and the lower figure for all names is printed beside it. Quote both. The test
`names_as_drivers_report_them` scores drivers' own spellings. Exits with 1 if a target is missed.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import WORKSPACE, build, print_targets

AMD, INTEL, NVIDIA = 0x1002, 0x8086, 0x10DE
BRANDS = {AMD: "AMD", NVIDIA: "NVIDIA"}
SURVEY = WORKSPACE / os.environ.get("ACCELKIT_DATA", "../shared/data") / "vulkan-target/devices.tsv"

LEAST_RIGHT_WITH_IDS = 0.995
LEAST_RIGHT_BY_NAME = 0.85
MOST_WRONG_BY_NAME = 0.025

# How the names of each architecture's chips start.
CHIPS = {
    "fermi": r"gf1",
    "kepler": r"gk\d",
    "maxwell": r"gm\d",
    "pascal": r"gp1",
    "volta": r"gv1",
    "turing": r"tu1",
    "ampere": r"ga1",
    "ada": r"ad1",
    "hopper": r"gh1",
    "blackwell": r"gb\d",
    "gcn1": r"tahiti|pitcairn|(cape )?verde|oland|hainan|curacao|venus|mars|sun |jet |opal",
    "gcn2": r"bonaire|hawaii|kaveri|kabini|mullins|saturn|tobago|grenada",
    "gcn3": r"tonga|topaz|fiji|amethyst|wani|stoney",
    "gcn4": r"polaris|ellesmere|baffin|lexa",
    "gcn5": r"vega \d\d|raven|picasso|renoir|cezanne|lucienne|barcelo",
    "rdna1": r"navi ?1\d",
    "rdna2": r"navi ?2\d|vangogh|rembrandt|raphael|mendocino",
    "rdna3": r"navi ?3\d|phoenix",
    "rdna4": r"navi ?4\d",
    "cdna1": r"arcturus",
    "cdna2": r"aldebaran",
    "gen7": r"ivb|byt|hsw",
    "gen8": r"bdw|chv",
    "gen9": r"skl|bxt|kbl|glk|cfl",
    "gen11": r"icl|ehl",
    "xe-lp": r"tgl|rkl|adl|rpl|dg1|sg1",
    "xe-hpg": r"dg2|atsm",
    "xe-lpg": r"mtl_|arl_",
    "xe2": r"lnl|bmg",
    "xe3": r"ptl",
}
# A card's other PCI functions bear its chip's name too.
NOT_A_GPU = re.compile(r"audio|usb|ucsi|bridge|switch|hdmi|crypto", re.IGNORECASE)
MESA_LINE = re.compile(r'^CHIPSET\((0x\w+),\s*(\w+)(?:,\s*"[^"]*",\s*"([^"]*)")?', re.MULTILINE)


@dataclass(frozen=True)
class Board:
    vendor: int
    device: int
    chip: str
    product: str

    def architecture(self) -> str | None:
        found = (name for name, chips in CHIPS.items() if re.match(chips, self.chip.lower()))
        return next(found, None)


def mesa_boards(folder: Path) -> Iterator[Board]:
    for driver, vendor in [("iris", INTEL), ("crocus", INTEL), ("radeonsi", AMD)]:
        for device, chip, product in MESA_LINE.findall(
            (folder / f"{driver}_pci_ids.h").read_text()
        ):
            yield Board(vendor, int(device, 16), chip, product)


def pci_boards(file: Path) -> Iterator[Board]:
    vendor = 0
    for line in file.read_text(encoding="utf-8").splitlines():
        if re.match(r"[0-9a-f]{4} ", line):
            vendor = int(line[:4], 16)
        entry = re.match(r"\t([0-9a-f]{4})  ([^[]*)(?:\[(.*)\])?", line)
        if entry and vendor in BRANDS and not NOT_A_GPU.search(line):
            product = f"{BRANDS[vendor]} {entry[3]}" if entry[3] else ""
            yield Board(vendor, int(entry[1], 16), entry[2], product)


def unsurveyed(boards: list[Board]) -> list[Board]:
    rows = [line.split(b"\t") for line in SURVEY.read_bytes().split(b"\n")[1:] if line]
    surveyed = {(int(row[0], 16), int(row[1], 16)) for row in rows}
    by_ids = {(board.vendor, board.device): board for board in boards if board.architecture()}
    return [board for ids, board in by_ids.items() if ids not in surveyed]


def score(tool: Path, boards: list[Board], with_ids: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for board in boards:
        command = [str(tool), "classify", "--name", board.product]
        if with_ids:
            command += ["--vendor-id", hex(board.vendor), "--device-id", hex(board.device)]
        found = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
        if found == board.architecture():
            counts["right"] += 1
        else:
            counts["unknown" if found == "unknown" else "wrong"] += 1
            print(f"{command[3:]}: {found}, not {board.architecture()}", file=sys.stderr)
    return counts


def telling(boards: list[Board], known: list[Board]) -> list[Board]:
    """Those whose name the lists give to one architecture only, unlike `Intel(R) HD Graphics`."""
    meanings = {(board.product, board.architecture()) for board in known}
    counts = Counter(product for product, architecture in meanings if architecture)
    return [board for board in boards if counts[board.product] == 1]


def describe(label: str, counts: Counter[str]) -> str:
    shares = (f"{counts[it] / counts.total():.1%} {it}" for it in ["right", "wrong", "unknown"])
    return f"{label}, {counts.total()} devices: {', '.join(shares)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesa", type=Path, help="the folder include/pci_ids of Mesa's source")
    parser.add_argument("pci_ids", type=Path, help="such as /usr/share/misc/pci.ids")
    arguments = parser.parse_args()

    tool = build("accelkit", "vulkan-target")
    known = [*mesa_boards(arguments.mesa), *pci_boards(arguments.pci_ids)]
    boards = unsurveyed(known)
    named = [board for board in boards if board.product]
    both = score(tool, boards, with_ids=True)
    name = score(tool, telling(named, known), with_ids=False)
    print(describe("all names, alone (no target)", score(tool, named, with_ids=False)))
    names_are_good = (
        name["right"] >= LEAST_RIGHT_BY_NAME * name.total()
        and name["wrong"] <= MOST_WRONG_BY_NAME * name.total()
    )
    results = [
        (both["right"] >= LEAST_RIGHT_WITH_IDS * both.total(), describe("ids and name", both)),
        (names_are_good, describe("names of one architecture, alone", name)),
    ]
    return 0 if print_targets(results) else 1


if __name__ == "__main__":
    sys.exit(main())
