"""The matrix product, which is a call to the vendor's library and no kernel of Argot's."""

import contextlib
import functools
import sys
from ctypes import byref, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

from argot._array import Array, host_view, is_tensor, upload
from argot._device import Device
from argot._errors import ArgumentError, Error
from argot._operands import Arguments, Operand
from argot._results import allocator
from argot._scalars import DType

# By the size of a float: cudaDataType, and cublasComputeType_t.
_CUDA_TYPES = {2: 2, 4: 0, 8: 1}
_CUBLAS_COMPUTE_TYPES = {4: 68, 8: 70}
_HIPBLAS_GEMMS = {2: "hipblasHgemm", 4: "hipblasSgemm", 8: "hipblasDgemm"}
_HIPBLAS_OP_N = 111


class _Library:
    """Its functions give a status, which is 0 for success."""

    def __init__(self, name: str) -> None:
        import ctypes.util  # It is slow to import.

        try:
            self._library = ctypes.CDLL(ctypes.util.find_library(name) or f"lib{name}.so")
        except OSError as error:
            raise Error(f"matmul on this device needs {name}: {error}") from None

    def __call__(self, function: str, *arguments: Any) -> None:
        if (status := self._library[function](*arguments)) != 0:
            raise Error(f"{function} failed with the status {status}")

    def create(self, function: str, *arguments: Any) -> c_void_p:
        handle = c_void_p()
        self(function, byref(handle), *arguments)
        return handle


_library = functools.cache(_Library)


def _one_and_zero(dtype: DType) -> list[Any]:
    return [np.array(number, dtype).ctypes for number in (1, 0)]


# Both libraries store matrices by columns, so they are asked for the transpose, b times a.
def _cublas(
    device: Device, dtype: DType, sizes: tuple[int, int, int], addresses: list[c_void_p]
) -> None:
    cuda, blas, (rows, inner, columns) = _library("cuda"), _library("cublasLt"), sizes
    scale = np.dtype(f"f{max(dtype.itemsize, 4)}")
    one, zero = _one_and_zero(scale)
    ordinal = c_int()
    cuda("cuDeviceGet", byref(ordinal), device.place.number)
    with contextlib.ExitStack() as stack:

        def create(kind: str, *arguments: Any) -> c_void_p:
            handle = blas.create(f"cublasLt{kind}Create", *arguments)
            stack.callback(blas, f"cublasLt{kind}Destroy", handle)
            return handle

        context = cuda.create("cuDevicePrimaryCtxRetain", ordinal)
        stack.callback(cuda, "cuDevicePrimaryCtxRelease_v2", ordinal)
        cuda("cuCtxPushCurrent_v2", context)
        stack.callback(cuda.create, "cuCtxPopCurrent_v2")
        handle = create("")
        product = create(
            "MatmulDesc", _CUBLAS_COMPUTE_TYPES[scale.itemsize], _CUDA_TYPES[scale.itemsize]
        )
        a, b, c = (
            (
                address,
                create(
                    "MatrixLayout",
                    _CUDA_TYPES[dtype.itemsize],
                    c_uint64(m),
                    c_uint64(n),
                    c_int64(m),
                ),
            )
            for address, (m, n) in zip(
                addresses, ((inner, rows), (columns, inner), (columns, rows)), strict=True
            )
        )
        blas(
            "cublasLtMatmul",
            handle,
            product,
            one,
            *b,
            *a,
            zero,
            *c,
            *c,
            None,
            None,
            c_size_t(0),
            c_void_p(device.stream()),
        )


def _hipblas(
    device: Device, dtype: DType, sizes: tuple[int, int, int], addresses: list[c_void_p]
) -> None:
    blas, (rows, inner, columns), (a, b, c) = _library("hipblas"), sizes, addresses
    one, zero = _one_and_zero(dtype)
    _library("amdhip64")("hipSetDevice", device.place.number)
    handle = blas.create("hipblasCreate")
    try:
        blas("hipblasSetStream", handle, c_void_p(device.stream()))
        plain = _HIPBLAS_OP_N
        blas(
            _HIPBLAS_GEMMS[dtype.itemsize],
            handle,
            plain,
            plain,
            columns,
            rows,
            inner,
            one,
            b,
            columns,
            a,
            inner,
            zero,
            c,
            columns,
        )
    finally:
        blas("hipblasDestroy", handle)


def _check(a: Operand, b: Operand) -> DType:
    if a.dtype is None or a.dtype.kind != "f" or len(a.shape) != 2:
        raise a.refuse("a matrix of floating point")
    if b.dtype is None or b.dtype != a.dtype or len(b.shape) != 2 or b.shape[0] != a.shape[1]:
        raise b.refuse(f"a matrix of {a.dtype} with {a.shape[1]} rows")
    if b.place != a.place:
        raise b.refuse(f"an array on {a.place}, like 'a'")
    return a.dtype


def matmul(a: Any, b: Any) -> Any:
    """The product of two matrices, by a library: PyTorch's or NumPy's BLAS, cuBLASLt or hipBLAS."""
    arguments = Arguments((), {"a": a, "b": b})
    left, right = arguments.named.values()
    dtype = _check(left, right)
    if is_tensor(a) and is_tensor(b):
        return a.mm(b)
    if any(leaf.needs_gradient or leaf.may_have_tangent for leaf in arguments.leaves):
        raise ArgumentError("autograd can follow 'matmul' only if both matrices are tensors")
    device = arguments.choose_device(None)
    if device.is_host:
        product = np.matmul(host_view(a), host_view(b))
        if arguments.has_tensors:
            return sys.modules["torch"].from_numpy(product)
        return upload(product, device) if isinstance(a, Array) else product
    multiply = {"ptx": _cublas, "amdgpu": _hipblas}.get(device.place.target)
    if multiply is None:
        raise ArgumentError(f"'matmul' has no library for {device.place}")
    sizes = (*left.shape, right.shape[1])
    for operand in (left, right):
        if not operand.is_dense or max(operand.shape) >= 2**31:
            raise operand.refuse("a contiguous matrix with under 2**31 rows and columns")
    if 0 in sizes:
        return Array(device, (sizes[0], sizes[2]), dtype)
    result = allocator(arguments, device, (sizes[0], sizes[2]), dtype)()
    addresses = (left.address, right.address, Operand(result, ("result",), {}).address)
    multiply(device, dtype, (sizes[0], sizes[1], sizes[2]), [c_void_p(x) for x in addresses])
    return result
