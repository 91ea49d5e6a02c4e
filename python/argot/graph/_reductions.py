"""Each reducer's part of the generated source, forward and backward.

The forward pass keeps a little of each row's state. With the result's gradient that makes the row's
seeds, from which any one edge can work out its message's gradient.
"""

import abc
from collections.abc import Sequence
from typing import Any, NamedTuple

from argot._errors import ArgumentError
from argot._leaves import Leaf, is_mappable, leaves_of
from argot._scalars import BY_TAG, DType, Scalar, Shape
from argot._signature import Variable, spell
from argot.graph._inputs import OF_MESSAGE, Inputs, Use
from argot.graph._request import Reduce, Reducer, Softmax
from argot.graph._text import (
    G,
    Text,
    Value,
    array_of,
    count_of,
    each,
    flat,
    from_flat,
    to_flat,
    wide,
)

_UINT = BY_TAG["u32"]


class PerRow(NamedTuple):
    """An array with the axes (destinations, features or 1, *shape)."""

    spelling: str
    dtype: DType
    shape: Shape
    has_features: bool = True

    @classmethod
    def of(cls, scalar: Scalar, count: int, has_features: bool = True) -> "PerRow":
        return cls(array_of(scalar, count), scalar.dtype, (count,), has_features)


# What is kept of a state: the array, and its value or those of its elements.
Kept = tuple[PerRow, str | Sequence[str]]


class Reduction(abc.ABC):
    """A message with its reducer. In the generated code, `key` tells apart the edges of a row."""

    result: Leaf
    reads_result = False  # Its `seeds` gets that after what is kept.
    uses: list[Use]  # The functions that it applies to each edge.

    def __init__(self, message: Use, result: Leaf) -> None:
        self._message, self.result, self.uses = message, result, [message]
        self._scalar, self._count = wide(result), count_of(result)
        self._each = range(self._count)
        self._gradient = PerRow.of(self._scalar, self._count)

    @abc.abstractmethod
    def value(self, text: Text, key: str | None) -> Value:
        """`key` is None unless a backward pass will follow."""

    def kept(self, state: str) -> list[Kept]:
        return []

    def seed_arrays(self) -> list[PerRow]:
        return [self._gradient, *(array for array, _ in self.kept(""))]

    def seeds(self, gradient: Any, kept: Sequence[Any]) -> list[Any]:
        """All are tensors with the axes of PerRow."""
        return [gradient, *kept]

    @abc.abstractmethod
    def cotangents(self, text: Text, seeds: Sequence[str], key: str) -> list[str]:
        """For one edge, the gradient of the result of each of `uses`."""

    def finish(self, finalized: str) -> str:
        """The result, from what its reducer's `finalize` gives."""
        return from_flat(self.result, finalized)

    def check_differentiable(self) -> None:
        return

    def _flat_message(self) -> str:
        return to_flat(self.result, self._message.call())

    def _shaped(self, text: Text, elements: Sequence[str]) -> str:
        return from_flat(self.result, text.define(text.per_edge, flat(self.result), elements))


class _Sum(Reduction):
    def value(self, text: Text, key: str | None) -> Value:
        return Value(each("Sum", self.result), self._flat_message(), self._count)

    def cotangents(self, text: Text, seeds: Sequence[str], key: str) -> list[str]:
        return [from_flat(self.result, seeds[0])]


class _Mean(_Sum):
    def value(self, text: Text, key: str | None) -> Value:
        return Value(each("Mean", self.result), self._flat_message(), 2 * self._count)

    def kept(self, state: str) -> list[Kept]:
        count = f"{self._scalar.spelling}(max({state}[0].count, 1))"
        return [(PerRow.of(self._scalar, 1, has_features=False), [count])]

    def seed_arrays(self) -> list[PerRow]:
        return [self._gradient]

    def seeds(self, gradient: Any, kept: Sequence[Any]) -> list[Any]:
        return [gradient / kept[0]]


class _Extreme(Reduction):
    def __init__(self, message: Use, reducer: str) -> None:
        super().__init__(message, message.result())
        self._reducer = reducer

    def value(self, text: Text, key: str | None) -> Value:
        if key is None:
            return Value(each(self._reducer, self.result), self._flat_message(), self._count)
        scalar = self._scalar.spelling
        winner = f"{G}.detail.Winner<{scalar}, {G}.{self._reducer}<{scalar}> >"
        keyed = f"{G}.detail.keyed({self._flat_message()}, {key})"
        return Value(f"{G}.Each<{winner}, {self._count}>", keyed, 2 * self._count)

    def kept(self, state: str) -> list[Kept]:
        return [(PerRow.of(_UINT, self._count), [f"{state}[{i}].key" for i in self._each])]

    def cotangents(self, text: Text, seeds: Sequence[str], key: str) -> list[str]:
        gradient, winner = seeds
        return [
            self._shaped(
                text, [f"{winner}[{i}] == {key} ? {gradient}[{i}] : 0" for i in self._each]
            )
        ]


