import pickle
from concurrent.futures import ThreadPoolExecutor

import dlfft
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    AWKWARD_VIEWS,
    LENGTHS,
    VIEWS,
    WRITABLE_VIEWS,
    arrays,
    assert_close,
    noise,
    widen,
)

SHAPES = st.lists(LENGTHS, min_size=1, max_size=3).map(tuple)
BATCHES = st.lists(st.integers(1, 3), max_size=2).map(tuple)
DTYPES = st.sampled_from(["f4", "f8", "c8", "c16"])


def assert_filtered(result, x, kernel, rank, correlate=False):
    axes = range(-rank, 0)
    response = np.fft.fftn(widen(kernel), axes=axes)
    product = np.fft.fftn(widen(x), axes=axes) * (response.conj() if correlate else response)
    floor = np.linalg.norm(widen(x)) * np.linalg.norm(widen(kernel))
    assert_close(result, np.fft.ifftn(product, axes=axes), floor)


@given(shape=SHAPES, batch=BATCHES, dtype=DTYPES, correlate=st.booleans(), data=st.data())
def test_a_filter_convolves_circularly_in_place(shape, batch, dtype, correlate, data):
    kernel = data.draw(arrays([dtype], shape=shape))
    x = data.draw(arrays([dtype], WRITABLE_VIEWS, batch + shape))
    before = x.copy()
    assert dlfft.Filter(kernel, correlate=correlate).apply_(x) is x
    assert_filtered(x, before, kernel, len(shape), correlate)


@given(
    shape=SHAPES,
    batch=BATCHES,
    bank=st.sampled_from([(), (1,), (3,)]),
    dtype=DTYPES,
    from_response=st.booleans(),
    data=st.data(),
)
def test_calling_a_filter_gives_a_new_result(shape, batch, bank, dtype, from_response, data):
    kernel = data.draw(arrays([dtype], shape=bank + shape))
    x = data.draw(arrays([dtype, "u1"], shape=batch + shape))
    before = x.copy()
    if from_response:
        real = dtype.startswith("f")
        response = (np.fft.rfftn if real else np.fft.fftn)(kernel, axes=range(-len(shape), 0))
        response = response.astype(np.promote_types(dtype, "c8"))  # NumPy 1's is always double
        real_shape = shape if real else None
        made = dlfft.Filter.from_response(response, real_shape=real_shape, bank=bool(bank))
    else:
        made = dlfft.Filter(kernel, bank=bool(bank))
    result = made(x)
    assert (made.shape, made.dtype, result.dtype) == (shape, dtype, dtype)
    np.testing.assert_array_equal(x, before)
    assert_filtered(result, np.expand_dims(x, len(batch)) if bank else x, kernel, len(shape))


@given(
    shape=SHAPES,
    batch=BATCHES,
    bank=st.sampled_from([(), (2,)]),
    dtype=DTYPES,
    view=st.sampled_from([*WRITABLE_VIEWS, *AWKWARD_VIEWS]),
    data=st.data(),
)
def test_out_receives_the_result(shape, batch, bank, dtype, view, data):
    kernel = data.draw(arrays([dtype], shape=bank + shape))
    x = data.draw(arrays([dtype, "u1"], shape=batch + shape))
    out = VIEWS[view](np.zeros(batch + bank + shape, dtype))
    assert dlfft.Filter(kernel, bank=bool(bank))(x, out=out) is out
    assert_filtered(out, np.expand_dims(x, len(batch)) if bank else x, kernel, len(shape))


def test_out_may_be_the_input_overlap_it_or_be_wider(rng):
    kernel, x = noise(rng, 8, "f4"), noise(rng, (5, 8), "f4")
    blur, same, shifted, wider = dlfft.Filter(kernel), x.copy(), np.vstack([x, x]), x * 1j
    assert blur(same, out=same) is same
    blur(shifted[:5], out=shifted[1:6])
    assert blur(x, out=(wider,)) is wider
    for result in (same, shifted[1:6], wider):
        assert_filtered(result, x, kernel, 1)


def test_a_filter_keeps_its_own_kernel_through_pickling(rng):
    kernel, x = noise(rng, (6, 8), "f8"), noise(rng, (2, 6, 8), "c8")
    scratch = kernel.copy()
    made = dlfft.Filter(scratch, dtype="c8", correlate=True)
    scratch[...] = 0
    assert_filtered(made(x), x, kernel, 2, correlate=True)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(made))(x), made(x))


def test_threads_share_a_filter(rng):
    made = dlfft.Filter(noise(rng, (64, 48), "f4"))
    images = noise(rng, (64, 64, 48), "f4")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(made, images))
    np.testing.assert_array_equal(results, [made(image) for image in images])


def test_a_filter_describes_itself():
    made = dlfft.Filter(np.ones((3, 4, 6), "f4"), bank=True)
    assert repr(made) == "<dlfft.Filter (4, 6) float32, bank of 3>"
    assert dlfft.simd_level() in made.explain()


