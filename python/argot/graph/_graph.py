import os
import sys
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from argot._errors import ArgumentError
from argot._native import call
from argot._scalars import NumPyArray
from argot._staging import Call
from argot.graph import _folder
from argot.graph._halo import abort_on_uncaught
from argot.graph._structure import Structure

if TYPE_CHECKING:
    from argot.graph._partition import Partition


class Displacements(NamedTuple):
    positions: Any
    box: list[float] | None


class Graph:
    """Edges from sources to destinations. `csr`, `radius` and their kin make one."""

    def __init__(self, structure: Structure, displacements: Displacements | None = None) -> None:
        self._structure, self._displacements = structure, displacements
        self._plans: dict[object, object] = {}

    @property
    def sources(self) -> int:
        return self._structure.sources

    @property
    def destinations(self) -> int:
        return self._structure.destinations

    @property
    def edges(self) -> int | None:
        """How many there are, or None if they are found as they are needed."""
        return self._structure.edges

    @property
    def displacements(self) -> object:
        """Stands for an edge array of each source's position less its destination's.

        It takes no memory. In a periodic box it is to the nearest image.
        """
        if self._displacements is None:
            raise ArgumentError("only a graph from 'radius' or 'knn' has displacements")
        return self._displacements

    def materialize(self) -> "Graph":
        """The same graph with its edges stored, which is faster to use many times."""
        stored = self._structure.stored()
        return self if stored is self._structure else Graph(stored, self._displacements)

    def edge_index(self) -> NumPyArray:
        """Each edge's source and destination, as two rows of int64, in the edge arrays' order."""
        return self._structure.stored().pairs().astype(np.int64)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes its edges to a new folder, which appears whole or not at all."""
        _folder.save(self._structure.stored(), Path(folder).resolve())

    def partition(self, comm: Any) -> "Partition":
        """This rank's rows of a graph from `load`. Each rank of mpi4py's `comm` calls it."""
        from argot.graph._partition import Partition

        return Partition(self._saved("partition"), comm)

    def _saved(self, needer: str) -> _folder.Saved:
        if not isinstance(self._structure, _folder.Saved):
            raise ArgumentError(f"'{needer}' needs a graph from 'load'; save this one first")
        return self._structure

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._structure, _folder.Saved):
            return load, (self._structure.folder,)
        return Graph, (self._structure.stored(), self._displacements)

    def __repr__(self) -> str:
        edges = "edges that are not stored" if self.edges is None else f"{self.edges} edges"
        nodes = f"{self.sources} sources, {self.destinations} destinations"
        return f"<argot.graph.Graph: {nodes}, {edges}>"


def load(folder: str | os.PathLike[str]) -> Graph:
    """Maps a graph that `Graph.save` wrote. Its files are read, and checked, as they are needed."""
    if (mpi := sys.modules.get("mpi4py.MPI")) and mpi.Is_initialized() and not mpi.Is_finalized():
        abort_on_uncaught(mpi.COMM_WORLD)  # The folder may be missing on one machine alone.
    return Graph(_folder.Saved(Path(folder).absolute()))


def planned(graph: Graph, make: Callable[..., Any], head: Hashable, named: dict[str, Any]) -> Any:
    """What `make` gave for the first call with that head and with arrays like these."""
    if not isinstance(graph, Graph):
        raise ArgumentError(f"'graph' needs an argot.graph.Graph, and got a {type(graph).__name__}")

    def planner(head: Hashable, _: tuple[Any, ...], named: dict[str, Any]) -> Call:
        plan = make(graph._structure, head, named)
        return lambda _, __: plan

    return call(graph._plans, planner, head, (), named, False)
