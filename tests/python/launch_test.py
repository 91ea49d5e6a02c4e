import contextlib
import io
import unittest

import numpy as np
from testing import ArgotTest, floats

import argot
from argot._device import Place, open_device
from argot._recording import Recording

SOURCE = """
struct Particle { float3 position; double mass; int tags[2]; }
struct Light { float3 color; float range; }
struct Scene { Light lights[2]; StructuredBuffer<float> weights; bool is_on; }
cbuffer Settings { float gain; int bias; }

[numthreads(64, 1, 1)]
void saxpy(uint i : SV_DispatchThreadID, uniform float a, StructuredBuffer<float> x,
           RWStructuredBuffer<float> y) { y[i] += a * x[i]; }

[numthreads(8, 4, 2)]
void mark(uint3 id : SV_DispatchThreadID, RWStructuredBuffer<int> seen) {
    seen[(id.z * 8 + id.y) * 16 + id.x] += 1;
}

groupshared float tile[4];
[numthreads(4, 1, 1)]
void reverse(uint i : SV_DispatchThreadID, RWStructuredBuffer<float> data) {
    tile[i % 4] = data[i];
    GroupMemoryBarrierWithGroupSync();
    data[i] = tile[3 - i % 4];
}

[numthreads(16, 1, 1)]
void drift(uint i : SV_DispatchThreadID, RWStructuredBuffer<Particle> particles,
           uniform float3 by) {
    particles[i].position += by * float(particles[i].mass);
    particles[i].tags[1] += particles[i].tags[0];
}

[numthreads(1, 1, 1)]
void shade(uniform Scene scene, RWStructuredBuffer<float3> color) {
    for (int i = 0; i < 2 && scene.is_on; ++i)
        color[0] += scene.lights[i].color * scene.lights[i].range * scene.weights[i];
}

[numthreads(1, 1, 1)]
void numbers(RWStructuredBuffer<double> got, uniform half h, uniform int8_t small,
             uniform uint64_t big, uniform float2x3 m) {
    got[0] = h; got[1] = small; got[2] = double(big >> 32); got[3] = m[1][0]; got[4] = gain + bias;
}

[numthreads(32, 1, 1)]
void scale<T : __BuiltinArithmeticType, let N : int>(
    uint i : SV_DispatchThreadID, RWStructuredBuffer<vector<T, N>> data, uniform T by) {
    data[i] *= by;
}

[numthreads(1, 1, 1)]
void size_of<T>(RWStructuredBuffer<int> size) { size[0] = sizeof(T); }

[numthreads(4, 1, 1)]
void pointers(uint i : SV_DispatchThreadID, uniform Ptr<float, Access.Read> from,
              uniform float* to) {
    to[i] = from[i] + 1;
}

[numthreads(4, 1, 1)]
void padded(uint i : SV_DispatchThreadID, RWStructuredBuffer<float3, Std430DataLayout> v,
            ByteAddressBuffer raw) { v[i] = v[i].zyx + raw.Load(4 * i); }

[numthreads(2, 2, 1)]
void resample(uint2 p : SV_DispatchThreadID, Texture2D<float> picture, SamplerState sampler,
              RWTexture2D<float2> halved) {
    halved[p] = float2(picture.SampleLevel(sampler, (p + 0.5) / 2, 0), p.x);
}

[numthreads(2, 1, 1)]
void talk(uint i : SV_DispatchThreadID, uniform uint most) { printf("%u;", i); assert(i <= most); }
"""
NESTED = """
struct Base { float x; }
struct Derived : Base { float y; }
namespace a {
    uniform float extra;
    [numthreads(1, 1, 1)] void add(RWStructuredBuffer<Derived> items, uniform Derived step) {
        items[0].x += step.x + extra;
        items[0].y += step.y;
    }
    [numthreads(1, 1, 1)] void twin() {}
}
namespace b { [numthreads(1, 1, 1)] void twin() {} }
"""
PARTICLE = [("position", "f4", 3), ("mass", "f8"), ("tags", "i4", 2)]
LIGHTS = [{"color": (1, 0, 0), "range": 2}, {"color": np.array([0, 1.0, 0]), "range": 3.0}]


