"""triangulate_points, against the points that it placed and the angles between their rays."""

import numpy as np
from harness import ILL_CONDITIONED, NON_FINITE, OK, ProgramTest


def poses_at(positions):
    poses = np.tile(np.eye(4), (len(positions), 1, 1))
    poses[:, :3, 3] = positions
    return poses


class TriangulatePoints(ProgramTest):
    def triangulate(self, poses, *arguments, code):
        outputs = "--out", "x.npy", "--status", "s.npy"
        done = self.launch("triangulate_points", self.save("p.npy", poses), *outputs, *arguments)
        self.assertEqual(done.code, code, done.stdout + done.stderr)
        if code != 2:
            done.x, done.status = (np.load(self.folder / name) for name in ("x.npy", "s.npy"))
        return done

    def test_both_methods_find_the_points_and_those_with_little_parallax_are_reported(self):
        centers = np.array([[0, 0, 0], [0.5, 0.1, 0], [1, 0, 0]]) + 4e6  # As in map coordinates.
        done = self.triangulate(poses_at(centers), "--parallax", 0.2, code=1)
        rays = done.x[:, 2, None] - centers
        distances = np.linalg.norm(rays, axis=2, keepdims=True)
        cosines = (rays / distances) @ (rays / distances).transpose(0, 2, 1)
        is_wide = np.degrees(np.arccos(cosines.min((1, 2)))) > 0.2
        self.assertTrue(100 < is_wide.sum() < 900)
        np.testing.assert_array_equal(done.status, np.where(is_wide, OK, ILL_CONDITIONED))
        errors = np.linalg.norm(done.x[:, :2] - done.x[:, 2:], axis=2) / distances[:, 0]
        self.assertLess(errors[is_wide].max(), 3e-4)
        self.assertIn("ill_conditioned (parallax of 0.", done.stdout)

    def test_cameras_in_one_place_give_no_point(self):
        done = self.triangulate(poses_at(np.ones((4, 3))), code=1)
        self.assertNotIn(OK, done.status)

    def test_a_broken_pose_spoils_only_the_points_that_it_sees(self):
        poses = poses_at(np.arange(4)[:, None] * [1.0, 0, 0])
        poses[3, 0, 3] = np.nan
        done = self.triangulate(poses, "--count", 6, "--farthest", 5, code=1)
        np.testing.assert_array_equal(done.status, [OK, NON_FINITE] * 3)

    def test_too_few_poses_are_refused(self):
        done = self.triangulate(poses_at(np.zeros((2, 3))), code=2)
        self.assertIn("at least 3 poses", done.stderr)
