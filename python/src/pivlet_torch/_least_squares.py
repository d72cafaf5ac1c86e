"""The operators for QR, least squares and the pseudo-inverse, and their derivatives.

The last two are differentiated at a constant rank: Golub and Pereyra, "The differentiation of
pseudo-inverses and nonlinear least squares problems whose variables separate" (1973).
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from ._autograd import Differentiable, fill_items, has_kernel
from ._cholesky import cholesky
from ._lu import divided
from ._operator import Tensors
from ._products import diagonal_of, hermitian_part, identity_like, product, solved, unit_of
from ._signature import EVERY_TYPE
from ._status import Status

qr = Differentiable("qr", "a[m,n] -> q[m,p], r[p,n]", types=EVERY_TYPE)


def _upper_half(a: Tensor) -> Tensor:
    return (a.triu() + a.triu(1)) / 2


def _usable_square(r: Tensor) -> tuple[Tensor, Tensor]:
    """R's first columns, and which of them determine Q. The others get no term."""
    square = r.narrow(-1, 0, r.shape[-2])
    limit = 32 * torch.finfo(r.dtype).eps * unit_of(square, (-2,))
    is_kept = diagonal_of(square).abs()[..., None, :] > limit
    return torch.where(is_kept.mT, square, identity_like(square)), is_kept


@has_kernel(qr)
def _(q: Tensor, r: Tensor, d_q: Tensor, d_r: Tensor) -> Tensor:
    r, d_r = r.triu(), d_r.triu()
    square, is_kept = _usable_square(r)
    projected = product(q.mH, d_q)
    inner = projected - product(d_r, r.mH)
    inner = _upper_half(inner.mH - inner).mH - projected
    first = divided(square, torch.where(is_kept, d_q + product(q, inner), 0).mH, upper=True).mH
    return product(q, d_r) + pad(first, (0, r.shape[-1] - r.shape[-2]))


@qr.forward
def _(q: Tensor, r: Tensor, d_a: Tensor) -> tuple[Tensor, Tensor]:
    square, is_kept = _usable_square(r)
    scaled = divided(square.mH, d_a.narrow(-1, 0, r.shape[-2]).mH, upper=False).mH
    scaled = torch.where(is_kept, scaled, 0)
    d_q = scaled - product(q, 2 * _upper_half(hermitian_part(product(q.mH, scaled))))
    return d_q, (product(q.mH, d_a) + product(d_q.mH, q, r)).triu()


_SYSTEM = "a[m,n], b[m,k] -> x[n,k]"
least_squares = Differentiable("least_squares", _SYSTEM, types=EVERY_TYPE)


def _has_nothing_to_drop(a: Tensor, tolerance: float) -> Tensor:
    """An OK factor of aᴴa puts its least eigenvalue, at a unit diagonal, above 100 epsilons."""
    limits, gram = torch.finfo(a.dtype), product(a.mH, a)
    smallest, largest = diagonal_of(gram).real.aminmax(dim=-1)
    is_clear = smallest * (100 * limits.eps) > largest * (a.shape[-1] * tolerance**2) + limits.tiny
    return is_clear & (cholesky.run(gram, False)[1] == Status.OK.value)


class TruncatedLeastSquares(Differentiable):
    """On the CPU, it spares the SVD for the items that are far from having a value to drop."""

    SMALLEST_ORDER = 6  # Below, the SVD is as quick as the test.

    def run(self, *arguments: Any) -> Tensors:
        a, b, tolerance = arguments
        self.prepared((a.shape, a.dtype), (b.shape, b.dtype))  # Refuses bad arguments.
        m, n = a.shape[-2:]
        if not (a.is_cpu and m >= n >= self.SMALLEST_ORDER and a.shape[:-1] == b.shape[:-1]):
            return super().run(*arguments)
        x, status = least_squares.run(a, b)
        rank = torch.full_like(status, n, dtype=torch.int32)
        with torch._C._DisableAutocast():
            rest = (status != Status.OK.value) | ~_has_nothing_to_drop(a.detach(), tolerance)
        if rest.any():
            x[rest], rank[rest], status[rest] = super().run(a[rest], b[rest], tolerance)
        return x, rank, status


