"""What //bench/python times. Each case runs in a process of its own: cases.py NAME

It sets up and checks its work, and prints how long its first call took. Then, for each line of its
input, it prints the seconds that each of its parts takes.
"""

import contextlib
import functools
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

SOURCE = """
float pointwise(float a, float b) { return sqrt(a * b + a); }
float3 heatmap(float x) { return saturate(1.5 - abs(4 * x - float3(3, 2, 1))); }
[numthreads(64, 1, 1)]
void saxpy(uint i : SV_DispatchThreadID, uniform float a, StructuredBuffer<float> x,
           RWStructuredBuffer<float> y) { y[i] += a * x[i]; }
"""
SHAPES: dict[str, list[tuple[int, ...]]] = {
    "pointwise": [(1 << 22,)] * 2,
    "heatmap": [(2048, 2048)],
}
TURN_SECONDS = 0.06

Parts = dict[str, Callable[[], object]]
_random = np.random.default_rng(1)


def _inputs(library: str, *shapes: tuple[int, ...]) -> list[Any]:
    arrays = [_random.random(shape, np.float32) for shape in shapes]
    if library == "numpy":
        return arrays
    import torch

    return [torch.tensor(array) for array in arrays]


def _check(workload: str, result: Any, inputs: list[Any]) -> None:
    a, *rest = (np.asarray(array).astype(np.float64) for array in inputs)
    if workload == "pointwise":
        expected = np.sqrt(a * rest[0] + a)
    else:
        expected = np.clip(1.5 - abs(4 * a[..., None] - [3, 2, 1]), 0, 1)
    np.testing.assert_allclose(np.asarray(result), expected, rtol=0, atol=1e-6)


def _torch_function(workload: str) -> Callable[..., Any]:
    import torch

    if workload == "pointwise":
        return lambda a, b: torch.sqrt(a * b + a)
    return lambda x: torch.stack([(1.5 - (4 * x - c).abs()).clamp(0, 1) for c in (3, 2, 1)], -1)


def fused(workload: str, compiler: str, library: str) -> tuple[float, Parts]:
    inputs = _inputs(library, *SHAPES[workload])
    if compiler == "argot":
        import argot

        start = time.perf_counter()
        function: Callable[..., Any] = argot.compile(SOURCE)[workload]
    else:
        import torch

        start = time.perf_counter()
        function = torch.compile(_torch_function(workload), dynamic=False)
    result = function(*inputs)
    first = time.perf_counter() - start
    _check(workload, result, inputs)
    return first, {"call": lambda: function(*inputs)}


def copy(workload: str) -> tuple[float, Parts]:
    """Moves as many bytes as the workload reads and writes, between arrays that exist."""
    floats = (3 if workload == "pointwise" else 4) << 22
    source, target = _inputs("torch", *[(floats // 2,)] * 2)
    return 0, {"call": lambda: target.copy_(source)}


def small(library: str) -> tuple[float, Parts]:
    import argot

    k = argot.compile(SOURCE)
    x, y = _inputs(library, (64,), (64,))
    _check("pointwise", k.pointwise(x, y), [x, y])
    expected = np.asarray(y + 0.5 * x)
    k.saxpy.launch(64, a=0.5, x=x, y=y)
    np.testing.assert_allclose(np.asarray(y), expected, rtol=1e-6)

    def unplanned() -> None:
        k.pointwise._plans.clear()
        k.pointwise(x, y)

    return 0, {
        "`launch`, three arguments": lambda: k.saxpy.launch(64, a=0.5, x=x, y=y),
        "A map of two arrays": lambda: k.pointwise(x, y),
        "The library's own `x + y`": lambda: x + y,
        "A map of a shape not seen before": unplanned,
    }


def alternating(floats: str, pools: str) -> tuple[float, Parts]:
    """Both work on the same arrays, so that the caches hold as much of the loop as of each part."""
    import torch

    import argot

    if pools == "two":
        argot._device._open_on_torch_threads = functools.cache(lambda: None)
    a, b, c = _inputs("torch", *[(int(floats),)] * 3)
    theirs = functools.partial(torch.mul, a, b, out=c)
    ours = functools.partial(argot.compile(SOURCE).pointwise, a, b, out=c)
    _check("pointwise", ours(), [a, b])
    return 0, {"torch": theirs, "argot": ours, "both": lambda: (theirs(), ours())}


def _time(work: Callable[[], object]) -> float:
    """The median of calls in a row, after one that refills the caches."""
    work()
    start = time.perf_counter()
    work()
    batch = max(1, int(1e-4 / (time.perf_counter() - start)))
    times: list[float] = []
    while time.perf_counter() - start < TURN_SECONDS or len(times) < 3:
        before = time.perf_counter()
        for _ in range(batch):
            work()
        times.append((time.perf_counter() - before) / batch)
    return statistics.median(times)


def _keep_workers_apart() -> None:
    """After a stop, a busy machine may leave a worker spinning on the main thread's processor."""
    own, *others = sorted(os.sched_getaffinity(0))
    for thread in map(int, os.listdir("/proc/self/task")):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(thread, others if others and thread != os.getpid() else [own])


def main() -> None:
    first, parts = globals()[sys.argv[1]](*sys.argv[2:])
    for work in parts.values():
        work()  # It starts its threads.
    _keep_workers_apart()
    print(first, flush=True)
    for line in sys.stdin:
        wanted = json.loads(line) or parts
        print(json.dumps({name: _time(parts[name]) for name in wanted}), flush=True)


if __name__ == "__main__":
    main()
