"""torch.linalg, by pivlet where that covers the call: `from pivlet_torch import linalg`.

The plain forms raise LinAlgError if an item has no result, and give a LinAlgWarning if one is
ill-conditioned. The `_ex` forms never wait for a GPU. Every call that pivlet does not cover, and
every other name, is torch.linalg's own.
"""

import math
from typing import Any

import torch
from torch import Tensor, return_types

from . import _algebra_calls as calls
from ._algebra_calls import Mode, Triangle
from ._determinant import any_determinant
from ._library import DEVICES, are_plain, is_known_within, worst_of
from ._lu import inverse, unchecked_lu_factor
from ._report import report
from ._signature import EVERY_TYPE, LARGEST
from ._status import LinAlgWarning, Result, Status

# Beyond this shorter side, LAPACK and cuSOLVER are the faster.
LARGEST_ORDER = 64

__all__ = [name for name in dir(torch.linalg) if not name.startswith("_") and name != "torch"]
__all__ += ["LinAlgWarning"]


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(torch.linalg, name)


def _covers(a: Tensor, out: object, is_square: bool = True) -> bool:
    if (
        out is not None
        or not isinstance(a, Tensor)
        or a.layout is not torch.strided
        or a.is_nested
        or a.dim() < 2
    ):
        return False
    m, n = a.shape[-2:]
    device = "cpu" if a.is_cpu else a.device.type
    return bool(
        device in DEVICES
        and (a.dtype in EVERY_TYPE or (a.is_floating_point() and torch.is_autocast_enabled(device)))
        and 0 < min(m, n) <= LARGEST_ORDER
        and (m == n if is_square else max(m, n) <= LARGEST["m"])
    )


def _covers_system(a: Tensor, b: Tensor, out: object, is_square: bool = True) -> bool:
    return (
        _covers(a, out, is_square)
        and isinstance(b, Tensor)
        and b.layout is torch.strided
        and b.dim() > 0
        and max(b.shape[-2:]) <= LARGEST["k"]
    )


def _value(result: Result, function: str, raises: bool = True) -> Any:
    report(result.status, function, raises=raises)
    return result.value


def _info(result: Result, function: str, check_errors: bool) -> Tensor:
    if check_errors:
        report(result.status, function, warns=False)
    return result.status.int()


