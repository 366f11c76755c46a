"""Fast FFTs, filters and chains on NumPy, PyTorch and other DLPack tensors.

`import dlfft as fft` has the functions of `numpy.fft`, and computes in the precision of the
data, as `scipy.fft` does. Names that end in an underscore work in place.

An aligned array of floats in native byte order is read where it lies, even to be padded, and the
result goes straight to `out` or to a new array that is aligned to 64 bytes. Other input is
converted first. `__array_function__` is consulted only for subclasses of `ndarray`.

Another library's tensor is borrowed through `__dlpack__`, and released before the call returns.
If that fails it is read through `__array__`, unless it needs a gradient. Before NumPy 2.1, an
input must offer a legacy capsule or `__array__`. bfloat16 is refused, except by a `Chain`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from numpy.fft import fftfreq, rfftfreq

from . import _core, scipy_backend
from ._chain import Chain
from ._convolve import fftconvolve, next_fast_len
from ._convolver import Convolver
from ._filter import Filter
from ._inplace import fft2_, fftn_, ifft2_, ifftn_
from ._library import CacheInfo, cache_info, clear_cache, explain, set_cache_limit, simd_level
from ._measuring import load_measurements, measure, save_measurements
from ._numpy_api import (
    fft,
    fft2,
    fftn,
    fftshift,
    hfft,
    ifft,
    ifft2,
    ifftn,
    ifftshift,
    ihfft,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._options import get_workers, set_workers
from ._stft import istft, stft
from ._switch import disable, enable
from ._trig import dct, dctn, dst, dstn, idct, idctn, idst, idstn

__version__ = _core.VERSION

__all__ = [
    "CacheInfo",
    "Chain",
    "Convolver",
    "Filter",
    "cache_info",
    "clear_cache",
    "dct",
    "dctn",
    "disable",
    "dst",
    "dstn",
    "enable",
    "explain",
    "fft",
    "fft2",
    "fft2_",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftn_",
    "fftshift",
    "get_workers",
    "hfft",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifft2_",
    "ifftn",
    "ifftn_",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "load_measurements",
    "measure",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "save_measurements",
    "scipy_backend",
    "set_cache_limit",
    "set_workers",
    "simd_level",
    "stft",
]

if not TYPE_CHECKING:  # where this would excuse any misspelt name

    def __getattr__(name: str) -> object:
        if name in ("dask", "nufft", "torch"):
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
