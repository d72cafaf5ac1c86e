"""Makes each case's matrices, and checks its results."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .cases import PELE_SYSTEMS, Case
from .commands import ReportError

Array = NDArray[np.float64]
ELEMENT_TYPES: dict[str, type[np.float32] | type[np.float64]] = {
    "float": np.float32,
    "double": np.float64,
}
OK = 0
UNWRITTEN = 255
DOUBTFUL_SPACING = 100


@dataclass(frozen=True)
class Batch:
    a: Array
    b: Array


def gaussian(seed: int, *shape: int) -> Array:
    # Unlike numpy's newer generators, this one promises the same numbers in every version.
    return np.random.RandomState(seed).standard_normal(shape)


@cache
def well_conditioned(count: int, order: int) -> Array:
    """The better conditioned half of some Gaussian matrices. They pivot like any others."""
    candidates = gaussian(order, 2 * count, order, order)
    best = np.argsort(np.linalg.cond(candidates), kind="stable")[:count]
    return candidates[np.sort(best)]


@cache
def normal_equations(count: int, order: int) -> Array:
    """Of Gaussian Jacobians with twice the rows, whose unknowns' units differ a thousandfold."""
    units = 10 ** np.random.RandomState(order).uniform(-1.5, 1.5, (count, 1, order))
    jacobians = gaussian(order, count, 2 * order, order) * units
    return np.asarray(jacobians.swapaxes(1, 2) @ jacobians)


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


def make_batch(case: Case, count: int, data_folder: Path | None) -> Batch:
    n = case.order
    b = gaussian(0, count, n)
    if case.data == "poses" and data_folder:
        a = np.resize(read_poses(data_folder / "poses"), (count, n, n))
    elif case.data == "pele" and data_folder:
        systems = sorted((data_folder / "matrices" / "pele" / PELE_SYSTEMS[n]).iterdir())
        a = np.resize([read_matrix_market(each / "A.mtx") for each in systems], (count, n, n))
        b = np.resize([read_matrix_market(each / "b.mtx") for each in systems], (count, n))
    elif case.operation == "cholesky":
        a = normal_equations(count, n).copy()
        b *= np.sqrt(a.diagonal(axis1=1, axis2=2))
    elif case.data == "dominant":
        a = gaussian(n, count, n, n) + 2 * n * np.eye(n)
    else:
        a = well_conditioned(count, n).copy()
    element = ELEMENT_TYPES[case.precision]
    if case.data == "doubtful" and case.operation == "cholesky":
        doubtful = a[::DOUBTFUL_SPACING]
        doubtful[:, -1] = doubtful[:, 0]
        doubtful[:, :, -1] = doubtful[:, :, 0]
        doubtful[:, -1, -1] *= 1 + 16 * float(np.finfo(element).eps)
    elif case.data == "doubtful":
        # Two rows that differ in their last four bits: regular, but no fast check can accept it.
        doubtful = a[::DOUBTFUL_SPACING]
        doubtful[:, -1] = doubtful[:, 0] + 16 * float(np.finfo(element).eps) * doubtful[:, -1]
    return Batch(a.astype(element).astype(np.float64), b.astype(element).astype(np.float64))


def in_layout(case: Case, matrices: Array) -> Array:
    return matrices.swapaxes(1, 2) if case.layout == "column" else matrices


def write_batch(case: Case, batch: Batch, stem: Path) -> None:
    """Writes the files that driver.cuh reads."""
    element = ELEMENT_TYPES[case.precision]
    in_layout(case, batch.a).astype(element, order="C").tofile(f"{stem}.a")
    batch.b.astype(element).tofile(f"{stem}.b")
    results = batch.b if case.is_solve else batch.a
    np.full(results.shape, np.nan, element).tofile(f"{stem}.results")
    np.full(len(batch.a), UNWRITTEN, np.uint8).tofile(f"{stem}.statuses")


def check_results(case: Case, batch: Batch, stem: Path) -> None:
    """Keeps a kernel that is cheap because it is wrong from being counted."""
    element = ELEMENT_TYPES[case.precision]
    results = np.fromfile(f"{stem}.results", element).astype(np.float64)
    statuses = np.fromfile(f"{stem}.statuses", np.uint8)
    if case.is_solve:
        x, sides = results.reshape(*batch.b.shape, 1), batch.b[:, :, None]
    else:
        x, sides = in_layout(case, results.reshape(batch.a.shape)), np.eye(case.order)

    def norms(matrices: Array) -> Array:
        return np.asarray(np.abs(matrices).sum(axis=2).max(axis=1))

    tolerance = 32 * case.order * float(np.finfo(element).eps)
    is_accurate = norms(batch.a @ x - sides) <= tolerance * norms(batch.a) * norms(x)
    may_be_flagged = np.full(len(statuses), False)
    if case.data == "doubtful":
        may_be_flagged[::DOUBTFUL_SPACING] = True
    is_sound = np.where(statuses == OK, is_accurate, may_be_flagged & (statuses != UNWRITTEN))
    if not is_sound.all():
        wrong = np.flatnonzero(~is_sound)
        raise ReportError(
            f"{case}: {len(wrong)} of {len(statuses)} results are wrong; "
            f"the first is matrix {wrong[0]}, with status {statuses[wrong[0]]}"
        )
