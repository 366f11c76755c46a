"""dlfft.torch's results are ordinary tensors, whose memory is used again only when that is safe."""

from concurrent.futures import ThreadPoolExecutor

import dlfft
import dlfft.torch
import numpy as np
import pytest
import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch_support import KINDS, tensor_for

# The second is large enough to be used again.
SIZES = pytest.mark.parametrize("rows", [3, 1024])


@pytest.fixture(autouse=True)
def _nothing_kept():
    dlfft.clear_cache()


def constant(value, mib=2):
    """A result that has that value throughout."""
    impulses = torch.zeros(mib << 11, 64, dtype=torch.complex64)
    impulses[:, 0] = value
    return dlfft.torch.fft(impulses)


def watch(tensor):
    return StorageWeakRef(tensor.untyped_storage())


def test_an_input_can_still_grow():
    x = torch.ones(4)
    dlfft.torch.rfft(x)
    assert x.resize_(400).shape == (400,)


@SIZES
@pytest.mark.parametrize("kind", KINDS)
def test_a_result_and_a_gradient_can_grow(rng, kind, rows):
    x = tensor_for(kind, rng, (rows, 256)).requires_grad_()
    result = getattr(dlfft.torch, kind)(x)
    for tensor in torch.autograd.grad(result, x, result)[0], result.detach():
        values = tensor.flatten().clone()
        assert tensor.untyped_storage().nbytes() == values.nbytes  # torch.save writes all of it
        assert torch.equal(tensor.resize_(2 * len(values))[: len(values)], values)


@SIZES
def test_a_result_can_be_the_out_of_a_larger_one(rng, rows):
    x = tensor_for("fft", rng, (2 * rows, 256))
    out = dlfft.torch.fft(x[:rows]).resize_(0)
    assert torch.equal(dlfft.torch.fft(x, out=out), dlfft.torch.fft(x))


def saved_for_backward(y):
    weight = torch.ones_like(y, requires_grad=True)
    product = weight * y
    return lambda: torch.autograd.grad(product, weight, torch.ones_like(weight))[0]


def read_from(view, read=torch.as_tensor):
    return lambda: read(view)


# Each takes a result, and gives a function that reads its values later.
HOLDERS = {
    "a slice": lambda y: read_from(y[1:]),
    "its real part": lambda y: read_from(y.real),
    "a detached tensor": lambda y: read_from(y.detach()),
    "autograd": saved_for_backward,
    "NumPy": lambda y: read_from(y.numpy()),
    "DLPack": lambda y: read_from(np.from_dlpack(y), np.array),
    "its storage": lambda y: read_from(y.untyped_storage(), torch.empty(0, dtype=y.dtype).set_),
    "a lazy clone": lambda y: read_from(y._lazy_clone()),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_memory_that_is_held_is_never_written(holder):
    read = HOLDERS[holder](constant(1))
    assert (constant(2) == 2).all()
    assert (read() == 1).all()


@pytest.mark.recent
def test_memory_is_used_again_once_the_last_view_has_gone():
    result = constant(1)
    storage, view = watch(result), result[1:]
    del result
    other = constant(2)
    assert watch(other) != storage
    del view
    assert watch(constant(3)) == storage


CHANGES = {
    "shared with another process": torch.Tensor.share_memory_,
    "lent to NumPy, and so fixed in size": torch.Tensor.numpy,
    "grown": lambda y: y.resize_(2 * y.numel()),
    "freed": lambda y: y.untyped_storage().resize_(0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_storage_is_not_used_again(change):
    result = constant(1)
    storage = watch(result)
    CHANGES[change](result)
    del result
    assert watch(constant(2)) != storage
    assert storage.expired()


@pytest.mark.recent
@pytest.mark.parametrize(("mib", "count", "kept"), [(1, 20, 16), (100, 3, 2), (257, 1, 0)])
def test_the_memory_kept_is_bounded_and_clear_cache_frees_it(mib, count, kept):
    zeros = torch.zeros(64, dtype=torch.complex64).expand(mib << 11, 64)
    results = [dlfft.torch.fft(zeros) for _ in range(count)]
    storages = list(map(watch, results))
    del results
    assert [s.expired() for s in storages] == [True] * (count - kept) + [False] * kept
    dlfft.clear_cache()
    assert all(s.expired() for s in storages)


def test_threads_never_share_a_result():
    def transform_constants(value):
        x = torch.full((256 + value % 2, 512), value, dtype=torch.complex64)
        return {complex(dlfft.torch.ifft(x).sum(0)[0]) / len(x) for _ in range(30)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(transform_constants, range(8))) == [{value} for value in range(8)]


def test_memory_made_in_inference_mode_serves_training():
    with torch.inference_mode():
        assert constant(1).is_inference()
    assert not constant(1).is_inference()
