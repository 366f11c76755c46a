"""One program, run with dlfft.nufft and with the finufft package."""

import inspect

import dlfft.nufft
import finufft
import numpy as np
import pytest
from nufft_support import assert_within
from support import noise

MODULES = dlfft.nufft, finufft
X, C, F = np.linspace(-3, 3, 20), np.ones(20, "c16"), np.ones(8, "c16")


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def test_the_names_and_signatures_are_the_same():
    assert sorted(dlfft.nufft.__all__) == sorted(finufft.__all__)
    members = [name for name in dir(finufft.Plan) if not name.startswith("_")]
    assert members == [name for name in dir(dlfft.nufft.Plan) if not name.startswith("_")]
    for name in finufft.__all__:
        if not name.endswith("3"):
            assert parameters(getattr(dlfft.nufft, name)) == parameters(getattr(finufft, name))
    for name in "setpts", "execute", "execute_adjoint":
        ours, theirs = (getattr(module.Plan, name) for module in MODULES)
        assert parameters(ours) == parameters(theirs)


def test_every_option_is_known():
    for name, _ in finufft._finufft.FinufftOpts._fields_:
        if "lock" not in name:  # which its Python interface refuses too
            dlfft.nufft.Plan(1, 8, **{name: 0})


@pytest.mark.parametrize("options", [{}, {"isign": 0, "modeord": 1}, {"isign": -1}], ids=str)
@pytest.mark.parametrize(("dtype", "eps"), [("c8", 1e-4), ("c16", 1e-10)])
@pytest.mark.parametrize("modes", [(31,), (12, 17), (9, 8, 10)], ids=str)
def test_results_agree(modes, dtype, eps, options, rng):
    options = {**options, "eps": eps, "nthreads": 1}
    points = rng.uniform(-9, 9, (len(modes), 200)).astype("f4" if dtype == "c8" else "f8")
    c, f = noise(rng, (2, 200), dtype), noise(rng, (2, *modes), dtype)

    def program(module):
        yield getattr(module, f"nufft{len(modes)}d1")(*points, c[0], modes, **options)
        yield getattr(module, f"nufft{len(modes)}d1")(*points, c[0], out=f[:1].copy(), **options)
        yield getattr(module, f"nufft{len(modes)}d2")(*points, f[:1], **options)
        for nufft_type, data, other in (1, c, f), (2, f, c):
            plan = module.Plan(nufft_type, modes, 2, dtype=dtype, **options)
            plan.setpts(*points)
            yield plan.execute(data)
            yield plan.execute_adjoint(other, out=data.copy())

    for ours, theirs in zip(*map(program, MODULES), strict=True):
        assert ours.dtype == theirs.dtype
        assert_within(ours, theirs, 2 * eps)  # each has an error of its own


@pytest.mark.parametrize(
    "call",
    [
        lambda module: module.Plan(4, 8),
        lambda module: module.Plan(1, (2, 2, 2, 2)),
        lambda module: module.Plan(1, 8, n_trans=0),
        lambda module: module.Plan(1, 8, dtype="float32"),
        lambda module: module.nufft1d1(X, C),
        lambda module: module.nufft1d1(X, C[1:], 8),
        lambda module: module.nufft1d1(X, C, 9, F.copy()),
        lambda module: module.nufft1d1(X, C, 8, F.astype("c8")),
        lambda module: module.nufft1d1(X, C, 8, eps=1e-20),
        lambda module: module.nufft2d1(X, X[1:], C, 8),
        lambda module: module.nufft2d2(X, X, F),
        lambda module: module.nufft1d2(X, F, fftw_lock_fun=None),
    ],
)
def test_a_handler_for_its_exception_catches_ours(call):
    with pytest.raises((RuntimeError, TypeError)) as theirs:
        call(finufft)
    with pytest.raises(theirs.type):
        call(dlfft.nufft)
