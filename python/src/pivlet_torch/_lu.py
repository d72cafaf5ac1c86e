"""The operators of the LU family, and their derivatives.

The rules are in Giles, "Collected matrix derivative results for forward and reverse mode
algorithmic differentiation" (2008), or follow from differentiating A = PLU.
"""

from typing import Any

import torch
from torch import Tensor

from ._autograd import Differentiable, fill_items
from ._library import LIBRARY, are_plain, is_known_within
from ._operator import Tensors
from ._products import identity_like, product, solved, sum_of_products, triangle_of
from ._signature import EVERY_TYPE
from ._status import Status

inverse = Differentiable("inverse", "a[n,n] -> x[n,n]", types=EVERY_TYPE)


@inverse.backward
def inverse_gradient(x: Tensor, d_x: Tensor) -> Tensor:
    return product(x.mH, d_x, x.mH).neg_()


@inverse.forward
def _(x: Tensor, d_a: Tensor) -> Tensor:
    return product(x, d_a, x).neg_()


solve = Differentiable("solve", "a[n,n], b[n,k] -> x[n,k]", types=EVERY_TYPE)


@solve.backward
def solve_gradients(a: Tensor, x: Tensor, d_x: Tensor, needs_a: bool) -> tuple[Any, Tensor]:
    d_b = solved(solve, a.mH, d_x)
    return product(-d_b, x.mH) if needs_a else None, d_b


@solve.forward
def _(a: Tensor, x: Tensor, d_a: Tensor, d_b: Tensor) -> Tensor:
    return solved(solve, a, d_b - product(d_a, x))


solve_triangular = Differentiable(
    "solve_triangular",
    "a[n,n], b[n,k] -> x[n,k]",
    options=["bool upper", "bool unit"],
    types=EVERY_TYPE,
)


def divided(a: Tensor, b: Tensor, upper: bool, unit: bool = False) -> Tensor:
    """a⁻¹ b, for a triangle of `a`."""
    if a.is_cpu and min(b.shape[-2:]) > 4:  # BLAS is then the faster, having nothing to prove.
        return torch.linalg.solve_triangular(a, b, upper=upper, unitriangular=unit)
    return solved(solve_triangular, a, b, options=(upper, unit))


@solve_triangular.backward
def _(
    a: Tensor, x: Tensor, d_x: Tensor, upper: bool, unit: bool, needs_a: bool
) -> tuple[Any, Tensor]:
    d_b = divided(a.mH, d_x, not upper, unit)
    return triangle_of(product(-d_b, x.mH), upper, unit) if needs_a else None, d_b


@solve_triangular.forward
def _(a: Tensor, x: Tensor, d_a: Tensor, d_b: Tensor, upper: bool, unit: bool) -> Tensor:
    return divided(a, d_b - product(triangle_of(d_a, upper, unit), x), upper, unit)


lu_factor, unchecked_lu_factor = (
    Differentiable(name, "a[n,n] -> lu[n,n], pivots[n]:int", types=EVERY_TYPE)
    for name in ("lu_factor", "unchecked_lu_factor")
)
lu_solve = Differentiable(
    "lu_solve",
    "lu[n,n], pivots[n]:int, b[n,k] -> x[n,k]",
    options=["bool adjoint"],
    types=EVERY_TYPE,
)


def _below(a: Tensor) -> Tensor:
    return triangle_of(a, upper=False, is_strict=True)


def _above(a: Tensor) -> Tensor:
    return triangle_of(a, upper=True)


def _triangles(lu: Tensor) -> tuple[Tensor, Tensor]:
    return _below(lu).add_(identity_like(lu)), _above(lu)


def _joined(lower: Tensor, upper: Tensor) -> Tensor:
    """As the factors are stored."""
    return torch.where(_above(torch.ones(lower.shape[-2:], device=lower.device)) > 0, upper, lower)


def _permutation(lu: Tensor, pivots: Tensor) -> Tensor:
    n = lu.shape[-1]
    # A failed item's pivots may be anything.
    return torch.lu_unpack(
        lu.new_zeros(()).expand(*pivots.shape, n), pivots.clamp(1, n), unpack_data=False
    )[0]


@lu_factor.backward
@unchecked_lu_factor.backward
def _(lu: Tensor, pivots: Tensor, d_lu: Tensor) -> Tensor:
    lower, upper = _triangles(lu)
    inner = _joined(product(lower.mH, _below(d_lu)), product(_above(d_lu), upper.mH))
    inner = divided(lu.mH, divided(lu, inner.mH, upper=True).mH, upper=True, unit=True)
    return product(_permutation(lu, pivots), inner)


