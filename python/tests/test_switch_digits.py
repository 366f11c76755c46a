"""The switch loses no digit and no report of overflow that numpy.fft or scipy.fft would give."""

import functools
import itertools
import warnings

import dlfft
import numpy as np
import pytest
import scipy.fft
from support import VIEWS, assert_close, noise, peak_bytes, runs_on_dlfft, widen

KINDS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct", "dst", "idst")
FUNCTIONS = [
    pytest.param(module, kind + rank, id=f"{module.__name__}.{kind}{rank}")
    for module in (np.fft, scipy.fft)
    for kind in KINDS
    for rank in ("", *"2n")
    if hasattr(module, kind + rank)
]
NUMPY_NAMES = [name for module, name in (p.values for p in FUNCTIONS) if module is np.fft]
NORMS = (None, "backward", "ortho", "forward")
# Batches of short, smooth and prime lines, with enough values to average.
SHAPES = [(64, 2), (64, 3), (64, 8), (32, 15), (16, 62), (16, 64), (8, 257), (5, 1000), (4, 2048)]
WORST_RATIO = 4

needs_numpy_2 = pytest.mark.recent


def is_trig(name):
    return "dct" in name or "dst" in name


def dtypes_of(name):
    return ["f4"] if name.startswith(("rfft", "ihfft")) else ["f4", "c8"]


def error_ratio(function, x, **options):
    """The error with the switch over that without: of all bins, or of those the offset spares."""
    exact, without = function(widen(x), **options), function(x, **options)
    with dlfft.enable():
        switched = function(x, **options)
    assert switched.dtype == without.dtype
    # Double precision gives no reference for itself, and rounding a result costs what it must.
    least = 2.0**-26 if without.dtype.char in "fF" else 2.0**-50
    spared = abs(exact) < 1e-3 * abs(exact).max()
    ratios = []
    for bins in [..., spared] if spared.mean() > 0.25 else [...]:
        ours, theirs = (np.linalg.norm((result - exact)[bins]) for result in (switched, without))
        floor = max(least * np.linalg.norm(exact[bins]), 2.0**-50 * np.linalg.norm(exact))
        ratios.append(ours / max(theirs, floor))
    return max(ratios)


@pytest.mark.parametrize(("module", "name"), FUNCTIONS)
def test_the_error_is_at_most_four_times_that_without_the_switch(rng, module, name):
    function = getattr(module, name)
    types = [{"type": number} for number in (1, 2, 3, 4)] if is_trig(name) else [{}]
    for shape, dtype, offset in itertools.product(SHAPES, dtypes_of(name), (1000, 0)):
        x = 0.01 * noise(rng, shape, dtype) + offset * (1 + 0.7j if dtype == "c8" else 1)
        assert x.dtype == dtype
        for norm, more in itertools.product(NORMS, types):
            ratio = error_ratio(function, x, norm=norm, **more)
            assert ratio <= WORST_RATIO, (shape, dtype, offset, norm, more)
        if not (is_trig(name) and offset):
            with dlfft.enable():
                assert runs_on_dlfft(function, x)


@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("line", [0, 2, 4])
def test_the_switch_leaves_scipy_a_cosine_transform_with_a_large_offset(rng, dtype, line):
    x = noise(rng, (100, 5), dtype)
    x[:, line] += 1000j if dtype == "c8" else -1000
    with dlfft.enable():
        assert not runs_on_dlfft(scipy.fft.dct, x, axis=0)
        assert not runs_on_dlfft(scipy.fft.dctn, x)
        assert runs_on_dlfft(scipy.fft.dct, widen(x), axis=0)
    with scipy.fft.set_backend(dlfft.scipy_backend, only=True):
        assert runs_on_dlfft(scipy.fft.dct, x, axis=0)


@pytest.mark.parametrize("module", [np.fft, scipy.fft])
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "ihfft"])
@pytest.mark.parametrize("norm", NORMS[1:])
def test_scaling_does_not_round_a_sensors_counts(rng, module, name, norm):
    for n, dtype in itertools.product((3, 8, 96, 128, 768), dtypes_of(name)):
        counts = (30_000 + rng.integers(-3, 4, (16, n))).astype(dtype)
        assert error_ratio(getattr(module, name), counts, norm=norm) <= WORST_RATIO, (n, dtype)


