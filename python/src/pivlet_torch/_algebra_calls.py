"""Linear algebra with statuses. Each `value` is what torch.linalg's function of that name gives."""

from typing import Literal

import torch
from torch import Tensor, return_types
from torch.nn.functional import pad

from . import _cholesky, _determinant, _least_squares, _lu, _spectra
from ._autograd import Differentiable
from ._library import are_in_memory
from ._signature import broadcast
from ._status import ArgumentError, Result

Triangle = Literal["L", "U"]
Mode = Literal["reduced", "complete", "r"]


def _check_choice(name: str, given: object, *choices: str) -> None:
    if given not in choices:
        raise ArgumentError(f"{name}: expected one of {choices}, got {given!r}")


def _check_matrices(a: Tensor, name: str = "a", is_square: bool = False) -> None:
    if a.dim() < 2 or (is_square and a.shape[-2] != a.shape[-1]):
        expected = "n, n" if is_square else "m, n"
        raise ArgumentError(f"{name}: expected shape (..., {expected}), got {tuple(a.shape)}")


def _adjoint(a: Tensor) -> Tensor:
    """Not a lazy conjugate, which `.numpy()` would refuse."""
    return a.mH.clone() if a.is_complex() else a.mT


def _holds_vectors(a: Tensor, b: Tensor) -> bool:
    return bool(b.dim() == 1 or (b.dim() == a.dim() - 1 and b.shape == a.shape[:-1]))


def _as_columns(a: Tensor, b: Tensor, left: bool = True, has_vectors: bool = False) -> Tensor:
    """The right-hand sides of a @ x == b, or of its transpose. Errors quote the shapes as given."""
    columns = b.unsqueeze(-1) if has_vectors else b.mT if b.dim() >= 2 and not left else b
    rows = a.shape[-2]
    if columns.dim() < 2 or columns.shape[-2] != rows:
        expected = f"(..., {rows}, k)" if left else f"(..., k, {rows})"
        raise ArgumentError(
            f"b: expected shape {expected} for matrices of shape {tuple(a.shape)}, "
            f"got {tuple(b.shape)}"
        )
    broadcast(tuple(a.shape[:-2]), tuple(columns.shape[:-2]), "b", tuple(b.shape))
    return columns


def _solve_by(solver: Differentiable, a: Tensor, b: Tensor, *rest: object) -> Result:
    _check_matrices(a, is_square=True)
    has_vectors = _holds_vectors(a, b)
    x, status = solver(a, _as_columns(a, b, has_vectors=has_vectors), *rest)
    return Result(x.squeeze(-1) if has_vectors else x, status)


def inverse(a: Tensor) -> Result:
    """Inverts `a`, of shape (..., n, n)."""
    return Result(*_lu.inverse(a))


def solve(a: Tensor, b: Tensor, *, left: bool = True) -> Result:
    """Solves `a @ x == b`, or if not `left`, `x @ a == b`.

    `b` holds vectors if its shape is (n,) or a.shape[:-1], and is otherwise (..., n, k).
    """
    if left:
        return _solve_by(_lu.solve, a, b)
    _check_matrices(a, is_square=True)
    x, status = _lu.solve(a.mT, _as_columns(a, b, left))
    return Result(x.mT, status)


def det(a: Tensor) -> Result:
    """The determinant. That of a singular matrix has no relative accuracy, so it is never OK."""
    return Result(*_determinant.determinant(a))


def slogdet(a: Tensor) -> Result:
    """The determinant's sign, and the logarithm of its magnitude."""
    sign, logarithm, status = _lu.slogdet(a)
    return Result(return_types.linalg_slogdet((sign, logarithm)), status)


def lu_factor(a: Tensor) -> Result:
    """The LU factors and pivots of square matrices, in LAPACK's format."""
    lu, pivots, status = _lu.lu_factor(a)
    return Result(return_types.linalg_lu_factor((lu, pivots)), status)


def lu_solve(
    lu: Tensor, pivots: Tensor, b: Tensor, *, left: bool = True, adjoint: bool = False
) -> Result:
    """Solves with the factored matrix, or its adjoint. Check the status of `lu_factor` too."""
    _check_matrices(lu, "lu", is_square=True)
    columns = _as_columns(lu, b, left)
    x, status = _lu.lu_solve(lu, pivots, columns if left else columns.conj(), adjoint == left)
    return Result(x if left else _adjoint(x), status)


