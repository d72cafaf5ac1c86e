"""Makes a kernel a PyTorch operator, which broadcasts, traces, maps and takes part in autocast."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain, repeat
from operator import attrgetter, methodcaller
from typing import Any

import torch
from torch import Tensor

from ._library import DEVICES, LARGE_TENSOR, LIBRARY, launch, new_tensor
from ._signature import REAL_TYPES, Form, Layout, Plan, Shape, choose_form, make_plan, parse
from ._status import ArgumentError

Tensors = tuple[Tensor, ...]
_layout_of = attrgetter("shape", "dtype")
_is_on_cpu = attrgetter("is_cpu")


def _with_one_batch_stride(batch_rank: int, tensor: Tensor, shape: Shape) -> Tensor:
    """A view if one stride can step through the batch axes, and otherwise a copy."""
    if tensor.shape != shape:
        tensor = tensor.expand(shape)
    if batch_rank > 1 and not tensor.is_contiguous():
        return tensor.flatten(0, batch_rank - 1).view(shape)
    return tensor


def _maker(layout: Layout, of_first: Layout) -> Callable[[Tensor], Tensor]:
    """The quickest way to make a contiguous output beside the first input."""
    shape, dtype = layout
    if math.prod(shape) >= LARGE_TENSOR:
        return partial(new_tensor, shape=shape, dtype=dtype)
    if layout == of_first:
        return partial(torch.empty_like, memory_format=torch.contiguous_format)
    return methodcaller("new_empty", shape, dtype=dtype)


class Operator:
    """`torch.ops.pivlet.NAME(*inputs, *options)`, which gives its outputs and then the statuses.

    `forms` are alternative signatures. `kernel` is its name in csrc/, if that differs.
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
        self.ranks = {tuple(len(each.extents) for each in form.inputs) for form in self.forms}
        self.prepared = lru_cache(maxsize=256)(self.prepare)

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

    def prepare(self, *layouts: Layout) -> Callable[[Tensors, Sequence[Any]], Tensors]:
        """A call on tensors like these. All that the layouts decide is done here, and only once."""
        batch, shapes, results = make_plan(self.forms, self.types, *layouts)
        makers = [_maker(each, layouts[0]) for each in results]
        are_ready = len(batch) <= 1 and shapes == [shape for shape, _ in layouts]

        def fill(inputs: Tensors, _options: Sequence[Any]) -> Tensors:
            values = zip(makers, chain(self.if_empty, repeat(0)), strict=False)
            return tuple(make(inputs[0]).fill_(value) for make, value in values)

        def run(inputs: Tensors, options: Sequence[Any]) -> Tensors:
            outputs = tuple([make(inputs[0]) for make in makers])
            if not are_ready:
                inputs = tuple(map(partial(_with_one_batch_stride, len(batch)), inputs, shapes))
            launch(self.kernel, inputs, outputs, options)
            return outputs

        return fill if any(0 in shape for shape in shapes) else run

    def run(self, *arguments: Any) -> Tensors:
        count = self.input_count
        inputs = arguments[:count]
        if not (inputs[0].is_cpu and (count == 1 or all(map(_is_on_cpu, inputs)))):
            self.check_devices(inputs)
        return self.prepared(*map(_layout_of, inputs))(inputs, arguments[count:])

    def item_ranks(self, shapes: Iterable[Shape]) -> Sequence[int]:
        """How many of each input's axes are not batch axes."""
        if len(self.ranks) == 1:
            return next(iter(self.ranks))
        return [len(each.extents) for each in choose_form(self.forms, list(shapes))[0].inputs]

    def run_mapped(
        self, _info: Any, axes: Sequence[int | None], *arguments: Any
    ) -> tuple[Tensors, Shape]:
        """vmap's axis becomes the first batch axis."""
        inputs = [
            each.unsqueeze(0) if axis is None else each.movedim(axis, 0)
            for each, axis in zip(arguments[: self.input_count], axes, strict=False)
        ]
        form, _ = choose_form(self.forms, [each.shape[1:] for each in inputs])
        ranks = [len(each.extents) for each in form.inputs]
        batch_ranks = [each.dim() - rank for each, rank in zip(inputs, ranks, strict=True)]
        aligned = [
            each[(slice(None), *[None] * (max(batch_ranks) - own))]
            for each, own in zip(inputs, batch_ranks, strict=True)
        ]
        outputs = self.op(*aligned, *arguments[self.input_count :])
        return outputs, (0,) * len(outputs)
