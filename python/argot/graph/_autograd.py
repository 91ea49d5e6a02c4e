"""Aggregations under torch.autograd. Only a call with a tracked tensor imports this."""

import itertools
from collections.abc import Sequence
from typing import Any

import torch

from argot._device import HOST
from argot._errors import ArgumentError
from argot._operands import Arguments, Operand
from argot.graph._backward import backward, passes_for, seed_inputs
from argot.graph._forward import Aggregation
from argot.graph._inputs import Input
from argot.graph._text import Output, count_of, wide
from argot.graph._traversal import Traversal


def _varied(aggregation: Aggregation, tracked: Sequence[Operand]) -> list[Input]:
    """The inputs that have a gradient. One that would be lost unasked is an error."""
    varied = []
    for operand in tracked:
        for path in aggregation.paths.values():
            is_whole = any(
                i.path == operand.path and i.side != "uniform" for i in aggregation.inputs
            )
            if operand.path[: len(path)] == path and not is_whole:
                raise ArgumentError(
                    f"'{operand.name}' is tracked by autograd, but derivatives don't pass through"
                    " a buffer, a struct or a global; detach it"
                )
        for reduction in aggregation.reductions:
            for use in reduction.uses if reduction.result.is_differentiable else ():
                found = [i for i in use.varied if i.path == operand.path]
                if found and not use.signature.is_differentiable:
                    raise ArgumentError(
                        f"'{operand.name}' is tracked by autograd, but '{use.signature.name}' is"
                        " not [Differentiable]; detach it"
                    )
                if found:
                    reduction.check_differentiable()
                varied += found
    return varied


class Tracked:
    """It keeps only the inputs of the forward pass, its results and a little of each row."""

    def __init__(
        self, aggregation: Aggregation, arguments: Arguments, tracked: Sequence[Operand]
    ) -> None:
        self.aggregation, self._varied = aggregation, _varied(aggregation, tracked)
        self._text, _ = aggregation.forward(keeps=True)
        relation = aggregation.structure.forward
        self.traversal = Traversal(
            aggregation.source, self._text, relation, arguments, aggregation.lanes
        )
        self._passes: dict[object, list[tuple[Traversal, dict[Output, Input]]]] = {}

    def __call__(self, named: dict[str, Any]) -> Any:
        values = self.aggregation.bind(named).values()
        return self.aggregation.assemble(_Aggregated.apply(self, *values))

    def forward(self, values: Sequence[Any]) -> list[Any]:
        outputs = self.traversal.run(dict(zip(self.aggregation.paths, values, strict=True)))
        return [outputs[output.name] for output in self._text.outputs]

    def backward(
        self,
        needed: Sequence[bool],
        values: Sequence[Any],
        outputs: Sequence[Any],
        given: Sequence[Any],
    ) -> list[Any]:
        aggregation = self.aggregation
        bound = dict(zip(aggregation.paths, values, strict=True)) | self._seeds(outputs, given)
        inputs = zip(aggregation.inputs, needed, strict=False)
        wanted = tuple(i for i, is_needed in inputs if is_needed and i in self._varied)
        if aggregation.feature_count == 0:
            wanted = ()  # No lane would write a gradient, and none stands for zero.
        if wanted not in self._passes:
            self._passes[wanted] = self._plan(wanted, Arguments((), bound))
        gradients = {}
        for traversal, parts in self._passes[wanted]:
            found = traversal.run(bound)
            for output, i in parts.items():
                gradient = found[output.name]
                if output.is_per_wave:
                    gradient = gradient.sum(0)
                elif gradient.shape[1] != i.features:
                    sharing = gradient.shape[1] // i.features
                    gradient = gradient.unflatten(1, (i.features, sharing)).sum(2)
                gradients[i.parameter] = gradient.reshape(bound[i.parameter].shape)
        return [gradients.get(name) for name in aggregation.paths]

    def _plan(
        self, wanted: Sequence[Input], arguments: Arguments
    ) -> list[tuple[Traversal, dict[Output, Input]]]:
        aggregation, planned = self.aggregation, []
        is_host = self.traversal.device.place == HOST
        for is_reversed, some in passes_for(aggregation, wanted, is_host):
            text, structure = (
                backward(aggregation, is_reversed, some, is_host),
                aggregation.structure,
            )
            relation = structure.reverse() if is_reversed else structure.forward
            traversal = Traversal(aggregation.source, text, relation, arguments, aggregation.lanes)
            planned.append((traversal, dict(zip(text.outputs, some, strict=True))))
        return planned

    def _seeds(self, outputs: Sequence[Any], given: Sequence[Any]) -> dict[str, Any]:
        aggregation, seeds = self.aggregation, dict[str, Any]()
        reductions = aggregation.reductions
        kept = iter(outputs[len(reductions) :])
        for reduction, inputs, result, gradient in zip(
            reductions, seed_inputs(aggregation), outputs, given, strict=False
        ):
            if inputs:
                shape = (len(gradient), aggregation.feature_count, count_of(reduction.result))
                dtype = getattr(torch, wide(reduction.result).dtype.name)
                own = list(itertools.islice(kept, len(reduction.kept(""))))
                if reduction.reads_result:
                    own.append(result.reshape(shape).to(dtype))
                made = reduction.seeds(gradient.reshape(shape).to(dtype), own)
                seeds |= {
                    i.parameter: seed.contiguous() for i, seed in zip(inputs, made, strict=True)
                }
        return seeds


class _Aggregated(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, plan: Tracked, *values: Any) -> Any:
        outputs = plan.forward(values)
        reductions = plan.aggregation.reductions
        results = outputs[: len(reductions)]
        context.plan = plan
        context.others = [None if torch.is_tensor(value) else value for value in values]
        # A result that is saved can't be changed in place, so only those that are read are.
        saved = [
            r if reduction.reads_result else None
            for reduction, r in zip(reductions, results, strict=True)
        ]
        tensors = (value if torch.is_tensor(value) else None for value in values)
        context.save_for_backward(*tensors, *saved, *outputs[len(reductions) :])
        context.mark_non_differentiable(*(r for r in results if not r.is_floating_point()))
        return tuple(results)

    @staticmethod
    def backward(context: Any, *given: Any) -> Any:
        saved, count = context.saved_tensors, len(context.others)
        values = [
            other if tensor is None else tensor
            for tensor, other in zip(saved, context.others, strict=False)
        ]
        needed = context.needs_input_grad[1:]
        return None, *_Gradient.apply(
            context.plan, needed, (count, len(given)), *values, *given, *saved[count:]
        )


class _Gradient(torch.autograd.Function):  # type: ignore[misc]
    """With once_differentiable, a second derivative through the inputs alone would be dropped."""

    @staticmethod
    def forward(_: Any, plan: Tracked, needed: Any, counts: tuple[int, int], *rest: Any) -> Any:
        values, given, outputs = (
            rest[: counts[0]],
            rest[counts[0] : sum(counts)],
            rest[sum(counts) :],
        )
        return tuple(plan.backward(needed, values, outputs, given))

    @staticmethod
    def backward(*_: Any) -> Any:
        raise NotImplementedError("autograd can't differentiate twice through an aggregation")
