"""Graphs of points, built and consumed."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from case import RANDOM, Arrays, Case, Contenders, add_by_row, floats, in_rows, multiply
from scipy.spatial import cKDTree

import argot
from argot.graph import aggregate, knn, prepare, radius

# Coordinates are multiples of its inverse, so float32 and float64 agree on who is within a radius.
_GRID = 2048
_CHUNK = 256


def ball(points: int) -> Arrays:
    """Distinct points in a cube, and the radius that gives about 32 neighbours."""
    reach = (32 * 3 / (4 * math.pi * points)) ** (1 / 3)
    places = np.unravel_index(RANDOM.choice(_GRID**3, points, replace=False), (_GRID,) * 3)
    between = math.sqrt(int((reach * _GRID) ** 2) + 0.5) / _GRID
    return {"p": (np.column_stack(places) / _GRID).astype(np.float32), "r": np.array(between)}


def _pairs(d: Arrays) -> Any:
    tree = cKDTree(np.asarray(d["p"]), balanced_tree=False)
    return tree.query_pairs(float(d["r"]), output_type="ndarray").T


def within(d: Arrays) -> Arrays:
    low, high = _pairs(d)
    rows = in_rows(np.concatenate((low, high)), np.concatenate((high, low)), len(d["p"]))
    # Fused C++ visits the points cell by cell, as Argot does.
    return rows | {"order": np.lexsort((d["p"] // d["r"]).T).astype(np.int32)}


class Radius(Case):
    """It is consumed by summing neighbours' values, weighted by a Gaussian of their distance."""

    group = "Radius, 32,768 points"

    def __init__(self, name: str) -> None:
        self.name = name

    def make(self) -> Arrays:
        d = ball(32_768)
        return d | within(d) | {"x": floats(32_768)}

    def _messages(self, d: Arrays, starts: Any, stops: Any) -> Any:
        squares = ((d["p"][starts] - d["p"][stops]) ** 2).sum(1)
        return (squares / -(float(d["r"]) ** 2)).exp() * d["x"][starts]

    def eager(self, d: Arrays) -> Any:
        if self.name == "build":
            return [len(d["starts"])]
        return add_by_row(d, self._messages(d, d["starts"], d["stops"]))

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        def options(g: argot.graph.Graph) -> Any:
            sharpness = float(d["r"]) ** -2
            return {
                "src": {"x": d["x"]},
                "edge": {"d": g.displacements},
                "params": {"sharpness": sharpness},
            }

        def build() -> argot.graph.Graph:
            return radius(d["p"], float(d["r"]))

        if self.name == "build":
            return lambda: [build().materialize().edges]
        if self.name == "build with consume":
            return lambda: aggregate(g := build(), k.gaussian, **options(g))
        g = build().materialize() if self.name == "reuse" else build()
        return prepare(g, k.gaussian, **options(g))

    def pytorch(self, d: Arrays) -> Contenders:
        def by_distances() -> Any:
            # Exact, unlike a matrix product's.
            blocks = (
                torch.cdist(part, d["p"], compute_mode="donot_use_mm_for_euclid_dist")
                for part in d["p"].split(_CHUNK)
            )
            found = [
                (block <= d["r"]).nonzero() + torch.tensor([i * _CHUNK, 0])
                for i, block in enumerate(blocks)
            ]
            stops, starts = torch.cat(found).T
            others = stops != starts
            return self.eager(d | {"starts": starts[others], "stops": stops[others]})

        if self.name.startswith("build"):
            return {"cdist": by_distances}
        # It is given the edges, and their weights too.
        weights = self._messages(d | {"x": torch.ones_like(d["x"])}, d["starts"], d["stops"])
        return {"torch.sparse, weights given": lambda: multiply(d, weights, d["x"])}

    def scipy(self, d: Arrays) -> Contenders:
        p, x = d["p"].numpy(), d["x"].numpy()

        def by_tree() -> Any:
            low, high = _pairs(d)
            if self.name == "build":
                return [2 * len(low)]
            offsets = p.take(low, axis=0) - p.take(high, axis=0)
            weights = np.exp(np.einsum("ij,ij->i", offsets, offsets) / -(float(d["r"]) ** 2))
            return np.bincount(low, weights * x[high], len(x)) + np.bincount(
                high, weights * x[low], len(x)
            )

        return {"SciPy k-d tree": by_tree} if self.name.startswith("build") else {}


class Nearest(Case):
    """It is consumed by summing its neighbours' values."""

    group = "kNN, build with consume"
    tolerance = 2e-2  # In float32, a few points' last two candidates change places.

    def __init__(self, points: int, axes: int, k: int) -> None:
        self.name, self._shape, self._k = f"{points:,} points, {axes}-D, k = {k}", (points, axes), k

    def make(self) -> Arrays:
        p, rows = floats(*self._shape), self._shape[0]
        starts = cKDTree(p).query(p, self._k + 1)[1][:, 1:].reshape(-1)
        return in_rows(starts, np.repeat(np.arange(rows), self._k), rows) | {
            "p": p,
            "x": floats(rows),
        }

    def eager(self, d: Arrays) -> Any:
        blocks = (torch.cdist(part, d["p"]) for part in d["p"].split(_CHUNK))
        nearest = torch.cat([block.topk(self._k + 1, largest=False).indices for block in blocks])
        return d["x"][nearest].sum(1) - d["x"]

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return lambda: aggregate(knn(d["p"], self._k), k.copy, src={"x": d["x"]})

    def pytorch(self, d: Arrays) -> Contenders:
        return {"cdist and topk": lambda: self.eager(d)}

    def scipy(self, d: Arrays) -> Contenders:
        p, x = d["p"].numpy(), d["x"].numpy()

        def by_tree() -> Any:
            tree = cKDTree(p, balanced_tree=False)
            return x[tree.query(p, self._k + 1, workers=torch.get_num_threads())[1]].sum(1) - x

        return {"SciPy k-d tree": by_tree}


CASES: list[Case] = [
    *map(Radius, ("build", "consume", "reuse", "build with consume")),
    *(Nearest(*sizes) for sizes in ((8192, 3, 32), (4096, 5, 13), (4096, 5, 16))),
]
