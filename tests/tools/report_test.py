"""The report, as argotc and argot-run give it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from testing import RUNFILES, SAXPY, ToolTest

TARGETS = ["spirv", "ptx", "amdgpu", "cpu"]
EVERY_TARGET = " ".join(f"-target {target}" for target in TARGETS)

OPTIMIZED = """RWStructuredBuffer<float> y;
uniform uint n;
float small(float x) { return x + 1; }
[noinline] float kept(float x) { return x * x; }
[numthreads(64, 1, 1)] void first(uint i : SV_DispatchThreadID) {
  y[i] = small(y[i]);
  for (uint k = 0; k < 3; k++) y[i + 64 * k] += 1;
  for (uint k = 0; k < 100; k++) y[i + 64 * k] += 2;
  for (uint k = 0; k < n; k++) y[i + 64 * k] += 3;
  [loop] for (uint k = 0; k < 2; k++) y[i + 64 * k] += 4;
}
[numthreads(64, 1, 1)] void second(uint i : SV_DispatchThreadID) { y[i] = kept(y[i]); }
"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.data = [], {}, None
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes = dict(attributes)

    def handle_data(self, data):
        if self.attributes.pop("id", None) == "data":
            self.data = json.loads(data)


def phase_names(phase):
    return {phase["name"]}.union(*map(phase_names, phase["children"]))


