"""The figures that the costs are held against."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from .architectures import REFERENCE_ARCHITECTURE
from .cases import MAIN_ORDERS, REAL_DATA, STRUCTURED_DATA, THIN_DATA, Case
from .measure import Costs
from .storage import bytes_to_move

# What an H100 SXM does in a second: bytes copied, warp instructions, and wavefronts.
COPY_RATE, INSTRUCTION_RATE, WAVEFRONT_RATE = 3.0e12, 927e9, 232e9

# The register kernel of MAGMA's gesv_batched_small (April 2026), for sm_90 with nvcc 13.0. It is
# fully unrolled, so this is its length. It also writes the factors and the pivots.
MAGMA = {
    "float": {4: 378, 8: 856, 16: 2061, 32: 5580},
    "double": {4: 448, 8: 1002, 16: 2490, 32: 6921},
}


def at_main_orders(*figures: int) -> dict[int, int]:
    return dict(zip(MAIN_ORDERS, figures, strict=True))


# Instructions a matrix on sm_90, checked, in float. An operation with no row has its twin's.
CHECKED_TARGETS = {
    "solve": at_main_orders(14, 55, 480, 2300),
    "solve_4rhs": at_main_orders(30, 110, 700, 3000),
    "lu_factor": at_main_orders(16, 75, 560, 2500),
    "lu_solve": at_main_orders(12, 45, 220, 800),
    "lu_solve_transposed": at_main_orders(12, 45, 220, 800),
    "inverse": at_main_orders(11, 130, 800, 3800),
    "determinant": at_main_orders(10, 60, 480, 2300),
    "slogdet": at_main_orders(10, 60, 480, 2300),
    "cholesky": at_main_orders(10, 45, 320, 1400),
    "least_squares": at_main_orders(60, 350, 1800, 9000),
    "symmetric_eigen": at_main_orders(100, 1500, 10_000, 80_000),
    "svd": at_main_orders(150, 2000, 14_000, 110_000),
}
# The same on data that the first, cheap bound proves, as it does real data. From order 256, they
# are four times the warps' multiply-adds.
LARGE_TARGETS = {64: 15_000, 128: 80_000, **{n: 4 * n**3 // 96 for n in (256, 512)}}
EASY_DATA = ("dominant", *REAL_DATA)
EASY_DATA_TARGETS = {
    "solve": at_main_orders(13, 50, 370, 1750) | LARGE_TARGETS,
    "lu_factor": LARGE_TARGETS,
    "cholesky": LARGE_TARGETS,
}
UNCHECKED_TARGETS = {
    ("float", "inverse"): {4: 10},
    ("float", "solve"): at_main_orders(8, 35, 320, 1500) | {64: 10_000, 128: 55_000},
    ("double", "inverse"): {4: 16},
    ("double", "solve"): at_main_orders(12, 55, 400, 2000),
}


@dataclass(frozen=True)
class Limit:
    """On the ratio of one case's instructions to another's."""

    most: float
    title: str


LIMITS = {
    "cliff": Limit(1.15, "an order over the next of 4, 8, 16 and 32"),
    "run-time": Limit(1.3, "a run-time order over a static one"),
    "orders": Limit(1.3, "mixed orders over the largest of them, static"),
    "layout": Limit(1.3, "pointers, padding or packed triangles over a column-major batch"),
    "over-LU": Limit(0.7, "a positive definite solve over the LU solve, at 6, 16 and 32"),
    "twin": Limit(1, "another Cholesky or triangular call over its LU twin"),
    "double": Limit(1.5, "double over float"),
    "complex": Limit(4.5, "a complex type over its real one"),
    "arch": Limit(1.35, f"another architecture over sm_{REFERENCE_ARCHITECTURE}"),
    "doubtful": Limit(3, "1% doubtful matrices over none"),
    "real": Limit(1.3, "real poses or Pele systems over clean matrices"),
    "structure": Limit(2, "zeros, unit vectors or unequal units over Gaussian matrices"),
    "thin": Limit(5, "thin covariances over Gaussian matrices"),
}
FEWEST_RESIDENT_WARPS = 12
MOST_TRAFFIC = 1.04
# The driver's default. For a deeper stack, a launch waits for the device and allocates memory.
MOST_STACK_BYTES = 1024
MOST_MISFIT = 0.02  # Beyond this, read the listing before trusting the count.


def floor(case: Case, rate: float = INSTRUCTION_RATE) -> float:
    """What fits into the time that a matrix's numbers take to move."""
    return (bytes_to_move(case) - 1) / COPY_RATE * rate


