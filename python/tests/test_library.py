"""Workers, the cache, fast lengths and recipes."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import dlfft
import numpy as np
import pytest
from support import noise


def test_the_worker_count_does_not_change_the_bits(rng):
    x = noise(rng, (3, 300, 512), "c8")
    for workers in (2, 5, -1, 2**40):
        np.testing.assert_array_equal(dlfft.fft2(x, workers=workers), dlfft.fft2(x, workers=1))


def test_set_workers_lasts_for_its_block_and_thread():
    default = dlfft.get_workers()
    with dlfft.set_workers(default + 2), ThreadPoolExecutor(1) as pool:
        assert pool.submit(dlfft.get_workers).result() == default
        with dlfft.set_workers(-1):
            assert dlfft.get_workers() == len(os.sched_getaffinity(0))
        assert dlfft.get_workers() == default + 2
    assert dlfft.get_workers() == default


@pytest.mark.parametrize(("text", "printed"), [("", "1"), (" 3 ", "3"), ("all", "DLFFT_WORKERS")])
def test_the_default_comes_from_the_environment(run_script, text, printed):
    code = """
        import dlfft
        try:
            print(dlfft.get_workers())
        except ValueError as error:
            print(error)
        dlfft.set_workers(7)
        assert dlfft.get_workers() == 7 and dlfft.fft([1, 1])[0] == 2
    """
    assert printed in run_script(code, os.environ | {"DLFFT_WORKERS": text}).stdout.split()


@pytest.mark.parametrize("at_start", [{}, {"DLFFT_WORKERS": "2"}])
def test_the_variable_may_be_set_until_first_use(
    run_script: Callable[..., object], at_start: dict[str, str]
) -> None:
    code = """
        import os
        import dlfft

        os.environ["DLFFT_WORKERS"] = "5"
        assert dlfft.get_workers() == 5
        os.environ["DLFFT_WORKERS"] = "6"
        assert dlfft.get_workers() == 5
    """
    run_script(code, at_start | {k: v for k, v in os.environ.items() if k != "DLFFT_WORKERS"})


def test_the_cache_can_be_read_capped_and_emptied():
    limit = dlfft.cache_info().limit
    dlfft.set_cache_limit(1 << 18)
    for n in range(1000, 1100):
        dlfft.fft(np.ones(n, "c16"))
    capped = dlfft.cache_info()
    dlfft.set_cache_limit(limit)
    assert 0 < capped.bytes <= capped.limit == 1 << 18
    dlfft.clear_cache()
    assert dlfft.cache_info()[:4] == (0, 0, limit, 0)


@pytest.mark.parametrize("real", [False, True])
def test_next_fast_len_rounds_up_to_a_smooth_length(real):
    assert [dlfft.next_fast_len(n, real) for n in (0, 1, 1024)] == [0, 1, 1024]
    assert 1009 < dlfft.next_fast_len(np.int64(1009), real) <= 1024


@pytest.mark.parametrize("dtype", ["c8", "c16", "f4", float])
def test_explain_shows_the_level_and_the_recipe(dtype):
    text = dlfft.explain((4, 96, 257), dtype)
    assert dlfft.simd_level() in text
    assert "257" in text


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: dlfft.set_workers(0), ValueError),
        (lambda: dlfft.set_cache_limit(-1), ValueError),
        (lambda: dlfft.next_fast_len(-1), ValueError),
        (lambda: dlfft.next_fast_len(2**62), ValueError),
        (lambda: dlfft.next_fast_len(2.5), TypeError),
        (lambda: dlfft.explain((8,), "c8"), ValueError),
        (lambda: dlfft.explain((8, -8), "c8"), ValueError),
        (lambda: dlfft.explain((2**40 + 1,), "c8", None), MemoryError),
    ],
)
def test_bad_settings_are_refused(call, error):
    with pytest.raises(error):
        call()
