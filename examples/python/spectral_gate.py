"""Remove the hiss from a tune by a spectral gate, which learns the noise from a quiet moment.

One chain cuts the sound into frames, turns down each bin that is not well above the noise, and
adds the frames up again. No spectrogram is ever in memory, so the sound could last for hours.
"""

import argparse

import dlfft
import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import get_window

RATE, SECONDS, QUIET_SECONDS = 16_000, 4, 0.75
LENGTH, HOP = 1024, 256
MARGIN = 4  # a bin needs this many times the noise's power for any of it to pass

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as gate.png")
picture = parser.parse_args().picture

time = np.arange(RATE * SECONDS) / RATE
tune = np.zeros_like(time)
for i, pitch in enumerate([392, 494, 587, 784, 659, 523]):  # plucked notes, with four partials
    age = np.maximum(time - QUIET_SECONDS - 0.4 * i, 0)
    partials = sum(np.sin(2 * np.pi * k * pitch * age) / k for k in range(1, 5))
    tune += partials * np.exp(-5 * age) * (1 - np.exp(-100 * age))
noisy = (tune + np.random.default_rng(1).normal(0, 0.15, time.size)).astype(np.float32)

window = get_window("hann", LENGTH)
window /= np.sqrt(np.sum(window**2) / HOP)  # the squares of overlapping windows then add up to 1
spectra = dlfft.Chain(axes=-1).frames(LENGTH, HOP).multiply("window").rfft()
noise = spectra.abs2()(noisy[: int(QUIET_SECONDS * RATE)], window=window).mean(axis=0)

gated = spectra.map("x * maximum(1 - floor / abs2(x), 0)")
gate = gated.irfft(LENGTH).multiply("window").overlap_add(HOP).resize(time.size)
cleaned = gate(noisy, window=window, floor=MARGIN * noise)

before, after = (10 * np.log10(np.sum(tune**2) / np.sum((x - tune) ** 2)) for x in (noisy, cleaned))
print(f"signal to noise: {before:.1f} dB before, and {after:.1f} dB after")

figure, panels = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for panel, sound, title in zip(panels, (noisy, cleaned), ("noisy", "gated"), strict=True):
    decibels = 20 * np.log10(abs(dlfft.stft(sound, LENGTH, HOP)) / (LENGTH / 4) + 1e-9)
    extent = (0, SECONDS, 0, RATE / 2)
    shown = panel.imshow(decibels, "magma", vmin=-60, vmax=0, origin="lower", extent=extent)
    panel.set(title=title, xlabel="seconds", ylim=(0, 4000), aspect="auto")
panels[0].set(ylabel="hertz")
figure.colorbar(shown, label="decibels")
figure.savefig(picture)

if not after > before + 10:
    raise SystemExit("the gate has left too much noise")
