"""The operators of geometry. Kernels give their first derivatives, in either mode.

The rules here give the higher ones. A rotation's gradient is passed on as a torque: the gradient
by a small turn ω in the world's frame, under which R changes by cross(ω) R.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from ._autograd import Differentiable, Function, Gradient, Rule
from ._lu import solve
from ._operator import Tensors
from ._products import diagonal_of, hermitian_part, identity_like, solved
from ._status import Status


def _tangents(vjp: Gradient, *arguments: Tensor) -> Tensors:
    """From the Jacobian, whose rows are the gradients of the outputs' entries."""
    count = len(vjp.outputs)
    inputs, tangents, outputs = (
        arguments[:count],
        arguments[count : 2 * count],
        arguments[2 * count :],
    )
    ranks = vjp.item_ranks([each.shape for each in (*inputs, *outputs)])
    batch = outputs[0].shape[: -ranks[count]]
    items = [each.shape[len(batch) :] for each in outputs]
    sizes = [math.prod(each) for each in items]
    basis = torch.eye(sum(sizes), dtype=inputs[0].dtype, device=inputs[0].device).split(sizes, 1)
    units = (
        each.reshape(-1, *[1] * len(batch), *item) for each, item in zip(basis, items, strict=True)
    )
    rows = vjp.gradients(*inputs, *units)
    terms = [
        (row * d).flatten(len(batch) + 1).sum(-1) for row, d in zip(rows, tangents, strict=True)
    ]
    found = sum(terms[1:], terms[0]).movedim(0, -1).split(sizes, -1)
    return tuple(
        each.reshape(like.shape).contiguous() for each, like in zip(found, outputs, strict=True)
    )


def operator(
    name: str, *forms: str, worst: Status = Status.OK, vjp_kernel: str = "", **keywords: Any
) -> Callable[[Function], Differentiable]:
    """Decorates the backward rule, which takes the inputs and then the outputs' gradients."""

    def define(rule: Function) -> Differentiable:
        made = Differentiable(name, *forms, worst_with_derivative=worst, **keywords)
        inputs, outputs = ([each.name for each in side] for side in made.forms[0])
        vjp = Gradient(made, rule, vjp_kernel)
        made.forward_rule = Rule(
            partial(_tangents, vjp), [*inputs, *(f"d_{each}" for each in inputs), *outputs]
        )
        return made

    return define


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(-1, keepdim=True)


def _cross(a: Tensor, b: Tensor) -> Tensor:
    return a.roll(-1, -1) * b.roll(1, -1) - a.roll(1, -1) * b.roll(-1, -1)


def _cross_matrix(w: Tensor) -> Tensor:
    return _cross(identity_like(w), w[..., None, :])


def _torque(r: Tensor, d_r: Tensor) -> Tensor:
    return _cross(r.mT, d_r.mT).sum(-2)


def _hamilton(a: Tensor, b: Tensor) -> Tensor:
    (aw, av), (bw, bv) = a.split([1, 3], -1), b.split([1, 3], -1)
    return torch.cat([aw * bw - _dot(av, bv), aw * bv + bw * av + _cross(av, bv)], -1)


def _conjugate(q: Tensor) -> Tensor:
    return torch.cat([q[..., :1], -q[..., 1:]], -1)


def _length(v: Tensor) -> Tensor:
    """Without squaring a length that is out of range for that."""
    size = v.detach().abs().amax(-1, keepdim=True)
    return size * _dot(v / size, v / size).sqrt()


def _from_torque(q: Tensor, torque: Tensor) -> Tensor:
    return 2 * _hamilton(pad(torque, (1, 0)), q / _length(q)) / _length(q)


def _across(unit: Tensor, gradient: Tensor) -> Tensor:
    return gradient - unit * _dot(unit, gradient)


