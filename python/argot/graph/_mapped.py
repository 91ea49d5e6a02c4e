"""Moves parts of mapped files into and out of memory. For any other array these do nothing.

A call that fails only costs time, since the pages then come and go as they are touched.
"""

import ctypes
import mmap
from typing import Any

import numpy as np

_POPULATE_READ, _POPULATE_WRITE, _MS_SYNC = 22, 23, 4
_HUGE_PAGE = 2 << 20
_libc = ctypes.CDLL(None)


def mapping_of(array: Any) -> Any:
    """The np.memmap that it is a view of, or None."""
    while isinstance(array, np.ndarray) and not isinstance(array.base, mmap.mmap):
        array = array.base
    return array if isinstance(array, np.memmap) else None


def bounds_in_file(array: Any) -> tuple[int, int]:
    whole, (start, end) = mapping_of(array), np.lib.array_utils.byte_bounds(array)
    shift = whole.offset - whole.ctypes.data
    return start + shift, end + shift


def _call(function: Any, array: Any, *flags: int, before: int = 0) -> None:
    whole = mapping_of(array)
    # Only a shared mapping can lose its pages and keep its contents.
    if whole is not None and whole.mode != "c" and array.size:
        start, end = np.lib.array_utils.byte_bounds(array)
        start = max(start - before, whole.ctypes.data)
        start -= start % mmap.PAGESIZE
        for flag in flags:
            function(ctypes.c_void_p(start), ctypes.c_size_t(end - start), flag)


def read_ahead(array: Any) -> None:
    _call(_libc.madvise, array, mmap.MADV_SEQUENTIAL, mmap.MADV_HUGEPAGE, _POPULATE_READ)


def release(array: Any) -> None:
    """With what lies just before it, which touching its first page may have mapped again."""
    _call(_libc.madvise, array, mmap.MADV_DONTNEED, before=_HUGE_PAGE)


def write_through(array: Any, values: Any) -> None:
    """Assigns, and waits for the disk, which would otherwise do all of its writing at the end."""
    _call(_libc.madvise, array, mmap.MADV_HUGEPAGE, _POPULATE_WRITE)
    array[...] = values
    release(array)
    _call(_libc.msync, array, _MS_SYNC)
