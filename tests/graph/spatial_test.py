import unittest

import numpy as np
from testing import LANES, RANDOM, TARGET, GraphTest, by_row, floats, messages

import argot
from argot.graph import aggregate, iterate, knn, radius

k = messages()


def placed(positions):
    return positions if TARGET == "cpu" else argot.to_device(positions, TARGET)


def offsets(positions, box=None):
    """From each point to each other."""
    direct = positions[None].astype(np.float64) - positions[:, None]
    return direct if box is None else direct - box * np.round(direct / box)


def pairs_of(graph):
    return sorted(map(tuple, graph.edge_index()[::-1].T.tolist()))


class Radius(GraphTest):
    def check(self, positions, r, box=None, loops=False):
        near = np.linalg.norm(offsets(positions, box), axis=2) <= r
        np.fill_diagonal(near, loops)
        graph = radius(placed(positions), r, box=box, loops=loops)
        self.assertEqual(pairs_of(graph), list(map(tuple, np.argwhere(near).tolist())))
        return graph

    def test_in_each_dimension(self):
        for axes, r in ((1, 0.02), (2, 0.1), (3, 0.2), (5, 0.5)):
            with self.subTest(axes=axes):
                self.check(floats(200, axes), r, loops=axes == 2)

    def test_in_boxes_of_one_two_or_many_cells_with_points_outside(self):
        positions = floats(200, 3) * 5 - 4
        for box in (0.5, 0.6, np.array([0.5, 0.8, 3]), 40):
            with self.subTest(box=box):
                self.check(positions, 0.25, box)

    def test_outliers_copies_and_distances_of_exactly_the_radius(self):
        lattice = np.indices((5, 4, 3)).reshape(3, -1).T
        positions = np.concatenate((lattice, lattice[:3], [[1e18, 0, 0], [-1e9, 3, 1e5]] * 2))
        self.check(positions.astype(np.float32), 1)
        self.check(np.zeros((0, 3), np.float32), 1)
        self.check(np.zeros((1, 3), np.float32), 1)

    def test_is_consumed_with_no_edges_stored(self):
        positions, x, box = floats(150, 3), floats(150, 9), 1.0
        graph = self.check(positions, 0.3, box)
        self.assertIsNone(graph.edges)
        stored = graph.materialize()
        starts, stops = stored.edge_index()
        for lanes in LANES:
            result = aggregate(graph, k.copy, src={"x": x}, reduce="mean", lanes=lanes)
            self.assertClose(result, by_row(graph, stops, x[starts], np.mean))
        d = offsets(positions, box)[stops, starts]
        forces = by_row(
            graph, stops, 2 * d * (1 - 0.1 / np.linalg.norm(d, axis=1, keepdims=True)), np.sum
        )
        for g in (graph, stored):
            self.assertClose(
                aggregate(g, k.spring, edge={"d": g.displacements}, params={"k": 2}), forces
            )

    def test_steps_move_the_positions_behind_displacements(self):
        p = np.array([[0, 0, 0], [1, 0, 0]], np.float32)
        g = radius(p, 2)
        moved, _ = iterate(
            g, k.offset, p, steps=10, edge={"d": g.displacements}, dst={"p": p}, node=k.move
        )
        self.assertClose(moved[1] - moved[0], p[1] * 0.8**10)


class Nearest(GraphTest):
    def check(self, positions, count, loops=False):
        distances = (offsets(positions) ** 2).sum(2)
        np.fill_diagonal(distances, 0 if loops else np.inf)
        expected = np.argsort(distances, axis=1, kind="stable")[:, :count]
        found = knn(placed(positions), count, loops=loops).edge_index()[0]
        np.testing.assert_array_equal(found.reshape(expected.shape), expected)

    def test_random_points(self):
        self.check(floats(300, 5), 13)
        self.check(floats(129, 3, dtype=np.float64), 32)

    def test_ties_go_to_the_lower_index(self):
        lattice = RANDOM.integers(0, 4, (200, 3)).astype(np.float32)
        for loops in (False, True):
            self.check(lattice, 7, loops)
        self.check(lattice[:8], 7)
        self.check(lattice[:1], 0)


if __name__ == "__main__":
    unittest.main()
