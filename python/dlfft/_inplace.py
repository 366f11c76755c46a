"""Complex transforms that overwrite their argument."""

from collections.abc import Sequence
from typing import TypeVar

from numpy import ndarray

from . import _core
from ._fallback import REFUSALS, stand_in
from ._interop import after_write, before_write
from ._options import Norm, norm_code, worker_count

T = TypeVar("T")


def fft2_(
    x: T,
    axes: Sequence[int] | None = (-2, -1),
    norm: Norm = None,
    *,
    centered: bool = False,
    workers: int | None = None,
    assume_writable: bool = False,
) -> T:
    """Transform a complex64 or complex128 DLPack producer in place, and return it.

    It may have any strides, and is not copied. An object with no `__dlpack__` is a TypeError.

    Any number of distinct `axes` may be given, or None for all; the others are the batch.
    `centered` computes fftshift(fft2(ifftshift(x))). `assume_writable` vouches for a
    producer whose legacy capsule cannot say whether its memory may be written.
    """
    return _overwrite(_core.FORWARD, x, axes, norm, centered, workers, assume_writable)


def ifft2_(
    x: T,
    axes: Sequence[int] | None = (-2, -1),
    norm: Norm = None,
    *,
    centered: bool = False,
    workers: int | None = None,
    assume_writable: bool = False,
) -> T:
    """The inverse of `fft2_`, with the same arguments."""
    return _overwrite(_core.INVERSE, x, axes, norm, centered, workers, assume_writable)


def fftn_(
    x: T,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    *,
    centered: bool = False,
    workers: int | None = None,
    assume_writable: bool = False,
) -> T:
    """As `fft2_`, over all axes by default."""
    return _overwrite(_core.FORWARD, x, axes, norm, centered, workers, assume_writable)


def ifftn_(
    x: T,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    *,
    centered: bool = False,
    workers: int | None = None,
    assume_writable: bool = False,
) -> T:
    """The inverse of `fftn_`, with the same arguments."""
    return _overwrite(_core.INVERSE, x, axes, norm, centered, workers, assume_writable)


def _overwrite(
    operation: int,
    x: T,
    axes: Sequence[int] | None,
    norm: Norm,
    centered: bool,
    workers: int | None,
    assume_writable: bool,
) -> T:
    foreign = type(x) is not ndarray  # two calls fewer matter to a small array
    if foreign:
        before_write(x)
    code = norm_code(norm)
    try:
        _core.transform(
            operation, x, x, axes, code, worker_count(workers), centered, assume_writable
        )
    except REFUSALS as error:
        stand_in(error, operation, x, x, axes, code, centered, assume_writable)
    if foreign:
        after_write(x)
    return x
