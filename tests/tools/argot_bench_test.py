"""What argot-bench prints and refuses. No test depends on how long anything takes."""

import html.parser
import os
import re
import sys
import unittest
import xml.etree.ElementTree

from testing import RUNFILES, SAXPY, ToolTest

QUICK = "-sizes 4,8,16 -rounds 1"
BINDS = "-bind a=2 -bind x=[1,2,3,4] -bind y=[5,5,5,5]"


def rows(text):
    """The rows of the Markdown tables in `text`, by their first cells."""
    lines = (line.strip("|") for line in text.splitlines() if line.startswith("|"))
    cells = ([cell.strip() for cell in re.split(r"(?<!\\)\|", line)] for line in lines)
    return {row[0]: row[1:] for row in cells}


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


class BenchTest(ToolTest):
    def script(self, name, body):
        self.write(name, f"#!{sys.executable}\nimport sys\n{body}\n")
        (self.folder / name).chmod(0o755)


class GenerateTest(BenchTest):
    def test_writes_a_workload_that_compiles(self):
        path = self.tool("argot-bench generate modules -size 3 -o out").stdout
        self.assertEqual(path, "out/main.slang\n")
        self.assertEqual(len(list((self.folder / "out").glob("part*.slang"))), 3)
        self.tool("argotc out/main.slang -target spirv -o k.spv")
        self.environment["PATH"] = str(self.folder)
        table = rows(self.tool("argot-bench compile-time out -rounds 1").stdout)
        self.assertEqual(list(table)[2:], ["out"])

    def test_refuses_bad_usage(self):
        self.tool("argot-bench", 2, "no command")
        self.tool("argot-bench race", 2, "there is no command 'race'")
        self.tool("argot-bench generate parse", 2, "-o FOLDER")
        self.tool("argot-bench generate prase -o out", 1, "there are: minimal, specialization")
        self.assertIn("compile-time", self.tool("argot-bench -help").stdout)


class ScalingTest(BenchTest):
    def test_attributes_all_the_growth_and_shows_a_refusal(self):
        flags = f"{QUICK} -flags -DdiffPair=missing"  # Spoils one of the workloads.
        output = self.tool(f"argot-bench scaling inlining autodiff {flags} -o s.html").stdout
        table = rows(output)
        self.assertEqual(table["N"], ["4", "8", "16"])
        self.assertEqual(table["inlining"][0], "4 to 16")
        self.assertEqual(table["autodiff"][0], "refused")
        self.assertIn("error: 'missing' is not declared", output)
        phases = rows(output[output.index("| Exclusive phase") : output.index("| total")])
        parts = [float(row[0]) for row in list(phases.values())[2:]]
        self.assertAlmostEqual(sum(parts), float(table["total"][0]), delta=0.01 * (len(parts) + 1))
        page = Page(self.read("s.html").decode())
        self.assertLessEqual({"svg", "polygon", "table"}, page.tags)
        self.assertFalse({"src", "href"} & page.attributes)

    def test_sweeps_a_generator_whose_text_stays_text(self):
        self.script(
            "make",
            "open('calls', 'a').write(repr(sys.argv[1:]))\n"
            "print('[numthreads(1, 1, 1)] void main() {}')",
        )
        generator = "./make '<script>&amp;'"
        self.tool(f'argot-bench scaling -generator "{generator}" {QUICK} -flags -O0 -o s.html')
        self.assertEqual(
            self.read("calls").decode(), "".join(f"['<script>&amp;', '{n}']" for n in (4, 8, 16))
        )
        page = Page(self.read("s.html").decode())
        self.assertNotIn("script", page.tags)
        self.assertIn(generator, page.text)

    def test_writes_a_chart_alone(self):
        self.tool(f"argot-bench scaling parse {QUICK} -o s.svg")
        self.assertTrue(xml.etree.ElementTree.fromstring(self.read("s.svg")).tag.endswith("svg"))

    def test_refuses_bad_input(self):
        self.tool("argot-bench scaling parse -sizes 8,4", 2, "ascending sizes")
        self.tool("argot-bench scaling -generator echo", 2, "needs -sizes")
        self.tool("argot-bench scaling -o s.svg", 2, "with one workload")
        self.tool(f"argot-bench scaling -generator false {QUICK}", 1, "'false' exited with 1")
        self.tool(f"argot-bench scaling -generator echo {QUICK}", 1, "16.slang:1:1: error:")
        self.tool(f"argot-bench scaling inlining modules {QUICK} -target z80", 1, "no workload")


class CompileTimeTest(BenchTest):
    def test_shows_a_missing_peer_and_a_refusal(self):
        self.environment["PATH"] = str(self.folder)
        self.write("wrong.slang", "missing")
        output = self.tool("argot-bench compile-time minimal wrong.slang -rounds 1").stdout
        self.assertIn("slangc is missing", output)
        self.assertEqual(rows(output)["minimal"][2:4], ["missing", ""])
        self.assertGreater(float(rows(output)["minimal"][5]), 1)
        self.assertEqual(rows(output)["wrong.slang"][1], "refused")
        self.tool("argot-bench compile-time -slangc ./absent", 1, "cannot run './absent'")
        self.tool("argot-bench compile-time absent", 1, "no such file or folder")

    def test_gives_the_peer_each_source_and_the_floor_in_the_same_mode(self):
        self.script(
            "peer",
            "print(*(word.split('/')[-2:][0] for word in sys.argv[1:]), file=open('calls', 'a'))\n"
            "sys.exit('error[E1]: no' if 'a|b' in str(sys.argv) else print('v9', file=sys.stderr))",
        )
        self.write("in/a|b.slang", SAXPY)
        (self.folder / "in/whole").mkdir()
        self.write("in/whole/main.slang", SAXPY)
        output = self.tool(
            "argot-bench compile-time in -no-codegen -slangc ./peer -rounds 2"
        ).stdout
        self.assertIn("slangc v9 at -O0", output)
        self.assertEqual(rows(output)["a\\|b.slang (check)"][2], "refused")
        self.assertIn("a|b.slang: slangc: error[E1]: no", output)
        folders = ["in", "whole", "whole", "minimal", "whole", "minimal"]
        calls = self.read("calls").decode().splitlines()
        self.assertEqual(calls, ["-version"] + [f"-O0 {name} -no-codegen" for name in folders])


