"""Aggregates over a saved graph a page of rows at a time, within a budget of memory."""

import contextlib
import math
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from argot._array import host_view, is_tensor
from argot._device import HOST
from argot._errors import ArgumentError
from argot._operands import Arguments
from argot._scalars import NumPyArray
from argot.graph._folder import Saved
from argot.graph._graph import Graph
from argot.graph._inputs import refuse_tracked
from argot.graph._mapped import bounds_in_file, mapping_of, read_ahead, release, write_through
from argot.graph._structure import Stored

Named = dict[str, Any]
Run = Callable[[Graph, Named], Any]

# One page is read, one is computed and one is written. Half of each is for its sources' rows.
_SHARES = 6
_INDEX_BYTES = 4
# Sorting out which sources a page has, where they are scattered.
_SORTING_BYTES = 32
_THREADS = 4  # They mostly wait for the disk, which is faster with several requests.
_BAR_WIDTH = 30


def check_lengths(named: Named, lengths: dict[str, int], whose: str = "") -> None:
    arguments = Arguments((), {group: named[group] for group in lengths})
    for group, length in lengths.items():
        for operand in arguments.named[group].parts.values():
            if not operand.is_array or operand.shape[:1] != (length,):
                raise operand.refuse(f"an array of {length} rows{whose}")


def select(named: Named, **choosers: Callable[[Any], Any]) -> Named:
    """The same arguments, with a function applied to each array of some groups."""
    return named | {
        group: {name: choose(array) for name, array in named[group].items()}
        for group, choose in choosers.items()
    }


def _row_bytes(arrays: Any) -> int:
    return sum(math.prod(array.shape[1:]) * array.itemsize for array in arrays)


