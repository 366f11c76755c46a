"""Time whole jobs in dlfft beside NumPy code on scipy.fft and on mkl_fft, on one thread.

    bench_results/remake.sh chains

All data are in single precision. Every side leaves its inputs alone and reuses its buffers,
except that convolutions return new arrays.
Each peer runs on whole arrays, as NumPy is usually written, and again in a Python loop over blocks
that stay in cache, as an expert might tune it. oaconvolve chooses its own blocks.

Results are compared first. The sides then alternate in rounds, and a figure is a median over them.
"""

import argparse
import functools
import importlib.metadata
import platform
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import dlfft
import mkl  # type: ignore[import-not-found]
import mkl_fft  # type: ignore[import-not-found]
import numpy as np
import scipy.fft
import scipy.signal
from mkl_fft.interfaces import scipy_fft as mkl_backend  # type: ignore[import-not-found]
from rounds import Array, check, print_row, print_times, time_in_rounds
from switch import Call, noise

FRAMES_IN_BLOCK = 32  # enough to hide Python's overhead, and few enough for a second-level cache
ITEM_SIDES = (64, 128, 256, 512, 1024, 2048)

PLANES = dlfft.Chain(axes=(-2, -1))
PROJECT = PLANES.multiply("probe").fft().set_modulus("measured").ifft()


class Peer(NamedTuple):
    """A library's transforms, each in its fastest form. Those that end in _ work in place."""

    fft2_: Callable[[Array], Array]
    ifft2_: Callable[[Array], Array]
    padded_fft2_: Callable[[Array, int], Array]  # all columns from that one on are zero
    rfft: Callable[[Array, Array], Array]  # it may use the second array for its result
    backend: Any


def scipy_padded_fft2_(x: Array, columns: int) -> Any:
    scipy.fft.fft(x[..., :columns], axis=-2, overwrite_x=True)
    return scipy.fft.fft(x, overwrite_x=True)


PEERS = {
    "scipy": Peer(
        fft2_=lambda x: scipy.fft.fft2(x, overwrite_x=True),
        ifft2_=lambda x: scipy.fft.ifft2(x, overwrite_x=True),
        padded_fft2_=scipy_padded_fft2_,
        rfft=lambda x, _: scipy.fft.rfft(x),
        backend="scipy",
    ),
    "mkl_fft": Peer(
        fft2_=lambda x: mkl_fft.fft2(x, out=x),
        ifft2_=lambda x: mkl_fft.ifft2(x, out=x),
        # Its whole 2D transform is faster than two 1D passes that skip the zeros.
        padded_fft2_=lambda x, _: mkl_fft.fft2(x, out=x),
        rfft=lambda x, out: mkl_fft.rfft(x, out=out),
        backend=mkl_backend,
    ),
}


class Job(NamedTuple):
    size: str
    with_dlfft: Call
    with_peer: Callable[[Peer, bool], Any]  # in blocks, or on whole arrays


def blocks(size: int | None, *arrays: Array) -> Iterator[tuple[Array, ...]]:
    """The arrays, cut alike along their first axis. With no size, they stay whole."""
    count = len(arrays[0])
    for start in range(0, count, size or count):
        yield tuple(array[start:][:size] for array in arrays)


def abs2(x: Array, out: Array) -> Any:
    return np.square(np.abs(x, out=out), out=out)


def ptychography(shape: tuple[int, int, int] = (64, 256, 256)) -> Job:
    """Light each patch with the probe, and give its far field the measured amplitudes."""
    patches, probe, measured = noise(shape, "c8"), noise(shape[1:], "c8"), abs(noise(shape, "f4"))
    out, scratch = np.empty_like(patches), np.empty_like(measured)

    def with_peer(peer: Peer, blocked: bool) -> Array:
        for patch, amplitudes, waves in blocks(1 if blocked else None, patches, measured, out):
            peer.fft2_(np.multiply(patch, probe, out=waves))
            scale = np.abs(waves, out=scratch[: len(waves)])
            scale += np.finfo("f4").tiny
            waves *= np.divide(amplitudes, scale, out=scale)
            peer.ifft2_(waves)
        return out

    size = "x".join(map(str, shape))
    return Job(size, lambda: PROJECT(patches, out=out, probe=probe, measured=measured), with_peer)


