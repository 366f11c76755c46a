"""dlfft's convolution under scipy.signal's fftconvolve and oaconvolve, and so under their callers.

A call that is declined runs SciPy's code, whose transforms the switch still reaches.
"""

import math
from typing import Any

import numpy as np

from . import _core
from ._arrays import DOUBLE, SINGLE, Array
from ._convolve import Convolution, arrange, convolve_into, is_one_kernel
from ._takeover import Attempt, Takeover
from ._under_scipy import count_workers, is_first_backend

# What other types give back depends on SciPy's array API mode.
_INPUT_TYPES = (np.ndarray, np.memmap, list, tuple)
# Reading an iterator would use it up.
_AXES_TYPES: tuple[Any, ...] = (type(None), int, np.integer, tuple, list, range)

# If the product of the inputs' norms is within this factor of 1, no sum or product of a convolution
# leaves the normal numbers. It is about the square root of the largest number.
_ORDINARY_RANGE = {SINGLE.real: 2.0**60, DOUBLE.real: 2.0**500}

# These are where the speeds cross on an AMD EPYC; `bench_results/cliffs.py --switch` checks them.
_MOST_IN_A_SMALL_CALL = 2048  # values, on which SciPy spends most of its time in Python
_FEWEST_IN_AN_ITEM = 64
_FEWEST_FOR_EACH_TAP = 4


def _convolve(in1: Any, in2: Any, mode: Any, axes: Any) -> Array | None:
    has_plain_inputs = type(in1) in _INPUT_TYPES and type(in2) in _INPUT_TYPES
    if not has_plain_inputs or not isinstance(axes, _AXES_TYPES) or not is_first_backend():
        return None
    try:
        convolution = arrange(np.asarray(in1), np.asarray(in2), mode, axes, "constant")
        if not (convolution and _gains(convolution) and _has_ordinary_values(convolution)):
            return None
        data, kernel, axes, shape = convolution
        result = np.empty(shape, data.dtype)  # row-major and resizable, as SciPy's is
        convolve_into(result, data, kernel, axes, mode, "constant", count_workers(None))
    except (TypeError, ValueError, OverflowError, MemoryError, RuntimeError):
        return None  # SciPy has its own error, or can do what dlfft cannot
    return result


def _gains(convolution: Convolution) -> bool:
    """Tiles pay for one kernel that is small beside each item. Else whole transforms are faster."""
    data, taps = convolution.data, convolution.kernel.size
    if not is_one_kernel(convolution.kernel, convolution.axes):
        return False
    if data.size + taps <= _MOST_IN_A_SMALL_CALL:
        return True
    item_size: int = math.prod(data.shape[axis] for axis in convolution.axes)
    return item_size >= max(_FEWEST_IN_AN_ITEM, _FEWEST_FOR_EACH_TAP * taps)


def _has_ordinary_values(convolution: Convolution) -> bool:
    """SciPy spreads a NaN, an infinity or an overflow further than tiles do, and warns of them."""
    data, kernel = convolution.data, convolution.kernel
    norms = math.sqrt(_core.energy(data)) * math.sqrt(_core.energy(kernel))
    limit = _ORDINARY_RANGE[data.real.dtype]
    return 1 / limit < norms < limit and np.geterr()["under"] == "ignore"


def _attempts() -> list[Attempt]:
    names = ("fftconvolve", "oaconvolve")
    return [Attempt(name, "in1, in2, mode, axes", _convolve) for name in names]


takeover = Takeover("scipy.signal", _attempts)
