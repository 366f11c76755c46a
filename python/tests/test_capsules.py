"""The capsule protocol, against a producer whose every field the test chooses."""

import ctypes as c
import sys
import types

import dlfft
import numpy as np
import pytest

CALLBACK = c.CFUNCTYPE(None, c.c_void_p)
READ_ONLY, IS_COPIED = 1, 2
CUDA = 2

new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, CALLBACK)(
    ("PyCapsule_New", c.pythonapi)
)
capsule_name = c.PYFUNCTYPE(c.c_char_p, c.c_void_p)(("PyCapsule_GetName", c.pythonapi))


class DLTensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", CALLBACK),
        ("flags", c.c_uint64),
        ("tensor", DLTensor),
    )


class Legacy(c.Structure):
    _fields_ = (("tensor", DLTensor), ("context", c.c_void_p), ("deleter", CALLBACK))


class Producer:
    """Lends a 4x4 array of ones. Its deleter and capsule destructor are Python code."""

    def __init__(self, name=b"dltensor_versioned", major=1, flags=0, device=1, rows=4):
        self.array = np.ones((4, 4), np.complex64)
        self.name, self.device_type = name, device
        self.requests, self.deletions = [], 0
        self.shape = (c.c_int64 * 2)(rows, 4)
        address = self.array.ctypes.data if device == 1 else 64
        tensor = DLTensor(address, (device, 0), 2, 5, 64, 1, self.shape)
        self.deleter, self.destructor = CALLBACK(self.delete), CALLBACK(self.destroy)
        if name == b"dltensor":
            self.managed = Legacy(tensor, None, self.deleter)
        else:
            self.managed = Versioned((major, 3), None, self.deleter, flags, tensor)

    def delete(self, _):
        self.deletions += 1

    def destroy(self, capsule):
        if not capsule_name(capsule).startswith(b"used_"):
            self.deletions += 1

    def __dlpack__(self, **request):
        self.requests.append(request)
        return new_capsule(c.addressof(self.managed), self.name, self.destructor)

    def __dlpack_device__(self):
        return self.device_type, 0


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


def test_one_versioned_capsule_is_taken_and_released_before_the_call_returns():
    producer = Producer()
    assert dlfft.fft2_(producer) is producer
    assert producer.array[0, 0] == 16
    assert producer.requests == [{"max_version": (1, 3)}]
    assert producer.deletions == 1


def test_a_null_deleter_is_allowed():
    producer = Producer()
    producer.managed.deleter = CALLBACK()
    assert dlfft.fft2_(producer).array[0, 0] == 16


@pytest.mark.parametrize("kind", [Producer, OldProducer])
def test_a_legacy_capsule_is_written_only_when_vouched_for(kind):
    producer = kind(b"dltensor")
    with pytest.raises(BufferError, match="assume_writable"):
        dlfft.fft2_(producer)
    assert (producer.array[0, 0], producer.deletions) == (1, 1)
    dlfft.fft2_(producer, assume_writable=True)
    assert (producer.array[0, 0], producer.deletions) == (16, 2)


@pytest.mark.parametrize("call", [dlfft.fft2_, dlfft.Filter(np.ones((4, 4), "c8")).apply_])
@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"flags": READ_ONLY}, ValueError, "read-only"),
        ({"flags": IS_COPIED}, BufferError, "copy"),
        ({"major": 2}, BufferError, "version"),
        ({"device": CUDA}, BufferError, "(?i)cuda"),
        ({"rows": -4}, BufferError, "-4"),
        ({"name": b"something else"}, BufferError, "capsule"),
    ],
)
def test_a_refused_capsule_is_released_once_and_the_error_survives(call, fields, error, message):
    producer = Producer(**fields)
    with pytest.raises(error, match=message):
        call(producer, assume_writable=True)
    assert producer.deletions == 1
    assert (producer.array == 1).all()


@pytest.mark.parametrize(
    "producer", [Producer(flags=READ_ONLY), Producer(flags=IS_COPIED), OldProducer(b"dltensor")]
)
@pytest.mark.recent
def test_any_cpu_capsule_can_be_read(producer):
    assert dlfft.fft2(producer)[0, 0] == 16
    assert producer.deletions == 1


def test_a_source_on_another_device_is_refused_by_name():
    producer = Producer(device=CUDA)
    producer.device = "cuda:0"
    with pytest.raises(BufferError, match="cuda:0"):
        dlfft.fft2(producer)


def test_paddle_is_told_of_a_write(monkeypatch):
    """Paddle itself is too large for CI. Its autograd compares this count with the one it saved."""

    class Tensor(Producer):
        version = 0

        def _bump_inplace_version(self):
            self.version += 1

    monkeypatch.setitem(sys.modules, "paddle", types.SimpleNamespace(Tensor=Tensor))
    assert dlfft.fft2_(Tensor()).version == 1
