"""dlfft.stft and istft give what torch.stft and torch.istft do."""

import dlfft
import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from support import SEEDS, assert_close, noise, widen

PAD_MODES = ["reflect", "constant", "replicate", "circular"]


def in_torch(function, x, n_fft, hop, window, **options):
    window = torch.hann_window(n_fft, dtype=torch.float64) if window is None else widen(window)
    x, window = torch.as_tensor(widen(x)), torch.as_tensor(window)
    return function(x, n_fft, hop, len(window), window, **options).numpy()


@given(
    SEEDS,
    st.integers(1, 40),
    st.integers(1, 50),
    st.integers(1, 120),
    st.sampled_from([None, *PAD_MODES]),
    st.sampled_from("fdFD"),
    st.sampled_from([None, "d", "D"]),
)
def test_stft(seed, n_fft, hop, n, pad_mode, dtype, window_dtype):
    assume(n > n_fft // 2 if pad_mode else n >= n_fft)
    rng = np.random.default_rng(seed)
    x = noise(rng, [(n,), (3, n)][seed % 2], dtype)
    window = window_dtype and noise(rng, rng.integers(1, n_fft + 1), window_dtype)
    options = {"center": pad_mode is not None, "pad_mode": pad_mode or "reflect"}
    actual = dlfft.stft(x, n_fft, hop, window=window, **options)
    assert actual.dtype == np.result_type(dtype, "F")
    expected = in_torch(torch.stft, x, n_fft, hop, window, return_complex=True, **options)
    assert_close(actual, expected, floor=np.abs(x).max() * expected.size**0.5)


@pytest.mark.parametrize("pad_mode", PAD_MODES)
@pytest.mark.parametrize(("n_fft", "hop"), [(64, 16), (45, 7), (30, 41)])
def test_stft_of_a_long_signal_pads_its_ends_apart(pad_mode, n_fft, hop):
    x = noise(np.random.default_rng(0), (40001, 2), "d").T
    expected = in_torch(torch.stft, x, n_fft, hop, None, return_complex=True, pad_mode=pad_mode)
    assert_close(dlfft.stft(x, n_fft, hop, pad_mode=pad_mode), expected)


@pytest.mark.filterwarnings("ignore:The length of signal is shorter")
@given(SEEDS, st.integers(3, 40), st.integers(2, 30), st.booleans(), st.booleans(), st.data())
def test_istft(seed, n_fft, count, center, is_real, data):
    rng = np.random.default_rng(seed)
    hop = data.draw(st.integers(1, n_fft))
    length = data.draw(st.none() | st.integers(1, count * hop + 2 * n_fft))
    window = rng.uniform(0.7, 1, n_fft)
    z = noise(rng, (2, n_fft // 2 + 1 if is_real else n_fft, count), "FD"[seed % 2])
    options = {"center": center, "length": length}
    actual = dlfft.istft(z, n_fft, hop, window=window, **options)
    assert actual.flags.c_contiguous
    expected = in_torch(torch.istft, z, n_fft, hop, window, return_complex=not is_real, **options)
    assert_close(actual, expected, floor=(expected.size / n_fft) ** 0.5)


def test_a_tensor_gives_a_tensor():
    x = torch.randn(2, 500, generator=torch.Generator().manual_seed(0)).bfloat16()
    z = dlfft.stft(x, 64, window=torch.hann_window(64), pad_mode="constant")
    assert z.dtype == torch.complex64
    assert_close(dlfft.istft(z, 64, length=500).numpy(), x.double().numpy())
