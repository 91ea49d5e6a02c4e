import unittest

import torch
from testing import ArgotTest
from torch.autograd import gradcheck

import argot

SOURCE = """
[Differentiable] T wave<T : __BuiltinFloatingPointType>(T a, T b) { return sin(a * b) + a / b; }

[Differentiable] double power(double x, int n) {
    double result = 1;
    [MaxIters(8)] for (int i = 0; i < n; ++i) result *= x;
    return result;
}

[Differentiable] double3 turn(double3x3 m, double3 v, out double size, out int side) {
    size = length(v);
    side = v.x > 1 ? 1 : 0;
    return mul(m, v);
}

struct Spring : IDifferentiable { double2 ends; double stiffness; no_diff double rest; }
[Differentiable] Spring tighten(Spring s) {
    s.stiffness *= s.ends.y - s.ends.x - s.rest;
    return s;
}

[Differentiable] double weigh(double x, no_diff double by, StructuredBuffer<double> table) {
    return x * x * by * no_diff table[1];
}

void sharp_backward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d); }
[BackwardDerivative(sharp_backward)] float sharp(float x) { return round(x); }
"""


def tracked(*shape, dtype=torch.float64):
    return (torch.rand(shape, dtype=dtype) + 0.5).requires_grad_()


class AutogradTest(ArgotTest):
    k = argot.compile(SOURCE)

    def setUp(self):
        torch.manual_seed(3)

    def test_gradcheck_with_broadcasting_in_both_modes(self):
        self.assertTrue(gradcheck(self.k.wave, (tracked(3, 1), tracked(4)), check_forward_ad=True))
        self.assertTrue(gradcheck(lambda b: self.k.wave(2, b=b), tracked()))
        counts = torch.tensor([0, 1, 5], dtype=torch.int32)
        self.assertTrue(gradcheck(lambda x: self.k.power(x, counts), tracked(3)))

    def test_gradcheck_with_vectors_several_results_and_structs(self):
        self.assertTrue(
            gradcheck(self.k.turn, (tracked(3, 3), tracked(2, 3)), check_forward_ad=True)
        )

        def tighten(ends, stiffness):
            spring = self.k.tighten({"ends": ends, "stiffness": stiffness, "rest": 0.25})
            self.assertFalse(spring["rest"].requires_grad)
            return spring["ends"], spring["stiffness"]

        self.assertTrue(gradcheck(tighten, (tracked(4, 2), tracked(4))))

    def test_agrees_with_pytorch_inside_a_larger_graph(self):
        for k in (self.k, argot.compile(SOURCE, target="spirv")):
            a = tracked(1000, dtype=torch.float32)
            [ours] = torch.autograd.grad(k.wave(a.exp(), a).sum(), a)
            [theirs] = torch.autograd.grad((torch.sin(a.exp() * a) + a.exp() / a).sum(), a)
            torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4)

    def test_no_diff_and_a_custom_derivative(self):
        x, by, table = tracked(3), tracked(3), torch.tensor([0, 5], dtype=torch.float64)
        self.k.weigh(x, by, table).sum().backward()
        torch.testing.assert_close(x.grad, 10 * x * by)
        self.assertIsNone(by.grad)
        x = tracked(3, dtype=torch.float32)
        (3 * self.k.sharp(x)).sum().backward()
        self.assertEqual(x.grad.tolist(), [3] * 3)

    def test_a_derivative_is_never_lost_quietly(self):
        x = tracked(3)
        self.refuses("'table' is tracked by autograd, but derivatives", self.k.weigh, x, 1, x)
        self.refuses("a call with `out`", self.k.wave, x, 1, out=torch.empty_like(x))
        [first] = torch.autograd.grad(self.k.wave(x, 2).square().sum(), x, create_graph=True)
        self.assertRaisesRegex(RuntimeError, "differentiate twice", first.sum().backward)
        [first] = torch.autograd.grad(self.k.wave(x, 2).sum(), x, create_graph=True)
        self.assertRaisesRegex(RuntimeError, "differentiate twice", (first * x).sum().backward)
        y = x * 1
        result = self.k.wave(y, 2)
        y += 1
        self.assertRaisesRegex(RuntimeError, "inplace operation", result.sum().backward)


class LostGradientTest(ArgotTest):
    k = argot.compile("""
        StructuredBuffer<double> table;
        [Differentiable] double scale(double x) { return x * no_diff table[0]; }
        [Differentiable] double times(double x, double y) { return x * y; }
        struct Plain { double w; }
        [Differentiable] double weigh(double x, Plain p) { return x * p.w; }
        [Differentiable] Plain wrap(double x) { return { detach(x) }; }
    """)

    def test_a_later_write_does_not_change_the_gradient(self):
        x, table = tracked(1), torch.tensor([2.0], dtype=torch.float64)
        through_tensor = self.k.scale(x, table=table)
        through_arrays = self.k.scale(x, table=table.numpy()) + self.k.times(x, table.numpy())
        table.mul_(50)
        self.assertRaisesRegex(RuntimeError, "inplace operation", through_tensor.backward)
        through_arrays.backward()
        self.assertEqual(x.grad.item(), 4)

    def test_a_struct_with_no_differential_is_refused(self):
        self.refuses("not IDifferentiable", self.k.weigh, tracked(1), {"w": tracked(1)})
        self.refuses("not IDifferentiable", self.k.wrap, tracked(1))

    def test_a_gradient_that_is_known_to_be_zero(self):
        x = tracked(2)
        torch.sgn(self.k.times(x, x)).sum().backward()
        self.assertEqual(x.grad.tolist(), [0, 0])


if __name__ == "__main__":
    unittest.main()
