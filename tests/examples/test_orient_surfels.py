"""orient_surfels against numpy, on the backend under test."""

import itertools
import re

import numpy as np
from harness import NON_FINITE, OK, PRECISIONS, SINGULAR, ProgramTest, gaussian
from rotations import MOST_EPSILONS, orientation_errors

IDENTITY = [1, 0, 0, 0]


def hard_normals():
    """Returns the axes, the diagonals, and normals ever closer to them, at three lengths."""
    exact = np.array([each for each in itertools.product((-1, 0, 1), repeat=3) if any(each)])
    near = [exact + gaussian(exact.shape) * 10.0**-digits for digits in range(0, 20, 2)]
    normals = np.vstack([exact, *near, [1, 0, -0.001]])
    return np.vstack([normals * length for length in (1, 1e-30, 1e30)])


class OrientSurfels(ProgramTest):
    def orient(self, *arguments, **options):
        return self.compute("orient_surfels", *arguments, **options)

    def assert_oriented(self, normals, quaternions, dtype):
        self.assertEqual((quaternions.dtype, quaternions.shape), (dtype, (len(normals), 4)))
        worst = orientation_errors(normals, quaternions).max()
        self.assertLessEqual(worst, MOST_EPSILONS * np.finfo(dtype).eps)

    def test_every_direction_and_length_is_oriented_in_the_precision_of_its_file(self):
        for precision, dtype in PRECISIONS.items():
            normals = hard_normals().astype(dtype)
            done = self.orient(self.save("n.npy", normals))
            self.assert_oriented(normals, done.x, dtype)
            self.assertEqual(done.status.tolist(), [OK] * len(normals))
            self.assertRegex(done.stdout, rf"normals: +{len(normals)} from n.npy, in {precision}\n")

    def test_any_shape_order_and_byte_order_gives_one_row_for_each_normal(self):
        normals = gaussian((2, 5, 3), np.float32)
        expected = self.orient(self.save("n.npy", normals.reshape(-1, 3))).x
        for stored, count in [
            (normals, 10),
            (normals.astype(">f4", order="F"), 10),
            (normals[0, 0], 1),
            (normals[:, :0], 0),
        ]:
            done = self.orient(self.save("n.npy", stored))
            self.assertEqual((done.x.shape, done.status.shape), ((count, 4), (count,)))
            np.testing.assert_array_equal(done.x, expected[:count])

    def test_text_is_double_and_precision_overrides_any_input(self):
        normals = gaussian((7, 3), np.float32)
        np.savetxt(self.folder / "n.csv", normals, delimiter=",", header="nx,ny,nz", newline="\r\n")
        self.assert_oriented(normals, self.orient("n.csv").x, np.float64)
        self.assert_oriented(normals, self.orient("n.csv", "--precision", "float").x, np.float32)
        widened = self.orient(self.save("n.npy", normals), "--precision", "double")
        self.assert_oriented(normals, widened.x, np.float64)

    def test_a_broken_normal_gets_the_identity_and_costs_the_others_nothing(self):
        for dtype in PRECISIONS.values():
            normals = gaussian((6, 3), dtype)
            expected = self.orient(self.save("n.npy", normals)).x
            normals[1], normals[3, 0], normals[4, 2] = 0, np.nan, -np.inf
            expected[[1, 3, 4]] = IDENTITY
            done = self.orient(self.save("n.npy", normals), code=1)
            self.assertEqual(done.status.tolist(), [OK, SINGULAR, OK, NON_FINITE, NON_FINITE, OK])
            np.testing.assert_array_equal(done.x, expected)
            self.assertIn("3 ok, 0 ill_conditioned, 1 singular, 2 non_finite\n", done.stdout)
            self.assertIn("normal 1 is singular", done.stdout)

    def test_without_a_good_normal_there_is_no_worst_error(self):
        done = self.orient(self.save("n.txt", "0 0 0\nnan 0 1\n"), code=1)
        self.assertEqual(done.x.tolist(), [IDENTITY] * 2)
        self.assertRegex(done.stdout, r"worst error: +none")

    def test_the_printed_error_is_the_worst_one(self):
        normals = gaussian((200, 3), np.float32) * 1e30
        done = self.orient(self.save("n.npy", normals))
        errors = orientation_errors(normals, done.x)
        line = f"{float(errors.max()):.1e} (relative; normal {errors.argmax()})"
        self.assertRegex(done.stdout, rf"worst error: +{re.escape(line)}")
