import unittest

import numpy as np

import argot

RANDOM = np.random.default_rng(7)


def floats(*shape, dtype=np.float32):
    return RANDOM.uniform(0.5, 2, shape).astype(dtype)


class ArgotTest(unittest.TestCase):
    def assertClose(self, actual, expected, tolerance=1e-5):
        actual, expected = np.asarray(actual), np.asarray(expected)
        self.assertEqual(actual.shape, expected.shape)
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)

    def assertSame(self, actual, expected):
        np.testing.assert_array_equal(actual, expected, strict=True)

    def refuses(self, message, function, *arguments, **named):
        with self.assertRaises(argot.ArgumentError) as caught:
            function(*arguments, **named)
        self.assertIn(message, str(caught.exception))
