"""conv-cost against Vela: on the data folder's figures, and on models composed from a seed."""

import csv
import io
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agreement import Limits, Panel, Series

from . import networks, runs, vela

U55_LIMITS = Limits(median=0.02, within_a_tenth=0.85)
U85_LIMITS = Limits(median=0.06, within_a_tenth=0.65)
NETWORK_LIMITS = Limits(median=0.05, ninetieth=0.15)
CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
LAST_INPUT_COLUMN = "weight_entropy_bits"
# How many models of each family a round has, and on how many accelerators each is compiled.
ROUND = {"single": 4, "operator": 4} | {family.__name__: 1 for family in networks.NETWORKS}
SETUPS_PER_MODEL = 4
# The layers that are also reported apart, by operator and by whether the NPU is a U85.
WEAK_LAYERS = {
    ("DEPTHWISE_CONV_2D", True): "Depthwise layers on U85",
    ("SOFTMAX", False): "Softmax on U55 and U65",
    ("SOFTMAX", True): "Softmax on U85",
}


@dataclass
class Results:
    """The series from one source of cases."""

    u55: Series
    u85: Series
    other: Series
    cycles: Series
    sram: Series
    constants: Series
    # Parts of the above in which the model is at its weakest, by title.
    weak: dict[str, Series] = field(default_factory=dict, kw_only=True)

    @staticmethod
    def named(name: str) -> "Results":
        limits = [U55_LIMITS, U85_LIMITS, Limits(), NETWORK_LIMITS, NETWORK_LIMITS, Limits()]
        return Results(*(Series(name, limit) for limit in limits))

    def add_layer(self, accelerator: str, op: str, reference: float, estimate: float) -> None:
        convolutions = self.u85 if "u85" in accelerator else self.u55
        (convolutions if op in CONVOLUTIONS else self.other).add(reference, estimate)
        if title := WEAK_LAYERS.get((op, "u85" in accelerator)):
            self.add_weak(title, reference, estimate)

    def add_weak(self, title: str, reference: float, estimate: float) -> None:
        self.weak.setdefault(title, Series(self.cycles.name)).add(reference, estimate)

    def add_network(self, summary: dict[str, str], estimate: dict[str, Any]) -> None:
        """`summary` has the columns of Vela's summary, where memory is in KiB."""
        self.cycles.add(float(summary["cycles_total"]), estimate["total_cycles"])
        self.sram.add(1024 * float(summary["sram_memory_used"]), estimate["sram_bytes"])
        # Constants in DRAM are not reported apart from the feature maps there.
        if flash := sum(float(summary[f"{at}_chip_flash_memory_used"]) for at in ("on", "off")):
            self.constants.add(1024 * flash, estimate["flash_bytes"])


def panels(sources: list[Results]) -> list[Panel]:
    cycles, size = "Vela 5.2.0, cycles", "Vela 5.2.0, bytes"
    return [
        Panel("U55 and U65 convolutions", cycles, [source.u55 for source in sources]),
        Panel("U85 convolutions", cycles, [source.u85 for source in sources]),
        Panel("Other Ethos-U operators", cycles, [source.other for source in sources]),
        Panel("Ethos-U networks, cycles", cycles, [source.cycles for source in sources]),
        Panel("Ethos-U networks, SRAM", size, [source.sram for source in sources]),
        Panel("Ethos-U networks, constants", size, [source.constants for source in sources]),
    ]


def weak_panels(sources: list[Results]) -> list[Panel]:
    titles = sorted({title for source in sources for title in source.weak})
    return [
        Panel(title, "Vela 5.2.0", [it.weak[title] for it in sources if title in it.weak])
        for title in titles
    ]


def estimate_table(tool: Path, rows: vela.Table) -> vela.Table:
    """The tool is shown only the input columns."""
    names = list(rows[0])
    text = io.StringIO()
    inputs = names[: names.index(LAST_INPUT_COLUMN) + 1]
    writer = csv.DictWriter(text, inputs, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    command = [str(tool), "batch", "-"]
    done = subprocess.run(
        command, input=text.getvalue(), check=True, capture_output=True, text=True
    )
    return vela.rows(done.stdout)


def on_data(tool: Path, data: Path) -> list[Results]:
    """The runs with Vela's defaults, and those with an arena size or `Size`."""
    usual, tight = Results.named("data folder"), Results.named("data folder, tight")
    folder = data / "conv-cost-ethos-u"
    tables = {"single": usual, "chain": usual, "real": usual, "real-tight": tight}
    for name, results in tables.items():
        rows = vela.rows((folder / f"{name}.csv").read_text())
        for row, estimated in zip(rows, estimate_table(tool, rows), strict=True):
            cycles = float(row["op_cycles"]), float(estimated["estimated_cycles"] or 0)
            results.add_layer(row["accelerator"], row["op"], *cycles)

    files = [*folder.glob("models/*.tflite"), *data.glob("npu-config/models/*.tflite")]
    models = {file.stem: file for file in files}
    for row in vela.rows((folder / "networks.csv").read_text()):
        if row["model"] in models:
            names = row["accelerator"], row["system_config"], row["memory_mode"]
            setup = vela.Setup(*names, row["optimise"], int(row["arena"]) if row["arena"] else None)
            results = usual if setup == vela.Setup(*names) else tight
            results.add_network(row, runs.estimate(tool, models[row["model"]], setup))
    return [usual, tight]


def on_new_models(tool: Path, seed: str, rounds: int) -> list[Results]:
    """Every model with Vela's defaults, and each run of a network again with less SRAM."""
    usual, tight = Results.named("new models"), Results.named("new models, tight")
    rng, failures = random.Random(seed), 0
    families = [family for family, count in ROUND.items() for _ in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.tflite")
        for number, family in enumerate(families * rounds):
            model.write_bytes(networks.model(family, f"{seed} {number}"))
            is_network = networks.FAMILIES[family] in networks.NETWORKS
            for accelerator in rng.sample(vela.ACCELERATORS, SETUPS_PER_MODEL):
                setup = vela.Setup.draw(accelerator, rng)
                try:
                    report = add_run(usual, tool, model, setup, is_network)
                    if is_network:
                        setup = setup.tightened(report.sram_bytes(), rng)
                        add_run(tight, tool, model, setup, is_network)
                except vela.CacheOverflow:
                    failures += 1
    print(f"Runs left out because Vela overflowed its cache: {failures}", file=sys.stderr)
    return [usual, tight]


def add_run(
    results: Results, tool: Path, model: Path, setup: vela.Setup, is_network: bool
) -> vela.Report:
    report, estimate = vela.report(model, setup.arguments()), runs.estimate(tool, model, setup)
    cycles = report.cycles_by_operator()
    for layer in estimate["layers"]:
        pair = cycles[layer["index"]], layer["cycles"] or 0
        results.add_layer(setup.accelerator, layer["op"], *pair)
    if is_network:
        results.add_network(report.summary, estimate)
        if setup.memory_mode.startswith("Dedicated"):
            sizes = report.sram_bytes(), estimate["sram_bytes"]
            results.add_weak("SRAM in a dedicated cache", *sizes)
    return report
