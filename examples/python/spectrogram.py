"""Draw the spectrogram of a siren and a faint rising whistle, recorded in 16 bits.

One chain cuts the samples into frames, converts each to floats, windows it, transforms it and
takes its power, so the only new array is the result.
"""

import argparse

import dlfft
import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import get_window

RATE, SECONDS = 16_000, 4
LENGTH, HOP = 512, 128
FULL_SCALE = 2**15

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as spectrogram.png")
picture = parser.parse_args().picture

time = np.arange(RATE * SECONDS) / RATE
siren, whistle = 1500 + 600 * np.sin(np.pi * time), 3000 + 1000 * time  # pitches, in hertz
tones = np.sin(2 * np.pi * np.cumsum([siren, whistle], axis=1) / RATE)
sound = 0.5 * tones[0] + 0.01 * tones[1] + np.random.default_rng(1).normal(0, 0.001, time.size)
samples = np.round(sound * FULL_SCALE).astype(np.int16)

window = get_window("hann", LENGTH).astype(np.float32)
window *= 2 / (window.sum() * FULL_SCALE)  # a sine at full scale then has a power of 1
spectrogram = dlfft.Chain(axes=-1).frames(LENGTH, HOP).multiply("window").rfft().abs2()
power = spectrogram(samples, window=window)

frames = np.lib.stride_tricks.sliding_window_view(samples, LENGTH)[::HOP]
middles = np.arange(len(frames)) * HOP + LENGTH // 2
hertz = dlfft.rfftfreq(LENGTH, 1 / RATE)
pitch_error = abs(hertz[power.argmax(axis=1)] - siren[middles]).max()
expected = abs(np.fft.rfft(frames * window.astype(np.float64))) ** 2
power_error = abs(power - expected).max() / expected.max()
print(f"the peak is within {pitch_error:.0f} Hz of the siren, in bins of {hertz[1]:.0f} Hz")
print(f"largest difference from NumPy, relative to the peak: {power_error:.1e}")

figure, panel = plt.subplots(figsize=(9, 4.5), layout="constrained")
shown = panel.pcolormesh(time[middles], hertz, 10 * np.log10(power.T), vmin=-90, cmap="magma")
panel.set(xlabel="seconds", ylabel="hertz")
figure.colorbar(shown, label="decibels from full scale")
figure.savefig(picture)

if not (pitch_error < hertz[1] and power_error < 1e-5):
    raise SystemExit("the spectrogram is wrong")
