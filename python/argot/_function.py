import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from argot import _c, _native
from argot._device import Device, Place, open_device
from argot._errors import ArgumentError, Error
from argot._inference import generic_arguments, infer
from argot._launch import find_parameters, parse_size, plan_launch, uniforms_of
from argot._leaves import FlatCall
from argot._map import MapPlanner, dense_entry
from argot._matching import OUT, best_match
from argot._native import call
from argot._operands import Arguments
from argot._report import Report
from argot._scalars import BY_DTYPE
from argot._signature import Bindings, Signature, Type
from argot._source import Entry, Source
from argot._staging import Call, Staging


class Function:
    """A function of a module. Launch an entry point; call any other to map it over arrays."""

    def __init__(self, source: Source, name: str, generics: Bindings | None = None) -> None:
        self._source, self._name, self._generics = source, name, generics or {}
        self._overloads = source.declarations.functions[name]
        # Planning checks a call's arguments in Python. A like call then runs in native code alone.
        self._plans: dict[object, object] = {}
        self._specialized: dict[object, Function] = {}
        self._latest: tuple[Entry, Device] | None = None

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Maps the function over arrays, which broadcast as NumPy's do, in one kernel.

        Gives its result and its `out` parameters, in new arrays or in those of `out=`.
        """
        if not named:
            return call(self._plans, self._plan_map, True, arguments, named, False)
        out = named.get(OUT)
        result = call(self._plans, self._plan_map, True, arguments, named, out is not None)
        return result if out is None else out

    def launch(self, size: int | Sequence[int], /, **arguments: Any) -> None:
        """Runs `size` invocations, x first. The surplus in the last groups does nothing."""
        head = (size if type(size) is int else _frozen(size), False)
        call(self._plans, self._plan_launch, head, (), arguments, False)

    def launch_groups(self, count: int | Sequence[int], /, **arguments: Any) -> None:
        """Runs `count` whole groups, x first."""
        head = (count if type(count) is int else _frozen(count), True)
        call(self._plans, self._plan_launch, head, (), arguments, False)

    def specialize(self, /, **generics: Any) -> "Function":
        """Gives generic parameters by name: each an integer, a dtype, or a type as source."""
        declared = {g.name: g for signature in self._overloads for g in signature.generics}
        bindings = dict(self._generics)
        for name, value in generics.items():
            if name not in declared:
                listed = f"it has: {', '.join(declared)}" if declared else "it has none"
                raise ArgumentError(f"'{self._name}' has no generic parameter '{name}'; {listed}")
            is_value = declared[name].kind == "value"
            try:
                bindings[name] = int(operator.index(value)) if is_value else self._type(value)
            except (KeyError, TypeError):
                need = "an integer" if is_value else "a dtype or a type's name"
                raise ArgumentError(f"'{name}' needs {need}, and got {value!r}") from None
        key = tuple(bindings.items())
        if key not in self._specialized:
            self._specialized[key] = Function(self._source, self._name, bindings)
        return self._specialized[key]

    def report(self, target: str | None = None, architecture: str | None = None) -> Report:
        """Compiles again the kernel that was last made, or else a typical one, and reports on it.

        With a `target` it needs no device. By default it is for the device that ran the kernel.
        """
        entry, device = self._latest or (self._typical_entry(), None)
        place = device.place if device else Place.parse(self._source.options.target or "cpu")
        if target is None and not architecture:
            choice = (device or open_device(place)).choice
        else:
            choice = (target or place.target, architecture or "", "", ())
        return Report(entry.compile(choice, _c.BUILD_REPORT))

    def __repr__(self) -> str:
        return f"<argot.Function {'; '.join(map(str, self._overloads))}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._source, self._name, self._generics)

    def _type(self, value: Any) -> Type:
        if isinstance(value, str):
            return self._source.type_named(value)
        if type(value).__module__ == "torch":
            value = str(value).removeprefix("torch.")
        # As in a call, Python's own numbers are the language's.
        return Type.of(BY_DTYPE[np.dtype({float: "f4", int: "i4", None: "O"}.get(value, value))])

    def _entry_point(self) -> Signature:
        for signature in self._overloads:
            if signature.is_entry_point:
                return signature
        raise ArgumentError(
            f"'{self._name}' has no [numthreads], so it can't be launched; call it to map it"
        )

    def _entry_name(self) -> str:
        """The compiler knows an entry point by its own name alone."""
        own = self._name.rpartition(".")[2]
        for name, overloads in self._source.declarations.functions.items():
            is_rival = name != self._name and name.rpartition(".")[2] == own
            if is_rival and any(signature.is_entry_point for signature in overloads):
                raise Error(f"the entry points '{self._name}' and '{name}' need different names")
        return own

    def _typical_entry(self) -> Entry:
        signature = next((s for s in self._overloads if s.is_entry_point), self._overloads[0])
        written = generic_arguments(signature, self._generics)
        if signature.is_entry_point:
            return Entry(self._source, self._entry_name(), written)
        return dense_entry(self._source, FlatCall(signature.substitute(self._generics), written))

    def _plan_launch(
        self,
        head: tuple[Any, bool],
        _: tuple[Any, ...],
        named: dict[str, Any],
        device: Device | None = None,
    ) -> _native.Plan | Call:
        size, counts_groups = head
        signature, counts = self._entry_point(), parse_size(size)
        arguments = Arguments((), named)
        declared = self._source.declarations.parameters | uniforms_of(signature)
        variables = find_parameters(self._name, declared, arguments.named)
        written = generic_arguments(signature, infer(signature, self._generics, arguments.named))
        target = self._source.options.target
        device = device or arguments.choose_device(target)
        entry = Entry(self._source, self._entry_name(), written, not counts_groups)
        kernel, staging = entry.load(device), Staging()
        self._latest = entry, device
        operands = {name: (operand, variables[name]) for name, operand in arguments.named.items()}
        may_copy = target is not None
        plan = plan_launch(self._name, kernel, counts, counts_groups, operands, staging, may_copy)
        if not staging:
            return plan
        return staging.around(
            lambda _, converted: call(self._plans, self._plan_launch, head, (), converted, False)
        )

    def _map(self, is_tracked: bool, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        return call(self._plans, self._plan_map, is_tracked, positional, named, OUT in named)

    def _plan_map(
        self, is_tracked: bool, positional: tuple[Any, ...], named: dict[str, Any]
    ) -> _native.Plan | Call:
        overloads = [signature for signature in self._overloads if not signature.is_entry_point]
        if not overloads:
            raise ArgumentError(
                f"'{self._name}' is an entry point; use its launch or launch_groups"
            )
        names = (p.name for p in overloads[0].parameters if p.direction != "out")
        arguments = Arguments(positional, named, names)
        match = best_match(overloads, self._generics, arguments, self._source.declarations)
        if match.staging:
            return match.staging.around(functools.partial(self._map, is_tracked))
        planner = MapPlanner(self._source, match, arguments)
        plain = functools.partial(self._map, False)
        tracked = [
            leaf for leaf in arguments.leaves if leaf.needs_gradient or leaf.may_have_tangent
        ]
        if is_tracked and tracked:
            from argot import _autograd

            return _autograd.plan(match, tracked, self._source, _untracked, plain)
        plan = planner.plan(plain)
        if planner.entry:
            self._latest = planner.entry, planner.device
        return plan


def _untracked(source: Source, name: str) -> Call:
    return functools.partial(Function(source, name)._map, False)


def _frozen(size: Any) -> Any:
    try:
        return tuple(map(operator.index, size))
    except TypeError:
        return parse_size(size)
