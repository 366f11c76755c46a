"""Non-uniform FFTs of types 1 and 2, with the interface of the finufft package, version 2.6.

They are sums between the modes f of a regular array and the values c at points x:

    type 1:  f[k] = sum over j of c[j] * exp(+1j * k @ x[j])
    type 2:  c[j] = sum over k of f[k] * exp(-1j * k @ x[j])

Points are in radians, and may lie anywhere. `x` goes with the first axis of the modes, `y` with
the second and `z` with the third. Along an axis of n modes, k runs from -(n // 2) to (n - 1) // 2.

Every function, and `Plan`, takes these:

    eps        The relative error in the 2-norm. The least is 1e-6 for complex64, and 1e-14 for
               complex128. A smaller one is an error, unless `allow_tol_too_small=1` makes it that.
    isign      The sign of the exponent, which is positive for 0 and above.
    modeord    0 has the modes in rising order, and 1 in that of numpy.fft.
    nthreads   The most threads to use. 0, the default, takes the first that is set of
               dlfft.set_workers, DLFFT_WORKERS and OMP_NUM_THREADS, or else every CPU.

Options that only tune FINUFFT, such as `upsampfac`, are accepted and ignored. Type 3 and
`spreadinterponly` raise NotImplementedError.

Arrays may have any strides, and may be other libraries' tensors. Real data are made complex. The
data decide a function's precision, and the points may have either. A wrong dtype, a read-only `out`
and an unknown option raise TypeError. Every other refusal is a RuntimeError, as FINUFFT's is, and
also the ValueError or MemoryError that the rest of dlfft would raise.
"""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import DOUBLE, SINGLE, Array, DType, fit, is_lendable, precision_of
from ._interop import Tensor, after_write, as_array, as_destination, like
from ._nonuniform import ArgumentError, Settings, Transform, forward_sign, is_fft_order
from ._options import chosen_workers, integers

__all__ = [
    "Plan",
    "nufft1d1",
    "nufft1d2",
    "nufft1d3",
    "nufft2d1",
    "nufft2d2",
    "nufft2d3",
    "nufft3d1",
    "nufft3d2",
    "nufft3d3",
]

_Modes = int | Iterable[int]

_LEAST_TOLERANCE = {SINGLE.complex: 1e-6, DOUBLE.complex: 1e-14}

_TUNING_OPTIONS = {
    "chkbnds",
    "debug",
    "fftw",
    "maxbatchsize",
    "showwarn",
    "spread_debug",
    "spread_kerevalmeth",
    "spread_kerformula",
    "spread_kerpad",
    "spread_max_sp_size",
    "spread_nthr_atomic",
    "spread_sort",
    "spread_thread",
    "upsampfac",
}


