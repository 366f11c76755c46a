"""The arguments that many calls share: norm, workers, and SciPy's s and axes."""

import functools
import operator
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from contextvars import ContextVar
from typing import Any, Literal, TypeAlias

from . import _core, _rules

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None

# In the order of their codes in dlfft.h.
NORMS: tuple[Norm, ...] = ("backward", "ortho", "forward")

_INT32_MAX = 2**31 - 1

MACHINE_CPUS = os.cpu_count() or 1

_workers: ContextVar[int] = ContextVar("dlfft workers", default=0)


def norm_code(norm: Norm) -> int:
    if norm is None:
        return 0
    if norm not in NORMS:
        raise ValueError(f'norm must be "backward", "ortho" or "forward", not {norm!r}')
    return NORMS.index(norm)


def code_of(argument: str, value: str, choices: tuple[str, ...]) -> int:
    """The position of an argument's value among its choices."""
    if value not in choices:
        listed = ", ".join(f'"{choice}"' for choice in choices[:-1])
        raise ValueError(f'{argument} must be {listed} or "{choices[-1]}", not {value!r}')
    return choices.index(value)


def opposite_norm(code: int) -> int:
    """The norm that gives the other direction this one's scale factor."""
    return len(NORMS) - 1 - code


def lengths_and_axes(shape: tuple[int, ...], s: Any, axes: Any) -> tuple[_rules.Lengths, list[int]]:
    """Read s and axes as scipy.fft does, to which one integer is as good as a list of it."""
    try:
        s, axes = (None if given is None else integers(given) for given in (s, axes))
    except TypeError as error:
        raise ValueError(f"s and axes must be integers, or sequences of them: {error}") from None
    return _rules.many_axes(_rules.SCIPY, shape, s, axes)


def length_and_axis(shape: tuple[int, ...], n: Any, axis: Any) -> tuple[_rules.Lengths, list[int]]:
    """Read n and axis, as numpy.fft and scipy.fft both do."""
    return _rules.one_axis(shape, None if n is None else operator.index(n), operator.index(axis))


def integers(one_or_more: Any) -> list[int]:
    is_many = isinstance(one_or_more, Iterable) and getattr(one_or_more, "ndim", 1) > 0
    return list(map(operator.index, one_or_more if is_many else [one_or_more]))


def chosen_workers(workers: int | None) -> int:
    """The count from the argument or set_workers, or else 0. It never starts the library."""
    return _workers.get() if workers is None else worker_count(workers)


def worker_count(workers: int | None) -> int:
    if workers is None:
        return _workers.get() or default_workers()
    count = operator.index(workers)
    if -MACHINE_CPUS <= count < 0:  # which SciPy takes, however few of them the process may use
        count = max(count + _core.cpu_count() + 1, 1)
    if count < 1:
        raise ValueError(
            f"workers must be positive, or count back from -1 for all CPUs, not {workers}"
        )
    return min(count, _INT32_MAX)


def get_workers() -> int:
    """How many threads a call may use by default: set_workers, else DLFFT_WORKERS, else 1."""
    return worker_count(None)


def set_workers(workers: int) -> AbstractContextManager[object]:
    """Set the default for this thread or asyncio task.

    Here and in any call's `workers`, -1 means every CPU that the process may use, even from a
    pinned thread. -2 means one fewer, and so on, but never less than one. SciPy's own functions
    count back from the machine's CPUs, under `enable` too. No result's bits depend on the count,
    or on torch.set_flush_denormal.

    It takes effect at once. Used in a `with` statement, it lasts until the block ends.
    """
    token = _workers.set(worker_count(workers))
    scope = ExitStack()
    scope.callback(_workers.reset, token)
    return scope


@functools.cache
def default_workers() -> int:
    """DLFFT_WORKERS, else 1."""
    if "DLFFT_WORKERS" not in os.environ:  # asking would start the library
        return 1
    try:
        return _core.environment_workers() or 1
    except MemoryError:  # NumPy will run instead
        return 1
