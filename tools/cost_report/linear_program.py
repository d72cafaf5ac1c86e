"""A thin layer over HiGHS."""

from collections.abc import Iterable

import highspy
import numpy as np

from .commands import ReportError

Terms = Iterable[tuple[int, float]]  # Each a variable and its coefficient.
INFINITY = float("inf")


class LinearProgram:
    """Minimises a cost over variables that are never negative."""

    def __init__(self) -> None:
        self.costs: list[float] = []
        self.lower: list[float] = []
        self.upper: list[float] = []
        self.starts: list[int] = []
        self.variables: list[int] = []
        self.coefficients: list[float] = []

    def variable(self, cost: float = 0) -> int:
        self.costs.append(cost)
        return len(self.costs) - 1

    def require(self, lower: float, terms: Terms, upper: float) -> None:
        self.lower.append(lower)
        self.upper.append(upper)
        self.starts.append(len(self.variables))
        for variable, coefficient in terms:
            self.variables.append(variable)
            self.coefficients.append(coefficient)

    def solve(self) -> list[float]:
        model = highspy.HighsLp()
        model.num_col_, model.num_row_ = len(self.costs), len(self.lower)
        model.col_cost_ = np.array(self.costs)
        model.col_lower_ = [0.0] * len(self.costs)
        model.col_upper_ = [INFINITY] * len(self.costs)
        model.row_lower_, model.row_upper_ = self.lower, self.upper
        model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
        model.a_matrix_.start_ = [*self.starts, len(self.variables)]
        model.a_matrix_.index_ = self.variables
        model.a_matrix_.value_ = self.coefficients

        solver = highspy.Highs()  # type: ignore[no-untyped-call]
        solver.setOptionValue("output_flag", False)
        solver.setOptionValue("solver", "simplex")
        solver.setOptionValue("threads", 1)
        solver.passModel(model)
        solver.run()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise ReportError("no flow through the machine code fits the profile")
        return list(solver.getSolution().col_value)
