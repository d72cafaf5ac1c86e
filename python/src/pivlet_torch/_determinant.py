"""The determinant, whose derivatives exist at a singular matrix too."""

from typing import Any

import torch
from torch import Tensor

from ._autograd import Differentiable, fill_items, has_kernel
from ._library import is_known_within
from ._lu import inverse, slogdet
from ._operator import Tensors
from ._products import product, sum_of_products
from ._signature import EVERY_TYPE, REAL_TYPES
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


def _regular_cofactors(a: Tensor) -> tuple[Tensor, Tensor]:
    """det(a) a⁻ᵀ where both are OK, and else zeros; and the worse of their statuses."""
    (value, status), (x, inverse_status) = determinant(a), inverse(a.mT)
    status = torch.maximum(status, inverse_status)
    return fill_items(value, status != 0, 0)[..., None, None] * fill_items(
        x, status != 0, 0
    ), status


def cofactors(a: Tensor) -> Tensor:
    """The cofactors are linear in a change of rank one, so they are the mean of those at a ± uvᴴ.

    Lifting the last two singular values in that way makes a matrix regular. Any that stays singular
    has cofactors, and first derivatives of those, that are zero.
    """
    regular, status = _regular_cofactors(a)
    if is_known_within(status, Status.OK) or a.shape[-1] == 0:
        return regular
    u, s, v, _ = svd(a.detach())
    size = torch.where(s[..., :1, None] == 0, 1, 2 * s[..., :1, None])
    lifted = a
    for index in range(a.shape[-1])[-2:]:
        lift = size * product(u[..., index, None], v[..., index, None].mH)
        lifted = torch.stack([lifted + lift, lifted - lift])
    mean = _regular_cofactors(lifted)[0].mean(tuple(range(lifted.dim() - a.dim())))
    return torch.where((status == 0)[..., None, None], regular, mean)


def _add_derivatives(operator: Differentiable) -> None:
    @has_kernel(operator, types=REAL_TYPES)
    def vjp(a: Tensor, d_value: Tensor) -> Tensor:
        return d_value[..., None, None] * cofactors(a).conj()

    @operator.forward
    def _(a: Tensor, d_a: Tensor) -> Tensor:
        return sum_of_products(vjp.gradients(a, a.new_ones(()))[0].conj(), d_a)


_add_derivatives(determinant)
_add_derivatives(any_determinant)