def _camera_inverse(name: str, free: str, *extents: str, vjp_kernel: str = "") -> Differentiable:
    """`free` marks the entries that the kind does not fix."""

    forms = (f"a[{each}] -> x[{each}]" for each in extents)

    @operator(name, *forms, worst=Status.ILL_CONDITIONED, vjp_kernel=vjp_kernel)
    def invert(a: Tensor, d_x: Tensor) -> Tensor:
        x, (rows, columns) = invert(a)[0], a.shape[-2:]
        if rows < columns:
            x = pad(x, (0, 0, 0, 1)) + pad(x.new_ones(1, 1), (3, 0, 3, 0))
            d_x = pad(d_x, (0, 0, 0, 1))
        is_free = torch.tensor(
            [[each == "*" for each in row] for row in free.split()], device=a.device
        )
        return torch.where(is_free[:rows, :columns], -(x.mT @ d_x @ x.mT)[..., :rows, :], 0)

    return invert


# A rotation's nine entries count as free, so these three have one gradient.
rigid_inverse, similarity_inverse, affine_inverse = (
    _camera_inverse(
        f"{kind}_inverse", "**** **** **** ....", "4,4", "3,4", vjp_kernel="affine_inverse_vjp"
    )
    for kind in ("rigid", "similarity", "affine")
)
intrinsics_inverse = _camera_inverse("intrinsics_inverse", "***. .**. .... ....", "3,3", "4,4")
perspective_inverse = _camera_inverse("perspective_inverse", "***. .**. ..** ....", "4,4")
orthographic_inverse = _camera_inverse("orthographic_inverse", "*..* .*.* ..** ....", "4,4")


def _through_rotation(a: Tensor, d_rotation: Tensor) -> Tensor:
    """With A = RS, a turn ω in R's frame has (trace(S) - S) ω for the skew part of RᵀdA."""
    r, s, _ = polar(a)
    trace = diagonal_of(s).sum(-1)[..., None, None]
    if a.shape[-1] == 2:
        return r @ (r.mT @ d_rotation - d_rotation.mT @ r) / trace
    torque = r.mT @ _torque(r, d_rotation)[..., None]
    return r @ _cross_matrix(solved(solve, trace * identity_like(s) - s, torque)[..., 0])


def _pose(linear: Tensor, translation: Tensor, rows: int) -> Tensor:
    """A pose's gradient, whose last row is zero."""
    return pad(torch.cat([linear, translation[..., None]], -1), (0, 0, 0, rows - 3))


@operator("polar", *(f"a[{n},{n}] -> rotation[{n},{n}], stretch[{n},{n}]" for n in (3, 2)))
def polar(a: Tensor, d_rotation: Tensor, d_stretch: Tensor) -> Tensor:
    d_stretch = hermitian_part(d_stretch)
    return polar(a)[0] @ d_stretch + _through_rotation(a, d_rotation + a @ d_stretch)


@operator("nearest_rotation", *(f"a[{each}] -> x[{each}]" for each in ("3,3", "2,2", "4,4", "3,4")))
def nearest_rotation(a: Tensor, d_x: Tensor) -> Tensor:
    if a.shape[-1] < 4:
        return _through_rotation(a, d_x)
    return _pose(_through_rotation(a[..., :3, :3], d_x[..., :3, :3]), d_x[..., :3, 3], a.shape[-2])


@operator("normalize", "q[4] -> unit[4]")
def normalize(q: Tensor, d_unit: Tensor) -> Tensor:
    return _across(q / _length(q), d_unit) / _length(q)


@operator("quaternion_multiply", "a[4], b[4] -> product[4]")
def quaternion_multiply(a: Tensor, b: Tensor, d_product: Tensor) -> Tensors:
    return _hamilton(d_product, _conjugate(b)), _hamilton(_conjugate(a), d_product)


@operator("to_rotation", "q[4] -> r[3,3]")
def to_rotation(q: Tensor, d_r: Tensor) -> Tensor:
    return _from_torque(q, _torque(to_rotation(q)[0], d_r))


@operator("rotate", "q[4], v[3] -> rotated[3]")
def rotate(q: Tensor, v: Tensor, d_rotated: Tensor) -> Tensors:
    r = to_rotation(q)[0]
    torque = _cross((r @ v[..., None])[..., 0], d_rotated)
    return _from_torque(q, torque), (r.mT @ d_rotated[..., None])[..., 0]


