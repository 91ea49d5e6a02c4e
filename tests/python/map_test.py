import collections
import unittest

import numpy as np
from testing import RANDOM, ArgotTest, floats

import argot

SOURCE = """
float blend(float a, float b) { return 10 * a + b; }
float3 heat(float x) { return saturate(1.5 - abs(4 * x - float3(3, 2, 1))); }
float3 apply(float3x3 m, float3 v) { return mul(m, v); }
bool2 compare(int a, bool flip) { return bool2(a > 0, a < 0) != flip; }
int divide(int a, int b, out int rest) { rest = a % b; return a / b; }
void bump(inout float x, float by = 1) { x += by; }
Tuple<float, uint> split(float x) { return makeTuple(frac(x), uint(x)); }

enum Side { Left, Right }
Side other(Side side) { return side == Side.Left ? Side.Right : Side.Left; }

struct Ray { float3 origin; float3 direction; }
struct Hit { float3 at; bool is_ahead; }
Hit advance(Ray ray, float t) { return { ray.origin + t * ray.direction, t > 0 }; }

T square<T : IFloat>(T x) { return x * x; }
float total<let N : int>(float values[N]) {
    float sum = 0;
    for (int i = 0; i < N; ++i) sum += values[i];
    return sum;
}

int kind(int x) { return 1; }
int kind(float x) { return 2; }
int kind(double x, double y) { return 3; }

uniform float offset;
float look_up(StructuredBuffer<float> table, uint i) { return table[i] + offset; }
void count(RWStructuredBuffer<Atomic<int>> bins, uint bin) { bins[bin].add(1); }
StructuredBuffer<float> unmappable(StructuredBuffer<float> table) { return table; }

namespace maths { float twice(float x) { return 2 * x; } }
"""


def random_view(shape):
    """An array that broadcasts to `shape`, with its axes in any order and any steps along them."""
    shape = [n if RANDOM.random() < 0.7 else 1 for n in shape[RANDOM.integers(0, 2) :]]
    order = RANDOM.permutation(len(shape)) if RANDOM.random() < 0.3 else np.arange(len(shape))
    steps = RANDOM.choice([1, 1, 1, -1, 2], len(shape))
    whole = floats(*(shape[axis] * abs(steps[axis]) for axis in order)).transpose(np.argsort(order))
    return whole[(*(slice(None, None, step) for step in steps), ...)]


