"""What the tests of the tools share."""

import ast
import os
import shlex
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

RUNFILES = Path.cwd()

SAXPY = """
StructuredBuffer<float> x;
RWStructuredBuffer<float> y;
uniform float a;
[numthreads(4, 1, 1)]
void saxpy(uint3 id : SV_DispatchThreadID) { y[id.x] += a * x[id.x]; }
"""


def npy(dtype, shape, data, fortran_order=False):
    header = repr({"descr": dtype, "fortran_order": fortran_order, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def floats(*numbers):
    return struct.pack(f"<{len(numbers)}f", *numbers)


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


class ToolTest(unittest.TestCase):
    """Runs the tools in an empty folder of the test's own."""

    bin = RUNFILES / "tools"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        path = os.environ.get("ARGOT_PLUGIN_PATH", "").replace("/proc/self/cwd", str(RUNFILES))
        self.environment = os.environ | {"ARGOT_PLUGIN_PATH": path}

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def read_npy(self, name):
        file = self.read(name)
        self.assertEqual(file[:8], b"\x93NUMPY\1\0")
        start = 10 + struct.unpack("<H", file[8:10])[0]
        self.assertEqual(start % 64, 0)
        header = ast.literal_eval(file[10:start].decode())
        self.assertFalse(header["fortran_order"])
        return header["descr"], header["shape"], file[start:]

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def tool(self, command, code=0, says=None):
        """Runs `command`, split as by a shell, and checks its exit code and message."""
        program, *arguments = shlex.split(command)
        result = subprocess.run(
            [self.bin / program, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, code, f"{command}\n{result.stderr}")
        if code != 0:
            self.assertRegex(result.stderr, 'error: |"severity":"error"')
        if says is not None:
            self.assertIn(says, result.stderr)
        return result
