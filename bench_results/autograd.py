"""Time rfft2 and irfft2, forward and backward, through dlfft.torch and torch.fft.

    bench_results/remake.sh autograd

A small PyTorch operation runs before each of the four transforms, so PyTorch's threads are
spinning, as they are in training. Each result and gradient is checked first. The two libraries
then alternate in short rounds, and the ratio is the median over the rounds of torch.fft's time
divided by dlfft's.
"""

import argparse
import importlib.metadata
import math
import os
import statistics
import time
from pathlib import Path
from types import ModuleType

import dlfft.torch
import torch
from torch import Tensor

# Batch, channels, rows and columns: feature maps, grids of neural operators, images and video.
TRAINING_SIZES = (
    "32x192x14x14 64x384x14x14 32x128x28x28 32x64x56x56 20x32x64x64 20x32x85x85 16x32x128x128 "
    "32x3x224x224 8x3x256x256 4x3x480x640 16x3x512x512 1x3x720x1280 5x3x720x1280"
)
# Where the time in Python counts. These are no part of the mean.
SMALL_SIZES = "4x32x32 16x64x64 16x128x128"
SEED = 1
TOLERANCE = 2e-6
ROUND_SECONDS = 0.08

# PyTorch gives each thread at least this many elements of an elementwise operation.
GRAIN = 32768


class Step:
    """One training step's share of a spectral layer."""

    def __init__(self, fft: ModuleType, x: Tensor, gradient: Tensor) -> None:
        self.fft, self.x, self.gradient = fft, x, gradient
        self.activations = torch.zeros(GRAIN * torch.get_num_threads())

    def use_threads(self, *_: Tensor) -> None:
        self.activations.relu_()

    def __call__(self) -> tuple[Tensor, ...]:
        """The spectrum, the signal that comes back from it, and the gradients of both inputs."""
        self.use_threads()
        spectrum = self.fft.rfft2(self.x)
        self.use_threads()
        signal = self.fft.irfft2(spectrum, self.x.shape[-2:])
        spectrum.register_hook(self.use_threads)
        self.use_threads()
        return spectrum, signal, *torch.autograd.grad(signal, (spectrum, self.x), self.gradient)

    def time(self, calls: int) -> float:
        self()  # the other library has left the caches and the heap in its own state
        start = time.perf_counter()
        for _ in range(calls):
            self()
        return (time.perf_counter() - start) / calls


def measure(shape: list[int], rounds: int) -> tuple[float, float]:
    """dlfft's seconds per step, and torch.fft's ratio to it."""
    x, gradient = torch.randn(shape, requires_grad=True), torch.randn(shape)
    ours, theirs = Step(dlfft.torch, x, gradient), Step(torch.fft, x, gradient)
    for actual, expected in zip(ours(), theirs(), strict=True):
        if not (actual - expected).norm() < TOLERANCE * expected.norm():
            raise SystemExit(f"the two libraries disagree on {shape}")
    del actual, expected
    our_calls, their_calls = (math.ceil(ROUND_SECONDS / step.time(1)) for step in (ours, theirs))
    times = [(ours.time(our_calls), theirs.time(their_calls)) for _ in range(rounds)]
    return statistics.median(a for a, _ in times), statistics.median(b / a for a, b in times)


def print_row(shape: list[int], rounds: int) -> float:
    seconds, ratio = measure(shape, rounds)
    size, megabytes = "x".join(map(str, shape)), math.prod(shape) * torch.float32.itemsize / 1e6
    print(f"{size:<16}{megabytes:>6.2f}{seconds * 1e3:>10.2f} ms{ratio:>12.2f}x", flush=True)
    return ratio


def print_header(rounds: int) -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    versions = (f"{name} {importlib.metadata.version(name)}" for name in ("dlfft", "torch"))
    libraries = {Path(word).name for word in Path("/proc/self/maps").read_text().split()}
    openmp = sorted(name for name in libraries if name.startswith(("libgomp", "libomp", "libiomp")))
    print(f"cpu:      {models[0] if models else 'unknown'} ({os.cpu_count()} CPUs)")
    print(f"versions: {', '.join(versions)}")
    print(f"threads:  {torch.get_num_threads()}, from {', '.join(openmp) or 'no OpenMP'}")
    print(f"dlfft:    simd {dlfft.simd_level()}; {rounds} rounds")
    print(f"preload:  {Path(os.environ.get('LD_PRELOAD', 'none')).name}")
    print("A ratio is torch.fft's time over dlfft.torch's: above 1, dlfft is faster.")


def parse_shape(text: str) -> list[int]:
    shape = [int(length) for length in text.lower().split("x")]
    if len(shape) < 2 or min(shape) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not two or more positive lengths")
    return shape


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "shapes", nargs="*", type=parse_shape, help="such as 8x3x256x256; default: 4 to 60 MB"
    )
    parser.add_argument("--rounds", type=int, default=7, help="default: 7")
    parser.add_argument(
        "--threads", type=int, default=torch.get_num_threads(), help="default: PyTorch's own"
    )
    args = parser.parse_args()
    if min(args.rounds, args.threads) < 1:
        parser.error("--rounds and --threads must be positive")

    torch.manual_seed(SEED)
    if args.threads != torch.get_num_threads():
        torch.set_num_threads(args.threads)
    print_header(args.rounds)
    print("\nrfft2 and irfft2 of torch.float32, forward and backward")
    print(f"{'size':<16}{'MB':>6}{'dlfft.torch':>13}{'torch.fft':>13}")
    shapes = args.shapes or map(parse_shape, TRAINING_SIZES.split())
    ratios = [print_row(shape, args.rounds) for shape in shapes]
    print(f"{'geometric mean':<35}{statistics.geometric_mean(ratios):>12.2f}x")
    print(f"{'worst':<35}{min(ratios):>12.2f}x")
    if not args.shapes:
        print("\nsmall tensors")
        for text in SMALL_SIZES.split():
            print_row(parse_shape(text), args.rounds)


if __name__ == "__main__":
    main()
