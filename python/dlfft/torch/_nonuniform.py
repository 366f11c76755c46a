"""The non-uniform FFT's arguments, reduced to the operator's."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._nonuniform import ArgumentError, forward_sign, is_fft_order
from ._arguments import as_inexact, listed_lengths
from ._families.nonuniform import refuse_derivative_of_points
from ._operator import solve
from ._problem import Problem


def nufft_type1(
    points: Tensor,
    values: Tensor,
    n_modes: int | Sequence[int],
    *,
    eps: float = 1e-6,
    isign: int = 1,
    modeord: int = 0,
    workers: int | None = None,
) -> Tensor:
    """The non-uniform FFT from values of shape (..., M) to modes of shape (..., *n_modes).

    `points` has the shape (D, M), with a row of radians for each of the 1 to 3 axes of the modes.
    A vector is one row. Dimensions before those two broadcast against the batch, so that items
    may have points of their own. `eps`, `isign` and `modeord` are as in dlfft.nufft.

    It is differentiable in the values, and not in the points. So that equal points are sorted
    once, recent plans are kept: about 256 MiB of them, or else the last alone. None is kept for
    more than 128 MiB of points. dlfft.clear_cache frees them.
    """
    points, x = _read(points, values)
    rank, count = points.shape[-2:]
    modes = listed_lengths(n_modes)
    if not isinstance(n_modes, (tuple, list)):
        modes = modes * rank
    if len(modes) != rank:
        raise ArgumentError(f"n_modes has {len(modes)} lengths, and the points {rank} rows")
    if x.ndim < 1 or x.shape[-1] != count:
        raise ArgumentError(f"the values have shape {tuple(x.shape)}, and there are {count} points")
    return _run(1, points, x, modes, eps, isign, modeord, workers)


def nufft_type2(
    points: Tensor,
    modes: Tensor,
    *,
    eps: float = 1e-6,
    isign: int = -1,
    modeord: int = 0,
    workers: int | None = None,
) -> Tensor:
    """The non-uniform FFT from the last D dimensions of the modes to values of shape (..., M).

    It is the adjoint of `nufft_type1`, which describes the arguments.
    """
    points, x = _read(points, modes)
    rank = points.shape[-2]
    if x.ndim < rank:
        raise ArgumentError(f"the modes have shape {tuple(x.shape)}, and the points {rank} rows")
    return _run(2, points, x, list(x.shape[-rank:]), eps, isign, modeord, workers)


def _read(points: Tensor, data: Tensor) -> tuple[Tensor, Tensor]:
    """Real points in rows, and complex data. Each keeps its own precision."""
    (points,), (x,) = as_inexact(points), as_inexact(data)
    if points.is_complex():
        raise TypeError(f"the points must be real, not {points.dtype}")
    if points.requires_grad and torch.is_grad_enabled():
        refuse_derivative_of_points()
    if points.ndim == 1:
        points = points.unsqueeze(0)
    if points.ndim < 2 or not 1 <= points.shape[-2] <= 3:
        raise ArgumentError(
            f"the points have shape {tuple(points.shape)}, and need a row for each of 1 to 3 axes"
        )
    return points, x.to(torch.promote_types(x.dtype, torch.complex64))


def _run(
    nufft_type: int,
    points: Tensor,
    x: Tensor,
    modes: list[int],
    eps: float,
    isign: int,
    modeord: int,
    workers: int | None,
) -> Tensor:
    if any(n < 1 for n in modes):
        raise ArgumentError(f"the modes have shape {tuple(modes)}, and no axis may be empty")
    if not eps > 0:  # to the library, 0 would mean its default
        raise ArgumentError(f"eps must be positive, not {eps}")
    x_batch = x.ndim - (1 if nufft_type == 1 else len(modes))
    points_batch = points.ndim - 2
    for _ in range(points_batch, x_batch):
        points = points.unsqueeze(0)
    for _ in range(x_batch, points_batch):
        x = x.unsqueeze(0)
    problem = Problem(
        f"nufft {nufft_type}",
        dims=[],
        workers=workers,
        lengths=modes,
        tolerance=eps,
        sign=forward_sign(nufft_type, isign),
        fft_order=is_fft_order(modeord),
    )
    return solve(problem, x, points)
