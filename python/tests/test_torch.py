"""dlfft.torch gives what torch.fft gives."""

import inspect
import pickle

import dlfft
import dlfft.torch
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LENGTHS, NORMS, SEEDS, assert_close, noise
from torch_support import KINDS, TRANSFORMS, assert_same, tensor_for

ERRORS = (RuntimeError, IndexError, TypeError)
DTYPES = ["f4", "f8", "c8", "c16", "i8", "u1", "?"]
VIEWS = {
    "row-major": lambda x: x,
    "column-major": lambda x: x.permute(*reversed(range(x.ndim))),
    "stepped": lambda x: x[..., ::2],
    "offset": lambda x: x[-1:],
    "expanded": lambda x: x[:1].expand(x.shape),
    "sliding window": lambda x: x.unfold(-1, min(2, x.shape[-1]), 1),
    "lazily conjugated": torch.conj,
    "lazily negated": lambda x: x.conj().imag if x.is_complex() else x,
}


@st.composite
def calls(draw):
    """A transform's name, input and keywords. Some are wrong."""
    name = draw(st.sampled_from(TRANSFORMS))
    shape = draw(st.lists(LENGTHS, min_size=1, max_size=3))
    values = noise(np.random.default_rng(draw(SEEDS)), shape, draw(st.sampled_from(DTYPES)))
    x = VIEWS[draw(st.sampled_from(list(VIEWS)))](torch.tensor(values))
    length, dim = LENGTHS | st.just(-1), st.integers(-x.ndim, x.ndim - 1)
    if name.endswith("fft"):
        options = {"n": st.none() | length, "dim": dim}
    else:
        count = draw(st.integers(1, x.ndim))
        options = {
            "s": st.none() | st.lists(length, min_size=count, max_size=count),
            "dim": st.lists(dim, min_size=count, max_size=count, unique=True),
        }
        if name.endswith("n"):
            options["dim"] |= st.none()
    return name, x, draw(st.fixed_dictionaries({}, optional=options | {"norm": NORMS}))


@settings(max_examples=1000)
@given(calls())
def test_any_call_does_as_torch_fft_does(call):
    name, x, options = call
    ours, theirs = getattr(dlfft.torch, name), getattr(torch.fft, name)
    try:
        dtype = theirs(x.contiguous(), **options).dtype  # MKL refuses some views
    except ERRORS:
        with pytest.raises(ERRORS):  # a call may be wrong in several ways
            ours(x, **options)
        return
    before = x.clone()
    result = ours(x, **options)
    assert torch.equal(x, before)
    assert result.dtype == dtype
    assert result.is_contiguous()
    wide = x.contiguous().to(torch.promote_types(x.dtype, torch.float64))
    # A real result ignores part of its input, so what is left may cancel.
    floor = float(theirs(wide.abs().to(wide.dtype), **options).norm()) * (not result.is_complex())
    assert_close(result, theirs(wide, **options).resolve_conj().numpy(), floor)


def test_every_name_of_torch_fft_is_here():
    assert set(dlfft.torch.__all__) >= {name for name in dir(torch.fft) if "fft" in name} - {"_fft"}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_transform_has_the_parameters_that_torch_documents(name):
    function = getattr(dlfft.torch, name)
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    assert f"{name}{inspect.Signature(bare)} -> Tensor" in getattr(torch.fft, name).__doc__
    assert pickle.loads(pickle.dumps(function)) is function


ODD_CALLS = {
    "one dim, not in a list": lambda fft, x: fft.fftn(x, dim=0),
    "one length, not in a list": lambda fft, x: fft.rfftn(x, 5),
    "a shape as s": lambda fft, x: fft.irfft2(x, x.shape),
    "NumPy's integers": lambda fft, x: fft.fft(x, np.int64(5), np.int32(0)),
    "no dims": lambda fft, x: fft.fftn(x, dim=()),
    "a scalar": lambda fft, x: fft.ifftn(x[0, 0]),
    "a bool as a length": lambda fft, x: fft.rfft2(x, (2, True)),
    "a tensor as a length": lambda fft, x: fft.rfft(x, torch.tensor(5)),
    "more dimensions than dlfft takes": lambda fft, x: fft.fft(x.view([1] * 64 + [12])).flatten(),
    "a parameter": lambda fft, x: fft.rfft(input=torch.nn.Parameter(x)),
}