ONES = np.ones((4, 4), "f4")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: dlfft.Filter(1.0), ValueError, "shape"),
        (lambda: dlfft.Filter(ONES[:0]), ValueError, "shape"),
        (lambda: dlfft.Filter(ONES[0], bank=True), ValueError, "shape"),
        (lambda: dlfft.Filter(ONES, bank=2), ValueError, "first axis"),
        (lambda: dlfft.Filter(ONES * 1j, dtype="f4"), TypeError, "complex"),
        (lambda: dlfft.Filter(ONES, dtype=np.longdouble), TypeError, "long double"),
        (lambda: dlfft.Filter.from_response(ONES, real_shape=(4, 4)), ValueError, "rfftn"),
        (lambda: dlfft.Filter.from_response(ONES, real_shape=()), ValueError, "rfftn"),
        (lambda: dlfft.Filter(np.full(4, 1e-50), dtype="f4"), ValueError, "kernel would vanish"),
        (lambda: dlfft.Convolver([1e40], 4, dtype="f4"), ValueError, "kernel would overflow"),
        (lambda: dlfft.Filter(ONES, dtype="f4")(ONES * 1j), TypeError, "complex"),
        (lambda: dlfft.Filter.from_response([1], real_shape=[1])([1j]), TypeError, "real items"),
        (lambda: dlfft.Filter(ONES)(ONES * 1j, out=ONES.copy()), TypeError, "out has dtype"),
        (lambda: dlfft.Filter(ONES)(ONES.astype("g")), TypeError, "long double"),
        (lambda: dlfft.Filter(ONES)(ONES[0]), ValueError, "shape"),
        (lambda: dlfft.Filter(ONES[:3, :3])(ONES), ValueError, "a Convolver takes a smaller"),
        (lambda: dlfft.Filter.from_response(ONES[:, :3])(ONES), ValueError, "real_shape"),
        (lambda: dlfft.Filter(ONES)(ONES, out=np.ones((2, 4, 4))), ValueError, "out has shape"),
        (lambda: dlfft.Filter(ONES)(ONES, out=ONES.astype(int)), TypeError, "out has dtype"),
        (lambda: dlfft.Filter(ONES)(ONES, out=VIEWS["read-only"](ONES)), ValueError, "read-only"),
        (lambda: dlfft.Filter(ONES)(ONES, out=ONES.tolist()), TypeError, "list"),
        (lambda: dlfft.Filter(ONES).apply_(ONES[:3].copy()), ValueError, "shape"),
        (lambda: dlfft.Filter(ONES, dtype="f4").apply_(ONES.astype("f8")), TypeError, "float64"),
        (lambda: dlfft.Filter(ONES.astype("f8")).apply_(ONES.copy()), TypeError, "float32"),
        (lambda: dlfft.Filter(ONES, bank=True).apply_(ONES.copy()), ValueError, "bank"),
    ],
)
def test_misuse_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def difference_filters(kernel_dtype, **options):
    """Each gives x[i] - x[i-1] around a circle of 64."""
    kernel = np.zeros(64, kernel_dtype)
    kernel[:2] = 1, -1
    yield dlfft.Filter(kernel, **options)
    yield dlfft.Convolver(kernel[:2], 64, "same", edge="wrap", **options)


@pytest.mark.parametrize("dtype", ["f8", ">f8", "c16", "i8", "i4", "u4"])
def test_a_single_precision_kernel_does_not_round_wider_data(rng, dtype):
    x = (1e9 + 100 * rng.standard_normal((3, 64))).astype(dtype)
    expected = widen(x) - np.roll(widen(x), 1, -1)
    for made in difference_filters("f4"):
        out = np.empty_like(expected)
        for result in (made(x), made(x, out=out), pickle.loads(pickle.dumps(made))(x)):
            assert result.dtype == expected.dtype
            assert_close(result, expected, np.linalg.norm(widen(x)))
        assert made(x.real.astype("f4")).dtype == made.dtype == "f4"


@pytest.mark.parametrize("kernel", "fdFD")
@pytest.mark.parametrize("data", "?BhiqefdFD")
def test_a_result_has_the_dtype_of_both_unless_one_is_given(kernel, data):
    x = np.ones(64, data)
    for made in difference_filters(kernel):
        assert made(x).dtype == np.result_type(kernel, data)
    for made in difference_filters(kernel, dtype="c8"):
        assert made(x).dtype == "c8"


@pytest.mark.parametrize(("dtype", "real_shape"), [("f8", (8,)), ("c16", None)])
def test_a_single_precision_response_does_not_round_wider_data(rng, dtype, real_shape):
    x, response = noise(rng, 8, dtype), np.full(5 if real_shape else 8, 2, "c8")
    made = dlfft.Filter.from_response(response, real_shape=real_shape)
    for result in (made(x), made.apply_(x.copy())):
        assert result.dtype == dtype
        assert_close(result, 2 * x)
