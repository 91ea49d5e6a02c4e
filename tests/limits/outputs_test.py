"""Outputs are the same every time, and are written whole or not at all."""

import os
import resource
import signal
import subprocess
import tempfile
import unittest

from tests.tools.testing import RUNFILES, SAXPY, ToolTest

TARGETS = ("cpu", "spirv", "ptx", "amdgpu")


class OutputsTest(ToolTest):
    def run_tool(self, command, prepare):
        program, *arguments = command.split()
        return subprocess.run(
            [self.bin / program, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            preexec_fn=prepare,
        )

    def test_are_the_same_on_any_number_of_threads_and_wherever_memory_lies(self):
        flags = " ".join(f"-target {t} -o {t}.out -reflection-json {t}.json" for t in TARGETS)
        processors = sorted(os.sched_getaffinity(0))
        for example in ("hello.slang", "histogram.hlsl", "matmul.slang"):
            seen = set()
            for count, fill in ((1, "0"), (len(processors), "90"), (len(processors), "255")):
                # Hash tables are seeded by addresses, which differ in each process.
                self.environment["MALLOC_PERTURB_"] = fill
                result = self.run_tool(
                    f"argotc {RUNFILES}/examples/{example} -g -remarks {flags}",
                    lambda count=count: os.sched_setaffinity(0, processors[:count]),
                )
                self.assertEqual(result.returncode, 0, result.stderr)
                seen.add((result.stderr, *(self.read(name) for name in self.files())))
            self.assertEqual(len(seen), 1, example)

    def test_a_full_disk_or_a_kill_leaves_only_the_old_file(self):
        self.write("k.slang", SAXPY)
        commands = (
            "argotc k.slang -target spirv -o old.bin",
            "argot-run k.slang -target interpreter -bind y=zeros:4096 -save y=old.bin",
        )
        # Past this limit a write fails as on a full disk, or else the signal kills the process.
        for action, code in ((signal.SIG_IGN, 1), (signal.SIG_DFL, -signal.SIGXFSZ)):

            def limit_files(action=action):
                signal.signal(signal.SIGXFSZ, action)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

            for command in commands:
                self.write("old.bin", "old")
                result = self.run_tool(command, limit_files)
                self.assertEqual(result.returncode, code, result.stderr)
                if code == 1:
                    self.assertIn("error: cannot write 'old.bin'", result.stderr)
                self.assertEqual(self.files(), ["k.slang", "old.bin"])
                self.assertEqual(self.read("old.bin"), b"old")

    def test_an_output_goes_through_links_even_to_no_file(self):
        self.write("k.slang", SAXPY)
        for link, to in (("first", "second"), ("second", "k.spv"), ("loop", "loop")):
            os.symlink(to, self.folder / link)
        self.tool("argotc k.slang -target spirv -o first")
        self.assertEqual(self.read("k.spv")[:4], bytes.fromhex("03022307"))
        self.tool("argotc k.slang -target spirv -o loop", 1, "cannot write 'loop'")
        self.assertTrue(all((self.folder / name).is_symlink() for name in ("first", "loop")))

    def test_a_file_with_no_name_is_written_in_place(self):
        self.write("k.slang", SAXPY)
        with tempfile.TemporaryFile(dir=self.folder) as file:
            self.tool(f"argotc k.slang -target spirv -o /proc/{os.getpid()}/fd/{file.fileno()}")
            self.assertEqual(file.read(4), bytes.fromhex("03022307"))
        self.assertEqual(self.files(), ["k.slang"])

    def test_a_missing_folder_keeps_all_of_the_old_outputs(self):
        self.write("k.slang", SAXPY)
        self.write("k.spv", "old")
        self.tool("argotc k.slang -target spirv -o k.spv -depfile none/k.d", 1, "'none/k.d'")
        self.assertEqual(self.read("k.spv"), b"old")

    def test_a_missing_folder_is_found_before_the_launch(self):
        self.write(
            "k.slang",
            "RWBuffer<int> y; [numthreads(1,1,1)] void main() { y[0] = 1; assert(false); }",
        )
        self.tool(
            "argot-run k.slang -bind y=[2] -save y=none/y.bin", 1, "cannot write 'none/y.bin'"
        )

    def test_a_table_too_long_for_spirv_is_refused_at_a_line(self):
        numbers = ", ".join(map(str, range(70_000)))
        self.write(
            "k.slang",
            f"static const int table[] = {{{numbers}}};\nRWBuffer<int> y;\n"
            "[numthreads(1,1,1)] void main() { y[0] = table[y[1]]; }",
        )
        result = self.tool("argotc k.slang -target spirv -o k.spv", 1)
        self.assertRegex(result.stderr, r"k.slang:\d:.*SPIR-V allows 65535")

    def test_no_output_replaces_a_source_or_another_output_by_any_path(self):
        sources = {"k.slang": '#include "k.h"\n', "k.h": SAXPY}
        for name, text in sources.items():
            self.write(name, text)
        os.symlink("k.slang", self.folder / "link")
        for command, error in (
            ("argotc k.slang -target spirv -o ./k.slang", "replace the source, 'k.slang'"),
            ("argotc k.slang -target spirv -o link", "replace the source, 'k.slang'"),
            ("argotc k.slang -target cpu -o k.o -header k.h", "replace the source, 'k.h'"),
            ("argotc k.slang -target spirv -o a -target ptx -o ./a", "two outputs"),
            ("argot-run k.slang -report-html k.h", "replace the source, 'k.h'"),
            ("argot-run k.slang -compare -ftime-trace k.h", "replace the source, 'k.h'"),
            ("argot-run k.slang -report-html ./k.slang", "replace the source, 'k.slang'"),
            (
                "argot-run k.slang -bind x=[1] -bind y=[2] -save x=a.bin -save y=a.bin",
                "two outputs",
            ),
        ):
            self.tool(command, 2, error)
        self.assertEqual(self.files(), ["k.h", "k.slang", "link"])
        self.assertEqual({name: self.read(name).decode() for name in sources}, sources)


if __name__ == "__main__":
    unittest.main()
