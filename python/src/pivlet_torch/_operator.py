"""Makes a kernel a PyTorch operator, which broadcasts, traces, maps and takes part in autocast."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor

from ._library import DEVICES, LIBRARY, are_plain, launch, new_tensor
from ._signature import REAL_TYPES, Form, Layout, Plan, Shape, choose_form, make_plan, parse
from ._status import ArgumentError

Tensors = tuple[Tensor, ...]
_layout_of = attrgetter("shape", "dtype")


def _with_one_batch_stride(tensor: Tensor, shape: Shape, batch_rank: int) -> Tensor:
    """A view if one stride can step through the batch axes, and otherwise a copy."""
    if tensor.shape != shape:
        tensor = tensor.expand(shape)
    if batch_rank > 1 and not tensor.is_contiguous():
        return tensor.flatten(0, batch_rank - 1).view(shape)
    return tensor


class Operator:
    """`torch.ops.pivlet.NAME(*inputs, *options)`, which gives its outputs and then the statuses.

    `forms` are alternative signatures. `kernel` is its name in csrc/kernels.hpp, if that differs.
    `if_empty` fills the outputs of matrices with no rows or columns, which pivlet refuses.
    """

    def __init__(
        self,
        name: str,
        *forms: str | Form,
        options: Sequence[str] = (),
        types: Sequence[torch.dtype] = REAL_TYPES,
        kernel: str = "",
        if_empty: Sequence[int] = (),
    ) -> None:
        self.name, self.options, self.types, self.if_empty = name, options, types, if_empty
        self.kernel = kernel or name
        self.forms = [parse(each) if isinstance(each, str) else each for each in forms]
        self.inputs, self.outputs = self.forms[0]
        self.input_count = len(self.inputs)
        self.plan_for = lru_cache(maxsize=256)(self.plan_run)

        parameters = ", ".join([*(f"Tensor {each.name}" for each in self.inputs), *options])
        results = ", ".join(["Tensor"] * (len(self.outputs) + 1))
        LIBRARY.define(f"{name}({parameters}) -> ({results})", tags=[torch.Tag.pt2_compliant_tag])
        self.op = getattr(torch.ops.pivlet, name).default
        LIBRARY.impl(name, self.run_on_meta, "Meta")
        for key in ("CPU", "CUDA"):
            LIBRARY.impl(name, self.run, key)
        torch.library.register_vmap(self.op, self.run_mapped, lib=LIBRARY)
        for device in ("cpu", "cuda"):
            torch.library.register_autocast(self.op, device, torch.float32, lib=LIBRARY)

    def __call__(self, *arguments: Any) -> Tensors:
        # The dispatcher takes longer than a small batch, so it is skipped if it has nothing to do.
        inputs = arguments[: self.input_count]
        if are_plain(*inputs) and not torch._C._is_any_autocast_enabled():
            return self.run(*arguments)
        return tuple(self.op(*arguments))

    def check_devices(self, inputs: Tensors) -> None:
        first = inputs[0].device
        for operand, each in zip(self.inputs, inputs, strict=True):
            if each.device != first or first.type not in DEVICES:
                expected = first if first.type in DEVICES else " or ".join(DEVICES)
                raise ArgumentError(
                    f"{operand.name}: expected a tensor on {expected}, got one on {each.device}"
                )

    def plan_of(self, inputs: Tensors) -> Plan:
        """Without the cache, since a traced tensor's extents may be symbols."""
        return make_plan(self.forms, self.types, *map(_layout_of, inputs))

    def run_on_meta(self, *arguments: Any) -> Tensors:
        inputs = arguments[: self.input_count]
        self.check_devices(inputs)
        return tuple(
            inputs[0].new_empty(shape, dtype=dtype) for shape, dtype in self.plan_of(inputs).outputs
        )

    def plan_run(self, *layouts: Layout) -> tuple[Plan, bool, bool]:
        """Also whether there is nothing to do, and whether the inputs can be passed as they are."""
        plan = make_plan(self.forms, self.types, *layouts)
        is_empty = any(0 in shape for shape in plan.inputs)
        return (
            plan,
            is_empty,
            len(plan.batch) <= 1 and plan.inputs == [shape for shape, _ in layouts],
        )

    def run(self, *arguments: Any) -> Tensors:
        inputs, first = arguments[: self.input_count], arguments[0]
        if self.input_count > 1 or not first.is_cpu:
            self.check_devices(inputs)
        plan, is_empty, are_ready = self.plan_for(*map(_layout_of, inputs))
        outputs = tuple([new_tensor(first, shape, dtype) for shape, dtype in plan.outputs])
        if is_empty:
            for output, value in zip_longest(outputs, self.if_empty, fillvalue=0):
                output.fill_(value)
            return outputs
        if not are_ready:
            inputs = tuple(
                _with_one_batch_stride(each, shape, len(plan.batch))
                for each, shape in zip(inputs, plan.inputs, strict=True)
            )
        launch(self.kernel, inputs, outputs, arguments[self.input_count :])
        return outputs

    def item_ranks(self, shapes: Sequence[Shape]) -> list[int]:
        """How many of each input's axes are not batch axes."""
        return [len(each.extents) for each in choose_form(self.forms, shapes)[0].inputs]

    def run_mapped(
        self, _info: Any, axes: Sequence[int | None], *arguments: Any
    ) -> tuple[Tensors, Shape]:
        """vmap's axis becomes the first batch axis."""
        inputs = [
            each.unsqueeze(0) if axis is None else each.movedim(axis, 0)
            for each, axis in zip(arguments[: self.input_count], axes, strict=False)
        ]
        ranks = self.item_ranks([each.shape[1:] for each in inputs])
        batch_ranks = [each.dim() - rank for each, rank in zip(inputs, ranks, strict=True)]
        aligned = [
            each[(slice(None), *[None] * (max(batch_ranks) - own))]
            for each, own in zip(inputs, batch_ranks, strict=True)
        ]
        outputs = self.op(*aligned, *arguments[self.input_count :])
        return outputs, (0,) * len(outputs)
