"""Time whole inner loops, each as one chain, beside NumPy code on scipy.fft, on one thread.

    bench_results/remake.sh loops

All data are in single precision. NumPy's side reuses its buffers, lets SciPy overwrite them, and
takes a phase by cos and sin, which is several times as fast as its complex exp. What does not
change between calls is prepared outside the clock on both sides.

A second table has filters whose product is written in other ways, over the plain one.
Results are compared first. The sides then alternate in rounds, and a figure is a median over them.
"""

import argparse
import functools
import statistics
from collections.abc import Callable
from typing import Any, NamedTuple

import dlfft
import numpy as np
import scipy.fft
import scipy.signal
from numpy.lib.stride_tricks import sliding_window_view
from rounds import Array, check, print_row, print_times, time_in_rounds
from switch import Call, noise

PLANES, LINES = dlfft.Chain(axes=(-2, -1)), dlfft.Chain(axes=-1)
FILTERED = ((1024, 64, 64), (64, 256, 256), (16, 512, 512), (1, 2048, 2048))


class Loop(NamedTuple):
    size: str
    with_dlfft: Call
    with_numpy: Call


def abs2(z: Array, out: Array) -> Any:
    return np.square(np.abs(z, out=out), out=out)


def split_step(n: int = 512) -> Loop:
    """One step of a nonlinear Schrödinger equation in a potential."""
    psi, v, g = noise((n, n), "c8"), noise((n, n), "f4"), 0.1
    kinetic = np.exp(1j * noise((n, n), "f4"))
    out, turn, phase = np.empty_like(psi), np.empty_like(psi), np.empty_like(v)
    step = PLANES.map("x * exp(1j * (v + g * abs2(x)))").fft().multiply("kinetic").ifft()

    def with_numpy() -> Any:
        np.add(np.multiply(abs2(psi, phase), g, out=phase), v, out=phase)
        turn.real, turn.imag = np.cos(phase), np.sin(phase)
        spectrum = scipy.fft.fft2(np.multiply(psi, turn, out=out), overwrite_x=True)
        spectrum *= kinetic
        return scipy.fft.ifft2(spectrum, overwrite_x=True)

    return Loop(f"{n}x{n}", lambda: step(psi, out, v=v, g=g, kinetic=kinetic), with_numpy)


def blur_response(n: int) -> Any:
    distance = np.minimum(np.arange(n), n - np.arange(n))
    psf = np.exp(-np.add.outer(distance**2, distance**2) / 8)
    return scipy.fft.rfft2(psf / psf.sum()).astype("c8")


def wiener(count: int = 8, n: int = 512) -> Loop:
    """Sharpen blurred frames, with a ratio of noise to signal that changes between calls."""
    frames, h, k = noise((count, n, n), "f4"), blur_response(n), 0.01
    out, power = np.empty_like(frames), np.empty(h.shape, "f4")
    sharpen = PLANES.rfft().map("x * conj(h) / (abs2(h) + k)").irfft(n)

    def with_numpy() -> Any:
        spectra = scipy.fft.rfft2(frames)
        spectra *= h.conj() / np.add(abs2(h, power), k, out=power)
        return scipy.fft.irfft2(spectra, (n, n), overwrite_x=True)

    return Loop(f"{count}x{n}x{n}", lambda: sharpen(frames, out, h=h, k=k), with_numpy)


def richardson_lucy(n: int = 1024) -> Loop:
    """One multiplicative update of a deconvolution."""
    estimate, seen = (1 + abs(noise((n, n), "f4")) for _ in range(2))
    h, out = blur_response(n), np.empty_like(seen)
    mirrored = h.conj()
    update = PLANES.keep("estimate").rfft().map("x * h").irfft(n).map("seen / x")
    update = update.rfft().map("x * mirrored").irfft(n).map("estimate * x")

    def blurred(image: Array, response: Array) -> Any:
        spectrum = scipy.fft.rfft2(image)
        spectrum *= response
        return scipy.fft.irfft2(spectrum, (n, n), overwrite_x=True)

    def with_numpy() -> Any:
        ratio = blurred(estimate, h)
        return np.multiply(estimate, blurred(np.divide(seen, ratio, out=ratio), mirrored), out=out)

    return Loop(
        f"{n}x{n}", lambda: update(estimate, out, seen=seen, h=h, mirrored=mirrored), with_numpy
    )


