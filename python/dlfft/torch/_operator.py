"""The operator's rules for the CPU, autograd, torch.func and tracing.

It is linear in each tensor that it can be differentiated in. So a tangent goes through the same
operator, and a gradient through an adjoint, which each family also writes in terms of the operator.

torch.library.register_autograd would drop forward-mode tangents without a word, and does not
work under torch.func.grad, so the rules are registered by dispatch key.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet, _functorch
from torch.autograd import forward_ad

from ._families import FAMILIES, WEIGHTED, nonuniform
from ._lending import aligned
from ._memory import new_tensor
from ._problem import WEIGHTS_POSITION, Problem, apply, library, resized

# DLFFT_MAX_RANK of dlfft.h.
_MAX_RANK = 64

# PyTorch is removing TorchScript piece by piece.
_is_tracing: Callable[[], bool] = getattr(torch.jit, "is_tracing", lambda: False)

# What the dispatcher has left to do for a tensor with no subclass, lazy conjugation or tracer.
_PLAIN_KEYS = DispatchKeySet(DispatchKey.AutogradCPU).add(DispatchKey.CPU).raw_repr()


def is_for_dlfft(x: object) -> bool:
    # TorchScript's tracer would fix the lengths, and its programs must run without Python.
    return isinstance(x, Tensor) and x.is_cpu and x.ndim <= _MAX_RANK and not _is_tracing()


def solve(problem: Problem, x: Tensor, weights: Tensor | None = None) -> Tensor:
    """By the operator, or by torch.fft for a tensor that dlfft cannot take."""
    if weights is not None and weights.device != x.device:
        raise RuntimeError(f"the inputs must be on one device, not {x.device} and {weights.device}")
    if is_for_dlfft(x):
        return apply(problem, x, weights)
    return FAMILIES[problem.kind].compute_in_torch(problem, x, weights)


def _parse(arguments: tuple[Any, ...]) -> tuple[Problem, Tensor | None]:
    """The arguments after x. The dispatcher leaves out the last ones, if they are the defaults."""
    if len(arguments) > WEIGHTS_POSITION:
        weights, *later = arguments[WEIGHTS_POSITION:]
        return Problem(*arguments[:WEIGHTS_POSITION], *later), weights
    return Problem(*arguments), None


def _compute(problem: Problem, x: Tensor, weights: Tensor | None) -> Tensor:
    family = FAMILIES[problem.kind]
    result = new_tensor(*family.describe(problem, x, weights))
    family.compute(problem, result, aligned(x), None if weights is None else aligned(weights))
    return result


def _below_autograd(
    problem: Problem, x: Tensor, weights: Tensor | None, keys: DispatchKeySet
) -> Tensor:
    if keys.raw_repr() == _PLAIN_KEYS:  # another dispatch would cost more than a small transform
        return _compute(problem, x, weights)
    with torch._C._AutoDispatchBelowAutograd():
        return apply(problem, x, weights)


class _Bilinear(torch.autograd.Function):
    """Its inputs are x, the weights, the problem and the dispatcher's keys."""

    @staticmethod
    def remember(ctx: Any, x: Tensor, weights: Tensor | None, problem: Problem) -> None:
        ctx.problem = problem
        if weights is None:
            ctx.shape, ctx.is_complex = x.shape, x.is_complex()
            return
        ctx.shapes = x.shape, weights.shape
        ctx.set_materialize_grads(False)  # a tangent of zeros would cost a whole call
        ctx.save_for_forward(x, weights)
        for_x, for_weights = ctx.needs_input_grad[:2]
        ctx.save_for_backward(x if for_weights else None, weights if for_x else None)

    @staticmethod
    def backward(ctx: Any, incoming: Tensor | None) -> tuple[Tensor | None, ...]:
        problem, of_x, of_weights = ctx.problem, None, None
        if incoming is None:
            return None, None, None, None
        if problem.kind not in WEIGHTED:
            of_x = FAMILIES[problem.kind].gradient(problem, incoming, None)
            of_x = of_x if ctx.is_complex else of_x.real  # the library may have widened x
            if problem.lengths:
                of_x = resized(of_x, ctx.shape, problem.dims)
            return of_x, None, None, None
        family = WEIGHTED[problem.kind]
        x, weights = ctx.saved_tensors
        x_shape, weights_shape = ctx.shapes
        if weights is not None:
            of_x = family.gradient(problem, incoming, weights).sum_to_size(x_shape)
        if x is not None:
            of_weights = family.weights_gradient(problem, incoming, x).sum_to_size(weights_shape)
        return of_x, of_weights, None, None

    @staticmethod
    def jvp(ctx: Any, x_tangent: Any, weights_tangent: Any, *_: None) -> Tensor:
        problem = ctx.problem
        if problem.kind not in WEIGHTED:
            return apply(problem, x_tangent)
        x, weights = ctx.saved_tensors
        if weights_tangent is None:
            return apply(problem, x_tangent, weights)
        if problem.kind in nonuniform.KINDS:
            nonuniform.refuse_derivative_of_points()
        if x_tangent is None:
            return apply(problem, x, weights_tangent)
        by_x, by_weights = apply(problem, x_tangent, weights), apply(problem, x, weights_tangent)
        # Forward mode is off in here, so the sum would drop the tangents of an outer jvp.
        with forward_ad._set_fwd_grad_enabled(True):
            return by_x + by_weights


