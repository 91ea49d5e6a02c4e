import functools
import os
import unittest
from pathlib import Path

import numpy as np

import argot

TARGET = os.environ.get("TARGET", "cpu")
LANES = ("rows", "edges", "packed", "features")
RANDOM = np.random.default_rng(11)


@functools.cache
def messages(real="float"):
    path = Path(__file__).with_name("messages.slang")
    return argot.load(
        path,
        defines={"R": real},
        unchecked=real == "double",
        target=None if TARGET == "cpu" else TARGET,
    )


def variance(k):
    return argot.graph.Reducer(k.none, k.moments, k.join, k.variance, remove=k.part)


def floats(*shape, dtype=np.float32):
    return RANDOM.uniform(0.5, 1.5, shape).astype(dtype)


def awkward(sources=37, destinations=45, hub=0):
    """Edges in no order, with empty rows, duplicates and self-loops; and a row of `hub` more."""
    stops = np.repeat(np.arange(destinations), RANDOM.choice([0, 1, 3, 17, 40], destinations))
    stops = np.concatenate((stops, [2, 2, 2], np.full(hub, 5)))
    starts = RANDOM.integers(0, sources, len(stops))
    starts[stops == 2] = 2
    pairs = np.stack((starts, stops))[:, RANDOM.permutation(len(stops))]
    return argot.graph.edge_list(pairs, sources=sources, destinations=destinations), *pairs


def by_row(graph, stops, values, reduce, empty=0.0):
    """The reference: `reduce` of each destination's values, in float64."""
    values = np.asarray(values, np.float64)
    result = np.full((graph.destinations, *values.shape[1:]), empty, np.float64)
    for row in np.unique(stops):
        result[row] = reduce(values[stops == row], axis=0)
    return result


class GraphTest(unittest.TestCase):
    def assertClose(self, actual, expected, tolerance=2e-5):
        self.assertEqual(tuple(actual.shape), tuple(expected.shape))
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)

    def refuses(self, message, function, *arguments, **named):
        with self.assertRaises(argot.ArgumentError) as caught:
            function(*arguments, **named)
        self.assertIn(message, str(caught.exception))