def inv(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """See torch.linalg.inv."""
    if not _covers(A, out):
        return torch.linalg.inv(A, out=out)
    if not (are_plain(A) and A.dtype in EVERY_TYPE):
        return _value(calls.inverse(A), "inv")
    # For one camera, each layer of Python costs more than the inverse.
    x, status = inverse.run(A)
    return _value(Result(x, status), "inv") if worst_of(status) else x


def inv_ex(A: Tensor, *, check_errors: bool = False, out: Any = None) -> return_types.linalg_inv_ex:
    """See torch.linalg.inv_ex. `info` is the Status, so it is 1 for an ill-conditioned matrix."""
    if not _covers(A, out):
        return torch.linalg.inv_ex(A, check_errors=check_errors, out=out)
    result = calls.inverse(A)
    return return_types.linalg_inv_ex((result.value, _info(result, "inv_ex", check_errors)))


def solve(A: Tensor, B: Tensor, *, left: bool = True, out: Tensor | None = None) -> Tensor:
    """See torch.linalg.solve."""
    if not _covers_system(A, B, out):
        return torch.linalg.solve(A, B, left=left, out=out)
    return _value(calls.solve(A, B, left=left), "solve")


def solve_ex(
    A: Tensor, B: Tensor, *, left: bool = True, check_errors: bool = False, out: Any = None
) -> return_types.linalg_solve_ex:
    """See torch.linalg.solve_ex. `info` is the Status of each system, once they are broadcast."""
    if not _covers_system(A, B, out):
        return torch.linalg.solve_ex(A, B, left=left, check_errors=check_errors, out=out)
    result = calls.solve(A, B, left=left)
    return return_types.linalg_solve_ex((result.value, _info(result, "solve_ex", check_errors)))


def det(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """See torch.linalg.det. A singular matrix has a result: 0, and its cofactors for a gradient."""
    if not _covers(A, out):
        return torch.linalg.det(A, out=out)
    return _value(Result(*any_determinant(A)), "det")


def slogdet(A: Tensor, *, out: Any = None) -> return_types.linalg_slogdet:
    """See torch.linalg.slogdet. A singular matrix gives 0 and -inf, with a gradient of zero."""
    if not _covers(A, out):
        return torch.linalg.slogdet(A, out=out)
    (sign, logarithm), status = calls.slogdet(A)
    if is_known_within(status, Status.ILL_CONDITIONED):
        return _value(Result(return_types.linalg_slogdet((sign, logarithm)), status), "slogdet")
    is_zero = status == Status.SINGULAR.value
    value = sign.masked_fill(is_zero, 0), logarithm.masked_fill(is_zero, -math.inf)
    return _value(
        Result(return_types.linalg_slogdet(value), status.masked_fill(is_zero, 0)), "slogdet"
    )


def lu_factor(A: Tensor, *, pivot: bool = True, out: Any = None) -> return_types.linalg_lu_factor:
    """See torch.linalg.lu_factor. For badly scaled rows, the pivots are not LAPACK's."""
    if not (pivot and _covers(A, out)):
        return torch.linalg.lu_factor(A, pivot=pivot, out=out)
    return _value(calls.lu_factor(A), "lu_factor")


def lu_factor_ex(
    A: Tensor, *, pivot: bool = True, check_errors: bool = False, out: Any = None
) -> return_types.linalg_lu_factor_ex:
    """See torch.linalg.lu_factor_ex. As in LAPACK, `info` tells only of a pivot that is zero."""
    if not (pivot and _covers(A, out)):
        return torch.linalg.lu_factor_ex(A, pivot=pivot, check_errors=check_errors, out=out)
    lu, pivots, status = unchecked_lu_factor(A)
    info = _info(Result(lu, status), "lu_factor_ex", check_errors)
    if not is_known_within(status, Status.OK):
        first_zero = (lu.diagonal(0, -2, -1) == 0).int().argmax(-1).int() + 1
        info = torch.where(info == 0, 0, first_zero)
    return return_types.linalg_lu_factor_ex((lu, pivots, info))


def lu_solve(
    LU: Tensor,
    pivots: Tensor,
    B: Tensor,
    *,
    left: bool = True,
    adjoint: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """See torch.linalg.lu_solve. It has no `_ex` form, so an item with no result only warns."""
    if not _covers_system(LU, B, out):
        return torch.linalg.lu_solve(LU, pivots, B, left=left, adjoint=adjoint, out=out)
    return _value(
        calls.lu_solve(LU, pivots, B, left=left, adjoint=adjoint), "lu_solve", raises=False
    )


def solve_triangular(
    input: Tensor,
    B: Tensor,
    *,
    upper: bool,
    left: bool = True,
    unitriangular: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """See torch.linalg.solve_triangular."""
    options = {"upper": upper, "left": left, "unitriangular": unitriangular}
    if not (
        _covers_system(input, B, out)
        and (input.dtype == B.dtype or torch.is_autocast_enabled(B.device.type))
    ):
        return torch.linalg.solve_triangular(input, B, **options, out=out)
    return _value(calls.solve_triangular(input, B, **options), "solve_triangular")


def cholesky(input: Tensor, *, upper: bool = False, out: Tensor | None = None) -> Tensor:
    """See torch.linalg.cholesky."""
    if not _covers(input, out):
        return torch.linalg.cholesky(input, upper=upper, out=out)
    return _value(calls.cholesky(input, upper=upper), "cholesky")


def cholesky_ex(
    input: Tensor, *, upper: bool = False, check_errors: bool = False, out: Any = None
) -> return_types.linalg_cholesky_ex:
    """See torch.linalg.cholesky_ex. `info` is 0 if there is a factor, and otherwise the Status."""
    if not _covers(input, out):
        return torch.linalg.cholesky_ex(input, upper=upper, check_errors=check_errors, out=out)
    result = calls.cholesky(input, upper=upper)
    info = _info(result, "cholesky_ex", check_errors)
    has_factor = info == Status.ILL_CONDITIONED.value
    return return_types.linalg_cholesky_ex((result.value, info.masked_fill(has_factor, 0)))


def eigh(input: Tensor, UPLO: Triangle = "L", *, out: Any = None) -> return_types.linalg_eigh:
    """See torch.linalg.eigh."""
    if not _covers(input, out):
        return torch.linalg.eigh(input, UPLO, out=out)
    return _value(calls.eigh(input, UPLO), "eigh")


def eigvalsh(input: Tensor, UPLO: Triangle = "L", *, out: Tensor | None = None) -> Tensor:
    """See torch.linalg.eigvalsh."""
    if not _covers(input, out):
        return torch.linalg.eigvalsh(input, UPLO, out=out)
    return _value(calls.eigvalsh(input, UPLO), "eigvalsh")


def svd(
    A: Tensor, full_matrices: bool = True, *, driver: str | None = None, out: Any = None
) -> return_types.linalg_svd:
    """See torch.linalg.svd."""
    if (
        driver
        or not _covers(A, out, is_square=False)
        or (full_matrices and max(A.shape[-2:]) > LARGEST_ORDER)
    ):
        return torch.linalg.svd(A, full_matrices, driver=driver, out=out)
    return _value(calls.svd(A, full_matrices), "svd")


def svdvals(A: Tensor, *, driver: str | None = None, out: Tensor | None = None) -> Tensor:
    """See torch.linalg.svdvals."""
    if driver or not _covers(A, out, is_square=False):
        return torch.linalg.svdvals(A, driver=driver, out=out)
    return _value(calls.svdvals(A), "svdvals")


def qr(A: Tensor, mode: Mode = "reduced", *, out: Any = None) -> return_types.linalg_qr:
    """See torch.linalg.qr."""
    if not _covers(A, out, is_square=False) or (mode == "complete" and A.shape[-2] > LARGEST_ORDER):
        return torch.linalg.qr(A, mode, out=out)
    return _value(calls.qr(A, mode), "qr")


def _is_ratio(tolerance: object) -> bool:
    return tolerance is None or (isinstance(tolerance, (int, float)) and 0 <= tolerance <= 1)


def lstsq(
    input: Tensor,
    b: Tensor,
    rcond: float | None = None,
    *,
    driver: str | None = None,
    out: Any = None,
) -> return_types.linalg_lstsq:
    """See torch.linalg.lstsq."""
    if not (_covers_system(input, b, out, is_square=False) and b.numel() > 0 and _is_ratio(rcond)):
        return torch.linalg.lstsq(input, b, rcond, driver=driver, out=out)
    return _value(calls.lstsq(input, b, rcond, driver=driver), "lstsq")


def pinv(
    input: Tensor,
    rcond: float | Tensor | None = None,
    hermitian: bool = False,
    *,
    atol: float | Tensor | None = None,
    rtol: float | Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """See torch.linalg.pinv."""
    if rcond is not None and (atol is not None or rtol is not None):
        raise TypeError("linalg.pinv: give rcond, or atol and rtol, but not both")
    ratio = rtol if rcond is None else rcond
    is_relative = atol is None or (not isinstance(atol, Tensor) and atol == 0)
    if not (_covers(input, out, is_square=hermitian) and is_relative and _is_ratio(ratio)):
        return torch.linalg.pinv(input, atol=atol, rtol=ratio, hermitian=hermitian, out=out)
    return _value(calls.pinv(input, rtol=ratio, hermitian=hermitian), "pinv")
