"""The switch that puts dlfft under numpy.fft and scipy.fft."""

import threading
from contextlib import AbstractContextManager, ExitStack

from . import _under_numpy, _under_scipy

_switching = threading.Lock()


def enable(numpy: bool = True, scipy: bool = True) -> AbstractContextManager[object]:
    """Run the transforms of numpy.fft and scipy.fft on dlfft, in every thread.

    Whatever dlfft cannot do is left to them, and SciPy need not be installed. It takes effect
    at once. Used in a `with` statement, it lasts until the block ends.
    """
    with _switching:
        before = _under_numpy.is_on(), _under_scipy.is_on()
        _under_scipy.turn(scipy)
        _under_numpy.turn(numpy)
    scope = ExitStack()
    scope.callback(enable, *before)
    return scope


def disable() -> None:
    """Undo `enable`."""
    enable(numpy=False, scipy=False)
