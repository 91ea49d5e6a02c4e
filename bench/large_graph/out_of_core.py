"""Times an aggregation over a graph that is paged from disk, beside the disk and beside memory."""

import argparse
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import local_graph
import numpy as np
from local_graph import DEGREE, FEATURES
from method import banner, ratio, row, spread, table

import argot

_CHUNK = 16 << 20
_IN_MEMORY_ROWS = 1 << 21


def _inputs(folder: Path) -> list[Path]:
    return [folder / "x.npy", folder / "w.npy", *sorted((folder / "graph").iterdir())]


def _evict(folder: Path) -> None:
    (folder / "y.npy").unlink(missing_ok=True)
    os.sync()
    for path in _inputs(folder):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def paged(folder: Path, memory: int) -> tuple[float, float]:
    """The seconds until the result is on disk, and the peak resident GB, mappings included."""
    message = local_graph.weighted()
    start = time.perf_counter()
    graph = argot.graph.load(folder / "graph")
    x, w = (np.load(folder / name, mmap_mode="r") for name in ("x.npy", "w.npy"))
    y = np.lib.format.open_memmap(folder / "y.npy", "w+", np.float32, x.shape)
    argot.graph.aggregate(graph, message, src={"x": x}, edge={"w": w}, memory=memory, out=y)
    y.flush()
    seconds = time.perf_counter() - start
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9
    local_graph.check(folder, y)
    return seconds, peak


def disk(folder: Path) -> float:
    """Reads the same files, and writes as many bytes, in large pieces and with no computing."""
    start, piece = time.perf_counter(), bytearray(_CHUNK)
    for path in _inputs(folder):
        with path.open("rb", buffering=0) as file:
            while file.readinto(piece):
                pass
    with (folder / "y.npy").open("wb") as output:
        for _ in range(-(-(folder / "x.npy").stat().st_size // _CHUNK)):
            output.write(piece)
        output.flush()
        os.fsync(output.fileno())
    return time.perf_counter() - start


def in_memory(folder: Path) -> float:
    """Scaled up from the first rows, so that it needs little memory."""
    x, w, sources = (
        np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("x", "w", "graph/sources")
    )
    rows = min(len(x), _IN_MEMORY_ROWS)
    near = np.array(x[: rows + local_graph.REACH])
    graph = argot.graph.csr(
        np.arange(rows + 1) * DEGREE, sources[: rows * DEGREE], sources=len(near)
    )
    plan = argot.graph.prepare(
        graph, local_graph.weighted(), src={"x": near}, edge={"w": np.array(w[: rows * DEGREE])}
    )
    plan()
    start = time.perf_counter()
    plan()
    return (time.perf_counter() - start) * len(x) / rows


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(prog="//bench/large_graph:out_of_core", description=__doc__)
    parser.add_argument(
        "--edges", type=int, default=256_000_000, help="each takes 25 bytes of disk"
    )
    parser.add_argument("--memory", type=int, default=1 << 30, help="the budget, in bytes")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", help="on the disk to measure; by default the temporary one")
    options = parser.parse_args()
    banner("numpy")
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        folder, floors, runs = Path(name), [], []
        _alone(local_graph.write, folder, options.edges // DEGREE)
        for _ in range(options.rounds):
            _evict(folder)
            floors.append(disk(folder))
            _evict(folder)
            runs.append(_alone(paged, folder, options.memory))
        resident = _alone(in_memory, folder)
    seconds, peaks = zip(*runs, strict=True)
    table(
        "Edges",
        "Paged (s)",
        "Disk alone (s)",
        "In memory (s)",
        "Of the slower's speed",
        "Peak resident (GB)",
    )
    speed = ratio(np.maximum(floors, resident), seconds)
    row(
        f"{options.edges:,}, F = {FEATURES}",
        spread(seconds, 1),
        spread(floors, 1),
        f"{resident:.2f}",
        speed,
        f"{max(peaks):.2f}",
    )


if __name__ == "__main__":
    main()
