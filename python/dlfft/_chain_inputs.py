"""A chain's source and operands, as arrays that the library can read where they lie."""

import numpy as np

from ._arrays import (
    SINGLE,
    Array,
    DType,
    Precision,
    convert_weights,
    is_lendable,
    precision_of,
    working_dtype,
)
from ._interop import BFLOAT16, Tensor, as_array

# NumPy's characters for the dtypes of 8 and 16 bits that the library converts as it reads them.
_NARROW = "bBhHe"


def as_source(x: Tensor) -> tuple[Array, bool, Precision]:
    """The array, whether it holds the bits of bfloat16 values, and the chain's precision."""
    array = as_array(x, takes_bfloat16=True)
    if is_bfloat16 := _is_bfloat16(array.dtype):
        array = array.view(np.uint16)
    if array.dtype.char in _NARROW:
        return _converted(array, np.dtype(array.dtype.char)), is_bfloat16, SINGLE
    return _converted(array, working_dtype(array.dtype)), False, precision_of(array.dtype)


def as_operand(name: str, x: Tensor, precision: Precision) -> Array:
    array = as_array(x, takes_bfloat16=True)
    if _is_bfloat16(array.dtype):  # which is the upper half of a float32
        array = np.asarray(array.view(np.uint16).astype(np.uint32) << np.uint32(16)).view("f")
    is_complex = working_dtype(array.dtype).kind == "c"
    dtype = precision.complex if is_complex else precision.real
    return _converted(array, dtype, f'operand "{name}"')


def _is_bfloat16(dtype: DType) -> bool:
    """As `as_array` gives it, or as the package ml_dtypes defines it."""
    return dtype.kind == "V" and (dtype == BFLOAT16 or dtype.name == "bfloat16")


def _converted(array: Array, dtype: DType, name: str = "the source") -> Array:
    if is_lendable(array, dtype):
        return array
    if 0 in array.strides:  # what is broadcast is converted only once
        distinct = array[tuple(slice(None if stride else 1) for stride in array.strides)]
        return np.broadcast_to(convert_weights(distinct, dtype, name), array.shape)
    return convert_weights(array, dtype, name)
