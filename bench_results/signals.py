"""Time frames, zoom and resampling beside NumPy, SciPy and PyTorch, on one thread.

    bench_results/remake.sh signals

It needs SciPy and PyTorch from PyPI. All data are in single precision, and every side returns a new
array. Results are compared first. The sides then alternate in rounds, and a ratio is the median
over the rounds of the fastest peer's time divided by dlfft's.
"""

import argparse
import importlib.metadata
import os
import platform
import re
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import dlfft
import numpy as np
import scipy.fft
import scipy.signal
import torch
from rounds import Array, check, print_row, print_times, time_in_rounds
from switch import Call, noise

RATE, LENGTH, HOP = 48_000, 1024, 256
WINDOW = scipy.signal.get_window("hann", LENGTH).astype("f4")
FLOOR = 100.0  # of the power in a bin
FRAMES_IN_BLOCK = 64  # enough to hide Python's overhead, and few enough for a second-level cache

SPECTRA = dlfft.Chain(axes=-1).frames(LENGTH, HOP).multiply("window").rfft()
GATED = SPECTRA.map("x * maximum(1 - floor / abs2(x), 0)")
GATE = GATED.irfft(LENGTH).multiply("window").overlap_add(HOP)


class Job(NamedTuple):
    size: str
    with_dlfft: Call
    peers: dict[str, Call]


