"""Heat spreading over points on a ring, checked against NumPy, and drawn as diffusion.png."""

import os
from pathlib import Path

import matplotlib.figure
import numpy as np

import argot

POINTS, REACH, DT = 20_000, 0.03, 0.05

random = np.random.default_rng(2)
angle, distance = random.uniform(0, 2 * np.pi, POINTS), np.sqrt(random.uniform(0.2, 1, POINTS))
points = np.column_stack((distance * np.cos(angle), distance * np.sin(angle), 0 * angle)).astype(
    "f4"
)
start = (np.linalg.norm(points - [0.7, 0, 0], axis=1) < 0.2).astype(np.float32)

k = argot.load(Path(__file__).with_suffix(".slang"))
ring = argot.graph.radius(points, REACH).materialize()


def after(steps: int) -> np.ndarray:
    heat, _ = argot.graph.iterate(
        ring,
        k.flow,
        start,
        steps=steps,
        src={"uj": start},
        dst={"ui": start},
        edge={"d": ring.displacements},
        params={"reach": REACH, "dt": DT},
        node=k.advance,
    )
    return np.asarray(heat)


j, i = ring.edge_index()
weights, expected = 1 - np.linalg.norm(points[j] - points[i], axis=1) / REACH, start.astype(float)
for _ in range(20):
    expected += DT * np.bincount(i, weights * (expected[j] - expected[i]), POINTS)
np.testing.assert_allclose(after(20), expected, atol=1e-5)

figure = matplotlib.figure.Figure((10, 3.6), layout="constrained")
for axes, steps in zip(figure.subplots(1, 3), (1, 300, 3000), strict=True):
    heat = after(steps)
    np.testing.assert_allclose(heat.sum(), start.sum(), rtol=1e-3)  # None is made or lost.
    axes.scatter(*points.T[:2], c=heat, s=2, cmap="inferno", vmin=0)
    axes.set(title=f"step {steps}, at most {heat.max():.2f}", aspect="equal", xticks=[], yticks=[])
folder = os.environ.get("BUILD_WORKING_DIRECTORY") or os.environ.get("TEST_TMPDIR", ".")
figure.savefig(picture := Path(folder, "diffusion.png"))
print(f"{ring} agrees with NumPy and keeps its heat. The picture is {picture}.")
