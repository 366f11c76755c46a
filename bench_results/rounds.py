"""Checking two sides of a benchmark against each other, timing them in turn, and printing rows."""

import math
import time
import timeit
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from switch import TOLERANCE, Call

Array: TypeAlias = NDArray[Any]

ROUND_SECONDS = 0.05


def check(label: str, call: Call, other: Call) -> None:
    result = call()
    ours = result.copy()
    result.fill(np.nan)  # the two may share this buffer
    theirs = other()
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        raise SystemExit(f"{label}: the results differ in shape or dtype")
    error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    if not error < TOLERANCE:
        raise SystemExit(f"{label}: the results differ by {error:.1e}")


def time_in_rounds(
    sides: Sequence[Call], rounds: int, seconds: float = ROUND_SECONDS, rest: float = 0
) -> Array:
    """Seconds per call, with a row for each round and a column for each side.

    In each round a side runs for at least `seconds`, after `rest` seconds of sleep.
    """
    calls = [math.ceil(seconds / min(timeit.repeat(s, number=1, repeat=2))) for s in sides]
    times = np.empty((rounds, len(sides)))
    for turn in range(rounds):
        for i in np.roll(range(len(sides)), turn):
            time.sleep(rest)
            times[turn, i] = timeit.timeit(sides[i], number=calls[i]) / calls[i]
    return times


def print_row(label: str, cells: Sequence[str]) -> None:
    print(f"{label:<36}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def print_times(label: str, times: Array, ratios: Array) -> None:
    cells = [f"{seconds * 1e3:.2f} ms" for seconds in np.median(times, axis=0)]
    print_row(label, cells + [f"{ratio:.2f}x" for ratio in ratios])
