"""The switch that puts dlfft under NumPy, SciPy and PyTorch."""

import sys
import threading
import weakref
from contextlib import AbstractContextManager, ExitStack
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from . import _under_fftpack, _under_numpy, _under_scipy, _under_signal
from ._fallback import warn_once
from ._import_watch import ImportWatch

_UNDER_TORCH = f"{__package__}._under_torch"  # which imports PyTorch

# These parts of SciPy are taken over once the program has imported them.
_PARTS_OF_SCIPY = {part.module: part for part in (_under_fftpack.takeover, _under_signal.takeover)}


class _Libraries(NamedTuple):
    numpy: bool = False
    scipy: bool = False
    torch: bool = False


class _Request(NamedTuple):
    """A call of `enable`."""

    libraries: _Libraries
    scope: weakref.ref[ExitStack]  # once that is gone, nothing can end the request


# Those that have not ended, of which the last holds. Blocks in threads end in any order.
_requests: list[_Request] = []
_switching = threading.Lock()


def enable(
    numpy: bool = True, scipy: bool = True, torch: bool = False
) -> AbstractContextManager[object]:
    """Run other libraries' transforms on dlfft, in every thread.

    `numpy` is for numpy.fft. `scipy` is for scipy.fft, scipy.fftpack, and the fftconvolve and
    oaconvolve of scipy.signal; SciPy need not be installed. `torch` imports PyTorch, and puts
    dlfft.torch under torch.fft. `out`, `overwrite_x` and `workers` keep each library's meaning.

    It takes effect at once. Used in a `with` statement, it lasts until the block ends. Then the
    latest call of `enable` or `disable` that has not ended holds.

    Whatever dlfft cannot do as well is left to those libraries:

    - Long double, SciPy's calls on other libraries' arrays, and calls past the limit on memory.
    - Under NumPy 2, input with an infinity or a value beyond 1e18 (3e150 in double precision), or
      with a tiny value if underflow is not ignored. NumPy reports these as np.errstate says.
    - A convolution with a NaN or an infinity, which SciPy spreads and warns of. Its transforms
      still run on dlfft.
    - A cosine or sine transform in single precision, if its first, middle or last line has an
      offset of about 32 times its spread. SciPy keeps more digits.
    - `orthogonalize` on complex input, and under SciPy 1.11 an orthogonal DST of type 2 or 3.
      SciPy gives another result.
    - A cosine or sine transform down long columns, in rows of 16 to 24 bytes, and scipy.fftpack's
      rfft and irfft on columns or on many short rows, and its irfft of odd length. SciPy is faster.
    - PyTorch tensors of under 2**19 values, or 2**21 for a transform along one axis, and
      contiguous rows of up to 64. PyTorch is faster.
    - PyTorch's calls on other devices or subclasses, with `out`, or in compiled or exported graphs.
    """
    # Imports come before the lock, for which a thread that is importing SciPy may wait.
    if torch:
        import_module(_UNDER_TORCH)
    if scipy and find_spec("scipy"):
        import_module("scipy.fft")
        _watch.start()
    scope = ExitStack()
    request = _Request(_Libraries(bool(numpy), bool(scipy), bool(torch)), weakref.ref(scope))
    scope.callback(_end, request)
    with _switching:
        _forget_hidden_requests()
        _requests.append(request)
    _follow_the_last_request()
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


def _follow_the_last_request() -> None:
    with _switching:
        unknown = _turn(_requests[-1].libraries if _requests else _Libraries())
    for library in unknown:
        warn_once(f"dlfft cannot run under this version of {library}, and leaves it alone")


def _turn(on: _Libraries) -> list[str]:
    """Gives the libraries that are to be on, and are not built as any that dlfft knows."""
    followed = {"NumPy": _under_numpy.takeover.turn(on.numpy), "SciPy": _under_scipy.turn(on.scipy)}
    for name in _watch.imported.copy():
        followed[name] = _PARTS_OF_SCIPY[name].turn(on.scipy and followed["SciPy"])
    if turn_torch := getattr(sys.modules.get(_UNDER_TORCH), "turn", None):
        turn_torch(on.torch)
    return [library for library, is_done in followed.items() if not is_done]


_watch = ImportWatch(_PARTS_OF_SCIPY, _follow_the_last_request)
