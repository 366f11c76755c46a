"""Search for calls on which dlfft is slower than SciPy or ducc0, with one worker.

    cliffs.py [--seed N] [--count N]    random operations, shapes, axes, dtypes and layouts
    cliffs.py --kind few-taps,columns   only those of them whose kind has all of these words
    cliffs.py "rfft f4 300x2048x2 axes=1" ...   these cases, spelt as in the report
    cliffs.py --known                   shapes of the kinds that have been slow
    cliffs.py --first-calls             the time and peak memory of first calls

Install SciPy and ducc0 from PyPI. Every result is checked against SciPy's. A random case is timed
briefly, and again with care if dlfft seems to lose. The geometric means are of the brief timings,
since timing only the losers again would flatter them.
"""

import argparse
import contextlib
import importlib.metadata
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import cliff_first_calls
import dlfft
from cliff_case import Call, Case
from cliff_samples import known_cases, random_case

TOLERANCES = {"f4": 1e-5, "c8": 1e-5, "f8": 1e-13, "c16": 1e-13}
CLIFF = 1 / 1.1  # a speed-up below this is a loss of more than 10%
SUSPECT_OVER_SCIPY = 1.1  # with room for a brief timing's noise
WORST_KINDS, WORST_OF_A_KIND = 15, 3


class Effort(NamedTuple):
    rounds: int
    round_seconds: float


BRIEF, CAREFUL = Effort(3, 0.0003), Effort(7, 0.001)


class Timing(NamedTuple):
    case: Case
    seconds: float
    over_scipy: float
    over_ducc: float

    @property
    def over_faster(self) -> float:
        return min(self.over_scipy, self.over_ducc)

    def __str__(self) -> str:
        speed_ups = f"{self.over_scipy:>7.2f}{self.over_ducc:>7.2f}"
        return f'{self.seconds * 1e6:>10.1f}{speed_ups}  "{self.case}"'


HEADING = f"{'µs':>10}{'scipy':>7}{'ducc0':>7}"


def seconds_per_call(call: Call, least_seconds: float, switched: bool) -> float:
    """In the first of ever longer runs that lasts long enough. Those before it warm the caches."""
    with dlfft.enable() if switched else contextlib.nullcontext():
        calls = 1
        while True:
            start = time.perf_counter()
            for _ in range(calls):
                call()
            seconds = time.perf_counter() - start
            if seconds >= least_seconds:
                return seconds / calls
            calls *= 2


def check(case: Case, calls: dict[str, Call], switch: bool) -> None:
    """This also has each library make its plan."""
    expected = calls["scipy"]()
    # A few outputs of a convolution may be small by chance, where their rounding errors are not.
    typical = math.sqrt(math.prod(case.kernel[a] for a in case.axes)) / 12 if case.kernel else 0
    bound = TOLERANCES[case.dtype] * max(abs(expected).max(), typical)
    for library in ("dlfft", "ducc0"):
        with dlfft.enable() if switch else contextlib.nullcontext():
            result = calls[library]()
        has_same_form = (result.shape, result.dtype) == (expected.shape, expected.dtype)
        if not has_same_form or not abs(result - expected).max() <= bound:
            raise SystemExit(f'{library} and SciPy disagree on "{case}"')


def measure(case: Case, effort: Effort, switch: bool) -> Timing:
    """The libraries take turns, and the best round of each counts."""
    calls = case.calls()
    if switch:
        calls["dlfft"] = calls["scipy"]
    check(case, calls, switch)
    best = dict.fromkeys(calls, math.inf)
    for _ in range(effort.rounds):
        for library, call in calls.items():
            seconds = seconds_per_call(call, effort.round_seconds, switch and library == "dlfft")
            best[library] = min(best[library], seconds)
    ours = best["dlfft"]
    return Timing(case, ours, best["scipy"] / ours, best["ducc0"] / ours)


