"""Times pivlet_torch beside torch.linalg, with the same tensors and the same number of threads."""

import argparse
import statistics
import time
from collections.abc import Callable

import pivlet_torch
import torch

Job = Callable[[], object]


def seconds_for(job: Job, device: torch.device) -> float:
    """The first run is off the clock, so that each contender finds the caches as it left them."""
    seconds = 0.0
    for _ in range(2):
        start = time.perf_counter()
        job()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        seconds = time.perf_counter() - start
    return seconds


def compare(name: str, ours: Job, theirs: Job, device: torch.device, rounds: int) -> None:
    torch.testing.assert_close(ours(), theirs())
    # In turn, so that a busy spell slows both.
    pairs = [(seconds_for(ours, device), seconds_for(theirs, device)) for _ in range(rounds)]
    our_time, their_time = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(
        f"| {name} | {our_time * 1e3:.3f} | {their_time * 1e3:.3f} | {their_time / our_time:.1f} |"
    )


def compare_all(a: torch.Tensor, rounds: int) -> None:
    b = torch.randn_like(a[..., 0])
    leaf = a.clone().requires_grad_()
    weights = torch.randn_like(a)
    assert not pivlet_torch.inverse(a).status.any()

    def inverse(matrices: torch.Tensor) -> torch.Tensor:
        return pivlet_torch.inverse(matrices).value

    def gradient_of(invert: Callable[[torch.Tensor], torch.Tensor]) -> Job:
        return lambda: torch.autograd.grad(invert(leaf), leaf, weights)

    jobs: dict[str, tuple[Job, Job]] = {
        "inv": (lambda: inverse(a), lambda: torch.linalg.inv(a)),
        "inv_ex": (lambda: inverse(a), lambda: torch.linalg.inv_ex(a).inverse),
        "inv and its gradient": (gradient_of(inverse), gradient_of(torch.linalg.inv)),
        "solve": (lambda: pivlet_torch.solve(a, b).value, lambda: torch.linalg.solve(a, b)),
    }
    for name, (ours, theirs) in jobs.items():
        compare(f"{name}, {str(a.dtype).removeprefix('torch.')}", ours, theirs, a.device, rounds)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("expected 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=positive, default=100_000)
    parser.add_argument("--order", type=positive, default=4)
    parser.add_argument("--threads", type=positive, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=positive, default=15)
    parser.add_argument("--device", type=torch.device, default="cpu")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(0)

    n = arguments.order
    print(
        f"{arguments.count} matrices of {n}x{n} on {arguments.device}, PyTorch {torch.__version__},"
        f" threads: {arguments.threads}. Medians of {arguments.rounds}, allocation included.\n"
    )
    print("| job | pivlet, ms | torch.linalg, ms | ratio |\n|---|---|---|---|")
    # Well conditioned, with the rows shuffled so that they need pivoting.
    a = torch.rand(arguments.count, n, n) - 0.5 + n * torch.eye(n)
    a = a.take_along_dim(torch.rand(arguments.count, n, 1).argsort(dim=1), dim=1)
    for dtype in (torch.float32, torch.float64):
        compare_all(a.to(arguments.device, dtype), arguments.rounds)


if __name__ == "__main__":
    main()
