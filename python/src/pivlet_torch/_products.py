"""Products and solves as the rules of derivatives need them."""

from typing import Any

import torch
from torch import Tensor

from ._autograd import Differentiable, fill_items
from ._library import is_known_within, is_plain
from ._signature import EVERY_TYPE
from ._status import Status

# Above this, torch.matmul is faster.
LARGEST_OWN_PRODUCT = 8

multiply = Differentiable(
    "multiply", "a[m,n], b[n,k] -> c[m,k]", types=EVERY_TYPE, worst_with_derivative=max(Status)
)


@multiply.backward
def _(a: Tensor, b: Tensor, d_c: Tensor) -> tuple[Tensor, Tensor]:
    return product(d_c, b.mH), product(a.mH, d_c)


@multiply.forward
def _(a: Tensor, b: Tensor, d_a: Tensor, d_b: Tensor) -> Tensor:
    return product(d_a, b) + product(a, d_b)


def product(first: Tensor, *others: Tensor) -> Tensor:
    for other in others:
        if first.is_cpu and max(*first.shape[-2:], other.shape[-1]) <= LARGEST_OWN_PRODUCT:
            first = multiply(first, other)[0]
        else:
            first = first @ other
    return first


def solved(solver: Differentiable, *operands: Tensor, options: tuple[Any, ...] = ()) -> Tensor:
    """A solve for a derivative, which is the last operand. Zero where the matrix has no pivot.

    A solution that underflows is SINGULAR too, and one that overflows must not become zero. So
    unless all is well, this solves for a derivative of size 1.
    """
    *matrices, b = operands
    if b.is_cpu and is_plain(b):
        x, status = solver(*matrices, b, *options)
        if is_known_within(status, Status.ILL_CONDITIONED):
            return x
    if b.shape[-2] == 0 or b.shape[-1] == 0:
        return solver(*matrices, b, *options)[0]
    size = b.detach().abs().amax((-2, -1), keepdim=True)
    size = torch.where(size == 0, 1, size.clamp(min=torch.finfo(b.dtype).tiny))
    x, status = solver(*matrices, b / size, *options)
    return fill_items(x, status == Status.SINGULAR.value, 0) * size


def hermitian_part(a: Tensor) -> Tensor:
    return (a + a.mH) / 2


def diagonal_of(a: Tensor) -> Tensor:
    return a.diagonal(0, -2, -1)


def identity_like(a: Tensor) -> Tensor:
    return torch.eye(a.shape[-1], dtype=a.dtype, device=a.device)


def sum_of_products(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum((-2, -1))
