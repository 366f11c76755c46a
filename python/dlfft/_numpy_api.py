"""The functions of numpy.fft, with its arguments, dtypes and exception types.

Each tries the direct path, and the code here takes what that leaves. They add `workers`, and the
complex ones `centered`.
"""

import functools
import operator
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.fft import fftshift as numpy_fftshift
from numpy.fft import ifftshift as numpy_ifftshift

from . import _rules
from ._arrays import Array
from ._core import direct
from ._interop import Tensor, after_write, as_array, as_destination, keeps_type, like, unpack_out
from ._options import Norm, length_and_axis, norm_code, worker_count
from ._signatures import Complex1D, ComplexND, Function, Integers, Real1D, RealND, publish
from ._subclasses import has_own_rules, run_by_own_rules
from ._transform import compute, direct_style, kind_of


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
    if kind_of(name) in _rules.COMPLEX:
        text += (
            "\n\n`centered` computes fftshift(transform(ifftshift(a))). A new length then crops or"
            "\npads both ends, so that index n//2 stays the centre."
        )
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
    shape: tuple[int, ...], s: Any, axes: Any
) -> tuple[_rules.Lengths, list[int]]:
    """Read s and axes as numpy.fft does, with its warnings."""
    if s is not None:
        s = [None if n is None else operator.index(n) for n in s]
        if axes is None:
            warnings.warn("giving s without axes is deprecated", DeprecationWarning, stacklevel=4)
        if None in s:
            warnings.warn("None as an entry of s is deprecated", DeprecationWarning, stacklevel=4)
    if axes is not None:
        axes = list(map(operator.index, axes))
    return _rules.many_axes(_rules.NUMPY, shape, s, axes)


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
    operation, source, out = kind_of(name), as_array(a), unpack_out(out)
    read = length_and_axis if name in _rules.KINDS else _lengths_and_axes
    lengths, axes = read(source.shape, lengths, axes)
    if not axes:
        if operation not in _rules.COMPLEX:
            raise IndexError("a real transform needs at least one axis")
        return a if keeps_type(a) else source
    destination = None if out is None else as_destination(out)
    method = _compute_by_axis if _rules.has_repeats(axes) else compute
    code, count = norm_code(norm), worker_count(workers)
    result = method(operation, source, lengths, axes, code, count, destination, centered)
    if out is not None:
        after_write(out)
        return out
    if source.dtype.char == "e" and operation in _rules.TAKES_HALF and len(axes) == 1:
        result = result.astype(np.float16)  # the one case in which NumPy keeps half precision
    return like(a, result)


def _compute_by_axis(
    operation: int,
    source: Array,
    lengths: _rules.Lengths,
    axes: Sequence[int],
    norm: int,
    workers: int,
    out: Array | None,
    centered: bool,
) -> Array:
    steps = _rules.passes(operation, source.shape, lengths, axes)
    for i, (step, length, axis) in enumerate(steps, 1):
        destination = out if i == len(steps) else None
        source = compute(step, source, (length,), (axis,), norm, workers, destination, centered)
    return source
