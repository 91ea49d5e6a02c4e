"""Compute kernels in Slang or HLSL, run on NumPy and PyTorch arrays.

k = argot.load("kernels.slang")
k.blur.launch((width, height), src=a, dst=b)
y = k.gelu(x)
"""

import importlib as _importlib
import typing as _typing

from argot import _native
from argot._array import Array, to_device
from argot._errors import ArgumentError, CompileError, CompileWarning, Error
from argot._function import Function
from argot._matmul import matmul
from argot._module import Module, compile, load
from argot._report import Report

__version__: str = _native.version
__all__ = [
    "ArgumentError",
    "Array",
    "CompileError",
    "CompileWarning",
    "Error",
    "Function",
    "Module",
    "Report",
    "compile",
    "load",
    "matmul",
    "to_device",
]

for _name in __all__:
    globals()[_name].__module__ = __name__


# `argot.graph` needs no import of its own, and costs nothing until it is used.
if _typing.TYPE_CHECKING:
    from argot import graph as graph
else:

    def __getattr__(name: str) -> object:
        if name != "graph":
            raise AttributeError(f"module 'argot' has no attribute '{name}'")
        return _importlib.import_module("argot.graph")
