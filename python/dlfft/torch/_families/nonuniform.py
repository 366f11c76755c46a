"""The non-uniform FFT, of types 1 and 2. Its weights are the points, in which it is not linear.

They have the shape (..., axes, count), with as many dimensions of batch as x, and those broadcast.
The shape of the modes is the problem's lengths. The gradient of x is the other type.
"""

import math
from typing import NoReturn

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Array
from ..._library import other_caches
from ..._nonuniform import Settings, Transform
from .._lending import Threads, as_destination, as_source
from .._problem import Problem, apply

KINDS = ("nufft 1", "nufft 2")

# Sorting the points costs as much as a transform, and a training loop keeps its points. So recent
# plans are kept, up to this many, and up to about this much memory.
# The newest is kept whatever its modes, unless its points alone take half of that.
_KEPT_PLANS, _KEPT_BYTES = 32, 256 << 20

# An ordered set, with the newest last. It has no lock, which a fork could leave held.
_recent: dict[Transform, int] = {}  # to its bytes
other_caches.append(_recent)


def describe(problem: Problem, x: Tensor, weights: Tensor) -> tuple[list[int], torch.dtype]:
    batch = torch.broadcast_shapes(x.shape[: weights.ndim - 2], weights.shape[:-2])
    item = problem.lengths if problem.kind == "nufft 1" else [weights.shape[-1]]
    return [*batch, *item], x.dtype


def compute(problem: Problem, result: Tensor, x: Tensor, weights: Tensor) -> None:
    if result.numel() == 0:
        return
    target, source, points = as_destination(result), as_source(x), as_source(weights)
    sets = points.shape[:-2]
    source = np.broadcast_to(source, target.shape[: len(sets)] + source.shape[len(sets) :])
    nufft_type = 1 + KINDS.index(problem.kind)
    with Threads(problem.workers) as workers:
        modes, order = tuple(problem.lengths), problem.fft_order
        settings = Settings(source.dtype, modes, problem.tolerance, problem.sign, order, workers)
        for index in np.ndindex(sets):
            items = tuple(slice(None) if n == 1 else i for i, n in zip(index, sets, strict=True))
            _plan(settings, points[index]).run(nufft_type, target[items], source[items])


def _plan(settings: Settings, points: Array) -> Transform:
    """Points are compared by value, since a tensor's version misses writes through NumPy."""
    if points.nbytes > _KEPT_BYTES // 2:
        return Transform(settings, list(points))
    matches = (known for known in reversed(list(_recent)) if _is_plan_of(known, settings, points))
    plan = next(matches, None) or Transform(settings, list(points.copy()))
    _recent.pop(plan, None)
    _recent[plan] = _bytes_held(settings, points)
    kept_bytes = 0
    for count, (known, size) in enumerate(reversed(_recent.copy().items()), 1):
        kept_bytes += size
        is_surplus = kept_bytes > _KEPT_BYTES or count > _KEPT_PLANS
        if is_surplus and known is not plan:
            _recent.pop(known, None)
    return plan


def _bytes_held(settings: Settings, points: Array) -> int:
    """A plan has a copy of the points, the same points sorted, and a real for each mode."""
    rank, count = points.shape
    real = settings.dtype.itemsize // 2
    return int(points.nbytes + count * (8 + rank * real) + math.prod(settings.modes) * real)


def _is_plan_of(plan: Transform, settings: Settings, points: Array) -> bool:
    if plan.settings != settings or plan.points[0].shape != points[0].shape:
        return False
    # A sample tells most sets apart, and spares reading them whole.
    sample = slice(None, None, 1 + points.shape[1] // 16)
    pairs = list(zip(plan.points, points, strict=True))
    return all((a[part] == b[part]).all() for part in (sample, slice(None)) for a, b in pairs)


def compute_in_torch(problem: Problem, x: Tensor, weights: Tensor) -> Tensor:
    raise NotImplementedError(
        "PyTorch has no non-uniform FFT to stand in for dlfft's, which needs tensors on the CPU "
        f"(these are on {x.device}), and runs under neither torch.jit.trace nor functionalize"
    )


def gradient(problem: Problem, incoming: Tensor, weights: Tensor) -> Tensor:
    other_type = "nufft 2" if problem.kind == "nufft 1" else "nufft 1"
    return apply(problem._replace(kind=other_type), incoming, weights)


def weights_gradient(problem: Problem, incoming: Tensor, x: Tensor) -> Tensor:
    refuse_derivative_of_points()


def refuse_derivative_of_points() -> NoReturn:
    raise NotImplementedError(
        "the non-uniform FFT is not differentiable in its points; pass points.detach()"
    )
