import json
import os
import re
import struct
import subprocess
import unittest

from testing import SAXPY, ToolTest

SPIRV_MAGIC = struct.pack("<I", 0x07230203)
ELF_MAGIC = b"\x7fELF"

REFLECTED = """
cbuffer Settings : register(b0) { float gain; float3 tint; float2x3 view; };
Buffer<float4> picture : register(t2);
RWStructuredBuffer<float> output : register(u5, space1);
[vk::constant_id(7)] const int bias = -3;
[numthreads(8, 2, 1)] void main() { output[0] = gain + bias; }
"""

WINDOWS = """RWStructuredBuffer<float> x;
uniform uint rows;
[noinline] float sum(uint start, uint count) {
    float total = 0;
    for (uint i = 0; i < count; ++i) total += x[start + i];
    return total;
}
[numthreads(1, 1, 1)]
void main() {
    x[0] = sum(rows, 2);
    for (uint row = 0; row < rows; ++row) x[row] = sum(row, 3);
}
"""


class ArgotcTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("k.slang", SAXPY)

    def test_writes_four_targets_from_one_command(self):
        result = self.tool(
            "argotc k.slang -entry saxpy -stage compute -O3 -emit-spirv-directly"
            " -target spirv -profile cs_6_6 -o k.spv -target ptx -arch sm_90 -o k.ptx"
            " -target amdgpu -arch gfx942 -o k.hsaco -target cpu -o k.o"
        )
        self.assertEqual(result.stdout + result.stderr, "")
        self.assertEqual(self.read("k.spv")[:4], SPIRV_MAGIC)
        self.assertIn(b".target sm_90", self.read("k.ptx"))
        self.assertIn(b"gfx942", self.read("k.hsaco"))
        self.assertEqual(self.read("k.o")[:4], ELF_MAGIC)

    def test_a_target_gives_the_same_bytes_alone_and_beside_another(self):
        self.tool("argotc -o alone.spv k.slang -target spirv")
        self.tool("argotc k.slang -target spirv -o beside.spv -target ptx -o k.ptx")
        self.assertEqual(self.read("alone.spv"), self.read("beside.spv"))

    def test_targets_in_parallel_give_the_same_bytes_and_messages_in_order(self):
        targets = ["amdgpu -arch gfx942", "amdgpu -arch gfx1100", "ptx", "ptx -arch sm_90", "cpu"]
        flags = [f"-target {target} -o {i}" for i, target in enumerate(targets)]
        self.tool(f"argotc k.slang {' '.join(flags)}")
        for i, target in enumerate(targets):
            self.tool(f"argotc k.slang -target {target} -o alone")
            self.assertEqual(self.read("alone"), self.read(str(i)), target)

        # The second fails first, before any plugin compiles.
        failing = "-target echo -arch refuses -o a -target echo -arch z80 -o b"
        result = self.tool(f"argotc k.slang {failing} -target echo -arch silent -o c", 1)
        self.assertRegex(result.stderr, "not this kernel\n.*unknown architecture\n.*gave no reason")

    def test_the_report_adds_up_exactly_with_targets_in_parallel(self):
        self.tool("argotc k.slang -target spirv -o a -target ptx -o b -report-json r.json")
        report = json.loads(self.read("r.json"))
        self.assertEqual(report["version"], 1)
        self.assertEqual(report["counts"]["code bytes"], len(self.read("a") + self.read("b")))
        self.assertGreater(report["peak_memory_bytes"], 1 << 20)
        self.assertGreater(report["elapsed_ns"], 0)

        self.tool("argotc k.slang -target spirv -o a -target ptx -o b -report-json again.json")
        self.assertEqual(json.loads(self.read("again.json"))["counts"], report["counts"])

        def exclusive(phase, path=""):
            path += "/" + phase["name"]
            yield path, phase["self_ns"]
            for child in phase["children"]:
                yield from exclusive(child, path)

        times = dict(exclusive(report["phases"]))
        self.assertEqual(sum(times.values()), report["phases"]["ns"])
        self.assertGreaterEqual(min(times.values()), 0)
        self.assertIn("/total/ptx/backend/codegen", times)
        self.assertIn("/total/spirv/backend/write", times)

    def test_the_trace_nests_on_each_thread(self):
        self.tool("argotc k.slang -target spirv -o a -target ptx -o b -ftime-trace=t.json")
        events = json.loads(self.read("t.json"))["traceEvents"]
        names = {event["name"] for event in events}
        self.assertLessEqual({"total", "check", "simplify", "codegen"}, names)
        self.assertLessEqual({"check function saxpy", "instantiate saxpy", "function saxpy"}, names)
        open_until = {}
        for event in sorted(events, key=lambda event: (event["ts"], -event["dur"])):
            start, end = (round(1000 * t) for t in (event["ts"], event["ts"] + event["dur"]))
            ends = open_until.setdefault(event["tid"], [])
            while ends and ends[-1] <= start:
                ends.pop()
            self.assertTrue(not ends or end <= ends[-1], event)
            ends.append(end)

    def test_reports_are_outputs_like_any_other(self):
        self.tool("argotc k.slang -no-codegen -ftime-trace=k.slang", 2, "would replace the source")
        self.tool("argotc k.slang -target spirv -o a -report-json a", 2, "two outputs")
        self.tool(
            "argotc k.slang -no-codegen -report-json no/r.json", 1, "cannot write 'no/r.json'"
        )
        self.write("bad.slang", "void f() { oops; }")
        self.tool("argotc bad.slang -no-codegen -report-json r.json", 1, "oops")
        self.assertEqual(json.loads(self.read("r.json"))["phases"]["name"], "total")

    def test_prints_text_without_an_output(self):
        self.assertIn("OpEntryPoint", self.tool("argotc k.slang -target spirv").stdout)
        self.tool("argotc k.slang -target echo", 1, "has no text format, so it needs -o")

    def test_one_target_failing_stops_no_other(self):
        result = self.tool(
            "argotc k.slang -target ptx -arch sm_1 -o a -target metal -o b"
            " -target echo -arch refuses -o c -target spirv -o d",
            1,
        )
        self.assertRegex(result.stderr, r"error: \[ptx\] .*sm_1")
        self.assertRegex(result.stderr, "no plugin for target 'metal'.*amdgpu, cpu, echo, ptx")
        self.assertIn("error: [echo] not this kernel", result.stderr)
        self.assertEqual(self.files(), ["d", "k.slang"])

    def test_a_plugins_bug_has_its_own_exit_code(self):
        command = "argotc k.slang -target echo -arch broken -o a -target spirv -o b"
        self.tool(command, 70, "[echo] internal error: a bug")
        self.assertEqual(self.files(), ["b", "k.slang"])

    def test_errors_have_a_place_and_a_caret_and_keep_the_old_output(self):
        self.write("k.slang", SAXPY + "int f() { return first; }\nint g() { return second; }\n")
        self.write("k.spv", "old")
        errors = self.tool("argotc k.slang -target spirv -o k.spv -target ptx -o k.ptx", 1).stderr
        self.assertRegex(errors, r"k.slang:7:18: error: .*first.*\n.*return first.*\n +\| {18}\^~")
        self.assertIn("k.slang:8:18: error: ", errors)
        self.assertEqual(errors.count("error: "), 2)
        self.assertEqual(self.files(), ["k.slang", "k.spv"])
        self.assertEqual(self.read("k.spv"), b"old")

    def test_only_checks(self):
        self.write("library.hlsl", "float twice(float x) { return 2 * x; }")
        self.tool("argotc library.hlsl -no-codegen")
        self.tool("argotc library.hlsl -target spirv -o k.spv", 1, "has no entry point")
        self.tool("argotc k.slang -no-codegen -target spirv -o k.spv")
        self.assertNotIn("k.spv", self.files())

    def test_includes_and_defines(self):
        self.write("lib/size.h", "#if !ON || SIZE != 3\n#error wrong\n#endif\n")
        self.write("k.slang", '#include "size.h"\n' + SAXPY)
        self.tool("argotc k.slang -no-codegen -I lib -D ON -DSIZE=3")
        self.tool("argotc k.slang -no-codegen -Ilib -D ON -D SIZE=4", 1, "wrong")
        self.tool("argotc k.slang -no-codegen", 1, "size.h")

    def test_spirv_is_column_major_unless_told(self):
        self.write(
            "k.slang",
            "StructuredBuffer<float2x2> m; RWStructuredBuffer<float> o;\n"
            "[numthreads(1,1,1)] void main() { o[0] = m[0][0][1]; }",
        )
        for name in ("row", "column"):
            self.tool(f"argotc k.slang -target spirv -o {name} -matrix-layout-{name}-major")
        self.tool("argotc k.slang -target spirv -o default")
        self.assertEqual(self.read("default"), self.read("column"))
        self.assertNotEqual(self.read("default"), self.read("row"))

    def test_reflection_follows_each_targets_layout(self):
        self.write("k.slang", REFLECTED)
        self.tool(
            "argotc k.slang -target spirv -o a -reflection-json vulkan.json"
            " -target cpu -o b -reflection-json c.json"
        )
        self.tool("argotc k.slang -target spirv -fvk-use-scalar-layout -reflection-json s.json")
        for name, layout, offsets, order in [
            ("vulkan", "vulkan", [0, 16, 32], "column_major"),
            ("c", "c", [0, 4, 16], "row_major"),
            ("s", "scalar", [0, 4, 16], "column_major"),
        ]:
            reflection = json.loads(self.read(f"{name}.json"))
            self.assertEqual((reflection["version"], reflection["layout"]), (1, layout))
            parameters = {parameter["name"]: parameter for parameter in reflection["parameters"]}
            fields = parameters["Settings"]["type"]["fields"]
            self.assertEqual([field["offset"] for field in fields], offsets)
            matrix = fields[2]["type"]
            self.assertEqual((matrix["rows"], matrix["columns"], matrix["order"]), (2, 3, order))
            self.assertEqual((parameters["output"]["set"], parameters["output"]["binding"]), (1, 5))
            self.assertEqual(parameters["picture"]["type"]["kind"], "typed_buffer")
            (constant,) = parameters["__specialization"]["type"]["fields"]
            self.assertEqual((constant["constant_id"], constant["default"]), (7, -3))
            (entry,) = reflection["entry_points"]
            self.assertEqual((entry["name"], entry["group_size"]), ("main", [8, 2, 1]))
            used = {reflection["parameters"][index]["name"] for index in entry["uses"]}
            self.assertEqual(used, {"Settings", "output", "__specialization"})

    def test_shifts_bindings(self):
        self.write("k.slang", REFLECTED)
        shifts = "-fvk-u-shift 10 1 -fvk-t-shift 20 all -fvk-b-shift 30 1"
        self.tool(f"argotc k.slang -target spirv -reflection-json r.json {shifts}")
        bindings = {
            p["name"]: p.get("binding") for p in json.loads(self.read("r.json"))["parameters"]
        }
        self.assertEqual(
            [bindings[name] for name in ("output", "picture", "Settings")], [15, 22, 0]
        )

    def test_lists_the_files_that_were_read(self):
        self.write("a b/$.h", "")
        self.write("k.slang", '#include "a b/$.h"\n' + SAXPY)
        self.tool("argotc k.slang -target spirv -o k.spv -target ptx -o k.ptx -depfile k.d")
        self.assertEqual(self.read("k.d"), b"k.spv k.ptx: k.slang a\\ b/$$.h\n")

    def test_diagnostics_as_json(self):
        self.write("k.slang", b'#warning "\xff <\\\\>"\n' + SAXPY.encode())
        result = self.tool(
            "argotc k.slang -diagnostic-format json -target spirv -o no/k -target ptx -arch x", 1
        )
        warning, refusal, failure = map(json.loads, result.stderr.splitlines())
        self.assertEqual((warning["severity"], warning["file"]), ("warning", "k.slang"))
        self.assertEqual(warning["line"], 1)
        self.assertIn("\ufffd <", warning["message"])
        self.assertEqual((refusal["severity"], refusal["target"]), ("error", "ptx"))
        self.assertIn("cannot write", failure["message"])

    def test_colour_only_on_a_terminal(self):
        self.assertNotIn("\033", self.tool("argotc none.slang -no-codegen", 1).stderr)
        for variables, coloured in [({}, True), ({"NO_COLOR": "1"}, False)]:
            screen, terminal = os.openpty()
            command = [self.bin / "argotc", "none.slang", "-no-codegen"]
            subprocess.run(command, stderr=terminal, env=variables)
            self.assertEqual(b"\033[" in os.read(screen, 1000), coloured)
            os.close(screen)
            os.close(terminal)

    def test_bad_inputs_and_outputs(self):
        self.tool("argotc none.slang -target spirv", 1, "cannot read 'none.slang': No such file")
        self.tool("argotc . -target spirv", 1, "Is a directory")
        self.tool("argotc k.slang -target spirv -entry other", 1, "other")
        self.tool("argotc k.slang -target spirv -format elf", 1, "has no format 'elf'; it has: ")
        self.tool("argotc k.slang -target spirv -o none/k.spv", 1, "cannot write 'none/k.spv'")
        self.tool("argotc k.slang -target spirv -o /dev/full", 1, "No space left")
        self.assertEqual(self.files(), ["k.slang"])

    def test_writes_through_a_link(self):
        self.write("real", "old")
        os.symlink("real", self.folder / "link")
        self.tool("argotc k.slang -target spirv -o link")
        self.assertEqual(self.read("real")[:4], SPIRV_MAGIC)

    def test_bad_usage(self):
        for arguments, message in {
            "": "no source file",
            "k.slang": "no -target; available targets: amdgpu",
            "k.slang other.slang -target spirv": "other.slang",
            "k.slang -target spirv -fast": "-fast",
            "k.slang -target": "-target",
            "k.slang -target spirv -O4": "from 0 to 3",
            "k.slang -target spirv -stage fragment": "the only stage is compute",
            "k.slang -target spirv -fp-mode loose": "precise, default or fast",
            "k.slang -target spirv -wave-size 12": "power of two",
            "k.slang -target spirv -o a -o b": "already has 'a'",
            "k.slang -target spirv -o a -target ptx -o a": "two outputs would be written to 'a'",
            "k.slang -target spirv -o k.slang": "would replace the source",
            "k.slang -target spirv -depfile k.d": "-depfile needs -o",
            "k.slang -target spirv -fvk-t-shift 1 some": "a space's number or all",
        }.items():
            with self.subTest(arguments):
                self.tool(f"argotc {arguments}", 2, message)
        self.assertIn("-list-targets", self.tool("argotc -h").stdout)

    def test_lists_targets(self):
        listing = self.tool("argotc -list-targets").stdout
        names = re.findall(r"^(\w+) \d[\d.]*: ", listing, re.MULTILINE)
        self.assertEqual(names, ["amdgpu", "cpu", "echo", "ptx", "spirv"])
        self.assertRegex(listing, r"architectures: .*sm_90")
        self.assertRegex(listing, r"device: llvmpipe")
        self.assertIn("device: none: target 'echo' only compiles", listing)

    def test_remarks_give_the_numbers_of_each_clone(self):
        self.write("k.slang", WINDOWS)
        command = "argotc k.slang -target spirv -o a -target echo -o b -specialize-max-clones 1"
        self.assertEqual(self.tool(command).stderr, "")
        said = self.tool(f"{command} -specialize-min-gain 0 -remarks").stderr
        numbers = r"'sum' \(calls 1, bonus (\d+), cost (\d+), gain (\d+)\)"
        (made,) = re.findall(rf"k.slang:11:\d+: remark: specialized {numbers}", said)
        (refused,) = re.findall(rf"k.slang:10:\d+: remark: did not specialize {numbers}: ", said)
        for bonus, cost, gain in (made, refused):
            self.assertEqual(int(bonus) - int(cost), int(gain))
        self.assertGreater(int(made[2]), int(refused[2]))

    def test_prints_the_tree_of_times(self):
        command = "argotc k.slang -target spirv -o a -target echo -o b -report-perf-benchmark"
        rows = re.findall(r"^( *)(\S.*?) +([\d.]+) ms", self.tool(command).stderr, re.MULTILINE)
        top = {name: float(time) for indent, name, time in rows if len(indent) == 2}
        self.assertLessEqual({"frontend", "spirv", "echo", "(self)"}, set(top))
        self.assertAlmostEqual(sum(top.values()), float(rows[0][2]), delta=0.01)
        self.assertIn("copy", [name for _, name, _ in rows], "the plugin's own phase")


if __name__ == "__main__":
    unittest.main()
