"""What a planner knows of a call's arguments.

A plan is reused for all calls whose arguments have the same nesting, kinds, strings, dtypes,
layouts and devices. So it must not depend on a number's value or on more of an address than its
last four bits, and it must not keep an Operand, which would keep the caller's array.
"""

import array
import itertools
import struct
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from argot import _native
from argot._array import Array
from argot._device import (
    DLPACK_DEVICES,
    HOST,
    Device,
    Place,
    current_stream,
    open_for_kernels,
)
from argot._errors import ArgumentError, make_error
from argot._native import Kind
from argot._scalars import DLPACK_CODES, DType, Shape, dense_strides, is_dense

# The position or the name of an argument, then the keys and indices that lead into it.
Path: TypeAlias = tuple[int | str, ...]

NUMBERS = (Kind.BOOL, Kind.INTEGER, Kind.REAL)
ARRAYS = (Kind.BUFFER, Kind.TENSOR, Kind.DLPACK, Kind.MEMORY)

# With pinned host memory, and CUDA's managed memory.
_TARGETS = {number: target for target, number in DLPACK_DEVICES.items()} | {
    3: "cpu",
    11: "cpu",
    13: "ptx",
}
_LETTERS = {code: letter for letter, code in DLPACK_CODES.items()}
_BFLOAT = 4


class Operand:
    """An argument, or a part of one."""

    index = -1  # Among the call's operands that are neither dicts nor lists.
    # Of an array. The dtype is None if it is not one that both NumPy and a kernel can hold.
    dtype: DType | None = None
    dtype_name = ""
    shape: Shape = ()
    strides: Shape = ()
    address = 0
    place = HOST
    is_read_only = needs_gradient = may_have_tangent = is_negated = False

    def __init__(self, value: Any, path: Path, names: dict[int | str, str]) -> None:
        self.value, self.path, self._names = value, path, names
        self.kind = _native.kind_of(value)
        self.is_array = self.kind in ARRAYS
        self.parts: dict[Any, Operand] = {}
        if self.kind in (Kind.DICT, Kind.LIST):
            # In the native walk's order, which an OrderedDict's own may not be.
            items = dict.items(value) if self.kind is Kind.DICT else enumerate(value)
            self.parts = {key: Operand(item, (*path, key), names) for key, item in items}
        elif self.kind is Kind.MEMORY:
            self.dtype, self.shape, self.place = value.dtype, value.shape, value._device.place
            self.strides = dense_strides(self.shape, value.dtype.itemsize)
            self.address = value._address
        elif self.is_array:
            self._inspect()

    def _inspect(self) -> None:
        facts = _native.inspect(self.value)
        if facts is None and self.kind is Kind.TENSOR:
            raise ArgumentError(
                f"'{self.name}' needs a tensor with plain memory, and got one that is sparse,"
                " quantized, on the meta device or inside a torch.func transform"
            )
        if facts is None:
            self.dtype_name = str(getattr(self.value, "dtype", "unreadable"))
            self.shape = getattr(self.value, "shape", ())
            return
        (code, bits, lanes), (device, number), shape, strides, self.address, flags = facts
        self.shape, self.strides = tuple(shape), tuple(strides)
        self.is_read_only, self.needs_gradient, self.may_have_tangent, self.is_negated = flags
        if device not in _TARGETS:
            raise ArgumentError(
                f"'{self.name}' is on DLPack's device {device}, which no target has"
            )
        self.place = HOST if _TARGETS[device] == "cpu" else Place(_TARGETS[device], number)
        if self.kind is Kind.BUFFER:
            is_numpy = isinstance(self.value, np.ndarray | np.generic)
            dtype = (self.value if is_numpy else np.asarray(memoryview(self.value))).dtype
            self.dtype, self.dtype_name = None if dtype.hasobject else dtype, "object"
        elif code in _LETTERS and lanes == 1 and bits >= (64 if _LETTERS[code] == "c" else 8):
            self.dtype = np.dtype(f"{_LETTERS[code]}{bits // 8}")
        else:
            self.dtype_name = f"bfloat{bits}" if code == _BFLOAT else f"DLPack type {code}, {bits}"

    @property
    def name(self) -> str:
        root, *keys = self.path
        steps = (f".{key}" if isinstance(key, str) else f"[{key}]" for key in keys)
        return self._names.get(root, str(root)) + "".join(steps)

    @property
    def is_structured(self) -> bool:
        return self.dtype is not None and self.dtype.names is not None

    @property
    def own_dtype(self) -> DType | None:
        """Of a number that is NumPy's."""
        return self.value.dtype if isinstance(self.value, np.generic) else None

    @property
    def is_dense(self) -> bool:
        assert self.dtype is not None
        return is_dense(self.shape, self.strides, self.dtype.itemsize) and not self.is_negated

    def leaves(self) -> Iterator["Operand"]:
        if self.kind not in (Kind.DICT, Kind.LIST):
            yield self
        for part in self.parts.values():
            yield from part.leaves()

    def refuse(self, need: str) -> ArgumentError:
        return ArgumentError(f"'{self.name}' needs {need}, and got {self}")

    def require_writable(self) -> None:
        if self.is_read_only:
            raise ArgumentError(f"'{self.name}' is written, and got a read-only array")
        if self.needs_gradient:
            raise ArgumentError(
                f"'{self.name}' is written in place, which autograd can't follow, and got a tensor"
                " that requires a gradient; detach it, or use torch.no_grad()"
            )
        axes = zip(self.shape, self.strides, strict=True)
        if 0 not in self.shape and any(size > 1 and stride == 0 for size, stride in axes):
            raise ArgumentError(f"'{self.name}' is written, and got an array that is broadcast")

    def __str__(self) -> str:
        if self.is_array:
            dtype = self.dtype_name if self.dtype is None else self.dtype
            where = "" if self.place == HOST else f" on {self.place}"
            return f"an array of {dtype} with shape {self.shape}{where}"
        name = type(self.value).__name__
        if self.kind is Kind.LIST:
            return f"a {name} of {len(self.parts)}"
        return "None" if self.value is None else f"{'an' if name[0] in 'aeio' else 'a'} {name}"


