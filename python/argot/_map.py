"""Plans a function's map over arrays."""

import math
from typing import Any

from argot import _native
from argot._binder import Binder, alignment_on, is_on, stage_upload
from argot._device import HOST, Device
from argot._launch import is_constant
from argot._leaves import FlatCall, Leaf
from argot._map_kernel import SHAPE, MapKernel, Strided
from argot._matching import Match, batch_shape
from argot._native import Kind
from argot._operands import Arguments, Operand
from argot._results import allocator, bring_home, is_away, unbox
from argot._scalars import Shape, dense_strides
from argot._source import Entry, Source
from argot._staging import Call, Staging, ToPython, dense_copy


def _extent(operand: Operand) -> tuple[int, int]:
    assert operand.dtype is not None
    reaches = [max(n - 1, 0) * step for n, step in zip(operand.shape, operand.strides, strict=True)]
    return (
        operand.address + sum(reach for reach in reaches if reach < 0),
        operand.address + sum(reach for reach in reaches if reach > 0) + operand.dtype.itemsize,
    )


def _may_clobber(output: Operand, other: Operand) -> bool:
    """Whether writing one element of `output` may change another of `other`."""
    if (
        other.dtype is None
        or other.place != output.place
        or Kind.MEMORY in (output.kind, other.kind)
    ):
        return False
    (start, end), (other_start, other_end) = _extent(output), _extent(other)
    layouts = [(a.address, a.shape, a.strides) for a in (output, other)]
    return start < other_end and other_start < end and layouts[0] != layouts[1]


def _strided(leaf: Leaf, operand: Operand, shape: Shape, device: Device) -> Strided:
    own = batch_shape(leaf, operand)
    strides = [0 if n == 1 else stride for n, stride in zip(own, operand.strides, strict=False)]
    size = leaf.scalar.dtype.itemsize
    return Strided(
        operand.name,
        (0,) * (len(shape) - len(own)) + tuple(strides),
        operand.strides[len(own) :],
        operand.address % alignment_on(device, size, size * math.prod(leaf.shape)) == 0,
    )


def _fresh(leaf: Leaf, shape: Shape) -> Strided:
    strides = dense_strides(shape + leaf.shape, leaf.scalar.dtype.itemsize)
    return Strided("the result", strides[: len(shape)], strides[len(shape) :])


def dense_entry(source: Source, call: FlatCall) -> Entry:
    """The kernel for arrays that are all contiguous and of one shape."""
    kernel = MapKernel(call, (2,), [_fresh(leaf, (2,)) for leaf in call.inputs + call.outputs])
    return Entry(source.extend(kernel.source), kernel.entry_point)


class MapPlanner:
    def __init__(self, source: Source, match: Match, arguments: Arguments) -> None:
        self._source, self._match, self._arguments = source, match, arguments
        self._shape = match.broadcast_shape()
        self.device = arguments.choose_device(source.options.target)
        self._may_copy = source.options.target is not None
        self._staging = Staging()
        self.entry: Entry | None = None

    def plan(self, again: Call) -> _native.Plan | Call:
        """`again` makes the same call with other arguments."""
        call, match = self._match.call, self._match
        for leaf, operand in zip(call.inputs, match.inputs, strict=True):
            self._place(leaf, operand, is_written=False)
        for leaf, operand in zip(call.outputs, match.outputs, strict=False):
            self._place(leaf, operand, is_written=True)
        plan = None if self._staging else self._write_plan()
        if plan is not None and not self._staging:
            return plan
        staged = self._staging.around(again)
        if match.outputs or not is_away(self._arguments, self.device):
            return staged
        as_tensors = self._arguments.has_tensors
        return lambda positional, named: bring_home(staged(positional, named), as_tensors)

    def _place(self, leaf: Leaf, operand: Operand, is_written: bool) -> None:
        if not operand.is_array:
            return
        if not is_on(self.device, operand):
            if operand.place == HOST and operand.shape == leaf.shape and not is_written:
                self._staging.add(operand, ToPython())  # One value, so it can be a uniform.
            else:
                stage_upload(self._staging, operand, self.device, self._may_copy, is_written)
            return
        size = leaf.scalar.dtype.itemsize
        is_aligned = all(number % size == 0 for number in (operand.address, *operand.strides))
        clobbers = is_written and any(_may_clobber(operand, other) for other in self._read())
        if clobbers or operand.is_negated or not (is_aligned or 0 in operand.shape):
            self._staging.add(operand, dense_copy(operand), is_written)

    def _read(self) -> list[Operand]:
        written = self._match.outputs
        return [leaf for leaf in self._arguments.leaves if leaf not in written]

    def _write_plan(self) -> _native.Plan:
        call, match, shape = self._match.call, self._match, self._shape
        operands = match.inputs + match.outputs
        leaves = call.inputs + call.outputs
        arrays = [
            _strided(leaf, operand, shape, self.device) if operand.is_array else None
            for leaf, operand in zip(leaves, operands, strict=False)
        ]
        made = leaves[len(operands) :]
        kernel = MapKernel(call, shape, arrays + [_fresh(leaf, shape) for leaf in made])
        self.entry = Entry(self._source.extend(kernel.source), kernel.entry_point)
        binder = Binder(self.entry.load(self.device), self._staging, self._may_copy)
        binder.plan.set_groups(kernel.groups)
        binder.bind_constant(SHAPE, kernel.shape_bytes)

        indices = [operand.index for operand in operands]
        indices += [len(self._arguments.leaves) + i for i in range(len(made))]
        for i, index in enumerate(indices):
            if i in kernel.spans:
                name, offset, size = kernel.spans[i]
                binder.bind_memory(name, index, offset, size)
            else:
                binder.bind(kernel.uniform_name(i), operands[i])
        for name, operand in match.whole.items():
            binder.bind(name, operand, is_constant(call.whole[name]))
        for name, (operand, variable) in match.globals.items():
            binder.bind(name, operand, is_constant(variable))
        for operand in match.outputs:
            binder.note_written(operand)
        for leaf in made:
            dtype = leaf.scalar.dtype
            binder.plan.add_result(
                allocator(self._arguments, self.device, shape + leaf.shape, dtype)
            )
        if made:
            self._set_finish(binder.plan)
        return binder.plan

    def _set_finish(self, plan: _native.Plan) -> None:
        call, as_tensors = self._match.call, self._arguments.has_tensors

        def finish(*arrays: Any) -> Any:
            return call.assemble(*map(unbox, arrays))

        if is_away(self._arguments, self.device):
            plan.set_finish(lambda *arrays: bring_home(call.assemble(*arrays), as_tensors))
        elif call.result_type.fields or not self._shape:
            plan.set_finish(finish)
