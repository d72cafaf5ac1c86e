"""The calls that are counted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

from .operations import OPERATIONS, Operation

PRECISIONS = ("float", "double", "complex-float", "complex-double")
MODES = ("unchecked", "checked")
# "pointers" and "padded" are column-major, as cuBLAS's callers have them. "packed" is a triangle.
LAYOUTS = ("row", "column", "pointers", "padded", "packed")
# With the `orders` option, the matrices have the case's order and the three below it, in turn.
EXTENTS = ("static", "run-time", "orders")
STRUCTURED_DATA = ("block-triangular", "banded", "sparse", "unit-b", "column-units")
THIN_DATA = {"thin-300": 300, "thin-1000": 1000}  # The longest axis over the shortest.
MADE_DATA = ("clean", "gaussian", "dominant", "doubtful", *STRUCTURED_DATA, *THIN_DATA)
REAL_DATA = ("poses", "pele")

MAIN_ORDERS = (4, 8, 16, 32)
LARGEST_SMALL_ORDER = MAIN_ORDERS[-1]
# A Pele mechanism's folder, by its order.
PELE_SYSTEMS = {10: "lidryer", 22: "drm19", 33: "gri12", 54: "dodecane_lu"}


@dataclass(frozen=True)
class Case:
    precision: str
    operation: str
    mode: str
    order: int
    layout: str = "row"
    extent: str = "static"
    data: str = "clean"

    def __str__(self) -> str:
        return " ".join(map(str, vars(self).values()))

    @property
    def row(self) -> Operation:
        return OPERATIONS[self.operation]

    @property
    def is_complex(self) -> bool:
        return self.precision.startswith("complex")

    @property
    def steps(self) -> list["Case"]:
        """The calls to make. Only the last is counted."""
        return [replace(self, operation=self.row.after), self] if self.row.after else [self]

    @property
    def exists(self) -> bool:
        """Whether pivlet has this call, and the data suit it."""
        row, is_definite = self.row, self.row.matrix == "positive definite"
        if row.is_gradient and (self.is_complex or self.mode == "unchecked"):
            return False
        if row.is_decomposition and (
            self.mode == "unchecked" or self.extent == "orders" or self.data != "clean"
        ):
            return False
        if self.layout == "packed" and (not is_definite or self.extent == "orders"):
            return False
        takes_given_matrices = not self.is_complex and self.extent != "orders"
        suits = {
            "doubtful": self.order > (4 if self.extent == "orders" else 1),
            "unit-b": "b" in row.inputs,
            **dict.fromkeys(THIN_DATA, takes_given_matrices and self.order == 3),
            "poses": takes_given_matrices and not is_definite and self.order == 4,
            "pele": takes_given_matrices and not is_definite and self.order in PELE_SYSTEMS,
        }
        # An unchecked call does the same work on any data.
        return self.data == "clean" or (self.mode == "checked" and suits.get(self.data, True))

    @property
    def batch_size(self) -> int:
        """Whole blocks, of a power of two matrices or three times one."""
        if self.data == "doubtful":
            return 6400 if self.order <= 8 else 1600 if self.order <= 16 else 400
        sizes = ((8, 1536), (16, 384), (LARGEST_SMALL_ORDER, 96))
        return next((size for largest, size in sizes if self.order <= largest), 12)


def in_table_order(cases: Iterable[Case]) -> list[Case]:
    def place(case: Case) -> tuple[int, ...]:
        return (
            PRECISIONS.index(case.precision),
            list(OPERATIONS).index(case.operation),
            MODES.index(case.mode),
            case.order,
            LAYOUTS.index(case.layout),
            EXTENTS.index(case.extent),
            (MADE_DATA + REAL_DATA).index(case.data),
        )

    return sorted(set(cases), key=place)


def combine(
    operations: Iterable[str],
    orders: Iterable[int],
    precisions: Iterable[str] = ("float",),
    modes: Iterable[str] = ("checked",),
    layouts: Iterable[str] = ("row",),
    extents: Iterable[str] = ("static",),
    data: Iterable[str] = ("clean",),
) -> list[Case]:
    """Every combination that exists."""
    combinations = product(precisions, operations, modes, orders, layouts, extents, data)
    return [case for case in (Case(*each) for each in combinations) if case.exists]


def guarded() -> dict[int, list[Case]]:
    """The baseline's cases, by architecture.

    Compiling takes most of the time, so it cannot hold every kernel. Another layout or other data
    need no new kernel, and cost little.
    """
    solve, both_types = ["solve"], ["float", "double"]
    on_sm_90 = [
        *combine(OPERATIONS, [16]),
        *combine(["lu_factor", "determinant"], [4]),
        *combine(["least_squares", "svd"], [4]),
        *combine(["inverse"], [32]),
        *combine(["lu_factor"], [16], layouts=["column", "pointers", "padded"]),
        *combine(["lu_factor"], [16], data=["doubtful"]),
        *combine(["lu_factor"], [8], ["double", "complex-float"]),
        *combine(solve, MAIN_ORDERS, both_types, data=["clean", "doubtful"]),
        *combine(solve, MAIN_ORDERS, modes=["unchecked"]),
        *combine(solve, [16, 32], data=["dominant"]),
        *combine(solve, [15, 32], layouts=["row", "column"]),
        *combine(["inverse"], [4], both_types, MODES, data=["clean", "doubtful"]),
        *combine(["solve_positive_definite"], [6]),
        *combine(solve, [64, 128], modes=["unchecked"]),
        # Their second kernel, the teams', has the deepest stack.
        *combine([*solve, "solve_positive_definite"], [64], data=["doubtful"]),
    ]
    by_architecture = {
        # These two have sm_90's optimiser, and differ in their columns of the tuning tables.
        80: combine(solve, [32]),
        89: combine(solve, [8, 16]),
        90: on_sm_90,
        # Its PTX comes from another optimiser, which unrolls less.
        120: [
            *combine(solve, [4, 8, 32]),
            *combine(solve, [16], ["double"]),
            *combine(["inverse"], [4]),
            *combine(["lu_factor", "cholesky"], [16]),
        ],
    }
    return {architecture: in_table_order(each) for architecture, each in by_architecture.items()}
