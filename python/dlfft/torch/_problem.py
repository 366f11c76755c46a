"""The one operator, dlfft::transform, and what its arguments mean. _operator.py implements it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .._convolve import Mode

# A saved program calls this by position, so a new argument goes last and has a default.
library = torch.library.Library("dlfft", "DEF")
library.define(
    "transform(Tensor x, str kind, int[] dims, SymInt length, str norm, bool adjoint,"
    ' int[] types=[], bool orthogonalize=False, str mode="full", SymInt hop=0, int? workers=None,'
    " SymInt[] lengths=[], Tensor? weights=None, float tolerance=0.0, int sign=0,"
    " bool fft_order=False) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)
transform: Callable[..., Tensor] = torch.ops.dlfft.transform.default

_OPPOSITE_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
_OPPOSITE_KIND = {
    "fft": "ifft",
    "rfft": "irfft",
    "hfft": "ihfft",
    "dct": "idct",
    "dst": "idst",
    "framed fft": "framed ifft",
    "framed rfft": "framed irfft",
}
_OPPOSITE_KIND |= {inverse: forward for forward, inverse in _OPPOSITE_KIND.items()}


class Problem(NamedTuple):
    """The operator's arguments other than its two tensors, `x` and `weights`.

    The result is linear in x. It is linear in the weights too, if they are a convolution's kernel
    or the window of a framed transform, which have the dtype of the signal. A non-uniform FFT's
    weights are its points.
    """

    kind: str
    dims: Sequence[int]  # distinct, and not negative
    length: int = 0  # of a Fourier transform's whole signal, along the last of dims
    norm: str = "backward"
    adjoint: bool = False  # see `transposed`
    types: Sequence[int] = ()  # of a cosine or sine transform, for each of dims
    orthogonalize: bool = False  # likewise
    mode: Mode = "full"  # of a convolution
    hop: int = 0  # of a framed transform
    workers: int | None = None
    # Of the signal along each of dims, if x is cropped, padded or framed; or else of the modes.
    lengths: Sequence[int] = ()
    tolerance: float = 0.0  # of a non-uniform FFT
    sign: int = 0  # likewise: of the exponent of type 2, even for type 1
    fft_order: bool = False  # likewise

    def transposed(self) -> "Problem":
        """A transform's adjoint: the opposite kind, with the opposite norm.

        That alone would do if every point counted alike. But most bins of a half spectrum count
        twice, and the ends of some cosine and sine transforms once. `adjoint` weights the input
        and the result to make up for that. The adjoint of an adjoint is the plain transform, so
        derivatives of any order follow.
        """
        kind, norm = _OPPOSITE_KIND[self.kind], _OPPOSITE_NORM[self.norm]
        return Problem(kind, self.dims, self.length, norm, not self.adjoint, *self[5:])


# Where the weights stand among the operator's arguments after x.
WEIGHTS_POSITION = Problem._fields.index("tolerance")


def resized(x: Tensor, shape: Sequence[int], dims: Sequence[int]) -> Tensor:
    """Cropped or padded with zeros along dims, by steps that PyTorch can differentiate."""
    padding: list[int] = []  # before and after each dimension, from the last
    is_padded = False
    for dim in reversed(range(min(dims), x.ndim)):  # PyTorch 2.5 refuses an empty batch in these
        if shape[dim] < x.shape[dim]:
            x = x.narrow(dim, 0, shape[dim])
        elif shape[dim] > x.shape[dim]:
            is_padded = True
        padding += [0, shape[dim] - x.shape[dim]]
    return torch.constant_pad_nd(x, padding) if is_padded else x


def apply(problem: Problem, x: Tensor, weights: Tensor | None = None) -> Tensor:
    fields = (*problem,)
    return transform(x, *fields[:WEIGHTS_POSITION], weights, *fields[WEIGHTS_POSITION:])
