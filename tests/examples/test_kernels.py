"""What exists only with a GPU, or the simulator in its place."""

import re

import numpy as np
from harness import ON_SIMULATOR, ProgramTest


class Gpu(ProgramTest):
    def test_auto_takes_the_gpu_and_says_what_was_timed(self):
        done = self.launch("invert_cameras")
        self.assertEqual(done.code, 0, done.stderr)
        self.assertRegex(done.stdout, r"backend: +gpu \(")
        self.assertIn("not a GPU timing" if ON_SIMULATOR else "in kernels", done.stdout)

    def test_the_first_gpu_example_prints_its_inverses(self):
        done = self.launch("first_gpu")
        self.assertEqual(done.code, 0, done.stderr)
        self.assertRegex(done.stdout, r"6: ok +x = -6\n.*7: singular x = -?nan\n.*8: ok +x = -8\n")

    def test_the_in_kernel_example_finds_each_depth(self):
        done = self.launch("inverse_in_kernel")
        self.assertEqual(done.code, 0, done.stderr)
        depths, statuses = zip(*re.findall(r"depth (\S+), (\w+)", done.stdout), strict=True)
        self.assertEqual(statuses, ("ok", "ok", "ok", "ok", "non_finite", "ok"))
        angles = np.array([0, 1, 2, 3, np.nan, 5])
        expected = 5 + np.sin(angles) + 3 * np.cos(angles)
        np.testing.assert_allclose(np.array(depths, float), expected, atol=1e-4)