class Plan:
    """A transform whose points are sorted once, by `setpts`, for any number of calls.

    `n_modes_or_dim` is the shape of the modes. With `n_trans` above 1, data have a first axis of
    that length. `isign` is by default +1 for type 1, and -1 for type 2. `dtype` is complex64 or
    complex128. The module's text has the other arguments.

    Threads may execute one plan at once. It can be pickled, and works in a forked child.
    """

    def __init__(
        self,
        nufft_type: int,
        n_modes_or_dim: _Modes,
        n_trans: int = 1,
        eps: float = 1e-6,
        isign: int | None = None,
        dtype: DTypeLike = "complex128",
        **kwargs: Any,
    ) -> None:
        if nufft_type == 3:
            _refuse_type_3()
        if nufft_type not in (1, 2):
            raise ArgumentError(f"nufft_type must be 1 or 2, not {nufft_type!r}")
        self._type, self._n_trans = int(nufft_type), operator.index(n_trans)
        if self._n_trans < 1:
            raise ArgumentError(f"n_trans must be at least 1, not {n_trans}")
        modes = _read_modes(n_modes_or_dim)
        self._settings = _read_settings(self._type, modes, np.dtype(dtype), eps, isign, **kwargs)
        self._transform: Transform | None = None
        Transform(self._settings, [np.empty(0)] * len(modes))  # which raises for bad settings

    @property
    def type(self) -> int:
        """1 or 2."""
        return self._type

    @property
    def dtype(self) -> DType:
        """That of the results."""
        return self._settings.dtype

    @property
    def dim(self) -> int:
        """How many axes the modes have."""
        return len(self._settings.modes)

    @property
    def n_modes(self) -> tuple[int, ...]:
        """The shape of the modes."""
        return self._settings.modes

    @property
    def n_trans(self) -> int:
        """How many transforms one call does."""
        return self._n_trans

    def setpts(
        self,
        x: Tensor = None,
        y: Tensor = None,
        z: Tensor = None,
        s: Tensor = None,
        t: Tensor = None,
        u: Tensor = None,
    ) -> None:
        """Set or replace the points, with a vector for each axis of the modes. They are copied."""
        given = [x, y, z, s, t, u]
        for name, surplus in zip("xyzstu"[self.dim :], given[self.dim :], strict=True):
            if surplus is not None and as_array(surplus).size:
                raise ArgumentError(f"{name} has no place in a plan for modes of {self.n_modes}")
        points = _read_points(given[: self.dim])
        self._transform = Transform(self._settings, [vector.copy() for vector in points])

    def execute(self, data: Tensor, out: Tensor | None = None) -> Tensor:
        """Transform values to modes for type 1, and modes to values for type 2."""
        return _run(self._with_points(), self._type, data, out, self._n_trans)

    def execute_adjoint(self, data: Tensor, out: Tensor | None = None) -> Tensor:
        """The other type with the other sign. It is not the inverse."""
        return _run(self._with_points(), 3 - self._type, data, out, self._n_trans)

    def __repr__(self) -> str:
        recipe = "no points yet" if self._transform is None else self._transform.explain()
        return f"<dlfft.nufft.Plan of type {self._type}, {self.n_modes} {self.dtype}: {recipe}>"

    def _with_points(self) -> Transform:
        if self._transform is None:
            raise ArgumentError("the plan has no points yet; call setpts first")
        return self._transform


def nufft1d1(
    x: Tensor,
    c: Tensor,
    n_modes: _Modes | None = None,
    out: Tensor | None = None,
    eps: float = 1e-6,
    isign: int = 1,
    **kwargs: Any,
) -> Tensor:
    """Type 1 in one dimension, from values of shape (..., M) to modes of shape (..., n_modes).

    `out` may give the shape in place of `n_modes`. The module's text has the other arguments.
    """
    return _type_1([x], c, n_modes, out, eps, isign, kwargs)


def nufft2d1(
    x: Tensor,
    y: Tensor,
    c: Tensor,
    n_modes: _Modes | None = None,
    out: Tensor | None = None,
    eps: float = 1e-6,
    isign: int = 1,
    **kwargs: Any,
) -> Tensor:
    """`nufft1d1` in two dimensions. One number for `n_modes` serves both."""
    return _type_1([x, y], c, n_modes, out, eps, isign, kwargs)


def nufft3d1(
    x: Tensor,
    y: Tensor,
    z: Tensor,
    c: Tensor,
    n_modes: _Modes | None = None,
    out: Tensor | None = None,
    eps: float = 1e-6,
    isign: int = 1,
    **kwargs: Any,
) -> Tensor:
    """`nufft1d1` in three dimensions. One number for `n_modes` serves all."""
    return _type_1([x, y, z], c, n_modes, out, eps, isign, kwargs)


def nufft1d2(
    x: Tensor,
    f: Tensor,
    out: Tensor | None = None,
    eps: float = 1e-6,
    isign: int = -1,
    **kwargs: Any,
) -> Tensor:
    """Type 2 in one dimension, from modes of shape (..., N) to values of shape (..., M).

    The module's text has the other arguments.
    """
    return _type_2([x], f, out, eps, isign, kwargs)


