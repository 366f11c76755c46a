"""scipy.fftpack under the switch, against itself without it."""

import functools
import itertools

import dlfft
import numpy as np
import pytest
import scipy.fftpack
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.fftpack import dct as imported_earlier
from support import (
    LENGTHS,
    NORMS,
    SCIPY_VIEWS,
    arrays,
    assert_same_outcome,
    distinct_axes,
    noise,
    runs_on_dlfft,
)

NAMES = [
    prefix + name
    for prefix in ("", "i")
    for name in ("fft", "fft2", "fftn", "dct", "dctn", "dst", "dstn")
]
X = np.arange(24.0).reshape(4, 6)
ROWS = np.sin(np.arange(4096.0)).reshape(16, 256)


def assert_same_transform(function, x, **options):
    expected = function(x, **options)
    digits = 2e-6 if expected.dtype.char in "fF" else 4e-15
    error = digits * max(np.linalg.norm(expected), np.linalg.norm(x.astype("c16")))
    assert_same_outcome(functools.partial(function, x, **options), error)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=20)
@given(data=st.data())
def test_a_transform_runs_on_dlfft_and_gives_its_own_result(name, data):
    shape = data.draw(st.lists(st.integers(2, 9), min_size=2, max_size=3))
    x, axes = (
        data.draw(arrays(["f8", "c16", "i2"], SCIPY_VIEWS, shape)),
        data.draw(distinct_axes(len(shape))),
    )
    lengths = [data.draw(LENGTHS.filter(lambda n: n > 1)) for _ in axes]
    if name.endswith(("2", "n")):
        choices = [{}, {"axes": axes}, {"axes": axes, "shape": lengths}]
    else:
        choices = [{}, {"axis": axes[0]}, {"axis": axes[0], "n": lengths[0]}]
    options = data.draw(st.sampled_from(choices))
    if "fft" not in name:
        options |= {"type": data.draw(st.integers(1, 4)), "norm": data.draw(NORMS)}
    function = getattr(scipy.fftpack, name)
    assert_same_transform(function, x, **options)
    with dlfft.enable():
        assert runs_on_dlfft(function, x)


def test_a_function_imported_earlier_is_switched_and_back():
    with dlfft.enable():
        assert runs_on_dlfft(imported_earlier, X)
    with dlfft.enable(scipy=False):
        assert not runs_on_dlfft(imported_earlier, X)


@pytest.mark.parametrize("function", [scipy.fftpack.rfft, scipy.fftpack.irfft])
@pytest.mark.parametrize("dtype", "fd")
def test_real_spectra_are_packed(rng, function, dtype):
    shapes = [(1,), (2,), (3,), (256,), (257,), (300, 2), (2, 3, 258)]
    for shape, n, axis in itertools.product(shapes, (None, 1, 10, 67), (-1, 0)):
        assert_same_transform(function, noise(rng, shape, dtype), n=n, axis=axis)
    with dlfft.enable():
        assert runs_on_dlfft(function, ROWS.astype(dtype))
        assert not runs_on_dlfft(function, X)


@pytest.mark.parametrize("name", ["fft", "ifftn", "dct", "idstn", "rfft", "irfft"])
def test_the_input_is_overwritten_only_on_request(name):
    function = getattr(scipy.fftpack, name)
    given = ROWS if "rfft" in name else ROWS.astype("c16")
    x = given.copy()
    with dlfft.enable():
        expected = function(x)
        np.testing.assert_array_equal(x, given)
        assert np.shares_memory(function(x, overwrite_x=True), x)
    np.testing.assert_allclose(x, expected, atol=1e-9)


@pytest.mark.parametrize(
    "call",
    [
        lambda fft: fft.fft(X.astype(np.longdouble)),
        lambda fft: fft.fft(X.tolist()),
        lambda fft: fft.fft([]),
        lambda fft: fft.fft(X, 0),
        lambda fft: fft.fft(X, axis=2),
        lambda fft: fft.fftn(X, (3,)),
        lambda fft: fft.fftn(X, 3),
        lambda fft: fft.fftn(X[0], 3),
        lambda fft: fft.fftn(X, (3, -1)),
        lambda fft: fft.fftn(X, (3, 3, 3)),
        lambda fft: fft.fftn(X, axes=()),
        lambda fft: fft.fftn([[1, 2], [3]], (2, 2)),
        lambda fft: fft.dctn(X, shape=(3,)),
        lambda fft: fft.dct(X, 5),
        lambda fft: fft.idct(X, 5),
        lambda fft: fft.idct(X, 2.0),
        lambda fft: fft.idct(X, np.int8(2)),
        lambda fft: fft.idct(X, [2]),
        lambda fft: fft.dct(X, norm="Ortho"),
        lambda fft: fft.dct(X[:, :1], 1),
        lambda fft: fft.rfft(ROWS * 1j),
        lambda fft: fft.rfft(ROWS, 0),
        lambda fft: fft.rfft(ROWS, np.uint8(255)),
        lambda fft: fft.irfft(ROWS, 256.0),
        lambda fft: fft.irfft(ROWS, axis=2),
    ],
)
def test_an_odd_call_ends_as_it_does_without_the_switch(call):
    assert_same_outcome(lambda: call(scipy.fftpack), 1e-11)
