"""The switch that puts dlfft under numpy.fft and scipy.fft."""

import threading
import weakref
from contextlib import AbstractContextManager, ExitStack
from typing import NamedTuple

from . import _under_numpy, _under_scipy
from ._fallback import warn_once


class _Request(NamedTuple):
    """A call of `enable`."""

    numpy: bool
    scipy: bool
    scope: weakref.ref[ExitStack]  # once that is gone, nothing can end the request


# Those that have not ended, of which the last holds. Blocks in threads end in any order.
_requests: list[_Request] = []
_switching = threading.Lock()


def enable(numpy: bool = True, scipy: bool = True) -> AbstractContextManager[object]:
    """Run the transforms of numpy.fft and scipy.fft on dlfft, in every thread.

    Whatever dlfft cannot do as well is left to them, and SciPy need not be installed. It takes
    effect at once. Used in a `with` statement, it lasts until the block ends. Then the latest
    call of `enable` or `disable` that has not ended holds.
    """
    scope = ExitStack()
    request = _Request(numpy, scipy, weakref.ref(scope))
    scope.callback(_end, request)
    with _switching:
        _forget_hidden_requests()
        _requests.append(request)
        unknown = _follow_the_last_request()
    for library in unknown:
        warn_once(f"dlfft cannot run under this version of {library}, and leaves it alone")
    return scope


def disable() -> None:
    """Undo `enable`."""
    enable(numpy=False, scipy=False)


def _end(request: _Request) -> None:
    with _switching:
        _requests[:] = [other for other in _requests if other is not request]
        _follow_the_last_request()


def _forget_hidden_requests() -> None:
    """Those before one that cannot end will never hold again."""
    endless = [i for i, request in enumerate(_requests) if request.scope() is None]
    del _requests[: max(endless, default=0)]


def _follow_the_last_request() -> list[str]:
    """Gives the libraries that it asks for in vain."""
    followed = {
        "SciPy": _under_scipy.turn(bool(_requests and _requests[-1].scipy)),
        "NumPy": _under_numpy.turn(bool(_requests and _requests[-1].numpy)),
    }
    return [library for library, is_done in followed.items() if not is_done]
