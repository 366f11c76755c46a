"""Find every copy of a template in an unevenly lit scene, by normalised correlation.

A place's score is the correlation coefficient of the template and the pixels under it, which
neither brightness nor contrast changes. Three correlations give it for all places at once.
"""

import argparse
from typing import Any

import dlfft
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, maximum_filter

SHAPE, SIDE = (360, 480), 31
CORNERS = [(40, 60), (90, 390), (170, 220), (270, 30), (300, 330)]
THRESHOLD = 0.7


def match(scene: NDArray[Any], template: NDArray[Any]) -> Any:
    """The score of each place where the template fits, indexed by its top left corner."""
    scene = scene - scene.mean()  # so that the spread below loses fewer digits
    pattern = template - template.mean()
    products = dlfft.fftconvolve(scene, pattern, "valid", correlate=True)
    local_sum = dlfft.Convolver(np.ones_like(template), scene.shape, "valid")
    spread = np.sqrt(local_sum(scene**2) - local_sum(scene) ** 2 / template.size)
    return products / (spread * np.linalg.norm(pattern))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", help="the file to draw, such as matches.png")
picture = parser.parse_args().picture

rng = np.random.default_rng(1)
y, x = np.mgrid[:SIDE, :SIDE] - SIDE // 2
template = (np.cos(np.hypot(y, x) * 0.8 - np.arctan2(y, x)) > 0).astype(np.float32)  # a spiral
scene = gaussian_filter(rng.normal(0.5, 2, SHAPE), 2)
for row, column in CORNERS:
    scene[row:, column:][:SIDE, :SIDE] = template
light = np.linspace(0.2, 1, SHAPE[1])
scene = (scene * light + rng.normal(0, 0.03, SHAPE)).astype(np.float32)

scores = match(scene, template)
found = np.argwhere((scores > THRESHOLD) & (scores == maximum_filter(scores, SIDE)))

under = np.lib.stride_tricks.sliding_window_view(scene, template.shape)
places = [*CORNERS, *map(tuple, rng.integers(scores.shape, size=(100, 2)))]
direct = [np.corrcoef(under[place].ravel(), template.ravel())[0, 1] for place in places]
error = abs(np.array([scores[place] for place in places]) - direct).max()
print(f"found {found.tolist()}; scores are within {error:.1e} of numpy.corrcoef's")

figure, axes = plt.subplots(1, 3, figsize=(13, 4.2), width_ratios=(1, 5, 5), layout="constrained")
axes[0].imshow(template, cmap="gray")
axes[1].imshow(scene, cmap="gray")
figure.colorbar(axes[2].imshow(scores, cmap="RdBu_r", vmin=-1, vmax=1))
axes[1].scatter(*(found + SIDE // 2).T[::-1], s=1200, facecolors="none", edgecolors="orange")
for panel, title in zip(axes, ("template", "scene and matches", "score"), strict=True):
    panel.set(title=title, xticks=[], yticks=[])
figure.savefig(picture)

if not (np.array_equal(found, CORNERS) and error < 1e-3):
    raise SystemExit("the matches or their scores are wrong")
