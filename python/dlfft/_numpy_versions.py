"""What differs between the versions of NumPy that dlfft runs on."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arrays import Array

__all__ = ["from_dlpack", "normalize_axis_tuple", "writable_view"]

_VERSION = tuple(map(int, np.__version__.split(".")[:2]))

if TYPE_CHECKING or _VERSION >= (2, 0):
    from numpy.lib.array_utils import normalize_axis_tuple
else:
    from numpy.core.numeric import normalize_axis_tuple


def from_dlpack(x: Any, to_write: bool = False) -> Array:
    """A producer's memory. With `to_write` it is no copy, and writable if the producer allows."""
    if isinstance(x, np.ndarray):  # NumPy 1 cannot export a read-only one
        return np.asarray(x)
    if _VERSION >= (2, 3):
        return np.from_dlpack(x, copy=False if to_write else None)
    array = np.from_dlpack(x)  # read-only, whatever the capsule says
    if to_write and not array.flags.owndata and _core.is_writable(x):
        return writable_view(array)
    return array


def writable_view(array: Array) -> Array:
    interface = array.__array_interface__ | {"data": (array.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
