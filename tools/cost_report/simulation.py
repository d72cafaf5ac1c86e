"""Runs the cases on the simulator, and reads its profile. See docs/internals/simulator.md."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from .architectures import ARCHITECTURES, RESERVED_SHARED_BYTES
from .batches import check_results, write_batch
from .cases import Case
from .checks import Operands
from .commands import ROOT, ReportError, run
from .storage import places_of
from .toolchain import Program, call_of


@dataclass(frozen=True)
class LineProfile:
    """What warps did at one line of PTX."""

    executions: int
    divergences: int = 0
    wavefronts: int = 0
    conflicts: int = 0


@dataclass(frozen=True)
class Launch:
    name: str
    symbol: str
    warps: int
    threads: int
    dynamic_shared_bytes: int
    ptx_instructions: int
    wavefronts: int
    conflicts: int
    sectors: int
    lines: Mapping[int, LineProfile]


def read_launch(text: str) -> Launch:
    record = json.loads(text)
    lines: dict[int, LineProfile] = {}
    for line, *counts in record["lines"]:
        # Inline assembly may put several instructions on a line.
        if line not in lines or counts[0] > lines[line].executions:
            lines[line] = LineProfile(*counts)
    return Launch(
        name=record["kernel"],
        symbol=record["symbol"],
        warps=record["warps"],
        threads=record["threads"],
        dynamic_shared_bytes=record["dynamic_shared_bytes"],
        ptx_instructions=record["instructions"],
        wavefronts=record["shared_wavefronts"],
        conflicts=record["shared_conflicts"],
        sectors=record["global_load_sectors"] + record["global_store_sectors"],
        lines=lines,
    )


def simulator_folder() -> Path:
    return Path(os.environ.get("PIVLET_BUILD_DIR") or ROOT / "build").resolve()


def prepare_simulator() -> None:
    """Builds it if it is missing, before several runs try to at once."""
    if not any(simulator_folder().glob("tools/simulator/lib/libcudart.so.*")):
        print(f"cost-report: building the simulator in {simulator_folder()}", file=sys.stderr)
        steps = """
            source scripts/support/setup.sh
            install_packages "${tool_packages[@]}" "${example_packages[@]}"
            configure_only EXAMPLES
            build_targets pivlet_simulator
        """
        run(
            "bash",
            "-ec",
            steps,
            folder=ROOT,
            variables={"PIVLET_BUILD_DIR": str(simulator_folder())},
        )


def profile_program(
    program: Path, architecture: int, folder: Path, given: str = ""
) -> tuple[str, list[Launch]]:
    """Returns what the program printed, and its launches."""
    profile = folder / "profile.json"
    shared_bytes = ARCHITECTURES[architecture].shared_bytes - RESERVED_SHARED_BYTES
    variables = {
        "PIVLET_BUILD_DIR": str(simulator_folder()),
        "PIVLET_SIMULATOR_PROFILE": str(profile),
        "PIVLET_SIMULATOR_ARCHITECTURE": str(architecture),
        "PIVLET_SIMULATOR_SHARED_BYTES": str(shared_bytes),
        # So that a small batch fills the device, as a large one fills a real card.
        "PIVLET_SIMULATOR_MULTIPROCESSORS": "1",
    }
    finished = run(
        ROOT / "scripts/simulate", program, folder=folder, given=given, variables=variables
    )
    if not profile.exists():
        raise ReportError(f"the simulator in {simulator_folder()} wrote no profile; rebuild it")
    return finished.stdout, [read_launch(line) for line in profile.read_text().splitlines()]


def request_for(case: Case, program: Program, count: int, stem: int) -> str:
    """A line of driver.cuh's input."""
    places = places_of(case)
    words: list[object] = [program.calls.index(call_of(case)), count, len(places)]
    for place in places:
        words += [f"{stem}.{place.name}", *place.rows_and_columns, *place.strides]
    return " ".join(map(str, words)) + "\n"


def simulate(
    program: Program, architecture: int, batches: Mapping[Case, Operands]
) -> dict[Case, list[Launch]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        requests = ""
        for stem, (case, batch) in enumerate(batches.items()):
            write_batch(case, batch, folder / str(stem))
            for step in case.steps:
                requests += request_for(step, program, len(batch["a"]), stem)
        printed, launches = profile_program(program.path, architecture, folder, requests)
        for stem, (case, batch) in enumerate(batches.items()):
            check_results(case, batch, folder / str(stem))
    remaining = iter(launches)
    by_call = (list(islice(remaining, int(count))) for count in printed.split())
    return {case: [next(by_call) for _ in case.steps][-1] for case in batches}