def solve_triangular(
    a: Tensor, b: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Result:
    """Solves with one triangle of `a`. The rest is ignored."""
    _check_matrices(a, is_square=True)
    columns = _as_columns(a, b, left)
    x, status = _lu.solve_triangular(a if left else a.mT, columns, upper == left, unitriangular)
    return Result(x if left else x.mT, status)


def cholesky(a: Tensor, *, upper: bool = False) -> Result:
    """The L of a = L Lᴴ, or the U of a = Uᴴ U. It reads only that triangle."""
    return Result(*_cholesky.cholesky(a, upper))


def solve_positive_definite(
    a: Tensor,
    b: Tensor,
    *,
    relative_damping: float | Tensor = 0,
    absolute_damping: float | Tensor = 0,
    upper: bool = False,
) -> Result:
    """Solves with a + relative_damping diag(a) + absolute_damping I, for a real `a`.

    It reads one triangle. `b` is as in `solve`. A damping may be a tensor with the batch's axes.
    """
    dtype = torch.promote_types(a.dtype, torch.float32)
    dampings = [
        each.to(dtype) if isinstance(each, Tensor) else a.new_full((), each, dtype=dtype)
        for each in (relative_damping, absolute_damping)
    ]
    return _solve_by(_cholesky.solve_positive_definite, a, b, *dampings, upper)


def _wants_gradient(a: Tensor) -> bool:
    """If so, the vectors are cheaper now than in the backward pass."""
    return bool(a.requires_grad and torch.is_grad_enabled())


def _is_upper(triangle: str) -> bool:
    _check_choice("UPLO", triangle, "L", "U", "l", "u")
    return triangle in "Uu"


def eigh(a: Tensor, UPLO: Triangle = "L") -> Result:
    """The ascending eigenvalues and the eigenvectors of Hermitian matrices, from one triangle."""
    values, vectors, status = _spectra.eigh(a, _is_upper(UPLO))
    return Result(return_types.linalg_eigh((values, vectors)), status)


def eigvalsh(a: Tensor, UPLO: Triangle = "L") -> Result:
    """The eigenvalues alone."""
    found = (_spectra.eigh if _wants_gradient(a) else _spectra.eigvalsh)(a, _is_upper(UPLO))
    return Result(found[0], found[-1])


def _completed(columns: Tensor) -> Tensor:
    """Orthonormal columns, and more to make a square. Those have no derivative."""
    rows, count = columns.shape[-2:]
    if rows == count:
        return columns
    if count == 0:
        return torch.cat([columns, columns.new_ones(columns.shape[:-1]).diag_embed()], -1)
    square = _least_squares.qr(pad(columns.detach(), (0, rows - count)))[0]
    return torch.cat([columns, square[..., count:]], -1)


def svd(a: Tensor, full_matrices: bool = True) -> Result:
    """U, the descending singular values, and Vᴴ."""
    u, s, v, status = _spectra.svd(a)
    if full_matrices:
        u, v = _completed(u), _completed(v)
    return Result(return_types.linalg_svd((u, s, _adjoint(v))), status)


def svdvals(a: Tensor) -> Result:
    """The singular values alone."""
    if _wants_gradient(a):
        _, s, _, status = _spectra.svd(a)
        return Result(s, status)
    return Result(*_spectra.svdvals(a))


def qr(a: Tensor, mode: Mode = "reduced") -> Result:
    """Q and R, at any rank. With "r", Q is empty."""
    _check_choice("mode", mode, "reduced", "complete", "r")
    q, r, status = _least_squares.qr(a)
    if mode == "r":
        q = q.new_empty(0)
    elif mode == "complete" and a.shape[-2] > a.shape[-1]:
        q, r = _completed(q), pad(r, (0, 0, 0, a.shape[-2] - a.shape[-1]))
    return Result(return_types.linalg_qr((q, r)), status)


def _tolerance(a: Tensor, name: str, given: float | None) -> float:
    if given is None:
        double = a.dtype in (torch.float64, torch.complex128)
        return int(max(a.shape[-2], a.shape[-1])) * (2.0**-52 if double else 2.0**-23)
    if not 0 <= given <= 1:
        raise ArgumentError(f"{name}: expected a number from 0 to 1, got {given}")
    return given


def lstsq(a: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None) -> Result:
    """The shortest x that minimises |a x - b|, with what else that `driver` gives.

    "gels", the default on a GPU, needs full rank. The others drop the singular values of up to
    `rcond` times the largest.
    """
    driver = (driver or ("gels" if a.is_cuda else "gelsy")).lower()
    _check_choice("driver", driver, "gels", "gelsy", "gelsd", "gelss")
    _check_matrices(a)
    has_vectors = _holds_vectors(a, b)
    columns = _as_columns(a, b, has_vectors=has_vectors)
    if driver == "gels":
        x, status = _least_squares.least_squares(a, columns)
        rank = status.new_empty(0)
    else:
        x, rank, status = _least_squares.truncated_least_squares(
            a, columns, _tolerance(a, "rcond", rcond)
        )
    residuals, s = (x.new_empty(0, dtype=x.real.dtype) for _ in range(2))
    m, n = a.shape[-2:]
    if driver in ("gelsd", "gelss"):
        s = svdvals(a.expand(*status.shape, m, n)).value
    # A traced or mapped shape cannot depend on the ranks.
    if m > n and (
        driver == "gels" or (driver != "gelsy" and (not are_in_memory(rank) or (rank == n).all()))
    ):
        residuals = _least_squares.squared_residuals(a, columns, x, status)
    solution = x.squeeze(-1) if has_vectors else x
    return Result(return_types.linalg_lstsq((solution, residuals, rank.long(), s)), status)


def pinv(a: Tensor, *, rtol: float | None = None, hermitian: bool = False) -> Result:
    """The pseudo-inverse, without the singular values of up to `rtol` times the largest."""
    _check_matrices(a, is_square=hermitian)
    if hermitian:
        lower = a.tril(-1)
        mirrored = lower + lower.mH + a.diagonal(0, -2, -1).real.diag_embed()
        # As for eigh, the gradient is that of the whole matrix.
        a = mirrored.detach() + torch.where(a.isfinite(), a - a.detach(), 0)
    return Result(*_least_squares.pseudo_inverse(a, _tolerance(a, "rtol", rtol)))
