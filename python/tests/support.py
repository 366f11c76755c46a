"""Random data, views of it, and comparison at the promised accuracy."""

import tracemalloc
import warnings

import dlfft
import numpy as np
from hypothesis import strategies as st

NORMS = st.sampled_from([None, "backward", "ortho", "forward"])
SEEDS = st.integers(0, 2**32)
LENGTHS = st.integers(1, 9) | st.sampled_from([12, 16, 17, 30, 37])

# The library promises 6e-7 and 1.2e-15 for any length. These leave room for the reference's
# own error, for chains of transforms, and for the scatter of very short ones.
TOLERANCES = {"e": 1e-3, "f": 1e-6, "d": 3e-15}


def noise(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind in "biu":
        return np.asarray(rng.integers(0, 2 if dtype.kind == "b" else 100, shape), dtype)
    values = rng.standard_normal(shape)
    if dtype.kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return np.asarray(values, dtype)


def widen(array):
    """The same values in double precision, for a reference."""
    array = np.asarray(array)
    return array.astype(np.result_type(array.dtype, np.float64))


def assert_close(actual, expected, floor=0.0):
    """Compares in the L2 norm, relative to `floor` where cancellation makes the result smaller."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    error = np.linalg.norm((widen(actual) - expected).ravel())
    size = max(np.linalg.norm(expected.ravel()), floor)
    assert error <= TOLERANCES[actual.dtype.char.lower()] * size


def runs_on_dlfft(call, *args, **kwargs):
    before = sum(dlfft.cache_info()[-2:])
    call(*args, **kwargs)
    return sum(dlfft.cache_info()[-2:]) > before


def assert_same_outcome(call, error):
    """With the switch and without: the exception, or the warnings and the result within `error`."""

    def outcome():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                result = call()
            except Exception as exception:
                return type(exception), None
        return (type(result), result.dtype, result.shape, {w.category for w in caught}), result

    kind, expected = outcome()
    with dlfft.enable():
        switched_kind, result = outcome()
    assert switched_kind == kind
    if expected is not None:
        np.testing.assert_allclose(widen(result), widen(expected), rtol=0, atol=error)


def peak_bytes(call):
    """The most that a second call holds of Python's and NumPy's memory."""
    call()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _stepped(a):
    view = np.zeros([2 * n for n in a.shape], a.dtype)[(slice(None, None, 2),) * a.ndim]
    view[...] = a
    return view


def _unaligned(a):
    view = np.ndarray(a.shape, a.dtype, np.zeros(a.nbytes + 1, np.uint8), 1)
    view[...] = a
    return view


def _field(a):
    view = np.zeros(a.shape, [("gap", a.real.dtype), ("value", a.dtype)])["value"]
    view[...] = a
    return view


def _read_only(a):
    view = a.view()
    view.flags.writeable = False
    return view


WRITABLE_VIEWS = {
    "row-major": np.copy,
    "column-major": lambda a: np.array(a, order="F"),
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "stepped": _stepped,
    "first axis innermost": lambda a: np.moveaxis(np.moveaxis(a, 0, -1).copy(), -1, 0),
}
AWKWARD_VIEWS = {
    "unaligned": _unaligned,
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "field of a record": _field,
}
VIEWS = {
    **WRITABLE_VIEWS,
    **AWKWARD_VIEWS,
    "read-only": _read_only,
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
}
# SciPy itself fails on some arrays in the other two.
SCIPY_VIEWS = {
    name: VIEWS[name] for name in VIEWS if name not in ("byte-swapped", "field of a record")
}


@st.composite
def arrays(draw, dtypes, views=VIEWS, shape=None):
    if shape is None:
        shape = draw(st.lists(LENGTHS, min_size=1, max_size=3))
    values = noise(np.random.default_rng(draw(SEEDS)), shape, draw(st.sampled_from(dtypes)))
    return views[draw(st.sampled_from(list(views)))](values)


def distinct_axes(rank):
    return st.lists(st.integers(-rank, rank - 1), min_size=1, unique_by=lambda axis: axis % rank)
