"""Plans a function's map over arrays."""

import math
from collections.abc import Sequence
from typing import Any

from argot import _native
from argot._binder import Binder, alignment_on, is_on, stage_upload
from argot._device import HOST, Device
from argot._launch import is_constant
from argot._leaves import FlatCall, Leaf
from argot._map_kernel import SHAPE, MapKernel, Strided
from argot._matching import Match, batch_shape
from argot._operands import Arguments, Operand
from argot._results import allocator, bring_home, is_away, takes_strides, unbox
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


def _overlap(a: Operand, b: Operand) -> bool:
    if b.dtype is None or a.place != b.place:
        return False
    if a.address == 0:  # Some devices give their memory no address.
        return a.value is b.value
    (start, end), (other_start, other_end) = _extent(a), _extent(b)
    return start < other_end and other_start < end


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


def _walking_order(shape: Shape, arrays: Sequence[Strided]) -> Shape:
    """The axes from the outermost in memory, if the arrays that are not broadcast agree on that."""
    axes = [axis for axis, size in enumerate(shape) if size > 1]
    orders = set()
    for array in arrays:
        distances = {axis: abs(array.strides[axis]) for axis in axes}
        if all(distances.values()):
            orders.add(tuple(sorted(axes, key=distances.__getitem__, reverse=True)))
    moved = iter(orders.pop() if len(orders) == 1 else axes)
    return tuple(next(moved) if size > 1 else axis for axis, size in enumerate(shape))


def _permute(values: Shape, order: Shape) -> Shape:
    return tuple(values[axis] for axis in order)


def _fresh(leaf: Leaf, shape: Shape, order: Shape) -> Strided:
    strides = dense_strides(_permute(shape, order) + leaf.shape, leaf.scalar.dtype.itemsize)
    own = tuple(strides[order.index(axis)] for axis in range(len(shape)))
    return Strided("the result", own, strides[len(shape) :])


def dense_entry(source: Source, call: FlatCall) -> Entry:
    """The kernel for arrays that are all contiguous and of one shape."""
    kernel = MapKernel(
        call, (2,), [_fresh(leaf, (2,), (0,)) for leaf in call.inputs + call.outputs]
    )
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
        clobbers = is_written and self._may_clobber(leaf, operand)
        if clobbers or operand.is_negated or not (is_aligned or 0 in operand.shape):
            self._staging.add(operand, dense_copy(operand), is_written)

    def _may_clobber(self, leaf: Leaf, output: Operand) -> bool:
        """Whether writing one element of `output` may change what another element reads."""
        match, layout = self._match, (output.address, output.shape, output.strides, leaf.shape)
        in_step = [
            operand
            for own, operand in zip(match.call.inputs, match.inputs, strict=True)
            if (operand.address, operand.shape, operand.strides, own.shape) == layout
        ]
        others = (o for o in self._arguments.leaves if o not in (*in_step, *match.outputs))
        return any(_overlap(output, other) for other in others)

    def _write_plan(self) -> _native.Plan:
        call, match, shape = self._match.call, self._match, self._shape
        operands = match.inputs + match.outputs
        leaves = call.inputs + call.outputs
        arrays = [
            _strided(leaf, operand, shape, self.device) if operand.is_array else None
            for leaf, operand in zip(leaves, operands, strict=False)
        ]
        made = leaves[len(operands) :]
        may_reorder = takes_strides(self._arguments, self.device)
        order = _walking_order(shape, [array for array in arrays if array and may_reorder])
        fresh = [_fresh(leaf, shape, order) for leaf in made]
        walked = [a and a._replace(strides=_permute(a.strides, order)) for a in arrays + fresh]
        kernel = MapKernel(call, _permute(shape, order), walked)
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
        for leaf, array in zip(made, fresh, strict=True):
            layout = shape + leaf.shape, leaf.scalar.dtype, array.strides + array.trailing_strides
            binder.plan.add_result(allocator(self._arguments, self.device, *layout))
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
