"""Which calls the extension's direct path takes, and in what shapes and dtypes.

It asks once about each kind of call, and remembers the answer. So the answer may depend on
nothing but the arguments.
"""

from typing import Any, NamedTuple

from . import _core, _rules
from ._arrays import DOUBLE, DType, dtype_code, precision_of
from ._convolve import EDGES, MODES, outline_of_shapes
from ._options import NORMS, integers, lengths_and_axes
from ._transform import dtypes_of
from ._trig import kinds_for


class Ruling(NamedTuple):
    """The fields of a call in extension/call.h."""

    axes: list[int]
    length: int
    padded_axes: int
    input_shape: list[int]
    result_shape: tuple[int, ...]
    input_dtype: int
    result_dtype: int
    returned_dtype: int
    kind: int
    flags: int


class _Declined(Exception):
    """The call is sound, but it is left to the code that the direct path stands before."""


def rule_on(style: int, *arguments: Any) -> Ruling | None:
    """None declines the call. A bad one is declined too, and its interface then says why."""
    try:
        if style == _core.CONVOLUTION:
            return _rule_on_convolution(*arguments)
        return _rule_on(style, *arguments)
    except RecursionError:  # which says nothing about the call
        raise
    except (_Declined, TypeError, ValueError, RuntimeError):
        return None


def _rule_on(
    style: int,
    shape: tuple[int, ...],
    dtype: DType,
    is_half: bool,
    lengths: Any,
    axes: Any,
    norm: int,
    has_out: bool,
    trig_type: int,
    orthogonalize: bool | None,
) -> Ruling:
    """dtype is the one of the library's four that holds the input's values."""
    operation = style & _core.OPERATION_BITS
    lengths, axes = _read_axes(style, shape, lengths, axes)
    if style & _core.MAY_DEFER and 0 in shape:
        raise _Declined("versions differ on empty arrays")
    if style & _core.AS_NUMPY and has_out and operation in _rules.HERMITIAN:
        raise _Declined("some versions ignore out")
    signal = _rules.signal_lengths(_rules.NUMPY, operation, shape, lengths, axes)
    padded = _rules.padded_shape(operation, shape, signal, axes)
    result = _rules.result_shape(operation, shape, signal, axes)
    kind, flags = 0, 0
    if operation in _rules.TRIG:
        kind = kinds_for(style, trig_type, result, axes)[0]
        flags = _trig_flags(style, dtype, norm, trig_type, orthogonalize)
    return Ruling(
        axes,
        signal[-1],
        sum(1 << axis for axis in axes if padded[axis] > shape[axis]),
        list(map(min, shape, padded)),
        result,
        *_dtype_codes(style, dtype, is_half, norm),
        kind,
        flags,
    )


def _rule_on_convolution(
    shape: tuple[int, ...],
    dtype: DType,
    is_half: bool,
    taps: tuple[int, ...],
    axes: Any,
    mode: int,
    has_out: bool,
    edge: int,
    orthogonalize: None,
) -> Ruling:
    listed = None if axes is None else tuple(integers(axes))
    outline = outline_of_shapes(shape, taps, MODES[mode], listed, EDGES[edge])
    if outline is None or outline.swaps_inputs:
        raise _Declined("it is not the library's call on these arrays")
    result, convolved, _, flags = outline.arguments
    code = dtype_code(dtype)
    return Ruling(list(convolved), 0, 0, list(shape), result, code, code, code, 0, flags)


def _read_axes(
    style: int, shape: tuple[int, ...], lengths: Any, axes: Any
) -> tuple[_rules.Lengths, list[int]]:
    if style & _core.ONE_AXIS:
        return _rules.one_axis(shape, lengths, axes)
    if style & _core.AS_SCIPY or style & _core.OPERATION_BITS in _rules.TRIG:
        lengths, axes = lengths_and_axes(shape, lengths, axes)
    elif lengths is not None and axes is None:
        raise _Declined("NumPy warns of it")
    elif style & _core.NUMPY_1 and -1 in (lengths or ()):
        raise _Declined("that NumPy refuses it")
    else:
        lengths, axes = _rules.many_axes(_rules.NUMPY, shape, lengths, axes)
    if not axes or _rules.has_repeats(axes):
        raise _Declined("it is not one transform")
    return lengths, axes


def _dtype_codes(style: int, dtype: DType, is_half: bool, norm: int) -> tuple[int, int, int]:
    """Of what the library reads, of what it writes, and of what the call returns."""
    operation = style & _core.OPERATION_BITS
    is_as_numpy_2 = not style & (_core.AS_SCIPY | _core.NUMPY_1)
    if is_half and is_as_numpy_2 and operation in _rules.TAKES_HALF:
        raise _Declined("NumPy keeps half precision in a real result")
    returned = computed = DOUBLE if style & _core.NUMPY_1 else precision_of(dtype)
    if style & _core.AS_NUMPY and not _numpy_stays_single(operation, dtype, is_half, norm):
        computed = DOUBLE
    read, written = dtypes_of(operation, dtype, computed)
    _, rounded = dtypes_of(operation, dtype, returned)
    return dtype_code(read), dtype_code(written), dtype_code(rounded)


def _numpy_stays_single(operation: int, dtype: DType, is_half: bool, norm: int) -> bool:
    """NumPy 2 runs a ufunc on the data and a scale.

    It picks the loop for single precision only if both have exactly that loop's types, and the
    scale of an unscaled transform is the integer 1.
    """
    is_cast = is_half or (dtype.kind != "c" and operation not in _rules.GIVES_HALF)
    is_unscaled = NORMS[norm] == ("forward" if operation in _rules.INVERSE else "backward")
    return not is_cast and not is_unscaled


def _trig_flags(
    style: int, dtype: DType, norm: int, trig_type: int, orthogonalize: bool | None
) -> int:
    is_orthogonal = NORMS[norm] == "ortho" if orthogonalize is None else orthogonalize
    if style & _core.SKEWED_SINES and style & _core.SINE and is_orthogonal and trig_type in (2, 3):
        raise _Declined("that SciPy weights the other end")
    if orthogonalize is None:
        return 0
    if style & _core.AS_SCIPY and dtype.kind == "c":
        raise _Declined("SciPy ignores orthogonalize for complex input")
    return _core.DLFFT_ORTHOGONAL if orthogonalize else _core.DLFFT_NOT_ORTHOGONAL
