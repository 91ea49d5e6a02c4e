import math
import unittest

import numpy as np
from testing import LANES, RANDOM, TARGET, GraphTest, floats, messages

import argot
from argot.graph import aggregate, attention, causal, dense, dot, linear_attention, prepare, softmax

k = messages()


def normal(*shape, dtype=np.float32):
    return RANDOM.standard_normal(shape).astype(dtype)


def placed(*arrays):
    return arrays if TARGET == "cpu" else [argot.to_device(array, TARGET) for array in arrays]


def reference(q, keys, v, score=lambda s, i, j, head: s):
    q, keys, v = (np.repeat(a.astype(float), q.shape[-3] // a.shape[-3], -3) for a in (q, keys, v))
    head, i, j = np.ogrid[: q.shape[-3], : q.shape[-2], : v.shape[-2]]
    scores = score(q @ keys.swapaxes(-1, -2) / math.sqrt(q.shape[-1]), i, j, head)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ v


def earlier(s, i, j, head):
    return np.where(j <= i, s, -np.inf)


class Relations(GraphTest):
    def test_aggregate_takes_them(self):
        x = floats(70, 3)
        for lanes in LANES:
            self.assertClose(aggregate(causal(70), k.copy, src={"x": x}, lanes=lanes), x.cumsum(0))
        self.assertClose(aggregate(dense(2, 70), k.copy, src={"x": x}), np.tile(x.sum(0), (2, 1)))
        self.assertEqual(causal(2).edge_index().tolist(), [[0, 0, 1], [0, 1, 1]])
        self.assertEqual(dense(1, 3).edge_index().tolist(), [[0, 1, 2], [0, 0, 0]])


def rows_first(array):
    return np.ascontiguousarray(np.moveaxis(array, -2, 0))


class Products(GraphTest):
    def attend(self, graph, q, keys, v, threshold=math.inf, **options):
        return prepare(
            graph,
            k.whole,
            reduce=softmax(k.scaled, threshold=threshold),
            src={"k": rows_first(keys), "x": rows_first(v)},
            dst={"q": rows_first(q)},
            edge={"s": dot(dst="q", src="k")},
            params={"scale": q.shape[-1] ** -0.5},
            **options,
        )

    def test_tiles_and_stored_edges_agree_with_batches_and_grouped_heads(self):
        q, keys, v = normal(2, 4, 70, 9), normal(2, 2, 70, 9), normal(2, 2, 70, 6)
        expected = rows_first(reference(q, keys, v, earlier))
        for graph, is_tiled in ((causal(70), True), (causal(70).materialize(), False)):
            plan = self.attend(graph, q, keys, v)
            self.assertEqual("in tiles" in plan.explain(), is_tiled)
            self.assertClose(plan(), expected)

    def test_halves_with_one_key_head_and_values_for_each(self):
        q, keys, v = (normal(*shape, 8, dtype=np.float16) for shape in ((3, 5), (1, 60), (3, 60)))
        expected = rows_first(reference(q, keys, v))
        for lanes in (None, "edges"):
            result = self.attend(dense(5, 60), q, keys, v, lanes=lanes)()
            self.assertEqual(result.dtype, np.float16)
            self.assertClose(result, expected, 2e-3)

    def test_a_message_and_a_score_that_read_other_arrays(self):
        q, keys, x, a, b = normal(20, 4), normal(50, 4), normal(50, 2), normal(50), normal(20)
        plan = prepare(
            dense(20, 50),
            k.shifted,
            reduce=softmax(k.biased),
            src={"k": keys, "x": x, "ofKey": a},
            dst={"q": q, "ofQuery": b},
            edge={"s": dot(dst="q", src="k")},
            params={"by": 3},
        )
        self.assertIn("in tiles", plan.explain())
        expected = reference(
            q[None], keys[None], x[None] + 3, lambda s, i, j, _: 2 * s + a[j] * b[i]
        )
        self.assertClose(plan(), expected[0])

    def test_a_scalar_message_with_an_infinite_score_and_new_keys(self):
        q, x = floats(5, 300), floats(5)
        bias = np.float32([0, 0, np.inf, 0, 0])
        for lanes in (None, "rows"):
            plan = prepare(
                dense(5, 5),
                k.copy,
                reduce=softmax(k.biased),
                src={"q": q, "x": x, "ofKey": bias},
                dst={"q": q, "ofQuery": x},
                edge={"s": dot(dst="q", src="q")},
                lanes=lanes,
            )
            self.assertClose(plan(src={"q": -q}), np.full(5, x[2]))

    def test_a_threshold_skips_tiles(self):
        q, keys, v = floats(1, 64, 8), normal(1, 400, 8) * 0.1 - 3, normal(1, 400, 8)
        keys[:, :10] += 6
        expected = rows_first(reference(q, keys, v))
        v[:, 100:] = np.nan
        self.assertClose(self.attend(dense(64, 400), q, keys, v, 9)(), expected, 1e-3)

    def test_refusals(self):
        q = normal(5, 8)

        def refuses(message, function=k.copy, **src):
            edge = {"x": dot(dst="q", src="k")}
            self.refuses(message, aggregate, causal(5), function, edge=edge, dst={"q": q}, src=src)

        refuses("'edge.x' needs 'src.k', which is not given")
        refuses("'src.k' needs an array of float32 with shape (5, ..., 8)", k=q[:, 1:])
        refuses("'src.k' needs an array of floating point with a vector for each", k=q[:, 0])
        refuses("is given as 'src.x' and 'edge.x'", k=q, x=q)
        refuses("no function has a parameter for", k.one, k=q)
        refuses("'src.k' stands for an edge array", k=dot(dst="q", src="k"))
        self.refuses("'dot' needs the name of an array in 'dst'", dot, dst=q, src="k")


class Attention(GraphTest):
    def test_a_causal_query_neither_scores_nor_reads_later_keys(self):
        q, keys, v = (normal(1, 70, 8) for _ in range(3))
        expected = reference(q, keys, v, earlier)
        v[:, 60] = np.nan
        result = attention(causal(70), q, keys, v, score=k.relative)
        self.assertClose(result[:, :60], expected[:, :60])
        self.assertTrue(np.isnan(result[:, 60:]).all())

    def test_batches_grouped_heads_and_sizes_that_fill_no_tile(self):
        q, keys, v = normal(2, 4, 70, 9), normal(2, 2, 101, 9), normal(2, 2, 101, 6)
        self.assertClose(
            np.asarray(attention(dense(70, 101), *placed(q, keys, v))), reference(q, keys, v)
        )
        keys, v = keys[..., :70, :], v[..., :70, :]
        self.assertClose(
            np.asarray(attention(causal(70), *placed(q, keys, v))), reference(q, keys, v, earlier)
        )
        nothing = attention(dense(70, 0), *placed(q, keys[..., :0, :], v[..., :0, :]))
        self.assertClose(np.asarray(nothing), np.zeros((2, 4, 70, 6)))

    def test_half_storage(self):
        q, keys, v = (normal(1, 50, 8, dtype=np.float16) for _ in range(3))
        result = np.asarray(attention(causal(50), *placed(q, keys, v)))
        self.assertEqual(result.dtype, np.float16)
        self.assertClose(result, reference(q, keys, v, earlier), 2e-3)

    def test_a_score_with_a_window_a_cap_and_a_bias(self):
        def banded(s, i, j, head):
            return np.where(
                abs(i - j) > 20, -np.inf, 5 * np.tanh(s / 5) - 0.01 * (head + 1) * abs(i - j)
            )

        q, keys, v = (normal(2, 200, 8) * 3 for _ in range(3))
        result = attention(
            dense(200, 200), q, keys, v, score=k.banded, params={"window": 20, "slope": 0.01}
        )
        self.assertClose(result, reference(q, keys, v, banded), 1e-4)

    def test_pruning_keeps_to_its_bound(self):
        count, threshold = 400, 9
        q, keys, v = floats(1, 64, 8), normal(1, count, 8) * 0.1 - 3, normal(1, count, 8)
        keys[:, :10] += 6
        exact = reference(q, keys, v)
        pruned = attention(dense(64, count), q, keys, v, score=k.product, threshold=threshold)
        self.assertLessEqual(
            abs(pruned - exact).max(), 2 * count * math.exp(-threshold) * abs(v).max()
        )
        v[:, 100:] = np.nan  # What is skipped is not read.
        self.assertClose(
            attention(dense(64, count), q, keys, v, score=k.product, threshold=threshold), pruned
        )

    def test_linear(self):
        q, keys, v = normal(2, 3, 40, 5), normal(2, 3, 40, 5), normal(2, 3, 40, 18)
        expected = np.tril(q.astype(float) @ keys.swapaxes(-1, -2)) @ v
        self.assertClose(np.asarray(linear_attention(*placed(q, keys, v))), expected, 1e-4)

    def test_refusals(self):
        q, g = normal(4, 5, 8), causal(5)
        self.refuses(
            "'q' needs an array of float32 or float16 with shape (..., 6, width)",
            attention,
            causal(6),
            q,
            q,
            q,
        )
        self.refuses("or with a divisor of the heads", attention, g, q, q[:3], q[:3])
        self.refuses("'scale' needs a number", attention, g, q, q, q, scale=q)
        self.refuses("'score' needs a function", attention, g, q, q, q, score=[k.product])
        self.refuses("'v' needs", attention, g, q, q, q[:2])
        self.refuses("from 'dense' or 'causal'", attention, g.materialize(), q, q, q)
        self.refuses(
            "no function has a parameter for 'params.cap'", attention, g, q, q, q, params={"cap": 1}
        )


if __name__ == "__main__":
    unittest.main()
