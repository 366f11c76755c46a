"""The backend for scipy.fft, and fftconvolve against SciPy's."""

import dlfft
import numpy as np
import pytest
import scipy.fft
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LENGTHS, NORMS, arrays, assert_close, distinct_axes, noise, widen

NAMES = [
    name + rank
    for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    for rank in ("", *"2n")
]


def plain(x):
    """A native, compact copy: SciPy fails on some views that dlfft takes."""
    return np.array(x, x.dtype.char, order="C")


def lookups():
    info = dlfft.cache_info()
    return info.hits + info.misses


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=50)
@given(data=st.data())
def test_the_backend_alone_gives_scipys_results(name, data):
    complex_dtypes = [] if name.startswith(("rfft", "ihfft")) else ["c8", "c16"]
    shape = data.draw(st.lists(st.integers(2, 9), min_size=2, max_size=3))
    x = data.draw(arrays([*complex_dtypes, "f4", "f8", "f2", "i4"], shape=shape))
    axes = data.draw(distinct_axes(x.ndim))
    if name.endswith("fft"):
        optional = {"n": LENGTHS, "axis": st.just(axes[0])}
        options = data.draw(st.fixed_dictionaries({}, optional=optional))
    else:
        s = st.lists(LENGTHS | st.just(-1), min_size=len(axes), max_size=len(axes))
        options = data.draw(st.just({}) | st.fixed_dictionaries({"axes": st.just(axes), "s": s}))
    options["norm"] = data.draw(NORMS)
    function = getattr(scipy.fft, name)
    with scipy.fft.set_backend(dlfft.scipy_backend, only=True):
        result = function(x, **options)
    assert result.dtype == function(plain(x), **options).dtype
    floor = np.linalg.norm(function(np.abs(widen(x)), **options)) if result.dtype.kind == "f" else 0
    assert_close(result, function(widen(x), **options), floor)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
def test_scipy_signal_runs_on_dlfft(rng, dtype):
    image, kernel = noise(rng, (50, 61), dtype), noise(rng, (7, 9), dtype)
    before = lookups()
    with scipy.fft.set_backend(dlfft.scipy_backend):
        result = scipy.signal.fftconvolve(image, kernel, "same")
    assert lookups() - before >= 3
    assert result.dtype == dtype
    assert_close(result, scipy.signal.fftconvolve(widen(image), widen(kernel), "same"))


def test_overwrite_x_works_in_place(rng):
    x = noise(rng, (8, 8), "c16")
    expected = scipy.fft.fft2(x)
    with scipy.fft.set_backend(dlfft.scipy_backend, only=True):
        assert scipy.fft.fft2(x, None, (0, 1), None, True, -1) is x
    assert_close(x, expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: scipy.fft.dct(x.astype(np.longdouble)),
        lambda x: scipy.fft.fft(x.astype(np.longdouble)),
        lambda x: scipy.fft.fft(x.astype(object)),
        lambda x: scipy.fft.fftn(x, axes=()),
    ],
)
def test_the_rest_falls_back_to_scipy(rng, call):
    x = noise(rng, 8, "f8")
    with scipy.fft.set_backend(dlfft.scipy_backend):
        result = call(x)
    np.testing.assert_array_equal(result, call(x), strict=True)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x: scipy.fft.fft(x, -1), ValueError),
        (lambda x: scipy.fft.fft(x, axis=2), IndexError),
        (lambda x: scipy.fft.fft(x, workers=0), ValueError),
        (lambda x: scipy.fft.fft(x, plan=object()), NotImplementedError),
        (lambda x: scipy.fft.fftn(x, axes=(0, 0)), ValueError),
        (lambda x: scipy.fft.fftn(x, axes=(2**70,)), ValueError),
        (lambda x: scipy.fft.fftn(x, (None, 2)), ValueError),
        (lambda x: scipy.fft.fftn(x, (2, 2, 2)), ValueError),
        (lambda x: scipy.fft.rfft(x * 1j), TypeError),
    ],
)
def test_bad_arguments_raise_scipys_exception(call, error):
    with scipy.fft.set_backend(dlfft.scipy_backend), pytest.raises(error):
        call(np.ones((4, 4)))


@pytest.mark.parametrize("more", ["", "scipy.fft.register_backend('scipy')"])
def test_the_global_backend_keeps_the_fallback(run_script, more):
    run_script(f"""
        import dlfft, scipy.fft

        scipy.fft.set_global_backend(dlfft.scipy_backend)
        {more}
        assert scipy.fft.fft([1.0, 1.0])[0] == 2 and dlfft.cache_info().misses == 1
        assert scipy.fft.fftn([3.0], axes=())[0] == 3
    """)


@settings(max_examples=600)
@given(rank=st.integers(1, 3), mode=st.sampled_from(["full", "same", "valid"]), data=st.data())
def test_fftconvolve_matches_scipy(rank, mode, data):
    shape = data.draw(st.lists(LENGTHS, min_size=rank, max_size=rank))
    other = [data.draw(LENGTHS | st.sampled_from([1, n])) for n in shape]
    axes = data.draw(st.none() | distinct_axes(rank))
    first, second = (
        data.draw(arrays(["f4", "f8", "c8", "c16", "i4"], shape=s)) for s in (shape, other)
    )
    try:
        dtype = scipy.signal.fftconvolve(plain(first), plain(second), mode, axes).dtype
    except ValueError:
        with pytest.raises(ValueError, match=r"fit within|broadcast"):
            dlfft.fftconvolve(first, second, mode, axes)
        return
    result = dlfft.fftconvolve(first, second, mode, axes)
    assert result.dtype == dtype
    first, second = widen(first), widen(second)
    floor = np.linalg.norm(first) * np.linalg.norm(second)
    expected = scipy.signal.fftconvolve(first, second, mode, axes)
    assert_close(result if dtype.kind != "i" else widen(result), expected, floor)


@pytest.mark.parametrize("arguments", [(2.0, 3.0), (2.0, 3.0, "same"), ([], [1]), ([1, 2], [3, 4])])
def test_fftconvolve_takes_scalars_empties_and_lists(arguments):
    assert_close(dlfft.fftconvolve(*arguments), scipy.signal.fftconvolve(*arguments))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [[1, 2]]), "axes"),
        (([1, 2], [1, 2], "Same"), "mode"),
        (([1, 2], [1, 2], "full", ()), "empty"),
        (([1, 2], [1, 2], "full", (0, 0)), "repeated"),
        (([1, 2], [1, 2], "full", 1), "out of bounds"),
    ],
)
def test_fftconvolve_refuses_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        dlfft.fftconvolve(*arguments)


def test_fftconvolve_raises_numpys_error_for_an_axis_out_of_range() -> None:
    with pytest.raises(np.exceptions.AxisError):
        dlfft.fftconvolve([1, 2], [1, 2], axes=1)
