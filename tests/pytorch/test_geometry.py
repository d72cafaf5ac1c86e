"""Geometry and the damped solve, against formulas in plain PyTorch and finite differences."""

import random
from functools import partial

import derivatives
import pivlet_torch as p
import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck
from torch.nn.functional import normalize, pad
from torch.testing import assert_close


def randn(*shape):
    return torch.randn(3, *shape, dtype=torch.float64)


def skew(w):
    return torch.linalg.cross(
        torch.eye(3, dtype=w.dtype).expand(*w.shape, 3), w[..., None, :].expand(*w.shape, 3)
    )


def rotation(w):
    return torch.matrix_exp(skew(w))


def rotation_of(q):
    w, v = normalize(q, dim=-1).split([1, 3], -1)
    return torch.eye(3) + 2 * w[..., None] * skew(v) + 2 * skew(v) @ skew(v)


def quaternion(w):
    angle = w.norm(dim=-1, keepdim=True)
    return torch.cat([(angle / 2).cos(), w / angle * (angle / 2).sin()], -1)


def pose(twist):
    return torch.matrix_exp(
        pad(torch.cat([skew(twist[..., 3:]), twist[..., :3, None]], -1), (0, 0, 0, 1))
    )


def padded(rows):
    return pad(rows, (0, 0, 0, 1)) + torch.diag(torch.tensor([0, 0, 0, 1]))


def polar(a):
    u, s, vh = torch.linalg.svd(a)
    return u @ vh, vh.mT @ s.diag_embed() @ vh


def arc(normals):
    x, y, z = normals.unbind(-1)
    return normalize(torch.stack([normals.norm(dim=-1) + z, -y, x, 0 * x], -1), dim=-1)


def covariance(q, scales):
    axes = rotation_of(q) * scales[..., None, :]
    return axes @ axes.mT


def packed(c):
    return c[(..., *torch.triu_indices(*c.shape[-2:]))]


def definite(a):
    return a @ a.mT + torch.eye(a.shape[-1])


def camera(function, *rows):
    """Of matrices with these digits, and free entries where there is a star."""
    fixed = torch.tensor(
        [[float(each.replace("*", "0")) for each in row] for row in rows], device="cpu"
    )
    free = torch.tensor([[each == "*" for each in row] for row in rows], device="cpu")

    def make(x):
        return torch.where(free.to(x.device), 3 + x / 2, fixed.to(x))

    return lambda x: function(make(x)), lambda x: make(x).inverse(), [fixed.shape]


def near_identity(x):
    return torch.eye(*x.shape[-2:]) + x.tanh() / 4


def damped(a, b, relative, absolute):
    return p.solve_positive_definite(
        definite(a), b, relative_damping=relative**2, absolute_damping=absolute**2
    )


def damped_by_lu(a, b, relative, absolute):
    a = definite(a)
    damping = relative[..., None] ** 2 * a.diagonal(0, -2, -1) + absolute[..., None] ** 2
    return torch.linalg.solve(a + damping.diag_embed(), b)


def transform(n, is_packed):
    form = packed if is_packed else lambda c: c
    return (
        lambda m, c: p.transform_covariance(m, form(definite(c))),
        lambda m, c: form(m @ definite(c) @ m.mT),
        [(n, 3), (3, 3)],
    )


