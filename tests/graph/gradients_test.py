"""Each gradient is compared with PyTorch's own, through an array for the edges."""

import unittest

import torch
from testing import LANES, TARGET, GraphTest, awkward, floats, messages, variance

from argot.graph import aggregate, causal, csr, dense, dot, iterate, radius, softmax

k = messages()


def tensor(*shape):
    return torch.from_numpy(floats(*shape)).requires_grad_()


def by_row(graph, stops, values, reduce):
    parts = (values[torch.as_tensor(stops == row)] for row in range(graph.destinations))
    return torch.stack([reduce(p) if len(p) else p.sum(0) for p in parts])


class Checked(GraphTest):
    def check(self, ours, theirs, *inputs):
        """`theirs` is a function of the inputs, which it gets as float64."""
        wide = [value.detach().double().requires_grad_() for value in inputs]
        expected = theirs(*wide)
        seed = torch.from_numpy(floats(*expected.shape))
        found = torch.autograd.grad(ours, inputs, seed)
        for i, gradient in enumerate(torch.autograd.grad(expected, wide, seed.double())):
            with self.subTest(input=i):
                self.assertClose(found[i], gradient, 2e-4)


class Gradients(Checked):
    def test_sources_destinations_edges_and_shared(self):
        g, starts, stops = awkward(hub=2000)
        inputs = uj, ui, w, rate = tensor(37, 11), tensor(45), tensor(g.edges), tensor()

        def theirs(uj, ui, w, rate):
            values = rate * w[:, None] * (uj[starts] - ui[stops, None])
            return by_row(g, stops, values, lambda part: part.mean(0))

        arrays = {"src": {"uj": uj}, "dst": {"ui": ui}, "edge": {"w": w}, "params": {"rate": rate}}
        for lanes in LANES:
            with self.subTest(lanes=lanes):
                self.check(
                    aggregate(g, k.diffuse, reduce="mean", lanes=lanes, **arrays), theirs, *inputs
                )

    def test_a_dot_product_with_grouped_heads(self):
        inputs = q, keys, v = tensor(9, 4, 3), tensor(9, 2, 3), tensor(9, 2, 5)

        def theirs(*arrays):
            attend = torch.nn.functional.scaled_dot_product_attention
            by_head = (array.transpose(0, 1) for array in arrays)
            return attend(*by_head, is_causal=True, scale=2, enable_gqa=True).transpose(0, 1)

        arrays = {"src": {"k": keys, "x": v}, "dst": {"q": q}, "edge": {"s": dot(dst="q", src="k")}}
        ours = aggregate(
            causal(9), k.whole, reduce=softmax(k.scaled), params={"scale": 2}, **arrays
        )
        self.check(ours, theirs, *inputs)

    def test_a_dot_product_too_long_to_unroll(self):
        q, keys, edge = tensor(3, 200), tensor(4, 200), {"x": dot(dst="q", src="k")}
        ours = aggregate(dense(3, 4), k.copy, src={"k": keys}, dst={"q": q}, edge=edge)
        self.assertClose(ours.detach(), (q @ keys.T).sum(1).detach())
        self.check(ours, lambda q, keys: (q @ keys.T).sum(1), q, keys)

    def test_each_reducer_with_zeros_among_the_messages(self):
        g, starts, stops = awkward()
        x, w = tensor(37, 3), tensor(g.edges)
        with torch.no_grad():
            w[::23] = 0
            x += 0.1
        reducers = {
            "sum": lambda part: part.sum(0),
            "max": lambda part: part.max(0).values,
            "min": lambda part: part.min(0).values,
            "product": lambda part: part.prod(0),
            variance(k): lambda part: part.var(0, correction=0),
        }

        def theirs(x, w):
            values = w[:, None] * x[starts]
            return torch.stack([by_row(g, stops, values, reduce) for reduce in reducers.values()])

        ours = aggregate(g, [k.weighted] * 5, reduce=list(reducers), src={"x": x}, edge={"w": w})
        self.check(torch.stack(ours), theirs, x, w)

    def test_one_feature_with_and_without_copies_for_the_groups(self):
        for sources, hub in ((3, 20_000), (2000, 0)):
            g, starts, stops = awkward(sources, hub=hub)
            x, w = tensor(sources), tensor(g.edges)

            def theirs(x, w, g=g, starts=starts, stops=stops):
                return by_row(g, stops, w * x[starts], lambda part: part.sum(0))

            for lanes in LANES:
                self.check(
                    aggregate(g, k.weighted, src={"x": x}, edge={"w": w}, lanes=lanes), theirs, x, w
                )

    def test_attention_with_one_score_and_with_heads(self):
        g, starts, stops = awkward()
        for heads in ((), (4,)):
            x, a, b = (
                tensor(37, 4),
                tensor(37, *heads),
                (tensor(45, *heads) - 2).detach().requires_grad_(),
            )

            def theirs(x, a, b):
                scores = torch.nn.functional.leaky_relu(a[starts] + b[stops], 0.2)
                both = torch.stack(
                    torch.broadcast_tensors(scores.reshape(g.edges, -1), x[starts]), 1
                )
                weigh = lambda p: (p[:, 0].softmax(0) * p[:, 1]).sum(0).expand(2, 4)  # noqa: E731
                return by_row(g, stops, both, weigh)[:, 0]

            ours = aggregate(g, k.copy, reduce=softmax(k.score), src={"x": x, "a": a}, dst={"b": b})
            self.check(ours, theirs, x, a, b)

    def test_an_edge_mlp_and_its_positions_with_no_edges_stored(self):
        positions, x = tensor(60, 3), tensor(60)
        w1, w2 = (tensor(5, 4) - 0.9).detach().requires_grad_(), tensor(2, 5)
        g = radius(positions, 0.4, box=1)
        starts, stops = g.edge_index()

        def theirs(positions, x, w1, w2):
            d = positions[starts] - positions[stops]
            hidden = (torch.cat((d - d.round(), x[starts, None]), 1) @ w1.T).relu()
            return by_row(g, stops, hidden @ w2.T, lambda part: part.sum(0))

        ours = aggregate(
            g, k.mlp, src={"x": x}, edge={"d": g.displacements}, params={"w1": w1, "w2": w2}
        )
        self.check(ours, theirs, positions, x, w1, w2)

    def test_a_node_function_of_siblings(self):
        g, starts, stops = awkward()
        x, w = tensor(37), tensor(g.edges)

        def theirs(x, w):
            above, below = (
                by_row(g, stops, v, lambda part: part.sum(0)) for v in (w * x[starts], x[starts])
            )
            return above / (1 + below * below)

        ours = aggregate(g, [k.weighted, k.copy], src={"x": x}, edge={"w": w}, node=k.ratio)
        self.assertClose(ours.detach(), theirs(x, w).detach())
        self.check(ours, theirs, x, w)


