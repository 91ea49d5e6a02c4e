"""Checks arguments against a kernel's parameters, and writes them into a plan."""

import math

from argot import _c, _native
from argot._device import HOST, Device
from argot._errors import ArgumentError
from argot._layout import (
    Element,
    Field,
    Reflected,
    describe_array,
    ends_with,
    fields_of,
    members_of,
)
from argot._native import Kind
from argot._operands import NUMBERS, Operand
from argot._source import Kernel
from argot._staging import Staging, ToPython, Upload, dense_copy
from argot._textures import sampler_bytes, to_image

_MEMORY = ("structured_buffer", "typed_buffer", "raw_buffer", "pointer")
_GPU_ALIGNMENT = 16


def alignment_on(device: Device, scalar_size: int, stride: int) -> int:
    """A GPU's code moves an element in the widest pieces that its stride allows."""
    return scalar_size if device.is_host else math.gcd(stride, _GPU_ALIGNMENT)


def is_on(device: Device, operand: Operand) -> bool:
    return operand.place == device.place or (operand.place == HOST and device.is_host)


def stage_upload(
    staging: Staging, operand: Operand, device: Device, may_copy: bool, is_written: bool
) -> None:
    """For a host array, and a device that can't reach it."""
    if not may_copy:
        raise ArgumentError(
            f"'{operand.name}' needs an array on {device.place}, like the others,"
            " and got one on cpu"
        )
    staging.add(operand, Upload(device), is_written)


def check_number(operand: Operand, kind: str) -> None:
    """`kind` is NumPy's letter for the type that it must fit."""
    if operand.kind not in NUMBERS or (operand.kind is Kind.REAL and kind != "f"):
        raise operand.refuse({"f": "a number", "b": "a bool"}.get(kind, "an integer"))


def _is_plain(of: Reflected) -> bool:
    """Whether it is numbers alone, with no names."""
    if of["kind"] == "array":
        return _is_plain(of["element"])
    return of["kind"] in ("scalar", "vector", "matrix")


