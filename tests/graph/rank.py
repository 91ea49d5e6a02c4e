"""What each rank of partition_test.py runs: the saved graphs in a folder, and perhaps a mistake."""

import sys
from pathlib import Path

import torch
from mpi4py import MPI
from testing import floats, messages

from argot.graph import aggregate, load

comm, k = MPI.COMM_WORLD, messages()
folder, *mistake = sys.argv[1:]

for path in sorted(Path(folder).iterdir()):
    graph = load(path / "missing" if comm.rank == 1 and mistake == ["load"] else path)
    part = graph.partition(comm)
    shapes = (graph.sources, 3), (graph.destinations, 3), (graph.edges,), ()
    whole = [torch.from_numpy(floats(*shape)).requires_grad_() for shape in shapes]
    selections = part.source_rows, part.destination_rows, part.edge_rows, ...
    own = [a[rows].detach().requires_grad_() for a, rows in zip(whole, selections, strict=True)]
    seed = torch.from_numpy(floats(graph.destinations, 3))
    if comm.rank == 1 and mistake == ["length"]:
        own[2] = own[2][1:]
    if comm.rank == 1 and mistake == ["own"]:
        raise KeyError("a mistake of the caller's own")
    if comm.rank == 1 and mistake == ["exit"]:
        sys.exit("bad input")

    def run(over, uj, ui, w, rate):
        arrays = {"src": {"uj": uj}, "dst": {"ui": ui}, "edge": {"w": w}, "params": {"rate": rate}}
        return aggregate(over, k.diffuse, reduce="mean", **arrays)

    expected, found = run(graph, *whole), run(part, *own)
    torch.testing.assert_close(found, expected[part.destination_rows])
    gradients = torch.autograd.grad(found, own, seed[part.destination_rows])
    for ours, theirs, rows in zip(
        gradients, torch.autograd.grad(expected, whole, seed), selections, strict=True
    ):
        torch.testing.assert_close(ours, theirs[rows], rtol=1e-4, atol=1e-4)
    assert "returned the halo's gradients" in part.timeline()
    plain = run(part, *(array.detach().numpy() for array in own))
    torch.testing.assert_close(torch.from_numpy(plain), found.detach())
    sizes = comm.gather(len(own[2]))
    if comm.rank == 0:
        print(path.name, sizes, part.timeline().splitlines()[2].split(": ")[1])