class ReportTest(ToolTest):
    def report(self, source, flags):
        self.write("k.slang", source)
        self.tool(f"argotc k.slang {flags} -report-json r.json")
        return json.loads(self.read("r.json"))

    def test_the_matrix_product_is_bound_by_its_loads(self):
        source = (RUNFILES / "examples/matmul.slang").read_text()
        for target in self.report(source, EVERY_TARGET)["targets"]:
            (entry,) = target["entry_points"]
            finding = entry["findings"][0]
            self.assertIn("start < depth", source.split("\n")[finding["line"] - 1])
            self.assertIn("loads, not arithmetic", finding["message"])
            (loop,) = entry["analysis"]["loops"]
            counts = ["float_operations", "groupshared_loads", "buffer_loads", "barriers"]
            self.assertEqual([loop[name] for name in counts], [32, 32, 2, 2])
            self.assertFalse(any(access["slow"] for access in entry["analysis"]["accesses"]))
        text = self.tool(f"argotc k.slang {EVERY_TARGET} -report").stdout
        self.assertEqual(text.count("loads, not arithmetic"), 1)
        self.assertNotIn("bank conflict", text)
        self.assertRegex(text, r"target +spirv +ptx +amdgpu +cpu\n")

    def test_accesses_and_branches_are_as_their_comments_say(self):
        source = (RUNFILES / "tests/tools/report_lanes.slang").read_text()
        found = {}
        for entry in self.report(source, "-target ptx")["targets"][0]["entry_points"]:
            for item in entry["analysis"]["accesses"] + entry["analysis"]["branches"]:
                words = item.get("pattern") or item["divergence"]
                words += f" {item['stride_bytes']}" if "stride_bytes" in item else ""
                words += f"*{item['stride_factor']}" if "stride_factor" in item else ""
                words += f" {item['bank_ways']}-way" if "bank_ways" in item else ""
                words += " data" if item.get("from_data") else ""
                found.setdefault(item["line"], []).append(words)
        lines = enumerate(source.split("\n"), 1)
        self.assertEqual(found, {n: line.split("//> ")[1:] for n, line in lines if "//> " in line})

    def test_findings_name_the_cost_and_put_inner_loops_first(self):
        source = """RWStructuredBuffer<uint> y; uniform uint n; groupshared uint tile[32][32];
[numthreads(32, 1, 1)] void main(uint i : SV_DispatchThreadID, uint local : SV_GroupIndex) {
  y[i * n] = 0;
  for (uint k = 0; k < n; k++) {
    tile[local][k] = k;
    GroupMemoryBarrierWithGroupSync();
    if (y[i] == tile[k][local]) y[i] = 1;
  }
}"""
        findings = self.report(source, "-target ptx")["targets"][0]["entry_points"][0]["findings"]
        expected = [
            (5, "128 bytes, with a 32-way bank conflict"),
            (4, "barriers may bound this loop"),
            (7, "may diverge: it depends on data"),
            (3, "4 bytes times 'n': a wave reaches up to 8 times the memory that it needs"),
        ]
        for finding, (line, words) in zip(findings, expected, strict=True):
            self.assertEqual(finding["line"], line)
            self.assertIn(words, finding["message"])

    def test_says_what_was_optimized_and_why_not_for_each_entry_point(self):
        def remarks(flags):
            entries = self.report(OPTIMIZED, f"-target spirv {flags}")["targets"][0]["entry_points"]
            return [
                {r["line"]: f"{r['kind']} {r['topic']}: {r['message']}" for r in entry["remarks"]}
                for entry in entries
            ]

        first, second = remarks("")
        self.assertEqual((set(first), set(second)), ({6, 7, 8, 9, 10}, {12}))
        self.assertRegex(first[6], "^done inline: inlined 'small'")
        self.assertRegex(first[7], "^done unroll")
        self.assertRegex(first[8], r"^missed unroll.*long or large.*needs \[unroll\]")
        self.assertRegex(first[9], "^missed unroll.*not a constant")
        self.assertRegex(first[10], r"^missed unroll.*marked \[loop\]")
        self.assertRegex(second[12], "^missed inline: did not inline 'kept'")
        self.assertRegex(remarks("-O1")[0][7], "^missed unroll.*below -O2")

    def test_deep_nests_of_loops_and_calls_are_followed(self):
        # An analysis that doubles its work at each level would never end.
        loops = "".join(f"for (uint k{j + 1} = k{j}; k{j + 1} < n; k{j + 1}++) " for j in range(60))
        source = "RWStructuredBuffer<uint> y; uniform uint n; uint f0(uint a) { return a; }\n"
        for j in range(60):
            source += f"[noinline] uint f{j + 1}(uint a) {{ return f{j}(a + 1) + f{j}(3 * a); }}\n"
        source += "[numthreads(64, 1, 1)] void main(uint k0 : SV_DispatchThreadID) {"
        source += f"{loops} y[k60] = f60(k60); }}"
        (entry,) = self.report(source, "-target spirv")["targets"][0]["entry_points"]
        (access,) = entry["analysis"]["accesses"]
        self.assertEqual((access["pattern"], access["loop_depth"]), ("coalesced", 60))

    def test_a_report_changes_no_output(self):
        self.write("k.slang", OPTIMIZED)
        outputs = " ".join(f"-target {target} -o {target}" for target in TARGETS)
        for flags in ["", "-g"]:
            self.tool(f"argotc k.slang {flags} {outputs}")
            plain = [self.read(target) for target in TARGETS]
            report = self.report(OPTIMIZED, f"{flags} {outputs}")
            self.assertEqual([self.read(target) for target in TARGETS], plain)
            self.assertEqual([t["code_bytes"] for t in report["targets"]], list(map(len, plain)))

    def test_only_what_is_asked_for_is_collected(self):
        costs = self.report(SAXPY, f"{EVERY_TARGET} -report-detail costs")
        self.assertNotIn("report", phase_names(costs["phases"]))
        for target in costs["targets"]:
            self.assertEqual(target["listings"], [])
            self.assertEqual(target["entry_points"][0]["metrics"], {})
            self.assertNotIn("analysis", target["entry_points"][0])
        (summary,) = self.report(SAXPY, "-target spirv -report-detail summary")["targets"]
        self.assertEqual(summary["listings"], [])
        self.assertEqual(len(summary["entry_points"][0]["analysis"]["accesses"]), 3)
        self.assertNotIn("OpFMul", self.tool("argotc k.slang -target spirv -report").stdout)
        full = self.tool("argotc k.slang -target spirv -report -report-detail full").stdout
        self.assertRegex(full, r"\n +6 \| +%\d+ = mul ")
        self.tool("argotc k.slang -target spirv -report-detail full", 2, "needs -report")
        self.tool("argotc k.slang -target spirv -report -report-detail all", 2, "expected costs")
        self.tool("argotc k.slang -target spirv -report-html k.slang", 2, "replace the source")

    def test_targets_of_one_plugin_are_timed_apart_and_failed_ones_left_out(self):
        self.write("k.slang", SAXPY)
        flags = "-target ptx -arch sm_80 -target ptx -arch sm_1 -target ptx -arch sm_90"
        self.tool(f"argotc k.slang {flags} -report-detail costs -report-json r.json", 1)
        targets = json.loads(self.read("r.json"))["targets"]
        self.assertEqual(
            [(target["architecture"], target["phases"]["name"]) for target in targets],
            [("sm_80", "ptx"), ("sm_90", "ptx #3")],
        )

    def test_places_are_in_the_files_as_they_are(self):
        self.write("h.h", "RWStructuredBuffer<float> y;\rvoid set(uint i) {\r\n  y[i] = 1; }")
        source = '\ufeff#include "h.h"\n#line 90 "other"\n#define SET y[2 * i] = 2\n'
        source += "[numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) { set(i);\nSET; }"
        report = self.report(source, "-target spirv")
        accesses = report["targets"][0]["entry_points"][0]["analysis"]["accesses"]
        self.assertEqual([(a["file"], a["line"]) for a in accesses], [("h.h", 3), ("k.slang", 5)])
        lines = {file["file"]: file["lines"] for file in report["sources"]}
        self.assertEqual((lines["h.h"][2], lines["k.slang"][4]), ("  y[i] = 1; }", "SET; }"))

    def test_hostile_text_stays_text(self):
        hostile = b"</script><!--<script>\"'\\&amp;<img src=x> /*SCRIPT*/ \x1b[2J \xff\xe2\x80\xa8"
        strided = SAXPY.replace("x[id.x]; }", "x[9 * id.x]; } // ").rstrip("\n").encode()
        name = os.fsdecode(b"<img src=x>\"'\\\x1b\xff.slang")
        self.write(name, strided + hostile)
        self.tool(f"argotc {shlex.quote(name)} {EVERY_TARGET} -report-json r -report-html r.html")
        report, page = json.loads(self.read("r")), Page(self.read("r.html").decode())
        self.assertEqual(page.data, report)
        self.assertEqual((page.tags.count("script"), page.tags.count("img")), (2, 0))
        (source,) = report["sources"]
        self.assertEqual(source["file"], os.fsencode(name).decode(errors="replace"))
        self.assertTrue(source["lines"][-1].endswith(hostile.decode(errors="replace")))
        self.assertIsNone(re.search(rb"https?:|innerHTML", self.read("r.html")))

        self.write("k.slang", strided + hostile.replace(b"\xff", b""))
        self.assertIn("/*SCRIPT*/ ?[2J", self.tool("argotc k.slang -target spirv -report").stdout)

    @unittest.skipUnless(shutil.which("chromium"), "chromium is not installed")
    def test_a_browser_shows_the_first_finding_in_every_pane(self):
        source = SAXPY.replace("x[id.x]; }", "x[9 * id.x]; } // </script><img src=x>")
        self.write("k.slang", source)
        self.tool("argotc k.slang -target spirv -target amdgpu -report-html r.html")
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        shown = subprocess.run(
            ["chromium", *flags, f"--user-data-dir={self.folder}", self.folder / "r.html"],
            env=os.environ | {"HOME": str(self.folder), "TMPDIR": "/tmp"},
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        main = shown[shown.index("<main>") : shown.index("</main>")]
        self.assertIn("The load from 'x' is strided by 36 bytes", main)
        self.assertIn("// &lt;/script&gt;&lt;img src=x&gt;", main)
        self.assertNotIn("img", Page(main).tags)
        panes = main.split('<div class="pane">')[1:]
        for pane, code in zip(panes, ["void saxpy", "buffer_element", "global_store"], strict=True):
            self.assertRegex(pane, rf"chosen[^>]*><b[^>]*>6</b>[^<]*{code}")

    def test_a_program_with_errors_has_only_costs(self):
        self.write("k.slang", "void f() { oops; }")
        result = self.tool("argotc k.slang -target spirv -report -report-html r.html", 1, "oops")
        self.assertTrue(result.stdout.startswith("== Compile time"))
        self.assertEqual(Page(self.read("r.html").decode()).data["targets"], [])

    def test_argot_run_reports_on_what_it_runs(self):
        self.write("k.slang", SAXPY)
        result = self.tool(
            "argot-run k.slang -target cpu -bind x=[1] -bind y=[2] -bind a=3 -report"
        )
        self.assertRegex(result.stdout, r"6:\d+ +the load from 'x' is coalesced")


if __name__ == "__main__":
    unittest.main()