@pytest.mark.parametrize("call", ODD_CALLS)
def test_odd_calls(rng, call):
    x = tensor_for("rfft", rng, (3, 4))
    assert_same(lambda fft: ODD_CALLS[call](fft, x))


@pytest.mark.parametrize("keyword", ["input", "a", "x", "x1"])
@pytest.mark.parametrize("name", TRANSFORMS)
def test_numpys_keywords_stand_for_torchs(rng, name, keyword):
    x, axis = tensor_for(name, rng, (3, 4, 5)), 0 if name.endswith("fft") else (1, 0)
    assert_same(lambda fft: getattr(fft, name)(**{keyword: x}, axis=axis))


@pytest.mark.parametrize("offset", [1, 2, 4, 8])
@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_an_input_and_a_gradient_may_be_misaligned(rng, kind, single, offset):
    def misaligned(x):
        memory = bytearray(offset) + x.numpy(force=True).tobytes()
        return torch.frombuffer(memory, dtype=x.dtype, offset=offset).view(x.shape)

    def both_passes(place):
        source = place(x).requires_grad_()
        result = getattr(dlfft.torch, kind)(source)
        return result, torch.autograd.grad(result, source, place(result.detach()))[0]

    x = tensor_for(kind, rng, (3, 6))
    if single:
        x = x.cfloat() if x.is_complex() else x.float()
    assert all(map(torch.equal, both_passes(misaligned), both_passes(torch.clone)))


