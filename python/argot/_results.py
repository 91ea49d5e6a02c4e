"""Makes arrays for results, of the same library and device as a call's arguments."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from argot._array import Array
from argot._device import HOST, Device
from argot._native import Kind
from argot._operands import Arguments
from argot._scalars import DType, Shape


def allocator(
    arguments: Arguments, device: Device, shape: Shape, dtype: DType
) -> Callable[[], Any]:
    """The array that it gives is contiguous, and its contents are undefined."""
    resident = [leaf for leaf in arguments.leaves if leaf.is_array and leaf.place == device.place]
    for leaf in resident:
        if leaf.kind is Kind.TENSOR:
            torch = sys.modules["torch"]
            options = {"dtype": getattr(torch, dtype.name), "device": leaf.value.device}
            # Separate sizes are parsed sooner than a tuple of them.
            return functools.partial(torch.empty, *(shape or [()]), **options)
    if device.is_host and all(leaf.kind is not Kind.MEMORY for leaf in resident):
        return functools.partial(np.empty, shape, dtype)
    return functools.partial(Array, device, shape, dtype)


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
