"""`estimate`, `fit` and `advise` give what the tools give."""

import subprocess
from datetime import timedelta
from xml.etree import ElementTree

import pytest

import accelkit

pytestmark = pytest.mark.filterwarnings("ignore::accelkit.ToolWarning")
U55 = {"accelerator": "ethos-u55-128"}
SETUPS = [
    {},
    U55,
    {"accelerator": "ethos-u65-256", "memory_mode": "Shared_Sram", "arena_cache_size": "40K"},
    {"accelerator": "ethos-u85-256", "optimise": "Size", "config": "Arm/vela.ini"},
    {"board": "himax-we2"},
]


def options(keywords):
    names = {"accelerator": "accelerator_config"}
    return [f"--{names.get(key, key).replace('_', '-')}={it}" for key, it in keywords.items()]


@pytest.mark.parametrize("setup", SETUPS, ids=str)
@pytest.mark.parametrize(
    ("function", "command"),
    [(accelkit.estimate, ["conv-cost", "model"]), (accelkit.advise, ["npu-config", "advise"])],
)
def test_the_answer_and_its_warnings_are_the_tools(tool, classifier, function, command, setup):
    result = function(classifier, **setup)
    assert (result.to_dict(), result.warnings) == tool(*command, classifier, *options(setup))


@pytest.mark.parametrize(
    ("keywords", "flags", "fits"),
    [
        ({"sram": "56K", **U55}, {}, True),
        ({"sram": 57344, "flash": "2M", "dram": "1M"}, {"confirm": False}, True),
        ({"sram": "4K", **U55}, {"confirm": False}, False),
        # One operator stays on the CPU, for an unknown time.
        ({"latency": "5ms", **U55}, {"confirm": False}, False),
        ({"latency": "5ms", "cpu_time": "1ms", "board": "himax-we2"}, {"confirm": True}, True),
    ],
)
def test_fit_gives_the_tools_verdict(tool, classifier, keywords, flags, fits):
    fit = accelkit.fit(classifier, **keywords, **flags)
    flags = ["--confirm" if it else "--estimate" for it in flags.values()]
    expected = tool("npu-config", "fit", classifier, *options(keywords), *flags)
    assert (fit.to_dict(), fit.warnings) == expected
    assert (bool(fit), fit.fits, fit.winner is not None) == (fits, fits, fits)
    assert fit.vela_version == (None if flags == ["--estimate"] else "5.2.0")


def test_a_time_may_be_a_timedelta(classifier):
    def fits(microseconds):
        times = {"latency": timedelta(microseconds=microseconds), "cpu_time": timedelta(0)}
        return accelkit.fit(classifier, confirm=False, **times, **U55).fits

    assert fits(1000) and not fits(10)


def test_a_model_is_a_path_or_bytes(tool, checkout, classifier):
    for path in [classifier, checkout / "bins/samples/conv-cost/block.tosa"]:
        expected = tool("conv-cost", "model", path, *options(U55))[0]
        data = path.read_bytes()
        for model in [path, str(path), data, bytearray(data), memoryview(data)]:
            assert accelkit.estimate(model, **U55).total_cycles == expected["total_cycles"]


def test_results_are_by_node(classifier):
    with pytest.warns(accelkit.ToolWarning, match="1 of 13 operators") as caught:
        cost = accelkit.estimate(classifier, **U55)
    assert caught[0].filename == __file__
    assert sum(layer.cycles or 0 for layer in cost.layers) == cost.total_cycles
    assert (cost[10].op, cost[10].cycles) == ("L2_NORMALIZATION", None)
    assert cost["t6"] is cost[1]
    with pytest.raises(KeyError):
        cost["absent"]


def test_every_declared_field_is_filled(classifier):
    cost, advice = accelkit.estimate(classifier, **U55), accelkit.advise(classifier, **U55)
    fit = accelkit.fit(classifier, confirm=False, **U55)
    for result in [cost, advice, fit]:
        assert type(result).__annotations__.keys() <= vars(result).keys()
    for result, name in [(cost, "layers"), (advice, "advice"), (fit, "candidates")]:
        assert vars(getattr(result, name)[0]).items() <= result.to_dict()[name][0].items()


def test_a_result_prints_as_the_tool_does_and_draws_its_chart(scripts, classifier):
    results = {
        ("conv-cost", "model"): accelkit.estimate(classifier, **U55),
        ("npu-config", "advise"): accelkit.advise(classifier, **U55),
        ("npu-config", "fit", "--estimate"): accelkit.fit(classifier, confirm=False, **U55),
    }
    for (name, *words), result in results.items():
        command = [scripts / name, *words, classifier, *options(U55)]
        assert f"{result!r}\n" == subprocess.run(command, capture_output=True, text=True).stdout
        chart = ElementTree.fromstring(result._repr_svg_())
        assert "ethos-u55-128" in "".join(chart.itertext())
        assert result._repr_html_().startswith(result.svg())


@pytest.mark.parametrize("setup", [{"accelerator": "ethos-u99"}, {"memory_mode": "None"}, U55])
@pytest.mark.parametrize("content", [None, b"", b"not a model at all", b"\x1c\0\0\0TFL3"])
def test_an_error_has_the_tools_message(tool, tmp_path, content, setup):
    path = tmp_path / "model.tflite"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(accelkit.Error) as caught:
        accelkit.estimate(path, **setup)
    assert (None, [str(caught.value)]) == tool("conv-cost", "model", path, *options(setup))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"latency": 5}, "latency=.*expected a time with its unit"),
        ({"sram": -1}, "sram=.*expected a size"),
        ({"board": "himax-we2", **U55}, "found both"),
        ({"vela": "/absent/vela"}, "cannot run /absent/vela"),
    ],
)
def test_a_bad_keyword_is_named(classifier, keywords, message):
    with pytest.raises(accelkit.Error, match=message):
        accelkit.fit(classifier, **keywords)
