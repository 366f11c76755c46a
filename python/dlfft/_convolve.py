"""Linear convolution, with the arguments and results of scipy.signal.fftconvolve."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from . import _core
from ._arrays import DOUBLE, Array, DType, allocate, dtype_code, fit, working_dtype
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
    workers = worker_count(workers)
    if correlate and second.ndim > 0 and second.size > 0:
        # Here, and not by the library's flag, since the inputs may be swapped.
        axes = tuple(_chosen_axes(second.ndim, axes))
        second = np.flip(second, axes)
    if correlate and second.dtype.kind == "c":
        second = np.asarray(second.conj())
    convolution = arrange(first, second, mode, axes, edge)
    if convolution is None:
        is_empty = first.size == 0 or second.size == 0
        return like(in1, np.empty(0) if is_empty else _product(first, second, mode))
    data, kernel, axes, shape = convolution
    result = allocate(shape, data.dtype, data)
    convolve_into(result, data, kernel, axes, mode, edge, workers)
    return like(in1, result)


class Convolution(NamedTuple):
    """The inputs of `fftconvolve` as the library takes them: lendable, and of one dtype."""

    data: Array
    kernel: Array
    axes: list[int]
    result_shape: tuple[int, ...]


def arrange(
    first: Array, second: Array, mode: Mode, axes: int | Sequence[int] | None, edge: Edge
) -> Convolution | None:
    """None if there is nothing to transform."""
    dtype = _common_dtype(first.dtype, second.dtype)
    check_convolution(first.ndim, second.ndim, mode, edge)
    if first.size == 0 or second.size == 0:
        return None
    lengths, taps = first.shape, second.shape
    axes = convolved_axes(lengths, taps, _chosen_axes(first.ndim, axes), mode, edge)
    if not axes:
        return None
    shape = _core.convolved_shape(lengths, taps, axes, mode_code(mode))
    data, kernel = fit(first, lengths, dtype)[0], fit(second, taps, dtype)[0]
    if mode == "valid" and any(lengths[axis] < taps[axis] for axis in axes):
        data, kernel = kernel, data  # as in SciPy: a batch in in2 is then data, not many kernels
    return Convolution(data, kernel, axes, shape)


def is_one_kernel(kernel: Array, axes: Sequence[int]) -> bool:
    taps: int = math.prod(kernel.shape[axis] for axis in axes)
    return kernel.size == taps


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
        if is_one_kernel(second, axes) or reads_edge(mode, edge):
            raise
        _convolve_past_limit(result, first, second, axes, workers)


@functools.lru_cache
def _common_dtype(first: DType, second: DType) -> DType:
    return np.result_type(working_dtype(first), working_dtype(second))


def _chosen_axes(rank: int, axes: int | Sequence[int] | None) -> Sequence[int]:
    if axes is None:
        return range(rank)
    chosen = normalize_axis_tuple(axes, rank, "axes")
    if not chosen:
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
