"""Textures, which are copied from arrays at each launch, and samplers."""

import dataclasses
import struct
from typing import Any

import numpy as np

from argot import _c, _native
from argot._array import as_bytes, host_view
from argot._device import HOST, Device
from argot._errors import ArgumentError
from argot._layout import Reflected, fields_of
from argot._native import Kind
from argot._operands import Operand
from argot._scalars import BY_DTYPE, SCALARS
from argot._staging import Stage, assign

_AXES = {
    "1d": ("width",),
    "2d": ("height", "width"),
    "3d": ("depth", "height", "width"),
    "cube": ("6", "height", "width"),
}
_SETTINGS = {"filter": _c.FILTERS, "address": _c.ADDRESS_MODES, "comparison": _c.COMPARISONS}


@dataclasses.dataclass(frozen=True)
class _ToImage(Stage):
    device: Device
    info: tuple[int, ...]

    def convert(self, value: Any) -> _native.Image:
        data = np.ascontiguousarray(host_view(value))
        return self.device.context.image(self.info, as_bytes(data))

    def restore(self, value: Any, converted: _native.Image) -> None:
        data = np.empty_like(host_view(value), order="C")
        converted.read(as_bytes(data))
        assign(value, data)


def to_image(texture: Reflected, operand: Operand, device: Device) -> Stage:
    [texel] = fields_of(texture["element"])
    axes = ("layers",) * texture["arrayed"] + _AXES[texture["shape"]]
    axes += tuple(map(str, texel.shape))
    sizes = dict(zip(axes, operand.shape, strict=False))
    if (
        operand.dtype is None
        or operand.dtype != texel.dtype
        or operand.place != HOST
        or len(axes) != len(operand.shape)
        or any(size == 0 or axis.isdigit() and int(axis) != size for axis, size in sizes.items())
    ):
        raise operand.refuse(f"a host array of {texel.dtype} with shape ({', '.join(axes)})")
    if texture["writable"]:
        operand.require_writable()
    info = (
        texture["arrayed"] * _c.TEXTURE_ARRAYED | texture["writable"] * _c.TEXTURE_WRITABLE,
        _c.TEXTURE_SHAPES.index(texture["shape"]),
        SCALARS.index(BY_DTYPE[texel.dtype]) + 1,
        texel.shape[0] if texel.shape else 1,
        *(sizes.get(axis, 1) for axis in ("width", "height", "depth", "layers")),
    )
    return _ToImage(device, info)


def sampler_bytes(sampler: Reflected, operand: Operand) -> bytes:
    """An ArgotSampler."""
    if operand.kind is not Kind.DICT:
        raise operand.refuse("a dict, such as {'filter': 'linear', 'address': 'repeat'}")
    chosen = dict.fromkeys(_SETTINGS, 0)
    for key, part in operand.parts.items():
        if key not in _SETTINGS:
            raise ArgumentError(f"'{part.name}' is none of a sampler's: {', '.join(_SETTINGS)}")
        if part.kind is not Kind.TEXT or part.value not in _SETTINGS[key]:
            choices = ", ".join(_SETTINGS[key])
            raise ArgumentError(f"'{part.name}' needs one of {choices}, and got {part.value!r}")
        chosen[key] = _SETTINGS[key].index(part.value)
    if sampler["compares"] != ("comparison" in operand.parts):
        raise operand.refuse(f"a dict with {'a' if sampler['compares'] else 'no'} 'comparison'")
    filters, addresses = [chosen["filter"]] * 2, [chosen["address"]] * 3
    return struct.pack("8I", 32, sampler["compares"], *filters, *addresses, chosen["comparison"])
