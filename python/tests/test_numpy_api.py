import inspect
import pickle

import dlfft
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    AWKWARD_VIEWS,
    LENGTHS,
    NORMS,
    VIEWS,
    WRITABLE_VIEWS,
    arrays,
    assert_close,
    distinct_axes,
    noise,
    widen,
)

NAMES_1D = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
NAMES_ND = [name + rank for name in ("fft", "ifft", "rfft", "irfft") for rank in "2n"]
COMPLEX_NAMES = ["fft", "ifft", "fft2", "ifft2", "fftn", "ifftn"]
REAL_DTYPES = ["f4", "f8", "f2", "?", "u1", "i2", "i8"]


def dtypes_for(name):
    return REAL_DTYPES if name.startswith(("rfft", "ihfft")) else ["c8", "c16", *REAL_DTYPES]


def check_against_numpy(name, a, *args):
    ours, theirs = getattr(dlfft, name), getattr(np.fft, name)
    before = a.copy()
    try:
        dtype = theirs(a, *args).dtype
    except (ValueError, IndexError) as error:
        with pytest.raises(type(error)):
            ours(a, *args)
        return
    result = ours(a, *args)
    assert result.dtype == dtype or np.__version__.startswith("1.")  # which is always double
    np.testing.assert_array_equal(a, before)
    if result is not a:
        assert not np.shares_memory(result, a)
        # A real inverse drops imaginary parts, which may be nearly all of its input.
        floor = np.linalg.norm(theirs(np.abs(widen(a)), *args)) if "irfft" in name else 0
        assert_close(result, theirs(widen(a), *args), floor)


@pytest.mark.parametrize("name", NAMES_1D)
@given(data=st.data())
def test_1d_transforms_match_numpy(name, data):
    a = data.draw(arrays(dtypes_for(name)))
    n = data.draw(st.none() | LENGTHS)
    axis = data.draw(st.integers(-a.ndim, a.ndim - 1))
    check_against_numpy(name, a, n, axis, data.draw(NORMS))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", NAMES_ND)
@given(data=st.data())
@pytest.mark.recent
def test_nd_transforms_match_numpy(name, data):
    a = data.draw(arrays(dtypes_for(name)))
    axes = data.draw(st.none() | st.lists(st.integers(-a.ndim, a.ndim - 1), max_size=3))
    count = data.draw(st.integers(0, a.ndim)) if axes is None else len(axes)
    entries = LENGTHS | st.sampled_from([-1, None])
    s = data.draw(st.none() | st.lists(entries, min_size=count, max_size=count))
    check_against_numpy(name, a, s, axes, data.draw(NORMS))


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
@pytest.mark.parametrize("view", ["row-major", "column-major", "reversed"])
@pytest.mark.parametrize(
    ("shape", "s", "axes"),
    [
        ((2, 256, 256), None, (1, 2)),
        ((131, 127), None, (1, 0)),
        ((200, 100), (201, 77), (0, 1)),
        ((2, 20000), None, (0, 1)),
        ((7, 3, 5, 6, 9, 4), None, (5, 0, 3, 2)),
    ],
)
def test_larger_arrays_match_numpy(rng, name, view, shape, s, axes):
    for dtype in dtypes_for(name)[:2]:
        check_against_numpy(name, VIEWS[view](noise(rng, shape, dtype)), s, axes)


@pytest.mark.parametrize("name", NAMES_1D + NAMES_ND)
@pytest.mark.recent
def test_signatures_are_numpys_plus_workers_and_centered(name):
    def parameters(module):
        signature = inspect.signature(getattr(module, name))
        return [(p.name, p.default) for p in signature.parameters.values()]

    centered = [("centered", False)] if name in COMPLEX_NAMES else []
    assert parameters(dlfft) == [*parameters(np.fft), ("workers", None), *centered]


def test_every_name_of_numpy_fft_is_here_and_pickles():
    assert set(np.fft.__all__) <= set(dlfft.__all__)
    for name in [*np.fft.__all__, "fft2_", "ifft2_", "fftn_", "ifftn_", "fftconvolve"]:
        assert pickle.loads(pickle.dumps(getattr(dlfft, name))) is getattr(dlfft, name)


