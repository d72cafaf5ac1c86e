"""The operators for positive definite matrices. They take derivatives among Hermitian matrices.

The factor's rules are in Murray, "Differentiation of the Cholesky decomposition" (2016).
"""

from typing import Any

from torch import Tensor

from ._autograd import Differentiable, has_kernel
from ._lu import divided
from ._products import diagonal_of, hermitian_part, product, solved
from ._signature import EVERY_TYPE

cholesky = Differentiable(
    "cholesky", "a[n,n] -> factor[n,n]", options=["bool upper"], types=EVERY_TYPE
)


def _lower_half(a: Tensor) -> Tensor:
    return (a.tril() + a.tril(-1)) / 2


@has_kernel(cholesky)
def _(factor: Tensor, d_factor: Tensor, upper: bool) -> Tensor:
    lower, d_lower = (factor.mH, d_factor.mH) if upper else (factor, d_factor)
    inner = hermitian_part(_lower_half(product(lower.tril().mH, d_lower.tril())))
    return divided(lower.mH, divided(lower.mH, inner, upper=True).mH, upper=True)


@cholesky.forward
def _(factor: Tensor, d_a: Tensor, upper: bool) -> Tensor:
    lower = factor.mH if upper else factor
    inner = divided(lower, divided(lower, hermitian_part(d_a), upper=False).mH, upper=False)
    d_lower = product(lower, _lower_half(inner))
    return d_lower.mH if upper else d_lower


solve_positive_definite = Differentiable(
    "solve_positive_definite",
    "a[n,n], b[n,k], relative_damping[], absolute_damping[] -> x[n,k]",
    options=["bool upper"],
)


def _solved(a: Tensor, b: Tensor, *dampings_and_triangle: Any) -> Tensor:
    return solved(solve_positive_definite, a, b, options=dampings_and_triangle)


@solve_positive_definite.backward
def _(
    a: Tensor,
    relative_damping: Tensor,
    absolute_damping: Tensor,
    x: Tensor,
    d_x: Tensor,
    upper: bool,
) -> tuple[Tensor, ...]:
    d_b = _solved(a, d_x, relative_damping, absolute_damping, upper)
    d_damped = hermitian_part(product(-d_b, x.mT))
    d_diagonal = diagonal_of(d_damped)
    d_a = d_damped + (relative_damping[..., None] * d_diagonal).diag_embed()
    return d_a, d_b, (diagonal_of(a) * d_diagonal).sum(-1), d_diagonal.sum(-1)


@solve_positive_definite.forward
def _(
    a: Tensor,
    relative_damping: Tensor,
    absolute_damping: Tensor,
    x: Tensor,
    d_a: Tensor,
    d_b: Tensor,
    d_relative_damping: Tensor,
    d_absolute_damping: Tensor,
    upper: bool,
) -> Tensor:
    d_damping = (
        relative_damping[..., None] * diagonal_of(d_a)
        + d_relative_damping[..., None] * diagonal_of(a)
        + d_absolute_damping[..., None]
    )
    change = d_b - product(hermitian_part(d_a), x) - d_damping[..., None] * x
    return _solved(a, change, relative_damping, absolute_damping, upper)
