"""dlfft under scipy.fftpack, which does not consult scipy.fft's backends.

Its transforms are those of scipy.fft, except that the inverse cosine and sine transforms are not
scaled, `shape` without `axes` must cover every axis, and a real spectrum is packed into reals.
"""

import functools
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import DOUBLE, SINGLE, Array
from ._takeover import Attempt, Takeover
from ._under_scipy import direct_or

# It takes a tuple of scipy.fft's arguments and a dict of keywords, and gives None to decline.
_Transform: TypeAlias = Callable[[tuple[Any, ...], dict[str, Any]], Array | None]

_SAME_TYPES = {1: 1, 2: 2, 3: 3, 4: 4}
_INVERSE_TYPES = {1: 1, 2: 3, 3: 2, 4: 4}
_COMPLEX_OF = {precision.real: precision.complex for precision in (SINGLE, DOUBLE)}

# On a batch of shorter rows, packing a spectrum costs about as much as dlfft saves.
_SHORTEST_TO_PACK = 256


def _attempts() -> Iterator[Attempt]:
    direct = direct_or(lambda *_: None, _core.MAY_DEFER)

    def attempt(name: str, parameters: str, run: Any, like: str, *more: Any) -> Attempt:
        transform = functools.partial(direct, getattr(sys.modules["scipy.fft"], like))
        return Attempt(name, f"x, {parameters}, overwrite_x", run, (transform, *more))

    yield attempt("rfft", "n, axis", _pack, "rfft")
    yield attempt("irfft", "n, axis", _unpack, "irfft")
    for prefix, types in (("", _SAME_TYPES), ("i", _INVERSE_TYPES)):
        yield attempt(f"{prefix}fft", "n, axis", _fourier, f"{prefix}fft")
        yield attempt(f"{prefix}fftn", "shape, axes", _fourier_nd, f"{prefix}fftn")
        for name in ("dct", "dst"):
            yield attempt(prefix + name, "type, n, axis, norm", _trig, name, types)
            yield attempt(
                f"{prefix}{name}n", "type, shape, axes, norm", _trig_nd, f"{name}n", types
            )


takeover = Takeover("scipy.fftpack", _attempts)


def _fourier(x: Any, n: Any, axis: Any, overwrite_x: Any, transform: _Transform) -> Array | None:
    return transform((x, n, axis, None, overwrite_x), {})


def _fourier_nd(
    x: Any, shape: Any, axes: Any, overwrite_x: Any, transform: _Transform
) -> Array | None:
    return _fourier(x, shape, _axes_for(x, shape, axes), overwrite_x, transform)


def _trig(
    x: Any,
    number: Any,
    n: Any,
    axis: Any,
    norm: Any,
    overwrite_x: Any,
    transform: _Transform,
    types: dict[int, int],
) -> Array | None:
    if not isinstance(number, (int, np.integer)) or number not in types:
        return None
    return transform((x, types[int(number)], n, axis, norm, overwrite_x), {})


def _trig_nd(x: Any, number: Any, shape: Any, axes: Any, *rest: Any) -> Array | None:
    return _trig(x, number, shape, _axes_for(x, shape, axes), *rest)


def _axes_for(x: Any, shape: Any, axes: Any) -> Any:
    """With all of them listed, a shape that is too short is declined."""
    return range(np.ndim(x)) if axes is None and shape is not None else axes


def _is_worth_packing(x: Any, axis: Any) -> bool:
    """Only along contiguous rows is packing a plain copy."""
    if type(x) is not np.ndarray or x.ndim == 0 or x.size == 0:
        return False
    if x.ndim > 1 and x.shape[-1] < _SHORTEST_TO_PACK:
        return False
    is_last_axis = type(axis) is int and axis in (-1, x.ndim - 1)
    return is_last_axis and x.flags.c_contiguous and x.dtype in _COMPLEX_OF


def _pack(x: Any, n: Any, axis: Any, overwrite_x: Any, rfft: _Transform) -> Array | None:
    """Gives [y0, Re y1, Im y1, ...], which omits the imaginary parts that are always zero."""
    spectrum = rfft((x, n), {}) if _is_worth_packing(x, axis) else None
    if spectrum is None:
        return None
    length = x.shape[-1] if n is None else operator.index(n)
    parts = spectrum.view(x.dtype)
    parts[..., 1] = parts[..., 0]
    packed = parts[..., 1 : length + 1]
    if _is_overwritten(x, packed, overwrite_x):
        return _overwritten(x, packed)
    # A lone line is not copied by memmove. The next allocation often lies a few bytes more than
    # whole pages further on, and some CPUs' string instruction is very slow at that distance.
    result: Array = np.positive(packed) if packed.ndim == 1 else packed.copy()
    return result


def _unpack(x: Any, n: Any, axis: Any, overwrite_x: Any, irfft: _Transform) -> Array | None:
    if not _is_worth_packing(x, axis):
        return None
    length = x.shape[-1]
    is_resized = n is not None and not (type(n) is int and n == length)
    if is_resized or length % 2:  # dlfft gains too little on an odd length to repay the copy
        return None
    parts = np.empty((*x.shape[:-1], length + 2), x.dtype)
    parts[..., 1:-1] = x
    parts[..., 0] = x[..., 0]
    parts[..., 1] = parts[..., -1] = 0
    result = irfft((parts.view(_COMPLEX_OF[x.dtype]),), {})
    if result is not None and _is_overwritten(x, result, overwrite_x):
        return _overwritten(x, result)
    return result


def _is_overwritten(x: Array, result: Array, overwrite_x: Any) -> bool:
    """Where SciPy would work in place."""
    return bool(overwrite_x) and x.flags.writeable and x.shape == result.shape


def _overwritten(x: Array, result: Array) -> Array:
    x[...] = result
    return x
