"""Measuring, and its file. Whatever measures has a process of its own, since that changes bits."""

import math
import os
from collections.abc import Callable
from pathlib import Path

import dlfft
import numpy as np
import pytest


def test_measurements_reach_a_second_process(
    run_script: Callable[..., object], tmp_path: Path
) -> None:
    start = f"""
        import os, pathlib
        import numpy as np, dlfft

        path = pathlib.Path({str(tmp_path / "mesuré.txt")!r})
        x = np.random.default_rng(0).standard_normal((3, 24, 40))
    """
    first = """
        dlfft.measure(x.shape, x.dtype, seconds=0.2)
        dlfft.measure(x.shape, "c8", seconds=0.01, centered=True, workers=2)
        blur = dlfft.Filter(x[0], measure_seconds=0.1)
        expected = np.fft.irfft2(np.fft.rfft2(x) * np.fft.rfft2(x[0]))
        np.testing.assert_allclose(blur(x), expected, rtol=0, atol=1e-10)
        dlfft.save_measurements(path)
        np.savez(path.with_suffix(".npz"), spectra=dlfft.rfft2(x), blurred=blur(x))
    """
    second = """
        os.environ["DLFFT_MEASUREMENTS"] = str(path)
        expected = np.load(path.with_suffix(".npz"))
        np.testing.assert_array_equal(dlfft.rfft2(x), expected["spectra"])
        np.testing.assert_array_equal(dlfft.Filter(x[0])(x), expected["blurred"])
        dlfft.save_measurements(path)
        assert dlfft.load_measurements(path) == (4, 0)
    """
    run_script(start + first)
    run_script(start + second)


def test_calls_find_the_measurements_of_chains_cosines_and_convolvers(run_script, tmp_path) -> None:
    code = f"""
        import pathlib, re
        import numpy as np, dlfft

        path = pathlib.Path({str(tmp_path / "measurements.txt")!r})
        rng = np.random.default_rng(0)
        x, w = rng.standard_normal((2, 3, 36, 120))
        chain = dlfft.Chain(axes=(-1,)).map("x * w + g").rfft().abs2()
        calls = (
            lambda: chain(x, w=w, g=2),
            lambda: dlfft.dctn(x, axes=(-2, -1), norm="ortho"),
            lambda: dlfft.idctn(x, axes=(-2, -1), norm="ortho"),
            lambda: dlfft.Convolver(w[0, :5, :5], (36, 120))(x),
        )
        usual, source = [call() for call in calls], x.copy()

        chain.measure(x, out=None, seconds=1e-9, w=w, g=2)
        dlfft.measure(x.shape, x.dtype, seconds=1e-8, kind="dct2", norm="ortho")
        dlfft.Convolver(w[0, :5, :5], (36, 120), measure_seconds=1e-9).explain()
        np.testing.assert_array_equal(x, source)
        dlfft.save_measurements(path)
        assert dlfft.load_measurements(path) == (4, 0)

        # A cached plan is made again only if its entry gains a choice.
        for call in calls:
            call()
        path.write_text(re.sub("budget .*", "choose anything = 1", path.read_text()))
        dlfft.load_measurements(path)
        dlfft.measure((6, 8), "c8", None, seconds=1e-8, kind="dst1")  # which changes no other entry
        for call, want, plans in zip(calls, usual, (1, 1, 1, 2)):  # a convolver's is for slices too
            misses = dlfft.cache_info().misses
            np.testing.assert_array_equal(call(), want)
            assert dlfft.cache_info().misses == misses + plans
    """
    run_script(code)


def test_bad_kinds_are_refused() -> None:
    with pytest.raises(ValueError, match="dct5"):
        dlfft.measure((8, 8), "f4", kind="dct5")
    with pytest.raises(ValueError, match="centered"):
        dlfft.measure((8, 8), "f4", kind="dct2", centered=True)


@pytest.mark.parametrize(
    "call",
    [
        "dlfft.measure(shape, 'f8', seconds=3600)",
        "dlfft.Filter(np.ones(shape), measure_seconds=3600).explain()",
        "dlfft.Chain().rfft().abs2().measure(np.ones(shape), seconds=3600)",
    ],
)
def test_ctrl_c_stops_measuring(run_script: Callable[..., object], tmp_path: Path, call) -> None:
    """A call that ran to its end before it raised would have recorded what it found."""
    code = f"""
        import os, pathlib, signal, threading
        import numpy as np, dlfft, pytest

        signal.signal(signal.SIGINT, signal.default_int_handler)
        path, shape = pathlib.Path({str(tmp_path / "measurements.txt")!r}), (2310, 2310)
        dlfft.fft([1, 2])
        timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            {call}
        timer.join()
        assert threading.active_count() == 1
        dlfft.measure((8, 8), "c8", seconds=0.01)
        dlfft.save_measurements(path)
        assert dlfft.load_measurements(path) == (1, 0)
    """
    run_script(code)


def test_measuring_works_at_exit(run_script) -> None:
    code = """
        import atexit, dlfft
        atexit.register(lambda: print(dlfft.measure((8, 8), "c8", seconds=0.01)))
    """
    assert run_script(code).stdout == "None\n"


def test_a_bad_variable_is_an_error_from_calls(
    run_script: Callable[..., object], tmp_path: Path
) -> None:
    code = """
        import dlfft, pytest
        with pytest.raises(ValueError, match="DLFFT_MEASUREMENTS.*absent"):
            dlfft.fft([1, 2])
    """
    run_script(code, os.environ | {"DLFFT_MEASUREMENTS": str(tmp_path / "absent")})


def test_bad_files_are_refused(tmp_path: Path) -> None:
    path = tmp_path / "measurements.txt"
    with pytest.raises(FileNotFoundError):
        dlfft.load_measurements(path)
    with pytest.raises(OSError, match="no such file"):
        dlfft.save_measurements(path / "file")
    path.write_text("dlfft measurements 1\nrubbish\n")
    with pytest.raises(OSError, match="line 2"):
        dlfft.load_measurements(path)


@pytest.mark.parametrize(
    ("seconds", "error"),
    [
        (0, ValueError),
        (-1, ValueError),
        (math.nan, ValueError),
        (True, TypeError),
        ("1", TypeError),
    ],
)
def test_bad_budgets_are_refused(seconds: float, error: type[Exception]) -> None:
    with pytest.raises(error, match="time for measuring"):
        dlfft.measure((8, 8), "c8", seconds=seconds)
    with pytest.raises(error, match="time for measuring"):
        dlfft.Filter.from_response(np.ones(8, "c8"), measure_seconds=seconds)
    with pytest.raises(error, match="time for measuring"):
        dlfft.Convolver(np.ones(3), 8, measure_seconds=seconds)
    with pytest.raises(error, match="time for measuring"):
        dlfft.Chain().fft().measure(np.ones(8), seconds=seconds)
