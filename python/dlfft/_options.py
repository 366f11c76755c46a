"""The arguments that many calls share: norm and workers."""

import functools
import operator
import os
from contextlib import AbstractContextManager, ExitStack
from contextvars import ContextVar
from typing import Literal, TypeAlias

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None

# In the order of their codes in dlfft.h.
NORMS: tuple[Norm, ...] = ("backward", "ortho", "forward")

_INT32_MAX = 2**31 - 1

_workers: ContextVar[int] = ContextVar("dlfft workers", default=0)


def norm_code(norm: Norm) -> int:
    if norm is None:
        return 0
    if norm not in NORMS:
        raise ValueError(f'norm must be "backward", "ortho" or "forward", not {norm!r}')
    return NORMS.index(norm)


def opposite_norm(code: int) -> int:
    """The norm that gives the other direction this one's scale factor."""
    return len(NORMS) - 1 - code


def worker_count(workers: int | None) -> int:
    if workers is None:
        return _workers.get() or _environment_workers()
    count = operator.index(workers)
    if count < 0:
        count += len(os.sched_getaffinity(0)) + 1
    if count < 1:
        raise ValueError(
            f"workers must be positive, or count back from -1 for all CPUs, not {workers}"
        )
    return min(count, _INT32_MAX)


def get_workers() -> int:
    """How many threads a call may use by default: set_workers, else DLFFT_WORKERS, else 1."""
    return worker_count(None)


def set_workers(workers: int) -> AbstractContextManager[object]:
    """Set the default for this thread or asyncio task; -1 means every CPU.

    It takes effect at once. Used in a `with` statement, it lasts until the block ends.
    """
    token = _workers.set(worker_count(workers))
    scope = ExitStack()
    scope.callback(_workers.reset, token)
    return scope


@functools.cache
def _environment_workers() -> int:
    text = os.environ.get("DLFFT_WORKERS", "").strip() or "1"
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"DLFFT_WORKERS must be a whole number of at least 1, not {text!r}")
    return worker_count(int(text))
