"""The determinant with statuses, and torch.linalg's, which a singular matrix has too."""

import math
from typing import Any

import torch
from torch import Tensor

from ._autograd import Differentiable, Gradient, fill_items
from ._library import is_known_within
from ._lu import inverse, scaled_inverse, slogdet
from ._operator import Tensors
from ._products import product, sum_of_products
from ._signature import EVERY_TYPE
from ._spectra import svd
from ._status import Status


class AnyDeterminant(Differentiable):
    """Gives 0 for a singular matrix, and infinity on overflow. It waits for the statuses."""

    def run(self, *arguments: Any) -> Tensors:
        value, status = super().run(*arguments)
        is_singular = status == Status.SINGULAR.value
        if is_singular.any():
            sign, logarithm, found = slogdet(arguments[0][is_singular])
            value[is_singular] = torch.where(
                found == Status.SINGULAR.value, 0, sign * logarithm.exp()
            )
            status.masked_fill_(is_singular, Status.OK.value)
        return value, status


_FORM = "a[n,n] -> value[]"
determinant = Differentiable("determinant", _FORM, types=EVERY_TYPE, if_empty=[1])
any_determinant = AnyDeterminant(
    "any_determinant", _FORM, types=EVERY_TYPE, kernel="determinant", if_empty=[1]
)


@determinant.backward
def _(a: Tensor, value: Tensor, d_value: Tensor) -> Tensor:
    return scaled_inverse(a.mH, d_value * value.conj())


@determinant.forward
def _(a: Tensor, value: Tensor, d_a: Tensor) -> Tensor:
    return sum_of_products(scaled_inverse(a.mT, value), d_a)


def _if_regular(a: Tensor) -> tuple[Tensor, Tensor]:
    """The cofactors det(a) a⁻ᵀ where both of those are OK, and else zeros; and which are not."""
    (value, status), (x, inverse_status) = determinant(a), inverse(a.mT)
    is_doubtful = torch.maximum(status, inverse_status) != Status.OK.value
    value = fill_items(value, is_doubtful, 0)[..., None, None]
    return value * fill_items(x, is_doubtful, 0), is_doubtful


def _shifted(a: Tensor, exponents: Tensor) -> Tensor:
    """In two steps, so that only the result can leave the range."""
    half = (exponents / 2).clamp(max=math.floor(math.log2(torch.finfo(a.dtype).max)) - 1)
    return a * half.floor().exp2() * half.ceil().exp2()


def _by_lifting(a: Tensor) -> Tensor:
    """The cofactors are linear in a change of rank one, so they are the mean of those at a ± uvᴴ.

    Lifting the last two singular values in that way makes a matrix regular. Any that stays singular
    has cofactors, and first derivatives of those, that are zero.
    """
    n = a.shape[-1]
    sizes = a.detach().abs().log2().floor()
    rows = sizes.amax(-1, keepdim=True).nan_to_num(0, 0, 0)
    columns = (sizes - rows).amax(-2, keepdim=True).nan_to_num(0, 0, 0)
    balanced = _shifted(a, -rows - columns)
    u, s, v, _ = svd(balanced.detach())
    size = torch.where(s[..., :1, None] == 0, 1, 2 * s[..., :1, None])
    lifted = balanced
    for index in range(n)[-2:]:
        lift = size * product(u[..., index, None], v[..., index, None].mH)
        lifted = torch.stack([lifted + lift, lifted - lift])
    # The lifted determinants get a size near 1, so that only the result can leave the range.
    exponents = torch.maximum(s, size[..., 0] * torch.finfo(s.dtype).eps).log2()[..., :-2]
    common = ((exponents.sum(-1)[..., None, None] + 2 * size.log2()) / n).round()
    mean = _if_regular(lifted / common.exp2())[0].mean(tuple(range(lifted.dim() - a.dim())))
    total = rows.sum(-2, keepdim=True) + columns.sum(-1, keepdim=True) + (n - 1) * common
    return _shifted(mean, total - rows - columns)


class Cofactors(Gradient):
    """In place of a kernel, it waits for the statuses, and lifts only the matrices that need it."""

    def run(self, *arguments: Any) -> Tensors:
        a, d_value = (each.detach() for each in arguments)
        (value, status), (x, inverse_status) = determinant.run(a), inverse.run(a.mT)
        x *= value[..., None, None]
        is_doubtful = torch.maximum(status, inverse_status) != Status.OK.value
        if is_doubtful.any():
            x[is_doubtful] = _by_lifting(a[is_doubtful])
        x = x.conj_physical_()
        scale = d_value[..., None, None]
        x = x.mul_(scale) if d_value.shape == value.shape else x * scale
        return x, status.new_zeros(x.shape[:-2])


def _cofactors_times(a: Tensor, d_value: Tensor) -> Tensor:
    regular, is_doubtful = _if_regular(a)
    if a.shape[-1] > 0 and not is_known_within(is_doubtful, False):
        regular = torch.where(is_doubtful[..., None, None], _by_lifting(a), regular)
    return d_value[..., None, None] * regular.conj()


_vjp = Cofactors(any_determinant, _cofactors_times)


@any_determinant.forward
def _(a: Tensor, d_a: Tensor) -> Tensor:
    return sum_of_products(_vjp(a, a.new_ones(()))[0].conj(), d_a)
