"""torch.fft under dlfft.enable(torch=True), against itself without it."""

import itertools
import pickle

import dlfft
import dlfft._under_torch
import pytest
import torch
from support import assert_close, noise, runs_on_dlfft
from torch_support import TRANSFORMS, tensor_for

SHAPE = (4, 16, 24)
WORST_RATIO = 4


@pytest.fixture(autouse=True)
def any_size(monkeypatch):
    for bound in ("_FEWEST_IN_LINES", "_FEWEST_IN_PLANES", "_SHORT_ROW"):
        monkeypatch.setattr(dlfft._under_torch, bound, 1)


@pytest.fixture
def x(rng):
    return torch.tensor(noise(rng, SHAPE, "f8"))


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_transform_runs_on_dlfft_until_the_switch_is_off(rng, name):
    x, own = tensor_for(name, rng, SHAPE), getattr(torch.fft, name)
    with dlfft.enable(torch=True):
        kept = getattr(torch.fft, name)
        assert runs_on_dlfft(kept, input=x)
        assert pickle.loads(pickle.dumps(kept)) is kept
        assert_close(kept(x, norm="ortho").numpy(), own(x, norm="ortho").numpy(force=True))
        with dlfft.enable():
            assert getattr(torch.fft, name) is own
    assert getattr(torch.fft, name) is own
    assert not runs_on_dlfft(kept, x)


def test_gradients_are_pytorchs(x):
    def gradient():
        weights = torch.nn.Parameter(x.clone())
        (torch.fft.irfft2(torch.fft.rfft2(weights) ** 2) * x).sum().backward()
        return weights.grad.numpy()

    with dlfft.enable(torch=True):
        assert runs_on_dlfft(gradient)
        result = gradient()
    assert_close(result, gradient())


@pytest.mark.parametrize(("name", "planes"), [("rfft", 32), ("rfft2", 8)])
def test_a_small_tensor_is_left_to_pytorch(monkeypatch, name, planes):
    monkeypatch.undo()
    x = torch.ones(planes, 256, 256)
    with dlfft.enable(torch=True):
        assert runs_on_dlfft(getattr(torch.fft, name), x)
        assert not runs_on_dlfft(getattr(torch.fft, name), x[1:])


@pytest.mark.parametrize(
    ("name", "shape", "options", "is_taken"),
    [
        ("rfft", (2**15, 64), {}, False),
        ("rfftn", (2**15, 64), {"dim": [1]}, False),
        ("rfft2", (2**15, 1, 64), {}, False),
        ("rfft", (2**15, 64), {"n": 128}, True),
        ("rfft", (64, 2**15), {"dim": 0}, True),
        ("rfftn", (2**10, 2**10), {"dim": [1]}, False),
        ("rfft", (2**10, 2**11), {"n": 128}, False),
    ],
)
def test_short_rows_and_few_lines_are_left_to_pytorch(monkeypatch, name, shape, options, is_taken):
    monkeypatch.undo()
    with dlfft.enable(torch=True):
        assert runs_on_dlfft(getattr(torch.fft, name), torch.ones(shape), **options) == is_taken


def test_what_dlfft_would_slow_or_change_is_left_to_pytorch(x):
    class Subclass(torch.Tensor):
        pass

    with dlfft.enable(torch=True):
        assert not runs_on_dlfft(torch.fft.fft, x.as_subclass(Subclass))
        assert not runs_on_dlfft(torch.fft.fft, x.to("meta"))
        assert not runs_on_dlfft(torch.fft.fft, x, out=x * 1j)
        with torch.autocast("cpu"):
            assert not runs_on_dlfft(torch.fft.fft, x.bfloat16())


@pytest.mark.parametrize("options", [{"n": 0}, {"dim": 3}, {"norm": "Ortho"}, {"misspelt": 1}])
def test_errors_are_pytorchs(x, options):
    with pytest.raises((RuntimeError, IndexError, TypeError)) as expected:
        torch.fft.fft(x, **options)
    with dlfft.enable(torch=True), pytest.raises(expected.type) as found:
        torch.fft.fft(x, **options)
    assert str(found.value) == str(expected.value)


def spectrum(x):
    return torch.fft.rfft(x)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "convert",
    [
        torch.func.functionalize,
        lambda function: torch.compile(function, backend="eager", fullgraph=True),
        getattr(torch.jit, "script", torch.func.functionalize),
    ],
)
def test_a_graph_keeps_pytorchs_transform(x, convert):
    with dlfft.enable(torch=True):
        converted = convert(spectrum)
        assert not runs_on_dlfft(converted, x)
        assert_close(converted(x).numpy(), spectrum(x).numpy())


def test_what_dlfft_hands_back_to_pytorch_is_not_taken_again(monkeypatch, x):
    is_for_dlfft, verdicts = dlfft._under_torch._is_for_dlfft, []

    def record(*arguments):
        verdicts.append(is_for_dlfft(*arguments))
        return verdicts[-1]

    monkeypatch.setattr(dlfft._under_torch, "_is_for_dlfft", record)
    with dlfft.enable(torch=True):
        torch.func.functionalize(spectrum)(x)
    assert verdicts == [True, False]


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "rfft2", "ihfft"])
def test_the_error_is_at_most_four_times_that_without_the_switch(rng, name):
    dtype = "f4" if name.startswith(("rfft", "ihfft")) else "c8"
    for n, offset, norm in itertools.product((96, 128), (0, 1000), (None, "ortho")):
        x = torch.tensor(offset + 0.01 * noise(rng, (4, 48, n), dtype))
        exact = getattr(torch.fft, name)(
            x.to(torch.promote_types(x.dtype, torch.double)), norm=norm
        )
        without = getattr(torch.fft, name)(x, norm=norm)
        with dlfft.enable(torch=True):
            switched = getattr(torch.fft, name)(x, norm=norm)
        for bins in (slice(None), slice(1, None)):  # all, or those that the offset spares
            ours, theirs = ((result - exact)[..., bins].norm() for result in (switched, without))
            assert ours <= WORST_RATIO * theirs, (n, offset, norm, bins)
