import os
import subprocess
import sys
import unittest

import numpy as np
import torch
from testing import ArgotTest

import argot

SOURCE = """
float blend(float a, float b) { return 10 * a + b; }
bool is_positive(float x) { return x > 0; }
[numthreads(64, 1, 1)] void bump(uint i : SV_DispatchThreadID, RWStructuredBuffer<float> y) {
    y[i] += 1;
}
"""


class TensorTest(ArgotTest):
    k = argot.compile(SOURCE)

    def test_a_kernel_writes_in_place_and_autograd_hears_of_it(self):
        y = torch.zeros(4, 6)
        self.k.bump.launch(24, y=y)
        self.k.bump.launch(8, y=y[:, ::3])
        self.assertEqual(y[3].tolist(), [2, 1, 1, 2, 1, 1])
        for write in (lambda: self.k.bump.launch(1, y=y), lambda: self.k.blend(1, 2, out=y)):
            product = torch.ones(4, 6, requires_grad=True) * y
            write()
            self.assertRaisesRegex(RuntimeError, "inplace operation", product.sum().backward)

    def test_a_map_gives_tensors(self):
        a, b = torch.rand(5, 1), torch.rand(7, 5).T
        torch.testing.assert_close(self.k.blend(a, b), 10 * a + b)
        torch.testing.assert_close(self.k.blend(a.numpy(), b[:, ::2]), 10 * a + b[:, ::2])
        torch.testing.assert_close(self.k.blend(a[0, 0], 1), 10 * a[0, 0] + 1)
        torch.testing.assert_close(self.k.is_positive(a - 0.5), a > 0.5)
        self.assertEqual(self.k.blend(a[:0], 1).shape, (0, 1))
        image = torch.rand(2, 3, 512, 512).to(memory_format=torch.channels_last)
        torch.testing.assert_close(self.k.blend(image, 1), 10 * image + 1, check_stride=True)
        negated = torch.complex(a, a).conj().imag
        torch.testing.assert_close(self.k.blend(negated, 0), -10 * a)
        torch.testing.assert_close(argot.compile(SOURCE, target="spirv").blend(a, b), 10 * a + b)

    def test_refusals(self):
        tracked = torch.ones(3, requires_grad=True)
        self.refuses("'y' is written in place, which autograd", self.k.bump.launch, 3, y=tracked)
        self.refuses(
            "'a' is tracked by autograd, but 'blend' is not [Diff", self.k.blend, tracked, 1
        )
        self.assertTrue(self.k.is_positive(tracked).all())
        with torch.no_grad():
            self.k.bump.launch(3, y=tracked)
            self.assertEqual(self.k.blend(tracked, 1).tolist(), [21] * 3)
        self.refuses("'b' needs a tensor with plain", self.k.blend, 1, torch.ones(3).to_sparse())
        self.refuses("torch.func", torch.func.vmap(self.k.is_positive), torch.ones(3))
        self.refuses("got an array of bfloat16", self.k.blend, torch.ones(3).bfloat16(), 1)
        self.refuses("an array that is broadcast", self.k.bump.launch, 3, y=torch.ones(1).expand(3))

    def test_kernels_run_on_pytorchs_threads_but_not_in_a_forked_child(self):
        torch.set_num_threads(3)
        a = torch.rand(1_000_003)
        expected = 10 * a + 1
        threads = len(os.listdir("/proc/self/task"))
        torch.testing.assert_close(self.k.blend(a, 1), expected)
        self.assertClose(self.k.blend(a.numpy(), 1), expected)
        self.assertEqual(len(os.listdir("/proc/self/task")), threads)
        self.assertIsNot(self.k.blend._latest[1], argot._device.open_device(argot._device.HOST))
        if (child := os.fork()) == 0:
            is_right = False
            try:
                results = (self.k.blend(a, 1), self.k.blend(a, b=1.0))
                is_right = all(np.allclose(r.numpy(), expected.numpy()) for r in results)
            finally:
                os._exit(0 if is_right else 1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_a_child_that_is_first_to_import_argot_leaves_pytorchs_threads_alone(self):
        script = """if True:
            import os, torch
            if os.fork() == 0:
                import argot
                f = argot.compile("int f(int x) { return x + 1; }").f
                os._exit(int(f(1)) + (argot._device._open_on_torch_threads() is None))
            print(os.waitstatus_to_exitcode(os.wait()[1]))
        """
        self.assertEqual(subprocess.check_output([sys.executable, "-B", "-c", script]), b"3\n")


if __name__ == "__main__":
    unittest.main()
