"""The part of cliffs.py that needs new processes: first calls, and their peaks of memory."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import dlfft
import scipy.fft
from cliff_case import Case

T = TypeVar("T")

NEIGHBOURS = range(3850, 4150)
POWER_OF_TWO, PRIME = 2**22, 2_000_003
ROUND_TRIP_LENGTH = 10**7
LONG_LINES = [
    *(f"{name} {n}" for name in ("fft c8", "rfft f4", "dct2 f4") for n in (POWER_OF_TWO, PRIME)),
    *(f"{name} f4 {POWER_OF_TWO}" for name in ("dct1", "dst1", "dct4")),
]


def report(is_wanted: Callable[[Case], bool]) -> None:
    print("First calls, each library in a new process. Above 1, dlfft takes more than SciPy.")
    print("A peak is the growth in resident memory, input and result included.")
    print(f"{'':<34}{'ms':>8}{'/ scipy':>9}{'peak MB':>9}{'/ scipy':>9}")
    jobs = {
        f"{name} {NEIGHBOURS[0]} to {NEIGHBOURS[-1]}": [f"{name} {n}" for n in NEIGHBOURS]
        for name in ("fft c8", "rfft f4", "rfft f8", "dct2 f4")
    }
    for label, texts in (jobs | {text: [text] for text in LONG_LINES}).items():
        cases = [Case.parse(text) for text in texts]
        if not is_wanted(cases[0]):
            continue
        seconds, peak = _in_new_process(_first_calls, "dlfft", cases)
        scipy_seconds, scipy_peak = _in_new_process(_first_calls, "scipy", cases)
        row = f"{label:<34}{seconds * 1e3:>8.1f}{seconds / scipy_seconds:>9.2f}"
        if label in LONG_LINES:
            row += f"{peak / 1e6:>9.0f}{peak / scipy_peak:>9.2f}"
        print(row, flush=True)
    round_trip = Case.parse(f"dct2 f4 {ROUND_TRIP_LENGTH}")
    if is_wanted(round_trip):
        print(_in_new_process(_round_trips, round_trip))


def _in_new_process(function: Callable[..., T], *arguments: object) -> T:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["dlfft", "scipy.signal"])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def _first_calls(library: str, cases: list[Case]) -> tuple[float, int]:
    """Their seconds in all, and the peak in bytes. Starting the library is not counted."""
    Case.parse("fft c8 8").calls()[library]()
    resident = _status_bytes("VmRSS")
    seconds = 0.0
    for case in cases:
        seconds += _seconds(case.calls()[library])
    return seconds, _status_bytes("VmHWM") - resident


def _round_trips(case: Case) -> str:
    x = case.source()
    dlfft.idct(dlfft.dct(x))
    first_plans = dlfft.cache_info().misses
    seconds = _seconds(lambda: dlfft.idct(dlfft.dct(x)))
    later_plans = dlfft.cache_info().misses - first_plans
    scipy.fft.dct(x)
    ratio = seconds / _seconds(lambda: scipy.fft.idct(scipy.fft.dct(x)))
    return (
        f"idct(dct(x)) of {x.size} points makes {first_plans} plans. "
        f"A second one makes {later_plans}, and takes {ratio:.2f} of SciPy's time."
    )


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _status_bytes(name: str) -> int:
    words = Path("/proc/self/status").read_text().split()
    return 1024 * int(words[words.index(f"{name}:") + 1])
