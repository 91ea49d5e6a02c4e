"""Matches a call's arrays to the parameters of its functions, by name."""

import math
from collections.abc import Container, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from argot._errors import ArgumentError
from argot._function import Function
from argot._inference import generic_arguments, infer
from argot._leaves import Leaf, leaves_of
from argot._operands import Arguments, Operand, Path
from argot._scalars import BY_DTYPE, Shape
from argot._signature import Signature, Type, Variable, spell
from argot.graph._structure import Structure

# A `shared` input is one value in an array, and a `uniform` is anything else that is not per node.
Side: TypeAlias = Literal["source", "destination", "edge", "shared", "uniform"]

OF_MESSAGE = ("src", "dst", "edge", "displacements", "products", "params")
STAND_INS = ("displacements", "products")  # What the caller gave in `edge`.
OF_NODE = ("dst", "params")


def numbers_of(of: Type) -> Leaf | None:
    """If the type is a number, or a vector, matrix or array of them."""
    leaf = next(leaves_of(Variable("", of), "", True), None)
    is_whole = leaf is not None and leaf.type is of and leaf.scalar.tag != "bool"
    return leaf if is_whole and of.kind != "enum" else None


def as_dict(group: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        kind = type(value).__name__
        raise ArgumentError(f"'{group}' needs a dict, by the names of parameters, and got a {kind}")
    return dict(value)


def refuse_tracked(arguments: Arguments, what: str) -> None:
    for leaf in arguments.leaves:
        if leaf.needs_gradient or leaf.may_have_tangent:
            raise ArgumentError(f"'{leaf.name}' is tracked by autograd, which can't follow {what}")


class Input(NamedTuple):
    """What a kernel reads."""

    variable: str
    side: Side
    spelling: str
    leaf: Leaf | None = None
    features: int = 1  # The call's, or a divisor of them that neighbouring ones share.
    path: Path = ()  # Among the caller's arguments.

    @property
    def has_features(self) -> bool:
        return self.features != 1

    @property
    def parameter(self) -> str:
        return f"{self.variable}_data"

    @property
    def declaration(self) -> str:
        if self.side == "uniform":
            return f"uniform {self.spelling} {self.parameter};"
        return f"StructuredBuffer<{self.spelling} > {self.parameter};"

    def read_at(self, index: str) -> str:
        return self.parameter if self.side == "uniform" else f"{self.parameter}[{index}]"


class Use(NamedTuple):
    """A function, with what its parameters are given."""

    signature: Signature
    callee: str
    arguments: list[str]  # After those that `call` is given.
    inputs: list[Input]
    varied: list[Input]  # Those of them that its result has a derivative for.

    def call(self, *leading: str) -> str:
        return f"{self.callee}({', '.join((*leading, *self.arguments))})"

    def result(self) -> Leaf:
        leaf = numbers_of(self.signature.result.type)
        if leaf is None:
            raise ArgumentError(
                f"'{self.signature.name}' returns {self.signature.result.type.name}, and needs to"
                " return a number, or a vector, matrix or array of them"
            )
        return leaf


class Product(NamedTuple):
    """What a parameter that is given `dot` gets."""

    argument: str
    spelling: str  # Of the parameter.
    query: Input
    key: Input


class Inputs:
    """It holds the caller's arrays, so a plan keeps only `all`, `products` and `features`."""

    def __init__(self, structure: Structure, arguments: Arguments) -> None:
        self._structure, self._groups = structure, arguments.named
        self.all: list[Input] = []
        self.products: list[Product] = []
        self.features: Shape = ()
        self._with_features: list[tuple[Operand, Shape]] = []
        self._taken: set[Path] = set()

    def use(self, function: Function, groups: Sequence[str], leading: Sequence[Type] = ()) -> Use:
        """`leading` are the types of its first arguments. The rest come from `groups`."""
        given: dict[str, list[Operand]] = {}
        for group in groups:
            for name, operand in self._groups[group].parts.items():
                given.setdefault(name, []).append(operand)
        generic = _overload(function, len(leading), given)
        known = {
            parameter.type.name: of
            for parameter, of in zip(generic.parameters, leading, strict=False)
            if parameter.type.kind == "generic"
        }
        deciding = {name: self._behind(found[0]) for name, found in given.items()}
        bindings = infer(generic, known | dict(function._generics), deciding)
        written = generic_arguments(generic, bindings)
        signature = generic.substitute(bindings)
        callee = signature.name + (f"<{', '.join(written)} >" if written else "")
        use = Use(signature, callee, [], [], [])

        for position, parameter in enumerate(signature.parameters):
            whose = f"parameter '{parameter.name}' of '{signature.name}'"
            if parameter.direction != "in":
                raise ArgumentError(f"the {whose} is {parameter.direction}; return its value")
            if position < len(leading):
                if spell(parameter.type) != spell(leading[position]):
                    raise ArgumentError(
                        f"the {whose} is {parameter.type.name}, and gets {leading[position].name}"
                    )
            elif not any(later.name in given for later in signature.parameters[position:]) and (
                parameter.has_default
            ):
                break
            elif len(found := given.get(parameter.name, [])) != 1:
                places = " and ".join(f"'{_as_given(operand)}'" for operand in found)
                choices = ", ".join(group for group in groups if group not in STAND_INS)
                raise ArgumentError(
                    f"the {whose} is given as {places}"
                    if found
                    else f"the {whose} is in none of {choices}"
                    if groups
                    else f"nothing gives the {whose}"
                )
            else:
                self._pass(use, parameter, found[0])
        return use

    def finish(self, global_names: Sequence[str], spare: Container[object]) -> list[str]:
        """Settles the features. Gives the names in `params` that are the module's own uniforms.

        Only the names in `spare` may be left over.
        """
        own = [name for name in self._groups["params"].parts if name in global_names]
        self._taken.update(("params", name) for name in own)
        for group in self._groups.values():
            for operand in group.parts.values():
                if operand.path not in self._taken and operand.path[1] not in spare:
                    raise ArgumentError(f"no function has a parameter for '{_as_given(operand)}'")

        widest = max(self._with_features, key=lambda pair: _breadth(pair[1]), default=None)
        self.features = widest[1] if widest else ()
        for operand, features in self._with_features:
            padded = (1,) * (len(self.features) - len(features)) + features
            fits = math.prod(features) == 1 or padded == self.features
            if widest and not fits and not self._is_grouped(operand, padded):
                raise ArgumentError(
                    f"'{operand.name}' has the features {features}, and '{widest[0].name}' has"
                    f" {self.features}; an array has all of the features, or none"
                    + ", or in 'src' a divisor of their last axis"
                    * bool(self.products)
                )
        structure = self._structure
        lengths = [structure.sources, structure.destinations]
        lengths += [operand.shape[0] for operand, own in self._with_features if own]
        if max(lengths) * math.prod(self.features) >= 2**32:
            raise ArgumentError(
                f"{max(lengths)} rows with the features {self.features} are 2**32 values or more"
            )
        return own

    def _is_grouped(self, operand: Operand, features: Shape) -> bool:
        """Whether it is keys or values that several of the queries' heads share."""
        return (
            bool(self.products)
            and operand.path[0] == "src"
            and features[:-1] == self.features[:-1]
            and features[-1] != 0
            and self.features[-1] % features[-1] == 0
        )

    def _behind(self, operand: Operand) -> Operand:
        """The array that decides the type of what may be a stand-in."""
        if operand.path[0] == "displacements":
            return operand.parts["positions"]
        return self._factor(operand, "dst") if operand.path[0] == "products" else operand

    def _factor(self, product: Operand, group: str) -> Operand:
        name = product.parts[group].value
        if name not in self._groups[group].parts:
            raise ArgumentError(
                f"'{_as_given(product)}' needs '{group}.{name}', which is not given"
            )
        factor: Operand = self._groups[group].parts[name]
        if (
            factor.dtype not in BY_DTYPE
            or factor.dtype.kind != "f"
            or not math.prod(factor.shape[1:][-1:] or [0])
        ):
            raise factor.refuse("an array of floating point with a vector for each node")
        return factor

    def _product(self, of: Type, operand: Operand) -> tuple[str, list[Input]]:
        if of.kind != "scalar" or of.scalar is None or of.scalar.dtype.kind != "f":
            raise ArgumentError(
                f"'{_as_given(operand)}' is for a parameter of type {of.name}; a dot product"
                " needs half, float or double"
            )
        query, key = self._factor(operand, "dst"), self._factor(operand, "src")
        assert query.dtype is not None
        self._taken.update((query.path, key.path))
        scalar, width = Type.of(BY_DTYPE[query.dtype]), query.shape[-1]
        vector = Type("array", f"{scalar.name}[{width}]", element=scalar, shape=(width,))
        inputs = [self._input("destination", vector, query), self._input("source", vector, key)]
        function = "dotProductOfHalves" if query.dtype.itemsize == 2 else "dotProduct"
        factors = ", ".join(i.variable for i in inputs)
        argument = f"{of.name}(argot.graph.detail.{function}({factors}))"
        self.products.append(Product(argument, of.name, *inputs))
        return argument, inputs

    def _pass(self, use: Use, parameter: Variable, operand: Operand) -> None:
        self._taken.add(operand.path)
        group = operand.path[0]
        if group == "displacements":
            argument, inputs = self._displacement(parameter.type, operand)
        elif group == "products":
            argument, inputs = self._product(parameter.type, operand)
        else:
            side: Side = "source" if group == "src" else "destination" if group == "dst" else "edge"
            if group == "params":
                side = "shared" if operand.is_array and numbers_of(parameter.type) else "uniform"
            inputs = [self._input(side, parameter.type, operand)]
            argument = inputs[0].variable
        use.arguments.append(argument)
        use.inputs.extend(inputs)
        if not parameter.no_diff and not use.signature.result.no_diff:
            use.varied.extend(inputs)

    def _displacement(self, of: Type, operand: Operand) -> tuple[str, list[Input]]:
        positions = operand.parts["positions"]
        leaf = numbers_of(of) if of.kind == "vector" else None
        if leaf is None or (leaf.scalar.dtype, leaf.shape) != (
            positions.dtype,
            positions.shape[1:],
        ):
            raise ArgumentError(
                f"'{_as_given(operand)}' is for a parameter of type {of.name}; displacements need"
                f" a vector like a row of the positions, which are {positions}"
            )
        inputs = [self._input("source", of, positions), self._input("destination", of, positions)]
        direct = f"({inputs[0].variable} - {inputs[1].variable})"
        if "box" not in operand.parts:
            return direct, inputs
        inputs.append(self._input("uniform", of, operand.parts["box"]))
        return f"{direct} - {inputs[2].variable} * round({direct} / {inputs[2].variable})", inputs

    def _input(self, side: Side, of: Type, operand: Operand) -> Input:
        leaf = numbers_of(of)
        features = 1 if side == "uniform" else math.prod(self._check(side, of, operand))
        new = Input(f"argot_in{len(self.all)}", side, spell(of), leaf, features, operand.path)
        for known in self.all:
            if (known.side, known.spelling, known.path) == (side, new.spelling, new.path):
                return known
        self.all.append(new)
        return new

    def _check(self, side: Side, of: Type, operand: Operand) -> Shape:
        """Gives the array's features."""
        leaf, structure = numbers_of(of), self._structure
        if leaf is None:
            raise ArgumentError(
                f"'{operand.name}' is for a parameter of type {of.name}; an array can only give a"
                " number, or a vector, matrix or array of them"
            )
        if side == "shared":
            if operand.dtype != leaf.scalar.dtype or operand.shape != leaf.shape:
                raise operand.refuse(f"an array of {leaf.scalar.dtype} with shape {leaf.shape}")
            return ()
        counts = {"source": structure.sources, "destination": structure.destinations}
        count = counts.get(side, structure.edges)
        if count is None:
            raise ArgumentError(
                f"'{operand.name}' is an edge array, but the graph stores no edges; materialize it"
            )
        end = len(operand.shape) - len(leaf.shape)
        has_dtype = operand.dtype is not None and operand.dtype == leaf.scalar.dtype
        if (
            not has_dtype
            or end < 1
            or (operand.shape[0], *operand.shape[end:]) != (count, *leaf.shape)
        ):
            shape = ", ".join(map(str, (count, "...", *leaf.shape)))
            raise operand.refuse(
                f"an array of {leaf.scalar.dtype} with shape ({shape}), a row for each {side}"
            )
        self._with_features.append((operand, operand.shape[1:end]))
        return operand.shape[1:end]


def _as_given(operand: Operand) -> str:
    return f"edge.{operand.path[1]}" if operand.path[0] in STAND_INS else operand.name


def _breadth(features: Shape) -> tuple[bool, int, int]:
    return math.prod(features) != 1, len(features), math.prod(features)


def _overload(function: Function, leading: int, given: dict[str, list[Operand]]) -> Signature:
    def fits(signature: Signature) -> bool:
        return all(p.name in given or p.has_default for p in signature.parameters[leading:])

    overloads = [s for s in function._overloads if not s.is_entry_point]
    if not overloads:
        raise ArgumentError(f"'{function._name}' is an entry point, and not an ordinary function")
    overloads = [s for s in overloads if len(s.parameters) >= leading]
    if not overloads:
        raise ArgumentError(f"'{function._name}' needs to take {leading} or more parameters")
    fitting = [signature for signature in overloads if fits(signature)]
    if len(fitting) > 1:
        raise ArgumentError(f"'{function._name}' could be {' or '.join(map(str, fitting))}")
    return (fitting or overloads)[0]