@operator("to_quaternion", "r[3,3] -> q[4]")
def to_quaternion(r: Tensor, d_q: Tensor) -> Tensor:
    """The kernel normalises K K e, where K is 4qqᵀ for a rotation, and e picks a column."""
    one, trace = identity_like(r), diagonal_of(r).sum(-1, keepdim=True)
    skew = _torque(one, r)

    def times_k(u: Tensor) -> Tensor:
        w, v = u.split([1, 3], -1)
        turned = ((r + r.mT) @ v[..., None])[..., 0]
        return torch.cat([(1 + trace) * w + _dot(skew, v), skew * w + turned + (1 - trace) * v], -1)

    def gradient_of_form(a: Tensor, b: Tensor) -> Tensor:
        (aw, av), (bw, bv) = a.split([1, 3], -1), b.split([1, 3], -1)
        outer = av[..., None] * bv[..., None, :]
        scalar = (aw * bw - _dot(av, bv))[..., None] * one
        return scalar + outer + outer.mT + _cross_matrix(aw * bv + bw * av)

    q = to_quaternion(r)[0]
    largest = torch.cat([trace, 2 * diagonal_of(r) - trace], -1).argmax(-1, keepdim=True)
    e = (largest == torch.arange(4, device=r.device)).to(r.dtype)
    column = times_k(e)
    d_multiple = _across(q, d_q) / _dot(q, times_k(column))
    return gradient_of_form(d_multiple, column) + gradient_of_form(times_k(d_multiple), e)


def _through_arc(normals: Tensor, q: Tensor, d_q: Tensor) -> Tensor:
    """q is a multiple of (r + z, -y, x, 0), or in the cap about -z, of (-y, r - z, 0, x)."""
    length = _length(normals)
    x, y, z = (normals / length).split(1, -1)
    dw, dx, dy, dz = _across(q, d_q).split(1, -1)
    is_in_cap = (z < 0) & (x * x + y * y < z * z * 2**-20)
    of_length = torch.where(is_in_cap, q[..., 1:2], q[..., :1])
    by_z = 2 * of_length * of_length
    in_cap = torch.cat([dx * x + dz, dx * y - dw, -dx * by_z], -1)
    elsewhere = torch.cat([dw * x + dy, dw * y - dx, dw * by_z], -1)
    return torch.where(is_in_cap, in_cap, elsewhere) / (2 * length * of_length)


@operator("normal_to_quaternion", "normals[3] -> q[4]")
def normal_to_quaternion(normals: Tensor, d_q: Tensor) -> Tensor:
    return _through_arc(normals, normal_to_quaternion(normals)[0], d_q)


@operator("normal_to_frame", "normals[3] -> frame[3,3]")
def normal_to_frame(normals: Tensor, d_frame: Tensor) -> Tensor:
    q = normal_to_quaternion(normals)[0]
    return _through_arc(normals, q, _from_torque(q, _torque(to_rotation(q)[0], d_frame)))


def _jacobian(v: Tensor) -> Tensor:
    """The left Jacobian at a rotation vector or twist: the mean of exp(t ad) over t in [0, 1]."""
    ad, n = _cross_matrix(v[..., -3:]), v.shape[-1]
    if n == 6:
        ad = torch.cat([torch.cat([ad, _cross_matrix(v[..., :3])], -1), pad(ad, (3, 0))], -2)
    block = pad(ad, (0, n, 0, n)) + pad(identity_like(v), (n, 0, 0, n))
    return torch.linalg.matrix_exp(block)[..., :n, n:]


def _through_exp(v: Tensor, torque: Tensor) -> Tensor:
    return (_jacobian(v).mT @ torque[..., None])[..., 0]


def _through_log(v: Tensor, d_v: Tensor) -> Tensor:
    return solved(solve, _jacobian(v).mT, d_v[..., None])[..., 0]


@operator("so3_exp", "w[3] -> r[3,3]")
def so3_exp(w: Tensor, d_r: Tensor) -> Tensor:
    return _through_exp(w, _torque(so3_exp(w)[0], d_r))


@operator("so3_exp_quaternion", "w[3] -> q[4]", kernel="so3_exp")
def so3_exp_quaternion(w: Tensor, d_q: Tensor) -> Tensor:
    return _through_exp(w, _hamilton(d_q, _conjugate(so3_exp_quaternion(w)[0]))[..., 1:] / 2)


