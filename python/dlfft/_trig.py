"""The cosine and sine transforms of scipy.fft, with its arguments, dtypes and exception types.

Each tries the direct path, and the code here takes what that leaves.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import DOUBLE, Array, fit, working_dtype
from ._core import direct_trig
from ._interop import Tensor, as_array, keeps_type, like
from ._numpy_versions import normalize_axis_index
from ._options import Norm, integers, lengths_and_axes, norm_code, worker_count
from ._signatures import Integers, Trig1D, TrigND, publish
from ._transform import choose_destination, signal_shape

TRIG_STYLES = {
    prefix + family + suffix: operation | waves | rank
    for prefix, operation in (("", _core.FORWARD_TRIG), ("i", _core.INVERSE_TRIG))
    for family, waves in (("dct", 0), ("dst", _core.SINE))
    for suffix, rank in (("", _core.ONE_AXIS), ("n", 0))
}


def _define_1d(name: str, summary: str) -> Trig1D:
    style = TRIG_STYLES[name]

    def function(
        x: Tensor,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor:
        arguments = style, x, type, n, axis, norm, overwrite_x, workers, orthogonalize
        result = direct_trig(*arguments, worker_count)
        return _run(*arguments) if result is None else result

    return publish(function, name, f"{summary}\n\nAs scipy.fft.{name}.")


def _define_nd(name: str, summary: str) -> TrigND:
    style = TRIG_STYLES[name]

    def function(
        x: Tensor,
        type: int | Sequence[int] = 2,
        s: int | Integers = None,
        axes: int | Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor:
        arguments = style, x, type, s, axes, norm, overwrite_x, workers, orthogonalize
        result = direct_trig(*arguments, worker_count)
        return _run(*arguments) if result is None else result

    text = f"{summary}\n\nAs scipy.fft.{name}, but `type` may also list a type for each axis."
    return publish(function, name, text)


dct = _define_1d("dct", "The 1D discrete cosine transform, of type 1 to 4.")
idct = _define_1d("idct", "The inverse of `dct` of the same type.")
dst = _define_1d("dst", "The 1D discrete sine transform, of type 1 to 4.")
idst = _define_1d("idst", "The inverse of `dst` of the same type.")
dctn = _define_nd("dctn", "The N-D discrete cosine transform, of type 1 to 4.")
idctn = _define_nd("idctn", "The inverse of `dctn` of the same type.")
dstn = _define_nd("dstn", "The N-D discrete sine transform, of type 1 to 4.")
idstn = _define_nd("idstn", "The inverse of `dstn` of the same type.")


def _run(
    style: int,
    x: Tensor,
    types: Any,
    lengths: Any,
    axes: Any,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    orthogonalize: bool | None,
) -> Tensor:
    source, operation = as_array(x), style & ~(_core.SINE | _core.ONE_AXIS)
    if style & _core.ONE_AXIS:
        lengths, axes = [lengths], [normalize_axis_index(axes, source.ndim)]
    else:
        lengths, axes = lengths_and_axes(source.shape, lengths, axes)
    if not axes:
        return x if keeps_type(x) else source
    kinds, code, count = _kinds(style, types, len(axes)), norm_code(norm), worker_count(workers)
    dtype = working_dtype(source.dtype) if source.dtype.kind in "fc" else DOUBLE.real
    source, copied = fit(source, signal_shape(operation, source.shape, lengths, axes), dtype)
    # Another library's tensor may be immutable, or saved for a gradient.
    may_overwrite = copied or (overwrite_x and isinstance(x, np.ndarray))
    result = choose_destination(source if may_overwrite else None, source.shape, dtype, source)
    weighted = None if orthogonalize is None else bool(orthogonalize)
    try:
        _core.transform_trig(operation, result, source, axes, kinds, code, count, weighted)
    except ValueError as error:
        if _is_dct1_of_one_point(source, axes, kinds):  # which SciPy reports in this way
            raise RuntimeError(*error.args) from None
        raise
    return like(x, result)


def kind_codes(first: int, types: Any) -> list[int]:
    """The codes in dlfft.h for one type or several, given the code for type 1."""
    try:
        listed = integers(types)
    except TypeError:
        raise TypeError(f"type must be an integer, or one for each axis, not {types!r}") from None
    if not set(listed) <= {1, 2, 3, 4}:
        raise ValueError(f"type must be 1, 2, 3 or 4, not {types!r}")
    return [first + number - 1 for number in listed]


def _kinds(style: int, types: Any, axis_count: int) -> list[int]:
    """The code for each axis."""
    kinds = kind_codes(_core.DLFFT_DST1 if style & _core.SINE else _core.DLFFT_DCT1, types)
    if len(kinds) not in (1, axis_count):
        raise ValueError(f"type has {len(kinds)} entries, and axes {axis_count}")
    return kinds * (axis_count // len(kinds))


def _is_dct1_of_one_point(source: Array, axes: Sequence[int], kinds: Sequence[int]) -> bool:
    return (_core.DLFFT_DCT1, 1) in zip(kinds, (source.shape[axis] for axis in axes), strict=True)
