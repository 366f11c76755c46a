"""NumPy arrays in the form that the library takes: dtypes, alignment and padding."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]

# A cache line. JAX also copies anything less aligned.
ALIGNMENT = 64

_BYTE = np.dtype(np.uint8)


class Precision(NamedTuple):
    real: DType
    complex: DType


SINGLE = Precision(np.dtype(np.float32), np.dtype(np.complex64))
DOUBLE = Precision(np.dtype(np.float64), np.dtype(np.complex128))

_PRECISIONS = dict.fromkeys("efF", SINGLE) | dict.fromkeys(
    "dD?" + np.typecodes["AllInteger"], DOUBLE
)


def precision_of(dtype: DType) -> Precision:
    """The precision in which numpy.fft gives results for this input."""
    if precision := _PRECISIONS.get(dtype.char):
        return precision
    if dtype.char in "gG":
        raise TypeError(f"dlfft does not support long double ({dtype}); convert the data first")
    raise TypeError(f"dlfft needs numbers, not dtype {dtype}")


def working_dtype(dtype: DType) -> DType:
    """The one of the library's four dtypes that holds this one's values."""
    precision = precision_of(dtype)
    return precision.complex if dtype.kind == "c" else precision.real


def convert_weights(weights: Array, dtype: DType, name: str) -> Array:
    """A copy in that dtype. Rounding must not make a value infinite, nor all of them vanish."""
    try:
        with np.errstate(all="ignore", over="raise", under="raise"):
            return weights.astype(dtype)
    except FloatingPointError:
        pass  # which is harmless if it came from the tails of a window
    parts = np.abs([weights.real, weights.imag])
    largest = parts.max(where=np.isfinite(parts), initial=0)
    limits = np.finfo(dtype)
    if not float(limits.tiny) <= float(largest) <= float(limits.max):
        fate = "overflow" if largest > 1 else "vanish"
        raise ValueError(f"{name} would {fate} in {dtype}: its largest value is {largest:.3g}")
    with np.errstate(all="ignore"):
        return weights.astype(dtype)


def dtype_code(dtype: DType) -> int:
    """A working dtype as a dlfft_dtype: DLPack's type code, bits and lanes, from the low byte."""
    return (5 if dtype.kind == "c" else 2) | (8 * dtype.itemsize) << 8 | 1 << 16


def is_lendable(array: Array, dtype: DType) -> bool:
    """Whether the library can use the array's own memory as elements of this dtype."""
    flags = array.flags
    return (
        array.dtype == dtype
        and flags.aligned
        and (flags.c_contiguous or not any(stride % dtype.itemsize for stride in array.strides))
    )


def allocate(
    shape: Sequence[int], dtype: DType, like: Array, fill: Callable[..., Array] = np.empty
) -> Array:
    """An aligned array, column-major if `like` is. NumPy asks for huge pages for a large one."""
    memory = fill(math.prod(shape) * dtype.itemsize + ALIGNMENT, _BYTE)
    order: Literal["C", "F"] = "F" if like.flags.fnc else "C"
    return np.ndarray(shape, dtype, memory, -_core.address(memory) % ALIGNMENT, None, order)


def fit(array: Array, shape: tuple[int, ...], dtype: DType) -> tuple[Array, bool]:
    """Crop, pad with zeros and convert. Gives a lendable array, and whether it is a copy."""
    padded = False
    if array.shape != shape:
        array = array[tuple(map(slice, shape))]
        padded = array.shape != shape
    if not padded and is_lendable(array, dtype):
        return array, False
    copy = allocate(shape, dtype, array, np.zeros if padded else np.empty)
    copy[tuple(map(slice, array.shape)) if padded else ...] = array
    return copy, True


def fit_about_centre(array: Array, shape: tuple[int, ...], dtype: DType) -> tuple[Array, bool]:
    """As `fit`, with index n//2 of each axis staying the centre."""

    def middle(lengths: tuple[int, ...]) -> tuple[slice, ...]:
        spans = zip(lengths, map(min, array.shape, shape), strict=True)
        return tuple(slice(n // 2 - kept // 2, n // 2 + (kept + 1) // 2) for n, kept in spans)

    kept = array if array.shape == shape else array[middle(array.shape)]
    if kept.shape == shape:
        return fit(kept, shape, dtype)
    copy = allocate(shape, dtype, array, np.zeros)
    copy[middle(shape)] = kept
    return copy, True
