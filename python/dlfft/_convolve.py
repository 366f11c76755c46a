"""Linear convolution, with the arguments and results of scipy.signal.fftconvolve."""

import math
import operator
from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from . import _core
from ._arrays import DOUBLE, Array, allocate, dtype_code, fit, working_dtype
from ._interop import Tensor, as_array, like
from ._numpy_api import fftn, ifftn, irfftn, rfftn
from ._numpy_versions import normalize_axis_tuple
from ._options import worker_count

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
        _core.simd_level()  # raises if it is the library that has no room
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
    axes = _transformed_axes(first, second, axes)
    if not axes:
        return like(in1, _product(first, second, mode))
    code = _MODES.index(mode)
    shape = _core.convolved_shape(first.shape, second.shape, axes, code)
    first, second = (fit(array, array.shape, dtype)[0] for array in (first, second))
    if mode == "valid" and any(first.shape[axis] < second.shape[axis] for axis in axes):
        first, second = second, first  # as in SciPy: a batch in in2 is then data, not many kernels
    result = allocate(shape, dtype, first)
    try:
        _core.convolve(result, first, second, axes, code, workers)
    except MemoryError:
        if second.size == math.prod(second.shape[axis] for axis in axes):  # one kernel
            raise
        _convolve_past_limit(result, first, second, axes, workers)
    return like(in1, result)


def _transformed_axes(first: Array, second: Array, axes: int | Sequence[int] | None) -> list[int]:
    """The axes that SciPy would transform: along one of length 1, it only broadcasts."""
    chosen = range(first.ndim) if axes is None else normalize_axis_tuple(axes, first.ndim, "axes")
    if axes is not None and not chosen:
        raise ValueError("axes must not be empty")
    return [axis for axis in sorted(chosen) if first.shape[axis] > 1 and second.shape[axis] > 1]


def _product(first: Array, second: Array, mode: Mode) -> Array:
    """With no axis to transform, SciPy multiplies in the inputs' own dtypes, integers included."""
    if mode == "same":  # where first would be broadcast, only the middle of second is kept
        for axis, length in enumerate(second.shape):
            if first.shape[axis] == 1:
                second = second.take([(length - 1) // 2], axis)
    return np.array(first * second)


def _convolve_past_limit(
    result: Array, first: Array, second: Array, axes: list[int], workers: int
) -> None:
    """Keep the spectra of many kernels in NumPy's memory, to which the limit does not apply."""
    real = result.dtype.kind != "c"
    forward, inverse = (rfftn, irfftn) if real else (fftn, ifftn)
    full = _core.convolved_shape(first.shape, second.shape, axes, _MODES.index("full"))
    lengths = [next_fast_len(full[axis], real) for axis in axes]
    spectra = (forward(array, lengths, axes, workers=workers) for array in (first, second))
    padded = inverse(operator.mul(*spectra), lengths, axes, workers=workers)
    spans = zip(full, result.shape, strict=True)
    result[...] = padded[tuple(slice((n - kept) // 2, (n + kept) // 2) for n, kept in spans)]
