"""Time the non-uniform FFT beside FINUFFT and ducc0.

    bench_results/remake.sh nufft

It needs finufft and ducc0 from PyPI. A planned call only runs a plan whose points are set. A single
call also plans and sets the points. Every side writes to an array that it is given.

FINUFFT runs at the fastest of three oversamplings: its own choice, 1.25 and 2. One that misses the
tolerance tenfold counts only if all three do. ducc0 chooses within the widest range that it takes.
No side times recipes for its FFT, so FINUFFT's has its default, FFTW_ESTIMATE.

Errors are relative to direct sums, on a sample of the results, in units of the tolerance. The sides
alternate in rounds, and a ratio is the median over the rounds of a peer's time divided by dlfft's.
"""

import argparse
import functools
import importlib.metadata
import itertools
import math
import multiprocessing
import platform
import re
import statistics
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import dlfft
import dlfft.nufft
import ducc0
import finufft
import numpy as np
from rounds import Array, print_row, time_in_rounds
from switch import Call, noise

FORMS = ("planned", "single")
OVERSAMPLINGS = (0.0, 1.25, 2.0)  # 0 leaves the choice to FINUFFT
DUCC_OVERSAMPLING = {"sigma_min": 1.19, "sigma_max": 2.51}
SAMPLES = 27
MOST_ERROR = 10  # tolerances
ROUND_SECONDS = 0.015
REST_SECONDS = 0.01  # for the last side's idle threads to stop spinning


class Case(NamedTuple):
    modes: tuple[int, ...]
    layout: str
    density: float  # points for each mode
    tolerance: float

    @property
    def dtype(self) -> str:
        return "c8" if self.tolerance >= 1e-5 else "c16"

    @property
    def name(self) -> str:
        size = "x".join(map(str, self.modes))
        return f"{len(self.modes)}d {size} {self.layout} {self.density:g} {self.tolerance:.0e}"


CASES = (
    Case((1000,), "uniform", 8, 1e-3),
    Case((4096,), "uniform", 4, 1e-9),
    Case((2000,), "uniform", 8, 1e-4),
    Case((100_000,), "uniform", 4, 1e-6),
    Case((100_000,), "uniform", 1, 1e-9),
    Case((400_000,), "uniform", 0.25, 1e-7),
    Case((64, 64), "radial", 4, 1e-6),
    Case((128, 128), "uniform", 8, 1e-5),
    Case((256, 256), "radial", 0.5, 1e-3),
    Case((256, 256), "radial", 3, 1e-4),
    Case((256, 256), "uniform", 1, 1e-6),
    Case((256, 256), "radial", 2, 1e-9),
    Case((320, 320), "radial", 1.5, 1e-5),
    Case((301, 401), "uniform", 1, 1e-8),
    Case((512, 512), "uniform", 2, 1e-3),
    Case((512, 512), "radial", 0.25, 1e-6),
    Case((1024, 1024), "uniform", 0.25, 1e-4),
    Case((32, 32, 32), "uniform", 4, 1e-5),
    Case((32, 32, 32), "uniform", 1, 1e-9),
    Case((40, 40, 40), "radial", 1, 1e-7),
    Case((48, 48, 48), "uniform", 0.5, 1e-6),
    Case((64, 64, 64), "radial", 1, 1e-3),
    Case((64, 64, 64), "uniform", 0.5, 1e-4),
    Case((48, 96, 96), "radial", 0.25, 1e-4),
)
GROWING = (
    Case((100_000,), "uniform", 3, 1e-6),
    Case((256, 256), "radial", 4, 1e-4),
    Case((64, 64, 64), "uniform", 1, 1e-4),
)


