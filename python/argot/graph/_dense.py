"""Graphs in which every source is a neighbour, or every earlier one."""

import numpy as np

from argot._errors import ArgumentError
from argot.graph._graph import Graph
from argot.graph._stored import parse_count
from argot.graph._structure import MAX_EDGES, Relation, Stored, Structure

# The schedule cuts only rows whose positions are all edges, and these offsets are only estimates.
_HIT_RATE = 0.999


class Dense(Structure):
    def __init__(self, destinations: int, sources: int, is_causal: bool) -> None:
        self.sources, self.destinations, self.edges = sources, destinations, None
        self.is_causal = is_causal
        self.forward = self._relation("Lower", destinations, sources)

    def _relation(self, part: str, rows: int, columns: int) -> Relation:
        length = min(columns // (1 + self.is_causal), MAX_EDGES // max(rows, 1))
        offsets = np.arange(rows + 1, dtype=np.uint32) * np.uint32(length)
        spelling = (
            f"detail.Dense<argot.graph.detail.Triangle.{part if self.is_causal else 'Whole'}>"
        )
        return Relation(spelling, {"sources": columns}, offsets, _HIT_RATE)

    def reverse(self) -> Relation:
        return self._relation("Upper", self.sources, self.destinations)

    def stored(self) -> Stored:
        rows, columns = self.destinations, self.sources
        edges = rows * (rows + 1) // 2 if self.is_causal else rows * columns
        if edges > MAX_EDGES:
            raise ArgumentError(f"the graph would have {edges} edges; the most is {MAX_EDGES}")
        pairs = np.tril_indices(rows, 0 if self.is_causal else columns, columns)[::-1]
        return Stored.of_pairs(np.array(pairs, np.uint32), columns, rows)


def dense(n: int, m: int) -> Graph:
    """An edge to each of `n` destinations from each of `m` sources. None is stored."""
    return Graph(Dense(parse_count("n", n), parse_count("m", m), is_causal=False))


def causal(n: int) -> Graph:
    """An edge to each of `n` nodes from itself and from each before it. None is stored."""
    return Graph(Dense(parse_count("n", n), n, is_causal=True))
