"""Launches that are checked once, and then replayed with no return to Python between them."""

from collections.abc import Sequence
from typing import Any

from argot import _native
from argot._device import Device
from argot._errors import ArgumentError
from argot._function import Function
from argot._launch import parse_size
from argot._operands import Operand


class Recording:
    """It keeps the arrays that it is given, and reads and writes them in place at each replay."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._sequence = device.context.sequence()
        self._arrays: list[object] = []

    def launch(self, function: Function, size: int | Sequence[int], /, **named: Any) -> None:
        self._record(function, size, False, named)

    def launch_groups(
        self, function: Function, count: int | Sequence[int], /, **named: Any
    ) -> None:
        self._record(function, count, True, named)

    def replay(self, count: int = 1) -> None:
        self._sequence.replay(count, self._device.stream())

    def _record(self, function: Function, size: Any, counts_groups: bool, named: Any) -> None:
        head = (parse_size(tuple(size) if isinstance(size, list) else size), counts_groups)
        plan = function._plan_launch(head, (), named, self._device)
        if not isinstance(plan, _native.Plan):
            raise ArgumentError(
                f"a recorded launch needs arrays that are contiguous and on {self._device.place}"
            )
        plan.record(self._sequence, named)
        self._arrays += [leaf.value for leaf in Operand(named, ("",), {}).leaves()]
