"""dlfft.torch.stft and istft give what torch.stft and torch.istft give, gradients included."""

import inspect
import itertools

import dlfft.torch
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SEEDS, assert_close, noise, runs_on_dlfft
from torch_support import assert_agree, assert_derivatives, in_torch

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(torch.jit.script|window was not provided|return_complex=False|length)"
)

PAD_MODES = ["reflect", "constant", "replicate", "circular"]


def window_for(rng, length, dtype):
    """It is nowhere near zero, nor is any sum of its squares."""
    return torch.tensor(2 + noise(rng, length, dtype) / 8)


@st.composite
def framings(draw, rng, window_dtypes):
    """The keywords that both directions share, and a list of the window, if there is one."""
    n_fft = draw(st.integers(2, 9) | st.sampled_from([16, 17]))
    width = draw(st.just(n_fft) | st.integers(1, n_fft))
    options = {
        "n_fft": n_fft,
        "hop_length": draw(st.integers(1, width) | st.sampled_from([None, n_fft + 2])),
        "win_length": None if width == n_fft else width,
        "center": draw(st.booleans()),
        "normalized": draw(st.booleans()),
    }
    dtype = draw(st.sampled_from([*window_dtypes, None]))
    return options, [window_for(rng, width, dtype)] if dtype else []


def assert_as_in_torch(name, inputs, options):
    """Of the result and every gradient, or else of the refusal."""

    def by(module):
        return lambda x, window=None: getattr(module, name)(x, window=window, **options)

    inputs = [x.requires_grad_() for x in inputs]
    wide = [x.detach().to(torch.promote_types(x.dtype, torch.float64)) for x in inputs]
    try:
        dtype = by(torch)(*inputs).dtype
    except RuntimeError:
        with pytest.raises(RuntimeError):
            by(dlfft.torch)(*inputs)
        return
    actual, expected = by(dlfft.torch)(*inputs), by(torch)(*(x.requires_grad_() for x in wide))
    assert actual.dtype == dtype
    floor = float(wide[0].detach().norm()) / options["n_fft"]
    assert_close(actual.detach(), expected.numpy(force=True), floor)
    assert_close(in_torch(by(dlfft.torch), *wide).detach(), expected.numpy(force=True), floor)
    incoming = actual.detach()
    ours = torch.autograd.grad(actual, inputs, incoming)
    theirs = torch.autograd.grad(expected, wide, incoming.to(expected.dtype))
    # A window's gradient is a sum of terms that may cancel.
    floors = 0, float(incoming.norm()) ** 2
    for gradient, wanted, floor in zip(ours, theirs, floors, strict=False):
        assert_close(gradient.numpy(force=True), wanted.numpy(force=True), floor)


@pytest.mark.parametrize("is_complex", [False, True])
@settings(max_examples=50)
@given(data=st.data(), seed=SEEDS)
def test_any_stft_is_torchs(is_complex, data, seed):
    rng = np.random.default_rng(seed)
    options, windows = data.draw(framings(rng, ["f4", "f8"] + ["c8"] * is_complex))
    options["pad_mode"] = data.draw(st.sampled_from(PAD_MODES))
    options["onesided"] = data.draw(st.sampled_from([None, False, not is_complex]))
    options["return_complex"] = data.draw(st.sampled_from([True, False, is_complex and None]))
    shape = [*data.draw(st.sampled_from([[], [1], [3]])), data.draw(st.integers(8, 40))]
    dtype = data.draw(st.sampled_from(["c8", "c16", "f8"] if is_complex else ["f4", "f8"]))
    assert_as_in_torch("stft", [torch.tensor(noise(rng, shape, dtype)), *windows], options)


@pytest.mark.parametrize("is_complex", [False, True])
@settings(max_examples=50)
@given(data=st.data(), seed=SEEDS)
def test_any_istft_is_torchs(is_complex, data, seed):
    rng = np.random.default_rng(seed)
    options, windows = data.draw(framings(rng, ["f4", "f8"] + ["c8"] * is_complex))
    onesided = not is_complex and data.draw(st.booleans())
    options["onesided"] = data.draw(st.sampled_from([None, onesided]))
    options["length"] = data.draw(st.none() | st.integers(1, 30))
    options["return_complex"] = is_complex
    bins = options["n_fft"] // 2 + 1 if onesided else options["n_fft"]
    shape = [*data.draw(st.sampled_from([[], [1], [3]])), bins, data.draw(st.integers(1, 12))]
    z = torch.tensor(noise(rng, shape, data.draw(st.sampled_from(["c8", "c16"]))))
    assert_as_in_torch("istft", [z, *windows], options)


@pytest.mark.parametrize("n_fft", [400, 511])
@pytest.mark.parametrize("pad_mode", PAD_MODES)
def test_sound_goes_there_and_back(rng, pad_mode, n_fft):
    x = torch.tensor(noise(rng, (2, 30011), "f4"))
    options = {"n_fft": n_fft, "hop_length": 160, "window": torch.hann_window(n_fft)}
    spectra = dlfft.torch.stft(x, pad_mode=pad_mode, return_complex=True, **options)
    expected = torch.stft(x.double(), pad_mode=pad_mode, return_complex=True, **options)
    assert_close(spectra, expected)
    assert spectra.stride() == expected.stride()
    assert_close(dlfft.torch.istft(spectra, length=x.shape[1], **options), x.double())


