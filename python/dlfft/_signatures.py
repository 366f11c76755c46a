"""The signatures of the transforms, for type checkers."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from ._interop import Tensor
from ._options import Norm

Integers: TypeAlias = Sequence[int] | None


class Complex1D(Protocol):
    def __call__(
        self,
        a: Tensor,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
        centered: bool = False,
    ) -> Tensor: ...


class Real1D(Protocol):
    def __call__(
        self,
        a: Tensor,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor: ...


class ComplexND(Protocol):
    def __call__(
        self,
        a: Tensor,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
        centered: bool = False,
    ) -> Tensor: ...


class RealND(Protocol):
    def __call__(
        self,
        a: Tensor,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        out: Tensor | None = None,
        *,
        workers: int | None = None,
    ) -> Tensor: ...
