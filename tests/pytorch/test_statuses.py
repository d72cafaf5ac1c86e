"""The calls with statuses: layouts, failures, their gradients, and bad arguments."""

import math

import pivlet_torch
import pytest
import torch
from pivlet_torch import Status
from torch.testing import assert_close

both_precisions = pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
ops = torch.ops.pivlet


def regular(*batch, n=4, dtype=torch.float64):
    """Well conditioned, and in need of pivoting."""
    return (torch.rand(*batch, n, n, dtype=dtype) - 0.5 + n * torch.eye(n, dtype=dtype)).flip(-2)


def randn(*shape):
    return torch.randn(shape, dtype=torch.float64)


def check_matches(ours, theirs, *inputs):
    """Values and gradients. Only `theirs` gets plain copies of the inputs."""
    leaves = [each.detach().requires_grad_() for each in inputs]
    copies = [each.detach().contiguous().clone().requires_grad_() for each in inputs]
    value, status = ours(*leaves)
    expected = theirs(*copies)
    assert_close(value, expected)
    assert status.dtype == torch.uint8 and not status.any() and not status.requires_grad
    weights = torch.randn_like(value)
    assert_close(
        torch.autograd.grad(value, leaves, weights), torch.autograd.grad(expected, copies, weights)
    )
    assert_close(leaves, copies, rtol=0, atol=0)
    return status


def shortest_arc(normals):
    x, y, z = normals.unbind(-1)
    q = torch.stack([normals.norm(dim=-1) + z, -y, x, torch.zeros_like(x)], dim=-1)
    return q / q.norm(dim=-1, keepdim=True)


@both_precisions
@pytest.mark.parametrize("n", [1, 2, 3, 4, 7, 20, 33, 130])
def test_each_order_matches_torch(n, dtype):
    a = regular(3, n=n, dtype=dtype)
    check_matches(pivlet_torch.inverse, torch.linalg.inv, a)
    check_matches(pivlet_torch.solve, torch.linalg.solve, a, randn(3, n).to(dtype))
    check_matches(pivlet_torch.solve, torch.linalg.solve, a, randn(3, n, 2).to(dtype))


