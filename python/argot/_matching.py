"""Matches a mapped call's arguments to one of a function's overloads."""

from collections.abc import Iterable, Sequence

import numpy as np

from argot._binder import check_number
from argot._device import HOST
from argot._errors import ArgumentError
from argot._inference import generic_arguments, infer
from argot._launch import find_parameters
from argot._layout import describe_array, ends_with
from argot._leaves import FlatCall, Leaf
from argot._native import Kind
from argot._operands import Arguments, Operand
from argot._scalars import DType, Shape
from argot._signature import Bindings, Declarations, Signature, Type
from argot._staging import FromList, SplitFields, Staging

OUT = "out"  # A keyword of the language, so no parameter has this name.


def _list_shape(operand: Operand) -> Shape | None:
    """None if it is ragged."""
    if operand.kind is not Kind.LIST:
        return ()
    inner = {_list_shape(part) for part in operand.parts.values()} or {()}
    shape = inner.pop()
    return None if inner or shape is None else (len(operand.parts), *shape)


def batch_shape(leaf: Leaf, operand: Operand) -> Shape:
    return operand.shape[: len(operand.shape) - len(leaf.shape)] if operand.is_array else ()


def _refuse_fields(operand: Operand, needed: Iterable[str], given: Iterable[str]) -> ArgumentError:
    return ArgumentError(
        f"'{operand.name}' needs the fields {', '.join(needed)}, and got"
        f" {', '.join(given) or 'none'}"
    )


def _width_cost(number: Operand, dtype: DType) -> int:
    """Its own dtype is best, then a wider one. Python's numbers are the language's."""
    own = number.own_dtype
    if own is None:
        own = np.dtype("f4" if number.kind is Kind.REAL else "i4")
    return 0 if dtype == own else 1 if dtype.itemsize >= own.itemsize else 2


