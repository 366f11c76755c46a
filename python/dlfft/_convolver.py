"""Linear convolution with a kernel that is transformed once."""

import functools
from collections.abc import Sequence

from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, DType
from ._convolve import Edge, Mode, edge_flag, mode_code
from ._interop import Tensor
from ._measuring import budget, interruptibly
from ._options import chosen_workers, default_workers, integers
from ._prepared import PreparedKernel


class Convolver(PreparedKernel):
    """`fftconvolve` for items of one `shape` and one kernel, whose spectrum it keeps.

    The kernel has the rank of an item, and is copied. The convolver works over the last axes
    of the data, and the axes before them are the batch. It computes in `numpy.result_type` of
    the kernel and the data, unless `dtype` is given, to which both are then converted.
    With `measure_seconds`, preparing it for a dtype times recipes for about that long at most.

    A convolver is immutable, can be pickled and shared by threads, and is prepared on first use.
    It keeps its count of workers as a `Filter` does.
    """

    _measure_seconds = 0.0  # for a convolver that an earlier release pickled

    def __init__(
        self,
        kernel: Tensor,
        shape: int | Sequence[int],
        mode: Mode = "full",
        *,
        edge: Edge = "constant",
        correlate: bool = False,
        dtype: DTypeLike | None = None,
        workers: int | None = None,
        measure_seconds: float | None = None,
    ) -> None:
        self._keep(kernel, dtype)
        self._shape = tuple(integers(shape))
        if len(self._shape) != self._weights.ndim:
            raise ValueError(f"the kernel has {self._weights.ndim} axes, and shape is {shape}")
        self._mode = mode_code(mode)
        self._flags = edge_flag(edge) | (_core.DLFFT_CORRELATION if correlate else 0)
        self._workers = chosen_workers(workers)
        self._measure_seconds = 0.0 if measure_seconds is None else budget(measure_seconds)
        self._settings = f"{mode!r}, edge={edge!r}" + (", correlating" if correlate else "")

    def __call__(self, x: Tensor, out: Tensor | None = None) -> Tensor:
        """Convolve into a new result, or into `out`."""
        return self._apply(x, out, in_place=False)

    def __repr__(self) -> str:
        kernel = f"kernel {self._weights.shape}"
        return f"<dlfft.Convolver {self._shape} {self._dtype}, {kernel}, {self._settings}>"

    def _item_result(self) -> tuple[int, ...]:
        return _core.convolved_shape(self._shape, self._weights.shape, None, self._mode)

    def _shape_rule(self) -> str:
        return "a Convolver takes only the shape that it was made for"

    def _create(self, weights: Array, dtype: DType) -> "_core._Handle":
        create = functools.partial(
            _core.convolver_create,
            weights,
            self._shape,
            self._mode,
            self._flags,
            self._workers or default_workers(),
            self._measure_seconds,
        )
        return interruptibly(create) if self._measure_seconds else create()
