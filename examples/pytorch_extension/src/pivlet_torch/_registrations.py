"""Loads the operators, and tells PyTorch their outputs' shapes and their gradients."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad


def _load_library() -> None:
    library = find_spec("pivlet_torch._library")
    if library is None:
        raise ImportError("pivlet_torch has not been built; install it with pip")
    torch.ops.load_library(library.origin)


def _statuses(items: Tensor, item_rank: int) -> Tensor:
    return items.new_empty(items.shape[:-item_rank], dtype=torch.uint8)


def _check(holds: bool, message: str) -> None:
    """Shapes may be symbolic. The kernels check everything again, and say more."""
    torch._check_value(holds, lambda: message)


def _check_types(name: str, first: Tensor, *others: Tensor) -> None:
    _check(
        first.dtype in (torch.float32, torch.float64),
        f"{name}: expected float32 or float64, got {first.dtype}",
    )
    for other in others:
        _check(
            other.dtype == first.dtype and other.device == first.device,
            f"expected {first.dtype} on {first.device}, as in {name}, "
            f"got {other.dtype} on {other.device}",
        )


def _fake_inverse(a: Tensor, *others: Tensor) -> tuple[Tensor, ...]:
    """Also for its vjp."""
    _check_types("a", a, *others)
    _check(a.dim() >= 2 and a.shape[-2] == a.shape[-1], "a: expected shape (..., n, n)")
    return a.new_empty(a.shape), _statuses(a, 2)


def _fake_solve_vjp(a: Tensor, b: Tensor, *x_gradient: Tensor) -> tuple[Tensor, ...]:
    like_a, statuses = _fake_inverse(a, b, *x_gradient)
    message = "b: expected shape (..., n, k), with the batch axes and the order of a"
    _check(b.dim() == a.dim(), message)
    for got, expected in zip(b.shape[:-1], a.shape[:-1], strict=True):
        _check(got == expected, message)
    return like_a, b.new_empty(b.shape), statuses


def _fake_solve(a: Tensor, b: Tensor) -> tuple[Tensor, ...]:
    return _fake_solve_vjp(a, b)[1:]


def _fake_normal_to_quaternion_vjp(normals: Tensor, *gradients: Tensor) -> tuple[Tensor, ...]:
    _check_types("normals", normals, *gradients)
    _check(normals.dim() >= 1 and normals.shape[-1] == 3, "normals: expected shape (..., 3)")
    return normals.new_empty(normals.shape), _statuses(normals, 1)


def _fake_normal_to_quaternion(normals: Tensor) -> tuple[Tensor, ...]:
    _, statuses = _fake_normal_to_quaternion_vjp(normals)
    return normals.new_empty((*statuses.shape, 4)), statuses


_Fake = Callable[..., tuple[Tensor, ...]]


# Registrations last as long as this object.
_LIBRARY = torch.library.Library("pivlet", "IMPL")


def _refuse_tangents(name: str, key: str) -> None:
    """The kernel that register_autograd makes drops tangents, and so gives a derivative of zero."""
    kernel = torch.library.get_kernel(f"pivlet::{name}", key)

    def checked(keys: torch.DispatchKeySet, *inputs: Tensor | None) -> Any:
        for each in inputs:
            if each is not None and forward_ad.unpack_dual(each).tangent is not None:
                raise NotImplementedError(f"pivlet::{name} has no forward-mode derivative")
        return kernel.call_boxed(keys, *inputs)

    _LIBRARY.impl(name, checked, key, with_keyset=True)


def _register(name: str, fake: _Fake, fake_vjp: _Fake) -> None:
    """A vjp takes the operator's inputs, its value's gradient and its statuses."""
    vjp = getattr(torch.ops.pivlet, f"{name}_vjp").default

    def save_inputs(ctx: Any, inputs: tuple[Tensor, ...], output: tuple[Tensor, ...]) -> None:
        # A copy, so that the caller may change the statuses in place.
        ctx.save_for_backward(*inputs, output[1].clone())

    def backward(ctx: Any, gradient: Tensor, _status_gradient: Tensor | None) -> tuple[Tensor, ...]:
        *inputs, status = ctx.saved_tensors
        return tuple(vjp(*inputs, gradient, status)[:-1])

    def fake_vjp_with_status(*tensors: Tensor) -> tuple[Tensor, ...]:
        return fake_vjp(*tensors[: len(vjp._schema.arguments) - 1])

    def refuse(*_: Any) -> None:
        raise NotImplementedError(f"pivlet_torch.{name} has no second derivative")

    torch.library.register_fake(f"pivlet::{name}", fake)
    torch.library.register_fake(f"pivlet::{name}_vjp", fake_vjp_with_status)
    torch.library.register_autograd(f"pivlet::{name}", backward, setup_context=save_inputs)
    torch.library.register_autograd(f"pivlet::{name}_vjp", refuse)
    for key in ("AutogradCPU", "AutogradCUDA"):
        _refuse_tangents(name, key)
        _refuse_tangents(f"{name}_vjp", key)


_load_library()
_register("inverse", _fake_inverse, _fake_inverse)
_register("solve", _fake_solve, _fake_solve_vjp)
_register("normal_to_quaternion", _fake_normal_to_quaternion, _fake_normal_to_quaternion_vjp)
