"""NumPy's stand-in for the library: where that cannot start, and past its memory limit."""

import functools
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numpy.fft import fftshift, ifftshift

from . import _core, _rules
from ._arrays import DOUBLE, SINGLE, Array
from ._interop import Tensor
from ._numpy_versions import from_dlpack, normalize_axis_tuple, writable_view
from ._options import NORMS, opposite_norm

# What the library raises where NumPy may do better.
REFUSALS = (MemoryError, RuntimeError)

_NUMPY_FUNCTIONS: dict[int, Callable[..., Array]] = {
    _core.FORWARD: np.fft.fftn,
    _core.INVERSE: np.fft.ifftn,
    _core.FORWARD_REAL: np.fft.rfftn,
    _core.INVERSE_REAL: np.fft.irfftn,
    _core.FORWARD_HERMITIAN: lambda x, *arguments: np.fft.irfftn(x.conj(), *arguments),
    _core.INVERSE_HERMITIAN: lambda x, *arguments: np.fft.rfftn(x, *arguments).conj(),
}


def stand_in(
    error: Exception,
    operation: int,
    dst: Tensor,
    src: Tensor,
    axes: Sequence[int] | None,
    norm: int,
    centered: bool = False,
    assume_writable: bool = False,
    reals: int = 0,
) -> None:
    """Run the transform that the library refused with `error`, or raise that again."""
    if isinstance(error, MemoryError):
        warnings.warn(f"{error}, so numpy.fft runs instead", RuntimeWarning, stacklevel=1)
    elif _core.forked():
        warn_once(f"{error}. Until then numpy.fft runs instead")
    else:
        raise error
    source, result = from_dlpack(src), _writable(dst, assume_writable)
    with np.errstate(all="ignore"):
        _transform_in_numpy(operation, result, source, axes, norm, centered, reals)


@functools.cache
def warn_once(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=1)


def _writable(dst: Tensor, assume_writable: bool) -> Array:
    array = from_dlpack(dst, to_write=not assume_writable)
    steps = zip(array.shape, array.strides, strict=True)
    if array.size and any(length > 1 and stride == 0 for length, stride in steps):
        raise ValueError("overlapping memory: the destination has a stride of 0")
    if not assume_writable or isinstance(dst, np.ndarray):
        return array
    # NumPy marks whatever comes in a legacy capsule as read-only.
    return writable_view(array)


def _transform_in_numpy(
    operation: int,
    dst: Array,
    src: Array,
    axes: Sequence[int] | None,
    norm: int,
    centered: bool,
    reals: int,
) -> None:
    if operation not in _rules.TAKES_HALF and dst.dtype not in (SINGLE.complex, DOUBLE.complex):
        raise TypeError(f"unsupported dtype: {dst.dtype} is not complex64 or complex128")
    axes = normalize_axis_tuple(range(src.ndim) if axes is None else axes, src.ndim)
    lengths = [dst.shape[axis] for axis in axes]
    if operation in _rules.GIVES_HALF:
        lengths[-1] = reals
    if operation in _rules.HERMITIAN:
        norm = opposite_norm(norm)
    if centered:
        src = ifftshift(_resized_about_centre(src, dst.shape), axes)
    result = _NUMPY_FUNCTIONS[operation](src, lengths, axes, NORMS[norm])
    dst[...] = fftshift(result, axes) if centered else result


def _resized_about_centre(array: Array, shape: tuple[int, ...]) -> Array:
    """Cropped or padded, so that index n//2 of each axis stays the centre."""

    def middle(lengths: tuple[int, ...]) -> tuple[slice, ...]:
        spans = zip(lengths, map(min, array.shape, shape), strict=True)
        return tuple(slice(n // 2 - kept // 2, n // 2 + (kept + 1) // 2) for n, kept in spans)

    resized = np.zeros(shape, array.dtype)
    resized[middle(shape)] = array[middle(array.shape)]
    return resized
