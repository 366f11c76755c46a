"""Transforms that the direct path leaves: converting the input, and finding room for the result."""

from collections.abc import Sequence

import numpy as np

from . import _core, _rules
from ._arrays import DOUBLE, Array, DType, Precision, allocate, fit, is_lendable, precision_of
from ._fallback import REFUSALS, stand_in


def kind_of(name: str) -> int:
    """The operation of the function of scipy.fft that has this name."""
    return _rules.KINDS[name.rstrip("2n")]


def direct_style(name: str) -> int:
    """Its style for _core.direct."""
    return kind_of(name) | {"2": _core.TWO_AXES, "n": 0}.get(name[-1], _core.ONE_AXIS)


def dtypes_of(operation: int, given: DType, precision: Precision) -> tuple[DType, DType]:
    """What the library reads for input of a dtype, and what it writes. It widens reals itself."""
    is_complex = given.kind == "c"
    if is_complex and operation in _rules.GIVES_HALF:
        raise TypeError(f"a real transform needs real input, not {given}")
    gives_complex = _rules.is_result_complex(operation, is_complex)
    return (
        precision.complex if is_complex else precision.real,
        precision.complex if gives_complex else precision.real,
    )


def source_and_result(
    operation: int,
    array: Array,
    lengths: _rules.Lengths,
    axes: Sequence[int],
    precision: Precision,
    out: Array | None,
    centered: bool = False,
) -> tuple[Array, Array, int]:
    """The two arrays for the library, and the signal's length along the last of the axes.

    Those are distinct and not negative. The result is `out` if that can be written directly.
    """
    read, written = dtypes_of(operation, array.dtype, precision)
    signal = _rules.signal_lengths(_rules.NUMPY, operation, array.shape, lengths, axes)
    shape = _rules.result_shape(operation, array.shape, signal, axes)
    padded = _rules.padded_shape(operation, array.shape, signal, axes)
    source, copied = fit(array, array.shape if centered else padded, read)
    can_run_in_place = operation not in _rules.TAKES_HALF and read == written
    if copied and can_run_in_place and source.shape == shape:
        out = source
    elif out is source and not can_run_in_place:
        out = None
    return source, choose_destination(out, shape, written, source), signal[-1]


def compute(
    operation: int,
    array: Array,
    lengths: _rules.Lengths,
    axes: Sequence[int],
    norm: int,
    workers: int,
    out: Array | None = None,
    centered: bool = False,
) -> Array:
    """A Fourier transform over distinct, non-negative axes."""
    precision = precision_of(array.dtype)
    if out is not None and out.dtype.char in "dD":
        precision = DOUBLE
    source, result, reals = source_and_result(
        operation, array, lengths, axes, precision, out, centered
    )
    try:
        _core.transform(operation, result, source, axes, norm, workers, centered, False, reals)
    except REFUSALS as error:
        stand_in(error, operation, result, source, axes, norm, centered, reals=reals)

    if out is None or out is result:
        return result
    if out.ndim != result.ndim or any(out.shape[axis] != result.shape[axis] for axis in axes):
        raise ValueError(f"out has shape {out.shape}, and the result {result.shape}")
    np.copyto(out, result, casting="same_kind")
    return out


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
