"""dlfft under numpy.fft, which has no backends."""

import functools
from collections.abc import Iterator

from . import _core
from ._options import worker_count
from ._rules import KINDS
from ._takeover import Attempt, Takeover
from ._transform import direct_style

_PARAMETERS = {"": "a, n, axis, norm", "2": "a, s, axes, norm", "n": "a, s, axes, norm"}


def _attempts() -> Iterator[Attempt]:
    out = workers = None
    for kind in KINDS:
        for rank, parameters in _PARAMETERS.items():
            name = kind + rank
            style = direct_style(name) | _core.AS_NUMPY | _core.MAY_DEFER
            as_numpy_1 = functools.partial(_core.direct, style | _core.NUMPY_1)
            as_numpy_2 = functools.partial(_core.direct, style)
            yield Attempt(name, parameters, as_numpy_1, (out, workers, worker_count))
            yield Attempt(name, f"{parameters}, out", as_numpy_2, (workers, worker_count))


# Where NumPy defines them. It is a private name, so a later NumPy may have another.
takeover = Takeover("numpy.fft._pocketfft", _attempts)
