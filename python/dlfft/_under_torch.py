"""dlfft.torch under torch.fft.

PyTorch's functions are built in, and have no code to replace. So the module gets other functions,
and a name that was imported from it earlier stays PyTorch's.
"""

import contextlib
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import has_torch_function_unary

from . import torch as dlfft_torch

# On fewer values than these, dlfft.torch is slower than MKL's best kernels on an AMD EPYC.
_FEWEST_VALUES = {"": 2**21, "2": 2**19, "n": 2**19}
_KINDS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
# PyTorch refuses half precision on the CPU, or converts it under autocast.
_DTYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)

_is_on = False


class _Thread(threading.local):
    is_in_dlfft = False  # which hands to torch.fft what it cannot do


_thread = _Thread()


def _is_for_dlfft(x: object, rank: str) -> bool:
    # A graph may outlive the switch, or leave Python. A subclass or a mode expects PyTorch's call.
    if torch.compiler.is_compiling() or not isinstance(x, Tensor) or has_torch_function_unary(x):
        return False
    if x.is_nested or x.numel() < _FEWEST_VALUES[rank] or not _is_on or _thread.is_in_dlfft:
        return False
    return x.dtype in _DTYPES and x.is_cpu and type(x) in (Tensor, torch.nn.Parameter)


def _in_front(name: str, rank: str) -> Callable[..., Tensor]:
    own: Callable[..., Tensor] = _OWN[name]
    ours: Callable[..., Tensor] = getattr(dlfft_torch, name)

    def function(*arguments: Any, **keywords: Any) -> Tensor:
        x = arguments[0] if arguments else keywords.get("input")
        if keywords.get("out") is None and _is_for_dlfft(x, rank):  # `out` would cost a copy
            try:
                _thread.is_in_dlfft = True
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


_RANKS = {kind + rank: rank for kind in _KINDS for rank in _FEWEST_VALUES}
_OWN = {name: getattr(torch.fft, name) for name in _RANKS}
_IN_FRONT = {name: _in_front(name, rank) for name, rank in _RANKS.items()}


def turn(on: bool) -> None:
    """A function that somebody else has put there since stays."""
    global _is_on
    _is_on = on
    old, new = (_OWN, _IN_FRONT) if on else (_IN_FRONT, _OWN)
    for name in _OWN:
        if getattr(torch.fft, name) is old[name]:
            setattr(torch.fft, name, new[name])
