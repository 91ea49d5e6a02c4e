"""A saved graph of degree 16 whose sources are near their destinations, with its arrays."""

from pathlib import Path
from typing import Any

import numpy as np

import argot

DEGREE, FEATURES, REACH = 16, 32, 1024
_ROWS_AT_ONCE = 1 << 18


def weighted() -> argot.Function:
    return argot.compile(
        "float weighted(float x, float w) { return w * x; }", unchecked=True
    ).weighted


def write(folder: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    sources = np.empty((rows, DEGREE), np.int32)
    x, w = (
        np.lib.format.open_memmap(folder / name, "w+", np.float32, shape)
        for name, shape in (("x.npy", (rows, FEATURES)), ("w.npy", (rows * DEGREE,)))
    )
    for first in range(0, rows, _ROWS_AT_ONCE):
        own = np.arange(first, min(first + _ROWS_AT_ONCE, rows), dtype=np.int32)
        steps = random.integers(-REACH, REACH, (len(own), DEGREE), np.int16)
        sources[first : own[-1] + 1] = np.clip(own[:, None] + steps, 0, rows - 1)
        for array, each in ((x, 1), (w, DEGREE)):
            random.random(dtype=np.float32, out=array[first * each : (int(own[-1]) + 1) * each])
    argot.graph.csr(np.arange(rows + 1) * DEGREE, sources.reshape(-1)).save(folder / "graph")
    x.flush()
    w.flush()


def check(folder: Path, y: Any, first: int = 0) -> None:
    """Compares the rows from `first` on, at both ends and 20,000 random places, with float64."""
    x, w, sources = (
        np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("x", "w", "graph/sources")
    )
    places = np.sort([0, len(y) - 1, *np.random.default_rng(1).integers(0, len(y), 20_000)])
    weights, others = (array.reshape(-1, DEGREE)[first + places] for array in (w, sources))
    np.testing.assert_allclose(
        y[places], np.einsum("re,ref->rf", weights.astype(float), x[others]), rtol=1e-5
    )
