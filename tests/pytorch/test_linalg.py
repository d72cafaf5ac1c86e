"""Where pivlet_torch.linalg raises, warns, and hands over to torch.linalg."""

import math
import warnings
from functools import partial

import derivatives
import pivlet_torch
import pytest
import torch
from pivlet_torch import LinAlgWarning, Status, linalg
from torch.autograd import gradcheck
from torch.linalg import LinAlgError
from torch.testing import assert_close

pytestmark = pytest.mark.filterwarnings("error::pivlet_torch.LinAlgWarning")


def definite(*batch, n=4, dtype=torch.float32):
    a = torch.randn(*batch, n, n, dtype=dtype)
    return a @ a.mH / n + torch.eye(n, dtype=dtype)


def calls(library):
    """Each plain form, as a function of one positive definite matrix that has a unique result."""
    return {
        **{
            name: getattr(library, name)
            for name in [
                "inv",
                "det",
                "slogdet",
                "lu_factor",
                "cholesky",
                "eigvalsh",
                "svdvals",
                "pinv",
            ]
        },
        "qr": lambda a: library.qr(a + derivatives.pattern(a) / 8),  # Or rounding picks a sign.
        "solve": lambda a: library.solve(a, a.flip(-1)),
        "lu_solve": lambda a: library.lu_solve(
            a, torch.arange(1, a.shape[-1] + 1).int().expand(a.shape[:-1]), a
        ),
        "solve_triangular": lambda a: library.solve_triangular(a, a, upper=False),
        "eigh": lambda a: library.eigh(a).eigenvectors.abs(),
        "svd": lambda a: library.svd(a).Vh.abs(),
        "lstsq": lambda a: library.lstsq(a, a.flip(-1)).solution,
    }


each_function = pytest.mark.parametrize("name", calls(linalg))


@each_function
@pytest.mark.parametrize("n", [1, 2, 3, 4, 6, 9, 17, 33])
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
def test_values_and_gradients_at_each_change_of_kernel(name, n, dtype):
    a = definite(2, n=n, dtype=dtype)
    ours, theirs = (
        lambda a, library=each: derivatives.as_vector(calls(library)[name]((a + a.mH) / 4))
        for each in (linalg, torch.linalg)
    )
    assert_close(ours(a), theirs(a))
    assert_close(derivatives.backward(ours, a), derivatives.backward(theirs, a))


@each_function
def test_an_item_with_no_result_is_named(name):
    a = definite(2, 3)
    a[1, 2, 3, 0] = math.nan
    expectation = (
        partial(pytest.warns, LinAlgWarning)
        if name == "lu_solve"
        else partial(pytest.raises, LinAlgError)
    )
    with expectation(match=rf"^linalg.{name}: batch element \(1, 2\) is not finite$"):
        calls(linalg)[name](a)


def test_messages_list_the_first_items_of_each_kind():
    a = definite(12)
    a[1:11], a[11] = 0, math.inf
    with pytest.raises(
        LinAlgError,
        match=r"elements 1, 2, 3, 4, 5, 6, 7, 8 and 2 more is singular.* 11 is not finite",
    ):
        linalg.inv(a)
    with pytest.raises(LinAlgError, match="the input is not positive-definite"):
        linalg.cholesky(-a[0])


def nearly_singular():
    return torch.tensor([[[2, 1], [1, 1]], [[1, 1], [1, 1 + 2**-22]]])


@pytest.mark.parametrize(
    "function", [linalg.inv, linalg.det, linalg.slogdet, linalg.lu_factor, linalg.cholesky]
)
def test_an_ill_conditioned_item_warns_at_the_callers_line_and_keeps_its_value(function):
    with pytest.warns(LinAlgWarning, match="batch element 1 is ill-conditioned") as caught:
        got = function(nearly_singular())
    assert caught[0].filename == __file__
    assert_close(
        got, getattr(torch.linalg, function.__name__)(nearly_singular()), rtol=1e-3, atol=1e-6
    )


@pytest.mark.parametrize(
    "wrap", [torch.vmap, partial(torch.compile, fullgraph=True)], ids=["vmap", "compile"]
)
def test_it_raises_and_warns_when_mapped_or_compiled(wrap):
    invert = wrap(linalg.inv)
    with pytest.warns(LinAlgWarning, match="batch element 1 is ill"):
        invert(nearly_singular())
    with pytest.raises(LinAlgError, match="batch element 1 is singular"):
        invert(nearly_singular().round())


