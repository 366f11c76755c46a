"""Transforms into a new array or an `out`, with the cropping, padding and dtypes of numpy.fft."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _core
from ._arrays import (
    DOUBLE,
    Array,
    DType,
    allocate,
    fit,
    fit_about_centre,
    is_lendable,
    precision_of,
)
from ._fallback import REFUSALS, stand_in
from ._options import opposite_norm


class Kind(NamedTuple):
    operation: int
    hermitian: bool = False  # a real operation with the opposite sign in its exponent


FFT = Kind(_core.FORWARD)
IFFT = Kind(_core.INVERSE)
RFFT = Kind(_core.FORWARD_REAL)
IRFFT = Kind(_core.INVERSE_REAL)
HFFT = Kind(_core.INVERSE_REAL, hermitian=True)
IHFFT = Kind(_core.FORWARD_REAL, hermitian=True)

KINDS = {"fft": FFT, "ifft": IFFT, "rfft": RFFT, "irfft": IRFFT, "hfft": HFFT, "ihfft": IHFFT}


def kind_of(name: str) -> Kind:
    """The kind of the function of scipy.fft that has this name."""
    return KINDS[name.rstrip("2n")]


def direct_style(name: str) -> int:
    """Its style for _core.direct."""
    operation, hermitian = kind_of(name)
    axes = {"2": _core.TWO_AXES, "n": 0}.get(name[-1], _core.ONE_AXIS)
    return operation | axes | (_core.HERMITIAN if hermitian else 0)


def compute(
    kind: Kind,
    source: Array,
    lengths: Sequence[int | None] | None,
    axes: Sequence[int],
    norm: int,
    workers: int,
    out: Array | None = None,
    centered: bool = False,
) -> Array:
    """Transform over distinct, non-negative axes. A length of None is NumPy's default."""
    operation, hermitian = kind
    precision = precision_of(source.dtype)
    if out is not None and out.dtype.char in "dD":
        precision = DOUBLE
    real_input = operation == _core.FORWARD_REAL
    if real_input and source.dtype.kind == "c":
        raise TypeError(f"a real transform needs real input, not {source.dtype}")
    shape = signal_shape(operation, source.shape, lengths, axes)
    if hermitian:
        norm = opposite_norm(norm)
        if source.dtype.kind == "c":
            source = source.conj()

    if real_input or operation == _core.INVERSE_REAL:
        signal, spectrum = (shape, precision.real), (halved(shape, axes[-1]), precision.complex)
        before, after = (signal, spectrum) if real_input else (spectrum, signal)
        source, _ = fit(source, *before)
        result = choose_destination(out, *after, source)
    else:  # input that must be converted or padded goes straight into the result
        source, copied = (fit_about_centre if centered else fit)(source, shape, precision.complex)
        result = source if copied else choose_destination(out, shape, precision.complex, source)
    try:
        _core.transform(operation, result, source, axes, norm, workers, centered, False)
    except REFUSALS as error:
        stand_in(error, operation, result, source, axes, norm, centered)

    if hermitian and real_input:
        np.conjugate(result, out=result)
    if out is None or out is result:
        return result
    if out.ndim != result.ndim or any(out.shape[axis] != result.shape[axis] for axis in axes):
        raise ValueError(f"out has shape {out.shape}, and the result {result.shape}")
    np.copyto(out, result, casting="same_kind")
    return out


def signal_shape(
    operation: int,
    shape: tuple[int, ...],
    lengths: Sequence[int | None] | None,
    axes: Sequence[int],
) -> tuple[int, ...]:
    """The shape after cropping and padding; for a real transform, that of its real side."""
    if lengths is None and operation != _core.INVERSE_REAL and 0 not in shape:
        return shape
    signal = list(shape)
    if operation == _core.INVERSE_REAL:
        signal[axes[-1]] = 2 * (shape[axes[-1]] - 1)
    for i, axis in enumerate(axes):
        if lengths is not None and (length := lengths[i]) is not None:
            signal[axis] = operator.index(length)
        if signal[axis] < 1:
            raise ValueError(f"invalid number of data points ({signal[axis]}) along axis {axis}")
    return tuple(signal)


def halved(shape: tuple[int, ...], axis: int) -> tuple[int, ...]:
    """The shape of a real signal's spectrum."""
    return (*shape[:axis], shape[axis] // 2 + 1, *shape[axis + 1 :])


def choose_destination(
    out: Array | None, shape: tuple[int, ...], dtype: DType, source: Array
) -> Array:
    """`out` if the library can write straight to it, or else a new array."""
    if (
        out is not None
        and out.shape == shape
        and out.flags.writeable
        and is_lendable(out, dtype)
        and (out is source or not np.may_share_memory(out, source))
    ):
        return out
    return allocate(shape, dtype, source)
