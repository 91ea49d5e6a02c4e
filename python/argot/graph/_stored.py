"""Makes graphs from stored edges. Each is checked and copied once, so no kernel need check it."""

import codecs
import gzip
import io
import operator
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from argot._array import host_view, is_tensor
from argot._errors import ArgumentError, Error
from argot._scalars import NumPyArray
from argot.graph._graph import Graph
from argot.graph._structure import MAX_EDGES, MAX_NODES, Stored


def parse_count(name: str, value: Any, least: int = 0, most: int = MAX_NODES) -> int:
    if not hasattr(value, "__index__") or not least <= operator.index(value) <= most:
        raise ArgumentError(f"'{name}' needs an integer from {least} to {most}, and got {value!r}")
    return operator.index(value)


def _integers(name: str, value: Any) -> NumPyArray:
    array = host_view(value)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size != 0):
        raise ArgumentError(
            f"'{name}' needs integers along one axis, and got an array of {array.dtype}"
            f" with shape {array.shape}"
        )
    if len(array) > MAX_EDGES:
        raise ArgumentError(f"'{name}' has {len(array)} items; the most is {MAX_EDGES}")
    return array


def _check_range(name: str, indices: NumPyArray, count: int, nodes: str) -> None:
    if len(indices) != 0 and (indices.min() < 0 or indices.max() >= count):
        place = np.argmax((indices < 0) | (indices >= count))
        raise ArgumentError(f"{name}[{place}] is {indices[place]}, but there are {count} {nodes}")


def csr(indptr: Any, indices: Any, *, sources: int | None = None) -> Graph:
    """The sources of destination i are indices[indptr[i]:indptr[i + 1]].

    There are as many sources as destinations, unless `sources` is given.
    """
    offsets, others = _integers("indptr", indptr), _integers("indices", indices)
    if len(offsets) == 0:
        raise ArgumentError("'indptr' is empty; it needs one more item than there are destinations")
    destinations = parse_count("len(indptr) - 1", len(offsets) - 1)
    sources = destinations if sources is None else parse_count("sources", sources)
    if offsets[0] != 0:
        raise ArgumentError(f"indptr[0] is {offsets[0]}, and must be 0")
    if (falls := offsets[1:] < offsets[:-1]).any():
        row = np.argmax(falls)
        raise ArgumentError(
            f"indptr[{row + 1}] is {offsets[row + 1]}, which is less than the {offsets[row]}"
            " before it"
        )
    if offsets[-1] != len(others):
        raise ArgumentError(
            f"indptr[{destinations}] is {offsets[-1]}, but 'indices' has {len(others)} items"
        )
    _check_range("indices", others, sources, "sources")
    return Graph(Stored(offsets.astype(np.uint32), others.astype(np.uint32), sources))


def edge_list(edge_index: Any, *, sources: int, destinations: int | None = None) -> Graph:
    """Edge e goes from edge_index[0][e] to edge_index[1][e], in any order, as in PyG.

    There are as many destinations as sources, unless `destinations` is given.
    """
    ends = edge_index if isinstance(edge_index, tuple | list) else host_view(edge_index)
    if np.isscalar(ends) or getattr(ends, "ndim", 1) == 0 or len(ends) != 2:
        raise ArgumentError("'edge_index' needs two rows: the sources, and the destinations")
    starts, stops = (_integers(f"edge_index[{i}]", ends[i]) for i in range(2))
    if len(starts) != len(stops):
        raise ArgumentError(
            f"'edge_index' has {len(starts)} sources, but {len(stops)} destinations"
        )
    sources = parse_count("sources", sources)
    destinations = sources if destinations is None else parse_count("destinations", destinations)
    _check_range("edge_index[0]", starts, sources, "sources")
    _check_range("edge_index[1]", stops, destinations, "destinations")
    pairs = np.stack((starts, stops), dtype=np.uint32, casting="unsafe")
    return Graph(Stored.of_pairs(pairs, sources, destinations))


def sparse(matrix: Any) -> tuple[Graph, Any]:
    """The graph of a sparse matrix of SciPy or PyTorch, and its values as an edge array.

    As in `matrix @ x`, a row is a destination and a column is a source.
    """
    scipy = sys.modules.get("scipy.sparse")
    if is_tensor(matrix):
        layout = str(matrix.layout).removeprefix("torch.")
        is_sparse = layout != "strided" and matrix.sparse_dim() == 2
    else:
        is_sparse = scipy is not None and scipy.issparse(matrix) and matrix.ndim == 2
    if not is_sparse:
        raise ArgumentError(
            "'matrix' needs a sparse matrix of SciPy or PyTorch with two axes, and got a"
            f" {type(matrix).__name__} with shape {tuple(getattr(matrix, 'shape', ()))}"
        )
    rows, columns = matrix.shape[:2]
    if not is_tensor(matrix):
        if matrix.format == "csr":
            used = slice(matrix.nnz)  # SciPy may keep room for more.
            return csr(matrix.indptr, matrix.indices[used], sources=columns), matrix.data[used]
        listed = matrix.tocoo()
        return edge_list((listed.col, listed.row), sources=columns, destinations=rows), listed.data
    if layout == "sparse_csr":
        return csr(matrix.crow_indices(), matrix.col_indices(), sources=columns), matrix.values()
    listed = matrix.to_sparse_coo().coalesce()
    return edge_list(listed.indices().flip(0), sources=columns, destinations=rows), listed.values()


def matrix_market(path: str | os.PathLike[str]) -> tuple[Graph, NumPyArray]:
    """As `sparse`, for a Matrix Market file. It needs SciPy."""
    try:
        import scipy.io
        import scipy.sparse
    except ImportError as error:
        raise Error("reading a Matrix Market file needs SciPy") from error
    with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rb") as file:
        text = file.read().removeprefix(codecs.BOM_UTF8)
    try:
        return sparse(scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(text))))
    except (ValueError, OverflowError) as error:
        raise ArgumentError(f"{os.fspath(path)}: {error}") from None
