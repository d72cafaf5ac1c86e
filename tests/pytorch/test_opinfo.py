"""pivlet_torch.linalg against torch.linalg, on PyTorch's own samples."""

import random
import warnings
from functools import cache
from itertools import product

import derivatives
import pytest
import torch
from pivlet_torch import linalg
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close
from torch.testing._internal.opinfo.definitions.linalg import op_db

OWN = [
    name
    for name, each in vars(linalg).items()
    if getattr(each, "__module__", "") == linalg.__name__
]
INFOS = {
    f"{info.name.removeprefix('linalg.')} {info.variant_test_name}".strip(): info
    for info in op_db
    if info.name.removeprefix("linalg.") in OWN
}
each_function = pytest.mark.parametrize("name", INFOS)
pytestmark = pytest.mark.filterwarnings("error::pivlet_torch.LinAlgWarning")


@cache
def all_samples(name, dtype, device):
    random.seed(0)
    torch.manual_seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(INFOS[name].sample_inputs(device, dtype, requires_grad=True))


@pytest.fixture
def samples(request, name, dtype, device):
    """All of them, or a few that are not empty, and other ones for each test."""
    found = all_samples(name, dtype, device)

    def choose(count):
        if request.config.getoption("--every-sample"):
            return found
        filled = [each for each in found if is_filled(each) and each.input.numel() < 200]
        return random.Random(request.node.name).sample(filled, min(count, len(filled)))

    return choose


def is_filled(sample):
    return all(each.numel() > 0 for each in (sample.input, *sample.args) if torch.is_tensor(each))


def call(library, name, sample):
    """The sample's differentiable tensors, and its call as a function of those."""
    arguments = [sample.input, *sample.args]
    places = [k for k, each in enumerate(arguments) if torch.is_tensor(each) and each.requires_grad]
    function = getattr(library, name.split()[0])
    is_hermitian = "hermitian" in INFOS[name].gradcheck_wrapper.__name__

    def of(*inputs):
        given = [
            inputs[places.index(k)] if k in places else each for k, each in enumerate(arguments)
        ]
        if is_hermitian:
            given[0] = given[0] + given[0].mH
        if name == "pinv singular":
            given = [given[0] @ given[1].mT]
        outputs = function(*given, **sample.kwargs)
        return outputs[:2] if name == "lstsq grad_oriented" else outputs

    return of, [arguments[k].detach() for k in places]


def as_one_vector(library, name, sample):
    function, inputs = call(library, name, sample)
    return lambda *x: derivatives.as_vector(sample.output_process_fn_grad(function(*x))), inputs


def tensors_of(outputs):
    return [outputs] if torch.is_tensor(outputs) else list(outputs)


def test_every_function_has_samples():
    assert {name.split()[0] for name in INFOS} == set(OWN) - {
        name for name in OWN if name[0] == "_"
    }
    assert len(INFOS) >= 22


@each_function
@pytest.mark.parametrize(
    "dtype", [torch.float32, torch.float64, torch.complex64, torch.complex128], ids=str
)
def test_values(name, dtype, device):
    tolerance = 1000 * torch.finfo(dtype).eps
    for sample in all_samples(name, dtype, device):
        (ours, inputs), (theirs, _) = call(linalg, name, sample), call(torch.linalg, name, sample)
        got, expected = ours(*inputs), theirs(*inputs)
        assert type(got) is type(expected)
        layouts = [[(each.shape, each.dtype) for each in tensors_of(x)] for x in (got, expected)]
        assert layouts[0] == layouts[1], sample
        if name in ("svd", "eigh"):  # The vectors' phases are arbitrary.
            got, expected = (sample.output_process_fn_grad(each) for each in (got, expected))
        assert_close(
            got, expected, rtol=tolerance, atol=tolerance, msg=lambda text, s=sample: f"{text}\n{s}"
        )


each_differentiable = pytest.mark.parametrize("name", [name for name in INFOS if name != "lstsq"])
in_double = pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)


@each_differentiable
@in_double
@pytest.mark.parametrize("way", derivatives.REFERENCES)
def test_derivatives(name, dtype, samples, way):
    for sample in filter(is_filled, samples(2)):
        (ours, inputs), (theirs, _) = (
            as_one_vector(each, name, sample) for each in (linalg, torch.linalg)
        )
        expected = derivatives.REFERENCES[way](theirs, *inputs)
        assert_close(way(ours, *inputs), expected, msg=lambda text, s=sample: f"{text}\n{s}")


@each_differentiable
@in_double
def test_against_finite_differences(name, dtype, samples):
    """As PyTorch's own test_ops_gradients and test_ops_fwd_gradients do."""
    for sample in samples(1):
        function, inputs = call(linalg, name, sample)

        def checked(*x, function=function, sample=sample):
            return sample.output_process_fn_grad(function(*x))

        inputs = derivatives.leaves(inputs)
        info = INFOS[name]
        # gradcheck's older vmap trips an assertion of PyTorch's on the residuals' `.real`.
        has_real_part = dtype.is_complex and name.startswith("lstsq")
        assert gradcheck(
            checked,
            inputs,
            fast_mode=True,
            check_forward_ad=True,
            check_batched_grad=info.check_batched_grad,
            check_batched_forward_grad=info.check_batched_forward_grad and not has_real_part,
        )
        assert gradgradcheck(
            checked,
            inputs,
            fast_mode=True,
            check_fwd_over_rev=True,
            check_batched_grad=info.check_batched_gradgrad,
        )


@each_differentiable
def test_compiled(name, device, request):
    """Tracing is slow, so each case has one sample, and by default each function has one case."""
    cases = list(product([torch.float64, torch.complex128], derivatives.COMPILED))
    choose = random.Random(name).choice
    for dtype, way in cases if request.config.getoption("--every-sample") else [choose(cases)]:
        sample = choose([each for each in all_samples(name, dtype, device) if is_filled(each)])
        (ours, inputs), (theirs, _) = (
            as_one_vector(each, name, sample) for each in (linalg, torch.linalg)
        )
        assert_close(
            derivatives.compiled(way, ours, *inputs), derivatives.REFERENCES[way](theirs, *inputs)
        )
