import itertools
import math
import runpy
import subprocess
import sys
from pathlib import Path

import dask
import dask.array as da
import dlfft
import dlfft.dask
import numpy as np
import pytest
from dask.array.fft import fft_wrap
from hypothesis import given, settings
from hypothesis import strategies as st
from support import NORMS, SEEDS, assert_close, distinct_axes, noise, widen

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "dask" / "transform_volume.py"

NAMES = ["fftn", "ifftn", "rfftn", "irfftn"]


@st.composite
def chunked(draw, dtypes):
    """An array, and the same in uneven chunks, of which some may be empty."""
    shape = draw(st.lists(st.integers(1, 9), min_size=1, max_size=3))
    x = noise(np.random.default_rng(draw(SEEDS)), shape, draw(st.sampled_from(dtypes)))
    cuts = (sorted(draw(st.lists(st.integers(0, n), max_size=2))) for n in shape)
    chunks = [tuple(np.diff([0, *at, n]).tolist()) for at, n in zip(cuts, shape, strict=True)]
    return x, da.from_array(x, tuple(chunks))


def computed(lazy):
    """The values, once each block is seen to have the shape and dtype that were promised."""
    blocks = dask.compute(*lazy.to_delayed().flat, scheduler="sync")
    assert [block.shape for block in blocks] == list(itertools.product(*lazy.chunks))
    assert {block.dtype for block in blocks} == {lazy.dtype}
    return lazy.compute(scheduler="sync")


@settings(max_examples=60)
@given(st.sampled_from(NAMES), st.data(), NORMS, st.sampled_from([1, 200, "128MiB"]))
def test_any_transform_on_any_chunks_is_numpys(name, data, norm, chunk_size):
    x, lazy = data.draw(chunked(["f8", "f4", "u1"] + ["c8", "c16"] * (name != "rfftn")))
    axes = data.draw(distinct_axes(x.ndim))
    s = [data.draw(st.integers(1, 10)) for _ in axes]
    if x.shape[axes[-1]] > 1 and data.draw(st.booleans()):
        s = None
    before = x.copy()
    with dask.config.set({"array.chunk-size": chunk_size}):
        result = computed(getattr(dlfft.dask, name)(lazy, s, axes, norm))
    assert result.dtype == getattr(dlfft, name)(x, s, axes).dtype
    # A real result ignores part of its input, so what is left may cancel.
    floor = np.linalg.norm(getattr(np.fft, name)(abs(widen(x)), s, axes, norm))
    assert_close(result, getattr(np.fft, name)(widen(x), s, axes, norm), floor)
    assert np.array_equal(x, before)


PLANE_BYTES = 16 * 16 * 8

# The name, the chunks of a cube of side 16, the axes, the bytes that a block may grow to, and the
# number of exchanges.
EXCHANGES = {
    "one block": ("fftn", -1, None, 1, 0),
    "a stack of whole planes": ("rfftn", (2, -1, -1), (1, 2), 1, 0),
    "a stack of tiled planes": ("fftn", (4, 8, 8), (1, 2), 1, 1),
    "slabs": ("fftn", (2, -1, -1), None, 1, 1),
    "slabs across the last axis": ("ifftn", (-1, -1, 2), None, 1, 1),
    "slabs of reals": ("rfftn", (2, -1, -1), None, 1, 1),
    "slabs that cut the real axis": ("rfftn", (-1, -1, 2), None, 1, 2),
    "slabs of a half spectrum": ("irfftn", (2, -1, -1), None, 1, 1),
    "slabs that cut the halved axis": ("irfftn", (-1, -1, 2), None, 1, 1),
    "pencils, with room for a plane": ("fftn", (2, 2, -1), None, PLANE_BYTES, 1),
    "pencils, without": ("fftn", (2, 2, -1), None, PLANE_BYTES - 1, 2),
    "cubes, with room for a plane": ("irfftn", 4, None, PLANE_BYTES, 2),
    "cubes, without": ("rfftn", 4, None, PLANE_BYTES - 1, 3),
    "cubes, with room for everything": ("fftn", 4, None, "128MiB", 2),
}


def count_exchanges(lazy):
    return sum(name.startswith("rechunk-merge") for name in lazy.dask.layers)


@pytest.mark.parametrize("case", EXCHANGES)
def test_there_are_as_few_exchanges_as_the_axes_allow(case):
    name, chunks, axes, room, count = EXCHANGES[case]
    x = da.ones((16, 16, 16), dtype="f4", chunks=chunks)
    # Dask would do a rechunk in several steps, if that made a large graph smaller.
    with dask.config.set({"array.chunk-size": room, "array.rechunk.threshold": 1000}):
        result = getattr(dlfft.dask, name)(x, axes=axes)
    assert count_exchanges(result) == count
    growth = 2 if name == "irfftn" else 1
    assert math.prod(result.chunksize) <= growth * max(math.prod(x.chunksize), 16 * 16)