BAD_CALLS = {
    "multiple values for argument 'dim'": lambda fft, x: fft.fft(x, dim=-1, axis=0),
    "multiple values for argument 'input'": lambda fft, x: fft.fft(x, a=x),
    "keyword argument 'axes'": lambda fft, x: fft.fft2(x, axes=(0, 1)),
    "out is torch.int64": lambda fft, x: fft.irfft(x, out=x.long()),
    "data points": lambda fft, x: fft.fft(x, 0),
    r"data points \(0\)": lambda fft, x: fft.irfft(x[:, :1]),
    r"data points \(-2\)": lambda fft, x: fft.fft2(x, (3, -2)),
    "number of data": lambda fft, x: fft.fft2(x[:0]),
    "out of range": lambda fft, x: fft.fft(x, dim=2),
    "rank 1": lambda fft, x: fft.fft2(x[0]),
    "rank 0": lambda fft, x: fft.fft(x[0, 0]),
    "repeat": lambda fft, x: fft.fftn(x, dim=(1, -1)),
    "s has 1 entries, and dim 2": lambda fft, x: fft.fft2(x, (3,)),
    "the input 2 dimensions": lambda fft, x: fft.fftn(x, (1, 2, 3)),
    "at least one": lambda fft, x: fft.rfftn(x, dim=()),
    "needs real input": lambda fft, x: fft.ihfft(x * 1j),
    "not 'unitary'": lambda fft, x: fft.fft(x, norm="unitary"),
    "not 1": lambda fft, x: fft.fft(x, norm=1),
    "float": lambda fft, x: fft.fft(x, 4.0),
    "must be Tensor": lambda fft, x: fft.fft(x.tolist()),
    "out is torch.float64": lambda fft, x: fft.fft(x, out=torch.empty_like(x)),
    "out is torch.complex128": lambda fft, x: fft.irfft(x, out=x * 1j),
    "automatic differentiation": lambda fft, x: fft.fft(x.clone().requires_grad_(), out=x * 1j),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_a_bad_call_raises_what_torch_raises_and_names_the_cause(rng, cause):
    x = tensor_for("rfft", rng, (3, 4))
    with pytest.raises(ERRORS) as expected:
        BAD_CALLS[cause](torch.fft, x)
    with pytest.raises(expected.type, match=cause):
        BAD_CALLS[cause](dlfft.torch, x)


@pytest.mark.parametrize("name", TRANSFORMS)
def test_out_is_filled_and_resized(rng, name):
    function, x = getattr(dlfft.torch, name), tensor_for(name, rng, (3, 4))
    expected = function(x)
    for out in torch.empty(0, dtype=expected.dtype), torch.empty_like(expected.T.contiguous()).T:
        assert function(x, out=out) is out
        assert torch.equal(out, expected)


def test_out_may_be_the_input(rng):
    x = tensor_for("fft", rng, (3, 4))
    expected = dlfft.torch.fft2(x)
    assert torch.equal(dlfft.torch.fft2(x, out=x), expected)


@pytest.mark.parametrize("name", TRANSFORMS)
def test_an_empty_batch_gives_an_empty_result_and_gradient(rng, name):
    function, x = getattr(dlfft.torch, name), tensor_for(name, rng, (1, 3, 4))
    dim = -1 if name.endswith("fft") else (1, 2)
    empty = x[:0].requires_grad_()
    result = function(empty, dim=dim)
    assert result.shape == function(x, dim=dim)[:0].shape
    assert torch.autograd.grad(result.abs().sum(), empty)[0].shape == empty.shape


@pytest.mark.parametrize("name", TRANSFORMS)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
def test_half_precision_is_computed_in_single(rng, name, dtype):
    # The sum of these passes the largest float16.
    x = (2e4 + 1e3 * tensor_for("rfft", rng, (5, 6))).to(dtype).requires_grad_()
    result = getattr(dlfft.torch, name)(x)
    assert result.dtype in (torch.float32, torch.complex64)
    assert_close(result.detach(), getattr(torch.fft, name)(x.double()).numpy(force=True))
    assert torch.autograd.grad(result.real.sum(), x)[0].dtype == dtype


@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_complex_half_is_computed_in_single(rng):
    x = tensor_for("fft", rng, (5, 6)).to(torch.complex32)
    assert torch.equal(dlfft.torch.fft(x), dlfft.torch.fft(x.to(torch.complex64)))


def test_autocast_keeps_a_transform_in_single_precision(rng):
    x = tensor_for("rfft", rng, (4, 4)).float()
    with torch.autocast("cpu"):
        assert (x @ x).dtype == torch.bfloat16
        assert_same(lambda fft: fft.rfft(x @ x))


def test_integers_take_the_default_dtype():
    torch.set_default_dtype(torch.float64)
    try:
        assert_same(lambda fft: fft.rfft(torch.arange(6)))
    finally:
        torch.set_default_dtype(torch.float32)


def test_another_device_is_left_to_torch():
    x = torch.empty(3, 8, device="meta")
    assert (dlfft.torch.rfft(x, 6).device, dlfft.torch.rfft2(x, (2, 6)).shape) == (x.device, (2, 4))


def test_the_default_device_does_not_move_a_result(rng):
    x = tensor_for("hfft", rng, (3, 4))
    with torch.device("meta"):
        result = dlfft.torch.hfft(x)
    assert_close(result, torch.fft.hfft(x).numpy())


def test_inference_mode(rng):
    with torch.inference_mode():
        x = tensor_for("hfft", rng, (3, 4))
        assert_same(lambda fft: fft.hfft(x.conj()))


def test_a_subclass_keeps_its_type(rng):
    class Image(torch.Tensor):
        pass

    assert type(dlfft.torch.fft(tensor_for("fft", rng, (4,)).as_subclass(Image))) is Image


@pytest.mark.filterwarnings("ignore:.*(MaskedTensor|not implemented in __torch_dispatch__)")
@pytest.mark.parametrize(
    "wrap", [torch.Tensor.to_sparse, lambda x: torch.masked.masked_tensor(x, x > 0)]
)
def test_a_tensor_with_no_plain_storage_is_refused(rng, wrap):
    x = wrap(tensor_for("rfft", rng, (3, 4)))
    with pytest.raises((NotImplementedError, TypeError), match=r"dlfft(::|\.)transform"):
        dlfft.torch.rfft(x)


def test_numpy_stands_in_past_the_memory_limit(rng, monkeypatch):
    def refuse(*_):
        raise MemoryError("too long")

    monkeypatch.setattr(dlfft._core, "transform", refuse)
    x = tensor_for("hfft", rng, (3, 4))
    with pytest.warns(RuntimeWarning, match="too long"):
        assert_same(lambda fft: fft.hfft2(x))


def test_only_this_module_imports_torch(run_script):
    script = """
        import sys, dlfft
        from dlfft import *
        fft([1, 2])
        print("torch" in sys.modules)
        print(dlfft.torch.rfft(sys.modules["torch"].ones(2)).real.tolist())
    """
    assert run_script(script).stdout.splitlines() == ["False", "[2.0, 0.0]"]
