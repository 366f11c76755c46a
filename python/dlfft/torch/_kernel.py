"""What the operator does to a plain CPU tensor. _operator.py describes its arguments."""

import functools
import os
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack  # type: ignore[attr-defined]

from .. import _core
from .._arrays import DOUBLE, SINGLE
from .._fallback import REFUSALS, stand_in
from .._options import NORMS, chosen_workers, default_workers, opposite_norm
from .._recycling import borrow
from .._transform import KINDS

_NORM_CODES = {str(norm): code for code, norm in enumerate(NORMS)}
_NUMPY_DTYPES = {
    torch.float32: SINGLE.real,
    torch.float64: DOUBLE.real,
    torch.complex64: SINGLE.complex,
    torch.complex128: DOUBLE.complex,
}

# PyTorch's idle threads spin on the other cores, so a smaller share is slower than not sharing.
_ELEMENTS_PER_WORKER = 200_000


class _Lender:
    """A producer that skips Tensor.__dlpack__, whose checks the dispatcher has made already.

    Tensor.numpy() would be as quick, but leaves the caller's tensor unable to grow.
    """

    __slots__ = ("tensor",)

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    def __dlpack__(self, **_: object) -> object:
        return to_dlpack(self.tensor)


def trace(x: Tensor, kind: str, dims: Sequence[int], length: int, *_: object) -> Tensor:
    """The result, without its values."""
    shape, dtype = _describe_result(x, KINDS[kind].operation, dims[-1], length)
    return x.new_empty(shape, dtype=dtype)


def compute(
    x: Tensor, kind: str, dims: Sequence[int], length: int, norm: str, adjoint: bool
) -> Tensor:
    (operation, hermitian), code = KINDS[kind], _NORM_CODES[norm]
    if hermitian:
        code = opposite_norm(code)
    if operation == _core.INVERSE_REAL and (hermitian or adjoint):
        copy = torch.from_numpy(borrow(x.shape, _NUMPY_DTYPES[x.dtype]))
        x = torch.conj_physical(x, out=copy) if hermitian else copy.copy_(x)
        if adjoint:
            _scale_mirrored_bins(x, dims[-1], length, 0.5)

    # NumPy's memory comes in huge pages. On PyTorch's, a large transform takes twice as long.
    shape, dtype = _describe_result(x, operation, dims[-1], length)
    dst, src = borrow(shape, _NUMPY_DTYPES[dtype]), _Lender(x)
    workers = chosen_workers(None) or _environment_workers() or _torch_workers(dst.size)
    try:
        _core.transform(operation, dst, src, dims, code, workers, False, False)
    except REFUSALS as error:
        stand_in(error, operation, dst, src, dims, code)
    result = torch.from_numpy(dst)

    if operation == _core.FORWARD_REAL:
        if hermitian:
            result.conj_physical_()
        if adjoint:
            _scale_mirrored_bins(result, dims[-1], length, 2.0)
    return result


def _describe_result(
    x: Tensor, operation: int, dim: int, length: int
) -> tuple[Sequence[int], torch.dtype]:
    if operation not in (_core.FORWARD_REAL, _core.INVERSE_REAL):
        return x.shape, x.dtype
    shape = list(x.shape)
    if operation == _core.FORWARD_REAL:
        shape[dim] = length // 2 + 1
        return shape, x.dtype.to_complex()
    shape[dim] = length
    return shape, x.dtype.to_real()


def _scale_mirrored_bins(spectrum: Tensor, dim: int, length: int, factor: float) -> None:
    """Scale the bins of a half spectrum that also stand for a negative frequency."""
    torch.view_as_real(spectrum.narrow(dim, 1, (length - 1) // 2)).mul_(factor)


def _torch_workers(elements: int) -> int:
    return max(1, min(torch.get_num_threads(), elements // _ELEMENTS_PER_WORKER))


@functools.cache
def _environment_workers() -> int:
    return default_workers() if os.environ.get("DLFFT_WORKERS", "").strip() else 0
