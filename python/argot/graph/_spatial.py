"""Makes graphs of points that are near each other."""

import functools
import math
import numbers
from typing import Any

import numpy as np

from argot import _native
from argot._array import host_view
from argot._errors import ArgumentError
from argot._module import Module, compile
from argot._operands import Arguments
from argot._results import allocator
from argot._scalars import BY_DTYPE, NumPyArray
from argot.graph._graph import Displacements, Graph
from argot.graph._stored import parse_count
from argot.graph._structure import MAX_EDGES, Relation, Stored, Structure, group_by_key, resident

_LEAF = 16
_MAX_GROUPS = 65535
_INDEX = np.dtype(np.uint32)
# The part of 27 cells that a ball fills.
_HIT_RATE = 4 / 3 * math.pi / 27

_LIST_SOURCES = """
uniform Relation relation;
uniform uint rows, perGroup, writes;
RWStructuredBuffer<uint> counts, sources;
StructuredBuffer<uint> offsets;

[numthreads(64, 1, 1)][WAVE]
void main(uint group : SV_GroupID, uint local : SV_GroupIndex) {
    let share = argot.graph.Share.ofWave(rows, perGroup, 1, group, local, 64);
    for (uint number = share.first; number < share.end; ++number) {
        let row = relation.open(number);
        uint start = writes != 0 ? offsets[number] : 0;
        uint count = argot.graph.detail.listSources(relation, row, writes != 0, sources, start);
        if (WaveGetLaneIndex() == 0) counts[number] = count;
    }
}
"""

_LIST_NEAREST = """
uniform Relation tree;
uniform uint width;
RWStructuredBuffer<uint> sources;

[numthreads(64, 1, 1)][WAVE]
void main(uint2 id : SV_DispatchThreadID) {
    uint place = id.y * width + id.x;
    if (WaveReadLaneFirst(place) < tree.count) tree.listNearest<K>(place, sources);
}
"""


@functools.cache
def _builder(text: str, relation: str, is_host: bool, k: int = 0) -> Module:
    head = f"import argot.graph;\ntypealias Relation = {relation};\nstatic const int K = {k};\n"
    wave = f"[WaveSize({_LEAF})]" if is_host else ""
    return compile(head + text.replace("[WAVE]", wave), name="<graph>", unchecked=True)


class _Points:
    """Positions that have been checked, and the device that they are on."""

    def __init__(self, positions: Any) -> None:
        self._arguments = Arguments((), {"positions": positions})
        operand = self._arguments.named["positions"]
        if operand.dtype not in (np.float32, np.float64) or len(operand.shape) != 2:
            raise operand.refuse("an array of float32 or float64 with a row for each point")
        self.count, self.axes = parse_count("len(positions)", operand.shape[0]), operand.shape[1]
        if self.axes == 0:
            raise operand.refuse("at least one coordinate for each point")
        self.array = host_view(positions)
        if not np.isfinite(self.array).all():
            row, axis = np.argwhere(~np.isfinite(self.array))[0]
            raise ArgumentError(f"positions[{row}, {axis}] is {self.array[row, axis]}")
        self.generics = f"{BY_DTYPE[self.array.dtype].spelling}, {self.axes}"
        self.device = self._arguments.choose_device(None)

    def new_indices(self, count: int) -> Any:
        if count > MAX_EDGES:
            raise ArgumentError(f"the graph would have {count} edges; the most is {MAX_EDGES}")
        return allocator(self._arguments, self.device, (count,), _INDEX)()


