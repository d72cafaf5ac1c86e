"""Prints the costs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from . import targets
from .architectures import REFERENCE_ARCHITECTURE
from .cases import Case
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
ratio: of instr to the next of 4, 8, 16 and 32, or to a static order, or to clean data; for a
Cholesky solve, to the LU solve.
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


def full_row(case: Case, costs: Costs) -> dict[str, str]:
    cost, ratio = costs[case], targets.ratio(case, costs)
    notes = targets.misses(case, costs)
    if cost.misfit > targets.MOST_MISFIT:
        notes.append(f"(uncertain: {cost.misfit:.0%} misfit)")
    return {
        "case": str(case).removesuffix(" clean"),
        "instr": figure(cost.instructions),
        "target": figure(targets.target(case)),
        "ratio": f"{ratio.value:.2f}" if ratio else "",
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
        "misses": " ".join(notes),
    }


def full_report(results: Mapping[int, Costs]) -> str:
    report = LEGEND
    for architecture, costs in results.items():
        rows = [full_row(case, costs) for case in costs]
        table = aligned([list(rows[0]), *(list(row.values()) for row in rows)], labels=1)
        report += f"\nsm_{architecture}\n{table}"
    return report


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    lines.insert(1, "|---|" + "---:|" * (len(header) - 1))
    return "\n".join(lines) + "\n"


def job_name(case: Case) -> str:
    return f"{case.precision} {case.operation} {case.order}, {case.mode}"


def marked(text: str, is_missed: bool) -> str:
    return f"**{text}**" if is_missed else text


def headline_cases(costs: Costs) -> list[Case]:
    """One case for each job that has a target, with a static order if that was counted."""
    chosen = {
        job_name(case): case for case in costs if targets.target(case) and case.layout == "row"
    }
    return list(chosen.values())


def instruction_table(results: Mapping[int, Costs]) -> str:
    header = ["job", "floor", "MAGMA", "target"]
    header += [f"sm_{architecture}" for architecture in results]
    rows = []
    for case in headline_cases(next(iter(results.values()))):
        row = [job_name(case)]
        row += map(figure, (round(targets.floor(case)), targets.magma(case), targets.target(case)))
        for costs in results.values():
            layouts = [each for each in (case, replace(case, layout="column")) if each in costs]
            row.append(
                " / ".join(
                    marked(
                        figure(costs[each].instructions),
                        "instructions" in targets.misses(each, costs),
                    )
                    for each in layouts
                )
            )
        rows.append(row)
    return markdown_table(header, rows)


def resource_table(costs: Costs) -> str:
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
    for case in headline_cases(costs):
        row, missed = full_row(case, costs), targets.misses(case, costs)
        cells = (marked(row[name], miss in missed) for name, miss in columns.values())
        rows.append([job_name(case), *cells])
    return markdown_table(["job", *columns], rows)


def ratio_table(results: Mapping[int, Costs]) -> str:
    titles = {
        "cliff": "an order over the next of 4, 8, 16 and 32",
        "run-time": "a run-time order over a static one",
        "over-LU": "a Cholesky solve over the LU solve",
        "doubtful": "1% doubtful matrices over none",
        "real": "real poses or Pele systems over clean matrices",
    }
    rows = []
    for kind, title in titles.items():
        cells, limit = [], 0.0
        for costs in results.values():
            ratios = ((targets.ratio(case, costs), case) for case in costs)
            found = [(r.value, r.limit, case) for r, case in ratios if r and r.kind == kind]
            if found:
                value, limit, case = max(found)
                cells.append(f"{marked(f'{value:.2f}', value > limit)} ({job_name(case)})")
        if cells:
            rows.append([title, f"{limit:g}", *cells])
    return markdown_table(["worst ratio", "limit", *(f"sm_{each}" for each in results)], rows)


def markdown_report(results: Mapping[int, Costs]) -> str:
    detailed = REFERENCE_ARCHITECTURE if REFERENCE_ARCHITECTURE in results else max(results)
    return (
        "Warp instructions a matrix, row-major / column-major. Misses are bold.\n\n"
        f"{instruction_table(results)}\n"
        f"On sm_{detailed}, row-major. The wavefronts include shuffles, and the sectors are over "
        "the bytes that must move.\n\n"
        f"{resource_table(results[detailed])}\n{ratio_table(results)}"
    )
