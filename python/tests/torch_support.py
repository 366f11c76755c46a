"""Inputs for dlfft.torch, and comparison with torch.fft."""

import dlfft.torch
import torch
from support import assert_close, noise
from torch import func
from torch.autograd import gradcheck, gradgradcheck

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRANSFORMS = [kind + rank for kind in KINDS for rank in ("", "2", "n")]

FUNCTION_TRANSFORMS = {
    "grad": func.grad,
    "jvp": lambda f: lambda x: func.jvp(f, (x,), (x + 1,))[1],
    "vmap": lambda f: lambda x: func.vmap(f, 1)(torch.stack([x, x / 2], 1)),
    "vmap of grad": lambda f: lambda x: func.vmap(func.grad(f))(torch.stack([x, x / 2])),
    "grad of vmap": lambda f: func.grad(lambda x: func.vmap(f)(torch.stack([x, x / 2])).sum()),
    "vmap of another input": lambda f: lambda x: func.vmap(lambda y: y * f(x))(x),
    "forward of reverse": func.hessian,
    "forward of forward": lambda f: func.jacfwd(func.jacfwd(f)),
    "reverse of forward": lambda f: func.jacrev(func.jacfwd(f)),
    "reverse of reverse": lambda f: func.jacrev(func.jacrev(f)),
    "functionalize": func.functionalize,
    "functionalize of grad": lambda f: func.functionalize(func.grad(f)),
    "grad of functionalize": lambda f: func.grad(func.functionalize(f)),
    "functionalize of a backward pass": lambda f: (
        lambda x: func.functionalize(func.vjp(f, x)[1])(x.sum())[0]
    ),
}


def tensor_for(name, rng, shape):
    """Double-precision noise that the transform accepts."""
    return torch.tensor(noise(rng, shape, "f8" if name.startswith(("rfft", "ihfft")) else "c16"))


def assert_same(compute):
    """`compute` takes a module, and gives a tensor."""
    actual, expected = compute(dlfft.torch), compute(torch.fft)
    assert actual.dtype == expected.dtype
    assert_close(actual.numpy(force=True), expected.numpy(force=True))


def assert_agree(actual, expected):
    """For the results of a long chain of nonlinear steps."""
    assert expected.norm() > 0
    assert (actual - expected).norm() <= 1e-12 * expected.norm()


def assert_derivatives(function, *inputs):
    """Of first and second order, backward and forward, against finite differences."""
    inputs = [x.requires_grad_() for x in inputs]
    assert gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


def in_torch(function, *inputs):
    """The result by way of torch.fft, as for a tensor on another device."""
    return func.functionalize(function)(*inputs)
