"""The Fourier transforms: fft, rfft, hfft and their inverses, over all of dims.

Most bins of a half spectrum also stand for a negative frequency, so they count twice in an input
and once in a result. With `adjoint` they are halved in an input and doubled in a result.
"""

import numpy as np
import torch
from torch import Tensor

from ... import _core
from ..._fallback import REFUSALS, stand_in
from ..._options import NORMS, opposite_norm
from ..._transform import KINDS
from .._lending import Lender, Threads
from .._memory import new_tensor
from .._problem import Problem, apply

NORM_CODES = {str(norm): code for code, norm in enumerate(NORMS)}


def describe(problem: Problem, x: Tensor, weights: None) -> tuple[list[int], torch.dtype]:
    operation, shape = KINDS[problem.kind].operation, list(x.shape)
    if operation == _core.FORWARD_REAL:
        shape[problem.dims[-1]] = problem.length // 2 + 1
        return shape, x.dtype.to_complex()
    if operation == _core.INVERSE_REAL:
        shape[problem.dims[-1]] = problem.length
        return shape, x.dtype.to_real()
    return shape, x.dtype


def compute(problem: Problem, result: Tensor, x: Tensor, weights: None) -> None:
    (operation, hermitian), norm = KINDS[problem.kind], NORM_CODES[problem.norm]
    if hermitian:
        norm = opposite_norm(norm)
    if operation == _core.INVERSE_REAL and (hermitian or problem.adjoint):
        copy = new_tensor(x.shape, x.dtype)
        if hermitian:
            x = torch.conj_physical(x, out=copy)
        if problem.adjoint:
            x = torch.mul(x, bin_weights(problem, x, 0.5), out=copy)

    dst, src = Lender(result), Lender(x)
    try:
        with Threads(problem.workers) as workers:
            _core.transform(operation, dst, src, problem.dims, norm, workers, False, True)
    except REFUSALS as error:
        stand_in(error, operation, dst, src, problem.dims, norm, assume_writable=True)

    if operation == _core.FORWARD_REAL:
        if hermitian:
            result.conj_physical_()
        if problem.adjoint:
            result.mul_(bin_weights(problem, result, 2.0))


def compute_in_torch(problem: Problem, x: Tensor, weights: None) -> Tensor:
    operation, dims = KINDS[problem.kind].operation, problem.dims
    if problem.adjoint and operation == _core.INVERSE_REAL:
        x = x * bin_weights(problem, x, 0.5)
    lengths = [x.shape[dim] for dim in dims[:-1]] + [problem.length]
    result: Tensor = getattr(torch.fft, problem.kind + "n")(x, lengths, dims, problem.norm)
    if problem.adjoint and operation == _core.FORWARD_REAL:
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
