"""What takes another route on an old NumPy or CPython, and must end the same way."""

import sys

import dlfft
import numpy as np
import pytest
from support import assert_close, noise
from test_capsules import IS_COPIED, READ_ONLY, Producer


class PoliteProducer(Producer):
    """Gives a versioned capsule only when asked for one, as the protocol requires."""

    def __init__(self, flags=0):
        super().__init__(flags=flags)
        self.legacy = Producer(b"dltensor")
        self.legacy.managed.tensor.data = self.managed.tensor.data

    def __dlpack__(self, max_version=None, copy=None, **_):
        if copy is False and self.managed.flags & IS_COPIED:
            raise BufferError("it can lend only a copy")
        return super().__dlpack__() if max_version else self.legacy.__dlpack__()


def test_a_producer_is_read_and_written_as_out():
    source, out = PoliteProducer(), PoliteProducer()
    assert dlfft.fft2(source, out=out) is out
    assert (out.array[0, 0], out.array[1, 1]) == (16, 0)
    assert out.deletions + out.legacy.deletions == len(out.requests + out.legacy.requests)


@pytest.mark.parametrize("out", [PoliteProducer(READ_ONLY), Producer(b"dltensor")])
def test_out_must_say_that_it_is_writable(out):
    with pytest.raises(ValueError, match="read-only"):
        dlfft.fft2(np.ones((4, 4), "c8"), out=out)
    assert (out.array == 1).all()


def test_out_must_not_be_a_copy():
    with pytest.raises(BufferError, match="copy"):
        dlfft.fft2(np.ones((4, 4), "c8"), out=PoliteProducer(IS_COPIED))


def test_a_subclass_is_transformed_in_place_unless_it_is_read_only(rng, tmp_path):
    x = noise(rng, (4, 6), "c16")
    np.save(tmp_path / "x.npy", x)
    with pytest.raises(ValueError, match="read-only"):
        dlfft.fft2_(np.load(tmp_path / "x.npy", mmap_mode="r"), assume_writable=True)
    assert_close(dlfft.fft2_(np.load(tmp_path / "x.npy", mmap_mode="r+")), np.fft.fft2(x))


@pytest.mark.parametrize(
    ("name", "given", "result"),
    [("fft", "f4", "c8"), ("ifft2", "c8", "c8"), ("irfft", "c8", "f4"), ("rfft", "i2", "c16")],
)
def test_dtypes_are_those_of_numpy_2(name, given, result):
    assert getattr(dlfft, name)(np.ones((4, 4), given)).dtype == result


@pytest.mark.filterwarnings("ignore:too long")
def test_the_stand_in_reads_a_read_only_array_and_writes_a_producer(monkeypatch):
    def refuse(*_):
        raise MemoryError("too long")

    monkeypatch.setattr(dlfft._core, "transform", refuse)
    assert dlfft.fft2(np.broadcast_to(1j, (4, 4)), centered=True)[2, 2] == 16j
    assert dlfft.fft2_(PoliteProducer()).array[0, 0] == 16


def test_a_declined_call_does_not_use_up_references_to_none():
    x = np.ones(4, np.longdouble)
    before = sys.getrefcount(None)
    for _ in range(1000):
        assert dlfft._core.direct(0, x, None, None, None, None, None, None) is None
    assert sys.getrefcount(None) > before - 500


def test_results_are_made_without_numpys_c_interface(run_script):
    run_script("""
        import sys, numpy as np, numpy.fft
        sys.modules["numpy._core._multiarray_umath"] = None
        import dlfft
        x = np.ones((4, 6), "c8", order="F")
        result = dlfft.fft2(x)
        assert result[0, 0] == 24 and result.flags.f_contiguous and result.flags.writeable
        assert result.ctypes.data % 64 == 0
        with dlfft.enable(scipy=False):
            assert np.fft.ifft(x[0].copy()).flags.owndata
    """)
