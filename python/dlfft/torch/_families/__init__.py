"""What the operator does for each kind. Kinds that work alike are a family, with one module."""

from typing import Any, Protocol

import torch
from torch import Tensor

from .._problem import Problem
from . import convolution, fourier, framed, nonuniform, trig


class Family(Protocol):
    """`weights` is a tensor or None, as the family needs. One with weights is also `Weighted`."""

    def describe(self, problem: Problem, x: Tensor, weights: Any) -> tuple[list[int], torch.dtype]:
        """The result's shape and dtype. Lengths may be symbolic."""

    def compute(self, problem: Problem, result: Tensor, x: Tensor, weights: Any) -> None:
        """Fill the result by the library. The tensors are plain, aligned and on the CPU."""

    def compute_in_torch(self, problem: Problem, x: Tensor, weights: Any) -> Tensor:
        """The same result through torch.fft, for any tensors."""

    def gradient(self, problem: Problem, incoming: Tensor, weights: Any) -> Tensor:
        """The gradient of x, from the result's, before any sum over what was broadcast."""


class Weighted(Family, Protocol):
    def weights_gradient(self, problem: Problem, incoming: Tensor, x: Tensor) -> Tensor:
        """The gradient of the weights, likewise."""


WEIGHTED: dict[str, Weighted] = {
    "convolve": convolution,
    **dict.fromkeys(("framed fft", "framed ifft", "framed rfft", "framed irfft"), framed),
    **dict.fromkeys(nonuniform.KINDS, nonuniform),
}
FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"), fourier),
    **dict.fromkeys(("dct", "idct", "dst", "idst"), trig),
    **WEIGHTED,
}
