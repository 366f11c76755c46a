"""Reconstruct an MRI slice from eight coils that each measured a third of k-space, by SENSE.

Conjugate gradients solve the least-squares problem. Its normal operator, from an image to every
coil's k-space and back, is one chain.
"""

import argparse
from typing import Any

import dlfft
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

SIDE, COILS, ACCELERATION = 192, 8, 3
# Each has a brightness to add, a centre (x, y) and two radii.
ELLIPSES = (
    (1.0, 0, 0, 0.72, 0.92),
    (-0.6, 0, 0, 0.66, 0.86),
    (-0.3, -0.22, 0, 0.12, 0.35),
    (-0.3, 0.22, 0, 0.1, 0.28),
    (0.25, 0, -0.5, 0.22, 0.16),
    (0.4, 0.1, 0.58, 0.05, 0.05),
)


def combine_coils(chain: dlfft.Chain) -> dlfft.Chain:
    return chain.ifft(norm="ortho", centered=True).multiply("maps", conjugate=True).sum(0)


def unfold(aliased: NDArray[Any], maps: NDArray[Any], mask: NDArray[Any]) -> Any:
    to_kspace = dlfft.Chain(axes=(-2, -1)).multiply("maps").fft(norm="ortho", centered=True)
    normal = combine_coils(to_kspace.multiply("mask"))

    def apply(image: NDArray[Any]) -> Any:
        return normal(image.reshape(aliased.shape), maps=maps, mask=mask)

    operator = LinearOperator((aliased.size, aliased.size), apply, dtype=aliased.dtype)
    return cg(operator, aliased.ravel(), maxiter=100)[0].reshape(aliased.shape)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as mri.png")
picture = parser.parse_args().picture

y, x = np.mgrid[:SIDE, :SIDE] * 2 / SIDE - 1
head = np.sum([v * (np.hypot((x - a) / w, (y - b) / h) < 1) for v, a, b, w, h in ELLIPSES], 0)
# A coil is a wire beside the head, whose field circles it and weakens with distance.
wires = 1.5 * np.exp(2j * np.pi * np.arange(COILS) / COILS)
maps = (1 / (x + 1j * y - wires[:, None, None])).astype(np.complex64)
maps /= np.linalg.norm(maps, axis=0)
mask = (np.arange(SIDE)[:, None] % ACCELERATION == 0).astype(np.float32)
spectra = np.fft.fft2(np.fft.ifftshift(maps * head, (1, 2)), norm="ortho")
kspace = (np.fft.fftshift(spectra, (1, 2)) * mask).astype(np.complex64)

aliased = combine_coils(dlfft.Chain(axes=(-2, -1)))(kspace, maps=maps)
found = unfold(aliased, maps, mask)

error = np.linalg.norm(found - head) / np.linalg.norm(head)
print(f"relative error: {error:.1e}")

views = {"the head": head, "as one coil sees it": maps[0] * head}
views |= {"all coils, missing rows left at zero": aliased, "SENSE": found}
figure, axes = plt.subplots(1, 4, figsize=(13, 3.6), layout="constrained")
for panel, (title, image) in zip(axes, views.items(), strict=True):
    panel.imshow(abs(image), cmap="gray")
    panel.set(title=title, xticks=[], yticks=[])
figure.savefig(picture)

if not error < 1e-3:
    raise SystemExit("the slice was not recovered")
