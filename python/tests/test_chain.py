"""dlfft.Chain: its results, the inputs that it takes, and its errors."""

import copy
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dlfft
import numpy as np
import pytest
from chain_model import check_seeds
from dlfft import Chain
from numpy.lib.stride_tricks import sliding_window_view
from support import AWKWARD_VIEWS, assert_close, noise, peak_bytes, widen

PROJECT = Chain().multiply("probe").fft().set_modulus("measured").ifft()
LOWER_LEVELS = {"avx512": ["avx2", "portable"], "avx2": ["portable"], "neon": ["portable"]}


@pytest.fixture
def scan(rng):
    operands = {"probe": noise(rng, (24, 20), "F"), "measured": noise(rng, (5, 24, 20), "f")}
    return noise(rng, (5, 24, 20), "F"), operands


@pytest.mark.recent
@pytest.mark.parametrize(("count", "large"), [(1000, False), (10, True)])
def test_random_chains_match_their_steps_in_numpy(count, large):
    check_seeds(range(count), large)


@pytest.mark.recent
def test_random_chains_match_at_every_lower_level(run_script):
    for level in LOWER_LEVELS.get(dlfft.simd_level(), []):
        code = f"""
            import sys
            sys.path.insert(0, {str(Path(__file__).parent)!r})
            import chain_model, dlfft
            assert dlfft.simd_level() == {level!r}
            chain_model.check_seeds(range(2000, 2300))
            chain_model.check_seeds(range(2000, 2003), large=True)
        """
        run_script(code, os.environ | {"DLFFT_SIMD": level})


@pytest.mark.parametrize("dtype", "bBhHefdFD")
def test_overlapping_frames_are_read_where_they_lie(rng, dtype):
    frames = sliding_window_view(noise(rng, 100_000, dtype), 256)[::64]
    chain, window = Chain(-1).multiply("window").fft(), np.hanning(256).astype("f")
    out = np.empty(*chain.result(frames, window=window))
    assert peak_bytes(lambda: chain(frames, out, window=window)) < 20_000
    assert_close(out, np.fft.fft(widen(frames) * window))


@pytest.mark.parametrize(
    ("sources", "result"), [("bBhHefF", "F"), ("?iIlLqQdD", "D")], ids=["single", "double"]
)
@pytest.mark.parametrize("w", [2, 2.0, 2 + 0j, np.float32(2), [2], np.full(3, 2, "B"), [[2.0]]])
def test_the_source_sets_the_precision(sources, result, w):
    for dtype in sources:
        spectrum = Chain(-1).multiply("w").fft()(np.ones((1, 3), dtype), w=w)
        assert spectrum.dtype == result
        assert_close(spectrum, [[6, 0, 0]])


@pytest.mark.parametrize("dtype", "bBhHe")
def test_narrow_sources_keep_their_extremes(dtype):
    limits = np.finfo(dtype) if dtype == "e" else np.iinfo(dtype)
    x = np.array([limits.min, limits.max], dtype)
    assert Chain(0)(x).tolist() == x.tolist()


def test_a_numbers_value_is_no_part_of_the_plan():
    chain, x = Chain(-1).map("x * gain").fft(), np.ones(4, "f")
    chain(x, gain=1.0)
    misses = dlfft.cache_info().misses
    assert [chain(x, gain=gain)[0] for gain in (2.0, 3, np.float64(-1))] == [8, 12, -4]
    assert dlfft.cache_info().misses == misses


def test_an_operand_may_be_updated_in_place(rng):
    x, total = noise(rng, (2, 40, 50), "F")
    expected = total + 0.5 * np.fft.fft2(widen(x))
    assert Chain().fft().map("total + rate * x")(x, out=total, total=total, rate=0.5) is total
    assert_close(total, expected)


def test_a_broadcast_operand_is_converted_only_once():
    x, chain = np.ones((500, 500), "f"), Chain().multiply("w")
    weights = np.broadcast_to(np.arange(500), x.shape)
    assert peak_bytes(lambda: chain(x, x, w=weights)) < 20_000
    assert_close(x, weights**2)


def test_a_dense_array_may_have_an_odd_stride_that_is_never_taken():
    x = np.ndarray((1, 4), "f", np.ones(4, "f"), strides=(3, 4))
    assert Chain().multiply("w")(x, w=x).tolist() == [[1] * 4]


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_moduli_neither_overflow_nor_underflow(scale):
    x = np.array([[3 + 4j, 0]], "F") * np.float32(scale)
    assert_close(Chain().abs()(x), [[5 * scale, 0]])
    assert_close(Chain().set_modulus()(x), [[0.6 + 0.8j, 1]])


def test_a_batch_may_be_empty():
    x = np.ones((0, 3, 4), "f")
    assert Chain().rfft()(x).shape == (0, 3, 3)
    assert Chain().fft().sum(0)(x).tolist() == np.zeros((3, 4)).tolist()


def test_each_axis_may_have_its_own_type_of_cosine(rng):
    x = noise(rng, (5, 6), "d")
    assert_close(Chain((1, 0)).dct((1, 4))(x), dlfft.dct(dlfft.dct(x, 1), 4, axis=0))


