"""Forked children. DLFFT_TEST_FORKS sets how many the soak test makes."""

import os

import pytest

IN_CHILD = """
        import multiprocessing, os, resource, warnings
        import numpy as np, pytest
        import dlfft

        warnings.simplefilter("error", RuntimeWarning)

        def in_child(call, *args):
            process = multiprocessing.get_context("fork").Process(target=call, args=args)
            process.start()
            process.join()
            assert process.exitcode == 0

        def lookups():
            return sum(dlfft.cache_info()[-2:])
"""

EVERY_CALL = """
        import scipy.fft

        x = np.random.default_rng(0).standard_normal((3, 130, 71))
        blur = dlfft.Filter(x[0])
        smooth = dlfft.Convolver(x[0, :3, :3], x.shape[1:], edge="wrap")
        chain = dlfft.Chain().multiply("w").rfft().abs2().sum(0)

        class Legacy:
            def __init__(self, array):
                self.array = array

            def __dlpack__(self):
                return self.array.__dlpack__()

        def transforms():
            with scipy.fft.set_backend(dlfft.scipy_backend):
                yield scipy.fft.fft2(x)
            with dlfft.enable():
                yield from (np.fft.rfft2(x), scipy.fft.ifft(x))
            for name in ("fft", "ifftn", "rfft2", "irfft2", "hfft", "ihfft"):
                yield getattr(dlfft, name)(x, norm="forward")
            yield dlfft.fft2(x, centered=True)
            yield dlfft.fft2_(x + 1j, centered=True, workers=2)
            yield dlfft.ifft2_(Legacy(x + 1j), None, assume_writable=True).array

        others = [
            lambda: blur(x),
            lambda: dlfft.Filter(x)(x),
            lambda: smooth(x),
            lambda: chain(x, w=x[0]),
            lambda: dlfft.fftconvolve(x, x),
            lambda: dlfft.fftconvolve(x, x, axes=-1),
            lambda: dlfft.next_fast_len(1009),
            dlfft.simd_level,
        ]
        expected = [*transforms(), *(call() for call in others)]
"""


def test_children_and_grandchildren_give_the_parents_bits(run_script):
    code = """
        def child(depth):
            results = [*transforms(), *(call() for call in others)]
            for result, wanted in zip(results, expected, strict=True):
                np.testing.assert_array_equal(result, wanted)
            assert lookups() >= len(results) - 2
            if depth > 1:
                in_child(child, depth - 1)

        in_child(child, 3)
        in_child(in_child, child, 1)  # through one that makes no call
        child(1)
    """
    run_script(IN_CHILD + EVERY_CALL + code)


def test_a_child_that_cannot_copy_the_library_falls_back_or_refuses(run_script):
    code = """
        def child():
            global blur, chain
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                for result, wanted in zip(transforms(), expected):
                    np.testing.assert_allclose(result, wanted, rtol=0, atol=1e-10)
            [warning] = caught
            assert "spawn or forkserver" in str(warning.message)
            assert dlfft.fftconvolve([2], [3, 4]).tolist() == [6, 8]
            with pytest.raises(TypeError, match="float64"):
                dlfft.fft2_(x)
            with pytest.raises(ValueError, match="read-only"):
                dlfft.fft2_(np.broadcast_to(x + 1j, x.shape))
            for call in others:
                with pytest.raises(RuntimeError, match="ulimit -f.*spawn or forkserver"):
                    call()
            del blur, chain

        in_child(child)
    """
    run_script(IN_CHILD + EVERY_CALL + code)


@pytest.mark.parametrize("method", ["fork", "forkserver"])
def test_a_pool_filters_after_the_main_module_has(run_script, method):
    run_script(f"""
        import multiprocessing
        import numpy as np
        import dlfft

        images = np.random.default_rng(0).standard_normal((6, 40, 50))
        blur = dlfft.Filter(images[0])
        blurred = blur(images[1])  # a fork server runs this too

        def work(image):
            return blur(image) + dlfft.fftconvolve(image, images[0], "same")

        if __name__ == "__main__":
            multiprocessing.set_forkserver_preload(["script"])
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                np.testing.assert_array_equal(pool.map(work, images), list(map(work, images)))
                np.testing.assert_array_equal(pool.apply(blur, (images[1],)), blurred)
    """)


