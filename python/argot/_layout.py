"""How the types of reflection lie in memory, in NumPy's terms."""

import dataclasses
import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from argot._array import host_view
from argot._errors import ArgumentError
from argot._scalars import BY_TAG, DType, NumPyArray, Shape, is_dense
from argot._staging import Stage, note_written

Reflected: TypeAlias = dict[str, Any]


class Field(NamedTuple):
    """Numbers of one type at regular steps. A struct has one for each innermost field."""

    names: tuple[str, ...]
    dtype: DType
    shape: Shape = ()
    strides: Shape = ()
    offset: int = 0

    def of(self, whole: Any) -> Any:
        for name in self.names:
            whole = whole[name]
        return whole


def members_of(struct: Reflected) -> dict[str, tuple[str, int, Reflected]]:
    """By name, each field's path, offset and type. Those of a base come first."""
    members = {}
    for field in struct["fields"]:
        if field["name"] == "_0" and struct["name"] and field["type"]["kind"] == "struct":
            for name, (path, offset, of) in members_of(field["type"]).items():
                members[name] = f"_0.{path}", field["offset"] + offset, of
        else:
            members[field["name"]] = field["name"], field["offset"], field["type"]
    return members


def fields_of(of: Reflected) -> list[Field]:
    match of["kind"]:
        case "struct":
            return [
                inner._replace(names=(name, *inner.names), offset=offset + inner.offset)
                for name, (_, offset, member) in members_of(of).items()
                for inner in fields_of(member)
            ]
        case "array":
            return [
                inner._replace(
                    shape=(of["count"], *inner.shape), strides=(of["stride"], *inner.strides)
                )
                for inner in fields_of(of["element"])
            ]
        case "pointer":
            return [Field((), np.dtype(np.uint64))]
    dtype = BY_TAG[of["scalar"]].dtype
    if of["kind"] == "matrix":
        strides = (of["stride"], dtype.itemsize)[:: 1 if of["order"] == "row_major" else -1]
        return [Field((), dtype, (of["rows"], of["columns"]), strides)]
    if of["kind"] == "vector":
        return [Field((), dtype, (of["count"],), (dtype.itemsize,))]
    return [Field((), dtype)]


def describe_array(dtype: DType, trailing: Shape) -> str:
    ending = f" with shape (..., {', '.join(map(str, trailing))})" if trailing else ""
    return f"an array of {dtype}{ending}"


def ends_with(shape: Shape, trailing: Shape) -> bool:
    return len(shape) >= len(trailing) and shape[len(shape) - len(trailing) :] == trailing


@dataclasses.dataclass(frozen=True)
class Element(Stage):
    """An element of a buffer. As a stage, it lays out again arrays that have the same fields."""

    name: str = dataclasses.field(compare=False)  # Of the parameter.
    fields: tuple[Field, ...]
    stride: int

    @property
    def is_struct(self) -> bool:
        return not self.fields or bool(self.fields[0].names)

    def matches(self, dtype: DType, shape: Shape) -> bool:
        """Whether a contiguous array of that dtype and shape is a run of these elements."""
        if dtype.names is not None:
            return self.is_struct and dtype.itemsize == self.stride and self._has_fields(dtype)
        if not self.is_struct:
            [field] = self.fields
            size = field.dtype.itemsize
            if math.prod(field.shape) * size == self.stride and is_dense(
                field.shape, field.strides, size
            ):
                return dtype == field.dtype and ends_with(shape, field.shape)
        # Each row holds one element, as its bytes or as its only type of number.
        fits = dtype == np.uint8 or all(field.dtype == dtype for field in self.fields)
        return fits and bool(shape) and shape[-1] * dtype.itemsize == self.stride

    def _has_fields(self, dtype: DType) -> bool:
        probe = np.empty((), dtype)
        for field in self.fields:
            try:
                part = field.of(probe)
            except (IndexError, ValueError):
                return False
            offset = part.ctypes.data - probe.ctypes.data
            if (part.dtype, part.shape, part.strides, offset) != field[1:]:
                return False
        return True

    def _pairs(self, value: Any, raw: NumPyArray | None) -> tuple[NumPyArray, list[Any]]:
        """The bytes, which are made if `raw` is None, and for each field its array and its view."""
        pairs = []
        for field in self.fields:
            name = ".".join((self.name, *field.names))
            need = describe_array(field.dtype, field.shape)
            try:
                given = field.of(value if isinstance(value, dict) else host_view(value))
            except (KeyError, IndexError, ValueError):
                raise ArgumentError(f"'{name}' needs {need}, and got no such field") from None
            data = host_view(given)
            batch = data.shape[: data.ndim - len(field.shape)]
            if raw is None:
                raw = np.zeros((*batch, self.stride), np.uint8)
            # A kernel's bool is a 32-bit number.
            is_bool = data.dtype == np.bool_ and field.dtype == np.uint32
            if (data.dtype != field.dtype and not is_bool) or data.shape != (
                *raw.shape[:-1],
                *field.shape,
            ):
                raise ArgumentError(
                    f"'{name}' needs {need} that is as long as the other fields, and got an array"
                    f" of {data.dtype} with shape {data.shape}"
                )
            if raw.size:
                strides = (*raw.strides[:-1], *field.strides)
                pairs.append(
                    (given, np.ndarray(data.shape, field.dtype, raw, field.offset, strides))
                )
        return np.zeros((0, self.stride), np.uint8) if raw is None else raw, pairs

    def convert(self, value: Any) -> NumPyArray:
        raw, pairs = self._pairs(value, None)
        for given, view in pairs:
            view[...] = host_view(given)
        return raw

    def restore(self, value: Any, converted: NumPyArray) -> None:
        for given, view in self._pairs(value, converted)[1]:
            host_view(given)[...] = view
            note_written(given)
        note_written(value)
