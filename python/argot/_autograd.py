"""Mapped calls under torch.autograd. Only a call with a tensor that autograd tracks imports this.

A derivative is one more function, written around `bwd_diff` or `fwd_diff` and mapped like any
other. So nothing is kept from the forward pass but its inputs.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch

from argot._errors import ArgumentError
from argot._leaves import FlatCall
from argot._matching import Match
from argot._operands import Operand
from argot._signature import spell
from argot._source import Source
from argot._staging import Call, fetch

# Gives a function of a source, which autograd does not see.
Untracked: TypeAlias = Callable[[Source, str], Call]


def _as_tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def _function(name: str, parameters: Sequence[str], lines: Sequence[str]) -> str:
    body = "".join(f"    {line}\n" for line in lines)
    return f"void {name}({', '.join(parameters)}) {{\n{body}}}\n"


class Derivatives:
    """Each of its functions takes the input leaves and the whole parameters first."""

    def __init__(self, source: Source, call: FlatCall, untracked: Untracked) -> None:
        self.call, self._source, self._untracked = call, source, untracked
        self._inputs = {f"argot_in{i}": leaf for i, leaf in enumerate(call.inputs)}
        self._outputs = {f"argot_out{i}": leaf for i, leaf in enumerate(call.outputs)}
        self._whole = [f"{spell(p.type)} {name}" for name, p in call.whole.items()]
        self._parameters = [f"{leaf.spelling} {name}" for name, leaf in self._inputs.items()]
        self._parameters += self._whole
        self._made: dict[object, Call] = {}

    def run(self, kind: str, wanted: tuple[int, ...], *values: Any, named: Any) -> tuple[Any, ...]:
        if (kind, wanted) not in self._made:
            text = getattr(self, f"_{kind}")(wanted)
            self._made[kind, wanted] = self._untracked(self._source.extend(text), f"argot_{kind}")
        return _as_tuple(self._made[kind, wanted](values, named))

    def _flat(self, name: str, attribute: str = "") -> str:
        def mark(is_differentiable: bool) -> str:
            return "no_diff " if attribute and not is_differentiable else ""

        parameters = [
            f"{mark(leaf.is_differentiable)}{leaf.spelling} {n}" for n, leaf in self._inputs.items()
        ]
        parameters += [mark(False) + whole for whole in self._whole]
        parameters += [
            f"{mark(leaf.is_differentiable)}out {leaf.spelling} {n}"
            for n, leaf in self._outputs.items()
        ]
        lines = self.call.statements(list(self._inputs), list(self._outputs))
        return attribute + _function(name, parameters, lines)

    def _primal(self, _: tuple[int, ...]) -> str:
        return self._flat("argot_primal")

    def _backward(self, wanted: tuple[int, ...]) -> str:
        """Then the gradient of each differentiable output. Gives those of the inputs `wanted`."""
        parameters, lines, arguments = list(self._parameters), [], []
        for name, leaf in self._inputs.items():
            if leaf.is_differentiable:
                lines.append(f"var {name}_pair = diffPair({name});")
            arguments.append(f"{name}_pair" if leaf.is_differentiable else name)
        arguments += self.call.whole
        for name, leaf in self._outputs.items():
            if leaf.is_differentiable:
                parameters.append(f"{leaf.spelling} {name}_d")
                arguments.append(f"{name}_d")
        lines.append(f"bwd_diff(argot_flat)({', '.join(arguments)});")
        for i in wanted:
            parameters.append(f"out {self.call.inputs[i].spelling} argot_in{i}_d")
            lines.append(f"argot_in{i}_d = argot_in{i}_pair.d;")
        flat = self._flat("argot_flat", "[Differentiable] ")
        return flat + _function("argot_backward", parameters, lines)

    def _forward(self, given: tuple[int, ...]) -> str:
        """Then the tangents of the inputs `given`. Gives that of each differentiable output."""
        parameters, before, after, arguments = list(self._parameters), [], [], []
        for i, (name, leaf) in enumerate(self._inputs.items()):
            if i in given:
                parameters.append(f"{leaf.spelling} {name}_d")
            pair = f"diffPair({name}, {name}_d)" if i in given else f"diffPair({name})"
            arguments.append(pair if leaf.is_differentiable else name)
        arguments += self.call.whole
        for name, leaf in self._outputs.items():
            arguments.append(name)
            if leaf.is_differentiable:
                parameters.append(f"out {leaf.spelling} {name}_d")
                before.append(f"DifferentialPair<{leaf.spelling} > {name};")
                after.append(f"{name}_d = {name}.d;")
            else:
                before.append(f"{leaf.spelling} {name};")
        lines = [*before, f"fwd_diff(argot_flat)({', '.join(arguments)});", *after]
        flat = self._flat("argot_flat", "[ForwardDifferentiable] ")
        return flat + _function("argot_forward", parameters, lines)


def _keep(value: Any, tensors: list[Any]) -> Any:
    """A copy that later writes don't reach. Tensors have versions, so they are only listed."""
    if isinstance(value, dict):
        return {key: _keep(part, tensors) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_keep(part, tensors) for part in value]
    if torch.is_tensor(value):
        tensors.append(value)
    return value.copy() if isinstance(value, np.ndarray | np.void) else value


