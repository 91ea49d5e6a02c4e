"""The kernel that maps a function over strided arrays.

Its code depends only on the pattern of each array's strides. Sizes and strides are uniforms, so a
new shape needs no new compile.
"""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

from argot._errors import ArgumentError
from argot._leaves import FlatCall, Leaf
from argot._scalars import Shape, dense_strides, is_dense
from argot._signature import spell

SHAPE = "argot_shape"

_GROUP = 256
# Rows of this length or more get groups of their own, within which an index needs no division.
_ROW_GROUP = 64
_MAX_GROUPS_ALONG_X = 65535  # The least that Vulkan allows.
_MAX_INDEX = 2**31


class Strided(NamedTuple):
    """An array, as it is broadcast to the map's shape. Strides count bytes."""

    name: str
    strides: Shape
    trailing_strides: Shape  # Of the leaf's own axes.
    may_move_whole: bool = True  # It is aligned as the device needs the leaf's type to be.


def _collapse(shape: Shape, arrays: Sequence[Shape]) -> tuple[Shape, list[Shape]]:
    """The same walk with as few axes as the strides allow, and at least one."""
    sizes: list[int] = []
    columns: list[list[int]] = []
    for axis, size in enumerate(shape):
        column = [strides[axis] for strides in arrays]
        if size == 1:
            continue
        if sizes and columns[-1] == [stride * size for stride in column]:
            sizes[-1], columns[-1] = sizes[-1] * size, column
        else:
            sizes.append(size)
            columns.append(column)
    if not sizes or 0 in sizes:
        return (math.prod(sizes),), [(0,)] * len(arrays)
    return tuple(sizes), [tuple(column[i] for column in columns) for i in range(len(arrays))]