@pytest.mark.frameworks
def test_a_dataloader_with_forked_workers_runs_before_and_after_first_use(run_script):
    done = run_script("""
        import torch
        import dlfft

        images = torch.randn(8, 32, 32, dtype=torch.complex64)
        spectra = torch.fft.fft2(images)
        identity = dlfft.Filter.from_response(torch.ones(32, 32))

        def load(step):
            return torch.cat(list(torch.utils.data.DataLoader(
                images, batch_size=2, num_workers=2, multiprocessing_context="fork",
                collate_fn=lambda batch: step(torch.stack(batch)),
            )))

        for _ in range(2):
            torch.testing.assert_close(load(identity.apply_), images)
            torch.testing.assert_close(load(dlfft.fft2_), spectra, rtol=0, atol=1e-4)
            identity(images)
    """)
    assert "numpy.fft runs instead" not in done.stderr


@pytest.mark.parametrize("text", ["3", "all"])
def test_the_workers_variable_holds_in_a_child(run_script, text):
    code = """
        def check(call):
            if os.environ["DLFFT_WORKERS"] == "3":
                assert call() == pytest.approx(3)
            else:
                with pytest.raises(ValueError, match="DLFFT_WORKERS"):
                    call()

        identity = dlfft.Filter([1, 0])
        calls = [lambda: identity([3, 4])[0], lambda: dlfft.fft([1, 2])[0], dlfft.get_workers]
        for _ in range(2):
            for call in calls:
                in_child(check, call)
            check(dlfft.get_workers)  # starts the library
    """
    run_script(IN_CHILD + code, os.environ | {"DLFFT_WORKERS": text})


def test_a_child_has_the_parents_settings_and_measurements(run_script, tmp_path):
    first, second = tmp_path / "first.txt", tmp_path / "second.txt"
    run_script(f"""
        import dlfft
        dlfft.measure((6, 10), "c8", seconds=0.01)
        dlfft.save_measurements({str(first)!r})
    """)
    code = f"""
        def child():
            assert dlfft.cache_info().limit == 10**6
            dlfft.save_measurements({str(second)!r})
            assert dlfft.load_measurements({str(second)!r}) == (2, 0)
            before = lookups()
            np.fft.fft([1, 2])
            assert lookups() == before + 1

        dlfft.enable(scipy=False)
        dlfft.set_cache_limit(10**6)
        dlfft.measure((6, 12), "c8", seconds=0.01)
        os.remove(os.environ["DLFFT_MEASUREMENTS"])
        in_child(child)
    """
    run_script(IN_CHILD + code, os.environ | {"DLFFT_MEASUREMENTS": str(first)})


def test_many_forks_work_while_another_thread_transforms(run_script):
    code = """
        import random, signal, threading, time

        image = np.random.default_rng(0).standard_normal((512, 512)).astype("f4")
        blur = dlfft.Filter(image, workers=2)
        expected = dlfft.rfft2(image), blur(image)
        forks = multiprocessing.Value("i")
        threading.excepthook = lambda _: os._exit(1)

        def check():
            assert (dlfft.rfft2(image, workers=2) == expected[0]).all()
            assert (blur(image) == expected[1]).all()

        def check_for_ever():
            while True:
                check()

        def child(depth):
            signal.alarm(100)  # ends one that hangs
            forks.value += 1
            if depth > 1:  # this fork may meet a runtime that is just starting
                threading.Thread(target=check_for_ever, daemon=True).start()
                time.sleep(random.Random(forks.value).random() / 100)
                in_child(child, depth - 1)
            check()

        threading.Thread(target=check_for_ever, daemon=True).start()
        while forks.value < int(os.environ.get("DLFFT_TEST_FORKS", 100)):
            in_child(child, 1 + 2 * (forks.value % 5 == 0))
    """
    run_script(IN_CHILD + code)
