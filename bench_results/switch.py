"""Time calls of NumPy's and SciPy's transforms and convolutions with and without dlfft.enable().

    bench_results/remake.sh switch

Each result is checked first. The two then alternate in short rounds, and a figure is the median
over the rounds of the time without the switch divided by the time with it.
"""

import argparse
import functools
import importlib.metadata
import math
import platform
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import dlfft
import numpy as np
import scipy.fft
import scipy.fftpack
import scipy.signal
from numpy.typing import NDArray

Call: TypeAlias = Callable[[], Any]
Cases: TypeAlias = Iterator[tuple[str, Call]]

LINES = (8, 9, 17, 64, 256, 1000, 1009, 4096, 10007, 65536, 100_003, 2**20)
PLANES = ((2, 4), (8, 8), (30, 50), (127, 127), (256, 256), (3, 20_000), (20_000, 3), (1024, 1024))
BATCHES = ((10_000, 8), (8, 10_000), (3000, 17), (500, 255), (4096, 256), (64, 4096))
ROUND_SECONDS = 0.002
TOLERANCE = 1e-5
# In these groups a few percent matter, and the calls are short.
FINE_GROUPS, FINE_ROUNDS_FACTOR = ("-declined", "-rfft-256"), 30

rng = np.random.default_rng(1)


def noise(shape: int | tuple[int, ...], dtype: str) -> NDArray[Any]:
    values = rng.standard_normal(shape)
    return np.asarray(values + 1j * rng.standard_normal(shape) if "c" in dtype else values, dtype)


def transforms(module: Any, names: str, shapes: tuple[Any, ...], **options: Any) -> Cases:
    for name in names.split():
        kinds = "f" if name.startswith("rfft") else "cf" if "i" not in name else "c"
        for dtype in ("f4", "f8", "c8", "c16"):
            for shape in shapes if dtype[0] in kinds else ():
                call = functools.partial(getattr(module, name), noise(shape, dtype), **options)
                yield f"{name} {dtype} {shape}", call


def trig_transforms(suffix: str, shapes: tuple[Any, ...], **options: Any) -> Cases:
    """The inverses are among these, and a cosine and a sine of one type cost alike."""
    for name, number in (("dct", 1), ("dct", 2), ("dst", 3), ("dst", 4)):
        function = getattr(scipy.fft, name + suffix)
        for dtype in ("f4", "f8"):
            for shape in shapes:
                call = functools.partial(function, noise(shape, dtype), number, **options)
                yield f"{name}{number} {dtype} {shape}", call


def declined(module: Any) -> Cases:
    for n in (8, 256):
        yield f"fft longdouble {n}", functools.partial(module.fft, noise(n, "g"))
        yield f"fft float16 {n}", functools.partial(module.fft, noise(n, "e"))
        yield f"fft subclass {n}", functools.partial(module.fft, noise(n, "c16").view(np.memmap))
        if module is scipy.fft:
            yield f"dct longdouble {n}", functools.partial(module.dct, noise(n, "g"))
    if module is scipy.fft:
        yield "dct few columns", functools.partial(module.dct, noise((10_000, 4), "f4"), axis=0)


