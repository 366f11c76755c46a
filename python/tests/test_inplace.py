import tracemalloc

import dlfft
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided
from support import NORMS, VIEWS, WRITABLE_VIEWS, arrays, assert_close, distinct_axes, noise, widen


@pytest.mark.parametrize("name", ["fft2", "ifft2"])
@given(x=arrays(["c8", "c16"], WRITABLE_VIEWS), norm=NORMS, centered=st.booleans(), data=st.data())
def test_in_place_matches_numpy(name, x, norm, centered, data):
    axes = data.draw(st.none() | distinct_axes(x.ndim))
    source = np.fft.ifftshift(x, axes) if centered else x
    expected = getattr(np.fft, name)(widen(source), axes=axes, norm=norm)
    assert getattr(dlfft, name + "_")(x, axes, norm, centered=centered) is x
    assert_close(x, np.fft.fftshift(expected, axes) if centered else expected)


def test_gaps_are_untouched(rng):
    buffer = noise(rng, (4, 8, 12), "c8")
    expected = buffer.copy()
    view = np.s_[::2, :, 1:9]
    expected[view] = dlfft.fft2_(buffer[view])
    np.testing.assert_array_equal(buffer, expected)


def test_an_empty_batch_is_no_work():
    assert dlfft.fft2_(np.zeros((0, 4, 4), "c8")).shape == (0, 4, 4)


@pytest.mark.parametrize(
    ("call", "arrays_made"),
    [(dlfft.fft2_, 0), (lambda x: dlfft.fft2(x, out=x), 0), (dlfft.fft2, 1)],
)
def test_no_copy_is_made(call, arrays_made):
    x = np.zeros((512, 512), "c8")
    tracemalloc.start()
    call(x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak / x.nbytes == pytest.approx(arrays_made, abs=0.05)


@pytest.mark.parametrize(
    ("view", "error", "message"),
    [
        (VIEWS["read-only"], ValueError, "read-only"),
        (VIEWS["unaligned"], ValueError, "align"),
        (VIEWS["byte-swapped"], BufferError, "byte order"),
        (lambda x: as_strided(x, strides=(8, 8)), ValueError, "overlap"),
        (lambda x: x.real, TypeError, "float32"),
        (lambda x: x.tolist(), TypeError, "__dlpack__"),
        (lambda x: x[0], ValueError, "axis"),
        (lambda x: x[:0], ValueError, "axis"),
    ],
)
def test_an_unfit_destination_is_refused_untouched(rng, view, error, message):
    x = view(noise(rng, (4, 4), "c8"))
    before = np.array(x)
    with pytest.raises(error, match=message):
        dlfft.fft2_(x)
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"axes": (0, 0)}, ValueError, "ax[ie]s"),
        ({"axes": ()}, ValueError, "axes"),
        ({"axes": (2**32,)}, ValueError, "out of range"),
        ({"axes": (2**70,)}, ValueError, "int"),
        ({"axes": range(65)}, ValueError, "64"),
        ({"axes": -1}, TypeError, r"write \(-1,\)"),
        ({"axes": (0.5,)}, TypeError, "integer"),
        ({"norm": "none"}, ValueError, "norm"),
        ({"workers": 0}, ValueError, "workers"),
        ({"workers": -(10**6)}, ValueError, "workers"),
        ({"workers": 1.5}, TypeError, "integer"),
    ],
)
def test_a_bad_option_is_refused(options, error, message):
    x = np.ones((4, 4), "c8")
    with pytest.raises(error, match=message):
        dlfft.fft2_(x, **options)
    assert (x == 1).all()


@pytest.mark.parametrize("shape", [(7,), (3, 4, 5)])
def test_fftn_and_its_inverse_take_all_axes_by_default(rng, shape):
    x = noise(rng, shape, "c16")
    before = x.copy()
    assert dlfft.fftn_(x) is x
    assert_close(x, np.fft.fftn(before))
    assert dlfft.ifftn_(x) is x
    assert_close(x, before)
    dlfft.fftn_(x, (0,), "ortho", centered=True)
    assert_close(x, dlfft.fft(before, axis=0, norm="ortho", centered=True))
