"""Turns cases into costs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .architectures import ARCHITECTURES
from .batches import make_batch
from .cases import Case
from .listing import annotate
from .machine_code import read_kernels
from .simulation import Launch, prepare_simulator, simulate
from .storage import bytes_to_move
from .toolchain import Resources, assemble, compile_program
from .weights import FlowModel

SECTOR_BYTES = 32
DOUBLE_ARITHMETIC = {"DADD", "DMUL", "DFMA", "DSETP", "DMNMX", "DMMA"}
CONVERSIONS = {"F2F", "F2I", "I2F", "FRND"}


@dataclass(frozen=True)
class Cost:
    """Counts are for one matrix. Of a call's kernels, the busiest gives the resources."""

    instructions: float
    doubles: float
    nops: float
    ptx_instructions: float
    local_accesses: float
    wavefronts: float  # With the shuffles.
    shuffles: float
    conflicts: float
    traffic: float  # The bytes of the global sectors, over the bytes that the job must move.
    registers: int
    spill_bytes: int
    stack_bytes: int  # The most of any kernel, since even an idle one must be given it.
    shared_bytes: int
    threads: int
    resident_warps: int
    misfit: float
    listing: str = ""


Costs = Mapping[Case, Cost]


@dataclass(frozen=True)
class Settings:
    batch_size: int | None = None
    data_folder: Path | None = None
    has_listing: bool = False


def is_double(mnemonic: str) -> bool:
    opcode, *modifiers = mnemonic.split(".")
    return opcode in DOUBLE_ARITHMETIC or (opcode in CONVERSIONS and "F64" in modifiers)


class AssembledKernels:
    def __init__(self, ptx: Path, architecture: int, symbols: set[str]) -> None:
        listing, resources = assemble(ptx, architecture, symbols)
        ptx_lines = ptx.read_text().split("\n")
        self.multiprocessor = ARCHITECTURES[architecture]
        self.resources: Mapping[str, Resources] = resources
        self.models = {
            symbol: FlowModel(blocks, ptx_lines) for symbol, blocks in read_kernels(listing).items()
        }

    def cost(
        self, item_bytes: int, count: int, launches: Sequence[Launch], has_listing: bool
    ) -> Cost:
        executed: dict[str, float] = defaultdict(float)
        misfit, listing = 0.0, ""
        for launch in launches:
            model = self.models[launch.symbol]
            weights = model.weigh(launch.warps, launch.lines)
            for block, executions in weights.executions.items():
                for instruction in model.blocks[block].instructions:
                    executed[instruction.mnemonic] += executions
            misfit = max(misfit, weights.misfit)
            if has_listing:
                listing += annotate(launch, model.blocks, weights.executions, count)

        def per_matrix(*prefixes: str) -> float:
            return sum(n for name, n in executed.items() if name.startswith(prefixes)) / count

        busiest = max(launches, key=lambda launch: launch.ptx_instructions)
        used = self.resources[busiest.symbol]
        shared_bytes = used.shared_bytes + busiest.dynamic_shared_bytes
        resident_warps = self.multiprocessor.resident_warps(
            busiest.threads, used.registers, shared_bytes
        )
        sectors = sum(launch.sectors for launch in launches)
        return Cost(
            instructions=sum(executed.values()) / count,
            doubles=sum(n for name, n in executed.items() if is_double(name)) / count,
            nops=per_matrix("NOP"),
            ptx_instructions=sum(launch.ptx_instructions for launch in launches) / count,
            local_accesses=per_matrix("LDL", "STL"),
            wavefronts=sum(launch.wavefronts for launch in launches) / count + per_matrix("SHFL"),
            shuffles=per_matrix("SHFL"),
            conflicts=sum(launch.conflicts for launch in launches) / count,
            traffic=sectors * SECTOR_BYTES / (count * item_bytes),
            registers=used.registers,
            spill_bytes=used.spill_bytes,
            stack_bytes=max(self.resources[launch.symbol].stack_bytes for launch in launches),
            shared_bytes=shared_bytes,
            threads=busiest.threads,
            resident_warps=resident_warps,
            misfit=misfit,
            listing=listing,
        )


def measure_on(architecture: int, cases: Sequence[Case], settings: Settings, folder: Path) -> Costs:
    batches = {
        case: make_batch(case, settings.batch_size or case.batch_size, settings.data_folder)
        for case in cases
    }
    program = compile_program(cases, architecture, folder)
    launches = simulate(program, architecture, batches)
    symbols = {launch.symbol for made in launches.values() for launch in made}
    kernels = AssembledKernels(program.ptx, architecture, symbols)
    return {
        case: kernels.cost(
            bytes_to_move(case), len(batches[case]["a"]), launches[case], settings.has_listing
        )
        for case in cases
    }


def program_name(architecture: int, case: Case) -> str:
    """The cases are split among a few programs, so that the cores share the compiling."""
    family = "cholesky" if case.row.matrix == "positive definite" else "lu"
    return f"sm_{architecture}_{case.precision}_{family}"


def measure(
    chosen: Mapping[int, Sequence[Case]], settings: Settings, folder: Path, jobs: int
) -> dict[int, Costs]:
    prepare_simulator()
    programs = defaultdict(list)
    for architecture, cases in chosen.items():
        for case in cases:
            programs[architecture, program_name(architecture, case)].append(case)
    with ProcessPoolExecutor(min(jobs, len(programs))) as workers:
        # The longest first, so that the cores finish together.
        started = {
            name: workers.submit(measure_on, each, cases, settings, folder / name)
            for (each, name), cases in sorted(programs.items(), key=lambda item: -len(item[1]))
        }
        return {
            each: {case: started[program_name(each, case)].result()[case] for case in cases}
            for each, cases in chosen.items()
        }
