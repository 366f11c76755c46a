"""The one set of rules for lengths and axes: what remembers them, and who crops and pads."""

import itertools

import dlfft
import numpy as np
import pytest
import scipy.fft
from dlfft import _direct
from support import assert_close, noise, peak_bytes, widen

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]


def dtypes_of(kind):
    return ["f4", "f8"] if kind in ("rfft", "ihfft") else ["f4", "f8", "c8", "c16"]


@pytest.fixture
def questions(monkeypatch):
    asked, rule_on = [], _direct.rule_on
    monkeypatch.setattr(_direct, "rule_on", lambda *given: asked.append(given) or rule_on(*given))
    return asked


def test_the_direct_path_asks_once_about_each_kind_of_call(questions):
    x = np.ones((3, 41, 43))
    for _ in range(3):
        assert dlfft.rfft2(x, (47, 5)).shape == (3, 47, 3)
        assert dlfft.rfft2(x + 1, [np.int8(47), 5]).shape == (3, 47, 3)
        assert dlfft.fftn(x, axes=(1, 1)).shape == x.shape  # which it declines
    assert len(questions) == 2


def test_more_kinds_of_call_than_are_remembered_get_their_own_answers(questions):
    shapes = list(itertools.product(range(1, 1101), (2, 3)))
    for _ in range(2):
        for rows, n in shapes:
            assert dlfft.ifft(np.ones((0, rows, 5), "c8"), n).shape == (0, rows, n)
    assert len(questions) == 2 * len(shapes)


@pytest.mark.parametrize("kind", KINDS)
def test_a_frequent_call_gives_the_same_bits_at_each_length(rng, kind):
    function = getattr(dlfft, kind)
    for dtype in dtypes_of(kind):
        x, y = noise(rng, (2, 3, 16), dtype)
        first = {n: function(y, n) for n in (6, 7, 16, 24, 25)}
        for n in first:
            for _ in range(130):
                function(x, n)
        for n, expected in first.items():
            assert_close(expected, getattr(np.fft, kind)(widen(y), n))
            np.testing.assert_array_equal(function(y, n), expected)


@pytest.mark.parametrize("kind", [*KINDS, "dct"])
@pytest.mark.parametrize("s", [(256, 256), (512, 300), (100, 256)])
def test_nothing_but_the_result_is_allocated(rng, kind, s):
    function = getattr(scipy.fft, kind + "n")
    for dtype in dtypes_of(kind)[::2]:
        x = noise(rng, (250, 120), dtype)
        expected = function(widen(x), s=s)
        with scipy.fft.set_backend(dlfft.scipy_backend, only=True):
            result = function(x, s=s)
            assert peak_bytes(lambda x=x: function(x, s=s)) < result.nbytes + 10_000
        assert_close(result, expected)


@pytest.mark.parametrize("kind", ["fft", "rfft", "ihfft"])
def test_half_precision_is_widened_on_its_way_in(rng, kind):
    x, function = noise(rng, (200, 301), "f2")[::-1], getattr(dlfft, kind)
    result = function(x, 320)
    assert_close(result, getattr(np.fft, kind)(widen(x), 320))
    assert peak_bytes(lambda: function(x, 320)) < result.nbytes + 10_000


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [5, 8, 11])
def test_numpy_stands_in_at_any_length(rng, monkeypatch, kind, n):
    def refuse(*_):
        raise MemoryError("too long")

    x = noise(rng, (3, 8), dtypes_of(kind)[-1]).view(np.memmap)  # which the direct path leaves
    function = getattr(dlfft, kind)
    for more in [{}, {"centered": True}] if kind in ("fft", "ifft") else [{}]:
        expected = function(x, n, **more)
        with monkeypatch.context() as patch:
            patch.setattr(dlfft._core, "transform", refuse)
            with pytest.warns(RuntimeWarning, match="too long"):
                assert_close(function(x, n, **more), expected)


@pytest.mark.parametrize("kind", ["irfft", "hfft"])
def test_a_real_input_may_be_out_though_it_is_read_as_a_spectrum(rng, kind):
    x = noise(rng, (3, 8), "f8")
    expected = getattr(np.fft, kind)(x, 8)
    assert getattr(dlfft, kind)(x, 8, out=x) is x
    assert_close(x, expected)


def test_the_backend_takes_empty_arrays():
    with scipy.fft.set_backend(dlfft.scipy_backend, only=True):
        assert scipy.fft.rfft(np.ones((0, 4))).shape == (0, 3)
        np.testing.assert_array_equal(scipy.fft.fft([], 3), np.zeros(3))
