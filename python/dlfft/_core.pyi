"""The calls of libdlfft. Each loads it if need be, and runs without the GIL.

dst, src and kernel are DLPack producers. kinds, norm, mode, flags and dtype are dlfft.h's codes.
"""

from collections.abc import Callable, Iterable
from typing import Any, Final, NewType

import numpy as np
from numpy.typing import NDArray

FORWARD: Final[int]
INVERSE: Final[int]
FORWARD_REAL: Final[int]
INVERSE_REAL: Final[int]
FORWARD_HERMITIAN: Final[int]
INVERSE_HERMITIAN: Final[int]
FORWARD_TRIG: Final[int]
INVERSE_TRIG: Final[int]
DLFFT_DCT1: Final[int]
DLFFT_DST1: Final[int]
DLFFT_CENTERED: Final[int]
DLFFT_ORTHOGONAL: Final[int]
DLFFT_NOT_ORTHOGONAL: Final[int]
DLFFT_CORRELATION: Final[int]
DLFFT_EDGE_WRAP: Final[int]
DLFFT_EDGE_REFLECT: Final[int]
DLFFT_EDGE_NEAREST: Final[int]
VERSION: Final[str]

# The style of a direct call is an operation, which the first masks, and any of the others.
OPERATION_BITS: Final[int]
SINE: Final[int]  # a trig operation is a sine transform, and not a cosine one
ONE_AXIS: Final[int]  # lengths and axes are n and axis
TWO_AXES: Final[int]  # for scipy_call: the axes default to the last two
AS_NUMPY: Final[int]  # a result owns its memory, and has the input's order of axes
NUMPY_1: Final[int]  # that NumPy gives only double precision, and ignores errstate
AS_SCIPY: Final[int]  # a result owns its memory, and is row-major; lengths need no axes
SKEWED_SINES: Final[int]  # that SciPy's orthogonal DSTs of types 2 and 3 are not the library's
MAY_DEFER: Final[int]  # decline what NumPy or SciPy does better, as the switch does
CONVOLUTION: Final[int]  # the whole style of direct_convolve

_Handle = NewType("_Handle", object)

# A whole transform into a NumPy array. None means that it is left to the caller.
def direct(
    style: int,
    x: object,
    lengths: object,
    axes: object,
    norm: object,
    out: object,
    workers: int | None,
    count_workers: Callable[[int | None], int],
    /,
) -> NDArray[Any] | None: ...
def direct_trig(
    style: int,
    x: object,
    type: object,
    lengths: object,
    axes: object,
    norm: object,
    overwrite_x: object,
    workers: int | None,
    orthogonalize: object,
    count_workers: Callable[[int | None], int],
    /,
) -> NDArray[Any] | None: ...

# The last three are those of __ua_function__. A call that `direct` cannot take goes to the
# shortcut of its name, or else to `otherwise`.
def scipy_call(
    styles: dict[str, int],
    count_workers: Callable[[int | None], int],
    shortcuts: dict[str, Callable[..., Any]],
    otherwise: Callable[..., Any],
    method: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    /,
) -> Any: ...

