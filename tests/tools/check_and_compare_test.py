import json
import random
import unittest

from testing import RUNFILES, SAXPY, ToolTest, floats, ints

RACE = """\
RWStructuredBuffer<int> result;
groupshared int cells[4];
[numthreads(4, 1, 1)]
void main(uint t : SV_GroupIndex) {
    cells[t] = t + 1;
    result[t] = cells[3 - t];
}
"""

# Lavapipe's waves have 8 lanes here, and the others' 32.
LANES = """
RWStructuredBuffer<int2> result;
[numthreads(32, 1, 1)]
void main(uint t : SV_GroupIndex) { result[t] = int2(t, -int(WaveGetLaneIndex())); }
"""

# Each file's launches, in order. A buffer is `zeros:N`, or N random numbers of a kind, and keeps
# its contents between launches. Sizes fill whole groups unless the kernel tests for that.
CORRECT = {
    "examples/hello.slang": ("squares=zeros:16", ["hello 2"]),
    "examples/saxpy.slang": ("a=2 x=floats:128 y=floats:128", ["saxpy 2"]),
    "examples/reduction.slang": ("values=floats:512 sums=zeros:2", ["reduce 2"]),
    "examples/histogram.hlsl": ("bytes=ints:512 bins=zeros:256 byteCount=2047", ["histogram 2"]),
    "examples/mandelbrot.slang": (
        "steps=zeros:120 corner=[-1,0] pixelSize=0.05 maxSteps=20 size=[40,3]",
        ["mandelbrot 2,2"],
    ),
    "examples/matmul.slang": (
        "a=floats:340 b=floats:360 c=zeros:306 rows=17 columns=18 depth=20",
        ["matmul 2,2"],
    ),
}
BENCH = {
    "black_scholes": (
        "n=300 spot=floats:300 strike=floats:300 years=floats:300 result=zeros:600",
        ["black_scholes 2"],
    ),
    "empty": ("n=1 result=zeros:1", ["empty 1"]),
    "heatmap": ("n=20 field=floats:400 result=zeros:400", ["heatmap 2,2"]),
    "histogram": ("numbers=ints:32768 result=zeros:256", ["histogram 2"]),
    "mandelbrot": ("n=10 view=[-1,0,0.1] result=zeros:100", ["mandelbrot 2,2"]),
    "matmul": ("n=64 a=floats:4096 b=floats:4096 result=zeros:4096", ["matmul 2,1"]),
    "nbody": ("n=70 bodies=floats:280 result=zeros:70", ["nbody 2"]),
    "pointwise": ("n=300 a=floats:300 b=floats:300 result=zeros:300", ["pointwise 2"]),
    "prefix_sum": (
        "n=65536 numbers=ints:65536 totals=zeros:32 result=zeros:65536",
        ["prefix_totals 2", "prefix_offsets 1", "prefix_scan 2"],
    ),
    "radix_pass": (
        "n=8192 keys=ints:8192 counts=zeros:512 result=zeros:8192",
        ["radix_count 2", "radix_offsets 1", "radix_scatter 2"],
    ),
    "reduction": ("numbers=floats:4096 result=zeros:2", ["reduction 2"]),
    "spheres": ("n=10 scene=floats:256 result=zeros:100", ["spheres 2,2"]),
    "stencil": ("n=6 grid=floats:216 result=zeros:216", ["stencil 1,2,3"]),
}
CORRECT |= {f"bench/cpu/kernels/{name}.slang": case for name, case in BENCH.items()}


