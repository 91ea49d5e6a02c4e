"""What every case has: its data, its right answer, and a function for each contender."""

import ctypes
import os
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch

import argot

Arrays: TypeAlias = dict[str, Any]
# By name. Each gives a result or several, whose values are compared in order.
Contenders: TypeAlias = dict[str, Callable[[], Any]]

RANDOM = np.random.default_rng(2026)
ROWS = 131_072
ARGOT, CHECKED, TWIN, FLOOR = "Argot", "Argot, checked", "C++", "floor"
COLD = ", cold"  # After a contender's name.
# A process for each, so that no two pools of threads meet.
ROLES = ("ours", "pytorch", "scipy", "native")


class Case:
    """The data is NumPy's where it is made, and tensors in the contenders' processes."""

    group: str
    name: str
    tolerance = 1e-5  # Of the error's norm, over that of the result.
    is_timed_cold = False  # As well as hot.

    def make(self) -> Arrays:
        raise NotImplementedError

    def eager(self, d: Arrays) -> Any:
        """In plain PyTorch. With float64 data it is the reference."""
        raise NotImplementedError

    def fused(self, d: Arrays, k: argot.Module) -> Callable[[], Any]:
        raise NotImplementedError

    def reference(self, d: Arrays) -> Any:
        return self.eager({n: t.double() if t.is_floating_point() else t for n, t in d.items()})

    def ours(self, d: Arrays) -> Contenders:
        return {ARGOT: self.fused(d, messages(True)), CHECKED: self.fused(d, messages(False))}

    def pytorch(self, d: Arrays) -> Contenders:
        return {"eager PyTorch": lambda: self.eager(d)}

    def scipy(self, d: Arrays) -> Contenders:
        return {}

    def native(self, d: Arrays) -> Contenders:
        return {FLOOR: gather_floor(d)}


def messages(unchecked: bool, target: str | None = None) -> argot.Module:
    path = Path(__file__).with_name("messages.slang")
    return argot.load(path, unchecked=unchecked, target=target)


def flatten(result: Any) -> Any:
    parts = result if isinstance(result, tuple | list) else [result]
    return np.concatenate([np.asarray(part, np.float64).reshape(-1) for part in parts])


def error_of(result: Any, expected: Any) -> float:
    return float(np.linalg.norm(flatten(result) - expected) / np.linalg.norm(expected))


def floats(*shape: int, low: float = -1, high: float = 1) -> Any:
    return RANDOM.random(shape, np.float32) * np.float32(high - low) + np.float32(low)


def features(rows: int, count: int) -> Any:
    return floats(rows) if count == 1 else floats(rows, count)


def rows_of(degrees: Any, is_local: bool = False) -> Arrays:
    rows = len(degrees)
    stops = np.repeat(np.arange(rows), degrees)
    starts = RANDOM.integers(0, rows, len(stops))
    if is_local:
        starts = (stops + RANDOM.integers(-256, 257, len(stops))) % rows
    return in_rows(starts, stops, rows)


def in_rows(starts: Any, stops: Any, rows: int) -> Arrays:
    """A row's sources are in order, as sparse libraries like them."""
    stops, starts = np.divmod(np.sort(stops * rows + starts), rows)
    indptr = np.searchsorted(stops, np.arange(rows + 1)).astype(np.int32)
    return {"indptr": indptr, "indices": starts.astype(np.int32), "starts": starts, "stops": stops}


def graph_of(d: Arrays) -> argot.graph.Graph:
    return argot.graph.csr(d["indptr"], d["indices"])


def multiply(d: Arrays, values: Any, x: Any) -> Any:
    """By torch.sparse. Its own checks would refuse the duplicate edges, which MKL adds."""
    return torch.sparse_csr_tensor(d["indptr"], d["indices"], values, (len(x), len(x))) @ x


def add_by_row(d: Arrays, values: Any) -> Any:
    return values.new_zeros(len(d["indptr"]) - 1, *values.shape[1:]).index_add(
        0, d["stops"], values
    )


def per_edge(values: Any, like: Any) -> Any:
    return values if like.ndim == 1 else values[:, None]


def step(forward: Callable[[], Any], inputs: Sequence[Any], seed: Any) -> tuple[Any, ...]:
    """The result, and the gradients."""
    result = forward()
    return result.detach(), *torch.autograd.grad(result, inputs, seed)


def tracked(d: Arrays, *names: str) -> tuple[Arrays, list[Any]]:
    inputs = {name: d[name].detach().requires_grad_() for name in names}
    return d | inputs, list(inputs.values())


class _Csr(ctypes.Structure):
    _ARRAYS = ("indptr", "indices", "order")
    _fields_ = [("rows", ctypes.c_int64), *((name, ctypes.c_void_p) for name in _ARRAYS)]

    def __init__(self, d: Arrays) -> None:
        addresses = (d[name].data_ptr() if name in d else None for name in self._ARRAYS)
        super().__init__(len(d["indptr"]) - 1, *addresses)


def twin(name: str, d: Arrays | None, *arguments: Any, results: Sequence[Any]) -> Callable[[], Any]:
    """A function of twins.cc in its faster build, on the graph of `d`. It overwrites `results`."""
    words: list[Any] = [
        ctypes.c_int64(a) if isinstance(a, int) else ctypes.c_void_p(a.data_ptr())
        for a in arguments
    ]
    if d is not None:
        words.insert(0, ctypes.byref(_Csr(d)))
    builds = [ctypes.CDLL(library)[name] for library in os.environ["TWINS"].split(os.pathsep)]
    function = min(builds, key=lambda f: min(timeit.repeat(lambda: f(*words), number=1, repeat=4)))

    def run(_: Any = (d, arguments)) -> Any:
        function(*words)
        return results

    return run


def gather_floor(d: Arrays) -> Callable[[], Any]:
    x = d["x"]
    weights = d["w"] if "w" in d else torch.rand(len(d["indices"]))
    return twin("gather_floor", d, x[0].numel(), weights, x, torch.empty_like(x), results=())
