"""Frames, overlap-add, zoom and resampling, and the short-time transform over them."""

import pickle
from fractions import Fraction

import dlfft
import numpy as np
import pytest
import scipy.signal
from dlfft import Chain
from numpy.lib.stride_tricks import sliding_window_view
from support import assert_close, noise, peak_bytes, widen

RNG = np.random.default_rng


@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("n", [1, 2, 3, 8, 9, 30])
@pytest.mark.recent  # SciPy 1.11 drops half of the Nyquist bin when it takes complex values to two
def test_resample_matches_scipy_for_every_parity(n, dtype):
    x = noise(RNG(n), (n, 5), dtype)
    for m in (1, 2, 3, 4, 7, 8, 9, 10, 31, 64):
        actual = Chain(0).resample(m)(x)
        assert actual.dtype == x.dtype
        assert_close(actual, scipy.signal.resample(widen(x), m), floor=(5 * m) ** 0.5)


@pytest.mark.parametrize("dtype", "fD")
def test_resample_takes_each_axis_in_turn(dtype):
    x = noise(RNG(0), (2, 12, 20), dtype)
    expected = scipy.signal.resample(scipy.signal.resample(widen(x), 18, axis=1), 6, axis=2)
    assert_close(Chain().resample((18, 6))(x), expected)


def waves(n, m, start, step):
    turns = [[j * (Fraction(start) + k * Fraction(step)) for j in range(n)] for k in range(m)]
    return np.exp(-2j * np.pi * np.array([[float(t - round(t)) for t in row] for row in turns]))


@pytest.mark.parametrize("dtype", "fdFD")
def test_zoom_matches_direct_sums(dtype):
    x = noise(RNG(0), (3, 20, 33), dtype)
    chain = pickle.loads(pickle.dumps(Chain().zoom((41, 8), (0.3, -7.1), 0.013)))
    assert_close(chain(x), waves(20, 41, 0.3, 0.013) @ x @ waves(33, 8, -7.1, 0.013).T)


def test_overlap_add_is_the_adjoint_of_frames():
    x, y = noise(RNG(0), (2, 103), "d"), noise(RNG(1), (2, 31, 13), "d")
    frames = Chain(-1).frames(13, 3)(x)
    assert np.array_equal(frames, sliding_window_view(x, 13, -1)[:, ::3])
    assert np.vdot(frames, y) == pytest.approx(np.vdot(x, Chain(-1).overlap_add(3)(y)), 1e-12)


@pytest.mark.parametrize(("n_fft", "hop"), [(256, None), (255, 100), (64, 32)])
@pytest.mark.parametrize("dtype", "fDh")
def test_istft_undoes_stft(n_fft, hop, dtype):
    x = noise(RNG(0), (2, 100_003), dtype)
    z = dlfft.stft(x, n_fft, hop)
    back = dlfft.istft(z, n_fft, hop, length=x.shape[-1], workers=1)
    assert_close(back, widen(x))
    assert np.array_equal(back, dlfft.istft(z, n_fft, hop, length=x.shape[-1], workers=3))


def test_stft_and_istft_copy_no_long_signal():
    x = np.zeros(1 << 21, "f")
    z = dlfft.stft(x, 512)
    assert peak_bytes(lambda: dlfft.stft(x, 512)) < z.nbytes + x.nbytes / 8
    assert peak_bytes(lambda: dlfft.istft(z, 512)) < x.nbytes + x.nbytes / 8


Z = np.ones((9, 5), "F")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dlfft.stft(np.ones(9), 16, center=False), "9 samples is shorter than a frame"),
        (lambda: dlfft.stft(np.ones(8), 16), 'too short for "reflect" to add 8'),
        (lambda: dlfft.stft(np.ones(99), 16, pad_mode="edge"), 'pad_mode must be "reflect"'),
        (lambda: dlfft.stft(np.ones(99), 16, 0), "at least 1, not 16 and 0"),
        (lambda: dlfft.stft(np.ones(99), 16, window=np.ones(17)), "needs 1 to 16 weights"),
        (lambda: dlfft.stft(1.0, 16), "too few axes for a signal"),
        (lambda: dlfft.istft(Z, 16, 16), "cannot be inverted with a hop of 16.* sample 8"),
        (lambda: dlfft.istft(Z, 16, center=False), "cannot be inverted.* sample 0"),
        (lambda: dlfft.istft(Z, 16, 17, window=np.ones(16)), "leave gaps"),
        (lambda: dlfft.istft(Z, 16, window=np.zeros(16)), "all zeros"),
        (lambda: dlfft.istft(Z.T, 16), "has 5 bins, and needs 9 or 16"),
        (lambda: dlfft.istft(Z, 16, window=np.ones(16, "D")), "needs all 16 bins"),
        (lambda: dlfft.istft(Z[:, :0], 16), "has no frames"),
        (lambda: dlfft.istft(Z, 16, length=0), "would have 0 samples"),
        (lambda: Chain(-1).frames(6, 2)(Z), r"shorter than a frame of 6, in step 1"),
        (lambda: Chain().frames(2, 2)(Z), "one axis, and the chain has 2"),
        (lambda: Chain().zoom((4, 4), (1, 2, 3), 1), r"start has shape \(3,\)"),
        (lambda: Chain(0).zoom(4, 0, np.inf)(Z), "step must be finite"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
