"""solve_systems against numpy, on the backend under test."""

import numpy as np
from harness import (
    COMPLEX_PRECISIONS,
    NON_FINITE,
    NOT_POSITIVE_DEFINITE,
    OK,
    ON_SIMULATOR,
    PRECISIONS,
    SINGULAR,
    ProgramTest,
    gaussian,
    well_conditioned,
    widened,
)


def matrix_market(matrix, symmetry="general"):
    """With a symmetry, only the lower triangle is written."""
    rows, columns = matrix.shape
    top = {"general": -columns, "skew-symmetric": 1}.get(symmetry, 0)
    values = [matrix[i, j].item() for j in range(columns) for i in range(max(j + top, 0), rows)]
    field = "complex" if np.iscomplexobj(matrix) else "real"
    lines = [f"{z.real!r} {z.imag!r}\n" if field == "complex" else f"{z!r}\n" for z in values]
    return f"%%MatrixMarket matrix array {field} {symmetry}\n{rows} {columns}\n" + "".join(lines)


def positive_definite(shape, dtype):
    root = well_conditioned(shape, dtype)
    return root @ root.conj().swapaxes(-1, -2)


def solve_vectors(a, b):
    return np.linalg.solve(widened(a), widened(b)[..., None])[..., 0]


class SolveSystems(ProgramTest):
    def solve(self, a, b, *arguments, **options):
        files = self.save("a.npy", a), self.save("b.npy", b)
        return self.compute("solve_systems", *files, *arguments, **options)

    def test_a_batch_of_every_small_order_is_solved_in_its_own_precision(self):
        for dtype in PRECISIONS.values():
            for n in range(1, 33):
                with self.subTest(dtype=dtype, n=n):
                    a, b = well_conditioned((9, n, n), dtype), gaussian((9, n), dtype)
                    done = self.solve(a, b)
                    self.assert_close(done.x, solve_vectors(a, b), dtype, axes=-1)
                    self.assertEqual(done.status.tolist(), [OK] * 9)

    def test_large_and_complex_systems_are_solved_for_several_columns(self):
        dtypes = *PRECISIONS.values(), *COMPLEX_PRECISIONS.values()
        cases = [(n, dtype) for n in (1, 5, 20, 33, 65) for dtype in dtypes]
        cases.append((125, np.complex128))  # Beyond shared memory: a GPU call needs its workspace.
        if not ON_SIMULATOR:
            cases += [(512, np.float64), (512, np.complex64)]
        for n, dtype in cases:
            with self.subTest(dtype=dtype, n=n):
                count = 9 if n < 32 else 2
                a, b = well_conditioned((count, n, n), dtype), gaussian((count, n, 2), dtype)
                done = self.solve(a, b)
                self.assert_close(done.x, np.linalg.solve(widened(a), widened(b)), dtype)
                self.assertEqual(done.status.tolist(), [OK] * count)

    def test_cholesky_solves_positive_definite_systems_in_each_precision(self):
        for dtype in *PRECISIONS.values(), *COMPLEX_PRECISIONS.values():
            for n, columns in (3, 1), (16, 1), (40, 2):
                with self.subTest(dtype=dtype, n=n):
                    a, b = positive_definite((3, n, n), dtype), gaussian((3, n, columns), dtype)
                    done = self.solve(a, b, "--method", "cholesky")
                    self.assert_close(done.x, np.linalg.solve(widened(a), widened(b)), dtype)
                    self.assertRegex(done.stdout, "method: +cholesky")
                    self.assertEqual(done.stderr, "")

    def test_cholesky_takes_the_lower_triangle_and_says_so(self):
        a, b = positive_definite((3, 5, 5), np.complex128), gaussian((3, 5), np.complex128)
        given = a.copy()
        given[0] = np.tril(a[0])
        given[1, 0, 4] = np.nan
        done = self.solve(given, b, "--method", "cholesky")
        self.assert_close(done.x, solve_vectors(a, b), np.complex128, axes=-1)
        self.assertIn("a.npy is not Hermitian in 2 of its matrices", done.stderr)
        self.assertRegex(done.stdout, r"worst residual: +\d\.\de-1[5-9]")

    def test_only_cholesky_refuses_an_indefinite_matrix(self):
        a = np.array([[[1.0, 2], [2, 1]], [[2, 1], [1, 2]], [[2, 1], [np.inf, 2]]])
        done = self.solve(a, np.ones((3, 2)), "--method", "cholesky", code=1)
        self.assertEqual(done.status.tolist(), [NOT_POSITIVE_DEFINITE, OK, NON_FINITE])
        self.assertEqual(np.isnan(done.x).all(axis=1).tolist(), [True, False, True])
        self.assertIn("system 0 is not_positive_definite", done.stdout)
        self.assertRegex(self.solve(a[:2], np.ones((2, 2))).stdout, "method: +lu")
        self.assert_refused("solve_systems", "a.npy", "b.npy", "--method", "qr", saying="--method")

    def test_x_is_complex_if_either_a_or_b_is(self):
        for a_type, b_type, arguments, dtype in [
            (np.float32, np.complex64, (), np.complex64),
            (">c16", np.float64, (), np.complex128),
            (np.complex64, np.float64, ("--precision", "double"), np.complex128),
            (np.float64, np.complex128, ("--precision", "float"), np.complex64),
        ]:
            with self.subTest(a=a_type, b=b_type):
                a, b = well_conditioned((4, 6, 6), a_type), gaussian((4, 6), b_type)
                done = self.solve(a, b, *arguments)
                self.assert_close(done.x, solve_vectors(a, b), dtype, axes=-1)
                self.assertRegex(done.stdout, "4 of order 6 in complex (float|double)")

    def test_an_imaginary_part_too_large_for_float_is_pointed_out(self):
        done = self.solve(np.eye(2), np.array([1, 1e300j]), "--precision", "float", code=1)
        self.assertEqual(done.status.tolist(), [NON_FINITE])
        self.assertEqual(done.stderr, "note: b.npy: 1 number became infinite in complex float\n")

    def test_complex_matrix_market_is_solved_in_every_symmetry(self):
        g, b = gaussian((6, 6), np.complex128), gaussian((6, 2))
        self.save("b.mtx", matrix_market(b))
        for symmetry, a in [
            ("general", g),
            ("symmetric", g + g.T),
            ("hermitian", g + g.conj().T),
            ("skew-symmetric", g - g.T),
        ]:
            with self.subTest(symmetry=symmetry):
                self.save("a.mtx", matrix_market(a, symmetry))
                done = self.compute("solve_systems", "a.mtx", "b.mtx")
                self.assert_close(done.x, np.linalg.solve(a, b), np.complex128)

    def test_x_has_the_shape_of_b_and_statuses_have_its_batch_axes(self):
        for n in (3, 13):
            for a_batch, b_batch, columns in [
                ((), (), None),
                ((), (), 1),
                ((), (), 40),
                ((2, 5), (2, 5), None),
                ((n,), (n,), None),
                ((7,), (7,), 2),
                ((2,), (2,), 7),
                ((2,), (2,), n),
                ((), (6,), None),
                ((1,), (6,), None),
                ((), (6,), 2),
                ((1,), (2,), 6),
            ]:
                with self.subTest(n=n, a=a_batch, b=b_batch, columns=columns):
                    a = well_conditioned((*a_batch, n, n))
                    b = gaussian((*b_batch, n, columns) if columns else (*b_batch, n))
                    done = self.solve(np.asfortranarray(a), b)
                    each_a = np.broadcast_to(a, (*b_batch, n, n))
                    x = np.linalg.solve(each_a, b) if columns else solve_vectors(each_a, b)
                    self.assert_close(done.x, x, np.float64, axes=-2 if columns else -1)
                    self.assertEqual(done.status.shape, b_batch or (1,))
                    self.assertEqual(done.stderr, "")

    def test_a_square_b_for_one_a_is_columns_and_a_note_says_so(self):
        a, b = well_conditioned((5, 5)), gaussian((5, 5))
        done = self.solve(a, b)
        self.assert_close(done.x, np.linalg.solve(a, b), np.float64)
        self.assertIn("b.npy: B is square, and its columns are the right-hand sides", done.stderr)

    def test_an_empty_batch_succeeds(self):
        for a in (np.zeros((0, 5, 5)), np.eye(5)):
            done = self.solve(a, np.zeros((0, 5)))
            self.assertEqual((done.x.shape, done.status.shape), ((0, 5), (0,)))

    def test_bad_systems_are_reported_and_cost_the_others_nothing(self):
        for n, columns, dtype in [(6, 1, np.float64), (6, 8, np.float64), (40, 3, np.complex128)]:
            a, b = well_conditioned((5, n, n), dtype), gaussian((5, n, columns), dtype)
            a[0, 2], a[2, 1, 1], b[3, 4, -1] = 0, np.inf, np.nan
            done = self.solve(a, b, code=1)
            self.assertEqual(done.status.tolist(), [SINGULAR, OK, NON_FINITE, NON_FINITE, OK])
            self.assertTrue(np.isnan(done.x[[0, 2, 3]]).all())
            self.assert_close(done.x[[1, 4]], np.linalg.solve(a[[1, 4]], b[[1, 4]]), dtype)
            self.assertIn("system 3 is non_finite", done.stdout)

    def test_precision_settles_two_npy_files_of_different_types(self):
        a, b = well_conditioned((4, 5, 5), np.float32), gaussian((4, 5))
        for name, dtype in PRECISIONS.items():
            done = self.solve(a, b, "--precision", name)
            self.assert_close(done.x, solve_vectors(a, b), dtype, axes=-1)

    def test_matrix_market_is_double_unless_the_other_file_is_float32(self):
        a, b = well_conditioned((7, 7)), gaussian((7, 1))
        self.save("a.mtx", matrix_market(a))
        self.save("b.mtx", matrix_market(b))
        self.save("b.npy", b.astype(np.float32))
        for b_file, dtype in [("b.mtx", np.float64), ("b.npy", np.float32)]:
            done = self.compute("solve_systems", "a.mtx", b_file)
            self.assert_close(done.x, np.linalg.solve(a, b), dtype)

    def test_the_printed_residual_is_the_worst_one(self):
        for dtype in (np.float32, np.complex64):
            a, b = well_conditioned((20, 6, 6), dtype), gaussian((20, 6, 2), dtype)
            done = self.solve(a, b)
            a, b, x = widened(a), widened(b), widened(done.x)
            worst = (abs(a @ x - b).max(1) / (abs(a) @ abs(x) + abs(b)).max(1)).max(1)
            self.assertIn(f"{worst.max():.1e} (relative; system {worst.argmax()})", done.stdout)
