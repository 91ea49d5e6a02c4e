"""Makes arrays for results, of the same library and device as a call's arguments."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from argot import _native
from argot._array import Array
from argot._device import HOST, Device
from argot._native import Kind
from argot._operands import Arguments, Operand
from argot._scalars import DType, Shape, dense_strides

# From this size on, the faults of fresh small pages take longer than a kernel's writes.
_HUGE_BYTES = 4 << 20


def _resident(arguments: Arguments, device: Device) -> list[Operand]:
    return [leaf for leaf in arguments.leaves if leaf.is_array and leaf.place == device.place]


def takes_strides(arguments: Arguments, device: Device) -> bool:
    """Whether the results are of a library whose arrays need not be in C's order."""
    kinds = {leaf.kind for leaf in _resident(arguments, device)}
    return Kind.TENSOR in kinds or (device.is_host and Kind.MEMORY not in kinds)


def allocator(
    arguments: Arguments, device: Device, shape: Shape, dtype: DType, strides: Shape | None = None
) -> Callable[[], Any]:
    """Its arrays' contents are undefined. `strides` leave no gaps, and need `takes_strides`."""
    if strides == dense_strides(shape, dtype.itemsize):
        strides = None
    for leaf in _resident(arguments, device):
        if leaf.kind is Kind.TENSOR:
            return _tensor_allocator(leaf.value.device, shape, dtype, strides)
    if not takes_strides(arguments, device):
        return functools.partial(Array, device, shape, dtype, False)
    if strides is None:
        return functools.partial(np.empty, shape, dtype)
    return lambda: np.ndarray(shape, dtype, None, 0, strides)


def _tensor_allocator(
    device: Any, shape: Shape, dtype: DType, strides: Shape | None
) -> Callable[[], Any]:
    torch = sys.modules["torch"]
    options = {"dtype": getattr(torch, dtype.name), "device": device}
    if strides is None:
        # Separate sizes are parsed sooner than a tuple of them.
        allocate = functools.partial(torch.empty, *(shape or [()]), **options)
    else:
        steps = [stride // dtype.itemsize for stride in strides]
        allocate = functools.partial(torch.empty_strided, shape, steps, **options)
    size = math.prod(shape) * dtype.itemsize
    if device.type != "cpu" or size < _HUGE_BYTES:
        return allocate

    def allocate_huge() -> Any:
        tensor = allocate()
        _native.advise_huge_pages(tensor.data_ptr(), size)  # As NumPy does for its own.
        return tensor

    return allocate_huge


def is_away(arguments: Arguments, device: Device) -> bool:
    """Whether the caller is working on the host, and only the module's target is elsewhere."""
    return not device.is_host and all(leaf.place == HOST for leaf in arguments.leaves)


def bring_home(result: Any, as_tensors: bool) -> Any:
    """The same result, with each Array copied to the host."""
    if isinstance(result, dict):
        return {name: bring_home(part, as_tensors) for name, part in result.items()}
    if isinstance(result, tuple):
        return tuple(bring_home(part, as_tensors) for part in result)
    if not isinstance(result, Array):
        return result
    return sys.modules["torch"].from_numpy(result.numpy()) if as_tensors else unbox(result.numpy())


def unbox(array: Any) -> Any:
    """NumPy's functions give a scalar in place of an array with no axes."""
    return array[()] if isinstance(array, np.ndarray) and array.ndim == 0 else array