@unittest.skipIf(TARGET != "cpu", "no target changes these")
class OnTheHost(Checked):
    g = csr([0, 2, 3], [0, 1, 1])

    def test_halves_add_up_as_floats(self):
        x = torch.ones(1, 16, dtype=torch.half, requires_grad=True)
        w = torch.ones((), dtype=torch.half, requires_grad=True)
        g = csr([0, 5000], [0] * 5000)
        total, mean = aggregate(
            g, [k.narrow] * 2, reduce=["sum", "mean"], src={"x": x}, params={"w": w}
        )
        total[0, 0].backward()
        self.assertEqual(
            [v.item() for v in (total[0, 0], mean[0, 0], x.grad[0, 0], w.grad)],
            [5000, 1, 5000, 5000],
        )

    def test_softmax_of_huge_scores(self):
        for features, mask in (((), -1e9), ((16,), -1e30)):
            x, g = tensor(3, *features), csr([0, 3], [0, 1, 2], sources=3)
            arrays = {"src": {"x": x, "s": torch.zeros(3)}, "params": {"mask": mask}}
            self.check(
                aggregate(g, k.copy, reduce=softmax(k.masked), **arrays),
                lambda x: x.mean(0, keepdim=True),
                x,
            )

    def test_a_large_shared_matrix(self):
        x, w = tensor(2, 40), tensor(40, 40)
        ours = aggregate(self.g, k.bilinear, src={"x": x}, params={"w": w}).sum(0, keepdim=True)
        self.check(ours, lambda x, w: (((x @ w) * x).sum(1) @ x.new_tensor([1, 2]))[None], x, w)

    def test_no_features_and_a_product_with_nan(self):
        x, w = tensor(2, 0), tensor(3)
        aggregate(self.g, k.weighted, src={"x": x}, edge={"w": w}).sum().backward()
        self.assertIsNone(w.grad)
        x = torch.tensor([0, torch.nan], requires_grad=True)
        self.assertTrue(aggregate(self.g, k.copy, src={"x": x}, reduce="product").isnan().all())

    def test_dense_relations(self):
        x = tensor(20)
        self.check(
            aggregate(causal(20), k.copy, src={"x": x}, reduce="max"),
            lambda x: x.cummax(0).values,
            x,
        )
        self.check(aggregate(dense(3, 20), k.copy, src={"x": x}), lambda x: x.sum().expand(3), x)

    def test_gradcheck(self):
        wide = messages("double")
        x, w = (value.detach().double().requires_grad_() for value in (tensor(2), tensor(3)))

        def run(x, w):
            return aggregate(self.g, wide.weighted, src={"x": x}, edge={"w": w}, reduce="product")

        self.assertTrue(torch.autograd.gradcheck(run, (x, w)))

    def test_no_gradient_is_lost_quietly(self):
        g, x = self.g, tensor(2)
        self.refuses("'plain' is not [Differentiable]", aggregate, g, k.plain, src={"x": x})
        table = {"src": {"x": torch.zeros(2, dtype=torch.int32)}, "params": {"table": x}}
        self.refuses("don't pass through a buffer", aggregate, g, k.lookUp, **table)
        self.refuses(
            "'store' is not [Differentiable]", aggregate, g, k.copy, src={"x": x}, node=k.store
        )
        lacking = type(variance(k))(k.none, k.moments, k.join, k.variance)
        self.refuses("needs its 'remove'", aggregate, g, k.copy, src={"x": x}, reduce=lacking)
        self.refuses("can't follow 'iterate'", iterate, g, k.copy, x, steps=2, src={"x": x})
        (first,) = torch.autograd.grad(
            aggregate(g, k.copy, src={"x": x}).sum(), x, create_graph=True
        )
        with self.assertRaisesRegex(NotImplementedError, "twice"):
            first.sum().backward()
        with torch.autograd.forward_ad.dual_level(), self.assertRaises(NotImplementedError):
            dual = torch.autograd.forward_ad.make_dual(x.detach(), torch.ones(2))
            self.refuses("can't follow", iterate, g, k.copy, dual, steps=2, src={"x": dual})
            aggregate(g, k.copy, src={"x": dual})


if __name__ == "__main__":
    unittest.main()
