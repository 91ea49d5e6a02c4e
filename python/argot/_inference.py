"""Works out a function's generic arguments from the dtypes and shapes of a call's."""

from collections.abc import Mapping

from argot._errors import ArgumentError
from argot._native import Kind
from argot._operands import NUMBERS, Operand
from argot._scalars import BY_DTYPE, BY_TAG, DType, Shape
from argot._signature import SHAPED, Bindings, Signature, Type, spell

# What Python's numbers become where no array decides: the first of these that is allowed.
_PREFERRED = {
    Kind.BOOL: ("bool", "i32", "f32"),
    Kind.INTEGER: ("i32", "f32"),
    Kind.REAL: ("f32",),
}


class _Inference:
    def __init__(self, signature: Signature, given: Bindings) -> None:
        self.generics = {generic.name: generic for generic in signature.generics}
        self.bindings = dict(given)
        self.numbers: dict[str, list[Operand]] = {}

    def visit(self, of: Type, operand: Operand) -> None:
        if operand.dtype is not None:
            self._visit_array(of, operand, operand.dtype, operand.shape)
        elif of.kind == "generic" and operand.kind not in (*NUMBERS, Kind.DICT, Kind.LIST):
            self._require_scalar(of.name, operand, None)
        elif operand.kind in NUMBERS and of.kind == "generic":
            self.numbers.setdefault(of.name, []).append(operand)
        elif operand.kind is Kind.DICT and of.kind != "block":
            for field in of.fields:
                if field.name in operand.parts:
                    self.visit(field.type, operand.parts[field.name])
        elif of.kind == "generic":
            for leaf in operand.leaves():
                self.visit(of, leaf)
        elif of.kind in SHAPED and of.element:
            self._visit_lists(of.element, of.shape, operand)
        elif of.element:
            self.visit(of.element, operand)

    def _visit_lists(self, element: Type, shape: tuple[object, ...], operand: Operand) -> None:
        if not shape or not operand.parts:
            return self.visit(element, operand)
        innermost = operand
        while element.kind not in SHAPED and _depth(innermost) > len(shape):
            innermost = innermost.parts[0]
        self._bind_size(shape[0], len(innermost.parts))
        for part in innermost.parts.values():
            self._visit_lists(element, shape[1:], part)

    def _visit_array(self, of: Type, operand: Operand, dtype: DType, shape: Shape) -> None:
        if of.kind == "generic":
            self._require_scalar(of.name, operand, dtype)
        elif of.kind in SHAPED:
            sizes: tuple[object, ...] = ()
            while of.kind in SHAPED and of.element:
                sizes, of = sizes + of.shape, of.element
            for size, given in zip(reversed(sizes), reversed(shape), strict=False):
                self._bind_size(size, given)
            self._visit_array(of, operand, dtype, ())
        elif of.element:
            self._visit_array(of.element, operand, dtype, shape)
        for field in of.fields:
            if field.name in (dtype.names or ()):
                inner = dtype[field.name]
                self._visit_array(field.type, operand, inner.base, inner.shape)

    def _bind_size(self, size: object, given: int) -> None:
        if isinstance(size, str) and size in self.generics:
            self.bindings.setdefault(size, given)

    def _require_scalar(self, name: str, operand: Operand, dtype: DType | None) -> None:
        if (
            name in self.bindings
            or name not in self.generics
            or operand.is_structured
            and (dtype is None or dtype.names)
        ):
            return
        allowed = self.generics[name].scalars
        scalar = None if dtype is None else BY_DTYPE.get(dtype)
        if scalar is not None and scalar in allowed:
            self.bindings[name] = Type.of(scalar)
        elif allowed:
            raise operand.refuse(f"an array of {' or '.join(str(s.dtype) for s in allowed)}")

    def settle_numbers(self) -> None:
        for name, numbers in self.numbers.items():
            allowed = self.generics[name].scalars if name in self.generics else ()
            widest = max((number.kind for number in numbers), key=NUMBERS.index)
            dtypes = [n.own_dtype for n in numbers if n.kind is widest]
            own = [BY_DTYPE[d] for d in dtypes if d is not None and d in BY_DTYPE]
            usual = [BY_TAG[tag] for tag in _PREFERRED[widest]]
            preferred = [scalar for scalar in own + usual if scalar in allowed]
            if allowed:
                self.bindings.setdefault(name, Type.of((*preferred, *allowed)[0]))


def _depth(operand: Operand) -> int:
    return 1 + _depth(operand.parts[0]) if operand.kind is Kind.LIST and operand.parts else 0


def infer(signature: Signature, given: Bindings, operands: Mapping[str, Operand]) -> Bindings:
    """Adds to `given`. The first array that bears on a parameter decides it."""
    if not signature.generics:
        return {}
    inference = _Inference(signature, given)
    for parameter in signature.parameters:
        if parameter.name in operands:
            inference.visit(parameter.type, operands[parameter.name])
    inference.settle_numbers()
    return inference.bindings


def generic_arguments(signature: Signature, bindings: Bindings) -> tuple[str, ...]:
    """Those at the end may be left to their defaults."""
    generics = list(signature.generics)
    while generics and generics[-1].has_default and generics[-1].name not in bindings:
        generics.pop()
    for generic in generics:
        if generic.kind == "pack":
            raise ArgumentError(f"'{signature.name}' has a generic pack, which Python can't give")
        if generic.name not in bindings:
            raise ArgumentError(
                f"no argument decides the generic parameter '{generic.name}' of '{signature.name}';"
                f" give it with .specialize({generic.name}=...)"
            )
    return tuple(spell(bindings[generic.name]) for generic in generics)
