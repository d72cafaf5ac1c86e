"""Gives an operator every kind of derivative, from a rule for each direction.

A rule's parameters name what it needs, and only that is saved: inputs, outputs, options, `d_x` for
the gradient or tangent of `x`, and `needs_x` for whether that input wants a gradient. Rules are
made of differentiable calls, which gives the higher derivatives.

They are attached inside the dispatcher, as PyTorch's own are. A public autograd.Function that has
a forward mode would stop torch.compile.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from ._library import LIBRARY, are_in_memory, is_inexact, is_known_within, want_gradients
from ._operator import Operator, Tensors
from ._signature import Form, Operand
from ._status import Status

Function = Callable[..., Any]


def fill_items(
    tensor: Tensor, chosen: Tensor, value: float, item_rank: int | None = None
) -> Tensor:
    """`value` in the chosen items. No derivative passes there, not even a NaN."""
    if item_rank is None:
        item_rank = tensor.dim() - chosen.dim()
    return torch.where(chosen[(..., *[None] * item_rank)], value, tensor)


def as_tuple(results: Any) -> Tensors:
    return results if isinstance(results, tuple) else (results,)


class Rule:
    def __init__(self, function: Function, parameters: Sequence[str] = ()) -> None:
        self.function = function
        self.parameters = list(parameters or signature(function).parameters)

    def __call__(self, known: dict[str, Any]) -> Tensors:
        return as_tuple(self.function(*(known[name] for name in self.parameters)))


class Differentiable(Operator):
    """An item whose status is above `worst_with_derivative` has derivatives of zero."""

    def __init__(
        self,
        *arguments: Any,
        worst_with_derivative: Status = Status.ILL_CONDITIONED,
        **keywords: Any,
    ) -> None:
        super().__init__(*arguments, **keywords)
        self.worst_with_derivative = int(worst_with_derivative)
        self.option_names = [each.split()[1] for each in self.options]
        LIBRARY.impl(self.name, self.run_with_autograd, "Autograd", with_keyset=True)

    def backward(self, rule: Function) -> Function:
        """Decorates the rule that gives the gradient of each input that is not an integer."""
        self.backward_rule = Rule(rule)
        return rule

    def forward(self, rule: Function) -> Function:
        """Decorates the rule that gives the tangent of each output that is not an integer."""
        self.forward_rule = Rule(rule)
        return rule

    def __call__(self, *arguments: Any) -> Tensors:
        # The dispatcher takes longer than a small batch, so it is skipped if it has nothing to do.
        inputs = arguments[: self.input_count]
        if not are_in_memory(*inputs) or torch._C._is_any_autocast_enabled():
            return tuple(self.op(*arguments))
        if want_gradients(*inputs):
            return tuple(Pivlet.apply(self, partial(self.run, *arguments), False, *arguments))
        return self.run(*arguments)

    def run_with_autograd(self, keys: Any, *arguments: Any) -> Tensors:
        inputs = arguments[: self.input_count]
        modes = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()

        def run_below() -> Any:
            # A Function turns both modes off, but the outer levels of torch.func need them.
            with (
                torch.set_grad_enabled(modes[0]),
                forward_ad._set_fwd_grad_enabled(modes[1]),
                torch._C._AutoDispatchBelowAutograd(),
            ):
                return self.op.redispatch(keys & torch._C._after_autograd_keyset, *arguments)

        has_tangents = any(torch._unpack_dual(each, 0).tangent is not None for each in inputs)
        if has_tangents:
            return self.run_with_tangents(run_below, arguments)
        if want_gradients(*inputs):
            return self.record(run_below, arguments, has_tangents=False)
        return tuple(run_below())

    def run_with_tangents(self, run_below: Function, arguments: Sequence[Any]) -> Tensors:
        return self.record(run_below, arguments, has_tangents=True)

    def record(self, run_below: Function, arguments: Sequence[Any], has_tangents: bool) -> Tensors:
        with enable_single_level_autograd_function():
            return tuple(Pivlet.apply(self, run_below, has_tangents, *arguments))


class Pivlet(_SingleLevelFunction):  # type: ignore[misc]
    """The node of one call. Its first three arguments are not the operator's."""

    @staticmethod
    def forward(
        ctx: Any, operator: Differentiable, run_below: Function, has_tangents: bool, *arguments: Any
    ) -> Any:
        *values, status = outputs = run_below()
        inputs, options = arguments[: operator.input_count], arguments[operator.input_count :]
        names = [each.name for each in (*operator.inputs, *operator.outputs)]
        tensors = dict(zip(names, (*inputs, *values), strict=True))
        ranks = [
            *operator.item_ranks(each.shape for each in inputs),
            *(each.dim() - status.dim() for each in values),
        ]
        ctx.operator, ctx.ranks = operator, dict(zip(names, ranks, strict=True))
        ctx.options = dict(zip(operator.option_names, options, strict=True))
        ctx.mark_non_differentiable(*(each for each in outputs if not is_inexact(each)))

        status = status.clone()  # The caller may change its own.
        ctx.save_for_backward(
            status, *(tensors[name] for name in _saved(ctx, operator.backward_rule))
        )
        if has_tangents:
            ctx.save_for_forward(
                status, *(tensors[name] for name in _saved(ctx, operator.forward_rule))
            )
        return outputs

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        operator = ctx.operator
        found = _apply(
            ctx,
            operator.backward_rule,
            ctx.saved_tensors,
            operator.outputs,
            gradients,
            operator.inputs,
        )
        return (None, None, None, *found, *[None] * len(operator.options))

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor) -> tuple[Tensor | None, ...]:
        operator = ctx.operator
        # Outer levels must see the rule. This level's own tangents are left behind.
        with forward_ad._set_fwd_grad_enabled(True):
            saved = [torch._unpack_dual(each, 0).primal for each in ctx.saved_tensors]
            found = _apply(
                ctx, operator.forward_rule, saved, operator.inputs, tangents[3:], operator.outputs
            )
        return (*found, None)


