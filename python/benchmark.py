"""Times pivlet_torch.linalg beside torch.linalg, with the same tensors and the same threads."""

import argparse
import math
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from pivlet_torch import linalg
from torch import Tensor

Job = Callable[[], object]
SHORTEST_TIMING = 0.002  # Seconds. Quicker jobs are repeated.
FUNCTIONS = ["inv", "solve", "det", "slogdet", "lu_factor", "lu_solve", "solve_triangular"]
FUNCTIONS += ["cholesky", "eigh", "eigvalsh", "svd", "svdvals", "qr", "lstsq", "pinv"]


def inputs_for(name: str, count: int, n: int, **kind: Any) -> list[Tensor]:
    """Gaussian matrices. Least squares is 2n by n, and every solve has one right-hand side."""
    batch = (count,) if count > 1 else ()
    rows = 2 * n if name in ("lstsq", "cholesky") else n
    a, b = torch.randn(*batch, rows, n, **kind), torch.randn(*batch, rows, 1, **kind)
    if name == "det":  # Or it might overflow.
        return [a / math.sqrt(n)]
    if name in ("cholesky", "eigh", "eigvalsh"):
        return [a.mH @ a]
    if name == "solve_triangular":  # A random triangle's condition number grows exponentially.
        return [torch.linalg.qr(a).R.contiguous(), b]
    return [a, b] if name in ("solve", "lu_solve", "lstsq") else [a]


def job_for(library: Any, name: str, inputs: list[Tensor], has_backward: bool) -> Job:
    if name == "lu_solve":
        inputs = [*library.lu_factor(inputs[0]), inputs[1]]
    inputs = [
        each.detach().requires_grad_(has_backward and each.dtype != torch.int32) for each in inputs
    ]
    call = partial(
        getattr(library, name), *inputs, **({"upper": True} if name == "solve_triangular" else {})
    )
    if not has_backward:
        return call

    def outputs() -> list[Tensor]:
        found = call()
        return [
            each
            for each in (found if isinstance(found, tuple) else [found])
            if each.requires_grad and each.numel()
        ]

    leaves = [each for each in inputs if each.requires_grad]
    # Complex vectors' phases are arbitrary, so they get a gradient that ignores those.
    weights = [each.detach() * torch.randn(each.shape, device=each.device) for each in outputs()]
    return lambda: torch.autograd.grad(outputs(), leaves, weights)


def seconds_for(job: Job, repeats: int, device: torch.device) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        job()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return (time.perf_counter() - start) / repeats


def best_times(jobs: list[Job], rounds: int, device: torch.device) -> list[float]:
    """In turn, so that a busy spell slows both."""
    repeats = [math.ceil(SHORTEST_TIMING / seconds_for(job, 1, device)) for job in jobs]
    times = [
        [seconds_for(*each, device) for each in zip(jobs, repeats, strict=True)]
        for _ in range(rounds)
    ]
    return [min(each) for each in zip(*times, strict=True)]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("expected 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=FUNCTIONS)
    parser.add_argument("--orders", nargs="+", type=positive, default=[2, 3, 4, 8, 16, 32])
    parser.add_argument(
        "--count", type=positive, default=10_000, help="1 is a matrix with no batch axis"
    )
    parser.add_argument(
        "--type", choices=["float32", "float64", "complex64", "complex128"], default="float32"
    )
    parser.add_argument("--threads", type=positive, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=positive, default=5)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--times", action="store_true", help="give both times too, in microseconds")
    given = parser.parse_args()
    torch.set_num_threads(given.threads)
    torch.manual_seed(0)
    warnings.simplefilter("ignore", linalg.LinAlgWarning)

    print(
        f"Speed-up over PyTorch {torch.__version__} on {given.device}, forward / with backward.\n"
        f"{given.count} of {given.type}, threads: {given.threads}, best of {given.rounds}.\n"
    )
    print(
        "| function |", " | ".join(map(str, given.orders)), "|\n|---|" + "---:|" * len(given.orders)
    )
    for name in given.functions:
        cells = []
        for n in given.orders:
            inputs = inputs_for(
                name, given.count, n, dtype=getattr(torch, given.type), device=given.device
            )
            ratios = []
            for has_backward in (False, True):
                jobs = [
                    job_for(each, name, inputs, has_backward) for each in (linalg, torch.linalg)
                ]
                ours, theirs = best_times(jobs, given.rounds, given.device)
                times = f" ({ours * 1e6:.0f}, {theirs * 1e6:.0f})" if given.times else ""
                ratios.append(f"{theirs / ours:.1f}{times}")
            cells.append(" / ".join(ratios))
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
