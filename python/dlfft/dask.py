"""Lazy transforms and convolution of Dask arrays, on any chunks.

An N-D transform is a product of transforms along its axes, in any order. So it runs in stages:
each transforms, block by block, the axes that are whole in a block. Between two stages is an
exchange, which is Dask's own `rechunk`. The only order to keep is that a real transform meets its
real side along the last of its axes: rfftn starts there, and irfftn ends there.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.array.core import Array
from dask.array.overlap import ensure_minimum_chunksize, overlap
from dask.utils import parse_bytes

from . import _convolve, _core, _numpy_api, _rules
from ._arrays import precision_of, working_dtype
from ._convolve import Edge, Mode
from ._interop import Tensor
from ._margins import margins, sources
from ._options import Norm, lengths_and_axes, norm_code
from ._signatures import Integers

__all__ = ["fftconvolve", "fftn", "ifftn", "irfftn", "rfftn"]


def fftn(x: Tensor, s: Integers = None, axes: Integers = None, norm: Norm = None) -> Array:
    """The N-D discrete Fourier transform, as dlfft.fftn.

    Blocks keep about the size of the input's, in new shapes. One grows only to hold a whole line,
    or several whole axes if they fit in Dask's `array.chunk-size`, which saves an exchange.
    """
    return _transform("fft", x, s, axes, norm)


def ifftn(x: Tensor, s: Integers = None, axes: Integers = None, norm: Norm = None) -> Array:
    """The inverse of `fftn`."""
    return _transform("ifft", x, s, axes, norm)


def rfftn(x: Tensor, s: Integers = None, axes: Integers = None, norm: Norm = None) -> Array:
    """`fftn` of real input, with the last of the axes halved. It is best if that is one chunk."""
    return _transform("rfft", x, s, axes, norm)


def irfftn(x: Tensor, s: Integers = None, axes: Integers = None, norm: Norm = None) -> Array:
    """The inverse of `rfftn`."""
    return _transform("irfft", x, s, axes, norm)


def fftconvolve(
    x: Tensor, kernel: Tensor, mode: Mode = "full", *, edge: Edge = "constant"
) -> Array:
    """Convolve over all axes, as dlfft.fftconvolve. Each block borrows a rim from its neighbours.

    The kernel has x's rank, with length 1 along a batch, and goes whole to every task. Chunks
    that are shorter than the kernel are merged. Otherwise "same" keeps x's chunks.
    """
    blocks, weights = _as_lazy(x), _as_lazy(kernel)
    _convolve.check_convolution(blocks.ndim, weights.ndim, mode, edge)
    dtype = np.result_type(working_dtype(blocks.dtype), working_dtype(weights.dtype))
    if blocks.size == 0 or weights.size == 0:
        return _as_lazy(np.empty(0))
    if blocks.ndim == 0:
        return _as_lazy(blocks * weights.astype(dtype))
    # This refuses shapes that do not suit the mode.
    _core.convolved_shape(blocks.shape, weights.shape, None, _convolve.mode_code(mode))

    for axis, length in enumerate(weights.shape):
        shortest = min(length, blocks.shape[axis])
        blocks = blocks.rechunk({axis: ensure_minimum_chunksize(shortest, blocks.chunks[axis])})
        blocks = _with_margins(blocks, axis, margins(mode, length), edge)
    rims = {
        axis: margins("same", length) if blocks.numblocks[axis] > 1 else 0
        for axis, length in enumerate(weights.shape)
    }
    blocks = overlap(blocks, rims, "none")
    chunks = [
        [abs(n - length) + 1 for n in lengths]
        for lengths, length in zip(blocks.chunks, weights.shape, strict=True)
    ]
    inputs = blocks, weights.rechunk(-1).astype(dtype)
    return _map(_convolve.fftconvolve, inputs, chunks, dtype, mode="valid")


def _as_lazy(x: Tensor) -> Array:
    lazy: Array = da.asarray(x)
    if math.isnan(lazy.size):
        raise ValueError("the sizes of the chunks are unknown; call compute_chunk_sizes() first")
    return lazy


def _map(
    function: Callable[..., Any], inputs: Sequence[Array], chunks: Any, dtype: Any, **keywords: Any
) -> Array:
    meta = np.empty((0,) * len(chunks), dtype)
    result: Array = da.map_blocks(function, *inputs, chunks=chunks, meta=meta, **keywords)
    return result


def _transform(kind: str, source: Tensor, s: Integers, axes: Integers, norm: Norm) -> Array:
    x, operation = _as_lazy(source), _rules.KINDS[kind]
    norm_code(norm)  # which refuses a bad one
    lengths, axes = lengths_and_axes(x.shape, s, axes)
    if not axes and operation not in _rules.COMPLEX:
        raise ValueError("a real transform needs at least one axis")
    signal = _rules.signal_lengths(_rules.SCIPY, operation, x.shape, lengths, axes)
    read = _rules.padded_shape(operation, x.shape, signal, axes)
    x = x[tuple(map(slice, read))]  # what is cropped takes no part in an exchange
    first = axes[-1] if kind == "rfft" else None
    last = axes[-1] if kind == "irfft" else None

    pending = list(axes)
    while pending:
        whole = [axis for axis in pending if x.numblocks[axis] == 1]
        stage = _in_order(whole, pending, first, last)
        if not stage:
            stage = _in_order(_fitting(x, read, pending, first, last), pending, first, last)
            x = x.rechunk(_chunks_for(x, read, stage))
        stage_kind = kind if axes[-1] in stage else kind.replace("rfft", "fft")
        stage_lengths = [signal[axes.index(axis)] for axis in stage]
        x = _transform_blocks(stage_kind, x, stage_lengths, stage, norm)
        pending = [axis for axis in pending if axis not in stage]
    return x


def _in_order(
    candidates: list[int], pending: list[int], first: int | None, last: int | None
) -> list[int]:
    """Those of the candidates that may go now, if `first` and `last` are to keep their places."""
    if first in pending and first not in candidates:
        return []
    others_remain = len(candidates) < len(pending)
    return [axis for axis in pending if axis in candidates and not (axis == last and others_remain)]


def _fitting(
    x: Array, shape: Sequence[int], pending: list[int], first: int | None, last: int | None
) -> list[int]:
    """The axes to make whole: as many as a block has room for, the longest first, and at least one.

    They are never the whole array, unless that is one line, since one task would then do it all.
    """
    allowed_bytes = parse_bytes(dask.config.get("array.chunk-size"))
    allowed = allowed_bytes // precision_of(x.dtype).complex.itemsize
    padded = [shape[axis] if axis in pending else n for axis, n in enumerate(x.shape)]
    room = min(max(allowed, math.prod(x.chunksize)), math.prod(padded) - 1)
    turns = sorted(pending, key=lambda axis: (axis != first, axis == last, -shape[axis], -axis))
    chosen = turns[:1]
    for axis in turns[1:]:
        if shape[axis] * math.prod(shape[other] for other in chosen) <= room:
            chosen.append(axis)
    return chosen


def _chunks_for(x: Array, shape: Sequence[int], whole: list[int]) -> dict[int, int]:
    """Make those axes whole, and cut the others, outermost first, to keep the size of a block."""
    widths = [shape[axis] if axis in whole else int(n) for axis, n in enumerate(x.chunksize)]
    size = int(math.prod(x.chunksize))
    chunks = dict.fromkeys(whole, -1)
    for axis in range(x.ndim):
        if axis not in whole and math.prod(widths) > size:
            widths[axis] = max(1, widths[axis] * size // math.prod(widths))
            chunks[axis] = widths[axis]
    return chunks


def _transform_blocks(kind: str, x: Array, signal: list[int], axes: list[int], norm: Norm) -> Array:
    """One stage, over axes that are whole."""
    function = getattr(_numpy_api, kind + "n")
    shape = _rules.result_shape(_rules.KINDS[kind], x.shape, signal, axes)
    chunks = [(shape[axis],) if axis in axes else old for axis, old in enumerate(x.chunks)]
    # One point is enough to learn the result's dtype, or that the input's does not suit.
    dtype = function(np.zeros((1,) * x.ndim, x.dtype), [1] * len(axes), axes).dtype
    return _map(function, [x], chunks, dtype, s=signal, axes=axes, norm=norm)


def _with_margins(x: Array, axis: int, widths: tuple[int, int], edge: Edge) -> Array:
    """x and what lies beyond its ends, which joins the first and the last chunks."""
    (before, after), n = widths, x.shape[axis]
    if before == after == 0:
        return x

    def beyond(positions: Any) -> Any:
        if edge == "constant":
            return da.zeros_like(da.take(x, np.zeros_like(positions), axis))
        return da.take(x, sources(edge, positions, n), axis)

    parts = [beyond(np.arange(-before, 0)), x, beyond(np.arange(n, n + after))]
    chunks = list(x.chunks[axis])
    chunks[0] += before
    chunks[-1] += after
    extended: Array = da.concatenate(parts, axis).rechunk({axis: tuple(chunks)}, method="tasks")
    return extended
