import subprocess
import unittest

from testing import SAXPY, ToolTest, floats

COMPILE = "argotc k.slang -target spirv -o k.spv"
RUN = "argot-run k.slang -bind x=[1,2] -bind y=[5,5] -save y=y.bin"


class CacheTest(ToolTest):
    def setUp(self):
        super().setUp()
        for name in ("ARGOT_CACHE_SIZE", "ARGOT_CACHE_DIR", "XDG_CACHE_HOME"):
            self.environment.pop(name, None)
        self.environment["HOME"] = str(self.folder)
        self.write("k.slang", '#include "scale.h"\n' + SAXPY.replace("a *", "SCALE * a *"))
        self.write("scale.h", "#warning scaled\n#define SCALE 1")

    def entries(self):
        """A compile that is stored replaces its entry's file, and a hit does not."""
        files = (self.folder / ".cache/argot").glob("*/*")
        return {path.name: path.stat().st_ino for path in files}

    def is_hit(self, command):
        before = self.entries()
        self.tool(command)
        return bool(before) and self.entries() == before

    def test_argot_run_reuses_code_until_an_input_changes(self):
        self.assertFalse(self.is_hit(f"{RUN} -bind a=1"))
        self.assertTrue(self.is_hit(f"{RUN} -bind a=2"))
        self.assertEqual(self.read("y.bin"), floats(7, 9))
        self.write("scale.h", "#define SCALE 3")
        self.assertFalse(self.is_hit(f"{RUN} -bind a=2"))
        self.assertEqual(self.read("y.bin"), floats(11, 17))
        self.environment["ARGOT_CPU_ARCH"] = "x86-64-v2"
        self.assertFalse(self.is_hit(f"{RUN} -bind a=2"))

    def test_argotc_gives_the_same_files_and_messages_from_the_cache(self):
        for form in ("text", "json"):
            command = f"{COMPILE} -reflection-json k.json -depfile k.d -diagnostic-format {form}"
            seen = []
            for flags in ("", "-cache", "-cache"):
                seen.append([self.tool(f"{command} {flags}", says="scaled").stderr])
                for name in ("k.spv", "k.json", "k.d"):
                    seen[-1].append(self.read(name))
                    (self.folder / name).unlink()
            self.assertEqual(seen[1:], [seen[0], seen[0]])
        self.assertTrue(self.is_hit(f"{COMPILE} -cache"))

    def test_what_is_not_asked_for_or_is_measured_writes_nothing(self):
        self.tool(COMPILE)
        self.tool(f"{COMPILE} -cache -report-perf-benchmark", says="frontend")
        self.tool(f"{RUN} -report-perf-benchmark", says="frontend")
        self.tool("argot-run k.slang -bind x=zeros:4 -bind y=zeros:4 -check")
        self.environment["ARGOT_CACHE_SIZE"] = "0"
        self.tool(RUN)
        self.assertNotIn(".cache", self.files())
        self.environment["ARGOT_CACHE_SIZE"] = "big"
        self.tool(RUN, 1, "ARGOT_CACHE_SIZE is 'big'")

    def test_another_build_of_the_compiler_compiles_again(self):
        self.tool(f"{COMPILE} -cache")
        program = bytearray((self.bin / "argotc").read_bytes())
        note = b"\4\0\0\0\x14\0\0\0\3\0\0\0GNU\0"
        self.bin = self.folder
        for is_rebuilt in (False, True):
            program[program.index(note) + len(note)] ^= is_rebuilt
            self.write("argotc", program)
            (self.folder / "argotc").chmod(0o755)
            self.assertEqual(self.is_hit(f"{COMPILE} -cache"), not is_rebuilt)

    def test_processes_that_start_together_share_one_entry(self):
        self.tool(COMPILE)
        command = [self.bin / "argotc", "k.slang", "-cache", "-target", "spirv", "-o"]
        options = {"cwd": self.folder, "env": self.environment, "stderr": subprocess.DEVNULL}
        processes = [subprocess.Popen([*command, f"{i}.spv"], **options) for i in range(12)]
        self.assertEqual({process.wait() for process in processes}, {0})
        self.assertEqual({self.read(f"{i}.spv") for i in range(12)}, {self.read("k.spv")})
        self.assertEqual(len(self.entries()), 1)


if __name__ == "__main__":
    unittest.main()