class LaunchTest(ArgotTest):
    target = None

    @classmethod
    def setUpClass(cls):
        cls.k = argot.compile(SOURCE, target=cls.target)

    def test_a_repeated_call_takes_its_own_numbers_and_arrays(self):
        for a in (2, 0.5, np.float32(3), 2):
            x, y = floats(100), floats(100)
            expected = y + a * x
            self.k.saxpy.launch(100, a=a, x=x, y=y)
            self.assertClose(y, expected)

    def test_the_surplus_is_masked_off_along_each_axis(self):
        for size in ((9, 5, 3), [16, 8, 4], (3, 2), 5, np.int64(1), (0, 4)):
            seen, expected = np.zeros((2, 4, 8, 16), np.int32)
            x, y, z = (*np.atleast_1d(size), 1, 1)[:3]
            expected[:z, :y, :x] = 1
            self.k.mark.launch(size, seen=seen)
            self.assertSame(seen, expected)
        self.k.mark.launch_groups((1, 2), seen=seen)
        self.assertEqual(seen.sum(), 128)

    def test_a_barrier_needs_whole_groups(self):
        data = np.arange(8, dtype=np.float32)
        self.k.reverse.launch_groups(1, data=data)
        self.assertEqual(data.tolist(), [3, 2, 1, 0, 4, 5, 6, 7])
        self.k.reverse.launch(8, data=data)
        self.assertEqual(data.tolist(), [0, 1, 2, 3, 7, 6, 5, 4])
        self.refuses("has a barrier, so it needs whole groups", self.k.reverse.launch, 7, data=data)

    def test_arrays_that_are_not_contiguous_or_aligned_or_are_empty(self):
        x, y = floats(6, 4), floats(4, 12)
        expected = y.copy()
        expected[:, ::-2] += 2 * x.T
        self.k.saxpy.launch(24, a=2, x=x.T, y=y[:, ::-2])
        self.assertClose(y, expected)
        odd = np.zeros(17, np.uint8)[1:].view(np.float32)
        self.k.saxpy.launch(4, a=3, x=np.broadcast_to(np.float32(1), 4), y=odd)
        self.assertEqual(odd.tolist(), [3] * 4)
        self.k.saxpy.launch(0, a=1, x=x[:0], y=y[:0])
        self.k.saxpy.launch(4, a=1, x=x[:0], y=odd)
        self.assertEqual(odd.tolist(), [3] * 4)

    def test_a_buffer_of_structs_in_any_layout(self):
        for dtype in (np.dtype(PARTICLE, align=True), np.dtype(PARTICLE), PARTICLE[::-1]):
            particles = np.zeros(10, dtype)
            particles["mass"], particles["tags"] = np.arange(10), (2, 5)
            self.k.drift.launch(5, particles=particles[::2], by=(1, 2, 3))
            self.k.drift.launch(10, particles=particles, by=(1, 0, 0))
            self.assertEqual(particles["position"][3:5].tolist(), [[3, 0, 0], [8, 8, 12]])
            self.assertEqual(particles["tags"][:2].tolist(), [[2, 9], [2, 7]])
        fields = {name: particles[name].copy() for name in particles.dtype.names}
        self.k.drift.launch(10, particles=fields, by=(0, 0, 1))
        self.assertEqual(fields["position"][3].tolist(), [3, 0, 3])
        self.k.drift.launch(0, particles=particles[:0], by=(0, 0, 1))

    def test_a_struct_from_dicts_or_a_structured_array(self):
        structured = np.array(
            [((1, 0, 0), 2), ((0, 1, 0), 3)], [("color", "f8", 3), ("range", "i2")]
        )
        for lights in (LIGHTS, structured, [structured[0], LIGHTS[1]]):
            color = np.zeros(3, np.float32)
            scene = {"lights": lights, "weights": np.float32([10, 100]), "is_on": True}
            self.k.shade.launch(1, scene=scene, color=color)
            self.assertEqual(color.tolist(), [20, 300, 0])

    def test_a_base_struct_and_namespaces(self):
        k = argot.compile(NESTED, target=self.target)
        items = np.array([(1, 2)], [("x", "f4"), ("y", "f4")])
        k["a.add"].launch(1, items=items, step={"x": 10, "y": 20}, extra=100)
        self.assertEqual(items.tolist(), [(111, 22)])
        self.assertRaisesRegex(argot.Error, "need different names", k["b.twin"].launch, 1)

    def test_each_kind_of_number_and_a_cbuffer(self):
        for settings in ({"gain": 1.5, "bias": -4}, {"Settings": {"gain": 1.5, "bias": -4}}):
            got = np.zeros(5)
            m = np.arange(6).reshape(2, 3)
            self.k.numbers.launch(1, got=got, h=0.1, small=-128, big=2**64 - 1, m=m, **settings)
            self.assertEqual(got.tolist(), [np.float16(0.1), -128, 2**32 - 1, 3, -2.5])

    def test_generic_parameters_are_inferred_or_given(self):
        for dtype, width in ((np.float32, 3), (np.int64, 2)):
            data = np.ones((5, width), dtype)
            self.k.scale.launch(5, data=data, by=3)
            self.assertSame(data, np.full((5, width), 3, dtype))
        size = np.zeros(1, np.int32)
        for given, expected in ((np.float64, 8), ("Light", 16), ("half3", 6)):
            self.k.size_of.specialize(T=given).launch(1, size=size)
            self.assertEqual(size[0], expected)

    def test_pointers_raw_buffers_and_stated_layouts(self):
        given, result = np.frombuffer(np.float32([1, 2, 3]).tobytes(), np.float32), floats(3)
        self.k.pointers.launch(3, **{"from": given, "to": result})
        self.assertEqual(result.tolist(), [2, 3, 4])
        v = np.arange(6, dtype=np.float32).reshape(2, 3)
        self.k.padded.launch(2, v=v, raw=np.uint32([10, 20]).tobytes())
        self.assertEqual(v.tolist(), [[12, 11, 10], [25, 24, 23]])

    def test_textures_and_samplers(self):
        picture, halved = floats(4, 4), np.zeros((2, 2, 2), np.float32)
        sampler = {"filter": "linear"}
        self.k.resample.launch((2, 2), picture=picture, sampler=sampler, halved=halved)
        self.assertClose(halved[..., 0], picture.reshape(2, 2, 2, 2).mean((1, 3)), 1e-2)
        self.assertEqual(halved[..., 1].tolist(), [[0, 1], [0, 1]])

    def test_printf_goes_to_stdout_and_assert_raises(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            self.k.talk.launch(3, most=2)
        self.assertEqual(printed.getvalue(), "0;1;2;")
        with self.assertRaisesRegex(argot.Error, "assert"), contextlib.redirect_stdout(printed):
            self.k.talk.launch(3, most=1)

    def test_a_recording_replays_on_arrays_that_stay_on_the_device(self):
        target = self.target or "cpu"
        a, b = (argot.to_device(np.float32([value] * 3), target) for value in (1, 0))
        recording = Recording(open_device(Place(target)))
        recording.launch(self.k.saxpy, 2, a=1, x=a, y=b)
        recording.launch_groups(self.k.saxpy, 1, a=1, x=b, y=a)
        recording.replay(3)
        self.assertEqual((a.numpy().tolist(), b.numpy().tolist()), ([13, 13, 1], [8, 8, 0]))


class VulkanLaunchTest(LaunchTest):
    target = "spirv"


class RefusalTest(ArgotTest):
    k = argot.compile(SOURCE)

    def test_names_the_parameter_what_it_needs_and_what_it_got(self):
        x, frozen = floats(4), floats(4)
        frozen.flags.writeable = False
        for message, changes in (
            ("'x' needs an array of float32, and got an array of float64 with", {"x": np.ones(4)}),
            ("'x' needs an array of float32, and got an array of >f4", {"x": x.astype(">f4")}),
            ("and got an array of datetime64[s]", {"x": np.zeros(2, "M8[s]")}),
            ("and got an array of object", {"x": np.array([None])}),
            ("'x' needs an array of float32, and got a list of 2", {"x": [1.0, 2.0]}),
            ("'x' needs an array of float32, and got None", {"x": None}),
            ("'x' needs an array of float32, and got a MaskedArray", {"x": np.ma.array(x)}),
            ("'y' is written, and got a read-only array", {"y": frozen}),
            ("'a' needs a number, and got a str", {"a": "2"}),
            ("'a' needs a number from the host, and got an array of float32", {"a": x}),
            ("'saxpy' has no parameter 'z'; it has: Settings, gain, bias, a, x, y", {"z": 1}),
            ("'y' needs an array on spirv, like the", {"x": argot.to_device(x, "spirv")}),
        ):
            with self.subTest(message):
                self.k.saxpy.launch(4, a=1, x=x, y=x)
                self.refuses(message, self.k.saxpy.launch, 4, **{"a": 1, "x": x, "y": x} | changes)
        self.refuses("'saxpy' needs a value for: a", self.k.saxpy.launch, 4, x=x, y=x)

    def test_sizes(self):
        for size in (-1, 2**32, 1.5, (), (1, 1, 1, 1), None, "ab"):
            self.refuses("a launch's size needs one to three integers", self.k.mark.launch, size)

    def test_numbers_out_of_range(self):
        good = {"got": np.zeros(5), "h": 1, "small": 1, "big": 1, "gain": 1, "bias": 1}
        good["m"] = [[1] * 3] * 2
        for message, changes in (
            ("'small' needs a number that fits int8, and got 128", {"small": 128}),
            ("'big' needs a number that fits uint64, and got -1", {"big": -1}),
            ("'bias' needs an integer, and got a float", {"bias": 1.0}),
            ("'m[1]' needs numbers in the shape (3,), and got a list of 1", {"m": [[1] * 3, [1]]}),
        ):
            self.refuses(message, self.k.numbers.launch, 1, **good | changes)

    def test_structs(self):
        color, scene = np.zeros(3, np.float32), {"lights": LIGHTS, "weights": floats(2), "is_on": 1}
        for message, changes in (
            (
                "'scene.lights[1]' needs a value for: range",
                {"lights": [LIGHTS[0], {"color": color}]},
            ),
            ("'scene.lights' needs a list of 2, and got a list of 1", {"lights": LIGHTS[:1]}),
            ("no field 'is_off' in 'scene.is_off'", {"is_off": True}),
        ):
            self.refuses(message, self.k.shade.launch, 1, scene=scene | changes, color=color)
        need = "'color' needs an array of float32 with shape (..., 3), and got an array of float32"
        self.refuses(need, self.k.shade.launch, 1, scene=scene, color=floats(4))
        for message, particles in (
            ("'particles.mass' needs an array of float64, and got no such", PARTICLE[::2]),
            ("and got an array of float32", [*PARTICLE[::2], ("mass", "f4")]),
            ("a dict of arrays, with the fields position, mass, tags", "f4"),
        ):
            self.refuses(
                message, self.k.drift.launch, 1, particles=np.zeros(2, particles), by=color
            )

    def test_generics(self):
        self.refuses("give it with .specialize(T=...)", self.k.size_of.launch, 1)
        self.refuses("has no generic parameter 'U'; it has: T", self.k.size_of.specialize, U=int)
        self.refuses("'N' needs an integer, and got 1.5", self.k.scale.specialize, N=1.5)
        self.refuses("'data' needs an array of int8 or", self.k.scale.launch, 1, data=floats(2) > 0)
        self.refuses("is an entry point; use its launch", self.k.saxpy, 1)


if __name__ == "__main__":
    unittest.main()
