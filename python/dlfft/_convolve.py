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
from ._options import code_of, worker_count

# In the order of their codes in dlfft.h.
Mode: TypeAlias = Literal["full", "same", "valid"]
_MODES = get_args(Mode)

# By scipy.ndimage's names.
Edge: TypeAlias = Literal["constant", "wrap", "reflect", "nearest"]
_EDGES = get_args(Edge)
_EDGE_FLAGS = (0, _core.DLFFT_EDGE_WRAP, _core.DLFFT_EDGE_REFLECT, _core.DLFFT_EDGE_NEAREST)


def mode_code(mode: Mode) -> int:
    return code_of("mode", mode, _MODES)


def edge_flag(edge: Edge) -> int:
    return _EDGE_FLAGS[code_of("edge", edge, _EDGES)]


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
    edge: Edge = "constant",
    correlate: bool = False,
    workers: int | None = None,
) -> Tensor:
    """Convolve two arrays of one rank over `axes`, by default all; other axes broadcast.

    "full" keeps every overlap, "same" the centre in in1's shape, and "valid" only where one
    input covers the other. `edge` says what lies beyond the ends of in1, as scipy.ndimage's
    mode does; "constant" is zeros. `correlate` reverses and conjugates in2, as
    scipy.signal.correlate does. The result has in1's type if that is PyTorch's or JAX's.
    """
    first, second = as_array(in1), as_array(in2)
    dtype = np.result_type(working_dtype(first.dtype), working_dtype(second.dtype))
    workers = worker_count(workers)
    check_convolution(first.ndim, second.ndim, mode, edge)
    if first.size == 0 or second.size == 0:
        return like(in1, np.empty(0))
    axes = _chosen_axes(first.ndim, axes)
    if correlate and axes:  # here, and not by the library's flag, since the inputs may be swapped
        second = np.flip(second, tuple(axes))
    if correlate and second.dtype.kind == "c":
        second = np.asarray(second.conj())
    axes = convolved_axes(first.shape, second.shape, axes, mode, edge)
    if not axes:
        return like(in1, _product(first, second, mode))
    shape = _core.convolved_shape(first.shape, second.shape, axes, mode_code(mode))
    first, second = (fit(array, array.shape, dtype)[0] for array in (first, second))
    if mode == "valid" and any(first.shape[axis] < second.shape[axis] for axis in axes):
        first, second = second, first  # as in SciPy: a batch in in2 is then data, not many kernels
    result = allocate(shape, dtype, first)
    convolve_into(result, first, second, axes, mode, edge, workers)
    return like(in1, result)


def check_convolution(first_rank: int, second_rank: int, mode: Mode, edge: Edge) -> None:
    mode_code(mode)
    edge_flag(edge)
    if first_rank != second_rank:
        raise ValueError(f"the inputs have {first_rank} and {second_rank} axes")


def reads_edge(mode: Mode, edge: Edge) -> bool:
    """Whether anything but zeros is read beyond the ends of the first input."""
    return edge != "constant" and mode != "valid"


def convolved_axes(
    first: Sequence[int], second: Sequence[int], axes: Sequence[int], mode: Mode, edge: Edge
) -> list[int]:
    """Along an axis of length 1 SciPy only broadcasts, but an edge makes the first input longer."""
    extended = reads_edge(mode, edge)
    return [axis for axis in axes if second[axis] > 1 and (extended or first[axis] > 1)]


def convolve_into(
    result: Array,
    first: Array,
    second: Array,
    axes: list[int],
    mode: Mode,
    edge: Edge,
    workers: int,
) -> None:
    """The three arrays are lendable, and have one dtype."""
    try:
        _core.convolve(result, first, second, axes, mode_code(mode), edge_flag(edge), workers)
    except MemoryError:
        has_one_kernel = second.size == math.prod(second.shape[axis] for axis in axes)
        if has_one_kernel or reads_edge(mode, edge):
            raise
        _convolve_past_limit(result, first, second, axes, workers)


def _chosen_axes(rank: int, axes: int | Sequence[int] | None) -> list[int]:
    chosen = range(rank) if axes is None else normalize_axis_tuple(axes, rank, "axes")
    if axes is not None and not chosen:
        raise ValueError("axes must not be empty")
    return sorted(chosen)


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
    full = _core.convolved_shape(first.shape, second.shape, axes, mode_code("full"))
    lengths = [next_fast_len(full[axis], real) for axis in axes]
    spectra = (forward(array, lengths, axes, workers=workers) for array in (first, second))
    padded = inverse(operator.mul(*spectra), lengths, axes, workers=workers)
    spans = zip(full, result.shape, strict=True)
    result[...] = padded[tuple(slice((n - kept) // 2, (n + kept) // 2) for n, kept in spans)]
