"""The cosine and sine transforms of scipy.fft, with its arguments, dtypes and exception types.

Each tries the direct path, and the code here takes what that leaves.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import DOUBLE, precision_of
from ._core import direct_trig
from ._interop import Tensor, as_array, keeps_type, like
from ._options import Norm, integers, length_and_axis, lengths_and_axes, norm_code, worker_count
from ._signatures import Integers, Trig1D, TrigND, publish
from ._transform import source_and_result

TRIG_STYLES = {
    prefix + family + suffix: operation | waves | rank
    for prefix, operation in (("", _core.FORWARD_TRIG), ("i", _core.INVERSE_TRIG))
    for family, waves in (("dct", 0), ("dst", _core.SINE))
    for suffix, rank in (("", _core.ONE_AXIS), ("n", 0))
}

_DIFFERENCES = """These points differ from SciPy:

- `orthogonalize` holds for complex input too, where SciPy ignores it.
- An orthogonal DST of type 2 or 3 is that of SciPy from 1.12 on. SciPy 1.11's is not orthogonal.
- `overwrite_x` works in place on a writable NumPy array whose dtype needs no converting, and on
  no other library's tensor.
- Long double is a TypeError."""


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

    return publish(function, name, f"{summary}\n\nAs scipy.fft.{name}. {_DIFFERENCES}")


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
    return publish(function, name, f"{text}\n{_DIFFERENCES}")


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
    source, operation = as_array(x), style & _core.OPERATION_BITS
    read = length_and_axis if style & _core.ONE_AXIS else lengths_and_axes
    lengths, axes = read(source.shape, lengths, axes)
    if not axes:
        return x if keeps_type(x) else source
    code, count = norm_code(norm), worker_count(workers)
    if source.dtype.kind not in "biufc":  # which SciPy tries to read as numbers
        source = source.astype(DOUBLE.real)
    precision = precision_of(source.dtype)
    # Another library's tensor may be immutable, or saved for a gradient.
    out = source if overwrite_x and isinstance(x, np.ndarray) else None
    source, result, _ = source_and_result(operation, source, lengths, axes, precision, out)
    kinds = kinds_for(style, types, result.shape, axes)
    weighted = None if orthogonalize is None else bool(orthogonalize)
    _core.transform_trig(operation, result, source, axes, kinds, code, count, weighted)
    return like(x, result)


def kinds_for(style: int, types: Any, shape: Sequence[int], axes: Sequence[int]) -> list[int]:
    """The code in dlfft.h for each axis of a result of that shape."""
    is_sine = bool(style & _core.SINE)
    numbers = types_for_axes(types, shape, axes, is_sine)
    return kind_codes(_core.DLFFT_DST1 if is_sine else _core.DLFFT_DCT1, numbers)


def kind_codes(first: int, types: Any) -> list[int]:
    """The codes in dlfft.h for one type or several, given the code for type 1."""
    return [first + number - 1 for number in _listed_types(types)]


def types_for_axes(
    types: Any, shape: Sequence[int], axes: Sequence[int], is_sine: bool
) -> list[int]:
    """The type for each of the axes of a signal."""
    numbers = _listed_types(types)
    if len(numbers) == 1:
        numbers = numbers * len(axes)
    if len(numbers) != len(axes):
        raise ValueError(f"type has {len(numbers)} entries, and axes {len(axes)}")
    for number, axis in zip(numbers, axes, strict=True):
        if not is_sine and number == 1 and shape[axis] == 1:  # which SciPy reports in this way
            raise RuntimeError(f"a DCT of type 1 needs at least 2 points, and axis {axis} has 1")
    return numbers


def _listed_types(types: Any) -> list[int]:
    try:
        listed = integers(types)
    except TypeError:
        raise TypeError(f"type must be an integer, or one for each axis, not {types!r}") from None
    if any(number not in (1, 2, 3, 4) for number in listed):
        raise ValueError(f"type must be 1, 2, 3 or 4, not {types!r}")
    return listed
