"""Bindings, offsets and image formats in argotc's SPIR-V, and the options that shape parameters."""

import json
import unittest
from pathlib import Path

from testing import ToolTest, ints

EMPTY_KERNEL = "[numthreads(1, 1, 1)] void main() {}\n"

SIZED_BY_A_CONSTANT = """
[vk::constant_id(4)] const int width = 2;
RWStructuredBuffer<int> out;
[numthreads(width, 1, 1)]
void main(uint i : SV_GroupIndex) { out[i] = 10 * width + WorkgroupSize().x; }
"""


def layout(type):
    """Offsets follow `@`, and strides `/`. A matrix is `rows` or `columns`."""
    kind = type["kind"]
    if kind == "struct":
        fields = (f"{f['name']}@{f['offset']}{layout(f['type'])}" for f in type["fields"])
        return "{" + " ".join(fields) + "}"
    if kind == "matrix":
        return f":{type['order'].removesuffix('_major')}s/{type['stride']}"
    if kind == "array" and "stride" not in type:
        return f"[{'' if type.get('unbounded') else type['count']}]{layout(type['element'])}"
    if kind in ("array", "structured_buffer", "pointer") and "stride" in type:
        return f"/{type['stride']}{layout(type['element'])}"
    return layout(type["element"]) if kind == "constant_buffer" else ""


def summary(reflection):
    lines = []
    for p in reflection["parameters"]:
        place = f"{p['set']}.{p['binding']}" if "set" in p else p["kind"]
        words = [p["name"] or "-", place, p.get("format"), layout(p["type"])]
        lines.append(" ".join(word for word in words if word))
    return lines


class ParametersTest(ToolTest):
    def assembly(self, source, flags=""):
        self.write("k.slang", source)
        self.tool(f"argotc k.slang -target spirv -o k.spv {flags}")
        return self.tool(f"argotc k.slang -target spirv {flags}").stdout

    def test_agree_with_slangc(self):
        cases = Path(__file__).with_name("parameters.cases").read_text().split("\n=== ")[1:]
        self.assertGreater(len(cases), 20)
        for case in cases:
            head, *runs = case.split("\n---")
            name, source = head.split("\n", 1)
            self.write("k.slang", source + "\n" + ("" if "void main" in source else EMPTY_KERNEL))
            for run in runs:
                flags, *expected = run.rstrip().split("\n")
                with self.subTest(name + flags):
                    self.tool(f"argotc k.slang -target spirv -reflection-json r.json {flags}")
                    self.assertEqual(summary(json.loads(self.read("r.json"))), expected)

    def test_counters_move_no_other_binding(self):
        source = """
            RWStructuredBuffer<int> a;
            [[vk::binding(0, 2), vk::counter_binding(7)]] RWStructuredBuffer<int> b;
            RWStructuredBuffer<float> c;
            [numthreads(1, 1, 1)] void main() { c[a.IncrementCounter()] = b.DecrementCounter(); }"""
        self.assembly(source, "-reflection-json r.json")
        self.assertEqual(
            summary(json.loads(self.read("r.json"))),
            ["a 0.0 /4", "a.counter 0.2 /4", "b 2.0 /4", "b.counter 2.7 /4", "c 0.1 /4"],
        )

    def test_descriptors_have_the_kinds_that_a_vulkan_program_binds(self):
        text = self.assembly("""
            struct Block { float4 x; };
            struct Shared { globallycoherent RWByteAddressBuffer words; };
            ConstantBuffer<Block> blocks[];
            Buffer<float4> texels[2];
            RWBuffer<uint> counts;
            Shared shares[2];
            [numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) {
              InterlockedAdd(counts[i], uint(blocks[i].x.y + blocks[5000].x.x + texels[i][i].y));
              shares[i].words.Store(0, counts[0]);
            }""")
        self.assertRegex(text, r"%blocks = OpVariable %_ptr_Uniform__runtimearr_\w+ Uniform")
        self.assertRegex(text, r"OpAccessChain \S+ %blocks %uint_5000")
        self.assertRegex(text, r"OpTypeImage %float Buffer 2 0 0 1 Unknown")
        self.assertRegex(text, r"OpTypeImage %uint Buffer 2 0 0 2 R32ui")
        self.assertIn("OpCapability UniformBufferArrayNonUniformIndexing", text)
        self.assertIn("OpDecorate %shares_words Coherent", text)

    def test_a_group_size_follows_its_specialization_constant(self):
        text = self.assembly(SIZED_BY_A_CONSTANT, "-reflection-json r.json")
        self.assertRegex(text, r"%gl_WorkGroupSize = OpSpecConstantComposite")
        self.assertEqual(text.count("SpecId 4"), 2)
        (entry,) = json.loads(self.read("r.json"))["entry_points"]
        self.assertEqual(entry["group_size_ids"], [4, None, None])
        run = "argot-run k.slang -target interpreter -bind out=zeros:4 -save out=out.bin"
        self.tool(run)
        self.assertEqual(self.read("out.bin"), ints(22, 22, 0, 0))
        self.tool(f"{run} -bind width=3")
        self.assertEqual(self.read("out.bin"), ints(33, 33, 33, 0))
        self.tool(f"{run} -bind width=[3]", 1, "the kernel was compiled for 2")

    def test_an_array_with_no_length_has_a_stated_capacity(self):
        self.write("k.slang", "RWByteAddressBuffer all[];" + EMPTY_KERNEL)
        run = "argot-run k.slang -target interpreter -bind all[1024]=[1]"
        self.tool(run, 1, "-resource-array-length")
        self.tool(f"{run} -resource-array-length 1025")

    def test_warns_of_an_order_that_is_ignored(self):
        self.write("k.slang", "cbuffer B { row_major float2x3 m[2]; }" + EMPTY_KERNEL)
        self.tool("argotc k.slang -no-codegen", says="a matrix order before an array is ignored")


if __name__ == "__main__":
    unittest.main()