def magma(case: Case) -> int | None:
    return MAGMA.get(case.precision, {}).get(case.order) if case.operation == "solve" else None


def target(case: Case) -> int | None:
    if case.mode == "unchecked":
        return UNCHECKED_TARGETS.get((case.precision, case.operation), {}).get(case.order)
    if case.data not in ("clean", "gaussian", *EASY_DATA):
        return None
    tables = [EASY_DATA_TARGETS, CHECKED_TARGETS] if case.data in EASY_DATA else [CHECKED_TARGETS]
    factor = LIMITS["double"].most if case.precision.endswith("double") else 1
    factor *= LIMITS["complex"].most if case.is_complex else 1
    for operation in (case.operation, case.row.twin):
        for table in tables:
            if case.order in table.get(operation, {}):
                return round(factor * table[operation][case.order])
    return None


def on_plain_input(case: Case) -> dict[str, Case]:
    """The same call that this one's data or layout is held against, by the limit's name."""
    if case.data == "doubtful" or case.data in REAL_DATA:
        return {"doubtful" if case.data == "doubtful" else "real": replace(case, data="clean")}
    if case.data in STRUCTURED_DATA or case.data in THIN_DATA:
        return {"thin" if case.data in THIN_DATA else "structure": replace(case, data="gaussian")}
    if case.layout not in ("row", "column"):
        return {"layout": replace(case, layout="column")}
    return {}


def compared_with(case: Case) -> dict[str, Case]:
    others = on_plain_input(case)
    if case.data != "clean":
        return others
    next_main = next((order for order in MAIN_ORDERS if order >= case.order), case.order)
    if case.order != next_main:
        others["cliff"] = replace(case, order=next_main)
    if case.extent != "static":
        others[case.extent] = replace(case, extent="static")
    if case.row.twin:
        is_tighter = case.operation == "solve_positive_definite" and case.order in (6, 16, 32)
        others["over-LU" if is_tighter else "twin"] = replace(case, operation=case.row.twin)
    if case.is_complex:
        others["complex"] = replace(case, precision=case.precision.removeprefix("complex-"))
    elif case.precision == "double":
        others["double"] = replace(case, precision="float")
    return others


def ratios(case: Case, architecture: int, results: Mapping[int, Costs]) -> dict[str, float]:
    """To each case that a limit ties this one to, if that was counted."""
    costs = results[architecture]
    others = {name: costs.get(other) for name, other in compared_with(case).items()}
    if architecture != REFERENCE_ARCHITECTURE:
        others["arch"] = results.get(REFERENCE_ARCHITECTURE, {}).get(case)
    own = costs[case].instructions
    return {name: own / other.instructions for name, other in others.items() if other}


def misses(case: Case, architecture: int, results: Mapping[int, Costs]) -> list[str]:
    cost, most = results[architecture][case], target(case)
    tied = ratios(case, architecture, results)
    found = [name for name, value in tied.items() if value > LIMITS[name].most]
    if most is not None and cost.instructions > most:
        found.append("instructions")
    if cost.stack_bytes > MOST_STACK_BYTES:
        found.append("stack")
    if case.data == "clean":
        is_missed = {
            "local": cost.local_accesses > 0,
            "warps": cost.resident_warps < FEWEST_RESIDENT_WARPS,
            "conflicts": cost.conflicts > 0,
            # Padding shares its sectors with the entries.
            "sectors": cost.traffic > MOST_TRAFFIC and case.layout != "padded",
        }
        found += [name for name, missed in is_missed.items() if missed]
    return found


def broken_limits(results: Mapping[int, Costs]) -> Iterator[str]:
    """The misses that fail the check whatever the baseline says."""
    for architecture, costs in results.items():
        for case, cost in costs.items():
            missed, name = misses(case, architecture, results), f"sm_{architecture} {case}"
            if "local" in missed:
                yield f"{name}: {cost.local_accesses:g} local accesses a matrix on the usual path"
            if "stack" in missed:
                yield f"{name}: a stack of {cost.stack_bytes} bytes, over {MOST_STACK_BYTES}"
