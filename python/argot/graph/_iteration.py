"""Steps that each take the result of the last, recorded once and replayed between two buffers."""

import functools
from typing import Any

import numpy as np

from argot._array import host_view, upload
from argot._binder import is_on
from argot._errors import ArgumentError
from argot._native import Kind
from argot._operands import Arguments, Operand, Path
from argot._recording import Recording
from argot._staging import ToPython, dense_copy, fetch
from argot.graph._forward import Aggregation
from argot.graph._inputs import Input, refuse_tracked
from argot.graph._structure import resident
from argot.graph._text import Text, count_of, to_flat
from argot.graph._traversal import Traversal, kernel_of

# With a tolerance, the host looks after so many pairs of steps, and may launch no more.
_PAIRS_UNWATCHED = 64
_CHANGED, _DONE, _STEPS = range(3)

_PROGRESS = f"""uniform float argot_tolerance;
RWStructuredBuffer<uint> argot_progress;
[numthreads(1, 1, 1)] void argot_end_step() {{
    if (argot_progress[{_DONE}] != 0) return;
    argot_progress[{_STEPS}] += 1;
    argot_progress[{_DONE}] = uint(argot_progress[{_CHANGED}] == 0);
    argot_progress[{_CHANGED}] = 0;
}}"""


class Iteration:
    def __init__(
        self, aggregation: Aggregation, arguments: Arguments, state: Path, watches: bool
    ) -> None:
        self._aggregation, self._state, self._watches = aggregation, state, watches
        text, results = aggregation.forward()
        operand = next(leaf for leaf in arguments.leaves if leaf.path == state)
        if aggregation.gives_tuple:
            raise ArgumentError("a step has one result; join its messages with 'node'")
        self._result, dtype, shape = (
            text.outputs[0].name,
            text.outputs[0].dtype,
            text.outputs[0].shape,
        )
        if (operand.dtype, operand.shape) != (dtype, shape):
            raise operand.refuse(f"to be like a step's result, of {dtype} with shape {shape}")
        refuse_tracked(arguments, "'iterate'; detach it, or call 'aggregate' in a loop")
        if watches:
            self._watch(text, results[0])
        relation = aggregation.structure.forward
        self._traversal = Traversal(
            aggregation.source, text, relation, arguments, aggregation.lanes
        )

    def _watch(self, text: Text, result: str) -> None:
        leaf = self._aggregation.results[0]
        text.inputs.append(
            Input("argot_previous", "destination", leaf.spelling, leaf, text.features)
        )
        text.declarations.append(_PROGRESS)
        text.before.append(f"if (argot_progress[{_DONE}] != 0) return;")
        new, old = (
            text.define(text.per_row, "let", to_flat(leaf, value))
            for value in (result, "argot_previous")
        )
        settled = " & ".join(
            f"(({a} == {b}) | (float({a} > {b} ? {a} - {b} : {b} - {a}) <= argot_tolerance))"
            for a, b in ((f"{new}[{i}]", f"{old}[{i}]") for i in range(count_of(leaf)))
        )
        # Reading first spares the threads a fight over the line.
        flag = f"argot_progress[{_CHANGED}]"
        text.per_row.append(f"if (!({settled}) && {flag} == 0) {flag} = 1;")

    def _in_place(self, operand: Operand) -> Any:
        """A recording can't convert an array at each launch, as a call would."""
        device = self._traversal.device
        if operand.kind is Kind.DICT:
            return {name: self._in_place(part) for name, part in operand.parts.items()}
        if not operand.is_array:
            return operand.value
        if operand.shape == ():
            shared = [i.parameter for i in self._aggregation.inputs if i.side == "shared"]
            if operand.path[0] not in shared:
                return ToPython().convert(operand.value)
        if not is_on(device, operand):
            return upload(operand.value, device)
        return operand.value if operand.is_dense else dense_copy(operand).convert(operand.value)

    def run(self, named: dict[str, Any], steps: int, tolerance: float | None) -> tuple[Any, int]:
        traversal, state = self._traversal, fetch(self._state, (), named)
        given = self._aggregation.bind(named)
        evolving = [
            i.parameter
            for i in self._aggregation.inputs
            if given[i.parameter] is state and i.side in ("source", "destination")
        ]
        bound = self._in_place(Operand(given, (), {}))
        progress = resident(np.zeros(3, np.uint32), traversal.device)
        if self._watches:
            bound |= {"argot_progress": progress, "argot_tolerance": tolerance}
        first, odd, even = bound[evolving[0]], traversal.allocate(), traversal.allocate()
        evolving += ["argot_previous_data"] * self._watches

        record = functools.partial(self._record, bound, evolving)
        to_even = (odd[self._result], even)
        record((first, odd)).replay()
        pairs, single = divmod(steps - 1, 2)
        both = record(to_even, (even[self._result], odd))
        while pairs != 0 and not (self._watches and host_view(progress)[_DONE]):
            batch = min(pairs, _PAIRS_UNWATCHED) if self._watches else pairs
            both.replay(batch)
            pairs -= batch
        last = record(to_even)
        last.replay(single)
        # The recordings' arrays must outlive their launches.
        traversal.device.context.wait(traversal.device.stream())
        taken = int(host_view(progress)[_STEPS]) if self._watches else steps
        return traversal.for_caller((odd if taken % 2 else even)[self._result]), taken

    def _record(
        self, bound: dict[str, Any], evolving: list[str], *steps: tuple[Any, dict[str, Any]]
    ) -> Recording:
        recording = Recording(self._traversal.device)
        for state, outputs in steps:
            named = bound | dict.fromkeys(evolving, state) | outputs
            for kernel, groups, fixed in self._traversal.launches:
                recording.launch_groups(kernel, groups, **fixed, **named)
            if self._watches:
                end_step = kernel_of(self._traversal.source, "argot_end_step")
                recording.launch_groups(end_step, 1, argot_progress=bound["argot_progress"])
        return recording
