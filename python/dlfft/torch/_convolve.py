"""dlfft.fftconvolve's arguments, reduced to the operator's by steps that PyTorch differentiates."""

import torch
from torch import Tensor

from .._convolve import Edge, Mode, check_convolution, convolved_axes, reads_edge
from .._margins import margins, sources
from ._arguments import Integers, as_inexact, read_nd
from ._operator import solve
from ._problem import Problem


def fftconvolve(
    in1: Tensor,
    in2: Tensor,
    mode: Mode = "full",
    dim: Integers = None,
    *,
    edge: Edge = "constant",
    correlate: bool = False,
    workers: int | None = None,
) -> Tensor:
    """Convolve two tensors of one rank over `dim`, by default all; other dimensions broadcast.

    As dlfft.fftconvolve, but differentiable in both inputs.
    """
    x, kernel = as_inexact(in1, in2)
    check_convolution(x.ndim, kernel.ndim, mode, edge)
    _, dims = read_nd(x, None, dim)
    if dim is not None and not dims:
        raise ValueError("dim must not be empty")
    if any(x.shape[d] == 0 or kernel.shape[d] == 0 for d in dims):
        return x.flatten()[:0] * kernel.flatten()[:0]  # as in SciPy
    if correlate:
        kernel = kernel.flip(dims).conj()

    dims = convolved_axes(x.shape, kernel.shape, dims, mode, edge)
    kernel = _broadcastable(x, kernel, dims, mode)
    if not dims:
        return x * kernel
    if mode == "valid":
        x, kernel = _larger_first(x, kernel, dims)
    elif mode == "same" or reads_edge(mode, edge):
        x = _with_margins(x, kernel, dims, mode, edge)
        mode = "valid"
    return solve(Problem("convolve", dims, mode=mode, workers=workers), x, kernel)


def _broadcastable(x: Tensor, kernel: Tensor, dims: list[int], mode: Mode) -> Tensor:
    """The kernel, or in "same" mode its middle along the dimensions where it would broadcast x."""
    for dim in range(x.ndim):
        n, k = x.shape[dim], kernel.shape[dim]
        if dim in dims or k == 1 or k == n:
            continue
        if n != 1:
            raise ValueError(f"lengths {n} and {k} do not broadcast along dimension {dim}")
        if mode == "same" and k > 1:
            kernel = kernel.narrow(dim, (k - 1) // 2, 1)
    return kernel


def _larger_first(x: Tensor, kernel: Tensor, dims: list[int]) -> tuple[Tensor, Tensor]:
    if all(x.shape[dim] >= kernel.shape[dim] for dim in dims):
        return x, kernel
    if all(x.shape[dim] <= kernel.shape[dim] for dim in dims):
        return kernel, x
    shapes = f"{tuple(x.shape)} and {tuple(kernel.shape)}"
    raise ValueError(
        f'in "valid" mode one input must cover the other, and their shapes are {shapes}'
    )


def _with_margins(x: Tensor, kernel: Tensor, dims: list[int], mode: Mode, edge: Edge) -> Tensor:
    if edge == "constant":
        padding: list[int] = []  # before and after each dimension, from the last
        for dim in reversed(range(min(dims), x.ndim)):
            padding += margins(mode, kernel.shape[dim]) if dim in dims else (0, 0)
        return torch.constant_pad_nd(x, padding)
    for dim in dims:
        n, (before, after) = x.shape[dim], margins(mode, kernel.shape[dim])
        outside = torch.arange(-before, after, device=x.device)
        outside = torch.where(outside < 0, outside, outside + n)
        head, tail = x.index_select(dim, sources(edge, outside, n)).split([before, after], dim)
        x = torch.cat([head, x, tail], dim)
    return x