def oversampled(count: int = 32, n: int = 256) -> Job:
    """The far-field intensity of each wave, sampled twice as finely along both axes."""
    waves = noise((count, n, n), "c8")
    scratch, out = (np.empty((count, 2 * n, 2 * n), dtype) for dtype in ("c8", "f4"))
    intensity = PLANES.resize((2 * n, 2 * n)).fft().abs2()

    def with_peer(peer: Peer, blocked: bool) -> Array:
        for wave, result in blocks(1 if blocked else None, waves, out):
            padded = scratch[: len(wave)]
            padded[:, :n, :n] = wave
            padded[:, :n, n:] = padded[:, n:] = 0
            abs2(peer.padded_fft2_(padded, n), result)
        return out

    return Job(f"{count}x{n}x{n} to {2 * n}x{2 * n}", lambda: intensity(waves, out=out), with_peer)


def coils(shape: tuple[int, int, int, int] = (4, 16, 640, 320)) -> Job:
    """MRI slices from centred k-space: the coils' images, times their conjugate maps, summed."""
    kspace, maps = noise(shape, "c8"), noise(shape, "c8")
    scratch, out = np.empty_like(kspace), np.empty_like(kspace[:, 0])
    combine = PLANES.ifft(centered=True).multiply("maps", conjugate=True).sum(1)
    # With sides that are multiples of 4, a checkerboard before and after replaces both shifts.
    # The maps do not change between calls, so the peers prepare theirs outside the clock.
    signs = ((-1) ** np.indices(shape[2:]).sum(0)).astype("c8")
    weights = maps.conj() * signs

    def weighted(peer: Peer, spectra: Array, weight: Array, work: Array) -> Any:
        return np.multiply(peer.ifft2_(np.multiply(spectra, signs, out=work)), weight, out=work)

    def with_peer(peer: Peer, blocked: bool) -> Any:
        if not blocked:
            return weighted(peer, kspace, weights, scratch).sum(1, out=out)
        out.fill(0)
        for i, coil in np.ndindex(shape[:2]):
            out[i] += weighted(peer, kspace[i, coil], weights[i, coil], scratch[0, 0])
        return out

    return Job("x".join(map(str, shape)), lambda: combine(kspace, out=out, maps=maps), with_peer)


