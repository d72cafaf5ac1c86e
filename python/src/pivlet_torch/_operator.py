"""Makes a kernel a PyTorch operator, which broadcasts, traces, maps and takes part in autocast."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor

from ._library import DEVICES, LIBRARY, is_plain, launch, may_be_differentiated
from ._signature import REAL_TYPES, Form, Plan, Shape, choose_form, make_plan, parse
from ._status import ArgumentError

Tensors = tuple[Tensor, ...]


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
        self.plan_for = lru_cache(maxsize=256)(partial(make_plan, self.forms, types))

        parameters = ", ".join([*(f"Tensor {each.name}" for each in self.inputs), *options])
        results = ", ".join(["Tensor"] * (len(self.outputs) + 1))
        LIBRARY.define(f"{name}({parameters}) -> ({results})", tags=[torch.Tag.pt2_compliant_tag])
        self.op = getattr(torch.ops.pivlet, name).default
        LIBRARY.impl(name, self.run_on_meta, "Meta")
        LIBRARY.impl(name, self.run, "CompositeExplicitAutograd")
        torch.library.register_vmap(self.op, self.run_mapped, lib=LIBRARY)
        for device in ("cpu", "cuda"):
            torch.library.register_autocast(self.op, device, torch.float32, lib=LIBRARY)

    def __call__(self, *arguments: Any) -> Tensors:
        # The dispatcher takes longer than a small batch, so a call that needs nothing of it skips it.
        if not torch.compiler.is_compiling():
            for each in arguments[: self.input_count]:
                if not is_plain(each) or may_be_differentiated(each) or each.itemsize < 4:
                    break
            else:
                return self.run(*arguments)
        return tuple(self.op(*arguments))

    def new_outputs(self, inputs: Tensors, plan: Plan) -> Tensors:
        first = inputs[0]
        for index in range(1, self.input_count):
            if inputs[index].device != first.device:
                name, got = self.inputs[index].name, inputs[index].device
                raise ArgumentError(
                    f"{name}: expected a tensor on {first.device}, got one on {got}"
                )
        return tuple([first.new_empty(shape, dtype=dtype) for shape, dtype in plan.outputs])

    def plan_of(self, inputs: Tensors) -> Plan:
        """Without the cache, since a traced tensor's extents may be symbols."""
        return make_plan(self.forms, self.types, *((each.shape, each.dtype) for each in inputs))

    def run_on_meta(self, *arguments: Any) -> Tensors:
        inputs = arguments[: self.input_count]
        return self.new_outputs(inputs, self.plan_of(inputs))

    def run(self, *arguments: Any) -> Tensors:
        inputs, options = arguments[: self.input_count], arguments[self.input_count :]
        first = inputs[0]
        if first.layout is not torch.strided or not (first.is_cpu or first.device.type in DEVICES):
            raise ArgumentError(
                f"{self.inputs[0].name}: expected a dense tensor on {' or '.join(DEVICES)}, "
                f"as pivlet_torch was built for, got {first.layout} on {first.device}"
            )
        plan = self.plan_for(*[(each.shape, each.dtype) for each in inputs])
        outputs = self.new_outputs(inputs, plan)
        views = []
        for tensor, shape in zip(inputs, plan.inputs, strict=True):
            if 0 in shape:
                for index, output in enumerate(outputs):
                    output.fill_(self.if_empty[index] if index < len(self.if_empty) else 0)
                return outputs
            views.append(_with_one_batch_stride(tensor, shape, len(plan.batch)))
        launch(self.kernel, views, outputs, options)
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
