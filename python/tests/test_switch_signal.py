"""scipy.signal's convolutions under the switch, against themselves without it."""

import functools
import itertools

import dlfft
import numpy as np
import pytest
import scipy.fft
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import fftconvolve, oaconvolve
from support import (
    SCIPY_VIEWS,
    VIEWS,
    arrays,
    assert_same_outcome,
    distinct_axes,
    noise,
    runs_on_dlfft,
    widen,
)

MODES = ["full", "same", "valid"]
DTYPES = ["f2", "f4", "f8", "c8", "c16", "u1", "i8", "?"]
X = np.arange(1.0, 25.0).reshape(4, 6)
WORST_RATIO = 4

both_functions = pytest.mark.parametrize("function", [fftconvolve, oaconvolve])


def runs_whole_on_dlfft(call, *args, **kwargs):
    """SciPy's own code would ask for a transform."""
    with pytest.MonkeyPatch.context() as patch:
        asked = []
        for name in ("rfftn", "fftn"):
            own = getattr(scipy.fft, name)
            patch.setattr(scipy.fft, name, lambda *a, own=own, **k: asked.append(1) or own(*a, **k))
        return runs_on_dlfft(call, *args, **kwargs) and not asked


@both_functions
@settings(max_examples=100)
@given(data=st.data(), mode=st.sampled_from(MODES))
def test_any_call_ends_as_it_does_without_the_switch(function, data, mode):
    first = data.draw(arrays(DTYPES, SCIPY_VIEWS))
    shape = [data.draw(st.sampled_from([1, 2, 3, n, n + 2])) for n in first.shape]
    second = data.draw(arrays(DTYPES, SCIPY_VIEWS, shape))
    axes = data.draw(st.none() | distinct_axes(first.ndim))
    size = np.linalg.norm(widen(first).ravel()) * np.linalg.norm(widen(second).ravel())
    has_single = any(x.dtype.char in "efF" for x in (first, second))
    error = size * (2e-6 if has_single else 4e-15)
    assert_same_outcome(functools.partial(function, first, second, mode, axes), error)


@pytest.mark.parametrize(
    "call",
    [
        fftconvolve,
        oaconvolve,
        functools.partial(scipy.signal.convolve, method="fft"),
        functools.partial(scipy.signal.correlate, method="fft"),
    ],
)
@pytest.mark.parametrize("dtype", ["f4", "c16", "i4"])
def test_an_image_is_convolved_in_tiles(rng, call, dtype):
    image, kernel = noise(rng, (300, 200), dtype), noise(rng, (15, 15), dtype)
    assert not runs_whole_on_dlfft(call, image, kernel)
    with dlfft.enable():
        assert runs_whole_on_dlfft(call, image, kernel, "same")
        assert call(np.asfortranarray(image), kernel).flags.c_contiguous
    assert_same_outcome(lambda: call(image, kernel, "same"), 1e-4)


@pytest.mark.parametrize(
    ("shape", "taps"),
    [((100, 64), (1, 64)), ((100, 7), (1, 3)), ((10, 1000), (10, 3)), ((10, 1000), (10, 900))],
)
def test_short_lines_and_long_or_many_kernels_are_dlffts_too(rng, shape, taps):
    arguments = noise(rng, shape, "f8"), noise(rng, taps, "f8"), "full", 1
    with dlfft.enable():
        assert runs_whole_on_dlfft(fftconvolve, *arguments)
    assert_same_outcome(lambda: fftconvolve(*arguments), 1e-12)


@both_functions
@pytest.mark.parametrize(
    "arguments",
    [
        lambda: (X.tolist(), ((1, 2), (3, 4))),
        lambda: (X.astype(np.longdouble), X[:2]),
        lambda: (X.astype(">f8"), X[:2]),
        lambda: (X.astype(object), X[:2]),
        lambda: (X.astype(str), X[:2]),
        lambda: (np.ma.masked_greater(X, 5), X[:2]),
        lambda: ([[1, 2], [3]], X),
        lambda: (2, 3),
        lambda: (X, X[0]),
        lambda: (X[:0], X),
        lambda: (X * 0, X[:2]),
        lambda: (X.astype(int), X[:1, :1].astype(int)),
        lambda: (X, X.T, "valid"),
        lambda: (X, X[:2], "Same"),
        lambda: (X, X[:2], None),
        lambda: (X, X[:2], "full", 1),
        lambda: (X, X[:2], "full", ()),
        lambda: (X, X[:2], "full", 2),
        lambda: (X, X[:2], "full", 2**70),
        lambda: (X, X[:2], "full", 0.0),
        lambda: (X, X[:2], "full", (0, -2)),
        lambda: (X, X[:2], "full", np.array(0)),
        lambda: (X, X[:2], "full", np.array([1, 0])),
        lambda: (X * 0, X[:2], "full", iter([0])),
    ],
)
def test_an_odd_call_ends_as_it_does_without_the_switch(function, arguments):
    assert_same_outcome(lambda: function(*arguments()), 1e-11)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("spoilt", [0, 1])
