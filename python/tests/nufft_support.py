"""The sums that a non-uniform FFT approximates."""

import functools

import numpy as np


def waves(points, modes, sign, modeord=0):
    """exp(sign * i * k.x), of shape (*modes, M)."""
    orders = [np.arange(n) - n // 2 for n in modes]
    if modeord:
        orders = map(np.fft.ifftshift, orders)
    k = np.stack(np.meshgrid(*orders, indexing="ij"), axis=-1)
    return np.exp(sign * 1j * (k @ np.asarray(points, "f8")))


def direct_sums(nufft_type, points, data, modes, sign, modeord=0):
    matrix = waves(points, modes, sign, modeord)
    contract = functools.partial(np.tensordot, data, matrix)
    return contract((-1, -1)) if nufft_type == 1 else contract(len(modes))


def assert_within(actual, expected, eps):
    """The library's own tests hold it to twice the tolerance."""
    assert actual.shape == expected.shape
    assert np.linalg.norm(actual - expected) <= 2 * eps * np.linalg.norm(expected)
