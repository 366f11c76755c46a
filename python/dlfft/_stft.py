"""The short-time Fourier transform and its inverse, as chains of frames.

Both keep the ends of a signal apart from its middle, which therefore needs no padded copy and no
sweep to divide by the window's envelope.
"""

import functools
import operator
from itertools import pairwise
from typing import Literal, TypeAlias, get_args

import numpy as np

from ._arrays import DOUBLE, Array, Precision, allocate
from ._chain import Chain
from ._chain_inputs import as_operand, as_source
from ._interop import BFLOAT16, Tensor, like
from ._options import code_of

PadMode: TypeAlias = Literal["reflect", "constant", "replicate", "circular"]

# Up to this many samples, padding a copy costs less than two more calls for the ends.
_FEW_SAMPLES = 1 << 16

# An envelope that is this small beside the window's largest square counts as zero.
_LEAST_ENVELOPE = 1e-11


def stft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    *,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: PadMode = "reflect",
    workers: int | None = None,
) -> Tensor:
    """The spectra of windowed frames along the last axis, as (..., bins, frames), like torch.stft.

    Frames start `hop_length` apart, or n_fft // 4. The window is a periodic Hann unless given, and
    a shorter one is centred in the frame. With `center`, the signal is first extended by
    n_fft // 2 at both ends, as `pad_mode` says. Reals give n_fft // 2 + 1 bins, and a complex
    signal or window gives n_fft. Each frame's bins are contiguous. Dtypes are as for a `Chain`.
    """
    n_fft, hop = _framing(n_fft, hop_length)
    code_of("pad_mode", pad_mode, get_args(PadMode))
    signal, precision = _as_input(x, "a signal", 1)
    n, pad = signal.shape[-1], n_fft // 2 if center else 0
    if n == 0 or n + 2 * pad < n_fft:
        raise ValueError(f"a signal of {n} samples is shorter than a frame of {n_fft}")
    if pad > {"reflect": n - 1, "circular": n}.get(pad_mode, pad):
        raise ValueError(f'a signal of {n} samples is too short for "{pad_mode}" to add {pad}')

    weights = _as_window(window, n_fft, precision)
    is_real = "c" not in (signal.dtype.kind, weights.dtype.kind)
    count = (n + 2 * pad - n_fft) // hop + 1
    bins = n_fft // 2 + 1 if is_real else n_fft
    spectra = allocate((*signal.shape[:-1], count, bins), precision.complex, weights)
    cuts = [0, count]
    first_inside, end_inside = -(-pad // hop), (n + pad - n_fft) // hop + 1
    if signal.size > _FEW_SAMPLES and first_inside < end_inside:
        cuts = sorted({0, first_inside, end_inside, count})
    chain = _analysis(n_fft, hop, is_real)
    for first, end in pairwise(cuts):
        samples = _extended(signal, first * hop - pad, (end - 1) * hop - pad + n_fft, pad_mode)
        chain(samples, spectra[..., first:end, :], workers, window=weights)
    return like(x, spectra.swapaxes(-1, -2))


def istft(
    z: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    *,
    window: Tensor | None = None,
    center: bool = True,
    length: int | None = None,
    workers: int | None = None,
) -> Tensor:
    """The signal whose `stft` with the same arguments is nearest to z, like torch.istft.

    n_fft // 2 + 1 bins give reals, and n_fft bins a complex signal. `length` crops the result, or
    pads it with zeros. It is a ValueError if the window and hop leave some sample with no weight.
    """
    n_fft, hop = _framing(n_fft, hop_length)
    spectra, precision = _as_input(z, "a spectrogram", 2)
    bins, count = spectra.shape[-2:]
    half = n_fft // 2 + 1
    if bins not in (half, n_fft):
        raise ValueError(f"shape {spectra.shape} has {bins} bins, and needs {half} or {n_fft}")
    weights = _as_window(window, n_fft, DOUBLE)
    is_real = bins == half and weights.dtype.kind != "c"
    if not is_real and bins != n_fft:
        raise ValueError(f"a complex window needs all {n_fft} bins, not {bins}")
    if count == 0:
        raise ValueError(f"shape {spectra.shape} has no frames")
    pad = n_fft // 2 if center else 0
    covered = (count - 1) * hop + n_fft
    length = covered - 2 * pad if length is None else operator.index(length)
    if length < 1:
        raise ValueError(f"the signal would have {length} samples")

    weights, corrections = _synthesis_weights(weights, hop, count, pad, min(pad + length, covered))
    chain = _synthesis(n_fft, hop, is_real, pad, length)
    dtype = precision.real if is_real else precision.complex
    signal = allocate((*spectra.shape[:-2], length), dtype, weights)
    chain(spectra.swapaxes(-1, -2), signal, workers, window=weights)
    for start, factors in corrections:
        signal[..., start - pad : start - pad + len(factors)] *= factors
    return like(z, signal)


@functools.lru_cache(64)
def _analysis(n_fft: int, hop: int, is_real: bool) -> Chain:
    windowed = Chain(-1).frames(n_fft, hop).multiply("window")
    return windowed.rfft() if is_real else windowed.fft()


@functools.lru_cache(64)
def _synthesis(n_fft: int, hop: int, is_real: bool, pad: int, length: int) -> Chain:
    frames = Chain(-1).irfft(n_fft) if is_real else Chain(-1).ifft()
    padded = frames.multiply("window").overlap_add(hop).resize(length + 2 * pad)
    return padded.resize(length, "center")


@functools.lru_cache(64)
def _overlap_add(hop: int) -> Chain:
    return Chain(-1).overlap_add(hop)


def _framing(n_fft: int, hop_length: int | None) -> tuple[int, int]:
    n_fft = operator.index(n_fft)
    hop = max(n_fft // 4, 1) if hop_length is None else operator.index(hop_length)
    if n_fft < 1 or hop < 1:
        raise ValueError(f"n_fft and hop_length must be at least 1, not {n_fft} and {hop}")
    return n_fft, hop


def _as_input(x: Tensor, what: str, least_rank: int) -> tuple[Array, Precision]:
    array, is_bfloat16, precision = as_source(x)
    if array.ndim < least_rank:
        raise ValueError(f"shape {array.shape} has too few axes for {what}")
    return array.view(BFLOAT16) if is_bfloat16 else array, precision


def _as_window(window: Tensor | None, n_fft: int, precision: Precision) -> Array:
    if window is None:
        return _hann(n_fft, precision)
    if isinstance(window, str) or callable(window):
        raise TypeError(f"the window is an array of weights, not {window!r}")
    weights = as_operand("window", window, precision)
    if weights.ndim != 1 or not 0 < len(weights) <= n_fft:
        raise ValueError(f"the window has shape {weights.shape}, and needs 1 to {n_fft} weights")
    missing = n_fft - len(weights)
    return np.pad(weights, (missing // 2, missing - missing // 2)) if missing else weights


@functools.lru_cache(8)
def _hann(n: int, precision: Precision) -> Array:
    weights = np.sin(np.pi / n * np.arange(n)) ** 2 if n > 1 else np.ones(1)
    return weights.astype(precision.real)


def _extended(signal: Array, start: int, end: int, mode: PadMode) -> Array:
    """The samples from start up to end, which are a view if the signal has them all."""
    n = signal.shape[-1]
    inside = signal[..., max(start, 0) : max(end, 0)]
    if start >= 0 and end <= n:
        return inside

    def outside(places: Array) -> Array:
        if mode == "constant":
            return np.zeros((*signal.shape[:-1], len(places)), signal.dtype)
        if mode == "reflect":
            return signal[..., n - 1 - abs(n - 1 - abs(places))]
        return signal[..., places % n if mode == "circular" else places.clip(0, n - 1)]

    before, after = np.arange(start, min(end, 0)), np.arange(max(start, n), end)
    return np.concatenate([outside(before), inside, outside(after)], axis=-1)


def _synthesis_weights(
    window: Array, hop: int, count: int, start: int, end: int
) -> tuple[Array, list[tuple[int, Array]]]:
    """The window over its envelope, and the factors that the samples near each end still need.

    The envelope is the overlap-add of the window's squares. It repeats with each hop, but for the
    two ends, where frames are missing. Samples count from the start of the first frame, and only
    those from start up to end matter. Each list of factors comes after its first sample's number.
    """
    n_fft = len(window)
    largest = abs(window).max()
    if not 0 < largest < np.inf:
        raise ValueError("a window that is all zeros, or is not finite, cannot be inverted")
    if hop > n_fft and end > n_fft:
        raise ValueError(
            f"frames of {n_fft} with a hop of {hop} leave gaps, and cannot be inverted"
        )
    hop = min(hop, n_fft)
    squares = (window / largest) ** 2
    overlaps = -(-n_fft // hop)
    few = min(count, overlaps)  # frames, whose envelope has the same two ends
    envelope = _overlap_add(hop)(np.broadcast_to(squares, (few, n_fft)), workers=1)
    period = np.concatenate([squares, np.zeros(-n_fft % hop)]).reshape(overlaps, hop).sum(axis=0)

    middle_start = n_fft - hop
    middle_end = max(count * hop, middle_start)
    head = np.arange(start, min(middle_start, end))
    middle = np.arange(max(start, middle_start), min(middle_end, end, start + middle_start + hop))
    tail = np.arange(max(start, middle_end), end)
    ends = (head, envelope[head]), (tail, envelope[tail - (count - few) * hop])
    for samples, values in (ends[0], (middle, period[middle % hop]), ends[1]):
        if len(lost := samples[abs(values) < _LEAST_ENVELOPE]):
            raise ValueError(
                f"this window cannot be inverted with a hop of {hop}: "
                f"no frame gives any weight to sample {lost[0] - start}"
            )
    period[abs(period) < _LEAST_ENVELOPE] = 1
    weights = window / largest / largest / period[np.arange(n_fft) % hop]
    return weights, [(at[0], period[at % hop] / values) for at, values in ends if len(at)]
