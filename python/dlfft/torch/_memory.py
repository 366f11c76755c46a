"""Memory for results. It is PyTorch's own, and that of the last few large results is used again.

A training loop frees its results together, and malloc then returns them to the system. Faulting
them in again at the next step takes as long as the transforms do, even in huge pages.

PyTorch does not say when a storage is dropped, so this keeps a reference to each recent one, and
takes it back once that is the only reference left.
"""

import math
import sys
from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _core
from .._library import other_caches

# Malloc keeps smaller blocks itself.
_SMALLEST_BYTES = 1 << 20

# A smaller block may not hold a whole huge page, as it starts anywhere.
_HUGE_PAGES_FROM_BYTES = 4 << 20

# The most that stays allocated once every result is dropped. The count keeps a search short.
_KEPT_BYTES, _KEPT_BLOCKS = 256 << 20, 16

# PyTorch 2.5 and 2.6 have it only in builds for CUDA. Without it no memory is used again.
_use_count = getattr(torch._C, "_storage_Use_Count", None)


class _Block:
    """A storage, which its user may since have resized, shared with a process or lent to NumPy."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.storage = torch.UntypedStorage(size, device="cpu")
        self.references_when_idle = self._references()
        if size >= _HUGE_PAGES_FROM_BYTES:
            _core.advise_huge_pages(self.storage.data_ptr(), size)

    def is_idle(self) -> bool:
        return self._references() == self.references_when_idle

    def is_as_allocated(self) -> bool:
        storage = self.storage
        return storage.nbytes() == self.size and storage.resizable() and not storage.is_shared()

    def _references(self) -> tuple[int, int]:
        """From tensors, and from Python, where all who ask for a storage get one object."""
        return _use_count(self.storage._cdata) if _use_count else 0, sys.getrefcount(self.storage)


# An ordered set, with the newest last. A thread owns a block once it has popped it, so there is
# no lock that a fork could leave held.
_recent: dict[_Block, bool] = {}
other_caches.append(_recent)


def new_tensor(shape: Sequence[int], dtype: torch.dtype) -> Tensor:
    """As torch.empty on the CPU."""
    size = math.prod(shape) * dtype.itemsize
    if size < _SMALLEST_BYTES:
        return torch.empty(shape, dtype=dtype, device="cpu")
    block = _take_idle(size) or _Block(size)
    tensor = torch.empty(0, dtype=dtype, device="cpu").set_(block.storage).resize_(shape)
    if _use_count and size <= _KEPT_BYTES:
        _recent[block] = True
        _forget_oldest()
    return tensor


def _take_idle(size: int) -> _Block | None:
    for block in reversed(list(_recent)):  # the newest is the likeliest to be in cache
        if block.size != size or not block.is_idle():
            continue
        # Another thread may have used the block between that look and the pop.
        if _recent.pop(block, False) and block.is_idle() and block.is_as_allocated():
            return block
    return None


def _forget_oldest() -> None:
    kept_bytes = 0
    for count, block in enumerate(reversed(list(_recent)), 1):
        kept_bytes += block.storage.nbytes()
        if kept_bytes > _KEPT_BYTES or count > _KEPT_BLOCKS:
            _recent.pop(block, False)
