"""torch.fft's arguments, reduced to the operator's by steps that PyTorch can differentiate.

torch.compile traces this file, so a length may be symbolic.
"""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

from ._problem import transform

Integers: TypeAlias = int | Sequence[int] | None

_WORKING_DTYPES = {
    "fft": (torch.complex64, torch.complex128),
    "ifft": (torch.complex64, torch.complex128),
    "rfft": (torch.float32, torch.float64),
    "irfft": (torch.complex64, torch.complex128),
    "hfft": (torch.complex64, torch.complex128),
    "ihfft": (torch.float32, torch.float64),
}


class ComplexInputError(RuntimeError, TypeError):
    """Older versions of PyTorch raise the one, and newer versions the other."""


def transform_1d(kind: str, x: Tensor, n: int | None, dim: int, norm: str | None) -> Tensor:
    return _run(kind, x, *read_1d(x, n, dim), norm)


def transform_nd(kind: str, x: Tensor, s: Integers, dim: Integers, norm: str | None) -> Tensor:
    return _run(kind, x, *read_nd(x, s, dim), norm)


def read_1d(x: Tensor, n: int | None, dim: int) -> tuple[list[int] | None, list[int]]:
    return None if n is None else [_positive(_integer(n))], [_dimension(dim, x.ndim)]


def read_nd(x: Tensor, s: Integers, dim: Integers) -> tuple[list[int] | None, list[int]]:
    rank = x.ndim
    lengths = None if s is None else [_integer(n) for n in _listed(s)]
    if dim is not None:
        dims = [_dimension(d, rank) for d in _listed(dim)]
        if len(set(dims)) != len(dims):
            raise RuntimeError(f"dim must not repeat a dimension: {dim}")
        if lengths is not None and len(lengths) != len(dims):
            raise RuntimeError(f"s has {len(lengths)} entries, and dim {len(dims)}")
    elif lengths is None:
        dims = list(range(rank))
    elif len(lengths) <= rank:
        dims = list(range(rank - len(lengths), rank))
    else:
        raise RuntimeError(f"s has {len(lengths)} entries, and the input {rank} dimensions")
    return lengths, dims


def as_inexact(*tensors: Tensor) -> list[Tensor]:
    """The tensors in the one working dtype that holds them all. It is real if they all are."""
    dtype = torch.float32
    for x in tensors:
        if not isinstance(x, Tensor):
            raise TypeError(f"an input must be Tensor, not {type(x).__name__}")
        own = _working_dtype("fft" if x.is_complex() else "rfft", x.dtype)
        dtype = torch.promote_types(dtype, own)
    return [x.to(dtype) for x in tensors]


def fit(x: Tensor, lengths: list[int] | None, dims: list[int]) -> Tensor:
    wanted = _wanted(x.shape, lengths, dims)
    return _resize(x, dims, wanted) if lengths else x


def _wanted(shape: Sequence[int], lengths: list[int] | None, dims: list[int]) -> list[int]:
    wanted = [shape[d] for d in dims]
    if lengths is not None:
        wanted = [old if n == -1 else n for old, n in zip(wanted, lengths, strict=True)]
    return [_positive(n) for n in wanted]


def _run(
    kind: str, x: Tensor, lengths: list[int] | None, dims: list[int], norm: str | None
) -> Tensor:
    """Transform over distinct, non-negative dimensions. A length of -1 is the default."""
    if norm not in (None, "backward", "ortho", "forward"):
        error = RuntimeError if isinstance(norm, str) else TypeError
        raise error(f'norm must be "backward", "ortho" or "forward", not {norm!r}')
    if x.dtype not in _WORKING_DTYPES[kind]:
        x = x.to(_working_dtype(kind, x.dtype))
    if not dims:
        if kind not in ("fft", "ifft"):
            raise RuntimeError("a real transform needs at least one dimension")
        return x.clone()

    wanted = _wanted(x.shape, lengths, dims)
    length = wanted[-1]
    if kind in ("irfft", "hfft"):
        if lengths is None or lengths[-1] == -1:
            length = _positive(2 * (length - 1))
        wanted[-1] = length // 2 + 1
    if lengths is not None:
        x = _resize(x, dims, wanted)
    return transform(x, kind, dims, length, norm or "backward", False)


def _working_dtype(kind: str, dtype: torch.dtype) -> torch.dtype:
    single, double = _WORKING_DTYPES[kind]
    if dtype.is_complex and not single.is_complex:
        raise ComplexInputError(f"{kind} needs real input, not {dtype}")
    if not (dtype.is_complex or dtype.is_floating_point):
        dtype = torch.get_default_dtype()
    return double if dtype in (torch.float64, torch.complex128) else single


def _resize(x: Tensor, dims: list[int], lengths: list[int]) -> Tensor:
    """Crop without a copy, and pad with zeros."""
    padding = [0] * (2 * (x.ndim - min(dims)))  # before and after each dimension, from the last
    padded = False
    for dim, length in zip(dims, lengths, strict=True):
        if length < x.shape[dim]:
            x = x.narrow(dim, 0, length)
        elif length > x.shape[dim]:
            padding[2 * (x.ndim - dim) - 1] = length - x.shape[dim]
            padded = True
    return torch.constant_pad_nd(x, padding) if padded else x


def _listed(values: int | Sequence[int]) -> Sequence[int]:
    return values if isinstance(values, (tuple, list)) else [_integer(values)]


def _integer(value: Any) -> Any:
    """A symbolic length stays symbolic."""
    if isinstance(value, bool):
        return int(value)
    return value if isinstance(value, (int, torch.SymInt)) else operator.index(value)


def _positive(length: int) -> int:
    if length < 1:
        raise RuntimeError(f"invalid number of data points ({length})")
    return length


def _dimension(dim: int, rank: int) -> int:
    dim = operator.index(dim)
    if not -rank <= dim < rank:
        raise IndexError(f"dimension {dim} is out of range for a tensor of rank {rank}")
    return dim % rank
