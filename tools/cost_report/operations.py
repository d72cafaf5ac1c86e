"""The operations that can be counted. The C++ call is generated from an operation's row."""

from dataclasses import dataclass
from typing import Literal

from . import checks

# An operand's shape, by its name.
SHAPES = {
    **dict.fromkeys(("a", "lu", "factor", "inverse", "inverse_gradient", "a_gradient"), "square"),
    **dict.fromkeys(("b", "x", "x_gradient", "b_gradient"), "rhs"),
    **dict.fromkeys(("determinant", "sign", "logarithm_gradient"), "value"),
    **dict.fromkeys(("r", "u", "v"), "square"),
    **dict.fromkeys(("tall", "q"), "tall"),  # 2n by n.
    "tall_b": "long",
    "values": "reals",
    "logarithm": "real",
    "pivots": "pivots",
    "orders": "int",
    "statuses": "status",
}


@dataclass(frozen=True)
class Operation:
    function: str
    header: str
    operands: str  # In the call's order: the inputs, "->", and the outputs.
    check: checks.Check
    matrix: Literal["general", "positive definite", "triangular", "unit determinant"] = "general"
    rhs_count: int = 1
    option: str = ""
    after: str = ""  # The operation that makes its factors, in a call that is not counted.
    twin: str = ""  # The operation that it must cost no more than.

    @property
    def inputs(self) -> list[str]:
        return self.operands.partition("->")[0].split()

    @property
    def outputs(self) -> list[str]:
        return self.operands.partition("->")[2].split()

    @property
    def is_decomposition(self) -> bool:
        """It is always checked, and takes no `orders`."""
        return self.header in ("qr", "least_squares", "symmetric_eigen", "svd")

    @property
    def is_gradient(self) -> bool:
        """A gradient is always checked, and takes no complex type."""
        return self.function.endswith("_vjp")


def positive_definite(
    function: str, operands: str, check: checks.Check, twin: str, after: str = "", rhs: int = 1
) -> Operation:
    return Operation(
        function, "cholesky", operands, check, "positive definite", rhs, after=after, twin=twin
    )


SOLVE, LU_SOLVE = "a b -> x", "lu pivots b -> x"
SOLVE_VJP = "a b x_gradient -> a_gradient b_gradient"

OPERATIONS = {
    "solve": Operation("solve", "solve", SOLVE, checks.solve),
    "solve_4rhs": Operation("solve", "solve", SOLVE, checks.solve, rhs_count=4),
    "lu_factor": Operation("lu_factor", "lu", "a -> lu pivots", checks.lu_factor),
    "lu_solve": Operation("lu_solve", "lu", LU_SOLVE, checks.solve, after="lu_factor"),
    "lu_solve_transposed": Operation(
        "lu_solve",
        "lu",
        LU_SOLVE,
        checks.solve_transposed,
        option="pivlet::transposition::transposed",
        after="lu_factor",
    ),
    "lu_inverse": Operation(
        "lu_inverse",
        "lu",
        "lu pivots -> inverse",
        checks.inverse,
        after="lu_factor",
        twin="inverse",
    ),
    "inverse": Operation("inverse", "inverse", "a -> inverse", checks.inverse),
    "determinant": Operation(
        "determinant", "determinant", "a -> determinant", checks.determinant, "unit determinant"
    ),
    "slogdet": Operation("slogdet", "determinant", "a -> sign logarithm", checks.logarithm),
    "solve_triangular": Operation(
        "solve_triangular",
        "triangular",
        SOLVE,
        checks.solve,
        "triangular",
        option="pivlet::triangle::upper",
        twin="lu_solve",
    ),
    "solve_positive_definite": positive_definite(
        "solve_positive_definite", SOLVE, checks.solve, "solve"
    ),
    "solve_positive_definite_4rhs": positive_definite(
        "solve_positive_definite", SOLVE, checks.solve, "solve_4rhs", rhs=4
    ),
    "cholesky": positive_definite("cholesky", "a -> factor", checks.cholesky, "lu_factor"),
    "cholesky_solve": positive_definite(
        "cholesky_solve", "factor b -> x", checks.solve, "lu_solve", after="cholesky"
    ),
    "inverse_positive_definite": positive_definite(
        "inverse_positive_definite", "a -> inverse", checks.inverse, "inverse"
    ),
    "logdet_positive_definite": positive_definite(
        "logdet_positive_definite", "a -> logarithm", checks.logarithm, "slogdet"
    ),
    "inverse_vjp": Operation(
        "inverse_vjp", "gradients", "a inverse_gradient -> a_gradient", checks.inverse_vjp
    ),
    "solve_vjp": Operation("solve_vjp", "gradients", SOLVE_VJP, checks.solve_vjp),
    "slogdet_vjp": Operation(
        "slogdet_vjp", "gradients", "a logarithm_gradient -> a_gradient", checks.slogdet_vjp
    ),
    "solve_positive_definite_vjp": positive_definite(
        "solve_positive_definite_vjp", SOLVE_VJP, checks.symmetric_solve_vjp, "solve_vjp"
    ),
    "qr": Operation("qr", "qr", "tall -> q r", checks.qr),
    "least_squares": Operation(
        "least_squares", "least_squares", "tall tall_b -> x", checks.least_squares
    ),
    "symmetric_eigen": Operation(
        "symmetric_eigen", "symmetric_eigen", "a -> values v", checks.symmetric_eigen
    ),
    "symmetric_eigenvalues": Operation(
        "symmetric_eigenvalues", "symmetric_eigen", "a -> values", checks.symmetric_eigen
    ),
    "svd": Operation("svd", "svd", "a -> u values v", checks.svd),
    "singular_values": Operation("singular_values", "svd", "a -> values", checks.svd),
}
