"""dlfft.torch under autograd, torch.func, torch.compile and torch.export."""

import io

import dlfft.torch
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import LENGTHS, NORMS, SEEDS, assert_close
from torch.autograd import gradcheck, gradgradcheck
from torch_support import (
    FUNCTION_TRANSFORMS,
    KINDS,
    TRANSFORMS,
    assert_agree,
    assert_same,
    tensor_for,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.script")


@pytest.mark.parametrize("length", [4, 5])
@pytest.mark.parametrize("norm", [None, "backward", "ortho", "forward"])
@pytest.mark.parametrize("name", TRANSFORMS)
def test_gradcheck_and_gradgradcheck(rng, name, norm, length):
    lengths = {"t": length, "2": (3, length), "n": (2, 1, length)}[name[-1]]
    x = tensor_for(name, rng, (2, 1, 4) if name.endswith("n") else (2, 4)).requires_grad_()

    def transform(x):
        return getattr(dlfft.torch, name)(x, lengths, norm=norm)

    assert gradcheck(transform, x, check_forward_ad=True, check_batched_grad=True)
    assert gradgradcheck(transform, x, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.parametrize("name", ["fft2", "ifft2", "irfft2", "hfft2", "dctn"])
def test_a_real_input_that_is_cropped_and_padded_gets_a_gradient_like_itself(rng, name):
    x = tensor_for("rfft", rng, (4, 2)).requires_grad_()

    def transform(x):
        return getattr(dlfft.torch, name)(x, s=(3, 5))

    assert gradcheck(transform, x, check_forward_ad=True, check_batched_grad=True)
    assert gradgradcheck(transform, x, fast_mode=True)


@st.composite
def problems(draw):
    shape = draw(st.lists(LENGTHS, min_size=1, max_size=3))
    dims = draw(st.lists(st.integers(0, len(shape) - 1), min_size=1, unique=True))
    return shape, {"s": [draw(LENGTHS) for _ in dims], "dim": dims, "norm": draw(NORMS)}


@given(st.sampled_from(KINDS), problems(), SEEDS)
def test_the_gradient_is_that_of_torch_fft(kind, problem, seed):
    (shape, options), rng = problem, np.random.default_rng(seed)
    x = tensor_for(kind, rng, shape).requires_grad_()
    result = getattr(dlfft.torch, kind + "n")(x, **options)
    weights = tensor_for("fft" if result.is_complex() else "rfft", rng, result.shape)
    before = weights.clone()
    actual = torch.autograd.grad(result, x, weights)[0]
    expected = torch.autograd.grad(getattr(torch.fft, kind + "n")(x, **options), x, weights)[0]
    assert torch.equal(weights, before)
    assert_close(actual, expected.numpy(force=True), floor=float(weights.norm()))


@pytest.mark.parametrize("kind", KINDS)
def test_input_and_result_may_change_before_the_backward_pass(rng, kind):
    x = tensor_for(kind, rng, (3, 4)).requires_grad_()

    def gradient(fft):
        source = x * 2
        result = getattr(fft, kind)(source).mul_(3)
        if fft is dlfft.torch:  # torch.fft.rfft saves its input
            source.detach().zero_()
        return torch.autograd.grad((result.real + result.abs()).sum(), x)[0]

    assert_same(gradient)


@pytest.mark.filterwarnings("ignore:.*Profiler clears events")
@pytest.mark.parametrize("name", TRANSFORMS)
def test_vmap_is_one_call_on_the_whole_batch(rng, name):
    x, function = tensor_for(name, rng, (3, 2, 4, 5)), getattr(dlfft.torch, name)
    with torch.profiler.profile() as profile:
        result = torch.vmap(torch.vmap(function, in_dims=2), in_dims=1)(x)
    expected = [function(x[:, i, :, j]).numpy() for i in range(2) for j in range(5)]
    assert_close(result.flatten(0, 1), np.stack(expected))
    # One for each level, and one that computes.
    assert sum(event.name == "dlfft::transform" for event in profile.events()) == 3


def loss_with(fft):
    """A smooth function with no vanishing derivative, through all six kinds."""

    def loss(x):
        x = fft.irfft2(fft.rfft2(x * x, (4, 5)) ** 2, (3, 7), norm="ortho")
        x = fft.hfft(fft.ihfft(x.sin()) ** 2, norm="forward")
        return (fft.ifft(fft.fft(x, dim=0) ** 2).real ** 2).sum()

    return loss


@pytest.fixture
def x(rng):
    torch.compiler.reset()
    return tensor_for("rfft", rng, (3, 6)) / 2


@pytest.mark.parametrize("name", FUNCTION_TRANSFORMS)
def test_torch_func(x, name):
    ours, theirs = (FUNCTION_TRANSFORMS[name](loss_with(fft)) for fft in (dlfft.torch, torch.fft))
    assert_agree(ours(x), theirs(x))


def signal_loss(x):
    """Through the functions that torch.fft lacks, with x as the weights too."""
    fft = dlfft.torch
    y = fft.idstn(fft.dct(x * x, n=7) ** 2, (1, 3), norm="forward")
    y = fft.fftconvolve(y, x[:2, :4].cos(), "same", edge="reflect")
    y, window = fft.fftconvolve(y, x[:1], dim=1, correlate=True), 2 + x[0, :4].sin()
    spectra = fft.stft(y, 4, 2, window=window, pad_mode="constant", return_complex=True)
    return (fft.istft(spectra**2, 4, 2, window=window) ** 2).sum()


@pytest.mark.filterwarnings("ignore:.*batching rule for aten..unfold_backward")
@pytest.mark.parametrize("name", FUNCTION_TRANSFORMS)
def test_torch_func_through_the_other_functions(x, name, monkeypatch):
    actual = FUNCTION_TRANSFORMS[name](signal_loss)(x)
    monkeypatch.setattr(dlfft.torch._operator, "is_for_dlfft", lambda _: False)
    assert_agree(actual, FUNCTION_TRANSFORMS[name](signal_loss)(x))


def test_one_compilation_of_the_other_functions_serves_every_size(rng):
    torch.compiler.reset()
    compiled = torch.compile(signal_loss, fullgraph=True, dynamic=True, backend="aot_eager")
    for i, shape in enumerate([(5, 9), (6, 12)]):
        x = (tensor_for("rfft", rng, shape) / 2).requires_grad_()
        with torch._dynamo.config.patch(error_on_recompile=i > 0):
            actual, expected = compiled(x), signal_loss(x)
        assert_agree(actual, expected)
        assert_agree(*(torch.autograd.grad(y, x)[0] for y in (actual, expected)))


@pytest.mark.parametrize("name", ["grad", "jvp", "vmap"])
def test_compiled_torch_func(x, name):
    ours, theirs = (FUNCTION_TRANSFORMS[name](loss_with(fft)) for fft in (dlfft.torch, torch.fft))
    assert_agree(torch.compile(ours, fullgraph=True, backend="aot_eager")(x), theirs(x))


def test_each_transform_compiles_by_itself(rng):
    torch.compiler.reset()
    for name in TRANSFORMS:
        function, x = getattr(dlfft.torch, name), tensor_for(name, rng, (3, 4))
        assert torch.equal(torch.compile(function, fullgraph=True, backend="eager")(x), function(x))


def test_the_compiler_stays_out_of_the_operator_after_a_graph_break(x, recwarn):
    # The compiler leaves this frame alone, and goes on watching the frames that it calls.
    @torch.compiler.disable(recursive=False)
    def uncompiled(x):
        return torch.ops.dlfft.transform.default(x, "rfft", [1], 6, "backward", False)

    compiled = torch.compile(lambda x: uncompiled(x), backend="eager")
    for mode in torch.enable_grad, torch.inference_mode:
        with mode():
            assert_agree(compiled(x.clone()), torch.fft.rfft(x))
    assert not [warning for warning in recwarn if "dlfft._core" in str(warning.message)]


def blur(x, fft=dlfft.torch):
    return fft.irfft2(fft.rfft2(x, (x.shape[0] + 3, x.shape[1])), x.shape, norm="ortho")


def test_one_compilation_serves_every_size(rng):
    torch.compiler.reset()
    compiled = torch.compile(blur, fullgraph=True, dynamic=True, backend="aot_eager")
    for i, shape in enumerate([(5, 6), (7, 9), (12, 8)]):
        x = tensor_for("rfft", rng, shape).requires_grad_()
        with torch._dynamo.config.patch(error_on_recompile=i > 0):
            actual, expected = compiled(x), blur(x, torch.fft)
        assert_agree(actual, expected)
        assert_agree(*(torch.autograd.grad(y, x, x.sin())[0] for y in (actual, expected)))


def test_numpys_keywords_compile(x):
    compiled = torch.compile(
        lambda x: dlfft.torch.rfft(a=x, axis=0), fullgraph=True, backend="eager"
    )
    assert_agree(compiled(x), torch.fft.rfft(x, dim=0))


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has removed it")
@pytest.mark.filterwarnings("ignore:.*torch.jit.trace")
def test_a_torchscript_trace_serves_other_sizes_and_needs_no_dlfft(x):
    traced = torch.jit.trace(lambda x: dlfft.torch.irfft(dlfft.torch.rfft(x)), x)
    assert "dlfft::" not in str(traced.graph)
    assert_agree(traced(x.repeat(1, 2)), x.repeat(1, 2))


@pytest.mark.filterwarnings("ignore:Torchinductor does not support")
def test_the_default_compiler_runs_both_passes(x):
    x = x.T.requires_grad_()

    def there_and_back(x, fft):
        return fft.hfft(fft.irfft2(fft.rfft2(x), x.shape).to(torch.complex128))

    actual = torch.compile(there_and_back, fullgraph=True)(x, dlfft.torch)
    expected = there_and_back(x, torch.fft)
    assert_agree(actual, expected)
    assert_agree(*(torch.autograd.grad(y, x, y.sin())[0] for y in (actual, expected)))


def test_an_exported_program_loads_and_trains(x):
    class Model(torch.nn.Module):
        def forward(self, x):
            return loss_with(dlfft.torch)(x) * signal_loss(x)

    file = io.BytesIO()
    torch.export.save(torch.export.export(Model(), (x,)), file)
    file.seek(0)
    program = torch.export.load(file)
    assert "dlfft.transform" in str(program.graph)
    x.requires_grad_()
    losses = program.module()(x), loss_with(torch.fft)(x) * signal_loss(x)
    assert_agree(*(torch.autograd.grad(loss, x)[0] for loss in losses))


@pytest.mark.parametrize("kind", KINDS)
def test_the_operator_passes_the_checks_of_torch_library(rng, kind):
    rows = 3 if kind in ("irfft", "hfft") else 5
    x = tensor_for(kind, rng, (4, rows)).T.requires_grad_()
    arguments = (x, kind, [1, 0], 5, "ortho", False)
    assert set(torch.library.opcheck(torch.ops.dlfft.transform, arguments).values()) == {"SUCCESS"}
