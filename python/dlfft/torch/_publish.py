"""What makes a function one of dlfft.torch's public ones."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from torch import Tensor

# Every function of PyTorch takes these for its own, though its signature does not show them.
_NUMPY_KEYWORDS = {"axis": "dim", "a": "input", "x": "input", "x1": "input"}

_Function = TypeVar("_Function", bound=Callable[..., Tensor])


def publish(function: _Function, name: str, text: str) -> _Function:
    """Name the function, and let it take NumPy's keywords too."""

    def published(*arguments: Any, **keywords: Any) -> Tensor:
        renamed = {}
        for keyword, value in keywords.items():
            own = _NUMPY_KEYWORDS.get(keyword, keyword)
            if own in renamed:
                raise TypeError(f"{name}() got multiple values for argument '{own}'")
            renamed[own] = value
        return function(*arguments, **renamed)

    function.__module__ = "dlfft.torch"
    function.__name__ = function.__qualname__ = name
    function.__doc__ = text
    # torch.compile allows each code object only a few compilations.
    for each in function, published:
        each.__code__ = each.__code__.replace(co_name=name)
    return cast(_Function, functools.update_wrapper(published, function))
