import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.frameworks

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_passes_its_own_check_and_draws(example, tmp_path):
    picture = tmp_path / "picture.png"
    command = [sys.executable, "-W", "error::RuntimeWarning", example, picture]
    subprocess.run(command, check=True, timeout=300)
    assert picture.read_bytes().startswith(b"\x89PNG")