def gate(seconds: int = 30) -> Job:
    """Take a floor off the power in each bin of each frame of stereo sound."""
    x = noise((2, seconds * RATE), "f4")
    frames = np.lib.stride_tricks.sliding_window_view(x, LENGTH, axis=-1)[:, ::HOP]
    count, overlaps = frames.shape[1], LENGTH // HOP

    def with_scipy(block: int) -> Array:
        hops = np.zeros((len(x), count + overlaps - 1, HOP), "f4")
        for channel, first in np.ndindex(len(x), -(-count // block)):
            spectra = scipy.fft.rfft(frames[channel, first * block :][:block] * WINDOW)
            spectra *= np.maximum(1 - FLOOR / np.square(np.abs(spectra)), 0)
            gated = scipy.fft.irfft(spectra, overwrite_x=True)
            gated *= WINDOW
            for i, part in enumerate(np.split(gated, overlaps, axis=1)):
                hops[channel, first * block + i :][: len(part)] += part
        return hops.reshape(len(x), -1)

    peers = {"whole": lambda: with_scipy(count), "in blocks": lambda: with_scipy(FRAMES_IN_BLOCK)}
    return Job(f"2x{x.shape[1]}", lambda: GATE(x, window=WINDOW, floor=FLOOR), peers)


def short_time(forward: bool, back: bool, shape: tuple[int, int] = (16, 160_000)) -> Job:
    """A batch of clips through the transform, its inverse, or both."""
    x, window = torch.from_numpy(noise(shape, "f4")), torch.from_numpy(WINDOW)
    z = torch.stft(x, LENGTH, HOP, window=window, return_complex=True)

    def run(module: Any, **options: bool) -> Any:
        result = module.stft(x, LENGTH, HOP, window=window, **options) if forward else z
        return (module.istft(result, LENGTH, HOP, window=window) if back else result).numpy()

    peers: dict[str, Call] = {"torch": lambda: run(torch, return_complex=True)}
    return Job("x".join(map(str, shape)), lambda: run(dlfft), peers)


def zoom(count: int = 8, n: int = 512, m: int = 256) -> Job:
    """The middle of each plane's spectrum, sampled 7.3 times as finely as an FFT would."""
    x = noise((count, n, n), "c8")
    step = 1 / (7.3 * n)
    start = -m / 2 * step
    chain = dlfft.Chain().zoom((m, m), start, step)
    waves = np.exp(-2j * np.pi * np.outer(start + step * np.arange(m), np.arange(n))).astype("c8")
    in_torch = torch.from_numpy(waves)
    czt = scipy.signal.ZoomFFT(n, [start, start + m * step], m, fs=1)
    peers: dict[str, Call] = {
        "numpy @": lambda: waves @ (x.reshape(-1, n) @ waves.T).reshape(count, n, m),
        "torch @": lambda: (in_torch @ (torch.from_numpy(x) @ in_torch.T)).numpy(),
        "ZoomFFT": lambda: czt(czt(x), axis=-2).astype("c8"),
    }
    return Job(f"{count}x{n}x{n} to {m}x{m}", lambda: chain(x), peers)


def resample(shape: tuple[int, ...], lengths: tuple[int, ...]) -> Job:
    x, axes = noise(shape, "f4"), range(-len(lengths), 0)
    chain = dlfft.Chain(axes).resample(lengths)

    def with_scipy() -> Array:
        result = x
        for axis in axes:
            result = scipy.signal.resample(result, lengths[axis], axis=axis)
        return result

    size = " to ".join("x".join(map(str, sides)) for sides in (shape, lengths))
    return Job(size, lambda: chain(x), {"scipy": with_scipy})


JOBS: dict[str, Callable[[], Job]] = {
    "gate": gate,
    "stft+istft": lambda: short_time(True, True),
    "zoom": zoom,
    "resample": lambda: resample((64, 44_100), (48_000,)),
}
# These are no part of the mean.
FURTHER_JOBS: dict[str, Callable[[], Job]] = {
    "stft": lambda: short_time(True, False),
    "istft": lambda: short_time(False, True),
    "planes": lambda: resample((16, 256, 256), (512, 512)),
    "long line": lambda: resample((2, 30 * 48_000), (30 * 16_000,)),
}


def report(name: str, job: Job, rounds: int) -> float:
    for peer_name, peer in job.peers.items():
        check(f"{name} beside {peer_name}", job.with_dlfft, peer)
    times = time_in_rounds([job.with_dlfft, *job.peers.values()], rounds)
    fastest = 1 + int(np.median(times[:, 1:], axis=0).argmin())
    ratio = np.median(times[:, fastest] / times[:, 0])
    print_times(f"{name:<11}{job.size}", times[:, [0, fastest]], np.array([ratio]))
    if len(job.peers) > 1:
        each = zip(job.peers, np.median(times[:, 1:], axis=0), strict=True)
        print(" " * 11 + ", ".join(f"{peer} {seconds * 1e3:.1f} ms" for peer, seconds in each))
    return float(ratio)


def resident_mib(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def report_memory() -> None:
    """It comes before any other call, so it counts the start of the library too."""
    x = np.ones((2, 3600 * RATE), "f4")
    out = np.ones_like(x)
    before = resident_mib("VmRSS")
    GATE(x, out=out, workers=2, window=WINDOW, floor=FLOOR)
    beyond = resident_mib("VmHWM") - before
    print(f"Gating an hour of stereo on 2 workers: {beyond:.1f} MiB beyond its input and output.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=5, help="default: 5")
    rounds = parser.parse_args().rounds
    if rounds < 1 or os.environ.get("OMP_NUM_THREADS") != "1":
        parser.error("--rounds must be positive, and OMP_NUM_THREADS must be 1")

    report_memory()
    dlfft.set_workers(1)
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = ("dlfft", "numpy", "scipy", "torch")
    print(f"\ncpu:      {model[1] if model else platform.machine()}")
    print("versions: " + ", ".join(f"{p} {importlib.metadata.version(p)}" for p in packages))
    print(f"dlfft:    simd {dlfft.simd_level()}; {rounds} rounds")
    print(f"preload:  {Path(os.environ.get('LD_PRELOAD', 'nothing')).name}\n")
    print_row("job", ["dlfft", "best peer", "ratio"])
    ratios = [report(name, job(), rounds) for name, job in JOBS.items()]
    print_row("geometric mean", ["", "", f"{statistics.geometric_mean(ratios):.2f}x\n"])
    for name, job in FURTHER_JOBS.items():
        report(name, job(), rounds)


if __name__ == "__main__":
    main()