def nufft2d2(
    x: Tensor,
    y: Tensor,
    f: Tensor,
    out: Tensor | None = None,
    eps: float = 1e-6,
    isign: int = -1,
    **kwargs: Any,
) -> Tensor:
    """`nufft1d2` over the last two axes of `f`."""
    return _type_2([x, y], f, out, eps, isign, kwargs)


def nufft3d2(
    x: Tensor,
    y: Tensor,
    z: Tensor,
    f: Tensor,
    out: Tensor | None = None,
    eps: float = 1e-6,
    isign: int = -1,
    **kwargs: Any,
) -> Tensor:
    """`nufft1d2` over the last three axes of `f`."""
    return _type_2([x, y, z], f, out, eps, isign, kwargs)


def _refuse_type_3(*args: Any, **kwargs: Any) -> NoReturn:
    """Raises NotImplementedError: dlfft has no transform of type 3."""
    raise NotImplementedError("dlfft has non-uniform FFTs of types 1 and 2, and none of type 3")


nufft1d3 = nufft2d3 = nufft3d3 = _refuse_type_3


def _type_1(
    points: Sequence[Tensor],
    c: Tensor,
    n_modes: _Modes | None,
    out: Tensor | None,
    eps: float,
    isign: int,
    options: dict[str, Any],
) -> Tensor:
    rank = len(points)
    if n_modes is not None:
        modes = _read_modes(n_modes, rank)
    elif out is not None:
        modes = _last_lengths(as_destination(out), rank, "out")
    else:
        raise ArgumentError("type 1 needs n_modes or out, for the shape of the modes")
    dtype = precision_of(as_array(c).dtype).complex
    settings = _read_settings(1, modes, dtype, eps, isign, **options)
    return _run(Transform(settings, _read_points(points)), 1, c, out)


def _type_2(
    points: Sequence[Tensor],
    f: Tensor,
    out: Tensor | None,
    eps: float,
    isign: int,
    options: dict[str, Any],
) -> Tensor:
    array = as_array(f)
    modes, dtype = _last_lengths(array, len(points), "f"), precision_of(array.dtype).complex
    settings = _read_settings(2, modes, dtype, eps, isign, **options)
    return _run(Transform(settings, _read_points(points)), 2, f, out)


def _last_lengths(modes: Array, rank: int, name: str) -> tuple[int, ...]:
    if modes.ndim < rank:
        raise ArgumentError(f"{name} has shape {modes.shape}, and needs {rank} axes of modes")
    return modes.shape[-rank:]


def _read_modes(n_modes: _Modes, rank: int | None = None) -> tuple[int, ...]:
    try:
        modes = tuple(integers(n_modes))
    except TypeError:
        raise ArgumentError(f"n_modes must be one or more integers, not {n_modes!r}") from None
    if rank is not None and not isinstance(n_modes, Iterable):
        modes *= rank
    if len(modes) not in ((1, 2, 3) if rank is None else (rank,)):
        raise ArgumentError(f"n_modes is {modes}, and must have {rank or '1, 2 or 3'} lengths")
    return modes


def _read_settings(
    nufft_type: int,
    modes: tuple[int, ...],
    dtype: DType,
    eps: float,
    isign: int | None,
    /,
    modeord: int = 0,
    nthreads: int = 0,
    allow_tol_too_small: int = 0,
    spreadinterponly: int = 0,
    **others: Any,
) -> Settings:
    if unknown := others.keys() - _TUNING_OPTIONS:
        raise TypeError(f"dlfft.nufft has no option {min(unknown)!r}")
    if spreadinterponly:
        raise NotImplementedError("spreadinterponly gives FINUFFT's own window, which dlfft lacks")
    if dtype not in _LEAST_TOLERANCE:
        raise ArgumentError(f"dtype must be complex64 or complex128, not {dtype}")
    least = _LEAST_TOLERANCE[dtype]
    # float32(1e-6) lies just below 1e-6.
    if eps < least * (1 - 1e-7) and not allow_tol_too_small:
        raise ArgumentError(
            f"eps={eps} cannot be met in {dtype}, where the least is {least}; "
            "ask for that, or pass allow_tol_too_small=1"
        )
    sign = -1 if isign is None else forward_sign(nufft_type, isign)
    tolerance = max(float(eps), least)
    return Settings(dtype, modes, tolerance, sign, is_fft_order(modeord), _workers(nthreads))


