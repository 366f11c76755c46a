"""PyTorch's memory and threads, lent to the library."""

import functools
import os

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack  # type: ignore[attr-defined]

from .. import _core
from .._arrays import Array
from .._numpy_versions import from_dlpack, writable_view
from .._options import chosen_workers, default_workers


class Lender:
    """A producer that skips Tensor.__dlpack__, whose checks the dispatcher has made already.

    Tensor.numpy() would be as quick, but leaves the caller's tensor unable to grow.
    """

    __slots__ = ("tensor",)

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    def __dlpack__(self, **_: object) -> object:
        return to_dlpack(self.tensor)


def as_source(x: Tensor) -> Array:
    return from_dlpack(Lender(x))


def as_destination(x: Tensor) -> Array:
    # NumPy marks whatever comes in a legacy capsule as read-only.
    return writable_view(as_source(x))


def aligned(x: Tensor) -> Tensor:
    """x, or a copy if its address does not suit its dtype, as torch.frombuffer can make it."""
    if x.data_ptr() % x.dtype.itemsize == 0:
        return x
    # NumPy copies it, since some of PyTorch's own kernels crash on such an address.
    return torch.from_numpy(as_source(x).copy())


class Threads:
    """In `with Threads(workers) as count`, calls run on PyTorch's threads if they are enough.

    Idle, those would spin on the cores of the library's own workers.
    """

    __slots__ = ("workers",)

    def __init__(self, workers: int | None) -> None:
        self.workers = workers

    def __enter__(self) -> int:
        threads = torch.get_num_threads()
        count = chosen_workers(self.workers) or _environment_workers() or threads
        _core.lend_openmp_threads(count <= threads)
        return count

    def __exit__(self, *_: object) -> None:
        _core.lend_openmp_threads(False)


@functools.cache
def _environment_workers() -> int:
    return default_workers() if os.environ.get("DLFFT_WORKERS", "").strip() else 0
