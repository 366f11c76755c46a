"""The Fourier transforms: fft, rfft, hfft and their inverses, over all of dims.

Most bins of a half spectrum also stand for a negative frequency, so they count twice in an input
and once in a result. With `adjoint` they are halved in an input and doubled in a result.
"""

import numpy as np
import torch
from torch import Tensor

from ... import _core, _rules
from ..._fallback import REFUSALS, stand_in
from ..._options import NORMS
from .._lending import Lender, Threads
from .._memory import new_tensor
from .._problem import Problem, apply

NORM_CODES = {str(norm): code for code, norm in enumerate(NORMS)}


def describe(problem: Problem, x: Tensor, weights: None) -> tuple[list[int], torch.dtype]:
    operation = _rules.KINDS[problem.kind]
    shape = _rules.result_shape(operation, x.shape, _signal(problem, x), problem.dims)
    is_complex = _rules.is_result_complex(operation, x.is_complex())
    return list(shape), x.dtype.to_complex() if is_complex else x.dtype.to_real()


def _signal(problem: Problem, x: Tensor) -> list[int]:
    return list(problem.lengths) or [x.shape[dim] for dim in problem.dims[:-1]] + [problem.length]


def compute(problem: Problem, result: Tensor, x: Tensor, weights: None) -> None:
    operation, norm = _rules.KINDS[problem.kind], NORM_CODES[problem.norm]
    if problem.adjoint and operation in _rules.TAKES_HALF:
        x = torch.mul(x, bin_weights(problem, x, 0.5), out=new_tensor(x.shape, x.dtype))
    dst, src, dims, reals = Lender(result), Lender(x), problem.dims, problem.length
    try:
        with Threads(problem.workers) as workers:
            _core.transform(operation, dst, src, dims, norm, workers, False, True, reals)
    except REFUSALS as error:
        stand_in(error, operation, dst, src, dims, norm, assume_writable=True, reals=reals)
    if problem.adjoint and operation in _rules.GIVES_HALF:
        result.mul_(bin_weights(problem, result, 2.0))


def compute_in_torch(problem: Problem, x: Tensor, weights: None) -> Tensor:
    operation, function = _rules.KINDS[problem.kind], getattr(torch.fft, problem.kind + "n")
    if problem.adjoint and operation in _rules.TAKES_HALF:
        x = x * bin_weights(problem, x, 0.5)
    result: Tensor = function(x, _signal(problem, x), problem.dims, problem.norm)
    if problem.adjoint and operation in _rules.GIVES_HALF:
        return result * bin_weights(problem, result, 2.0)
    return result


def gradient(problem: Problem, incoming: Tensor, weights: None) -> Tensor:
    return apply(problem.transposed(), incoming)


def bin_weights(problem: Problem, spectrum: Tensor, factor: float) -> Tensor:
    """`factor` for each bin that also stands for a negative frequency, and 1 for the others."""
    dim = problem.dims[-1]
    dtype = np.complex64 if spectrum.dtype == torch.complex64 else np.complex128
    weights = np.ones(spectrum.shape[dim], dtype)  # in a fraction of PyTorch's time
    weights[1 : (problem.length + 1) // 2] = factor
    later_dims = spectrum.ndim - 1 - dim
    return torch.from_numpy(weights).view([-1] + [1] * later_dims)
