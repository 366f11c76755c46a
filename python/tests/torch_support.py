"""Inputs for dlfft.torch, and comparison with torch.fft."""

import dlfft.torch
import torch
from support import assert_close, noise

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRANSFORMS = [kind + rank for kind in KINDS for rank in ("", "2", "n")]


def tensor_for(name, rng, shape):
    """Double-precision noise that the transform accepts."""
    return torch.tensor(noise(rng, shape, "f8" if name.startswith(("rfft", "ihfft")) else "c16"))


def assert_same(compute):
    """`compute` takes a module, and gives a tensor."""
    actual, expected = compute(dlfft.torch), compute(torch.fft)
    assert actual.dtype == expected.dtype
    assert_close(actual.numpy(force=True), expected.numpy(force=True))
