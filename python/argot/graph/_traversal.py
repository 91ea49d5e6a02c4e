"""Schedules a generated aggregation over a relation, and launches it."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from argot._array import Array
from argot._device import Device
from argot._errors import ArgumentError
from argot._function import Function
from argot._native import Lanes, Schedule
from argot._operands import Arguments
from argot._results import allocator, bring_home, is_away
from argot._scalars import NumPyArray
from argot._source import Entry, Source
from argot.graph._structure import Relation, resident
from argot.graph._text import Text

_WIDEST_SCALAR = 8
_MOST_PACKED_OWN = 16  # Scalars of its destination, which each edge fetches from another lane.


class Launch(NamedTuple):
    kernel: Function
    groups: int
    fixed: dict[str, Any]


# A graph that is built anew at each step finds its kernels here, with their launches planned.
kernel_of = functools.lru_cache(maxsize=256)(Function)


def precompile(kernel: Function, device: Device) -> None:
    entry = Entry(kernel._source, kernel._name)
    entry.load(device)
    kernel._latest = entry, device


def _cut(offsets: NumPyArray, longest: int, piece: int) -> tuple[NumPyArray, NumPyArray]:
    """The long rows' pieces, each a row and its positions; and those rows with their pieces."""
    rows = np.flatnonzero(np.diff(offsets) > longest)
    starts, ends = offsets[rows].astype(np.int64), offsets[rows + 1].astype(np.int64)
    counts = -((starts - ends) // piece)
    lasts = np.cumsum(counts)
    owners = np.repeat(np.arange(len(rows)), counts)
    firsts = starts[owners] + (np.arange(len(owners)) - (lasts - counts)[owners]) * piece
    pieces = np.column_stack((rows[owners], firsts, np.minimum(firsts + piece, ends[owners])))
    return pieces.astype(np.uint32), np.column_stack((rows, lasts - counts, lasts)).astype(
        np.uint32
    )


class Traversal:
    def __init__(
        self,
        source: Source,
        text: Text,
        relation: Relation,
        arguments: Arguments,
        lanes: Lanes | None,
    ) -> None:
        """`arguments` decide the device, and the library of the results. They are not kept."""
        self.device = device = arguments.choose_device(source.options.target)
        self._is_away, self._has_tensors = is_away(arguments, device), arguments.has_tensors
        by_edge = text.scalars("edge")
        state_scalars = sum(value.state_scalars for value in text.values)
        self.schedule = schedule = Schedule(
            relation.offsets,
            relation.hit_rate,
            text.features,
            gathered=text.scalars("other") + by_edge * relation.is_sorted_apart,
            streamed=1 if relation.is_sorted_apart else by_edge,
            shared=text.scalars("shared"),
            results=state_scalars,
            sums_per_wave=any(output.is_per_wave for output in text.outputs),
            may_pack=relation.hit_rate == 1
            and text.scalars("own") <= _MOST_PACKED_OWN
            and all(value.combines_cheaply for value in text.values),
            target=device.place.target,
            lanes=lanes,
        )
        pieces, runs = _cut(relation.offsets, schedule.longest, schedule.piece)
        self.source = source.extend(text.source(relation, schedule, len(runs) != 0))
        self.launches: list[Launch] = []
        self._waves, self._most_groups = 0, text.most_groups
        fixed: dict[str, Any] = {"argot_relation": relation.on(device), **text.numbers}
        if len(runs) != 0:
            fixed["argot_longest"] = schedule.longest
        self._add("argot_aggregate", relation.rows, schedule.rows_per_group, fixed)
        self.kernel, self.explanation = self.launches[0].kernel, schedule.explanation

        self._allocators: dict[str, Callable[[], Any]] = {}
        if len(runs) != 0:
            for name, spans in (("argot_reduce_pieces", pieces), ("argot_merge_pieces", runs)):
                self._add(
                    name,
                    len(spans),
                    schedule.most_waves,
                    fixed | {"argot_spans": resident(spans, device)},
                )
            words = len(pieces) * text.features * max(state_scalars, 1) * _WIDEST_SCALAR // 4
            if words >= 2**30:
                raise ArgumentError(
                    "the long rows' partial results would take 4 GiB; use fewer features"
                )
            self._allocators["argot_partials"] = allocator(
                arguments, device, (words,), np.dtype("u4")
            )
        for output in text.outputs:
            shape = (self._waves,) * output.is_per_wave + output.shape
            new = allocator(arguments, device, shape, output.dtype)
            self._allocators[output.name] = (
                functools.partial(_zeroed, new) if output.is_per_wave else new
            )

    def _add(self, name: str, rows: int, per_group: int, fixed: dict[str, Any]) -> None:
        per_group = max(per_group, -(-rows // self._most_groups))
        groups = -(-rows // per_group)
        share = {"argot_rows": rows, "argot_per_group": per_group, "argot_first_wave": self._waves}
        self.launches.append(Launch(kernel_of(self.source, name), groups, fixed | share))
        self._waves += groups * self.schedule.most_waves

    def compile(self) -> None:
        for launch in self.launches:
            precompile(launch.kernel, self.device)

    def allocate(self) -> dict[str, Any]:
        return {name: new() for name, new in self._allocators.items()}

    def run(self, inputs: dict[str, Any]) -> dict[str, Any]:
        outputs = self.allocate()
        for kernel, groups, fixed in self.launches:
            kernel.launch_groups(groups, **fixed, **inputs, **outputs)
        results: dict[str, Any] = self.for_caller(outputs)
        return results

    def for_caller(self, result: Any) -> Any:
        return bring_home(result, self._has_tensors) if self._is_away else result


def _zeroed(new: Callable[[], Any]) -> Any:
    array = new()
    if isinstance(array, Array):
        return Array(array._device, array.shape, array.dtype)
    array[...] = 0
    return array
