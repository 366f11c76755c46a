"""What the library runs, and the plans that it keeps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import dtype_code, working_dtype

# What clear_cache empties besides the library's own, for modules that may never be imported.
other_caches: list[dict[Any, Any]] = []


class CacheInfo(NamedTuple):
    """The state of the process's plan cache."""

    plans: int
    bytes: int  # held by the plans
    limit: int  # on bytes
    scratch_bytes: int  # kept idle for later calls
    hits: int
    misses: int


def cache_info() -> CacheInfo:
    """The plan cache's size and counters."""
    return CacheInfo(*_core.cache_info())


def set_cache_limit(limit: int) -> None:
    """Cap the bytes that cached plans hold, dropping plans if need be.

    A forked child keeps the limit, and plans everything again.
    """
    _core.set_cache_limit(limit)


def clear_cache() -> None:
    """Drop every cached plan, all idle scratch, and the results and plans that dlfft.torch keeps.

    Filters are not affected.
    """
    for cache in other_caches:
        cache.clear()
    _core.clear_cache()


def simd_level() -> str:
    """The kernels that this CPU runs: "avx512", "avx2", "neon" or "portable"."""
    return _core.simd_level()


def explain(shape: Sequence[int], dtype: DTypeLike, axes: Sequence[int] | None = (-2, -1)) -> str:
    """The SIMD level and recipe for a row-major array, as text whose form may change.

    A real dtype describes the real transform.
    """
    return _core.explain(dtype_code(working_dtype(np.dtype(dtype))), shape, axes)
