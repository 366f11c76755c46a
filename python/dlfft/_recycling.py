"""Memory for dlfft.torch's results, of which the last few to be dropped are used again.

A training loop frees its results together, and malloc then returns them to the system. Faulting
them in again at the next step takes as long as the transforms do.
"""

import math
import weakref
from collections import deque
from collections.abc import Sequence

import numpy as np

from ._arrays import Array, DType, allocate

# Malloc keeps smaller blocks itself, and larger ones come almost wholly in huge pages.
SMALLEST_BYTES, LARGEST_BYTES = 1 << 20, 16 << 20

# The newest is last. Each operation on a deque is atomic, so threads and finalizers need no lock.
idle: deque[Array] = deque(maxlen=4)

_BYTE = np.dtype(np.uint8)
_ROW_MAJOR = np.empty(0)


def borrow(shape: Sequence[int], dtype: DType) -> Array:
    """A row-major array. Its memory is reused once it is dropped, so no view may outlive it."""
    size = math.prod(shape) * dtype.itemsize
    if not SMALLEST_BYTES <= size <= LARGEST_BYTES:
        return allocate(shape, dtype, _ROW_MAJOR)
    memory = _take(size)
    array: Array = np.ndarray(shape, dtype, memory)
    # At exit the array may still be in use, by another exit handler.
    weakref.finalize(array, idle.append, memory).atexit = False  # type: ignore[misc]
    return array


def _take(size: int) -> Array:
    others = []
    try:
        while (memory := idle.pop()).size != size:
            others.append(memory)
    except IndexError:
        memory = allocate((size,), _BYTE, _ROW_MAJOR)
    idle.extend(reversed(others))
    return memory