def _grid(points: NumPyArray, side: float, box: NumPyArray | None) -> tuple[NumPyArray, NumPyArray]:
    """Each point's cell, and the size of a grid of at most about two cells for each point.

    `points` has a row for each axis. Neighbours are in neighbouring cells, if the grid wraps.
    """
    # Beyond this, float64 could misplace a point by more than the margin in `side`.
    farthest = 2**38
    scaled = points.astype(np.float64)
    if box is None:
        cells = np.floor(np.clip(scaled / side, -farthest, farthest)).astype(np.int64)
        # With an empty cell at each end, no span need wrap.
        cells -= cells.min(axis=1, keepdims=True, initial=farthest) - 1
        size = cells.max(axis=1, initial=0) + 2
    else:
        size = np.clip(box // side, 1, farthest).astype(np.int64)
    while math.prod(size.tolist()) > min(2 * points.shape[1] + 64, 2**31):
        size[size.argmax()] //= 2
    if box is not None:
        cells = (np.mod(scaled / box[:, None], 1) * size[:, None]).astype(np.int64)
    return cells % size[:, None], size


class _WithinRadius(Structure):
    def __init__(self, points: _Points, reach: float, box: NumPyArray | None, loops: bool) -> None:
        self.sources = self.destinations = points.count
        self.edges, self._points = None, points
        by_axis = np.ascontiguousarray(points.array.T)
        # A pair whose distance rounds down to the radius must still be in neighbouring cells.
        side = reach * (1 + 1e-4)
        if box is not None:
            side += 4 * float(np.finfo(by_axis.dtype).eps * np.abs(by_axis).max(initial=box.max()))
        gridded = min(points.axes, 3)
        cells, size = np.zeros((3, points.count), np.int64), np.ones(3, np.int64)
        cells[:gridded], size[:gridded] = _grid(by_axis[:3], side, None if box is None else box[:3])

        keys = ((cells[2] * size[1] + cells[1]) * size[0] + cells[0]).astype(np.uint32)
        starts, order = group_by_key(keys, int(size.prod()))
        self._order = order
        corners = np.where(cells == 0, size[:, None], cells).astype(np.uint32) - 1
        fields = {
            "coordinates": by_axis.take(order, axis=1).reshape(-1),
            "points": order,
            "corners": corners.T.take(order, axis=0),
            "starts": starts,
            "count": points.count,
            "size": size.tolist(),
            "hasLoops": int(loops),
            "squaredRadius": reach * reach,
            "box": [0.0] * points.axes if box is None else box.tolist(),
            "inverseBox": [0.0] * points.axes if box is None else (1 / box).tolist(),
        }
        crowds = np.diff(starts)
        candidates = np.minimum(crowds * 3.0**gridded, MAX_EDGES // max(points.count, 1))
        offsets = np.zeros(points.count + 1, np.uint32)
        np.cumsum(np.repeat(candidates.astype(np.uint32), crowds), out=offsets[1:])
        spelling = f"detail.Cells<{points.generics}, {'false' if box is None else 'true'}>"
        self.forward = Relation(spelling, fields, offsets, _HIT_RATE)

    def reverse(self) -> Relation:
        return self.forward

    def stored(self) -> Stored:
        points, device = self._points, self._points.device
        # One kernel counts and then lists, so both find the same edges.
        kernel = _builder(_LIST_SOURCES, self.forward.spelling, device.is_host).main
        per_group = max(64, -(-points.count // _MAX_GROUPS))
        counts = points.new_indices(points.count)
        launch = functools.partial(
            kernel.launch_groups,
            -(-points.count // per_group),
            relation=self.forward.on(device),
            rows=points.count,
            perGroup=per_group,
            counts=counts,
        )
        unused = points.new_indices(1)
        launch(writes=0, offsets=unused, sources=unused)
        ends = np.cumsum(host_view(counts), dtype=np.uint64)
        sources = points.new_indices(int(ends[-1]) if len(ends) else 0)
        offsets = np.concatenate(([0], ends), dtype=np.uint32, casting="unsafe")
        launch(writes=1, offsets=resident(offsets, device), sources=sources)
        return Stored(offsets, host_view(sources), points.count, visits=self._order)


def _lengths(box: Any, axes: int) -> NumPyArray:
    try:
        lengths = np.broadcast_to(host_view(box).astype(np.float64), (axes,))
    except (TypeError, ValueError):
        lengths = np.zeros(1)
    if not np.all(np.isfinite(lengths) & (lengths > 0)):
        raise ArgumentError(f"'box' needs a positive length, or {axes} of them, and got {box!r}")
    return lengths


def radius(positions: Any, r: float, *, box: Any = None, loops: bool = False) -> Graph:
    """An edge each way between points at most `r` apart. None is stored; see `materialize`.

    box: The period of space, along every axis or along each.
    loops: Whether each point is its own neighbour too.
    """
    points = _Points(positions)
    if not isinstance(r, numbers.Real) or not 0 < float(r) < math.inf:
        raise ArgumentError(f"'r' needs a positive number, and got {r!r}")
    lengths = None if box is None else _lengths(box, points.axes)
    if lengths is not None and 2 * float(r) > lengths.min():
        raise ArgumentError(f"'r' is {r}, which is more than half of the box's {lengths.min()}")
    displacements = Displacements(positions, None if lengths is None else lengths.tolist())
    return Graph(_WithinRadius(points, float(r), lengths, loops), displacements)


def _bounds(ordered: NumPyArray, leaves: int, extreme: np.ufunc, empty: float) -> NumPyArray:
    """One corner of each node's box."""
    nodes = np.full((2 * leaves, ordered.shape[1]), empty, ordered.dtype)
    firsts = np.arange(0, len(ordered), _LEAF)
    nodes[leaves : leaves + len(firsts)] = extreme.reduceat(ordered, firsts)
    while leaves > 1:
        level, leaves = nodes[leaves : 2 * leaves], leaves // 2
        nodes[leaves : 2 * leaves] = extreme(level[::2], level[1::2])
    return nodes


def knn(positions: Any, k: int, *, loops: bool = False) -> Graph:
    """Edges to each point from the `k` nearest, in order. Of two as far, the lower index is nearer.

    loops: Whether a point counts among its own neighbours.
    """
    points = _Points(positions)
    k = parse_count("k", k, most=max(points.count - (not loops), 0))
    sources = points.new_indices(points.count * k)
    if k != 0:
        order = np.empty(points.count, np.uint32)
        _native.order_as_tree(np.ascontiguousarray(points.array, np.float64), _LEAF, order)
        ordered = points.array.take(order, axis=0)
        leaves = 1 << ((points.count - 1) // _LEAF).bit_length()
        tree = {
            "positions": ordered,
            "lows": _bounds(ordered, leaves, np.minimum, math.inf),
            "highs": _bounds(ordered, leaves, np.maximum, -math.inf),
            "points": order,
            "count": points.count,
            "leaves": leaves,
            "leafSize": _LEAF,
            "hasLoops": int(loops),
        }
        spelling, device = f"argot.graph.detail.Tree<{points.generics}>", points.device
        groups = -(-points.count // 64)
        height = -(-groups // _MAX_GROUPS)
        width = -(-groups // height)
        _builder(_LIST_NEAREST, spelling, device.is_host, k).main.launch_groups(
            (width, height), tree=resident(tree, device), width=width * 64, sources=sources
        )
    offsets = np.arange(points.count + 1, dtype=np.uint32) * np.uint32(k)
    return Graph(Stored(offsets, host_view(sources), points.count), Displacements(positions, None))