def test_the_ex_forms_only_report():
    a = torch.cat([nearly_singular(), torch.ones(1, 2, 2)])
    assert linalg.inv_ex(a).info.tolist() == linalg.solve_ex(a, a).info.tolist() == [0, 1, 2]
    assert linalg.cholesky_ex(a).info.tolist() == [0, 0, Status.NOT_POSITIVE_DEFINITE]
    assert_close(linalg.lu_factor_ex(a), torch.linalg.lu_factor_ex(a))
    for function in (linalg.inv_ex, linalg.cholesky_ex, linalg.lu_factor_ex):
        function(a[:2], check_errors=True)
        with pytest.raises(LinAlgError, match="batch element 2"):
            function(a, check_errors=True)


def minors(a):
    """The determinant by Laplace's expansion, which autograd differentiates anywhere."""
    if a.shape[-1] == 1:
        return a[0, 0]
    return sum(
        (-1) ** j * a[0, j] * minors(torch.cat([a[1:, :j], a[1:, j + 1 :]], 1))
        for j in range(len(a))
    )


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
@pytest.mark.parametrize(("n", "rank"), [(1, 0), (2, 0), (2, 1), (4, 1), (4, 2), (4, 3)])
@pytest.mark.parametrize(
    "way",
    [derivatives.backward, derivatives.forward, derivatives.double_backward, derivatives.hessian],
)
def test_a_singular_matrix_has_a_determinant_and_its_derivatives(way, n, rank, dtype):
    warnings.simplefilter("ignore", LinAlgWarning)  # If rounding leaves a pivot.
    left, right = (torch.randint(-3, 4, shape).to(dtype) for shape in ((n, rank), (rank, n)))
    a = left @ right * (1 + 2j if dtype.is_complex else 1)
    ours, theirs = (lambda a, f=each: derivatives.as_vector(f(a)) for each in (linalg.det, minors))
    assert_close(ours(a), theirs(a))
    assert_close(way(ours, a), way(theirs, a))


def test_determinants_out_of_range_are_as_in_torch():
    a = torch.tensor([0, 1e-20, -1e20, 2]).view(4, 1, 1) * torch.eye(3)
    assert_close(linalg.det(a), torch.linalg.det(a))
    assert_close(linalg.slogdet(a), torch.linalg.slogdet(a))


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (12, 7), (7, 7)])
def test_least_squares_drops_what_torch_drops(shape):
    a, b = torch.randn(4, *shape), torch.randn(4, shape[0], 2)
    a[1, :, 0] = a[1, :, 1]
    a[2, :, 0] *= 1e-9
    a[3] = 0
    got, expected = (
        linalg.lstsq(a, b, driver="gelsd"),
        torch.linalg.lstsq(a.cpu(), b.cpu(), driver="gelsd"),
    )
    assert_close(got, expected, rtol=1e-3, atol=1e-4, check_device=False)
    assert_close(linalg.pinv(a), torch.linalg.pinv(a), rtol=1e-3, atol=1e-4)


def test_vectors_of_distinct_values_have_derivatives_beside_repeated_ones():
    a = torch.diag(torch.tensor([1.0, 1, 3], dtype=torch.float64)).requires_grad_()
    for last in (lambda a: linalg.eigh(a + a.mT)[1][:, 2], lambda a: linalg.svd(a)[0][:, 0]):
        assert gradcheck(lambda a, last=last: last(a).outer(last(a)), a, check_forward_ad=True)


def error_in_float32(way, function, *inputs):
    """Of pivlet's derivative, against PyTorch's in float64."""
    ours, theirs = (
        lambda *x, library=each: derivatives.as_vector(function(library, *x))
        for each in (linalg, torch.linalg)
    )
    expected = derivatives.as_vector(way(theirs, *(each.double() for each in inputs)))
    return (derivatives.as_vector(way(ours, *inputs)) - expected).norm() / expected.norm()


def linear_backward(function, *inputs):
    inputs = derivatives.leaves(inputs)
    vector = function(*inputs)
    return torch.autograd.grad(vector, inputs, derivatives.pattern(vector))


def relative_forward(function, *inputs):
    return torch.func.jvp(
        function, inputs, tuple(each * derivatives.pattern(each) for each in inputs)
    )[1]


in_both_modes = pytest.mark.parametrize("way", [linear_backward, relative_forward])


@in_both_modes
def test_a_null_vector_has_its_derivative_in_columns_of_unequal_units(way):
    a = torch.randn(20, 5) * torch.tensor([1e7, 3e3, 5, 2, 1])
    assert error_in_float32(way, lambda library, a: library.svd(a, False).Vh[-1].abs(), a) < 1e-3
    gram = torch.diag(torch.tensor([1e7, 2, 1])) + 0.3
    assert (
        error_in_float32(way, lambda library, a: library.eigh(a + a.mT)[1][:, 0].abs(), gram) < 1e-3
    )


