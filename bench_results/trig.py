"""Time scipy.fft.dctn and dstn on the standard suite's planes, with and without dlfft.enable().

    bench_results/remake.sh cosine

The method is switch.py's. Each call makes a new result. Natural sizes are n+1 and n-1.
"""

import functools

import scipy.fft
import suite
from switch import Cases, main, noise


def planes(name: str, number: int, excess: int = 0) -> Cases:
    for dtype, sizes in (("f4", suite.SINGLE), ("f8", suite.DOUBLE)):
        for size in sizes.split():
            batch, rows, columns = map(int, size.split("x"))
            x = noise((batch, rows + excess, columns + excess), dtype)
            call = functools.partial(getattr(scipy.fft, name + "n"), x, number, axes=(1, 2))
            yield f"{dtype} {x.shape}", call


def groups() -> dict[str, Cases]:
    found = {f"{name}{t}": planes(name, t) for name in ("dct", "dst") for t in (1, 2, 3, 4)}
    return found | {"dct1-natural": planes("dct", 1, 1), "dst1-natural": planes("dst", 1, -1)}


if __name__ == "__main__":
    main(groups(), __doc__)
