"""The data, their layouts, and the checks of the results."""

import unittest
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from cost_report import batches, cases, storage, toolchain
from cost_report.cases import Case
from cost_report.commands import ReportError
from cost_report.operations import OPERATIONS

COUNT, ORDER = 4, 5


def eliminate(a):
    lu, pivots = a.copy(), []
    for k in range(len(a)):
        pivots.append(k + np.abs(lu[k:, k]).argmax())
        lu[[k, pivots[-1]]] = lu[[pivots[-1], k]]
        lu[k + 1 :, k] /= lu[k, k]
        lu[k + 1 :, k + 1 :] -= np.outer(lu[k + 1 :, k], lu[k, k + 1 :])
    return lu, np.array(pivots)[:, None] + 1


def derivative(loss, at):
    """By a complex step, so that it shares no formula with the checks."""
    steps = 1e-30j * np.eye(at.size).reshape(-1, *at.shape)
    return np.array([loss(at + step).imag for step in steps]).reshape(at.shape) * 1e30


def right_results(case, a, b, gradient):
    """For one matrix, in the order of the operation's outputs."""
    solve, inverse, determinant = np.linalg.solve, np.linalg.inv, np.linalg.det

    def solve_gradients(used):
        return (
            derivative(lambda a: (gradient * solve(used(a), b)).sum(), a),
            derivative(lambda b: (gradient * solve(a, b)).sum(), b),
        )

    results = {
        "lu_factor": lambda: eliminate(a),
        "lu_solve_transposed": lambda: [solve(a.T, b)],
        "inverse": lambda: [inverse(a)],
        "lu_inverse": lambda: [inverse(a)],
        "inverse_positive_definite": lambda: [inverse(a)],
        "determinant": lambda: [determinant(a)],
        "slogdet": lambda: np.linalg.slogdet(a),
        "logdet_positive_definite": lambda: [np.log(determinant(a).real)],
        "cholesky": lambda: [np.linalg.cholesky(a)],
        "inverse_vjp": lambda: [derivative(lambda a: (gradient * inverse(a)).sum(), a)],
        "slogdet_vjp": lambda: [gradient * derivative(determinant, a) / determinant(a)],
        "solve_vjp": lambda: solve_gradients(lambda a: a),
        "solve_positive_definite_vjp": lambda: solve_gradients(lambda a: (a + a.T) / 2),
    }
    return results.get(case.operation, lambda: [solve(a, b)])()


def check(case, spoiled=None, factor=1, status=0):
    """Checks right results, after scaling matrix 2's last row in one output."""
    batch = batches.make_batch(case, COUNT, None)
    gradients = batch.get(case.row.inputs[-1], batch["b"])  # Pivots are not in the batch.
    inputs = zip(batch["a"], batch["b"], gradients, strict=True)
    results = [right_results(case, *each) for each in inputs]
    with TemporaryDirectory() as folder:
        stem = Path(folder, "0")
        for name, items in zip(case.row.outputs, zip(*results, strict=True), strict=True):
            matrices = np.array([np.atleast_2d(each) for each in items])
            if name == spoiled:
                matrices[2, -1] = matrices[2, -1] * factor
            storage.place_of(case, name).write(stem, COUNT, matrices)
        Path(folder, "0.statuses").write_bytes(bytes([0, 0, status, 0]))
        batches.check_results(case, batch, stem)


class Results(unittest.TestCase):
    def assert_refused(self, case, **fault):
        with self.assertRaisesRegex(ReportError, "1 of 4 results are wrong.*matrix 2"):
            check(case, **fault)

    def test_every_output_of_every_operation_must_be_right(self):
        for case in cases.combine(OPERATIONS, [ORDER], cases.PRECISIONS, data=["gaussian"]):
            with self.subTest(str(case)):
                check(case)
                for output in case.row.outputs:
                    self.assert_refused(case, spoiled=output, factor=0.99)

    def test_only_a_hard_matrix_may_be_flagged(self):
        case = Case("float", "solve", "checked", 3)
        self.assert_refused(case, spoiled="x", factor=np.nan)
        self.assert_refused(case, status=1)
        self.assert_refused(replace(case, data="gaussian"), status=1)
        check(replace(case, data="thin-1000"), status=1)
        self.assert_refused(replace(case, data="thin-1000"), status=storage.UNWRITTEN)


class Data(unittest.TestCase):
    def batch(self, data, order=16, operation="solve", extent="static"):
        case = Case("double", operation, "checked", order, extent=extent, data=data)
        return batches.make_batch(case, 8, None)

    def test_each_kind_has_its_structure(self):
        for operation in ("solve", "cholesky"):
            blocks, banded, sparse, scaled = (
                self.batch(data, operation=operation)["a"]
                for data in ("block-triangular", "banded", "sparse", "column-units")
            )
            self.assertTrue(blocks[:, :8, :8].all() and not blocks[:, 8:, :8].any())
            self.assertTrue(banded[:, 2, 0].all() and not np.tril(banded, -3).any())
            self.assertLess(np.count_nonzero(sparse), 0.3 * sparse.size)
            sizes = np.abs(scaled).max(axis=1)
            self.assertTrue((sizes.max(axis=1) > 1000 * sizes.min(axis=1)).all())
        self.assertEqual(np.count_nonzero(self.batch("unit-b")["b"], axis=1).tolist(), [[1]] * 8)
        np.testing.assert_allclose(np.linalg.cond(self.batch("thin-300", 3)["a"]), 300**2)

    def test_mixed_orders_lie_in_the_corner(self):
        batch = self.batch("clean", extent="orders")
        self.assertEqual(batch["orders"].ravel().tolist(), [16, 15, 14, 13] * 2)
        self.assertEqual(np.linalg.matrix_rank(batch["a"]).tolist(), [16, 15, 14, 13] * 2)

    def test_each_layout_stores_what_it_says(self):
        for layout, expected in (
            ("row", [1, 2, 3, 4]),
            ("column", [1, 3, 2, 4]),
            ("padded", [1, 3, np.nan, 2, 4, np.nan]),
            ("packed", [1, 3, 4]),
        ):
            place = storage.place_of(Case("float", "cholesky", "checked", 2, layout), "a")
            with TemporaryDirectory() as folder:
                place.write(Path(folder, "0"), 1, np.array([[[1, 2], [3, 4]]]))
                np.testing.assert_equal(np.fromfile(f"{folder}/0.a", np.float32), expected)


class Cases(unittest.TestCase):
    def test_the_baseline_guards_every_operation(self):
        self.assertEqual({case.operation for case in cases.guarded()[90]}, set(OPERATIONS))

    def test_only_a_routine_that_is_counted_above_order_32_keeps_its_large_kernels(self):
        chosen = cases.combine(["solve", "inverse"], [32], extents=["run-time"])
        source = toolchain.source_for([*chosen, replace(chosen[0], order=33)], [])
        self.assertIn("largest_counted_order<routine<inverse_operation", source)
        self.assertNotIn("solve_operation", source)
