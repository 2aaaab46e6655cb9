"""Finds the widest MobileNet-like network that meets a latency and an SRAM budget.

Estimates rule out most widths in milliseconds, and Vela compiles those that are left, widest first.
The weights are made up, so confirm the trained model again. Needs `pip install "accelkit[vela]"`.
"""

import argparse
import sys
import warnings

import accelkit

# Each stage's expansion, channels, number of blocks and first stride.
STAGES = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 3, 2), (6, 96, 2, 1), (6, 160, 2, 2)]
WIDTHS = [percent / 100 for percent in range(200, 9, -5)]


def network(width: float, side: int = 96) -> accelkit.Graph:
    """Inverted residual blocks, with `width` times the channels of `STAGES`."""

    def scaled(channels: int) -> int:
        return max(8, 8 * round(channels * width / 8))

    graph = accelkit.Graph()
    x = graph.conv(graph.input([1, side, side, 3]), scaled(32), 3, stride=2, relu=True)
    for expansion, channels, blocks, first_stride in STAGES:
        for stride in [first_stride] + [1] * (blocks - 1):
            y = graph.conv(x, expansion * x.shape[3], relu=True) if expansion > 1 else x
            y = graph.conv(graph.depthwise(y, 3, stride=stride, relu=True), scaled(channels))
            x = graph.add(x, y) if expansion > 1 and x.shape == y.shape else y
    graph.softmax(graph.dense(graph.mean(graph.conv(x, scaled(640), relu=True)), 10))
    return graph


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accelerator", default="ethos-u55-128")
    parser.add_argument("--latency-ms", type=float, default=6)
    parser.add_argument("--sram-kib", type=int, default=256)
    args = parser.parse_args()
    sram = 1024 * args.sram_kib
    # A search expects to meet networks that are too large.
    warnings.simplefilter("ignore", accelkit.ToolWarning)

    for width in WIDTHS:
        graph = network(width)
        cost = accelkit.estimate(graph, accelerator=args.accelerator, arena_cache_size=sram)
        least_ms = 1e3 * cost.latency_s * cost.cycles_range[0] / cost.total_cycles
        if least_ms > args.latency_ms or cost.sram_range[0] > sram:
            continue
        fit = accelkit.fit(
            graph,
            sram=sram,
            latency=f"{args.latency_ms}ms",
            accelerator=args.accelerator,
            system_config=cost.system_config,
            memory_mode=cost.memory_mode,
            confirm=True,
        )
        best = fit.candidates[0]
        source = f"Vela {fit.vela_version}" if best.measured else "estimated"
        figures = f"{1e3 * best.latency_s:.2f} ms, {best.sram_bytes / 1024:.0f} KiB of SRAM"
        print(f"width {width:.2f}: {figures} ({source}): {'fits' if fit else 'over budget'}")
        if fit:
            return 0
    print("no width fits")
    return 1


if __name__ == "__main__":
    sys.exit(main())
