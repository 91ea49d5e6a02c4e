"""Aggregations that a sparse matrix can do."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import torch
from case import (
    FLOOR,
    RANDOM,
    ROWS,
    Arrays,
    Case,
    Contenders,
    add_by_row,
    features,
    floats,
    gather_floor,
    graph_of,
    per_edge,
    rows_of,
)

import argot
from argot.graph import iterate, prepare

DEGREES: dict[str, Callable[[int], Any]] = {
    "regular": lambda rows: np.full(rows, 16),
    "irregular": lambda rows: RANDOM.integers(0, 33, rows),
    "power law": lambda rows: RANDOM.choice([8, 64, 256], rows, p=[0.9, 0.09, 0.01]),
    "log-normal": lambda rows: RANDOM.lognormal(math.log(16) - 0.5, 1, rows).round().astype(int),
    "exponential": lambda rows: RANDOM.exponential(16, rows).round().astype(int),
}
STEPS = 20


class _Product(Case):
    """The peers get a matrix that is made beforehand."""

    is_timed_cold = True

    def matrix(self, d: Arrays) -> Any:
        rows = len(d["indptr"]) - 1
        parts = (d["w"].numpy(), d["indices"].numpy(), d["indptr"].numpy())
        matrix = scipy.sparse.csr_array(parts, (rows, rows), copy=True)
        matrix.sum_duplicates()
        return matrix

    def apply(self, multiply: Callable[[Any], Any], x: Any) -> Any:
        return multiply(x)

    def reference(self, d: Arrays) -> Any:
        matrix = self.matrix(d | {"w": d["w"].double()})
        return self.apply(matrix.dot, d["x"].double().numpy())

    def pytorch(self, d: Arrays) -> Contenders:
        matrix, contenders = self.matrix(d), Contenders()
        for bits, dtype in ((32, torch.int32), (64, torch.int64)):
            indices = (torch.tensor(part, dtype=dtype) for part in (matrix.indptr, matrix.indices))
            own = torch.sparse_csr_tensor(*indices, torch.tensor(matrix.data), matrix.shape)
            multiply = functools.partial(torch.mv if d["x"].ndim == 1 else torch.sparse.mm, own)
            contenders[f"torch.sparse, i{bits}"] = functools.partial(self.apply, multiply, d["x"])
        return contenders

    def scipy(self, d: Arrays) -> Contenders:
        return {"SciPy": functools.partial(self.apply, self.matrix(d).dot, d["x"].numpy())}


class WeightedSum(_Product):
    def __init__(self, degrees: str, is_local: bool, count: int, rows: int = ROWS) -> None:
        self.group = f"Weighted sum, F = {count}"
        self.name = f"{degrees}, {'local' if is_local else 'random'}" + f", {rows:,} rows" * (
            rows != ROWS
        )
        self._degrees, self._is_local, self._count, self._rows = degrees, is_local, count, rows

    def make(self) -> Arrays:
        d = rows_of(DEGREES[self._degrees](self._rows), self._is_local)
        return {
            "indptr": d["indptr"],
            "indices": d["indices"],
            "w": floats(len(d["indices"])),
            "x": features(self._rows, self._count),
        }

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return prepare(graph_of(d), k.weighted, src={"x": d["x"]}, edge={"w": d["w"]})


class Diffusion(_Product):
    group = "Diffusion"

    def __init__(self, degree: int, count: int) -> None:
        self.name, self._degree, self._count = f"degree {degree}, F = {count}", degree, count

    def make(self) -> Arrays:
        d = rows_of(np.full(ROWS, self._degree))
        return d | {"w": floats(len(d["indices"]), low=0), "x": features(ROWS, self._count)}

    def matrix(self, d: Arrays) -> Any:
        adjacency = super().matrix(d)
        return (adjacency - scipy.sparse.diags_array(adjacency.sum(1))).tocsr()

    def eager(self, d: Arrays) -> Any:
        x = d["x"]
        return add_by_row(
            d,
            per_edge(d["w"], x) * (x.index_select(0, d["starts"]) - x.index_select(0, d["stops"])),
        )

    def pytorch(self, d: Arrays) -> Contenders:
        return super().pytorch(d) | {"index_add": lambda: self.eager(d)}

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return prepare(
            graph_of(d), k.diffuse, src={"uj": d["x"]}, dst={"ui": d["x"]}, edge={"w": d["w"]}
        )


class PageRank(_Product):
    group = "PageRank"

    def __init__(self, rows: int, degree: int) -> None:
        self.name, self._rows, self._degree = f"{rows:,} rows, degree {degree}", rows, degree

    def make(self) -> Arrays:
        d = rows_of(np.full(self._rows, self._degree))
        shares = (1 / np.bincount(d["indices"])[d["indices"]]).astype(np.float32)
        start = floats(self._rows, low=0, high=2 / self._rows)
        return {"indptr": d["indptr"], "indices": d["indices"], "w": shares, "x": start}

    def apply(self, multiply: Callable[[Any], Any], x: Any) -> Any:
        for _ in range(STEPS):
            x = multiply(x)
            x *= 0.85
            x += 0.15 / self._rows
        return x

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        g, x, base = graph_of(d), d["x"], {"base": 0.15 / self._rows}
        return lambda: iterate(
            g,
            k.weighted,
            x,
            steps=STEPS,
            src={"x": x},
            edge={"w": d["w"]},
            params=base,
            node=k.damp,
        )[0]

    def native(self, d: Arrays) -> Contenders:
        once = gather_floor(d)
        return {FLOOR: lambda: [once() for _ in range(STEPS)]}


CASES: list[Case] = [
    WeightedSum("regular", False, 1, 16_384),
    *(
        WeightedSum(name, is_local, count)
        for count in (1, 16, 64)
        for name in DEGREES
        for is_local in (True, False)
    ),
    *(Diffusion(degree, count) for degree, count in ((2, 1), (8, 1), (16, 1), (64, 1), (16, 16))),
    *(PageRank(rows, degree) for rows in (65_536, 262_144) for degree in (4, 16, 32)),
]
