"""dlfft.nufft against direct sums. test_nufft_finufft.py compares it with FINUFFT."""

import contextlib
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dlfft
import numpy as np
import pytest
from dlfft import _core, nufft
from dlfft._arrays import dtype_code
from hypothesis import given
from hypothesis import strategies as st
from nufft_support import assert_within, direct_sums
from support import AWKWARD_VIEWS, SEEDS, VIEWS, WRITABLE_VIEWS, noise

X = np.linspace(-3, 3, 20)
C, F = np.exp(1j * X**2), np.exp(1j * np.arange(8) ** 2)


def plan_of(nufft_type=1, modes=8, points=(X,), **options):
    plan = nufft.Plan(nufft_type, modes, **options)
    plan.setpts(*points)
    return plan


@given(
    seed=SEEDS,
    modes=st.lists(st.integers(4, 13), min_size=1, max_size=3).map(tuple),
    batch=st.sampled_from([(), (1,), (3,)]),
    nufft_type=st.sampled_from([1, 2]),
    precision=st.sampled_from([("c8", 1e-2), ("c8", 1e-5), ("c16", 1e-6), ("c16", 1e-12)]),
    points_dtype=st.sampled_from(["f4", "f8"]),
    isign=st.integers(-2, 2),
    modeord=st.integers(0, 1),
)
def test_functions_and_plans_match_the_sums(
    seed, modes, batch, nufft_type, precision, points_dtype, isign, modeord
):
    rng, (dtype, eps), sign = np.random.default_rng(seed), precision, -1 if isign < 0 else 1
    points = rng.uniform(-10, 10, (len(modes), 60)).astype(points_dtype)
    c, f = noise(rng, (*batch, 60), dtype), noise(rng, batch + modes, dtype)
    data, other = (c, f) if nufft_type == 1 else (f, c)
    options = {"eps": eps, "isign": isign, "modeord": modeord}

    function = getattr(nufft, f"nufft{len(modes)}d{nufft_type}")
    result = function(*points, data, *[modes] * (nufft_type == 1), **options)
    assert (result.dtype, result.flags.c_contiguous) == (dtype, True)
    assert_within(result, direct_sums(nufft_type, points, data, modes, sign, modeord), eps)

    plan = plan_of(nufft_type, modes, points, n_trans=max(batch, default=1), dtype=dtype, **options)
    assert np.array_equal(plan.execute(data), result)
    expected = direct_sums(3 - nufft_type, points, other, modes, -sign, modeord)
    assert_within(plan.execute_adjoint(other), expected, eps)


def test_the_default_signs_are_opposite():
    for result in nufft.nufft1d1(X, C, 8), plan_of(1).execute(C):
        assert_within(result, direct_sums(1, [X], C, (8,), +1), 1e-6)
    for result in nufft.nufft1d2(X, F), plan_of(2).execute(F):
        assert_within(result, direct_sums(2, [X], F, (8,), -1), 1e-6)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_inputs_may_lie_anyhow(view, rng):
    x, y, f = view(X), view(X**2), view(noise(rng, (2, 3, 5, 6), "c16"))
    assert_within(nufft.nufft2d2(x, y, f), direct_sums(2, [x, y], f, (5, 6), -1), 1e-6)


@pytest.mark.parametrize("name", [*WRITABLE_VIEWS, "unaligned", "field of a record"])
def test_out_may_lie_anyhow_and_gives_the_modes(name):
    out = {**WRITABLE_VIEWS, **AWKWARD_VIEWS}[name](np.zeros((5, 6), "c16"))
    assert nufft.nufft2d1(X, X**2, C, out=out) is out
    assert np.array_equal(out, nufft.nufft2d1(X, X**2, C, [5, 6]))


def test_out_may_be_the_data_and_either_may_have_a_batch_of_one():
    expected, c = nufft.nufft1d1(X, C, 20), C.copy()
    assert np.array_equal(nufft.nufft1d1(X, c, out=c), expected)
    assert np.array_equal(nufft.nufft1d1(X, C, out=np.empty((1, 20), "c16")), [expected])
    assert np.array_equal(nufft.nufft1d1(X, C[None], out=np.empty(20, "c16")), expected)


def test_lists_integers_and_reals_are_converted():
    result = nufft.nufft2d1([0, 1, 2], (3, 4, 5), [1, 0, 2], np.int64(6))
    assert_within(result, direct_sums(1, [[0, 1, 2], [3, 4, 5]], [1, 0, 2], (6, 6), 1), 1e-6)
    assert nufft.nufft1d2(X, F.real.astype("f4"), eps=np.float32(1e-6)).dtype == "c8"
    assert plan_of().execute(C.astype("c8")).dtype == "c16"


