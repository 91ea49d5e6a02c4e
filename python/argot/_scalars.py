"""The language's scalar types, by each of their names."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]
NumPyArray: TypeAlias = np.ndarray[Any, DType]
Shape: TypeAlias = tuple[int, ...]


class Scalar(NamedTuple):
    tag: str  # In the JSON formats.
    spelling: str  # In the source.
    dtype: DType


# In the order of the IR's numbers for them, which start at 1.
SCALARS = tuple(
    Scalar(tag, spelling, np.dtype(dtype))
    for tag, spelling, dtype in (
        ("bool", "bool", "bool"),
        ("i8", "int8_t", "int8"),
        ("i16", "int16_t", "int16"),
        ("i32", "int", "int32"),
        ("i64", "int64_t", "int64"),
        ("u8", "uint8_t", "uint8"),
        ("u16", "uint16_t", "uint16"),
        ("u32", "uint", "uint32"),
        ("u64", "uint64_t", "uint64"),
        ("f16", "half", "float16"),
        ("f32", "float", "float32"),
        ("f64", "double", "float64"),
    )
)
BY_TAG = {scalar.tag: scalar for scalar in SCALARS}
BY_DTYPE = {scalar.dtype: scalar for scalar in SCALARS}

# DLPack's codes for kinds of number, by NumPy's letters.
DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


def dense_strides(shape: Shape, item_size: int) -> Shape:
    strides = []
    for size in reversed(shape):
        strides.append(item_size)
        item_size *= size
    return tuple(reversed(strides))


def is_dense(shape: Shape, strides: Shape, item_size: int) -> bool:
    expected = dense_strides(shape, item_size)
    return 0 in shape or all(
        size == 1 or a == b for size, a, b in zip(shape, strides, expected, strict=True)
    )
