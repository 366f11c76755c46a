"""Chains and convolvers on other libraries' tensors."""

import dlfft
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from support import assert_close, noise, peak_bytes

SPECTRUM = dlfft.Chain(-1).multiply("window").rfft()


class Foreign:
    """A producer that says nothing of itself but through DLPack."""

    def __init__(self, tensor):
        self.__dlpack__ = tensor.__dlpack__


@pytest.mark.parametrize(
    "dtype", [torch.uint8, torch.int8, torch.uint16, torch.int16, torch.float16, torch.bfloat16]
)
def test_narrow_frames_of_a_tensor_are_read_where_they_lie(rng, dtype):
    signal = torch.from_numpy(noise(rng, 50_000, "B")).to(dtype)
    frames, window = signal[3:].unfold(0, 64, 16), torch.hann_window(64).to(torch.bfloat16)
    expected = torch.fft.rfft(frames.double() * window.double())
    out = SPECTRUM(frames, window=window)
    assert (type(out), out.dtype) == (torch.Tensor, torch.complex64)
    assert_close(out, expected)
    assert peak_bytes(lambda: SPECTRUM(frames, out, window=window)) < 20_000
    assert_close(SPECTRUM(Foreign(frames), window=Foreign(window)), expected)


@pytest.mark.parametrize("wrap", [jnp.asarray, np.asarray], ids=["JAX", "ml_dtypes"])
def test_bfloat16_comes_from_jax_too(wrap):
    x = wrap(jnp.array([1, -2.5, 3, 2.0**100], jnp.bfloat16))
    result = dlfft.Chain(0).multiply("w").multiply("one")(x, w=x[1], one=x[:1])
    assert type(result) is type(x)
    assert result.tolist() == [-2.5, 6.25, -7.5, -2.5 * 2.0**100]


def test_an_empty_batch_of_bfloat16_has_an_empty_result():
    assert SPECTRUM(torch.ones((0, 8), dtype=torch.bfloat16), window=1).shape == (0, 5)


def test_a_tensor_is_written_in_place_and_autograd_is_told(rng):
    x, w = torch.from_numpy(noise(rng, (2, 6, 5), "F")).mT
    expected, version = torch.fft.fft2(x.cdouble() * w.conj()), x._version
    assert dlfft.Chain().multiply("w").fft()(x, out=x, w=w.conj()) is x
    assert_close(x, expected)
    assert x._version > version


def test_what_cannot_be_lent_is_refused():
    x = torch.ones(4)
    with pytest.raises(BufferError, match=r"gradient.*step 1 \(multiply"):
        SPECTRUM(x, window=torch.ones(4, requires_grad=True))
    with pytest.raises(BufferError, match="meta"):
        SPECTRUM(torch.ones(4, dtype=torch.bfloat16, device="meta"), window=x)
    with pytest.raises(BufferError, match="float8"):
        SPECTRUM(x.to(torch.float8_e5m2), window=x)
    with pytest.raises(BufferError, match="dtype"):
        dlfft.Chain(0).abs()(x, out=x.bfloat16())


def test_a_convolver_gives_a_tensor_for_a_tensor():
    result = dlfft.Convolver(torch.ones(3), 4, "same", edge="nearest")(torch.arange(4))
    assert type(result) is torch.Tensor
    assert_close(result, [1, 3, 6, 8])
