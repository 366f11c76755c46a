"""Time dlfft beside numpy.fft, scipy.fft, torch.fft and rifft, on one thread.

    bench_results/remake.sh python

Each result is checked first. Contenders then alternate in short rounds, and a peer's figure is
the median over the rounds of its time divided by dlfft's. rifft hands each call to its one pool
thread, which weighs on its smallest sizes.
"""

import argparse
import importlib.metadata
import math
import os
import platform
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import dlfft
import numpy as np
import rifft
import scipy.fft
import suite
import torch
from numpy.typing import NDArray

SEED = 1
TOLERANCE = 2e-6
ROUND_SECONDS = 0.01


class Contender(NamedTuple):
    name: str
    function: Callable[[Any], Any]
    in_place: bool = False
    wrap: Callable[[NDArray[Any]], Any] = np.asarray


class Contest(NamedTuple):
    title: str
    dtype: str
    shapes: Sequence[tuple[int, ...]]
    contenders: Sequence[Contender]  # dlfft first


FFT2 = Contender("fft2", dlfft.fft2)
FFT2_ = Contender("fft2_", dlfft.fft2_, in_place=True)
NUMPY = Contender("numpy.fft", np.fft.fft2)
SCIPY = Contender("scipy.fft", scipy.fft.fft2)
TORCH = Contender("torch.fft", torch.fft.fft2, wrap=torch.from_numpy)
SCIPY_ = Contender("scipy.fft", lambda x: scipy.fft.fft2(x, overwrite_x=True), in_place=True)
RIFFT_ = Contender("rifft", rifft.rifft_numpy, in_place=True)


def contests(shapes: Sequence[tuple[int, ...]]) -> list[Contest]:
    own_calls = [FFT2, FFT2_._replace(name="fft2_ torch", wrap=torch.from_numpy)]
    return [
        Contest("New result", "complex64", shapes, [FFT2, NUMPY, SCIPY, TORCH]),
        Contest("In place", "complex64", shapes, [FFT2_, SCIPY_, RIFFT_]),
        Contest("New result from real input", "float32", shapes, [FFT2, SCIPY, TORCH]),
        Contest(
            "One small call; only fft2_ and rifft work in place",
            "complex64",
            [(8, 8)],
            [FFT2_, *own_calls, NUMPY, SCIPY, TORCH, RIFFT_],
        ),
    ]


class Entry:
    """A contender on its own aligned copy of the data."""

    def __init__(self, contender: Contender, data: NDArray[Any], expected: NDArray[Any]) -> None:
        self.contender, self.data = contender, data
        self.buffer = torch.tensor(data).numpy()  # PyTorch's allocator aligns to 64 bytes
        self.argument = contender.wrap(self.buffer)
        result = contender.function(self.argument)
        result = self.buffer if contender.in_place else np.asarray(result)
        error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
        if not error < TOLERANCE:
            raise SystemExit(f"{contender.name} is wrong on {data.shape}: error {error:.1e}")
        self.calls = math.ceil(ROUND_SECONDS / self.time(1))

    def time(self, calls: int) -> float:
        """Seconds per call. In place, values grow, so they are restored outside the clock."""
        function, argument = self.contender.function, self.argument
        growth_bits = math.log2(math.prod(self.data.shape[-2:])) / 2
        burst = int(100 / max(growth_bits, 1)) if self.contender.in_place else calls
        total = 0.0
        for done in range(0, calls, burst):
            self.buffer[...] = self.data
            start = time.perf_counter()
            for _ in range(min(burst, calls - done)):
                function(argument)
            total += time.perf_counter() - start
        return total / calls


def measure(contest: Contest, shape: tuple[int, ...], rounds: int) -> tuple[float, list[float]]:
    """dlfft's seconds per call, and the others' ratios to it."""
    rng = np.random.default_rng(SEED)
    values = rng.standard_normal((*shape, 2)).view(complex)[..., 0]
    data = (values.real if contest.dtype == "float32" else values).astype(contest.dtype)
    expected = scipy.fft.fft2(data.astype(complex))
    entries = [Entry(contender, data, expected) for contender in contest.contenders]
    times = np.empty((rounds, len(entries)))
    for turn in range(rounds):
        for i in np.roll(range(len(entries)), turn):
            times[turn, i] = entries[i].time(entries[i].calls)
    return float(np.median(times[:, 0])), list(np.median(times[:, 1:] / times[:, :1], axis=0))


def print_row(label: str, cells: Sequence[str]) -> None:
    print(f"{label:<16}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def report(contest: Contest, rounds: int) -> None:
    print(f"\n{contest.title}, {contest.dtype}")
    print_row("size", [contender.name for contender in contest.contenders])
    rows = []
    for shape in contest.shapes:
        seconds, ratios = measure(contest, shape, rounds)
        rows.append(ratios)
        cells = [f"{seconds * 1e6:.1f} µs", *(f"{ratio:.2f}x" for ratio in ratios)]
        print_row("x".join(map(str, shape)), cells)
    if len(rows) > 1:
        means = map(statistics.geometric_mean, zip(*rows, strict=True))
        print_row("geometric mean", ["", *(f"{mean:.2f}x" for mean in means)])


def print_header(rounds: int) -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    packages = ("dlfft", "numpy", "scipy", "torch", "rifft")
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    print(f"cpu:      {models[0] if models else platform.machine()} ({os.cpu_count()} CPUs)")
    print(f"versions: Python {platform.python_version()}, {versions}")
    print(f"dlfft:    simd {dlfft.simd_level()}; one thread each; {rounds} rounds")
    print(f"preload:  {Path(os.environ.get('LD_PRELOAD', 'none')).name}")
    print("A ratio is that call's time over the first's: above 1, the first is faster.")


def parse_shape(text: str) -> tuple[int, ...]:
    shape = tuple(map(int, text.lower().split("x")))
    if len(shape) not in (2, 3) or min(shape) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not [BATCHx]ROWSxCOLUMNS")
    return shape


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sizes", nargs="*", type=parse_shape, help="default: the standard suite")
    parser.add_argument("--rounds", type=int, default=11, help="default: 11")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be positive")

    os.environ["RUSTFFT_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    dlfft.set_workers(1)
    print_header(args.rounds)
    for contest in contests(args.sizes or [parse_shape(size) for size in suite.SINGLE.split()]):
        report(contest, args.rounds)


if __name__ == "__main__":
    main()
