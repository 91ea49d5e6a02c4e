import json
from typing import Any

from argot import _c


class Error(Exception):
    """Any failure of Argot's, such as a missing device or a kernel's failed `assert`."""


class ArgumentError(Error, TypeError, ValueError):
    """An argument is missing, or has the wrong name, dtype, shape, device or value."""


class CompileError(Error):
    """The source is wrong. `diagnostics` has a dict for each error and warning."""

    def __init__(self, message: str, diagnostics: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics or []


class CompileWarning(UserWarning):
    """A warning about the source."""


def parse_diagnostics(lines: str) -> list[dict[str, Any]]:
    # Not splitlines, which also splits at separators that JSON leaves unescaped.
    return [json.loads(line) for line in lines.split("\n") if line]


def make_error(status: int, message: str, diagnostics: str) -> Exception:
    if diagnostics:
        return CompileError(message, parse_diagnostics(diagnostics))
    if status == _c.STATUS_OUT_OF_MEMORY:
        return MemoryError(message)
    return ArgumentError(message) if status == _c.STATUS_INVALID else Error(message)
