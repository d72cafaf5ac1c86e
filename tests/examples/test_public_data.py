"""The programs on public poses and matrices, read here without the programs' readers."""

import json
import os
import unittest
from pathlib import Path

import numpy as np
from harness import PRECISIONS, ProgramTest

DATA = Path(os.environ.get("PIVLET_TEST_DATA", ""))
LARGEST_ORDER = 32


def load_poses(path):
    if path.suffix == ".npy":
        return np.load(path).astype(float)
    if path.suffix == ".json":
        return np.array([f["transform_matrix"] for f in json.loads(path.read_text())["frames"]])
    rows = np.loadtxt(path)
    if rows.shape[1] == 12:
        rows = np.hstack([rows, np.tile([0, 0, 0, 1], (len(rows), 1))])
    return rows.reshape(-1, 4, 4)


def load_matrix_market(path):
    """Complex matrices come back as their real part."""
    banner, *lines = path.read_text().splitlines()
    size, *entries = [line.split() for line in lines if line.strip() and line[0] != "%"]
    shape = int(size[0]), int(size[1])
    if "array" in banner:
        return np.array(entries, float).reshape(shape, order="F")
    matrix = np.zeros(shape)
    for row, column, *value in entries:
        matrix[int(row) - 1, int(column) - 1] += float(value[0]) if value else 1
    return matrix + np.tril(matrix, -1).T if "symmetric" in banner else matrix


@unittest.skipUnless(DATA.name, "PIVLET_TEST_DATA is not set")
class PublicData(ProgramTest):
    def files(self, pattern):
        found = sorted(path for path in DATA.glob(pattern) if path.is_file())
        self.assertTrue(found, f"no {pattern} in {DATA}")
        return found

    def test_every_pose_is_ok_and_agrees_with_lapack(self):
        for path in self.files("poses/**/*"):
            if path.name.startswith("tum_"):
                self.assert_refused("invert_cameras", path, saying="TUM trajectories")
                continue
            for precision, dtype in PRECISIONS.items():
                with self.subTest(path=path.name, precision=precision):
                    done = self.compute("invert_cameras", path, "--precision", precision)
                    expected = np.linalg.inv(load_poses(path))
                    self.assertFalse(done.status.any())
                    self.assert_close(done.x, expected, dtype)
                    # A far-away pose's translation would hide a wrong rotation.
                    self.assert_close(done.x[..., :3, :3], expected[..., :3, :3], dtype)

    def test_every_pele_system_is_ok_and_agrees_with_lapack(self):
        for path in self.files("matrices/pele/*/*/A.mtx"):
            files = path, path.with_name("b.mtx")
            a, b = map(load_matrix_market, files)
            if len(a) > LARGEST_ORDER:
                self.assert_refused("solve_systems", *files, saying=f"n is {len(a)}, but")
                continue
            for precision, dtype in PRECISIONS.items():
                with self.subTest(path=path, precision=precision):
                    done = self.compute("solve_systems", *files, "--precision", precision)
                    self.assertFalse(done.status.any())
                    self.assert_close(done.x, np.linalg.solve(a, b), dtype)

    def test_collection_matrices_are_ok_in_double_or_refused_for_size_or_type(self):
        for path in self.files("matrices/*.mtx"):
            with self.subTest(path=path.name):
                a = load_matrix_market(path)
                b = self.save("b.npy", a.sum(1, keepdims=True))
                if "complex" in path.read_text().partition("\n")[0]:
                    self.assert_refused("solve_systems", path, b, saying="complex matrices are not")
                elif len(a) > LARGEST_ORDER:
                    self.assert_refused("solve_systems", path, b, saying=f"n is {len(a)}, but")
                else:
                    done = self.compute("solve_systems", path, b)
                    self.assertFalse(done.status.any())
                    self.assert_close(done.x, np.ones((len(a), 1)), np.float64)