@pytest.mark.recent
def test_both_have_torchs_parameters_and_can_align_to_the_window(rng):
    ours, theirs = (inspect.signature(m.stft).parameters.values() for m in (dlfft.torch, torch))
    assert [(p.name, p.default) for p in ours] == [(p.name, p.default) for p in theirs]
    bare = inspect.signature(dlfft.torch.istft).parameters.values()
    assert str(inspect.Signature([p.replace(annotation=p.empty) for p in bare])) in " ".join(
        torch.istft.__doc__.split()
    )
    x = torch.tensor(noise(rng, (2, 30), "f8"))
    for width, mode in itertools.product((4, 8), PAD_MODES):
        options = {"n_fft": 8, "win_length": width, "center": False, "pad_mode": mode}
        assert_as_in_torch("stft", [x], options | {"align_to_window": True, "return_complex": True})


@pytest.mark.parametrize("dtype", ["f8", "c16"])
@pytest.mark.parametrize(("n_fft", "hop"), [(4, 2), (5, 3)])
def test_gradcheck_and_gradgradcheck(rng, n_fft, hop, dtype):
    is_complex = dtype == "c16"
    x, window = torch.tensor(noise(rng, (2, 11), dtype)), window_for(rng, n_fft, dtype)
    z = torch.tensor(noise(rng, (2, n_fft if is_complex else n_fft // 2 + 1, 4), "c16"))

    def stft(x, window):
        return dlfft.torch.stft(x, n_fft, hop, window=window, return_complex=True)

    def istft(z, window):
        return dlfft.torch.istft(z, n_fft, hop, window=window, return_complex=is_complex)

    assert_derivatives(stft, x, window)
    assert_derivatives(istft, z, window)


@pytest.mark.parametrize("in_dims", [(0, None), (None, 0), (0, 0)])
def test_vmap_over_signals_windows_or_both(rng, in_dims):
    inputs = torch.tensor(noise(rng, (3, 2, 20), "f8")), window_for(rng, (3, 6), "f8")

    def gate(x, window, module=dlfft.torch):
        spectra = module.stft(x, 6, 2, window=window, return_complex=True)
        return module.istft(spectra**2, 6, 2, window=window)

    def chosen(index):
        return [x[0 if dim is None else index] for x, dim in zip(inputs, in_dims, strict=True)]

    expected = torch.stack([gate(*chosen(i), torch) for i in range(3)])
    assert_agree(torch.vmap(gate, in_dims)(*chosen(slice(None))), expected)


def test_a_gap_between_windows_is_refused_when_compiled_too():
    torch.compiler.reset()
    z, window = torch.ones(5, 4, dtype=torch.complex64), torch.hann_window(8)
    compiled = torch.compile(dlfft.torch.istft, fullgraph=True, backend="aot_eager")
    for istft in dlfft.torch.istft, compiled:
        with pytest.raises(RuntimeError, match="cannot be inverted"):
            istft(z, 8, 8, window=window)


def test_half_precision_an_empty_batch_and_another_device():
    def there_and_back(x):
        return dlfft.torch.istft(dlfft.torch.stft(x, 12, return_complex=True), 12)

    x = torch.arange(33.0)
    assert runs_on_dlfft(there_and_back, x)
    assert torch.equal(there_and_back(x.bfloat16()), there_and_back(x))
    assert there_and_back(x.expand(0, 33)).shape == (0, 33)
    assert there_and_back(x.to("meta")).shape == (33,)


def test_a_length_past_the_last_frame_warns():
    with pytest.warns(UserWarning, match="zeros follow"):
        dlfft.torch.istft(torch.ones(3, 2, dtype=torch.complex64), 4, length=9)


BAD_CALLS = {
    "fewer than n_fft": lambda m, x, z: m.stft(x, 32, center=False, return_complex=True),
    "hop_length=0": lambda m, x, z: m.stft(x, 2, return_complex=True),
    "no longer than n_fft": lambda m, x, z: m.stft(x, 4, 1, 5, return_complex=True),
    "window's shape": lambda m, x, z: m.stft(x, 8, window=x[:7], return_complex=True),
    "needs return_complex, which": lambda m, x, z: m.stft(x, 8),
    "cannot be onesided": lambda m, x, z: m.stft(x * 1j, 8, onesided=True),
    "not torch.int64": lambda m, x, z: m.stft(x.long(), 8, center=False, return_complex=True),
    "3 dimensions": lambda m, x, z: m.stft(x[None, None], 8, return_complex=True),
    "needs a complex input": lambda m, x, z: m.istft(z.real, 8),
    "frames of 4 bins": lambda m, x, z: m.istft(z, 6),
    "not 0 of": lambda m, x, z: m.istft(z[:, :0], 8),
    "leaves gaps": lambda m, x, z: m.istft(z, 8, 9),
    "cannot give a complex": lambda m, x, z: m.istft(z, 8, return_complex=True),
    "a complex window": lambda m, x, z: m.istft(z, 8, window=x[:8] * 1j),
    "would have 0 samples": lambda m, x, z: m.istft(z[:, :1], 8),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_a_bad_call_raises_what_torch_raises_and_names_the_cause(cause):
    inputs = torch.ones(20), torch.ones(5, 4, dtype=torch.complex64)
    with pytest.raises((RuntimeError, TypeError)) as expected:
        BAD_CALLS[cause](torch, *inputs)
    with pytest.raises(expected.type, match=cause):
        BAD_CALLS[cause](dlfft.torch, *inputs)
