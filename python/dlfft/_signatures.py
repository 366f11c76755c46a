"""The signatures of the transforms, for type checkers, and their public names."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias, TypeVar

from ._interop import Tensor
from ._options import Norm

Integers: TypeAlias = Sequence[int] | None
Function = TypeVar("Function", bound=Callable[..., Tensor])


def publish(function: Function, name: str, text: str) -> Function:
    """Give a transform the public name by which pickle, Dask and help() know it."""
    function.__module__ = "dlfft"
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{text}\n\nA PyTorch or JAX input gives a result of its own type."
    return function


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


class Trig1D(Protocol):
    def __call__(
        self,
        x: Tensor,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor: ...


class TrigND(Protocol):
    def __call__(
        self,
        x: Tensor,
        type: int | Sequence[int] = 2,
        s: int | Integers = None,
        axes: int | Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor: ...
