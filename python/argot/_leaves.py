"""A function's parameters and results, taken apart into the arrays that carry them in a map."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from argot._errors import ArgumentError
from argot._scalars import Scalar, Shape
from argot._signature import SHAPED, Signature, Type, Variable, spell

RESULT = "argot_result"


class Leaf(NamedTuple):
    """A scalar, or a vector, matrix or array of them, which takes an array's last axes."""

    expression: str  # That reaches it in FlatCall's statements.
    type: Type
    scalar: Scalar
    shape: Shape
    is_differentiable: bool
    no_diff: bool = False  # The source says so, of it or of what holds it.

    @property
    def loses_derivative(self) -> bool:
        """Without the source asking for that."""
        return self.scalar.dtype.kind == "f" and not self.is_differentiable and not self.no_diff

    @property
    def spelling(self) -> str:
        return self.scalar.spelling if self.type.kind == "enum" else spell(self.type)


def _numbers(of: Type) -> tuple[Scalar, Shape] | None:
    shape: list[int] = []
    while of.kind in SHAPED and of.element and of.element.kind != "enum":
        sizes = [size for size in of.shape if isinstance(size, int)]
        if len(sizes) != len(of.shape):
            return None
        shape, of = shape + sizes, of.element
    return (of.scalar, tuple(shape)) if of.scalar else None


def is_mappable(of: Type) -> bool:
    if of.kind in ("struct", "tuple"):
        return all(is_mappable(field.type) for field in of.fields)
    return _numbers(of) is not None


def leaves_of(
    variable: Variable, expression: str, is_differentiable: bool, no_diff: bool = False
) -> Iterator[Leaf]:
    of, no_diff = variable.type, no_diff or variable.no_diff
    is_differentiable = is_differentiable and not no_diff
    if numbers := _numbers(of):
        is_real = numbers[0].dtype.kind == "f"
        yield Leaf(expression, of, *numbers, is_differentiable and is_real, no_diff)
    for field in of.fields:
        inner = is_differentiable and (of.is_differentiable or of.kind == "tuple")
        yield from leaves_of(field, f"{expression}.{field.name}", inner, no_diff)


def _assemble(of: Type, arrays: Iterator[Any]) -> Any:
    if of.kind == "struct":
        return {field.name: _assemble(field.type, arrays) for field in of.fields}
    if of.kind == "tuple":
        return tuple(_assemble(field.type, arrays) for field in of.fields)
    return next(arrays)


class FlatCall:
    """A call of one instance of a function, seen as leaves in and leaves out.

    A parameter that holds anything but numbers, such as a buffer, is *whole*: the same for every
    element. The results are the function's own, then its `out` and `inout` parameters.
    """

    def __init__(self, signature: Signature, generic_arguments: Sequence[str]) -> None:
        """`signature` has no generic types left, and only the parameters that are given."""
        self.signature = signature
        written = f"<{', '.join(generic_arguments)} >" if generic_arguments else ""
        self._callee = signature.name + written
        self._locals = {f"argot_{i}": p for i, p in enumerate(signature.parameters)}
        self.whole = {name: p for name, p in self._locals.items() if not is_mappable(p.type)}
        self._results = {n: p for n, p in self._locals.items() if p.direction != "in"}
        if signature.result.type.kind != "void":
            self._results = {RESULT: signature.result} | self._results
        for result in self._results.values():
            if not is_mappable(result.type):
                raise ArgumentError(
                    f"'{signature.name}' can't be mapped: no array can hold a {result.type.name}"
                )
        self.mapped = {
            n: p for n, p in self._locals.items() if p.direction != "out" and n not in self.whole
        }
        self.inputs = self._leaves(self.mapped)
        self.outputs = self._leaves(self._results)

    def _leaves(self, variables: Mapping[str, Variable]) -> list[Leaf]:
        is_differentiable = self.signature.is_differentiable
        return [
            leaf
            for name, variable in variables.items()
            for leaf in leaves_of(variable, name, is_differentiable)
        ]

    @property
    def result_type(self) -> Type:
        """Several results are a tuple."""
        results = tuple(self._results.values())
        return results[0].type if len(results) == 1 else Type("tuple", "", fields=results)

    def assemble(self, *arrays: Any) -> Any:
        """Puts the arrays of the output leaves into tuples and dicts."""
        return _assemble(self.result_type, iter(arrays)) if self._results else None

    def statements(self, inputs: Sequence[str], outputs: Sequence[str]) -> list[str]:
        """They read the expressions `inputs` and assign `outputs`. The whole ones are in scope."""
        lines = [
            f"{spell(p.type)} {name};" for name, p in self._locals.items() if name not in self.whole
        ]
        for leaf, value in zip(self.inputs, inputs, strict=True):
            cast = f"({leaf.type.name})" if leaf.type.kind == "enum" else ""
            lines.append(f"{leaf.expression} = {cast}{value};")
        call = f"{self._callee}({', '.join(self._locals)});"
        lines.append(f"let {RESULT} = {call}" if RESULT in self._results else call)
        for leaf, place in zip(self.outputs, outputs, strict=True):
            cast = f"({leaf.spelling})" if leaf.type.kind == "enum" else ""
            lines.append(f"{place} = {cast}{leaf.expression};")
        return lines
