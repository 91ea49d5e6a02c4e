"""What the tools make of a plugin from version 1, and of plugins that are broken."""

import os
import shutil
import unittest

from testing import RUNFILES, ToolTest, ints

OLD = RUNFILES / "tests/stability/argot-old.so"
NO_SYMBOL = RUNFILES / "tests/stability/no_symbol.so"
BROKEN = RUNFILES / "tests/kit/argot-broken.so"
CENSUS = RUNFILES / "examples/minimal_backend/argot-census.so"

KERNEL = """\
StructuredBuffer<uint> x;
RWStructuredBuffer<uint> y;
uniform uint a;
uniform uint b;
[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = a * x[id.x] + b + 100; }
"""


class PluginTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("k.slang", KERNEL)
        self.write("plugins/argot-census.so", CENSUS.read_bytes())
        self.environment["ARGOT_PLUGIN_PATH"] = str(self.folder / "plugins")


class Version1Test(PluginTest):
    def test_compiles_and_reports(self):
        flags = "-option say=hello -remarks -report-json r.json -report-perf-benchmark"
        result = self.tool(f"argotc k.slang -load-plugin {OLD} -target old -o k.words {flags}")
        self.assertEqual(self.read("k.words")[12:16], b"AgIR")
        self.assertIn("warning: [old] hello", result.stderr)
        self.assertRegex(result.stderr, r"k.slang:6:\d+: warning: \[old\] k.slang")
        self.assertRegex(result.stderr, r"k.slang:6:\d+: remark: an old remark")
        self.assertIn("old phase", result.stdout + result.stderr)

    def test_runs(self):
        binds = "-bind a=2 -bind b=5 -bind x=[1,2] -bind y=zeros:3 -dispatch 2 -save y=y.bin"
        self.tool(f"argot-run k.slang -load-plugin {OLD} -target old {binds}")
        self.assertEqual(self.read("y.bin"), ints(107, 109, 105))

    def test_is_given_nothing_that_it_does_not_know(self):
        self.write("k.slang", KERNEL.replace("a * x", "a / x"))
        run = f"argot-run k.slang -load-plugin {OLD} -target old"
        self.tool(run, 1, "k.slang:6:57: error: this target does not support 'div' on u32")
        self.write("k.slang", KERNEL.replace("(2, 1, 1)", "(32, 1, 1)"))
        self.tool(run, 1, "the old device allows 16")


class DiscoveryTest(PluginTest):
    def test_help_lists_each_plugins_options(self):
        self.write("plugins/argot-text.so", "words")
        for program in ("argotc", "argot-run"):
            text = self.tool(f"{program} -help -load-plugin {OLD}").stdout
            self.assertRegex(text, r"old: Built with.*\n +say +A warning to give")
            self.assertIn("census: Counts the opcodes", text)
            self.assertIn("text: unusable: cannot load plugin", text)

    def test_an_option_must_be_declared(self):
        for program in ("argotc -o k.words", "argot-run"):
            command = f"{program} k.slang -load-plugin {OLD} -target old -option"
            self.tool(f"{command} sing=1", 1, "target 'old' has no option 'sing'; it has: say")
            self.tool(f"{command} say", 2, "expected a name, '=' and a value")
            self.tool(f"{command} say=a=b", 0, "[old] a=b")

    def test_the_working_directory_is_never_searched(self):
        shutil.copy(OLD, self.folder)
        shutil.copy(OLD, self.folder / "plugins")
        for path in ("", ":", "/none::/none", ".", "./", "plugins", f"../{self.folder.name}"):
            with self.subTest(path):
                self.environment["ARGOT_PLUGIN_PATH"] = path
                self.tool("argotc k.slang -target old -o k", 1, "no plugin for target 'old'")
        self.tool("argotc k.slang -target old -o k", 1, "is ignored, as it is not an absolute path")
        self.tool("argotc k.slang -target ../argot-old -o k", 1, "no plugin for target")
        self.tool("argotc k.slang -load-plugin argot-old.so -target old -o k")

    def test_an_earlier_folder_hides_a_later_one(self):
        self.environment["ARGOT_PLUGIN_PATH"] += f":{CENSUS.parent}"
        listed = self.tool("argotc -list-targets").stdout
        self.assertIn(f"file: {self.folder}/plugins/argot-census.so, which hides {CENSUS}", listed)


class BrokenTest(PluginTest):
    def refuses(self, flags, code, message):
        """The target `broken` fails with the message, and the one after it is still written."""
        (self.folder / "good").unlink(missing_ok=True)
        self.tool(
            f"argotc k.slang -target broken -o bad -target census -o good {flags}", code, message
        )
        self.assertIn(b"store 1", self.read("good"))
        self.assertNotIn("bad", self.files())

    def test_files_that_are_no_plugin(self):
        library = CENSUS.read_bytes()
        for contents, message in (
            (b"", "file too short"),
            (b"#!/bin/sh\n" * 100, "invalid ELF header"),
            (library[:3000], "the file is cut short"),
            (NO_SYMBOL.read_bytes(), "does not export argot_backend"),
            (library, "calls itself 'census'"),
        ):
            with self.subTest(message):
                self.write("plugins/argot-broken.so", contents)
                self.refuses("", 1, message)
                (self.folder / "plugins/argot-broken.so").rename(self.folder / "other.so")
                self.refuses("-load-plugin other.so", 1, message)
        self.refuses("-load-plugin plugins", 1, "cannot load plugin plugins: Is a directory")
        self.refuses("-load-plugin none.so", 1, "cannot load plugin none.so: No such file")
        os.mkfifo(self.folder / "pipe")
        self.refuses("-load-plugin pipe", 1, "cannot load plugin pipe")

    def test_malformed_tables_and_results(self):
        for fault, code, message in (
            ("no-table", 1, "failed to start"),
            ("too-new", 1, "needs version 2 of the backend interface, but this Argot has"),
            ("no-compile", 1, "lacks one of the functions that compile"),
            ("bad-name", 1, "its name is not made of letters"),
            ("null-format", 1, "a format is null"),
            ("repeats-name", 1, "calls itself 'census', but that target is already in"),
            ("ok-after-error", 1, "[broken] no"),
            ("no-target", 70, "the plugin gave no target"),
            ("no-target-info", 70, "the plugin gave no architecture"),
            ("unknown-status", 70, "[broken] internal error: no"),
            ("no-artifact", 70, "the plugin gave no artifact in the format 'text'"),
            ("wrong-format", 70, "the plugin gave no artifact in the format 'text'"),
            ("two-artifacts", 70, "the plugin gave an artifact twice"),
            ("null-bytes", 70, "whose bytes are null"),
            ("short-struct", 70, "whose struct_size is too small"),
            ("null-diagnostic", 70, "a diagnostic that is null"),
            ("nan-metric", 70, "a metric that is not finite"),
            ("bad-text", 70, "a metric whose text is not UTF-8"),
        ):
            with self.subTest(fault):
                self.environment |= {"BASE": str(CENSUS), "FAULT": fault}
                self.refuses(f"-load-plugin {BROKEN} -report-json report.json", code, message)

    def test_malformed_results_of_a_driver(self):
        for fault, message in (
            ("no-device-info", "the plugin gave no device, or no description of it"),
            ("no-memory", "the plugin gave no memory"),
        ):
            with self.subTest(fault):
                self.environment |= {"BASE": str(OLD), "FAULT": fault}
                self.tool(f"argot-run k.slang -load-plugin {BROKEN} -target broken", 70, message)


if __name__ == "__main__":
    unittest.main()
