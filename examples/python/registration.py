"""Find how far each of a stack of noisy pictures has drifted, to a hundredth of a pixel.

An inverse FFT of the cross spectrum gives the correlation at whole pixels. A zoom then samples
it 100 times as finely, but only around its peak, where padding would need 10,000 times the memory.
"""

import argparse

import dlfft
import matplotlib.pyplot as plt
import numpy as np

COUNT, SIDE = 12, 128
FINENESS, SAMPLES = 100, 151  # to a pixel, and across the zoom

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as registration.png")
picture = parser.parse_args().picture

rng = np.random.default_rng(1)
frequencies = np.array(np.meshgrid(*[dlfft.fftshift(dlfft.fftfreq(SIDE))] * 2, indexing="ij"))


def ramps(shifts: np.ndarray) -> np.ndarray:
    """For each shift, the factors of a centred spectrum that move its picture that far."""
    return np.asarray(np.exp(-2j * np.pi * np.tensordot(shifts, frequencies, 1)))


def peaks(planes: np.ndarray) -> np.ndarray:
    """The row and column of each plane's largest value, from its centre."""
    places = np.unravel_index(planes.reshape(COUNT, -1).argmax(axis=1), planes.shape[1:])
    return np.asarray(np.transpose(places) - planes.shape[-1] // 2)


planes = dlfft.Chain(axes=(-2, -1))
filtered = planes.fft(centered=True).multiply("factors").ifft(centered=True).real()
scene = filtered(rng.standard_normal((SIDE, SIDE)), factors=np.exp(-40 * (frequencies**2).sum(0)))
drifts = np.cumsum(rng.normal(0.4, 0.8, (COUNT, 2)), axis=0)
stack = filtered(scene, factors=ramps(drifts)) + rng.normal(
    0, scene.std() / 10, (COUNT, *scene.shape)
)

reference = planes.fft(centered=True)(scene)
cross = planes.fft(centered=True).multiply("reference", conjugate=True)
coarse = peaks(cross.ifft(centered=True).abs()(stack, reference=reference))

# With a negative step, a zoom is an inverse transform. The ramps bring each peak to its centre.
step = -1 / (FINENESS * SIDE)
around_peak = cross.multiply("ramps").zoom((SAMPLES, SAMPLES), -(SAMPLES // 2) * step, step).abs()
fine = around_peak(stack, reference=reference, ramps=ramps(-coarse))
found = coarse + peaks(fine) / FINENESS

error = abs(found - drifts).max()
print(f"largest error: {abs(coarse - drifts).max():.3f} pixels by the FFT, {error:.3f} by the zoom")

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
left.imshow(stack[-1], "gray")
left.set(title="the last picture")
reach = SAMPLES / 2 / FINENESS
row, column = coarse[-1]
middle.imshow(fine[-1], extent=(column - reach, column + reach, row + reach, row - reach))
middle.plot(*drifts[-1, ::-1], "r+")
middle.set(title="its correlation, zoomed, and its true drift", xlabel="pixels")
right.plot(*drifts.T[::-1], "r+-", linewidth=0.5, label="true")
right.plot(*coarse.T[::-1], "s", color="0.7", label="FFT")
right.plot(*found.T[::-1], "o", fillstyle="none", label="zoom")
right.set(title="drifts", xlabel="pixels")
right.invert_yaxis()
right.legend()
figure.savefig(picture)

if not error < 0.02:
    raise SystemExit("the drifts are wrong")
