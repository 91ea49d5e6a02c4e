import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from testing import RUNFILES, SAXPY, ToolTest, floats

COMPILE = (
    "argotc k.slang -target cpu -o k.o -target ptx -o k.ptx -target amdgpu -o k.hsaco -target spirv"
)
RUN = "argot-run k.slang -bind a=2 -bind x=[1,2] -bind y=[5,5] -save y=y.bin -target"
SYSTEM_FOLDERS = ("/lib", "/usr/lib")


class InstallTest(ToolTest):
    @classmethod
    def setUpClass(cls):
        place = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        environment = os.environ | {"BUILD_WORKING_DIRECTORY": str(place)}
        for _ in range(2):  # The second installs over the first.
            subprocess.run([RUNFILES / "install", "first"], env=environment, check=True)
        cls.prefix = (place / "first").rename(place / "moved here")
        cls.bin = cls.prefix / "bin"

    def setUp(self):
        super().setUp()
        self.environment = {}
        self.write("k.slang", SAXPY)

    def test_holds_the_public_surface_and_no_links(self):
        def names(folder):
            return sorted(path.name for path in (self.prefix / folder).iterdir())

        self.assertEqual(
            names("bin"), ["argot-bench", "argot-check-backend", "argot-run", "argotc"]
        )
        self.assertLessEqual({"backend.h", "backend.hpp", "ir.h"}, set(names("include/argot")))
        self.assertIn("cpu.h", names("include/argot"))
        self.assertIn("libargot-cpu.so", names("lib"))
        self.assertFalse([path for path in self.prefix.rglob("*") if path.is_symlink()])

    def test_each_tool_prints_the_version_that_build_systems_see(self):
        self.assertIn("Apache License", (self.prefix / "share/doc/argot/LICENSE").read_text())
        version = re.search(r"Version: (.*)", (self.prefix / "lib/pkgconfig/argot.pc").read_text())
        self.assertRegex(version[1], r"^\d+\.\d+\.\d+$")
        for tool in self.bin.iterdir():
            self.assertEqual(
                self.tool(f"{tool.name} -version").stdout, f"{tool.name} {version[1]}\n"
            )

    def test_holds_the_text_of_each_licence_in_the_notice(self):
        documents = self.prefix / "share/doc/argot"
        table = (documents / "NOTICE").read_text().split("\n\n")[2].splitlines()[2:]
        listed = {row.split()[-1] for row in table if not row.startswith(" ")}
        kept = {
            folder.name for folder in (documents / "licenses").iterdir() if any(folder.iterdir())
        }
        self.assertEqual(listed, kept)

    def test_loads_only_its_own_libraries_and_the_systems(self):
        self.environment = {"LD_DEBUG": "files"}
        for command in (COMPILE, f"{RUN} cpu"):
            loaded = re.findall(r"calling init: (.*)", self.tool(command).stderr)
            self.assertIn(str(self.prefix / "lib/argot/argot-cpu.so"), loaded)
            allowed = (str(self.prefix), *SYSTEM_FOLDERS)
            self.assertEqual([path for path in loaded if not path.startswith(allowed)], [])
        self.assertEqual(self.read("y.bin"), floats(7, 9))

    def test_runs_on_vulkan(self):
        self.environment = {
            name: os.getenv(name, "") for name in ("VK_DRIVER_FILES", "LSAN_OPTIONS")
        }
        self.tool(f"{RUN} spirv")
        self.assertEqual(self.read("y.bin"), floats(7, 9))

    def test_removing_a_plugin_removes_only_its_target(self):
        plugin = self.prefix / "lib/argot/argot-ptx.so"
        self.addCleanup(plugin.rename(self.prefix / "aside").rename, plugin)
        self.tool(COMPILE, 1, "available targets: amdgpu, cpu, spirv")
        self.assertEqual(self.files(), ["k.hsaco", "k.o", "k.slang"])

    def test_never_loads_a_plugin_from_the_working_directory(self):
        self.write("argot-local.so", (self.prefix / "lib/argot/argot-spirv.so").read_bytes())
        self.tool("argotc k.slang -target local", 1, "no plugin for target 'local'")

    def test_each_plugin_exports_one_symbol(self):
        plugins = list((self.prefix / "lib/argot").glob("argot-*.so"))
        self.assertEqual(len(plugins), 4)
        for plugin in plugins:
            command = [
                os.environ["NM"],
                "--dynamic",
                "--defined-only",
                "--just-symbol-name",
                plugin,
            ]
            self.assertEqual(subprocess.check_output(command).split(), [b"argot_backend"], plugin)


if __name__ == "__main__":
    unittest.main()
