"""The cases that cliffs.py times: random ones, and those of kinds that have been slow."""

import math
from dataclasses import replace
from random import Random

import scipy.fft
from cliff_case import FAMILIES, FEW_TAPS, FROM_HALF_SPECTRUM, MOST_CHANNELS, Case, Integers

# A case has from 2⁴ to 2²¹ elements, evenly in the exponent. The largest take most of the time.
LEAST_BITS, MOST_BITS = 4, 21
FAMILY_WEIGHTS = {"complex": 5, "real": 5, "hermitian": 1, "trig": 4, "convolution": 5}
LAYOUT_WEIGHTS = {"row-major": 5, "channels": 2, "permuted": 2, "fortran": 1, "sliced": 2}

KNOWN = """
fftconvolve f4 32x256x256 axes=0 kernel=3x1x1 mode=same
fftconvolve f4 32x256x256 axes=0 kernel=7x1x1 mode=full
fftconvolve f4 24x20x30x16 axes=1 order=2,0,3,1 kernel=1x3x1x1 mode=same
fftconvolve f4 40x12x500 axes=1 order=1,2,0 kernel=1x5x1 mode=same
fftconvolve f4 12x300x10 axes=2 order=2,0,1 kernel=1x1x3 mode=same
fftconvolve f4 4096x64 axes=1 kernel=4096x9 mode=same
fftconvolve f4 4096x64 axes=1 kernel=4096x64 mode=full
rfft f4 300x2048x2 axes=1
irfft c8 300x1025x2 axes=1
rfft f4 480x640x3 axes=0,1
rfft f4 1080x1920x3 axes=0,1
rfft f8 2000x255 axes=1
dct2 f4 64
fft f4 4096x8x8 axes=1,2
"""


def known_cases() -> list[Case]:
    return [Case.parse(line) for line in KNOWN.strip().splitlines()]


def random_case(seed: int, number: int) -> Case:
    random = Random(f"{seed} {number}")
    family, layout = _weighted(random, FAMILY_WEIGHTS), _weighted(random, LAYOUT_WEIGHTS)
    function = random.choice(FAMILIES[family])
    rank = random.choice((1, 2, 2, 2, 3, 3, 3, 4))
    axis_count = 1 if family == "hermitian" else min(rank, random.choice((1, 1, 1, 2, 2, 3)))
    if random.random() < 0.5:
        axes = tuple(range(rank - axis_count, rank))
    else:
        axes = tuple(sorted(random.sample(range(rank), axis_count)))
    shape = _shape(random, rank)
    if layout == "channels":
        shape += (random.randint(2, MOST_CHANNELS),)
    case = _laid_out(random, Case(function, _dtype(random, function), shape, axes), layout)
    return _with_kernel(random, case) if family == "convolution" else _with_lengths(random, case)


def _weighted(random: Random, weights: dict[str, int]) -> str:
    return random.choices(list(weights), list(weights.values()))[0]


def _dtype(random: Random, function: str) -> str:
    if function in FROM_HALF_SPECTRUM:
        complex_share = 1.0
    elif function in FAMILIES["complex"]:
        complex_share = 0.8
    else:
        complex_share = 0.2 if function in FAMILIES["convolution"] else 0.0
    return random.choice(("c8", "c16") if random.random() < complex_share else ("f4", "f8"))


def _shape(random: Random, rank: int) -> Integers:
    bits = random.uniform(LEAST_BITS, MOST_BITS)
    shares = [random.uniform(0.15, 1) for _ in range(rank)]
    return tuple(_length_near(random, 2 ** (bits * share / sum(shares))) for share in shares)


def _length_near(random: Random, target: float) -> int:
    """A power of two, a smooth length, or any at all, a third of the time each."""
    length = max(2, round(target))
    power_of_two = 2 ** round(math.log2(length))
    return int(random.choice((power_of_two, scipy.fft.next_fast_len(length, real=True), length)))


def _laid_out(random: Random, case: Case, layout: str) -> Case:
    rank = len(case.shape)
    if layout == "sliced":
        steps = [1] * rank
        steps[random.randrange(rank)] = random.choice((2, 3, -1, -1))
        return replace(case, steps=tuple(steps))
    order = list(range(rank))
    if layout == "permuted":
        random.shuffle(order)
    elif layout == "fortran":
        order.reverse()
    return case if order == sorted(order) else replace(case, order=tuple(order))


def _with_lengths(random: Random, case: Case) -> Case:
    lengths = tuple(case.shape[axis] for axis in case.axes)
    if random.random() < 0.15:
        growth = 2 ** (1 / len(lengths))
        padded = tuple(_length_near(random, n * random.uniform(1, growth)) for n in lengths)
        case, lengths = replace(case, s=padded), padded
    if case.function not in FROM_HALF_SPECTRUM:
        return case
    shape = list(case.shape)  # so far that of the reals
    shape[case.axes[-1]] = shape[case.axes[-1]] // 2 + 1
    return replace(case, shape=tuple(shape), s=lengths)


def _with_kernel(random: Random, case: Case) -> Case:
    has_few_taps = random.random() < 0.5
    has_many_kernels = random.random() < 0.25
    kernel = [length if has_many_kernels else 1 for length in case.shape]
    for axis in case.axes:
        length = case.shape[axis]
        if has_few_taps or length <= FEW_TAPS:
            kernel[axis] = random.randint(2, min(length, FEW_TAPS))
        else:
            kernel[axis] = round(FEW_TAPS * (length / FEW_TAPS) ** random.random())
    return replace(case, kernel=tuple(kernel), mode=random.choice(("full", "same", "valid")))
