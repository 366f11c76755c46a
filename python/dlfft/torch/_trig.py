"""The cosine and sine transforms, with dlfft's arguments and `dim` for its `axis` and `axes`."""

from collections.abc import Sequence
from typing import Protocol

from torch import Tensor

from .. import _core, _rules
from .._options import Norm, norm_code
from .._trig import types_for_axes
from ._arguments import Integers, as_inexact, read_1d, read_nd
from ._operator import solve
from ._problem import Problem
from ._publish import publish


class _Trig1D(Protocol):
    def __call__(
        self,
        input: Tensor,
        type: int = 2,
        n: int | None = None,
        dim: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor: ...


class _TrigND(Protocol):
    def __call__(
        self,
        input: Tensor,
        type: int | Sequence[int] = 2,
        s: Integers = None,
        dim: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor: ...


def _define_1d(name: str, summary: str) -> _Trig1D:
    def function(
        input: Tensor,
        type: int = 2,
        n: int | None = None,
        dim: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor:
        (x,) = as_inexact(input)
        lengths, dims = read_1d(x, n, dim)
        return _run(name, x, type, lengths, dims, norm, workers, orthogonalize)

    return publish(function, name, _text(name, summary))


def _define_nd(name: str, summary: str) -> _TrigND:
    kind = name[:-1]

    def function(
        input: Tensor,
        type: int | Sequence[int] = 2,
        s: Integers = None,
        dim: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor:
        (x,) = as_inexact(input)
        lengths, dims = read_nd(x, s, dim)
        return _run(kind, x, type, lengths, dims, norm, workers, orthogonalize)

    return publish(function, name, _text(name, summary))


def _text(name: str, summary: str) -> str:
    return f"{summary}\n\nAs dlfft.{name}, but differentiable. It never overwrites its input."


def _run(
    kind: str,
    x: Tensor,
    types: int | Sequence[int],
    lengths: _rules.Lengths,
    dims: list[int],
    norm: Norm,
    workers: int | None,
    orthogonalize: bool | None,
) -> Tensor:
    if not dims:
        return x.clone()
    norm_code(norm)  # which refuses a bad one
    signal = _rules.signal_lengths(_rules.TORCH, _core.FORWARD_TRIG, x.shape, lengths, dims)
    shape = _rules.result_shape(_core.FORWARD_TRIG, x.shape, signal, dims)
    numbers = types_for_axes(types, shape, dims, kind in ("dst", "idst"))
    problem = Problem(
        kind,
        dims,
        norm=norm or "backward",
        types=numbers,
        orthogonalize=norm == "ortho" if orthogonalize is None else bool(orthogonalize),
        workers=workers,
        lengths=[] if lengths is None else signal,
    )
    return solve(problem, x)


dct = _define_1d("dct", "The 1D discrete cosine transform, of type 1 to 4.")
idct = _define_1d("idct", "The inverse of `dct` of the same type.")
dst = _define_1d("dst", "The 1D discrete sine transform, of type 1 to 4.")
idst = _define_1d("idst", "The inverse of `dst` of the same type.")
dctn = _define_nd("dctn", "The N-D discrete cosine transform, of type 1 to 4.")
idctn = _define_nd("idctn", "The inverse of `dctn` of the same type.")
dstn = _define_nd("dstn", "The N-D discrete sine transform, of type 1 to 4.")
idstn = _define_nd("idstn", "The inverse of `dstn` of the same type.")
