"""Go's package npy against NumPy itself.

These tests need Go, so they are in a folder of their own, apart from those that a wheel must pass.
"""

import base64
import io
import itertools
import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
DTYPES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
SHAPES = [(), (0,), (7,), (1, 5), (3, 45), (2, 0, 3), (3, 4, 5), (2, 1) * 3 + (1,) * 26]
VERSIONS = [(1, 0), (2, 0), (3, 0)]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    packages = ["./npy/testdata/resave", "./examples/mmap"]
    subprocess.run(["go", "build", "-o", folder, *packages], cwd=ROOT, check=True)
    return folder


@pytest.fixture
def resave(programs, tmp_path):
    """Gives what Go makes of the files in tmp_path, by file and by way of opening it."""
    return lambda: json.loads(subprocess.check_output([programs / "resave", tmp_path]))


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def random_array(rng, dtype, shape, order):
    """Has any bits, so that a NaN's payload must survive too."""
    size = math.prod(shape) * dtype.itemsize
    bits = rng.integers(2 if dtype.kind == "b" else 256, size=size, dtype=np.uint8)
    return bits.view(dtype).reshape(shape, order=order)


def check_outcome(outcome, expected, label):
    assert not outcome["error"], label
    assert outcome["dtype"] == expected.dtype.name, label
    written = base64.b64decode(outcome["written"])
    loaded = np.load(io.BytesIO(written))
    assert (loaded.dtype, loaded.shape) == (expected.dtype, expected.shape), label
    assert loaded.tobytes() == expected.tobytes(), label
    assert written == saved(expected), label


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("kind", DTYPES)
def test_numpys_files_open_and_numpy_opens_ours(resave, tmp_path, rng, kind, byte_order):
    dtype, arrays = np.dtype(byte_order + kind), {}
    for shape, order, version in itertools.product(SHAPES, "CF", VERSIONS):
        name = f"{shape} {order} {version}.npy"
        arrays[name] = random_array(rng, dtype, shape, order)
        (tmp_path / name).write_bytes(saved(arrays[name], version))

    outcomes = resave()
    for name, array in arrays.items():
        native = array if dtype.isnative else array.byteswap().view(dtype.newbyteorder())
        expected = {
            "load": native,
            "read": native,
            "copy": native.copy("C"),
            "stride": native[::-2] if native.ndim else native,
        }
        for way in ("map", "map_writable"):
            if dtype.isnative:
                expected[way] = native
            else:
                assert f"-endian {dtype.name}" in outcomes[name][way]["error"]
        for way, want in expected.items():
            check_outcome(outcomes[name][way], want, f"{way} {name}")


@pytest.mark.parametrize(
    ("dtype", "version", "mention"),
    [
        ([("x", "f4"), ("y", "i2", (2,))], (1, 0), "structured"),
        ([("}'shape': ", "f4")], (1, 0), "structured"),
        ([("σ", "f8")], (3, 0), "structured"),  # noqa: RUF001
        ([(f"field{i}", "u1") for i in range(5000)], (2, 0), "structured"),
        (object, (1, 0), "object"),
        ("S3", (1, 0), "byte string"),
        ("U3", (1, 0), "Unicode string"),
        ("V2", (1, 0), "void"),
        ("datetime64[ns]", (1, 0), "datetime"),
        ("timedelta64[s]", (1, 0), "timedelta"),
        (np.longdouble, (1, 0), "long double"),
        (np.clongdouble, (1, 0), "complex long double"),
    ],
)
def test_other_dtypes_are_refused_by_name(resave, tmp_path, dtype, version, mention):
    (tmp_path / "a.npy").write_bytes(saved(np.zeros(2, dtype), version))
    for outcome in resave()["a.npy"].values():
        assert mention in outcome["error"].replace(str(tmp_path), "")


def test_every_name_of_a_dtype_is_read_as_numpy_reads_it(resave, tmp_path, rng):
    letters = [order + letter for letter in np.typecodes["All"] for order in ("", *"<>=|")]
    expected = {}
    for number, descr in enumerate([*letters, *np.sctypeDict]):
        if descr == "a" or np.dtype(descr).str[1:] not in DTYPES:  # "a" warns that it is deprecated
            continue
        text = f"{{u'descr': u'{descr}', u'fortran_order': False, u'shape': (2, 3)}}\n".encode()
        data = random_array(rng, np.dtype(descr), (2, 3), "C").tobytes()
        path = tmp_path / f"{number}.npy"
        path.write_bytes(b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text + data)
        array = np.load(path)
        native = (
            array if array.dtype.isnative else array.byteswap().view(array.dtype.newbyteorder())
        )
        expected[path.name] = descr, native

    outcomes = resave()
    assert {"<d", "float64", "B", "?"} <= {descr for descr, _ in expected.values()}
    for name, (descr, array) in expected.items():
        check_outcome(outcomes[name]["load"], array, descr)


def test_the_first_of_two_saved_arrays_opens(resave, tmp_path):
    with open(tmp_path / "a.npy", "wb") as file:
        np.save(file, np.arange(3))
        np.save(file, np.ones(5))
    for way in ("load", "read", "map"):
        check_outcome(resave()["a.npy"][way], np.arange(3), way)


def test_an_npz_is_refused_by_name(resave, tmp_path):
    np.savez(tmp_path / "a.npz", np.ones(3))
    assert "zip archive" in resave()["a.npz"]["load"]["error"]


@pytest.mark.parametrize("order", "CF")
def test_the_mmap_example_transforms_numpys_file(programs, tmp_path, rng, order):
    planes = rng.standard_normal((3, 12, 40)).view(complex).copy(order)
    np.save(tmp_path / "planes.npy", planes)
    subprocess.run([programs / "mmap", tmp_path / "planes.npy"], check=True)
    np.testing.assert_allclose(np.load(tmp_path / "planes.npy"), np.fft.fft2(planes), atol=1e-12)