def spectrogram(samples: int = 180 * 22_050, length: int = 2048, hop: int = 512) -> Job:
    """The power in overlapping Hann windows of three minutes of sound."""
    frames = np.lib.stride_tricks.sliding_window_view(noise(samples, "f4"), length)[::hop]
    window = scipy.signal.get_window("hann", length).astype("f4")
    windowed = np.empty(frames.shape, "f4")
    spectra, out = (np.empty((len(frames), length // 2 + 1), dtype) for dtype in ("c8", "f4"))
    power = dlfft.Chain(axes=(-1,)).multiply("window").rfft().abs2()

    def with_peer(peer: Peer, blocked: bool) -> Array:
        for block, result in blocks(FRAMES_IN_BLOCK if blocked else None, frames, out):
            tapered = np.multiply(block, window, out=windowed[: len(block)])
            abs2(peer.rfft(tapered, spectra[: len(block)]), result)
        return out

    size = f"{len(frames)}x{length}, hop {hop}"
    return Job(size, lambda: power(frames, out=out, window=window), with_peer)


def convolution(shape: tuple[int, ...], taps: tuple[int, ...]) -> Job:
    x, kernel = noise(shape, "f4"), noise(taps, "f4")

    def with_peer(peer: Peer, _: bool) -> Any:
        with scipy.fft.set_backend(peer.backend, only=True):
            return scipy.signal.oaconvolve(x, kernel, "same")

    size = " * ".join("x".join(map(str, sides)) for sides in (shape, taps))
    return Job(size, lambda: dlfft.fftconvolve(x, kernel, "same"), with_peer)


JOBS: dict[str, Callable[[], Job]] = {
    "ptychography": ptychography,
    "oversampled": oversampled,
    "coils": coils,
    "spectrogram": spectrogram,
    "image": lambda: convolution((3000, 4000), (15, 15)),
    "signal": lambda: convolution((5_000_000,), (63,)),
}


def steps_overhead(shape: tuple[int, int, int]) -> tuple[Call, Call]:
    """The ptychography chain, over fft2 to another array and then ifft2_ in place there."""
    job, x, out = ptychography(shape), noise(shape, "c8"), np.empty(shape, "c8")
    check(job.size, job.with_dlfft, functools.partial(job.with_peer, PEERS["scipy"], False))
    return job.with_dlfft, lambda: dlfft.ifft2_(dlfft.fft2(x, out=out))


def pruning_gain(shape: tuple[int, int, int]) -> tuple[Call, Call]:
    """Padding 2x to this size and transforming, over fft2 at this size; both to another array."""
    count, n, _ = shape
    x, out = noise((count, n // 2, n // 2), "c8"), np.empty(shape, "c8")
    padded = np.pad(x, ((0, 0), (0, n // 2), (0, n // 2)))
    pruned = functools.partial(PLANES.resize((n, n)).fft(), x, out=out)
    whole = functools.partial(dlfft.fft2, padded, out=out)
    check(f"padding to {shape}", pruned, whole)
    return pruned, whole


COSTS = {"steps": steps_overhead, "pruning": pruning_gain}


def report_jobs(names: Sequence[str], rounds: int, blocked: bool) -> None:
    style = "in blocks" if blocked else "on whole arrays"
    print(f"\nPeers {style}. A ratio is the peer's time over dlfft's: above 1, dlfft is faster.")
    print_row("job", ["dlfft", *PEERS, *PEERS])
    rows = []
    for name in names:
        job = JOBS[name]()
        peers = [functools.partial(job.with_peer, peer, blocked) for peer in PEERS.values()]
        for peer_name, peer in zip(PEERS, peers, strict=True):
            check(f"{name} beside {peer_name}", job.with_dlfft, peer)
        times = time_in_rounds([job.with_dlfft, *peers], rounds)
        rows.append(np.median(times[:, 1:] / times[:, :1], axis=0))
        print_times(f"{name:<13}{job.size}", times, rows[-1])
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print_row("geometric mean", [""] * (1 + len(PEERS)) + [f"{mean:.2f}x" for mean in means])


def report_cost(name: str, rounds: int) -> None:
    print(f"\n{COSTS[name].__doc__}")
    print_row(name, ["chain", "bare", "ratio"])
    for n in ITEM_SIDES:
        count = (max(ITEM_SIDES) // n) ** 2
        times = time_in_rounds(COSTS[name]((count, n, n)), rounds)
        print_times(f"{count}x{n}x{n}", times, np.median(times[:, :1] / times[:, 1:], axis=0))


def print_header(rounds: int) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = ("dlfft", "numpy", "scipy", "mkl_fft")
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    mkl_fft.fft(np.zeros(64, "c8"))  # MKL loads its kernels at the first transform
    loaded = Path("/proc/self/maps").read_text()
    kernels = ", ".join(sorted(set(re.findall(r"libmkl_(avx\w*|mc\d*|def)\.so", loaded))))
    release = re.findall(r"Version ([\d.]+)", mkl.get_version_string())[0]
    print(f"cpu:      {model[1] if model else platform.machine()}")
    print(f"versions: Python {platform.python_version()}, {versions}")
    print(f"dlfft:    simd {dlfft.simd_level()}; workers {dlfft.get_workers()}; {rounds} rounds")
    print(f"MKL:      {release}; kernels {kernels}; threads {mkl.get_max_threads()}")


def main() -> None:
    known = [*JOBS, *COSTS]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=f"of {', '.join(known)}; default: all")
    parser.add_argument("--rounds", type=int, default=11, help="default: 11")
    args = parser.parse_args()
    if args.rounds < 1 or not set(args.names) <= set(known):
        parser.error("--rounds must be positive, and each name one of those listed")

    names = args.names or known
    dlfft.set_workers(1)
    mkl.set_num_threads(1)
    print_header(args.rounds)
    if jobs := [name for name in names if name in JOBS]:
        for blocked in (False, True):
            report_jobs(jobs, args.rounds, blocked)
    for name in names:
        if name in COSTS:
            report_cost(name, args.rounds)


if __name__ == "__main__":
    main()
