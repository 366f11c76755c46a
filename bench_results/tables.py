"""Rewrites the tables of docs/performance.md from the result files. remake.sh ends with this.

    tables.py           rewrites them
    tables.py --check   only fails if any is out of date

A page has a table between the lines <!-- table: NAME --> and <!-- end -->. README.md may have
some too. A table whose figures are missing is left as it was, and reported.
"""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from figures import FOLDER, Comparison, MissingFigureError, find, find_all, of_group, of_table

PAGES = (FOLDER.parent / "docs" / "performance.md", FOLDER.parent / "README.md")
BLOCK = re.compile(r"(?<=<!-- table: )([\w-]+) -->\n.*?(?=<!-- end -->)", re.DOTALL)

Row: TypeAlias = tuple[str, str, Comparison]  # a job, a peer, and how they compare

TIMES = "\N{MULTIPLICATION SIGN}"
POWER_OF_TWO = r"^\d+x({})\s".format("|".join(str(2**n) for n in range(32)))


def markdown(rows: Sequence[Sequence[str]]) -> str:
    heading, *body = rows
    lines = [heading, ["---"] * len(heading), *body]
    return "".join(f"| {' | '.join(cells)} |".replace("  ", " ") + "\n" for cells in lines)


def times(ratio: float | str) -> str:
    value = float(ratio)
    return f"{value:.{2 if value < 10 else 0}f}{TIMES}"


def span(ratios: Iterable[str]) -> str:
    ordered = sorted(ratios, key=float)
    return f"{ordered[0]} to {ordered[-1]}"


def link(text: str, result: str) -> str:
    return f"[{text}](../bench_results/{result}.txt)"


def short_name(case: str) -> str:
    """Without the words that go without saying, and with one name for double precision."""
    unsaid = {"complex64", "float32", "single", "f4", "c8", "dlfft", "FFTW"}
    double = {"complex128", "float64", "f8", "c16"}
    case = re.sub(r"\(([\d, ]+)\)", lambda shape: shape[1].replace(", ", "x"), case)
    return " ".join("double" if w in double else w for w in case.split() if w not in unsaid)


def comparisons(*rows: Row) -> str:
    """A row with no job is about the job above it."""
    counts_losses = all(c.losses is not None for _, _, c in rows)
    lines = [["job", "peer", "mean", "worst", *(["slower"] if counts_losses else [])]]
    for job, peer, c in rows:
        worst = "" if c.cases == 1 else f"{times(c.worst)} ({short_name(c.worst_case)})"
        losses = [f"{c.losses}/{c.cases}"] if counts_losses else []
        lines.append([job and link(job, c.result), peer, times(c.mean), worst, *losses])
    return markdown(lines)


def origin() -> str:
    results = sorted(path.stem for path in FOLDER.glob("*.txt"))
    commits = sorted({find(result, r"^commit: +(.*)")[1] for result in results})
    cpus = sorted({find(result, r"^cpu: +(.*)")[1] for result in results})
    level = find("stacks", r"simd (\w+)")[1]
    return markdown([["commit", "CPU", "SIMD level"], [", ".join(commits), "; ".join(cpus), level]])


def headline() -> str:
    rows = [
        ("complex 2D, stacks of 64 MiB", "Intel MKL", of_table("stacks", "-suite stacks")),
        ("complex 2D, from 8² to 4096²", "Intel MKL", of_table("standard", "-peers mkl,fftw", -2)),
        ("", "FFTW", of_table("standard", "-peers mkl,fftw", -1)),
        ("", "gonum", of_table("go-peers", "-suite standard")),
        ("complex lines", "Intel MKL", of_table("lines", "-suite lines")),
        ("Python's `fft2`", "`scipy.fft`", of_table("python", "New result, ", 1)),
        ("non-uniform FFT", "FINUFFT or ducc0", of_table("nufft", "planned calls, threads: 1", -1)),
        ("whole jobs, as chains", "NumPy with SciPy", of_table("chains", "on whole arrays")),
    ]
    cells = [[job, peer, times(c.mean), times(c.worst)] for job, peer, c in rows]
    return markdown([["job", "peer", "mean", "worst"], *cells])


def planes() -> str:
    return comparisons(
        ("stacks", "MKL", of_table("stacks", "-suite stacks")),
        ("stacks, on memory like NumPy's", "MKL", of_table("stacks", "-offset 16 -huge")),
        ("stacks, out of place", "MKL", of_table("stacks", "-op complex-out")),
        ("random stacks", "MKL", of_table("stacks", "-suite random-stacks")),
        ("stacks, two threads each", "MKL", of_table("workers", "-workers 2")),
        ("", "dlfft on one", of_table("workers", "-workers 2", 1)),
        ("standard", "MKL", of_table("standard", "-peers mkl,fftw", -2)),
        ("", "FFTW", of_table("standard", "-peers mkl,fftw", -1)),
        ("standard", "gonum", of_table("go-peers", "-suite standard")),
        ("double, in portable Go", "gonum", of_table("go-peers", "-simd portable")),
    )


