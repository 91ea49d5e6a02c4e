"""The wheel's commands. It is outside the package so that they start without importing NumPy."""

import os
import signal
import sys


def _run(tool: str) -> None:
    program = os.path.join(os.path.dirname(__file__), "argot", "_prefix", "bin", tool)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])


def __getattr__(name: str) -> object:
    if not name.startswith("argot"):
        raise AttributeError(name)
    return lambda: _run(name.replace("_", "-"))
