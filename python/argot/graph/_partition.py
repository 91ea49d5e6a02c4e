"""One rank's rows of a saved graph."""

import functools
import sys
import time
from typing import Any, NamedTuple

import numpy as np

from argot._array import host_view, is_tensor
from argot._device import HOST
from argot._errors import ArgumentError
from argot._operands import Arguments
from argot._scalars import NumPyArray
from argot.graph._folder import Saved
from argot.graph._graph import Graph
from argot.graph._halo import Halo, Transfer, abort_on_uncaught, or_abort
from argot.graph._paging import Named, Run, check_lengths, select
from argot.graph._structure import Stored


class _Stretch(NamedTuple):
    """Rows that follow each other, as a graph of their own."""

    graph: Graph
    rows: slice
    edges: slice


def _longest_run(is_border: NumPyArray) -> tuple[int, int]:
    borders = np.concatenate(([-1], np.flatnonzero(is_border), [len(is_border)]))
    widest = int(np.diff(borders).argmax())
    return int(borders[widest]) + 1, int(borders[widest + 1])


def _join(parts: Any) -> Any:
    return sys.modules["torch"].cat(parts) if is_tensor(parts[0]) else np.concatenate(parts)


class Partition:
    """A rank's part of a graph, which `aggregate` takes in place of the graph.

    `source_rows`, `destination_rows` and `edge_rows` select its part of the whole graph's arrays.
    """

    def __init__(self, saved: Saved, comm: Any) -> None:
        with or_abort(comm):
            abort_on_uncaught(comm)
            self._read(saved, comm.Dup())
        self._events: list[tuple[float, str]] = []

    def _read(self, saved: Saved, comm: Any) -> None:
        rows = np.array(
            [
                0,
                *(saved.row_at(saved.edges * r // comm.size) for r in range(1, comm.size)),
                saved.destinations,
            ]
        )
        rows = np.maximum.accumulate(rows)
        bounds = (
            rows
            if saved.sources == saved.destinations
            else np.arange(comm.size + 1) * saved.sources // comm.size
        )
        self.destination_rows = slice(*rows[comm.rank : comm.rank + 2].tolist())
        self.source_rows = own = slice(*bounds[comm.rank : comm.rank + 2].tolist())
        offsets = saved.offsets(self.destination_rows.start, self.destination_rows.stop)
        start, end = int(offsets[0]), int(offsets[-1])
        places = saved.places(start, end)
        self.edge_rows: slice | NumPyArray = (
            slice(start, end) if places is None else places.astype(np.int64)
        )
        others, offsets = saved.others(start, end), offsets - offsets[0]
        self._lengths = {"src": own.stop - own.start, "dst": len(offsets) - 1, "edge": end - start}

        is_foreign = (others < own.start) | (others >= own.stop)
        is_border = np.zeros(len(offsets) - 1, bool)
        is_border[np.searchsorted(offsets, np.flatnonzero(is_foreign), "right") - 1] = True
        first, last = _longest_run(is_border)
        # The other rows read the halo, with what they need of this rank's own in its midst.
        needed = np.unique(np.concatenate((others[: offsets[first]], others[offsets[last] :])))
        self._below, above = (int(i) for i in np.searchsorted(needed, [own.start, own.stop]))
        self._kept = needed[self._below : above].astype(np.int64) - own.start
        self._halo = Halo(
            comm, np.delete(needed, slice(self._below, above)).astype(np.int64), bounds
        )

        def stretch(low: int, high: int, is_interior: bool) -> _Stretch:
            edges = slice(int(offsets[low]), int(offsets[high]))
            local = (
                others[edges] - own.start if is_interior else np.searchsorted(needed, others[edges])
            )
            sources = self._lengths["src"] if is_interior else len(needed)
            starts, local = offsets[low : high + 1] - offsets[low], local.astype(np.uint32)
            if is_interior:
                padded = np.pad(starts, (low, len(offsets) - 1 - high), "edge")
                self._padded = _Stretch(Graph(Stored(padded, local, sources)), slice(None), edges)
            return _Stretch(Graph(Stored(starts, local, sources)), slice(low, high), edges)

        self._interior = stretch(first, last, True)
        self._around = stretch(0, first, False), stretch(last, len(offsets) - 1, False)

    def timeline(self) -> str:
        """What this rank did in the last aggregation and its backward pass, and when that ended."""
        times = ((1e3 * (when - self._events[0][0]), what) for when, what in self._events[1:])
        return "\n".join(f"{milliseconds:9.3f} ms  {what}" for milliseconds, what in times)

    def _note(self, what: str, transfer: Transfer | None = None) -> None:
        if transfer is not None:
            what += f": sent {transfer.bytes_sent:,} bytes, received {transfer.bytes_received:,}"
        self._events.append((time.perf_counter(), what))

    def _aggregate(self, run: Run, named: Named) -> Any:
        with or_abort(self._halo.comm):
            self._events = []
            self._note("began")
            check_lengths(named, self._lengths, ", for this rank's part")
            for leaf in (leaves := Arguments((), named).leaves):
                if leaf.place != HOST:
                    raise ArgumentError(
                        f"'{leaf.name}' is on {leaf.place}; a partition takes arrays on cpu"
                    )
            named = named | {
                "src": dict(sorted(named["src"].items())),
                "params": self._shared(named["params"]),
            }
            halos, transfer = self._halo.fetch(
                [host_view(array) for array in named["src"].values()]
            )
            self._note("posted the halo")

            def over(stretch: _Stretch, arrays: Named) -> Any:
                return run(
                    stretch.graph,
                    select(arrays, dst=lambda a: a[stretch.rows], edge=lambda a: a[stretch.edges]),
                )

            # With empty rows around it, the interior's result has room for theirs.
            in_place = not any(leaf.needs_gradient for leaf in leaves)
            interior = over(self._padded if in_place else self._interior, named)
            self._note(f"computed {self._interior.graph.destinations:,} interior rows")
            transfer.wait()
            self._note("waited for the halo", transfer)
            beside = named | {"src": self._with_halos(named["src"], halos)}
            before, after = (over(stretch, beside) for stretch in self._around)
            join = self._fill if in_place else _join
            parts = before, interior, after
            result = (
                tuple(map(join, zip(*parts, strict=True)))
                if isinstance(interior, tuple)
                else join(parts)
            )
            self._note(f"computed the other {sum(s.graph.destinations for s in self._around):,}")
            return result

    def _fill(self, parts: Any) -> Any:
        before, whole, after = parts
        whole[self._around[0].rows], whole[self._around[1].rows] = before, after
        return whole

    def _shared(self, params: Named) -> Named:
        names = sorted(name for name, value in params.items() if _is_tracked(value))
        if not names:
            return params
        from argot.graph._halo_autograd import Shared

        return params | dict(
            zip(names, Shared.apply(self._halo.comm, *(params[n] for n in names)), strict=True)
        )

    def _with_halos(self, own: Named, halos: list[NumPyArray]) -> Named:
        fetched: Named = dict(zip(own, halos, strict=True))
        if names := [name for name, array in own.items() if _is_tracked(array)]:
            from argot.graph._halo_autograd import Fetched

            note = functools.partial(self._note, "returned the halo's gradients")
            tied = Fetched.apply(
                self._halo, note, [fetched[n] for n in names], *(own[n] for n in names)
            )
            fetched |= dict(zip(names, tied, strict=True))
        joined = {}
        for name, array in own.items():
            halo = (
                sys.modules["torch"].as_tensor(fetched[name]) if is_tensor(array) else fetched[name]
            )
            rows = array if is_tensor(array) else host_view(array)
            joined[name] = _join((halo[: self._below], rows[self._kept], halo[self._below :]))
        return joined


def _is_tracked(value: Any) -> bool:
    return is_tensor(value) and value.requires_grad and sys.modules["torch"].is_grad_enabled()