class CompareTest(BenchTest):
    def setUp(self):
        super().setUp()
        self.write("k.slang", SAXPY)

    def compare(self, other, flags="", code=0, says=None):
        self.write("other.slang", other)
        command = f"argot-bench compare k.slang other.slang -both '{BINDS}' -rounds 6 {flags}"
        return self.tool(command, code, says).stdout

    def test_runs_commands_in_turn_and_writes_an_investigation(self):
        self.script("log", "open('calls', 'a').write(sys.argv[1])")
        output = self.tool(
            "argot-bench compare './log A' \"./log B '```'\" -rounds 6 -o i.md"
        ).stdout
        self.assertEqual(self.read("calls"), b"AB" * 7)
        least, median, most = map(float, rows(output)["B"][:3])
        self.assertTrue(0 < least <= median <= most)
        self.assertRegex(output, r"B takes [\d.]+ of A's time \(95% interval")
        self.assertRegex(output, r"\| cycles|does not count cycles")
        text = self.read("i.md").decode()
        self.assertEqual(
            " ".join(re.findall("^## (.*)", text, re.MULTILINE)),
            "Subject Question Baseline Location Mechanism Change Proof Residual Surprise",
        )
        self.assertIn("````text\nA: ./log A\nB: ./log B '```'\n", text)

    def test_checks_kernels_and_diffs_their_assembly(self):
        self.assertIn("The assembly is the same", self.compare(SAXPY))
        output = self.compare(SAXPY.replace("a * x[id.x]", "x[id.x] + x[id.x]"), "-o i.md")
        self.assertIn("y: 4 numbers, all equal", output)
        self.assertIn("```diff\n--- A\n+++ B\n", self.read("i.md").decode())

    def test_times_no_kernels_that_disagree(self):
        nearly = SAXPY.replace("a * x", "1.000001 * a * x")
        self.assertIn("y: 4 numbers, within", self.compare(nearly))
        self.compare(nearly, "-tolerance 0", 1, "A and B differ in 'y': [0] is 7 against 7.0")
        self.compare(SAXPY.replace("a * x", "sqrt(-a) * x"), "", 1, "nan")

    def test_refuses_bad_input(self):
        self.tool("argot-bench compare true", 2, "needs A and B")
        self.tool("argot-bench compare true k.slang", 2, "two commands, or two builds")
        self.tool("argot-bench compare true false", 1, "B: 'false' exited with 1")
        self.tool("argot-bench compare true 'true > out'", 1, "only a shell")
        self.tool("argot-bench compare k.slang 'k.slang -fast'", 2, "-fast")
        self.tool("argot-bench compare k.slang k.slang", 1, "no output to check")
        self.compare("oops", "", 1, "B: it does not compile")
        self.assertNotIn("out", self.files())


class PredictTest(ToolTest):
    def predict(self, body, flags="", *failure):
        self.write(
            "k.slang",
            "RWStructuredBuffer<float> x;\nuniform uint n;\n[numthreads(64, 1, 1)]\n"
            f"void main(uint i : SV_DispatchThreadID) {{\n{body}\n}}",
        )
        mca = RUNFILES / os.environ["MCA"]
        return self.tool(f"argot-bench predict k.slang -llvm-mca {mca} {flags}", *failure).stdout

    def test_models_each_core_and_says_so(self):
        output = self.predict("x[i] *= 3;")
        self.assertIn("Modelled by llvm-mca, not measured", output)
        table = rows(output)
        for core in ("neoverse-n1", "neoverse-v1", "neoverse-v2", "znver4", "sapphirerapids"):
            self.assertEqual(table[core][0], "over invocations")
            self.assertTrue(0.02 < float(table[core][2]) < 1, output)
            self.assertRegex(table[core][5], r"never|for large sizes|below \d+ elements")

    def test_counts_the_trips_of_an_unrolled_loop(self):
        body = "float y = x[i];\nfor (uint k = 0; k < n; ++k) y = y * y + 0.25;\nx[i] = y;"
        row = rows(self.predict(body, "-core znver4"))["znver4"]
        self.assertEqual(row[0], "line 6")
        # Each trip waits 4 cycles for the last one's multiply-add, and has 32 lanes.
        self.assertAlmostEqual(float(row[2]), 4 / 32, delta=0.01)

    def test_refuses_bad_input(self):
        self.predict("", "-core pentium", 2, "'pentium' is not one of neoverse-n1")
        self.predict("x[i] = y;", "", 1, "k.slang:5:8: error")
        self.predict("x[i] *= 3;", "-llvm-mca ./absent", 1, "can't find './absent'")
        self.predict("x[i] *= 3;", "-llvm-mca false", 1, "name a newer one")
        self.predict("x[i] *= 3;", "-llvm-mca true", 1, "did not print llvm-mca's JSON")


if __name__ == "__main__":
    unittest.main()