def search(cases: list[Case], switch: bool) -> None:
    brief = [measure(case, BRIEF, switch) for case in cases]
    suspects = [t for t in brief if t.over_scipy < SUSPECT_OVER_SCIPY or t.over_ducc < CLIFF]
    careful = [measure(timing.case, CAREFUL, switch) for timing in suspects]
    cliffs = [t for t in careful if t.over_scipy < CLIFF]
    behind_ducc = [t for t in careful if t.over_ducc < CLIFF <= t.over_scipy]
    list_by_kind("More than 10% slower than SciPy", cliffs, brief, lambda t: t.over_scipy)
    list_by_kind(
        "Others more than 10% slower than ducc0", behind_ducc, brief, lambda t: t.over_ducc
    )
    print(f"\n{'geometric means':<16}{'cases':>7}{'scipy':>7}{'ducc0':>7}{'faster':>7}")
    for words in zip(*(case.kind for case in cases), strict=True):
        for word in sorted(set(words)):
            print_means(word, [timing for timing in brief if word in timing.case.kind])
    print_means("all", brief)
    print(f"\nOf {len(careful)} timed again, {len(cliffs)} are more than 10% slower than SciPy.")


def list_by_kind(
    title: str, losses: list[Timing], every: list[Timing], speed_up: Callable[[Timing], float]
) -> None:
    print(f"\n{title}: {len(losses)}\n{HEADING}")
    kinds = defaultdict(list)
    for timing in sorted(losses, key=speed_up):
        kinds[timing.case.kind].append(timing)
    for kind, timings in list(kinds.items())[:WORST_KINDS]:
        count = sum(timing.case.kind == kind for timing in every)
        print(f"--kind {','.join(kind)}: {len(timings)} of {count}")
        print(*timings[:WORST_OF_A_KIND], sep="\n")
    if len(kinds) > WORST_KINDS:
        print(f"and {len(kinds) - WORST_KINDS} milder kinds")


def print_means(label: str, timings: list[Timing]) -> None:
    columns = zip(*((t.over_scipy, t.over_ducc, t.over_faster) for t in timings), strict=True)
    means = "".join(f"{statistics.geometric_mean(column):>7.2f}" for column in columns)
    print(f"{label:<16}{len(timings):>7}{means}")


def list_all(cases: Iterable[Case], switch: bool) -> None:
    print(HEADING)
    for case in cases:
        print(measure(case, CAREFUL, switch), flush=True)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", type=Case.parse, default=[])
    parser.add_argument("--known", action="store_true")
    parser.add_argument("--first-calls", action="store_true")
    parser.add_argument("--seed", type=int, default=1, help="default: 1")
    parser.add_argument("--count", type=int, default=2000, help="before --kind; default: 2000")
    parser.add_argument("--kind", default="", help="words from the table of means, or a function")
    parser.add_argument("--switch", action="store_true", help="time SciPy under dlfft.enable()")
    return parser


def main() -> None:
    parser = make_parser()
    args = parser.parse_args()
    words = set(args.kind.lower().replace(",", " ").split())

    def is_wanted(case: Case) -> bool:
        return words <= {*case.kind, case.function, case.dtype}

    versions = ", ".join(
        f"{name} {importlib.metadata.version(name)}" for name in ("scipy", "ducc0")
    )
    print(f"{versions}; simd {dlfft.simd_level()}; one worker")
    dlfft.set_workers(1)
    if args.first_calls:
        cliff_first_calls.report(is_wanted)
        return
    listed = args.cases + (known_cases() if args.known else [])
    drawn = (random_case(args.seed, number) for number in range(args.count))
    cases = list(filter(is_wanted, listed or drawn))
    if not cases:
        parser.error(f"no case is of the kind {args.kind!r}")
    print("Speed-ups: above 1, dlfft is faster. A time is dlfft's.")
    if listed:
        list_all(cases, args.switch)
    else:
        print(f"{len(cases)} cases from seed {args.seed}.")
        search(cases, args.switch)


if __name__ == "__main__":
    main()
