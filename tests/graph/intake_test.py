"""Where graphs come from, and what is refused."""

import pickle
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.sparse
import torch
from testing import GraphTest, floats, messages

import argot
from argot.graph import (
    aggregate,
    csr,
    edge_list,
    iterate,
    knn,
    matrix_market,
    prepare,
    radius,
    sparse,
)

k = messages()
MATRIX = np.array([[0, 2, 0, 1], [0, 0, 0, 0], [3, 0, 4, 0]], np.float32)
MARKET = "%%MatrixMarket matrix coordinate real general\n% é\n3 4 4\n3 3 4\n1 2 2\n3 1 3\n1 4 1\n"


class Sources(GraphTest):
    def check(self, graph, values):
        x = floats(4)
        result = aggregate(graph, k.weighted, src={"x": x}, edge={"w": values})
        self.assertClose(result, MATRIX @ x)

    def test_scipy_and_torch(self):
        for form in ("csr", "csc", "coo", "lil"):
            self.check(*sparse(scipy.sparse.coo_array(MATRIX).asformat(form)))
        dense = torch.from_numpy(MATRIX)
        for matrix in (dense.to_sparse(), dense.to_sparse_csr(), dense.to_sparse_csc()):
            self.check(*sparse(matrix))

    def test_indices_of_either_width_are_copied(self):
        for dtype in (torch.int32, torch.int64):
            edge_index = torch.tensor([[2, 1, 0, 3], [2, 0, 2, 0]], dtype=dtype)
            graph = edge_list(edge_index, sources=4, destinations=3)
            np.testing.assert_array_equal(graph.edge_index(), edge_index)
            edge_index += 100
            self.check(graph, np.array([4, 2, 3, 1], np.float32))

    def test_matrix_market_as_editors_save_it(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "a b.mtx")
            for text in (MARKET, "\ufeff" + MARKET.replace("\n", "\r\n"), MARKET.rstrip()):
                path.write_bytes(text.encode())
                graph, values = matrix_market(path)
                self.check(graph, values.astype(np.float32))
            path.write_text(MARKET.replace("1 4 1", "1 5 1"))
            self.refuses("a b.mtx: Line 7", matrix_market, path)


class Refusals(GraphTest):
    def test_malformed_structure(self):
        self.refuses("indptr[2] is 1, which is less than the 2", csr, [0, 2, 1, 3], [0, 1, 2])
        self.refuses("indptr[0] is 1", csr, [1, 1], [0])
        self.refuses("indptr[1] is 2, but 'indices' has 1", csr, [0, 2], [0])
        self.refuses("indices[1] is 2, but there are 2 sources", csr, [0, 1, 2], [0, 2])
        self.refuses("indices[0] is -1", csr, [0, 1], [-1])
        self.refuses("indices[0] is 4294967296", csr, [0, 1], [2**32])
        self.refuses("'indices' needs integers", csr, [0, 1], [0.0])
        self.refuses("2 sources, but 1 destinations", edge_list, ([0, 1], [0]), sources=2)
        self.refuses("edge_index[1][1] is 5", edge_list, [[0, 1], [0, 5]], sources=2)
        self.refuses("needs two rows", edge_list, np.zeros((3, 2), int), sources=2)
        self.refuses("needs a sparse matrix", sparse, MATRIX)

    def test_malformed_positions(self):
        positions = floats(4, 3)
        self.refuses("more than half of the box's 1.0", radius, positions, 0.6, box=1)
        self.refuses("'box' needs a positive length, or 3", radius, positions, 0.1, box=[1, 1])
        self.refuses("'r' needs a positive number", radius, positions, float("nan"))
        self.refuses("'k' needs an integer from 0 to 3", knn, positions, 4)
        self.refuses("'positions' needs an array of float32", knn, positions.astype(int), 1)
        positions[2, 1] = np.nan
        self.refuses("positions[2, 1] is nan", radius, positions, 1)

    def test_arguments_that_dont_fit(self):
        g, x, w = csr([0, 1, 3], [0, 0, 1]), floats(2), floats(3)

        def refuses(text, message=k.weighted, graph=g, **options):
            self.refuses(
                text, aggregate, graph, message, **{"src": {"x": x}, "edge": {"w": w}} | options
            )

        refuses(
            "'src.x' needs an array of float32 with shape (2, ...), a row for each source",
            src={"x": w},
        )
        refuses("got an array of float64", edge={"w": w.astype(float)})
        refuses("parameter 'w' of 'weighted' is in none of src, dst, edge, params", edge={})
        refuses("is given as 'src.x' and 'dst.x'", dst={"x": x})
        refuses("no function has a parameter for 'edge.w'", k.copy)
        refuses(
            "has the features (2,), and 'edge.w' has (3,)",
            src={"x": floats(2, 2)},
            edge={"w": floats(3, 3)},
        )
        refuses("'reduce' needs one of", reduce="median")
        refuses("'lanes' needs", lanes=["rows"])
        refuses("'message' needs a function of a module", print)
        refuses("from different modules", node=argot.compile("float f(float x) { return x; }").f)
        refuses("there is no option 'edges'", edges={})
        refuses("'dst' needs a dict", dst=x)
        refuses("the graph stores no edges", graph=radius(floats(2, 3), 1))
        self.refuses("'state' needs to be one of", iterate, g, k.copy, w, steps=1, src={"x": x})


class Plans(GraphTest):
    def test_a_plan_and_a_pickle_stand_alone(self):
        g, src = csr([0, 1], [0]), {"x": np.ones(1, "f4")}
        plan = prepare(g, k.copy, src=src)
        src["x"] = np.zeros(1, "f4")
        self.assertEqual((plan().item(), plan(dst=src).item()), (1, 0))
        self.assertEqual(aggregate(pickle.loads(pickle.dumps(g)), k.one).tolist(), [1])

    def test_explain_gives_the_choice_and_its_reasons(self):
        g = csr(np.arange(101) * 64, np.zeros(6400, int))
        one = prepare(g, k.copy, src={"x": floats(100)})
        self.assertIn("Lanes go across edges, the cheapest way", one.explain())
        self.assertIn("100 rows of 64.0 edges on average", one.explain())
        self.assertIn("argot_aggregate", str(one.report()))
        self.assertIn("across features,", prepare(g, k.copy, src={"x": floats(100, 32)}).explain())


if __name__ == "__main__":
    unittest.main()