LAYOUTS = {
    "no batch": lambda t: t[0, 0],
    "two batch axes": lambda t: t,
    "transposed": lambda t: t.mT,
    "sliced": lambda t: t[1:, ::2],
    "expanded": lambda t: t[0, 0].expand(5, 2, 4, 4),
    "partly expanded": lambda t: t[:, :1].expand(3, 2, 4, 4),
    "batch axes exchanged": lambda t: t.transpose(0, 1),
    "interleaved": lambda t: t.permute(2, 3, 0, 1).contiguous().permute(2, 3, 0, 1),
    "lazily negated": lambda t: torch.complex(t, t).conj().imag,
    "empty": lambda t: t[:, :0],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_matches_torch(layout):
    a, b = LAYOUTS[layout](regular(3, 5)), LAYOUTS[layout](randn(3, 5, 4, 4))
    statuses = [
        check_matches(pivlet_torch.inverse, torch.linalg.inv, a),
        check_matches(pivlet_torch.solve, torch.linalg.solve, a, b),
        check_matches(pivlet_torch.normal_to_quaternion, shortest_arc, b[..., 1:, 2]),
    ]
    assert all(status.shape == a.shape[:-2] for status in statuses)


@pytest.mark.parametrize(
    ("batch", "b_shape"),
    [
        ((), (4,)),
        ((), (5, 4, 2)),
        ((5,), (4,)),
        ((5,), (4, 2)),
        ((4,), (4, 4)),  # Vectors, by torch's rule, though it could be one matrix.
        ((3, 1), (5, 4, 2)),
        ((1,), (2, 3, 4, 1)),
        ((0,), (1, 4, 2)),
        ((5,), (5, 4, 0)),
    ],
)
def test_solve_broadcasts_as_torch_does(batch, b_shape):
    check_matches(pivlet_torch.solve, torch.linalg.solve, regular(*batch), randn(*b_shape))


def test_order_zero_is_ok():
    assert check_matches(pivlet_torch.inverse, torch.linalg.inv, randn(3, 0, 0)).shape == (3,)
    check_matches(pivlet_torch.solve, torch.linalg.solve, randn(3, 0, 0), randn(3, 0, 2))


@both_precisions
def test_a_failed_matrix_has_a_status_and_a_zero_gradient(dtype):
    a = regular(4, dtype=dtype)
    a[1, 2] = 0
    a[2, 0, 0] = math.nan
    a.requires_grad_()
    b = torch.randn(4, dtype=dtype, requires_grad=True)
    good = [0, 3]
    for ours, theirs, inputs in [
        (pivlet_torch.inverse, torch.linalg.inv, [a]),
        (pivlet_torch.solve, torch.linalg.solve, [a, b]),
    ]:
        value, status = ours(*inputs)
        assert status[1:3].tolist() == [Status.SINGULAR, Status.NON_FINITE]
        assert (status[good] == Status.OK).all() and value[1:3].isnan().all()
        # The square sends the failed items' NaNs back.
        gradients = torch.autograd.grad(value.square().sum(), inputs)
        assert not gradients[0][1:3].any()
        expected = theirs(a[good], *inputs[1:]).square().sum()
        assert_close(gradients, torch.autograd.grad(expected, inputs))


@both_precisions
@pytest.mark.parametrize("n", [2, 4, 9, 33])
def test_an_ill_conditioned_matrix_keeps_its_gradient(n, dtype):
    eps = torch.finfo(dtype).eps
    a, inverse = torch.eye(n, dtype=dtype), torch.eye(n, dtype=dtype)
    a[:2, :2] = torch.tensor([[1, 1], [1, 1 + eps]], dtype=dtype)
    inverse[:2, :2] = torch.tensor([[1 + eps, -1], [-1, 1]], dtype=dtype) / eps
    b = torch.eye(n, dtype=dtype)[0].requires_grad_()
    a.requires_grad_()
    # Both losses are the inverse's first entry.
    of_a = -inverse[0].outer(inverse[:, 0])
    for result, inputs, expected in [
        (pivlet_torch.inverse(a), [a], [of_a]),
        (pivlet_torch.solve(a, b), [a, b], [of_a, inverse[0]]),
    ]:
        assert result.status == Status.ILL_CONDITIONED and not result.ok
        assert_close(torch.autograd.grad(result.value.flatten()[0], inputs), expected)


def test_a_homography_fit_with_an_ill_conditioned_system_has_the_right_total():
    """Each four points give a homography. In the last four, three are nearly in line."""
    points = torch.tensor([[0, 0], [1, 0], [1, 1], [0, 1.0]]).repeat(3, 1, 1)
    points[1] = 2 * points[1] - 0.5
    points[2] = torch.tensor([[0, 0], [1, 1], [2, 2 + 2**-19], [0, 1]])

    def slope(solve, dtype):
        zoom = torch.tensor(2, dtype=dtype, requires_grad=True)
        xy1 = torch.nn.functional.pad(points.to(dtype), (0, 1), value=1)
        xy, zero = xy1[..., :2], torch.zeros_like(xy1)
        u, v = (zoom * xy).split(1, -1)
        rows = [torch.cat([xy1, zero, -u * xy], -1), torch.cat([zero, xy1, -v * xy], -1)]
        h = solve(torch.cat(rows, -2), torch.cat([u, v], -2))
        return torch.autograd.grad(h[:, 0].square().sum(), zoom)[0].item()

    def by_solve(a, b):
        x, status = pivlet_torch.solve(a, b)
        assert status.tolist() == [Status.OK, Status.OK, Status.ILL_CONDITIONED]
        return x

    assert slope(by_solve, torch.float32) == pytest.approx(
        slope(torch.linalg.solve, torch.float64), rel=0.05
    )


@both_precisions
def test_an_exactly_singular_matrix_never_gives_a_nan_gradient(dtype):
    """Rounding decides whether it has a result, and may decide otherwise for its transpose."""
    a = (torch.randint(-9, 10, (300, 4, 3)).double() @ randn(300, 3, 4).mul(4).round()).to(dtype)
    a.requires_grad_()
    for value, status in [pivlet_torch.inverse(a), pivlet_torch.solve(a, randn(4).to(dtype))]:
        has_result = status == Status.ILL_CONDITIONED
        assert has_result.any() and not has_result.all()
        weights = torch.randn_like(value) * 2**-40  # Keeps the gradients in range.
        weights[::2] = 0
        gradient = torch.autograd.grad(value, a, weights)[0]
        assert gradient.isfinite().all()
        is_wanted, is_given = has_result & weights.flatten(1).any(1), gradient.flatten(1).any(1)
        has_transposed_result = pivlet_torch.solve(a.mT, weights[..., None].flatten(2)).status <= 1
        assert (
            not (is_given & ~is_wanted).any() and is_given[is_wanted & has_transposed_result].all()
        )


@both_precisions
def test_the_normals_that_break_the_usual_formula_are_right(dtype):
    listed = [[1, 0, -0.001], [0, 0, -1], [0, 1, 0], [3, 4, 0], [0, 0, 0], [math.nan, 0, 1]]
    normals = torch.tensor(listed, dtype=dtype, requires_grad=True)
    q, status = pivlet_torch.normal_to_quaternion(normals)
    assert status.tolist() == [Status.OK] * 4 + [Status.SINGULAR, Status.NON_FINITE]
    w, x, y, z = q[:4].unbind(-1)
    rotated = torch.stack([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)], -1)
    assert_close(rotated, torch.nn.functional.normalize(normals[:4]))
    assert q[4:].tolist() == [[1, 0, 0, 0]] * 2
    q.sum().backward()
    assert normals.grad.isfinite().all() and not normals.grad[4:].any()


