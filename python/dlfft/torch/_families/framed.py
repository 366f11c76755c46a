"""Fourier transforms of windowed frames: "framed fft", "framed rfft", and their adjoints.

    z[..., t, :] = fft(w · x[..., t·hop : t·hop + length])
    x[..., t·hop : t·hop + length] += w · ifft(z[..., t, :])     for each t

The window w is the weights, which have the signal's rank and broadcast over its batch. Dims is the
signal's last dimension, and lengths its length there, which may end less than a hop after the last
frame. Each direction is one chain, so the frames are never all in memory.
"""

import functools

import torch
from torch import Tensor

from ..._chain import Chain
from ..._options import Norm
from .._lending import Threads, as_destination, as_source
from .._problem import Problem, apply
from . import fourier


def describe(problem: Problem, x: Tensor, weights: Tensor) -> tuple[list[int], torch.dtype]:
    length, hop = problem.length, problem.hop
    if _is_inverse(problem):
        return [*x.shape[:-2], problem.lengths[0]], weights.dtype
    bins = length // 2 + 1 if _is_real(problem) else length
    return [*x.shape[:-1], (x.shape[-1] - length) // hop + 1, bins], x.dtype.to_complex()


def compute(problem: Problem, result: Tensor, x: Tensor, weights: Tensor) -> None:
    if result.numel() == 0:
        return
    operands = {"window": as_source(weights)[..., None, :]}
    weights_bins = problem.adjoint and _is_real(problem)
    if weights_bins:
        spectra, factor = (x, 0.5) if _is_inverse(problem) else (result, 2.0)
        operands["bins"] = as_source(fourier.bin_weights(_of_frames(problem), spectra, factor)).real
    chain = _chain(problem.kind, problem.length, problem.hop, problem.norm, weights_bins)
    out = as_destination(result)
    if _is_inverse(problem):
        covered = (x.shape[-2] - 1) * problem.hop + problem.length
        out[..., covered:] = 0
        out = out[..., :covered]
    with Threads(problem.workers) as workers:
        chain(as_source(x), out=out, workers=workers, **operands)


@functools.lru_cache(maxsize=64)
def _chain(kind: str, length: int, hop: int, norm: Norm, weights_bins: bool) -> Chain:
    chain = Chain(-1)
    if kind in ("framed fft", "framed rfft"):
        chain = chain.frames(length, hop).multiply("window")
        chain = chain.fft(norm) if kind == "framed fft" else chain.rfft(norm)
        return chain.multiply("bins") if weights_bins else chain
    if weights_bins:
        chain = chain.multiply("bins")
    chain = chain.ifft(norm) if kind == "framed ifft" else chain.irfft(length, norm)
    return chain.multiply("window").overlap_add(hop)


def compute_in_torch(problem: Problem, x: Tensor, weights: Tensor) -> Tensor:
    window = weights.unsqueeze(-2)
    if not _is_inverse(problem):
        return fourier.compute_in_torch(_of_frames(problem), _frames(problem, x) * window, None)
    frames = fourier.compute_in_torch(_of_frames(problem), x, None) * window
    shape, _ = describe(problem, x, weights)
    places = _frames(problem, torch.arange(shape[-1], device=x.device))
    return frames.new_zeros(shape).index_add(-1, places.flatten(), frames.flatten(-2))


def gradient(problem: Problem, incoming: Tensor, weights: Tensor) -> Tensor:
    return apply(problem.transposed(), incoming, weights.conj())


def weights_gradient(problem: Problem, incoming: Tensor, x: Tensor) -> Tensor:
    """The sum over the frames of what reaches the window from behind, times what it multiplied."""
    each = _of_frames(problem)
    if _is_inverse(problem):
        reaching, multiplied = _frames(problem, incoming), apply(each, x)
    else:
        reaching, multiplied = apply(each.transposed(), incoming), _frames(problem, x)
    return (reaching * multiplied.conj()).sum(-2)


def _frames(problem: Problem, signal: Tensor) -> Tensor:
    return signal.unfold(-1, problem.length, problem.hop)


def _of_frames(problem: Problem) -> Problem:
    """The transform that each frame gets."""
    kind = problem.kind.removeprefix("framed ")
    return problem._replace(kind=kind, dims=[problem.dims[0] + 1], hop=0, lengths=())


def _is_inverse(problem: Problem) -> bool:
    return problem.kind in ("framed ifft", "framed irfft")


def _is_real(problem: Problem) -> bool:
    return problem.kind in ("framed rfft", "framed irfft")