class Binder:
    """If anything is added to `staging`, the plan is incomplete and must be dropped."""

    def __init__(self, kernel: Kernel, staging: Staging, may_copy: bool) -> None:
        """`may_copy` lets the host's arrays be copied to a device that can't reach them."""
        self._kernel, self._device = kernel, kernel.device
        self._staging, self._may_copy = staging, may_copy
        stream = self._device.stream if self._device.has_streams else None
        self.plan = _native.Plan(kernel.function, stream)

    def bind_constant(self, name: str, data: bytes) -> None:
        self.plan.bind_bytes(self._kernel.find(name)[0], _c.VALUE_BYTES, data)

    def bind_memory(self, name: str, index: int, offset: int, size: int) -> None:
        """Unchecked. A device that takes no addresses gets the whole of an Array."""
        kind = _c.VALUE_MEMORY if self._device.takes_addresses else _c.VALUE_BUFFER
        self.plan.bind_operand(self._kernel.find(name)[0], kind, index, offset, size)

    def note_written(self, operand: Operand) -> None:
        if operand.kind is Kind.TENSOR:
            self.plan.note_written(operand.index)

    def bind(self, name: str, operand: Operand, is_constant: bool = False) -> None:
        """`is_constant` says that nothing writes through `name`, if it is a pointer."""
        try:
            slot, of = self._kernel.find(name)
        except ArgumentError:
            # A struct or array of resources has no slot of its own, but its parts have.
            if not operand.parts:
                raise
            return self._bind_parts(name, operand)
        kind = of["kind"]
        if kind in _MEMORY:
            self._bind_buffer(name, of, operand, of.get("writable", not is_constant))
        elif kind == "texture" and operand.kind is Kind.IMAGE:
            self.plan.bind_operand(slot, _c.VALUE_IMAGE, operand.index, 0, 0)
        elif kind == "texture":
            self._staging.add(operand, to_image(of, operand, self._device), of["writable"])
        elif kind == "sampler":
            self.plan.bind_bytes(slot, _c.VALUE_SAMPLER, sampler_bytes(of, operand))
        elif _is_plain(of):
            position = self.plan.bind_bytes(slot, _c.VALUE_BYTES, bytes(of["size"]))
            self._put_numbers(fields_of(of)[0]._replace(offset=position), operand)
        elif kind == "struct":
            self._bind_struct(name, of, operand)
        elif operand.kind is Kind.LIST and len(operand.parts) == of["count"]:
            self._bind_parts(name, operand)
        else:
            self._stage_uniform(operand, (of["count"],), f"a list of {of['count']}")

    def _bind_parts(self, name: str, operand: Operand) -> None:
        for key, part in operand.parts.items():
            self.bind(f"{name}.{key}" if isinstance(key, str) else f"{name}[{key}]", part)

    def _bind_struct(self, name: str, of: Reflected, operand: Operand) -> None:
        paths = {member: path for member, (path, _, _) in members_of(of).items()}
        names = list(paths)
        if operand.kind is Kind.DICT:
            for key, part in operand.parts.items():
                self.bind(f"{name}.{paths.get(key, key)}", part)
            if missing := [field for field in names if field not in operand.parts]:
                raise ArgumentError(f"'{operand.name}' needs a value for: {', '.join(missing)}")
        elif names == ["value"] and not of["name"]:  # ConstantBuffer<float4>
            self.bind(f"{name}.value", operand)
        elif operand.is_structured and operand.shape == ():
            self._staging.add(operand, ToPython())
        else:
            raise operand.refuse(f"a dict or one structured value with: {', '.join(names)}")

    def _stage_uniform(self, operand: Operand, leading: tuple[int, ...], need: str) -> None:
        is_readable = operand.place == HOST and operand.dtype is not None
        if not is_readable or operand.shape[: len(leading)] != leading:
            raise operand.refuse(need)
        self._staging.add(operand, ToPython())

    def _put_numbers(self, field: Field, operand: Operand) -> None:
        if operand.is_array:
            need = f"shape {field.shape}" if field.shape else "a number"
            if operand.shape != field.shape or operand.place != HOST:
                raise operand.refuse(f"{need} from the host")
            self._stage_uniform(operand, field.shape, need)
        elif not field.shape:
            check_number(operand, field.dtype.kind)
            complaint = f"'{operand.name}' needs a number that fits {field.dtype}"
            self.plan.put_number(
                field.offset, field.dtype.kind, field.dtype.itemsize, operand.index, complaint
            )
        elif operand.kind is Kind.LIST and len(operand.parts) == field.shape[0]:
            inner = field._replace(shape=field.shape[1:], strides=field.strides[1:])
            for i, part in operand.parts.items():
                self._put_numbers(inner._replace(offset=field.offset + i * field.strides[0]), part)
        else:
            raise operand.refuse(f"numbers in the shape {field.shape}")

    def _bind_buffer(self, name: str, of: Reflected, operand: Operand, is_written: bool) -> None:
        element = None
        if "element" in of:
            element = Element(operand.name, tuple(fields_of(of["element"])), of["stride"])
        arrays = [leaf for leaf in operand.leaves() if leaf.dtype is not None]
        if is_written:
            for array in arrays:
                array.require_writable()
        if element and (operand.dtype is None or not element.matches(operand.dtype, operand.shape)):
            self._stage_repack(element, of, operand, is_written)
            return
        if operand.dtype is None:
            raise operand.refuse("an array")

        sizes = [field.dtype.itemsize for field in element.fields] if element else []
        widest = max(sizes, default=1 if of["kind"] == "pointer" else 4)
        alignment = alignment_on(self._device, widest, of.get("stride", widest))
        if not is_on(self._device, operand):
            stage_upload(self._staging, operand, self._device, self._may_copy, is_written)
        elif not operand.is_dense or (operand.address % alignment and 0 not in operand.shape):
            self._staging.add(operand, dense_copy(operand), is_written)
        else:
            size = math.prod(operand.shape) * operand.dtype.itemsize
            self.bind_memory(name, operand.index, 0, size)
            if is_written:
                self.note_written(operand)

    def _stage_repack(
        self, element: Element, of: Reflected, operand: Operand, is_written: bool
    ) -> None:
        if element.is_struct:
            names = ", ".join(dict.fromkeys(field.names[0] for field in element.fields))
            need = f"a structured array or a dict of arrays, with the fields {names}"
            has_fields = operand.is_structured or (
                operand.kind is Kind.DICT and all(leaf.is_array for leaf in operand.leaves())
            )
        else:
            [field] = element.fields
            need = describe_array(field.dtype, field.shape)
            has_fields = operand.dtype is not None and operand.dtype == field.dtype
            has_fields = has_fields and ends_with(operand.shape, field.shape)
        if not has_fields:
            raise operand.refuse(need)
        if any(leaf.place != HOST for leaf in operand.leaves()):
            raise operand.refuse(f"elements of {of['stride']} bytes in the kernel's own layout")
        self._staging.add(operand, element, is_written)
