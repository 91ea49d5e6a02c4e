"""The GPUs' libraries are stand-ins here, which follow the vendors' documented conventions."""

import ctypes
import unittest
from unittest import mock

import numpy as np
from testing import ArgotTest, floats

import argot
from argot import _matmul


def by_columns(address, rows, columns, pitch):
    flat = np.ctypeslib.as_array(
        ctypes.cast(address, ctypes.POINTER(ctypes.c_float)), (columns, pitch)
    )
    return flat.T[:rows]


class StandIn:
    def __init__(self):
        self.handles = {}

    def create(self, function, *arguments):
        if function == "cuCtxPopCurrent_v2":
            return None
        handle = object()
        self.handles[handle] = [getattr(argument, "value", argument) for argument in arguments]
        return handle

    def __call__(self, function, *a):
        if function.endswith("Destroy"):
            del self.handles[a[0]]
        elif function == "cublasLtMatmul":
            left, right, out = (by_columns(a[i], *self.handles[a[i + 1]][1:]) for i in (3, 5, 10))
            out[...] = left @ right
        elif function == "hipblasSgemm":
            m, n, k = a[3:6]
            by_columns(a[12], m, n, a[13])[...] = by_columns(a[7], m, k, a[8]) @ by_columns(
                a[9], k, n, a[10]
            )


class Matmul(ArgotTest):
    a, b = floats(3, 5), floats(5, 4)

    def test_on_the_host(self):
        self.assertClose(argot.matmul(self.a, self.b), self.a.astype(float) @ self.b)
        on_device = argot.matmul(*(argot.to_device(x, "cpu") for x in (self.a, self.b)))
        self.assertClose(on_device.numpy(), self.a.astype(float) @ self.b)

    def test_the_gpus_libraries_get_the_right_layouts(self):
        device = mock.Mock(**{"stream.return_value": 0})
        for multiply, left_over in ((_matmul._cublas, 1), (_matmul._hipblas, 0)):
            library, c = StandIn(), np.zeros((3, 4), np.float32)
            with mock.patch.object(_matmul, "_library", return_value=library):
                multiply(
                    device,
                    c.dtype,
                    (3, 5, 4),
                    [ctypes.c_void_p(x.ctypes.data) for x in (self.a, self.b, c)],
                )
            self.assertClose(c, self.a @ self.b)
            self.assertEqual(
                len(library.handles), left_over
            )  # CUDA's context is released by number.

    def test_refusals(self):
        self.refuses("'b' needs a matrix of float32 with 5 rows", argot.matmul, self.a, self.a)
        self.refuses("'a' needs a matrix of floating point", argot.matmul, self.a[0], self.b)
        on_vulkan = (argot.to_device(x, "spirv") for x in (self.a, self.b))
        self.refuses("'matmul' has no library for spirv", argot.matmul, *on_vulkan)


if __name__ == "__main__":
    unittest.main()
