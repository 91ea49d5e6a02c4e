import struct
import unittest
import zlib

from testing import ToolTest, floats, ints, npy

TARGETS = ("cpu", "spirv", "interpreter")

KERNELS = """
Texture2D<float4> source;
RWTexture2D<float4> inverse;
Texture2D<float> height;
Texture2D<uint> labels;
Texture2D<int8_t> small;
TextureCubeArray<float> sky;
RWTexture3D<int2> volume;
SamplerState smooth;
SamplerComparisonState shadow;
RWStructuredBuffer<float> result;

[numthreads(2, 2, 1)]
void invert(uint3 id : SV_DispatchThreadID) { inverse[id.xy] = 1 - source[id.xy]; }
[numthreads(1, 1, 1)]
void sampled(uniform float2 at, uniform float level)
{
    result[0] = height.SampleLevel(smooth, at, level);
}
[numthreads(1, 1, 1)]
void mark() { volume[uint3(2, 0, 1)] = int2(7, -7); }
"""


def png(width, depth, colour_type, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, len(rows), depth, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


class TextureTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("k.slang", KERNELS)

    def run_entry(self, arguments, code=0, says=None):
        return self.tool(f"argot-run k.slang -entry {arguments}", code, says)

    def test_a_picture_goes_in_and_comes_out(self):
        self.write("in.png", png(2, 8, 2, [[0, 51, 255, 255, 0, 102]]))
        for target in TARGETS:
            with self.subTest(target):
                self.run_entry(
                    f"invert -target {target} -bind source=in.png -bind inverse=zeros:2,1"
                    " -save inverse=out.png"
                )
                self.run_entry("mark -bind source=out.png -save source=out.npy")
                expected = floats(1, 0.8, 0, 0, 0, 1, 0.6, 0)
                self.assertEqual(self.read_npy("out.npy"), ("<f4", (1, 2, 4), expected))

    def test_grey_and_sixteen_bit_pictures(self):
        self.write("grey.png", png(2, 16, 0, [struct.pack(">HH", 258, 65535)]))
        self.run_entry("mark -bind labels=grey.png -save labels=out.npy")
        self.assertEqual(self.read_npy("out.npy"), ("<u4", (1, 2), ints(258, 65535)))
        self.run_entry("mark -bind small=grey.png", 1, "16-bit samples don't fit int8_t")

    def test_samplers_and_levels(self):
        self.write("top.npy", npy("<f4", (2, 2), floats(0, 4, 8, 12)))
        common = "sampled -bind height=top.npy -bind height.mips[1]=[[100]] -bind result=[0]"
        for target in TARGETS:
            for sampler, at, level, expected in [
                ("nearest", "[0.6,0.1]", 0, 4),
                ("linear", "[0.5,0.5]", 0, 6),
                ("repeat,clamp", "[1.25,1.25]", 0, 8),
                ("border", "[1.25,0.75]", 0, 0),
                ("linear", "[0.5,0.5]", 0.5, 53),
                ("linear,mip-nearest", "[0.5,0.5]", 0.75, 100),
            ]:
                with self.subTest(target=target, sampler=sampler):
                    self.run_entry(
                        f"{common} -target {target} -bind smooth={sampler} -bind at={at}"
                        f" -bind level={level} -save result=r.bin"
                    )
                    self.assertEqual(self.read("r.bin"), floats(expected))

    def test_what_is_unbound_is_black(self):
        for target in TARGETS:
            command = f"sampled -target {target} -bind result=[9] -save result=r.bin"
            self.assertIn("'smooth'", self.run_entry(command, says="'height'").stderr)
            self.assertEqual(self.read("r.bin"), floats(0))

    def test_axes_are_numpys(self):
        for target in TARGETS:
            self.run_entry(
                f"mark -target {target} -bind volume=zeros:3,1,2 -bind sky=zeros:4,4,2"
                " -save volume=v.npy -save sky=s.npy"
            )
            self.assertEqual(self.read_npy("v.npy"), ("<i4", (2, 1, 3, 2), ints(*[0] * 10, 7, -7)))
            self.assertEqual(self.read_npy("s.npy")[1], (2, 6, 4, 4))

    def test_wrong_values(self):
        self.write("rgb.npy", npy("<f4", (2, 2, 3), bytes(48)))
        self.write("doubles.npy", npy("<f8", (1, 1), bytes(8)))
        self.write("cut.png", png(1, 8, 0, [[1]])[:-20])
        self.write("text.png", "this is no picture")
        for arguments, message in {
            "source=rgb.npy": "shape (height, width, 4), not (2, 2, 3)",
            "sky=rgb.npy": "shape (layers, 6, height, width), not",
            "height=doubles.npy": "it takes float where it is given double",
            "height=cut.png": "the file ends early",
            "height=text.png": "Not a PNG file",
            "volume=cut.png": "a .png file is for a Texture2D",
            "result=cut.png": "only a texture takes a .png file",
            "height=[[1,2],[3]]": "rows differ in length",
            "height=[[1,2],3]": "texels has 16 bytes at level 0, not 12",
            "height=zeros:4": "expected zeros:width,height",
            "height=zeros:4,0": "is empty",
            "volume=zeros:4000000000,4000000000,4000000000": "no memory holds",
            "sky=zeros:4,2,1": "faces are square",
            "height=zeros:4,4 -bind height.mips[2]=[[1]]": "the next level is 'height.mips[1]'",
            "height=zeros:4,4 -bind height.mips[1]=[[1]]": "level 1 must be 2 by 2 by 1",
            "height=[[1]] -bind height.mips[1]=[[1]]": "has 1 to 1 levels, not 2",
            "smooth=cubic": "'cubic' is none of: nearest, linear",
            "smooth=linear,nearest": "one word of each kind",
            "smooth=less": "is given a sampler with a comparison",
            "shadow=linear": "is given a sampler with no comparison",
            "volume=zeros:1,1,1 -save volume=v.png": "expected a .npy or .bin file",
        }.items():
            with self.subTest(arguments):
                self.run_entry(f"mark -target interpreter -bind {arguments}", 1, message)


if __name__ == "__main__":
    unittest.main()
