"""The cosine and sine transforms: dct, dst and their inverses, with a type for each of dims.

Unscaled, each is y[k] = 2·Σ x[j]·f(π(j+a)(k+b)/L), where f is the cosine or the sine and L is half
of the logical length. Some end points of x count once and not twice. So the transpose is the
inverse kind but for those: `adjoint` doubles a kind's own in its input, and halves its inverse's
in the result. `orthogonalize` goes half of that way, by √2, and then needs no more for an adjoint.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from ... import _core, _rules
from ..._trig import kind_codes
from .._lending import Threads, as_destination, as_source
from .._problem import Problem, resized
from .fourier import NORM_CODES
from .fourier import gradient as gradient


class _Formula(NamedTuple):
    a: float
    b: float
    extra: int  # L - n
    counted_once: tuple[int, ...] = ()


_COSINES = {
    1: _Formula(0, 0, -1, (0, -1)),
    2: _Formula(0.5, 0, 0),
    3: _Formula(0, 0.5, 0, (0,)),
    4: _Formula(0.5, 0.5, 0),
}
_SINES = {
    1: _Formula(1, 1, 1),
    2: _Formula(0.5, 1, 0),
    3: _Formula(1, 0.5, 0, (-1,)),
    4: _Formula(0.5, 0.5, 0),
}
_INVERSE_TYPE = {1: 1, 2: 3, 3: 2, 4: 4}


def describe(problem: Problem, x: Tensor, weights: None) -> tuple[list[int], torch.dtype]:
    signal = problem.lengths or [x.shape[dim] for dim in problem.dims]
    return list(_rules.result_shape(_core.FORWARD_TRIG, x.shape, signal, problem.dims)), x.dtype


def compute(problem: Problem, result: Tensor, x: Tensor, weights: None) -> None:
    operation = _core.INVERSE_TRIG if _is_inverse(problem) else _core.FORWARD_TRIG
    kinds = kind_codes(_core.DLFFT_DST1 if _is_sine(problem) else _core.DLFFT_DCT1, problem.types)
    doubled, halved = [], []
    if problem.adjoint and not problem.orthogonalize:
        for dim, number in zip(problem.dims, problem.types, strict=True):
            formula, inverse = _formulas(problem, number)
            doubled += [(dim, end) for end in formula.counted_once]
            halved += [(dim, end) for end in inverse.counted_once]

    if doubled:
        x = result.copy_(x)
    for dim, end in doubled:
        x.select(dim, end).mul_(2)
    dst, src, norm = as_destination(result), as_source(x), NORM_CODES[problem.norm]
    with Threads(problem.workers) as workers:
        _core.transform_trig(
            operation, dst, src, problem.dims, kinds, norm, workers, problem.orthogonalize
        )
    for dim, end in halved:
        result.select(dim, end).mul_(0.5)


def compute_in_torch(problem: Problem, x: Tensor, weights: None) -> Tensor:
    if x.is_complex():
        real, imag = (compute_in_torch(problem, part, None) for part in (x.real, x.imag))
        return torch.complex(real, imag)
    x = resized(x, describe(problem, x, None)[0], problem.dims)
    for dim, number in zip(problem.dims, problem.types, strict=True):
        x = _lines_in_torch(problem, number, x.movedim(dim, -1)).movedim(-1, dim)
    return x


def _lines_in_torch(problem: Problem, number: int, x: Tensor) -> Tensor:
    """One type along the last dimension, as a Fourier transform of the logical length 2L.

    (j+a)(k+b) = jk + jb + a(k+b), so the phases of the last two terms go before it and after it.
    """
    formula, inverse = _formulas(problem, number)
    n = x.shape[-1]
    half = n + formula.extra
    end_factor = math.sqrt(2) if problem.orthogonalize else 2 if problem.adjoint else 1
    index = torch.arange(n, dtype=x.dtype, device=x.device)

    def twiddles(steps: Tensor, ends: tuple[int, ...], factor: float) -> Tensor:
        moduli = torch.ones_like(steps)
        for end in ends:
            moduli[end] = factor
        return torch.polar(moduli, steps * (-math.pi / half))

    before = twiddles(index * formula.b, formula.counted_once, end_factor / 2)
    after = twiddles((index + formula.b) * formula.a, inverse.counted_once, 1 / end_factor)
    # The opposite norm gives a forward transform the scale of an inverse.
    norm = problem.transposed().norm if _is_inverse(problem) else problem.norm
    sums: Tensor = torch.fft.fft(x * before, 2 * half, norm=norm)[..., :n] * after
    return -2 * sums.imag if _is_sine(problem) else 2 * sums.real


def _formulas(problem: Problem, number: int) -> tuple[_Formula, _Formula]:
    """That of the sum which the problem computes for a type, and that of its inverse."""
    table = _SINES if _is_sine(problem) else _COSINES
    forward, inverse = table[number], table[_INVERSE_TYPE[number]]
    return (inverse, forward) if _is_inverse(problem) else (forward, inverse)


def _is_inverse(problem: Problem) -> bool:
    return problem.kind in ("idct", "idst")


def _is_sine(problem: Problem) -> bool:
    return problem.kind in ("dst", "idst")