def frames_of_sound(length: int, hop: int) -> tuple[Array, Array]:
    """Three minutes in overlapping frames, and a Hann window."""
    frames = sliding_window_view(noise(180 * 22_050, "f4"), length)[::hop]
    return frames, scipy.signal.get_window("hann", length).astype("f4")


def log_spectrogram(length: int = 2048, hop: int = 512) -> Loop:
    frames, window = frames_of_sound(length, hop)
    tapered, out = np.empty(frames.shape, "f4"), np.empty((len(frames), length // 2 + 1), "f4")
    decibels = LINES.multiply("window").rfft().map("10 / log(10) * log(abs2(x) + 1e-10)")

    def with_numpy() -> Any:
        abs2(scipy.fft.rfft(np.multiply(frames, window, out=tapered)), out)
        return np.multiply(np.log10(np.add(out, 1e-10, out=out), out=out), 10, out=out)

    size = f"{len(frames)}x{length}, hop {hop}"
    return Loop(size, lambda: decibels(frames, out, window=window), with_numpy)


def welch(length: int = 1024, hop: int = 512) -> Loop:
    """The power spectrum, summed over frames that have each lost their mean."""
    frames, window = frames_of_sound(length, hop)
    tapered, power = np.empty(frames.shape, "f4"), np.empty((len(frames), length // 2 + 1), "f4")
    detrended = LINES.keep("frame").sum(-1, keepdims=True).map("(frame - x / n) * window")
    estimate = detrended.rfft().abs2().sum(0)

    def with_numpy() -> Any:
        np.subtract(frames, frames.mean(-1, keepdims=True), out=tapered)
        return abs2(scipy.fft.rfft(np.multiply(tapered, window, out=tapered)), power).sum(0)

    size = f"{len(frames)}x{length}, hop {hop}"
    return Loop(size, lambda: estimate(frames, n=float(length), window=window), with_numpy)


LOOPS: dict[str, Callable[[], Loop]] = {
    "split-step": split_step,
    "wiener": wiener,
    "lucy": richardson_lucy,
    "decibels": log_spectrogram,
    "welch": welch,
}


def report_loops(names: list[str], rounds: int) -> None:
    print("\nA ratio is NumPy's time over dlfft's: above 1, dlfft is faster.")
    print_row("loop", ["dlfft", "numpy", "ratio"])
    ratios = []
    for name in names:
        loop = LOOPS[name]()
        check(name, loop.with_dlfft, loop.with_numpy)
        times = time_in_rounds([loop.with_dlfft, loop.with_numpy], rounds)
        ratios.append(np.median(times[:, 1] / times[:, 0]))
        print_times(f"{name:<12}{loop.size}", times, np.array(ratios[-1:]))
    print_row("geometric mean", ["", "", f"{statistics.geometric_mean(ratios):.2f}x"])


def report_filters(rounds: int) -> None:
    print("\nA ratio is that form's time over that of fft().multiply(h).ifft(), with a complex h.")
    print_row("filter", ["plain", "conjugate", "real", "formula"])
    spectrum = PLANES.fft()
    for shape in FILTERED:
        x, out, h = noise(shape, "c8"), np.empty(shape, "c8"), noise(shape[1:], "c8")
        forms = [
            (spectrum.multiply("h"), h),
            (spectrum.multiply("h", conjugate=True), h),
            (spectrum.multiply("h"), h.real.copy()),
            (spectrum.map("h * x"), h),
        ]
        calls: list[Call] = [functools.partial(c.ifft(), x, out, h=given) for c, given in forms]
        times = time_in_rounds(calls, rounds)
        ratios = np.median(times[:, 1:] / times[:, :1], axis=0)
        print_times("x".join(map(str, shape)), times[:, :1], ratios)


def main() -> None:
    known = [*LOOPS, "filters"]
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
    print(f"numpy {np.__version__}, scipy {scipy.__version__}; simd {dlfft.simd_level()}")
    if loops := [name for name in names if name in LOOPS]:
        report_loops(loops, args.rounds)
    if "filters" in names:
        report_filters(args.rounds)


if __name__ == "__main__":
    main()
