"""Lists the installed dlfft's public names and signatures, for .ci/compatibility.

There is one fact a line, worded so that a compatible change only adds lines.
"""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import dlfft.dask
import dlfft.nufft
import dlfft.torch


def describe(name: str, value: object) -> Iterator[str]:
    yield f"{name} exists"
    if inspect.ismodule(value):
        for member in value.__all__:
            yield from describe(f"{name}.{member}", getattr(value, member))
    elif callable(value) and not inspect.isbuiltin(value):  # PyTorch's own have no signature
        yield from parameters(name, value)
    if inspect.isclass(value):
        for member in dir(value):
            inherited = hasattr(tuple, member)
            if member == "__call__" or not (member.startswith("_") or inherited):
                yield from describe(f"{name}.{member}", getattr(value, member))
                if not callable(getattr(value, member)):
                    yield f"{name}.{member} is an attribute"


def parameters(name: str, function: Callable[..., Any]) -> Iterator[str]:
    required = []
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        fact = f"{name}({p.name}): {p.kind.description}"
        if p.kind < p.KEYWORD_ONLY:
            fact += f", position {position}"
        if p.default is not p.empty:
            fact += f", default {p.default!r}"
        elif p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            required.append(p.name)
        yield fact
    yield f"{name} requires only ({', '.join(sorted(required))})"


if __name__ == "__main__":
    print(*describe("dlfft", dlfft), sep="\n")
    print(*describe("dlfft.dask", dlfft.dask), sep="\n")
    print(*describe("dlfft.nufft", dlfft.nufft), sep="\n")
    print(*describe("dlfft.torch", dlfft.torch), sep="\n")
    print(*describe("dlfft.__version__", dlfft.__version__), sep="\n")