def test_a_new_result_is_aligned_and_in_the_sources_order():
    result = Chain().fft()(np.ones((5, 7), "f", order="F"))
    assert result.flags.f_contiguous
    assert result.ctypes.data % 64 == 0


def test_a_step_leaves_its_chain_as_it_was(scan):
    x, _ = scan
    forward = Chain().fft()
    spectrum = forward(x)
    assert_close(forward.ifft()(x), x)
    assert_close(forward.abs()(x), abs(spectrum))
    np.testing.assert_array_equal(forward(x), spectrum)


def test_copies_pickles_and_the_repr_give_the_same_bits(scan):
    x, operands = scan
    chain = PROJECT.multiply("probe", conjugate=True).resize([9, 8], "center").sum(0).abs2()
    chain = chain.dst([2, 3], "ortho").rfft().irfft(7).ifft(centered=True).set_modulus().real()
    expected = chain(x, **operands)
    for twin in (pickle.loads(pickle.dumps(chain)), copy.deepcopy(chain), eval(repr(chain))):
        assert repr(twin) == repr(chain)
        np.testing.assert_array_equal(twin(x, **operands), expected)


def test_threads_share_a_chain_from_its_first_call(scan):
    x, operands = scan
    inputs, chain = [x * (i + 1j) for i in range(64)], PROJECT.abs2().sum(0)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda item: chain(item, **operands), inputs))
    np.testing.assert_array_equal(results, [chain(item, **operands) for item in inputs])


def test_explain_names_the_level_and_touches_nothing(scan):
    x, operands = scan
    before = x.copy()
    assert dlfft.simd_level() in PROJECT.explain(x, **operands)
    assert dlfft.simd_level() in PROJECT.explain(x, out=x, **operands)
    np.testing.assert_array_equal(x, before)


def test_calls_keep_no_reference_and_no_memory(scan):
    x, operands = scan
    probe, wrong = operands["probe"], np.ones(3, "h")

    def calls():
        for _ in range(200):
            PROJECT.abs()(x, **operands)
            PROJECT.result(x, **operands)
            PROJECT.explain(x, x, **operands)
            for arguments in ({"probe": probe}, {"out": wrong, **operands}):
                with pytest.raises(TypeError):
                    PROJECT(x, **arguments)

    counts = [sys.getrefcount(array) for array in (x, probe, wrong, x.dtype)]
    assert peak_bytes(calls) < 200_000
    assert [sys.getrefcount(array) for array in (x, probe, wrong, x.dtype)] == counts


def test_an_operand_may_have_any_other_name():
    chain = Chain(0).multiply("x").multiply("self").multiply("ψ 0")
    assert chain([1], **{"x": 2, "self": 3, "ψ 0": 5}).tolist() == [30]


@pytest.mark.parametrize(
    ("method", "arguments", "error", "words"),
    [
        ("fft", ["unit"], ValueError, "norm"),
        ("irfft", [4.0], TypeError, "float"),
        ("irfft", [2**63], ValueError, "out of range"),
        ("dct", [5], ValueError, "1, 2, 3 or 4"),
        ("idst", [()], ValueError, "0 entries"),
        ("multiply", [np.ones(1)], TypeError, "name"),
        ("multiply", ["out"], ValueError, "'out'"),
        ("multiply", ["a\0b"], ValueError, "named"),
        ("set_modulus", [""], ValueError, "named"),
        ("resize", [(4, 4), "end"], ValueError, "anchor"),
        ("resize", [()], ValueError, "shape"),
        ("sum", [0.0], TypeError, "float"),
        ("map", [abs], TypeError, "string"),
        ("map", ["x * out"], ValueError, "'out'"),
        ("map", ["x\0 + 1"], ValueError, "null"),
        ("keep", [3], TypeError, "name"),
        ("sum", [2**32], ValueError, "out of range"),
    ],
)
def test_a_bad_argument_names_its_step(method, arguments, error, words):
    with pytest.raises(error, match=rf"{words}.*in step 2 \({method}"):
        getattr(Chain().abs(), method)(*arguments)


