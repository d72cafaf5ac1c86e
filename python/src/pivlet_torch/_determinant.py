"""The determinant with statuses, and torch.linalg's, which a singular matrix has too."""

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


def _by_lifting(a: Tensor) -> Tensor:
    """The cofactors are linear in a change of rank one, so they are the mean of those at a ± uvᴴ.

    Lifting the last two singular values in that way makes a matrix regular. Any that stays singular
    has cofactors, and first derivatives of those, that are zero.
    """
    u, s, v, _ = svd(a.detach())
    size = torch.where(s[..., :1, None] == 0, 1, 2 * s[..., :1, None])
    lifted = a
    for index in range(a.shape[-1])[-2:]:
        lift = size * product(u[..., index, None], v[..., index, None].mH)
        lifted = torch.stack([lifted + lift, lifted - lift])
    return _if_regular(lifted)[0].mean(tuple(range(lifted.dim() - a.dim())))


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
    if not is_known_within(is_doubtful, False):
        regular = torch.where(is_doubtful[..., None, None], _by_lifting(a), regular)
    return d_value[..., None, None] * regular.conj()


_vjp = Cofactors(any_determinant, _cofactors_times)


@any_determinant.forward
def _(a: Tensor, d_a: Tensor) -> Tensor:
    return sum_of_products(_vjp(a, a.new_ones(()))[0].conj(), d_a)
