"""Makes each kind of data."""

from functools import cache
from pathlib import Path

import numpy as np

from .cases import PELE_SYSTEMS, THIN_DATA, Case
from .checks import Array
from .commands import ReportError
from .storage import ELEMENT_TYPES

DOUBTFUL_SPACING = 100
HALF_BANDWIDTH = 2
SPARSE_ENTRIES_IN_ROW = 3  # On average, beside the diagonal.


def gaussian(seed: int, is_complex: bool, *shape: int) -> Array:
    # Unlike numpy's newer generators, this one promises the same numbers in every version.
    generator = np.random.RandomState(seed)
    real = generator.standard_normal(shape)
    return real + 1j * generator.standard_normal(shape) if is_complex else real


def units(count: int, order: int, decades: int) -> Array:
    """A scale for each column."""
    return 10 ** np.random.RandomState(order).uniform(-decades / 2, decades / 2, (count, 1, order))


def pattern(data: str, count: int, order: int) -> Array:
    """Where the matrices have entries."""
    rows, columns = np.indices((order, order))
    if data == "block-triangular":
        return np.asarray((rows < order // 2) | (columns >= order // 2))
    if data == "banded":
        return np.asarray(abs(rows - columns) <= HALF_BANDWIDTH)
    if data == "sparse":
        draws = np.random.RandomState(order).uniform(size=(count, order, order))
        return np.asarray((rows == columns) | (draws < min(SPARSE_ENTRIES_IN_ROW / order, 0.5)))
    return np.full((order, order), True)


@cache
def general(data: str, is_complex: bool, count: int, order: int) -> Array:
    if data in ("gaussian", "dominant"):
        shift = 2 * order if data == "dominant" else 0
        return gaussian(order, is_complex, count, order, order) + shift * np.eye(order)
    # The better conditioned half of a sample. They pivot like any others.
    sample = gaussian(order, is_complex, 2 * count, order, order) * pattern(data, 2 * count, order)
    best = sample[np.sort(np.argsort(np.linalg.cond(sample), kind="stable")[:count])]
    return np.asarray(best * units(count, order, 6) if data == "column-units" else best)


@cache
def positive_definite(data: str, is_complex: bool, count: int, order: int) -> Array:
    """Normal equations, of Gaussian Jacobians with twice the rows."""
    jacobians = gaussian(order, is_complex, count, 2 * order, order)
    if data in ("clean", "doubtful", "column-units"):
        jacobians *= units(count, order, 6 if data == "column-units" else 3)
    a = jacobians.conj().mT @ jacobians
    lower = np.tril(pattern(data, count, order))
    if data == "dominant" or not (lower | lower.mT).all():
        a *= lower | lower.mT
        # Without those entries it may be indefinite.
        shift = 2 * order - np.linalg.eigvalsh(a)[:, :1, None]
        a += shift * np.eye(order) * (order if data == "dominant" else 1)
    return np.asarray(a)


def thin_covariances(count: int, thinness: int) -> Array:
    """Discs, needles and shapes between them, turned every way."""
    rotations = np.linalg.qr(gaussian(3, False, count, 3, 3)).Q
    powers = np.resize([[0, 0, 1], [0, 0.5, 1], [0, 1, 1]], (count, 1, 3))
    axes = rotations / thinness**powers
    return np.asarray(axes @ axes.mT)


def read_matrix_market(path: Path) -> Array:
    header, *lines = path.read_text().splitlines()
    sizes, *entries = (line.split() for line in lines if line and not line.startswith("%"))
    rows, columns = int(sizes[0]), int(sizes[1])
    if "array" in header:
        return np.array(entries, dtype=np.float64).reshape(columns, rows).T
    matrix = np.zeros((rows, columns))
    for row, column, value in entries:
        matrix[int(row) - 1, int(column) - 1] = float(value)
    return matrix


def read_poses(folder: Path) -> Array:
    """A vehicle's path, and poses that lie thousands of kilometres from the origin."""
    kitti = np.loadtxt(folder / "kitti_00_gt.txt").reshape(-1, 3, 4)
    last_rows = np.tile([0.0, 0.0, 0.0, 1.0], (len(kitti), 1, 1))
    far = np.load(folder / "georeferenced.npy").reshape(-1, 4, 4)
    return np.concatenate([far, np.concatenate([kitti, last_rows], axis=1)])


def read_pele(folder: Path, order: int, file: str) -> Array:
    systems = sorted((folder / "matrices" / "pele" / PELE_SYSTEMS[order]).iterdir())
    return np.array([read_matrix_market(each / file) for each in systems])


def make_doubtful(case: Case, a: Array) -> None:
    """Two rows that differ in their last four bits: regular, but no fast check can accept it."""
    last_bits = 16 * float(np.finfo(ELEMENT_TYPES[case.precision]).eps)
    if case.row.matrix == "positive definite":
        a[:, -1] = a[:, 0]
        a[:, :, -1] = a[:, :, 0]
        a[:, -1, -1] *= 1 + last_bits
    else:
        a[:, -1] = a[:, 0] + last_bits * a[:, -1]


def make_systems(case: Case, count: int, n: int, folder: Path | None) -> tuple[Array, Array]:
    """Returns a and b."""
    matrix, k = case.row.matrix, case.row.rhs_count
    b = gaussian(0, case.is_complex, count, n, k)
    if case.data in ("poses", "pele"):
        if not folder:
            raise ReportError(f"{case}: name the folder of real data with --data")
        if case.data == "poses":
            a = np.resize(read_poses(folder / "poses"), (count, n, n))
        else:
            a = np.resize(read_pele(folder, n, "A.mtx"), (count, n, n))
            b[:, :, 0] = np.resize(read_pele(folder, n, "b.mtx"), (count, n))
    elif case.data in THIN_DATA:
        a = thin_covariances(count, THIN_DATA[case.data])
    elif matrix == "positive definite":
        a = positive_definite(case.data, case.is_complex, count, n).copy()
        b *= np.sqrt(a.diagonal(axis1=1, axis2=2).real)[:, :, None]
    else:
        a = general(case.data, case.is_complex, count, n).copy()

    if case.data == "unit-b":
        b = np.eye(n)[(np.arange(count)[:, None] + np.arange(k)) % n].mT
    if matrix == "unit determinant":  # Or it would overflow at the larger orders.
        a /= np.exp(np.linalg.slogdet(a).logabsdet / n)[:, None, None]
    if case.data == "doubtful":
        make_doubtful(case, a[::DOUBTFUL_SPACING])
    if matrix == "triangular":  # A random triangle's condition number grows exponentially.
        a = np.linalg.qr(a).R
    if matrix == "positive definite":  # Exactly, since only one triangle is read.
        a = (a + a.conj().mT) / 2
    return a, b
