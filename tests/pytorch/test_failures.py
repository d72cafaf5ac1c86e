"""An item with no result, in every function and every kind of derivative."""

import math
from functools import partial

import derivatives
import pivlet_torch as p
import pytest
import torch
from pivlet_torch import Status
from torch.nn.functional import pad
from torch.testing import assert_close


def randn(*shape):
    return torch.randn(3, *shape, dtype=torch.float64)


def definite(n=3):
    a = randn(n, n)
    return a @ a.mT + torch.eye(n)


def pose():
    return p.se3_exp(randn(6)).value[:, :3]


def of_factors(lu, b):
    return p.lu_solve(lu, torch.tensor([2, 3, 3], dtype=torch.int32), b)


def damped(a, damping):
    return p.solve_positive_definite(a, a.new_ones(3), relative_damping=damping**2)


# The first input is each item's own. Any other is shared by all.
CASES = {
    **{
        each.__name__: lambda each=each: (each, definite())
        for each in (
            p.inverse,
            p.det,
            p.slogdet,
            p.lu_factor,
            p.cholesky,
            p.eigvalsh,
            p.svdvals,
            p.qr,
            p.pinv,
            p.polar,
            p.nearest_rotation,
        )
    },
    "eigh": lambda: (p.eigh, definite(6)),
    "svd": lambda: (partial(p.svd, full_matrices=False), randn(6, 5)),
    "lu_factor 6": lambda: (p.lu_factor, definite(6)),
    "solve": lambda: (p.solve, definite(), randn(2)),
    "lu_solve": lambda: (of_factors, definite(), randn(2)),
    "solve_triangular": lambda: (partial(p.solve_triangular, upper=True), definite(), randn(2)),
    "solve_positive_definite": lambda: (damped, definite(), randn()[0]),
    **{
        f"lstsq {each}": lambda each=each: (partial(p.lstsq, driver=each), randn(3, 2), randn(2))
        for each in ("gels", "gelsy")
    },
    **{
        each.__name__: lambda each=each: (each, pose())
        for each in (p.rigid_inverse, p.affine_inverse, p.se3_log)
    },
    **{
        each.__name__: lambda each=each: (each, randn(4))
        for each in (p.normalize, p.to_rotation, p.so3_log)
    },
    **{
        each.__name__: lambda each=each: (each, randn(3))
        for each in (p.normal_to_quaternion, p.normal_to_frame, p.so3_exp)
    },
    "se3_exp": lambda: (p.se3_exp, randn(6)),
    "to_quaternion": lambda: (p.to_quaternion, pose()[..., :3]),
    "quaternion_multiply": lambda: (p.quaternion_multiply, randn(4), randn(4)[0]),
    "rotate": lambda: (p.rotate, randn(4), randn()),
    "to_covariance": lambda: (p.to_covariance, randn(4), randn()),
    "transform_covariance": lambda: (p.transform_covariance, randn(2, 3), definite()[0]),
    "to_conic": lambda: (p.to_conic, definite(2)),
}
WAYS = [
    derivatives.backward,
    derivatives.forward,
    derivatives.func_grad,
    derivatives.double_backward,
    derivatives.forward_over_backward,
    derivatives.hessian,
]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("way", WAYS)
def test_it_is_as_if_the_item_were_not_there(name, way):
    function, own, *shared = CASES[name]()

    def sum_of_items(with_failure, own, *shared):
        if with_failure:  # It depends on the others, so that a NaN could reach them.
            own = torch.cat([own, own[:1] + math.nan])
        value, _ = function(own, *shared)
        values = [value] if torch.is_tensor(value) else value
        sums = [each.nansum(0) - each[3:].detach().nansum(0) for each in values if each.numel()]
        return derivatives.as_vector(sums)

    assert function(
        pad(own, (0, 0) * (own.dim() - 1) + (0, 1), value=math.nan), *shared
    ).status.tolist() == [Status.OK] * 3 + [Status.NON_FINITE]
    expected = way(partial(sum_of_items, False), own, *shared)
    assert_close(way(partial(sum_of_items, True), own, *shared), expected)


@pytest.mark.parametrize("name", CASES)
def test_a_nan_that_comes_back_stays_in_its_item_unless_that_has_no_result(name):
    function, own, *shared = CASES[name]()
    own[2] = math.nan
    value = function(own.requires_grad_(), *shared).value
    first = value if torch.is_tensor(value) else value[name == "slogdet"]
    incoming = torch.ones_like(first)
    incoming[1:] = math.nan
    gradient = torch.autograd.grad(first, own, incoming)[0]
    assert gradient[0].isfinite().all() and gradient[1].isnan().any() and not gradient[2].any()
