"""dlfft under numpy.fft, which has no backends.

NumPy's functions get new code, and stay the same objects. So those imported earlier are switched
too, they still pickle, and libraries that know them by identity, as astropy does, still know them.
"""

import inspect
import sys
from types import CodeType, FunctionType
from typing import Any

from . import _core
from ._options import worker_count
from ._transform import KINDS, direct_style

# Where NumPy defines them. It is a private name, so a later NumPy may have another.
_HOME = "numpy.fft._pocketfft"
_NAMES = [kind + rank for kind in KINDS for rank in ("", "2", "n")]
_PARAMETERS = ["a, n, axis, norm", "a, s, axes, norm"]

# It runs among NumPy's globals.
_SOURCE = """
def {name}({parameters}):
    result = _dlfft_direct({style}, {arguments}, None, _dlfft_worker_count)
    return _dlfft_own_{name}({parameters}) if result is None else result
"""

_own_code: dict[FunctionType, CodeType] = {}


def turn(on: bool) -> bool:
    """False if it is to be on, and this NumPy is not built as any that dlfft knows."""
    if on and not _own_code:
        names = getattr(sys.modules.get(_HOME), "__dict__", {})
        for name in names.keys() & _NAMES:
            _take_over(names, name)
    while not on and _own_code:
        function, code = _own_code.popitem()
        function.__code__ = code
    return on == bool(_own_code)


def _take_over(names: dict[str, Any], name: str) -> None:
    function = inspect.unwrap(names[name])
    if not isinstance(function, FunctionType) or function.__globals__ is not names:
        return  # somebody else's
    parameters = ", ".join(inspect.signature(function).parameters)
    if parameters.removesuffix(", out") not in _PARAMETERS:
        return  # from a later NumPy
    style, arguments = direct_style(name) | _core.AS_NUMPY | _core.MAY_DEFER, parameters
    if not parameters.endswith("out"):
        style, arguments = style | _core.NUMPY_1, f"{parameters}, None"
    source = _SOURCE.format(name=name, parameters=parameters, style=style, arguments=arguments)
    defined: dict[str, FunctionType] = {}
    exec(compile(source, "<dlfft.enable>", "exec"), defined)
    own = function.__code__
    names.update(_dlfft_direct=_core.direct, _dlfft_worker_count=worker_count)
    names[f"_dlfft_own_{name}"] = FunctionType(own, names, name, function.__defaults__)
    _own_code[function], function.__code__ = own, defined[name].__code__