def _workers(nthreads: int) -> int:
    """0 leaves it to the library, which takes DLFFT_WORKERS or else every CPU."""
    try:
        count = chosen_workers(nthreads or None)
    except ValueError:
        raise ArgumentError(f"nthreads must be positive, or 0 for all, not {nthreads}") from None
    if count or os.environ.get("DLFFT_WORKERS", "").strip():
        return count
    # FINUFFT's users, and the pools of joblib and Dask, limit a process's threads with this.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return chosen_workers(int(outermost) or None) if outermost.isdecimal() else 0


def _read_points(given: Sequence[Tensor]) -> list[Array]:
    points: list[Array] = []
    for name, tensor in zip("xyz", given, strict=False):
        if tensor is None:
            raise ArgumentError(f"{name} is missing, and the modes have {len(given)} axes")
        vector = as_array(tensor)
        if vector.dtype.kind == "c":
            raise TypeError(f"{name} must be real, not {vector.dtype}")
        if vector.ndim != 1:
            raise ArgumentError(f"{name} must be a vector, and has shape {vector.shape}")
        if points and len(vector) != len(points[0]):
            raise ArgumentError(f"x has {len(points[0])} points, and {name} has {len(vector)}")
        points.append(fit(vector, vector.shape, precision_of(vector.dtype).real)[0])
    return points


def _run(
    transform: Transform, nufft_type: int, data: Tensor, out: Tensor | None, n_trans: int = 0
) -> Tensor:
    """An n_trans of 0 takes any batch."""
    dtype, source = transform.settings.dtype, as_array(data)
    shape = _result_shape(transform, nufft_type, source.shape, n_trans)
    if not is_lendable(source, dtype):
        if precision_of(source.dtype).complex.itemsize > dtype.itemsize:
            raise TypeError(f"the data are {source.dtype}, which a plan of {dtype} would round")
        source = source.astype(dtype)
    if out is None:
        result = np.empty(shape, dtype)
        transform.run(nufft_type, result, source)
        return like(data, result)

    target = _read_out(out, shape, dtype)
    if is_lendable(target, dtype) and not np.may_share_memory(target, source):
        transform.run(nufft_type, target, source)
    else:
        result = np.empty(shape, dtype)
        transform.run(nufft_type, result, source)
        np.copyto(target, result)
    after_write(out)
    return out


def _result_shape(
    transform: Transform, nufft_type: int, shape: tuple[int, ...], n_trans: int
) -> tuple[int, ...]:
    values, modes = transform.points[0].shape, transform.settings.modes
    item, result = (values, modes) if nufft_type == 1 else (modes, values)
    batch = shape[: -len(item)]
    if shape[-len(item) :] != item:
        need = f"{item[0]} values, one for each point" if nufft_type == 1 else f"modes of {item}"
        raise ArgumentError(f"the data have shape {shape}, which does not end in {need}")
    if n_trans and (batch or (1,)) != (n_trans,):
        wanted = (n_trans, *item)
        raise ArgumentError(f"the data have shape {shape}, and n_trans={n_trans} needs {wanted}")
    return batch + result


def _read_out(out: Tensor, shape: tuple[int, ...], dtype: DType) -> Array:
    """A view of that shape. As in FINUFFT, either side alone may have a batch of one."""
    target = as_destination(out)
    if target.dtype != dtype:
        raise TypeError(f"out is {target.dtype}, and the result {dtype}")
    if not target.flags.writeable:
        raise TypeError("out is read-only")
    if target.shape == shape:
        return target
    if target.shape == (1, *shape) or (1, *target.shape) == shape:
        return target.reshape(shape)
    raise ArgumentError(f"out has shape {target.shape}, and the result {shape}")
