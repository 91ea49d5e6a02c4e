"""Plans the launch of an entry point."""

import operator
import re
import struct
from collections.abc import Mapping
from typing import Any

from argot import _native
from argot._binder import Binder
from argot._errors import ArgumentError
from argot._operands import Operand
from argot._signature import Signature, Variable
from argot._source import Kernel
from argot._staging import Staging

_INVOCATIONS = "argot_invocations"
_MAX_COUNT = 2**32 - 1


def parse_size(size: Any) -> tuple[int, ...]:
    """The counts along x, y and z."""
    try:
        counts = [operator.index(n) for n in (size if isinstance(size, tuple) else (size,))]
    except TypeError:
        counts = []
    if not 1 <= len(counts) <= 3 or not all(0 <= count <= _MAX_COUNT for count in counts):
        raise ArgumentError(
            f"a launch's size needs one to three integers from 0 to 2**32 - 1, and got {size!r}"
        )
    return (*counts, 1, 1)[:3]


def find_parameters(
    function: str, declared: Mapping[str, Variable], operands: Mapping[str, Operand]
) -> dict[str, Variable | None]:
    """For each name, what it stands for; None if that is only a part, as `sky.sampler` is."""
    # A resource in a namespace has a dotted name, and a loose uniform only its own.
    roots = {name.split(".")[end] for name in declared for end in (0, -1)}
    for name in operands:
        if re.split(r"[.\[]", name)[0] not in roots:
            listed = f"it has: {', '.join(declared)}" if declared else "it has none"
            raise ArgumentError(f"'{function}' has no parameter '{name}'; {listed}")
    return {name: declared.get(name) for name in operands}


def uniforms_of(signature: Signature) -> dict[str, Variable]:
    return {p.name: p for p in signature.parameters if not p.semantic.upper().startswith("SV_")}


def is_constant(variable: Variable | None) -> bool:
    return variable is not None and not variable.type.is_writable


def plan_launch(
    name: str,
    kernel: Kernel,
    counts: tuple[int, ...],
    counts_groups: bool,
    operands: Mapping[str, tuple[Operand, Variable | None]],
    staging: Staging,
    may_copy: bool,
) -> _native.Plan:
    binder = Binder(kernel, staging, may_copy)
    for parameter, (operand, variable) in operands.items():
        binder.bind(parameter, operand, is_constant(variable))
    if counts_groups:
        binder.plan.set_groups(counts)
        return binder.plan

    group = tuple(kernel.function.group_size)
    binder.plan.set_groups([-(-count // size) for count, size in zip(counts, group, strict=True)])
    try:
        binder.bind_constant(_INVOCATIONS, struct.pack("3I", *counts))
    except ArgumentError:  # The compiler adds it only to a kernel with no barrier.
        if any(count % size for count, size in zip(counts, group, strict=True)):
            raise ArgumentError(
                f"'{name}' has a barrier, so it needs whole groups of {group}, and got {counts}"
                " invocations; use launch_groups"
            ) from None
    return binder.plan