def _saved(ctx: Any, rule: Rule) -> list[str]:
    return [name for name in rule.parameters if name in ctx.ranks]


def _apply(
    ctx: Any,
    rule: Rule,
    saved: Sequence[Tensor],
    sources: Sequence[Operand],
    derivatives: Sequence[Tensor],
    targets: Sequence[Operand],
) -> list[Tensor | None]:
    """Takes the derivatives of `sources` to those of `targets`, which are zero in failed items."""
    operator, (status, *tensors) = ctx.operator, saved
    known = dict(zip(_saved(ctx, rule), tensors, strict=True))
    ranks = dict(ctx.ranks)
    for source, derivative in zip(sources, derivatives, strict=False):
        if source.kind != "int":
            known[f"d_{source.name}"], ranks[f"d_{source.name}"] = derivative, ranks[source.name]

    worst = operator.worst_with_derivative
    failed = None if is_known_within(status, worst) else status > worst
    if failed is not None and (torch.is_grad_enabled() or forward_ad._current_level >= 0):
        # So that a higher derivative, too, keeps its NaNs in the failed item.
        known = {name: fill_items(each, failed, 0, ranks[name]) for name, each in known.items()}
    needs = zip(operator.inputs, ctx.needs_input_grad[3:], strict=False)
    with torch._C._DisableAutocast():
        found = iter(rule({**known, **ctx.options, **{f"needs_{a.name}": b for a, b in needs}}))
    results = [None if each.kind == "int" else next(found) for each in targets]
    return [
        each if each is None or failed is None else fill_items(each, failed, 0, ranks[target.name])
        for each, target in zip(results, targets, strict=True)
    ]


class Gradient(Differentiable):
    """A backward rule that has a kernel. The rule itself gives the kernel's derivatives."""

    def __init__(self, of: Differentiable, rule: Function, kernel: str = "") -> None:
        parameters = list(signature(rule).parameters)
        tensors = parameters[: len(parameters) - len(of.options)]

        def gradient_form(form: Form) -> Form:
            known = {each.name: each for each in (*form.inputs, *form.outputs)}
            inputs = (known[name.removeprefix("d_")]._replace(name=name) for name in tensors)
            outputs = (each._replace(name=f"{each.name}_gradient") for each in form.inputs)
            return Form(tuple(inputs), tuple(outputs))

        super().__init__(
            f"{of.name}_vjp",
            *map(gradient_form, of.forms),
            options=of.options,
            kernel=kernel or f"{of.kernel}_vjp",
            types=of.types,
            worst_with_derivative=Status(of.worst_with_derivative),
        )
        self.rule = rule
        incoming = [f"d_{each.name}" for each in self.outputs]
        self.backward_rule = Rule(self.second_gradients, [*tensors, *incoming, *self.option_names])
        of.backward_rule = Rule(self.gradients, parameters)

    def gradients(self, *arguments: Any) -> Tensors:
        """A kernel gives zeros if it fails, which would hide an overflow from a GradScaler."""
        *found, status = self(*arguments)
        if is_known_within(status, Status.ILL_CONDITIONED):
            return tuple(found)
        inputs = arguments[: self.input_count]
        is_used = torch.zeros_like(status, dtype=torch.bool)
        for operand, tensor, rank in zip(
            self.inputs, inputs, self.item_ranks([each.shape for each in inputs]), strict=True
        ):
            if operand.name.startswith("d_"):
                is_used = is_used | (
                    (tensor != 0).unsqueeze(-1).sum(tuple(range(-rank - 1, 0))) > 0
                )
        is_spoilt = (status > Status.ILL_CONDITIONED.value) & is_used
        return tuple(fill_items(each, is_spoilt, math.nan) for each in found)

    def second_gradients(self, *arguments: Any) -> Tensors:
        inputs, rest = arguments[: self.input_count], arguments[self.input_count :]
        incoming, options = rest[: len(self.outputs)], rest[len(self.outputs) :]
        # With all of the batch axes, so that no item's gradient is added to another's yet.
        shapes = self.plan_of(inputs).inputs
        expanded = (each.expand(shape) for each, shape in zip(inputs, shapes, strict=True))
        _, pull_back = torch.func.vjp(
            lambda *given: as_tuple(self.rule(*given, *options)), *expanded
        )
        return tuple(pull_back(incoming))

    def run_with_tangents(self, run_below: Function, arguments: Sequence[Any]) -> Tensors:
        status = run_below()[-1]
        failed = status > self.worst_with_derivative
        inputs, options = arguments[: self.input_count], arguments[self.input_count :]
        ranks = self.item_ranks([each.shape for each in inputs])
        kept = (fill_items(each, failed, 0, rank) for each, rank in zip(inputs, ranks, strict=True))
        return (
            *(fill_items(each, failed, 0) for each in as_tuple(self.rule(*kept, *options))),
            status,
        )


def has_kernel(of: Differentiable, kernel: str = "") -> Callable[[Function], Gradient]:
    """Decorates a backward rule whose parameters are a kernel's inputs, and then the options."""
    return partial(Gradient, of, kernel=kernel)