class MapTest(ArgotTest):
    target = None

    @classmethod
    def setUpClass(cls):
        cls.k = argot.compile(SOURCE, target=cls.target)

    def test_broadcasts_as_numpy_does(self):
        for shape in ((300,), (5, 3), (3, 70), (2, 3, 130), (4, 1, 5), (0, 3)):
            for _ in range(4):
                a, b = random_view(shape), random_view(shape)
                with self.subTest(shapes=(a.shape, b.shape), strides=(a.strides, b.strides)):
                    self.assertClose(self.k.blend(a, b), 10 * a + b)

    def test_numbers_lists_and_names(self):
        x = floats(7)
        self.assertClose(self.k.blend(b=x, a=2), 20 + x)
        self.assertClose(self.k.blend([[1], [2.5]], b=x), np.float32([[10], [25]]) + x)
        self.assertSame(self.k.blend(1, 2.0), np.float32(12))
        self.assertIsInstance(self.k.blend(1, np.array(2, np.float32)), np.float32)
        self.assertClose(self.k["maths.twice"](x), 2 * x)

    def test_vectors_and_matrices_take_the_last_axes(self):
        x = floats(4, 5) - 1
        self.assertClose(self.k.heat(x), np.clip(1.5 - abs(4 * x[..., None] - [3, 2, 1]), 0, 1))
        m, v = floats(2, 1, 3, 3), floats(6, 4)
        for m_view, v_view in ((m, v[:, :3].copy()), (m.swapaxes(2, 3), v[::-1, :0:-1])):
            self.assertClose(self.k.apply(m_view, v_view), (m_view @ v_view[..., None])[..., 0])
        self.assertClose(self.k.apply(m[0, 0], (1, 0, 0)), m[0, 0, :, 0])

    def test_bools_and_enums(self):
        result = self.k.compare(np.int32([1, -1, 0]), np.array([False, False, True]))
        self.assertSame(result, np.array([[True, False], [False, True], [True, True]]))
        self.assertSame(self.k.compare(1, True), np.array([False, True]))
        self.assertSame(self.k.other(np.int32([0, 1])), np.int32([1, 0]))

    def test_several_results(self):
        a = np.arange(9, dtype=np.int32)
        self.assertSame(self.k.divide(a, 4), np.divmod(a, 4))
        x = floats(5)
        self.assertClose(self.k.bump(x), x + 1)
        self.assertClose(self.k.bump(x, 3), x + 3)
        self.assertClose(self.k.split(x), np.modf(x))

    def test_structs_from_dicts_and_structured_arrays(self):
        rays = np.zeros(6, [("flag", "u1"), ("direction", "f4", 3), ("origin", "f4", 3)])
        rays["direction"], t = floats(6, 3), floats(6) - 1
        for ray in (rays, {"origin": (0, 0, 0), "direction": rays["direction"]}):
            hit = self.k.advance(ray, t)
            self.assertClose(hit["at"], t[:, None] * rays["direction"])
            self.assertSame(hit["is_ahead"], t > 0)
        hits = np.zeros(6, np.dtype([("at", "f4", 3), ("is_ahead", "?")], align=True))
        self.assertIs(self.k.advance(rays, t, out=hits), hits)
        self.assertClose(hits["at"], hit["at"])
        self.assertSame(hits["is_ahead"], t > 0)

    def test_out_may_be_strided_and_may_overlap_an_input(self):
        x = floats(400)
        for read, written in (np.s_[:, :], np.s_[:200, 200:], np.s_[:-1, 1:], np.s_[:, ::-1]):
            for _ in range(2):
                expected = x.copy()
                expected[written] = 10 * x[read] + 1
                self.k.blend(x[read], 1, out=x[written])
                self.assertClose(x, expected)
                x = floats(400)
        # The same shapes and alignments, first apart and then overlapping.
        for start in (200, 4):
            expected = 10 * x[:100] + 1
            self.assertClose(self.k.blend(x[:100], 1, out=x[start : start + 100]), expected)
        self.assertClose(self.k.blend(1, 2, out=x[::2]), np.full(200, 12))

    def test_out_may_be_what_every_element_reads(self):
        table = np.arange(600, dtype=np.float32)
        self.k.look_up(table, np.arange(600, dtype=np.uint32)[::-1], offset=0, out=table)
        self.assertEqual(table.tolist(), list(range(599, -1, -1)))

    def test_generics_and_overloads(self):
        for dtype in (np.float16, np.float32, np.float64):
            x = np.array([0.5, 3], dtype)
            self.assertSame(self.k.square(x), x * x)
        self.assertSame(self.k.square(3), np.float32(9))
        self.assertClose(self.k.square.specialize(T="float2")(x.astype("f4")), x * x)
        values = floats(3, 20)
        self.assertClose(self.k.total(values), values.sum(1))
        self.assertClose(self.k.total([[1, 2, 3]]), [6])
        calls = ((1,), (1.0,), (floats(),), (np.zeros((), "i4"),), (1, 2))
        self.assertEqual([self.k.kind(*arguments) for arguments in calls], [1, 2, 2, 1, 3])

    def test_buffers_and_globals_are_the_same_for_every_element(self):
        table, i = floats(4), np.uint32([[3, 0], [9, 1]])
        self.assertClose(self.k.look_up(table, i, offset=1), np.append(table, [0] * 6)[i] + 1)
        bins = np.zeros(3, np.int32)
        self.assertIsNone(self.k.count(bins, np.uint32([2, 0, 2])))
        self.assertEqual(bins.tolist(), [1, 0, 2])

    def test_more_groups_than_vulkan_allows_along_one_axis(self):
        column, row = floats(66000, 1), floats(64)
        self.assertLess(abs(self.k.blend(column, row) - (10 * column + row)).max(), 1e-5)


class VulkanMapTest(MapTest):
    target = "spirv"

    def test_device_arrays_pick_the_target_and_stay_there(self):
        k, x = argot.compile(SOURCE), floats(3, 5)
        on_device = argot.to_device(x, "spirv")
        y = k.blend(k.square(on_device), argot.to_device(x[0], "spirv"))
        self.assertEqual((y.device, y.shape, y.dtype), ("spirv", (3, 5), np.float32))
        self.assertClose(y, 10 * x * x + x[0])
        self.assertIs(k.blend(y, np.float32(1), out=y), y)
        self.assertClose(y.numpy(), 100 * x * x + 10 * x[0] + 1)
        self.assertEqual(k.square(argot.to_device(x[:0], "spirv")).numpy().shape, (0, 5))
        self.refuses(
            "'b' needs an array on spirv, like the others, and got one on cpu", k.blend, y, x
        )
        on_cpu = argot.compile(SOURCE, target="cpu")
        self.refuses("'x' needs an array on cpu, the module's target", on_cpu.square, y)


class OrderTest(ArgotTest):
    def test_a_result_lies_in_memory_as_its_arguments_do(self):
        k, x = argot.compile(SOURCE), floats(2, 1, 5, 3).transpose(3, 1, 0, 2)
        for other in (x, x[:, :, :1], x.copy(order="C")):
            result, expected = k.blend(x, other), 10 * x + other
            self.assertClose(result, expected)
            self.assertEqual(result.squeeze().strides, expected.squeeze().strides)
        self.assertClose(k.heat(x), k.heat(x.copy(order="C")))


