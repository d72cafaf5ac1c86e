"""Runs every test on the CPU, and on a GPU if there is one."""

from contextlib import nullcontext

import pytest
import torch


def pytest_addoption(parser):
    parser.addoption("--every-sample", action="store_true", help="all of PyTorch's OpInfo samples")


@pytest.fixture(autouse=True, params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def device(request):
    torch.manual_seed(0)
    # A default device changes how torch.compile traces comparisons, so the CPU's tests set none.
    with nullcontext() if request.param == "cpu" else torch.device(request.param):
        yield request.param