@operator("so3_log", "r[3,3] -> w[3]", "r[4] -> w[3]")
def so3_log(r: Tensor, d_w: Tensor) -> Tensor:
    w = so3_log(r)[0]
    torque = _through_log(w, d_w)
    return (
        _from_torque(r, torque) if r.shape[-1] == 4 else _cross_matrix(torque / 2) @ so3_exp(w)[0]
    )


@operator("se3_exp", "twist[6] -> pose[4,4]")
def se3_exp(twist: Tensor, d_pose: Tensor) -> Tensor:
    torque = _torque(se3_exp(twist)[0][..., :3, :], d_pose[..., :3, :])
    return _through_exp(twist, torch.cat([d_pose[..., :3, 3], torque], -1))


@operator("se3_log", "pose[4,4] -> twist[6]", "pose[3,4] -> twist[6]")
def se3_log(pose: Tensor, d_twist: Tensor) -> Tensor:
    twist = se3_log(pose)[0]
    force, torque = _through_log(twist, d_twist).split(3, -1)
    torque = torque - _cross(pose[..., :3, 3], force)
    return _pose(_cross_matrix(torque / 2) @ so3_exp(twist[..., 3:])[0], force, pose.shape[-2])


def _unpacking(packed: Tensor) -> Tensor:
    """For each packed entry, the symmetric matrix that has ones where it stands."""
    n = packed.shape[-1] // 3 + 1
    places = [(i, j) for i in range(n) for j in range(i, n)]
    ones = [[[{i, j} == {*place} for j in range(n)] for i in range(n)] for place in places]
    return torch.tensor(ones, dtype=packed.dtype, device=packed.device)


def _full(packed: Tensor, is_gradient: bool = False) -> Tensor:
    """A packed gradient is shared between the two places of its entry."""
    ones = _unpacking(packed)
    return (
        packed[..., None, None] * (ones / ones.sum((1, 2), keepdim=True) if is_gradient else ones)
    ).sum(-3)


def _packed_gradient(full: Tensor, like: Tensor) -> Tensor:
    return (full[..., None, :, :] * _unpacking(like)).sum((-2, -1))


def _through_covariance(q: Tensor, scales: Tensor, d_full: Tensor) -> Tensors:
    r, s = to_rotation(q)[0], scales[..., None, :]
    d_axes = 2 * d_full @ (r * s)
    return _from_torque(q, _torque(r, d_axes * s)), (r * d_axes).sum(-2)


@operator("to_covariance", "q[4], scales[3] -> c[3,3]")
def to_covariance(q: Tensor, scales: Tensor, d_c: Tensor) -> Tensors:
    return _through_covariance(q, scales, hermitian_part(d_c))


@operator("to_packed_covariance", "q[4], scales[3] -> c[6]")
def to_packed_covariance(q: Tensor, scales: Tensor, d_c: Tensor) -> Tensors:
    return _through_covariance(q, scales, _full(d_c, is_gradient=True))


@operator(
    "transform_covariance",
    *(f"m[{n},3], c[3,3] -> x[{n},{n}]" for n in (2, 3)),
    *(f"m[{n},3], c[6] -> x[{3 * n - 3}]" for n in (2, 3)),
)
def transform_covariance(m: Tensor, c: Tensor, d_x: Tensor) -> Tensors:
    if c.shape[-1] == 3:
        return 2 * hermitian_part(d_x) @ m @ hermitian_part(c), m.mT @ hermitian_part(d_x) @ m
    d_x = _full(d_x, is_gradient=True)
    return 2 * d_x @ m @ _full(c), _packed_gradient(m.mT @ d_x @ m, c)


@operator("to_conic", "c[2,2] -> x[2,2]", "c[3] -> x[3]")
def to_conic(c: Tensor, d_x: Tensor) -> Tensor:
    x = to_conic(c)[0]
    if c.shape[-1] == 2:
        return -x @ hermitian_part(d_x) @ x
    return _packed_gradient(-_full(x) @ _full(d_x, is_gradient=True) @ _full(x), c)
