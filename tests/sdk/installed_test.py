"""Builds the example backends as a third party would, with the machine's own tools.

Each is copied out of the checkout, and sees only the installed tree.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from testing import RUNFILES, SAXPY, ToolTest, floats

PLACE = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory())).resolve()
PREFIX = PLACE / "argot"
POCL = os.environ["POCL"]
PLAIN = {"PATH": os.environ["PATH"]}


def setUpModule():
    subprocess.run([RUNFILES / "install", PREFIX], check=True)


def needs(*programs):
    missing = [program for program in programs if shutil.which(program) is None]
    return unittest.skipIf(missing, f"there is no {' or '.join(missing)}")


def build(name, command, **environment):
    project = PLACE / name
    shutil.copytree(RUNFILES / "examples" / name, project)
    subprocess.run(command, shell=True, cwd=project, env=PLAIN | environment, check=True)
    return project


class InstalledTest(ToolTest):
    bin = PREFIX / "bin"

    def setUp(self):
        super().setUp()
        self.environment = PLAIN | {"ARGOT_PLUGIN_PATH": str(self.plugins), "ARGOT_CACHE_SIZE": "0"}
        self.write("k.slang", SAXPY)


@needs("cc", "pkg-config")
class CensusTest(InstalledTest):
    manual = (RUNFILES / "docs/writing-a-backend.md").read_text()

    @classmethod
    def setUpClass(cls):
        command = re.search(r"^cc .*", cls.manual, re.MULTILINE)[0]
        strict = " -std=c99 -pedantic -Wall -Wextra -Werror"
        pkg_config = str(PREFIX / "lib/pkgconfig")
        cls.plugins = build("minimal_backend", command + strict, PKG_CONFIG_PATH=pkg_config)

    def test_prints_what_the_manual_shows(self):
        self.write("k.slang", re.search(r"```hlsl\n(.*?)```", self.manual, re.DOTALL)[1])
        census = self.tool("argotc k.slang -target census").stdout
        self.assertIn("  sqrt 1\n", census)
        self.assertIn(f"```\n{census}```", self.manual)

    def test_the_manual_quotes_the_source(self):
        source = (self.plugins / "census.c").read_text()
        excerpts = re.findall(r"```c\n(.*?)```", self.manual, re.DOTALL)
        self.assertTrue(excerpts)
        for excerpt in excerpts:
            self.assertIn(excerpt, source)

    def test_passes_the_kit(self):
        output = self.tool("argot-check-backend census").stdout
        self.assertNotIn("skipped kernels/", output)


@needs("c++", "cmake", "make")
class OpenClTest(InstalledTest):
    @classmethod
    def setUpClass(cls):
        configure = (
            f"cmake -S . -B build -DCMAKE_PREFIX_PATH={PREFIX} -DCMAKE_CXX_FLAGS='-Wall -Werror'"
        )
        cls.plugins = build("opencl_backend", f"{configure} && cmake --build build") / "build"

    def use_pocl(self):
        if not POCL:
            self.skipTest("there is no PoCL")
        # PoCL's other libraries must not stand in for Argot's own.
        (self.folder / "libOpenCL.so.1").symlink_to(f"{POCL}/lib/libOpenCL.so.1")
        self.environment |= {
            "LD_LIBRARY_PATH": str(self.folder),
            "OCL_ICD_VENDORS": f"{POCL}/etc/OpenCL/vendors",
            "POCL_CACHE_DIR": str(PLACE / "pocl"),
        }

    def test_compiles_and_says_why_it_cannot_run_without_a_driver(self):
        self.environment["OCL_ICD_VENDORS"] = str(self.folder)
        self.assertIn("void kernel_saxpy(", self.tool("argotc k.slang -target opencl").stdout)
        self.assertRegex(
            self.tool("argot-run k.slang -target opencl", 1).stderr,
            r"\[opencl\] (cannot load libOpenCL|there is no OpenCL device)",
        )

    def test_reports_its_phases_metrics_and_lines(self):
        self.tool("argotc k.slang -target opencl -g -o k.cl -report-json r.json")
        self.assertIn(b'#line 6 "k.slang"', self.read("k.cl"))
        report = json.dumps(json.loads(self.read("r.json")))
        for expected in ('"read"', '"write"', '"argument_bytes"', "static void f"):
            self.assertIn(expected, report)

    def test_diagnoses_at_the_source_line(self):
        head = "RWStructuredBuffer<float> y;\ngroupshared float big[9000];\n"
        main = "[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {\n"
        for body, code, message in (
            (
                "big[i] = y[i]; y[i] = big[3 - i];",
                0,
                r"k.slang:2:\d+: warning: \[opencl\] 'main' needs",
            ),
            ("y[i] = WaveActiveSum(y[i]);", 1, r"k.slang:4:\d+: error: .* support 'wave_reduce'"),
            (
                "while (y[i]++ < 9) {" * 130 + "}" * 130,
                1,
                r"k.slang:4:\d+: error: \[opencl\] this is nested too deeply",
            ),
        ):
            self.write("k.slang", head + main + body + "}")
            self.assertRegex(self.tool("argotc k.slang -target opencl", code).stderr, message)

    def test_its_options_are_in_the_help_and_take_effect(self):
        self.assertRegex(self.tool("argotc -help").stdout, r"opencl: OpenCL C.*\n +maths +Whose")
        self.write("k.slang", SAXPY.replace("a * x[id.x]", "exp(x[id.x])"))
        command = "argotc k.slang -target opencl"
        self.assertIn("= exp(", self.tool(command).stdout)
        self.assertNotIn("= exp(", self.tool(f"{command} -option maths=argot").stdout)
        self.tool(f"{command} -option maths=mine", 1, "'maths' is opencl or argot")

    def test_runs_on_pocl(self):
        self.use_pocl()
        run = "argot-run k.slang -target opencl -bind a=2 -bind x=[1,2] -bind y=[5,5] -save y=y.bin"
        self.tool(run)
        self.assertEqual(self.read("y.bin"), floats(7, 9))
        self.tool(f"{run} -option build=-no-such-option", 1, "OpenCL compiler refused the program")

    def test_passes_the_kit(self):
        self.use_pocl()
        output = self.tool("argot-check-backend opencl").stdout
        self.assertNotIn("only compiled", output)
        # It has no waves, and no atomics of 16 bits.
        lacks = r"this target does not support '((wave|lane)_\w+'|atomic_\w+' on \w16)"
        for line in re.findall("^skipped.*", output, re.MULTILINE):
            self.assertRegex(line, lacks)


if __name__ == "__main__":
    unittest.main()
