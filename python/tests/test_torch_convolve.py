"""dlfft.torch.fftconvolve gives dlfft's results, and has derivatives for both inputs."""

import dlfft
import dlfft.torch
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import SEEDS, assert_close, distinct_axes, noise, widen
from torch_support import assert_derivatives, in_torch

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.script")

MODES = ["full", "same", "valid"]
EDGES = ["constant", "wrap", "reflect", "nearest"]


@st.composite
def calls(draw):
    """Two inputs, their dimensions and the other keywords. Some shapes do not go together."""
    rank, rng = draw(st.integers(1, 3)), np.random.default_rng(draw(SEEDS))
    lengths = st.sampled_from([3, 1, 2, 3, 4, 7])
    dtypes = st.sampled_from(["f8", "f4", "c8", "c16"])
    x, kernel = (noise(rng, [draw(lengths) for _ in range(rank)], draw(dtypes)) for _ in range(2))
    options = {
        "mode": draw(st.sampled_from(MODES)),
        "edge": draw(st.sampled_from(EDGES)),
        "correlate": draw(st.booleans()),
    }
    return x, kernel, draw(st.none() | distinct_axes(rank)), options


@given(calls())
def test_any_call_gives_dlffts_result_and_both_gradients(call):
    *arrays, dims, options = call
    inputs = [torch.tensor(array, requires_grad=True) for array in arrays]

    def convolve(x, kernel):
        return dlfft.torch.fftconvolve(x, kernel, dim=dims, **options)

    try:
        expected = dlfft.fftconvolve(*map(widen, arrays), axes=dims, **options)
    except ValueError:
        with pytest.raises(ValueError, match=r"broadcast|cover"):
            convolve(*inputs)
        return
    result, sizes = convolve(*inputs), [np.linalg.norm(array) for array in arrays]
    assert result.numpy(force=True).dtype == np.result_type(*arrays)
    assert_close(result.detach(), expected, floor=sizes[0] * sizes[1])

    # PyTorch differentiates the way through torch.fft by itself.
    wide = [torch.tensor(widen(array), requires_grad=True) for array in arrays]
    reference = in_torch(convolve, *wide)
    assert_close(reference.detach(), expected, floor=sizes[0] * sizes[1])
    incoming = result.detach()
    actual = torch.autograd.grad(result, inputs, incoming)
    wanted = torch.autograd.grad(reference, wide, incoming.to(reference.dtype))
    for ours, theirs, other_size in zip(actual, wanted, reversed(sizes), strict=True):
        floor = other_size * float(incoming.norm())
        assert_close(ours.numpy(force=True), theirs.numpy(force=True), floor)


DTYPE_PAIRS = [("c16", "c16"), ("f8", "f8"), ("f8", "c16"), ("c16", "f8")]


@pytest.mark.parametrize(("edge", "dtypes"), list(zip(EDGES, DTYPE_PAIRS, strict=True)), ids=str)
@pytest.mark.parametrize("mode", MODES)
def test_gradcheck_and_gradgradcheck(rng, mode, edge, dtypes):
    shapes = (2, 1, 4, 5), (1, 3, 3, 2)
    inputs = (torch.tensor(noise(rng, *each)) for each in zip(shapes, dtypes, strict=True))
    options = {"edge": edge, "correlate": dtypes[0] != dtypes[1]}
    assert_derivatives(lambda x, k: dlfft.torch.fftconvolve(x, k, mode, (2, 3), **options), *inputs)


@pytest.mark.parametrize("learnt", [0, 1])
def test_one_inputs_gradient_keeps_only_the_other_input(rng, learnt):
    inputs = [torch.tensor(noise(rng, n, "f8")) for n in (9, 4)]
    inputs[learnt].requires_grad_()
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        dlfft.torch.fftconvolve(*inputs)
    assert [x.shape for x in saved] == [inputs[1 - learnt].shape]
    assert_derivatives(
        lambda x: dlfft.torch.fftconvolve(*inputs[:learnt], x, *inputs[learnt + 1 :]),
        inputs[learnt],
    )


@pytest.mark.parametrize("in_dims", [(1, None), (None, 1), (0, 1)])
@pytest.mark.parametrize("mode", MODES)
def test_vmap_over_either_input_or_both(rng, mode, in_dims):
    inputs = [torch.tensor(noise(rng, shape, "f8")) for shape in ((3, 3, 6), (3, 3, 2))]
    inputs = [x[0] if dim is None else x for x, dim in zip(inputs, in_dims, strict=True)]

    def convolve(x, kernel):
        return dlfft.torch.fftconvolve(x, kernel, mode, -1, edge="wrap")

    def item(i):
        return (x if d is None else x.select(d, i) for x, d in zip(inputs, in_dims, strict=True))

    expected = torch.stack([convolve(*item(i)) for i in range(3)])
    assert_close(torch.vmap(convolve, in_dims)(*inputs), expected)


def test_views_and_lazy_conjugates(rng):
    x = torch.tensor(noise(rng, (6, 4), "c16")).T[:, ::2].conj()
    kernel = torch.tensor(noise(rng, (1, 2), "c16")).conj().expand(4, 2)
    assert_close(dlfft.torch.fftconvolve(x, kernel), dlfft.fftconvolve(x, kernel))


def test_empty_inputs_and_another_device():
    x, kernel = torch.ones(0, 5, requires_grad=True), torch.ones(1, 3, requires_grad=True)
    assert dlfft.torch.fftconvolve(x, kernel).shape == (0,)
    result = dlfft.torch.fftconvolve(x, kernel, dim=1)
    assert result.shape == (0, 7)
    assert torch.autograd.grad(result.sum(), kernel)[0].tolist() == [[0, 0, 0]]
    x, kernel = torch.empty(2, 5, device="meta"), torch.empty(1, 3, device="meta")
    result = dlfft.torch.fftconvolve(x, kernel, "same", edge="reflect")
    assert (result.device.type, result.shape) == ("meta", (2, 5))


BAD_CALLS = {
    "mode must be": (ValueError, lambda x: dlfft.torch.fftconvolve(x, x, "circular")),
    "edge must be": (ValueError, lambda x: dlfft.torch.fftconvolve(x, x, edge="mirror")),
    "have 2 and 1 axes": (ValueError, lambda x: dlfft.torch.fftconvolve(x, x[0])),
    "must not be empty": (ValueError, lambda x: dlfft.torch.fftconvolve(x, x, dim=())),
    "must be Tensor": (TypeError, lambda x: dlfft.torch.fftconvolve(x, x.numpy())),
    "one device": (RuntimeError, lambda x: dlfft.torch.fftconvolve(x, x.to("meta"))),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_a_bad_call_names_the_cause(cause):
    error, call = BAD_CALLS[cause]
    with pytest.raises(error, match=cause):
        call(torch.ones(3, 4))
