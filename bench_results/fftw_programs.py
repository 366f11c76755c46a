"""Run Debian's vips, ImageMagick, Octave and BART on FFTW and on dlfft, and compare the results.

    bench_results/remake.sh fftw

Each runs on one thread. A row is the run whose whole time is the median of three.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROUNDS = 3
ONE_THREAD = {"OMP_NUM_THREADS": "1", "VIPS_CONCURRENCY": "1", "MAGICK_THREAD_LIMIT": "1"}
OCTAVE = """
fftw('threads', 1); rand('state', 1);
x = rand(1080, 1920); h = fft2(ones(5) / 25, 1080, 1920);
for i = 1:10, x = real(ifft2(fft2(x) .* h)); end
f = fopen('out', 'w'); fwrite(f, x, 'double'); fclose(f);
"""


@dataclass
class Program:
    name: str
    prepare: str
    command: list[str]
    output: str
    dtype: type
    tolerance: float  # on the relative L2 difference
    offset: int = 0
    count: int = -1


PROGRAMS = [
    Program(
        "vips fwfft, 3000x2000",
        "vips gaussnoise in.v 3000 2000",
        ["vips", "fwfft", "in.v", "out.v"],
        "out.v",
        np.complex128,
        1e-14,
        offset=64,
        count=3000 * 2000,
    ),
    Program(
        "ImageMagick -fft, 2000x2000",
        "convert-im6 -size 2000x2000 -seed 1 xc: +noise Random -colorspace Gray in.pgm",
        ["convert-im6", "in.pgm", "-fft", "-depth", "16", "gray:out"],
        "out",
        np.uint16,
        1e-6,
    ),
    Program(
        "Octave, 10 blurs of 1080x1920", "", ["octave-cli", "--eval", OCTAVE], "out", float, 1e-14
    ),
    Program(
        "BART pics, 8 coils of 320x320",
        "bart phantom -x 320 -s 8 -k full && bart phantom -x 320 -S 8 coils"
        " && bart upat -Y 320 -Z 1 -y 2 -z 1 -c 24 pattern && bart fmac full pattern scan",
        ["bart", "pics", "-S", "-l2", "-r", "0.1", "-i", "30", "scan", "coils", "out"],
        "out.cfl",
        np.complex64,
        1e-5,
    ),
]


def run(program: Program, preload: list[str]) -> tuple[list[float], NDArray[Any], int]:
    """The seconds in all, planning and executing; the result; and how many plans dlfft logged."""
    Path(program.output).unlink(missing_ok=True)
    settings = {**os.environ, **ONE_THREAD, "LD_PRELOAD": " ".join(preload), "DLFFT_FFTW_LOG": "1"}
    start = time.perf_counter()
    log = subprocess.run(program.command, env=settings, capture_output=True, text=True, check=True)
    whole = time.perf_counter() - start
    parts = [int(n) / 1e9 for n in re.findall(r"fftw_clock: (\d+) (\d+)", log.stderr)[0]]
    result: NDArray[Any] = np.fromfile(
        program.output, program.dtype, program.count, offset=program.offset
    )
    return [whole, *parts], result.astype(complex), log.stderr.count(": planned in ")


def compare(program: Program, clock: str, library: str) -> None:
    subprocess.run(program.prepare, shell=True, check=True, stdout=subprocess.DEVNULL)
    fftw, dlfft = [], []
    for _ in range(ROUNDS):
        times, want, _ = run(program, [clock])
        fftw.append(times)
        times, got, plans = run(program, [clock, library])
        dlfft.append(times)
        difference = np.linalg.norm(got - want) / np.linalg.norm(want)
        if not (plans > 0 and difference <= program.tolerance):
            sys.exit(f"{program.name}: {plans} plans of dlfft's, a difference of {difference:.1e}")
    theirs, ours = sorted(fftw)[ROUNDS // 2], sorted(dlfft)[ROUNDS // 2]
    print(f"{program.name}: {plans} plans, a relative difference of {difference:.1e}")
    for part, a, b in zip(("whole", "planning", "execution"), theirs, ours, strict=True):
        print(f"  {part:10} FFTW {a:6.3f} s, dlfft {b:6.3f} s {a / b:7.2f}x", flush=True)


def main(library: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, clock = Path(__file__).resolve().with_name("fftw_clock.c"), f"{folder}/clock.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", clock, source, "-ldl"], check=True)
        os.chdir(folder)
        for program in PROGRAMS:
            compare(program, clock, library)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
