"""Random chains, beside the same steps done one by one in NumPy in double precision."""

import itertools
import math

import dlfft
import numpy as np
import scipy.fft
from formula_model import Doubtful, random_formula
from numpy.lib.stride_tricks import sliding_window_view
from support import TOLERANCES, VIEWS, WRITABLE_VIEWS, noise, widen

SOURCES = [*"fdFD" * 3, *"bBhHe", *"?iq"]
LENGTHS = [1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 30, 37, 64]
# An item of these shapes is too large for a second-level cache.
LARGE_ITEMS = [(300_000,), (512, 640), (733, 411), (64, 60, 81)]
MOST_ELEMENTS = 1_500_000


def resized(x, axis, length, anchor):
    x = np.moveaxis(x, axis, 0)
    n, result = len(x), np.zeros((length, *x.shape[1:]), x.dtype)
    kept = min(n, length)
    offsets = np.arange(kept) - (0 if anchor == "start" else kept // 2)
    old, new = (n // 2, length // 2) if anchor == "center" else (0, 0)
    result[new + offsets] = x[old + offsets]  # negative modes count from the end
    return np.moveaxis(result, 0, axis)


def with_modulus(x, modulus):
    return np.where(x == 0, 1, x / np.where(x == 0, 1, abs(x))) * abs(modulus)


class Case:
    """A chain that grows by steps that fit the array in hand.

    `exact` is that array. `rounded` has been disturbed at each step by as much as the step may
    err, so the distance between the two is what the chain may err by, however it is conditioned.
    """

    def __init__(self, seed, large=False):
        self.rng = np.random.default_rng(seed)
        self.source, axes = self.random_source(large)
        self.precision = "f" if self.source.dtype.char in "fFbBhHe" else "d"
        self.chain, self.operands = dlfft.Chain(axes), {}
        rank = self.source.ndim
        self.axes = [axis % rank - rank for axis in axes or range(rank)]
        self.exact = self.rounded = widen(self.source)
        self.is_halved = self.has_negative_modes = False
        steps = [self.fourier, self.fourier, self.rfft, self.irfft, self.trig, self.multiply]
        steps += [self.multiply, self.set_modulus, self.to_reals, self.resize, self.sum]
        steps += [self.map, self.map, self.map, self.keep, self.filter]
        self.kept, self.numbers = {}, itertools.count()
        for _ in range(self.rng.integers(1, 8)):
            self.pick(steps)()

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def viewed(self, array, views=VIEWS):
        return self.pick(list(views.values()))(array) if array.ndim else array

    def random_source(self, large):
        rng = self.rng
        item = self.pick(LARGE_ITEMS) if large else rng.choice(LENGTHS, self.pick([1, 2, 2, 3]))
        batch = rng.integers(1, 3 if large else 6, rng.integers(2 if large else 3))
        shape, dtype = (*batch, *item), self.pick(SOURCES)
        if len(shape) > 1 and rng.random() < 0.2:
            hop = rng.integers(1, 5)
            signal = noise(rng, (*shape[:-2], (shape[-2] - 1) * hop + shape[-1]), dtype)
            source = sliding_window_view(signal, shape[-1], -1)[..., ::hop, :]
        else:
            values = noise(rng, shape, dtype)
            source = self.viewed(values - 50 if dtype in "bhiq" else values)
        if len(batch) == 0 and rng.random() < 0.5:
            return source, None
        axes = range(-len(item), 0) if rng.random() < 0.6 else rng.permutation(len(shape))
        return source, tuple(map(int, axes[: len(item)]))

    def add(self, chain, step, mixes=False):
        """A step that mixes elements errs in proportion to all of them, and others to each."""
        self.chain, self.exact, rounded = chain, step(self.exact), step(self.rounded)
        size = np.linalg.norm(rounded.ravel()) / math.sqrt(rounded.size) if mixes else abs(rounded)
        self.rounded = self.disturbed(rounded, size)

    def disturbed(self, values, size):
        turns = self.rng.random(values.shape)
        direction = np.exp(2j * np.pi * turns) if np.iscomplexobj(values) else np.sign(turns - 0.5)
        return values + TOLERANCES[self.precision] * size * direction

    @property
    def is_complex(self):
        return self.exact.dtype.kind == "c"

    def add_transform(self, name, reference, halves=False, **arguments):
        norm = self.pick([None, "backward", "ortho", "forward"])
        chain = getattr(self.chain, name)(norm=norm, **arguments)
        self.add(chain, lambda x: reference(x, axes=self.axes, norm=norm), mixes=True)
        self.is_halved, self.has_negative_modes = halves, False

    def fourier(self):
        name = self.pick(["fft", "ifft"])
        plain = getattr(np.fft, name + "n")

        def centred(x, axes, norm):
            return np.fft.fftshift(plain(np.fft.ifftshift(x, axes), axes=axes, norm=norm), axes)

        centered = self.rng.random() < 0.3
        self.add_transform(name, centred if centered else plain, centered=centered)

    def rfft(self):
        if self.is_complex:
            self.to_reals()
        self.add_transform("rfft", np.fft.rfftn, halves=True)

    def irfft(self):
        if self.has_negative_modes:  # this step would change what that resize has done
            return
        if self.rng.random() < 0.3:
            self.is_halved = True
            self.resize()
        *others, bins = (self.exact.shape[axis] for axis in self.axes)
        n = max(1, self.pick([2 * bins - 2, 2 * bins - 1, bins, 2 * bins + 3]))
        if self.exact.size * n // bins > MOST_ELEMENTS:
            n = bins
        self.add_transform("irfft", lambda x, **k: np.fft.irfftn(x, [*others, n], **k), n=n)

    def trig(self):
        name = self.pick(["dct", "idct", "dst", "idst"])
        has_one_point = any(self.exact.shape[axis] == 1 for axis in self.axes)
        kind = int(self.rng.integers(1 + has_one_point, 5))
        reference = getattr(scipy.fft, name + "n")
        self.add_transform(name, lambda x, **k: reference(x, kind, **k), type=kind)

    def operand(self):
        """A name and its values, in the chain's precision."""
        rng, shape = self.rng, self.exact.shape
        for name, known in self.operands.items():
            if np.shape(known) == shape[len(shape) - np.ndim(known) :] and rng.random() < 0.3:
                return name, self.in_precision(known)
        lengths = [self.pick([n, n, n, 1]) for n in shape]
        if self.exact.size < 10_000 and len(shape) < 5 and rng.random() < 0.3:
            lengths = [2, *(3 if n == 1 and rng.random() < 0.3 else n for n in shape)]
        values = noise(rng, lengths[self.pick([0, 0, 1, len(lengths)]) :], self.pick("fdFDfdFDhq"))
        name = f"operand{next(self.numbers)}"
        self.operands[name] = self.viewed(values) if values.ndim else values.item()
        return name, self.in_precision(self.operands[name])

    def in_precision(self, values):
        char = self.precision.upper() if np.iscomplexobj(values) else self.precision
        return widen(np.asarray(values).astype(char))

    def multiply(self):
        (name, values), conjugate = self.operand(), self.rng.random() < 0.3
        factor = values.conj() if conjugate else values
        self.add(self.chain.multiply(name, conjugate), lambda x: x * factor)

    def set_modulus(self):
        if np.any(abs(self.rounded - self.exact) > 0.01 * abs(self.exact)):  # a phase is in doubt
            return
        name, values = self.operand() if self.rng.random() < 0.7 else (None, 1)
        self.add(self.chain.set_modulus(name), lambda x: with_modulus(x, values))

    def to_reals(self):
        steps = {"abs": abs, "real": np.real, "abs2": lambda x: abs(x) ** 2}
        may_square = 1e-5 < abs(self.exact).max() < 1e5
        name = self.pick(list(steps)[: 2 + may_square])
        self.add(getattr(self.chain, name)(), steps[name])

    def resize(self):
        anchor = self.pick(["start", "center", "modes"])
        old = [self.exact.shape[axis] for axis in self.axes]
        shape = [max(1, self.pick([n, n // 2, n - 1, n + 1, 2 * n, 2 * n + 1])) for n in old]
        if self.exact.size * math.prod(shape) // math.prod(old) > MOST_ELEMENTS:
            shape = list(map(min, shape, old))

        def step(x):
            for axis, length in zip(self.axes, shape, strict=True):
                has_one_sign = anchor == "modes" and self.is_halved and axis == self.axes[-1]
                x = resized(x, axis, length, "start" if has_one_sign else anchor)
            return x

        self.add(self.chain.resize(shape, anchor), step)
        self.has_negative_modes |= anchor == "modes" and not self.is_halved

    def sum(self):
        rank = self.exact.ndim
        axes = tuple({self.pick(range(-rank, 0)) for _ in range(self.pick([1, 1, 2]))})
        keepdims = self.rng.random() < 0.4 or set(self.axes) <= set(axes)
        if set(axes) & set(self.axes) and self.has_negative_modes + self.is_halved:
            return  # it would change which axis counts as halved
        given = [self.pick([axis, axis + rank]) for axis in axes]
        chain = self.chain.sum(given[0] if len(given) == 1 else tuple(given), keepdims)
        # A sum errs in proportion to its terms, however they cancel.
        terms = np.sqrt((abs(self.rounded) ** 2).sum(axes, keepdims=keepdims))
        self.add(chain, lambda x: x.sum(axes, keepdims=keepdims))
        self.rounded = self.disturbed(self.rounded, terms)
        if not keepdims:
            left = [own for own in self.axes if own not in axes]
            self.axes = [own + sum(own < axis for axis in axes) for own in left]

    def keep(self):
        name = f"kept{self.rng.integers(2)}"
        self.chain, self.kept[name] = self.chain.keep(name), (self.exact, self.rounded)

    def fits(self, value):
        try:
            return math.prod(np.broadcast_shapes(value.shape, self.exact.shape)) <= MOST_ELEMENTS
        except ValueError:
            return False

    def map(self):
        operands = dict(self.operands)
        arrays = {"x": (self.exact, self.rounded)}
        arrays |= {name: pair for name, pair in self.kept.items() if self.fits(pair[0])}
        for _ in range(self.rng.integers(3)):
            name, values = self.operand()
            arrays[name] = values, values
        try:
            text, names, exact, rounded = random_formula(self.rng, arrays, self.disturbed)
        except Doubtful:
            self.operands = operands
            return
        self.operands = {k: v for k, v in self.operands.items() if k in operands or k in names}
        shape = np.broadcast_shapes(self.exact.shape, exact.shape)
        self.chain = self.chain.map(text)
        self.exact, self.rounded = (np.broadcast_to(v, shape) for v in (exact, rounded))

    def filter(self):
        """A transform, a formula and the inverse, which the planner fuses."""
        if self.is_complex or self.has_negative_modes:
            self.add_transform("fft", np.fft.fftn)
            self.map()
            self.add_transform("ifft", np.fft.ifftn)
            return
        n = self.exact.shape[self.axes[-1]]
        self.rfft()
        self.map()
        lengths = [*(self.exact.shape[axis] for axis in self.axes[:-1]), n]
        self.add_transform("irfft", lambda x, **k: np.fft.irfftn(x, lengths, **k), n=n)

    def check(self):
        chain, source, operands, exact = self.chain, self.source, self.operands, self.exact
        dtype = np.dtype(self.precision.upper() if self.is_complex else self.precision)
        allowed = np.linalg.norm((self.rounded - exact).ravel())
        allowed += TOLERANCES[self.precision] * np.linalg.norm(exact.ravel())

        def assert_right(result):
            assert (result.shape, result.dtype) == (exact.shape, dtype)
            assert np.linalg.norm((result - exact).ravel()) <= allowed

        before = source.copy()
        assert chain.result(source, **operands) == (exact.shape, dtype)
        assert_right(result := chain(source, **operands))
        np.testing.assert_array_equal(chain(source, workers=3, **operands), result)
        out = self.viewed(np.full(exact.shape, np.nan, dtype), WRITABLE_VIEWS)
        assert_right(chain(source, out, self.pick([1, 2]), **operands))
        np.testing.assert_array_equal(source, before)
        if (source.shape, source.dtype) == (exact.shape, dtype):
            own = self.viewed(before, WRITABLE_VIEWS)
            assert chain(own, own, self.pick([1, 2]), **operands) is own
            assert_right(own)
        for name, operand in operands.items():
            if (np.shape(operand), getattr(operand, "dtype", None)) == (exact.shape, dtype):
                own = self.viewed(operand.copy(), WRITABLE_VIEWS)
                assert_right(chain(source, own, self.pick([1, 2]), **operands | {name: own}))


def check_seeds(seeds, large=False):
    for seed in seeds:
        case = Case(seed, large)
        try:
            case.check()
        except Exception as error:
            x = case.source
            about = f"seed {seed}: {case.chain} on {x.dtype} {x.shape} with strides {x.strides}"
            raise AssertionError(about) from error
