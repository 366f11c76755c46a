"""dlfft under numpy.fft, which has no backends.

NumPy's functions get new code, and stay the same objects. So those imported earlier are switched
too, they still pickle, and libraries that know them by identity, as astropy does, still know them.
"""

import inspect
from types import CodeType, FunctionType

from numpy.fft import _pocketfft

from . import _core
from ._options import worker_count
from ._transform import direct_style

_PARAMETERS = ["a, n, axis, norm", "a, s, axes, norm"]

# It runs among NumPy's globals.
_SOURCE = """
def {name}({parameters}):
    result = _dlfft_direct({style}, {arguments}, None, _dlfft_worker_count)
    return _dlfft_own_{name}({parameters}) if result is None else result
"""

_own_code: dict[FunctionType, CodeType] = {}


def is_on() -> bool:
    return bool(_own_code)


def turn(on: bool) -> None:
    if on and not is_on():
        vars(_pocketfft).update(_dlfft_direct=_core.direct, _dlfft_worker_count=worker_count)
        for name in _pocketfft.__all__:
            _take_over(name, inspect.unwrap(getattr(_pocketfft, name)))
    while not on and _own_code:
        function, code = _own_code.popitem()
        function.__code__ = code


def _take_over(name: str, function: FunctionType) -> None:
    names, own = vars(_pocketfft), function.__code__
    parameters = ", ".join(inspect.signature(function).parameters)
    if function.__globals__ is not names or parameters.removesuffix(", out") not in _PARAMETERS:
        return  # somebody else's, or from a later NumPy
    style, arguments = direct_style(name) | _core.AS_NUMPY, parameters
    if not parameters.endswith("out"):  # NumPy 1, whose results are all double
        style, arguments = style | _core.IN_DOUBLE, f"{parameters}, None"
    source = _SOURCE.format(name=name, parameters=parameters, style=style, arguments=arguments)
    defined: dict[str, FunctionType] = {}
    exec(compile(source, "<dlfft.enable>", "exec"), defined)
    names[f"_dlfft_own_{name}"] = FunctionType(own, names, name, function.__defaults__)
    _own_code[function], function.__code__ = own, defined[name].__code__
