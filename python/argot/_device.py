"""The devices that are open, one for each target and index."""

import functools
import sys
from typing import NamedTuple

from argot import _c, _native
from argot._errors import ArgumentError, Error

# DLPack's numbers for the devices of these targets.
DLPACK_DEVICES = {"cpu": 1, "ptx": 2, "amdgpu": 10}

_FORKED_WITH_NO_EXEC = 0x40  # Among a process's flags in Linux.


class Place(NamedTuple):
    target: str
    number: int = 0

    def __str__(self) -> str:
        return self.target if self.number == 0 else f"{self.target}:{self.number}"

    @classmethod
    def parse(cls, name: str) -> "Place":
        target, colon, number = str(name).partition(":")
        if not target or (colon and not number.isdecimal()):
            raise ArgumentError(f"{name!r} is not a target, such as 'cpu', 'spirv' or 'ptx:1'")
        return cls(target, int(number or 0))


HOST = Place("cpu")


def current_stream(place: Place) -> int:
    """PyTorch's current stream on the device, if it is using that; otherwise the default one."""
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_initialized():
        return 0
    if place.target != ("amdgpu" if torch.version.hip else "ptx"):
        return 0
    return int(torch.cuda.current_stream(place.number).cuda_stream)


class Device:
    def __init__(self, place: Place, openmp_library: str | None = None) -> None:
        self.place = place
        settings = [("openmp", openmp_library)] if openmp_library else []
        self.context = _native.Context(place.target, place.number, settings)
        self.takes_addresses = bool(self.context.flags & _c.DEVICE_FLAT_MEMORY)
        self.is_host = self.takes_addresses and bool(self.context.flags & _c.DEVICE_HOST_MEMORY)
        self.has_streams = place.target in ("ptx", "amdgpu")
        target, architecture, code_format, own = self.context.choice
        # Whose threads run the code is no part of it.
        own = tuple(setting for setting in own if setting not in settings)
        self.choice = (target, architecture, code_format, own)

    def stream(self) -> int:
        return current_stream(self.place) if self.has_streams else 0


_devices: dict[Place, Device] = {}


def open_device(place: Place) -> Device:
    # Threads may race to open it, and all get the first. A lock could be left held by a fork.
    return _devices.get(place) or _devices.setdefault(place, Device(place))


def open_for_kernels(place: Place) -> Device:
    """On the CPU it shares PyTorch's threads, which spin for a while after each operation."""
    shared = _open_on_torch_threads() if place == HOST and "torch" in sys.modules else None
    return shared or open_device(place)


@functools.cache
def _open_on_torch_threads() -> Device | None:
    # In a fork's child, OpenMP may wait for the parent's threads. The fork may predate this module.
    with open("/proc/self/stat", "rb") as status:
        if int(status.read().rpartition(b")")[2].split()[6]) & _FORKED_WITH_NO_EXEC:
            return None
    try:
        return Device(HOST, "libtorch_cpu.so")
    except Error:  # This PyTorch was built with no OpenMP.
        return None
