"""What a Filter and a Convolver share: a kernel, and the library's filters for it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, DType, allocate, convert_weights, fit, working_dtype
from ._interop import Tensor, after_write, as_array, as_destination, like, unpack_out
from ._transform import choose_destination


class PreparedKernel(ABC):
    _shape: tuple[int, ...]
    _is_dtype_fixed = False
    _prepared: Mapping[DType, "_core._Handle"] = {}  # by the dtype of the data

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one item."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """That of results for data of this dtype, or of any if `dtype=` was given."""
        return self._dtype

    def explain(self) -> str:
        """The SIMD level and recipe, as text whose form may change."""
        return _core.filter_explain(self._prepare(self._dtype))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_prepared"}

    @abstractmethod
    def _item_result(self) -> tuple[int, ...]:
        """The shape that one item becomes."""

    @abstractmethod
    def _shape_rule(self) -> str:
        """Where an item's shape came from, for a caller who expected another."""

    @abstractmethod
    def _create(self, weights: Array, dtype: DType) -> "_core._Handle":
        """The library's filter for data of that dtype."""

    def _keep(self, kernel: Tensor, dtype: DTypeLike | None) -> None:
        weights = as_array(kernel)
        self._dtype = working_dtype(weights.dtype if dtype is None else np.dtype(dtype))
        self._is_dtype_fixed = dtype is not None
        self._check_convertible(weights.dtype)
        if weights.ndim == 0 or weights.size == 0:
            raise ValueError(f"a filter cannot be made from an array of shape {weights.shape}")
        self._weights = convert_weights(weights, self._dtype, "the kernel")

    def _check_convertible(self, dtype: DType) -> None:
        if working_dtype(dtype).kind == "c" and self._dtype.kind != "c":
            raise TypeError(
                f"a filter of {self._dtype} cannot take {dtype}; give it a complex dtype"
            )

    def _dtype_for(self, data: DType) -> DType:
        """The dtype in which such data is filtered."""
        working_dtype(data)  # which raises for what the library cannot hold
        if self._is_dtype_fixed:
            self._check_convertible(data)
            return self._dtype
        return np.promote_types(self._dtype, data)

    def _prepare(self, dtype: DType) -> "_core._Handle":
        """The library's filter, which is made on first use in each process."""
        # No lock, which a fork could leave held. Threads that race here make equal filters.
        handle = self._prepared.get(dtype)
        if handle is None or _core.is_stale(handle):
            widened = np.promote_types(self._weights.dtype, dtype)
            weights = np.require(self._weights, widened, ["C", "A"])  # pickle may misalign it
            handle = self._create(weights, dtype)
            self._prepared = {**self._prepared, dtype: handle}
        return handle

    def _apply(self, x: Tensor, out: Tensor | None, in_place: bool) -> Tensor:
        """`in_place` says whether the library can write a result over its source."""
        out = unpack_out(out)
        target = None if out is None else as_destination(out)
        source = target if target is not None and out is x else as_array(x)
        dtype = self._dtype_for(source.dtype)
        shape = self._result_shape(source.shape)
        if target is not None and target.shape != shape:
            raise ValueError(f"out has shape {target.shape}, and the result {shape}")
        if target is not None and not np.can_cast(dtype, target.dtype, "same_kind"):
            raise TypeError(f"out has dtype {target.dtype}, which cannot hold {dtype}")
        source, copied = fit(source, source.shape, dtype)
        if copied and in_place and target is None:
            result = source
        elif source is target and not in_place:
            result = allocate(shape, dtype, source)
        else:
            result = choose_destination(target, shape, dtype, source)
        _core.filter_apply(self._prepare(dtype), result, source, False)
        if target is None:
            return like(x, result)
        if result is not target:
            np.copyto(target, result)
        after_write(out)
        return out

    def _result_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        rank = len(self._shape)
        if shape[-rank:] != self._shape:
            raise ValueError(
                f"shape {shape} does not end in an item's, {self._shape}; {self._shape_rule()}"
            )
        return shape[:-rank] + self._item_result()
