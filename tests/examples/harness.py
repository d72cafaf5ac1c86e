"""Runs the example programs as a user would. CTest sets the PIVLET_* variables."""

import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PROGRAMS = Path(os.environ["PIVLET_EXAMPLES"])
BACKEND = os.environ.get("PIVLET_BACKEND", "cpu")
LAUNCHER = [word for word in os.environ.get("PIVLET_LAUNCHER", "").split("|") if word]
OK, ILL_CONDITIONED, SINGULAR, NON_FINITE = range(4)
NOT_POSITIVE_DEFINITE = 6
PRECISIONS = {"float": np.float32, "double": np.float64}
COMPLEX_PRECISIONS = {"float": np.complex64, "double": np.complex128}
TOLERANCE = {np.float32: 1e-5, np.float64: 1e-12, np.complex64: 1e-5, np.complex128: 1e-12}
ON_SIMULATOR = bool(LAUNCHER)


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str
    x: np.ndarray | None = None
    status: np.ndarray | None = None


def draw(rng, shape, dtype):
    real = rng.normal(size=shape)
    return real + 1j * rng.normal(size=shape) if np.dtype(dtype).kind == "c" else real


def well_conditioned(shape, dtype=np.float64, seed=0):
    """Returns unsymmetric matrices whose singular values are from 1 to 2."""
    rng = np.random.default_rng(seed)
    matrices = np.empty(shape, dtype)
    for index in np.ndindex(shape[:-2]):
        left, right = (np.linalg.qr(draw(rng, shape[-2:], dtype))[0] for _ in range(2))
        matrices[index] = left * rng.uniform(1, 2, shape[-1]) @ right
    return matrices


def gaussian(shape, dtype=np.float64):
    return draw(np.random.default_rng(1), shape, dtype).astype(dtype)


def widened(array):
    return array.astype(np.result_type(array, np.float64))


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, name, content):
        if isinstance(content, str):
            (self.folder / name).write_text(content, encoding="utf-8")
        else:
            np.save(self.folder / name, content)
        return name

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def launch(self, program, *arguments, **options):
        command = [*LAUNCHER, str(PROGRAMS / program), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, timeout=600, check=False, **options
        )
        return Outcome(
            done.returncode, done.stdout.decode("latin-1"), done.stderr.decode("latin-1")
        )

    def compute(self, program, *arguments, code=0, **options):
        """Runs on the backend under test, checks the exit code, and loads the outputs.

        With `code=None`, the statuses say what the exit code must be.
        """
        outputs = ["--backend", BACKEND, "--out", "x.npy", "--status", "s.npy"]
        outcome = self.launch(program, *arguments, *outputs, **options)
        self.assertIn(
            outcome.code, (0, 1) if code is None else (code,), outcome.stdout + outcome.stderr
        )
        self.assertRegex(outcome.stdout, rf"backend: +{BACKEND} \(")
        outcome.x, outcome.status = np.load(self.folder / "x.npy"), np.load(self.folder / "s.npy")
        self.assertTrue(outcome.x.flags.c_contiguous)
        self.assertEqual(outcome.status.dtype, np.uint8)
        if code is None:
            self.assertEqual(outcome.code, int(outcome.status.any()))
        return outcome

    def assert_refused(self, program, *arguments, saying, **options):
        """Checks for exit code 2, the message, and that no file was made or changed."""
        before = self.contents()
        outcome = self.launch(program, *arguments, **options)
        self.assertEqual(outcome.code, 2, outcome.stdout + outcome.stderr)
        self.assertIn(saying, outcome.stderr)
        self.assertEqual(outcome.stdout, "")
        self.assertEqual(self.contents(), before)

    def assert_close(self, found, expected, dtype, axes=(-2, -1)):
        """Compares each item of a batch, relative to that item's largest entry."""
        self.assertEqual(found.dtype, dtype)
        self.assertEqual(found.shape, expected.shape)
        error = np.abs(found - expected).max(axes) / np.abs(expected).max(axes)
        growth = max(1, np.max(np.take(found.shape, axes)) / 32)  # Rounding errors add up with n.
        self.assertLessEqual(np.max(error, initial=0), TOLERANCE[dtype] * growth)
