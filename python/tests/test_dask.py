import subprocess
import sys
from pathlib import Path

import dask.array as da
import dlfft
import numpy as np
import pytest
import scipy.ndimage
from dask.array.fft import fft_wrap
from support import assert_close, noise, widen

EXAMPLE = Path(__file__).parents[2] / "examples" / "dask" / "blur_stack.py"


@pytest.mark.parametrize("name", [name for name in np.fft.__all__ if name[-3:] in ("fft", "ft2")])
def test_fft_wrap(rng, name):
    x = noise(rng, (6, 10, 12), "f4")
    lazy = fft_wrap(getattr(dlfft, name))(da.from_array(x, (2, -1, -1)), norm="ortho")
    result = lazy.compute()
    assert (lazy.shape, lazy.dtype) == (result.shape, result.dtype)
    assert_close(result, getattr(np.fft, name)(widen(x), norm="ortho"))


def test_map_blocks_in_other_processes(rng):
    x = noise(rng, (6, 10, 12), "c8")
    blur = dlfft.Filter(x[0])
    lazy = da.from_array(x, (3, -1, -1)).map_blocks(blur, dtype=x.dtype).map_blocks(dlfft.fft2)
    assert_close(lazy.compute(scheduler="processes", num_workers=1), dlfft.fft2(blur(x)))


def test_the_example_blurs_a_stack_on_a_local_cluster(rng, tmp_path):
    stack = noise(rng, (7, 48, 45), "i8")
    source, target = tmp_path / "stack.npy", tmp_path / "blurred.npy"
    np.save(source, stack)
    options = ["--sigma", "3", "--chunk", "2", "--processes", "2"]
    subprocess.run([sys.executable, EXAMPLE, source, target, *options], check=True, timeout=300)
    expected = scipy.ndimage.gaussian_filter(widen(stack), (0, 3, 3), mode="wrap", truncate=7)
    assert_close(np.load(target), expected)
