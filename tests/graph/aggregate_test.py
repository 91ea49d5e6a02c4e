import unittest

import numpy as np
from testing import LANES, RANDOM, TARGET, GraphTest, awkward, by_row, floats, messages, variance

import argot
from argot.graph import aggregate, csr, iterate, prepare, softmax

k = messages()


class Reducers(GraphTest):
    def test_each_in_each_schedule_as_siblings(self):
        g, starts, stops = awkward()
        x, w = floats(37, 11), floats(g.edges) - 0.1
        a, b = floats(37) * 3 + 500, floats(45) + 500
        values = w[:, None] * x[starts]
        scores = (a[starts] + b[stops]).astype(np.float64)
        weights = np.exp(scores - by_row(g, stops, scores, np.max)[stops])
        weights /= by_row(g, stops, weights, np.sum)[stops]
        expected = {
            "sum": by_row(g, stops, values, np.sum),
            "mean": by_row(g, stops, values, np.mean),
            "min": by_row(g, stops, values, np.min, np.inf),
            "max": by_row(g, stops, values, np.max, -np.inf),
            "product": by_row(g, stops, values, np.prod, 1),
            softmax(k.score): by_row(g, stops, weights[:, None] * values, np.sum),
            variance(k): by_row(g, stops, values, np.var),
        }
        arrays = {"src": {"x": x, "a": a}, "dst": {"b": b}, "edge": {"w": w}}
        for lanes in LANES:
            results = aggregate(g, [k.weighted] * 7, reduce=list(expected), lanes=lanes, **arrays)
            for (reduce, wanted), result in zip(expected.items(), results, strict=True):
                with self.subTest(lanes=lanes, reduce=reduce):
                    self.assertClose(result, wanted)

    def test_integers_and_vectors(self):
        g, starts, stops = awkward()
        x, w = floats(37), floats(g.edges)
        degrees, pairs = aggregate(g, [k.one, k.pair], src={"x": x}, edge={"w": w})
        np.testing.assert_array_equal(
            degrees, np.bincount(stops, minlength=45).astype("i4"), strict=True
        )
        both = np.stack((x[starts] * w, x[starts] + w), axis=1)
        self.assertClose(pairs, by_row(g, stops, both, np.sum))


class Shapes(GraphTest):
    def test_a_hub_is_cut_and_merged(self):
        g, starts, stops = awkward(hub=1_000_000 if TARGET == "cpu" else 3000)
        x, w = floats(37, 3), floats(g.edges)
        values = w[:, None] * x[starts]
        for lanes in LANES:
            plan = prepare(
                g,
                [k.weighted] * 2,
                reduce=["mean", "max"],
                src={"x": x},
                edge={"w": w},
                lanes=lanes,
            )
            self.assertIn("cut into pieces", plan.explain())
            mean, most = plan()
            self.assertClose(mean, by_row(g, stops, values, np.mean))
            self.assertClose(most, by_row(g, stops, values, np.max, -np.inf))
            np.testing.assert_array_equal(plan()[0], mean)

    def test_features_beyond_one_wave_and_along_two_axes(self):
        g, starts, stops = awkward()
        x, w = floats(37, 10, 7), floats(g.edges, 1, 1)
        result = aggregate(g, k.weighted, src={"x": x}, edge={"w": w})
        self.assertClose(result, by_row(g, stops, w * x[starts], np.sum))

    def test_empty_graphs(self):
        none = np.zeros(0, np.float32)
        for g, rows in ((csr([0], []), 0), (csr([0, 0, 0], [], sources=0), 2)):
            self.assertClose(
                aggregate(g, k.weighted, src={"x": none}, edge={"w": none}), np.zeros(rows)
            )

    def test_strided_arrays_and_generic_messages(self):
        g, starts, stops = awkward()
        x = RANDOM.integers(-9, 9, (37, 4), np.int32)[:, ::2]
        self.assertClose(
            aggregate(g, k.same, src={"x": x}, reduce="max"),
            by_row(g, stops, x[starts], np.max, -(2**31)),
        )

    def test_many_groups(self):
        rows = 20_000
        g = csr(np.arange(rows + 1) * 2, sources := RANDOM.integers(0, rows, 2 * rows))
        x = floats(rows)
        self.assertClose(aggregate(g, k.copy, src={"x": x}), x[sources].reshape(-1, 2).sum(1))


class Functions(GraphTest):
    def test_node_function_and_shared_values(self):
        g, starts, stops = awkward(45, 45)
        u, w = floats(45), floats(g.edges)
        flow = by_row(g, stops, w * (u[starts] - u[stops]), np.sum)
        plan = prepare(
            g,
            k.diffuse,
            src={"uj": u},
            dst={"ui": u},
            edge={"w": w},
            params={"dt": 0.25},
            node=k.relax,
        )
        self.assertClose(plan(), u + 0.25 * flow)
        self.assertClose(plan(params={"dt": 0.5, "rate": np.array(3, "f4")}), u + 1.5 * flow)

    def test_uniforms_buffers_and_names_like_the_librarys(self):
        g, starts, stops = awkward()
        x, table = floats(37), floats(5)
        picks = RANDOM.integers(0, 5, 37, np.int32)
        total = by_row(g, stops, x[starts], np.sum)
        self.assertClose(aggregate(g, k.amplify, src={"x": x}, params={"gain": 3}), 3 * total)
        self.assertClose(aggregate(g, k.edge, src={"row": x}, node=k.store), 2 * total + 1)
        looked_up = aggregate(g, k.lookUp, src={"x": picks}, params={"table": table})
        self.assertClose(looked_up, by_row(g, stops, table[picks[starts]], np.sum))

    def test_arrays_on_the_device_stay_there(self):
        g, starts, stops = awkward()
        x = floats(37)
        result = aggregate(g, k.copy, src={"x": argot.to_device(x, TARGET)})
        self.assertEqual(result.device, TARGET)
        self.assertClose(result.numpy(), by_row(g, stops, x[starts], np.sum))


class Steps(GraphTest):
    def test_a_fixed_number(self):
        g, starts, stops = awkward(45, 45, hub=2000)
        u, w = floats(45), floats(g.edges) / 4000
        arrays = {"src": {"uj": u}, "dst": {"ui": u}, "edge": {"w": w}, "params": {"dt": 1}}
        expected, before = u.astype(np.float64), u.copy()
        for steps in range(1, 5):
            expected = expected + by_row(g, stops, w * (expected[starts] - expected[stops]), np.sum)
            result, taken = iterate(g, k.diffuse, u, steps=steps, node=k.relax, **arrays)
            self.assertClose(result, expected)
            self.assertEqual(taken, steps)
        np.testing.assert_array_equal(u, before)

    def test_until_nothing_changes(self):
        for length in (6, 7, 140):
            chain = csr([0, *range(length)], range(length - 1))
            distance = np.full(length, 1000, np.int32)
            distance[0] = 0
            options = {"src": {"distance": distance}, "reduce": "min"}
            options |= {"node": k.least, "dst": {"own": distance}}
            result, taken = iterate(chain, k.hop, distance, steps=10**6, tolerance=0, **options)
            self.assertEqual((result.tolist(), taken), (list(range(length)), length))
        self.assertEqual(iterate(chain, k.hop, distance, steps=4, tolerance=0, **options)[1], 4)


if __name__ == "__main__":
    unittest.main()
