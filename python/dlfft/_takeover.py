"""Puts dlfft in front of another library's Python functions.

A function gets new code, which tries dlfft and else runs the old code. It stays the same object.
So one that was imported earlier is switched too, it still pickles, and a library that knows it by
identity, as astropy does, still knows it.
"""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from types import CodeType, FunctionType
from typing import Any, NamedTuple

_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS

# It runs among the function's own globals.
_SOURCE = """
def {name}({parameters}):
    result = _dlfft_{name}({arguments})
    return _dlfft_own_{name}({parameters}) if result is None else result
"""


class Attempt(NamedTuple):
    """What to try in front of the function of this name, if it has just these parameters."""

    name: str
    parameters: str
    run: Callable[..., Any]  # takes those and the constants, and gives None to decline
    constants: tuple[Any, ...] = ()


class Takeover:
    """Of those functions of a module that it or its submodules define."""

    def __init__(self, module: str, attempts: Callable[[], Iterable[Attempt]]) -> None:
        self.module = module
        self._attempts = attempts
        self._own_code: dict[FunctionType, CodeType] = {}

    def turn(self, on: bool) -> bool:
        """False if it is to be on, and the module has no function that dlfft knows."""
        if on and not self._own_code:
            names: Any = getattr(sys.modules.get(self.module), "__dict__", {})
            for attempt in self._attempts():
                function = inspect.unwrap(names.get(attempt.name))
                if self._is_known(function, attempt):
                    self._own_code[function] = function.__code__
                    function.__code__ = _code_in_front(function, attempt)
        while not on and self._own_code:
            function, code = self._own_code.popitem()
            function.__code__ = code
        return on == bool(self._own_code)

    def _is_known(self, function: object, attempt: Attempt) -> bool:
        """Not one that somebody else has put there, nor one of a later version that differs."""
        if not isinstance(function, FunctionType) or function.__closure__:
            return False
        is_modules_own = function.__globals__.get("__name__", "").startswith(self.module)
        code = function.__code__
        takes_more = code.co_kwonlyargcount or code.co_flags & _VARIADIC
        parameters = ", ".join(code.co_varnames[: code.co_argcount])
        return is_modules_own and parameters == attempt.parameters and not takes_more


def _code_in_front(function: FunctionType, attempt: Attempt) -> CodeType:
    """It also adds the globals that the code needs."""
    name, names = attempt.name, function.__globals__
    constants = {f"_dlfft_{name}_{i}": value for i, value in enumerate(attempt.constants)}
    names.update(constants)
    names[f"_dlfft_{name}"] = attempt.run
    names[f"_dlfft_own_{name}"] = FunctionType(function.__code__, names, name)
    return _compiled(name, attempt.parameters, *constants)


@functools.cache
def _compiled(name: str, parameters: str, *constants: str) -> CodeType:
    arguments = ", ".join([parameters, *constants])
    source = _SOURCE.format(name=name, parameters=parameters, arguments=arguments)
    defined: dict[str, FunctionType] = {}
    exec(compile(source, "<dlfft.enable>", "exec"), defined)
    return defined[name].__code__