def _with_memory(derivative: Any) -> Any:
    """Autograd may stand for zeros with a tensor that has none."""
    if derivative._is_zerotensor():
        return torch.zeros(derivative.shape, dtype=derivative.dtype, device=derivative.device)
    return derivative


class _Gradient(torch.autograd.Function):  # type: ignore[misc]
    """With once_differentiable, a second derivative through the inputs alone would be dropped."""

    @staticmethod
    def forward(_: Any, derivatives: Derivatives, named: Any, wanted: Any, *values: Any) -> Any:
        return derivatives.run("backward", wanted, *values, named=named)

    @staticmethod
    def backward(*_: Any) -> Any:
        raise NotImplementedError("autograd can't differentiate twice through a mapped function")


class _Mapped(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, derivatives: Derivatives, named: Any, *values: Any) -> Any:
        results = derivatives.run("primal", (), *values, named=named)
        inner: list[Any] = []
        context.derivatives, context.named = derivatives, _keep(named, inner)
        context.others = [None if torch.is_tensor(v) else _keep(v, inner) for v in values]
        tensors = [value if torch.is_tensor(value) else None for value in values]
        context.save_for_backward(*tensors, *inner)
        context.save_for_forward(*tensors)
        outputs = zip(derivatives.call.outputs, results, strict=True)
        context.mark_non_differentiable(*(r for leaf, r in outputs if not leaf.is_differentiable))
        return results

    @staticmethod
    def _values(context: Any) -> list[Any]:
        pairs = zip(context.saved_tensors, context.others, strict=False)
        return [other if tensor is None else tensor for tensor, other in pairs]

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        call, values = context.derivatives.call, _Mapped._values(context)
        wanted = tuple(
            i
            for i, leaf in enumerate(call.inputs)
            if leaf.is_differentiable and context.needs_input_grad[2 + i]
        )
        found = {}
        if wanted:
            given = (
                _with_memory(g)
                for leaf, g in zip(call.outputs, gradients, strict=True)
                if leaf.is_differentiable
            )
            results = _Gradient.apply(context.derivatives, context.named, wanted, *values, *given)
            # An input that was broadcast gets the sum over its uses.
            found = {
                i: r.sum_to_size(values[i].shape) for i, r in zip(wanted, results, strict=True)
            }
        return None, None, *(found.get(i) for i in range(len(values)))

    @staticmethod
    def jvp(context: Any, *tangents: Any) -> Any:
        call, values = context.derivatives.call, _Mapped._values(context)
        given = {
            i: _with_memory(tangents[2 + i])
            for i, leaf in enumerate(call.inputs)
            if leaf.is_differentiable and tangents[2 + i] is not None
        }
        results = iter(
            context.derivatives.run(
                "forward", tuple(given), *values, *given.values(), named=context.named
            )
        )
        return tuple(next(results) if leaf.is_differentiable else None for leaf in call.outputs)


def _has_tangent(value: Any) -> bool:
    return bool(torch.autograd.forward_ad.unpack_dual(value).tangent is not None)


def _why_lost(match: Match, operand: Operand) -> str | None:
    """Why a derivative through that tensor would be lost, if the source does not ask for that."""
    name = match.call.signature.name
    if not match.call.signature.is_differentiable:
        return f"'{name}' is not [Differentiable]"
    if match.outputs:
        return "a call with `out` is not followed by autograd"
    if operand not in match.inputs:
        return "derivatives don't pass through a buffer or a global"
    leaf = match.call.inputs[match.inputs.index(operand)]
    if leaf.loses_derivative:
        return "it is in a struct that is not IDifferentiable"
    if not leaf.no_diff and any(output.loses_derivative for output in match.call.outputs):
        return f"'{name}' gives a struct that is not IDifferentiable"
    return None


def plan(
    match: Match, tracked: Sequence[Operand], source: Source, untracked: Untracked, plain: Call
) -> Call:
    """`plain` makes the same call, unseen by autograd."""
    call = match.call
    is_real = any(leaf.scalar.dtype.kind == "f" for leaf in call.outputs)
    watched = [(o.path, o.name, o.needs_gradient, _why_lost(match, o)) for o in tracked if is_real]
    has_derivative = any(leaf.is_differentiable for leaf in call.outputs)
    paths = [operand.path for operand in (*match.inputs, *match.whole.values())]
    global_names = list(match.globals)
    derivatives = Derivatives(source, call, untracked)

    def run(positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        is_tracked = False
        for path, name, needs_gradient, why_lost in watched:
            if needs_gradient or _has_tangent(fetch(path, positional, named)):
                if why_lost:
                    raise ArgumentError(
                        f"'{name}' is tracked by autograd, but {why_lost}; detach it"
                    )
                is_tracked = True
        if not is_tracked or not has_derivative:
            return plain(positional, named)
        values = (fetch(path, positional, named) for path in paths)
        others = {name: named[name] for name in global_names}
        return call.assemble(*_Mapped.apply(derivatives, others, *values))

    return run
