"""Attention, and the matrix product that calibrates it."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from case import FLOOR, RANDOM, Arrays, Case, Contenders, twin

import argot
from argot.graph import attention, causal, dense, dot, linear_attention, prepare, softmax

HEADS, LENGTH, WIDTH = 16, 4096, 64
_CAP, _SLOPE = 20.0, 0.01


def _normal(*shape: int) -> Any:
    return RANDOM.standard_normal(shape, "f4")


def _peak(multiply_adds: int) -> Contenders:
    return {FLOOR: twin("arithmetic_floor", None, multiply_adds, torch.zeros(4096), results=())}


class _Dense(Case):
    group = "Dense"


class Attention(_Dense):
    def __init__(self, kind: str) -> None:
        self.name, self._kind = f"attention, {kind}", kind
        if kind == "pruned":
            self.tolerance = 0.1

    def make(self) -> Arrays:
        key_heads = 4 if self._kind == "grouped" else HEADS
        d = {name: _normal(1, key_heads, LENGTH, WIDTH) for name in "kv"}
        d["q"] = _normal(1, HEADS, LENGTH, WIDTH)
        if self._kind == "pruned":
            # As in a trained model, every query gives much of its weight to the first keys.
            d["q"][..., 0], d["k"][..., :8, 0] = 6, 16
        return d

    def eager(self, d: Arrays) -> Any:
        if self._kind != "custom score":
            options = {"is_causal": self._kind == "causal", "enable_gqa": self._kind == "grouped"}
            return torch.nn.functional.scaled_dot_product_attention(
                d["q"], d["k"], d["v"], **options
            )
        steps = torch.arange(LENGTH)
        bias = (steps[:, None] - steps).abs().to(d["q"].dtype) * -_SLOPE
        heads = (
            (q @ k.T).clamp_(-_CAP, _CAP).add_(bias).softmax(1) @ v
            for q, k, v in zip(d["q"][0] * WIDTH**-0.5, d["k"][0], d["v"][0], strict=True)
        )
        return torch.stack(list(heads))

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        graph = causal(LENGTH) if self._kind == "causal" else dense(LENGTH, LENGTH)
        options: dict[str, Any] = {"score": k.given}
        if self._kind == "custom score":
            options = {"score": k.capped, "params": {"cap": _CAP, "slope": _SLOPE}}
        elif self._kind == "pruned":
            options["threshold"] = math.log(64)
        return lambda: attention(graph, d["q"], d["k"], d["v"], **options)

    def pytorch(self, d: Arrays) -> Contenders:
        return {"eager PyTorch" if self._kind == "custom score" else "SDPA": lambda: self.eager(d)}

    def native(self, d: Arrays) -> Contenders:
        return _peak(HEADS * LENGTH**2 * WIDTH * (1 if self._kind in ("causal", "pruned") else 2))


class Aggregated(Attention):
    """The same by `aggregate`, whose arrays have their nodes first."""

    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        self.name += ", by aggregate"

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        q, keys, v = (d[name].movedim(2, 0).contiguous() for name in "qkv")
        plan = prepare(
            causal(LENGTH) if self._kind == "causal" else dense(LENGTH, LENGTH),
            k.whole,
            reduce=softmax(k.scaled),
            src={"k": keys, "v": v},
            dst={"q": q},
            edge={"s": dot(dst="q", src="k")},
            params={"scale": WIDTH**-0.5},
        )
        return lambda: plan().movedim(0, 2)


class LinearAttention(_Dense):
    name = "linear attention"

    def make(self) -> Arrays:
        return {name: _normal(64, 512, 16) for name in "qkv"}

    def eager(self, d: Arrays, chunk: int = 32) -> Any:
        q, k, v = (d[name].view(64, -1, chunk, 16) for name in "qkv")
        states = k.mT @ v
        return (q @ k.mT).tril_() @ v + q @ (states.cumsum(1) - states)

    def pytorch(self, d: Arrays) -> Contenders:
        return {f"chunks of {n}": functools.partial(self.eager, d, n) for n in (16, 32, 64)}

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return lambda: linear_attention(d["q"], d["k"], d["v"])

    def native(self, d: Arrays) -> Contenders:
        return _peak(2 * d["q"].numel() * 16)


class Product(_Dense):
    name = "2048³ product, a library call"

    def make(self) -> Arrays:
        return {name: _normal(2048, 2048) for name in "ab"}

    def eager(self, d: Arrays) -> Any:
        return torch.mm(d["a"], d["b"])

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        return lambda: argot.matmul(d["a"], d["b"])

    def native(self, d: Arrays) -> Contenders:
        return _peak(2048**3)


CASES: list[Case] = [
    *map(Attention, ("full", "causal", "grouped", "custom score", "pruned")),
    *map(Aggregated, ("full", "causal", "grouped")),
    LinearAttention(),
    Product(),
]
