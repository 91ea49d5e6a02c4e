"""Functions and types as the source declares them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from argot._scalars import BY_TAG, Scalar

# What stands for each generic parameter, by its name.
Bindings: TypeAlias = Mapping[str, "Type | int"]

SHAPED = ("vector", "matrix", "array")


class Type(NamedTuple):
    """docs/json.md lists the kinds."""

    kind: str
    name: str  # As the source would spell it.
    scalar: Scalar | None = None  # Of a scalar or an enum.
    element: "Type | None" = None
    shape: tuple[int | str | None, ...] = ()  # A size may be generic, or left out.
    fields: tuple["Variable", ...] = ()
    is_differentiable: bool = False  # Of a struct.
    is_writable: bool = True  # Of a pointer.

    @classmethod
    def of(cls, scalar: Scalar) -> "Type":
        return cls("scalar", scalar.spelling, scalar)

    def substitute(self, bindings: Bindings) -> "Type":
        if not bindings:
            return self
        if self.kind == "generic" and isinstance(bound := bindings.get(self.name), Type):
            return bound

        def replace(text: str) -> str:
            return re.sub(r"(?<![\w.])\w+", lambda m: spell(bindings.get(m[0], m[0])), text)

        sizes = (replace(size) if isinstance(size, str) else size for size in self.shape)
        return self._replace(
            name=replace(self.name),
            element=self.element and self.element.substitute(bindings),
            shape=tuple(int(s) if isinstance(s, str) and s.isdecimal() else s for s in sizes),
            fields=tuple(field.substitute(bindings) for field in self.fields),
        )


def spell(argument: Type | int | str) -> str:
    if not isinstance(argument, Type):
        return str(argument)
    # `float[2][3]` would read as an array of 2.
    if argument.kind == "array" and argument.element and argument.shape != (None,):
        return f"Array<{spell(argument.element)}, {argument.shape[0]}>"
    return argument.name


class Variable(NamedTuple):
    """A parameter, a field or a result."""

    name: str
    type: Type
    no_diff: bool = False
    direction: str = "in"  # Or "out", or "inout".
    has_default: bool = False
    semantic: str = ""

    def substitute(self, bindings: Bindings) -> "Variable":
        return self._replace(type=self.type.substitute(bindings))


class Generic(NamedTuple):
    name: str
    kind: str  # "type", "value" or "pack".
    has_default: bool
    scalars: tuple[Scalar, ...]  # Those that meet its constraints.


class Signature(NamedTuple):
    name: str  # With its namespaces, dotted.
    generics: tuple[Generic, ...]
    parameters: tuple[Variable, ...]
    result: Variable
    is_entry_point: bool
    is_differentiable: bool

    def substitute(self, bindings: Bindings) -> "Signature":
        return self._replace(
            parameters=tuple(parameter.substitute(bindings) for parameter in self.parameters),
            result=self.result.substitute(bindings),
        )

    def __str__(self) -> str:
        generics = ", ".join(generic.name for generic in self.generics)
        parameters = ", ".join(
            f"{'' if p.direction == 'in' else p.direction + ' '}{p.type.name} {p.name}"
            for p in self.parameters
        )
        return f"{self.result.type.name} {self.name}{generics and f'<{generics}>'}({parameters})"


class Declarations:
    def __init__(self, described: dict[str, Any]) -> None:
        self._types: list[Type] = []
        for entry in described["types"]:
            self._types.append(self._type(entry))
        # The overloads of each name.
        self.functions: dict[str, list[Signature]] = {}
        for entry in described["functions"]:
            self.functions.setdefault(entry["name"], []).append(self._signature(entry))
        # What the host binds at file scope, with the fields of each `cbuffer`.
        self.parameters = {p["name"]: self._variable(p) for p in described["parameters"]}

    def _type(self, entry: dict[str, Any]) -> Type:
        return Type(
            entry["kind"],
            entry["name"],
            BY_TAG.get(entry.get("scalar", "")),
            self._types[entry["element"]] if "element" in entry else None,
            tuple(entry.get("shape", ())),
            tuple(map(self._variable, entry.get("fields", ()))),
            entry.get("differentiable", False),
            entry.get("writable", True),
        )

    def _variable(self, entry: dict[str, Any]) -> Variable:
        return Variable(
            entry["name"],
            self._types[entry["type"]],
            entry["no_diff"],
            entry.get("direction", "in"),
            entry.get("has_default", False),
            entry.get("semantic", ""),
        )

    def _signature(self, entry: dict[str, Any]) -> Signature:
        generics = tuple(
            Generic(
                g["name"],
                g["kind"],
                g["has_default"],
                tuple(BY_TAG[s] for s in g.get("scalars", ())),
            )
            for g in entry["generics"]
        )
        return Signature(
            entry["name"],
            generics,
            tuple(map(self._variable, entry["parameters"])),
            self._variable(entry["result"]),
            entry["entry_point"],
            entry["differentiable"],
        )
