"""Circular convolution with a kernel that is transformed once."""

import functools
import operator
from collections.abc import Sequence
from typing import TypeVar

from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, DType, dtype_code, precision_of
from ._interop import Tensor, after_write, as_array, before_write
from ._measuring import budget, interruptibly
from ._options import chosen_workers, default_workers
from ._prepared import PreparedKernel
from ._rules import halved

T = TypeVar("T")
Self = TypeVar("Self", bound="Filter")


class Filter(PreparedKernel):
    """Forward transform, product and inverse transform in one pass, over the last axes of data.

    `kernel` has the shape of one item, with its origin at element 0, and is copied. The
    filter computes in `numpy.result_type` of the kernel and the data, unless `dtype` is given,
    to which both are then converted. With `bank`, the kernel's first axis lists several kernels.
    `correlate` conjugates the response. With `measure_seconds`, preparing it for a dtype times
    recipes for about that long at most, as `dlfft.measure` does.

    A filter is immutable, can be pickled and shared by threads, and is prepared on first use.
    It keeps the count that `workers` or `set_workers` gave when it was made, and otherwise
    follows DLFFT_WORKERS in the process that runs it.
    """

    _measure_seconds = 0.0  # for a filter that an earlier release pickled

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
        self._keep(kernel, dtype)
        weights = self._weights
        if bank not in (False, True):
            raise ValueError(f"bank is True or False, not {bank!r}; the first axis gives its size")
        if weights.ndim <= bank:
            raise ValueError(f"a filter cannot be made from an array of shape {weights.shape}")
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
        """A filter that multiplies spectra by `response`, in its precision or the data's if higher.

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
        made._is_dtype_fixed = False
        if real_shape is not None:
            shape = tuple(map(operator.index, real_shape))
            if min(shape, default=0) < 1 or halved(shape, len(shape) - 1) != made._shape:
                raise ValueError(
                    f"a response of shape {made._shape} is not the rfftn of items of shape {shape}"
                )
            made._shape, made._dtype = shape, precision.real
        return made

    def apply_(self, x: T, *, assume_writable: bool = False) -> T:
        """Filter a DLPack producer in place, and return it. It must have its result's dtype."""
        if self._bank:
            raise ValueError("a bank cannot work in place; call it for a new result")
        before_write(x)
        try:
            _core.filter_apply(self._prepare(self._dtype), x, x, assume_writable)
        except TypeError:  # only now is it worth asking a producer for its dtype
            if not hasattr(x, "__dlpack__"):
                raise
            dtype = self._dtype_for(as_array(x).dtype)
            _core.filter_apply(self._prepare(dtype), x, x, assume_writable)
        after_write(x)
        return x

    def __call__(self, x: Tensor, out: Tensor | None = None) -> Tensor:
        """Filter into a new result, or into `out`, which may be x.

        A bank adds an axis just before the filtered ones: k kernels take (n, h, w) to (n, k, h, w).
        """
        return self._apply(x, out, in_place=not self._bank)

    def __repr__(self) -> str:
        bank = f", bank of {self._bank}" if self._bank else ""
        return f"<dlfft.Filter {self._shape} {self._dtype}{bank}>"

    def _dtype_for(self, data: DType) -> DType:
        is_half_spectrum = self._is_response and self._dtype.kind != "c"
        if is_half_spectrum and data.kind == "c":
            raise TypeError(f"a response for real items cannot filter {data}")
        return super()._dtype_for(data)

    def _item_result(self) -> tuple[int, ...]:
        return (self._bank, *self._shape) if self._bank else self._shape

    def _shape_rule(self) -> str:
        if self._is_response:
            return "that is the response's shape, or real_shape for a half spectrum"
        return "a Filter's kernel is as large as an item, and a Convolver takes a smaller one"

    def _create(self, weights: Array, dtype: DType) -> "_core._Handle":
        create = functools.partial(
            _core.filter_create,
            weights,
            self._is_response,
            dtype_code(dtype),
            self._shape,
            self._bank,
            self._correlate,
            self._workers or default_workers(),
            self._measure_seconds,
        )
        return interruptibly(create) if self._measure_seconds else create()
