"""Moves parts of mapped files into and out of memory. For any other array these do nothing.

A call that fails only costs time, since the pages then come and go as they are touched.
"""

import ctypes
import mmap
from typing import Any

import numpy as np

_POPULATE_READ, _POPULATE_WRITE, _MS_SYNC = 22, 23, 4
_libc = ctypes.CDLL(None)


def _call(function: Any, array: Any, *flags: int) -> None:
    # Only a shared mapping can lose its pages and keep its contents.
    if isinstance(array, np.memmap) and array.filename and array.mode != "c" and array.size:
        start, end = np.lib.array_utils.byte_bounds(array)
        start -= start % mmap.PAGESIZE
        for flag in flags:
            function(ctypes.c_void_p(start), ctypes.c_size_t(end - start), flag)


def read_ahead(array: Any) -> None:
    _call(_libc.madvise, array, mmap.MADV_SEQUENTIAL, mmap.MADV_HUGEPAGE, _POPULATE_READ)


def release(array: Any) -> None:
    _call(_libc.madvise, array, mmap.MADV_DONTNEED)


def write_through(array: Any, values: Any) -> None:
    """Assigns, and waits for the disk, which would otherwise do all of its writing at the end."""
    _call(_libc.madvise, array, mmap.MADV_HUGEPAGE, _POPULATE_WRITE)
    array[...] = values
    release(array)
    _call(_libc.msync, array, _MS_SYNC)