# A call and its reference, as functions of free numbers of these shapes.
CASES = {
    "rigid_inverse": (lambda t: p.rigid_inverse(pose(t)), lambda t: pose(-t), [(6,)]),
    "rigid_inverse 3x4": (
        lambda t: p.rigid_inverse(pose(t)[..., :3, :]),
        lambda t: pose(-t)[..., :3, :],
        [(6,)],
    ),
    "similarity_inverse": (
        lambda t: p.similarity_inverse(padded(2 * pose(t)[..., :3, :])),
        lambda t: padded(2 * pose(t)[..., :3, :]).inverse(),
        [(6,)],
    ),
    "affine_inverse": (
        lambda a: p.affine_inverse(near_identity(a)),
        lambda a: padded(near_identity(a)).inverse()[..., :3, :],
        [(3, 4)],
    ),
    "intrinsics_inverse": camera(p.intrinsics_inverse, "***", "0**", "001"),
    "intrinsics_inverse 4x4": camera(p.intrinsics_inverse, "***0", "0**0", "0010", "0001"),
    "perspective_inverse": camera(p.perspective_inverse, "***0", "0**0", "00**", "0010"),
    "orthographic_inverse": camera(p.orthographic_inverse, "*00*", "0*0*", "00**", "0001"),
    **{
        f"polar {n}": (
            lambda a: p.polar(near_identity(a)),
            lambda a: polar(near_identity(a)),
            [(n, n)],
        )
        for n in (2, 3)
    },
    **{
        f"nearest_rotation {n}": (
            lambda a: p.nearest_rotation(near_identity(a)),
            lambda a: polar(near_identity(a))[0],
            [(n, n)],
        )
        for n in (2, 3)
    },
    "nearest_rotation 4x4": (
        lambda a: p.nearest_rotation(padded(near_identity(a))),
        lambda a: padded(
            torch.cat([polar(near_identity(a)[..., :3])[0], near_identity(a)[..., 3:]], -1)
        ),
        [(3, 4)],
    ),
    "normalize": (p.normalize, partial(normalize, dim=-1), [(4,)]),
    "quaternion_multiply": (
        lambda a, b: p.to_rotation(p.quaternion_multiply(a, b, order="xyzw").value, order="xyzw"),
        lambda a, b: rotation_of(a.roll(1, -1)) @ rotation_of(b.roll(1, -1)),
        [(4,), (4,)],
    ),
    "rotate": (p.rotate, lambda q, v: (rotation_of(q) @ v[..., None])[..., 0], [(4,), (3,)]),
    "to_rotation": (p.to_rotation, rotation_of, [(4,)]),
    "to_quaternion": (
        lambda w: p.to_quaternion(rotation(1.7 * w.tanh())),
        lambda w: quaternion(1.7 * w.tanh()),
        [(3,)],
    ),
    "normal_to_quaternion": (p.normal_to_quaternion, arc, [(3,)]),
    "normal_to_frame": (p.normal_to_frame, lambda n: rotation_of(arc(n)), [(3,)]),
    "so3_exp": (p.so3_exp, rotation, [(3,)]),
    "so3_exp quaternion": (
        partial(p.so3_exp, order="xyzw"),
        lambda w: quaternion(w).roll(-1, -1),
        [(3,)],
    ),
    "so3_log": (lambda w: p.so3_log(rotation(w.tanh())), torch.tanh, [(3,)]),
    "so3_log quaternion": (lambda w: p.so3_log(3 * quaternion(w.tanh())), torch.tanh, [(3,)]),
    "se3_exp": (p.se3_exp, pose, [(6,)]),
    "se3_log": (lambda t: p.se3_log(pose(t.tanh())), torch.tanh, [(6,)]),
    "se3_log 3x4": (lambda t: p.se3_log(pose(t.tanh())[..., :3, :]), torch.tanh, [(6,)]),
    "to_covariance": (p.to_covariance, covariance, [(4,), (3,)]),
    "to_packed_covariance": (
        p.to_packed_covariance,
        lambda q, s: packed(covariance(q, s)),
        [(4,), (3,)],
    ),
    **{
        f"transform_covariance {n} {is_packed}": transform(n, is_packed)
        for n in (2, 3)
        for is_packed in (False, True)
    },
    "to_conic": (lambda a: p.to_conic(definite(a)), lambda a: definite(a).inverse(), [(2, 2)]),
    "to_conic packed": (
        lambda a: p.to_conic(packed(definite(a))),
        lambda a: packed(definite(a).inverse()),
        [(2, 2)],
    ),
    "solve_positive_definite": (damped, damped_by_lu, [(5, 5), (5, 2), (), ()]),
}
each_case = pytest.mark.parametrize("name", CASES)


def vectors_and_inputs(name):
    ours, theirs, shapes = CASES[name]
    inputs = [randn(*shape) for shape in shapes]
    return (
        lambda *x: derivatives.as_vector(ours(*x).value),
        lambda *x: derivatives.as_vector(theirs(*x)),
        inputs,
    )


@each_case
@pytest.mark.parametrize("way", derivatives.REFERENCES)
def test_values_and_derivatives(name, way):
    ours, theirs, inputs = vectors_and_inputs(name)
    assert_close(ours(*inputs), theirs(*inputs))
    assert_close(way(ours, *inputs), derivatives.REFERENCES[way](theirs, *inputs))


@each_case
def test_compiled(name, request):
    ways = derivatives.COMPILED
    if not request.config.getoption("--every-sample"):
        if name not in (
            "polar 3",
            "rigid_inverse",
            "so3_exp",
            "rotate",
            "to_conic",
            "solve_positive_definite",
        ):
            pytest.skip("needs --every-sample")
        ways = [random.Random(name).choice(ways)]
    for way in ways:
        ours, theirs, inputs = vectors_and_inputs(name)
        assert_close(
            derivatives.compiled(way, ours, *inputs), derivatives.REFERENCES[way](theirs, *inputs)
        )


@each_case
def test_float32_and_broadcasting(name):
    ours, theirs, shapes = CASES[name]
    inputs = [randn(*shape)[: 3 if k == 0 else 1] for k, shape in enumerate(shapes)]
    result = ours(*(each.float() for each in inputs))
    assert result.ok.tolist() == [True] * 3
    assert_close(result.value, theirs(*inputs), check_dtype=False, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("function", "make"),
    [
        (p.so3_exp, lambda: 0 * randn(3)),
        (p.se3_exp, lambda: pad(randn(3), (0, 3))),
        (p.so3_log, lambda: rotation(0 * randn(3))),
        (p.so3_log, lambda: rotation(3.1 * normalize(randn(3)))),
        (p.nearest_rotation, lambda: rotation(randn(3))),
        (p.polar, lambda: rotation(0 * randn(3))),
        (p.to_quaternion, lambda: rotation(3 * normalize(randn(3))) + 1e-4 * randn(3, 3)),
        (p.rigid_inverse, lambda: pose(randn(6))[..., :3, :]),
        (p.normal_to_quaternion, lambda: pad(1e-4 * randn(2), (0, 1), value=-2)),
        (p.normal_to_frame, lambda: pad(randn(2), (0, 1))),
    ],
)
def test_derivatives_at_special_points_and_off_the_group(function, make):
    x = make().requires_grad_()
    assert gradcheck(lambda x: function(x).value, x, check_forward_ad=True, fast_mode=True)
    assert gradgradcheck(lambda x: function(x).value, x, check_fwd_over_rev=True, fast_mode=True)