@lu_factor.forward
@unchecked_lu_factor.forward
def _(lu: Tensor, pivots: Tensor, d_a: Tensor) -> Tensor:
    lower, upper = _triangles(lu)
    inner = divided(lu, product(_permutation(lu, pivots).mT, d_a), upper=False, unit=True)
    inner = divided(lu.mH, inner.mH, upper=False).mH
    return product(lower, _below(inner)) + product(_above(inner), upper)


@lu_solve.backward
def _(
    lu: Tensor, pivots: Tensor, x: Tensor, d_x: Tensor, adjoint: bool, needs_lu: bool
) -> tuple[Any, Tensor]:
    d_b = solved(lu_solve, lu, pivots, d_x, options=(not adjoint,))
    if not needs_lu:
        return None, d_b
    left, right = (x, d_b) if adjoint else (d_b, x)  # The gradient of A is -left rightᴴ.
    left = product(_permutation(lu, pivots).mT, -left)
    lower, upper = _triangles(lu)
    d_lower, d_upper = product(left, product(upper, right).mH), product(lower.mH, left, right.mH)
    return _joined(d_lower, d_upper), d_b


@lu_solve.forward
def _(lu: Tensor, pivots: Tensor, x: Tensor, d_lu: Tensor, d_b: Tensor, adjoint: bool) -> Tensor:
    lower, upper = _triangles(lu)
    d_a = product(
        _permutation(lu, pivots), product(_below(d_lu), upper) + product(lower, _above(d_lu))
    )
    return solved(
        lu_solve, lu, pivots, d_b - product(d_a.mH if adjoint else d_a, x), options=(adjoint,)
    )


slogdet = Differentiable(
    "slogdet", "a[n,n] -> sign[], logarithm[]:real", types=EVERY_TYPE, if_empty=[1]
)


def scaled_inverse(a: Tensor, scale: Tensor) -> Tensor:
    """Zero where rounding leaves no pivot, though it left one for the determinant."""
    x, status = inverse(a)
    if not is_known_within(status, Status.ILL_CONDITIONED):
        x = fill_items(x, status == Status.SINGULAR.value, 0)
    scale = scale[..., None, None]
    return x.mul_(scale) if are_plain(x, scale) else x * scale


@slogdet.backward
def _(a: Tensor, sign: Tensor, d_sign: Tensor, d_logarithm: Tensor) -> Tensor:
    if a.is_complex():
        d_logarithm = torch.complex(d_logarithm, (d_sign * sign.conj()).imag)
    return scaled_inverse(a.mH, d_logarithm)


@slogdet.forward
def _(a: Tensor, sign: Tensor, d_a: Tensor) -> tuple[Tensor, Tensor]:
    trace = sum_of_products(scaled_inverse(a.mT, a.new_ones(())), d_a)
    return (trace - trace.conj()) / 2 * sign, trace.real.clone()


def _with_statuses(gradients: Tensors, incoming: Tensor, status: Tensor) -> Tensors:
    """As pivlet's gradient kernels: zeros for any failure, and a status that says which."""

    def is_spoilt(each: Tensor) -> Tensor:
        return ~each.isfinite().flatten(-2).all(-1)

    for each in gradients:
        status = status.masked_fill(
            is_spoilt(each) & (status <= Status.ILL_CONDITIONED.value), Status.SINGULAR.value
        )
    status = status.masked_fill(is_spoilt(incoming), Status.NON_FINITE.value)
    return (
        *(fill_items(each, status > Status.ILL_CONDITIONED.value, 0) for each in gradients),
        status,
    )


def _inverse_vjp(a: Tensor, d_x: Tensor) -> Tensors:
    x, status = inverse(a)
    return _with_statuses((inverse_gradient(x, d_x),), d_x, status)


def _solve_vjp(a: Tensor, b: Tensor, d_x: Tensor) -> Tensors:
    x, status = solve(a, b)
    return _with_statuses(solve_gradients(a, x, d_x, True), d_x, status)


LIBRARY.define("inverse_vjp(Tensor a, Tensor d_x) -> (Tensor, Tensor)")
LIBRARY.define("solve_vjp(Tensor a, Tensor b, Tensor d_x) -> (Tensor, Tensor, Tensor)")
LIBRARY.impl("inverse_vjp", _inverse_vjp, "CompositeImplicitAutograd")
LIBRARY.impl("solve_vjp", _solve_vjp, "CompositeImplicitAutograd")
