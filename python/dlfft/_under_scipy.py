"""dlfft under scipy.fft: the direct path with SciPy's arguments, and the global backend."""

import functools
import operator
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core
from ._options import MACHINE_CPUS, worker_count
from ._rules import KINDS
from ._transform import direct_style
from ._trig import TRIG_STYLES

DOMAIN = "numpy.scipy.fft"

FOURIER_STYLES = {
    kind + rank: direct_style(kind + rank) for kind in KINDS for rank in ("", "2", "n")
}


def _styles(flags: int) -> dict[str, int]:
    """The style of each function, under the SciPy that has been imported."""
    version = tuple(map(int, sys.modules["scipy"].__version__.split(".")[:2]))
    flags |= _core.AS_SCIPY | (_core.SKEWED_SINES if version < (1, 12) else 0)
    return {name: style | flags for name, style in (FOURIER_STYLES | TRIG_STYLES).items()}


def count_workers(workers: int | None) -> int:
    """As SciPy counts them. Its default of one gives way to dlfft's."""
    if workers is None:
        default = sys.modules["scipy.fft"].get_workers()
        return worker_count(default if default > 1 else None)
    count = operator.index(workers)
    return worker_count(count + MACHINE_CPUS + 1 if -MACHINE_CPUS <= count < 0 else count)


def direct_or(
    otherwise: Callable[..., Any], flags: int = 0, /, **shortcuts: Callable[..., Any]
) -> Callable[..., Any]:
    """A backend's function, which hands to another whatever the direct path declines."""
    return functools.partial(_core.scipy_call, _styles(flags), count_workers, shortcuts, otherwise)


class Globals(NamedTuple):
    """The backends that SciPy tries in every thread, and whether this one differs."""

    backend: Any
    coerce: bool
    only: bool
    try_last: bool
    registered: list[Any]
    is_overridden: bool  # by set_backend or skip_backend


def read_globals() -> Globals | None:
    """SciPy can set these, but has no public way to read them. None if the private way is gone."""
    try:
        everywhere, here, _ = sys.modules["scipy._lib.uarray"].get_state()._pickle()
        options, registered, try_last = everywhere[DOMAIN]
        return Globals._make((*options, try_last, registered, any(here.get(DOMAIN, ()))))
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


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
        self.__ua_function__ = direct_or(
            behind.__ua_function__, _core.MAY_DEFER, **_functions_of(behind)
        )
        if hasattr(behind, "__ua_convert__"):
            self.__ua_convert__ = behind.__ua_convert__


def is_first_backend() -> bool:
    """Whether scipy.fft would try dlfft first, so that the program has chosen no other."""
    now = read_globals()
    if now is None or not isinstance(now.backend, _InFront):
        return False
    return not now.is_overridden and not (now.try_last and now.registered)


def turn(on: bool) -> bool:
    """False if it is to be on, and this SciPy is not built as any that dlfft knows."""
    scipy_fft = sys.modules.get("scipy.fft")
    if scipy_fft is None:
        return True
    now = read_globals()
    if now is None:
        return not on
    if on != isinstance(now.backend, _InFront):
        backend = _InFront(now.backend) if on else now.backend.behind
        scipy_fft.set_global_backend(backend, now.coerce, now.only, now.try_last)
    return True
