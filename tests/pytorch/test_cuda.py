"""What only a GPU shows of pivlet_torch: streams, devices, graphs and synchronisation."""

import pivlet_torch
import pytest
import torch
from pivlet_torch import linalg
from torch.testing import assert_close

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def regular(n, device="cuda"):
    return torch.rand(8, n, n, device=device) + n * torch.eye(n, device=device)


# Order 300 needs a workspace. A graph holds only work on the current stream, and none that waits.
@pytest.mark.parametrize("n", [4, 300])
def test_a_graph_captures_the_calls_and_their_gradients(n):
    def run(a):
        inverse = pivlet_torch.inverse(a).value
        x = pivlet_torch.solve(a, inverse[..., 0]).value
        q = pivlet_torch.normal_to_quaternion(x[..., :3]).value
        return inverse.detach(), torch.autograd.grad(q.sum(), a)[0]

    a = regular(n).requires_grad_()
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        run(a)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=side):
        captured = run(a)
    a.detach().copy_(regular(n))
    graph.replay()
    assert_close(captured, run(a.detach().requires_grad_()))


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="there is no second GPU")
def test_a_call_runs_on_its_tensors_device():
    a = regular(4, "cuda:1")
    assert_close(pivlet_torch.inverse(a).value, torch.linalg.inv(a))
    assert torch.cuda.current_device() == 0
    with pytest.raises(ValueError, match="b: expected a tensor on cuda:1, got one on cuda:0"):
        pivlet_torch.solve(a, regular(4))


def test_a_cpu_tensor_among_cuda_tensors_is_refused():
    with pytest.raises(ValueError, match="b: expected a tensor on cpu"):
        pivlet_torch.solve(regular(4, "cpu"), regular(4))
    with pytest.raises(ValueError, match=r"^b: .* got one on cpu"):
        pivlet_torch.solve(regular(4), regular(4, "cpu"))


def test_the_ex_forms_never_wait():
    a = regular(4).requires_grad_()
    torch.cuda.set_sync_debug_mode("error")
    try:
        results = [
            linalg.inv_ex(a),
            linalg.solve_ex(a, a),
            linalg.lu_factor_ex(a),
            linalg.cholesky_ex(a),
        ]
        sum(each[0].sum() for each in results).backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert not any(each.info.any() for each in results) and a.grad.isfinite().all()
