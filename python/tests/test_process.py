"""Living in a Python process: loading, the GIL, signals, leaks and exit."""

import os
import sys
import threading
from collections.abc import Callable

import dlfft
import numpy as np
import pytest


def test_importing_loads_neither_the_library_nor_a_framework(run_script):
    run_script("""
        import os, pathlib, sys
        import dlfft

        def loaded():
            return "libdlfft" in pathlib.Path("/proc/self/maps").read_text()

        os.environ.pop("DLFFT_WORKERS", None)
        assert dlfft.get_workers() == 1
        assert not loaded()
        dlfft.fft([1, 2])
        assert loaded()
        assert not {"torch", "jax", "scipy", "pyarrow", "dask"} & set(sys.modules)
    """)


def test_many_kernels_are_convolved_past_the_memory_limit(
    run_script: Callable[..., object],
) -> None:
    code = """
        import resource, warnings
        import numpy as np, pytest
        import dlfft

        before = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, before[1]))
        dlfft.simd_level()  # first use fixes the limit
        resource.setrlimit(resource.RLIMIT_DATA, before)
        warnings.simplefilter("error")

        x = np.broadcast_to(1.0, (2, 1700, 2**14))
        gains = np.arange(1.0, 1701)[None, :, None]
        kernels = np.broadcast_to(gains, (1, 1700, 2**14))  # their responses would take 212 MiB
        result = dlfft.fftconvolve(x, kernels, "valid", axes=2)
        assert result.shape == (2, 1700, 1)
        np.testing.assert_allclose(result / gains, 2**14, rtol=1e-9)

        long = np.broadcast_to(1j, 2**24)
        with pytest.raises(MemoryError, match="limit"):
            dlfft.fftconvolve(long, long, "valid")
    """
    run_script(code, os.environ | {"OPENBLAS_NUM_THREADS": "1"})


def test_the_memory_limit_follows_the_process_and_numpy_runs_what_is_past_it(run_script):
    code = """
        import resource
        import numpy as np, pytest
        import dlfft

        before = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, before[1]))
        dlfft.simd_level()  # first use fixes the limit
        resource.setrlimit(resource.RLIMIT_DATA, before)

        x = np.zeros(2**21 + 17, "c16")
        x[1] = 1
        with pytest.raises(MemoryError, match="limit"):
            dlfft.Filter(x)(x)
        with pytest.warns(RuntimeWarning, match=f"limit is {200 << 20}, so numpy.fft runs"):
            spectrum = dlfft.fft(x)
            assert abs(spectrum - np.exp(-2j * np.pi * dlfft.fftfreq(x.size))).max() < 1e-13
            assert dlfft.ifft2_(spectrum, None) is spectrum
        assert abs(spectrum - x).max() < 1e-13
    """
    run_script(code, os.environ | {"OPENBLAS_NUM_THREADS": "1"})  # each has a large buffer


@pytest.mark.parametrize(
    "call", [dlfft.fft2, dlfft.fft2_, dlfft.Filter(np.ones((512, 512), "c8")).apply_]
)
def test_calls_release_the_gil(call):
    x = np.zeros((512, 512), "c8")
    call(x)
    seen, stop = threading.Event(), threading.Event()

    def work():
        for _ in range(2000):
            if not seen.is_set():
                call(x)
        stop.set()

    # With no forced switches, this thread runs again only when the other lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=work)
        thread.start()
        overlapped = not stop.is_set()
        seen.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert overlapped


def test_ctrl_c_still_interrupts(run_script):
    run_script("""
        import os, signal, threading
        import numpy as np, pytest

        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        import dlfft

        x = dlfft.fft2_(np.zeros((8, 256, 256), "c8"))
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            while True:
                dlfft.fft2_(x, workers=2)
    """)


@pytest.mark.frameworks
def test_200000_calls_leave_memory_and_references_flat_and_exit_is_clean(run_script):
    done = run_script("""
        import gc, sys, threading
        import jax.numpy as jnp, numpy as np, psutil, pyarrow as pa, scipy.fft, torch
        import dlfft

        dlfft.enable()
        x = np.zeros((8, 8), "c8")
        tensor, frozen, column = torch.tensor(x), jnp.array(x), pa.array(np.zeros(8))
        real, axes, blur = x.real.copy(), (0, 0), dlfft.Filter(x)
        working = [
            lambda: dlfft.fft2_(x),
            lambda: dlfft.ifft2_(tensor),
            lambda: dlfft.fft2(x, (9, 4)),
            lambda: np.fft.hfft(x.T, 30),
            lambda: np.fft.ifft([1, 2]),
            lambda: scipy.fft.fft(x, overwrite_x=True, workers=2),
            lambda: scipy.fft.dct(real),
            lambda: scipy.fft.dctn(real, axes=0),
            lambda: dlfft.dctn(x, s=(9, 4)),
            lambda: dlfft.idstn(tensor, (1, 2), orthogonalize=True),
            lambda: dlfft.rfft2(tensor.real),
            lambda: dlfft.fft2(frozen),
            lambda: dlfft.rfft(column),
            lambda: blur.apply_(x),
            lambda: dlfft.Filter(real[0])(real),
            lambda: dlfft.fftconvolve(real, real),
            lambda: dlfft.explain((8,), "c8", None),
        ]
        failing = [
            lambda: dlfft.fft2_(x, axes),
            lambda: dlfft.fft2_(tensor, axes),
            lambda: dlfft.fft2_(real),
            lambda: dlfft.fft2_(frozen),
            lambda: dlfft.fft2_(column),
            lambda: dlfft.fft2_(axes),
            lambda: dlfft.fft2_(x, (0, None)),
            lambda: dlfft.fft2(x, out=real),
            lambda: scipy.fft.fftn(x, axes=axes),
            lambda: dlfft.dstn(real, 5),
            lambda: blur.apply_(real),
            lambda: blur.apply_(x[:4]),
        ]

        def run(calls):
            for _ in range(calls // (len(working) + len(failing))):
                for call in working:
                    call()
                for call in failing:
                    try:
                        call()
                    except (ValueError, TypeError, BufferError):
                        continue
                    raise AssertionError("a bad call passed")
            gc.collect()
            counts = [sys.getrefcount(o) for o in (x, tensor, frozen, column, real, axes, blur)]
            counts.append(tensor._use_count())
            return counts, sys.getallocatedblocks(), psutil.Process().memory_info().rss

        counts, blocks, resident = run(40_000)
        counts_after, blocks_after, resident_after = run(200_000)
        assert counts_after == counts, (counts, counts_after)
        assert blocks_after - blocks < 1000, (blocks, blocks_after)
        assert resident_after - resident < 4 << 20, (resident, resident_after)

        def forever():
            while True:
                dlfft.fft2_(x)

        alive = [call() for call in working]
        threading.Thread(target=forever, daemon=True).start()
    """)
    assert done.stderr == ""
