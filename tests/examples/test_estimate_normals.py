"""estimate_normals against numpy, on the backend under test."""

import re

import numpy as np
from harness import ILL_CONDITIONED, NON_FINITE, OK, PRECISIONS, SINGULAR, ProgramTest, gaussian
from rotations import MOST_EPSILONS, orientation_errors


def hills(count=300):
    x, y = np.random.default_rng(2).uniform(-1, 1, (2, count))
    return np.stack([x, y, 3 + 0.3 * np.sin(2 * x) * np.cos(3 * y)], -1)


def normals_by_numpy(points, k=16, viewpoint=(0, 0, 0)):
    points = points.astype(np.float64)
    nearest = np.argsort(((points[:, None] - points) ** 2).sum(-1))[:, :k]
    normals = np.array([np.linalg.eigh(np.cov(points[each].T))[1][:, 0] for each in nearest])
    return normals * np.sign((normals * (viewpoint - points)).sum(-1, keepdims=True))


class EstimateNormals(ProgramTest):
    def estimate(self, *arguments, **options):
        done = self.compute("estimate_normals", *arguments, "--normals", "n.npy", **options)
        return done, np.load(self.folder / "n.npy")

    def test_the_torus_checks_itself(self):
        for precision, dtype in PRECISIONS.items():
            done, normals = self.estimate("--precision", precision)
            self.assertEqual((done.x.dtype, normals.dtype), (dtype, dtype))
            self.assertEqual(np.bincount(done.status).tolist(), [4096, 16, 0, 1])
            self.assertLess(float(re.search(r"(\S+) degrees", done.stdout)[1]), 5)
            self.assertRegex(done.stdout, "check: +the torus is ok")

    def test_normals_and_rotations_agree_with_numpy(self):
        for dtype in PRECISIONS.values():
            points = hills().astype(dtype)
            done, normals = self.estimate(self.save("p.npy", points))
            self.assert_close(normals, normals_by_numpy(points), dtype, axes=(-1,))
            worst = orientation_errors(normals, done.x).max()
            self.assertLessEqual(worst, MOST_EPSILONS * np.finfo(dtype).eps)

    def test_the_neighborhood_and_the_viewpoint_can_be_chosen_far_from_the_origin(self):
        points = hills() + np.array([4e5, -5.4e6, 100])
        viewpoint = (4e5, -5.4e6, 500)
        name = self.save("p.npy", points)
        _, normals = self.estimate(name, "--neighbors", 9, "--viewpoint", *viewpoint)
        np.testing.assert_allclose(normals, normals_by_numpy(points, 9, viewpoint), atol=1e-9)

    def test_text_gives_its_positions_and_not_its_normals(self):
        points = hills(40)
        rows = [",".join(map(str, (1, 0, 0, *point))) for point in points.tolist()]
        _, normals = self.estimate(self.save("p.csv", "\n".join(["nx,ny,nz,x,y,z", *rows])))
        np.testing.assert_allclose(normals, normals_by_numpy(points), atol=1e-12)

    def test_lost_and_repeated_points_do_not_disturb_the_others(self):
        points = hills(100)
        lost = [[np.nan, 0, 3], [0, np.inf, 3]]
        cloud = np.vstack([points, lost, np.tile(points[7], (50, 1))])
        done, normals = self.estimate(self.save("p.npy", cloud), code=1)
        self.assertEqual(done.status.tolist(), [OK] * 100 + [NON_FINITE] * 2 + [OK] * 50)
        np.testing.assert_allclose(normals[:100], normals_by_numpy(points), atol=1e-12)
        np.testing.assert_array_equal(normals[102:], np.tile(normals[7], (50, 1)))

    def test_a_neighborhood_with_no_plane_gets_a_status_and_the_identity(self):
        line = np.arange(16)[:, None] * gaussian(3)
        cube = np.array(np.meshgrid([0.0, 1], [0, 1], [0, 1])).reshape(3, -1).T
        for points, k, expected in [
            (line, 16, ILL_CONDITIONED),
            ((line / 100 + 1e5).astype(np.float32), 16, ILL_CONDITIONED),
            (cube, 8, ILL_CONDITIONED),
            (np.ones((20, 3)), 16, SINGULAR),
            (np.full((2, 3), np.nan), 16, NON_FINITE),
        ]:
            done, normals = self.estimate(self.save("p.npy", points), "--neighbors", k, code=1)
            self.assertEqual(done.status.tolist(), [expected] * len(points))
            self.assertEqual(done.x.tolist(), [[1, 0, 0, 0]] * len(points))
            self.assertFalse(normals.any())

    def test_three_points_are_enough_and_none_are_no_error(self):
        _, normals = self.estimate(self.save("p.npy", np.eye(3)))
        np.testing.assert_allclose(normals, np.full((3, 3), -(3**-0.5)))
        done, _ = self.estimate(self.save("p.npy", np.empty((0, 3))))
        self.assertEqual(done.x.shape, (0, 4))

    def test_bad_usage_is_refused(self):
        name = self.save("p.npy", hills(20))
        for arguments, saying in [
            ((name, "--neighbors", 2), "--neighbors"),
            (("--neighbors", 8), "--neighbors needs a file"),
            ((name, "--viewpoint", 0, "nan", 0), "--viewpoint must be"),
            ((name, "--viewpoint", 0, 1), "--viewpoint"),
            ((name, "--normals", name), "--normals"),
            ((self.save("wide.txt", "1 2 3 4 5 6\n"),), "call them x, y and z"),
            ((self.save("c.npy", np.ones((4, 3), complex)),), "points are real"),
        ]:
            self.assert_refused("estimate_normals", *arguments, saying=saying)
