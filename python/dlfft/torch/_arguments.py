"""torch.fft's arguments, reduced to the operator's by steps that PyTorch can differentiate.

torch.compile traces this file, so a length may be symbolic.
"""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

from .. import _rules
from .._options import NORMS
from ._problem import Problem, apply

Integers: TypeAlias = int | Sequence[int] | None

_WORKING_DTYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)


class ComplexInputError(RuntimeError, TypeError):
    """Older versions of PyTorch raise the one, and newer versions the other."""


def transform_1d(kind: str, x: Tensor, n: int | None, dim: int, norm: str | None) -> Tensor:
    return _run(kind, x, *read_1d(x, n, dim), norm)


def transform_nd(kind: str, x: Tensor, s: Integers, dim: Integers, norm: str | None) -> Tensor:
    return _run(kind, x, *read_nd(x, s, dim), norm)


def read_1d(x: Tensor, n: int | None, dim: int) -> tuple[_rules.Lengths, list[int]]:
    return _rules.one_axis(x.shape, None if n is None else _integer(n), operator.index(dim))


def read_nd(x: Tensor, s: Integers, dim: Integers) -> tuple[_rules.Lengths, list[int]]:
    lengths = None if s is None else listed_lengths(s)
    dims = None if dim is None else [operator.index(d) for d in _listed(dim)]
    return _rules.many_axes(_rules.TORCH, x.shape, lengths, dims)


def listed_lengths(lengths: int | Sequence[int]) -> list[int]:
    return [_integer(n) for n in _listed(lengths)]


def as_inexact(*tensors: Tensor) -> list[Tensor]:
    """The tensors in the one working dtype that holds them all. It is real if they all are."""
    dtype = torch.float32
    for x in tensors:
        if not isinstance(x, Tensor):
            raise TypeError(f"an input must be Tensor, not {type(x).__name__}")
        dtype = torch.promote_types(dtype, _working_dtype(x.dtype))
    return [x.to(dtype) for x in tensors]


def _run(
    kind: str, x: Tensor, lengths: _rules.Lengths, dims: list[int], norm: str | None
) -> Tensor:
    operation = _rules.KINDS[kind]
    if norm is not None and norm not in NORMS:
        error = RuntimeError if isinstance(norm, str) else TypeError
        raise error(f'norm must be "backward", "ortho" or "forward", not {norm!r}')
    if x.is_complex() and operation in _rules.GIVES_HALF:
        raise ComplexInputError(f"{kind} needs real input, not {x.dtype}")
    if x.dtype not in _WORKING_DTYPES:
        x = x.to(_working_dtype(x.dtype))
    if not dims:
        if operation not in _rules.COMPLEX:
            raise RuntimeError("a real transform needs at least one dimension")
        return x.to(torch.promote_types(x.dtype, torch.complex64), copy=True)
    signal = _rules.signal_lengths(_rules.TORCH, operation, x.shape, lengths, dims)
    resized = [] if lengths is None else signal
    return apply(Problem(kind, dims, signal[-1], norm or "backward", lengths=resized), x)


def _working_dtype(dtype: torch.dtype) -> torch.dtype:
    if dtype.is_complex:
        return dtype if dtype == torch.complex128 else torch.complex64
    if not dtype.is_floating_point:
        dtype = torch.get_default_dtype()
    return dtype if dtype == torch.float64 else torch.float32


def _listed(values: int | Sequence[int]) -> Sequence[int]:
    return values if isinstance(values, (tuple, list)) else [_integer(values)]


def _integer(value: Any) -> Any:
    """A symbolic length stays symbolic."""
    if isinstance(value, bool):
        return int(value)
    return value if isinstance(value, (int, torch.SymInt)) else operator.index(value)