truncated_least_squares = TruncatedLeastSquares(
    "truncated_least_squares",
    f"{_SYSTEM}, rank[]:int",
    options=["float tolerance"],
    types=EVERY_TYPE,
)
pseudo_inverse = Differentiable(
    "pseudo_inverse", "a[m,n] -> x[n,m]", options=["float tolerance"], types=EVERY_TYPE
)

# Multiplication by the pseudo-inverse, and by its adjoint.
Solvers = tuple[Callable[[Tensor], Tensor], Callable[[Tensor], Tensor]]


def _at_full_rank(a: Tensor) -> Solvers:
    return lambda b: solved(least_squares, a, b), lambda b: solved(least_squares, a.mH, b)


def _by_products(inverse: Tensor) -> Solvers:
    return lambda b: product(inverse, b), lambda b: product(inverse.mH, b)


def _gradients(
    a: Tensor, b: Tensor, x: Tensor, d_x: Tensor, solvers: Solvers
) -> tuple[Tensor, Tensor]:
    solve, solve_adjoint = solvers
    d_b = solve_adjoint(d_x)
    unit = unit_of(a)  # Or the middle terms would go as its square.
    left = [-d_b, (b - product(a, x)) / unit, solve_adjoint(x)]
    right = [x, solve(d_b * unit), d_x - product(a.mH, d_b)]
    return product(torch.cat(left, -1), torch.cat(right, -1).mH), d_b


def _tangent(a: Tensor, b: Tensor, x: Tensor, d_a: Tensor, d_b: Tensor, solvers: Solvers) -> Tensor:
    solve, solve_adjoint = solvers
    unit = unit_of(a)
    of_residual = unit * solve_adjoint(product(d_a.mH, (b - product(a, x)) / unit))
    free = product(d_a.mH, solve_adjoint(x))
    return free + solve(d_b - product(d_a, x) + of_residual - product(a, free))


@has_kernel(least_squares)
def _(a: Tensor, b: Tensor, d_x: Tensor) -> tuple[Tensor, Tensor]:
    return _gradients(a, b, solved(least_squares, a, b), d_x, _at_full_rank(a))


@least_squares.forward
def _(a: Tensor, b: Tensor, x: Tensor, d_a: Tensor, d_b: Tensor) -> Tensor:
    return _tangent(a, b, x, d_a, d_b, _at_full_rank(a))


@truncated_least_squares.backward
def _(a: Tensor, b: Tensor, x: Tensor, d_x: Tensor, tolerance: float) -> tuple[Tensor, Tensor]:
    return _gradients(a, b, x, d_x, _by_products(pseudo_inverse(a, tolerance)[0]))


@truncated_least_squares.forward
def _(a: Tensor, b: Tensor, x: Tensor, d_a: Tensor, d_b: Tensor, tolerance: float) -> Tensor:
    return _tangent(a, b, x, d_a, d_b, _by_products(pseudo_inverse(a, tolerance)[0]))


def _inverse_tangent(a: Tensor, x: Tensor, d_a: Tensor) -> Tensor:
    if a.shape[-2] > a.shape[-1]:  # Keeps the squares small.
        return _inverse_tangent(a.mH, x.mH, d_a.mH).mH
    change = product(d_a, x)
    of_residual = change.mH - product(change.mH, product(a, x))
    # With x's unit taken out, so that the m by m square stays in range.
    unit = unit_of(x)
    free = product(d_a.mH * unit, product((x / unit).mH, x))
    return free + product(x, of_residual - change - product(a, free))


@pseudo_inverse.forward
def _(a: Tensor, x: Tensor, d_a: Tensor) -> Tensor:
    return _inverse_tangent(a, x, d_a)


@pseudo_inverse.backward
def _(a: Tensor, x: Tensor, d_x: Tensor) -> Tensor:
    # The derivative's adjoint is the derivative at the adjoint.
    return _inverse_tangent(a.mH, x.mH, d_x)


def squared_residuals(a: Tensor, b: Tensor, x: Tensor, status: Tensor) -> Tensor:
    """Of each column, in the precision of x. A failed item has NaN, and no derivative."""
    failed = status > Status.ILL_CONDITIONED.value
    a, b, x = (fill_items(each.to(x.dtype), failed, 0, 2) for each in (a, b, x))
    with torch.autocast("cuda" if a.is_cuda else "cpu", enabled=False):
        residuals = b - a @ x
    return fill_items((residuals * residuals.conj()).real.sum(-2), failed, math.nan)
