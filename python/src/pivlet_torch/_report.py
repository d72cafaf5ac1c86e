"""Turns statuses into an exception or a warning, under vmap and torch.compile too."""

import warnings
from typing import Any

import torch
from torch import Tensor

from ._library import LIBRARY, are_in_memory, worst_of
from ._status import LinAlgWarning, Status

MOST_NAMED = 8
NEVER = 256  # Above every status.
PROBLEMS = {
    Status.ILL_CONDITIONED: "ill-conditioned, so the result may be inaccurate",
    Status.SINGULAR: "singular, or the result is out of range",
    Status.NON_FINITE: "not finite",
    Status.INVALID_ARGUMENT: "given with pivots that are out of range",
    Status.NOT_POSITIVE_DEFINITE: "not positive-definite",
    Status.NOT_CONVERGED: "one on which the iteration did not converge",
}


def _describe(status: Tensor, problem: Status) -> str:
    if status.dim() == 0:
        return f"the input is {PROBLEMS[problem]}"
    items = (status == problem.value).nonzero()
    named = ", ".join(
        str(each[0] if len(each) == 1 else tuple(each)) for each in items[:MOST_NAMED].tolist()
    )
    if len(items) == 1:
        return f"batch element {named} is {PROBLEMS[problem]}"
    more = f" and {len(items) - MOST_NAMED} more" if len(items) > MOST_NAMED else ""
    return f"each of batch elements {named}{more} is {PROBLEMS[problem]}"


def _report(status: Tensor, function: str, first_warning: int, first_error: int) -> None:
    worst = worst_of(status)
    if worst < min(first_warning, first_error):
        return
    first = first_error if worst >= first_error else first_warning
    found = [Status(each) for each in status.unique().tolist() if each >= first]
    message = f"linalg.{function}: {'; '.join(_describe(status, each) for each in found)}"
    if worst >= first_error:
        raise torch.linalg.LinAlgError(message)
    warnings.warn(message, LinAlgWarning, stacklevel=5)  # The caller of linalg.


def _report_mapped(
    _info: Any, axes: tuple[int, ...], status: Tensor, *rest: Any
) -> tuple[None, None]:
    _OPERATOR(status.movedim(axes[0], 0), *rest)
    return None, None


LIBRARY.define(
    "_report(Tensor status, str function, int first_warning, int first_error) -> ()",
    tags=[torch.Tag.cudagraph_unsafe],
)
LIBRARY.impl("_report", _report, "CompositeExplicitAutograd")
LIBRARY.impl("_report", lambda *_: None, "Meta")
_OPERATOR = torch.fx.node.has_side_effect(torch.ops.pivlet._report.default)
torch.library.register_vmap(_OPERATOR, _report_mapped, lib=LIBRARY)


def report(status: Tensor, function: str, warns: bool = True, raises: bool = True) -> None:
    """Raises if an item has no result, and otherwise warns of any that is not OK. It waits."""
    limits = (1 if warns else NEVER), (2 if raises else NEVER)
    (_report if are_in_memory(status) else _OPERATOR)(status, function, *limits)
