"""dlfft's convolution under scipy.signal's fftconvolve and oaconvolve, and so under their callers.

A call that is declined runs SciPy's code, whose transforms the switch still reaches.
"""

import math
from typing import Any

import numpy as np

from . import _core
from ._arrays import DOUBLE, SINGLE, Array
from ._convolve import converted, outline_of
from ._takeover import Attempt, Takeover
from ._under_scipy import count_workers, is_first_backend

# What other types give back depends on SciPy's array API mode.
_INPUT_TYPES = (np.ndarray, np.memmap, list, tuple)
# Reading an iterator would use it up.
_AXES_TYPES: tuple[Any, ...] = (type(None), int, np.integer, tuple, list, range)

# If the product of the inputs' norms is within this factor of 1, no sum or product of a convolution
# leaves the normal numbers. It is about the square root of the largest number.
_ORDINARY_RANGE = {SINGLE.real: 2.0**60, DOUBLE.real: 2.0**500}


def _convolve(in1: Any, in2: Any, mode: Any, axes: Any) -> Array | None:
    has_plain_inputs = type(in1) in _INPUT_TYPES and type(in2) in _INPUT_TYPES
    if not has_plain_inputs or not isinstance(axes, _AXES_TYPES) or not is_first_backend():
        return None
    try:
        first, second = np.asarray(in1), np.asarray(in2)
        outline = outline_of(first, second, mode, axes, "constant")
        if outline is None:
            return None
        data, kernel = converted(first, second)
        if outline.swaps_inputs:
            data, kernel = kernel, data
        if not _has_ordinary_values(data, kernel):
            return None
        shape, convolved, mode_code, flags = outline.arguments
        result = np.empty(shape, data.dtype)  # row-major and resizable, as SciPy's is
        _core.convolve(result, data, kernel, convolved, mode_code, flags, count_workers(None))
    except (TypeError, ValueError, OverflowError, MemoryError, RuntimeError):
        return None  # SciPy has its own error, or can do what dlfft cannot
    return result


def _has_ordinary_values(data: Array, kernel: Array) -> bool:
    """SciPy spreads a NaN, an infinity or an overflow further than tiles do, and warns of them."""
    norms = math.sqrt(_core.energy(data)) * math.sqrt(_core.energy(kernel))
    limit = _ORDINARY_RANGE[data.real.dtype]
    return 1 / limit < norms < limit and np.geterr()["under"] == "ignore"


def _attempts() -> list[Attempt]:
    names = ("fftconvolve", "oaconvolve")
    return [Attempt(name, "in1, in2, mode, axes", _convolve) for name in names]


takeover = Takeover("scipy.signal", _attempts)
