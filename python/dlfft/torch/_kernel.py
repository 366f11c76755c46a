"""What the operator does to a plain CPU tensor. _operator.py describes its arguments."""

import functools
import os
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack  # type: ignore[attr-defined]

from .. import _core
from .._fallback import REFUSALS, stand_in
from .._numpy_versions import from_dlpack
from .._options import NORMS, chosen_workers, default_workers, opposite_norm
from .._transform import KINDS
from ._memory import new_tensor

_NORM_CODES = {str(norm): code for code, norm in enumerate(NORMS)}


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
    if x.data_ptr() % x.dtype.itemsize:  # as torch.frombuffer can make it
        # NumPy copies it, since some of PyTorch's own kernels crash on such an address.
        x = torch.from_numpy(from_dlpack(_Lender(x)).copy())
    if operation == _core.INVERSE_REAL and (hermitian or adjoint):
        copy = new_tensor(x.shape, x.dtype)
        if hermitian:
            x = torch.conj_physical(x, out=copy)
        if adjoint:
            x = torch.mul(x, _bin_weights(x, dims[-1], length, 0.5), out=copy)

    result = new_tensor(*_describe_result(x, operation, dims[-1], length))
    dst, src = _Lender(result), _Lender(x)
    try:
        _transform(operation, dst, src, dims, code)
    except REFUSALS as error:
        stand_in(error, operation, dst, src, dims, code, assume_writable=True)

    if operation == _core.FORWARD_REAL:
        if hermitian:
            result.conj_physical_()
        if adjoint:
            result.mul_(_bin_weights(result, dims[-1], length, 2.0))
    return result


def compute_in_torch(
    x: Tensor, kind: str, dims: Sequence[int], length: int, norm: str, adjoint: bool
) -> Tensor:
    """The same through torch.fft, for any tensor."""
    operation = KINDS[kind].operation
    if adjoint and operation == _core.INVERSE_REAL:
        x = x * _bin_weights(x, dims[-1], length, 0.5)
    lengths = [x.shape[dim] for dim in dims[:-1]] + [length]
    result: Tensor = getattr(torch.fft, kind + "n")(x, lengths, dims, norm)
    if adjoint and operation == _core.FORWARD_REAL:
        return result * _bin_weights(result, dims[-1], length, 2.0)
    return result


def _transform(operation: int, dst: _Lender, src: _Lender, dims: Sequence[int], norm: int) -> None:
    """Run on PyTorch's threads if they are enough. Idle, they would spin on the workers' cores."""
    threads = torch.get_num_threads()
    workers = chosen_workers(None) or _environment_workers() or threads
    _core.lend_openmp_threads(workers <= threads)
    try:
        _core.transform(operation, dst, src, dims, norm, workers, False, True)
    finally:
        _core.lend_openmp_threads(False)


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


def _bin_weights(spectrum: Tensor, dim: int, length: int, factor: float) -> Tensor:
    """`factor` for each bin that also stands for a negative frequency, and 1 for the others."""
    dtype = np.complex64 if spectrum.dtype == torch.complex64 else np.complex128
    weights = np.ones(spectrum.shape[dim], dtype)  # in a fraction of PyTorch's time
    weights[1 : (length + 1) // 2] = factor
    later_dims = spectrum.ndim - 1 - dim
    return torch.from_numpy(weights).view([-1] + [1] * later_dims)


@functools.cache
def _environment_workers() -> int:
    return default_workers() if os.environ.get("DLFFT_WORKERS", "").strip() else 0
