"""A source text with its options, and the code that has been made from it."""

import dataclasses
import json
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from argot import _c, _native
from argot._device import Device
from argot._errors import CompileWarning, parse_diagnostics
from argot._signature import Declarations, Type

# A target, an architecture, a format and the plugin's options.
Choice: TypeAlias = tuple[str, str, str, tuple[tuple[str, str], ...]]


@dataclasses.dataclass
class Options:
    target: str | None
    defines: list[tuple[str, str]]
    include_paths: list[bytes]
    conformances: list[str]
    compile_flags: int
    fp_mode: int
    # Each kernel of a source is compiled apart, and would repeat these.
    warnings_given: set[str] = dataclasses.field(default_factory=set)


class Kernel:
    """An entry point on a device."""

    def __init__(self, device: Device, program: _native.Program) -> None:
        self.device = device
        self.function = device.context.load(program)
        self._slots: dict[str, tuple[int, dict[str, Any]]] = {}

    def find(self, name: str) -> tuple[int, dict[str, Any]]:
        """The slot of a name such as `scene.lights[1]`, and its type as reflection gives it."""
        if name not in self._slots:
            slot, described = self.function.find(name)
            self._slots[name] = slot, json.loads(described)
        return self._slots[name]


class Entry(NamedTuple):
    """All that decides a kernel's code, but the target."""

    source: "Source"
    name: str
    generic_arguments: tuple[str, ...] = ()
    masks_surplus: bool = False

    def compile(self, choice: Choice, flags: int = 0) -> _native.Program:
        flags |= _c.BUILD_MASK_SURPLUS * self.masks_surplus
        return self.source.compile([choice], [self.name], self.generic_arguments, flags)

    def load(self, device: Device) -> Kernel:
        kernels, key = self.source.kernels, (self[1:], device)
        if key not in kernels:
            kernels[key] = Kernel(device, self.compile(device.choice))
        return kernels[key]


class Source:
    def __init__(self, name: bytes, text: bytes, options: Options) -> None:
        self.name, self.text, self.options = name, text, options
        self.kernels: dict[object, Kernel] = {}
        self._declarations: Declarations | None = None
        self._extensions: dict[str, Source] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.name, self.text, self.options)

    def extend(self, text: str) -> "Source":
        """This source and then `text`, which sees all that it declares, even what is private."""
        if text not in self._extensions:
            whole = self.text + b'\n\n#line 1 "<generated>"\n' + text.encode()
            self._extensions[text] = Source(self.name, whole, self.options)
        return self._extensions[text]

    @property
    def declarations(self) -> Declarations:
        """The first use checks the source."""
        # Not functools.cached_property: in Python 3.11 it has a lock, which a fork may leave held.
        if self._declarations is None:
            program = self.compile([], [], [], _c.BUILD_CHECK_ONLY)
            self._declarations = Declarations(json.loads(program.text(_c.PART_DECLARATIONS)))
        return self._declarations

    def type_named(self, spelling: str) -> Type:
        probe = self.extend(f"void argot_probe({spelling} value) {{}}\n")
        return probe.declarations.functions["argot_probe"][0].parameters[0].type

    def compile(
        self,
        choices: Sequence[Choice],
        entry_points: Sequence[str],
        generic_arguments: Sequence[str],
        flags: int,
    ) -> _native.Program:
        options = self.options
        program = _native.compile(
            self.name,
            self.text,
            choices,
            entry_points,
            generic_arguments,
            options.conformances,
            options.defines,
            options.include_paths,
            flags,
            options.compile_flags,
            options.fp_mode,
        )
        for found in parse_diagnostics(program.text(_c.PART_WARNINGS_JSON)):
            file, line = found.get("file", self.name.decode(errors="replace")), found.get("line", 0)
            if (key := f"{file}:{line}:{found['message']}") not in options.warnings_given:
                options.warnings_given.add(key)
                warnings.warn_explicit(found["message"], CompileWarning, file, line)
        return program
