"""NumPy's stand-in for the library: where that cannot start, and past its memory limit."""

import functools
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numpy.fft import fftshift, ifftshift

from . import _core
from ._arrays import DOUBLE, SINGLE, Array
from ._interop import Tensor
from ._numpy_versions import from_dlpack, normalize_axis_tuple, writable_view
from ._options import NORMS

# What the library raises where NumPy may do better.
REFUSALS = (MemoryError, RuntimeError)

_NUMPY_FUNCTIONS: dict[int, Callable[..., Array]] = {
    _core.FORWARD: np.fft.fftn,
    _core.INVERSE: np.fft.ifftn,
    _core.FORWARD_REAL: np.fft.rfftn,
    _core.INVERSE_REAL: np.fft.irfftn,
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
) -> None:
    """Run the transform that the library refused with `error`, or raise that again."""
    if isinstance(error, MemoryError):
        warnings.warn(f"{error}, so numpy.fft runs instead", RuntimeWarning, stacklevel=1)
    elif _core.forked():
        warn_once(f"{error}. Until then numpy.fft runs instead")
    else:
        raise error
    source = from_dlpack(src)
    with np.errstate(all="ignore"):
        _transform_in_numpy(
            operation, _writable(dst, assume_writable), source, axes, norm, centered
        )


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
    operation: int, dst: Array, src: Array, axes: Sequence[int] | None, norm: int, centered: bool
) -> None:
    if operation != _core.INVERSE_REAL and dst.dtype not in (SINGLE.complex, DOUBLE.complex):
        raise TypeError(f"unsupported dtype: {dst.dtype} is not complex64 or complex128")
    function = _NUMPY_FUNCTIONS[operation]
    axes = normalize_axis_tuple(range(src.ndim) if axes is None else axes, src.ndim)
    shape = dst.shape if operation == _core.INVERSE_REAL else src.shape
    source = ifftshift(src, axes) if centered else src
    result = function(source, [shape[axis] for axis in axes], axes, NORMS[norm])
    dst[...] = fftshift(result, axes) if centered else result
