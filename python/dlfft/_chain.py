"""Transforms and the elementwise steps around them, run together while each item is in cache."""

import functools
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, get_args

import numpy as np

from . import _core
from ._arrays import DType
from ._chain_inputs import as_operand, as_source
from ._interop import Tensor, after_write, as_destination, like, unpack_out
from ._measuring import budget, interruptibly
from ._options import Norm, code_of, integers, norm_code, worker_count
from ._trig import kind_codes

T = TypeVar("T")

# In the order of their codes in dlfft.h.
Anchor: TypeAlias = Literal["start", "center", "modes"]
_ANCHORS = get_args(Anchor)

Types: TypeAlias = int | Sequence[int]
Frequencies: TypeAlias = float | Sequence[float]

_WRONG_KEYWORD = re.compile(r'the operand ".*" is (missing|unused)')


class _Action(IntEnum):
    """DLFFT_STEP_FFT and the others of dlfft.h."""

    FFT = 1
    IFFT = 2
    RFFT = 3
    IRFFT = 4
    TRIG = 5
    INVERSE_TRIG = 6
    MULTIPLY = 7
    MULTIPLY_CONJUGATE = 8
    SET_MODULUS = 9
    ABS = 10
    ABS2 = 11
    REAL = 12
    RESIZE = 13
    MAP = 15
    KEEP = 16
    SUM_AXES = 17
    FRAMES = 18
    OVERLAP_ADD = 19
    ZOOM = 20
    RESAMPLE = 21


class _Step(NamedTuple):
    """A dlfft_step, in the order in which _core.chain_create reads it."""

    action: _Action
    operand: str | None = None
    norm: int = 0
    flags: int = 0
    length: int = 0
    kinds: tuple[int, ...] | None = None
    shape: tuple[int, ...] | None = None
    anchor: int = 0
    axis: int = 0
    grids: tuple[tuple[int, float, float], ...] = ()  # the dlfft_zoom_axis of each axis


