import codecs
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from argot import _c
from argot._device import Place
from argot._errors import ArgumentError
from argot._function import Function
from argot._source import Options, Source

_Path: TypeAlias = str | os.PathLike[str]


class CompileOptions(TypedDict, total=False):
    target: str | None
    defines: Mapping[str, object]
    include_paths: Iterable[_Path]
    conformances: Iterable[str]
    fp_mode: Literal["default", "precise", "fast"]
    unchecked: bool


class Module:
    """A source that has been checked. Each of its functions is an attribute, and an item.

    A function in a namespace is only an item: `module["noise.perlin"]`.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._functions = {name: Function(source, name) for name in source.declarations.functions}
        vars(self).update(self._functions | vars(self))

    def __getitem__(self, name: str) -> Function:
        if name not in self._functions:
            raise KeyError(self._lacks(name))
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        raise AttributeError(name if name.startswith("_") else self._lacks(name))

    def __repr__(self) -> str:
        return f"<argot.Module {os.fsdecode(self._source.name)}: {', '.join(self._functions)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self._source,)

    def _lacks(self, name: str) -> str:
        listed = ", ".join(self._functions) or "none"
        return f"{os.fsdecode(self._source.name)} has no function '{name}'; it has: {listed}"


def _macro(value: object) -> str:
    return "1" if value is None else str(int(value) if isinstance(value, bool) else value)


def _options(given: CompileOptions) -> Options:
    if unknown := given.keys() - CompileOptions.__optional_keys__:
        known = ", ".join(CompileOptions.__annotations__)
        raise ArgumentError(f"there is no option '{unknown.pop()}'; there are: {known}")
    for name in ("include_paths", "conformances"):
        if isinstance(value := given.get(name), str | os.PathLike):
            raise ArgumentError(f"'{name}' needs a list, and got {value!r}")
    if (fp_mode := given.get("fp_mode", "default")) not in _c.FP_MODES:
        raise ArgumentError(f"'fp_mode' needs one of {', '.join(_c.FP_MODES)}, and got {fp_mode!r}")
    if (target := given.get("target")) is not None:
        Place.parse(target)
    return Options(
        target,
        [(name, _macro(value)) for name, value in given.get("defines", {}).items()],
        # Kernels are compiled later, perhaps from another working directory.
        [os.fsencode(os.path.abspath(folder)) for folder in given.get("include_paths", ())],
        list(given.get("conformances", ())),
        _c.COMPILE_UNCHECKED if given.get("unchecked") else 0,
        _c.FP_MODES.index(fp_mode),
    )


def load(path: _Path, **options: Unpack[CompileOptions]) -> Module:
    """Reads and checks a .slang or .hlsl file. Each kernel is compiled when it is first called.

    target: Where kernels run, such as "spirv". By default, the arrays' device decides.
    defines: Macros, by name.
    include_paths: Folders for `import` and `#include`.
    conformances: Types that the host may put in an interface, each "TYPE:INTERFACE=ID".
    fp_mode: "default", "precise" or "fast".
    unchecked: Leave out the bounds checks.
    """
    with open(path, "rb") as file:
        text = file.read()
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = text.decode("utf-16").encode()  # Generated code is appended, in UTF-8.
    return Module(Source(os.fsencode(os.path.abspath(path)), text, _options(options)))


def compile(source: str, *, name: str = "<source>", **options: Unpack[CompileOptions]) -> Module:
    """As `load`, from text. Messages give `name`, and one that ends in .hlsl makes it HLSL."""
    if not isinstance(source, str):
        raise ArgumentError(f"'source' needs text, and got {source!r}; argot.load reads a file")
    return Module(Source(os.fsencode(name), source.encode(), _options(options)))
