"""The operators for QR, least squares and the pseudo-inverse, and their derivatives.

The last two are differentiated at a constant rank: Golub and Pereyra, "The differentiation of
pseudo-inverses and nonlinear least squares problems whose variables separate" (1973).
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._autograd import Differentiable, fill_items, has_kernel
from ._library import new_tensor
from ._operator import Tensors
from ._lu import divided
from ._products import hermitian_part, product, solved
from ._signature import EVERY_TYPE
from ._status import Status

qr = Differentiable("qr", "a[m,n] -> q[m,p], r[p,n]", types=EVERY_TYPE)


def _upper_half(a: Tensor) -> Tensor:
    return (a.triu() + a.triu(1)) / 2


def _split(columns: Tensor, q: Tensor) -> Tensors:
    """Those that determine Q, and a wide matrix's others."""
    return tuple(columns.split([q.shape[-1], columns.shape[-1] - q.shape[-1]], -1))


@has_kernel(qr)
def _(q: Tensor, r: Tensor, d_q: Tensor, d_r: Tensor) -> Tensor:
    r, d_r = r.triu(), d_r.triu()
    inner = 2 * hermitian_part(_upper_half(product(d_r, r.mH) - product(q.mH, d_q)))
    square, beyond = _split(r, q)
    rest = product(q, _split(d_r, q)[1])
    first = product(q, inner) + d_q - product(rest, beyond.mH)
    return torch.cat([divided(square, first.mH, upper=True).mH, rest], -1)


@qr.forward
def _(q: Tensor, r: Tensor, d_a: Tensor) -> tuple[Tensor, Tensor]:
    (square, beyond), (d_first, d_rest) = _split(r, q), _split(d_a, q)
    scaled = divided(square.mH, d_first.mH, upper=False).mH
    inner = 2 * _upper_half(hermitian_part(product(q.mH, scaled)))
    d_q = scaled - product(q, inner)
    rest = product(d_q.mH, q, beyond) + product(q.mH, d_rest)
    return d_q, torch.cat([product(inner, square), rest], -1)


_SYSTEM = "a[m,n], b[m,k] -> x[n,k]"
least_squares = Differentiable("least_squares", _SYSTEM, types=EVERY_TYPE)


class TruncatedLeastSquares(Differentiable):
    """On the CPU, it spares the SVD where the tolerance only stands for rounding.

    An item that is proven to have full rank, in columns of like size, is then solved as it is.
    """

    SMALLEST_ORDER = 6  # Below, the SVD is as quick as the test.
    WIDEST_SPREAD = 16

    def run(self, *arguments: Any) -> Tensors:
        a, b, tolerance = arguments
        self.prepared((a.shape, a.dtype), (b.shape, b.dtype))  # Refuses bad arguments.
        m, n = a.shape[-2:]
        is_tall = m >= n >= self.SMALLEST_ORDER and a.shape[:-1] == b.shape[:-1]
        if not (a.is_cpu and is_tall and tolerance <= m * torch.finfo(a.dtype).eps):
            return super().run(*arguments)
        x, status = least_squares.run(a, b)
        rank = torch.full_like(status, n, dtype=torch.int32)
        sizes = torch.abs(a.detach(), out=new_tensor(a, a.shape, a.dtype.to_real())).amax(-2)
        rest = (status != Status.OK.value) | (sizes.amax(-1) > self.WIDEST_SPREAD * sizes.amin(-1))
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
    with torch.autocast("cuda" if a.is_cuda else "cpu", enabled=False):
        residuals = b - a @ x
    return fill_items((residuals * residuals.conj()).real.sum(-2), failed, math.nan)
