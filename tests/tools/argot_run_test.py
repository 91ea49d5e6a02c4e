import struct
import unittest

from testing import SAXPY, ToolTest, floats, ints, npy

KINDS = """
struct Particle { float2 position; uint16_t kind; double mass; };
cbuffer Settings { int3 offset; bool enabled; float2x3 view; };
RWStructuredBuffer<Particle> particles;
RWStructuredBuffer<float3> points;
RWStructuredBuffer<int> layers[2];
RWByteAddressBuffer raw;
StructuredBuffer<half> unused;
uniform int* counter;

[numthreads(1, 1, 1)]
void particle() { particles[1].mass += particles[0].position.y + particles[0].kind; }
[numthreads(1, 1, 1)]
void settings(uniform float scale) { points[0] = enabled ? (offset + view[1]) * scale : -1; }
[numthreads(1, 1, 1)]
void layer() { layers[1][0] = layers[0][1]; }
[numthreads(1, 1, 1)]
void bytes() { raw.Store(0, raw.Load(4) + 1); }
[numthreads(1, 1, 1)]
void pointer() { counter[1] += counter[0]; }
"""


class ArgotRunTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("k.slang", SAXPY)
        self.write("kinds.slang", KINDS)

    def kinds(self, arguments, code=0, says=None):
        return self.tool(f"argot-run kinds.slang -entry {arguments}", code, says)

    def test_runs_on_each_target(self):
        self.write("x.npy", npy("<f4", (6,), floats(1, 2, 3, 4, 5, 6)))
        self.write("y.npy", npy("<f4", (2, 3), floats(*[10] * 6)))
        for target in ("cpu", "cpu -threads 1 -O0", "spirv", "interpreter"):
            with self.subTest(target):
                result = self.tool(
                    f"argot-run k.slang -target {target} -dispatch 2,1,1"
                    " -bind x=x.npy -bind y=y.npy -bind a=-0.5 -save y=out.npy"
                )
                self.assertEqual(result.stdout + result.stderr, "")
                expected = floats(9.5, 9, 8.5, 8, 7.5, 7)
                self.assertEqual(self.read_npy("out.npy"), ("<f4", (2, 3), expected))

    def test_lists_zeros_and_raw_files(self):
        self.write("a.bin", floats(2))
        self.tool(
            "argot-run k.slang -bind x=[1,2.5,-3] -bind y=zeros:3 -bind a=a.bin"
            " -save y=y.bin -save x=x.npy"
        )
        self.assertEqual(self.read("y.bin"), floats(2, 5, -6))
        self.assertEqual(self.read_npy("x.npy"), ("<f4", (3,), floats(1, 2.5, -3)))

    def test_what_is_unbound_is_zero_with_a_warning(self):
        for target in ("cpu", "spirv"):
            command = f"argot-run k.slang -target {target} -bind y=[7] -save y=y.bin"
            warnings = self.tool(command).stderr.splitlines()
            self.assertEqual(sorted(line.split("'")[1] for line in warnings), ["a", "x"])
            self.assertTrue(all(line.startswith("warning: ") for line in warnings))
            self.assertEqual(self.read("y.bin"), floats(7))

    def test_an_empty_buffer_and_an_empty_dispatch(self):
        for target in ("cpu", "spirv"):
            run = f"argot-run k.slang -target {target} -bind a=1 -bind x=[1] -save y=y.npy"
            self.tool(f"{run} -bind y=[]")
            self.assertEqual(self.read_npy("y.npy"), ("<f4", (0,), b""))
            self.tool(f"{run} -bind y=[5] -dispatch 0")
            self.assertEqual(self.read_npy("y.npy")[2], floats(5))

    def test_uniforms_by_field_and_by_block(self):
        common = "settings -bind points=zeros:1 -bind scale=2 -save points=p.npy"
        fields = "-bind offset=[1,2,3] -bind Settings.enabled=true -bind view=[[0,0,0],[10,20,30]]"
        self.write("block.bin", ints(1, 2, 3, 1) + floats(0, 0, 0, 10, 20, 30))
        for rest in (fields, f"{fields} -matrix-layout-column-major", "-bind Settings=block.bin"):
            with self.subTest(rest):
                self.assertEqual(self.kinds(f"{common} {rest} -bind unused=[1]").stderr, "")
                self.assertEqual(self.read_npy("p.npy"), ("<f4", (1, 3), floats(22, 44, 66)))

    def test_structs_are_structured_arrays(self):
        dtype = [("position", "<f4", (2,)), ("kind", "<u2"), ("mass", "<f8")]
        before = struct.pack("<ffHd", 1, 2, 3, 4) + struct.pack("<ffHd", 0, 0, 0, 10)
        after = before[:-8] + struct.pack("<d", 15)
        self.write("p.npy", npy(dtype, (2,), before))
        for value in ("p.npy", "[1,2,3,4,0,0,0,10]"):
            self.kinds(f"particle -bind particles={value} -save particles=out.npy")
            self.assertEqual(self.read_npy("out.npy"), (dtype, (2,), after))

        padded = [*dtype[:2], ("", "|V6"), dtype[2]]
        self.write("p.npy", npy(padded, (1,), struct.pack("<ffH6xd", 1, 2, 3, 4)))
        self.kinds("particle -bind particles=p.npy -save particles=out.bin")
        self.assertEqual(self.read("out.bin"), struct.pack("<ffH6xd", 1, 2, 3, 4))

    def test_arrays_of_buffers_raw_buffers_and_pointers(self):
        for target in ("cpu", "spirv", "interpreter"):
            with self.subTest(target):
                end = f"o.bin -target {target}"
                self.kinds(f"layer -bind layers[0]=[4,5] -bind layers[1]=[0] -save layers[1]={end}")
                self.assertEqual(self.read("o.bin"), ints(5))
                self.kinds(f"bytes -bind raw=[0,-3,0.5] -save raw={end}")
                self.assertEqual(self.read("o.bin"), ints(-2, -3) + floats(0.5))
                self.kinds(f"pointer -bind counter=[3,4] -save counter={end}")
                self.assertEqual(self.read("o.bin"), ints(3, 7))

    def test_specialization_constants_and_generic_arguments(self):
        self.write(
            "k.slang",
            "[vk::constant_id(0)] const int base = 40; RWStructuredBuffer<int> o;\n"
            "[numthreads(1,1,1)] void main<let N : int>() { o[0] = base + N; }",
        )
        for target in ("cpu", "spirv"):
            run = f"argot-run k.slang -target {target} -specialize 2 -bind o=[0] -save o=o.bin"
            self.assertEqual(self.tool(run).stderr, "")
            self.assertEqual(self.read("o.bin"), ints(42))
            self.tool(f"{run} -bind base=-2")
            self.assertEqual(self.read("o.bin"), ints(0))

    def test_a_null_pointer_is_the_inputs_fault(self):
        for target in ("cpu", "interpreter"):
            self.kinds(f"pointer -target {target}", 1, "warning: the kernel uses 'counter'")

    def test_wrong_values(self):
        self.write("doubles.npy", npy("<f8", (3,), bytes(24)))
        self.write("wide.npy", npy("<f4", (3, 4), bytes(48)))
        self.write("short.npy", npy("<f4", (3,), bytes(8)))
        self.write("huge.npy", npy("<f4", (1 << 62, 1 << 62), b""))
        self.write("fortran.npy", npy("<f4", (2, 3), bytes(24), fortran_order=True))
        self.write("big.npy", npy(">f4", (3,), bytes(12)))
        self.write("text.npy", "1, 2, 3")
        self.write("cut.npy", npy("<f4", (3,), b"")[:20])
        self.write("damaged.npy", npy("<f4", "three", bytes(12)))
        self.write("five.bin", bytes(5))
        for binding, message in {
            "point=zeros:1": "no parameter 'point'; the parameters are: ",
            "Settings.of=1": "the fields there are: offset, enabled, view",
            "points=doubles.npy": "it takes float where it is given double",
            "points=wide.npy": "doesn't fit the array's shape (3, 4)",
            "points=short.npy": "takes 12 bytes, but the file has 8",
            "points=huge.npy": "but the file has 0",
            "points=fortran.npy": "Fortran order",
            "points=big.npy": "dtype '>f4' is not a little-endian",
            "points=text.npy": "not a .npy file",
            "points=cut.npy": "ends inside its header",
            "points=damaged.npy": "header is damaged",
            "points=none.npy": "cannot read 'none.npy'",
            "points=five.bin": "elements of 12 bytes, and 5 bytes are not a whole number",
            "points=[1,2]": "3 numbers at a time",
            "points=[1,2,x]": "'x' is not a value of type float",
            "points=[1,,3]": "'' is not a value of type float",
            "points=[1,2,3": "brackets",
            "points=64": "zeros:64",
            "points=data.csv": "expected a .npy file",
            "points=zeros:-1": "expected a count",
            "points=zeros:9999999999999999999": "no memory holds",
            "offset=five.bin": "12 bytes, not 5",
            "offset=1": "it takes 3 numbers, not 1",
            "offset=[1,2,3.5]": "'3.5' is not a value of type int",
            "scale=zeros:1": "is for buffers",
            "scale=1 -bind scale=2": "bound twice",
        }.items():
            with self.subTest(binding):
                self.kinds(f"settings -target interpreter -bind {binding}", 1, message)

    def test_wrong_saves_write_nothing(self):
        run = "argot-run k.slang -bind a=1 -bind y=[1] -save y=good.npy"
        self.tool(f"{run} -save x=x.npy", 1, "it is not bound")
        self.tool(f"{run} -save a=a.npy", 1, "it is a uniform float, not a buffer")
        self.tool(f"{run} -save y=y.txt", 1, "expected a .npy or .bin file")
        self.assertEqual(self.files(), ["k.slang", "kinds.slang"])

    def test_a_save_that_fails_does_not_lose_the_others(self):
        (self.folder / "folder.bin").mkdir()
        command = "argot-run k.slang -bind y=[1] -save y=folder.bin -save y=y.bin"
        self.tool(command, 1, "cannot write 'folder.bin'")
        self.assertEqual(self.read("y.bin"), floats(1))

    def test_what_is_missing_or_too_large(self):
        self.tool("argot-run kinds.slang", 1, "choose one of the entry points: particle, settings")
        missing = self.tool("argot-run k.slang -target metal", 1, "no plugin for target 'metal'")
        self.assertRegex(missing.stderr, "available targets: .*cpu, echo, .*spirv")
        self.tool("argot-run k.slang -target echo", 1, "only compiles")
        self.tool("argot-run k.slang -target spirv -dispatch 1,70000", 1, "allows 65535")
        self.environment["VK_DRIVER_FILES"] = str(self.folder / "none.json")
        self.tool("argot-run k.slang -target spirv", 1, "[spirv] ")

    def test_bad_usage(self):
        for arguments in (
            "-dispatch 1,2,3,4",
            "-dispatch -1",
            "-dispatch 4294967296",
            "-bind a",
            "-save =f.npy",
            "-threads 0",
            "-entry a -entry b",
        ):
            with self.subTest(arguments):
                self.tool(f"argot-run k.slang {arguments}", 2, arguments.split()[0])


if __name__ == "__main__":
    unittest.main()
