"""Runs every Python example in the manual. manual.py has the convention."""

import doctest
import os
import re

import pytest
from manual import PAGES, program_of, python_left_out, shown_output

FRAMEWORK = re.compile(r"^(import|from) [^#\n]*\b(astropy|dask|jax|numba|pyarrow|torch)\b", re.M)


def examples():
    for page in PAGES:
        program = program_of(page.read_text("utf-8"))
        marks = [pytest.mark.frameworks] if FRAMEWORK.search(program) else []
        if program:
            yield pytest.param(program, id=page.name, marks=marks)


@pytest.mark.parametrize("program", list(examples()))
def test_a_page_runs_and_prints_what_it_shows(program, run_script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = run_script(program, {**os.environ, "PYTHONWARNINGS": "error::RuntimeWarning"}).stdout
    shown = shown_output(program)
    is_as_shown = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
    assert is_as_shown, f"the page shows:\n{shown}and prints:\n{printed}"


def test_no_page_has_python_that_is_not_run():
    left_out = {page.name: python_left_out(page.read_text("utf-8")) for page in PAGES}
    assert {name: lines for name, lines in left_out.items() if lines} == {}


@pytest.mark.parametrize(
    "block", ["```py\nx = 1\n```", "~~~Python\nx = 1\n~~~", "```\ny = dlfft.fft(x)\n```", ">>> 1"]
)
def test_python_in_another_form_is_noticed(block):
    assert python_left_out(f"Some text.\n\n{block}\n")
