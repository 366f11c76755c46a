"""Other libraries' tensors, in and out. A library is used only if the caller has imported it."""

import contextlib
import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import Array
from ._numpy_versions import from_dlpack

# A NumPy array, any DLPack producer, or as an input anything that numpy.asarray takes.
Tensor: TypeAlias = Any

# DLPack's codes for the CPU, and for CUDA's and ROCm's pinned host memory.
_CPU_MEMORY = (1, 3, 11)

# NumPy has no such dtype, so this one holds its bits.
BFLOAT16 = np.dtype([("bfloat16", np.uint16)])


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
            "this call is not differentiable, and this tensor needs a gradient; "
            "use dlfft.torch, or pass tensor.detach()"
        )


def _refuse_missing_storage(x: Tensor) -> None:
    """PyTorch exports such a tensor without complaint, as NULL plus its offset."""
    torch = sys.modules["torch"]
    advice = "pass a plain tensor, such as to_local(), full_tensor() or to_dense() gives"
    if type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise BufferError(f"a {type(x).__name__} does not keep its values in memory; {advice}")
    if not x.is_cpu or x.numel() == 0:
        return
    try:
        storage = x.untyped_storage()
        held = storage.nbytes() if storage.data_ptr() else 0
        span = x.numel() if x.is_contiguous() else _span(x.shape, x.stride())
    except RuntimeError as error:
        raise BufferError(f"this tensor has no storage to lend ({error}); {advice}") from error
    if (x.storage_offset() + span) * x.element_size() > held:
        raise BufferError("this tensor's storage was freed, or never held its values")


def _span(shape: Sequence[int], strides: Sequence[int]) -> int:
    return 1 + sum((n - 1) * stride for n, stride in zip(shape, strides, strict=True))


def _needs_gradient(x: Tensor) -> bool:
    """By the names of PyTorch and those like it, and of Paddle."""
    return bool(getattr(x, "requires_grad", False) or not getattr(x, "stop_gradient", True))


def _foreign_device(x: Tensor) -> object:
    """The device of a producer that says that it is not in CPU memory, or else None."""
    if _is_torch(x):  # its __dlpack_device__ is slow, and fails on some devices
        return None if x.is_cpu else x.device
    with contextlib.suppress(Exception):  # what cannot say may still be readable
        if _is_jax(x):
            return next((device for device in x.devices() if device.platform != "cpu"), None)
        if (device := x.__dlpack_device__())[0] not in _CPU_MEMORY:
            return getattr(x, "device", None) or f"DLPack device {device}"
    return None


def _from_dlpack(x: Tensor, to_write: bool = False) -> Array:
    array = from_dlpack(x, to_write)
    if array.flags.owndata and array.size:  # NumPy has allocated in place of NULL
        raise BufferError(f"this {type(x).__name__} has no memory to lend")
    return array


def _from_bfloat16(x: Tensor) -> Array | None:
    """None unless the producer lends bfloat16 values in CPU memory."""
    with contextlib.suppress(Exception):  # the caller has an error to report already
        if lent := _core.lend_bfloat16(x):
            capsule, device, address, shape, strides = lent
            if device in _CPU_MEMORY and (address or 0 in shape):
                interface = {"version": 3, "typestr": "u2", "shape": shape, "data": (address, True)}
                interface["strides"] = strides and tuple(2 * stride for stride in strides)
                bits = SimpleNamespace(__array_interface__=interface, owner=capsule)
                return np.asarray(bits).view(BFLOAT16) if address else np.empty(shape, BFLOAT16)
    return None


def as_array(x: Tensor, takes_bfloat16: bool = False) -> Array:
    """The values of an input, without a copy where it has memory to share."""
    if type(x) is np.ndarray:
        return x
    if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack__"):
        return np.asarray(x)
    if device := _foreign_device(x):
        raise BufferError(f"cannot read a tensor on {device}: dlfft needs CPU memory")
    if _is_torch(x):
        _refuse_gradient(x)
        _refuse_missing_storage(x)
        if x.is_conj() or x.is_neg():
            x = x.resolve_conj().resolve_neg()
    try:
        return _from_dlpack(x)
    except Exception as error:
        bits = _from_bfloat16(x) if takes_bfloat16 else None
        return _read_without_dlpack(x, error) if bits is None else bits


def _read_without_dlpack(x: Tensor, error: Exception) -> Array:
    """As numpy.fft reads it: a sharded JAX array, say, or Arrow's booleans and nulls."""
    could_drop_gradient = _needs_gradient(x) or "gradient" in str(error)
    has_values = hasattr(x, "__array__") or isinstance(error, TypeError)
    if has_values and not could_drop_gradient and not _is_torch(x):
        array = np.asarray(x)
        if array.dtype.kind != "V":  # as bfloat16 is
            return array
    dtype = getattr(x, "dtype", "unknown")
    raise BufferError(f"cannot read a tensor of dtype {dtype}: {error}") from error


def like(x: Tensor, result: Array) -> Tensor:
    """A new result in x's own type and on its device, if that is PyTorch's or JAX's."""
    if type(x) is np.ndarray:
        return result
    if _is_torch(x):
        return sys.modules["torch"].from_numpy(result)
    if _is_jax(x):
        return _like_jax(x, result)
    return result


def _like_jax(x: Tensor, result: Array) -> Tensor:
    jax = sys.modules["jax"]
    if len(x.devices()) > 1:
        # A result of another shape may not divide. Left uncommitted, it mixes with any array.
        return jax.device_put(result, x.sharding if result.shape == x.shape else None)
    shared = jax.dlpack.from_dlpack(result)
    return shared if shared.devices() == x.devices() else jax.device_put(shared, x.sharding)


def before_write(x: Tensor) -> None:
    """Refuse a destination with properties that DLPack would drop."""
    if _is_torch(x):
        _refuse_gradient(x)
        _refuse_missing_storage(x)
        if x.is_conj() or x.is_neg():
            raise BufferError(
                "cannot write to a lazily conjugated or negated tensor; "
                "use resolve_conj() and resolve_neg() first"
            )


def after_write(x: Tensor) -> None:
    """Let autograd notice that a tensor that it may have saved has changed."""
    if _is_torch(x):
        sys.modules["torch"].autograd.graph.increment_version(x)
    elif _is_instance(x, "paddle", "Tensor"):
        x._bump_inplace_version()


def unpack_out(out: Tensor) -> Tensor:
    """NumPy also takes `out` as a tuple of one."""
    return out[0] if type(out) is tuple and len(out) == 1 else out


def as_destination(out: Tensor) -> Array:
    """The memory of an `out` argument."""
    if isinstance(out, np.ndarray):
        return np.asarray(out)
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"out must be an array or a DLPack producer, not {type(out).__name__}")
    before_write(out)
    return _from_dlpack(out, to_write=True)
