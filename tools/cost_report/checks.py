"""Holds results against numpy, so that a kernel that is cheap because it is wrong is not counted.

A check takes the operands by name, each as matrices in double, and returns each matrix's error over
what a stable algorithm's error is proportional to. A right result gives a few unit roundoffs.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Operands = Mapping[str, Array]
Check = Callable[[Operands], Array]


def norms(matrices: Array) -> Array:
    return np.asarray(np.abs(matrices).sum(axis=2).max(axis=1))


def column_sizes(a: Array) -> Array:
    return np.asarray(np.abs(a).max(axis=1, keepdims=True))


def condition(a: Array) -> Array:
    """Whatever the units of the columns and the rows."""
    scaled = a / column_sizes(a)
    return np.asarray(np.linalg.cond(scaled / column_sizes(scaled.mT).mT))


def residual(a: Array, x: Array, b: Array) -> Array:
    """With the columns in equal units, or the largest would hide errors in the others."""
    sizes = column_sizes(a)
    return np.asarray(norms(a @ x - b) / (a.shape[1] * norms(a / sizes) * norms(x * sizes.mT)))


def difference(found: Array, expected: Array, scale: Array) -> Array:
    return np.asarray(norms(found - expected) / scale)


def solve(given: Operands) -> Array:
    return residual(given["a"], given["x"], given["b"])


def solve_transposed(given: Operands) -> Array:
    sizes = column_sizes(given["a"])
    return residual((given["a"] / sizes).mT, given["x"], given["b"] / sizes.mT)


def inverse(given: Operands) -> Array:
    return residual(given["a"], given["inverse"], np.eye(given["a"].shape[1]))


def lu_factor(given: Operands) -> Array:
    a, lu = given["a"].copy(), given["lu"]
    count, n, _ = a.shape
    each, pivots = np.arange(count), given["pivots"][:, :, 0].astype(int) - 1
    for step, rows in enumerate(pivots.T % n):
        a[each, step], a[each, rows] = a[each, rows], a[each, step]
    sizes = column_sizes(a)
    product = (np.tril(lu, -1) + np.eye(n)) @ np.triu(lu)
    errors = difference(product / sizes, a / sizes, n * norms(a / sizes))
    return np.where(((np.arange(n) <= pivots) & (pivots < n)).all(axis=1), errors, np.inf)


def cholesky(given: Operands) -> Array:
    a = given["a"]
    sizes = np.sqrt(a.diagonal(axis1=1, axis2=2).real)[:, :, None]
    factor, scaled = np.tril(given["factor"]) / sizes, a / sizes / sizes.mT
    return difference(factor @ factor.conj().mT, scaled, a.shape[1] * norms(scaled))


def determinant(given: Operands) -> Array:
    a = given["a"]
    return np.asarray(np.abs(given["determinant"].ravel() / np.linalg.det(a) - 1) / condition(a))


def logarithm(given: Operands) -> Array:
    a = given["a"]
    signs, expected = np.linalg.slogdet(a)
    errors = np.abs(given["logarithm"].ravel() - expected)
    errors += np.abs(np.ravel(given.get("sign", 1)) - signs)
    return np.asarray(errors / (condition(a) + a.shape[1] + np.abs(expected)))


def inverse_vjp(given: Operands) -> Array:
    a, gradient = given["a"], given["inverse_gradient"]
    x = np.linalg.inv(a).mT
    terms = np.sqrt(x**2 @ gradient**2 @ x**2)  # The size of the sums, had none of them cancelled.
    return difference(given["a_gradient"], -x @ gradient @ x, condition(a) * norms(terms))


def slogdet_vjp(given: Operands) -> Array:
    a = given["a"]
    expected = given["logarithm_gradient"] * np.linalg.inv(a).mT
    return difference(given["a_gradient"], expected, condition(a) * norms(expected))


def solve_vjp(given: Operands, is_symmetric: bool = False) -> Array:
    def solution_and_sensitivity(a: Array, b: Array) -> tuple[Array, Array]:
        x = np.linalg.solve(a, b)
        return x, np.abs(np.linalg.inv(a)) @ np.abs(a) @ np.abs(x)

    x, x_moves = solution_and_sensitivity(given["a"], given["b"])
    y, y_moves = solution_and_sensitivity(given["a"].mT, given["x_gradient"])
    product = (y @ x.mT + x @ y.mT) / 2 if is_symmetric else y @ x.mT
    product_moves = y_moves @ np.abs(x.mT) + np.abs(y) @ x_moves.mT
    return np.asarray(
        difference(given["a_gradient"], -product, norms(product_moves))
        + difference(given["b_gradient"], y, norms(y_moves))
    )


def symmetric_solve_vjp(given: Operands) -> Array:
    return solve_vjp(given, is_symmetric=True)


def rebuilt(a: Array, product: Array, *orthonormal: Array) -> Array:
    errors = difference(product, a, norms(a))
    for q in orthonormal:
        errors += norms(q.conj().mT @ q - np.eye(q.shape[2]))
    return np.asarray(errors / a.shape[1])


def qr(given: Operands) -> Array:
    return rebuilt(given["tall"], given["q"] @ np.triu(given["r"]), given["q"])


def least_squares(given: Operands) -> Array:
    a, expected = given["tall"], np.linalg.pinv(given["tall"]) @ given["tall_b"]
    return difference(given["x"], expected, np.linalg.cond(a) ** 2 * (1 + norms(expected)))


def symmetric_eigen(given: Operands) -> Array:
    lower, values = np.tril(given["a"]), given["values"]
    a = (lower + lower.conj().mT) * (1 - np.eye(lower.shape[1]) / 2)
    if "v" not in given:
        return rebuilt(np.linalg.eigvalsh(a)[:, :, None], values)
    return rebuilt(a, given["v"] @ (values * given["v"].conj().mT), given["v"])


def svd(given: Operands) -> Array:
    a, values = given["a"], given["values"]
    if "v" not in given:
        return rebuilt(np.linalg.svdvals(a)[:, :, None], values)
    return rebuilt(a, given["u"] @ (values * given["v"].conj().mT), given["u"], given["v"])