CALLS = {
    "inverse": lambda: [regular(2, n=3)],
    "solve": lambda: [regular(2, n=3), randn(2, 3, 2)],
    "normal_to_quaternion": lambda: [randn(2, 3)],
}
each_operator = pytest.mark.parametrize("name", CALLS)


def leaves_for(name):
    return [each.requires_grad_() for each in CALLS[name]()]


@each_operator
@pytest.mark.parametrize("bad", [math.inf, math.nan])
def test_a_non_finite_incoming_gradient_is_passed_on_unless_there_is_no_result(name, bad):
    leaves = [each[[0, 1, 1]] for each in CALLS[name]()]
    leaves[0][2] = 0
    value, status = getattr(pivlet_torch, name)(*(each.requires_grad_() for each in leaves))
    status.zero_()  # The caller's to change.
    weights = torch.randn_like(value)
    clean = torch.autograd.grad(value, leaves, weights, retain_graph=True)
    weights.view(3, -1)[1:, 0] = bad
    for gradient, expected in zip(torch.autograd.grad(value, leaves, weights), clean, strict=True):
        assert gradient[0].equal(expected[0])
        assert gradient[1].isnan().all() and not gradient[2].any()
    *direct, status = getattr(ops, f"{name}_vjp")(*leaves, weights)
    assert status.tolist() == [Status.OK, Status.NON_FINITE, Status.NON_FINITE]
    for gradient, expected in zip(direct, clean, strict=True):
        assert gradient[0].equal(expected[0]) and not gradient[1:].any()


@each_operator
def test_a_gradient_that_overflows_is_not_finite_and_one_that_underflows_is_zero(name):
    leaves = CALLS[name]()
    scales = torch.tensor([1e-100, 1e100], dtype=torch.float64)
    leaves[0].view(2, -1).mul_(scales[:, None])
    result = getattr(pivlet_torch, name)(*(each.requires_grad_() for each in leaves))
    assert result.ok.all()
    weights = torch.randn_like(result.value)
    weights.view(2, -1).div_(scales[:, None] ** 3)
    for gradient in torch.autograd.grad(result.value, leaves, weights):
        assert not gradient[0].isfinite().any() and not gradient[1].any()


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("inverse", torch.linalg.inv),
        ("solve", torch.linalg.solve),
        ("normal_to_quaternion", shortest_arc),
    ],
)
def test_a_grad_scaler_backs_off_and_training_goes_on(name, reference, device):
    start, *others = (each.float() for each in CALLS[name]())
    target = reference(start, *others) + 0.5

    def train(function):
        weights = start.clone().requires_grad_()
        optimiser = torch.optim.SGD([weights], lr=0.1)
        scaler = torch.amp.GradScaler(device, init_scale=2.0**20)  # Too much for float16.
        for _ in range(12):
            optimiser.zero_grad()
            loss = (function(weights, *others).half().float() - target).square().sum()
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
        return scaler.get_scale(), weights.detach()

    scale, weights = train(lambda *inputs: getattr(pivlet_torch, name)(*inputs).value)
    assert scale < 2**20 and not weights.equal(start)
    assert_close((scale, weights), train(reference), rtol=1e-3, atol=1e-3)


@each_operator
def test_opcheck(name):
    operator = getattr(ops, name).default
    torch.library.opcheck(operator, leaves_for(name))


@each_operator
def test_meta_tensors_get_the_real_shapes(name):
    inputs = CALLS[name]()
    operator = getattr(pivlet_torch, name)
    for real, meta in zip(
        operator(*inputs), operator(*(t.to("meta") for t in inputs)), strict=True
    ):
        assert meta.is_meta
        assert (meta.shape, meta.stride(), meta.dtype) == (real.shape, real.stride(), real.dtype)
    with pytest.raises(ValueError, match="expected float32 or float64"):
        operator(*(t.to("meta", torch.float16) for t in inputs))
    with pytest.raises(ValueError, match="expected shape"):
        operator(*(t.to("meta")[..., :2] for t in inputs))


def test_one_compiled_graph_serves_every_count():
    def model(a, b):
        inverse, status = pivlet_torch.inverse(a.mT)
        x, _ = pivlet_torch.solve(inverse, b)
        return pivlet_torch.normal_to_quaternion(x).value, status

    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=True)
    for count, stance in [(5, "default"), (9, "fail_on_recompile")]:
        with torch.compiler.set_stance(stance):
            check_matches(
                compiled, lambda a, b: shortest_arc(a.mT @ b), regular(count, n=3), randn(3)
            )


