"""The functions of numpy.fft, with its arguments, dtypes and exception types, plus `workers`."""

import warnings
from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ._arrays import Array
from ._interop import Tensor, after_write, as_array, as_destination, keeps_type, like
from ._options import Norm, norm_code, worker_count
from ._transform import FFT, HFFT, IFFT, IHFFT, IRFFT, RFFT, Kind, compute

Integers: TypeAlias = Sequence[int] | None
Function = TypeVar("Function", bound=Callable[..., Tensor])


class Transform1D(Protocol):
    def __call__(
        self,
        a: Tensor,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor: ...


class TransformND(Protocol):
    def __call__(
        self,
        a: Tensor,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor: ...


def _define_1d(name: str, kind: Kind, summary: str) -> Transform1D:
    def function(
        a: Tensor,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor:
        return _run(kind, a, as_array(a), None if n is None else (n,), (axis,), norm, out, workers)

    return _publish(function, name, summary)


def _define_nd(name: str, kind: Kind, default_axes: Integers, summary: str) -> TransformND:
    def function(
        a: Tensor,
        s: Integers = None,
        axes: Integers = default_axes,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor:
        source = as_array(a)
        if s is not None:
            s, axes = _check_lengths(source, s, axes)
        elif axes is None:
            axes = range(source.ndim)
        return _run(kind, a, source, s, axes, norm, out, workers)

    return _publish(function, name, summary)


def _publish(function: Function, name: str, summary: str) -> Function:
    """Give a function the public name by which pickle, Dask and help() know it."""
    function.__module__ = "dlfft"
    function.__name__ = function.__qualname__ = name
    function.__doc__ = (
        f"{summary}\n\nAs numpy.fft.{name}, on at most `workers` threads. "
        "A PyTorch or JAX input gives a result of its own type."
    )
    return function


fft = _define_1d("fft", FFT, "The 1D discrete Fourier transform.")
ifft = _define_1d("ifft", IFFT, "The inverse of `fft`.")
rfft = _define_1d("rfft", RFFT, "The first n//2+1 terms of the transform of real input.")
irfft = _define_1d("irfft", IRFFT, "The inverse of `rfft`.")
hfft = _define_1d("hfft", HFFT, "The real transform of a Hermitian signal, from its first half.")
ihfft = _define_1d("ihfft", IHFFT, "The inverse of `hfft`.")
fft2 = _define_nd("fft2", FFT, (-2, -1), "The 2D discrete Fourier transform.")
ifft2 = _define_nd("ifft2", IFFT, (-2, -1), "The inverse of `fft2`.")
rfft2 = _define_nd("rfft2", RFFT, (-2, -1), "`fft2` of real input, with the last axis halved.")
irfft2 = _define_nd("irfft2", IRFFT, (-2, -1), "The inverse of `rfft2`.")
fftn = _define_nd("fftn", FFT, None, "The N-D discrete Fourier transform.")
ifftn = _define_nd("ifftn", IFFT, None, "The inverse of `fftn`.")
rfftn = _define_nd("rfftn", RFFT, None, "`fftn` of real input, with the last axis halved.")
irfftn = _define_nd("irfftn", IRFFT, None, "The inverse of `rfftn`.")


def fftshift(x: Tensor, axes: int | Integers = None) -> Tensor:
    """Move the zero frequency to the centre, as numpy.fft.fftshift."""
    return like(x, np.fft.fftshift(as_array(x), axes))


def ifftshift(x: Tensor, axes: int | Integers = None) -> Tensor:
    """The inverse of `fftshift`."""
    return like(x, np.fft.ifftshift(as_array(x), axes))


def _check_lengths(
    source: Array, s: Sequence[int], axes: Integers
) -> tuple[Sequence[int], Sequence[int]]:
    s = list(s)
    if axes is None:
        warnings.warn("giving s without axes is deprecated", DeprecationWarning, stacklevel=3)
        axes = range(-len(s), 0)
    if len(s) != len(axes):
        raise ValueError(f"s has {len(s)} entries, and axes {len(axes)}")
    if None in s:
        warnings.warn("None as an entry of s is deprecated", DeprecationWarning, stacklevel=3)
    return [source.shape[axis] if n == -1 else n for n, axis in zip(s, axes, strict=True)], axes


def _run(
    kind: Kind,
    a: Tensor,
    source: Array,
    lengths: Integers,
    axes: Sequence[int],
    norm: Norm,
    out: Tensor | None,
    workers: int | None,
) -> Tensor:
    rank = source.ndim
    axes = [normalize_axis_index(axis, rank) for axis in axes]
    if not axes:
        if kind not in (FFT, IFFT):
            raise IndexError("a real transform needs at least one axis")
        return a if keeps_type(a) else source
    destination = None if out is None else as_destination(out)
    method = compute if len(set(axes)) == len(axes) else _compute_by_axis
    result = method(
        kind, source, lengths, axes, norm_code(norm), worker_count(workers), destination
    )
    if out is not None:
        after_write(out)
        return out
    if source.dtype.char == "e" and kind in (IRFFT, HFFT) and len(axes) == 1:
        result = result.astype(np.float16)  # the one case in which NumPy keeps half precision
    return like(a, result)


def _compute_by_axis(
    kind: Kind,
    source: Array,
    lengths: Integers,
    axes: Sequence[int],
    norm: int,
    workers: int,
    out: Array | None,
) -> Array:
    """Transform one axis at a time, in NumPy's order, which matters when an axis is repeated."""
    if lengths is None:
        lengths = [source.shape[axis] for axis in axes]
        if kind == IRFFT:
            lengths[-1] = 2 * (lengths[-1] - 1)
    complex_kind = FFT if kind in (FFT, RFFT) else IFFT
    kinds = [complex_kind] * (len(axes) - 1) + [kind]
    steps = list(zip(kinds, lengths, axes, strict=True))
    if kind != IRFFT:
        steps.reverse()
    for i, (step, length, axis) in enumerate(steps, 1):
        destination = out if i == len(steps) else None
        source = compute(step, source, (length,), (axis,), norm, workers, destination)
    return source
