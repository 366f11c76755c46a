"""Transform a volume on disk that is three times the memory of a local Dask cluster's two workers.

    python bench_results/cluster.py

It runs examples/dask/transform_volume.py's graph with dlfft, and with scipy.fft in the same tasks,
on a new cluster for each. It fails if any part of a spectrum is wrong, or if a worker went past
its limit or was restarted. It needs nine times the workers' joint memory in the temporary folder.
"""

import argparse
import importlib
import importlib.metadata
import math
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import dlfft.dask
import numpy as np
from dask.utils import parse_bytes
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "dask"))
from transform_volume import start_cluster, transform

WORKERS = 2
PLANE = (512, 1024)
SEED = 1
TOLERANCE = 1e-6
MIB = 1 << 20

Factors = list[NDArray[Any]]


def planes(factors: Factors, dtype: str) -> Iterator[NDArray[Any]]:
    """Of Σ a[r, i]·b[r, j]·c[r, k] over r. Its spectrum is the same sum of the factors' spectra."""
    a, b, c = [factor.astype(dtype) for factor in factors]
    for weights in a.T:
        yield (b.T * weights) @ c


def write_volume(path: Path, factors: Factors) -> None:
    shape = tuple(factor.shape[1] for factor in factors)
    with path.open("wb") as file:
        header = {"descr": np.dtype("f4").str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for plane in planes(factors, "f4"):
            file.write(plane.data)
        file.flush()
        os.fsync(file.fileno())  # or the first library would share the disk with this


def worst_error(path: Path, factors: Factors) -> float:
    """The largest error of a plane, relative to the typical plane, in the L2 norm."""
    a, b, c = factors
    expected = planes([np.fft.fft(a), np.fft.fft(b), np.fft.rfft(c)], "c8")
    errors, energies = [], []
    for actual, wanted in zip(np.load(path, mmap_mode="r"), expected, strict=True):
        difference = actual - wanted
        errors.append(np.vdot(difference, difference).real)
        energies.append(np.vdot(wanted, wanted).real)
    return math.sqrt(np.max(errors) / np.mean(energies, dtype=float))


def peak_bytes() -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024


def run(library: str, source: Path, target: Path, memory: int) -> tuple[float, int]:
    """The seconds from file to file, and the most memory that a worker held."""
    functions = importlib.import_module(library)
    with (
        start_cluster(WORKERS, memory) as client,
        mock.patch.object(dlfft.dask, "_numpy_api", functions),
    ):
        processes = client.run(os.getpid)
        start = time.perf_counter()
        transform(source, target, memory)
        seconds = time.perf_counter() - start
        if client.run(os.getpid) != processes:
            raise SystemExit(f"a worker was restarted, with {library}")
        return seconds, max(client.run(peak_bytes).values())


def print_header(shape: tuple[int, ...], memory: int) -> None:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    names = "dlfft", "scipy", "dask", "distributed"
    print(f"cpu:      {models[0] if models else 'unknown'} ({os.cpu_count()} CPUs)")
    print(f"versions: {', '.join(f'{name} {importlib.metadata.version(name)}' for name in names)}")
    print(f"cluster:  {WORKERS} processes of one thread, with {memory / MIB:.0f} MiB each")
    print(f"volume:   {shape} of float32, {4 * math.prod(shape) / MIB:.0f} MiB")
    print(f"\n{'rfftn by':<12}{'seconds':>8}{'peak MiB':>10}{'error':>10}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("libraries", nargs="*", default=["dlfft", "scipy.fft"], help="to time")
    parser.add_argument(
        "--memory", type=parse_bytes, default="224MiB", help="of each worker (default: 224MiB)"
    )
    parser.add_argument(
        "--times", type=float, default=3, help="the volume over their joint memory (default: 3)"
    )
    args = parser.parse_args()
    volume_bytes = args.times * WORKERS * args.memory
    shape = (math.ceil(volume_bytes / (4 * math.prod(PLANE))), *PLANE)
    rng = np.random.default_rng(SEED)
    factors = [rng.standard_normal((4, n)) for n in shape]
    print_header(shape, args.memory)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "volume.npy"), Path(folder, "spectrum.npy")
        write_volume(source, factors)
        for library in args.libraries:
            seconds, peak = run(library, source, target, args.memory)
            error = worst_error(target, factors)
            target.unlink()
            print(f"{library:<12}{seconds:>8.1f}{peak / MIB:>10.0f}{error:>10.1e}", flush=True)
            if not error < TOLERANCE or peak > args.memory:
                raise SystemExit("the spectrum is wrong, or a worker went past its limit")


if __name__ == "__main__":
    main()
