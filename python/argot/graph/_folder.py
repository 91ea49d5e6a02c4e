"""A graph in a folder of .npy files, which is mapped and checked as it is read."""

import json
import os
import shutil
import tempfile
import tokenize
import zlib
from pathlib import Path

import numpy as np

from argot._errors import ArgumentError
from argot._scalars import NumPyArray
from argot.graph._mapped import read_ahead, release
from argot.graph._structure import MAX_EDGES, MAX_NODES, Relation, Stored, Structure

FORMAT, VERSION, MANIFEST = "argot-graph", 1, "manifest.json"
_BLOCK = 1 << 20  # Items with one checksum.


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def save(stored: Stored, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} is already there; a graph needs a new or empty folder")
    if folder == Path.cwd():
        raise FileExistsError(f"{folder} is the working folder, which saving would replace")
    if not folder.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {folder.parent} to save '{folder.name}' in")
    arrays = stored.in_row_order()
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "sources": stored.sources,
        "destinations": stored.destinations,
        "edges": stored.edges,
        "block": _BLOCK,
        "crc32": {
            name: [zlib.crc32(array[i : i + _BLOCK].data) for i in range(0, len(array), _BLOCK)]
            for name, array in arrays.items()
        },
    }
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as beside:
        (staged := Path(beside, "graph")).mkdir()
        for name, array in arrays.items():
            np.save(staged / f"{name}.npy", array)
        (staged / MANIFEST).write_text(json.dumps(manifest))
        if folder.exists():
            shutil.copymode(folder, staged)
        for path in (*staged.iterdir(), staged):
            _sync(path)
        staged.rename(folder)


class _File:
    def __init__(
        self, path: Path, length: int, limit: int, block: int, checksums: list[int]
    ) -> None:
        """Its items are below `limit`."""
        self.path, self._limit, self._block = path, limit, block
        self._unchecked = dict(enumerate(checksums))
        try:
            self.items = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, SyntaxError, tokenize.TokenError) as error:
            raise self.damaged(f"it is cut short or is not an array ({error})") from None
        if (self.items.dtype, self.items.shape) != (np.dtype("<u4"), (length,)):
            raise self.damaged(f"it should be {length} of uint32")
        if len(checksums) != -(-length // block):
            raise self.damaged(f"{MANIFEST} has {len(checksums)} checksums for it")

    def damaged(self, reason: str) -> ArgumentError:
        return ArgumentError(f"{self.path} is damaged: {reason}")

    def read(self, start: int, end: int) -> NumPyArray:
        """A copy, which leaves none of the file resident."""
        copy = np.empty(end - start, np.uint32)
        for number in range(start // self._block, -(-end // self._block)):
            first = number * self._block
            block = self.items[first : first + self._block]
            read_ahead(block)
            checksum = self._unchecked.get(number)
            if checksum is not None:
                if zlib.crc32(block.data) != checksum or block.max() >= self._limit:
                    raise self.damaged(f"an item from {first} to {first + len(block) - 1} is wrong")
                self._unchecked.pop(number, None)
            low, high = max(start, first), min(end, first + len(block))
            copy[low - start : high - start] = block[low - first : high - first]
            release(block)
        return copy


class Saved(Structure):
    edges: int

    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / MANIFEST
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["format"] != FORMAT or manifest["version"] > VERSION:
                found = f"{manifest['format']} {manifest['version']}"
                raise ArgumentError(
                    f"{path} is of the format {found}; this reads {FORMAT} {VERSION}"
                )
            counts = [manifest[name] for name in ("sources", "destinations", "edges", "block")]
            self.sources, self.destinations, self.edges, block = counts
            limits = zip(
                (0, 0, 0, 1), counts, (MAX_NODES, MAX_NODES, MAX_EDGES, MAX_EDGES), strict=True
            )
            if not all(type(count) is int and low <= count <= high for low, count, high in limits):
                raise ValueError("a count is out of range")
            checksums = {name: list(manifest["crc32"][name]) for name in ("offsets", "sources")}
            if unknown := manifest["crc32"].keys() - {"offsets", "sources", "order"}:
                raise ValueError(f"there is no array '{unknown.pop()}'")
            order = list(manifest["crc32"]["order"]) if "order" in manifest["crc32"] else None
        except ArgumentError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ArgumentError(f"{path} is damaged: {error!r}") from None
        self._offsets = _File(
            folder / "offsets.npy",
            self.destinations + 1,
            self.edges + 1,
            block,
            checksums["offsets"],
        )
        self._others = _File(
            folder / "sources.npy", self.edges, self.sources, block, checksums["sources"]
        )
        self._order = (
            None
            if order is None
            else _File(folder / "order.npy", self.edges, self.edges, block, order)
        )
        self._stored: Stored | None = None

    @property
    def is_in_order(self) -> bool:
        """Whether a row's edges follow each other in the edges' arrays."""
        return self._order is None

    def offsets(self, first: int, end: int) -> NumPyArray:
        """Of the rows from `first` up to `end`, and the end of the last."""
        offsets = self._offsets.read(first, end + 1)
        has_ends = (first != 0 or offsets[0] == 0) and (
            end != self.destinations or offsets[-1] == self.edges
        )
        if not has_ends or np.any(offsets[1:] < offsets[:-1]):
            raise self._offsets.damaged(f"its items don't rise from 0 to {self.edges}")
        return offsets

    def row_at(self, edge: int) -> int:
        """The first that starts at or after the edge. It reads little, and checks nothing."""
        return min(int(np.searchsorted(self._offsets.items, np.uint32(edge))), self.destinations)

    def others(self, start: int, end: int) -> NumPyArray:
        return self._others.read(start, end)

    def places(self, start: int, end: int) -> NumPyArray | None:
        """Those positions' indices in the edges' arrays, if they are others."""
        return None if self._order is None else self._order.read(start, end)

    def stored(self) -> Stored:
        if self._stored is None:
            offsets = self.offsets(0, self.destinations)
            others, order = self.others(0, self.edges), self.places(0, self.edges)
            self._stored = Stored(offsets, others, self.sources, order)
        return self._stored

    @property
    def forward(self) -> Relation:  # type: ignore[override]
        return self.stored().forward

    def reverse(self) -> Relation:
        return self.stored().reverse()
