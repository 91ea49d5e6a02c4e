"""Calls whose arguments can't be used in place: they are converted, and the call is made again."""

import dataclasses
import functools
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from argot._array import Array, host_view, is_tensor, upload
from argot._device import HOST, Device
from argot._errors import ArgumentError
from argot._native import Kind
from argot._operands import Operand, Path
from argot._scalars import DType, NumPyArray

# A call of the positional and the named arguments.
Call: TypeAlias = Callable[[tuple[Any, ...], dict[str, Any]], Any]


def assign(target: Any, data: NumPyArray) -> None:
    """Overwrites an array in the host's memory."""
    host_view(target)[...] = data
    note_written(target)


def note_written(target: Any) -> None:
    if is_tensor(target):
        sys.modules["torch"].autograd.graph.increment_version(target)


class Stage:
    """A conversion. Those that compare equal convert one object once, so that it stays one."""

    def convert(self, value: Any) -> Any:
        raise NotImplementedError

    def restore(self, value: Any, converted: Any) -> None:
        """Carries back what a kernel wrote."""
        assign(value, host_view(converted))


@dataclasses.dataclass(frozen=True)
class Upload(Stage):
    device: Device

    def convert(self, value: Any) -> Array:
        return upload(value, self.device)


@dataclasses.dataclass(frozen=True)
class _CopyOnHost(Stage):
    def convert(self, value: Any) -> NumPyArray:
        return np.array(host_view(value), order="C")


@dataclasses.dataclass(frozen=True)
class _CopyTensor(Stage):
    def convert(self, value: Any) -> Any:
        return value.detach().clone(memory_format=sys.modules["torch"].contiguous_format)

    def restore(self, value: Any, converted: Any) -> None:
        value.detach().copy_(converted)


@functools.cache
def _identity() -> Callable[..., Any]:
    from argot._module import compile

    return compile("T copy<T>(T x) { return x; }", name="<copy>").copy


@dataclasses.dataclass(frozen=True)
class _CopyOnDevice(Stage):
    def convert(self, value: Any) -> Any:
        return _identity()(value)

    def restore(self, value: Any, converted: Any) -> None:
        _identity()(converted, out=value)


def dense_copy(operand: Operand) -> Stage:
    """A contiguous and aligned copy, on the same device."""
    if operand.kind is Kind.TENSOR:
        return _CopyTensor()
    if operand.place == HOST:
        return _CopyOnHost()
    assert operand.dtype is not None
    size = operand.dtype.itemsize
    if any(number % size for number in (operand.address, *operand.strides)):
        raise operand.refuse(f"memory that is aligned to {size} bytes")
    return _CopyOnDevice()


def _to_python(data: NumPyArray) -> Any:
    if data.dtype.names is None:
        return data.tolist()
    if data.ndim == 0:
        return {name: _to_python(data[name]) for name in data.dtype.names}
    return [_to_python(data[index, ...]) for index in range(len(data))]


@dataclasses.dataclass(frozen=True)
class ToPython(Stage):
    """An array as lists, dicts and numbers."""

    def convert(self, value: Any) -> Any:
        return _to_python(host_view(value))


@dataclasses.dataclass(frozen=True)
class SplitFields(Stage):
    """Some fields of a structured array, as a dict of views."""

    fields: tuple[str, ...]

    def convert(self, value: Any) -> dict[str, NumPyArray]:
        data = host_view(value)
        return {field: data[field] for field in self.fields}


def _plain_numbers(value: Any) -> Any:
    """NumPy checks the range of Python's integers, but wraps its own."""
    if isinstance(value, list | tuple):
        return [_plain_numbers(part) for part in value]
    return value.item() if isinstance(value, np.generic) else value


@dataclasses.dataclass(frozen=True)
class FromList(Stage):
    name: str
    dtype: DType

    def convert(self, value: Any) -> NumPyArray:
        try:
            return np.array(_plain_numbers(value), self.dtype)
        except (OverflowError, ValueError) as error:
            raise ArgumentError(f"'{self.name}' needs an array of {self.dtype}: {error}") from None


def fetch(path: Path, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
    value: Any = positional if isinstance(path[0], int) else named
    for key in path:
        value = value[key]
    return value


def _replace(whole: Any, path: Path, part: Any) -> Any:
    if not path:
        return part
    copy: Any = dict(whole) if isinstance(whole, dict) else list(whole)
    copy[path[0]] = _replace(whole[path[0]], path[1:], part)
    return copy


def _identify(value: Any) -> object:
    """Equal for two views of the same elements."""
    if isinstance(value, np.ndarray):
        return value.ctypes.data, value.shape, value.strides, value.dtype
    if is_tensor(value):
        layout = value.shape, value.stride(), value.dtype, value.is_neg()
        return value.device, value.data_ptr(), layout
    return id(value)


class Staging:
    def __init__(self) -> None:
        self._steps: list[tuple[Path, Stage, bool]] = []

    def __bool__(self) -> bool:
        return bool(self._steps)

    def add(self, operand: Operand, stage: Stage, is_written: bool = False) -> None:
        self._steps.append((operand.path, stage, is_written))

    def around(self, call: Call) -> Call:
        def staged(positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
            converted: dict[tuple[object, Stage], Any] = {}
            written: dict[tuple[object, Stage], Any] = {}
            new_positional, new_named = positional, named
            for path, stage, is_written in self._steps:
                value = fetch(path, positional, named)
                key = (_identify(value), stage)
                if key not in converted:
                    converted[key] = stage.convert(value)
                if is_written:
                    written[key] = value
                if isinstance(path[0], int):
                    new_positional = tuple(_replace(new_positional, path, converted[key]))
                else:
                    new_named = _replace(new_named, path, converted[key])
            result = call(new_positional, new_named)
            for key, value in written.items():
                key[1].restore(value, converted[key])
            return result

        return staged
