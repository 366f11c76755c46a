"""Subclasses of ndarray with rules of their own for numpy.fft, such as astropy's Quantity."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ._interop import Tensor

# As they are now, since a program may replace them with dlfft's.
_NUMPY_FUNCTIONS = {name: getattr(np.fft, name) for name in np.fft.__all__}


def has_own_rules(x: object) -> bool:
    return isinstance(x, np.ndarray) and (
        type(x).__array_function__ is not np.ndarray.__array_function__
    )


class _StandIn:
    """Equals a function of NumPy's, so that a subclass finds its rule for it, but runs another."""

    def __init__(self, numpys: Callable[..., Any], ours: Callable[..., Any]) -> None:
        functools.update_wrapper(self, numpys, updated=())
        self.numpys, self.ours, self.has_run = numpys, ours, False

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.numpys

    def __hash__(self) -> int:
        return hash(self.numpys)

    def __call__(self, a: Tensor, *args: Any, **kwargs: Any) -> Any:
        self.has_run = True
        return self.ours(np.asarray(a), *args, **kwargs)

    _implementation = __call__  # which ndarray.__array_function__ calls


def run_by_own_rules(
    name: str, ours: Callable[..., Any], args: tuple[Any, ...], out: Tensor, centered: bool = False
) -> Any:
    """What numpy.fft's function of that name gives for args, with `ours` doing the arithmetic."""
    a, function = args[0], _StandIn(_NUMPY_FUNCTIONS[name], ours)
    keywords = {} if out is None else {"out": out}
    result = a.__array_function__(function, (type(a),), args, keywords)
    if result is NotImplemented:
        return function(*args, **keywords)
    if centered and not function.has_run:
        raise TypeError(f"{type(a).__name__} runs its own {name}, which cannot be centred")
    return result
