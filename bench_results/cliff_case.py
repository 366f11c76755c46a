"""One case of cliffs.py: how it is spelt, its arrays, and the call that each library makes."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import dlfft
import ducc0
import numpy as np
import scipy.fft
import scipy.signal
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Call: TypeAlias = Callable[[], Array]
Integers: TypeAlias = tuple[int, ...]

FAMILIES = {
    "complex": ("fft", "ifft"),
    "real": ("rfft", "irfft"),
    "hermitian": ("hfft", "ihfft"),
    "trig": tuple(f"{name}{number}" for name in ("dct", "dst") for number in (1, 2, 3, 4)),
    "convolution": ("fftconvolve", "oaconvolve"),
}
FROM_HALF_SPECTRUM = ("irfft", "hfft")
FEW_TAPS = 9  # along each axis
MOST_CHANNELS = 4
DUCC_UNSCALED, DUCC_OVER_LENGTH = 0, 2


@dataclass(frozen=True)
class Case:
    """It is spelt as "rfft f4 300x2048x2 axes=1 order=2,0,1". Options may be left out."""

    function: str
    dtype: str
    shape: Integers
    axes: Integers
    order: Integers = ()  # the axes in memory, outermost first
    steps: Integers = ()  # of the slice along each axis
    s: Integers = ()  # the lengths to pad or crop to
    kernel: Integers = ()
    mode: str = ""

    @classmethod
    def parse(cls, text: str) -> "Case":
        function, dtype, shape_text, *words = text.lower().split()
        if not any(function in functions for functions in FAMILIES.values()):
            raise ValueError(f"unknown function {function}")
        shape = _integers(shape_text)
        options: dict[str, Any] = {"axes": range(len(shape))}
        for name, value in (word.split("=") for word in words):
            options[name] = value if name == "mode" else _integers(value)
        options["axes"] = tuple(range(len(shape))[axis] for axis in options["axes"])
        return cls(function, np.dtype(dtype).str[1:], shape, **options)

    def __str__(self) -> str:
        words = [self.function, self.dtype, "x".join(map(str, self.shape))]
        for name in (field.name for field in fields(self)[len(words) :]):
            value = getattr(self, name)
            separator = {"kernel": "x", "s": "x", "mode": ""}.get(name, ",")
            if value:
                words.append(f"{name}={separator.join(map(str, value))}")
        return " ".join(words)

    @property
    def kind(self) -> tuple[str, str, str]:
        return self._operation(), self._direction(), self._layout()

    def _operation(self) -> str:
        if not self.kernel:
            return next(name for name in FAMILIES if self.function in FAMILIES[name])
        taps = [self.kernel[axis] for axis in self.axes]
        if math.prod(self.kernel) > math.prod(taps):
            return "many-kernels"
        return "few-taps" if max(taps) <= FEW_TAPS else "many-taps"

    def _innermost_axis(self) -> int:
        order = self.order or range(len(self.shape))
        return next((axis for axis in reversed(order) if self.shape[axis] > 1), 0)

    def _direction(self) -> str:
        if len(self.axes) > 1:
            return "planes" if len(self.axes) == 2 else "volumes"
        if math.prod(self.shape) == self.shape[self.axes[0]]:
            return "line"
        return "rows" if self._innermost_axis() in self.axes else "columns"

    def _layout(self) -> str:
        if self.steps:
            return "reversed" if min(self.steps) < 0 else "sliced"
        innermost = self._innermost_axis()
        if innermost not in self.axes and self.shape[innermost] <= MOST_CHANNELS:
            return "channels-last"
        if self.order:
            return "fortran" if list(self.order) == sorted(self.order)[::-1] else "permuted"
        return "row-major"

    def source(self) -> Array:
        order = self.order or tuple(range(len(self.shape)))
        steps = self.steps or (1,) * len(self.shape)
        stored = _noise(tuple(self.shape[axis] * abs(steps[axis]) for axis in order), self.dtype)
        return stored.transpose(np.argsort(order))[tuple(slice(None, None, s) for s in steps)]

    def calls(self) -> dict[str, Call]:
        """For each library, a call that makes a new result from the same arrays."""
        x = self.source()
        if not self.kernel:
            return {
                "dlfft": self._transform(dlfft, x),
                "scipy": self._transform(scipy.fft, x),
                "ducc0": self._transform_in_ducc(x),
            }
        arguments: Any = (x, _noise(self.kernel, self.dtype), self.mode or "full", self.axes)
        return {
            "dlfft": functools.partial(dlfft.fftconvolve, *arguments),
            "scipy": functools.partial(getattr(scipy.signal, self.function), *arguments),
            "ducc0": functools.partial(_convolve_in_ducc, *arguments),
        }

    def _transform(self, module: Any, x: Array) -> Call:
        name, arguments = self.function, list[Any]([x])
        if name in FAMILIES["trig"]:
            name, arguments = name[:-1], [x, int(name[-1])]
        if len(self.axes) == 1:
            length = self.s[0] if self.s else None
            return functools.partial(getattr(module, name), *arguments, length, self.axes[0])
        return functools.partial(getattr(module, name + "n"), *arguments, self.s or None, self.axes)

    def _transform_in_ducc(self, x: Array) -> Call:
        name, axes = self.function, self.axes
        lengths = list(self.s or (self.shape[axis] for axis in axes))
        is_forward = not name.startswith("i")
        scale = DUCC_UNSCALED if is_forward else DUCC_OVER_LENGTH
        if name in FAMILIES["trig"]:
            function, arguments = getattr(ducc0.fft, name[:-1]), list[Any]([int(name[-1]), axes])
        elif name in FROM_HALF_SPECTRUM:
            reals = lengths[-1] if self.s else 2 * (lengths[-1] - 1)
            lengths[-1] = reals // 2 + 1
            function, arguments = ducc0.fft.c2r, [axes, reals, is_forward, scale]
        else:
            function = ducc0.fft.c2c if name in FAMILIES["complex"] else ducc0.fft.r2c
            arguments = [axes, is_forward, scale]
        if lengths == [self.shape[axis] for axis in axes]:
            return functools.partial(function, x, *arguments)
        return lambda: function(_resized(x, axes, lengths), *arguments)


def _integers(text: str) -> Integers:
    return tuple(map(int, text.replace("x", ",").split(",")))


def _noise(shape: Integers, dtype: str) -> Array:
    """It makes no temporary, which would count in a peak of memory."""
    values = np.empty(shape, dtype)
    parts = values.reshape(-1).view(values.real.dtype)
    np.random.default_rng(shape).random(dtype=parts.dtype, out=parts)
    parts -= 0.5
    return values


def _resized(x: Array, axes: Integers, lengths: list[int]) -> Array:
    shape = list(x.shape)
    for axis, length in zip(axes, lengths, strict=True):
        shape[axis] = length
    shared = tuple(slice(min(old, new)) for old, new in zip(x.shape, shape, strict=True))
    resized = np.zeros(shape, x.dtype)
    resized[shared] = x[shared]
    return resized


def _convolve_in_ducc(x: Array, kernel: Array, mode: str, axes: Integers) -> Array:
    """ducc0 has no linear convolution, so this is the textbook's, on its transforms."""
    is_real = x.dtype.kind == "f"
    lengths = [ducc0.fft.good_size(x.shape[a] + kernel.shape[a] - 1, is_real) for a in axes]
    forward = ducc0.fft.r2c if is_real else ducc0.fft.c2c
    spectrum = forward(_resized(x, axes, lengths), axes)
    spectrum *= forward(_resized(kernel, axes, lengths), axes)
    if is_real:
        padded = ducc0.fft.c2r(
            spectrum, axes, lengths[-1], False, DUCC_OVER_LENGTH, allow_overwriting_input=True
        )
    else:
        padded = ducc0.fft.c2c(spectrum, axes, False, DUCC_OVER_LENGTH, spectrum)
    kept = [slice(None)] * x.ndim
    for axis in axes:
        length, overlap = x.shape[axis], kernel.shape[axis] - 1
        kept[axis] = {
            "full": slice(length + overlap),
            "same": slice(overlap // 2, overlap // 2 + length),
            "valid": slice(overlap, length),
        }[mode]
    return np.array(padded[tuple(kept)])
