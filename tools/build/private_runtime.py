"""Moves ELF files, in place, to a C++ runtime that nothing else in a process can see or replace.

A process has one libstdc++.so.6, the first that is loaded, and it may be too old for Argot; or
Argot's may be too old for a plugin or a driver. A copy under another name is not enough: the loader
would still bind a symbol to whichever copy comes first. So the symbols' versions are renamed too.

usage: private_runtime.py FILE...    One of them may be libstdc++.so.6 itself, which is renamed.
"""

import mmap
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

# Each new name is as long as the old, so that nothing in a file moves.
_NAME, _PRIVATE_NAME = b"libstdc++.so.6", b"libargotc++.so"
_RENAMED = {_NAME: _PRIVATE_NAME, b"GLIBCXX_": b"ARGOTXX_", b"CXXABI_": b"ARGABI_"}

_DYNAMIC, _DYNSYM, _VERDEF, _VERNEED = 6, 11, 0x6FFFFFFD, 0x6FFFFFFE
_NEEDED, _SONAME = 1, 14
_WEAK, _UNIQUE = 2, 10


def _hash(name: bytes) -> int:
    """The System V ABI's hash, which a version carries beside its name."""
    value = 0
    for byte in name:
        value = ((value << 4) + byte) & 0xFFFFFFFF
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    return value


class _Elf:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        table, entry_size, count = struct.unpack_from("<Q10xHH", data, 40)
        sections = [
            struct.unpack_from("<4xI16xQQI", data, table + i * entry_size) for i in range(count)
        ]
        self._sections = {kind: range(start, start + size) for kind, start, size, _ in sections}
        self._strings = next(sections[link][1] for kind, _, _, link in sections if kind == _DYNAMIC)

    def make_private(self) -> None:
        for entry in self._sections[_DYNAMIC][::16]:
            if struct.unpack_from("<Q", self._data, entry)[0] in (_NEEDED, _SONAME):
                self._rename(entry + 8)
        for library in self._section_chain(_VERNEED, next_at=12):
            self._rename(library + 4)
            for version in self._chain(library + self._word(library + 8), next_at=12):
                self._rename_version(name_at=version + 8, hash_at=version)
        for version in self._section_chain(_VERDEF, next_at=16):
            self._rename_version(name_at=version + self._word(version + 12), hash_at=version + 8)
        # The loader gives a unique symbol one definition in the process, whatever its version.
        for info in self._sections[_DYNSYM][4::24]:
            if self._data[info] >> 4 == _UNIQUE:
                self._data[info] = _WEAK << 4 | self._data[info] & 0xF

    def _word(self, offset: int) -> int:
        return int.from_bytes(self._data[offset : offset + 4], "little")

    def _section_chain(self, kind: int, next_at: int) -> Iterator[int]:
        if kind in self._sections:
            yield from self._chain(self._sections[kind].start, next_at)

    def _chain(self, record: int, next_at: int) -> Iterator[int]:
        yield record
        while step := self._word(record + next_at):
            record += step
            yield record

    def _rename(self, name_at: int) -> bytes:
        start = self._strings + self._word(name_at)
        for old, new in _RENAMED.items():
            if self._data[start : start + len(old)] == old:
                self._data[start : start + len(old)] = new
        return self._data[start : self._data.find(b"\0", start)]

    def _rename_version(self, name_at: int, hash_at: int) -> None:
        struct.pack_into("<I", self._data, hash_at, _hash(self._rename(name_at)))


def make_private(path: Path) -> None:
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        _Elf(data).make_private()
    if path.name == _NAME.decode():
        path.replace(path.with_name(_PRIVATE_NAME.decode()))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        make_private(Path(argument))
