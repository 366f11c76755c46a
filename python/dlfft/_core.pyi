"""The calls of libdlfft. Each loads it if need be, and runs without the GIL.

dst, src and kernel are DLPack producers. norm, mode and dtype are the codes of dlfft.h.
"""

from collections.abc import Iterable
from typing import Any, Final, NewType

from numpy.typing import NDArray

FORWARD: Final[int]
INVERSE: Final[int]
FORWARD_REAL: Final[int]
INVERSE_REAL: Final[int]
VERSION: Final[str]

_Filter = NewType("_Filter", object)

def transform(
    operation: int,
    dst: object,
    src: object,
    axes: Iterable[int] | None,
    norm: int,
    workers: int,
    centered: bool,
    assume_writable: bool,
    /,
) -> None: ...
def explain(dtype: int, shape: Iterable[int], axes: Iterable[int] | None, /) -> str: ...
def convolve(
    dst: object, src: object, kernel: object, axes: Iterable[int], mode: int, workers: int, /
) -> None: ...
def convolved_shape(
    shape: Iterable[int], kernel_shape: Iterable[int], axes: Iterable[int], mode: int, /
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
) -> _Filter: ...
def filter_apply(filter: _Filter, dst: object, src: object, assume_writable: bool, /) -> None: ...
def filter_explain(filter: _Filter, /) -> str: ...
def measure(
    dtype: int,
    shape: Iterable[int],
    axes: Iterable[int] | None,
    centered: bool,
    workers: int,
    seconds: float,
    /,
) -> None: ...
def save_measurements(path: bytes, /) -> None: ...
def load_measurements(path: bytes, /) -> tuple[int, int]: ...
def next_fast_len(dtype: int, n: int, /) -> int: ...
def simd_level() -> str: ...
def environment_workers() -> int: ...
def cache_info() -> tuple[int, int, int, int, int, int]: ...
def set_cache_limit(limit: int, /) -> None: ...
def clear_cache() -> None: ...

# These two do not load the library.
def forked() -> bool: ...
def address(buffer: NDArray[Any], /) -> int: ...
