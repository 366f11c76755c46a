"""Cosine and sine transforms against scipy.fft's: by name, under the backend and the switch."""

import inspect
import pickle

import dlfft
import numpy as np
import pytest
import scipy.fft
from hypothesis import given, settings
from hypothesis import strategies as st
from support import NORMS, arrays, assert_close, distinct_axes, noise, runs_on_dlfft, widen

NAMES = ["dct", "idct", "dst", "idst", "dctn", "idctn", "dstn", "idstn"]
DTYPES = ["f4", "f8", "c8", "c16", "f2", "i4", "?"]
LENGTHS = st.integers(2, 9) | st.sampled_from([12, 16, 17, 30, 37])
TYPES = st.integers(1, 4)
X = np.arange(16.0).reshape(4, 4)


class Producer:
    """A DLPack producer, which the direct path does not take."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def with_right_answers(names):
    """SciPy 1.11 weights the wrong end of an orthogonal DST of type 2 or 3."""
    return [pytest.param(n, marks=[pytest.mark.recent] if "dst" in n else []) for n in names]


def draw_call(data, name):
    x = data.draw(arrays(DTYPES, shape=data.draw(st.lists(LENGTHS, min_size=1, max_size=3))))
    axes = data.draw(distinct_axes(x.ndim))
    optional = {"type": TYPES, "norm": NORMS, "orthogonalize": st.sampled_from([None, False, True])}
    if name.endswith("n"):
        s = st.lists(LENGTHS | st.just(-1), min_size=len(axes), max_size=len(axes))
        optional |= {"axes": st.just(axes), "s": s}
    else:
        optional |= {"axis": st.just(axes[0]), "n": LENGTHS}
    return x, data.draw(st.fixed_dictionaries({}, optional=optional))


def by_scipy(name, x, **options):
    """In double precision, and part by part, since it ignores orthogonalize for complex input."""
    function, x = getattr(scipy.fft, name), widen(x)
    if x.dtype.kind == "c":
        return function(x.real, **options) + 1j * function(x.imag, **options)
    return function(x, **options)


def scipys_dtype(name, x):
    return getattr(scipy.fft, name)(np.ones(2, x.dtype.char)).dtype


@pytest.mark.parametrize("name", with_right_answers(NAMES))
@settings(max_examples=100)
@given(data=st.data())
def test_a_function_gives_scipys_result(name, data):
    x, options = draw_call(data, name)
    function, before = getattr(dlfft, name), x.copy()
    for given_x in (x, x.view(np.memmap)):  # a subclass is left to the general path
        assert runs_on_dlfft(function, given_x, **options)
        result = function(given_x, **options)
        assert type(result) is np.ndarray
        assert result.dtype == scipys_dtype(name, x)
        assert_close(result, by_scipy(name, x, **options))
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("name", with_right_answers(NAMES))
@settings(max_examples=60)
@given(data=st.data())
def test_the_switch_and_the_backend_run_it(name, data):
    x, options = draw_call(data, name)
    if x.dtype.kind == "c":
        options.pop("orthogonalize", None)
    function, before = getattr(scipy.fft, name), x.copy()
    for scope in (dlfft.enable, lambda: scipy.fft.set_backend(dlfft.scipy_backend, only=True)):
        with scope():
            # In single precision the switch leaves SciPy what has an offset, as a broadcast has.
            taken = widen(x) if scope is dlfft.enable else x
            assert runs_on_dlfft(function, taken, **options)
            assert function(taken, **options).flags.owndata
            result = function(x, **options)
        assert result.dtype == scipys_dtype(name, x)
        assert_close(result, by_scipy(name, x, **options))
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("name", ["dctn", "idstn", "rfftn"])
@pytest.mark.parametrize("options", [{"axes": 0}, {"s": 3}, {"s": np.int8(6), "axes": np.int8(-2)}])
def test_one_integer_may_stand_for_axes_and_lengths(name, options):
    function = getattr(scipy.fft, name)
    expected = function(X, **options)
    for scope in (dlfft.enable, lambda: scipy.fft.set_backend(dlfft.scipy_backend, only=True)):
        with scope():
            assert runs_on_dlfft(function, X, **options)
            assert_close(function(X, **options), expected)


@pytest.mark.parametrize("name", ["dst", "idstn"])
@pytest.mark.parametrize("options", [{"norm": "ortho"}, {"type": 3, "orthogonalize": True}])
def test_an_orthogonal_dst_stays_that_of_the_scipy_at_hand(name, options):
    function = getattr(scipy.fft, name)
    expected = function(X, **options)
    for scope in (dlfft.enable, lambda: scipy.fft.set_backend(dlfft.scipy_backend)):
        with scope():
            assert_close(function(X, **options), expected)


@pytest.mark.parametrize("name", with_right_answers(NAMES[:4]))
@settings(max_examples=30)
@given(data=st.data())
def test_each_axis_may_have_its_own_type(name, data):
    x = data.draw(arrays(DTYPES, shape=data.draw(st.lists(LENGTHS, min_size=2, max_size=3))))
    axes, norm = data.draw(distinct_axes(x.ndim)), data.draw(NORMS)
    types, expected = [data.draw(TYPES) for _ in axes], x
    for number, axis in zip(types, axes, strict=True):
        expected = by_scipy(name, expected, type=number, axis=axis, norm=norm)
    assert_close(getattr(dlfft, name + "n")(x, types, axes=axes, norm=norm), expected)


@pytest.mark.parametrize("name", NAMES)
def test_a_function_has_scipys_parameters_and_pickles(name):
    def defaults(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(parameter.name, parameter.default) for parameter in parameters]

    assert defaults(dlfft) == defaults(scipy.fft)
    assert pickle.loads(pickle.dumps(getattr(dlfft, name))) is getattr(dlfft, name)


def test_any_producer_is_read_and_never_overwritten(rng):
    x = noise(rng, (5, 6), "f4")
    expected = by_scipy("dstn", x)
    assert_close(dlfft.dstn(Producer(x), overwrite_x=True), expected)
    assert_close(by_scipy("dstn", x), expected)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize(("module", "types"), [(dlfft, 3), (dlfft, (3, 3)), (scipy.fft, 3)])
def test_overwrite_x_works_in_place_where_it_may(rng, module, types, dtype):
    x = noise(rng, (9, 16), dtype)[:, ::2]
    expected, read_only = by_scipy("dctn", x, type=3), np.broadcast_to(x, x.shape)
    with dlfft.enable():
        assert_close(module.dctn(read_only, types, overwrite_x=True), expected)
        assert module.dctn(x, types, None, None, None, True, -1) is x
    assert_close(x, expected)


@pytest.mark.parametrize("dtype", ["f8", "c8", "i4"])
@pytest.mark.parametrize("n", [2, 3, 7])
def test_switched_results_have_scipys_order_in_memory(dtype, n):
    x = np.ones((3, 4, 5), dtype).transpose(1, 2, 0)
    with dlfft.enable():
        result = scipy.fft.dct(x, n=n)
    assert list(np.argsort(result.strides)) == list(np.argsort(scipy.fft.dct(x, n=n).strides))


ODD_CALLS = [
    lambda fft: fft.dct(X, 0),
    lambda fft: fft.dct(X, 5),
    lambda fft: fft.idstn(X, -1),
    lambda fft: fft.dct(X, 2.0),
    lambda fft: fft.dct(X, "2"),
    lambda fft: fft.dct(X, None),
    lambda fft: fft.dct(X, np.int8(3)),
    lambda fft: fft.dct([1.0], 1),
    lambda fft: fft.idctn(X, 1, (4, 1)),
    lambda fft: fft.dst([1.0], 1),
    lambda fft: fft.dct([3], 4),
    lambda fft: fft.dct(X, n=0),
    lambda fft: fft.dct(X, n=-1),
    lambda fft: fft.dct(X, n=2.0),
    lambda fft: fft.dct(X, n=2**50),
    lambda fft: fft.dct(X, n=2**70),
    lambda fft: fft.dct(X, axis=2),
    lambda fft: fft.dct(X, axis=None),
    lambda fft: fft.dct(3.0),
    lambda fft: fft.dctn(3.0),
    lambda fft: fft.dctn(X, axes=()),
    lambda fft: fft.dctn(X, axes=0),
    lambda fft: fft.dctn(X, axes=2),
    lambda fft: fft.dctn(X, axes=(0, -2)),
    lambda fft: fft.dctn(X, axes=(1.0,)),
    lambda fft: fft.dctn(X, axes=(2**70,)),
    lambda fft: fft.dctn(X, s=3),
    lambda fft: fft.dctn(X, s=(0, 2)),
    lambda fft: fft.dctn(X, s=(None, 2)),
    lambda fft: fft.dctn(X, s=(3, 3, 3)),
    lambda fft: fft.dctn(X, s=(3,), axes=(0, 1)),
    lambda fft: fft.dctn(X, s=np.array([-1, 5]), axes=np.array([1, 0])),
    lambda fft: fft.dct(X[:0]),
    lambda fft: fft.dctn(X[:0]),
    lambda fft: fft.dct([]),
    lambda fft: fft.dct([], n=4),
    lambda fft: fft.dct(X, norm="Ortho"),
    lambda fft: fft.dct(X, workers=0),
    lambda fft: fft.dct(X, workers=1.5),
    lambda fft: fft.dct(X, orthogonalize=1),
    lambda fft: fft.dct(X, norm="ortho", orthogonalize=np.False_),
    lambda fft: fft.dct(X, plan=None),
    lambda fft: fft.dct(X.tolist()),
    lambda fft: fft.dct(X.astype(object)),
    lambda fft: fft.dct(np.ma.array(X)),
    lambda fft: fft.dct(["one"]),
    lambda fft: fft.dct([[1, 2], [3]]),
]
# In these dlfft's own functions differ from SciPy's.
LEFT_TO_SCIPY = [
    lambda fft: fft.dct(X.astype(np.longdouble)),
    lambda fft: fft.dct(X * 1j, orthogonalize=True),
    lambda fft: fft.dctn(X, (2, 3)),
]


def assert_ends_as_in_scipy(call, ours):
    try:
        expected = call(scipy.fft)
    except Exception as error:
        with pytest.raises(MemoryError if isinstance(error, MemoryError) else type(error)):
            ours()
    else:
        result = ours()
        assert np.asarray(result).dtype == np.asarray(expected).dtype
        np.testing.assert_allclose(result, expected, rtol=1e-14, atol=1e-13)


@pytest.mark.parametrize("call", ODD_CALLS)
def test_an_odd_call_ends_as_in_scipy(call):
    assert_ends_as_in_scipy(call, lambda: call(dlfft))


@pytest.mark.parametrize("call", ODD_CALLS + LEFT_TO_SCIPY)
@pytest.mark.parametrize(
    "scope",
    [dlfft.enable, lambda: scipy.fft.set_backend(dlfft.scipy_backend)],
    ids=["switch", "backend"],
)
def test_an_odd_call_ends_as_it_does_without_dlfft(scope, call):
    def ours():
        with scope():
            return call(scipy.fft)

    assert_ends_as_in_scipy(call, ours)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"type": 5}, ValueError, "1, 2, 3 or 4, not 5"),
        ({"type": (2, 0)}, ValueError, r"not \(2, 0\)"),
        ({"type": (2, 2, 2)}, ValueError, "type has 3 entries, and axes 2"),
        ({"type": ()}, ValueError, "type has 0 entries"),
        ({"type": "II"}, TypeError, "not 'II'"),
        ({"type": 1}, RuntimeError, "at least 2 points, and axis 0"),
        ({"type": (2, 1), "axes": (1, 0)}, RuntimeError, "at least 2 points, and axis 0"),
        ({"s": (2, 0)}, ValueError, "along axis 1"),
    ],
)
def test_a_bad_call_names_its_cause_and_writes_nothing(options, error, words):
    x = X[:1].copy()
    with pytest.raises(error, match=words):
        dlfft.dctn(x, overwrite_x=True, **options)
    np.testing.assert_array_equal(x, X[:1])


def test_long_double_is_refused():
    with pytest.raises(TypeError, match="long double"):
        dlfft.dct(X.astype(np.longdouble))
