"""NumPy arrays in the form that the library takes: dtypes and alignment."""

import math
from collections.abc import Sequence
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


def allocate(shape: Sequence[int], dtype: DType, like: Array) -> Array:
    """An aligned array, column-major if `like` is. NumPy asks for huge pages for a large one."""
    memory = np.empty(math.prod(shape) * dtype.itemsize + ALIGNMENT, _BYTE)
    order: Literal["C", "F"] = "F" if like.flags.fnc else "C"
    return np.ndarray(shape, dtype, memory, -_core.address(memory) % ALIGNMENT, None, order)


def fit(array: Array, shape: tuple[int, ...], dtype: DType) -> tuple[Array, bool]:
    """Convert what lies within a shape. Gives a lendable array, and whether it is a copy."""
    if array.shape != shape:
        array = array[tuple(map(slice, shape))]
    if is_lendable(array, dtype):
        return array, False
    copy = allocate(array.shape, dtype, array)
    copy[...] = array
    return copy, True
