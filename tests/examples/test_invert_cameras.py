"""invert_cameras against numpy, on the backend under test."""

import json
import re
from pathlib import Path

import numpy as np
from harness import (
    NON_FINITE,
    OK,
    ON_SIMULATOR,
    PRECISIONS,
    SINGULAR,
    ProgramTest,
    gaussian,
    well_conditioned,
)
from rotations import poses_of_tum, unit

POSE_FILES = Path(__file__).resolve().parent / "poses"


def poses(count):
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, :3] = well_conditioned((count, 3, 3))
    matrices[:, :3, 3] = gaussian((count, 3))
    return matrices


def trajectory(count):
    """Returns TUM rows far from the origin, with quaternions to four decimals."""
    rows = gaussian((count, 8)) + np.array([1.7e9, 4.6e5, 5.4e6, 0, 0, 0, 0, 0])
    rows[:, 4:] = unit(rows[:, 4:]).round(4)
    return rows


class InvertCameras(ProgramTest):
    def invert(self, *arguments, **options):
        return self.compute("invert_cameras", *arguments, **options)

    def test_a_npy_batch_is_inverted_in_its_own_precision(self):
        for dtype in PRECISIONS.values():
            for n in (2, 3, 4):
                with self.subTest(dtype=dtype, n=n):
                    a = well_conditioned((133, n, n), dtype)
                    done = self.invert(self.save("a.npy", a))
                    self.assert_close(done.x, np.linalg.inv(a.astype(float)), dtype)
                    self.assertEqual(done.status.tolist(), [OK] * 133)

    def test_matrices_that_are_no_cameras_are_inverted_too(self):
        # Order 175 in double is beyond shared memory, so a GPU call needs its workspace.
        large = [(175, np.float64)] if ON_SIMULATOR else [(175, np.float64), (512, np.float32)]
        small = [(n, dtype) for n in (1, 5, 16, 33) for dtype in PRECISIONS.values()]
        for n, dtype in small + large:
            with self.subTest(dtype=dtype, n=n):
                a = well_conditioned((2, n, n), dtype)
                a[0, 0, 0] = np.nan
                done = self.invert(self.save("a.npy", a), code=1)
                self.assertEqual(done.status.tolist(), [NON_FINITE, OK])
                self.assert_close(done.x[1], np.linalg.inv(a[1].astype(float)), dtype)
                self.assertRegex(done.stdout, rf"matrices: +2 from a.npy, {n}x{n} in")
                self.assertIn("matrix 0 is non_finite", done.stdout)

    def test_every_npy_version_order_and_byte_order_gives_the_same_bits(self):
        a = well_conditioned((2, 3, 4, 4))
        expected = self.invert(self.save("a.npy", a))
        self.assert_close(expected.x, np.linalg.inv(a), np.float64)
        self.assertEqual(expected.status.shape, (2, 3))
        for version, order, dtype in [(1, "F", "<f8"), (2, "C", ">f8"), (3, "F", ">f8")]:
            with open(self.folder / "a.npy", "wb") as file:
                np.lib.format.write_array(file, a.astype(dtype, order=order), (version, 0))
            np.testing.assert_array_equal(self.invert("a.npy").x, expected.x)

    def test_every_format_gives_the_same_bits(self):
        a = poses(5)
        expected = self.invert(self.save("a.npy", a)).x
        np.save(self.folder / "short.npy", a[:, :3])
        np.savetxt(self.folder / "12.txt", a[:, :3].reshape(-1, 12))
        np.savetxt(self.folder / "16.csv", a.reshape(-1, 16), delimiter=",", header="poses")
        np.savetxt(self.folder / "blocks.txt", a.reshape(-1, 4), delimiter="\t", newline="\r\n")
        self.save("t.json", json.dumps({"frames": [{"transform_matrix": m} for m in a.tolist()]}))
        for name in ("short.npy", "12.txt", "16.csv", "blocks.txt", "t.json"):
            np.testing.assert_array_equal(self.invert(name).x, expected, name)

    def test_a_tum_trajectory_is_normalised_in_double_and_then_inverted(self):
        rows = trajectory(40)
        np.savetxt(self.folder / "tum.txt", rows, header="timestamp tx ty tz qx qy qz qw")
        expected = np.linalg.inv(poses_of_tum(rows))
        for options, dtype in [((), np.float64), (("--precision", "float"), np.float32)]:
            done = self.invert("tum.txt", *options)
            self.assertEqual(done.stderr, "")
            self.assert_close(done.x, expected, dtype)
            self.assert_close(done.x[:, :3, :3], expected[:, :3, :3], dtype)

    def test_a_broken_quaternion_fails_its_camera_which_is_named_by_its_time(self):
        rows = trajectory(7)
        rows[1, 4:], rows[2, 5], rows[3, 7], rows[4, 2] = 0, np.nan, np.inf, np.nan
        rows[5, 4:] *= 1e-200
        rows[1, 0] = 1706282470.125
        np.savetxt(self.folder / "tum.csv", rows, "%.17g", delimiter=",", newline="\r\n")
        for precision, dtype in PRECISIONS.items():
            done = self.invert("tum.csv", "--precision", precision, "--plot", "p.svg", code=1)
            self.assertEqual(done.status.tolist(), [OK, SINGULAR, *[NON_FINITE] * 3, OK, OK])
            self.assertTrue(np.isnan(done.x[1:5]).all())
            self.assert_close(done.x[5:], np.linalg.inv(poses_of_tum(rows[5:])), dtype)
            self.assertIn("camera 1 is singular (1706282470.125)", done.stdout)
            self.assertNotIn("nan", (self.folder / "p.svg").read_text())

    def test_columns_that_a_heading_names_give_the_right_inverses(self):
        expected = np.loadtxt(POSE_FILES / "inverses.txt").reshape(-1, 4, 4)
        for name in (
            "comment_heading_12.csv",
            "grouped_comment.txt",
            "one_empty_ignored_cell.csv",
            "units_with_spaces.csv",
        ):
            with self.subTest(name):
                np.testing.assert_allclose(self.invert(POSE_FILES / name).x, expected, atol=1e-5)

    def test_columns_that_could_only_be_guessed_are_refused(self):
        for name, cause in [
            ("px4_brackets.csv", "from 'timestamp,x,y,z,q[0],q[1],q[2],q[3]'"),
            ("time_xyz_rpy_12.csv", "from 'time,x,y,z,roll,pitch,yaw,vx,vy,vz,speed,acc'"),
            ("id_wxyz_t_no_heading.txt", "3 quaternions far from unit length"),
        ]:
            with self.subTest(name):
                self.assert_refused("invert_cameras", POSE_FILES / name, saying=cause)

    def test_precision_overrides_the_input_type(self):
        a = poses(3).astype(np.float32).astype(float)
        single = self.invert(self.save("a.npy", a), "--precision", "float")
        self.assert_close(single.x, np.linalg.inv(a), np.float32)
        double = self.invert(self.save("a.npy", a.astype(np.float32)), "--precision", "double")
        self.assert_close(double.x, np.linalg.inv(a), np.float64)

    def test_a_number_too_large_for_float_is_pointed_out(self):
        done = self.invert(self.save("a.npy", np.diag([1e300, 1])), "--precision", "float", code=1)
        self.assertEqual(done.status.tolist(), [NON_FINITE])
        self.assertEqual(done.stderr, "note: a.npy: 1 number became infinite in float\n")

    def test_one_matrix_and_none_still_have_a_batch_axis(self):
        for a, count in [(np.eye(4), 1), (np.zeros((0, 4, 4)), 0)]:
            done = self.invert(self.save("a.npy", a))
            self.assertEqual((done.x.shape, done.status.shape), ((count, 4, 4), (count,)))

    def test_broken_cameras_are_named_and_cost_the_others_nothing(self):
        a = poses(6)
        a[1, :3, 2], a[3, 0, 0], a[4, 1, 3] = 0, np.nan, -np.inf
        frames = [
            {"file_path": f"{i}.png", "transform_matrix": m.tolist()} for i, m in enumerate(a)
        ]
        done = self.invert(self.save("t.json", json.dumps({"frames": frames})), code=1)
        self.assertEqual(done.status.tolist(), [OK, SINGULAR, OK, NON_FINITE, NON_FINITE, OK])
        self.assertTrue(np.isnan(done.x[[1, 3, 4]]).all())
        self.assert_close(done.x[[0, 2, 5]], np.linalg.inv(a[[0, 2, 5]]), np.float64)
        self.assertIn("3 ok, 0 ill_conditioned, 1 singular, 2 non_finite", done.stdout)
        self.assertIn("camera 1 is singular (1.png)", done.stdout)
        self.assertIn("camera 4 is non_finite (4.png)", done.stdout)

    def test_a_long_list_of_failures_is_cut_short(self):
        done = self.invert(self.save("a.npy", np.zeros((50, 4, 4))), code=1)
        self.assertEqual(done.stdout.count("is singular"), 20)
        self.assertIn("and 30 more", done.stdout)
        self.assertIn("worst residual: none", done.stdout)

    def test_the_printed_residual_is_the_worst_one(self):
        a = well_conditioned((40, 4, 4), np.float32)
        done = self.invert(self.save("a.npy", a))
        a, x, identity = a.astype(float), done.x.astype(float), np.eye(4)
        by_column = np.abs(a @ x - identity).max(1) / (np.abs(a) @ np.abs(x) + identity).max(1)
        residuals = by_column.max(1)
        self.assertIn(f"{residuals.max():.1e} (relative; camera {residuals.argmax()})", done.stdout)

    def test_the_generated_scene_fails_where_it_was_broken_and_nowhere_else(self):
        for precision in PRECISIONS:
            for count in (10, 96, 1001):
                done = self.invert("--count", count, "--precision", precision)
                self.assertEqual(np.count_nonzero(done.status), 5)
                listed = [int(i) for i in re.findall(r"camera (\d+) is", done.stdout)]
                self.assertEqual(listed, np.flatnonzero(done.status).tolist())
                # Each camera faces the origin, so the origin lies on its +z axis.
                origin = done.x[done.status == OK, :3, 3]
                self.assertLess((np.abs(origin[:, :2]).max(1) / origin[:, 2]).max(), 1e-5)
