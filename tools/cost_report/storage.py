"""Where each operand's elements lie, and the files that hold them for driver.cuh."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .cases import Case
from .checks import Array
from .operations import SHAPES

ELEMENT_TYPES: dict[str, np.dtype[Any]] = {
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
    "complex-float": np.dtype(np.complex64),
    "complex-double": np.dtype(np.complex128),
    "int": np.dtype(np.int32),
    "status": np.dtype(np.uint8),
}
UNWRITTEN = 255  # In every byte: a NaN, a negative pivot, and no status.
POINTER_BYTES = 8


@dataclass(frozen=True)
class Place:
    name: str
    element: str
    extents: tuple[int, ...] = ()  # Of an item in the call: two, one or none.
    strides: tuple[int, int, int] = (1, 1, 1)  # Between items, rows and columns.
    has_pointers: bool = False
    packed_order: int = 0  # Of the matrix, if the item is its packed lower triangle.

    @property
    def rows_and_columns(self) -> tuple[int, ...]:
        return (*self.extents, 1, 1)[:2]

    @property
    def item_bytes(self) -> int:
        rows, columns = self.rows_and_columns
        pointer = POINTER_BYTES if self.has_pointers else 0
        return rows * columns * ELEMENT_TYPES[self.element].itemsize + pointer

    def items_in(self, memory: Array) -> Array:
        shape = (len(memory) // self.strides[0], *self.rows_and_columns)
        strides = [stride * memory.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(memory, shape, strides)

    def write(self, stem: Path, count: int, matrices: Array | None) -> None:
        element = ELEMENT_TYPES[self.element]
        size = count * self.strides[0] * element.itemsize
        memory = np.full(size, UNWRITTEN, np.uint8).view(element)
        if matrices is not None:
            if self.packed_order:
                columns, rows = np.triu_indices(self.packed_order)
                matrices = matrices[:, rows, columns, None]
            self.items_in(memory)[:] = matrices
        memory.tofile(f"{stem}.{self.name}")

    def read(self, stem: Path) -> Array:
        """As whole matrices, in double."""
        items = self.items_in(np.fromfile(f"{stem}.{self.name}", ELEMENT_TYPES[self.element]))
        items = items.astype(np.result_type(items, np.float64))
        if not self.packed_order:
            return items
        columns, rows = np.triu_indices(self.packed_order)
        entries = items[:, :, 0]
        if self.name == "a_gradient":  # One stored entry stands for two, and has their sum.
            entries[:, rows != columns] /= 2
        matrices = np.empty((len(items), self.packed_order, self.packed_order), items.dtype)
        matrices[:, columns, rows] = entries.conj()
        matrices[:, rows, columns] = entries
        return matrices


def place_of(case: Case, name: str) -> Place:
    shape, n, element = SHAPES[name], case.order, case.precision
    if shape == "pivots":
        return Place(name, "int", (n,), (n, 1, 1))
    if shape == "reals":
        return Place(name, element.removeprefix("complex-"), (n,), (n, 1, 1))
    if shape not in ("square", "rhs", "tall", "long"):
        elements = {"value": element, "real": element.removeprefix("complex-")}
        return Place(name, elements.get(shape, shape))
    if shape == "square" and case.layout == "packed":
        size = n * (n + 1) // 2
        return Place(name, element, (size,), (size, 1, 1), packed_order=n)
    has_pointers = case.layout == "pointers"
    rows = 2 * n if shape in ("tall", "long") else n
    if shape in ("rhs", "long") and case.row.rhs_count == 1:
        return Place(name, element, (rows,), (rows, 1, 1), has_pointers)
    columns = case.row.rhs_count if shape == "rhs" else n
    leading = rows + 1 if case.layout == "padded" else rows  # This padding spoils all alignment.
    strides = (columns, 1) if case.layout == "row" else (1, leading)
    return Place(name, element, (rows, columns), (leading * columns, *strides), has_pointers)


def places_of(case: Case) -> list[Place]:
    """The call's arrays, in its order."""
    names = [*case.row.inputs, *case.row.outputs, "statuses"]
    if case.extent == "orders":
        names.append("orders")
    return [place_of(case, name) for name in names]


def bytes_to_move(case: Case) -> int:
    """For one matrix: the inputs, the results and the status."""
    return sum(place.item_bytes for place in places_of(case))