class Match:
    """If `staging` is not empty, some arguments need another form first, and this is partial."""

    def __init__(
        self,
        signature: Signature,
        given: Bindings,
        arguments: Arguments,
        declarations: Declarations,
    ) -> None:
        self.staging = Staging()
        # Lower is better, among overloads.
        self.cost = len(signature.generics)
        self.width_cost = 0  # Decides between equal costs.
        operands = self._assign(signature, arguments, declarations)
        parameters = list(signature.parameters)
        while parameters and parameters[-1].has_default and parameters[-1].name not in operands:
            parameters.pop()
        if missing := [
            p.name for p in parameters if p.direction != "out" and p.name not in operands
        ]:
            raise ArgumentError(f"'{signature.name}' needs a value for: {', '.join(missing)}")

        bindings = infer(signature, given, operands)
        written = generic_arguments(signature, bindings)
        self.call = FlatCall(
            signature._replace(parameters=tuple(parameters)).substitute(bindings), written
        )
        self.whole = {name: operands[p.name] for name, p in self.call.whole.items()}
        self.inputs: list[Operand] = []
        for parameter in self.call.mapped.values():
            self._take_apart(parameter.type, operands[parameter.name], self.inputs)
        self.outputs: list[Operand] = []
        out = arguments.named.get(OUT)
        if out is not None and out.value is not None:
            self._take_apart(self.call.result_type, out, self.outputs)
        if self.staging:
            return
        for leaf, operand in zip(self.call.inputs, self.inputs, strict=True):
            self._check(leaf, operand)
        for leaf, operand in zip(self.call.outputs, self.outputs, strict=False):
            self._check_array(leaf, operand)
            operand.require_writable()

    def _assign(
        self, signature: Signature, arguments: Arguments, declarations: Declarations
    ) -> dict[str, Operand]:
        taken = {p.name: p for p in signature.parameters if p.direction != "out"}
        if len(arguments.positional) > len(taken):
            raise ArgumentError(
                f"'{signature.name}' takes {len(taken)} arguments ({', '.join(taken)}), and got"
                f" {len(arguments.positional)}"
            )
        arguments.names.update(enumerate(taken))
        operands = dict(zip(taken, arguments.positional, strict=False))
        named = {name: operand for name, operand in arguments.named.items() if name != OUT}
        found = find_parameters(signature.name, taken | declarations.parameters | taken, named)
        # The source's own parameters, which the function may read.
        self.globals = {name: (named[name], found[name]) for name in named if name not in taken}
        for name in named.keys() & taken.keys():
            if name in operands:
                raise ArgumentError(f"'{signature.name}' got two values for '{name}'")
            operands[name] = named[name]
        return operands

    def _take_apart(self, of: Type, operand: Operand, found: list[Operand]) -> None:
        names = [field.name for field in of.fields]
        if of.kind == "tuple":
            if operand.kind is not Kind.LIST or len(operand.parts) != len(names):
                raise operand.refuse(f"a tuple of {len(names)}")
            parts = list(operand.parts.values())
        elif of.kind != "struct":
            return found.append(operand)
        elif operand.is_structured and operand.place == HOST:
            assert operand.dtype is not None
            given = operand.dtype.names or ()
            if not set(names) <= set(given):
                raise _refuse_fields(operand, names, given)
            self.cost += 2 * (len(given) - len(names))
            return self.staging.add(operand, SplitFields(tuple(names)))
        elif operand.kind is not Kind.DICT:
            raise operand.refuse(f"a dict or a structured host array with: {', '.join(names)}")
        elif operand.parts.keys() != set(names):
            raise _refuse_fields(operand, names, operand.parts)
        else:
            parts = [operand.parts[name] for name in names]
        for field, part in zip(of.fields, parts, strict=True):
            self._take_apart(field.type, part, found)

    def _check(self, leaf: Leaf, operand: Operand) -> None:
        if operand.is_array:
            return self._check_array(leaf, operand)
        shape = _list_shape(operand)
        if shape is None or not ends_with(shape, leaf.shape) or operand.kind is Kind.DICT:
            raise operand.refuse(describe_array(leaf.scalar.dtype, leaf.shape))
        kind = leaf.scalar.dtype.kind
        for number in operand.leaves():
            if shape == () and number.kind in (Kind.TEXT, Kind.OTHER, Kind.IMAGE):
                raise operand.refuse(f"a number or {describe_array(leaf.scalar.dtype, ())}")
            check_number(number, kind)
        natural = {Kind.BOOL: "b", Kind.INTEGER: "iu", Kind.REAL: "f"}
        self.cost += 2 * any(kind not in natural[number.kind] for number in operand.leaves())
        widths = (_width_cost(number, leaf.scalar.dtype) for number in operand.leaves())
        self.width_cost += max(widths, default=0)
        if shape != leaf.shape:
            self.staging.add(operand, FromList(operand.name, leaf.scalar.dtype))

    @staticmethod
    def _check_array(leaf: Leaf, operand: Operand) -> None:
        has_dtype = operand.dtype is not None and operand.dtype == leaf.scalar.dtype
        if not has_dtype or not ends_with(operand.shape, leaf.shape):
            raise operand.refuse(describe_array(leaf.scalar.dtype, leaf.shape))

    def broadcast_shape(self) -> Shape:
        shape: Shape = ()
        outputs = list(zip(self.call.outputs, self.outputs, strict=False))
        for leaf, operand in [*zip(self.call.inputs, self.inputs, strict=True), *outputs]:
            try:
                shape = np.broadcast_shapes(shape, batch_shape(leaf, operand))
            except ValueError:
                raise operand.refuse(f"a shape that broadcasts with {shape + leaf.shape}") from None
        for leaf, operand in outputs:
            if batch_shape(leaf, operand) != shape:
                raise operand.refuse(f"the shape {shape + leaf.shape}")
        return shape


def best_match(
    overloads: Sequence[Signature],
    given: Bindings,
    arguments: Arguments,
    declarations: Declarations,
) -> Match:
    if len(overloads) == 1:
        return Match(overloads[0], given, arguments, declarations)
    costs, refusals = {}, []
    for index, signature in enumerate(overloads):
        try:
            match = Match(signature, given, arguments, declarations)
            costs[index] = match.cost, match.width_cost
        except ArgumentError as error:
            refusals.append(f"\n  {signature}: {error}")
    if not costs:
        raise ArgumentError(f"no overload of '{overloads[0].name}' fits:{''.join(refusals)}")
    # Again, since each attempt gives the positional arguments its own names.
    return Match(overloads[min(costs, key=costs.__getitem__)], given, arguments, declarations)