class _Product(Reduction):
    def value(self, text: Text, key: str | None) -> Value:
        reducer = "Product" if key is None else "detail.ProductBesideZeros"
        return Value(each(reducer, self.result), self._flat_message(), 2 * self._count)

    def kept(self, state: str) -> list[Kept]:
        return [
            (self._gradient, [f"{state}[{i}].value" for i in self._each]),
            (PerRow.of(_UINT, self._count), [f"{state}[{i}].count" for i in self._each]),
        ]

    def seed_arrays(self) -> list[PerRow]:
        return [array for array, _ in self.kept("")]

    def seeds(self, gradient: Any, kept: Sequence[Any]) -> list[Any]:
        return [gradient * kept[0], kept[1]]

    def cotangents(self, text: Text, seeds: Sequence[str], key: str) -> list[str]:
        own = text.define(text.per_edge, flat(self.result), self._flat_message())
        without = f"{G}.detail.ProductBesideZeros<{self._scalar.spelling}>.without"
        parts = [f"{without}({own}[{i}], {seeds[0]}[{i}], {seeds[1]}[{i}])" for i in self._each]
        return [self._shaped(text, parts)]


class SoftmaxMean(Reduction):
    reads_result = True

    def __init__(self, message: Use, score: Use, threshold: float) -> None:
        super().__init__(message, message.result())
        self.threshold = threshold
        if score.result().spelling not in (self.result.scalar.spelling, self._scalar.spelling):
            raise ArgumentError(
                f"the score '{score.signature.name}' returns {score.result().spelling}, and needs"
                f" to return {self.result.scalar.spelling}"
            )
        self._score = f"{G}.detail.roundedScore({self._scalar.spelling}({score.call()}))"
        self.uses.append(score)
        self._scores_each_feature = any(i.has_features for i in score.inputs)

    def value(self, text: Text, key: str | None) -> Value:
        generics = f"<{self._scalar.spelling}, {self._count}>"
        value = text.define(text.per_edge, flat(self.result), self._flat_message())
        parts = self._of_score(text, self._score), value
        scored = text.define(text.per_edge, f"{G}.Scored{generics}", parts)
        in_phases = None if self._scores_each_feature else parts
        return Value(
            f"{G}.Softmax{generics}", scored, 2 + self._count, in_phases, combines_cheaply=False
        )

    def _of_score(self, text: Text, value: str) -> str:
        if self._scores_each_feature:
            return text.define(text.per_edge, self._scalar.spelling, value)
        return text.define_common(self._scalar.spelling, value)

    def kept(self, state: str) -> list[Kept]:
        scale = f"{state}.weight == 0 ? 0 : 1 / {state}.weight"
        return [
            (PerRow.of(self._scalar, 2, self._scores_each_feature), [f"{state}.highest", scale])
        ]

    def seed_arrays(self) -> list[PerRow]:
        return [self._gradient, PerRow.of(self._scalar, 3, self._scores_each_feature)]

    def seeds(self, gradient: Any, kept: Sequence[Any]) -> list[Any]:
        import torch

        # Where the features share a score, only the sum of their gradients for it counts.
        baseline = (gradient * kept[1]).sum(2, keepdim=True)
        if not self._scores_each_feature:
            baseline = baseline.mean(1, keepdim=True)
        return [gradient, torch.cat((kept[0], baseline), 2)]

    def cotangents(self, text: Text, seeds: Sequence[str], key: str) -> list[str]:
        gradient, row = seeds
        weight = self._of_score(text, f"exp(min({self._score} - {row}[0], 0)) * {row}[1]")
        own = text.define(text.per_edge, flat(self.result), self._flat_message())
        gain = " + ".join(f"{gradient}[{i}] * {own}[{i}]" for i in self._each)
        return [
            self._shaped(text, [f"{weight} * {gradient}[{i}]" for i in self._each]),
            f"{self.uses[1].result().spelling}({weight} * ({gain} - {row}[2]))",
        ]


