"""Prints the costs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from . import targets
from .architectures import REFERENCE_ARCHITECTURE
from .cases import MAIN_ORDERS, Case
from .measure import Costs

LEGEND = """\
These are counts from a model, not timings. All but the resources are for one matrix.
instr: machine instructions that warps issue. fp64: those that use the double-precision units.
nop: those that only wait; sm_120 has up to four after each fp64 instruction.
PTX: what the simulator executed. floor, w.floor: the instructions and the wavefronts that fit into
an H100's time to move the bytes. local: accesses to local memory. waves: shared-memory wavefronts,
with the shuffles (shfl) and the bank conflicts (confl). sectors: over the bytes that must move.
spill: bytes, rare paths included. stack: bytes, the most of a call's kernels.
shared, block: bytes and threads of a block. warps: resident.
ratios: of instr to that of another counted case, by the name of the limit in targets.py.
"""


def figure(value: float | None) -> str:
    if value is None:
        return ""
    if value >= 100 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 10 else f"{value:.2f}" if value >= 0.01 else "<0.01"


def aligned(rows: Sequence[Sequence[str]], labels: int) -> str:
    """The first `labels` columns and the last are words, and the rest are numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join(
        " ".join(
            cell.rjust(width) if labels <= at < len(row) - 1 else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        + "\n"
        for row in rows
    )


def full_row(case: Case, architecture: int, results: Mapping[int, Costs]) -> dict[str, str]:
    cost, ratios = results[architecture][case], targets.ratios(case, architecture, results)
    notes = targets.misses(case, architecture, results)
    if cost.misfit > targets.MOST_MISFIT:
        notes.append(f"(uncertain: {cost.misfit:.0%} misfit)")
    return {
        "case": str(case).removesuffix(" clean"),
        "instr": figure(cost.instructions),
        "target": figure(targets.target(case)),
        "floor": figure(round(targets.floor(case))),
        "MAGMA": figure(targets.magma(case)),
        "fp64": figure(cost.doubles),
        "nop": figure(cost.nops),
        "PTX": figure(cost.ptx_instructions),
        "waves": figure(cost.wavefronts),
        "w.floor": figure(round(targets.floor(case, targets.WAVEFRONT_RATE))),
        "shfl": figure(cost.shuffles),
        "confl": figure(cost.conflicts),
        "sectors": f"{cost.traffic:.3f}",
        "local": figure(cost.local_accesses),
        "regs": str(cost.registers),
        "spill": str(cost.spill_bytes),
        "stack": str(cost.stack_bytes),
        "shared": str(cost.shared_bytes),
        "block": str(cost.threads),
        "warps": str(cost.resident_warps),
        "ratios": " ".join(f"{name}={value:.2f}" for name, value in ratios.items()),
        "misses": " ".join(notes),
    }


def full_report(results: Mapping[int, Costs]) -> str:
    report = LEGEND
    for architecture, costs in results.items():
        rows = [full_row(case, architecture, results) for case in costs]
        table = aligned([list(rows[0]), *(list(row.values()) for row in rows)], labels=1)
        report += f"\nsm_{architecture}\n{table}"
    return report


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    lines.insert(1, "|---|" + "---:|" * (len(header) - 1))
    return "\n".join(lines) + "\n"


def with_data(name: str, case: Case) -> str:
    return name if case.data == "clean" else f"{name}, {case.data}"


def job_name(case: Case) -> str:
    return with_data(f"{case.precision} {case.operation} {case.order}, {case.mode}", case)


def marked(text: str, is_missed: bool) -> str:
    return f"**{text}**" if is_missed else text


def operation_table(costs: Costs) -> str:
    rows: dict[str, dict[int, str]] = {}
    for case, cost in costs.items():
        is_plain = case == Case("float", case.operation, "checked", case.order, data=case.data)
        most = targets.target(case)
        if is_plain and case.order in MAIN_ORDERS and (most or case.data == "clean"):
            cell = figure(cost.instructions)
            if most:
                cell = f"{marked(cell, cost.instructions > most)} ({figure(most)})"
            rows.setdefault(with_data(case.operation, case), {})[case.order] = cell
    return markdown_table(
        ["operation", *map(str, MAIN_ORDERS)],
        [[name, *(row.get(order, "") for order in MAIN_ORDERS)] for name, row in rows.items()],
    )


def headline_cases(costs: Costs) -> list[Case]:
    """One case for each job that has a target, with a static order if that was counted."""
    chosen: dict[str, Case] = {}
    for case in costs:
        if targets.target(case) and case.layout == "row" and case.extent != "orders":
            chosen.setdefault(job_name(case), case)
    return list(chosen.values())


def instruction_table(results: Mapping[int, Costs]) -> str:
    header = ["job", "floor", "MAGMA", "target"]
    header += [f"sm_{architecture}" for architecture in results]
    rows = []
    for case in headline_cases(next(iter(results.values()))):
        row = [job_name(case)]
        row += map(figure, (round(targets.floor(case)), targets.magma(case), targets.target(case)))
        for architecture, costs in results.items():
            layouts = [each for each in (case, replace(case, layout="column")) if each in costs]
            row.append(
                " / ".join(
                    marked(
                        figure(costs[each].instructions),
                        "instructions" in targets.misses(each, architecture, results),
                    )
                    for each in layouts
                )
            )
        rows.append(row)
    return markdown_table(header, rows)


def resource_table(architecture: int, results: Mapping[int, Costs]) -> str:
    columns = {  # The title, the column of the full report, and the miss that marks it.
        "in double": ("fp64", ""),
        "wavefronts": ("waves", ""),
        "their floor": ("w.floor", ""),
        "conflicts": ("confl", "conflicts"),
        "sectors": ("sectors", "sectors"),
        "local accesses": ("local", "local"),
        "registers": ("regs", ""),
        "resident warps": ("warps", "warps"),
    }
    rows = []
    for case in headline_cases(results[architecture]):
        row = full_row(case, architecture, results)
        missed = targets.misses(case, architecture, results)
        cells = (marked(row[name], miss in missed) for name, miss in columns.values())
        rows.append([job_name(case), *cells])
    return markdown_table(["job", *columns], rows)


def ratio_table(results: Mapping[int, Costs]) -> str:
    rows = []
    for name, limit in targets.LIMITS.items():
        cells = []
        for architecture, costs in results.items():
            ratios = ((targets.ratios(case, architecture, results), case) for case in costs)
            found = [(each[name], job_name(case)) for each, case in ratios if name in each]
            value, job = max(found, default=(0, ""))
            cells.append(f"{marked(f'{value:.2f}', value > limit.most)} ({job})" if found else "")
        if any(cells):
            rows.append([limit.title, f"{limit.most:g}", *cells])
    return markdown_table(["worst ratio", "limit", *(f"sm_{each}" for each in results)], rows)


def markdown_report(results: Mapping[int, Costs]) -> str:
    detailed = REFERENCE_ARCHITECTURE if REFERENCE_ARCHITECTURE in results else max(results)
    return (
        f"Warp instructions a matrix on sm_{detailed}, by order: float, checked and row-major. "
        "Targets are in brackets, and misses are bold.\n\n"
        f"{operation_table(results[detailed])}\n"
        "By architecture, row-major / column-major.\n\n"
        f"{instruction_table(results)}\n"
        f"On sm_{detailed}, row-major. The wavefronts include shuffles, and the sectors are over "
        "the bytes that must move.\n\n"
        f"{resource_table(detailed, results)}\n{ratio_table(results)}"
    )
