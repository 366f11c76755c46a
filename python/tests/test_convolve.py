"""Edges, correlation and tiles, for fftconvolve and for a Convolver."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import dlfft
import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from support import LENGTHS, arrays, assert_close, noise, widen

MODES = ["full", "same", "valid"]
EDGES = ["constant", "wrap", "reflect", "nearest"]

# Each is long enough for several tiles along an axis.
TILED = [((100_003,), (31,)), ((40_000,), (64,)), ((611, 530), (3, 4)), ((70, 90, 80), (2, 3, 2))]
TILED += [((30_000,), (401,))]  # too many taps for a direct sum


def direct_sum(x, kernel, mode, edge, correlate):
    """The definition, over the last axes of x. In mode valid, the kernel must fit within those."""
    x, kernel = widen(x), widen(np.flip(kernel).conj() if correlate else kernel)
    reach = {"full": lambda k: (k - 1, k - 1), "same": lambda k: (k // 2, (k - 1) // 2)}
    widths = [reach.get(mode, lambda k: (0, 0))(k) for k in kernel.shape]
    padded = x
    for axis, (before, after) in enumerate(widths, x.ndim - kernel.ndim):
        if edge == "constant":
            padded = np.pad(
                padded, [(before, after) if i == axis else (0, 0) for i in range(x.ndim)]
            )
        else:
            n = x.shape[axis]
            i = np.arange(-before, n + after)
            mirrored = np.minimum(i % (2 * n), (-1 - i) % (2 * n))
            index = {"wrap": i % n, "reflect": mirrored, "nearest": i.clip(0, n - 1)}[edge]
            padded = padded.take(index, axis)
    spans = list(zip(padded.shape[-kernel.ndim :], kernel.shape, strict=True))
    total = 0
    for tap, weight in np.ndenumerate(kernel):
        part = (slice(k - 1 - j, n - j) for j, (n, k) in zip(tap, spans, strict=True))
        total = total + weight * padded[(..., *part)]
    return total


def both_forms(x, kernel, mode, dtype, **options):
    yield dlfft.Convolver(kernel, x.shape[-kernel.ndim :], mode, dtype=dtype, **options)(x)
    yield dlfft.fftconvolve(x, kernel[(None,) * (x.ndim - kernel.ndim)], mode, **options)


@given(st.data(), st.sampled_from(["fF", "dD"]), st.sampled_from(MODES), st.booleans())
@pytest.mark.parametrize("edge", EDGES)
def test_small_arrays_match_the_direct_sum(edge, data, dtypes, mode, correlate):
    x = data.draw(arrays(dtypes))
    item = x.shape[data.draw(st.integers(0, x.ndim - 1)) :]
    longest = st.integers(1, 6) if len(item) == 3 else LENGTHS
    shape = [data.draw(st.integers(1, n) if mode == "valid" else longest) for n in item]
    kernel = data.draw(arrays(dtypes, shape=shape))
    expected, dtype = direct_sum(x, kernel, mode, edge, correlate), np.result_type(x, kernel)
    floor = np.linalg.norm(direct_sum(abs(x), abs(kernel), mode, edge, correlate))
    for result in both_forms(x, kernel, mode, dtype, edge=edge, correlate=correlate):
        assert result.dtype == dtype
        assert_close(result, expected, floor)


@pytest.mark.parametrize(("shape", "kernel_shape"), TILED)
@pytest.mark.parametrize("edge", EDGES)
def test_tiles_match_the_direct_sum_in_every_mode(rng, shape, kernel_shape, edge):
    for mode, correlate in itertools.product(MODES, [False, True]):
        dtype = rng.choice(list("fdFD"))
        x, kernel = noise(rng, shape, dtype), noise(rng, kernel_shape, dtype)
        expected, workers = direct_sum(x, kernel, mode, edge, correlate), int(rng.integers(1, 4))
        options = {"edge": edge, "correlate": correlate, "workers": workers}
        for result in both_forms(x, kernel, mode, dtype, **options):
            assert_close(result, expected)


@pytest.mark.parametrize(("shape", "kernel_shape"), [*TILED, ((5, 1), (4, 3)), ((300, 7), (9, 5))])
@pytest.mark.parametrize("edge", EDGES)
def test_mode_same_is_that_of_ndimage(rng, shape, kernel_shape, edge):
    x, kernel = noise(rng, shape, "D"), noise(rng, kernel_shape, "D")
    origin = [k % 2 - 1 for k in kernel_shape]
    expected = {
        False: scipy.ndimage.convolve(x, kernel, mode=edge, origin=origin),
        True: scipy.ndimage.correlate(x, kernel, mode=edge),
    }
    for correlate, wanted in expected.items():
        for result in both_forms(x, kernel, "same", "D", edge=edge, correlate=correlate):
            assert_close(result, wanted)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shapes", [((9, 8), (4, 3)), ((4, 3), (9, 8)), ((1, 6), (5, 4)), ((), ())])
def test_correlation_is_that_of_scipy_signal(rng, mode, shapes):
    x, kernel = (noise(rng, shape, "D") for shape in shapes)
    expected = scipy.signal.fftconvolve(x, np.flip(kernel).conj(), mode)
    assert_close(dlfft.fftconvolve(x, kernel, mode, correlate=True), expected)


@pytest.mark.parametrize("edge", EDGES)
def test_only_the_listed_axes_have_edges_and_are_reversed(rng, edge):
    x, kernels = noise(rng, (3, 50), "D"), noise(rng, (3, 6), "D")
    result = dlfft.fftconvolve(x, kernels, "same", -1, edge=edge, correlate=True)
    pairs = zip(x, kernels, strict=True)
    assert_close(result, [direct_sum(*pair, "same", edge, True) for pair in pairs])


def test_a_convolver_copies_its_kernel_pickles_and_is_shared_by_threads(rng):
    images, kernel = noise(rng, (8, 40, 50), "f"), noise(rng, (3, 5), "f")
    expected = direct_sum(images, kernel, "same", "reflect", False)
    blur = dlfft.Convolver(kernel, (40, 50), "same", edge="reflect")
    kernel[...] = 0
    with ThreadPoolExecutor(4) as pool:
        assert_close(list(pool.map(blur, images)), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(blur))(images), blur(images))
    assert (blur.shape, blur.dtype) == ((40, 50), "f")
    assert "reflect" in repr(blur)


def test_a_convolver_converts_its_source_and_writes_to_any_out(rng):
    x, kernel = noise(rng, (2, 30), "B"), noise(rng, 5, "f")
    smooth, expected = (
        dlfft.Convolver(kernel, 30, "same"),
        direct_sum(x, kernel, "same", "constant", 0),
    )
    assert_close(smooth(x), expected)
    own, other = x.astype("f"), np.empty((30, 2), "F").T
    assert smooth(own, out=other) is other
    assert smooth(own, out=own) is own
    assert_close(other, expected)
    assert_close(own, expected)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: dlfft.fftconvolve(x, x, edge="mirror"), ValueError, "edge must be.*'mirror'"),
        (lambda x: dlfft.fftconvolve(x, x[0]), ValueError, r"2 and 1 axes.*kernel\[None\]"),
        (lambda x: dlfft.Convolver(x, (4, 4), edge=None), ValueError, "edge must be"),
        (lambda x: dlfft.Convolver(x, (4, 4), "wrap"), ValueError, "mode must be"),
        (lambda x: dlfft.Convolver(x, 4), ValueError, "2 axes"),
        (lambda x: dlfft.Convolver(x[:0], (4, 4)), ValueError, "shape"),
        (lambda x: dlfft.Convolver(x, (4, -4)).explain(), ValueError, "negative"),
        (lambda x: dlfft.Convolver(x, (2, 8), "valid").explain(), ValueError, "fit within"),
        (lambda x: dlfft.Convolver(x, (4, 5))(x), ValueError, "does not end in"),
        (lambda x: dlfft.Convolver(x, (4, 4))(x, out=x), ValueError, r"the result \(7, 7\)"),
        (lambda x: dlfft.Convolver(x, (4, 4), dtype="d")(x + 1j), TypeError, "complex"),
    ],
)
def test_a_bad_convolution_says_why_and_writes_nothing(call, error, words):
    x = np.ones((4, 4))
    with pytest.raises(error, match=words):
        call(x)
    assert np.all(x == 1)


def test_100_million_samples_take_under_16_mib_beyond_input_and_output(run_script):
    """The figure includes loading and starting the library."""
    done = run_script("""
        import numpy as np, dlfft

        def resident(field):
            with open("/proc/self/status") as status:
                return 1024 * next(int(line.split()[1]) for line in status if field in line)

        x, taps = np.ones(100_000_000, "f"), np.ones(101, "f")
        before = resident("VmRSS")
        result = dlfft.fftconvolve(x, taps, workers=2)
        print(resident("VmHWM") - before - result.nbytes)
        assert 100.999 < result[100:-100].min() <= result.max() < 101.001
    """)
    assert int(done.stdout) < 16 << 20


def test_a_second_call_works_nothing_out_again_and_converts_nothing(monkeypatch):
    x, kernel = np.ones((4, 9)), np.ones((1, 3))
    first = dlfft.fftconvolve(x, kernel, "same", (1,))
    monkeypatch.delattr("dlfft._convolve.convolved_axes")
    monkeypatch.delattr("dlfft._convolve.converted")
    np.testing.assert_array_equal(dlfft.fftconvolve(x, kernel, "same", [1]), first)
    with pytest.raises(TypeError, match="integer"):
        dlfft.fftconvolve(x, kernel, "same", (1.0,))


def test_plain_arrays_take_the_direct_path_with_each_mode_and_edge(rng, monkeypatch):
    x, kernel = noise(rng, (3, 20), "f8"), noise(rng, (1, 5), "f8")
    calls = [{"mode": mode} for mode in ("full", "same", "valid")]
    calls += [{"edge": edge} for edge in ("wrap", "reflect", "nearest")]
    swapped_bytes = x.astype(x.dtype.newbyteorder())  # which the direct path leaves
    expected = [dlfft.fftconvolve(swapped_bytes, kernel, axes=1, **options) for options in calls]
    monkeypatch.delattr(dlfft._convolve, "_convolve")
    for options, result in zip(calls, expected, strict=True):
        assert np.array_equal(dlfft.fftconvolve(x, kernel, axes=1, **options), result)
