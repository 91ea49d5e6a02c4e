"""The path of CUDA arrays, with no GPU: on the simulator, and on a mock of the driver."""

import ctypes
import os
import subprocess
import sys
import types
import unittest
from unittest import mock

import numpy as np
from testing import ArgotTest, floats

import argot
from argot import _native

SOURCE = """
float4 twice(float4 x) { return 2 * x; }
[numthreads(64, 1, 1)] void bump(uint i : SV_DispatchThreadID, RWStructuredBuffer<float> y) {
    y[i] += 1;
}
"""


class Foreign:
    """Another library's array on a GPU. The simulated GPU's addresses are the host's."""

    def __init__(self, host, number=0):
        self.host, self.number, self.streams = host, number, []

    def __dlpack_device__(self):
        return 2, self.number

    def __dlpack__(self, stream=None, max_version=None):
        self.streams.append(stream)
        capsule = self.host.__dlpack__()
        pointer = ctypes.pythonapi.PyCapsule_GetPointer
        pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        (ctypes.c_int32 * 2).from_address(pointer(capsule, b"dltensor") + 8)[:] = 2, self.number
        return capsule


def torch_on_stream(stream):
    cuda = types.SimpleNamespace(
        is_initialized=lambda: True,
        current_stream=lambda number: types.SimpleNamespace(cuda_stream=stream + number),
    )
    version = types.SimpleNamespace(hip=None)
    torch = types.SimpleNamespace(cuda=cuda, version=version, Tensor=type("Tensor", (), {}))
    return mock.patch.dict(sys.modules, torch=torch)


class SimulatedTest(ArgotTest):
    k = argot.compile(SOURCE)

    def test_a_kernel_works_in_the_arrays_own_memory(self):
        y = floats(100)
        expected = y + (np.arange(100) < 70)
        self.k.bump.launch(70, y=Foreign(y))
        self.assertClose(y, expected)
        self.assertEqual(self.k.bump.report().json()["targets"][0]["target"], "ptx")

    def test_strided_and_misaligned_arrays(self):
        y = floats(6, 8)
        expected = y.copy()
        expected[::2, 1:] += 1
        self.k.bump.launch(21, y=Foreign(y[::2, 1:]))
        self.assertClose(y, expected)
        for view in (y[:, 4:], y.ravel()[1:9].reshape(2, 4)):
            self.assertClose(self.k.twice(Foreign(view)), 2 * view)

    def test_a_result_is_shared_through_dlpack(self):
        result = self.k.twice(Foreign(floats(3, 4)))
        self.assertEqual((result.device, result.__dlpack_device__()), ("ptx", (2, 0)))
        borrower = type("Borrower", (), {"__dlpack__": result.__dlpack__})()
        borrower.__dlpack_device__ = result.__dlpack_device__
        self.assertEqual(_native.inspect(borrower)[4], result._address)
        expected = result.numpy() + 1
        self.k.bump.launch(12, y=borrower)
        self.assertClose(result, expected)

    def test_the_arrays_library_is_told_the_stream(self):
        y = Foreign(floats(4))
        self.k.bump.launch(4, y=y)
        with torch_on_stream(0x50):
            self.k.bump.launch(4, y=y)
        self.assertEqual((y.streams[0], y.streams[-1]), (1, 0x50))

    def test_arrays_on_two_devices(self):
        x, other = Foreign(floats(4)), Foreign(floats(4), 1)
        self.refuses("'out' needs an array on ptx, like 'x', and got", self.k.twice, x, out=other)
        self.refuses("'out' needs an array on ptx, like the others", self.k.twice, x, out=floats(4))


class MockDriverTest(ArgotTest):
    def test_the_driver_gets_the_address_and_pytorchs_current_stream(self):
        mock = os.path.abspath("backends/ptx/libmock_cuda.so")
        environment = os.environ | {
            "ARGOT_PLUGIN_PATH": os.path.abspath("backends/ptx"),
            "LD_PRELOAD": f"{os.getenv('LD_PRELOAD', '')} {mock}",
        }
        subprocess.run([sys.executable, "-B", __file__, "--mock"], env=environment, check=True)


def launch_on_the_mock():
    probe = ctypes.CDLL(os.path.abspath("tests/python/libmock_probe.so"))
    probe.last_stream.restype = probe.last_address.restype = ctypes.c_uint64
    bump, y = argot.compile(SOURCE).bump, Foreign(floats(4), 1)
    for stream in (0x50, 0x70):
        with torch_on_stream(stream):
            bump.launch(4, y=y)
        assert probe.last_stream() == stream + 1
        assert probe.last_address() == y.host.ctypes.data


if __name__ == "__main__":
    launch_on_the_mock() if "--mock" in sys.argv else unittest.main()
