"""Linear convolution of x with the weights over dims. Their other dimensions broadcast.

The mode is "full", or "valid" if x covers the weights. The gradient of either input is the
convolution of the result's gradient with the other input, reversed and conjugated.
"""

import torch
from torch import Tensor

from ..._convolve import convolve_into
from .._lending import Threads, as_destination, as_source
from .._problem import Problem, apply


def describe(problem: Problem, x: Tensor, weights: Tensor) -> tuple[list[int], torch.dtype]:
    shape = []
    for dim, (n, k) in enumerate(zip(x.shape, weights.shape, strict=True)):
        if dim not in problem.dims:
            shape.append(k if n == 1 else n)
        elif problem.mode == "full":
            shape.append(n + k - 1)
        else:
            shape.append(n - k + 1)
    return shape, x.dtype


def compute(problem: Problem, result: Tensor, x: Tensor, weights: Tensor) -> None:
    if result.numel() == 0:
        return
    arrays = as_destination(result), as_source(x), as_source(weights)
    with Threads(problem.workers) as workers:
        convolve_into(*arrays, list(problem.dims), problem.mode, "constant", workers)


def compute_in_torch(problem: Problem, x: Tensor, weights: Tensor) -> Tensor:
    dims, fft = problem.dims, torch.fft
    forward, inverse = (fft.fftn, fft.ifftn) if x.is_complex() else (fft.rfftn, fft.irfftn)
    shape, _ = describe(problem, x, weights)
    # A circular convolution, long enough that what wraps round falls before the part that is kept.
    lengths = [max(shape[dim], x.shape[dim]) for dim in dims]
    product = forward(x, lengths, dims) * forward(weights, lengths, dims)
    result: Tensor = inverse(product, lengths, dims)
    for dim, length in zip(dims, lengths, strict=True):
        result = result.narrow(dim, length - shape[dim], shape[dim])
    return result


def gradient(problem: Problem, incoming: Tensor, weights: Tensor) -> Tensor:
    other_mode = problem._replace(mode="valid" if problem.mode == "full" else "full")
    return apply(other_mode, incoming, _mirrored(problem, weights))


def weights_gradient(problem: Problem, incoming: Tensor, x: Tensor) -> Tensor:
    if problem.mode == "full":
        return apply(problem._replace(mode="valid"), incoming, _mirrored(problem, x))
    return apply(problem, _mirrored(problem, x), incoming)


def _mirrored(problem: Problem, x: Tensor) -> Tensor:
    return x.flip(list(problem.dims)).conj()