@pytest.mark.parametrize(
    "call",
    [
        lambda fft: fft.fft([1, 2, 3]),
        lambda fft: fft.fft2([[1, 2j], [3.5, True]]),
        lambda fft: fft.fft(range(5), np.int8(7), np.int64(0)),
        lambda fft: fft.fft([], 4),
        lambda fft: fft.fftn(3.0),
        lambda fft: fft.fft(np.zeros((0, 4))),
        lambda fft: fft.rfft2(np.zeros((0, 4, 5), "f4")),
        lambda fft: fft.irfft([1.0], 1),
        lambda fft: fft.fftn(np.eye(4), np.array([2, 6]), np.array([1, 0])),
        lambda fft: fft.fft(np.ma.array([1, 2])),
        lambda fft: fft.fftn(np.ones((1,) * 63 + (2,))),
        lambda fft: fft.fftshift(np.arange(15.0).reshape(3, 5), 1),
        lambda fft: fft.ifftshift([1.0, 2.0, 3.0]),
        lambda fft: fft.rfftfreq(7, 0.5),
    ],
)
@pytest.mark.recent
def test_unusual_arguments_give_numpys_result(call):
    result, expected = call(dlfft), call(np.fft)
    assert (type(result), result.dtype) == (type(expected), expected.dtype)
    assert_close(result, expected)


X = np.ones((4, 4), np.complex64)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (IndexError, lambda fft: fft.fft(3.0)),
        (IndexError, lambda fft: fft.fft(X, axis=2)),
        (np.exceptions.AxisError, lambda fft: fft.fft(X, 4, axis=-3)),
        (IndexError, lambda fft: fft.fft2(X[0])),
        (IndexError, lambda fft: fft.fftn(X, (-1,), (2,))),
        (IndexError, lambda fft: fft.rfftn(X.real, axes=())),
        (ValueError, lambda fft: fft.fft([])),
        (ValueError, lambda fft: fft.fft(X, 0)),
        (ValueError, lambda fft: fft.fft(X, -1)),
        (ValueError, lambda fft: fft.irfft([1.0])),
        (ValueError, lambda fft: fft.fft2(X, (4,))),
        (ValueError, lambda fft: fft.fft(X, norm="Ortho")),
        (ValueError, lambda fft: fft.fft([[1, 2], [3]])),
        (ValueError, lambda fft: fft.fft(X, 2**70)),
        (MemoryError, lambda fft: fft.fft(X, 2**50)),
        (TypeError, lambda fft: fft.fft(X, 2.0)),
        (TypeError, lambda fft: fft.fft(X, axis=None)),
        (TypeError, lambda fft: fft.fftn(X, axes=1)),
        (TypeError, lambda fft: fft.fftn(X, 4, (1,))),
        (TypeError, lambda fft: fft.fft(["a"])),
        (TypeError, lambda fft: fft.fft(X.astype(object))),
        (TypeError, lambda fft: fft.rfft(X)),
        (TypeError, lambda fft: fft.ihfft(X)),
        (TypeError, lambda fft: fft.fft(X, out=X.tolist())),
        (TypeError, lambda fft: fft.fft(X, out=np.empty((4, 4)))),
        (ValueError, lambda fft: fft.fft(X, out=np.empty((4, 3), "c8"))),
        (ValueError, lambda fft: fft.fft(X, out=np.empty((3, 4), "c8"))),
        (ValueError, lambda fft: fft.fft(X, 1, out=np.empty((4, 4), "c8"))),
        (ValueError, lambda fft: fft.fft(X, out=np.broadcast_to(X, X.shape))),
    ],
)
@pytest.mark.recent
def test_bad_arguments_raise_numpys_exception(error, call):
    for module in (np.fft, dlfft):
        with pytest.raises(error):
            call(module)


@pytest.mark.parametrize("dtype", [np.longdouble, np.clongdouble])
def test_long_double_is_refused_by_name(dtype):
    with pytest.raises(TypeError, match="long double"):
        dlfft.fft(np.ones(4, dtype))


@pytest.mark.parametrize(("s", "axes"), [((4, 4), None), ((None, 4), (0, 1))])
def test_what_numpy_deprecates_warns_at_the_caller(s, axes):
    with pytest.warns(DeprecationWarning, match="deprecated") as caught:
        dlfft.fftn(X, s, axes)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("name", NAMES_1D + NAMES_ND)
