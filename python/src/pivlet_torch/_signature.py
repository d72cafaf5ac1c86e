"""The shapes and types of an operator's tensors, such as "a[n,n], b[n,k] -> x[n,k]".

An extent is a number or a letter, and p is the lesser of m and n. "s[p]:real" has the real type,
and ":int" is int32. Any axes before the extents are the batch, and those of the inputs broadcast.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import torch

from ._status import ArgumentError

REAL_TYPES = (torch.float32, torch.float64)
EVERY_TYPE = (*REAL_TYPES, torch.complex64, torch.complex128)
LARGEST = {"m": 512, "n": 512, "p": 512, "k": 2**24}

Shape = tuple[int, ...]
Layout = tuple[Shape, torch.dtype]


class Operand(NamedTuple):
    name: str
    extents: tuple[str, ...]
    kind: str

    def dtype(self, of_first: torch.dtype) -> torch.dtype:
        return {"": of_first, "real": of_first.to_real(), "int": torch.int32}[self.kind]


class Form(NamedTuple):
    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]


class Plan(NamedTuple):
    batch: Shape
    inputs: list[Shape]  # Once they are broadcast.
    outputs: list[Layout]  # The statuses come last.


def parse(text: str) -> Form:
    def operands(side: str) -> tuple[Operand, ...]:
        found = re.findall(r"(\w+)\[(.*?)\]:?(\w*)", side)
        return tuple(
            Operand(name, (*re.findall(r"\w+", axes),), kind) for name, axes, kind in found
        )

    return Form(*map(operands, text.split("->")))


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _bind(operand: Operand, shape: Shape, known: dict[str, int]) -> bool:
    """Whether the shape fits. It adds the letters that it fixes to `known`."""
    first = len(shape) - len(operand.extents)
    return first >= 0 and all(
        got == (int(extent) if extent.isdigit() else known.setdefault(extent, got))
        for extent, got in zip(operand.extents, shape[first:], strict=True)
    )


def choose_form(forms: Sequence[Form], shapes: Sequence[Shape]) -> tuple[Form, dict[str, int]]:
    """The first form that fits, and the values of its letters."""
    candidates: list[tuple[Form, dict[str, int]]] = [(form, {}) for form in forms]
    for index, shape in enumerate(shapes):
        expected = {
            ", ".join(["...", *(str(known.get(e, e)) for e in form.inputs[index].extents)]): None
            for form, known in candidates
        }
        name = forms[0].inputs[index].name
        candidates = [each for each in candidates if _bind(each[0].inputs[index], shape, each[1])]
        if not candidates:
            raise ArgumentError(
                f"{name}: expected shape ({') or ('.join(expected)}), got {(*shape,)}"
            )
        for extent in candidates[0][0].inputs[index].extents:
            if extent in LARGEST and candidates[0][1][extent] > LARGEST[extent]:
                raise ArgumentError(
                    f"{name}: expected {extent} to be at most {LARGEST[extent]}, "
                    f"got shape {(*shape,)}"
                )
    return candidates[0]


def broadcast(batch: Shape, own: Shape, name: str, shape: Shape) -> Shape:
    """The batch axes so far, joined with those of the argument `name`, whose shape is `shape`."""
    rank = max(len(batch), len(own))
    joined = []
    for x, y in zip(
        (1,) * (rank - len(batch)) + batch, (1,) * (rank - len(own)) + own, strict=True
    ):
        if x != 1 and y != 1 and x != y:
            raise ArgumentError(
                f"{name}: expected batch axes that broadcast with {batch}, got shape {shape}"
            )
        joined.append(y if x == 1 else x)
    return tuple(joined)


def make_plan(forms: Sequence[Form], types: Sequence[torch.dtype], *given: Layout) -> Plan:
    first = given[0][1]
    if first not in types:
        expected = " or ".join(map(name_of, types))
        raise ArgumentError(f"{forms[0].inputs[0].name}: expected {expected}, got {name_of(first)}")
    form, known = choose_form(forms, [shape for shape, _ in given])
    if "m" in known:
        known["p"] = torch.sym_min(known["m"], known["n"])
    batch: Shape = ()
    for operand, (shape, dtype) in zip(form.inputs, given, strict=True):
        if dtype != operand.dtype(first):
            raise ArgumentError(
                f"{operand.name}: expected {name_of(operand.dtype(first))}, got {name_of(dtype)}"
            )
        batch = broadcast(
            batch, (*shape[: len(shape) - len(operand.extents)],), operand.name, (*shape,)
        )

    def shape_of(operand: Operand) -> Shape:
        return (*batch, *(int(each) if each.isdigit() else known[each] for each in operand.extents))

    outputs = [(shape_of(each), each.dtype(first)) for each in form.outputs]
    return Plan(batch, [shape_of(each) for each in form.inputs], [*outputs, (batch, torch.uint8)])
