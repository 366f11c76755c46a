import functools

import dlfft
import numpy as np
import pytest
import torch
from dlfft import _core
from dlfft.torch import nufft_type1, nufft_type2
from dlfft.torch._families import nonuniform
from nufft_support import assert_within, direct_sums, waves
from support import noise
from torch.autograd import forward_ad
from torch_support import FUNCTION_TRANSFORMS, assert_derivatives

POINTS = torch.tensor(
    [[0.3, -2.0, 7.0, 1.1, 3.0], [1.0, 2.5, -0.4, -9.0, 0.0]], dtype=torch.float64
)
MODES = torch.ones(3, 4, dtype=torch.complex128)


def tensor(rng, shape, dtype="c16"):
    return torch.tensor(noise(rng, shape, dtype))


@pytest.mark.parametrize("options", [{"isign": -1}, {"isign": 1, "modeord": 1}], ids=str)
@pytest.mark.parametrize(("dtype", "eps"), [("c8", 1e-4), ("c16", 1e-11), ("f8", 1e-6)])
@pytest.mark.parametrize("modes", [(15,), (6, 7), (5, 4, 6)], ids=str)
def test_both_types_match_the_sums(modes, dtype, eps, options, rng):
    points = 3 * tensor(rng, (50, len(modes)), "f4").T
    c, f = tensor(rng, (2, 3, 50), dtype).conj(), tensor(rng, (2, 3, *modes), dtype)
    results = {
        1: (c, nufft_type1(points, c, modes, eps=eps, **options)),
        2: (f, nufft_type2(points, f, eps=eps, **options)),
    }
    for nufft_type, (data, result) in results.items():
        assert result.dtype == torch.promote_types(data.dtype, torch.complex64)
        expected = direct_sums(nufft_type, points, data.numpy(force=True), modes, *options.values())
        assert_within(result.numpy(), expected, eps)


def test_the_defaults_are_those_of_the_numpy_functions(rng):
    x, c, f = POINTS[0], tensor(rng, 5), tensor(rng, 6)
    assert torch.equal(nufft_type1(x, c, 6), dlfft.nufft.nufft1d1(x, c, 6))
    assert torch.equal(nufft_type2(x, f), dlfft.nufft.nufft1d2(x, f))
    assert torch.equal(nufft_type1(POINTS, c, 6), dlfft.nufft.nufft2d1(*POINTS, c, 6))


def test_sets_of_points_broadcast_against_the_batch(rng):
    points, f = tensor(rng, (2, 1, 2, 9), "f8"), tensor(rng, (3, 4, 5))
    expected = torch.stack([nufft_type2(each[0], f) for each in points])
    assert torch.equal(nufft_type2(points, f), expected)
    assert torch.equal(torch.vmap(nufft_type2, (0, None))(points, f), expected)
    assert_derivatives(lambda f: nufft_type2(points, f), f)


def test_no_points_and_no_items_are_valid():
    assert torch.equal(nufft_type1(POINTS[:, :0], torch.ones(0), (3, 4)), torch.zeros(3, 4) * 0j)
    assert nufft_type2(POINTS[:, :0], MODES).shape == (0,)
    assert nufft_type2(POINTS, torch.ones(0, 3, 4)).shape == (0, 5)


@pytest.mark.parametrize("dtype", ["c16", "f8"])
@pytest.mark.parametrize("options", [{"eps": 1e-2}, {"isign": 1, "modeord": 1}], ids=str)
def test_derivatives_are_exact_at_any_tolerance(options, dtype, rng):
    assert_derivatives(lambda c: nufft_type1(POINTS, c, (3, 4), **options), tensor(rng, 5, dtype))
    assert_derivatives(lambda f: nufft_type2(POINTS, f, **options), tensor(rng, (2, 3, 4), dtype))


@pytest.mark.parametrize("name", FUNCTION_TRANSFORMS)
def test_function_transforms(name, rng):
    matrix, x = torch.tensor(waves(POINTS, (3, 4), -1)), tensor(rng, (3, 4), "f8")

    def loss(transform, x):
        return torch.view_as_real(transform(x.sin())).pow(4).sum()

    ours = functools.partial(loss, lambda f: nufft_type2(POINTS, f, eps=1e-13))
    direct = functools.partial(loss, lambda f: (f[..., None] * matrix).sum((0, 1)))
    if "functionalize" in name:
        with pytest.raises(NotImplementedError, match="functionalize"):
            FUNCTION_TRANSFORMS[name](ours)(x)
    else:
        actual, expected = (FUNCTION_TRANSFORMS[name](f)(x).numpy() for f in (ours, direct))
        assert_within(actual, expected, 1e-11)