def points_of(case: Case) -> Array:
    """A row for each axis. Radial points lie on spokes at golden angles, as in an MRI scan."""
    rank, count = len(case.modes), round(case.density * math.prod(case.modes))
    if case.layout == "uniform":
        points = np.random.default_rng(1).uniform(-np.pi, np.pi, (rank, count))
    else:
        radii = np.linspace(-np.pi, np.pi, 2 * max(case.modes), endpoint=False)
        spokes = np.arange(count // len(radii))
        angles = spokes * np.pi * (math.sqrt(5) - 1) / 2
        directions = [np.cos(angles), np.sin(angles)]
        if rank == 3:
            heights = (spokes + 0.5) / len(spokes)
            directions = [*(np.sqrt(1 - heights**2) * directions), heights]
        points = np.multiply.outer(directions, radii).reshape(rank, -1)
    return points.astype("f4" if case.dtype == "c8" else "f8")


class Problem:
    """One type of transform on a case, with the exponent's sign that FINUFFT has by default."""

    def __init__(self, case: Case, kind: int) -> None:
        self.case, self.kind, self.points = case, kind, points_of(case)
        values, modes = noise(self.points.shape[1], case.dtype), noise(case.modes, case.dtype)
        self.data, self.out = (values, modes) if kind == 1 else (modes, values)

    @functools.cached_property
    def sample(self) -> tuple[Any, Array]:
        """An index into the result, and the direct sums there."""
        rng, modes = np.random.default_rng(2), self.case.modes
        points = self.points.astype("f8")
        if self.kind == 1:
            each = math.ceil(SAMPLES ** (1 / len(modes)))
            chosen = [rng.choice(n, each, replace=False) for n in modes]
            waves = [
                np.exp(1j * np.outer(index - n // 2, x))
                for index, n, x in zip(chosen, modes, points, strict=True)
            ]
            axes = ",".join(f"{axis}j" for axis in "abc"[: len(modes)])
            return np.ix_(*chosen), np.einsum(f"j,{axes}", self.data, *waves)
        index = rng.choice(points.shape[1], SAMPLES, replace=False)
        sums = np.broadcast_to(self.data, (SAMPLES, *modes))
        for n, x in zip(modes, points[:, index], strict=True):
            wave = np.exp(-1j * np.outer(x, np.arange(n) - n // 2))
            sums = np.einsum("jk,jk...->j...", wave, sums)
        return index, sums

    def error(self, call: Call) -> float:
        index, sums = self.sample
        self.out.fill(np.nan)
        call()
        error = np.linalg.norm(self.out[index] - sums) / np.linalg.norm(sums)
        return float(error) / self.case.tolerance

    def like_finufft(self, module: Any, form: str, threads: int, **options: Any) -> Call:
        options |= {"eps": self.case.tolerance, "nthreads": threads}
        if form == "single":
            function = getattr(module, f"nufft{len(self.points)}d{self.kind}")
            return functools.partial(function, *self.points, self.data, out=self.out, **options)
        plan = module.Plan(self.kind, self.case.modes, dtype=self.case.dtype, **options)
        plan.setpts(*self.points)
        return functools.partial(plan.execute, self.data, self.out)

    def with_finufft(self, form: str, threads: int) -> tuple[Call, float]:
        """The call at its best oversampling, and its error."""
        tried = []
        for factor in OVERSAMPLINGS:
            options = {"upsampfac": factor, "allow_tol_too_small": 1, "showwarn": 0}
            call = self.like_finufft(finufft, form, threads, **options)
            error = self.error(call)
            seconds = min(timeit.repeat(call, number=1, repeat=2))
            tried.append(((error > MOST_ERROR, seconds), call, error))
        return min(tried, key=lambda trial: trial[0])[1:]

    def with_ducc(self, form: str, threads: int) -> Call:
        name, data = ("nu2u", "points") if self.kind == 1 else ("u2nu", "grid")
        arguments = {data: self.data, "out": self.out, "forward": self.kind == 2}
        options = {"epsilon": self.case.tolerance, "nthreads": threads, **DUCC_OVERSAMPLING}
        coord = np.ascontiguousarray(self.points.T)
        if form == "single":
            function = getattr(ducc0.nufft, name)
            return functools.partial(function, coord=coord, **arguments, **options)
        shape = self.case.modes
        plan = ducc0.nufft.plan(nu2u=self.kind == 1, coord=coord, grid_shape=shape, **options)
        return functools.partial(getattr(plan, name), **arguments)


def report(problem: Problem, form: str, threads: int, rounds: int) -> tuple[str, Array]:
    """Print a row. Return its label, and its ratios to FINUFFT, ducc0 and the faster of them."""
    label = f"{problem.case.name} t{problem.kind}"
    ours = problem.like_finufft(dlfft.nufft, form, threads)
    with_finufft, finufft_error = problem.with_finufft(form, threads)
    with_ducc = problem.with_ducc(form, threads)
    errors = [problem.error(ours), finufft_error, problem.error(with_ducc)]
    if not errors[0] < MOST_ERROR:
        raise SystemExit(f"{label}: dlfft's error is {errors[0]:.1f} times the tolerance")
    rest = REST_SECONDS if threads > 1 else 0
    times = time_in_rounds([ours, with_finufft, with_ducc], rounds, ROUND_SECONDS, rest)
    ratios = np.median(times[:, 1:] / times[:, :1], axis=0)
    ratios = np.append(ratios, ratios.min())
    cells = [f"{error:.2f}" for error in errors] + [f"{np.median(times[:, 0]) * 1e3:.2f} ms"]
    print_row(label, cells + [f"{ratio:.2f}x" for ratio in ratios])
    return label, ratios


def report_table(problems: list[Problem], form: str, threads: int, rounds: int) -> None:
    print(f"\n{form} calls, threads: {threads}")
    print_row("", ["error of", "", "", "time of", "ratio to"])
    sides = ["dlfft", "FINUFFT", "ducc0"]
    print_row("modes, points a mode, tolerance", [*sides, *sides, "the faster"])
    rows = dict(report(problem, form, threads, rounds) for problem in problems)
    columns = np.array(list(rows.values())).T
    for label, summary in ("geometric mean", statistics.geometric_mean), ("worst", min):
        print_row(label, [""] * 4 + [f"{summary(column):.2f}x" for column in columns])
    print(f"The worst case is {list(rows)[columns[-1].argmin()]}.")


def resident_mib(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def cost(case: Case, kind: int) -> tuple[float, float]:
    """The seconds of a single call, and the most MiB that it needs beyond its arguments."""
    Problem(CASES[0], kind).like_finufft(dlfft.nufft, "single", 1)()  # starts the library
    call = Problem(case, kind).like_finufft(dlfft.nufft, "single", 1)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = resident_mib("VmRSS")
    call()
    memory = resident_mib("VmHWM") - before
    return min(timeit.repeat(call, number=1, repeat=3)), memory


def cost_in_new_process(case: Case, kind: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(cost, case, kind).result()


def report_growth() -> None:
    print("\ndlfft's single calls on one thread, and their growth at ten times the points")
    print_row("", ["time", "growth", "memory", "growth"])
    for case, kind in zip(GROWING, itertools.cycle((1, 2))):
        seconds, mib = cost_in_new_process(case, kind)
        more_seconds, more_mib = cost_in_new_process(case._replace(density=10 * case.density), kind)
        cells = [f"{seconds * 1e3:.2f} ms", f"{more_seconds / seconds:.1f}x"]
        print_row(f"{case.name} t{kind}", [*cells, f"{mib:.1f} MiB", f"{more_mib / mib:.1f}x"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cases", default="", help="a regular expression, such as '^3d.*radial'")
    parser.add_argument("--types", type=int, nargs="+", choices=(1, 2), default=(1, 2))
    parser.add_argument(
        "--forms", nargs="+", choices=(*FORMS, "growth"), default=[*FORMS, "growth"]
    )
    parser.add_argument("--threads", type=int, nargs="+", default=(1, 2), help="default: 1 2")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    flags = parser.parse_args()
    cases = [case for case in CASES if re.search(flags.cases, case.name)]
    if not cases:
        parser.error("no case matches; they are: " + ", ".join(case.name for case in CASES))
    if min(flags.rounds, *flags.threads) < 1:
        parser.error("--rounds and --threads must be positive")

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"cpu:      {model[1] if model else platform.machine()}")
    versions = (f"{p} {importlib.metadata.version(p)}" for p in ("numpy", "finufft", "ducc0"))
    print(f"versions: dlfft {dlfft.__version__}, " + ", ".join(versions))
    print(f"dlfft:    simd {dlfft.simd_level()}; {flags.rounds} rounds")
    print("Tolerances from 1e-05 up are in single precision, and the others in double.")
    problems = [Problem(case, kind) for case in cases for kind in flags.types]
    for form, threads in itertools.product(FORMS, flags.threads):
        if form in flags.forms:
            report_table(problems, form, threads, flags.rounds)
    if "growth" in flags.forms:
        report_growth()


if __name__ == "__main__":
    main()