class CheckTest(ToolTest):
    def test_shows_both_sides_of_a_race_and_still_saves(self):
        self.write("k.slang", RACE)
        result = self.tool("argot-run k.slang -check -bind result=zeros:4 -save result=r.bin", 1)
        lines = result.stderr.splitlines()
        self.assertRegex(lines[0], r"^k.slang:6:\d+: error: data race: invocation \(0, 0, 0\) of")
        self.assertIn("result[t] = cells[3 - t];", lines[1])
        self.assertRegex(lines[3], r"^k.slang:5:\d+: note: invocation \(3, 0, 0\) of .* writes it")
        self.assertEqual(len(lines), 4)
        self.assertEqual(self.read("r.bin"), ints(4, 3, 2, 1))

    def test_gives_json(self):
        self.write("k.slang", SAXPY)
        command = "argot-run k.slang -check -bind a=1 -bind x=zeros:3 -bind y=zeros:4"
        finding = json.loads(self.tool(command + " -diagnostic-format json", 1).stderr)
        self.assertIn("reads element 3 of 'x', which has 3", finding["message"])

    def test_a_stray_pointer_has_its_line(self):
        self.write(
            "k.slang", "uniform int* p;\n[numthreads(1,1,1)]\nvoid main() { p[1 << 20] = 1; }"
        )
        self.tool("argot-run k.slang -check -bind p=zeros:2", 1, "k.slang:3:")

    def test_a_group_that_would_exhaust_memory_is_refused(self):
        self.write(
            "k.slang",
            "RWStructuredBuffer<int> o;\n[numthreads(1024, 1, 1)] void main() {\n"
            "int big[1100000]; big[o[0]] = 1; GroupMemoryBarrierWithGroupSync(); o[1] = big[0]; }",
        )
        result = self.tool("argot-run k.slang -check -bind o=zeros:2", 1, "has 4 GiB for them all")
        self.assertIn("k.slang:2:", result.stderr)

    def test_needs_the_interpreter(self):
        self.write("k.slang", SAXPY)
        self.tool("argot-run k.slang -check -target cpu", 2, "only on the interpreter")
        self.tool("argot-run k.slang -check -compare", 2, "together")

    def test_a_method_reads_only_the_fields_that_it_uses(self):
        source = """
            struct Stack {
                int count, other, items[8];
                int top() { return items[count - 1]; }
                int peek() { return top() + FIELD; }
            }
            groupshared Stack s;
            RWStructuredBuffer<int> result;
            [numthreads(1, 1, 1)] void main() { s.items[0] = 7; s.count = 1; result[0] = s.peek(); }
        """
        self.write("k.slang", source)
        self.tool("argot-run k.slang -check -bind result=zeros:1 -DFIELD=count")
        self.tool(
            "argot-run k.slang -check -bind result=zeros:1 -DFIELD=other", 1, "reads 's.other'"
        )

    def bind(self, binding):
        """Gives the flags for a binding's first launch, and for the later ones."""
        name, value = binding.split("=")
        kind, _, count = value.partition(":")
        if kind == "zeros":
            save = f" -save {name}={name}.bin"
            return f"-bind {binding}{save}", f"-bind {name}={name}.bin{save}"
        if count:
            numbers = random.Random(name)
            contents = floats(*(numbers.uniform(0.5, 2) for _ in range(int(count))))
            self.write(
                name + ".bin", contents if kind == "floats" else numbers.randbytes(len(contents))
            )
            value = name + ".bin"
        return (f"-bind {name}={value}",) * 2

    def test_is_silent_on_the_examples_and_the_benchmarks(self):
        for path, (bindings, launches) in CORRECT.items():
            flags = [self.bind(binding) for binding in bindings.split()]
            for step, launch in enumerate(launches):
                entry, groups = launch.split()
                with self.subTest(entry):
                    result = self.tool(
                        f"argot-run {RUNFILES / path} -check -entry {entry} -dispatch {groups} "
                        + " ".join(pair[step > 0] for pair in flags)
                    )
                    self.assertEqual(result.stderr, "")


class CompareTest(ToolTest):
    def test_targets_that_agree_and_one_that_cannot_run(self):
        self.write("k.slang", SAXPY)
        result = self.tool("argot-run k.slang -compare -bind x=[1,2] -bind y=[3,4] -save y=y.bin")
        self.assertTrue(result.stdout.startswith("interpreter: the reference\n"))
        self.assertIn("\ncpu: agrees\n  y: 2 numbers, all equal\n", result.stdout)
        self.assertIn("\necho: skipped: target 'echo' only compiles", result.stdout)
        self.assertIn("\nspirv: agrees\n  y: 2 numbers, all equal\n", result.stdout)
        self.assertEqual(result.stderr.count("warning: the kernel uses 'a'"), 1)
        self.assertEqual(self.read("y.bin"), floats(3, 4))

    def test_shows_where_a_target_differs(self):
        self.write("k.slang", LANES)
        command = "argot-run k.slang -compare -target cpu -bind result=zeros:32"
        output = self.tool(command, 1, "the results of cpu are not those of").stdout
        self.assertIn(
            "spirv: DIFFERS\n  result: [8, 1] is 0 against -8; [9, 1] is -1 against", output
        )
        self.assertIn("(24 of 64 numbers differ)", output)
        self.assertNotIn("interpreter", output)

    def test_tolerance(self):
        self.write("k.slang", LANES.replace("int2", "float2").replace("t, -", "100, 1e-6 * "))
        command = "argot-run k.slang -compare -bind result=zeros:32"
        self.assertIn("result: 64 numbers, within 2.4e-07", self.tool(command).stdout)
        self.tool(command + " -tolerance 0", 1, "not those of")

    def test_a_sentinel_does_not_widen_the_tolerance(self):
        self.write(
            "k.slang", LANES.replace("int2", "float2").replace("(t, -", "(t == 0 ? 3e38 : 1, -")
        )
        self.tool("argot-run k.slang -compare -bind result=zeros:32", 1, "not those of")

    def test_a_bad_pointer_is_no_internal_error(self):
        self.write(
            "k.slang", "uniform int* p; [numthreads(1, 1, 1)] void main() { p[1ll << 44] = 1; }"
        )
        result = self.tool(
            "argot-run k.slang -compare -target cpu -bind p=zeros:2", 1, "not its own"
        )
        self.assertNotIn("internal", result.stderr)

    def test_a_reference_that_fails_still_prints(self):
        self.write("k.slang", '[numthreads(1, 1, 1)] void main() { printf("why"); assert(false); }')
        result = self.tool("argot-run k.slang -compare", 1, "assertion failed")
        self.assertEqual(result.stdout, "why")

    def test_a_target_that_fails_does_not_stop_the_rest(self):
        self.write("k.slang", LANES.replace("[numthreads", "[WaveSize(128)] [numthreads"))
        output = self.tool("argot-run k.slang -compare -bind result=zeros:32", 1).stdout
        self.assertIn("cpu: FAILED: the kernel does not compile for cpu", output)
        self.assertIn("spirv: FAILED", output)

    def test_mistakes_are_reported_once(self):
        self.write("k.slang", SAXPY)
        self.tool("argot-run k.slang -compare", 1, "nothing to compare")
        result = self.tool("argot-run k.slang -compare -bind z=1", 1, "'z'")
        self.assertEqual(result.stderr.count("error"), 1)


if __name__ == "__main__":
    unittest.main()