class Chain:
    """Up to 64 steps, which each item goes through while it is in cache.

        project = Chain().multiply("probe").fft().set_modulus("measured").ifft()
        waves = project(patches, probe=probe, measured=amplitudes)

    The result is that of the steps done one by one in NumPy. Transforms and resizes work
    on `axes` of the source, or on all if that is None, and the other axes are the batch.

    A chain is immutable: each step's method returns a longer one. It can be pickled and
    shared by threads. It is prepared on first use, so some bad steps, such as a 65th, are
    reported by the first call. An error names its step.
    """

    _prepared: "_core._Handle | None" = None

    def __init__(self, axes: int | Sequence[int] | None = (-2, -1)) -> None:
        self._axes = None if axes is None else tuple(integers(axes))
        self._steps: tuple[_Step, ...] = ()
        self._calls: tuple[str, ...] = ()  # that added the steps, as Python

    def fft(self, norm: Norm = None, centered: bool = False) -> "Chain":
        """The forward transform. `centered` makes it fftshift(fftn(ifftshift(x)))."""
        return self._fourier("fft", _Action.FFT, norm, centered)

    def ifft(self, norm: Norm = None, centered: bool = False) -> "Chain":
        """The inverse of `fft`."""
        return self._fourier("ifft", _Action.IFFT, norm, centered)

    def rfft(self, norm: Norm = None) -> "Chain":
        """The transform of reals, which halves the last of the chain's axes as rfftn does."""
        return self._fourier("rfft", _Action.RFFT, norm, False)

    def irfft(self, n: int, norm: Norm = None) -> "Chain":
        """The inverse of `rfft`, to `n` reals along the last of the chain's axes."""
        call = _call("irfft", n, norm=norm)
        with self._adding(call):
            step = _Step(_Action.IRFFT, norm=norm_code(norm), length=_integer(n, 64))
        return self._then(call, step)

    def dct(self, type: Types = 2, norm: Norm = None) -> "Chain":
        """The cosine transform, as dctn. `type` may also list a type for each axis."""
        return self._trig("dct", _Action.TRIG, _core.DLFFT_DCT1, type, norm)

    def idct(self, type: Types = 2, norm: Norm = None) -> "Chain":
        """The inverse of `dct` of the same type."""
        return self._trig("idct", _Action.INVERSE_TRIG, _core.DLFFT_DCT1, type, norm)

    def dst(self, type: Types = 2, norm: Norm = None) -> "Chain":
        """The sine transform, as dstn. `type` may also list a type for each axis."""
        return self._trig("dst", _Action.TRIG, _core.DLFFT_DST1, type, norm)

    def idst(self, type: Types = 2, norm: Norm = None) -> "Chain":
        """The inverse of `dst` of the same type."""
        return self._trig("idst", _Action.INVERSE_TRIG, _core.DLFFT_DST1, type, norm)

    def map(self, formula: str) -> "Chain":
        """Compute each element by a formula, such as "x * exp(-1j * (v + g * abs2(x)))".

        It has Python's syntax and NumPy's meaning, and is parsed, never run as Python. `x` is the
        value so far, and any other name but `pi` is an operand or a value from `keep`. There are
        + - * / **, and abs, abs2, real, imag, conj, angle, sqrt, exp, log, sin, cos, minimum,
        maximum and where, whose first argument is a comparison. Reals stay real until a complex
        value enters. The first call reports a formula that is wrong, and shows the place.
        """
        with self._adding(call := _call("map", formula)):
            if not isinstance(formula, str):
                raise TypeError(f"a formula is a string, not a {type(formula).__name__}")
            if "\0" in formula:
                raise ValueError("a formula cannot have a null character")
            for name in re.findall(r"\b(?:out|workers)\b", formula):
                _keyword(name)
            return self._then(call, _Step(_Action.MAP, formula))

    def keep(self, name: str) -> "Chain":
        """Let later steps read the value so far by a name. A chain keeps at most 8 values."""
        with self._adding(call := _call("keep", name)):
            return self._then(call, _Step(_Action.KEEP, _keyword(name)))

    def multiply(self, name: str, conjugate: bool = False) -> "Chain":
        """Multiply by the operand of that name, or by its conjugate, broadcast as in NumPy."""
        call = _call("multiply", name, conjugate=conjugate)
        action = _Action.MULTIPLY_CONJUGATE if conjugate else _Action.MULTIPLY
        with self._adding(call):
            return self._then(call, _Step(action, _keyword(name)))

    def set_modulus(self, name: str | None = None) -> "Chain":
        """Keep the phase, and take the modulus of that operand, or else 1. Zero has phase 0."""
        if name is None:
            return self._then("set_modulus()", _Step(_Action.SET_MODULUS))
        with self._adding(call := _call("set_modulus", name)):
            return self._then(call, _Step(_Action.SET_MODULUS, _keyword(name)))

    def abs(self) -> "Chain":
        """The modulus."""
        return self._then("abs()", _Step(_Action.ABS))

    def abs2(self) -> "Chain":
        """The square of the modulus."""
        return self._then("abs2()", _Step(_Action.ABS2))

    def real(self) -> "Chain":
        """The real part."""
        return self._then("real()", _Step(_Action.REAL))

    def resize(self, shape: int | Sequence[int], anchor: Anchor = "start") -> "Chain":
        """Crop the chain's axes, or pad them with zeros.

        "start" keeps index 0 in place, "center" keeps index n//2 the centre, and "modes" keeps
        a spectrum's lowest frequencies of both signs.
        """
        with self._adding(_call("resize", shape)):
            lengths = _lengths(shape)
            step = _Step(_Action.RESIZE, shape=lengths, anchor=code_of("anchor", anchor, _ANCHORS))
        return self._then(_call("resize", lengths, anchor=anchor if step.anchor else None), step)

    def resample(self, shape: int | Sequence[int]) -> "Chain":
        """Take each of the chain's axes to a new length, as scipy.signal.resample does."""
        with self._adding(call := _call("resample", shape)):
            return self._then(call, _Step(_Action.RESAMPLE, shape=_lengths(shape)))

    def zoom(self, shape: int | Sequence[int], start: Frequencies, step: Frequencies) -> "Chain":
        """The transform at any evenly spaced frequencies, as many along each axis as shape says.

        X[k] = sum(x[j] * exp(-2j * pi * j * (start + k * step))), so start and step are in cycles
        per sample. Each is one number, or one for each of the chain's axes.
        """
        with self._adding(call := _call("zoom", shape, start, step)):
            lengths = _lengths(shape)
            starts = _frequencies("start", start, len(lengths))
            steps = _frequencies("step", step, len(lengths))
            grids = tuple(zip(lengths, starts, steps, strict=True))
            return self._then(call, _Step(_Action.ZOOM, grids=grids))

    def frames(self, length: int, hop: int) -> "Chain":
        """Cut the chain's one axis of n into (n - length) // hop + 1 frames, with no copy.

        The new axis that counts them comes just before the chain's, which then has that length.
        """
        with self._adding(call := _call("frames", length, hop)):
            step = _Step(_Action.FRAMES, shape=(_integer(length, 64),), length=_integer(hop, 64))
            return self._then(call, step)

    def overlap_add(self, hop: int) -> "Chain":
        """The adjoint of `frames`: (count, length) becomes (count - 1) * hop + length."""
        with self._adding(call := _call("overlap_add", hop)):
            return self._then(call, _Step(_Action.OVERLAP_ADD, length=_integer(hop, 64)))

    def sum(self, axis: int | Sequence[int] | None, keepdims: bool = False) -> "Chain":
        """Add along some axes of the array that reaches this step, or along all for None.

        Unless they are kept, any of the chain's own among them are gone for the steps that follow.
        """
        with self._adding(call := _call("sum", axis, keepdims=keepdims)):
            axes = None if axis is None else tuple(_integer(i, 32) for i in integers(axis))
            return self._then(call, _Step(_Action.SUM_AXES, kinds=axes, length=int(bool(keepdims))))

    def __call__(
        self,
        x: Tensor,
        /,
        out: Tensor | None = None,
        workers: int | None = None,
        **operands: Tensor,
    ) -> Tensor:
        """Run the steps into a new result, or into `out`, which may be x or an operand.

        The source x sets the precision. That is single for float32, complex64, float16, bfloat16
        and integers of 8 or 16 bits, and otherwise double. x may have any strides, and is read
        where it lies. Only bools, wider integers and misaligned or byte-swapped arrays are copied.
        A PyTorch or JAX source gives a result of its own type.

        An operand is any array, tensor, list or number, under any name but `out` and `workers`.
        One of integers or of the other precision is converted at each call. If a value would then
        overflow, or all would vanish, that is a ValueError. A missing or unused operand is a
        TypeError.

        `out` has exactly the result's shape and dtype. Unless it is x or an operand, it must not
        overlap any of them.
        """
        result = self._ask(_core.chain_run, x, out, workers, operands)
        if out is None:
            return like(x, result)
        if result is not out:
            after_write(out := unpack_out(out))
        return out

    def result(self, x: Tensor, /, **operands: Tensor) -> tuple[tuple[int, ...], DType]:
        """The shape and NumPy dtype of what a call with these inputs gives."""
        return self._ask(_core.chain_result, x, None, 1, operands)

    def explain(
        self,
        x: Tensor,
        /,
        out: Tensor | None = None,
        workers: int | None = None,
        **operands: Tensor,
    ) -> str:
        """The SIMD level and recipe of that call, as text whose form may change."""
        return self._ask(_core.chain_explain, x, out, workers, operands)

    def measure(
        self,
        x: Tensor,
        /,
        out: Tensor | None = None,
        workers: int | None = None,
        seconds: float = 1.0,
        **operands: Tensor,
    ) -> None:
        """Time recipes for that call, for about `seconds` at most, on memory of its own.

        Later calls with these steps, dtypes, shapes and strides run the fastest, which may
        change their last bits. No element is read or written.
        """
        measuring = functools.partial(_core.chain_measure, budget(seconds))
        interruptibly(lambda: self._ask(measuring, x, out, workers, operands))

    def __repr__(self) -> str:
        return ".".join((f"dlfft.Chain(axes={self._axes})", *self._calls))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_prepared"}

    def _fourier(self, method: str, action: _Action, norm: Norm, centered: bool) -> "Chain":
        flags = _core.DLFFT_CENTERED if centered else 0
        with self._adding(call := _call(method, norm=norm, centered=centered)):
            return self._then(call, _Step(action, norm=norm_code(norm), flags=flags))

    def _trig(self, method: str, action: _Action, first: int, types: Types, norm: Norm) -> "Chain":
        with self._adding(call := _call(method, types, norm=norm)):
            if not (kinds := tuple(kind_codes(first, types))):
                raise ValueError("type has 0 entries")
            return self._then(call, _Step(action, norm=norm_code(norm), kinds=kinds))

    def _then(self, call: str, step: _Step) -> "Chain":
        longer = Chain(self._axes)
        longer._steps, longer._calls = (*self._steps, step), (*self._calls, call)
        return longer

    @contextmanager
    def _adding(self, call: str) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError) as error:
            raise _in_step(error, len(self._steps), call) from None

    def _prepare(self) -> "_core._Handle":
        """Make the library's chain, as each process does on first use."""
        # No lock, which a fork could leave held. Threads that race here make equal chains.
        try:
            self._prepared = _core.chain_create(self._axes, self._steps)
        except MemoryError as error:  # too many steps
            _core.simd_level()  # raises if it is the library that has no room
            raise ValueError(*error.args) from None
        return self._prepared

    def _ask(
        self,
        function: Callable[..., T | None],
        x: Tensor,
        out: Tensor | None,
        workers: int | None,
        operands: dict[str, Tensor],
    ) -> T:
        """Call one of _core's functions, and again with converted tensors if it declines."""
        chain, count = self._prepared, worker_count(workers)
        if chain is None or _core.is_stale(chain):
            chain = self._prepare()
        try:
            answer = function(chain, out, count, x, False, operands)
            if answer is None:
                target = None if out is None else as_destination(unpack_out(out))
                answer = function(chain, target, count, *self._converted(x, operands))
        except ValueError as error:
            if _WRONG_KEYWORD.search(str(error)):
                raise TypeError(*error.args) from None  # as for any missing or unexpected keyword
            raise
        assert answer is not None
        return answer

    def _converted(self, x: Tensor, operands: dict[str, Tensor]) -> tuple[Any, bool, Any]:
        source, is_bfloat16, precision = as_source(x)
        converted = {}
        for name, operand in operands.items():
            reader = self._first_reader(name)
            if reader is None:  # the library reports it as unused, whatever its value
                converted[name] = as_operand(name, 0, precision)
                continue
            try:
                converted[name] = as_operand(name, operand, precision)
            except (TypeError, ValueError, BufferError) as error:
                raise _in_step(error, reader, self._calls[reader]) from error
        return source, is_bfloat16, converted

    def _first_reader(self, name: str) -> int | None:
        for i, step in enumerate(self._steps):
            text = step.operand or ""
            is_in_formula = step.action == _Action.MAP and name in re.findall(r"\w+", text)
            if is_in_formula or text == name:
                return i
        return None


