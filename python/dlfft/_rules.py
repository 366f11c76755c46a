"""What n, s and axes mean to NumPy, SciPy and PyTorch, and the shapes that follow from them.

Every interface comes here, and the extension remembers what it was told. The library then crops,
pads and conjugates. torch.compile traces this file, so a length may be symbolic.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from numpy.exceptions import AxisError

from . import _core

# One for each axis of a transform. None is the default, for one axis or for all.
Lengths: TypeAlias = Sequence[int | None] | None

KINDS = {
    "fft": _core.FORWARD,
    "ifft": _core.INVERSE,
    "rfft": _core.FORWARD_REAL,
    "irfft": _core.INVERSE_REAL,
    "hfft": _core.FORWARD_HERMITIAN,
    "ihfft": _core.INVERSE_HERMITIAN,
}

# The operations, by what they take and give. Half is a half spectrum, and its other side is real.
COMPLEX = (_core.FORWARD, _core.INVERSE)
GIVES_HALF = (_core.FORWARD_REAL, _core.INVERSE_HERMITIAN)
TAKES_HALF = (_core.INVERSE_REAL, _core.FORWARD_HERMITIAN)
TRIG = (_core.FORWARD_TRIG, _core.INVERSE_TRIG)
HERMITIAN = (_core.FORWARD_HERMITIAN, _core.INVERSE_HERMITIAN)
INVERSE = (_core.INVERSE, _core.INVERSE_REAL, _core.INVERSE_HERMITIAN, _core.INVERSE_TRIG)


class Dialect(NamedTuple):
    """Where the three libraries differ."""

    axes_name: str
    error: type[Exception]  # for most bad values; an axis out of range is an IndexError to all
    error_for_long_s: type[Exception]
    may_repeat_axes: bool = False
    minus_one_is_default: bool = False  # in s, where it is otherwise the input's length


NUMPY = Dialect("axes", ValueError, AxisError, may_repeat_axes=True)
SCIPY = Dialect("axes", ValueError, AxisError)
TORCH = Dialect("dim", RuntimeError, RuntimeError, minus_one_is_default=True)


def one_axis(shape: Sequence[int], n: int | None, axis: int) -> tuple[Lengths, list[int]]:
    """Read n and axis. The axis comes back not negative."""
    return None if n is None else [n], [_counted_from_start(axis, len(shape))]


def many_axes(
    dialect: Dialect, shape: Sequence[int], s: Lengths, axes: Sequence[int] | None
) -> tuple[Lengths, list[int]]:
    """Read s and axes. Those come back not negative, and may be none."""
    rank, name = len(shape), dialect.axes_name
    if axes is None:
        count = rank if s is None else len(s)
        if count > rank:
            message = f"s has {count} entries, and the input {rank} dimensions"
            raise dialect.error_for_long_s(message)
        axes = list(range(-count, 0))
    if s is not None and len(s) != len(axes):
        raise dialect.error(f"s has {len(s)} entries, and {name} {len(axes)}")
    chosen = [_counted_from_start(axis, rank) for axis in axes]
    if has_repeats(chosen) and not dialect.may_repeat_axes:
        raise dialect.error(f"{name} has a repeated entry: {chosen}")
    if s is None:
        return None, chosen
    lengths = list(s)
    for i, axis in enumerate(chosen):
        if lengths[i] == -1:
            lengths[i] = None if dialect.minus_one_is_default else shape[axis]
    return lengths, chosen


def has_repeats(axes: Sequence[int]) -> bool:
    return len(set(axes)) != len(axes)


def _counted_from_start(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise AxisError(f"axis {axis} is out of range for rank {rank}")
    return axis % rank


def signal_lengths(
    dialect: Dialect, operation: int, shape: Sequence[int], lengths: Lengths, axes: Sequence[int]
) -> list[int]:
    """The length of the transform along each of the axes; for a real one, that of its real side."""
    signal = [shape[axis] for axis in axes]
    if operation in TAKES_HALF:
        signal[-1] = 2 * (signal[-1] - 1)
    for i, axis in enumerate(axes):
        given = None if lengths is None else lengths[i]
        if given is not None:
            signal[i] = given
        if signal[i] < 1:
            raise dialect.error(f"invalid number of data points ({signal[i]}) along axis {axis}")
    return signal


def result_shape(
    operation: int, shape: Sequence[int], signal: Sequence[int], axes: Sequence[int]
) -> tuple[int, ...]:
    whole = _with_lengths(shape, signal, axes)
    return halved(whole, axes[-1]) if operation in GIVES_HALF else whole


def padded_shape(
    operation: int, shape: Sequence[int], signal: Sequence[int], axes: Sequence[int]
) -> tuple[int, ...]:
    """That to which the library crops or pads the input."""
    whole = _with_lengths(shape, signal, axes)
    return halved(whole, axes[-1]) if operation in TAKES_HALF else whole


def _with_lengths(
    shape: Sequence[int], signal: Sequence[int], axes: Sequence[int]
) -> tuple[int, ...]:
    changed = list(shape)
    for i, axis in enumerate(axes):
        changed[axis] = signal[i]
    return tuple(changed)


def halved(shape: tuple[int, ...], axis: int) -> tuple[int, ...]:
    """The shape of a real signal's spectrum."""
    return (*shape[:axis], shape[axis] // 2 + 1, *shape[axis + 1 :])


def is_result_complex(operation: int, is_input_complex: bool) -> bool:
    return is_input_complex if operation in TRIG else operation not in TAKES_HALF


def passes(
    operation: int, shape: Sequence[int], lengths: Lengths, axes: Sequence[int]
) -> list[tuple[int, int | None, int]]:
    """NumPy's operation, length and axis for each pass. Their order matters if an axis repeats."""
    if lengths is None:
        lengths = signal_lengths(NUMPY, operation, shape, None, axes)
    others = _core.INVERSE if operation in INVERSE else _core.FORWARD
    operations = [others] * (len(axes) - 1) + [operation]
    listed = list(zip(operations, lengths, axes, strict=True))
    return listed if operation in TAKES_HALF else listed[::-1]