def _gather(array: NumPyArray, rows: NumPyArray, budget: int) -> NumPyArray:
    """Takes rising rows, with no more than `budget` bytes of a mapped array resident."""
    result = np.empty((len(rows), *array.shape[1:]), array.dtype)
    step, done = max(budget // max(_row_bytes([array]), 1), 1), 0
    while done < len(rows):
        start = int(rows[done])
        end = int(np.searchsorted(rows, np.int64(start + step)))
        result[done:end] = array[rows[done:end]]
        release(array[start : start + step])
        done = end
    return result


class _Page(NamedTuple):
    rows: slice
    graph: Graph
    named: Named


class _Reader:
    def __init__(self, saved: Saved, named: Named, memory: int, result_bytes: int) -> None:
        self._saved, self._named, self._share = saved, named, memory // _SHARES
        self._source_bytes = _row_bytes(named["src"].values())
        # A result is made, and then copied to its place.
        self._row_bytes = 2 * _INDEX_BYTES + _row_bytes(named["dst"].values()) + 2 * result_bytes
        self._edge_bytes = _INDEX_BYTES + _row_bytes(named["edge"].values())
        if not saved.is_in_order:
            self._edge_bytes += _SORTING_BYTES + _row_bytes(named["edge"].values())

    def _fitting(self, offsets: NumPyArray, edge_bytes: int) -> int:
        """How many of the rows fit. One always does."""
        edges = (offsets[1:] - offsets[0]).astype(np.int64)
        costs = edges * edge_bytes + np.arange(1, len(offsets)) * self._row_bytes
        return max(int(np.searchsorted(costs, self._share, "right")), 1)

    def page(self, first: int) -> _Page:
        saved = self._saved
        # Reckoning their costs takes a few numbers for each.
        most = max(self._share // (self._row_bytes + _SORTING_BYTES), 1)
        offsets = saved.offsets(first, min(first + most, saved.destinations))
        rows, start = self._fitting(offsets, self._edge_bytes), int(offsets[0])
        offsets -= offsets[0]
        others = saved.others(start, start + int(offsets[rows]))
        scattered = self._fitting(offsets, self._edge_bytes + self._source_bytes + _SORTING_BYTES)

        while True:
            others = others[: offsets[rows]]
            low, high = (int(others.min()), int(others.max()) + 1) if len(others) else (0, 0)
            is_near = (high - low) * self._source_bytes <= self._share
            if is_near or rows == scattered:
                break
            rows = max(rows // 2, scattered)
        if is_near:
            others -= np.uint32(low)
            named, sources = select(self._named, src=lambda a: a[low:high]), high - low
        else:
            needed, inverse = np.unique(others, return_inverse=True)
            named = select(self._named, src=lambda a: _gather(a, needed, self._share))
            others, sources = inverse.astype(np.uint32), len(needed)

        end = start + len(others)
        named = select(named, dst=lambda a: a[first : first + rows])
        if (places := saved.places(start, end)) is None:
            named, order = select(named, edge=lambda a: a[start:end]), None
        else:
            rising, inverse = np.unique(places, return_inverse=True)
            if len(rising) != len(places):
                raise ArgumentError("order.npy is damaged: it names an edge twice")
            named = select(named, edge=lambda a: _gather(a, rising, self._share))
            order = inverse.astype(np.uint32)
        # Small pages would each compile for their own degree.
        stored = Stored(offsets[: rows + 1], others, sources, order, most_regular=0)
        return _Page(slice(first, first + rows), Graph(stored), named)


@contextlib.contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    is_shown = sys.stderr is not None and sys.stderr.isatty()

    def show(done: int) -> None:
        if is_shown:
            bar = "#" * (_BAR_WIDTH * done // total)
            print(
                f"\r[{bar:{_BAR_WIDTH}}] {done:,} of {total:,} rows",
                end="",
                file=sys.stderr,
                flush=True,
            )

    try:
        yield show
    finally:
        if is_shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (value,)


def _may_overlap(output: NumPyArray, other: Any) -> bool:
    view = other if isinstance(other, np.ndarray) else host_view(other)
    ours, theirs = mapping_of(output), mapping_of(view)
    if ours is None or theirs is None or ours is theirs:
        return np.may_share_memory(output, view)
    (start, end), (other_start, other_end) = bounds_in_file(output), bounds_in_file(view)
    with contextlib.suppress(OSError, TypeError):  # It has no name, or no longer.
        is_same = os.path.samefile(ours.filename, theirs.filename)
        return is_same and start < other_end and other_start < end
    return False


def _outputs(out: Any, empty: Any, rows: int, named: Named) -> tuple[NumPyArray, ...]:
    """`empty` is the result for no rows."""
    likes = [host_view(part) for part in _as_tuple(empty)]
    if out is None:
        return tuple(np.empty((rows, *like.shape[1:]), like.dtype) for like in likes)
    outputs = _as_tuple(out)
    if len(outputs) != len(likes):
        raise ArgumentError(f"'out' has {len(outputs)} arrays, for {len(likes)} results")
    others = [
        leaf.value for leaf in Arguments((), named).leaves if leaf.is_array and leaf.place == HOST
    ]
    for output, like in zip(outputs, likes, strict=True):
        operand, shape = Arguments((), {"out": output}).named["out"], (rows, *like.shape[1:])
        if not isinstance(output, np.ndarray) or (output.dtype, output.shape) != (
            like.dtype,
            shape,
        ):
            raise operand.refuse(f"a NumPy array of {like.dtype} with shape {shape}")
        operand.require_writable()
        if any(_may_overlap(output, other) for other in others):
            raise ArgumentError(
                "'out' is also an input or another result, which pages would change"
            )
        others.append(output)
    return outputs


def _write(rows: slice, results: Any, outputs: tuple[NumPyArray, ...]) -> None:
    for output, result in zip(outputs, _as_tuple(results), strict=True):
        write_through(output[rows], host_view(result))


def stream(saved: Saved, run: Run, named: Named, memory: int, out: Any) -> Any:
    check_lengths(named, {"src": saved.sources, "dst": saved.destinations, "edge": saved.edges})
    arguments = Arguments((), named)
    refuse_tracked(arguments, "pages; detach it")
    as_tensors = out is None and any(is_tensor(leaf.value) for leaf in arguments.leaves)
    on_host = lambda array: array if isinstance(array, np.ndarray) else host_view(array)  # noqa: E731
    named = select(named, **dict.fromkeys(("src", "dst", "edge"), on_host))

    nothing = Graph(Stored(np.zeros(1, np.uint32), np.zeros(0, np.uint32), 0))
    empty = run(nothing, select(named, **dict.fromkeys(("src", "dst", "edge"), lambda a: a[:0])))
    outputs = _outputs(out, empty, saved.destinations, named)
    reader = _Reader(saved, named, memory, _row_bytes(outputs))
    with ThreadPoolExecutor(_THREADS) as threads, _progress(saved.destinations) as show:
        reading = threads.submit(reader.page, 0) if saved.destinations else None
        writing = threads.submit(show, 0) if saved.destinations else None
        while reading and writing:
            page = reading.result()
            is_last = page.rows.stop == saved.destinations
            reading = None if is_last else threads.submit(reader.page, page.rows.stop)
            arrays = [a for group in ("src", "dst", "edge") for a in page.named[group].values()]
            list(threads.map(read_ahead, arrays))
            results = run(page.graph, page.named)
            for array in arrays:
                release(array)
            writing.result()
            writing = threads.submit(_write, page.rows, results, outputs)
            show(page.rows.stop)
        if writing:
            writing.result()
    if as_tensors:
        outputs = tuple(map(sys.modules["torch"].from_numpy, outputs))
    return outputs if isinstance(empty, tuple) else outputs[0]
