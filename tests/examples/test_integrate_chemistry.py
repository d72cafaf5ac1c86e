"""integrate_chemistry against references from outside it, on the backend under test."""

import re

import numpy as np
from harness import BACKEND, ProgramTest

# The solution at t = 1e11 in rober.f of the Test Set for IVP Solvers (University of Bari).
PUBLISHED = [0.2083340149701255e-7, 0.8333360770334713e-13, 0.9999999791665050]
TOLERANCE = 1e-5


def late_solution(count, time):
    """Once little A is left, B follows it, k1 A = k3 B, and (A + B)' = -k2 B² can be solved."""
    heat = np.arange(count) / count
    k1, k2, k3 = 0.04 * 100**heat, 3e7 * 2**heat, 1e4 * 5**heat
    a = (1 + k1 / k3) * (k3 / k1) ** 2 / (k2 * time)
    return np.stack([a, k1 * a / k3, 1 - a], axis=1)


class IntegrateChemistry(ProgramTest):
    def integrate(self, count, *arguments, code=0):
        options = "--count", count, "--backend", BACKEND, "--out", "y.npy"
        done = self.launch("integrate_chemistry", *options, *arguments)
        self.assertEqual(done.code, code, done.stdout + done.stderr)
        self.assertRegex(done.stdout, rf"backend: +{BACKEND} \(")
        self.assertIn("FAILED" if code else "every cell agrees with the reference", done.stdout)
        done.x = np.load(self.folder / "y.npy")
        self.assertEqual(done.x.shape, (count, 3))
        return done

    def test_the_first_cell_has_the_published_solution_and_each_follows_its_own_rates(self):
        y = self.integrate(70).x  # More than one block.
        np.testing.assert_allclose(y[0], PUBLISHED, rtol=TOLERANCE)
        np.testing.assert_allclose(y, late_solution(70, 1e11), rtol=TOLERANCE)

    def test_early_times_agree_with_the_reference_and_conserve_the_total(self):
        for time in (1e-7, 1e-3, 40):
            y = self.integrate(3, "--time", time).x
            np.testing.assert_allclose(y.sum(1), 1, rtol=1e-12)

    def test_a_status_rejects_a_step_that_is_too_long_and_the_result_stays_right(self):
        done = self.integrate(1, "--time", 1e17)
        self.assertGreater(int(re.search(r"(\d+) for a status", done.stdout)[1]), 0)
        np.testing.assert_allclose(done.x, late_solution(1, 1e17), rtol=TOLERANCE)

    def test_a_cell_that_cannot_finish_gives_up_and_says_so(self):
        done = self.integrate(1, "--time", 1e30, code=1)
        self.assertIn("1 cell gave up", done.stdout)
