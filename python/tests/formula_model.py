"""Random formulas, as text and as NumPy computes them in double precision."""

from typing import NamedTuple

import numpy as np


class Doubtful(Exception):
    """Rounding could cross a jump, or change the result too much to check it."""


class Term(NamedTuple):
    text: str
    names: frozenset
    exact: np.ndarray
    rounded: np.ndarray  # disturbed at each operation by as much as that may err


NUMBERS = {"2": 2.0, "0.5": 0.5, "1e-1": 0.1, "pi": np.pi, "0.5j": 0.5j, "1j": 1j, "3.": 3.0}
UNARY = {
    "-({})": np.negative,
    "abs({})": np.abs,
    "abs2({})": lambda z: np.abs(z) ** 2,
    "real({})": np.real,
    "imag({})": np.imag,
    "conj({})": np.conj,
    "angle({})": np.angle,
    "sqrt({})": np.sqrt,
    "log({})": np.log,
    "exp({})": np.exp,
    "sin({})": np.sin,
    "cos({})": np.cos,
    "({})**2": lambda z: z**2,
    "({})**-1": lambda z: 1 / z,
    "({})**0.7": lambda z: z**0.7,
    "sqrt(abs({}))": lambda z: np.sqrt(np.abs(z)),
    "log(1 + abs2({}))": lambda z: np.log(1 + np.abs(z) ** 2),
    "exp(-1j * real({}))": lambda z: np.exp(-1j * np.real(z)),
}
HAVE_A_CUT = ("angle({})", "sqrt({})", "log({})", "({})**0.7")
BINARY = {
    "({}) + ({})": np.add,
    "({}) - ({})": np.subtract,
    "({}) * ({})": np.multiply,
    "({})*conj({})": lambda a, b: a * np.conj(b),
    "({}) / ({})": np.divide,
    "({}) / (1 + abs2({}))": lambda a, b: a / (1 + np.abs(b) ** 2),
    "minimum(real({}), abs({}))": lambda a, b: np.minimum(np.real(a), np.abs(b)),
    "maximum(imag({}),\n real({}))": lambda a, b: np.maximum(np.imag(a), np.real(b)),
}
COMPARISONS = {"<": np.less, ">=": np.greater_equal}


def rms(x):
    return np.sqrt(np.mean(np.abs(x) ** 2))


def doubt(term):
    """A generous bound on how far any element may be off."""
    return 30 * np.abs(term.rounded - term.exact).max() + 1e-12 * np.abs(term.exact).max()


def random_formula(rng, arrays, disturbed):
    """Takes each name's exact and rounded values. Gives a Term, or raises Doubtful."""

    def pick(choices):
        return list(choices)[rng.integers(len(choices))]

    def apply(pattern, function, *terms):
        try:
            np.broadcast_shapes(*(t.exact.shape for t in terms))
        except ValueError:
            raise Doubtful from None
        with np.errstate(all="ignore"):
            exact = np.asarray(function(*(t.exact for t in terms)))
            rounded = np.asarray(function(*(t.rounded for t in terms)))
            size = np.abs(rounded) + pattern.startswith(("log", "sin", "cos"))
            rounded = np.asarray(disturbed(rounded, size))
            is_tame = rms(exact) > 1e-6 and np.abs(exact).max() < min(1e6, 100 * rms(exact))
            if not (is_tame and rms(rounded - exact) < 1e-3 * rms(exact)):
                raise Doubtful
        names = frozenset().union(*(t.names for t in terms))
        return Term(pattern.format(*(t.text for t in terms)), names, exact, rounded)

    def leaf():
        if rng.random() < 0.2:
            text = pick(NUMBERS)
            value = np.asarray(NUMBERS[text])
            return Term(text, frozenset(), value, np.asarray(disturbed(value, np.abs(value))))
        name = pick(["x", *arrays])
        return Term(name, frozenset([name]), *map(np.asarray, arrays[name]))

    def unary(depth):
        pattern, a = pick(UNARY), term(depth - 1)
        from_cut = np.where(a.exact.real < 0, np.abs(a.exact.imag), np.abs(a.exact))
        if pattern in HAVE_A_CUT and from_cut.min() <= doubt(a):
            raise Doubtful
        return apply(pattern, UNARY[pattern], a)

    def choice(depth):
        sign, terms = pick(COMPARISONS), [term(depth - 1) for _ in range(4)]

        def where(a, b, if_so, if_not):
            if np.abs(a.real - np.abs(b)).min() <= doubt(terms[0]) + doubt(terms[1]):
                raise Doubtful
            return np.where(COMPARISONS[sign](a.real, np.abs(b)), if_so, if_not)

        return apply(f"where(real({{}}) {sign} abs({{}}), {{}}, {{}})", where, *terms)

    def binary(depth):
        pattern = pick(BINARY)
        return apply(pattern, BINARY[pattern], term(depth - 1), term(depth - 1))

    def term(depth):
        for _ in range(3 * (depth > 0)):
            try:
                return pick([unary, unary, binary, binary, binary, choice])(depth)
            except Doubtful:
                continue
        return leaf()

    formula = term(1 + rng.integers(3 if arrays["x"][0].size < 10_000 else 2))
    if "x" not in formula.names and rng.random() < 0.9:
        formula = apply("({}) * x", np.multiply, formula, Term("", frozenset("x"), *arrays["x"]))
    return formula
