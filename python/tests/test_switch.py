"""dlfft.enable(), against numpy.fft and scipy.fft as they are without it."""

import inspect
import itertools
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import dlfft
import numpy as np
import pytest
import scipy.fft
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.fft import rfft as imported_earlier
from support import (
    LENGTHS,
    NORMS,
    arrays,
    assert_close,
    assert_same_outcome,
    distinct_axes,
    noise,
    peak_bytes,
    runs_on_dlfft,
    widen,
)

KINDS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
FUNCTIONS = [
    pytest.param(module, kind + rank, id=f"{module.__name__}.{kind}{rank}")
    for module in (np.fft, scipy.fft)
    for kind in KINDS
    for rank in ("", *"2n")
    if hasattr(module, kind + rank)
]
X = np.arange(16.0).reshape(4, 4)


def switched():
    return runs_on_dlfft(np.fft.fft, X), runs_on_dlfft(scipy.fft.fft, X)


@pytest.mark.parametrize(("module", "name"), FUNCTIONS)
@settings(max_examples=60)
@given(data=st.data())
def test_a_switched_function_gives_its_own_kind_of_result(module, name, data):
    complex_dtypes = [] if name.startswith(("rfft", "ihfft")) else ["c8", "c16"]
    shape = data.draw(st.lists(st.integers(2, 9), min_size=2, max_size=4))
    x = data.draw(arrays([*complex_dtypes, "f4", "f8", "?", "i2"], shape=shape))
    axes = data.draw(distinct_axes(x.ndim))
    if name in KINDS:
        optional = {"n": LENGTHS, "axis": st.just(axes[0])}
        options = data.draw(st.fixed_dictionaries({}, optional=optional))
    else:
        s = st.lists(LENGTHS, min_size=len(axes), max_size=len(axes))
        chosen = st.fixed_dictionaries({"axes": st.just(axes)}, optional={"s": s})
        options = data.draw(st.just({}) | chosen)
    options["norm"] = data.draw(NORMS)
    function, before = getattr(module, name), x.copy()
    with dlfft.enable():
        assert runs_on_dlfft(function, x, **options)
        result = function(x, **options)
    np.testing.assert_array_equal(x, before)
    assert result.flags.owndata
    assert result.dtype == function(np.array(x, x.dtype.char), **options).dtype
    floor = np.linalg.norm(function(np.abs(widen(x)), **options)) if result.dtype.kind == "f" else 0
    assert_close(result, function(widen(x), **options), floor)


def test_results_have_each_librarys_order_in_memory():
    x = np.ones((3, 4, 5), "c16").transpose(1, 2, 0)
    with dlfft.enable():
        assert np.fft.fft(x).strides == x.strides
        assert scipy.fft.fft(x).flags.c_contiguous


def test_the_spectrum_of_real_input_is_exactly_hermitian(rng):
    with dlfft.enable():
        spectrum = scipy.fft.fft(noise(rng, 1001, "f8"))
    np.testing.assert_array_equal(spectrum[1:], spectrum[:0:-1].conj())


@pytest.mark.parametrize("module", [np.fft, scipy.fft])
@pytest.mark.parametrize(
    "call",
    [
        lambda fft: fft.fft(X.astype(np.longdouble)),
        lambda fft: fft.fft2(X.astype(np.clongdouble)),
        lambda fft: fft.fft(X.astype(object)),
        lambda fft: fft.fft(X.astype("f2")),
        lambda fft: fft.irfft(X.astype("f2")),
        lambda fft: fft.fft(X.tolist()),
        lambda fft: fft.fft(np.ma.array(X)),
        lambda fft: fft.fft(X[:0]),
        lambda fft: fft.fft([], 4),
        lambda fft: fft.fftn(X, axes=()),
        lambda fft: fft.fftn(X, axes=(0, 0)),
        lambda fft: fft.fftn(X, axes=0),
        lambda fft: fft.fftn(X, (3,)),
        lambda fft: fft.fftn(X, (3, 3, 3)),
        lambda fft: fft.fftn(X, (3,), (0, 1)),
        lambda fft: fft.irfftn(X, (-1, -1), np.array([1, 0])),
        lambda fft: fft.fft(3.0),
        lambda fft: fft.fft(X, 0),
        lambda fft: fft.fft(X, -1),
        lambda fft: fft.fft(X, 2.0),
        lambda fft: fft.fft(X, 2**50),
        lambda fft: fft.fft(X, 2**70),
        lambda fft: fft.fft(X, axis=2),
        lambda fft: fft.fft(X, axis=None),
        lambda fft: fft.fft(X, norm="Ortho"),
        lambda fft: fft.fft(X, workers=0),
        lambda fft: fft.fft(X, plan=object()),
        lambda fft: fft.fft(X, misspelt=1),
        lambda fft: fft.fft([[1, 2], [3]]),
        lambda fft: fft.irfft([1.0]),
        lambda fft: fft.rfft(X * 1j),
        lambda fft: fft.fft(X, out=np.empty((4, 3), "c16")),
        lambda fft: fft.fft(X, out=np.empty((4, 4), "c8")),
        lambda fft: fft.fft(X, out=np.broadcast_to(X * 1j, X.shape)),
        lambda fft: fft.ihfft(X, out=np.empty((4, 3), "c16")),
        lambda fft: fft.fht(X, 0.1, 0),
    ],
)
def test_an_odd_call_ends_as_it_does_without_the_switch(module, call):
    assert_same_outcome(lambda: call(module), 1e-5)


