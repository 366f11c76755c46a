"""dlfft.torch under torch.fft.

PyTorch's functions are built in, and have no code to replace. So the module gets other functions,
and a name that was imported from it earlier stays PyTorch's.
"""

import contextlib
import math
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.overrides import has_torch_function_unary

from . import _rules
from . import torch as dlfft_torch
from .torch._arguments import Integers, read_1d, read_nd

# On an AMD EPYC, dlfft.torch is slower than MKL's best kernels on fewer values than these, in lines
# and in planes or volumes. It is also slower on many contiguous lines up to that length.
_FEWEST_IN_LINES, _FEWEST_IN_PLANES = 2**21, 2**19
_SHORT_ROW = 64

_KINDS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
# PyTorch refuses half precision on the CPU, or converts it under autocast.
_DTYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)

_is_on = False


class _Thread(threading.local):
    is_in_dlfft = False  # which hands to torch.fft what it cannot do


_thread = _Thread()


def _is_for_dlfft(x: object) -> bool:
    # A graph may outlive the switch, or leave Python. A subclass or a mode expects PyTorch's call.
    if torch.compiler.is_compiling() or not isinstance(x, Tensor) or has_torch_function_unary(x):
        return False
    if x.is_nested or x.numel() < _FEWEST_IN_PLANES or not _is_on or _thread.is_in_dlfft:
        return False
    return x.dtype in _DTYPES and x.is_cpu and type(x) in (Tensor, torch.nn.Parameter)


_Request: TypeAlias = tuple[Tensor, _rules.Lengths, list[int]]


def _read_1d(input: Tensor, n: int | None = None, dim: int = -1, *_: Any, **__: Any) -> _Request:
    return input, *read_1d(input, n, dim)


def _read_2d(
    input: Tensor, s: Integers = None, dim: Integers = (-2, -1), *_: Any, **__: Any
) -> _Request:
    return input, *read_nd(input, s, dim)


def _read_nd(
    input: Tensor, s: Integers = None, dim: Integers = None, *_: Any, **__: Any
) -> _Request:
    return input, *read_nd(input, s, dim)


_READERS: dict[str, Callable[..., _Request]] = {"": _read_1d, "2": _read_2d, "n": _read_nd}


def _is_faster(kind: str, x: Tensor, lengths: _rules.Lengths, dims: list[int]) -> bool:
    signal = _rules.signal_lengths(_rules.TORCH, _rules.KINDS[kind], x.shape, lengths, dims)
    spanned = {dim: n for dim, n in zip(dims, signal, strict=True) if n > 1}
    values = math.prod(min(n, spanned.get(dim, n)) for dim, n in enumerate(x.shape))
    if len(spanned) > 1:
        return values >= _FEWEST_IN_PLANES
    has_work = any(n > _SHORT_ROW or x.stride(dim) != 1 for dim, n in spanned.items())
    return has_work and values >= _FEWEST_IN_LINES


def _in_front(kind: str, rank: str) -> Callable[..., Tensor]:
    name, read = kind + rank, _READERS[rank]
    own: Callable[..., Tensor] = _OWN[name]
    ours: Callable[..., Tensor] = getattr(dlfft_torch, name)

    def function(*arguments: Any, **keywords: Any) -> Tensor:
        x = arguments[0] if arguments else keywords.get("input")
        if keywords.get("out") is None and _is_for_dlfft(x):  # `out` would cost a copy
            try:
                _thread.is_in_dlfft = True
                if _is_faster(kind, *read(*arguments, **keywords)):
                    return ours(*arguments, **keywords)
            except (TypeError, ValueError, IndexError, RuntimeError):
                pass  # PyTorch has its own error
            finally:
                _thread.is_in_dlfft = False
        return own(*arguments, **keywords)

    function.__module__ = "torch.fft"
    function.__name__ = function.__qualname__ = name
    function.__doc__ = own.__doc__
    # TorchScript knows PyTorch's functions by identity. PyTorch is removing it piece by piece.
    with contextlib.suppress(AttributeError):
        torch.jit._builtins._register_builtin(function, f"aten::fft_{name}")
    return function


_OWN = {kind + rank: getattr(torch.fft, kind + rank) for kind in _KINDS for rank in _READERS}
_IN_FRONT = {kind + rank: _in_front(kind, rank) for kind in _KINDS for rank in _READERS}


def turn(on: bool) -> None:
    """A function that somebody else has put there since stays."""
    global _is_on
    _is_on = on
    old, new = (_OWN, _IN_FRONT) if on else (_IN_FRONT, _OWN)
    for name in _OWN:
        if getattr(torch.fft, name) is old[name]:
            setattr(torch.fft, name, new[name])