def test_no_points_and_no_items_are_valid():
    none = np.empty(0)
    assert np.array_equal(nufft.nufft1d1(none, none, out=np.ones(4, "c16")), np.zeros(4))
    assert nufft.nufft1d2(none, np.ones((3, 4))).shape == (3, 0)
    assert nufft.nufft1d2(X, np.ones((0, 4))).shape == (0, 20)


def test_a_plan_describes_itself():
    plan = plan_of(2, [6, 7], (X, X), n_trans=3, dtype=np.complex64)
    assert (plan.type, plan.dim, plan.n_modes, plan.n_trans, plan.dtype) == (2, 2, (6, 7), 3, "c8")
    assert dlfft.simd_level() in repr(plan)


def test_points_are_copied_and_may_be_replaced():
    x = X.copy()
    plan = plan_of(2, points=[x])
    x[:] = np.nan
    with pytest.raises(RuntimeError, match="finite"):
        plan.setpts(x)
    for same in plan, pickle.loads(pickle.dumps(plan)):
        assert np.array_equal(same.execute(F), nufft.nufft1d2(X, F))
    plan.setpts(X[:5], None, np.empty(0))
    assert np.array_equal(plan.execute(F), nufft.nufft1d2(X[:5], F))


def test_a_plan_works_in_a_forked_child(run_script):
    run_script("""
        import os, numpy as np, dlfft
        plan = dlfft.nufft.Plan(2, 8)
        plan.setpts(np.arange(5.0))
        expected = plan.execute(np.arange(8))
        if os.fork() == 0:
            os._exit(not np.array_equal(plan.execute(np.arange(8)), expected))
        assert os.wait()[1] == 0
    """)


def test_a_loop_of_calls_does_not_keep_their_plans(run_script):
    run_script("""
        import re, pathlib, numpy as np, dlfft.nufft
        def resident_mib():
            status = pathlib.Path("/proc/self/status").read_text()
            return int(re.findall(r"VmRSS:\\s*(\\d+)", status)[0]) >> 10
        x, sizes = np.linspace(-3, 3, 500_000), []
        for _ in range(20):
            dlfft.nufft.nufft1d2(x, np.ones(8), eps=0.1)
            sizes.append(resident_mib())
        assert sizes[-1] - sizes[0] < 60, sizes
    """)


def test_threads_share_a_plan(rng):
    plan, images = (
        plan_of(2, (32, 32), noise(rng, (2, 3000), "f8")),
        noise(rng, (16, 32, 32), "c16"),
    )
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(plan.execute, images)), list(map(plan.execute, images)))


