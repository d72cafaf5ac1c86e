"""Holds each batched geometry kernel against the time that its bytes take to move."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from . import targets
from .commands import ROOT, ReportError
from .measure import AssembledKernels, Cost
from .simulation import prepare_simulator, profile_program
from .tables import aligned, figure
from .toolchain import compile_for_simulator

TESTS = ROOT / "tests"


@dataclass(frozen=True)
class Kernel:
    name: str
    data_bytes: int  # For one item, less its status.
    cost: Cost

    def floor(self, rate: float = targets.INSTRUCTION_RATE) -> float:
        return self.data_bytes / targets.COPY_RATE * rate

    @property
    def share_of_floor(self) -> float:
        return max(
            self.cost.instructions / self.floor(),
            self.cost.wavefronts / self.floor(targets.WAVEFRONT_RATE),
        )

    @property
    def misses(self) -> list[str]:
        is_missed = {
            "floor": self.share_of_floor > 1,
            "local": self.cost.local_accesses > 0,
            "stack": self.cost.stack_bytes > targets.MOST_STACK_BYTES,
        }
        return [name for name, missed in is_missed.items() if missed]


def measure(architecture: int) -> list[Kernel]:
    """Counts the calls that the tests make, so that no function is left out."""
    prepare_simulator()
    with TemporaryDirectory() as name:
        folder = Path(name)
        compile_for_simulator(
            architecture,
            folder,
            *(f"-I{TESTS}", "-DPIVLET_TEST_EVERYTHING"),
            *(TESTS / "geometry/gpu_batches.cu", TESTS / "geometry/managed_bytes.cpp"),
            *(TESTS / "harness/main.cpp", Path(__file__).with_name("geometry_trials.cpp")),
        )
        printed, launches = profile_program(folder / "calls", architecture, folder)
        calls = [line.split("|")[1:] for line in printed.splitlines() if line.startswith("kernel|")]
        if len(calls) != len(launches):
            raise ReportError(f"{len(calls)} geometry calls made {len(launches)} launches")
        symbols = {launch.symbol for launch in launches}
        kernels = AssembledKernels(folder / "gpu_batches.ptx", architecture, symbols)
    return [
        Kernel(
            title.replace("pivlet::", ""),
            int(size),
            kernels.cost(int(size) + 1, int(count), [launch], has_listing=False),
        )
        for (title, count, size), launch in zip(calls, launches, strict=True)
    ]


def report(kernels: Sequence[Kernel]) -> str:
    header = "function instr floor waves w.floor share confl sectors local regs warps misses"
    rows = [header.split()]
    for kernel in sorted(kernels, key=lambda each: each.name):
        cost = kernel.cost
        rows.append(
            [
                kernel.name,
                *map(figure, (cost.instructions, kernel.floor(), cost.wavefronts)),
                figure(kernel.floor(targets.WAVEFRONT_RATE)),
                f"{kernel.share_of_floor:.2f}",
                figure(cost.conflicts),
                f"{cost.traffic:.3f}",
                *map(figure, (cost.local_accesses, cost.registers, cost.resident_warps)),
                " ".join(kernel.misses),
            ]
        )
    return aligned(rows, labels=1)
