"""The limits and modes of the host process, which must neither change results nor be changed."""

import os
import subprocess
import sys

import pytest

# Each of OpenBLAS's threads has a large buffer, and would be a thread that is not pinned.
ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1"}

UNDER_A_LIMIT = """
import warnings
import numpy as np
import dlfft

for n in (17, 1_000_003):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            x = np.zeros(n, "c16")
            x[1] = 1
            spectrum = dlfft.fft(x, workers=-1)
        except MemoryError:
            print("refused")
            continue
    k = np.arange(0, n, 1 + n // 999)
    assert abs(spectrum[k] - np.exp(-2j * np.pi * k / n)).max() < 1e-13
    print("numpy" if caught else "dlfft")
"""


def outcomes(option, megabytes):
    limit = f'ulimit {option} {megabytes * 10**6 // 1024} && exec "$@"'
    command = ["bash", "-c", limit, "-", sys.executable, "-c", UNDER_A_LIMIT]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=ONE_THREAD)
    assert done.returncode == 0, f"{megabytes} MB: {done.stderr}"
    return done.stdout.split()


def test_ulimit_v_gives_the_right_result_or_memory_error():
    found = {megabytes: outcomes("-v", megabytes) for megabytes in range(300, 4001, 100)}
    print(found)
    assert found[1000] == ["numpy", "numpy"]
    assert found[4000] == ["dlfft", "dlfft"]


def test_ulimit_d_gives_the_right_result_or_memory_error():
    found = [outcomes("-d", megabytes)[0] for megabytes in (150, 200, 250, 300, 350, 400, 2000)]
    assert (found[0], found[-1]) == ("numpy", "dlfft")


def test_with_no_room_to_start_each_call_falls_back_or_is_a_memory_error(run_script):
    code = """
        import resource, warnings
        import numpy as np, pytest
        import dlfft

        before = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (1000 << 20, before[1]))
        warnings.simplefilter("error")
        x, identity = np.array([1, 2j]), dlfft.Filter([1 + 0j, 0])
        others = lambda x: dlfft.fftconvolve(x, x), lambda _: dlfft.next_fast_len(7)
        for call in (identity, dlfft.dct, *others):
            with pytest.raises(MemoryError, match="ulimit -v"):
                call(x)
        with pytest.warns(RuntimeWarning, match="ulimit -v.*numpy.fft runs instead"):
            assert dlfft.fftn_(x.copy())[0] == 1 + 2j
        with dlfft.enable(scipy=False):
            assert np.fft.fft(x)[0] == 1 + 2j

        resource.setrlimit(resource.RLIMIT_AS, before)
        assert dlfft.fft(x)[0] == 1 + 2j and (identity(x) == x).all()
    """
    run_script(code, ONE_THREAD | {"DLFFT_WORKERS": "2"})


def test_the_limit_on_open_files_is_unchanged_for_the_process_and_its_children(run_script):
    run_script("""
        import resource, subprocess
        import dlfft

        limits = 256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        dlfft.fft([1, 2])
        assert resource.getrlimit(resource.RLIMIT_NOFILE) == limits
        assert int(subprocess.check_output("ulimit -n", shell=True)) == 256
    """)


SUBNORMAL = """
        import hashlib
        import numpy as np
        import dlfft

        values = np.random.default_rng(0).standard_normal((4, 509, 1024))
        x = (values * 1e-39).astype("f4").view("c8")

        def show_bits():
            for workers in (1, 2, 2, 2):
                print(hashlib.sha256(dlfft.fft2(x, workers=workers)).hexdigest())
"""


@pytest.mark.parametrize(
    "code",
    [
        """
        import torch
        assert torch.set_flush_denormal(True)
        show_bits()
        assert (x * 2 == 0).all()  # the mode is still set
        torch.set_flush_denormal(False)
        show_bits()
        """,
        """
        import torch
        show_bits()
        assert torch.set_flush_denormal(True)
        show_bits()
        """,
        """
        import jax
        call = jax.jit(lambda v: jax.pure_callback(lambda v: show_bits() or v, v, v))
        call(x).block_until_ready()
        show_bits()
        """,
    ],
    ids=["flush first", "flush later", "pure_callback"],
)
@pytest.mark.frameworks
def test_flushing_subnormals_changes_no_bit(run_script, code):
    [usual] = set(run_script(SUBNORMAL + "\n        show_bits()").stdout.split())
    assert run_script(SUBNORMAL + code).stdout.split() == [usual] * 8


PINNED = """
        import os, threading
        import numpy as np

        every = os.sched_getaffinity(0)
        one = {min(every)}

        def check(cpus):
            import dlfft

            before = set(os.listdir("/proc/self/task"))
            with dlfft.set_workers(-1):
                assert dlfft.get_workers() == len(cpus)
            dlfft.fft2(np.ones((4, 512, 512), "c8"), workers=-1)
            started = set(os.listdir("/proc/self/task")) - before
            assert started and all(os.sched_getaffinity(int(t)) == cpus for t in started)
            assert os.sched_getaffinity(0) == one
            print("checked")
"""


@pytest.mark.parametrize(
    ("code", "variables"),
    [
        (
            """
        import dlfft
        os.sched_setaffinity(0, one)
        check(every)
            """,
            {},
        ),
        (
            """
        threading.Thread(target=lambda: os.sched_setaffinity(0, one) or check(every)).start()
            """,
            {},
        ),
        (
            """
        import torch
        torch.get_num_threads()
        check(every)
            """,
            {"OMP_PROC_BIND": "true", "OMP_PLACES": "threads"},
        ),
        (
            """
        os.sched_setaffinity(0, one)  # as taskset does
        import torch
        check(one)
            """,
            {"OMP_PROC_BIND": "true"},
        ),
    ],
    ids=["pinned after import", "a pinned thread", "OpenMP", "a confined process"],
)
@pytest.mark.frameworks
def test_workers_follow_the_cpus_of_the_process(run_script, code, variables):
    done = run_script(PINNED + code, ONE_THREAD | variables)
    assert done.stdout == "checked\n", done.stderr
