"""The functions of torch.fft, with its arguments, dtypes and exception types, and a few more.

`import dlfft.torch as fft` stands in for `from torch import fft`, and adds cosine and sine
transforms, convolution, non-uniform FFTs, and torch.stft and torch.istft. All work with autograd,
torch.func and torch.compile. What dlfft cannot do is left to torch.fft.

Every function is one call of the operator torch.ops.dlfft.transform, and so is its backward pass.
Each input is saved only for the other's gradient. A gradient has its input's dtype, and integers
take the precision of torch.get_default_dtype().

Calls run on PyTorch's OpenMP threads. dlfft starts threads of its own for a count above PyTorch's,
and in a forked child, where OpenMP may hang. No result's bits depend on the threads.

Results are in PyTorch's memory. That of the last 16 results of 1 MiB or more, up to 256 MiB in
all, is used again once they are dropped, so PyTorch's memory profiler sees only its first use. The
CPU builds of PyTorch 2.5 and 2.6 cannot say when a result is dropped, so nothing is kept there.
"""

from typing import Protocol

import torch
from torch import Tensor
from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq

from ._arguments import Integers, transform_1d, transform_nd
from ._convolve import fftconvolve
from ._nonuniform import nufft_type1, nufft_type2
from ._operator import is_for_dlfft
from ._publish import publish
from ._stft import istft, stft
from ._trig import dct, dctn, dst, dstn, idct, idctn, idst, idstn

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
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
    "istft",
    "nufft_type1",
    "nufft_type2",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "stft",
]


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
        if not is_for_dlfft(input):
            return original(input, n, dim, norm, out=out)
        return _deliver(transform_1d(name, input, n, dim, norm), out)

    return publish(function, name, f"{summary}\n\nAs torch.fft.{name}.")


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
        if not is_for_dlfft(input):
            return original(input, s, dim, norm, out=out)
        return _deliver(transform_nd(kind, input, s, dim, norm), out)

    return publish(function, name, f"{summary}\n\nAs torch.fft.{name}.")


def _deliver(result: Tensor, out: Tensor | None) -> Tensor:
    if out is None:
        return result
    if isinstance(out, Tensor):
        fits = out.is_complex() if result.is_complex() else out.is_floating_point()
        if not fits:
            raise RuntimeError(f"out is {out.dtype}, and the result {result.dtype}")
    # A copy under PyTorch's rules for `out`: it is resized, and gradients are refused.
    return torch.cat([result], out=out)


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
