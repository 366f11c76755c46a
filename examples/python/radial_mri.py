"""Reconstruct an MRI slice from samples on spokes through the middle of k-space.

The scan is simulated from the ellipses' exact transforms. Conjugate gradients then find the image
whose non-uniform FFT fits it best, with one plan for every step in both directions.
"""

import argparse
from typing import Any

import dlfft.nufft
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import j1

SIDE, SPOKES, STEPS = 256, 402, 20
BLUR = 0.9  # in pixels, which leaves little detail beyond the spokes' ends
# Each has a brightness to add, a centre (x, y) and two radii, in halves of the side.
ELLIPSES = (
    (1.0, 0, 0, 0.72, 0.92),
    (-0.6, 0, 0, 0.66, 0.86),
    (-0.3, -0.22, 0, 0.12, 0.35),
    (-0.3, 0.22, 0, 0.1, 0.28),
    (0.25, 0, -0.5, 0.22, 0.16),
    (0.4, 0.1, 0.58, 0.05, 0.05),
)


def scan(ky: NDArray[Any], kx: NDArray[Any]) -> Any:
    """The head's Fourier transform, at frequencies in radians a pixel."""
    signal = np.zeros(kx.shape, complex)
    for brightness, *lengths in ELLIPSES:
        x, y, width, height = np.multiply(lengths, SIDE / 2)
        r = np.maximum(np.hypot(kx * width, ky * height), 1e-9)
        signal += (
            brightness * width * height * 2 * np.pi * j1(r) / r / np.exp(1j * (kx * x + ky * y))
        )
    return signal * np.exp(-(BLUR**2) * (kx**2 + ky**2) / 2)


def reconstruct(plan: dlfft.nufft.Plan, samples: NDArray[Any], weights: NDArray[Any]) -> Any:
    def normal(image: NDArray[Any]) -> Any:
        return plan.execute_adjoint(weights * plan.execute(image.reshape(plan.n_modes)))

    operator = LinearOperator((SIDE**2, SIDE**2), normal, dtype=plan.dtype)
    gridded = plan.execute_adjoint(weights * samples)
    return cg(operator, gridded.ravel(), maxiter=STEPS)[0].reshape(plan.n_modes)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as radial.png")
picture = parser.parse_args().picture

angles = np.arange(SPOKES) * np.pi * (np.sqrt(5) - 1) / 2  # golden, so any first few are spread out
radii = np.linspace(-np.pi, np.pi, 2 * SIDE, endpoint=False)
ky, kx = np.outer(np.sin(angles), radii).ravel(), np.outer(np.cos(angles), radii).ravel()
samples = scan(ky, kx).astype(np.complex64)

plan = dlfft.nufft.Plan(2, (SIDE, SIDE), eps=1e-4, dtype="complex64")
plan.setpts(ky, kx)
# Spokes crowd at the middle. Weighting each sample by its share of the area saves most steps.
areas = np.maximum(np.hypot(ky, kx), np.pi / SIDE / 4).astype(np.float32)
found = reconstruct(plan, samples, areas)

frequencies = 2 * np.pi * np.fft.fftfreq(SIDE)
head = np.fft.fftshift(np.fft.ifft2(scan(*np.meshgrid(frequencies, frequencies, indexing="ij"))))
error = np.linalg.norm(found - head) / np.linalg.norm(head)
print(f"relative error: {error:.1e}")

figure, axes = plt.subplots(1, 4, figsize=(13, 3.6), layout="constrained")
shown = 21
axes[0].plot(*(k.reshape(SPOKES, -1)[:shown].T for k in (kx, ky)), color="gray", linewidth=0.7)
axes[0].set(title=f"the first {shown} of {SPOKES} spokes", aspect=1, xticks=[], yticks=[])
views = {"the head": head, "the adjoint alone": plan.execute_adjoint(samples)}
views[f"after {STEPS} steps"] = found
for panel, (title, image) in zip(axes[1:], views.items(), strict=True):
    panel.imshow(abs(image), cmap="gray")
    panel.set(title=title, xticks=[], yticks=[])
figure.savefig(picture)

if not error < 1e-3:
    raise SystemExit("the slice was not recovered")