def test_there_and_back_takes_two_exchanges_and_computes_nothing():
    def fail(block):
        raise AssertionError("computed")

    x = da.ones((16, 16, 16), chunks=(4, -1, -1)).map_blocks(fail, meta=np.empty((0, 0, 0)))
    assert count_exchanges(dlfft.dask.irfftn(dlfft.dask.rfftn(x))) == 2
    assert dlfft.dask.fftconvolve(x, x[:3, :4, :1], "same", edge="wrap").chunks == x.chunks


@settings(max_examples=60)
@given(
    chunked(["f8", "f4", "c8", "i2"]),
    st.data(),
    st.sampled_from(["full", "same", "valid"]),
    st.sampled_from(["constant", "wrap", "reflect", "nearest"]),
)
def test_any_convolution_on_any_chunks_is_dlffts(arrays, data, mode, edge):
    x, lazy = arrays
    shape = [data.draw(st.sampled_from([2, 3, 1, 4, 11])) for _ in x.shape]
    kernel = noise(np.random.default_rng(0), shape, data.draw(st.sampled_from(["f4", "c16"])))
    lazy_kernel = da.from_array(kernel, 2) if data.draw(st.booleans()) else kernel
    try:
        expected = dlfft.fftconvolve(widen(x), widen(kernel), mode, edge=edge)
    except ValueError:
        with pytest.raises(ValueError, match="valid"):
            dlfft.dask.fftconvolve(lazy, lazy_kernel, mode, edge=edge)
        return
    result = computed(dlfft.dask.fftconvolve(lazy, lazy_kernel, mode, edge=edge))
    assert_close(result, expected, floor=np.linalg.norm(x) * np.linalg.norm(kernel))


def test_inputs_that_are_not_lazy_or_have_no_points():
    assert computed(dlfft.dask.fftn([1, 1])).tolist() == [2, 0]
    assert computed(dlfft.dask.fftn(da.ones(2), axes=())).tolist() == [1, 1]
    assert computed(dlfft.dask.rfftn(da.ones((0, 6), chunks=2), axes=[1])).shape == (0, 4)
    assert computed(dlfft.dask.fftconvolve(da.ones(0), [1, 2])).shape == (0,)
    assert dlfft.dask.fftconvolve(2, 3).compute() == 6


BAD_CALLS = {
    "compute_chunk_sizes": (ValueError, lambda x: dlfft.dask.fftn(x[x > 0])),
    "needs real input": (TypeError, lambda x: dlfft.dask.rfftn(x * 1j)),
    "needs numbers": (TypeError, lambda x: dlfft.dask.fftn(x.astype("U1"))),
    "at least one axis": (ValueError, lambda x: dlfft.dask.irfftn(x, axes=())),
    "repeated": (ValueError, lambda x: dlfft.dask.fftn(x, axes=(0, 0))),
    "data points": (ValueError, lambda x: dlfft.dask.fftn(x, (0, 2))),
    "norm must be": (ValueError, lambda x: dlfft.dask.ifftn(x, norm="unitary")),
    "edge must be": (ValueError, lambda x: dlfft.dask.fftconvolve(x, x, edge="mirror")),
    "have 2 and 1 axes": (ValueError, lambda x: dlfft.dask.fftconvolve(x, [1, 2])),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_a_bad_call_is_refused_before_anything_is_computed(cause):
    error, call = BAD_CALLS[cause]
    with pytest.raises(error, match=cause):
        call(da.ones((4, 6), chunks=2))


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


@pytest.mark.parametrize(("dtype", "order"), [("c8", "C"), (">i2", "F")])
@pytest.mark.parametrize("planes", [1, 8])  # in a block; with one, the exchange cuts rows too
def test_the_example_writes_blocks_of_any_shape(rng, tmp_path, dtype, order, planes):
    example = runpy.run_path(EXAMPLE)
    volume = np.asarray(noise(rng, (16, 6, 10), dtype), order=order)
    source, target = tmp_path / "volume.npy", tmp_path / "spectrum.npy"
    np.save(source, volume)
    example["transform"](source, target, example["BLOCKS_IN_MEMORY"] * planes * volume[0].nbytes)
    expected = (np.fft.fftn if dtype == "c8" else np.fft.rfftn)(widen(volume))
    assert_close(np.load(target), expected)


def test_the_example_runs_from_the_command_line(rng, tmp_path):
    volume = noise(rng, (7, 48, 45), "f4")
    source, target = tmp_path / "volume.npy", tmp_path / "spectrum.npy"
    np.save(source, volume)
    command = [sys.executable, EXAMPLE, source, target, "--processes", "1"]
    subprocess.run(command, check=True, timeout=300)
    assert_close(np.load(target), np.fft.rfftn(widen(volume)))


def test_two_workers_transform_a_volume_that_is_larger_than_their_memory():
    """The benchmark checks every value, and that each worker kept to its limit."""
    benchmark = ROOT / "bench_results" / "cluster.py"
    command = [sys.executable, benchmark, "dlfft", "--memory", "256MiB", "--times", "1.1"]
    subprocess.run(command, check=True, timeout=300)
