"""Collide two solitons of the nonlinear Schrödinger equation, i·∂ψ/∂t + ½·∂²ψ/∂x² + |ψ|²·ψ = 0.

Each split step is one chain, in place: half a step of dispersion in Fourier space, a whole step
of the nonlinear phase, and the other half. Both parts only turn phases, so the norm is conserved.
"""

import argparse

import dlfft
import matplotlib.pyplot as plt
import numpy as np

POINTS, LENGTH = 1024, 60.0
TIME_STEP, STEPS, STEPS_IN_A_ROW = 0.002, 6000, 20
SPEED, START = 2.0, 12.0

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as solitons.png")
picture = parser.parse_args().picture

x = (np.arange(POINTS) - POINTS / 2) * LENGTH / POINTS
k = 2 * np.pi * np.fft.fftfreq(POINTS, LENGTH / POINTS)
psi = np.exp(1j * SPEED * x) / np.cosh(x + START) + np.exp(-1j * SPEED * x) / np.cosh(x - START)

dispersion = "x * exp(-0.25j * dt * k**2)"
half_step = dlfft.Chain(axes=-1).fft().map(dispersion).ifft()
split_step = half_step.map("x * exp(1j * dt * abs2(x))").fft().map(dispersion).ifft()
norm = dlfft.Chain(axes=-1).abs2().sum(-1)

densities, norms = [], []
for _ in range(STEPS // STEPS_IN_A_ROW):
    densities.append(abs(psi) ** 2)
    norms.append(float(norm(psi)))
    for _ in range(STEPS_IN_A_ROW):
        split_step(psi, out=psi, k=k, dt=TIME_STEP)

# Solitons pass through each other unchanged, so each still peaks at a density of 1.
drift = abs(np.array(norms) / norms[0] - 1)
peak = np.max(abs(psi) ** 2)
print(f"after {STEPS} steps the norm has changed by {drift.max():.1e}; the peak is {peak:.4f}")

duration = STEPS * TIME_STEP
figure, (field, conserved) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
extent = (-LENGTH / 2, LENGTH / 2, 0, duration)
shown = field.imshow(densities, extent=extent, origin="lower", aspect="auto", cmap="magma")
field.set(title="two solitons collide", xlabel="x", ylabel="t", xlim=(-20, 20))
figure.colorbar(shown, label="|ψ|²")
conserved.plot(np.linspace(0, duration, len(drift), endpoint=False), drift)
conserved.set(title="relative change of the norm", xlabel="t")
figure.savefig(picture)

if not (drift.max() < 1e-10 and abs(peak - 1) < 0.01):
    raise SystemExit("the norm or the solitons did not last")