@pytest.mark.parametrize("view", WRITABLE_VIEWS | AWKWARD_VIEWS)
def test_out_receives_the_result(rng, name, view):
    a = noise(rng, (3, 6, 5), dtypes_for(name)[0])
    expected = getattr(np.fft, name)(widen(a))
    for dtype in (expected.dtype, expected.dtype.char.replace("D", "F").replace("d", "f")):
        out = VIEWS[view](np.zeros(expected.shape, dtype))
        assert getattr(dlfft, name)(a, out=out) is out
        assert_close(out, expected)


@pytest.mark.parametrize("name", NAMES_1D + NAMES_ND)
def test_out_may_be_a_tuple_of_one(rng, name):
    a, function = noise(rng, (6, 5), "f8"), getattr(dlfft, name)
    out = np.zeros_like(function(a))
    assert function(a, out=(out,)) is out
    assert_close(out, getattr(np.fft, name)(a))
    with pytest.raises(TypeError, match="tuple"):
        function(a, out=(out, out))


def resized_about_centre(a, n, axis):
    """Index i - n//2 of the result is index i - m//2 of the input, where it has one."""
    m = a.shape[axis]
    padded = np.pad(a, [(n, n) if i == axis % a.ndim else (0, 0) for i in range(a.ndim)])
    return padded.take(np.arange(n) - n // 2 + m // 2 + n, axis)


@pytest.mark.parametrize("name", COMPLEX_NAMES)
@given(data=st.data())
def test_centered_is_shift_transform_shift(name, data):
    a = data.draw(arrays(["c8", "c16", "f4", "i4"]))
    axes = data.draw(distinct_axes(a.ndim))[: 1 if name in NAMES_1D else None]
    s = data.draw(st.none() | st.lists(LENGTHS, min_size=len(axes), max_size=len(axes)))
    norm, expected, before = data.draw(NORMS), widen(a), a.copy()
    for n, axis in zip(s or (), axes, strict=False):
        expected = resized_about_centre(expected, n, axis)
    transform = np.fft.ifftn if name.startswith("i") else np.fft.fftn
    expected = np.fft.fftshift(transform(np.fft.ifftshift(expected, axes), None, axes, norm), axes)
    where = (s and s[0], axes[0]) if name in NAMES_1D else (s, axes)
    assert_close(getattr(dlfft, name)(a, *where, norm, centered=True), expected)
    out = np.empty(expected.shape, "c16")
    assert_close(getattr(dlfft, name)(a, *where, norm, out, centered=True), expected)
    np.testing.assert_array_equal(a, before)


def test_centered_takes_a_repeated_axis(rng):
    a = noise(rng, (5, 6), "c16")
    twice = dlfft.fft(dlfft.fft(a, centered=True), centered=True)
    assert_close(dlfft.fftn(a, axes=(1, 1), centered=True), twice)


def test_numpys_functions_may_be_replaced_by_dlffts(monkeypatch, rng):
    a = noise(rng, (4, 5), "f8")
    expected = {name: getattr(np.fft, name)(a) for name in np.fft.__all__ if "freq" not in name}
    for name in np.fft.__all__:
        monkeypatch.setattr(np.fft, name, getattr(dlfft, name))
    for name, values in expected.items():
        assert_close(getattr(np.fft, name)(a), values)


def test_out_may_be_or_overlap_the_input(rng):
    for offset in (0, 1):
        buffer = noise(rng, (9, 8), "c16")
        a = buffer[:8]
        expected = np.fft.fft2(a)
        assert_close(dlfft.fft2(a, out=buffer[1:] if offset else a), expected)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("name", NAMES_ND)
def test_results_are_aligned_and_keep_the_memory_order(name, order):
    for side in range(2, 12):
        result = getattr(dlfft, name)(np.ones((side, side), "f4", order))
        assert result.ctypes.data % 64 == 0
        assert result.flags[order]
        assert result.flags.writeable


@pytest.mark.parametrize("bins", [150, 151])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_last_column_that_goes_alone_rounds_as_the_others(rng, bins, order):
    for columns in (33, 65, 129, 289):
        x = np.tile(noise(rng, (bins, 1), "c8"), columns).copy(order)
        result = dlfft.irfft(x, 300, axis=0, out=np.empty((300, columns), "f4"))
        assert (result == result[:, :1]).all()
