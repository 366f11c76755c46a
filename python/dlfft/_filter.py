"""Circular convolution with a kernel that is transformed once."""

import operator
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, DType, dtype_code, fit, precision_of, working_dtype
from ._interop import Tensor, after_write, as_array, as_destination, before_write, like, unpack_out
from ._measuring import budget
from ._options import chosen_workers, default_workers
from ._transform import choose_destination, halved

T = TypeVar("T")
Self = TypeVar("Self", bound="Filter")


class Filter:
    """Forward transform, product and inverse transform in one pass, over the last axes of data.

    `kernel` has the shape of one item, with its origin at element 0, and is copied. The
    filter works on data of `dtype`, by default the kernel's. With `bank`, the kernel's first
    axis lists several kernels. `correlate` conjugates the response. With `measure_seconds`,
    preparing it times recipes for about that long at most, as `dlfft.measure` does.

    A filter is immutable, can be pickled and shared by threads, and is prepared on first use.
    """

    _measure_seconds = 0.0  # for a filter that an earlier release pickled
    _prepared: "_core._Filter | None" = None

    def __init__(
        self,
        kernel: Tensor,
        *,
        dtype: DTypeLike | None = None,
        bank: bool = False,
        correlate: bool = False,
        workers: int | None = None,
        measure_seconds: float | None = None,
    ) -> None:
        weights = as_array(kernel)
        self._dtype = working_dtype(weights.dtype if dtype is None else np.dtype(dtype))
        _check_convertible(weights, self._dtype)
        if bank not in (False, True):
            raise ValueError(f"bank is True or False, not {bank!r}; the first axis gives its size")
        if weights.ndim <= bank or weights.size == 0:
            raise ValueError(f"a filter cannot be made from an array of shape {weights.shape}")
        self._weights = np.array(weights, self._dtype, order="C")
        self._is_response = False
        self._bank = len(weights) if bank else 0
        self._shape = weights.shape[1:] if bank else weights.shape
        self._correlate = correlate
        self._workers = chosen_workers(workers)
        self._measure_seconds = 0.0 if measure_seconds is None else budget(measure_seconds)

    @classmethod
    def from_response(
        cls: type[Self],
        response: Tensor,
        *,
        real_shape: Sequence[int] | None = None,
        bank: bool = False,
        correlate: bool = False,
        workers: int | None = None,
        measure_seconds: float | None = None,
    ) -> Self:
        """A filter that multiplies spectra by `response`, in the response's precision.

        It is for complex data and laid out as by `fftn`, or with `real_shape` for real
        items of that shape and laid out as by `rfftn`.
        """
        weights = as_array(response)
        precision = precision_of(weights.dtype)
        made = cls(
            weights,
            dtype=precision.complex,
            bank=bank,
            correlate=correlate,
            workers=workers,
            measure_seconds=measure_seconds,
        )
        made._is_response = True
        if real_shape is not None:
            shape = tuple(map(operator.index, real_shape))
            if min(shape, default=0) < 1 or halved(shape, len(shape) - 1) != made._shape:
                raise ValueError(
                    f"a response of shape {made._shape} is not the rfftn of items of shape {shape}"
                )
            made._shape, made._dtype = shape, precision.real
        return made

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one item."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """The dtype of the data and of results."""
        return self._dtype

    def apply_(self, x: T, *, assume_writable: bool = False) -> T:
        """Filter a DLPack producer of the filter's dtype in place, and return it."""
        if self._bank:
            raise ValueError("a bank cannot work in place; call it for a new result")
        before_write(x)
        _core.filter_apply(self._prepare(), x, x, assume_writable)
        after_write(x)
        return x

    def __call__(self, x: Tensor, out: Tensor | None = None) -> Tensor:
        """Filter into a new result, or into `out`, which may be x.

        A bank adds an axis just before the filtered ones.
        """
        out = unpack_out(out)
        target = None if out is None else as_destination(out)
        source = target if target is not None and out is x else as_array(x)
        _check_convertible(source, self._dtype)
        shape = self._result_shape(source.shape)
        if target is not None and target.shape != shape:
            raise ValueError(f"out has shape {target.shape}, and the result {shape}")
        if target is not None and not np.can_cast(self._dtype, target.dtype, "same_kind"):
            raise TypeError(f"out has dtype {target.dtype}, which cannot hold {self._dtype}")
        source, copied = fit(source, source.shape, self._dtype)
        if copied and not self._bank and target is None:
            result = source
        else:
            result = choose_destination(target, shape, self._dtype, source)
        _core.filter_apply(self._prepare(), result, source, False)
        if target is None:
            return like(x, result)
        if result is not target:
            np.copyto(target, result)
        after_write(out)
        return out

    def _result_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        rank = len(self._shape)
        if shape[-rank:] != self._shape:
            raise ValueError(f"shape {shape} does not end in the filter's, {self._shape}")
        return (*shape[:-rank], self._bank, *self._shape) if self._bank else shape

    def explain(self) -> str:
        """The SIMD level and recipe, as text whose form may change."""
        return _core.filter_explain(self._prepare())

    def __repr__(self) -> str:
        bank = f", bank of {self._bank}" if self._bank else ""
        return f"<dlfft.Filter {self._shape} {self._dtype}{bank}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_prepared"}

    def _prepare(self) -> "_core._Filter":
        """The library's filter, which is made on first use in each process."""
        # No lock, which a fork could leave held. Threads that race here make equal filters.
        if self._prepared is None or _core.filter_is_stale(self._prepared):
            self._prepared = _core.filter_create(
                np.require(self._weights, requirements=["C", "A"]),  # pickle may misalign it
                self._is_response,
                dtype_code(self._dtype),
                self._shape,
                self._bank,
                self._correlate,
                self._workers or default_workers(),
                self._measure_seconds,
            )
        return self._prepared


def _check_convertible(array: Array, dtype: DType) -> None:
    if working_dtype(array.dtype).kind == "c" and dtype.kind != "c":
        raise TypeError(f"a filter of {dtype} cannot take {array.dtype}; give it a complex dtype")