def signals() -> Cases:
    signal, stft = scipy.signal, scipy.signal.ShortTimeFFT.from_window("hann", 1, 256, 128)
    for dtype in ("f4", "f8"):
        for n in (1000, 10_007, 2**17):
            x, size = noise(n, dtype), f"{dtype} {n}"
            yield f"welch {size}", functools.partial(signal.welch, x)
            yield f"ShortTimeFFT.stft {size}", functools.partial(stft.stft, x)
            yield f"ShortTimeFFT.istft {size}", functools.partial(stft.istft, stft.stft(x))
            yield f"hilbert {size}", functools.partial(signal.hilbert, x)
            yield f"resample {size}", functools.partial(signal.resample, x, n * 2 // 3)
            yield f"fftconvolve {size}", functools.partial(signal.fftconvolve, x, x[:101])
        image = noise((512, 512), dtype)
        blur = functools.partial(signal.fftconvolve, image, image[:31, :31], "same")
        yield f"fftconvolve {dtype} {image.shape}", blur


def photographs() -> Cases:
    """Three megapixels, with 15 by 15 taps."""
    for dtype in ("f4", "f8"):
        image, kernel = noise((1500, 2000), dtype), noise((15, 15), dtype)
        for name in ("fftconvolve", "oaconvolve"):
            call = functools.partial(getattr(scipy.signal, name), image, kernel, "same")
            yield f"{name} {dtype} {image.shape}", call


def fftpack() -> Cases:
    for name in ("fft", "rfft", "irfft", "dct"):
        for dtype in ("c8", "c16") if name == "fft" else ("f4", "f8"):
            for shape in (8, 256, 4096, 65536, (10_000, 8), (4096, 256)):
                call = functools.partial(getattr(scipy.fftpack, name), noise(shape, dtype))
                yield f"{name} {dtype} {shape}", call


def groups() -> dict[str, Cases]:
    found = {"signal": signals(), "photograph": photographs(), "fftpack": fftpack()}
    for library, module in (("numpy", np.fft), ("scipy", scipy.fft)):
        found |= {
            f"{library}-rfft-256": transforms(module, "rfft", (256,)),
            f"{library}-lines": transforms(module, "fft rfft irfft hfft", LINES),
            f"{library}-rows": transforms(module, "fft rfft irfft", BATCHES),
            f"{library}-columns": transforms(module, "fft rfft irfft", BATCHES, axis=0),
            f"{library}-planes": transforms(module, "fft2 rfft2 irfft2", PLANES),
            f"{library}-declined": declined(module),
        }
    return found | {
        "trig-lines": trig_transforms("", tuple(n for n in LINES if n < 10**6)),
        "trig-rows": trig_transforms("", BATCHES),
        "trig-columns": trig_transforms("", BATCHES, axis=0),
        "trig-planes": trig_transforms("n", PLANES),
    }


def seconds_per_call(call: Call, calls: int, switched: bool) -> float:
    with dlfft.enable(switched, switched):
        if calls > 1:
            call()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - start) / calls


def compare(label: str, call: Call, rounds: int) -> tuple[float, float]:
    """Seconds per call with the switch, and the speed-up."""
    expected = np.asarray(call())
    with dlfft.enable():
        error = np.linalg.norm(np.asarray(call()) - expected)
    if not error < TOLERANCE * np.linalg.norm(expected):
        raise SystemExit(f"{label} is wrong under the switch")
    calls = math.ceil(ROUND_SECONDS / seconds_per_call(call, 1, False))
    times = [
        {on: seconds_per_call(call, calls, on) for on in (turn % 2 == 0, turn % 2 == 1)}
        for turn in range(rounds)
    ]
    median = statistics.median
    return median(t[True] for t in times), median(t[False] / t[True] for t in times)


def report(group: str, cases: Cases, rounds: int, show: bool) -> None:
    gains = {}
    for label, call in cases:
        seconds, gains[label] = compare(label, call, rounds)
        if show:
            print(f"  {label:<36}{seconds * 1e6:>12.1f} µs{gains[label]:>8.2f}x", flush=True)
    mean, worst = statistics.geometric_mean(gains.values()), min(gains, key=gains.__getitem__)
    print(f"{group}: geometric mean {mean:.2f}x, worst {gains[worst]:.2f}x ({worst})", flush=True)


def main(known: dict[str, Cases], description: str | None) -> None:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(known)}; default: all")
    parser.add_argument("--rounds", type=int, default=5, help="default: 5")
    parser.add_argument("--show", action="store_true", help="print every call, not just each group")
    args = parser.parse_args()
    if args.rounds < 1 or not set(args.groups) <= set(known):
        parser.error("--rounds must be positive, and each group one of those listed")

    packages = ("numpy", "scipy")
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    print(f"Python {platform.python_version()}, {versions}; simd {dlfft.simd_level()}; one thread")
    print("Speed-ups: above 1, the switch gains. A time is with the switch.")
    for group in args.groups or known:
        rounds = args.rounds * (FINE_ROUNDS_FACTOR if group.endswith(FINE_GROUPS) else 1)
        report(group, known[group], rounds, args.show)


if __name__ == "__main__":
    main(groups(), __doc__)
