"""A backend for scipy.fft: `with scipy.fft.set_backend(dlfft.scipy_backend): ...`

It declines what dlfft cannot do, and bad arguments too, so that SciPy answers for them.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array
from ._options import Norm, lengths_and_axes, norm_code
from ._transform import FFT, IFFT, Kind, compute, kind_of
from ._under_scipy import DOMAIN, FOURIER_STYLES, count_workers, direct_or, read_globals

__all__ = ["__ua_domain__", "__ua_function__"]

__ua_domain__ = DOMAIN


def __ua_function__(method: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    try:
        result = _direct_or_general()(method, tuple(args), kwargs)
    except (TypeError, ValueError, OverflowError, MemoryError):  # nothing has been written
        result = NotImplemented
    if result is NotImplemented:
        _keep_a_fallback()
    return result


def _keep_a_fallback() -> None:
    """set_global_backend removes SciPy's own. A registered one is tried next, in the same call."""
    chosen = read_globals()
    if chosen is None:  # so this backend may be the global one
        _register_scipy_once()
    elif chosen.backend is sys.modules[__name__] and not chosen.registered:
        _register_scipy()


def _register_scipy() -> None:
    sys.modules["scipy.fft"].register_backend("scipy")


_register_scipy_once = functools.cache(_register_scipy)


def _general(method: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    name = method.__name__
    if name not in FOURIER_STYLES or _core.forked():
        return NotImplemented
    if name.endswith("2"):
        return _transform_2d(kind_of(name), *args, **kwargs)
    if name.endswith("n"):
        return _transform_nd(kind_of(name), *args, **kwargs)
    return _transform_1d(kind_of(name), *args, **kwargs)


@functools.cache
def _direct_or_general() -> Callable[..., Any]:
    """It is made on first use, when SciPy has been imported."""
    return direct_or(_general)


def _transform_1d(
    kind: Kind, x: Any, n: int | None = None, axis: int = -1, *args: Any, **kwargs: Any
) -> Array:
    if n == -1:
        raise ValueError("only s may hold -1")
    return _transform_nd(kind, x, None if n is None else (n,), (axis,), *args, **kwargs)


def _transform_2d(
    kind: Kind, x: Any, s: Any = None, axes: Any = (-2, -1), *args: Any, **kwargs: Any
) -> Array:
    return _transform_nd(kind, x, s, axes, *args, **kwargs)


def _transform_nd(
    kind: Kind,
    x: Any,
    s: Any = None,
    axes: Any = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    # What other array types give back depends on SciPy's array API mode.
    if plan is not None or not isinstance(x, np.ndarray | list | tuple):
        raise TypeError("this call is left to SciPy")
    source = np.asarray(x)
    lengths, axes = lengths_and_axes(source.shape, s, axes)
    if not axes:
        raise ValueError("there is no axis to transform")
    in_place = (
        overwrite_x
        and kind in (FFT, IFFT)
        and s is None
        and source.dtype in (np.complex64, np.complex128)
        and source.flags.writeable
    )
    out = source if in_place else None
    return compute(kind, source, lengths, axes, norm_code(norm), count_workers(workers), out)
