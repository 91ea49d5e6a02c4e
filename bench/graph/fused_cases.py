"""Aggregations that are measured against fused C++, and against PyTorch's arrays for the edges."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from case import (
    FLOOR,
    RANDOM,
    ROWS,
    TWIN,
    Arrays,
    Case,
    Contenders,
    add_by_row,
    features,
    floats,
    gather_floor,
    graph_of,
    multiply,
    per_edge,
    rows_of,
    step,
    tracked,
    twin,
)
from spatial_cases import ball, within

import argot
from argot.graph import prepare, softmax


def _softmax_mean(d: Arrays, scores: Any) -> Any:
    highest = scores.new_full((ROWS,), -math.inf).scatter_reduce(
        0, d["stops"], scores.detach(), "amax"
    )
    weights = (scores - highest.index_select(0, d["stops"])).exp()
    weights = weights / add_by_row(d, weights).index_select(0, d["stops"])
    return add_by_row(d, per_edge(weights, d["x"]) * d["x"].index_select(0, d["starts"]))


def _like(d: Arrays, *names: str) -> list[Any]:
    return [torch.empty_like(d[name]) for name in names]


class _Fused(Case):
    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        raise NotImplementedError

    def floor(self, d: Arrays) -> Callable[[], Any]:
        return gather_floor(d)

    def native(self, d: Arrays) -> Contenders:
        return {TWIN: self.handwritten(d), FLOOR: self.floor(d)}


class _Differentiated(_Fused):
    """With `varied`, a step: the forward pass, and then the gradients of those arrays."""

    varied: tuple[str, ...] = ()

    def formula(self, d: Arrays) -> Any:
        raise NotImplementedError

    def plan(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        raise NotImplementedError

    def eager(self, d: Arrays) -> Any:
        d, inputs = tracked(d, *self.varied)
        return step(lambda: self.formula(d), inputs, d["seed"]) if inputs else self.formula(d)

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        d, inputs = tracked(d, *self.varied)
        plan = self.plan(d, k)
        return (lambda: step(plan, inputs, d["seed"])) if inputs else plan


class OnlineSoftmax(_Fused):
    group = "Fused reducers"

    def __init__(self, count: int) -> None:
        self.name, self._count = f"online softmax, F = {count}", count

    def make(self) -> Arrays:
        return rows_of(np.full(ROWS, 32)) | {
            "w": floats(32 * ROWS, low=995, high=1005),
            "x": features(ROWS, self._count),
        }

    def eager(self, d: Arrays) -> Any:
        return _softmax_mean(d, d["w"])

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return prepare(
            graph_of(d), k.copy, reduce=softmax(k.given), src={"x": d["x"]}, edge={"s": d["w"]}
        )

    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        results = _like(d, "x")
        return twin(f"softmax_{self._count}", d, d["w"], d["x"], *results, results=results)


class Siblings(_Fused):
    group = "Fused reducers"

    def __init__(self, count: int) -> None:
        self.name, self._count = f"sibling fusion, F = {count}", count

    def make(self) -> Arrays:
        weights = {name: floats(16 * ROWS) for name in "wv"}
        return (
            rows_of(np.full(ROWS, 16))
            | weights
            | {name: features(ROWS, self._count) for name in "xy"}
        )

    def eager(self, d: Arrays) -> Any:
        return [
            add_by_row(d, per_edge(d[w], d[x]) * d[x].index_select(0, d["starts"]))
            for w, x in ("wx", "vy")
        ]

    def pytorch(self, d: Arrays) -> Contenders:
        return super().pytorch(d) | {
            "torch.sparse": lambda: [multiply(d, d[w], d[x]) for w, x in ("wx", "vy")]
        }

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        src, edge = ({name: d[name] for name in names} for names in ("xy", "wv"))
        return prepare(graph_of(d), [k.weighted, k.other], src=src, edge=edge)

    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        results = _like(d, "x", "y")
        return twin(
            f"siblings_{self._count}", d, *(d[name] for name in "wvxy"), *results, results=results
        )


class SumStep(_Differentiated):
    group, varied = "Forward and backward", ("x", "w")

    def __init__(self, count: int) -> None:
        self.name, self._count = f"weighted sum, F = {count}", count

    def make(self) -> Arrays:
        values = {name: features(ROWS, self._count) for name in ("x", "seed")}
        return rows_of(np.full(ROWS, 16)) | values | {"w": floats(16 * ROWS)}

    def formula(self, d: Arrays) -> Any:
        return add_by_row(d, per_edge(d["w"], d["x"]) * d["x"].index_select(0, d["starts"]))

    def plan(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return prepare(graph_of(d), k.weighted, src={"x": d["x"]}, edge={"w": d["w"]})

    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        results = _like(d, "x", "x", "w")
        return twin(
            f"sum_step_{self._count}", d, d["w"], d["x"], d["seed"], *results, results=results
        )


class ProductStep(_Differentiated):
    group, name, varied = "Forward and backward", "product with zeros", ("x", "w")

    def make(self) -> Arrays:
        w = floats(16 * ROWS, low=0.5, high=1.5) * (RANDOM.random(16 * ROWS) > 0.05)
        return rows_of(np.full(ROWS, 16)) | {
            "w": w,
            "x": floats(ROWS, low=0.5, high=1.5),
            "seed": floats(ROWS),
        }

    def formula(self, d: Arrays) -> Any:
        return (d["w"] * d["x"].index_select(0, d["starts"])).view(ROWS, -1).prod(1)

    def plan(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return prepare(
            graph_of(d), k.weighted, reduce="product", src={"x": d["x"]}, edge={"w": d["w"]}
        )

    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        results = _like(d, "x", "x", "w")
        return twin("product_step", d, d["w"], d["x"], d["seed"], *results, results=results)


def _stored(d: Arrays) -> argot.graph.Graph:
    return argot.graph.radius(d["p"], float(d["r"])).materialize()


class SpringStep(_Differentiated):
    group, name, varied = "Forward and backward", "radius geometry", ("p",)

    def make(self) -> Arrays:
        d = ball(32_768)
        return (
            d
            | within(d)
            | {
                "x": floats(32_768),
                "seed": floats(32_768),
                "rest": np.array([d["r"] / 2], np.float32),
            }
        )

    def formula(self, d: Arrays) -> Any:
        return add_by_row(
            d,
            (
                (d["p"].index_select(0, d["starts"]) - d["p"].index_select(0, d["stops"])).norm(
                    dim=1
                )
                - d["rest"]
            )
            ** 2,
        )

    def plan(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        g = _stored(d)
        return prepare(g, k.spring, edge={"d": g.displacements}, params={"rest": d["rest"].item()})

    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        results = _like(d, "x", "p")
        return twin("spring_step", d, d["p"], d["rest"], d["seed"], *results, results=results)


class EdgeMlp(_Differentiated):
    group = "Networks"
    tolerance = 1e-3  # In float32, a few units fall on the other side of the ReLU's corner.
    _WEIGHTS = ("w1", "b1", "w2")

    def __init__(self, trains: bool) -> None:
        self.name, self._points = (
            ("edge MLP, training step", ROWS) if trains else ("edge MLP", 2 * ROWS)
        )
        self.varied = ("x", *self._WEIGHTS) if trains else ()

    def make(self) -> Arrays:
        d = ball(self._points)
        weights = {"w1": floats(11, 16), "b1": floats(16), "w2": floats(8, 16)}
        return d | within(d) | weights | {name: floats(self._points, 8) for name in ("x", "seed")}

    def formula(self, d: Arrays) -> Any:
        inputs = torch.cat(
            (
                d["p"].index_select(0, d["starts"]) - d["p"].index_select(0, d["stops"]),
                d["x"].index_select(0, d["starts"]),
            ),
            1,
        )
        return add_by_row(d, torch.addmm(d["b1"], inputs, d["w1"]).relu_() @ d["w2"].T)

    def plan(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        g, weights = _stored(d), {name: d[name] for name in self._WEIGHTS}
        return prepare(g, k.mlp, src={"x": d["x"]}, edge={"d": g.displacements}, params=weights)

    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        inputs, results = [d[name] for name in ("p", "x", *self._WEIGHTS)], _like(d, "x")
        if not self.varied:
            return twin("mlp", d, *inputs, *results, results=results)
        results.append(torch.empty(sum(d[name].numel() for name in self.varied)))
        return twin("mlp_step", d, *inputs, d["seed"], *results, results=results)

    def floor(self, d: Arrays) -> Callable[[], Any]:
        # A step goes forward, and then back to the weights and to the inputs.
        multiply_adds = len(d["indices"]) * (11 * 16 + 16 * 8) * (3 if self.varied else 1)
        return twin("arithmetic_floor", None, multiply_adds, torch.zeros(4096), results=())


class Attention(_Differentiated):
    group = "Networks"

    def __init__(self, trains: bool) -> None:
        self.name = "graph attention, F = 16" + ", training step" * trains
        self.varied = ("x", "a", "b") if trains else ()

    def make(self) -> Arrays:
        values = {name: floats(ROWS, 16) for name in ("x", "seed")}
        return rows_of(np.full(ROWS, 16)) | values | {name: floats(ROWS) for name in "ab"}

    def formula(self, d: Arrays) -> Any:
        return _softmax_mean(
            d,
            torch.nn.functional.leaky_relu(
                d["a"].index_select(0, d["starts"]) + d["b"].index_select(0, d["stops"]), 0.2
            ),
        )

    def plan(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        src = {"x": d["x"], "a": d["a"]}
        return prepare(graph_of(d), k.copy, reduce=softmax(k.attend), src=src, dst={"b": d["b"]})

    def handwritten(self, d: Arrays) -> Callable[[], Any]:
        inputs, (y, db), norms = (
            [d[name] for name in "abx"],
            _like(d, "x", "b"),
            torch.empty(ROWS, 2),
        )
        if not self.varied:
            return twin("attention", d, *inputs, y, norms, results=[y])
        rest = [torch.empty(17 * ROWS), db]
        return twin("attention_step", d, *inputs, d["seed"], y, norms, *rest, results=[y, *rest])


CASES: list[Case] = [
    *(kind(count) for kind in (OnlineSoftmax, Siblings, SumStep) for count in (1, 16)),
    ProductStep(),
    SpringStep(),
    *(kind(trains) for kind in (EdgeMlp, Attention) for trains in (False, True)),
]
