"""Times PyTorch's MAGMA path, for `gpu_benchmarks --magma`. It is not MAGMA at its best.

With MAGMA as its preferred library, torch.linalg.lu_factor_ex calls magma_?getrf_batched, and
torch.linalg.lu_solve calls magma_?getrs_batched; an inverse solves for the identity. PyTorch has no
way to MAGMA's fused gesv_batched. It also builds pointer arrays, copies and waits around each call,
so the time is the sum of the kernels' own, from the profiler, less PyTorch's kernels and copies.
Those arrays are in pinned host memory, so the kernels fetch each matrix's address across the bus.
That cost stays in the time, so no target is set against it.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]

TYPES = {
    "float": torch.float32,
    "double": torch.float64,
    "cfloat": torch.complex64,
    "cdouble": torch.complex128,
}
CASE_NAME = re.compile(rf"(solve|inverse)/({'|'.join(TYPES)})/([1-9]\d*)/(\w+)/([1-9]\d*)")
NOT_MAGMA = re.compile(r"at::native|at_cuda_detail|^Mem(cpy|set)")
# MAGMA has a block or more for each matrix, so this many fill any card many times over.
LARGEST_COUNT = 1 << 20
CHECKED_AT_EACH_END = 16
REPETITIONS = 3


@dataclass(frozen=True)
class Case:
    name: str
    inverts: bool
    dtype: torch.dtype
    n: int
    data: str
    count: int


def parse_case(name: str) -> Case:
    parts = CASE_NAME.fullmatch(name)
    if parts is None:
        raise argparse.ArgumentTypeError(f"{name} is not a name like solve/float/8/gaussian/4096")
    return Case(
        name, parts[1] == "inverse", TYPES[parts[2]], int(parts[3]), parts[4], int(parts[5])
    )


def kernel_microseconds(work: Callable[[], object], device: str) -> dict[str, float]:
    """The time of each kernel that `work` launches. A rehearsal has PyTorch's CPU operators."""
    kind = device.upper()
    with torch.profiler.profile(activities=[getattr(torch.profiler.ProfilerActivity, kind)]) as run:
        work()
        if device == "cuda":
            torch.cuda.synchronize()
    times: dict[str, float] = {}
    for event in run.events():
        if event.device_type.name == kind and not NOT_MAGMA.search(event.name):
            times[event.name] = times.get(event.name, 0) + event.time_range.elapsed_us()
    return times


def why_no_magma() -> str | None:
    """Prefers MAGMA, and sees whether PyTorch then runs other kernels than it does for cuSOLVER."""
    if not torch.cuda.is_available():
        return "it sees no GPU"
    if not torch.cuda.has_magma:
        return "it was built without MAGMA"
    a = torch.randn(1024, 32, 32, device="cuda")
    kernels = []
    for library in ("cusolver", "magma"):
        torch.backends.cuda.preferred_linalg_library(library)
        kernels.append(set(kernel_microseconds(lambda: torch.linalg.lu_factor_ex(a), "cuda")))
    if not kernels[1]:
        return "its profiler sees no kernels"
    return "it ignores the preference for MAGMA" if kernels[0] == kernels[1] else None


def check_residuals(a: torch.Tensor, b: torch.Tensor, x: torch.Tensor) -> None:
    """The same test as the other contenders', on the ends of the batch."""
    limit = torch.finfo(a.dtype).eps ** 0.5
    for end in (slice(CHECKED_AT_EACH_END), slice(-CHECKED_AT_EACH_END, None)):
        wide_a, wide_b, wide_x = (each[end].cpu().to(torch.complex128) for each in (a, b, x))
        scale = wide_a.abs().sum(-1, keepdim=True) * wide_x.abs().amax(-2, keepdim=True)
        if not ((wide_b - wide_a @ wide_x).abs() <= limit * (scale + wide_b.abs())).all():
            raise RuntimeError("a result has a large residual")


def time_case(case: Case, device: str) -> tuple[float, list[str]]:
    """The best nanoseconds for each matrix, and the kernels that took the most."""
    count, n = min(case.count, LARGEST_COUNT), case.n
    a = torch.randn(count, n, n, dtype=case.dtype, device=device).mT  # Column-major.
    if case.inverts:
        b = torch.eye(n, dtype=case.dtype, device=device).expand(count, n, n)
    else:
        b = torch.randn(count, n, 1, dtype=case.dtype, device=device)

    def solve() -> torch.Tensor:
        factors, pivots, _ = torch.linalg.lu_factor_ex(a)
        x: torch.Tensor = torch.linalg.lu_solve(factors, pivots, b)
        return x

    check_residuals(a, b, solve())
    runs = [kernel_microseconds(solve, device) for _ in range(REPETITIONS)]
    best = min(runs, key=lambda times: sum(times.values()))
    if not best:
        raise RuntimeError("the profiler saw no kernel")
    names = [re.split(r"[<(]", name)[0].split()[-1] for name, _ in Counter(best).most_common(3)]
    return sum(best.values()) * 1000 / count, names


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--rehearse", action="store_true", help="on the CPU, without MAGMA")
    parser.add_argument(
        "cases", type=parse_case, nargs="*", help="from gpu_benchmarks --list-cases"
    )
    arguments = parser.parse_args()

    arguments.output.write_text("")
    if arguments.rehearse:
        print(f"A rehearsal on PyTorch {torch.__version__}'s CPU side: no figure is MAGMA's.")
    elif reason := why_no_magma():
        print(f"PyTorch {torch.__version__} gives no MAGMA timings: {reason}.")
        return 0
    else:
        print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}.")
        print("These are its MAGMA path's times, with pointer arrays in pinned host memory.")

    torch.manual_seed(1)
    failures = 0
    for case in arguments.cases:
        # A single matrix goes to another routine, which works partly on the host.
        if case.data != "gaussian" or case.count == 1:
            continue
        try:
            nanoseconds, kernels = time_case(case, "cpu" if arguments.rehearse else "cuda")
        except RuntimeError as failure:
            print(f"FAILED {case.name}: {failure}")
            failures += 1
            continue
        print(f"{case.name}: {nanoseconds:.4g} ns for each matrix, most in {', '.join(kernels)}")
        with arguments.output.open("a") as output:
            print(case.name, nanoseconds, file=output)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
