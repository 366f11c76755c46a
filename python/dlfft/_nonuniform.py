"""The library's non-uniform FFT, for dlfft.nufft and dlfft.torch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _core
from ._arrays import Array, DType, dtype_code


class ArgumentError(RuntimeError, ValueError):
    """A RuntimeError, as FINUFFT raises, and a ValueError, as the rest of dlfft does."""


class TooLargeError(RuntimeError, MemoryError):
    """A RuntimeError, as FINUFFT raises, and a MemoryError, as the rest of dlfft does."""


def _as_runtime_error(error: ValueError | MemoryError) -> RuntimeError:
    return (ArgumentError if isinstance(error, ValueError) else TooLargeError)(str(error))


def forward_sign(nufft_type: int, isign: int) -> int:
    """The library's sign, which is that of type 2. To FINUFFT, 0 is positive."""
    sign = 1 if isign >= 0 else -1
    return sign if nufft_type == 2 else -sign


def is_fft_order(modeord: int) -> bool:
    if modeord not in (0, 1):
        raise ArgumentError(f"modeord must be 0 (centred) or 1 (FFT order), not {modeord!r}")
    return modeord == 1


class Settings(NamedTuple):
    """A transform, apart from its points."""

    dtype: DType
    modes: tuple[int, ...]
    tolerance: float
    sign: int
    fft_order: bool
    workers: int  # 0 for the library's default


class Transform:
    """Both types at some points, which it keeps in order to plan again after a fork or a pickle.

    They are lendable arrays, one for each axis, and must not change while it is in use.
    """

    def __init__(self, settings: Settings, points: Sequence[Array]) -> None:
        self.settings, self.points = settings, points
        self._handle = self._create()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.settings, self.points)

    def run(self, nufft_type: int, result: Array, source: Array) -> None:
        handle = self._live_handle()
        try:
            _core.nufft_run(handle, result, source, nufft_type == 1)
        except (ValueError, MemoryError) as error:
            raise _as_runtime_error(error) from None

    def explain(self) -> str:
        return _core.nufft_explain(self._live_handle())

    def _live_handle(self) -> "_core._Handle":
        # No lock, which a fork could leave held. Threads that race here make equal plans.
        if _core.is_stale(self._handle):
            self._handle = self._create()
        return self._handle

    def _create(self) -> "_core._Handle":
        points, dtype = tuple(self.points), dtype_code(self.settings.dtype)
        try:
            return _core.nufft_create(points, dtype, *self.settings[1:])
        except (ValueError, MemoryError) as error:
            raise _as_runtime_error(error) from None


def _unpickle(settings: Settings, points: Sequence[Array]) -> Transform:
    return Transform(settings, [x.copy() for x in points])  # pickle may misalign them