def classes() -> str:
    dense = r"^\S+ +complex"
    return comparisons(
        (
            "tiny, cached, video, prime and thin planes",
            "MKL",
            of_table("classes", "tiny", only=dense),
        ),
        ("padded rows", "MKL", of_table("classes", "tiny", only="padded")),
        ("channels last", "MKL", of_table("classes", "tiny", only="channels-last")),
        ("volumes", "MKL", of_table("classes", "-suite 3d")),
        ("lines, powers of two", "MKL", of_table("lines", "-suite lines", only=POWER_OF_TWO)),
        ("other lines", "MKL", of_table("lines", "-suite lines", only=f"^(?!{POWER_OF_TWO})")),
    )


def real() -> str:
    return comparisons(
        ("real stacks", "MKL", of_table("real", "-op real -suite")),
        ("their inverse", "MKL", of_table("real", "-op real-inverse")),
        ("real lines", "MKL", of_table("lines", "-op real")),
        ("filter", "MKL's three steps", of_table("filter", "-op filter", 1)),
        ("", "its two transforms alone", of_table("filter", "-op filter")),
        ("", "dlfft's three steps", of_table("filter", "-op filter", 2)),
        ("real filter", "MKL's three steps", of_table("filter", "-op real-filter")),
        ("centred transform", "dlfft's plain one", of_table("filter", "-op centered")),
    )


def cosine() -> str:
    return comparisons(
        ("type 2", "FFTW", of_table("cosine", "-peers fftw")),
        ("", "dlfft's real transform", of_table("cosine", "-peers dlfft-real")),
        ("", "SciPy", of_group("cosine", "dct2")),
        ("type 3", "SciPy", of_group("cosine", "dct3")),
        ("type 4", "SciPy", of_group("cosine", "dct4")),
        ("type 1", "SciPy", of_group("cosine", "dct1")),
        ("type 1, with sides one longer", "SciPy", of_group("cosine", "dct1-natural")),
    )


def python() -> str:
    return comparisons(
        ("`fft2`", "NumPy", of_table("python", "New result, ")),
        ("", "SciPy", of_table("python", "New result, ", 1)),
        ("", "PyTorch", of_table("python", "New result, ", 2)),
        ("`fft2_`, in place", "SciPy", of_table("python", "In place")),
        ("", "rifft", of_table("python", "In place", 1)),
        ("`fft2` of reals", "SciPy", of_table("python", "from real input")),
        ("", "PyTorch", of_table("python", "from real input", 1)),
    )


def switch() -> str:
    kinds = ("lines", "rows", "columns", "planes")
    return comparisons(
        *((kind, "NumPy", of_group("switch", f"numpy-{kind}")) for kind in kinds),
        *((kind, "SciPy", of_group("switch", f"scipy-{kind}")) for kind in kinds),
        ("`scipy.fftpack`", "SciPy", of_group("switch", "fftpack")),
        ("`scipy.signal`", "SciPy", of_group("switch", "signal")),
        ("blurring 3 megapixels", "SciPy", of_group("switch", "photograph")),
        ("unusual dtypes and shapes", "SciPy", of_group("switch", "scipy-declined")),
    )


def cliffs() -> str:
    count, scipy, ducc, _ = find("cliffs", r"^all +(\d+) +(\S+) +(\S+) +(\S+)$").groups()
    behind_scipy = find("cliffs", r"^More than 10% slower than SciPy: (\d+)")[1]
    behind_ducc = find("cliffs", r"^Others more than 10% slower than ducc0: (\d+)")[1]
    return markdown(
        [
            ["calls", "peer", "mean", "more than 10% slower"],
            [link(count, "cliffs"), "SciPy", times(scipy), behind_scipy],
            ["", "ducc0", times(ducc), f"{behind_ducc} others"],
        ]
    )


def chains() -> str:
    return comparisons(
        ("jobs", "SciPy", of_table("chains", "on whole arrays")),
        ("", "mkl_fft", of_table("chains", "on whole arrays", 1)),
        ("", "SciPy in blocks", of_table("chains", "Peers in blocks")),
        ("", "mkl_fft in blocks", of_table("chains", "Peers in blocks", 1)),
        ("loops", "SciPy", of_table("loops", "A ratio is NumPy's")),
        ("noise gate", "SciPy", of_table("signals", "best peer", only="^gate")),
        ("`stft` and `istft`", "PyTorch", of_table("signals", "best peer", only="^stft")),
        ("zoom", "`ZoomFFT` or matrix products", of_table("signals", "best peer", only="^zoom")),
        ("resampling", "SciPy", of_table("signals", "best peer", only="^resample")),
    )


