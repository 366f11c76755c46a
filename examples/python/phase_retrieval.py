"""Recover a specimen's phase from the amplitudes of its diffraction patterns, by ptychography.

A probe lights overlapping patches of the specimen. Each iteration gives every patch's far field
its measured amplitudes, in one chain, and then averages the patches where they overlap.
"""

import argparse
from typing import Any

import dlfft
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

SIDE, PATCH, STEP = 192, 64, 8
ITERATIONS, MOMENTUM = 150, 0.95


def patches(image: NDArray[Any]) -> NDArray[Any]:
    return np.lib.stride_tricks.sliding_window_view(image, (PATCH, PATCH))[::STEP, ::STEP]


def overlap_add(pieces: NDArray[Any]) -> NDArray[Any]:
    image = np.zeros((SIDE, SIDE), pieces.dtype)
    for i, j in np.ndindex(pieces.shape[:2]):
        image[i * STEP :, j * STEP :][:PATCH, :PATCH] += pieces[i, j]
    return image


def reconstruct(measured: NDArray[Any], probe: NDArray[Any]) -> NDArray[Any]:
    far_field = dlfft.Chain(axes=(-2, -1)).multiply("probe").fft()
    project = far_field.set_modulus("measured").ifft().multiply("probe", conjugate=True)
    exposure = overlap_add(np.broadcast_to(abs(probe) ** 2, measured.shape))
    estimate = previous = np.ones((SIDE, SIDE), np.complex64)
    for _ in range(ITERATIONS):
        guess = estimate + MOMENTUM * (estimate - previous)
        pieces = project(patches(guess), probe=probe, measured=measured)
        previous, estimate = estimate, overlap_add(pieces) / exposure
    return estimate


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as phase.png")
picture = parser.parse_args().picture

y, x = np.mgrid[:SIDE, :SIDE] - SIDE / 2
spokes = np.tanh(4 * np.sin(12 * np.arctan2(y, x))) * (np.hypot(y, x) < 56)
specimen = ((1 - 0.2 * (np.hypot(y, x) < 30)) * np.exp(0.8j * spokes)).astype(np.complex64)
radius = np.hypot(*(np.mgrid[:PATCH, :PATCH] - PATCH / 2))
probe = np.exp(-((radius / 20) ** 2) + 0.03j * radius**2).astype(np.complex64)  # out of focus
measured = abs(np.fft.fft2(patches(specimen) * probe)).astype(np.float32)

found = reconstruct(measured, probe)

# The rim is barely lit, and no measurement shows a phase that the whole specimen shares.
lit = np.s_[PATCH // 2 : -PATCH // 2, PATCH // 2 : -PATCH // 2]
specimen, found = specimen[lit], found[lit]
found *= np.exp(1j * np.angle(np.vdot(found, specimen)))
error = np.linalg.norm(found - specimen) / np.linalg.norm(specimen)
print(f"relative error after {ITERATIONS} iterations: {error:.1e}")

figure, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
axes[0].imshow(np.fft.fftshift(measured[5, 8]), cmap="magma")
axes[0].set_title(f"one of {measured[..., 0, 0].size} measured patterns")
for panel, title, image in ((axes[1], "true", specimen), (axes[2], "recovered", found)):
    shown = panel.imshow(np.angle(image), cmap="RdBu", vmin=-1, vmax=1)
    panel.set_title(f"{title} phase")
figure.colorbar(shown, label="radians")
figure.savefig(picture)

if not error < 0.01:
    raise SystemExit("the specimen was not recovered")
