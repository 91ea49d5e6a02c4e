"""The backends' metrics, beside what the vendors' tools say of the same outputs."""

import collections
import itertools
import json
import os
import re
import subprocess
import unittest

from testing import RUNFILES, SAXPY, ToolTest

PTXAS, CUOBJDUMP, NVDISASM, READELF, OBJDUMP = (
    RUNFILES / os.environ[name] for name in ["PTXAS", "CUOBJDUMP", "NVDISASM", "READELF", "OBJDUMP"]
)


def kernel(name, invocations, shared=0, alive=1):
    """One that has `shared` floats in groupshared memory, and keeps `alive` values in a loop."""
    through_memory = f"s{name}[i] = y[i]; GroupMemoryBarrierWithGroupSync(); y[i] = s{name}[n];"
    return f"""
groupshared float s{name}[{max(shared, 1)}];
[numthreads({invocations}, 1, 1)] void {name}(uint i : SV_GroupIndex) {{
  float v[{alive}];
  [ForceUnroll] for (int k = 0; k < {alive}; k++) v[k] = p[i + 1024 * k];
  [loop] for (uint t = 0; t < n; t++)
    [ForceUnroll] for (int k = 0; k < {alive}; k++) v[k] *= v[(k + 1) % {alive}];
  [ForceUnroll] for (int k = 0; k < {alive}; k++) p[i + 1024 * k] = v[k];
  {through_memory if shared else ""}
}}"""


KERNELS = (
    """RWStructuredBuffer<float> y;
uniform float* p;
uniform uint n;
[noinline] float look_up(float x) {
  float table[100];
  [loop] for (uint k = 0; k < n; k++) table[k] = x * k;
  return table[n / 2];
}
[numthreads(64, 1, 1)] void calls(uint i : SV_GroupIndex) { y[i] = 1 / look_up(y[i]); }"""
    + kernel("tiny", 1)
    + kernel("odd", 96, shared=1024)
    + kernel("full", 256, shared=256)
    + kernel("shared_", 128, shared=11776)
    + kernel("busy", 256, alive=100)
    + kernel("spills", 1024, alive=200)
)


class MetricsTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.environment["PATH"] = f"{PTXAS.parent}:{NVDISASM.parent}"

    def run_tool(self, *command):
        result = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout + result.stderr

    def compile(self, flags, source=KERNELS, detail="summary"):
        self.write("k.slang", source)
        self.tool(f"argotc k.slang {flags} -report-json r.json -report-detail {detail}")
        (self.target,) = json.loads(self.read("r.json"))["targets"]
        self.entries = {entry["name"]: entry for entry in self.target["entry_points"]}
        return {name: entry["metrics"] for name, entry in self.entries.items()}

    def topics(self, name):
        return {finding["topic"] for finding in self.entries[name]["findings"]}

    def disassemble(self, file):
        """The instructions of each function."""
        text = self.run_tool(OBJDUMP, "-d", "--no-show-raw-insn", "--no-leading-addr", file)
        parts = re.split(r"^<(.+)>:$", text, flags=re.M)[1:]
        return {
            name: re.findall(r"^\s*\t(\w.*)", body, re.M)
            for name, body in zip(parts[::2], parts[1::2], strict=True)
        }

    def test_ptx_agrees_with_ptxas_and_cuobjdump(self):
        for arch in ["sm_75", "sm_86", "sm_90", "sm_120"]:
            metrics = self.compile(f"-target ptx -arch {arch} -o k.ptx")
            log = self.run_tool(PTXAS, "-v", "-arch", arch, "k.ptx", "-o", "k.cubin")
            usage = self.run_tool(CUOBJDUMP, "-res-usage", "k.cubin")
            sass = self.run_tool(CUOBJDUMP, "-sass", "k.cubin")
            for name, ours in metrics.items():
                with self.subTest(arch=arch, name=name):
                    said = re.search(rf"for {name}\n(.*\n.*)", log)[1]
                    for metric, words in [
                        ("spill_store_bytes", "bytes spill stores"),
                        ("spill_load_bytes", "bytes spill loads"),
                        ("groupshared_bytes", "bytes smem"),
                    ]:
                        self.assertEqual(
                            ours[metric], sum(map(int, re.findall(rf"(\d+) {words}", said)))
                        )
                    used = re.search(rf"Function {name}:\s+REG:(\d+) STACK:(\d+)", usage)
                    self.assertEqual(
                        (ours["registers"], ours["stack_bytes"]), (int(used[1]), int(used[2]))
                    )
                    code = sass.split(f"Function : {name}\n")[1].split("Function :")[0]
                    instructions = re.findall(r"/\*[0-9a-f]{4,}\*/ +(.*?) *;", code)
                    self.assertEqual(ours["code_bytes"], 16 * len(instructions))
                    while instructions[-1] == "NOP":
                        instructions.pop()
                    self.assertEqual(ours["instructions"], len(instructions))
            self.assertGreater(metrics["spills"]["spill_store_bytes"], 0)
            self.assertEqual(metrics["calls"]["spill_store_bytes"], 0)
            self.assertGreaterEqual(metrics["calls"]["stack_bytes"], 400)
            self.assertEqual(
                [metrics[name]["occupancy_limit"] for name in ["tiny", "full", "shared_", "busy"]],
                ["group size", "none", "groupshared", "registers"],
            )
            self.assertIn("registers", self.topics("spills"))
            self.assertIn("occupancy", self.topics("shared_"))
            self.assertFalse({"registers", "occupancy"} & self.topics("full"))

    def test_without_a_working_ptxas_its_figures_are_absent(self):
        self.environment["PATH"] = str(self.folder)
        for reason in ["ptxas is not on PATH", "unknown gpu"]:
            metrics = self.compile("-target ptx", SAXPY, "full")
            self.assertEqual(set(metrics["saxpy"]), {"lanes", "groupshared_banks"})
            self.assertEqual(
                [each["name"] for each in self.target["listings"]], ["ir", "llvm", "ptx"]
            )
            self.assertIn(reason, self.target["remarks"][0]["message"])
            self.write("ptxas", b"#!/bin/sh\necho 'unknown gpu \xff'\nexit 1\n")
            (self.folder / "ptxas").chmod(0o755)

    def test_amdgpu_agrees_with_the_code_object_and_llvm(self):
        for arch in ["gfx90a", "gfx942", "gfx1100", "gfx1102", "gfx1201", "gfx1100 -wave-size 64"]:
            metrics = self.compile(f"-target amdgpu -arch {arch} -o k.hsaco", detail="full")
            assembly = self.target["listings"][-1]["text"]
            notes = self.run_tool(READELF, "--notes", "k.hsaco").split("\n  - ")[1:]
            code = {
                name: [line for line in lines if not line.startswith("s_code_end")]
                for name, lines in self.disassemble("k.hsaco").items()
            }
            self.assertEqual(len(notes) - 2, len(metrics))  # The version is a list too.
            for note in notes[:-2]:
                said = dict(re.findall(r"^    \.(\w+): +(\S+)", note, re.M))
                name, ours = said["name"], metrics[said["name"]]
                with self.subTest(arch=arch, name=name):
                    for metric, key in [
                        ("registers", "vgpr_count"),
                        ("scalar_registers", "sgpr_count"),
                        ("spilled_registers", "vgpr_spill_count"),
                        ("spilled_scalar_registers", "sgpr_spill_count"),
                        ("groupshared_bytes", "group_segment_fixed_size"),
                        ("stack_bytes", "private_segment_fixed_size"),
                        ("lanes", "wavefront_size"),
                    ]:
                        self.assertEqual(ours[metric], int(said[key]), metric)
                    while code[name][-1].startswith("s_nop"):
                        code[name].pop()
                    if name == "calls":
                        self.assertGreater(ours["instructions"], len(code[name]))
                    else:
                        self.assertEqual(ours["instructions"], len(code[name]))
                    # LLVM gives the waves of the fullest SIMD, and may count part of a group.
                    llvm = int(re.search(rf"\n{name}:.*?; Occupancy: (\d+)", assembly, re.S)[1])
                    group = -(-self.entries[name]["group_size"][0] // ours["lanes"])
                    self.assertEqual(ours["resident_waves"] % group, 0)
                    self.assertLessEqual(ours["resident_waves"], 4 * llvm)
                    self.assertGreater(ours["resident_waves"], 4 * llvm - max(4, group))
            self.assertEqual(metrics["shared_"]["occupancy_limit"], "groupshared")
            self.assertEqual(metrics["busy"]["occupancy_limit"], "registers")
        self.assertGreater(metrics["spills"]["spilled_registers"], 0)
        self.assertEqual(self.compile(f"-target amdgpu -arch {arch} -o k.s"), metrics)

    def test_spirv_counts_its_instructions_and_guesses_nothing(self):
        metrics = self.compile("-target spirv -o k.spvasm", KERNELS.split("\ngroupshared")[0])
        functions = self.read("k.spvasm").decode()
        functions = functions[functions.index("= OpFunction ") :]
        self.assertEqual(set(metrics["calls"]), {"instructions", "code_bytes", "groupshared_bytes"})
        self.assertEqual(metrics["calls"]["instructions"], len(functions.splitlines()))

    def test_the_cpu_stack_is_that_of_the_object(self):
        source = kernel("busy", 64, alive=40)
        source = "RWStructuredBuffer<float> y; uniform float* p; uniform uint n;" + source
        ours = self.compile("-target cpu -arch x86-64-v3 -o k.o", source)["busy"]
        code = self.disassemble("k.o")["busy.x86_64_v3"]
        pushed = 8 * sum(line.startswith("push") for line in code)
        frame = int(re.search(r"subq\s+\$(\w+), %rsp", "\n".join(code))[1], 0)
        self.assertGreater(frame, 1000)
        # Aligning the frame may take up to a vector more.
        self.assertAlmostEqual(ours["stack_bytes"], pushed + frame, delta=64)
        self.assertAlmostEqual(ours["instructions"], len(code), delta=len(code) // 20)  # Padding.

    def test_every_listing_leads_back_to_the_source(self):
        source = SAXPY.replace(
            "{ y[id.x] += a * x[id.x]; }", "{\nfloat p = a / x[id.x];\ny[id.x] = p;}"
        )
        stores = {
            "spirv": {"ir": "store", "assembly": "OpStore"},
            "ptx": {"ir": "store", "llvm": "store float", "ptx": "st.global", "sass": "STG"},
            "amdgpu": {"ir": "store", "llvm": "store float", "assembly": "global_store"},
            "cpu -arch x86-64-v3": {"ir": "store", "llvm": "store", "assembly": "vm"},
        }
        for target, checks in itertools.product(stores, ["", "-unchecked"]):
            self.compile(f"-target {target} {checks}", source, "full")
            self.assertEqual([each["name"] for each in self.target["listings"]], [*stores[target]])
            for listing in self.target["listings"]:
                lines, of = listing["text"].split("\n"), collections.defaultdict(str)
                for span in listing["spans"]:
                    of[span["line"]] += "\n".join(lines[span["first"] - 1 : span["last"]])
                with self.subTest(target=target, checks=checks, listing=listing["name"]):
                    # The code generator moves it across the store's check, and it loses its line.
                    if checks or listing["name"] not in ["ptx", "sass"]:
                        self.assertRegex(of[7], "(?i)div|rcp")
                    self.assertNotRegex(of[8], "(?i)div|rcp")
                    self.assertIn(stores[target][listing["name"]], of[8])
                    self.assertNotRegex(listing["text"], r"\.loc\s|OpLine|!dbg|\.debug_|//## File")

    def test_what_llvm_unrolls_and_widens_is_at_its_line(self):
        source = """RWStructuredBuffer<float4> y; uniform uint n;
[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {
  float4 sum = 0;
  for (uint k = 0; k < 12; k++)
    sum += y[i + 64 * k];
  y[i] = sum;
}"""
        for target in ["ptx", "amdgpu"]:
            self.compile(f"-target {target} -unchecked", source)
            remarks = self.entries["main"]["remarks"]
            done = {(r["line"], r["topic"]): r["message"] for r in remarks if r["kind"] == "done"}
            self.assertRegex(done[4, "unroll"], "LLVM .*12 iterations")
            self.assertEqual(done[6, "vectorize"], "1 instruction moves 16 bytes at once")


if __name__ == "__main__":
    unittest.main()
