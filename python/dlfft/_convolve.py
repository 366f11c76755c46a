"""Linear convolution, with the arguments and results of scipy.signal.fftconvolve."""

import math
import operator
from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _core
from ._arrays import DOUBLE, Array, allocate, dtype_code, fit, working_dtype
from ._interop import Tensor, as_array, like
from ._options import norm_code, worker_count
from ._transform import FFT, IFFT, IRFFT, RFFT, compute

# In the order of their codes in dlfft.h.
Mode: TypeAlias = Literal["full", "same", "valid"]
_MODES = get_args(Mode)


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up that dlfft transforms quickly."""
    dtype = DOUBLE.real if real else DOUBLE.complex
    if operator.index(target) == 0:  # as in SciPy
        return 0
    try:
        return _core.next_fast_len(dtype_code(dtype), target)
    except MemoryError as error:
        raise ValueError(*error.args) from None


def fftconvolve(
    in1: Tensor,
    in2: Tensor,
    mode: Mode = "full",
    axes: int | Sequence[int] | None = None,
    *,
    workers: int | None = None,
) -> Tensor:
    """Convolve two arrays of one rank over `axes`, by default all; other axes broadcast.

    "full" keeps every overlap, "same" the centre in in1's shape, and "valid" only where one
    input covers the other. The result has in1's type if that is PyTorch's or JAX's.
    """
    first, second = as_array(in1), as_array(in2)
    dtype = np.result_type(working_dtype(first.dtype), working_dtype(second.dtype))
    workers = worker_count(workers)
    if mode not in _MODES:
        raise ValueError(f'mode must be "full", "same" or "valid", not {mode!r}')
    if first.ndim != second.ndim:
        raise ValueError(f"the inputs have {first.ndim} and {second.ndim} axes")
    if first.size == 0 or second.size == 0:
        return like(in1, np.empty(0))
    axes = _convolved_axes(first.shape, second.shape, axes)
    if mode == "same":  # where in1 would be broadcast, only the middle of in2 is kept
        kept = [1 if n == 1 else m for n, m in zip(first.shape, second.shape, strict=True)]
        second = _centre(second, kept)
    if not axes:
        return like(in1, np.array(first * second))
    if mode == "valid" and not _covers(first, second, axes):
        first, second = second, first
        if not _covers(first, second, axes):
            raise ValueError('in "valid" mode, one input must cover the other along every axis')
    first, second = (fit(array, array.shape, dtype)[0] for array in (first, second))
    one_kernel = second.size == math.prod(second.shape[axis] for axis in axes)
    method = _convolve_batch if one_kernel else _convolve_pairs
    return like(in1, method(first, second, mode, axes, workers))


def _convolved_axes(
    first: tuple[int, ...], second: tuple[int, ...], axes: int | Sequence[int] | None
) -> list[int]:
    """The axes that need a transform: along one of length 1, convolving is broadcasting."""
    rank = len(first)
    chosen = range(rank) if axes is None else normalize_axis_tuple(axes, rank, "axes")
    if axes is not None and not chosen:
        raise ValueError("axes must not be empty")
    long_axes = [axis for axis in range(rank) if first[axis] > 1 and second[axis] > 1]
    if any(axis not in chosen and first[axis] != second[axis] for axis in long_axes):
        raise ValueError(f"shapes {first} and {second} do not broadcast outside the given axes")
    return [axis for axis in long_axes if axis in chosen]


def _covers(first: Array, second: Array, axes: list[int]) -> bool:
    return all(first.shape[axis] >= second.shape[axis] for axis in axes)


def _centre(array: Array, shape: Sequence[int]) -> Array:
    spans = zip(array.shape, shape, strict=True)
    return np.asarray(array[tuple(slice((n - kept) // 2, (n + kept) // 2) for n, kept in spans)])


def _result_shape(first: Array, second: Array, mode: Mode, axes: list[int]) -> list[int]:
    shape = list(map(max, first.shape, second.shape))
    for axis in axes:
        n, m = first.shape[axis], second.shape[axis]
        shape[axis] = {"full": n + m - 1, "same": n, "valid": n - m + 1}[mode]
    return shape


def _convolve_batch(data: Array, kernel: Array, mode: Mode, axes: list[int], workers: int) -> Array:
    """One kernel for every item, which the library does in one call over the last axes."""
    result = allocate(_result_shape(data, kernel, mode, axes), data.dtype, data)
    batch = [axis for axis in range(data.ndim) if axis not in axes]
    dst, src = (array.transpose(batch + axes) for array in (result, data))
    _core.convolve(dst, src, kernel.squeeze(tuple(batch)), _MODES.index(mode), workers)
    return result


def _convolve_pairs(
    first: Array, second: Array, mode: Mode, axes: list[int], workers: int
) -> Array:
    """A kernel for each item, as a product of spectra."""
    real = first.dtype.kind != "c"
    forward, inverse = (RFFT, IRFFT) if real else (FFT, IFFT)
    full_shape = _result_shape(first, second, "full", axes)
    lengths = [next_fast_len(full_shape[axis], real) for axis in axes]
    arguments = (lengths, axes, norm_code(None), workers)
    product = compute(forward, first, *arguments) * compute(forward, second, *arguments)
    full = compute(inverse, product, *arguments)[tuple(map(slice, full_shape))]
    result = allocate(_result_shape(first, second, mode, axes), first.dtype, first)
    result[...] = _centre(full, result.shape)
    return result