def test_out_and_overwrite_x_are_honoured(rng):
    x = noise(rng, (9, 8), "c16")
    expected = np.fft.fft2(x[:8])
    with dlfft.enable():
        copy = x[:8].copy()
        assert scipy.fft.fft2(copy, overwrite_x=True) is copy
        assert_close(copy, expected)
        if "out" in inspect.signature(np.fft.fft).parameters:
            assert np.fft.fft2(x[:8], out=copy) is copy
            assert_close(copy, expected)
            assert_close(np.fft.fft2(x[:8], out=x[1:]), expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: scipy.signal.welch(x)[1],
        pytest.param(
            lambda x: scipy.signal.ShortTimeFFT.from_window("hann", 1, 64, 32).stft(x),
            marks=pytest.mark.recent,
        ),
        scipy.signal.hilbert,
        lambda x: scipy.signal.resample(x, 777),
        lambda x: scipy.signal.fftconvolve(x, x[:50]),
    ],
)
def test_scipy_signal_runs_on_dlfft(rng, call):
    x = noise(rng, 1000, "f8")
    with dlfft.enable():
        assert runs_on_dlfft(call, x)
        result = call(x)
    assert_close(result, call(x))


def test_the_switch_nests_and_reaches_every_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(switched).result() == (False, False)
        with dlfft.enable(scipy=False):
            with dlfft.enable(numpy=False):
                assert pool.submit(switched).result() == (False, True)
            assert pool.submit(switched).result() == (True, False)
            dlfft.enable()
            dlfft.enable()
            assert pool.submit(switched).result() == (True, True)
            dlfft.disable()
            assert switched() == (False, False)
    assert switched() == (False, False)


def test_numpys_functions_stay_the_same_objects():
    signature = inspect.signature(np.fft.rfft)
    with dlfft.enable():
        assert runs_on_dlfft(imported_earlier, X)
        assert pickle.loads(pickle.dumps(imported_earlier)) is np.fft.rfft
        assert inspect.signature(np.fft.rfft) == signature


def test_another_global_backend_stays_behind_and_comes_back(run_script):
    run_script("""
        import dlfft, scipy.fft

        class Other:
            __ua_domain__ = "numpy.scipy.fft"
            __ua_function__ = staticmethod(lambda method, args, kwargs: "other")

        scipy.fft.set_global_backend(Other)
        with dlfft.enable():
            assert scipy.fft.fft([1.0, 1.0])[0] == 2 and scipy.fft.dct([1.0], 5) == "other"
        assert scipy.fft.fft([1.0]) == "other"

        scipy.fft.set_global_backend("scipy")
        with dlfft.enable():
            scipy.fft.set_global_backend(Other)
        assert scipy.fft.fft([1.0]) == "other"
    """)


def test_scipy_need_not_be_installed(run_script):
    run_script("""
        import sys
        sys.modules["scipy"] = None
        import dlfft, numpy as np

        with dlfft.enable():
            assert np.fft.fft([1, 1])[0] == 2 and dlfft.cache_info().misses == 1
    """)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_blocks_that_overlap_leave_the_switch_off_after_the_last(order):
    scopes = [dlfft.enable().__enter__() for _ in order]
    for i in order:
        assert switched() == (True, True)
        scopes[i].__exit__(None, None, None)
    assert switched() == (False, False)


