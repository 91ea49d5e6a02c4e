from typing import Any, NamedTuple

import numpy as np

from argot._errors import ArgumentError
from argot._scalars import NumPyArray
from argot.graph._structure import Structure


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

    def __repr__(self) -> str:
        edges = "edges that are not stored" if self.edges is None else f"{self.edges} edges"
        nodes = f"{self.sources} sources, {self.destinations} destinations"
        return f"<argot.graph.Graph: {nodes}, {edges}>"