def test_statuses_compare_alike_when_compiled():
    def masks(a):
        result = pivlet_torch.inverse(a)
        status, limit = result.status, Status.ILL_CONDITIONED
        found = [result.ok, status == Status.OK, status != Status.OK, Status.SINGULAR == status]  # noqa: SIM300
        return [*found, status < limit, status <= limit, status > limit, status >= limit]

    a = torch.tensor([[[1, 1], [1, last]] for last in (2, 1 + 2**-23, 1, math.nan)])
    expected = ["1000", "1000", "0111", "0010", "1000", "1100", "0011", "0111"]
    for function in (masks, torch.compile(masks, fullgraph=True, backend="eager")):
        for mask, digits in zip(function(a), expected, strict=True):
            assert_close(mask, torch.tensor([digit == "1" for digit in digits]))


def test_a_status_is_still_an_int_with_a_name():
    assert Status(2).name == "SINGULAR" and {2: "found"}[Status.SINGULAR] == "found"
    assert sorted(Status)[:4] == [0, 1, 2, 3] and Status.OK != "OK"


def test_bad_arguments_are_refused_by_name_and_as_they_were_given():
    a, p = regular(2, 3), pivlet_torch
    for call, message in [
        (lambda: p.solve(a.float(), a), "b: expected float32, got float64"),
        (
            lambda: p.normal_to_quaternion(a.half()),
            "normals: expected float32 or float64, got float16",
        ),
        (
            lambda: p.inverse(a.long()),
            "a: expected float32 or float64 or complex64 or complex128, got int64",
        ),
        (lambda: p.inverse(a[0, 0, 0]), "a: expected shape (..., n, n), got (4,)"),
        (lambda: p.inverse(a[..., :3]), "a: expected shape (..., n, n), got (2, 3, 4, 3)"),
        (
            lambda: p.inverse(torch.eye(513)),
            "a: expected n to be at most 512, got shape (513, 513)",
        ),
        (
            lambda: p.solve(a, randn()),
            "b: expected shape (..., 4, k) for matrices of shape (2, 3, 4, 4), got ()",
        ),
        (
            lambda: p.solve(a, randn(3)),
            "b: expected shape (..., 4, k) for matrices of shape (2, 3, 4, 4), got (3,)",
        ),
        (
            lambda: p.solve(a, randn(4, 5), left=False),
            "b: expected shape (..., k, 4) for matrices of shape (2, 3, 4, 4), got (4, 5)",
        ),
        (
            lambda: p.solve(a, randn(5, 1, 4), left=False),
            "b: expected batch axes that broadcast with (2, 3), got shape (5, 1, 4)",
        ),
        (lambda: p.solve(a, a.to("meta")), f"b: expected a tensor on {a.device}, got one on meta"),
        (lambda: p.lu_solve(a, a[..., 0].long(), a), "pivots: expected int32, got int64"),
        (
            lambda: p.lu_solve(a, a[..., 1:, 0].int(), a),
            "pivots: expected shape (..., 4), got (2, 3, 3)",
        ),
        (
            lambda: p.rigid_inverse(a[..., :3]),
            "a: expected shape (..., 4, 4) or (..., 3, 4), got (2, 3, 4, 3)",
        ),
        (lambda: p.rotate(a, a), "v: expected shape (..., 3), got (2, 3, 4, 4)"),
        (lambda: p.to_rotation(a, order="zyxw"), "order: expected 'wxyz' or 'xyzw', got 'zyxw'"),
        (lambda: p.pinv(a, rtol=2), "rtol: expected a number from 0 to 1, got 2"),
        (lambda: p.eigh(a, "lower"), "UPLO: expected one of ('L', 'U', 'l', 'u'), got 'lower'"),
    ]:
        with pytest.raises(ValueError) as raised:
            call()
        assert str(raised.value) == message


def test_a_tensor_whose_storage_was_freed_is_refused():
    a = regular(8)
    a.untyped_storage().resize_(64)
    with pytest.raises(RuntimeError, match="storage is shorter"):
        pivlet_torch.inverse(a)


@pytest.mark.parametrize("layout", ["two batch axes", "transposed", "expanded", "interleaved"])
def test_a_layout_that_a_view_can_express_is_not_copied(layout):
    a = LAYOUTS[layout](regular(3, 5))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        pivlet_torch.inverse(a)
    names = [event.name for event in profile.events()]
    assert "pivlet::_launch" in names and "aten::copy_" not in names


def test_the_number_of_threads_changes_no_bit():
    a, columns = torch.randn(5000, 4, 4), torch.randn(4, 100_000)
    original, results = torch.get_num_threads(), []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            results.append([pivlet_torch.inverse(a), pivlet_torch.solve(a[0], columns)])
    finally:
        torch.set_num_threads(original)
    assert_close(*results, rtol=0, atol=0)