class Transform(_Bilinear):
    """For plain autograd, where a separate setup_context would double the cost of a small call."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weights: Tensor | None, problem: Problem, keys: DispatchKeySet
    ) -> Tensor:
        _Bilinear.remember(ctx, x, weights, problem)
        return _below_autograd(problem, x, weights, keys)


class FunctionalTransform(_Bilinear):
    """For torch.func."""

    @staticmethod
    def forward(x: Tensor, weights: Tensor | None, problem: Problem, keys: None) -> Tensor:
        return apply(problem, x, weights)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        _Bilinear.remember(ctx, *inputs[:3])

    @staticmethod
    def vmap(
        info: Any,
        in_dims: tuple[Any, ...],
        x: Tensor,
        weights: Tensor | None,
        problem: Problem,
        keys: None,
    ) -> tuple[Tensor, int]:
        x_dim, weights_dim = in_dims[:2]
        x = x.expand(info.batch_size, *x.shape) if x_dim is None else x.movedim(x_dim, 0)
        if weights is not None:
            weights = weights[None] if weights_dim is None else weights.movedim(weights_dim, 0)
        return apply(problem._replace(dims=[dim + 1 for dim in problem.dims]), x, weights), 0


def _on_cpu(x: Tensor, *arguments: Any) -> Tensor:
    problem, weights = _parse(arguments)
    return _compute(problem, x, weights)


def _without_values(x: Tensor, *arguments: Any) -> Tensor:
    problem, weights = _parse(arguments)
    shape, dtype = FAMILIES[problem.kind].describe(problem, x, weights)
    return x.new_empty(shape, dtype=dtype)


def _has_derivative(x: Tensor | None) -> bool:
    return x is not None and (x.requires_grad or forward_ad.unpack_dual(x).tangent is not None)


def _differentiate(keys: DispatchKeySet, x: Tensor, *arguments: Any) -> Any:
    problem, weights = _parse(arguments)
    if _has_derivative(x) or _has_derivative(weights):
        return Transform.apply(x, weights, problem, keys)  # type: ignore[no-untyped-call]
    return _below_autograd(problem, x, weights, keys)


def _apply_functional(x: Tensor, *arguments: Any) -> Any:
    problem, weights = _parse(arguments)
    # torch.func.functionalize cannot take an autograd.Function, at any depth.
    levels = _functorch.get_interpreter_stack()
    if any(level.key() == _functorch.TransformType.Functionalize for level in levels):
        return FAMILIES[problem.kind].compute_in_torch(problem, x, weights)
    return FunctionalTransform.apply(x, weights, problem, None)  # type: ignore[no-untyped-call]


def _register(key: str, function: Callable[..., Any], with_keyset: bool = False) -> None:
    # After a graph break, torch.compile would try to trace into the function.
    library.impl("transform", torch.compiler.disable(function), key, with_keyset=with_keyset)


_register("CPU", _on_cpu)
_register("Autograd", _differentiate, with_keyset=True)
_register("FuncTorchDynamicLayerFrontMode", _apply_functional)
torch.library.register_fake("dlfft::transform", _without_values, lib=library)