def _call(method: str, *arguments: object, **keywords: object) -> str:
    """A method's call as Python, without the keywords that are None or False."""
    given = (f"{k}={v!r}" for k, v in keywords.items() if v is not None and v is not False)
    return f"{method}({', '.join((*map(repr, arguments), *given))})"


def _in_step(error: Exception, index: int, call: str) -> Exception:
    kind = next(kind for kind in (TypeError, ValueError, BufferError) if isinstance(error, kind))
    return kind(f"{error}, in step {index + 1} ({call})")


def _integer(value: int, bits: int) -> int:
    """The value, if a field of that many bits can hold it."""
    if (number := operator.index(value)).bit_length() >= bits:
        raise ValueError(f"{number} is out of range")
    return number


def _lengths(shape: int | Sequence[int]) -> tuple[int, ...]:
    lengths = tuple(_integer(n, 64) for n in integers(shape))
    if not lengths:
        raise ValueError("the shape must have a length for each of the chain's axes")
    return lengths


def _frequencies(name: str, given: Frequencies, count: int) -> list[float]:
    """One for each of that many axes."""
    numbers = np.asarray(given)
    if numbers.dtype.kind not in "iufO":  # where a Fraction is an object
        raise TypeError(f"{name} must be real, not {given!r}")
    if numbers.shape not in ((), (1,), (count,)):
        raise ValueError(f"{name} has shape {numbers.shape}, for a shape of {count} axes")
    return [float(number) for number in np.broadcast_to(numbers, count)]


def _keyword(name: str) -> str:
    """An operand's name, if a call can give it."""
    if not isinstance(name, str):
        given = type(name).__name__
        raise TypeError(f"a step takes its operand's name, not a {given}; calls give the values")
    if name in ("", "out", "workers") or not name.isprintable():
        raise ValueError(f"an operand cannot be named {name!r}")
    return name
