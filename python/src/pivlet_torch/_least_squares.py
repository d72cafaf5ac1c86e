"""The operators for QR, least squares and the pseudo-inverse, and their derivatives.

The last two are differentiated at a constant rank: Golub and Pereyra, "The differentiation of
pseudo-inverses and nonlinear least squares problems whose variables separate" (1973).
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ._autograd import Differentiable, fill_items, has_kernel
from ._lu import divided
from ._products import hermitian_part, multiply, product, solved
from ._signature import EVERY_TYPE
from ._status import Status

qr = Differentiable("qr", "a[m,n] -> q[m,p], r[p,n]", types=EVERY_TYPE)


def _upper_half(a: Tensor) -> Tensor:
    return (a.triu() + a.triu(1)) / 2


@has_kernel(qr)
def _(q: Tensor, r: Tensor, d_q: Tensor, d_r: Tensor) -> Tensor:
    p = q.shape[-1]
    r, d_r = r.triu(), d_r.triu()
    inner = 2 * hermitian_part(_upper_half(product(d_r, r.mH) - product(q.mH, d_q)))
    # A wide matrix's last columns play no part in Q.
    rest = product(q, d_r[..., p:])
    first = product(q, inner) + d_q - product(rest, r[..., p:].mH)
    return torch.cat([divided(r[..., :p], first.mH, upper=True).mH, rest], -1)


@qr.forward
def _(q: Tensor, r: Tensor, d_a: Tensor) -> tuple[Tensor, Tensor]:
    p = q.shape[-1]
    scaled = divided(r[..., :p].mH, d_a[..., :p].mH, upper=False).mH
    inner = 2 * _upper_half(hermitian_part(product(q.mH, scaled)))
    d_q = scaled - product(q, inner)
    rest = product(d_q.mH, q, r[..., p:]) + product(q.mH, d_a[..., p:])
    return d_q, torch.cat([product(inner, r[..., :p]), rest], -1)


_SYSTEM = "a[m,n], b[m,k] -> x[n,k]"
least_squares = Differentiable("least_squares", _SYSTEM, types=EVERY_TYPE)
truncated_least_squares = Differentiable(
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
    left = [-d_b, b - product(a, x), solve_adjoint(x)]
    right = [x, solve(d_b), d_x - product(a.mH, d_b)]
    return product(torch.cat(left, -1), torch.cat(right, -1).mH), d_b


def _tangent(a: Tensor, b: Tensor, x: Tensor, d_a: Tensor, d_b: Tensor, solvers: Solvers) -> Tensor:
    solve, solve_adjoint = solvers
    of_residual = solve_adjoint(product(d_a.mH, b - product(a, x)))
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
    free = product(d_a.mH, product(x.mH, x))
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
    residuals = b - multiply(a, x)[0]
    return fill_items((residuals * residuals.conj()).real.sum(-2), failed, math.nan)
