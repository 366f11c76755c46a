"""Linear convolution, with the arguments and results of scipy.signal.fftconvolve."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from . import _core
from ._arrays import DOUBLE, Array, DType, allocate, dtype_code, fit, working_dtype
from ._interop import Tensor, as_array, like
from ._numpy_versions import normalize_axis_tuple
from ._options import code_of, integers, worker_count

# In the order of their codes in dlfft.h.
Mode: TypeAlias = Literal["full", "same", "valid"]
MODES = get_args(Mode)

# By scipy.ndimage's names.
Edge: TypeAlias = Literal["constant", "wrap", "reflect", "nearest"]
EDGES = get_args(Edge)
_EDGE_FLAGS = (0, _core.DLFFT_EDGE_WRAP, _core.DLFFT_EDGE_REFLECT, _core.DLFFT_EDGE_NEAREST)


def mode_code(mode: Mode) -> int:
    return code_of("mode", mode, MODES)


def edge_flag(edge: Edge) -> int:
    return _EDGE_FLAGS[code_of("edge", edge, EDGES)]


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
    mode does: "constant" (zeros), "wrap", "reflect" or "nearest". "valid" never reads it.
    `correlate` reverses in2 along `axes` and conjugates it, as scipy.signal.correlate does.
    The result has in1's type if that is PyTorch's or JAX's.
    """
    first, second = as_array(in1), as_array(in2)
    if correlate and second.ndim > 0 and second.size > 0:
        # Here, and not by the library's flag, since the inputs may be swapped.
        axes = tuple(_chosen_axes(second.ndim, axes))
        second = np.flip(second, axes)
    if correlate and second.dtype.kind == "c":
        second = np.asarray(second.conj())
    result = _core.direct_convolve(first, second, mode, axes, edge, workers, worker_count)
    if result is None:
        result = _convolve(first, second, mode, axes, edge, worker_count(workers))
    return like(in1, result)


def _convolve(
    first: Array, second: Array, mode: Mode, axes: Any, edge: Edge, workers: int
) -> Array:
    """The calls that the direct path leaves."""
    outline = outline_of(first, second, mode, axes, edge)
    if outline is None:
        _common_dtype(first.dtype, second.dtype)  # refuses what is no number
        is_empty = first.size == 0 or second.size == 0
        return np.empty(0) if is_empty else _product(first, second, mode)
    if outline.swaps_inputs:
        first, second = second, first
    first, second = converted(first, second)
    shape, convolved, code, flags = outline.arguments
    result = allocate(shape, first.dtype, first)
    _core.convolve(result, first, second, convolved, code, flags, workers)
    return result


class Outline(NamedTuple):
    """What follows from the shapes. Working it out takes longer than a small convolution."""

    arguments: tuple[tuple[int, ...], tuple[int, ...], int, int]  # shape, axes, mode and flags
    swaps_inputs: bool  # as SciPy does: a batch in in2 is then data, not many kernels


def outline_of(first: Array, second: Array, mode: Mode, axes: Any, edge: Edge) -> Outline | None:
    """None if there is nothing to convolve."""
    if type(mode) is not str or type(edge) is not str:  # they may be no keys for the cache
        check_convolution(first.ndim, second.ndim, mode, edge)
    if axes is not None:  # in a key, 1.0 would pass for 1
        axes = tuple(map(operator.index, axes) if type(axes) is tuple else integers(axes))
    return outline_of_shapes(first.shape, second.shape, mode, axes, edge)


@functools.lru_cache
def outline_of_shapes(
    lengths: tuple[int, ...],
    taps: tuple[int, ...],
    mode: Mode,
    axes: tuple[int, ...] | None,
    edge: Edge,
) -> Outline | None:
    check_convolution(len(lengths), len(taps), mode, edge)
    if 0 in lengths or 0 in taps:
        return None
    convolved = convolved_axes(lengths, taps, _chosen_axes(len(lengths), axes), mode, edge)
    if not convolved:
        return None
    shape = _core.convolved_shape(lengths, taps, convolved, mode_code(mode))
    is_second_longer = any(lengths[axis] < taps[axis] for axis in convolved)
    arguments = shape, tuple(convolved), mode_code(mode), edge_flag(edge)
    return Outline(arguments, swaps_inputs=mode == "valid" and is_second_longer)


def converted(first: Array, second: Array) -> tuple[Array, Array]:
    """The inputs as the library takes them: lendable, and of one dtype."""
    dtype = _common_dtype(first.dtype, second.dtype)
    return fit(first, first.shape, dtype)[0], fit(second, second.shape, dtype)[0]


def check_convolution(first_rank: int, second_rank: int, mode: Mode, edge: Edge) -> None:
    mode_code(mode)
    edge_flag(edge)
    if first_rank != second_rank:
        raise ValueError(
            f"the inputs have {first_rank} and {second_rank} axes, and need the same number; "
            "give the kernel length 1 along a batch, as kernel[None] does"
        )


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
    axes: Sequence[int],
    mode: Mode,
    edge: Edge,
    workers: int,
) -> None:
    """The three arrays are lendable, and have one dtype."""
    _core.convolve(result, first, second, axes, mode_code(mode), edge_flag(edge), workers)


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
