"""Counts calls inside users' kernels: the programs of in_kernel/."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from .architectures import REFERENCE_ARCHITECTURE
from .commands import ReportError, run
from .measure import AssembledKernels, Cost
from .simulation import prepare_simulator, profile_program
from .tables import aligned, figure
from .toolchain import compile_for_simulator

SOURCES = Path(__file__).with_name("in_kernel")
EIGEN_TWIN = " with Eigen"
MOST_OVER_EIGEN = 1.1


def eigen_flags() -> list[str]:
    return ["--expt-relaxed-constexpr", *run("pkg-config", "--cflags", "eigen3").stdout.split()]


def measure_program(stem: str, flags: list[str]) -> dict[str, Cost]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        compile_for_simulator(REFERENCE_ARCHITECTURE, folder, *flags, SOURCES / f"{stem}.cu")
        printed, launches = profile_program(folder / "calls", REFERENCE_ARCHITECTURE, folder)
        calls = [line.split("|")[1:] for line in printed.splitlines()]
        if len(calls) != len(launches):
            raise ReportError(f"{len(calls)} kernels of {stem} made {len(launches)} launches")
        symbols = {launch.symbol for launch in launches}
        kernels = AssembledKernels(folder / f"{stem}.ptx", REFERENCE_ARCHITECTURE, symbols)
    return {
        title: kernels.cost(1, int(count), [launch], has_listing=False)
        for (title, count), launch in zip(calls, launches, strict=True)
    }


def measure(jobs: int, with_eigen: bool) -> dict[str, Cost]:
    prepare_simulator()
    programs = {"calls": [], **({"beside_eigen": eigen_flags()} if with_eigen else {})}
    with ThreadPoolExecutor(jobs) as workers:
        parts = workers.map(measure_program, programs, programs.values())
        return {title: cost for part in parts for title, cost in part.items()}


def broken_limits(costs: Mapping[str, Cost]) -> Iterator[str]:
    for title, cost in costs.items():
        if title.endswith("unchecked") and cost.stack_bytes > 0:
            yield f"{title}: {cost.stack_bytes} bytes of stack"
        twin = costs.get(title + EIGEN_TWIN)
        if twin and cost.instructions > MOST_OVER_EIGEN * twin.instructions:
            yield f"{title}: {cost.instructions / twin.instructions:.2f} times Eigen's instructions"


def report(costs: Mapping[str, Cost]) -> str:
    rows = [["call", "instr", "waves", "local", "regs", "stack", "spills", "shared"]]
    for title, cost in costs.items():
        counts = (cost.instructions, cost.wavefronts, cost.local_accesses)
        sizes = (cost.registers, cost.stack_bytes, cost.spill_bytes, cost.shared_bytes)
        rows.append([title, *map(figure, counts), *map(str, sizes)])
    return aligned(rows, labels=1)