class _Custom(Reduction):
    def __init__(self, message: Use, reducer: Reducer, inputs: Inputs) -> None:
        self._identity = inputs.use(reducer.identity, ())
        self._state = state = self._identity.signature.result.type
        self._lift = inputs.use(reducer.lift, (), [message.signature.result.type])
        self._combine = inputs.use(reducer.combine, (), [state, state])
        self._finalize = inputs.use(reducer.finalize, (), [state])
        self._remove = (
            None if reducer.remove is None else inputs.use(reducer.remove, (), [state, state])
        )
        super().__init__(message, self._finalize.result())
        for use in (self._lift, self._combine, self._remove):
            if use is not None and spell(use.signature.result.type) != spell(state):
                raise ArgumentError(
                    f"'{use.signature.name}' returns {use.signature.result.type.name}, and needs to"
                    f" return the state, {state.name}"
                )
        if not is_mappable(state):
            raise ArgumentError(f"a reducer's state holds only numbers, and {state.name} does not")

    def finish(self, finalized: str) -> str:
        return finalized

    def _leaves(self, state: str) -> list[Leaf]:
        return list(leaves_of(Variable("", self._state), state, False))

    def value(self, text: Text, key: str | None) -> Value:
        name, state, result = text.fresh(), spell(self._state), self.result.spelling
        value = spell(self._message.signature.result.type)
        a, b = "argot_a", "argot_b"
        text.declarations += [
            f"typealias {name}_Value = {value};",
            f"typealias {name}_State = {state};",
            f"{state} {name}_identity() {{ return {self._identity.call()}; }}",
            f"{state} {name}_lift({value} {a}) {{ return {self._lift.call(a)}; }}",
            f"{state} {name}_combine({state} {a}, {state} {b})",
            f"{{ return {self._combine.call(a, b)}; }}",
            f"{result} {name}_finalize({state} {a}) {{ return {self._finalize.call(a)}; }}",
            f"struct {name} : {G}.IReducer {{",
            f"    typealias Value = {name}_Value;",
            f"    typealias State = {name}_State;",
            f"    typealias Result = {result};",
            f"    static State identity() {{ return {name}_identity(); }}",
            f"    static State lift(Value {a}) {{ return {name}_lift({a}); }}",
            f"    static State combine(State {a}, State {b})",
            f"    {{ return {name}_combine({a}, {b}); }}",
            f"    static Result finalize(State {a}) {{ return {name}_finalize({a}); }}",
            "}",
        ]
        return Value(
            name, self._message.call(), sum(map(count_of, self._leaves(""))), combines_cheaply=False
        )

    def kept(self, state: str) -> list[Kept]:
        return [
            (PerRow(leaf.spelling, leaf.scalar.dtype, leaf.shape), leaf.expression)
            for leaf in self._leaves(state)
        ]

    def check_differentiable(self) -> None:
        if self._remove is None:
            raise ArgumentError("a gradient through a Reducer needs its 'remove'")
        for use in (self._lift, self._combine, self._finalize):
            if not use.signature.is_differentiable:
                raise ArgumentError(
                    f"a gradient needs '{use.signature.name}' to be [Differentiable]"
                )

    def cotangents(self, text: Text, seeds: Sequence[str], key: str) -> list[str]:
        assert self._remove is not None
        whole, state, value = text.fresh(), spell(self._state), self._message.signature.result.type
        body = self._finalize.call(self._combine.call(self._lift.call("argot_own"), "argot_others"))
        text.declarations.append(
            f"[Differentiable] {self.result.spelling} {whole}({spell(value)} argot_own,"
            f" no_diff {state} argot_others) {{ return {body}; }}"
        )
        total = text.define(text.per_edge, state, "{}")
        leaves = zip(self._leaves(total), seeds[1:], strict=True)
        text.per_edge += [f"{leaf.expression} = {seed};" for leaf, seed in leaves]
        pair = text.define(text.per_edge, "var", f"diffPair({self._message.call()})")
        others = self._remove.call(total, self._lift.call(f"{pair}.p"))
        gradient = from_flat(self.result, seeds[0])
        text.per_edge.append(f"bwd_diff({whole})({pair}, {others}, {gradient});")
        return [f"{pair}.d"]


def make_reduction(message: Use, reduce: Reduce, inputs: Inputs) -> Reduction:
    if isinstance(reduce, Reducer):
        return _Custom(message, reduce, inputs)
    result = message.result()
    if (reduce == "mean" or isinstance(reduce, Softmax)) and result.scalar.dtype.kind != "f":
        raise ArgumentError(
            f"'{message.signature.name}' returns {result.spelling}, and a mean needs floating point"
        )
    if isinstance(reduce, Softmax):
        return SoftmaxMean(message, inputs.use(reduce.score, OF_MESSAGE), reduce.threshold)
    if reduce in ("min", "max"):
        return _Extreme(message, reduce.title())
    return {"sum": _Sum, "mean": _Mean, "product": _Product}[reduce](message, result)
