"""The figures that the costs are held against."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from .cases import MAIN_ORDERS, REAL_DATA, Case
from .measure import Costs

# What an H100 SXM does in a second: bytes copied, warp instructions, and wavefronts.
COPY_RATE, INSTRUCTION_RATE, WAVEFRONT_RATE = 3.0e12, 927e9, 232e9

# The register kernel of MAGMA's gesv_batched_small (April 2026), for sm_90 with nvcc 13.0. It is
# fully unrolled, so this is its length. It also writes the factors and the pivots.
MAGMA = {
    "float": {4: 378, 8: 856, 16: 2061, 32: 5580},
    "double": {4: 448, 8: 1002, 16: 2490, 32: 6921},
}

# Instructions a matrix, unchecked and checked. They were set for sm_90.
INSTRUCTION_TARGETS: dict[tuple[str, str, int], tuple[int, int | None]] = {
    ("float", "inverse", 4): (10, 20),
    ("float", "solve", 4): (8, 14),
    ("float", "solve", 8): (35, 55),
    ("float", "solve", 16): (320, 480),
    ("float", "solve", 32): (1500, 2300),
    ("float", "solve", 64): (10_000, None),
    ("float", "solve", 128): (55_000, None),
    ("double", "inverse", 4): (16, 32),
    ("double", "solve", 4): (12, 24),
    ("double", "solve", 8): (55, 110),
    ("double", "solve", 16): (400, 560),
    ("double", "solve", 32): (2000, 2600),
}
MOST_CHOLESKY_OVER_LU = 0.7
FEWEST_RESIDENT_WARPS = 12
MOST_TRAFFIC = 1.03
# The driver's default. For a deeper stack, a launch waits for the device and allocates memory.
MOST_STACK_BYTES = 1024
MOST_MISFIT = 0.02  # Beyond this, read the listing before trusting the count.


@dataclass(frozen=True)
class Ratio:
    """Of one case's instructions to another's."""

    kind: str
    value: float
    limit: float


def floor(case: Case, rate: float = INSTRUCTION_RATE) -> float:
    """What fits into the time that a matrix's numbers take to move."""
    return (case.bytes_to_move - 1) / COPY_RATE * rate


def magma(case: Case) -> int | None:
    return MAGMA[case.precision].get(case.order) if case.operation == "solve" else None


def target(case: Case) -> int | None:
    both = INSTRUCTION_TARGETS.get((case.precision, case.operation, case.order))
    return both[case.mode == "checked"] if both and case.data == "clean" else None


def ratio(case: Case, costs: Costs) -> Ratio | None:
    """The limit that ties this case to another, if that one was counted."""
    next_main = next((order for order in MAIN_ORDERS if order >= case.order), None)
    if case.data == "doubtful":
        kind, other, limit = "doubtful", replace(case, data="clean"), 3.0
    elif case.data in REAL_DATA:
        kind, other, limit = "real", replace(case, data="clean"), 1.3
    elif case.data != "clean" or next_main is None:
        return None
    elif case.operation == "cholesky":
        limit = MOST_CHOLESKY_OVER_LU if case.is_main else 1.0
        kind, other = "over-LU", replace(case, operation="solve")
    elif case.order != next_main:
        kind, other, limit = "cliff", replace(case, order=next_main), 1.15
    else:
        kind, other, limit = "run-time", replace(case, is_static=True), 1.3
    if other == case or other not in costs:
        return None
    return Ratio(kind, costs[case].instructions / costs[other].instructions, limit)


def misses(case: Case, costs: Costs) -> list[str]:
    cost, most, tied = costs[case], target(case), ratio(case, costs)
    found = [tied.kind] if tied and tied.value > tied.limit else []
    if cost.stack_bytes > MOST_STACK_BYTES:
        found.append("stack")
    if case.data == "clean":
        is_missed = {
            "instructions": most is not None and cost.instructions > most,
            "local": cost.local_accesses > 0,
            "warps": cost.resident_warps < FEWEST_RESIDENT_WARPS,
            "conflicts": cost.conflicts > 0,
            "sectors": cost.traffic > MOST_TRAFFIC,
        }
        found += [name for name, missed in is_missed.items() if missed]
    return found


def broken_limits(results: Mapping[int, Costs]) -> Iterator[str]:
    """The misses that fail the check whatever the baseline says."""
    for architecture, costs in results.items():
        for case, cost in costs.items():
            missed, name = misses(case, costs), f"sm_{architecture} {case}"
            if "local" in missed:
                yield f"{name}: {cost.local_accesses:g} local accesses a matrix on the usual path"
            if "stack" in missed:
                yield f"{name}: a stack of {cost.stack_bytes} bytes, over {MOST_STACK_BYTES}"
