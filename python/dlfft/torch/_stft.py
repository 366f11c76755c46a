"""torch.stft and torch.istft, reduced to the operator by steps that PyTorch can differentiate."""

import warnings
from collections.abc import Sequence

import torch
from torch import Tensor

from ._arguments import ComplexInputError, as_inexact
from ._operator import solve
from ._problem import Problem

# Where the windows' squares add up to less, torch.istft refuses to divide by them.
_LEAST_ENVELOPE = 1e-11


def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    """The short-time Fourier transform.

    As torch.stft. So the window is rectangular unless it is given, where dlfft.stft's is Hann's.
    """
    x, hop, weights = _read(input, 1, n_fft, hop_length, win_length, window)
    if not (input.is_floating_point() or input.is_complex()):
        raise RuntimeError(f"stft needs floating-point or complex values, not {input.dtype}")
    if return_complex is None and not x.is_complex():
        raise RuntimeError("stft of real input needs return_complex, which had best be True")
    if onesided and x.is_complex():
        raise RuntimeError("the result cannot be onesided if the input or the window is complex")
    if center and align_to_window is not None:
        raise RuntimeError("align_to_window is only for center=False")

    if center:
        x = _padded(x, n_fft // 2, pad_mode)
    if x.shape[-1] < n_fft:
        raise RuntimeError(f"the signal has {x.shape[-1]} samples, fewer than n_fft={n_fft}")
    if align_to_window:
        x = _padded(x, (n_fft - weights.shape[0]) // 2, pad_mode)
    if onesided is not None and not onesided:
        x, weights = x.to(_complex(x.dtype)), weights.to(_complex(x.dtype))

    kind = "framed fft" if x.is_complex() else "framed rfft"
    spectra = _run(kind, x, x.shape, _centred(weights, n_fft), hop, normalized).transpose(-2, -1)
    return spectra if return_complex or return_complex is None else torch.view_as_real(spectra)


def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """The inverse of `stft`, in the sense of least squares.

    As torch.istft.
    """
    z, hop, weights = _read(input, 2, n_fft, hop_length, win_length, window)
    if not input.is_complex():
        raise ComplexInputError(f"istft needs a complex input, not {input.dtype}")
    bins, count = z.shape[-2:]
    if onesided is None:
        onesided = bins != n_fft
    expected_bins = n_fft // 2 + 1 if onesided else n_fft
    if bins != expected_bins or count == 0:
        raise RuntimeError(f"istft needs frames of {expected_bins} bins, not {count} of {bins}")
    if hop > weights.shape[0]:
        raise RuntimeError(f"hop_length={hop} leaves gaps between windows of {weights.shape[0]}")
    if return_complex and onesided:
        raise RuntimeError("a onesided input cannot give a complex result")
    if not return_complex:
        if window is not None and window.is_complex():
            raise RuntimeError("a complex window needs return_complex=True")
        z, weights = z.narrow(-2, 0, n_fft // 2 + 1), weights.real

    kind = "framed ifft" if return_complex else "framed irfft"
    weights = _centred(weights, n_fft)
    signal_shape = [*z.shape[:-2], (count - 1) * hop + n_fft]
    sums = _run(kind, z.transpose(-2, -1), signal_shape, weights, hop, normalized)
    start = n_fft // 2 if center else 0
    wanted = sums.shape[-1] - 2 * start if length is None else length
    if wanted < 1:
        raise RuntimeError(f"the signal would have {wanted} samples")
    kept = min(wanted, sums.shape[-1] - start)
    envelope = _overlapped(weights * weights, hop, count).narrow(0, start, kept)
    # Unlike a branch on the values, this can be compiled, and mapped over windows.
    has_gap = (envelope.detach().abs() < _LEAST_ENVELOPE)._is_any_true()
    torch._assert_async(~has_gap, "the window and hop_length cannot be inverted: they leave a gap")
    signal = sums.narrow(-1, start, kept) / envelope
    if kept == wanted:
        return signal
    if not torch.compiler.is_compiling():  # which cannot trace a warning
        warnings.warn(f"the frames end before length={length}, so zeros follow", stacklevel=2)
    return torch.constant_pad_nd(signal, (0, wanted - kept))


def _read(
    input: Tensor,
    item_rank: int,
    n_fft: int,
    hop_length: int | None,
    win_length: int | None,
    window: Tensor | None,
) -> tuple[Tensor, int, Tensor]:
    """The input, the hop and the window. Both tensors have the one dtype that holds them."""
    hop = n_fft // 4 if hop_length is None else hop_length
    width = n_fft if win_length is None else win_length
    if n_fft < 1 or hop < 1 or not 0 < width <= n_fft:
        given = f"n_fft={n_fft}, hop_length={hop} and win_length={width}"
        raise RuntimeError(f"{given} must be positive, and the window no longer than n_fft")
    if window is None:
        (x,) = as_inexact(input)
        weights = x.new_ones(width)
    else:
        x, weights = as_inexact(input, window)
    if x.ndim not in (item_rank, item_rank + 1):
        raise RuntimeError(f"the input has {x.ndim} dimensions, not {item_rank} or {item_rank + 1}")
    if weights.ndim != 1 or weights.shape[0] != width:
        raise RuntimeError(f"the window's shape is {tuple(weights.shape)}, and win_length {width}")
    return x, hop, weights


def _run(
    kind: str, x: Tensor, signal_shape: Sequence[int], window: Tensor, hop: int, ortho: bool
) -> Tensor:
    norm = "ortho" if ortho else "backward"
    dim = len(signal_shape) - 1
    problem = Problem(kind, [dim], window.shape[0], norm, hop=hop, lengths=[signal_shape[dim]])
    return solve(problem, x, window if dim == 0 else window[None])


def _complex(dtype: torch.dtype) -> torch.dtype:
    return torch.promote_types(dtype, torch.complex64)


def _padded(x: Tensor, margin: int, mode: str) -> Tensor:
    # Most modes take only a tensor with channels.
    return torch.nn.functional.pad(x.unsqueeze(-2), (margin, margin), mode).squeeze(-2)


def _centred(window: Tensor, n_fft: int) -> Tensor:
    spare = n_fft - window.shape[0]
    return torch.constant_pad_nd(window, (spare // 2, spare - spare // 2))


def _overlapped(frame: Tensor, hop: int, count: int) -> Tensor:
    """The sum of `count` copies of a frame, each a hop after the last, in rows of one hop.

    A frame spans a few rows. Once that many copies overlap, each further one only repeats a row.
    """
    spanned = (frame.shape[0] + hop - 1) // hop
    pieces = torch.constant_pad_nd(frame, (0, spanned * hop - frame.shape[0])).view(spanned, hop)
    distinct = min(count, spanned)
    rows = torch.arange(count + spanned - 1, device=frame.device)
    # For each row and piece, the copy that would put that piece in that row.
    copies = rows[: distinct + spanned - 1, None] - rows[:spanned]
    sums = (((copies >= 0) & (copies < distinct)).unsqueeze(-1) * pieces).sum(1)
    repeats = (rows - (spanned - 1)).clamp(0, count - distinct)
    return sums.index_select(0, rows - repeats).flatten()
