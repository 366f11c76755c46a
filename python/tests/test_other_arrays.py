"""Arrays that are more, or less, than a block of memory."""

import astropy.units as u
import dlfft
import numpy as np
import pytest
import torch
from support import assert_close, noise
from test_capsules import Producer
from torch.distributed.tensor import DTensor, init_device_mesh

SHAPE = (64, 64)
ONES = np.ones(SHAPE, "f4")


@pytest.fixture(scope="module")
def mesh():
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
    yield init_device_mesh("cpu", (1,))
    torch.distributed.destroy_process_group()


def shrunk(tensor, size):
    """As FSDP leaves a parameter."""
    view = tensor[len(tensor) // 2 :]
    tensor.untyped_storage().resize_(size)
    return view


def faked(tensor):
    return torch._subclasses.FakeTensorMode().from_tensor(tensor)


# A slice has an offset, which makes NULL look like an address.
WITHOUT_STORAGE = {
    "DTensor": lambda t, mesh: DTensor.from_local(t, mesh),
    "DTensor slice": lambda t, mesh: DTensor.from_local(t, mesh)[64:],
    "MaskedTensor": lambda t, _: torch.masked.masked_tensor(t, t > 0),
    "MaskedTensor slice": lambda t, _: torch.masked.masked_tensor(t[64:], t[64:] > 0),
    "FakeTensor": lambda t, _: faked(t[64:]),
    "zero": lambda t, _: torch._efficientzerotensor(t.shape)[64:],
    "functional": lambda t, _: torch._to_functional_tensor(t[64:]),
    "freed": lambda t, _: shrunk(t, 0),
    "shrunk": lambda t, _: shrunk(t, 64),
    "shrunk and strided": lambda t, _: shrunk(t.view(64, 128)[:, :64], t.nbytes * 3 // 4),
    "sparse": lambda t, _: t.to_sparse(),
    "mkldnn": lambda t, _: t.to_mkldnn(),
}
USES = {
    "input": dlfft.rfft2,
    "kernel": dlfft.Filter,
    "fftshift": dlfft.fftshift,
    "fftconvolve": lambda t: dlfft.fftconvolve(ONES, t),
    "out": lambda t: dlfft.irfft2(np.ones((t.shape[0], 33), "c8"), out=t),
    "in place": lambda t: dlfft.Filter(ONES[0]).apply_(t),
    "a filter's out": lambda t: dlfft.Filter(ONES[0])(np.ones(t.shape), out=t),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("kind", WITHOUT_STORAGE)
def test_a_tensor_without_storage_is_refused(mesh, kind, use):
    tensor = WITHOUT_STORAGE[kind](torch.ones(128, 64), mesh)
    with pytest.raises(BufferError, match=r"storage|keep its values"):
        USES[use](tensor)


@pytest.mark.parametrize("transform", [torch.vmap, torch.func.functionalize])
def test_a_tensor_that_functorch_has_wrapped_is_refused(transform):
    with pytest.raises(BufferError, match="storage"):
        transform(lambda t: dlfft.fft(t[32:]))(torch.ones(2, 64, 64).flatten(0, 1))


def test_a_plain_subclass_of_tensor_is_read():
    parameter = torch.nn.Parameter(torch.ones(SHAPE), requires_grad=False)
    assert_close(dlfft.rfft2(parameter[1:]), np.fft.rfft2(ONES[1:]))
    assert_close(dlfft.rfft2(parameter), np.fft.rfft2(ONES))


@pytest.mark.parametrize("use", [dlfft.fft2, lambda p: dlfft.fft2(ONES[:4, :4], out=p)])
def test_any_producer_that_exports_null_is_refused(use):
    producer = Producer()
    producer.managed.tensor.data = None
    with pytest.raises(BufferError, match="no memory"):
        use(producer)


def test_a_jax_result_is_on_its_inputs_devices(run_script):
    run_script("""
        import jax, numpy as np
        from jax.sharding import Mesh, NamedSharding, PartitionSpec
        import dlfft

        jax.config.update("jax_num_cpu_devices", 2)
        x = np.random.default_rng(0).standard_normal((4, 8)).astype("f4")
        halves = NamedSharding(Mesh(jax.devices(), ("i",)), PartitionSpec(None, "i"))
        for place in (*jax.devices(), halves):
            array = jax.device_put(x, place)
            for call in (dlfft.fft2, dlfft.fftshift, dlfft.Filter(x)):
                assert call(array).sharding.is_equivalent_to(array.sharding, 2)
                np.testing.assert_allclose(call(array), call(x), atol=1e-5)
            mixed = dlfft.rfft(array) + array[:, :1]  # five columns cannot be halved
            np.testing.assert_allclose(mixed, np.fft.rfft(x) + x[:, :1], atol=1e-5)
    """)


class Unexportable:
    def __init__(self, error, **attributes):
        vars(self).update(attributes, error=error)

    def __dlpack__(self, **request):
        raise self.error

    def __array__(self, dtype=None, copy=None):
        return np.array([1.0, 2.0])


@pytest.mark.parametrize("error", [BufferError, RuntimeError, NotImplementedError, KeyError])
def test_a_source_that_cannot_be_exported_is_read_as_numpy_reads_it(error):
    assert dlfft.fft(Unexportable(error())).tolist() == [3, -1]


@pytest.mark.parametrize(
    "source",
    [
        Unexportable(BufferError(), requires_grad=True),
        Unexportable(TypeError(), stop_gradient=False),
        Unexportable(RuntimeError("cannot export a tensor that requires gradients")),
        Unexportable(BufferError(), __dlpack_device__=lambda: (2, 0)),
    ],
)
def test_that_drops_no_gradient_and_reads_no_gpu(source):
    with pytest.raises(BufferError):
        dlfft.fft(source)


@pytest.mark.parametrize("name", [name for name in np.fft.__all__ if "freq" not in name])
def test_a_quantity_keeps_its_unit(rng, name):
    values = noise(rng, (4, 6), "f8")
    before = sum(dlfft.cache_info()[-2:])
    result = getattr(dlfft, name)(values * u.volt)
    with dlfft.enable():
        switched = getattr(np.fft, name)(values * u.volt)
    assert sum(dlfft.cache_info()[-2:]) - before == (0 if "shift" in name else 2)
    for quantity in (result, switched):
        assert quantity.unit == u.volt
        assert_close(quantity.value, getattr(np.fft, name)(values))


def test_a_quantity_takes_every_argument(rng):
    values = noise(rng, (4, 6), "c8")
    arguments = {"n": 5, "axis": 0, "norm": "ortho", "centered": True, "workers": 2}
    result = dlfft.fft(values * u.m, **arguments)
    np.testing.assert_array_equal(result.to_value(u.m), dlfft.fft(values, **arguments))


def test_a_subclass_that_does_its_own_arithmetic_cannot_be_centred():
    class Own(np.ndarray):
        def __array_function__(self, function, types, args, kwargs):
            return function.__name__

    assert dlfft.fft(ONES.view(Own)) == "fft"
    with pytest.raises(TypeError, match="centred"):
        dlfft.fft(ONES.view(Own), centered=True)
