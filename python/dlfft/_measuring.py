"""Choosing recipes by timing them, and the file that keeps what was found."""

import functools
import numbers
import os
import threading
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import dtype_code, working_dtype
from ._options import Norm, code_of, norm_code, worker_count

T = TypeVar("T")

# In the order of their codes in dlfft.h.
Kind: TypeAlias = Literal["dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"]


def measure(
    shape: Sequence[int],
    dtype: DTypeLike,
    axes: Sequence[int] | None = (-2, -1),
    *,
    seconds: float = 1.0,
    centered: bool = False,
    kind: Kind | None = None,
    norm: Norm = None,
    workers: int | None = None,
) -> None:
    """Time recipes for a row-major array, for about `seconds` at most, on memory of its own.

    Later transforms of such arrays run the fastest, which may change their last bits. The
    shape includes the batch. A real dtype means the real transform and its inverse.

    A `kind` such as "dct2" means that cosine or sine transform and its inverse, under one `norm`.
    A Fourier transform's measurement serves every norm.
    """
    working = working_dtype(np.dtype(dtype))
    count = worker_count(workers)
    limit = budget(seconds)
    scaling = norm_code(norm)
    if kind is None:
        code = dtype_code(working)
        interruptibly(lambda: _core.measure(code, shape, axes, centered, count, limit))
        return
    if centered:
        raise ValueError("a cosine or sine transform cannot be centered")
    kinds = [_core.DLFFT_DCT1 + code_of("kind", kind, get_args(Kind))]
    x = np.zeros(shape, working)
    for operation in (_core.FORWARD_TRIG, _core.INVERSE_TRIG):
        arguments = operation, x, x, axes, kinds, scaling, count, None, limit / 2
        interruptibly(functools.partial(_core.transform_trig, *arguments))


def interruptibly(measuring: Callable[[], T]) -> T:
    """Make a call that measures, so that Ctrl-C stops it after a trial.

    Python handles a signal only on the main thread, and not while that is in the library.
    So the main thread waits, and another makes the call.
    """
    main = threading.main_thread()
    if threading.current_thread() is not main or not main.is_alive():  # as it is not at exit
        return measuring()
    from concurrent import futures  # slow to import, and few programs measure

    with futures.ThreadPoolExecutor(1) as pool:
        call = pool.submit(measuring)
        try:
            while not call.done():
                futures.wait([call], 0.1)  # a signal that another thread takes does not end a wait
        finally:
            while not call.done():  # again and again, since it may not have begun to measure
                _core.interrupt_measuring()
                futures.wait([call], 0.01)
        return call.result()


def save_measurements(path: str | os.PathLike[str]) -> None:
    """Write all that the process has measured or loaded, replacing the file atomically."""
    _core.save_measurements(os.fsencode(path))


def load_measurements(path: str | os.PathLike[str]) -> tuple[int, int]:
    """Add a saved file's entries, and return how many were loaded and how many skipped.

    Those for another CPU are skipped. A damaged file is an OSError that names
    the line, and changes nothing.
    """
    os.stat(os.fspath(path))  # for FileNotFoundError, which a first run will want to catch
    return _core.load_measurements(os.fsencode(path))


def budget(seconds: float) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real):
        raise TypeError(f"the time for measuring is a number of seconds, not {seconds!r}")
    if not float(seconds) > 0:
        raise ValueError(f"the time for measuring must be positive, not {seconds}")
    return float(seconds)