@pytest.mark.parametrize(
    ("chain", "operands", "error", "words"),
    [
        (Chain().fft().rfft(), {}, TypeError, r"step 2 \(rfft"),
        (Chain().fft().irfft(0), {}, ValueError, r"step 2 \(irfft"),
        (Chain().fft().resize(4), {}, ValueError, r"step 2 \(resize"),
        (Chain().fft().resize((4, -1)), {}, ValueError, "step 2"),
        (Chain().fft().resize((2**40, 2**40)), {}, MemoryError, r"step 2 \(resize"),
        (Chain().fft().dct((1, 2, 3)), {}, ValueError, r"step 2 \(dct"),
        (Chain().sum((-2, -1)).fft(), {}, ValueError, r"step 2 \(fft"),
        (Chain().fft().sum((0, -3)), {}, ValueError, r"repeated, in step 2 \(sum"),
        (Chain().fft().map("x ^ 2"), {}, ValueError, r"\*\*.*step 2 \(map\):\n +x \^ 2\n +\^$"),
        (Chain().fft().map("np.exp(x)"), {}, ValueError, r"(?s)exp.*step 2 \(map"),
        (Chain().fft().map("__import__('os')"), {}, ValueError, r"step 2 \(map"),
        (Chain().fft().map("x * gain"), {}, TypeError, r'"gain" is missing.*step 2.*\n +x \* gain'),
        (Chain().fft().map("minimum(x, 1)"), {}, TypeError, r"(?s)complex.*step 2 \(map"),
        (Chain().fft().map("x * gain"), {"gain": 1e60}, ValueError, r"overflow.*step 2 \(map"),
        (Chain().fft().sum(3), {}, ValueError, r"step 2 \(sum"),
        (Chain((1, -2)).fft(), {}, ValueError, "repeated"),
        (Chain(3).fft(), {}, ValueError, "range"),
        (Chain(()).fft(), {}, ValueError, "axes"),
        (PROJECT, {"probe": 1}, TypeError, r"missing, in step 3 \(set_modulus"),
        (PROJECT, {"probe": 1, "measured": 1, "norm": "ortho"}, TypeError, '"norm" is unused'),
        (PROJECT, {"probe": 1, "measured\0": 1}, ValueError, "null"),
        (PROJECT, {"probe": 1, "measured": np.ones(7)}, ValueError, "broadcast.*step 3"),
        (PROJECT, {"probe": None, "measured": 1}, TypeError, r"object, in step 1 \(multiply"),
        (PROJECT, {"probe": 1, "measured": [[1], []]}, ValueError, "step 3"),
        (PROJECT, {"probe": 1, "measured": 1, "workers": 0}, ValueError, "workers"),
    ],
)
def test_a_call_that_does_not_fit_says_why_and_writes_nothing(chain, operands, error, words):
    x = np.ones((2, 4, 4), "F")
    with pytest.raises(error, match=words):
        chain(x, out=x, **operands)
    assert np.all(x == 1)


@pytest.mark.parametrize(
    ("choose", "error", "words"),
    [
        (lambda x, w: np.ones((4, 4), "D"), TypeError, "complex128.*complex64"),
        (lambda x, w: np.ones((4, 4), "B"), TypeError, "uint8.*complex64"),
        (lambda x, w: [[1]], TypeError, "list"),
        (lambda x, w: np.ones((4, 5), "F"), ValueError, "shape"),
        (lambda x, w: np.broadcast_to(np.ones(4, "F"), (4, 4)), ValueError, "read-only"),
        (lambda x, w: AWKWARD_VIEWS["unaligned"](x), ValueError, "misaligned"),
        (lambda x, w: x.T, ValueError, "source"),
        (lambda x, w: w.T, ValueError, "operand.*step 1"),
    ],
)
def test_a_bad_out_is_refused(choose, error, words):
    x, w = np.ones((2, 4, 4), "F")
    out = choose(x, w)
    with pytest.raises(error, match=words):
        Chain().multiply("w").fft()(x, out, w=w)
    assert np.all(np.equal(out, 1))


@pytest.mark.parametrize(
    ("x", "error"), [(np.ones((2, 2), "g"), TypeError), ([["a"]], TypeError), (1.0, ValueError)]
)
def test_a_bad_source_is_refused(x, error):
    with pytest.raises(error):
        Chain(None).fft()(x)


def test_a_chain_has_64_steps_at_most():
    chain, operands = Chain(0), {f"w{i}": np.array([-1j]) for i in range(64)}
    for name in operands:
        chain = chain.multiply(name)
    assert chain([3], **operands).tolist() == [3]
    with pytest.raises(ValueError, match="at most 64 steps, in step 65"):
        chain.abs()([3], **operands)


@pytest.mark.parametrize(
    ("operand", "fate"),
    [
        (np.full(4, 1e-50), "vanish"),
        (np.array([0, 1e-44j, np.nan, 0]), "vanish"),
        (np.broadcast_to(-1e-50, 4), "vanish"),
        (1e-50, "vanish"),
        (np.array([1, 1e40, 1, np.inf]), "overflow"),
        ([1e-50, 1, 1, 1 - 1e40j], "overflow"),
    ],
)
def test_an_operand_that_single_precision_cannot_hold_is_refused(operand, fate):
    x, chain = np.ones(4, "F"), Chain(0).fft().multiply("gain")
    with pytest.raises(ValueError, match=f'"gain" would {fate} in .*step 2'):
        chain(x, out=x, gain=operand)
    assert np.all(x == 1)
    assert chain(x.astype("D"), gain=operand).dtype == "D"


@pytest.mark.parametrize("operand", [[1, 1e-50], [0.0, 0.0], [np.inf, 2], [np.nan, 1e-30]])
def test_an_operands_tails_zeros_and_infinities_are_converted(operand):
    with np.errstate(all="raise"):
        result = Chain(0).multiply("w")(np.ones(2, "f"), w=operand)
    np.testing.assert_array_equal(result, np.array(operand, "f"), strict=True)
