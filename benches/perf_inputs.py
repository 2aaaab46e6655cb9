"""Inputs of realistic size for `perf_ratios.py`. Each is the same on every run."""

import csv
import gzip
import random
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

GROUPS = ["DEVICE FW", "DEVICE KERNEL", "DEVICE BRISC KERNEL"]
KERNEL_RATE = "AVG DEVICE KERNEL SAMPLES/S"

Cells = Callable[[int, random.Random, float], dict[str, str]]


def write_shards(folder: Path, count: int) -> list[str]:
    """Writes device shards of 23 columns that meet their targets, and returns their names."""
    rng = random.Random(1)
    folder.mkdir()
    names = []
    for index in range(count):
        cells = device_cells(index, rng)
        names.append(f"device_perf_{cells['Model']}_{cells['Setting']}_2026_03_14.csv")
        text = ", ".join(cells) + "\n" + ", ".join(cells.values())
        (folder / names[-1]).write_text(text, encoding="utf-8")
    return sorted(names)


def device_cells(index: int, rng: random.Random, scale: float = 1) -> dict[str, str]:
    batch = 2 ** rng.randrange(6)
    cells = {"Model": f"model_{index}", "Setting": f"batch{batch}", "Batch": str(batch)}
    for group in GROUPS:
        cells |= group_cells(group, batch, round(scale * rng.randrange(1_000_000, 50_000_000)))
    return cells


def time_cells(index: int, rng: random.Random, scale: float) -> dict[str, str]:
    """One value and its limit: short rows cost the most memory for each byte of input."""
    seconds = rng.uniform(0.01, 2) * scale
    return {
        "Model": f"model_{index}",
        "Setting": "base",
        "Batch": "8",
        "Inference Time (sec)": f"{seconds:.4f}",
        "Expected Inference Time (sec)": f"{seconds:.4f}",
    }


def write_report(path: Path, models: int, cells: Cells, drift: float) -> None:
    """Writes a report whose times are each up to `drift` of themselves above the usual ones."""
    rng, noise = random.Random(1), random.Random(2)
    with path.open("w", encoding="utf-8") as file:
        for index in range(models):
            row = cells(index, rng, 1 + drift * noise.random())
            if index == 0:
                print(*row, sep=", ", file=file)
            print(", ".join(row.values()), file=file)


def group_cells(group: str, batch: int, mean: int) -> dict[str, str]:
    least, most = round(mean * 0.99), round(mean * 1.01)
    cells = {}
    for statistic, nanoseconds in [("AVG", mean), ("MIN", most), ("MAX", least)]:
        name, rate = f"{statistic} {group} SAMPLES/S", batch * 1e9 / nanoseconds
        cells[name] = f"{rate:.4f}"
        if name == KERNEL_RATE:
            cells[f"Lower Threshold {name}"] = f"{rate * 0.97:.4f}"
            cells[f"Upper Threshold {name}"] = f"{rate * 1.03:.4f}"
    for statistic, nanoseconds in [("AVG", mean), ("MIN", least), ("MAX", most)]:
        cells[f"{statistic} {group} DURATION [ns]"] = str(nanoseconds)
    return cells


def write_ops(path: Path, sample: Path, size: int, quoted: bool) -> None:
    """Repeats the rows of a real profiler file up to `size` bytes.

    If `quoted`, ATTRIBUTES is written as newer profilers do: with commas and doubled quotes.
    """
    with sample.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    attributes = header.index("ATTRIBUTES")
    for row in rows if quoted else []:
        row[attributes] = row[attributes].replace("'", '"').replace(";", ",")
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    body = path.read_bytes().split(b"\n", 1)[1]
    with path.open("ab") as file:
        file.writelines(islice(cycle([body]), size // len(body) - 1))


def write_history(path: Path, poplibs: Path, copies: int) -> None:
    """Writes the cycle counts of PopLibs' history as series,commit,value, `copies` times over."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["series", "commit", "value"])
        for copy in range(copies):
            with gzip.open(poplibs, "rt", newline="", encoding="utf-8") as source:
                for row in csv.DictReader(source):
                    name = f"{row['target']}/{row['config']}/{row['benchmark']}/{copy}"
                    writer.writerow([name, row["commit"], row["cycles"]])