def test_a_nan_spreads_and_is_warned_of_as_by_scipy(rng, value, spoilt):
    inputs = [noise(rng, 50_000, "f8"), noise(rng, 31, "f8")]
    inputs[spoilt][-1] = value
    with dlfft.enable(), np.errstate(all="ignore"):
        assert not np.isfinite(fftconvolve(*inputs, "valid")).any()
        assert np.isfinite(oaconvolve(*inputs)).any() == (spoilt == 0)
        with pytest.warns(RuntimeWarning, match="NAN or inf"):
            scipy.signal.convolve(*inputs, method="fft")


@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("view", ["row-major", "reversed", "stepped", "first axis innermost"])
def test_one_nan_is_found_wherever_it_lies(dtype, view):
    x, kernel = VIEWS[view](np.ones((2, 11), dtype)), np.ones((2, 2), dtype)
    with dlfft.enable():
        assert runs_whole_on_dlfft(fftconvolve, x, kernel)
        for index in np.ndindex(x.shape):
            x[index] = complex(0, np.nan) if dtype in "FD" else np.nan
            assert not runs_whole_on_dlfft(fftconvolve, x, kernel), index
            x[index] = 1


@pytest.mark.parametrize("dtype", "fd")
def test_overflow_and_underflow_are_reported_as_by_scipy(dtype):
    limits, x = np.finfo(dtype), X.astype(dtype)
    huge, tiny = x * np.sqrt(limits.max) / 100, x * np.sqrt(limits.tiny) / 100
    with dlfft.enable():
        with np.errstate(over="raise"), pytest.raises(FloatingPointError, match="overflow"):
            fftconvolve(huge, huge)
        with np.errstate(under="raise"), pytest.raises(FloatingPointError, match="underflow"):
            fftconvolve(tiny, tiny)
        with np.errstate(under="raise"):
            assert not runs_whole_on_dlfft(fftconvolve, x, x)
        assert not runs_whole_on_dlfft(fftconvolve, tiny, tiny)


@both_functions
@pytest.mark.parametrize(
    ("shape", "taps"), [((20_000,), (5,)), ((3000,), (700,)), ((200, 300), (15, 15))]
)
def test_the_error_is_at_most_four_times_that_without_the_switch(rng, function, shape, taps):
    for dtype, offset, is_blur in itertools.product("fF", (0, 1000), (False, True)):
        x, kernel = offset + 0.01 * noise(rng, shape, dtype), noise(rng, taps, dtype)
        kernel = abs(kernel) if is_blur else kernel - kernel.mean()
        exact, without = function(widen(x), widen(kernel), "valid"), function(x, kernel, "valid")
        with dlfft.enable():
            switched = function(x, kernel, "valid")
        ratio = np.linalg.norm(switched - exact) / np.linalg.norm(without - exact)
        assert ratio <= WORST_RATIO, (dtype, offset, is_blur)


def test_a_backend_that_the_program_chooses_is_not_bypassed():
    with dlfft.enable():
        with scipy.fft.set_backend("scipy"):
            assert not runs_on_dlfft(fftconvolve, X, X)
        assert runs_whole_on_dlfft(fftconvolve, X, X)
        scipy.fft.set_global_backend("scipy", try_last=True)
        assert not runs_on_dlfft(fftconvolve, X, X)


def test_scipys_workers_are_used(monkeypatch):
    convolve, counts = dlfft._core.convolve, []
    monkeypatch.setattr(dlfft._core, "convolve", lambda *a: counts.append(a[-1]) or convolve(*a))
    with dlfft.enable(), scipy.fft.set_workers(3):
        fftconvolve(X, X)
    assert counts == [3]


def test_parts_of_scipy_are_not_imported_by_the_switch_and_are_reached_once_they_are(run_script):
    run_script("""
        import sys
        import dlfft

        def is_switched(function):
            return function.__code__.co_filename == "<dlfft.enable>"

        with dlfft.enable():
            assert not {"scipy.signal", "scipy.fftpack", "torch"} & sys.modules.keys()
            from scipy.signal import fftconvolve
            assert is_switched(fftconvolve)
        import scipy.fftpack
        assert not is_switched(fftconvolve) and not is_switched(scipy.fftpack.fft)
        assert type(scipy.fftpack.__loader__) is type(scipy.signal.__spec__.loader)
        assert type(scipy.fftpack.__loader__) is type(scipy.__loader__)
        with dlfft.enable():
            assert is_switched(scipy.fftpack.fft)
    """)


def test_a_function_that_is_not_scipys_or_has_changed_is_left_alone(monkeypatch):
    def later(in1, in2, mode="full", axes=None, *, more=None):
        return "later"

    def other(in1, in2, mode="full", axes=None):
        return "other"

    home = fftconvolve.__globals__
    monkeypatch.setattr(scipy.signal, "fftconvolve", type(later)(later.__code__, home))
    with dlfft.enable():
        assert scipy.signal.fftconvolve(X, X, "full", None, more=1) == "later"
    monkeypatch.setattr(scipy.signal, "fftconvolve", other)
    with dlfft.enable():
        assert scipy.signal.fftconvolve(X, X) == "other"
