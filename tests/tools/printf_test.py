"""printf and assert, on each target that runs. ptx and amdgpu are simulated."""

import json
import unittest

from testing import ToolTest

TARGETS = ("interpreter", "cpu", "cpu -O0 -unchecked", "spirv", "ptx", "amdgpu")

FORMATS = r"""
enum Color { Red, Green }
uniform int n;
void log<each T>(String format, expand each T values) { printf(format, expand each values); }
[numthreads(1, 1, 1)]
void main() {
    printf("100%% plain\n");
    printf("%d %u %x %5d|%-5d|%05d %c %o\n", -n, -n, -n, n, n, n, 65, 9);
    printf("%d %u %d %d %d\n", int8_t(-n), uint8_t(-n), int16_t(-n), n > 0, Color.Green);
    printf("%lld %016llX %6p\n", int64_t(-n) << 40, uint64_t(n) << 36, (int*)uint64_t(255));
    printf("%f %.2e %g %.12f\n", n / 2.0, n * 1000.0, half(n) / 4, double(n) / 3);
    printf("(%d) (%.1v3f) (%u)\n", int2(n, -n), half3(n, 1, 2), uint8_t3(1, 2, uint8_t(n)));
    printf("%s, %8s|%f\n", "hello", n > 0 ? "yes" : "no", (n - 7) / float(n - 7));
    log("through %s: %d\n", "a function", n);
}
"""
FORMATTED = """\
100% plain
-7 4294967289 fffffff9     7|7    |00007 A 11
-7 249 -7 1 1
-7696581394432 0000007000000000   0xff
3.500000 7.00e+03 1.75 2.333333333333
(7, -7) (7.0, 1.0, 2.0) (1, 2, 7)
hello,      yes|nan
through a function: 7
"""

MANY = r"""
[numthreads(20, 2, 1)]
void main(uint2 id : SV_DispatchThreadID) {
    for (uint k = 0; k < id.x % 3; ++k) printf("%u,%u:%u ", id.x, id.y, k);
    GroupMemoryBarrierWithGroupSync();
    if (id.x % 2 == 0) printf("\n");
}
"""

ASSERTS = """\
RWStructuredBuffer<int> data;
[numthreads(4, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    assert(data[i] >= 0);
    assert(data[i] < 100, "too large");
    data[i] += 1;
}
"""


class PrintfTest(ToolTest):
    def each_target(self, source, flags, code=0, says=None):
        self.write("k.slang", source)
        return [self.tool(f"argot-run k.slang -target {t} {flags}", code, says) for t in TARGETS]

    def test_formats(self):
        for result in self.each_target(FORMATS, "-bind n=7"):
            self.assertEqual((result.stdout, result.stderr), (FORMATTED, ""))

    def test_messages_come_in_the_order_of_invocations(self):
        expected = "".join(
            "".join(f"{x},{y}:{k} " for k in range(x % 3)) + "\n" * (x % 2 == 0)
            for y in range(4)
            for x in range(60)
        )
        for result in self.each_target(MANY, "-dispatch 3,2"):
            self.assertEqual(result.stdout, expected)
        self.assertEqual(self.tool("argot-run k.slang -check -dispatch 3,2").stdout, expected)
        self.assertIn("spirv: agrees", self.tool("argot-run k.slang -compare").stdout)

    def test_overflow_is_reported_with_what_did_fit(self):
        source = '[numthreads(64, 1, 1)] void main() { printf("%d\\n", 5); }'
        # The header takes 8 words, and each message 7.
        flags = "-dispatch 2 -bind __output=zeros:33"
        for result in self.each_target(source, flags, 1, "125 messages of printf did not fit"):
            self.assertEqual(result.stdout, "5\n" * 3)
        self.tool("argot-run k.slang -bind __output=zeros:7", 1, "at least 8 elements")
        self.tool("argot-run k.slang -dispatch 3000", 1, "did not fit in 4194304 bytes")

    def test_assertions(self):
        for result in self.each_target(ASSERTS, "-bind data=[1,2,3,4]"):
            self.assertEqual(result.stdout + result.stderr, "")
        says = "k.slang:4: assertion failed in invocation (6, 0, 0): assert(data[i] >= 0);"
        flags = "-dispatch 2 -bind data=[0,0,0,0,0,0,-5,0] -save data=data.bin"
        self.each_target(ASSERTS, flags, 1, says)
        self.assertEqual(self.files(), ["k.slang"])
        says = "the first of 2 failures: too large"
        self.tool("argot-run k.slang -bind data=[100,0,200,0]", 1, says)

    def test_mistakes_in_a_format_are_warned_of_and_print_the_real_value(self):
        self.write(
            "k.slang", '[numthreads(1, 1, 1)] void main() { printf("%d %f %y %s", 1.5, -2); }'
        )
        result = self.tool("argot-run k.slang")
        self.assertEqual(result.stdout, "1.5 -2 %y %s")
        for warning in (
            "'%d' is given a float",
            "'%y' is not a conversion",
            "takes 3 argument(s), not 2",
        ):
            self.assertIn(warning, result.stderr)
        self.write("k.slang", '[numthreads(1, 1, 1)] void main() { printf("%f", float2x2(0)); }')
        self.tool("argot-run k.slang", 1, "k.slang:1:37: error: printf takes scalars")

    def test_the_buffer_is_a_parameter_only_of_a_program_that_needs_it(self):
        command = "argotc k.slang -target spirv -o k.spv -reflection-json k.json"
        self.write("k.slang", ASSERTS)
        self.tool(command)
        reflection = json.loads(self.read("k.json"))
        self.assertIn("too large", reflection["strings"].values())
        self.assertEqual(reflection["parameters"][1]["name"], "__output")
        self.assertEqual(reflection["parameters"][1]["binding"], 1)
        for own in ("#define assert(...)\n", 'void assert(bool c, String s = "") {}\n'):
            self.write("k.slang", own + ASSERTS)
            self.tool(command)
            self.assertNotIn(b"__output", self.read("k.json"))


if __name__ == "__main__":
    unittest.main()