@pytest.mark.parametrize("dtype", "fdFD")
def test_scaling_leaves_the_exact_zeros_of_a_small_plane(dtype):
    ramp = np.arange(1, 10).reshape(3, 3).astype(dtype)
    assert not scipy.fft.ifft2(ramp)[1:, 1:].any()
    with dlfft.enable():
        assert runs_on_dlfft(scipy.fft.ifft2, ramp)
        assert not scipy.fft.ifft2(ramp)[1:, 1:].any()


@needs_numpy_2
@pytest.mark.parametrize("view", ["row-major", "column-major", "stepped", "reversed"])
@pytest.mark.parametrize("norm", [None, "ortho"])
def test_out_gets_the_same_digits_and_may_be_the_input(rng, view, norm):
    x = (1000 + 0.01 * noise(rng, (5, 24), "c16")).astype("c8")
    out, same = VIEWS[view](np.zeros_like(x)), VIEWS[view](x)
    with dlfft.enable():
        expected = np.fft.fft(x, norm=norm)
        assert runs_on_dlfft(np.fft.fft, x, norm=norm, out=out)
        assert np.fft.fft(same, norm=norm, out=same) is same
    for result in (out, same):
        assert_close(result, widen(expected))
        if norm is None:
            assert_close(result[:, 1:], np.fft.fft(widen(x))[:, 1:])


@needs_numpy_2
@pytest.mark.parametrize(("name", "dtype"), [("ifft", "c8"), ("irfft2", "c8"), ("ihfft", "f4")])
def test_what_numpy_computes_in_single_precision_gets_no_wider_copy(name, dtype):
    x = np.ones((256, 256), dtype)
    with dlfft.enable():
        assert peak_bytes(lambda: getattr(np.fft, name)(x)) < 1.1 * x.nbytes


def reports(call, **settings):
    """What a call raises or warns of under numpy.errstate, and its result."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(**settings):
        warnings.simplefilter("always")
        try:
            result = call()
        except FloatingPointError as error:
            return [str(error)], None
    return [str(warning.message) for warning in caught], result


@needs_numpy_2
@pytest.mark.parametrize("name", NUMPY_NAMES)
@pytest.mark.parametrize("precision", "fd")
@pytest.mark.parametrize("action", ["raise", "warn", "ignore"])
def test_floating_point_errors_are_reported_as_by_numpy(rng, name, precision, action):
    function, limits = getattr(np.fft, name), np.finfo(precision)
    ordinary = rng.uniform(0.5, 1, (6, 10)).astype(precision)
    infinite = ordinary.copy()
    infinite[2] = np.inf
    extremes, reported = [ordinary * limits.max, ordinary * limits.tiny, infinite], set()
    for x, norm in itertools.product(extremes, NORMS):
        call = functools.partial(function, x, norm=norm)
        expected, values = reports(call, all=action)
        with dlfft.enable():
            found, result = reports(call, all=action)
        assert found == expected
        if values is not None and not np.isfinite(values).all():
            np.testing.assert_array_equal(np.isfinite(result), np.isfinite(values))
        reported |= {text.split()[0] for text in found}
    assert reported == (set() if action == "ignore" else {"overflow", "underflow", "invalid"})


@needs_numpy_2
@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("view", ["row-major", "reversed", "stepped", "first axis innermost"])
def test_one_extreme_value_is_found_wherever_it_lies(dtype, view):
    name = "ifft" if dtype in "FD" else "ihfft"  # which read the input in place
    function, limits = getattr(np.fft, name), np.finfo(dtype)
    x = VIEWS[view](np.ones((2, 3, 7), dtype))[:, :, :5]
    with dlfft.enable(), np.errstate(all="ignore", under="call", call=lambda *_: None):
        assert runs_on_dlfft(function, x)
        for index, value in itertools.product(np.ndindex(x.shape), (-limits.max, limits.tiny)):
            x[index] = value * 1j if dtype in "FD" else value
            assert not runs_on_dlfft(function, x), (index, value)
            x[index] = 1


@pytest.mark.parametrize("value", [0, np.nan, 1e-300])
def test_what_numpy_would_not_report_stays_on_dlfft(value):
    with dlfft.enable():
        assert runs_on_dlfft(np.fft.fft, np.full(1000, value))


@needs_numpy_2
def test_an_overflow_in_place_is_reported_too():
    x = np.full(1000, 1e308, "c16")
    with dlfft.enable(), np.errstate(over="raise"), pytest.raises(FloatingPointError, match="over"):
        np.fft.fft(x, out=x)
