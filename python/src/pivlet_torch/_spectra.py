"""The operators for eigenvalues and the SVD, and their derivatives.

As in pivlet's kernels, the term of two values that may differ only by rounding is left out.
"""

import torch
from torch import Tensor

from ._autograd import Differentiable, has_kernel
from ._products import diagonal_of, hermitian_part, product
from ._signature import EVERY_TYPE

eigh = Differentiable(
    "symmetric_eigen",
    "a[n,n] -> values[n]:real, vectors[n,n]",
    options=["bool upper"],
    types=EVERY_TYPE,
)
eigvalsh = Differentiable(
    "symmetric_eigenvalues", "a[n,n] -> values[n]:real", options=["bool upper"], types=EVERY_TYPE
)
svd = Differentiable("svd", "a[m,n] -> u[m,p], s[p]:real, v[n,p]", types=EVERY_TYPE)
svdvals = Differentiable("singular_values", "a[m,n] -> s[p]:real", types=EVERY_TYPE)


def _over(top: Tensor, first: Tensor, second: Tensor, length: int) -> Tensor:
    """top / (first - second), and zero where those two are equal but for rounding."""
    limits = torch.finfo(first.dtype)
    gaps, own = first - second, torch.maximum(first.abs(), second.abs())
    is_lost = gaps.abs() <= 16 * length**0.5 * limits.eps * own + limits.tiny
    return torch.where(is_lost, 0, top / torch.where(is_lost, 1, gaps))


def _across_gaps(top: Tensor, values: Tensor, length: int) -> Tensor:
    return _over(top, values[..., None, :], values[..., None], length)


@has_kernel(eigh, "eigenvectors_vjp")
def _(vectors: Tensor, values: Tensor, d_vectors: Tensor, d_values: Tensor, upper: bool) -> Tensor:
    inner = product(vectors.mH, d_vectors)
    inner = _across_gaps((inner - inner.mH) / 2, values, values.shape[-1])
    return product(vectors, inner + d_values.diag_embed(), vectors.mH)


@eigh.forward
def _(values: Tensor, vectors: Tensor, d_a: Tensor) -> tuple[Tensor, Tensor]:
    inner = product(vectors.mH, hermitian_part(d_a), vectors)
    turn = _across_gaps(inner, values, values.shape[-1])
    return diagonal_of(inner).real.clone(), product(vectors, turn)


@eigvalsh.backward
def _(a: Tensor, d_values: Tensor, upper: bool) -> Tensor:
    _, vectors, _ = eigh(a, upper)
    return product(vectors * d_values[..., None, :], vectors.mH)


@eigvalsh.forward
def _(a: Tensor, d_a: Tensor, upper: bool) -> Tensor:
    _, vectors, _ = eigh(a, upper)
    return (vectors.conj() * product(d_a, vectors)).sum(-2).real.clone()


def _turns(by_difference: Tensor, by_sum: Tensor, s: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """Apart, so that no singular value is squared."""
    together = _across_gaps(by_difference / 2, s, length)
    return together, _over(by_sum / 2, s[..., None, :], -s[..., None], length)


def _outside(basis: Tensor, columns: Tensor, s: Tensor) -> Tensor:
    """What `columns` have outside the span of `basis`, each over its singular value."""
    rest = columns - product(basis, product(basis.mH, columns))
    return _over(rest, s[..., None, :], s.new_zeros(()), basis.shape[-2])


@has_kernel(svd, "singular_vectors_vjp")
def _(u: Tensor, s: Tensor, v: Tensor, d_u: Tensor, d_s: Tensor, d_v: Tensor) -> Tensor:
    m, n = u.shape[-2], v.shape[-2]
    of_u, of_v = product(u.mH, d_u), product(v.mH, d_v)
    of_u, of_v = of_u - of_u.mH, of_v - of_v.mH
    together, apart = _turns(of_u + of_v, of_u - of_v, s, max(m, n))
    d_a = product(u, together + apart + d_s.diag_embed(), v.mH)
    if m > n:
        return d_a + product(_outside(u, d_u, s), v.mH)
    return d_a + product(u, _outside(v, d_v, s).mH) if m < n else d_a


@svd.forward
def _(u: Tensor, s: Tensor, v: Tensor, d_a: Tensor) -> tuple[Tensor, ...]:
    m, n = u.shape[-2], v.shape[-2]
    inner = product(u.mH, d_a, v)
    together, apart = _turns(inner + inner.mH, inner - inner.mH, s, max(m, n))
    d_u, d_v = product(u, together + apart), product(v, together - apart)
    if m > n:
        d_u = d_u + _outside(u, product(d_a, v), s)
    if m < n:
        d_v = d_v + _outside(v, product(d_a.mH, u), s)
    return d_u, diagonal_of(inner).real.clone(), d_v


@svdvals.backward
def _(a: Tensor, d_s: Tensor) -> Tensor:
    u, _, v, _ = svd(a)
    return product(u * d_s[..., None, :], v.mH)


@svdvals.forward
def _(a: Tensor, d_a: Tensor) -> Tensor:
    u, _, v, _ = svd(a)
    return (u.conj() * product(d_a, v)).sum(-2).real.clone()
