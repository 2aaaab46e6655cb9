"""`assert_close` gives the verdict of `op-test compare`, on arrays where they lie."""

import subprocess
import sys

import ml_dtypes
import numpy
import pytest
import torch

import accelkit

VIEWS = {
    "whole": lambda a: a,
    "transposed": lambda a: a.T,
    "permuted": lambda a: a.transpose(1, 0, 2),
    "stepped": lambda a: a[1::2, :, ::3],
    "reversed": lambda a: a[::-1, :, ::-1],
    # Its runs straddle the blocks that are read.
    "cut": lambda a: a[:, 1:, 2:],
    "broadcast": lambda a: numpy.broadcast_to(a[:1, :, :1], a.shape),
    "scalar": lambda a: a[1, 2, 3, ...],
}


def report(*arrays, **keywords):
    try:
        accelkit.assert_close(*arrays, **keywords)
    except AssertionError as failure:
        return str(failure)
    return None


@pytest.fixture
def golden():
    return numpy.random.default_rng(0).uniform(1, 2, (30, 41, 53))


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("dtype", ["<f4", ">f4", ">c8", "f2", "i1", ml_dtypes.bfloat16])
def test_every_element_of_a_view_is_read_in_its_place(golden, view, dtype):
    actual = view((50 * golden).astype(dtype))
    expected = numpy.array(actual, actual.dtype.newbyteorder("="), order="C")
    assert report(actual, expected, method="binary") is None
    place = tuple(2 * size // 3 for size in actual.shape)
    expected[place] = 0
    failure = report(actual, expected, method="binary")
    assert f"mismatches: 1 of {actual.size}" in failure and f"at {list(place)}" in failure


@pytest.mark.parametrize("error", [0, 3e-6, 1e-4, numpy.nan])
@pytest.mark.parametrize(
    "keywords", [{}, {"third": True}, {"method": "mixed"}, {"method": "close", "rtol": 1e-6}]
)
def test_the_report_is_the_tools(scripts, tmp_path, golden, error, keywords):
    arrays = {"actual": (golden * (1 + error)).astype("f4"), "golden": golden}
    keywords, command = dict(keywords), [scripts / "op-test", "compare", "actual.npy", "golden.npy"]
    if keywords.pop("third", False):
        arrays["third"] = golden.astype("f4")
        command.append("--third=third.npy")
    for name, array in arrays.items():
        numpy.save(tmp_path / name, array)
    command += [f"--{key}={it}" for key, it in keywords.items()]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    expected = {0: None, 1: ended.stdout.rstrip()}[ended.returncode]
    assert report(*arrays.values(), **keywords) == expected


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float8_e4m3fn])
def test_a_tensor_is_judged_in_its_own_type(golden, dtype):
    tensor = torch.tensor(golden, requires_grad=True).to(dtype)[3:, ::2].permute(2, 0, 1)
    expected = golden[3:, ::2].transpose(2, 0, 1).copy()
    assert report(tensor, expected) is None
    expected[4, 5, 6] *= 2
    assert "at [4, 5, 6]" in report(tensor, expected)


def test_a_lazy_conjugate_has_its_true_values():
    tensor = torch.tensor([1 + 2j]).conj()
    assert report(tensor, numpy.array([1 - 2j])) is None
    assert report(tensor.imag, numpy.array([-2.0])) is None


def test_shapes_and_types_must_agree():
    assert "expected the shape [3], found [1]" in report([1.0], [1.0] * 3)
    assert "expected int64" in report([1.0], [1])
    assert report(numpy.zeros((0, 3)), torch.zeros(0, 3, dtype=torch.float64)) is None


def test_what_has_no_values_to_read_is_an_error():
    freed, ones = torch.ones(4), torch.ones(4)
    freed.untyped_storage().resize_(0)
    with torch._subclasses.FakeTensorMode():
        fake = torch.ones(4)
    masked = numpy.ma.array([1.0] * 4, mask=[0, 1, 0, 0])
    for actual in [freed, fake, ones.to("meta"), ones.to_sparse(), masked, ["a"], [None]]:
        with pytest.raises(accelkit.Error, match="expected"):
            accelkit.assert_close(actual, ones)


def test_a_keyword_without_effect_is_reported():
    with pytest.warns(accelkit.ToolWarning, match="rtol has no effect"):
        accelkit.assert_close([1.0], [1.0], rtol=0)


def test_nothing_is_copied():
    script = """if True:
        import accelkit, numpy, resource, torch
        actual = torch.ones(2048, 4096, dtype=torch.bfloat16).T
        golden = numpy.ones((4096, 2048), "f4")
        accelkit.assert_close(actual[:9], golden[:9])
        peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        before = peak()
        accelkit.assert_close(actual, golden)
        print(peak() - before)"""
    kibibytes = int(subprocess.check_output([sys.executable, "-c", script]))
    assert kibibytes < 8 << 10, "the smaller array has 16 MiB"
