"""A backend for scipy.fft: `with scipy.fft.set_backend(dlfft.scipy_backend): ...`

It declines what dlfft cannot do, and bad arguments too, so that SciPy answers for them.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ._under_scipy import DOMAIN, direct_or, read_globals

__all__ = ["__ua_domain__", "__ua_function__"]

__ua_domain__ = DOMAIN


def __ua_function__(method: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    try:
        result = _direct()(method, tuple(args), kwargs)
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


@functools.cache
def _direct() -> Callable[..., Any]:
    """It is made on first use, when SciPy has been imported."""
    return direct_or(lambda *_: NotImplemented)
