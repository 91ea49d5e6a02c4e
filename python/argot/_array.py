import math
import sys
from typing import Any

import numpy as np

from argot import _native
from argot._device import DLPACK_DEVICES, HOST, Device, Place, open_device
from argot._errors import ArgumentError
from argot._scalars import DLPACK_CODES, DType, NumPyArray, Shape


def as_bytes(array: NumPyArray) -> NumPyArray:
    return array.reshape(-1).view(np.uint8)


class Array(_native.Memory):
    """A contiguous array in a device's memory. `to_device` makes one, and so does a mapped call."""

    def __init__(self, device: Device, shape: Shape, dtype: DType, is_zeroed: bool = True) -> None:
        size = math.prod(shape) * dtype.itemsize
        super().__init__(device.context, size, is_zeroed, f"{device.place} {shape} {dtype}")
        self._device, self._shape, self._dtype = device, shape, dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def device(self) -> str:
        """Its target, with the device's index if that is not 0: "spirv" or "ptx:1"."""
        return str(self._device.place)

    def numpy(self) -> NumPyArray:
        """Waits for the device's kernels, and gives a copy."""
        copy = np.empty(self._shape, self._dtype)
        self._read(as_bytes(copy), self._device.stream())
        return copy

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NumPyArray:
        if copy is False:
            raise ValueError(f"an array on {self.device} reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        place = self._device.place
        if place.target not in DLPACK_DEVICES:
            raise BufferError(f"DLPack can't share an array on {place}; use numpy()")
        return DLPACK_DEVICES[place.target], place.number

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        device = self.__dlpack_device__()
        if copy or dl_device not in (None, device):
            raise BufferError(f"an array on {self.device} is shared only in place")
        if self._dtype.kind not in DLPACK_CODES:
            raise BufferError(f"DLPack has no dtype {self._dtype}")
        own = self._device.stream()
        if stream not in (-1, own or 1):  # Neither "don't wait" nor the stream that wrote it.
            self._device.context.wait(own)
        code, bits = DLPACK_CODES[self._dtype.kind], 8 * self._dtype.itemsize
        return self._lend(self._shape, code, bits, *device).__dlpack__(max_version=max_version)

    def __repr__(self) -> str:
        return f"argot.Array(shape={self._shape}, dtype={self._dtype}, device={self.device!r})"


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def host_view(value: Any) -> NumPyArray:
    """NumPy's view of an array in the host's memory, or its copy of any other."""
    if is_tensor(value):
        return np.asarray(value.numpy(force=True))
    if isinstance(value, Array) and value._device.place != HOST:
        return value.numpy()
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
        return np.from_dlpack(value)
    return np.asarray(memoryview(value) if isinstance(value, bytes) else value)


def upload(value: Any, device: Device) -> Array:
    data = np.asarray(host_view(value), order="C")
    if data.dtype.hasobject or not data.dtype.isnative:
        raise ArgumentError(f"an array of {data.dtype} can't go to a device")
    array = Array(device, data.shape, data.dtype, is_zeroed=False)
    array._write(as_bytes(data), device.stream())
    return array


def to_device(array: Any, device: str) -> Array:
    """Copies an array to the device of a target, such as "spirv", or "ptx:1" for the second GPU."""
    return upload(array, open_device(Place.parse(device)))