class Arguments:
    def __init__(
        self, positional: tuple[Any, ...], named: dict[str, Any], names: Iterable[str] = ()
    ) -> None:
        # What errors call the positional ones.
        self.names: dict[int | str, str] = dict(enumerate(names))
        self.positional = [Operand(value, (i,), self.names) for i, value in enumerate(positional)]
        self.named = {name: Operand(value, (name,), self.names) for name, value in named.items()}
        roots = itertools.chain(self.positional, self.named.values())
        self.leaves = [leaf for root in roots for leaf in root.leaves()]
        for index, leaf in enumerate(self.leaves):
            leaf.index = index
        self.has_tensors = any(leaf.kind is Kind.TENSOR for leaf in self.leaves)

    def choose_device(self, target: str | None) -> Device:
        """That of the arrays, which must agree with each other and with a target that is given."""
        away = [leaf for leaf in self.leaves if leaf.place != HOST]
        place = Place.parse(target) if target else HOST
        if away and (not target or target == away[0].place.target):
            place = away[0].place
        for leaf in away:
            if leaf.place != place:
                reason = (
                    f"like '{away[0].name}'" if away[0].place == place else "the module's target"
                )
                raise leaf.refuse(f"an array on {place}, {reason}")
        return open_for_kernels(place)


def _classify(of: type) -> Kind:
    torch = sys.modules.get("torch")
    if torch is not None and issubclass(of, torch.Tensor):
        _native.hooks.to_dlpack = torch.utils.dlpack.to_dlpack
        _native.hooks.is_grad_enabled = torch.is_grad_enabled
        _native.hooks.increment_version = torch.autograd.graph.increment_version
        _native.hooks.forward_ad = torch.autograd.forward_ad
        return Kind.TENSOR
    masked = sys.modules.get("numpy.ma")
    if issubclass(of, np.timedelta64) or (masked and issubclass(of, masked.MaskedArray)):
        return Kind.OTHER  # The unit or the mask would be lost.
    bases: tuple[tuple[Kind, tuple[type, ...]], ...] = (
        (Kind.BOOL, (bool, np.bool_)),
        (Kind.INTEGER, (int, np.integer)),
        (Kind.REAL, (float, np.floating)),
        (Kind.TEXT, (str,)),
        (Kind.DICT, (dict,)),
        (Kind.LIST, (list, tuple)),
        (Kind.BUFFER, (np.ndarray, np.void, bytes, bytearray, memoryview, array.array)),
        (Kind.MEMORY, (Array,)),
        (Kind.IMAGE, (_native.Image,)),
    )
    other = Kind.DLPACK if hasattr(of, "__dlpack__") else Kind.OTHER
    return next((kind for kind, types in bases if issubclass(of, types)), other)


def _export_dlpack(value: Any) -> object:
    device, number = value.__dlpack_device__()
    options = {}
    if (target := _TARGETS.get(device, "cpu")) != "cpu":
        # The array's library makes that stream wait for its own work. It calls CUDA's default 1.
        options["stream"] = current_stream(Place(target, number)) or int(target == "ptx")
    try:
        return value.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # It predates DLPack 1.
        return value.__dlpack__(**options)


def _pack_half(number: float) -> int:
    with np.errstate(over="ignore"):
        return int(struct.unpack("H", np.float16(number).tobytes())[0])


_native.hooks.classify = _classify
_native.hooks.export_dlpack = _export_dlpack
_native.hooks.make_error = make_error
_native.hooks.pack_half = _pack_half
_native.hooks.print = lambda text: print(text, end="")
