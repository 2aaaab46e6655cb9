"""A graph that is built in Python."""

import csv
import runpy
import subprocess
import sys
import threading

import numpy
import pytest

import accelkit

pytestmark = pytest.mark.filterwarnings("ignore::accelkit.ToolWarning")
U85 = {"accelerator": "ethos-u85-256"}


def every_operator(dtype):
    g = accelkit.Graph()
    x = g.conv(g.input([1, 32, 24, 3], dtype), numpy.int64(16), (3, 5), stride=(2, 1), relu=True)
    x = g.depthwise(g.pad(x, [(0, 0), (1, 1), (2, 2), (0, 0)]), (3, 5), padding="valid")
    y = g.conv(x, 16, 3, dilation=(2, 1), groups=2)
    x = g.mul(g.sub(g.add(x, y, relu=True), g.constant([16], dtype)), g.activation(y, "sigmoid"))
    x = g.concat([g.pool(x, "max", (2, 3)), g.pool(y, "average", (2, 3))])
    x = g.resize(g.resize(g.transposed_conv(x, 8, 2), 32), 64, bilinear=True)
    x = g.depthwise(g.conv(x, 1), stride=2, multiplier=8)
    for kind in ["relu", "leaky_relu", "tanh"] + ["hard_swish"] * (dtype == "int8"):
        x = g.activation(x, kind)
    rows = g.reshape(g.transpose(x, [0, 2, 1, 3]), [1, 64, 128])
    scores = g.softmax(g.matmul(rows, rows, transpose_b=True), name="scores")
    g.output(scores, g.dense(g.mean(x), 10, relu=True, name="head"))
    return g


def compiled_by_vela(scripts, folder, graph, cost):
    (folder / "m.tflite").write_bytes(graph.to_tflite())
    setup = [f"--accelerator-config={cost.accelerator}", "--config=Arm/vela.ini"]
    setup += [f"--system-config={cost.system_config}", f"--memory-mode={cost.memory_mode}"]
    command = [scripts / "vela", folder / "m.tflite", f"--output-dir={folder}", *setup]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    [summary] = folder.glob("m_summary_*.csv")
    return printed, next(csv.DictReader(summary.read_text().splitlines()))


@pytest.fixture
def example(checkout):
    return checkout / "crates/accelkit-python/examples/widest.py"


def test_shapes_and_work_are_those_of_the_arithmetic():
    g = accelkit.Graph()
    stem = g.conv(g.input([1, 33, 20, 3]), 16, 3, stride=2, name="stem")
    assert g.pool(stem, "max", 3).shape == (1, 5, 3, 16)
    layer = accelkit.estimate(g, **U85)[stem.name]
    assert (layer.output_shape, layer.macs) == ([1, 17, 10, 16], 17 * 10 * 16 * 3 * 3 * 3)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_its_file_is_the_same_network_and_vela_takes_it(scripts, tmp_path, dtype):
    graph = every_operator(dtype)
    built, read = accelkit.estimate(graph, **U85), accelkit.estimate(graph.to_tflite(), **U85)

    def described(cost):
        return [(it.name, it.op, it.output_shape, it.macs, it.on_cpu) for it in cost.layers]

    assert described(read) == described(built)
    assert read.total_cycles == pytest.approx(built.total_cycles, rel=0.02)
    printed, summary = compiled_by_vela(scripts, tmp_path, graph, built)
    assert "CPU operators = 0" in printed
    assert built.cycles_range[0] <= float(summary["cycles_total"]) <= built.cycles_range[1]


def test_advice_names_a_graphs_layers():
    g = accelkit.Graph()
    g.conv(g.conv(g.input([1, 32, 32, 64]), 65, 3), 64, 3)
    advice = accelkit.advise(g, accelerator="ethos-u55-128").advice
    assert any(it.code == "channels" and 0 in it.layers and it.saves_cycles > 0 for it in advice)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g, x: g.conv(x, 8, 9, padding="valid", name="wide"), "a kernel that fits.*wide"),
        (lambda g, x: g.conv(x, 8, stride=0), "stride"),
        (lambda g, x: g.conv(x, 8, -1), "conv_0.*-1"),
        (lambda g, x: g.conv(x, 8, (1, 2, 3)), "height and width"),
        (lambda g, x: g.conv(x, -8), "sizes"),
        (lambda g, x: g.conv(x, 8, padding="full"), "same, valid"),
        (lambda g, x: g.add(x, g.input([1, 3, 3, 3])), "ADD"),
        (lambda g, x: g.add(x, accelkit.Graph().input(x.shape)), "tensors of this graph"),
        (lambda g, x: g.concat([]), "CONCATENATION"),
        (lambda g, x: g.mean(x, [7]), "MEAN"),
        (lambda g, x: g.input([1], "float32"), "int8 or int16"),
        (lambda g, x: accelkit.estimate(g), "an operator, found none"),
    ],
)
def test_a_mistake_is_named_and_adds_nothing(mistake, message):
    graph = accelkit.Graph()
    with pytest.raises(accelkit.Error, match=message):
        mistake(graph, graph.input([1, 8, 8, 4]))
    assert len(graph) == 0


def test_weights_past_the_limit_are_refused():
    graph = accelkit.Graph()
    graph.dense(graph.input([1, 2**16]), 2**15)
    with pytest.raises(accelkit.Error, match="at most 1073741824 bytes of weights"):
        graph.to_tflite()


@pytest.mark.parametrize("job", ["estimate", "advise", "fit", "assert_close"])
def test_other_threads_run_meanwhile(example, job):
    """No thread is made to yield here, so this one can wake only if the call lets go of the GIL."""
    graph, values = runpy.run_path(str(example))["network"](0.5), numpy.ones(1 << 18)
    call = {
        "estimate": lambda: accelkit.estimate(graph),
        "advise": lambda: accelkit.advise(graph),
        "fit": lambda: accelkit.fit(graph, confirm=False, **U85),
        "assert_close": lambda: accelkit.assert_close(values, values),
    }[job]
    call()
    seen, calls = [], [0]

    def work():
        while not seen and calls[0] < 200:
            call()
            calls[0] += 1

    usual, thread = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        seen.append(calls[0])
        thread.join()
    finally:
        sys.setswitchinterval(usual)
    assert seen[0] < 200


def test_vela_agrees_with_the_examples_winner(example, scripts, tmp_path):
    command = [sys.executable, example, "--latency-ms=4", "--sram-kib=512"]
    last = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[
        -1
    ]
    assert last.endswith("(Vela 5.2.0): fits")
    width, network = float(last.split()[1].rstrip(":")), runpy.run_path(str(example))["network"]

    def by_vela(graph):
        cost = accelkit.estimate(graph, accelerator="ethos-u55-128")
        return compiled_by_vela(scripts, tmp_path, graph, cost)[1]

    winner, wider = by_vela(network(width)), by_vela(network(width + 0.05))
    assert float(winner["inference_time"]) <= 0.004 < float(wider["inference_time"])
    assert float(winner["sram_memory_used"]) <= 512
