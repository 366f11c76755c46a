"""The files in bench_results, the script that remakes them, and the tables that show them."""

import re
import shutil
import subprocess
import sys

import pytest
from manual import PAGES, ROOT

FOLDER = ROOT / "bench_results"
RESULTS = sorted(FOLDER.glob("*.txt"))


def tables(root, *flags):
    command = [sys.executable, root / "bench_results" / "tables.py", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.fixture
def copy(tmp_path):
    for name in ("bench_results", "docs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "README.md", tmp_path)
    return tmp_path


def edit(path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, path.read_text("utf-8")), "utf-8")


def test_the_files_are_those_that_the_manual_cites():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    cited = set(re.findall(r"bench_results/([\w-]+\.(?:txt|svg))\)", manual))
    assert cited == {path.name for path in (*RESULTS, *FOLDER.glob("*.svg"))}


def test_one_command_remakes_every_result():
    listed = re.search(r"^results=\((.*?)\)", (FOLDER / "remake.sh").read_text(), re.M | re.S)
    assert set(listed[1].split()) == {path.stem for path in RESULTS}


def test_each_result_names_its_commit_cpu_and_command():
    header = r"commit: +[0-9a-f]{7}.*\ncpu: +\S.*\ncommand: bench_results/remake.sh "
    assert [p.name for p in RESULTS if not re.match(header + p.stem, p.read_text("utf-8"))] == []


def test_the_tables_are_up_to_date():
    done = tables(ROOT, "--check")
    assert done.returncode == 0, done.stderr


def test_the_tables_follow_a_new_result_though_another_is_broken(copy):
    edit(copy / "bench_results" / "loops.txt", r"(?m)^(welch .* )\S+x$", r"\g<1>0.12x")
    assert "out of date" in tables(copy, "--check").stderr

    edit(copy / "bench_results" / "autograd.txt", "small tensors", "")
    done = tables(copy)
    assert done.returncode == 1
    assert "autograd.txt does not have 'small tensors'" in done.stderr
    page = (copy / "docs" / "performance.md").read_text("utf-8")
    assert re.search(r"\[loops\].* 0\.12. \(welch", page)
    assert "bench_results/autograd.txt" in page


def test_code_that_is_not_committed_is_refused(copy):
    subprocess.run(["git", "init", "-q", copy], check=True)
    done = subprocess.run(
        [copy / "bench_results" / "remake.sh", "stacks"], capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2
    assert "commit these first" in done.stderr
