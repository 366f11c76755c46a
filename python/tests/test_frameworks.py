import dlfft
import jax
import jax.numpy as jnp
import numpy as np
import pyarrow as pa
import pytest
import torch
from support import assert_close, noise, widen

CALLS = {
    "fft2": dlfft.fft2,
    "rfft": lambda x: dlfft.rfft(x.real, 9),
    "irfftn": dlfft.irfftn,
    "dctn": lambda x: dlfft.dctn(x, (1, 4)),
    "idst": lambda x: dlfft.idst(x.real, overwrite_x=True),
    "no axes": lambda x: dlfft.fftn(x, axes=()),
    "empty batch": lambda x: dlfft.fft(x[:0]),
    "fftshift": dlfft.fftshift,
    "fftconvolve": lambda x: dlfft.fftconvolve(x, x, "same"),
    "Filter": lambda x: dlfft.Filter(x)(x),
}


@pytest.fixture
def x(rng):
    return noise(rng, (6, 8), "c8")


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("convert", "kind"),
    [(torch.tensor, torch.Tensor), (jnp.array, jax.Array)],
    ids=["torch", "jax"],
)
def test_a_tensor_gives_its_own_type_back(x, call, convert, kind):
    result, expected = CALLS[call](convert(x)), CALLS[call](x)
    assert isinstance(result, kind)
    assert np.asarray(result).dtype == expected.dtype
    assert_close(result, expected)


@pytest.mark.parametrize("order", "CF")
def test_torch_and_jax_take_a_result_without_a_copy(x, order):
    result = dlfft.fft2(np.flip(np.array(x, order=order)))
    assert torch.from_dlpack(result).data_ptr() == result.ctypes.data
    assert jnp.from_dlpack(result).unsafe_buffer_pointer() == result.ctypes.data


@pytest.mark.parametrize("view", [lambda t: t, lambda t: t.T, lambda t: t[1::2, 2:7]])
def test_torch_in_place(x, view):
    tensor = view(torch.from_numpy(x))
    expected = np.fft.fft2(widen(view(x)))
    assert dlfft.fft2_(tensor) is tensor
    assert_close(view(x), expected)


@pytest.mark.parametrize("convert", [torch.tensor, jnp.array], ids=["torch", "jax"])
def test_overwrite_x_leaves_another_librarys_tensor_alone(x, convert):
    tensor = convert(x)
    dlfft.dctn(tensor, overwrite_x=True)
    np.testing.assert_array_equal(tensor, x)


def test_torch_as_out(x):
    out = torch.empty(x.shape, dtype=torch.complex64)
    assert dlfft.fft2(x, out=out) is out
    assert_close(out, np.fft.fft2(widen(x)))


WRITERS = {
    "fft2_": dlfft.fft2_,
    "out": lambda t: dlfft.fft2(np.ones(t.shape, "c8"), out=t),
    "a filter's out": lambda t: dlfft.Filter(np.ones(t.shape, "c8"))(np.ones(t.shape), out=t),
    "apply_": lambda t: dlfft.Filter(np.ones(t.shape, "c8")).apply_(t),
}


@pytest.mark.parametrize("call", [*WRITERS.values(), dlfft.fft2, dlfft.fftshift, dlfft.Filter])
def test_a_tensor_that_needs_a_gradient_is_refused(x, call):
    with pytest.raises(BufferError, match="gradient"):
        call(torch.tensor(x, requires_grad=True))


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_a_forward_mode_tangent_is_not_dropped(x):
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(torch.tensor(x), torch.tensor(x))
        with pytest.raises(BufferError, match="gradient"):
            dlfft.fft2(dual)


@pytest.mark.parametrize("writer", WRITERS)
def test_autograd_notices_a_write(x, writer):
    weight, saved = torch.tensor(x, requires_grad=True), torch.tensor(x)
    loss = (weight * saved).abs().sum()
    WRITERS[writer](saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("call", [dlfft.fft2, dlfft.fft2_])
def test_a_tensor_on_another_device_is_refused_by_name(call):
    with pytest.raises(BufferError, match="meta"):
        call(torch.empty(4, 4, dtype=torch.complex64, device="meta"))


def test_inference_tensors_can_be_written(x):
    with torch.inference_mode():
        assert_close(dlfft.fft2_(torch.tensor(x)), np.fft.fft2(widen(x)))


def test_lazy_conjugates_and_negations_are_resolved_in_a_source(x):
    conjugate = torch.tensor(x).conj()
    assert conjugate.is_conj()
    assert conjugate.imag.is_neg()
    assert_close(dlfft.fft2(conjugate), np.fft.fft2(widen(x.conj())))
    assert_close(dlfft.rfft2(conjugate.imag), np.fft.rfft2(widen(-x.imag)))


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("view", [torch.conj, lambda t: t.conj().imag])
def test_lazy_conjugates_and_negations_are_refused_as_a_destination(x, writer, view):
    with pytest.raises(BufferError, match="resolve_conj"):
        WRITERS[writer](view(torch.tensor(x)))


def test_an_expanded_tensor_can_be_read_but_not_written(x):
    expanded = torch.tensor(x[:1]).expand(4, -1)
    assert_close(dlfft.fft2(expanded), np.fft.fft2(widen(expanded)))
    with pytest.raises(ValueError, match="overlap"):
        dlfft.fft2_(expanded)


@pytest.mark.parametrize("make", [torch.ones, jnp.ones])
def test_bfloat16_is_refused_by_name(make):
    dtype = torch.bfloat16 if make is torch.ones else jnp.bfloat16
    with pytest.raises(BufferError, match="bfloat16"):
        dlfft.fft(make(4, dtype=dtype))


def test_a_jax_array_is_not_overwritten(x):
    array = jnp.array(x)
    with pytest.raises(BufferError, match="immutable"):
        dlfft.fft2_(array)
    with pytest.raises(ValueError, match="read-only"):
        dlfft.fft2(x, out=array)
    np.testing.assert_array_equal(array, x)


def test_jax_keeps_double_precision_where_it_is_enabled(x):
    with jax.enable_x64():
        assert dlfft.fft2(jnp.array(widen(x))).dtype == np.complex128


def test_jit_needs_a_callback(x):
    with pytest.raises(TypeError, match="traced"):
        jax.jit(dlfft.fft2)(x)
    transform = jax.jit(lambda v: jax.pure_callback(dlfft.fft2, v, v))
    assert_close(transform(x), np.fft.fft2(widen(x)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: pa.array([1.0, 5.0, 2.0, 7.0, 3.0], pa.float32()),
        lambda: pa.array(range(9))[2:],
        lambda: pa.array([True, False, True]),
        lambda: pa.chunked_array([[1.0, 2.0], [4.0]]),
    ],
)
def test_arrow_arrays_are_read(make):
    assert_close(dlfft.rfft(make()), np.fft.rfft(widen(make())))


def test_an_arrow_tensor_goes_in_and_a_real_result_comes_back_without_a_copy(rng):
    image = noise(rng, (6, 8), "f4")
    result = dlfft.irfft2(dlfft.rfft2(pa.Tensor.from_numpy(image)))
    assert_close(result, image)
    assert pa.array(result.ravel()).buffers()[1].address == result.ctypes.data


def test_arrow_memory_is_written_only_when_vouched_for():
    array = pa.array([1.0, 2.0, 3.0, 4.0])
    rotate = dlfft.Filter([0.0, 1.0, 0.0, 0.0])
    with pytest.raises(BufferError, match="assume_writable"):
        rotate.apply_(array)
    assert_close(rotate.apply_(array, assume_writable=True), [4.0, 1.0, 2.0, 3.0])
