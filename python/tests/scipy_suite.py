"""Runs SciPy's own tests of fftpack and of its convolutions under the switch.

    python python/tests/scipy_suite.py [--full]

It needs PyPI's SciPy, since conda-forge's comes without tests. With --full it also runs the slow
ones, and those of everything else in scipy.signal's main module.
"""

import sys
import tempfile
from pathlib import Path

import dlfft
import pytest
import scipy

QUICK = (
    "not slow and (fftpack or TestFFTConvolve or TestAllFreqConvolves or TestConvolve and not 2d)"
)


def main(is_full):
    root = Path(scipy.__file__).parent
    tests = [root / "fftpack" / "tests", root / "signal" / "tests" / "test_signaltools.py"]
    with tempfile.NamedTemporaryFile(suffix=".ini") as no_settings, dlfft.enable():
        options = ["-q", "-c", no_settings.name, "--rootdir", root, "--confcutdir", root]
        options += ["-p", "no:cacheprovider", "-k", "" if is_full else QUICK]
        status = pytest.main(list(map(str, options + tests)))
        for function in (scipy.fftpack.fft, scipy.signal.fftconvolve):
            assert function.__code__.co_filename == "<dlfft.enable>"
    calls = dlfft.cache_info().hits + dlfft.cache_info().misses
    print(f"dlfft looked up {calls} plans")
    return status if calls else 1


if __name__ == "__main__":
    sys.exit(main("--full" in sys.argv[1:]))
