"""The operator behind every transform, and its rules for autograd, torch.func and tracing.

    dlfft::transform(x, kind, dims, length, norm, adjoint)

`kind` is fft, rfft, hfft or an inverse, over all of `dims`, and `length` is the whole signal's
along the last of them. The map is linear, so a tangent goes through the same operator, and a
gradient through its adjoint: the opposite kind with the opposite norm.

Some bins of a half spectrum also stand for a negative frequency, so they count twice in an input
and once in a result. With `adjoint` they are halved in an input and doubled in a result. The
adjoint of an adjoint is then the plain transform, and derivatives of any order follow.

torch.library.register_autograd would drop forward-mode tangents without a word, and does not
work under torch.func.grad, so the rules are registered by dispatch key.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet, _functorch
from torch.autograd import forward_ad

from . import _kernel

_OPPOSITE_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
_OPPOSITE_KIND = {"fft": "ifft", "rfft": "irfft", "hfft": "ihfft"}
_OPPOSITE_KIND |= {inverse: forward for forward, inverse in _OPPOSITE_KIND.items()}

_library = torch.library.Library("dlfft", "DEF")
_library.define(
    "transform(Tensor x, str kind, int[] dims, SymInt length, str norm, bool adjoint) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)
transform: Callable[[Tensor, str, Sequence[int], int, str, bool], Tensor]
transform = torch.ops.dlfft.transform.default

# What the dispatcher has left to do for a tensor with no subclass, lazy conjugation or tracer.
_PLAIN_KEYS = DispatchKeySet(DispatchKey.AutogradCPU).add(DispatchKey.CPU).raw_repr()


def _below_autograd(x: Tensor, arguments: tuple[Any, ...], keys: DispatchKeySet) -> Tensor:
    if keys.raw_repr() == _PLAIN_KEYS:  # another dispatch would cost more than a small transform
        return _kernel.compute(x, *arguments)
    with torch._C._AutoDispatchBelowAutograd():
        return transform(x, *arguments)


class _Linear(torch.autograd.Function):
    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        kind, dims, length, norm, adjoint = ctx.arguments
        kind, norm = _OPPOSITE_KIND[kind], _OPPOSITE_NORM[norm]
        return transform(gradient, kind, dims, length, norm, not adjoint), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Tensor:
        return transform(tangent, *ctx.arguments)


class Transform(_Linear):
    """For plain autograd, where a separate setup_context would double the cost of a small call."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, arguments: tuple[Any, ...], keys: DispatchKeySet) -> Tensor:
        ctx.arguments = arguments
        return _below_autograd(x, arguments, keys)


class FunctionalTransform(_Linear):
    """For torch.func."""

    @staticmethod
    def forward(x: Tensor, arguments: tuple[Any, ...]) -> Tensor:
        return transform(x, *arguments)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, tuple[Any, ...]], output: Tensor) -> None:
        ctx.arguments = inputs[1]

    @staticmethod
    def vmap(
        info: object, in_dims: tuple[int, object], x: Tensor, arguments: tuple[Any, ...]
    ) -> tuple[Tensor, int]:
        kind, dims, *rest = arguments
        return transform(x.movedim(in_dims[0], 0), kind, [dim + 1 for dim in dims], *rest), 0


def _differentiate(keys: DispatchKeySet, x: Tensor, *arguments: Any) -> Any:
    if x.requires_grad or forward_ad.unpack_dual(x).tangent is not None:
        return Transform.apply(x, arguments, keys)  # type: ignore[no-untyped-call]
    return _below_autograd(x, arguments, keys)


def _apply_functional(x: Tensor, *arguments: Any) -> Any:
    # torch.func.functionalize cannot take an autograd.Function, at any depth.
    levels = _functorch.get_interpreter_stack()
    if any(level.key() == _functorch.TransformType.Functionalize for level in levels):
        return _kernel.compute_in_torch(x, *arguments)
    return FunctionalTransform.apply(x, arguments)  # type: ignore[no-untyped-call]


def _register(key: str, function: Callable[..., Any], with_keyset: bool = False) -> None:
    # After a graph break, torch.compile would try to trace into the function.
    _library.impl("transform", torch.compiler.disable(function), key, with_keyset=with_keyset)


_register("CPU", _kernel.compute)
_register("Autograd", _differentiate, with_keyset=True)
_register("FuncTorchDynamicLayerFrontMode", _apply_functional)
torch.library.register_fake("dlfft::transform", _kernel.trace, lib=_library)
