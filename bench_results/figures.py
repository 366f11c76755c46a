"""Reads figures out of the result files, for tables.py. It needs only the standard library."""

import re
import statistics
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parent

# In a row of any benchmark, a ratio looks like 1.61x or 152x, and the case's name ends at the
# first column whose number has a decimal point.
RATIO = re.compile(r"(?<=\s)(\d+\.\d+|\d{3,})x\b")
CASE = re.compile(r".*?(?=  +\d+\.\d)")


class MissingFigureError(Exception):
    """A result file does not hold what a table asks for."""


class Comparison(NamedTuple):
    """dlfft's speed over one peer's, on some cases."""

    result: str
    mean: float
    worst: float
    worst_case: str
    cases: int | None = None  # unknown where a benchmark prints only its summary
    losses: int | None = None


def text_of(result: str, after: str = "") -> str:
    """A result file, from where it first has that text."""
    text = (FOLDER / f"{result}.txt").read_text("utf-8")
    if after not in text:
        raise MissingFigureError(f"{result}.txt does not have {after!r}")
    return text[text.index(after) :]


def find_all(result: str, pattern: str, after: str = "") -> list[re.Match[str]]:
    matches = list(re.finditer(pattern, text_of(result, after), re.MULTILINE))
    if not matches:
        raise MissingFigureError(f"{result}.txt has nothing like {pattern!r} after {after!r}")
    return matches


def find(result: str, pattern: str, after: str = "") -> re.Match[str]:
    return find_all(result, pattern, after)[0]


def table_after(result: str, after: str) -> tuple[list[str], str]:
    """The rows of the first table of ratios that follows that text, and its line of means."""
    rows: list[str] = []
    for line in text_of(result, after).splitlines()[1:]:
        if line.startswith("geometric mean"):
            return rows, line
        if rows and not line.strip():
            break
        if RATIO.search(line):
            rows.append(line)
    return rows, ""


def of_table(result: str, after: str, column: int = 0, only: str = "") -> Comparison:
    """From that column of ratios, in the rows that match the pattern."""
    rows, means = table_after(result, after)
    rows = [row for row in rows if re.search(only, row)]
    try:
        ratios = [float(RATIO.findall(row)[column]) for row in rows]
        worst = min(ratios)
    except (IndexError, ValueError):
        raise MissingFigureError(f"{result}.txt lacks column {column} after {after!r}") from None
    # The benchmark's own mean is of ratios that were not yet rounded.
    has_mean = means and not only
    mean = float(RATIO.findall(means)[column]) if has_mean else statistics.geometric_mean(ratios)
    worst_case = CASE.findall(rows[ratios.index(worst)])[0]
    losses = sum(ratio < 1 for ratio in ratios)
    return Comparison(result, mean, worst, worst_case, len(ratios), losses)


def of_group(result: str, group: str) -> Comparison:
    """From the line with which switch.py sums up a group of calls."""
    line = find(result, rf"^{group}: geometric mean (\S+)x, worst (\S+)x \((.*)\)$")
    return Comparison(result, float(line[1]), float(line[2]), line[3])