def test_one_compilation_serves_any_sizes(rng):
    def normal(points, f):
        values = nufft_type2(points, f, eps=1e-9, modeord=1)
        return nufft_type1(points, values, f.shape[1:], eps=1e-9, modeord=1).abs().sum()

    compiled = torch.compile(normal, backend="aot_eager", fullgraph=True, dynamic=True)
    for call, (count, shape) in enumerate([(11, (5, 6, 7)), (13, (4, 9, 8))]):
        points, f = tensor(rng, (2, count), "f8"), tensor(rng, shape).requires_grad_()
        with torch._dynamo.config.patch(error_on_recompile=call > 0):
            results = [function(points, f) for function in (compiled, normal)]
        torch.testing.assert_close(*results)
        torch.testing.assert_close(*(torch.autograd.grad(result, f) for result in results))


def test_points_have_no_derivative():
    def total(points):
        return nufft_type2(points, MODES).real.sum()

    def in_forward_mode(points):
        with forward_ad.dual_level():
            total(forward_ad.make_dual(points, points))

    learnt = POINTS.clone().requires_grad_()
    for call in total, in_forward_mode, torch.func.grad(total), torch.func.jacfwd(total):
        with pytest.raises(NotImplementedError, match=r"points\.detach"):
            call(learnt if call is total else POINTS)
    with pytest.raises(NotImplementedError, match=r"points\.detach"):
        torch.vmap(total)(learnt[None]).sum().backward()
    with torch.no_grad():
        assert total(learnt) == total(POINTS)


@pytest.fixture
def plans_made(monkeypatch):
    made, create = [], _core.nufft_create
    monkeypatch.setattr(_core, "nufft_create", lambda *given: made.append(given) or create(*given))
    dlfft.clear_cache()
    return made


def test_equal_points_are_sorted_once_and_changed_ones_again(plans_made, rng):
    points, f = tensor(rng, (2, 100), "f8"), tensor(rng, (3, 4)).requires_grad_()
    for _ in range(2):
        nufft_type2(points.clone(), f).abs().sum().backward()
    nufft_type2(points, f)
    assert len(plans_made) == 1
    points.numpy()[1, 1] += 1  # which neither its version nor a sample shows
    expected = direct_sums(2, points, f.numpy(force=True), (3, 4), -1)
    assert_within(nufft_type2(points, f).numpy(force=True), expected, 1e-6)
    dlfft.clear_cache()
    nufft_type2(points, f)
    assert len(plans_made) == 3


@pytest.mark.parametrize(("limit", "value"), [("_KEPT_PLANS", 2), ("_KEPT_BYTES", 700)])
def test_the_plan_that_was_used_longest_ago_is_dropped(limit, value, plans_made, monkeypatch):
    monkeypatch.setattr(nonuniform, limit, value)
    for shift in 0, 1, 0, 2, 0, 1:
        nufft_type2(POINTS + shift, MODES)
    assert len(plans_made) == 4


def test_the_modes_count_against_the_memory_of_kept_plans(plans_made, monkeypatch):
    monkeypatch.setattr(nonuniform, "_KEPT_BYTES", 10_000)
    modes = torch.ones(40, 40, dtype=torch.complex128)
    for shift in 0, 0, 1, 1, 0:  # there is room for the newest plan alone
        nufft_type2(POINTS + shift, modes)
    assert len(plans_made) == 3


REFUSALS = {
    "a row for each": lambda: nufft_type2(POINTS.T, MODES),
    "2 rows": lambda: nufft_type2(POINTS, MODES[0]),
    "3 lengths": lambda: nufft_type1(POINTS, torch.ones(5), (3, 4, 5)),
    "5 points": lambda: nufft_type1(POINTS, torch.ones(6), 4),
    "no axis may be empty": lambda: nufft_type1(POINTS, torch.ones(5), (4, 0)),
    "eps must be positive": lambda: nufft_type2(POINTS, MODES, eps=0),
    "least is 1e-06": lambda: nufft_type2(POINTS, torch.ones(3, 4), eps=1e-9),
    "finite": lambda: nufft_type2(POINTS * np.nan, MODES),
    "broadcast": lambda: nufft_type2(POINTS.expand(2, 2, 5), MODES.expand(3, 3, 4)),
    "on meta": lambda: nufft_type2(POINTS.to("meta"), MODES.to("meta")),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_its_cause(words):
    with pytest.raises(RuntimeError, match=words):
        REFUSALS[words]()
