"""Products and solves as the rules of derivatives need them."""

from functools import reduce
from typing import Any

import torch
from torch import Tensor

from ._autograd import Differentiable, fill_items
from ._library import are_in_memory, are_plain, is_known_within, new_tensor
from ._status import Status

# torch.matmul is slow for the smallest orders.
OWN_ORDERS = (2, 3, 4)

multiply = Differentiable(
    "multiply",
    *(f"a[{n},{inner}], b[{inner},{n}] -> c[{n},{n}]" for n in OWN_ORDERS for inner in (n, 1)),
    worst_with_derivative=max(Status),
)


@multiply.backward
def _(a: Tensor, b: Tensor, d_c: Tensor) -> tuple[Tensor, Tensor]:
    return product(d_c, b.mH), product(a.mH, d_c)


@multiply.forward
def _(a: Tensor, b: Tensor, d_a: Tensor, d_b: Tensor) -> Tensor:
    return product(d_a, b) + product(a, d_b)


def _product_of_two(a: Tensor, b: Tensor) -> Tensor:
    if a.dim() == b.dim() == 2 and a.is_cpu and are_in_memory(a, b):
        return torch.mm(a, b)  # For one matrix, the way through Python is the whole cost.
    (m, inner), k = a.shape[-2:], b.shape[-1]
    if m == k and m in OWN_ORDERS and inner in (m, 1) and not a.is_complex():
        return multiply(a, b)[0]
    times = torch.mul if inner == 1 else torch.matmul
    if are_plain(a, b) and a.shape[:-2] == b.shape[:-2]:
        return times(a, b, out=new_tensor(a, (*a.shape[:-1], k), a.dtype))
    return times(a, b)


def product(*factors: Tensor) -> Tensor:
    return reduce(_product_of_two, factors)


def unit_of(a: Tensor, axes: tuple[int, ...] = (-2, -1)) -> Tensor:
    """A power of two near the largest magnitude along these axes, or 1. Its derivative is zero."""
    if any(a.shape[axis] == 0 for axis in axes):
        return a.abs().sum(axes, keepdim=True) + 1
    size = a.abs().amax(axes, keepdim=True)
    return (size + (size == 0)).clamp(min=torch.finfo(a.dtype).tiny).log2().floor().exp2()


def solved(solver: Differentiable, *operands: Tensor, options: tuple[Any, ...] = ()) -> Tensor:
    """A solve for a derivative, which is the last operand. Zero where the matrix has no pivot.

    A solution that underflows is SINGULAR too, and one that overflows must not become zero. So
    unless all is well, this solves for a derivative of size 1.
    """
    *matrices, b = operands
    if b.is_cpu and are_plain(b):
        x, status = solver(*matrices, b, *options)
        if is_known_within(status, Status.ILL_CONDITIONED):
            return x
    size = unit_of(b)
    x, status = solver(*matrices, b / size, *options)
    return fill_items(x, status == Status.SINGULAR.value, 0) * size


def hermitian_part(a: Tensor) -> Tensor:
    return (a + a.mH) / 2


def triangle_of(a: Tensor, upper: bool, is_strict: bool = False) -> Tensor:
    """For small matrices, a mask is several times as fast as triu and tril."""
    ones = torch.ones(a.shape[-2:], dtype=torch.bool, device=a.device)
    return torch.where(ones.triu(int(is_strict)) if upper else ones.tril(-int(is_strict)), a, 0)


def diagonal_of(a: Tensor) -> Tensor:
    return a.diagonal(0, -2, -1)


def identity_like(a: Tensor) -> Tensor:
    return torch.eye(a.shape[-1], dtype=a.dtype, device=a.device)


def sum_of_products(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum((-2, -1))