class RefusalTest(ArgotTest):
    k = argot.compile(SOURCE)

    def test_names_the_parameter_what_it_needs_and_what_it_got(self):
        k, x = self.k, floats(4)
        for message, function, *arguments in (
            ("'b' needs an array of float32, and got an array of int64", k.blend, x, np.arange(4)),
            ("'b' needs a shape that broadcasts with (4,), and got an", k.blend, x, floats(3)),
            ("'b' needs a number or an array of float32, and got a str", k.blend, x, "1"),
            ("'b' needs an array of float32, and got a list of 2", k.blend, x, [[1], 2]),
            ("'blend' needs a value for: b", k.blend, x),
            ("'blend' takes 2 arguments (a, b), and got 3", k.blend, x, x, x),
            ("'v' needs an array of float32 with shape (..., 3)", k.apply, floats(3, 3), x),
            ("'b' needs an integer, and got a float", k.divide, 1, 0.5),
            ("'b' needs a number that fits int32, and got 2147483648", k.divide, 1, 2**31),
            ("'a' needs an array of int32", k.divide, [2**31], 1),
            ("'x' needs an array of float16 or float32 or float64", k.square, np.arange(3)),
            (
                "'ray' needs the fields origin, direction, and got origin",
                k.advance,
                {"origin": 0},
                1,
            ),
            ("no overload of 'kind' fits:\n  int kind(int x): 'x' needs", k.kind, np.zeros(1)),
            ("needs a value for: offset", k.look_up, x, 0),
            ("no array can hold a StructuredBuffer<float>", k.unmappable, x),
            ("has no [numthreads], so it can't be launched", k.blend.launch, 1),
            ("fewer than 2**31 elements", k.blend, np.broadcast_to(x, (2**29, 4)), 1),
        ):
            with self.subTest(message):
                self.refuses(message, function, *arguments)
        for message, named in (
            ("'blend' has no parameter 'c'; it has: a, b, offset", {"c": 1}),
            ("'blend' got two values for 'a'", {"a": 1}),
            ("'out' needs the shape (4,), and got an array of float32 with", {"out": floats(1)}),
            ("'out' needs an array of float32, and got an array of float64", {"out": np.ones(4)}),
            ("'out' is written, and got a read-only array", {"out": np.broadcast_to(x, 4)}),
        ):
            with self.subTest(message):
                self.refuses(message, k.blend, x, x, **named)


class ArgumentTest(ArgotTest):
    k = argot.compile("""
        T same<T>(T x) { return x; }
        uint unsigned_of(uint x) { return x; }
        half width(half x) { return x; }
        float width(float x) { return x; }
        double width(double x) { return x; }
        struct One { float a; }
        struct Two { float a; float b; }
        float difference(One p) { return p.a; }
        float difference(Two p) { return p.a - p.b; }
        float gather(int i, StructuredBuffer<float> table) { return table[i]; }
        [numthreads(1, 1, 1)] void step(
            uint i : SV_DispatchThreadID, RWStructuredBuffer<float> to, RWStructuredBuffer<float> of
        ) { to[i] = of[i] + 1; }
    """)

    def test_a_numpy_scalar_keeps_its_dtype(self):
        for number in (np.float64(0.1), np.uint8(3), np.float16(2)):
            self.assertSame(self.k.same(number), number)
        self.assertSame(self.k.same(0.1), np.float32(0.1))
        self.assertSame(self.k.width(1e5), np.float32(1e5))
        self.assertSame(self.k.width(np.float64(0.1)), np.float64(0.1))

    def test_what_no_type_holds_is_refused(self):
        for value in (None, 1j):
            self.refuses("'x' needs", self.k.same, value)
        self.refuses("uint32", self.k.unsigned_of, [np.int64(-1), np.int64(2**32 + 5)])

    def test_fields_go_by_name(self):
        records = np.array([(10, 1)], [("a", "f4"), ("b", "f4")])
        self.assertClose(self.k.difference(records), [9])
        fields = collections.OrderedDict(a=np.float32([10]), b=np.float32([1]))
        fields.move_to_end("a")
        self.assertClose(self.k.difference(fields), [9])

    def test_two_views_of_the_same_elements_are_one_buffer(self):
        data = np.zeros((4, 2), np.float32)
        self.k.step.launch(4, to=data[:, 0], of=data[:, 0])
        self.assertClose(data, [[1, 0]] * 4)

    def test_a_device_array_may_be_both_table_and_result(self):
        data = floats(1000)
        for target in ("cpu", "spirv"):
            indices = argot.to_device(np.arange(1000, dtype=np.int32)[::-1], target)
            table, other = argot.to_device(data, target), argot.to_device(data, target)
            for out in (other, table):
                self.k.gather(indices, table, out=out)
                self.assertSame(out.numpy(), data[::-1])


if __name__ == "__main__":
    unittest.main()
