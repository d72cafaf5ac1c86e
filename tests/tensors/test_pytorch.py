"""The installed pivlet_torch against torch.linalg, on the CPU and on any GPU."""

import math
import os
import threading
import time
from pathlib import Path

import pivlet_torch
import pytest
import torch
from pivlet_torch import Status
from torch.testing import assert_close

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
both_precisions = pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
ops = torch.ops.pivlet


@pytest.fixture(autouse=True, params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    torch.manual_seed(0)
    with torch.device(request.param):
        yield request.param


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
    a = regular(5, dtype=dtype)
    a[1, 2] = 0
    a[2, 0, 0] = math.nan
    a[3] = torch.eye(4)
    a[3, :2, :2] = torch.tensor([[1, 1], [1, 1 + torch.finfo(dtype).eps]], dtype=dtype)
    a.requires_grad_()
    b = torch.randn(4, dtype=dtype, requires_grad=True)
    good = [0, 4]
    for ours, theirs, inputs in [
        (pivlet_torch.inverse, torch.linalg.inv, [a]),
        (pivlet_torch.solve, torch.linalg.solve, [a, b]),
    ]:
        value, status = ours(*inputs)
        assert status[1:4].tolist() == [Status.SINGULAR, Status.NON_FINITE, Status.ILL_CONDITIONED]
        assert (status[good] == Status.OK).all() and value[1:3].isnan().all()
        gradients = torch.autograd.grad(value.sum(), inputs)
        assert not gradients[0][1:4].any()
        assert_close(gradients, torch.autograd.grad(theirs(a[good], *inputs[1:]).sum(), inputs))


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
def test_gradcheck(name):
    assert torch.autograd.gradcheck(getattr(pivlet_torch, name), leaves_for(name))


@each_operator
def test_opcheck(name):
    operator = getattr(ops, name).default
    torch.library.opcheck(operator, leaves_for(name))
    inputs = [each.float().mT.contiguous().mT for each in CALLS[name]()]
    torch.library.opcheck(getattr(ops, f"{name}_vjp").default, [*inputs, operator(*inputs)[0]])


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


@each_operator
def test_derivatives_that_are_missing_raise(name):
    operator, leaves = getattr(pivlet_torch, name), leaves_for(name)
    gradient = torch.autograd.grad(operator(*leaves).value.sum(), leaves, create_graph=True)[0]
    with pytest.raises(NotImplementedError, match="no second derivative"):
        gradient.sum().backward()
    inputs = tuple(CALLS[name]())
    with pytest.raises(NotImplementedError, match="no forward-mode derivative"):
        torch.func.jvp(lambda *each: operator(*each).value, inputs, inputs)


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


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs/pytorch.md").read_text()
    exec(page.split("```python\n")[1].split("```")[0], {})


def test_bad_arguments_are_refused_by_name(device):
    a = regular(2, 3)
    where = "cpu" if device == "cpu" else "cuda:0"
    for call, message in [
        (
            lambda: pivlet_torch.solve(a.float(), a),
            f"b: expected float32 on {where} with shape (..., m, n), got float64",
        ),
        (
            lambda: pivlet_torch.normal_to_quaternion(a.half()),
            f"normals: expected float32 or float64 on {where} with shape (..., 3), "
            "got float16 with shape (2, 3, 4, 4)",
        ),
        (lambda: pivlet_torch.inverse(a[0, 0, 0]), "a: expected float32 or float64"),
        (lambda: pivlet_torch.inverse(a[..., :3]), "a: expected square matrices"),
        (lambda: pivlet_torch.inverse(torch.eye(513)), "a: expected square matrices of order 1 to"),
        (lambda: pivlet_torch.solve(a, randn()), "b: expected float64"),
        (lambda: pivlet_torch.solve(a, randn(3)), "b: expected a shape that starts with [2, 3, 4]"),
        (lambda: pivlet_torch.solve(a, randn(5, 4, 1)), "b: expected batch axes that broadcast"),
        (lambda: ops.solve(a, a.transpose(0, 1)), "b: expected a shape"),
        (lambda: ops.inverse_vjp(a, a.transpose(0, 1)), "inverse_gradient: expected a shape"),
        (lambda: ops.solve_vjp(a, a, a.transpose(0, 1)), "x_gradient: expected a shape"),
        (
            lambda: ops.normal_to_quaternion_vjp(a[..., :3], a.transpose(0, 1)),
            "quaternion_gradients: expected a shape",
        ),
    ]:
        with pytest.raises(ValueError) as raised:
            call()
        assert str(raised.value).startswith(message)


@pytest.mark.parametrize("layout", ["two batch axes", "transposed", "expanded", "interleaved"])
def test_a_layout_that_a_view_can_express_is_not_copied(layout):
    a = LAYOUTS[layout](regular(3, 5))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        pivlet_torch.inverse(a)
    names = [event.name for event in profile.events()]
    assert "pivlet::inverse" in names and "aten::copy_" not in names


def threads_started_by(call):
    """Watches from another thread, since an operator releases the interpreter's lock."""
    seen, done = set(), threading.Event()

    def watch():
        while not done.is_set():
            seen.update(os.listdir("/proc/self/task"))
            time.sleep(1e-4)

    watcher = threading.Thread(target=watch)
    before = set(os.listdir("/proc/self/task"))
    watcher.start()
    call()
    done.set()
    watcher.join()
    return len(seen - before - {str(watcher.native_id)})


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="threads cannot be listed")
def test_the_cpu_takes_torchs_thread_count():
    a = regular(n=16).cpu().expand(2000, 16, 16)
    original = torch.get_num_threads()
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            # A look can miss a thread, but never invents one.
            for _ in range(50):
                started = threads_started_by(lambda: ops.inverse(a))
                if started >= threads - 1:
                    break
            assert started == threads - 1
    finally:
        torch.set_num_threads(original)