# In these two, src is cropped, padded and widened to fit dst. If that is a half spectrum, reals is
# the signal's length along the last of axes.
def transform(
    operation: int,
    dst: object,
    src: object,
    axes: Iterable[int] | None,
    norm: int,
    workers: int,
    centered: bool,
    assume_writable: bool,
    reals: int = 0,
    /,
) -> None: ...
def transform_trig(
    operation: int,
    dst: object,
    src: object,
    axes: Iterable[int] | None,
    kinds: Iterable[int],
    norm: int,
    workers: int,
    orthogonalize: bool | None,
    measure_seconds: float = 0,
    /,
) -> None: ...
def explain(dtype: int, shape: Iterable[int], axes: Iterable[int] | None, /) -> str: ...
def convolve(
    dst: object,
    src: object,
    kernel: object,
    axes: Iterable[int],
    mode: int,
    flags: int,
    workers: int,
    /,
) -> None: ...
def direct_convolve(
    x: object,
    kernel: object,
    mode: object,
    axes: object,
    edge: object,
    workers: int | None,
    count_workers: Callable[[int | None], int],
    /,
) -> NDArray[Any] | None: ...
def convolved_shape(
    shape: Iterable[int], kernel_shape: Iterable[int], axes: Iterable[int] | None, mode: int, /
) -> tuple[int, ...]: ...
def filter_create(
    weights: NDArray[Any],
    is_response: bool,
    dtype: int,
    shape: Iterable[int],
    bank: int,
    correlate: bool,
    workers: int,
    measure_seconds: float,
    /,
) -> _Handle: ...
def convolver_create(
    kernel: NDArray[Any],
    shape: Iterable[int],
    mode: int,
    flags: int,
    workers: int,
    measure_seconds: float,
    /,
) -> _Handle: ...
def filter_apply(filter: _Handle, dst: object, src: object, assume_writable: bool, /) -> None: ...
def filter_explain(filter: _Handle, /) -> str: ...
def nufft_create(
    points: tuple[object, ...],
    dtype: int,
    shape: Iterable[int],
    tolerance: float,
    sign: int,
    fft_order: bool,
    workers: int,
    /,
) -> _Handle: ...
def nufft_run(nufft: _Handle, dst: object, src: object, is_adjoint: bool, /) -> None: ...
def nufft_explain(nufft: _Handle, /) -> str: ...
def chain_create(axes: Iterable[int] | None, steps: tuple[tuple[Any, ...], ...], /) -> _Handle: ...

# These four give None unless each tensor is a NumPy array that needs no converting. An out of None
# means a new array. With is_bfloat16, src holds the bits of its values as 16-bit integers.
def chain_run(
    chain: _Handle,
    out: object,
    workers: int,
    src: object,
    is_bfloat16: bool,
    operands: dict[str, Any],
    /,
) -> NDArray[Any] | None: ...
def chain_explain(
    chain: _Handle,
    out: object,
    workers: int,
    src: object,
    is_bfloat16: bool,
    operands: dict[str, Any],
    /,
) -> str | None: ...
def chain_measure(
    seconds: float,
    chain: _Handle,
    out: object,
    workers: int,
    src: object,
    is_bfloat16: bool,
    operands: dict[str, Any],
    /,
) -> str | None: ...
def chain_result(
    chain: _Handle,
    out: None,
    workers: int,
    src: object,
    is_bfloat16: bool,
    operands: dict[str, Any],
    /,
) -> tuple[tuple[int, ...], np.dtype[Any]] | None: ...
def measure(
    dtype: int,
    shape: Iterable[int],
    axes: Iterable[int] | None,
    centered: bool,
    workers: int,
    seconds: float,
    /,
) -> None: ...
def interrupt_measuring() -> None: ...
def save_measurements(path: bytes, /) -> None: ...
def load_measurements(path: bytes, /) -> tuple[int, int]: ...
def next_fast_len(dtype: int, n: int, /) -> int: ...
def simd_level() -> str: ...
def environment_workers() -> int: ...
def cpu_count() -> int: ...
def lend_openmp_threads(lend: bool, /) -> None:
    """Whether this thread's calls share their work on OpenMP's threads, where there are any."""

def advise_huge_pages(address: int, size: int, /) -> None: ...
def cache_info() -> tuple[int, int, int, int, int, int]: ...
def set_cache_limit(limit: int, /) -> None: ...
def clear_cache() -> None: ...

# These do not load the library.
def is_writable(producer: object, /) -> bool: ...
def is_stale(handle: _Handle, /) -> bool: ...  # whether it was made before a fork
def forked() -> bool: ...
def address(buffer: NDArray[Any], /) -> int: ...

# Roughly the sum of the squares of an array that the library can read. NaN and infinity carry over.
def energy(array: NDArray[Any], /) -> float: ...

# A tensor's capsule, device type, address, shape and strides in elements; None for another dtype.
def lend_bfloat16(
    producer: object, /
) -> tuple[object, int, int, tuple[int, ...], tuple[int, ...] | None] | None: ...
