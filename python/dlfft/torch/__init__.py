"""The functions of torch.fft, with its arguments, dtypes and exception types.

`import dlfft.torch as fft` stands in for `from torch import fft`. The transforms work with
autograd, torch.func and torch.compile. What dlfft cannot do is left to torch.fft.
"""

import functools
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

import torch
from torch import Tensor
from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq

from ._arguments import Integers, transform_1d, transform_nd

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

# Every function of PyTorch takes these for its own, though its signature does not show them.
_NUMPY_KEYWORDS = {"axis": "dim", "a": "input", "x": "input", "x1": "input"}

# DLFFT_MAX_RANK of dlfft.h.
_MAX_RANK = 64

# PyTorch is removing TorchScript piece by piece.
_is_tracing: Callable[[], bool] = getattr(torch.jit, "is_tracing", lambda: False)

_Function = TypeVar("_Function", bound=Callable[..., Tensor])


class _Transform1D(Protocol):
    def __call__(
        self,
        input: Tensor,
        n: int | None = None,
        dim: int = -1,
        norm: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor: ...


class _TransformND(Protocol):
    def __call__(
        self,
        input: Tensor,
        s: Integers = None,
        dim: Integers = ...,
        norm: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor: ...


def _define_1d(name: str, summary: str) -> _Transform1D:
    original: _Transform1D = getattr(torch.fft, name)

    def function(
        input: Tensor,
        n: int | None = None,
        dim: int = -1,
        norm: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor:
        if not _is_for_dlfft(input):
            return original(input, n, dim, norm, out=out)
        return _deliver(transform_1d(name, input, n, dim, norm), out)

    return _publish(function, name, summary)


def _define_nd(name: str, default_dim: Integers, summary: str) -> _TransformND:
    original: _TransformND = getattr(torch.fft, name)
    kind = name[:-1]

    def function(
        input: Tensor,
        s: Integers = None,
        dim: Integers = default_dim,
        norm: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor:
        if not _is_for_dlfft(input):
            return original(input, s, dim, norm, out=out)
        return _deliver(transform_nd(kind, input, s, dim, norm), out)

    return _publish(function, name, summary)


def _is_for_dlfft(x: object) -> bool:
    # TorchScript's tracer would fix the lengths, and its programs must run without Python.
    return isinstance(x, Tensor) and x.is_cpu and x.ndim <= _MAX_RANK and not _is_tracing()


def _deliver(result: Tensor, out: Tensor | None) -> Tensor:
    if out is None:
        return result
    if isinstance(out, Tensor):
        fits = out.is_complex() if result.is_complex() else out.is_floating_point()
        if not fits:
            raise RuntimeError(f"out is {out.dtype}, and the result {result.dtype}")
    # A copy under PyTorch's rules for `out`: it is resized, and gradients are refused.
    return torch.cat([result], out=out)


def _publish(function: _Function, name: str, summary: str) -> _Function:
    """Name the function, and let it take NumPy's keywords too."""

    def published(*arguments: Any, **keywords: Any) -> Tensor:
        renamed = {}
        for keyword, value in keywords.items():
            own = _NUMPY_KEYWORDS.get(keyword, keyword)
            if own in renamed:
                raise TypeError(f"{name}() got multiple values for argument '{own}'")
            renamed[own] = value
        return function(*arguments, **renamed)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{summary}\n\nAs torch.fft.{name}."
    # torch.compile allows each code object only a few compilations.
    for each in function, published:
        each.__code__ = each.__code__.replace(co_name=name)
    return cast(_Function, functools.update_wrapper(published, function))


fft = _define_1d("fft", "The 1D discrete Fourier transform.")
ifft = _define_1d("ifft", "The inverse of `fft`.")
rfft = _define_1d("rfft", "The first n//2+1 terms of the transform of real input.")
irfft = _define_1d("irfft", "The inverse of `rfft`.")
hfft = _define_1d("hfft", "The real transform of a Hermitian signal, from its first half.")
ihfft = _define_1d("ihfft", "The inverse of `hfft`.")
fft2 = _define_nd("fft2", (-2, -1), "The 2D discrete Fourier transform.")
ifft2 = _define_nd("ifft2", (-2, -1), "The inverse of `fft2`.")
rfft2 = _define_nd("rfft2", (-2, -1), "`fft2` of real input, with the last dimension halved.")
irfft2 = _define_nd("irfft2", (-2, -1), "The inverse of `rfft2`.")
hfft2 = _define_nd("hfft2", (-2, -1), "The real 2D transform of a Hermitian signal's first half.")
ihfft2 = _define_nd("ihfft2", (-2, -1), "The inverse of `hfft2`.")
fftn = _define_nd("fftn", None, "The N-D discrete Fourier transform.")
ifftn = _define_nd("ifftn", None, "The inverse of `fftn`.")
rfftn = _define_nd("rfftn", None, "`fftn` of real input, with the last dimension halved.")
irfftn = _define_nd("irfftn", None, "The inverse of `rfftn`.")
hfftn = _define_nd("hfftn", None, "The real N-D transform of a Hermitian signal's first half.")
ihfftn = _define_nd("ihfftn", None, "The inverse of `hfftn`.")
