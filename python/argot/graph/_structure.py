"""A graph's edges, as the kernels read them in either direction."""

import abc
from typing import Any

import numpy as np

from argot import _native
from argot._array import upload
from argot._device import Device, Place
from argot._scalars import NumPyArray

# Kernels count with 32 bits, and may look one wave past the end.
MAX_NODES = 2**31 - 1
MAX_EDGES = 2**32 - 2**16
# Each degree is compiled apart, which only pays for short rows.
_MAX_REGULAR = 64


def group_by_key(keys: NumPyArray, count: int) -> tuple[NumPyArray, NumPyArray]:
    """Offsets for the keys below `count`, and the items in a stable order by key."""
    offsets, order = np.empty(count + 1, np.uint32), np.empty(len(keys), np.uint32)
    _native.group_by_key(keys, offsets, order)
    return offsets, order


def resident(value: Any, device: Device) -> Any:
    """An array of the host's, or a dict that holds some, as `device` can read it."""
    if isinstance(value, dict):
        return {name: resident(part, device) for name, part in value.items()}
    return upload(value, device) if isinstance(value, np.ndarray) and not device.is_host else value


class Relation:
    """A value of one of the types in the module argot.graph that conform to IRelation."""

    def __init__(
        self,
        spelling: str,
        fields: dict[str, Any],
        offsets: NumPyArray,
        hit_rate: float = 1,
        is_sorted_apart: bool = False,
    ) -> None:
        """`offsets` and `hit_rate` are those of graph/schedule.h."""
        self.spelling, self.offsets, self.hit_rate = f"argot.graph.{spelling}", offsets, hit_rate
        self.rows = len(offsets) - 1
        self.is_sorted_apart = is_sorted_apart  # From the edges' arrays.
        self._fields = fields
        self._resident: dict[Place, dict[str, Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_resident": {}}

    def on(self, device: Device) -> dict[str, Any]:
        if device.place not in self._resident:
            self._resident[device.place] = resident(self._fields, device)
        return self._resident[device.place]


class Structure(abc.ABC):
    sources: int
    destinations: int
    edges: int | None  # None if they are not stored.
    forward: Relation  # With a row for each destination.

    @abc.abstractmethod
    def reverse(self) -> Relation:
        """With a row for each source."""

    @abc.abstractmethod
    def stored(self) -> "Stored": ...


class Stored(Structure):
    """It trusts its arrays, which are all of uint32, and which nothing else may change."""

    def __init__(
        self,
        offsets: NumPyArray,
        others: NumPyArray,
        sources: int,
        order: NumPyArray | None = None,
        visits: NumPyArray | None = None,
        most_regular: int = _MAX_REGULAR,
    ) -> None:
        """`order` gives each position's index in the edges' arrays, and `visits` each row's node.

        By default each is its own. Only a graph with as many sources as destinations has `visits`.
        """
        self.sources, self.destinations, self.edges = sources, len(offsets) - 1, len(others)
        self._offsets, self._others, self._order, self._visits = offsets, others, order, visits
        fields: dict[str, Any] = {"offsets": offsets, "sources": others}
        spelling = "Csr"
        if order is not None:
            spelling, fields = "detail.SortedEdges", {"rows": fields, "indices": order}
        elif (
            len(others) != 0
            and offsets[1] <= most_regular
            and np.all(np.diff(offsets) == offsets[1])
        ):
            spelling, fields = f"detail.Regular<{offsets[1]}>", {"sources": others}
        if visits is not None:
            spelling = f"detail.Reordered<argot.graph.{spelling} >"
            fields = {"stored": fields, "destinations": visits}
        self.forward = Relation(spelling, fields, offsets, is_sorted_apart=order is not None)
        self._reverse: Relation | None = None

    @classmethod
    def of_pairs(
        cls, pairs: NumPyArray, sources: int, destinations: int, visits: NumPyArray | None = None
    ) -> "Stored":
        rows = pairs[1] if visits is None else group_by_key(visits, destinations)[1][pairs[1]]
        offsets, order = group_by_key(rows, destinations)
        if np.all(rows[:-1] <= rows[1:]):
            return cls(offsets, pairs[0].copy(), sources, None, visits)
        return cls(offsets, pairs[0][order], sources, order, visits)

    def pairs(self) -> NumPyArray:
        """The sources and the destinations, in the order of the edges' arrays."""
        nodes = np.arange(self.destinations) if self._visits is None else self._visits
        pairs = np.empty((2, len(self._others)), np.uint32)
        places = slice(None) if self._order is None else self._order
        pairs[0, places], pairs[1, places] = self._others, np.repeat(nodes, np.diff(self._offsets))
        return pairs

    def in_row_order(self) -> dict[str, NumPyArray]:
        """Its arrays, with each row that of the destination of its number."""
        if self._visits is not None:
            return self.of_pairs(self.pairs(), self.sources, self.destinations).in_row_order()
        arrays = {"offsets": self._offsets, "sources": self._others}
        return arrays if self._order is None else arrays | {"order": self._order}

    def reverse(self) -> Relation:
        if self._reverse is None:
            sizes = self.destinations, self.sources
            self._reverse = self.of_pairs(self.pairs()[::-1], *sizes, self._visits).forward
        return self._reverse

    def stored(self) -> "Stored":
        return self
