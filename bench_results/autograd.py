"""Time a forward and a backward pass through dlfft.torch, beside torch.fft.

    bench_results/remake.sh autograd

Each result and gradient is checked first. The two then alternate in short rounds, and the ratio
is the median over the rounds of torch.fft's time divided by dlfft's.
"""

import argparse
import importlib.metadata
import math
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import dlfft.torch
import torch
from torch import Tensor

STANDARD_SUITE = (
    "1024x8x8 256x16x16 64x32x32 16x64x64 4x128x128 1x256x256 64x256x256 1x512x512 1x1024x1024 "
    "1x2048x2048 1x4096x4096 8x224x224 1x480x640 1x1000x1000 1x1080x1920 1x1536x1536 1x257x257 "
    "1x1009x1009 1x768x1366"
)
INPUT_DTYPES = {"fft2": torch.complex64, "rfft2": torch.float32}
SEED = 1
TOLERANCE = 2e-6
ROUND_SECONDS = 0.01


class Step:
    """One training step's share of a transform: its result, and its input's gradient."""

    def __init__(self, function: Callable[[Tensor], Tensor], x: Tensor, gradient: Tensor) -> None:
        self.function, self.x, self.gradient = function, x, gradient

    def __call__(self) -> tuple[Tensor, Tensor]:
        result = self.function(self.x)
        return result, torch.autograd.grad(result, self.x, self.gradient)[0]

    def time(self, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            self()
        return (time.perf_counter() - start) / calls


def measure(name: str, size: str, rounds: int) -> tuple[float, float]:
    """dlfft's seconds per step, and torch.fft's ratio to it."""
    shape = [int(length) for length in size.split("x")]
    x = torch.randn(shape, dtype=INPUT_DTYPES[name], requires_grad=True)
    gradient = torch.randn(getattr(torch.fft, name)(x).shape, dtype=torch.complex64)
    ours, theirs = (Step(getattr(module, name), x, gradient) for module in (dlfft.torch, torch.fft))
    for actual, expected in zip(ours(), theirs(), strict=True):
        if not (actual - expected).norm() < TOLERANCE * expected.norm():
            raise SystemExit(f"the two {name} disagree on {size}")
    calls = math.ceil(ROUND_SECONDS / ours.time(1))
    times = [(ours.time(calls), theirs.time(calls)) for _ in range(rounds)]
    return statistics.median(a for a, _ in times), statistics.median(b / a for a, b in times)


def print_header(args: argparse.Namespace) -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    versions = (f"{name} {importlib.metadata.version(name)}" for name in ("dlfft", "torch"))
    print(f"cpu:      {models[0] if models else 'unknown'} ({os.cpu_count()} CPUs)")
    print(f"versions: {', '.join(versions)}")
    print(f"dlfft:    simd {dlfft.simd_level()}; threads {args.threads}; {args.rounds} rounds")
    print(f"preload:  {Path(os.environ.get('LD_PRELOAD', 'none')).name}")
    print("A ratio is torch.fft's time over dlfft.torch's: above 1, dlfft is faster.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sizes", nargs="*", help="BATCHxROWSxCOLUMNS; default: the standard suite")
    parser.add_argument("--rounds", type=int, default=11, help="default: 11")
    parser.add_argument("--threads", type=int, default=1, help="for both; default: 1")
    args = parser.parse_args()
    if min(args.rounds, args.threads) < 1:
        parser.error("--rounds and --threads must be positive")

    torch.manual_seed(SEED)
    torch.set_num_threads(args.threads)
    dlfft.set_workers(args.threads)
    print_header(args)
    for name, dtype in INPUT_DTYPES.items():
        print(f"\n{name} of {dtype}, forward and backward")
        print(f"{'size':<16}{'dlfft.torch':>13}{'torch.fft':>13}")
        ratios = []
        for size in args.sizes or STANDARD_SUITE.split():
            seconds, ratio = measure(name, size, args.rounds)
            ratios.append(ratio)
            print(f"{size:<16}{seconds * 1e6:>10.1f} µs{ratio:>12.2f}x", flush=True)
        print(f"{'geometric mean':<29}{statistics.geometric_mean(ratios):>12.2f}x")


if __name__ == "__main__":
    main()
