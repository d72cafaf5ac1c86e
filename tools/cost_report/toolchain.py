"""Compiles the counted calls, and turns their PTX into machine code."""

import re
import shutil
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .cases import LARGEST_SMALL_ORDER, Case
from .commands import ROOT, ReportError, run
from .storage import Place, places_of

CPP_TYPES = {
    "complex-float": "std::complex<float>",
    "complex-double": "std::complex<double>",
    "status": "pivlet::status",
}


@dataclass(frozen=True)
class Program:
    path: Path
    calls: list[str]
    ptx: Path


@dataclass(frozen=True)
class Resources:
    registers: int
    shared_bytes: int
    spill_bytes: int  # Stored by the kernel and by all that it can call, rare paths included.
    stack_bytes: int  # For each thread, at the deepest call.


def nvcc_version() -> str:
    return run("nvcc", "--version").stdout.rpartition(", V")[2].split()[0]


def find_tool(name: str) -> Path:
    """Prefers the one beside nvcc, which is sure to match it."""
    nvcc = shutil.which("nvcc")
    places = [Path(nvcc).resolve().parent / name] if nvcc else []
    places += Path(sysconfig.get_path("purelib")).glob(f"nvidia/*/bin/{name}")
    found = next((place for place in places if place.exists()), None) or shutil.which(name)
    if not found:
        raise ReportError(f"cannot find {name}; it is part of the CUDA Toolkit")
    return Path(found)


def view_of(case: Case, position: int, place: Place) -> str:
    element = CPP_TYPES.get(place.element, place.element)
    if place.name in (*case.row.inputs, "orders"):
        element = f"const {element}"
    arguments = [f"{element}*" if place.has_pointers else element]
    if case.extent == "static":
        arguments += map(str, place.extents)
    kind = ("array", "vectors", "matrices")[len(place.extents)]
    view = f"given[{position}].{kind}<{', '.join(arguments)}>()"
    return f"pivlet::orders{{{view}}}" if place.name == "orders" else view


def call_of(case: Case) -> str:
    views = (view_of(case, *each) for each in enumerate(places_of(case)))
    options = ["workspace", case.row.option, "pivlet::unchecked" * (case.mode == "unchecked")]
    arguments = ["pivlet::gpu{}", *views, *filter(None, options)]
    return f"pivlet::{case.row.function}({', '.join(arguments)})"


def source_for(cases: Sequence[Case], calls: Iterable[str]) -> str:
    def routine_of(case: Case) -> str:
        element = CPP_TYPES.get(case.precision, case.precision)
        operation = f"{case.row.function}_operation"
        return f"routine<{operation}, stored_as<{element}>, mode::{case.mode}>"

    at_run_time = [case for case in cases if case.extent != "static"]
    large = {routine_of(case) for case in at_run_time if case.order > LARGEST_SMALL_ORDER}
    headers = {f"pivlet/{case.row.header}.hpp" for case in cases}
    headers |= {"complex" for case in cases if case.is_complex}
    lines = [
        *(f"#include <{header}>" for header in sorted(headers)),
        '#include "driver.cuh"',
        "PIVLET_NAMESPACE_BEGIN(detail)",
        *(
            f"template <> inline constexpr int largest_counted_order<{routine}> = "
            f"{LARGEST_SMALL_ORDER};"
            for routine in sorted(set(map(routine_of, at_run_time)) - large)
        ),
        "PIVLET_NAMESPACE_END",
        "int main() { return cost::serve({",
        *(
            "  +[](const cost::operands& given, pivlet::device_workspace workspace) "
            f"{{ return {call}; }},"
            for call in calls
        ),
        "}); }\n",
    ]
    return "\n".join(lines)


def compile_for_simulator(architecture: int, folder: Path, *arguments: str | Path) -> None:
    """Leaves the program `calls` in the folder, and the PTX of each source."""
    run(
        "nvcc",
        *("-std=c++17", "-cudart=shared", "--no-compress", "--no-device-link", "--keep"),
        f"-gencode=arch=compute_{architecture},code=compute_{architecture}",
        *(f"-I{ROOT / 'include'}", *arguments, "-o", "calls"),
        folder=folder,
    )


def compile_program(cases: Sequence[Case], architecture: int, folder: Path) -> Program:
    """Compiles them in a new folder, and leaves the PTX beside that, under its name."""
    steps = [step for case in cases for step in case.steps]
    calls = sorted(set(map(call_of, steps)))
    folder.mkdir()
    (folder / "calls.cu").write_text(source_for(steps, calls))
    compile_for_simulator(architecture, folder, f"-I{Path(__file__).parent}", "calls.cu", "-ldl")
    ptx = (folder / "calls.ptx").replace(folder.with_suffix(".ptx"))
    return Program(folder / "calls", calls, ptx)


def read_resources(ptxas_log: str) -> dict[str, Resources]:
    resources = {}
    for section in ptxas_log.split("Compiling entry function '")[1:]:
        registers = re.search(r"Used (\d+) registers", section)
        shared = re.search(r"(\d+) bytes smem", section)
        if not registers or "bytes stack frame" not in section:
            raise ReportError(f"cannot read what ptxas printed:\n{section}")
        resources[section.partition("'")[0]] = Resources(
            registers=int(registers[1]),
            shared_bytes=int(shared[1]) if shared else 0,
            spill_bytes=sum(map(int, re.findall(r"(\d+) bytes spill stores", section))),
            stack_bytes=max(map(int, re.findall(r"(\d+) bytes (?:cumulative )?stack", section))),
        )
    return resources


def assemble(
    ptx: Path, architecture: int, symbols: Iterable[str]
) -> tuple[str, dict[str, Resources]]:
    """Returns these kernels' machine code, marked with PTX lines, and their resources."""
    cubin = ptx.with_suffix(".cubin")
    options = (f"-arch=sm_{architecture}", "-lineinfo", "-v", "--entry", ",".join(sorted(symbols)))
    log = run(find_tool("ptxas"), *options, ptx, "-o", cubin).stderr
    disassemble = (find_tool("nvdisasm"), "--print-code", "--print-line-info-ptx", cubin)
    listing = run(*disassemble, "--no-dataflow").stdout
    if " BRX" in listing:  # Only the slower analysis names the targets of a jump table.
        listing = run(*disassemble).stdout
    return listing, read_resources(log)