def test_blocks_in_two_threads_overlap():
    both_inside, first_left = threading.Barrier(2), threading.Event()

    def second():
        with dlfft.enable(scipy=False):
            both_inside.wait()
            first_left.wait()
            return switched()

    with ThreadPoolExecutor(1) as pool:
        with dlfft.enable():
            inside = pool.submit(second)
            both_inside.wait()
        first_left.set()
        assert inside.result() == (True, False)
    assert switched() == (False, False)


def test_a_call_without_a_block_outlasts_blocks_and_leaves_nothing_behind():
    try:
        with dlfft.enable(scipy=False):
            dlfft.enable()
        assert switched() == (True, True)
        assert peak_bytes(lambda: all(dlfft.enable() for _ in range(2000))) < 50_000
    finally:
        dlfft.disable()


@pytest.mark.parametrize(
    ("library", "removal"),
    [
        ("NumPy", "del np.fft._pocketfft; sys.modules['numpy.fft._pocketfft'] = None"),
        ("NumPy", "sys.modules['numpy.fft._pocketfft'] = types.ModuleType('emptied')"),
        ("SciPy", "del sys.modules['scipy._lib.uarray']"),
        ("SciPy", "del sys.modules['scipy._lib.uarray'].get_state"),
    ],
)
def test_a_library_without_its_private_names_is_left_alone(run_script, library, removal):
    run_script(f"""
        import sys, types, warnings
        import numpy as np, numpy.fft, pytest, scipy.fft
        {removal}
        warnings.simplefilter("error")
        import dlfft

        def runs_on_dlfft(module):
            before = sum(dlfft.cache_info()[-2:])
            assert module.fft([1.0, 1.0])[0] == 2
            return sum(dlfft.cache_info()[-2:]) > before

        has_numpy, has_scipy = {library != "NumPy"}, {library != "SciPy"}
        dlfft.enable(has_numpy, has_scipy)
        dlfft.disable()
        with pytest.warns(RuntimeWarning, match="{library}") as caught:
            dlfft.enable()
            dlfft.enable()
        assert len(caught) == 1
        assert [*map(runs_on_dlfft, (dlfft, np.fft, scipy.fft))] == [True, has_numpy, has_scipy]
        dlfft.disable()
        assert not runs_on_dlfft(np.fft) and not runs_on_dlfft(scipy.fft)

        scipy.fft.set_global_backend(dlfft.scipy_backend)
        assert runs_on_dlfft(scipy.fft) and scipy.fft.fftn([3.0], axes=())[0] == 3
    """)


def test_negative_workers_are_taken_as_by_scipy_in_a_pinned_process(run_script):
    run_script("""
        import os
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        os.cpu_count = lambda: 4
        import dlfft, pytest, scipy.fft
        from dlfft._under_scipy import count_workers

        for workers in (-1, -2, -4):
            with scipy.fft.set_workers(workers):
                assert count_workers(workers) == scipy.fft.get_workers()
        with dlfft.enable():
            for module in (scipy.fft, dlfft):
                for workers in (-1, -2, -4):
                    before = sum(dlfft.cache_info()[-2:])
                    assert module.fft([1.0, 1.0], workers=workers)[0] == 2
                    assert sum(dlfft.cache_info()[-2:]) > before
                with pytest.raises(ValueError, match="workers"):
                    module.dct([1.0, 1.0], workers=-5)
    """)


@pytest.mark.parametrize(
    ("function", "shape", "options", "is_taken"),
    [
        (scipy.fft.dst, (10_000, 3), {"axis": 0}, False),
        (np.fft.rfft, (64, 255), {}, True),
        (np.fft.irfft, (64, 63), {"n": 125}, True),
        (scipy.fft.fft, (625, 64), {"axis": 0}, True),
        (scipy.fft.dct, (3125,), {}, True),
        (scipy.fft.rfft, (10_000, 3), {"axis": 0}, True),
        (scipy.fft.dstn, (10_000, 3), {}, True),
        (scipy.fft.dst, (10_000, 4), {"axis": 0}, True),
        (scipy.fft.dst, (100, 3), {"axis": 0}, True),
    ],
)
def test_only_what_they_run_faster_is_left_to_numpy_and_scipy(function, shape, options, is_taken):
    x = np.ones(shape)
    with dlfft.enable():
        assert runs_on_dlfft(function, x, **options) == is_taken
        assert runs_on_dlfft(scipy.fft.fft, x * 1j)
    if function is getattr(scipy.fft, function.__name__):
        with scipy.fft.set_backend(dlfft.scipy_backend, only=True):
            assert runs_on_dlfft(function, x, **options)