class MapKernel:
    def __init__(self, call: FlatCall, shape: Shape, arrays: Sequence[Strided | None]) -> None:
        """`arrays` has an item for each input leaf and then each output; None for a uniform."""
        self._total = math.prod(shape)
        if self._total >= _MAX_INDEX:
            raise ArgumentError(f"a map has fewer than 2**31 elements, and got the shape {shape}")
        self.entry_point = "argot_map_" + call.signature.name.replace(".", "_")
        # For each array: its parameter, where that starts from the array's address, and its size.
        self.spans: dict[int, tuple[str, int, int]] = {}
        self._numbers: dict[str, int] = {}
        self._globals = [f"uniform {spell(p.type)} {name};" for name, p in call.whole.items()]

        given = {i: array for i, array in enumerate(arrays) if array is not None}
        self._sizes, strides = _collapse(shape, [array.strides for array in given.values()])
        body, exits = self._position(), list[str]()
        collapsed = dict(zip(given, strides, strict=True))
        values = []
        for i, leaf in enumerate(call.inputs + call.outputs):
            if i not in given:
                values.append(self.uniform_name(i))
                self._globals.append(f"uniform {leaf.spelling} {values[-1]};")
                continue
            is_output = i >= len(call.inputs)
            values.append(f"argot_value{i}")
            body.append(f"{leaf.spelling} {values[-1]};")
            array = given[i]._replace(strides=collapsed[i])
            (exits if is_output else body).append(self._access(i, leaf, array, is_output))
        body += call.statements(values[: len(call.inputs)], values[len(call.inputs) :]) + exits
        self._body = body

    @staticmethod
    def uniform_name(leaf_index: int) -> str:
        return f"argot_uniform{leaf_index}"

    @property
    def shape_bytes(self) -> bytes:
        return struct.pack(f"{len(self._numbers)}I", *(n % 2**32 for n in self._numbers.values()))

    @property
    def source(self) -> str:
        lines = [
            f"struct argot_Shape {{ uint {', '.join(self._numbers)}; }}",
            f"uniform argot_Shape {SHAPE};",
            *self._globals,
            f"[numthreads({self._group_size}, 1, 1)]",
            f"void {self.entry_point}(uint3 argot_thread : SV_DispatchThreadID,",
            "        uint3 argot_group : SV_GroupID, uint3 argot_local : SV_GroupThreadID) {",
            *(f"    {line}" for line in self._body),
            "}",
        ]
        return "\n".join(lines) + "\n"

    def _number(self, name: str, value: int) -> str:
        self._numbers[f"argot_{name}"] = value
        return f"{SHAPE}.argot_{name}"

    def _position(self) -> list[str]:
        """Defines argot_i, which counts the elements, and an argot_axisN for each axis."""
        sizes, last = self._sizes, len(self._sizes) - 1
        by_rows = last > 0 and sizes[last] >= _ROW_GROUP
        self._group_size = _ROW_GROUP if by_rows else _GROUP
        groups_in_row = -(-(sizes[last] if by_rows else self._total) // self._group_size)
        rows = math.prod(sizes[:last]) if by_rows else 1
        height = -(-groups_in_row * rows // _MAX_GROUPS_ALONG_X)
        width = -(-groups_in_row * rows // max(height, 1))
        self.groups = (width, height, 1)

        if by_rows:
            across = self._number("groups_in_row", groups_in_row)
            length = self._number(f"size{last}", sizes[last])
            lines = [
                f"uint argot_g = argot_group.y * {self._number('width', width)} + argot_group.x;",
                f"uint argot_rest = argot_g / {across};",
                f"uint argot_axis{last} = (argot_g - argot_rest * {across}) * {_ROW_GROUP}"
                " + argot_local.x;",
                f"if (argot_rest >= {self._number('rows', rows)}) return;",
                f"if (argot_axis{last} >= {length}) return;",
                f"uint argot_i = argot_rest * {length} + argot_axis{last};",
            ]
        else:
            lines = [
                f"uint argot_i = argot_thread.y * {self._number('width', width * _GROUP)}"
                " + argot_thread.x;",
                f"if (argot_i >= {self._number('total', self._total)}) return;",
                "uint argot_rest = argot_i;",
            ]
        for axis in range(last - by_rows, 0, -1):
            size = self._number(f"size{axis}", sizes[axis])
            lines.append(f"uint argot_axis{axis} = argot_rest % {size}; argot_rest /= {size};")
        return [*lines, "uint argot_axis0 = argot_rest;"]

    def _access(self, i: int, leaf: Leaf, array: Strided, is_output: bool) -> str:
        """Declares the array's buffer, and gives the statement that moves argot_value{i}."""
        scalar_size = leaf.scalar.dtype.itemsize
        whole_size = scalar_size * math.prod(leaf.shape)
        is_bool = leaf.scalar.tag == "bool"  # One byte in NumPy, and four in a buffer.
        moves_whole = not leaf.shape or (
            array.may_move_whole
            and not is_bool
            and is_dense(leaf.shape, array.trailing_strides, scalar_size)
            and all(stride % whole_size == 0 for stride in array.strides)
        )
        unit = whole_size if moves_whole else scalar_size
        sizes = self._sizes if moves_whole else self._sizes + leaf.shape
        strides = array.strides if moves_whole else array.strides + array.trailing_strides
        steps = tuple(stride // unit for stride in strides)
        reaches = [(size - 1) * step for size, step in zip(sizes, steps, strict=True)]
        before = -sum(reach for reach in reaches if reach < 0) if self._total else 0
        length = sum(map(abs, reaches)) + 1 if self._total else 0
        if length >= _MAX_INDEX:
            raise ArgumentError(f"'{array.name}' spans {length} elements; a map takes under 2**31")

        buffer = f"argot_array{i}"
        self.spans[i] = (buffer, -before * unit, length * unit)
        stored = "uint8_t" if is_bool else leaf.spelling if moves_whole else leaf.scalar.spelling
        self._globals.append(f"{'RW' * is_output}StructuredBuffer<{stored} > {buffer};")

        terms = [self._number(f"start{i}", before)] if before else []
        if moves_whole and (steps == dense_strides(sizes, 1) or self._total <= 1):
            terms, steps = ["argot_i"], ()
        for axis, step in enumerate(steps):
            if step == 1 and axis >= len(self._sizes) - 1:
                terms.append(f"argot_axis{axis}")
            elif step != 0:
                terms.append(f"argot_axis{axis} * {self._number(f'step{i}_{axis}', step)}")
        own_axes = range(len(self._sizes), len(sizes))
        element = f"{buffer}[{' + '.join(terms) or 0}]"
        value = f"argot_value{i}" + "".join(f"[argot_axis{axis}]" for axis in own_axes)
        if is_output:
            move = f"{element} = {f'uint8_t({value})' if is_bool else value};"
        else:
            move = f"{value} = {element}{' != 0' * is_bool};"
        loops = (
            f"for (uint argot_axis{a} = 0; argot_axis{a} < {sizes[a]}; ++argot_axis{a}) "
            for a in own_axes
        )
        return "".join(loops) + move
