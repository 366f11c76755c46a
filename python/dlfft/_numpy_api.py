"""The functions of numpy.fft, with its arguments, dtypes and exception types.

Each tries the direct path, and the code here takes what that leaves. They add `workers`, and the
complex ones `centered`.
"""

import functools
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.fft import fftshift as numpy_fftshift
from numpy.fft import ifftshift as numpy_ifftshift

from ._arrays import Array
from ._core import direct
from ._interop import Tensor, after_write, as_array, as_destination, keeps_type, like, unpack_out
from ._numpy_versions import normalize_axis_index
from ._options import Norm, norm_code, worker_count
from ._signatures import Complex1D, ComplexND, Function, Integers, Real1D, RealND, publish
from ._subclasses import has_own_rules, run_by_own_rules
from ._transform import FFT, HFFT, IFFT, IRFFT, KINDS, RFFT, Kind, compute, direct_style, kind_of


def _define_complex_1d(name: str, summary: str) -> Complex1D:
    style = direct_style(name)

    def function(
        a: Tensor,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
        centered: bool = False,
    ) -> Tensor:
        result = None if centered else direct(style, a, n, axis, norm, out, workers, worker_count)
        if result is None:
            return _run(name, a, n, axis, norm, out, workers=workers, centered=centered)
        return result

    return _publish(function, name, summary)


def _define_real_1d(name: str, summary: str) -> Real1D:
    style = direct_style(name)

    def function(
        a: Tensor,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor:
        result = direct(style, a, n, axis, norm, out, workers, worker_count)
        return _run(name, a, n, axis, norm, out, workers=workers) if result is None else result

    return _publish(function, name, summary)


def _define_complex_nd(name: str, default_axes: Integers, summary: str) -> ComplexND:
    style = direct_style(name)

    def function(
        a: Tensor,
        s: Integers = None,
        axes: Integers = default_axes,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
        centered: bool = False,
    ) -> Tensor:
        result = None if centered else direct(style, a, s, axes, norm, out, workers, worker_count)
        if result is None:
            return _run(name, a, s, axes, norm, out, workers=workers, centered=centered)
        return result

    return _publish(function, name, summary)


def _define_real_nd(name: str, default_axes: Integers, summary: str) -> RealND:
    style = direct_style(name)

    def function(
        a: Tensor,
        s: Integers = None,
        axes: Integers = default_axes,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor:
        result = direct(style, a, s, axes, norm, out, workers, worker_count)
        return _run(name, a, s, axes, norm, out, workers=workers) if result is None else result

    return _publish(function, name, summary)


def _publish(function: Function, name: str, summary: str) -> Function:
    text = f"{summary}\n\nAs numpy.fft.{name}, on at most `workers` threads."
    if kind_of(name) in (FFT, IFFT):
        text += " `centered` puts the origin of both sides at index n//2."
    return publish(function, name, text)


fft = _define_complex_1d("fft", "The 1D discrete Fourier transform.")
ifft = _define_complex_1d("ifft", "The inverse of `fft`.")
rfft = _define_real_1d("rfft", "The first n//2+1 terms of the transform of real input.")
irfft = _define_real_1d("irfft", "The inverse of `rfft`.")
hfft = _define_real_1d("hfft", "The real transform of a Hermitian signal, from its first half.")
ihfft = _define_real_1d("ihfft", "The inverse of `hfft`.")
fft2 = _define_complex_nd("fft2", (-2, -1), "The 2D discrete Fourier transform.")
ifft2 = _define_complex_nd("ifft2", (-2, -1), "The inverse of `fft2`.")
rfft2 = _define_real_nd("rfft2", (-2, -1), "`fft2` of real input, with the last axis halved.")
irfft2 = _define_real_nd("irfft2", (-2, -1), "The inverse of `rfft2`.")
fftn = _define_complex_nd("fftn", None, "The N-D discrete Fourier transform.")
ifftn = _define_complex_nd("ifftn", None, "The inverse of `fftn`.")
rfftn = _define_real_nd("rfftn", None, "`fftn` of real input, with the last axis halved.")
irfftn = _define_real_nd("irfftn", None, "The inverse of `rfftn`.")


def fftshift(x: Tensor, axes: int | Integers = None) -> Tensor:
    """Move the zero frequency to the centre, as numpy.fft.fftshift."""
    return _shift(numpy_fftshift, x, axes)


def ifftshift(x: Tensor, axes: int | Integers = None) -> Tensor:
    """The inverse of `fftshift`."""
    return _shift(numpy_ifftshift, x, axes)


def _shift(shift: Callable[..., Array], x: Tensor, axes: int | Integers) -> Tensor:
    return shift(x, axes) if has_own_rules(x) else like(x, shift(as_array(x), axes))


def _lengths_and_axes(
    name: str, source: Array, lengths: Any, axes: Any
) -> tuple[Integers, Sequence[int]]:
    """Lists of both, from a function's n and axis, or its s and axes."""
    if name in KINDS:
        return None if lengths is None else (lengths,), (axes,)
    if lengths is None:
        return None, range(source.ndim) if axes is None else axes
    s = list(lengths)
    if axes is None:
        warnings.warn("giving s without axes is deprecated", DeprecationWarning, stacklevel=4)
        axes = range(-len(s), 0)
    if len(s) != len(axes):
        raise ValueError(f"s has {len(s)} entries, and axes {len(axes)}")
    if None in s:
        warnings.warn("None as an entry of s is deprecated", DeprecationWarning, stacklevel=4)
    return [source.shape[axis] if n == -1 else n for n, axis in zip(s, axes, strict=True)], axes


def _run(
    name: str,
    a: Tensor,
    lengths: Any,
    axes: Any,
    norm: Norm,
    out: Tensor | None = None,
    *,
    workers: int | None,
    centered: bool = False,
) -> Tensor:
    if has_own_rules(a):
        plain = functools.partial(_run, name, workers=workers, centered=centered)
        return run_by_own_rules(name, plain, (a, lengths, axes, norm), out, centered)
    kind, source, out = kind_of(name), as_array(a), unpack_out(out)
    lengths, axes = _lengths_and_axes(name, source, lengths, axes)
    rank = source.ndim
    axes = [normalize_axis_index(axis, rank) for axis in axes]
    if not axes:
        if kind not in (FFT, IFFT):
            raise IndexError("a real transform needs at least one axis")
        return a if keeps_type(a) else source
    destination = None if out is None else as_destination(out)
    method = compute if len(set(axes)) == len(axes) else _compute_by_axis
    result = method(
        kind, source, lengths, axes, norm_code(norm), worker_count(workers), destination, centered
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
    centered: bool,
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
        source = compute(step, source, (length,), (axis,), norm, workers, destination, centered)
    return source
