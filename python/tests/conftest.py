import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

SEED = 20260101

settings.register_profile(
    "dlfft",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    print_blob=True,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("quick", settings.get_profile("dlfft"), max_examples=30)
settings.load_profile("dlfft")


def pytest_report_header():
    return f"seed: {SEED}; hypothesis is derandomized"


@pytest.fixture
def rng():
    return np.random.default_rng(SEED)


@pytest.fixture
def run_script(tmp_path):
    """Runs code in a new interpreter, which must exit cleanly, and gives what it printed."""

    def run(code, env=None):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(code))
        command = [sys.executable, "-X", "faulthandler", script]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=env)
        assert done.returncode == 0, done.stderr
        return done

    return run