def nufft() -> str:
    def row(job: str, form: str, threads: int) -> Row:
        return job, "the faster", of_table("nufft", f"{form} calls, threads: {threads}", -1)

    return comparisons(
        row("a plan with its points set", "planned", 1),
        row("on two threads", "planned", 2),
        row("one call, which also plans", "single", 1),
        row("on two threads", "single", 2),
    )


def nufft_growth() -> str:
    cases = find_all("nufft", r" ms +(\S+)x +\S+ MiB +(\S+)x$")
    growth = [span(case[column] for case in cases) for column in (1, 2)]
    return markdown([["points", "time", "memory"], [link("ten times as many", "nufft"), *growth]])


def autograd() -> str:
    return comparisons(
        ("tensors of 5 to 55 MB", "`torch.fft`", of_table("autograd", "forward and backward")),
        ("up to 1 MB", "`torch.fft`", of_table("autograd", "small tensors")),
    )


def fftw_programs() -> str:
    part = r".* (\S+)x\n"
    programs = find_all("fftw", r"^(.*): \d+ plans.*\n" + 3 * part)
    rows = [[link(p[1], "fftw"), *map(times, p.groups()[1:])] for p in programs]
    return markdown([["program", "whole run", "planning", "execution"], *rows])


def fftw_calls() -> str:
    return comparisons(
        ("complex lines", "FFTW", of_table("fftw", "complex, against")),
        ("r2c", "FFTW", of_table("fftw", "r2c, against")),
        ("c2r", "FFTW", of_table("fftw", "c2r, against")),
    )


def fftw_sweep() -> str:
    sweeps = find_all("fftw", r"^Of (\d+) plans .* kept (\d+), .* of (\S+)x\.\n(\d+) are slower")
    rows = [
        [link(where, "fftw"), f"{s[2]}/{s[1]}", times(s[3]), s[4]]
        for where, s in zip(("beside FFTW", "alone"), sweeps, strict=True)
    ]
    return markdown([["random plans", "kept", "their mean", "over 10% and 10 ns slower"], *rows])


def overheads() -> str:
    line = r"^1x64 +complex64 +(\S+ \S+)"
    through_plan, through_tensors = (match[1] for match in find_all("overheads", line)[:2])
    small_call = find("python", r"^8x8 +(\S+) µs +\S+ +(\S+)x", "One small call")
    on_array, on_tensor = float(small_call[1]), float(small_call[1]) * float(small_call[2])
    gain = find("overheads", r"^geometric mean +(\S+%)")[1]
    new_lengths = find_all("cliffs", r"^\w+ \w+ \d+ to \d+ +\S+ +(\S+)$")
    long_lines = find_all("cliffs", r"^\w+ \w+ \d+ +\S+ +(\S+) +\d+ +(\S+)$", "First calls")
    gate = find("signals", r"^Gating an hour .*: (\S+ MiB)")[1]
    rows = [
        ("one line of 64, through a Go plan", "overheads", through_plan),
        ("through tensors", "overheads", through_tensors),
        ("`fft2_` of an 8² NumPy array", "python", f"{on_array:.1f} µs"),
        ("of a PyTorch tensor", "python", f"{on_tensor:.1f} µs"),
        ("first calls near 4,000 points, over SciPy's", "cliffs", span(m[1] for m in new_lengths)),
        ("on millions of points", "cliffs", span(m[1] for m in long_lines)),
        ("their peak memory, over SciPy's", "cliffs", span(m[2] for m in long_lines)),
        ("scratch to gate an hour of stereo", "signals", gate),
        ("mean gain from measuring", "overheads", gain),
    ]
    return markdown([["what", "cost"], *([link(what, file), cost] for what, file, cost in rows)])


TABLES: dict[str, Callable[[], str]] = {
    table.__name__.replace("_", "-"): table
    for table in (
        *(origin, headline, planes, classes, real, cosine, python, switch, cliffs, chains),
        *(nufft, nufft_growth, autograd, fftw_programs, fftw_calls, fftw_sweep, overheads),
    )
}


def rewritten(page: str, problems: list[str]) -> str:
    def block(match: re.Match[str]) -> str:
        try:
            return f"{match[1]} -->\n\n{TABLES[match[1]]()}\n"
        except (MissingFigureError, FileNotFoundError) as error:
            problems.append(f"the table {match[1]}: {error}")
            return match[0]

    return BLOCK.sub(block, page)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true")
    only_checks = parser.parse_args().check
    problems: list[str] = []
    for path in PAGES:
        old = path.read_text("utf-8")
        new = rewritten(old, problems)
        if new != old and only_checks:
            problems.append(f"{path.name} is out of date: run bench_results/tables.py")
        elif new != old:
            path.write_text(new, "utf-8")
    if problems:
        raise SystemExit("\n".join(problems))


if __name__ == "__main__":
    main()
