"""Makes each case's operands, and judges its results."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from . import checks
from .cases import REAL_DATA, Case
from .checks import Array, Operands
from .commands import ReportError
from .matrices import gaussian, make_systems
from .operations import SHAPES
from .storage import ELEMENT_TYPES, UNWRITTEN, place_of, places_of

OK = 0
MIXED_ORDERS = 4
MOST_ERROR = 32  # In epsilons, of what a check returns.
LARGEST_PROMISED = 1e-4  # Up to this condition number times the roundoff, a matrix must be `ok`.


def groups_of(case: Case) -> Iterator[tuple[slice, int]]:
    """The matrices of each order."""
    step = min(MIXED_ORDERS, case.order) if case.extent == "orders" else 1
    return ((slice(first, None, step), case.order - first) for first in range(step))


def make_batch(case: Case, count: int, data_folder: Path | None) -> Operands:
    """The inputs, as the element type holds them."""
    element, n, k = ELEMENT_TYPES[case.precision], case.order, case.row.rhs_count
    a, b = np.zeros((count, n, n), element), np.zeros((count, n, k), element)
    orders = np.zeros((count, 1, 1))
    for group, order in groups_of(case):
        systems = make_systems(case, len(a[group]), order, data_folder)
        a[group, :order, :order], b[group, :order] = systems
        orders[group] = order
    batch = {"a": a, "b": b, "orders": orders}
    for name in case.row.inputs:
        if name.endswith("_gradient") or name.startswith("tall"):
            shape = place_of(case, name).rows_and_columns
            seed = 2 if name == "tall" else 1
            batch[name] = gaussian(seed, case.is_complex, count, *shape).astype(element)
    return {name: each.astype(np.result_type(each, np.float64)) for name, each in batch.items()}


def write_batch(case: Case, batch: Operands, stem: Path) -> None:
    for step in case.steps:
        for place in places_of(step):
            place.write(stem, len(batch["a"]), batch.get(place.name))


def corner(name: str, matrices: Array, order: int) -> Array:
    if SHAPES[name] in ("tall", "long"):
        return matrices
    return matrices[:, :order, :order] if SHAPES[name] == "square" else matrices[:, :order]


def check_results(case: Case, batch: Operands, stem: Path) -> None:
    operands = {**batch, **{name: place_of(case, name).read(stem) for name in case.row.outputs}}
    statuses = place_of(case, "statuses").read(stem).ravel().astype(int)
    epsilon = float(np.finfo(ELEMENT_TYPES[case.precision]).eps)
    is_sound = np.full(len(statuses), False)
    for group, order in groups_of(case):
        given = {name: corner(name, each[group], order) for name, each in operands.items()}
        is_ok, sound = statuses[group] == OK, is_sound[group]
        if is_ok.any():
            errors = case.row.check({name: each[is_ok] for name, each in given.items()})
            sound[is_ok] = errors <= MOST_ERROR * epsilon
        if not is_ok.all() and case.data not in ("clean", "dominant", *REAL_DATA):
            # The promise's condition number is in the infinity norm, so up to n times this one.
            is_hard = order * checks.condition(given["a"][~is_ok]) * epsilon > LARGEST_PROMISED
            sound[~is_ok] = is_hard & (statuses[group][~is_ok] != UNWRITTEN)
    if not is_sound.all():
        wrong = np.flatnonzero(~is_sound)
        raise ReportError(
            f"{case}: {len(wrong)} of {len(statuses)} results are wrong; "
            f"the first is matrix {wrong[0]}, with status {statuses[wrong[0]]}"
        )
