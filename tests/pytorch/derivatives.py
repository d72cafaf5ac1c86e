"""Each way to differentiate a function of tensors that gives one vector."""

from functools import partial

import torch
from torch import func
from torch.autograd import forward_ad, functional, grad


def as_vector(outputs):
    """Every real number in the outputs."""
    outputs = [outputs] if isinstance(outputs, torch.Tensor) else outputs
    numbers = (each for each in outputs if each.is_floating_point() or each.is_complex())
    return torch.cat(
        [
            (torch.stack([each.real, each.imag]) if each.is_complex() else each).flatten()
            for each in numbers
        ]
    )


def pattern(like):
    """Irregular numbers, the same in every call."""
    steps = torch.arange(like.numel(), dtype=torch.float64, device=like.device).reshape(like.shape)
    return (
        torch.complex(steps.cos(), (3 * steps).sin()) if like.is_complex() else (steps + 1).cos()
    ).to(like.dtype)


def loss_of(function):
    """Not linear, so that the incoming gradient depends on the outputs."""

    def loss(*inputs):
        vector = function(*inputs)
        return ((vector + 0.1 * vector * vector) * pattern(vector)).sum()

    return loss


def leaves(inputs):
    return [each.detach().clone().requires_grad_() for each in inputs]


def gradients(loss, inputs, **options):
    return grad(loss, inputs, allow_unused=True, materialize_grads=True, **options)


def backward(function, *inputs):
    inputs = leaves(inputs)
    return gradients(loss_of(function)(*inputs), inputs)


def double_backward(function, *inputs):
    inputs = leaves(inputs)
    first = gradients(loss_of(function)(*inputs), inputs, create_graph=True)
    return gradients(loss_of(as_vector)(first), inputs)


def batched_backward(function, *inputs):
    inputs = leaves(inputs)
    vector = function(*inputs)
    return grad(vector, inputs, pattern(vector.expand(2, -1)), is_grads_batched=True)


def forward(function, *inputs):
    with forward_ad.dual_level():
        duals = (forward_ad.make_dual(each.clone(), pattern(each)) for each in inputs)
        return forward_ad.unpack_dual(function(*duals)).tangent


def forward_over_backward(function, *inputs):
    with forward_ad.dual_level():
        duals = [forward_ad.make_dual(each, pattern(each)) for each in leaves(inputs)]
        return forward_ad.unpack_dual(
            as_vector(gradients(loss_of(function)(*duals), duals))
        ).tangent


def along_lines(function, inputs):
    """A function of two real numbers, since jacrev and jacfwd take no complex ones."""
    return lambda t: function(*(each + t[0] * pattern(each) + t[1] * each for each in inputs))


def origin(inputs):
    return torch.zeros(2, dtype=inputs[0].real.dtype, device=inputs[0].device)


def func_grad(function, *inputs):
    return func.grad(loss_of(function), tuple(range(len(inputs))))(*inputs)


def jacrev(function, *inputs):
    return func.jacrev(along_lines(lambda *x: function(*x)[:9], inputs))(origin(inputs))


def jacfwd(function, *inputs):
    return func.jacfwd(along_lines(function, inputs))(origin(inputs))


def hessian(function, *inputs):
    return func.hessian(along_lines(loss_of(function), inputs))(origin(inputs))


def jacfwd_twice(function, *inputs):
    return func.jacfwd(func.jacfwd(along_lines(loss_of(function), inputs)))(origin(inputs))


def vmap(function, *inputs):
    """Over the last input alone, along its last axis."""
    *others, last = inputs
    return func.vmap(function, (*[None] * len(others), -1))(
        *others, torch.stack([last, 2 * last], -1)
    )


def vmap_of_grad(function, *inputs):
    stacked = (torch.stack([each, each]) for each in inputs)
    return func.vmap(func.grad(loss_of(function), tuple(range(len(inputs)))))(*stacked)


def _by_rows(function, *inputs):
    inputs = leaves(inputs)
    vector = function(*inputs)
    rows = [grad(vector, inputs, each, retain_graph=True) for each in pattern(vector.expand(2, -1))]
    return [torch.stack(each) for each in zip(*rows, strict=True)]


def _jvp(function, *inputs):
    return functional.jvp(function, inputs, tuple(map(pattern, inputs)))[1]


def _hessian_product(function, *inputs):
    return _jvp(
        lambda *x: as_vector(gradients(loss_of(function)(*x), x, create_graph=True)), *inputs
    )


def _jacobian(function, *inputs):
    lines = along_lines(function, inputs)
    return torch.stack(
        [functional.jvp(lines, origin(inputs), origin(inputs) + each)[1] for each in torch.eye(2)],
        -1,
    )


def _hessian(function, *inputs):
    return functional.hessian(along_lines(loss_of(function), inputs), origin(inputs))


# Each way, and the same numbers from plain backward passes. PyTorch's own forward mode has wrong
# second derivatives of det and solve, and its complex SVD has no gradient under vmap.
REFERENCES = {
    backward: backward,
    batched_backward: _by_rows,
    forward: _jvp,
    func_grad: backward,
    jacrev: lambda *given: _jacobian(*given)[:9],
    jacfwd: _jacobian,
    vmap: lambda f, *x: torch.stack([f(*x), f(*x[:-1], 2 * x[-1])]),
    vmap_of_grad: lambda *given: [torch.stack([each, each]) for each in backward(*given)],
    double_backward: double_backward,
    forward_over_backward: _hessian_product,
    hessian: _hessian,
    jacfwd_twice: _hessian,
}
COMPILED = [backward, forward, func_grad, jacrev, jacfwd, vmap]


def compiled(way, function, *inputs):
    """In one graph, which is traced down to the operators and then run as it is."""
    torch.compiler.reset()
    compile_whole = partial(torch.compile, fullgraph=True, backend="aot_eager")
    if way is backward:
        return way(compile_whole(function), *inputs)
    return compile_whole(partial(way, function))(*inputs)
