"""kornia's homography fit and triangulation, with only their linalg calls swapped."""

from contextlib import ExitStack
from functools import partial
from importlib import import_module
from unittest import mock

import derivatives
import pytest
import torch
from kornia.geometry import find_homography_dlt, transform_points, triangulate_points
from pivlet_torch import linalg, se3_exp

pytestmark = pytest.mark.filterwarnings("ignore::pivlet_torch.LinAlgWarning")
COUNT = 200


class Swapped:
    """`torch` as kornia's modules see it."""

    def __init__(self):
        self.linalg = mock.Mock(wraps=linalg)

    def __getattr__(self, name):
        return getattr(torch, name)


def with_pivlet(job):
    swapped = Swapped()
    modules = ["core.utils", "geometry.homography", "geometry.epipolar.triangulation"]
    with ExitStack() as stack:
        for module in modules:
            stack.enter_context(
                mock.patch.object(import_module(f"kornia.{module}"), "torch", swapped)
            )
        result = job()
    assert swapped.linalg.method_calls
    return result


def matches(points, noise):
    homographies = torch.eye(3) + torch.randn(COUNT, 3, 3) * torch.tensor(
        [[0.2, 0.2, 30]] * 2 + [[2e-4, 2e-4, 0]]
    )
    first = 640 * torch.rand(COUNT, points, 2)
    return first, transform_points(homographies, first) + noise * torch.randn_like(first)


def views():
    intrinsics = torch.tensor([[500, 0, 320], [0, 500, 240], [0, 0, 1.0]])
    twists = torch.randn(2, COUNT, 6) * torch.tensor([0.5] * 3 + [0.05] * 3)
    cameras = intrinsics @ se3_exp(twists).value[..., :3, :]
    seen = (
        torch.randn(COUNT, 5, 4) * torch.tensor([1, 1, 1, 0]) + torch.tensor([0, 0, 8, 1])
    ) @ cameras.mT
    return *cameras, *(seen[..., :2] / seen[..., 2:] + 0.3 * torch.randn(2, COUNT, 5, 2))


CASES = {
    **{
        f"homography {solver} {points}": (
            partial(find_homography_dlt, solver=solver),
            partial(matches, points, 0.5),
        )
        for solver in ("lu", "svd")
        for points in (4, 30)
    },
    "homography lu exact": (find_homography_dlt, partial(matches, 30, 0)),
    **{
        f"triangulation {solver}": (partial(triangulate_points, solver=solver), views)
        for solver in ("eigh", "svd")
    },
}


def values_and_gradients(function, inputs):
    inputs = derivatives.leaves(inputs)
    value = function(*inputs)
    gradients = torch.autograd.grad(value, inputs, derivatives.pattern(value))
    return value.detach().flatten(1), torch.cat([each.flatten(1) for each in gradients], 1)


@pytest.mark.parametrize("name", CASES)
def test_float32_is_as_near_to_float64_as_torchs_is(name):
    function, make_inputs = CASES[name]
    inputs = make_inputs()
    exact = values_and_gradients(function, [each.double() for each in inputs])
    in_float = partial(values_and_gradients, function, inputs)
    for ours, theirs, expected in zip(with_pivlet(in_float), in_float(), exact, strict=True):
        errors = torch.stack(
            [(each - expected).norm(dim=1) / expected.norm(dim=1) for each in (ours, theirs)]
        )
        typical = errors.nan_to_num(1).quantile(errors.new_tensor([0.5, 0.9]), dim=1)
        print(name, typical.tolist())
        # Samples of equally good roundings differ by this much.
        assert (typical[:, 0] <= 1.5 * typical[:, 1]).all()


def test_exact_matches_whose_normal_equations_are_singular_are_fitted():
    points = torch.tensor([[[0, 0], [4, 0], [4, 4], [0, 4], [2, 2.0]]])
    fitted = with_pivlet(partial(find_homography_dlt, points, points))
    torch.testing.assert_close(fitted[0], torch.eye(3))