@in_both_modes
@pytest.mark.parametrize("scale", [1e-25, 1e25])
@pytest.mark.parametrize("shape", [(8, 6), (3, 5)])
def test_least_squares_has_derivatives_at_any_scale(way, scale, shape):
    a, b = scale * torch.randn(shape), scale * torch.randn(shape[0], 1)
    for driver in ("gels", "gelsy"):
        assert (
            error_in_float32(
                way, lambda library, a, b, d=driver: library.lstsq(a, b, driver=d)[0], a, b
            )
            < 1e-3
        )
    assert error_in_float32(way, lambda library, a: library.pinv(a) * scale, a) < 1e-3


def test_least_squares_near_the_tolerance_has_the_gradient_of_its_own_solution():
    a, b = torch.randn(100, 6), torch.randn(100, 1, requires_grad=True)
    a[:, 5] = a[:, 4] + 2e-5 * torch.randn(100)
    x = linalg.lstsq(a, b, driver="gelsy").solution[5, 0]
    assert_close((torch.autograd.grad(x, b)[0] * b).sum(), x, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("scales", [[1, 1, 3e4], [1e-14] * 3, [1e14] * 3, [1e-20, 1, 1e20]])
@pytest.mark.parametrize("last", [9, 9.00001, 10])
def test_the_cofactors_are_right_at_any_scale(scales, last):
    warnings.simplefilter("ignore", LinAlgWarning)
    a = (torch.tensor([[1, 2, 3], [4, 5, 6], [7, 8, last]]) * torch.tensor(scales)).requires_grad_()
    expected = torch.autograd.grad(minors(a.double()), a)
    assert_close(torch.autograd.grad(linalg.det(a), a), expected, rtol=1e-3, atol=0)


@pytest.mark.parametrize("n", [2, 6])
def test_qr_below_full_rank_has_one_jacobian_in_both_modes(n):
    a = torch.randn(n, n, dtype=torch.float64)
    a[:, 1] = 0
    assert_close(torch.func.jacfwd(linalg.qr)(a), torch.func.jacrev(linalg.qr)(a))


def test_a_matrix_of_a_vmap_is_not_taken_for_its_batch():
    with pytest.raises(ValueError, match=r"expected shape \(..., 4\), got \(\)"):
        torch.vmap(pivlet_torch.normalize)(torch.ones(4))


@pytest.mark.parametrize(
    "call",
    [
        lambda library: library.inv(definite(n=65)),
        lambda library: library.svdvals(torch.randn(513, 2)),
        lambda library: library.svd(torch.randn(100, 2)),
        lambda library: library.lu_factor(torch.randn(3, 5)),
        lambda library: library.inv(definite(), out=torch.empty(4, 4)),
        lambda library: library.pinv(definite(), atol=1.5),
        lambda library: library.pinv(definite(), torch.tensor(0.5)),
        lambda library: library.vector_norm(definite()),
    ],
)
def test_what_is_not_covered_is_torchs_own(call):
    results = []
    for library in (linalg, torch.linalg):
        torch.manual_seed(1)
        results.append(call(library))
    assert_close(*results, rtol=0, atol=0)


def test_every_name_of_torch_linalg_is_there():
    names = {}
    exec("from pivlet_torch.linalg import *", names)
    assert (
        names["inv"] is linalg.inv
        and names["norm"] is torch.linalg.norm
        and names["LinAlgError"] is LinAlgError
    )


def test_a_bad_argument_is_a_runtime_error_as_in_torch():
    for call in (
        lambda: linalg.inv(torch.ones(2, 3)),
        lambda: linalg.solve(definite(), torch.ones(3)),
    ):
        with pytest.raises(RuntimeError, match="3"):
            call()


@each_function
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64], ids=str)
def test_autocast_promotes_to_float32_in_both_passes(name, dtype, device):
    a = definite(2, n=5).to(dtype).requires_grad_()
    promoted = a.to(torch.promote_types(dtype, torch.float32))

    def value_and_gradient(given):
        value = derivatives.as_vector(calls(linalg)[name](given))
        return value, torch.autograd.grad(value, a, derivatives.pattern(value))

    expected = value_and_gradient(promoted)
    with torch.autocast(device, dtype=torch.bfloat16):
        got = value_and_gradient(a)
    assert_close(got, expected, **({"rtol": 0.05, "atol": 0.02} if dtype == torch.bfloat16 else {}))


@pytest.mark.parametrize("function", [linalg.inv, linalg.cholesky, lambda a: linalg.qr(a).R])
def test_the_input_may_be_edited_before_the_backward_pass(function):
    leaf = definite().requires_grad_()
    expected = torch.autograd.grad(function(leaf).sum(), leaf)
    a = leaf.clone()
    value = function(a)
    a.zero_()
    assert_close(torch.autograd.grad(value.sum(), leaf), expected)


def test_vmap_makes_one_launch():
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        torch.vmap(torch.vmap(linalg.solve, (None, 0)))(definite(5), torch.randn(5, 7, 4))
    assert [event.name for event in profile.events()].count("pivlet::_launch") == 1
