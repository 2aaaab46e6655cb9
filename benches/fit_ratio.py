#!/usr/bin/env python3
"""Time `npu-config fit --estimate` over all accelerators against one run of Vela on the same model.

Both are whole processes, and the times are medians of CPU time. The models are one of each seeded
family, two deep stacks of thin layers, and any files given. The budget is three quarters of the
SRAM that Vela takes, so the search has tight arenas to schedule, and DRAM is offered, so that no
setup is left out. Needs Vela. Exits with 1 if the target is missed.
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from ethos_u import networks, tflite, vela
from ethos_u.layers import Network
from timing import build, print_targets, run

MOST_SHARE = 0.2
REPEATS = 5


def thin(layers: int) -> bytes:
    """The worst case for the search: with few weights and tiny maps, Vela is at its quickest."""
    net = Network(random.Random(layers))
    tensor = net.map(1, 4, 4, 16)
    for _ in range(layers // 2):
        tensor = net.conv(net.conv(tensor, None, 3), 16)
    return tflite.write(net.operators)


def compare(tool: Path, model: Path, folder: str) -> tuple[bool, str]:
    setup = vela.Setup("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram").arguments()
    sram = vela.report(model, setup).sram_bytes() * 3 // 4
    times = [
        (
            run(tool, "fit", model, f"--sram={sram}", "--dram=1024M", "--estimate").seconds,
            run("vela", model, *setup, f"--output-dir={folder}").seconds,
        )
        for _ in range(REPEATS)
    ]
    ours, peer = (median(column) for column in zip(*times, strict=True))
    return (
        ours / peer < MOST_SHARE,
        f"{model.name}: {1e3 * ours:.0f} ms, Vela {1e3 * peer:.0f} ms: {ours / peer:.3f}x the time "
        f"(target: under {MOST_SHARE})",
    )


def main() -> int:
    tool = build("accelkit", "npu-config")
    with tempfile.TemporaryDirectory() as folder:
        models = [Path(name) for name in sys.argv[1:]]
        for family in networks.NETWORKS:
            models.append(Path(folder, f"{family.__name__}.tflite"))
            models[-1].write_bytes(networks.model(family.__name__, "timed"))
        for layers in (100, 400):
            models.append(Path(folder, f"thin-{layers}.tflite"))
            models[-1].write_bytes(thin(layers))
        results = [compare(tool, model, folder) for model in models]
    return int(not print_targets(results))


if __name__ == "__main__":
    sys.exit(main())
