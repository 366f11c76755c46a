"""dlfft.torch's cosine and sine transforms give dlfft's results, and have derivatives."""

import inspect
import pickle

import dlfft
import dlfft.torch
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import NORMS, SEEDS, assert_close, distinct_axes, noise, runs_on_dlfft, widen
from torch_support import assert_derivatives, in_torch

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.script")

KINDS = ["dct", "idct", "dst", "idst"]
NAMES = [kind + rank for kind in KINDS for rank in ("", "n")]


@st.composite
def calls(draw):
    """An N-D transform's name, input, dimensions and other keywords."""
    lengths = st.integers(2, 9) | st.just(17)
    shape = draw(st.lists(lengths, min_size=1, max_size=3))
    dims = draw(distinct_axes(len(shape)))
    options = {
        "type": [draw(st.integers(1, 4)) for _ in dims],
        "s": draw(st.sampled_from([None, [draw(lengths | st.just(-1)) for _ in dims]])),
        "norm": draw(NORMS),
        "orthogonalize": draw(st.sampled_from([None, False, True])),
    }
    dtype = draw(st.sampled_from(["f4", "f8", "c8", "c16"]))
    x = noise(np.random.default_rng(draw(SEEDS)), shape, dtype)
    return draw(st.sampled_from(KINDS)) + "n", x, dims, options


@settings(max_examples=60)
@given(calls())
def test_any_call_gives_dlffts_result_and_its_adjoint(call):
    name, array, dims, options = call
    expected = getattr(dlfft, name)(widen(array), axes=dims, **options)
    x = torch.tensor(array, requires_grad=True)

    def transform(x):
        return getattr(dlfft.torch, name)(x, dim=dims, **options)

    result = transform(x)
    assert result.dtype == x.dtype
    assert_close(result.detach(), expected)
    # PyTorch differentiates the way through torch.fft by itself.
    wide = torch.tensor(widen(array), requires_grad=True)
    reference = in_torch(transform, wide)
    assert_close(reference.detach(), expected)
    incoming = result.detach().clone()
    actual = torch.autograd.grad(result, x, incoming)[0]
    assert torch.equal(incoming, result)
    assert_close(actual, torch.autograd.grad(reference, wide, incoming.to(wide.dtype))[0])
    # And this is the operator's own backward pass, by that way.
    assert_close(
        actual, in_torch(torch.func.vjp(transform, wide)[1], incoming.to(wide))[0].detach()
    )


@pytest.mark.parametrize("number", [1, 2, 3, 4])
@pytest.mark.parametrize("name", NAMES)
def test_gradcheck_and_gradgradcheck(rng, name, number):
    function = getattr(dlfft.torch, name)
    x = torch.tensor(noise(rng, (3, 4), "c16" if name.endswith("n") else "f8"))
    scalings = [(None, None), ("ortho", None), ("forward", True), ("ortho", False)]

    def transforms(x):
        return sum(function(x, number, norm=norm, orthogonalize=ends) for norm, ends in scalings)

    assert_derivatives(transforms, x)


@pytest.mark.parametrize("name", NAMES)
def test_a_transform_has_dlffts_parameters(rng, name):
    function, original = getattr(dlfft.torch, name), getattr(dlfft, name)
    renamed = {"x": "input", "axis": "dim", "axes": "dim"}
    ours, theirs = (inspect.signature(f).parameters.values() for f in (function, original))
    assert [(p.name, p.default) for p in ours] == [
        (renamed.get(p.name, p.name), p.default) for p in theirs
    ]
    assert pickle.loads(pickle.dumps(function)) is function
    array = noise(rng, (3, 4), "f8")
    x = torch.tensor(array)
    assert runs_on_dlfft(function, torch.ones(3, 23 + NAMES.index(name)))
    assert_close(function(x, 3, 5, 0, "forward", True, 2), original(array, 3, 5, 0, "forward"))
    assert_close(function(x=x, overwrite_x=True), original(array))
    assert np.array_equal(x, array)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.int64, torch.bool], ids=str)
def test_other_dtypes_are_computed_in_single_precision(dtype):
    x = torch.arange(5).to(dtype)
    assert torch.equal(dlfft.torch.dct(x), dlfft.torch.dct(x.float()))


def test_an_empty_batch_no_dims_and_another_device():
    empty = torch.ones(0, 4, requires_grad=True)
    assert torch.autograd.grad(dlfft.torch.dct(empty, n=6).sum(), empty)[0].shape == (0, 4)
    assert dlfft.torch.dctn(torch.ones(2), dim=()).tolist() == [1, 1]
    result = dlfft.torch.idstn(torch.empty(3, 8, device="meta"), s=(2, 9))
    assert (result.device.type, result.shape, result.dtype) == ("meta", (2, 9), torch.float32)


BAD_CALLS = {
    "type must be 1, 2, 3 or 4": (ValueError, lambda x: dlfft.torch.dct(x, 5)),
    "type must be an integer": (TypeError, lambda x: dlfft.torch.dct(x, 2.0)),
    "type has 3 entries": (ValueError, lambda x: dlfft.torch.dctn(x, (1, 2, 3))),
    "at least 2 points": (RuntimeError, lambda x: dlfft.torch.idct(x, 1, n=1)),
    "not 'unitary'": (ValueError, lambda x: dlfft.torch.dst(x, norm="unitary")),
    "workers must be positive": (ValueError, lambda x: dlfft.torch.dst(x, workers=0)),
    "data points": (RuntimeError, lambda x: dlfft.torch.dstn(x[:0])),
    "out of range": (IndexError, lambda x: dlfft.torch.dct(x, dim=2)),
    "must be Tensor": (TypeError, lambda x: dlfft.torch.dct([1.0])),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_a_bad_call_names_the_cause(cause):
    error, call = BAD_CALLS[cause]
    with pytest.raises(error, match=cause):
        call(torch.ones(3, 4))
