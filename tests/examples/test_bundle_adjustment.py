"""The bundle adjustment example, against dense Gauss-Newton in double with numerical Jacobians."""

import itertools
import re

import numpy as np
from harness import ProgramTest

CAMERAS, MOVING, POINTS = 6, 4, 64


def exponential(twist):
    x = np.zeros((4, 4))
    x[:3, :3] = np.cross(np.eye(3), twist[3:])
    x[:3, 3] = twist[:3]
    total = np.eye(4)
    for k in range(30, 0, -1):
        total = np.eye(4) + x @ total / k
    return total


def images(poses, points):
    x = np.einsum("cij,pj->pci", poses[:, :3, :3], points) + poses[:, :3, 3]
    return x[..., :2] / x[..., 2:]


def make_scene():
    """The true poses and points, and the noisy images."""
    drawn = itertools.count(1)
    poses = np.array([exponential([0, 0, 0, 0, 0.3 * c, 0]) for c in range(CAMERAS)])
    poses[:, 2, 3] = 4
    noise = np.sin([next(drawn) ** 2 for _ in range(POINTS * 18)]).reshape(POINTS, 18)
    points = noise[:, :3]
    return poses, points, images(poses, points) + 1e-3 * noise[:, 3:15].reshape(POINTS, CAMERAS, 2)


def moved(poses, points, step):
    twists = [*step[: 6 * MOVING].reshape(MOVING, 6), *np.zeros((CAMERAS - MOVING, 6))]
    turns = np.array([exponential(twist) if twist.any() else np.eye(4) for twist in twists])
    return turns @ poses, points + step[6 * MOVING :].reshape(POINTS, 3)


def adjust(poses, points, seen):
    nudges = 1e-7 * np.eye(6 * MOVING + 3 * POINTS)
    for _ in range(4):
        now = images(poses, points)
        columns = [(images(*moved(poses, points, nudge)) - now).ravel() / 1e-7 for nudge in nudges]
        step = np.linalg.lstsq(np.transpose(columns), (seen - now).ravel(), rcond=None)[0]
        poses, points = moved(poses, points, step)
    return poses, np.sqrt(np.sum((images(poses, points) - seen) ** 2) / (POINTS * CAMERAS))


class BundleAdjustment(ProgramTest):
    def test_it_finds_the_least_squares_solution(self):
        done = self.launch("bundle_adjustment")
        self.assertEqual(done.code, 0, done.stderr)
        errors = np.array(re.findall(r"error (\S+), ok", done.stdout), float)
        cameras = [line.split() for line in re.findall(r"camera \d:(.*)", done.stdout)]
        poses, error = adjust(*make_scene())
        self.assertGreater(errors[0], 50 * error)
        self.assertAlmostEqual(errors[-1] / error, 1, places=3)
        np.testing.assert_allclose(
            np.array(cameras, float).reshape(MOVING, 3, 4), poses[:MOVING, :3], atol=2e-5
        )
