"""dlfft.torch works on PyTorch's own threads, and its bits do not depend on them."""

import os

import dlfft
import dlfft.torch
import pytest
import torch
from torch_support import KINDS, tensor_for


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.parametrize("shape", [(700, 14, 14), (5, 160, 171), (1, 480, 640)], ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_the_bits_do_not_depend_on_the_threads(rng, set_threads, kind, shape):
    x = tensor_for(kind, rng, shape).requires_grad_()

    def both_passes(threads, workers):
        set_threads(threads)
        with dlfft.set_workers(workers):
            result = getattr(dlfft.torch, kind + "2")(x)
            gradient = torch.autograd.grad(result, x, result)[0]
        return result.numpy(force=True).tobytes(), gradient.numpy().tobytes()

    alone = both_passes(1, 1)
    for threads, workers in (2, 2), (3, 3), (3, 2), (2, 3):
        assert both_passes(threads, workers) == alone, (threads, workers)


@pytest.mark.parametrize(("variable", "expected"), [("", "3 7"), ("5", "5 7")])
def test_workers_follow_torch_unless_dlfft_is_told(run_script, variable, expected):
    script = """
        import dlfft.torch, torch
        dlfft._core.transform = lambda *arguments: print(arguments[5])
        torch.get_num_threads = lambda: 3
        dlfft.torch.fft(torch.ones(4))
        with dlfft.set_workers(7):
            dlfft.torch.fft(torch.ones(4))
    """
    done = run_script(script, env=os.environ | {"DLFFT_WORKERS": variable})
    assert done.stdout.split() == expected.split()


def test_openmps_threads_work_for_dlfft_torch_alone_and_not_after_a_fork(run_script):
    # With these variables, OpenMP prints a line for each thread of the first parallel region.
    script = """
        import ctypes, os, warnings, dlfft, dlfft.torch, numpy as np, torch
        warnings.filterwarnings("ignore", ".*fork")
        torch.set_num_threads(2)
        x = torch.from_numpy(np.ones((64, 128, 128), np.complex64))

        def mark(text):
            ctypes.CDLL(None).fflush(None)
            print(text, flush=True)

        os.dup2(1, 2)  # runtimes differ in where they print
        dlfft.torch.fft(x[0, 0])
        dlfft.fft2(x.numpy(), workers=2)
        with dlfft.set_workers(3):
            dlfft.torch.fft2(x)
        if os.fork() == 0:
            dlfft.torch.fft2(x)
            mark("forked")
            os._exit(0)
        os.wait()
        mark("lending")
        dlfft.torch.fft2(x)
        mark("done")
    """
    shown = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "region", "DLFFT_WORKERS": ""}
    done = run_script(script, env=os.environ | shown)
    assert done.stdout.split() == ["forked", "lending", "region", "region", "done"]


@pytest.mark.parametrize("limit", [{"GOMAXPROCS": "1"}, {"OMP_THREAD_LIMIT": "1"}], ids=str)
def test_fewer_threads_than_workers_do_all_the_work(run_script, limit):
    script = """
        import dlfft.torch, torch
        torch.set_num_threads(2)
        x = torch.rand(64, 128, 128)
        assert torch.allclose(dlfft.torch.irfft2(dlfft.torch.rfft2(x)), x, atol=1e-5)
    """
    run_script(script, env=os.environ | limit)


def test_a_forked_child_does_not_wait_for_its_parents_threads(run_script):
    run_script("""
        import multiprocessing, dlfft.torch, numpy as np, torch
        torch.set_num_threads(2)
        images = torch.rand(8, 256, 256, dtype=torch.complex64)
        expected = dlfft.torch.fft2(images).numpy()

        def check(_):
            return np.array_equal(dlfft.torch.fft2(images).numpy(), expected)

        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(check, [0]) == [True]
    """)


def test_a_forked_dataloader_worker_transforms(run_script):
    run_script("""
        import warnings, dlfft.torch, torch
        warnings.filterwarnings("error", module="dlfft")
        images = torch.rand(6, 512, 512, dtype=torch.complex64)
        expected = dlfft.torch.fft2(images)
        loader = torch.utils.data.DataLoader(
            images, None, num_workers=1, collate_fn=dlfft.torch.fft2, multiprocessing_context="fork"
        )
        assert torch.equal(torch.stack(list(loader)), expected)
    """)


@pytest.mark.parametrize(("processors", "count"), [("8", "6"), ("3", "3")])
def test_a_first_call_asks_for_as_many_lent_threads_as_go_may_run(run_script, processors, count):
    script = """
        import ctypes as c, pathlib, dlfft, numpy as np
        Work = c.CFUNCTYPE(None, c.c_void_p, c.c_int)

        @c.CFUNCTYPE(None, Work, c.c_void_p, c.c_int, c.c_void_p)
        def loop(work, job, count, context):
            print(count)
            for i in range(count):
                work(job, i)

        library = c.CDLL(str(pathlib.Path(dlfft.__file__).with_name("libdlfft.so")))
        assert library.dlfft_lend_threads(loop, None) == 0
        dlfft.fft2(np.ones((600, 64, 64), np.complex64), workers=6)
    """
    done = run_script(script, env=os.environ | {"GOMAXPROCS": processors})
    assert done.stdout.split() == [count]
