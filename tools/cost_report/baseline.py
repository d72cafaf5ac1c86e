"""The recorded costs, and what counts as a regression from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .measure import Cost, Costs
from .tables import aligned

PATH = Path(__file__).with_name("baseline.txt")
TOLERANCE = 0.03
# From one source, nvcc does not always join the same loads into vectors. That has moved 4.3%.
CONFLICT_NOISE = 0.1
FIELDS = (
    "instructions",
    "doubles",
    "wavefronts",
    "conflicts",
    "traffic",
    "local_accesses",
    "spill_bytes",
    "registers",
    "resident_warps",
)
# Calls inside kernels have a baseline of their own.
IN_KERNEL_PATH = Path(__file__).with_name("in_kernel") / "baseline.txt"
IN_KERNEL_FIELDS = ("instructions", "registers", "stack_bytes", "spill_bytes", "shared_bytes")
MORE_IS_BETTER = {"resident_warps"}
NEVER_MORE = {"conflicts", "local_accesses", "spill_bytes", "stack_bytes", "shared_bytes"}


@dataclass(frozen=True)
class Baseline:
    compiler: str
    rows: Mapping[str, Mapping[str, float]]


def row_of(cost: Cost, fields: Sequence[str]) -> dict[str, float]:
    return {name: float(f"{getattr(cost, name):.5g}") for name in fields}


def from_in_kernel(compiler: str, costs: Mapping[str, Cost]) -> Baseline:
    return Baseline(compiler, {title: row_of(c, IN_KERNEL_FIELDS) for title, c in costs.items()})


def from_costs(compiler: str, results: Mapping[int, Costs]) -> Baseline:
    rows = {
        f"sm_{architecture} {case}": row_of(cost, FIELDS)
        for architecture, costs in results.items()
        for case, cost in costs.items()
    }
    return Baseline(compiler, rows)


def to_text(baseline: Baseline) -> str:
    rows = [["case", ":", *next(iter(baseline.rows.values())), ""]]
    for case, row in baseline.rows.items():
        rows.append([case, ":", *(f"{value:g}" for value in row.values()), ""])
    heading = f"# Written by scripts/cost-report --update, with nvcc {baseline.compiler}\n"
    return heading + aligned(rows, labels=2)


def from_text(text: str) -> Baseline:
    heading, header, *lines = text.splitlines()
    names = header.partition(":")[2].split()
    rows = {}
    for line in lines:
        case, _, numbers = line.rpartition(":")
        rows[case.strip()] = dict(zip(names, map(float, numbers.split()), strict=True))
    return Baseline(heading.split()[-1], rows)


def with_known_noise(old: Baseline, new: Baseline) -> Baseline:
    """The new counts, less any small gain in bank conflicts, which the next build may undo."""
    rows = {case: dict(row) for case, row in new.rows.items()}
    for case in rows.keys() & old.rows.keys():
        recorded = old.rows[case]["conflicts"]
        if rows[case]["conflicts"] < recorded <= rows[case]["conflicts"] * (1 + CONFLICT_NOISE):
            rows[case]["conflicts"] = recorded
    return Baseline(new.compiler, rows)


def is_worse(name: str, old: float, new: float) -> bool:
    if name in MORE_IS_BETTER:
        return new < old * (1 - TOLERANCE)
    return new > old * (1 if name in NEVER_MORE else 1 + TOLERANCE)


def regressions(old: Baseline, new: Baseline) -> Iterator[str]:
    for case, row in new.rows.items():
        if case not in old.rows:
            yield f"{case}: not in the baseline"
            continue
        for name, value in row.items():
            if is_worse(name, old.rows[case][name], value):
                yield f"{case}: {name} went from {old.rows[case][name]:g} to {value:g}"
    yield from (f"{case}: no longer counted" for case in old.rows if case not in new.rows)