def test_other_threads_run_during_a_call(rng):
    plan, c = plan_of(1, 64, noise(rng, (1, 100_000), "f8")), noise(rng, 100_000, "c16")
    out, may_start, has_run = np.empty(64, "c16"), threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_start.wait() and has_run.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a call that releases the GIL lets it in
    try:
        other.start()
        may_start.set()
        run, handle = _core.nufft_run, plan._transform._handle
        assert any(run(handle, out, c, True) or has_run.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize(
    ("environment", "set_workers", "nthreads", "expected"),
    [
        ({}, None, 0, 0),
        ({"OMP_NUM_THREADS": " 3,2"}, None, 0, 3),
        ({"OMP_NUM_THREADS": "many"}, None, 0, 0),
        ({"OMP_NUM_THREADS": "3", "DLFFT_WORKERS": "2"}, None, 0, 0),
        ({"OMP_NUM_THREADS": "3"}, 4, 0, 4),
        ({"OMP_NUM_THREADS": "3"}, 4, 5, 5),
    ],
)
def test_the_count_of_threads(environment, set_workers, nthreads, expected, monkeypatch):
    dlfft.simd_level()  # the library reads the environment once, and must not see this one
    for name in "OMP_NUM_THREADS", "DLFFT_WORKERS":
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    counts, create = [], _core.nufft_create
    monkeypatch.setattr(_core, "nufft_create", lambda *a: counts.append(a[-1]) or create(*a))
    with contextlib.nullcontext() if set_workers is None else dlfft.set_workers(set_workers):
        nufft.nufft1d2(X, F, nthreads=nthreads)
    assert counts == [expected]


@pytest.mark.parametrize(("dtype", "least"), [("c8", 1e-6), ("c16", 1e-14)])
def test_too_small_a_tolerance_becomes_the_librarys_least_if_allowed(dtype, least):
    f = F.astype(dtype)
    for eps in 0, least / 2:
        with pytest.raises(RuntimeError, match=f"least is {least}.*allow_tol_too_small"):
            nufft.nufft1d2(X, f, eps=eps)
        result = nufft.nufft1d2(X, f, eps=eps, allow_tol_too_small=1)
        assert np.array_equal(result, nufft.nufft1d2(X, f, eps=least))
    with pytest.raises(ValueError, match="cannot be met"):
        _core.nufft_create((X,), dtype_code(f.dtype), [8], least * 0.99, -1, False, 1)


def test_tuning_options_change_nothing():
    tuned = nufft.nufft1d2(X, F, upsampfac=1.25, fftw=0, spread_sort=0, spreadinterponly=0)
    assert np.array_equal(tuned, nufft.nufft1d2(X, F))


BAD_VALUES = {
    "nufft_type must be": lambda out: nufft.Plan(0, 8),
    "1, 2 or 3 lengths": lambda out: nufft.Plan(1, (2, 2, 2, 2)),
    "at least 1$": lambda out: nufft.Plan(1, (4, 0)),
    "n_trans must": lambda out: nufft.Plan(1, 8, 0),
    "not float64": lambda out: nufft.Plan(1, 8, dtype=float),
    "not NaN": lambda out: nufft.Plan(1, 8, eps=np.nan),
    "modeord must": lambda out: nufft.Plan(1, 8, modeord=2),
    "nthreads must": lambda out: nufft.Plan(1, 8, nthreads=-(10**6)),
    "call setpts": lambda out: nufft.Plan(1, 8).execute(C, out),
    "y is missing": lambda out: plan_of(1, (8, 8)),
    "y has no place": lambda out: plan_of(1, 8, (X, X)),
    "n_trans=2 needs": lambda out: plan_of(n_trans=2).execute(C, out),
    "n_trans=1 needs": lambda out: plan_of().execute([C, C], out),
    r"modes of \(8,\)": lambda out: plan_of().execute_adjoint(F[1:], out),
    "needs n_modes or out": lambda out: nufft.nufft1d1(X, C),
    "integers": lambda out: nufft.nufft1d1(X, C, 8.0, out),
    "must have 2 lengths": lambda out: nufft.nufft2d1(X, X, C, (8,), out),
    "out has shape": lambda out: nufft.nufft1d1(X, C, 9, out),
    "20 values": lambda out: nufft.nufft1d1(X, C[1:], 8, out),
    "needs 2 axes": lambda out: nufft.nufft2d2(X, X, F, out),
    "must be a vector": lambda out: nufft.nufft1d1(X[None], C, 8, out),
    "y has 19": lambda out: nufft.nufft2d1(X, X[1:], C, 8, out),
    "point 19 is .Inf": lambda out: nufft.nufft1d1(np.r_[X[1:], np.inf], C, 8, out),
}
OTHER_REFUSALS = {
    "type 3": (NotImplementedError, lambda out: nufft.Plan(3, 1)),
    "none of type 3": (NotImplementedError, lambda out: nufft.nufft1d3(X, C, X, out)),
    "spreadinterponly": (NotImplementedError, lambda out: nufft.Plan(1, 8, spreadinterponly=1)),
    "limit": (MemoryError, lambda out: nufft.Plan(1, (2**12, 2**12, 2**12))),
    "no option 'modeOrd'": (TypeError, lambda out: nufft.nufft1d1(X, C, 8, out, modeOrd=1)),
    "x must be real": (TypeError, lambda out: nufft.nufft1d1(C, X, 8, out)),
    "would round": (TypeError, lambda out: plan_of(dtype="c8").execute(C)),
    "out is complex128": (TypeError, lambda out: nufft.nufft1d1(X, C.astype("c8"), 8, out)),
    "read-only": (TypeError, lambda out: nufft.nufft1d1(X, C, 8, VIEWS["read-only"](out))),
}
REFUSALS = {words: (ValueError, call) for words, call in BAD_VALUES.items()} | OTHER_REFUSALS


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_its_cause_and_writes_nothing(words):
    (kind, call), out = REFUSALS[words], F.copy()
    with pytest.raises(kind, match=words) as caught:
        call(out)
    assert isinstance(caught.value, (TypeError, RuntimeError))
    assert np.array_equal(out, F)
