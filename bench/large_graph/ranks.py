"""Times two ranks of one thread each on this machine, beside one process of one thread."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import local_graph
import numpy as np
from method import banner, ratio, row, spread, table

import argot

ROWS, ROUNDS = 1 << 20, 15


def rank(folder: Path) -> None:
    from mpi4py import MPI

    comm, message = MPI.COMM_WORLD, local_graph.weighted()
    os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[comm.rank]])
    graph, x, w = (
        argot.graph.load(folder / "graph"),
        np.load(folder / "x.npy"),
        np.load(folder / "w.npy"),
    )
    part = graph.partition(comm)
    own_x, own_w = x[part.source_rows].copy(), w[part.edge_rows].copy()
    alone, together = [], []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        if comm.rank == 0:
            argot.graph.aggregate(graph, message, src={"x": x}, edge={"w": w})
        alone.append(time.perf_counter() - start)
        # A blocking barrier would spin beside the rank that is being timed.
        waiting = comm.Ibarrier()
        while not waiting.Test():
            time.sleep(0.001)
        comm.Barrier()
        start = time.perf_counter()
        y = argot.graph.aggregate(part, message, src={"x": own_x}, edge={"w": own_w})
        comm.Barrier()
        together.append(time.perf_counter() - start)
    local_graph.check(folder, y, part.destination_rows.start)
    timelines = comm.gather(part.timeline())
    if comm.rank == 0:
        table("Edges", "One process (ms)", "Two ranks (ms)", "Speed-up")
        row(
            f"{graph.edges:,}",
            spread(alone[1:], 1e-3),
            spread(together[1:], 1e-3),
            ratio(alone[1:], together[1:]),
        )
        for number, timeline in enumerate(timelines):
            print(f"\nRank {number}\n{timeline}")


def main() -> None:
    banner("numpy", "mpi4py")
    tools = Path(sys.executable).resolve().parent
    options = (
        "--allow-run-as-root --oversubscribe --bind-to none -n 2 --mca pml ob1 --mca btl self,sm"
    )
    with tempfile.TemporaryDirectory() as folder:
        local_graph.write(Path(folder), ROWS)
        command = [str(tools / "mpirun"), *options.split(), sys.executable, "-B", __file__, folder]
        subprocess.run(
            command, check=True, env=os.environ | {"PATH": f"{tools}:{os.environ['PATH']}"}
        )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        rank(Path(sys.argv[1]))
    else:
        main()
