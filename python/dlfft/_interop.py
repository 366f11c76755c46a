"""Other libraries' tensors, in and out. A library is used only if the caller has imported it."""

import sys
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array

# A NumPy array, any DLPack producer, or as an input anything that numpy.asarray takes.
Tensor: TypeAlias = Any

# DLPack's codes for the CPU, and for CUDA's and ROCm's pinned host memory.
_CPU_MEMORY = (1, 3, 11)


def _is_instance(x: object, module: str, name: str) -> bool:
    return isinstance(x, getattr(sys.modules.get(module), name, ()))


def _is_torch(x: object) -> bool:
    return _is_instance(x, "torch", "Tensor")


def _is_jax(x: object) -> bool:
    return _is_instance(x, "jax", "Array")


def keeps_type(x: Tensor) -> bool:
    """Whether results for this input are of its own type rather than NumPy's."""
    return _is_torch(x) or _is_jax(x)


def _refuse_gradient(x: Tensor) -> None:
    dual = sys.modules["torch"].autograd.forward_ad.unpack_dual(x)
    if x.requires_grad or dual.tangent is not None:
        raise BufferError(
            "dlfft is not differentiable, and this tensor needs a gradient; "
            "use torch.fft, or pass tensor.detach()"
        )


def _is_on_cpu(x: Tensor) -> bool:
    if _is_torch(x):  # its __dlpack_device__ is slow, and fails on some devices
        return bool(x.is_cpu)
    return not hasattr(x, "__dlpack_device__") or x.__dlpack_device__()[0] in _CPU_MEMORY


def as_array(x: Tensor) -> Array:
    """The values of an input, without a copy where it has memory to share."""
    if type(x) is np.ndarray:
        return x
    if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack__"):
        return np.asarray(x)
    if _is_torch(x):
        _refuse_gradient(x)
        if x.is_conj() or x.is_neg():
            x = x.resolve_conj().resolve_neg()
    try:
        if not _is_on_cpu(x):
            device = getattr(x, "device", None) or f"DLPack device {x.__dlpack_device__()}"
            raise BufferError(f"it is on {device}, and dlfft needs CPU memory")
        return np.from_dlpack(x)
    except TypeError:  # Arrow's booleans and nulls, which numpy.fft takes
        return np.asarray(x)
    except (BufferError, RuntimeError) as error:
        dtype = getattr(x, "dtype", "unknown")
        raise BufferError(f"cannot read a tensor of dtype {dtype}: {error}") from error


def like(x: Tensor, result: Array) -> Tensor:
    """A new result in x's own type, if that is PyTorch's or JAX's, sharing its memory."""
    if type(x) is np.ndarray:
        return result
    if _is_torch(x):
        return sys.modules["torch"].from_numpy(result)
    if _is_jax(x):
        return sys.modules["jax"].dlpack.from_dlpack(result)
    return result


def before_write(x: Tensor) -> None:
    """Refuse a destination with properties that DLPack would drop."""
    if _is_torch(x):
        _refuse_gradient(x)
        if x.is_conj() or x.is_neg():
            raise BufferError(
                "cannot write to a lazily conjugated or negated tensor; "
                "use resolve_conj() and resolve_neg() first"
            )


def after_write(x: Tensor) -> None:
    """Let autograd notice that a tensor that it may have saved has changed."""
    if _is_torch(x):
        sys.modules["torch"].autograd.graph.increment_version(x)


def as_destination(out: Tensor) -> Array:
    """The memory of an `out` argument."""
    if isinstance(out, np.ndarray):
        return np.asarray(out)
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"out must be an array or a DLPack producer, not {type(out).__name__}")
    before_write(out)
    return np.from_dlpack(out, copy=False)
