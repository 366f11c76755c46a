"""The functions that docs/jit.md defines, on more inputs than the page gives them."""

import importlib

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from manual import ROOT, program_of
from support import assert_close, noise, widen


@pytest.fixture(scope="module")
def recipes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    page = (ROOT / "docs" / "jit.md").read_text("utf-8")
    (folder / "jit_recipes.py").write_text(program_of(page), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return importlib.import_module("jit_recipes")


@pytest.fixture(params=["c8", "c16"])
def x(request, rng):
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", request.param == "c16")
    yield noise(rng, (3, 6, 7), request.param)
    jax.config.update("jax_enable_x64", before)


def test_a_real_transform_under_jit_and_vmap(recipes, x):
    expected = np.abs(np.fft.rfft2(widen(x.real))) ** 2
    result = recipes.power_spectrum(x.real)
    assert result.dtype == x.real.dtype
    assert_close(result, expected)
    assert_close(jax.vmap(recipes.power_spectrum, 2)(np.moveaxis(x.real, 0, 2)), expected)


def test_the_gradient_is_that_of_jax(recipes, x):
    def gradient(fft2):
        return jax.jit(jax.vmap(jax.grad(lambda v: jnp.sum(fft2(v) ** 2 * x[0]).real)))(x)

    assert_close(gradient(recipes.fft2), gradient(jnp.fft.fft2))


def test_a_callback_with_no_rule_is_not_differentiated(recipes, x):
    with pytest.raises(ValueError, match="JVP"):
        jax.grad(lambda v: recipes.power_spectrum(v).sum())(x.real)


def test_object_mode(recipes):
    assert recipes.peak_frequency(np.sin(2 * np.pi * 17 * np.arange(100) / 100)) == 17


def test_the_c_library_from_parallel_code(recipes, rng):
    planes = noise(rng, (9, 12, 20), "c8")
    expected = np.fft.fft2(widen(planes))
    recipes.transform_in_place(planes)
    assert_close(planes, expected)


def test_the_c_recipe_reports_bad_input(recipes):
    with pytest.raises(TypeError, match="complex128"):
        recipes.transform_in_place(np.ones((2, 4, 4), "c16"))
    with pytest.raises(ValueError, match="axis"):
        recipes.transform_in_place(np.ones((2, 0, 4), "c8"))
    assert recipes.transform_each(0, np.ones((2, 4, 4), "c8")) == 2
