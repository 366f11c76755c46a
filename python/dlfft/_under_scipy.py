"""dlfft under scipy.fft: the direct path with SciPy's arguments, and the global backend."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from . import _core
from ._options import worker_count
from ._transform import KINDS, direct_style
from ._trig import TRIG_STYLES

DOMAIN = "numpy.scipy.fft"

FOURIER_STYLES = {
    kind + rank: direct_style(kind + rank) for kind in KINDS for rank in ("", "2", "n")
}
_STYLES = {name: style | _core.AS_SCIPY for name, style in (FOURIER_STYLES | TRIG_STYLES).items()}


def count_workers(workers: int | None) -> int:
    """As worker_count, but scipy.fft.set_workers comes before dlfft's default."""
    if workers is None and (default := sys.modules["scipy.fft"].get_workers()) > 1:
        workers = default
    return worker_count(workers)


def direct_or(otherwise: Callable[..., Any], **shortcuts: Callable[..., Any]) -> Callable[..., Any]:
    """A backend's function, which hands to another whatever the direct path declines."""
    return functools.partial(_core.scipy_call, _STYLES, count_workers, shortcuts, otherwise)


class Globals(NamedTuple):
    """The backends that SciPy tries in every thread."""

    backend: Any
    coerce: bool
    only: bool
    try_last: bool
    registered: list[Any]


def read_globals() -> Globals:
    """SciPy can set these, but has no public way to read them."""
    state = sys.modules["scipy._lib.uarray"].get_state()
    options, registered, try_last = state._pickle()[0][DOMAIN]
    return Globals._make((*options, try_last, registered))


def _functions_of(backend: Any) -> dict[str, Callable[..., Any]]:
    """Those that SciPy's own backend looks up. Skipping that saves what standing in front costs."""
    home = sys.modules.get("scipy.fft._backend")
    if backend is not getattr(home, "_ScipyBackend", None):
        return {}
    modules = [getattr(home, name, None) for name in ("_realtransforms_backend", "_basic_backend")]
    names = sys.modules["scipy.fft"].__all__
    return {name: getattr(m, name) for m in modules for name in names if hasattr(m, name)}


class _InFront:
    """A backend that hands what it declines to the one that it replaced."""

    __ua_domain__ = DOMAIN

    def __init__(self, behind: Any) -> None:
        self.behind = behind
        self.__ua_function__ = direct_or(behind.__ua_function__, **_functions_of(behind))
        if hasattr(behind, "__ua_convert__"):
            self.__ua_convert__ = behind.__ua_convert__


def is_on() -> bool:
    return bool(sys.modules.get("scipy.fft")) and isinstance(read_globals().backend, _InFront)


def turn(on: bool) -> None:
    if on == is_on() or find_spec("scipy") is None:
        return
    scipy_fft = import_module("scipy.fft")
    now = read_globals()
    backend = _InFront(now.backend) if on else now.backend.behind
    scipy_fft.set_global_backend(backend, now.coerce, now.only, now.try_last)
