"""Writes the source that joins a caller's functions to the traversals of the module argot.graph."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from argot._leaves import Leaf
from argot._native import Lanes, Schedule
from argot._scalars import BY_TAG, DType, Scalar, Shape
from argot.graph._inputs import Input
from argot.graph._structure import Relation

G = "argot.graph"


def _function(head: str, *body: str) -> list[str]:
    return [f"{head} {{", *(f"    {line}" for line in body), "}"]


def _forward(result: str, name: str, *parameters: str) -> str:
    """A method that calls the free function of its name."""
    arguments = ", ".join(parameter.split()[-1] for parameter in parameters)
    return f"{result} {name}({', '.join(parameters)}) {{ return argot_{name}({arguments}); }}"


_OWN, _EDGE, _FEATURE = "argot_Own argot_own", f"{G}.Edge argot_edge", "uint argot_feature"
_STATE, _COMMON = "argot_Reducer.State argot_state", "argot_Common argot_shared"
_SHARE = (f"inout {_COMMON}", "bool argot_is_edge", f"inout {_STATE}")
_ADD = (f"inout {_STATE}", _OWN, _COMMON, _EDGE, _FEATURE)
_PHASED_MEMBERS = (
    "typealias Common = argot_Common;",
    _forward("Common", "common", _OWN, _EDGE),
    _forward("void", "share", *_SHARE),
    _forward("void", "add", *_ADD),
    f"override Reducer.State foldAcrossFeatures<G : {G}.IRelation>(G g, G.Row r, uint f, bool has)",
    f"{{ return {G}.detail.foldInPhases(g, this, r, f, has); }}",
)


def count_of(leaf: Leaf) -> int:
    return math.prod(leaf.shape)


def array_of(scalar: Scalar, count: int) -> str:
    return f"Array<{scalar.spelling}, {count}>"


def wide(leaf: Leaf) -> Scalar:
    """What its scalars are reduced as."""
    return BY_TAG["f32"] if leaf.scalar.tag == "f16" else leaf.scalar


def flat(leaf: Leaf) -> str:
    """The array in which its scalars are reduced."""
    return array_of(wide(leaf), count_of(leaf))


def to_flat(leaf: Leaf, value: str) -> str:
    value = _cast(array_of(leaf.scalar, count_of(leaf)), value)
    return value if wide(leaf) is leaf.scalar else f"{G}.detail.convertEach<float>({value})"


def from_flat(leaf: Leaf, value: str) -> str:
    narrow = value if wide(leaf) is leaf.scalar else f"{G}.detail.convertEach<half>({value})"
    return _cast(leaf.spelling, narrow)


def each(reducer: str, leaf: Leaf) -> str:
    return f"{G}.Each<{G}.{reducer}<{wide(leaf).spelling}>, {count_of(leaf)}>"


def _cast(spelling: str, value: str) -> str:
    return f"reinterpret<{spelling} >({value})"


class Output(NamedTuple):
    name: str
    spelling: str
    dtype: DType
    shape: Shape
    is_per_wave: bool = False  # It gains a first axis, for the waves, and starts as zeros.


class Value(NamedTuple):
    """One of the aggregations that share a traversal."""

    reducer: str
    expression: str
    state_scalars: int
    # Of a softmax whose features share a score: that, from `define_common`, and the flat value.
    scored: tuple[str, str] | None = None
    combines_cheaply: bool = True


class Text:
    """The user's names are in scope, so each of its own starts with `argot_`."""

    def __init__(self, features: int, is_reversed: bool = False) -> None:
        self.features = features
        self.own_side = "source" if is_reversed else "destination"
        self.inputs: list[Input] = []
        self.outputs: list[Output] = []
        self.values: list[Value] = []
        self.declarations: list[str] = []
        self.numbers: dict[str, int] = {}  # Uniforms that stay the same from call to call.
        self.most_groups = 65535  # The least that Vulkan allows.
        # Statements: for each wave at its start, each edge, each row, and each wave at its end.
        self.before: list[str] = []
        self.per_edge: list[str] = []
        self.per_row: list[str] = []
        self.after: list[str] = []
        self._common: dict[str, tuple[str, str]] = {}
        self._locals = 0

    def fresh(self) -> str:
        self._locals += 1
        return f"argot_{self._locals}"

    def define(self, lines: list[str], spelling: str, value: str | Sequence[str]) -> str:
        """Adds a variable to some statements, and gives its name."""
        name = self.fresh()
        initializer = value if isinstance(value, str) else f"{{ {', '.join(value)} }}"
        lines.append(f"{spelling} {name} = {initializer};")
        return name

    def define_common(self, spelling: str, value: str) -> str:
        """A variable for each edge, whose value reads no array that has features."""
        name = self.fresh()
        self._common[name] = spelling, value
        return name

    def index(self, row: str, has_features: bool) -> str:
        return f"{row} * {self.features}u + argot_feature" if has_features else row

    def add_output(self, spelling: str, dtype: DType, shape: Shape, per_wave: bool = False) -> str:
        self.outputs.append(
            Output(f"argot_out{len(self.outputs)}", spelling, dtype, shape, per_wave)
        )
        return self.outputs[-1].name

    def state(self, position: int) -> str:
        """That of one of the values, in `per_row`, once all of them are there."""
        return "argot_state" + "._1" * position + "._0" * (position != len(self.values) - 1)

    def scalars(self, *sides: str) -> int:
        return sum(count_of(i.leaf) for i in self.inputs if i.leaf and self._role(i) in sides)

    def _role(self, of: Input) -> str:
        if of.side in ("source", "destination"):
            return "own" if of.side == self.own_side else "other"
        return of.side

    def read(self, of: Input) -> str:
        rows = {"own": "argot_row", "other": "argot_edge.source", "edge": "argot_edge.index"}
        row = rows.get(self._role(of), "0")
        if of.has_features and of.features != self.features:
            sharing = max(self.features // of.features, 1)
            return of.read_at(f"{row} * {of.features}u + argot_feature / {sharing}u")
        return of.read_at(self.index(row, of.has_features))

    def source(self, of: Relation, schedule: Schedule, cuts_rows: bool) -> str:
        relation = of.spelling
        is_phased = schedule.lanes is Lanes.Features and (bool(self._common) or of.hit_rate < 1)
        lines = [
            f"import {G};",
            f"static const {G}.Lanes argot_lanes = {G}.Lanes.{schedule.lanes.name};",
            f"uniform {relation} argot_relation;",
            "uniform uint argot_rows, argot_per_group, argot_first_wave;",
            *(f"uniform uint {name};" for name in self.numbers),
            f"static const uint argot_group_size = {schedule.group_size};",
            "static uint argot_wave;",
            *(i.declaration for i in self.inputs),
            *(f"RWStructuredBuffer<{o.spelling} > {o.name};" for o in self.outputs),
            *self.declarations,
            *self._adapters(is_phased),
        ]
        whole = "argot_relation"
        if cuts_rows:
            whole = f"{G}.detail.ShortRows<{relation} >(argot_relation, argot_longest)"
            lanes = f"{G}.Lanes.{'Features' if schedule.lanes is Lanes.Features else 'Edges'}"
            lines += [
                "uniform uint argot_longest;",
                "StructuredBuffer<uint3> argot_spans;",
                "RWByteAddressBuffer argot_partials;",
                *self._entry(
                    "argot_reduce_pieces",
                    schedule,
                    f"{G}.detail.reducePieces<{lanes}>(argot_relation, argot_spans,"
                    " argot_Message(), argot_partials, argot_part);",
                    *self.after,
                ),
                *self._entry(
                    "argot_merge_pieces",
                    schedule,
                    f"{G}.detail.mergePieces<{lanes}, argot_Reducer>(argot_spans, argot_partials,"
                    " argot_Sink(), argot_part);",
                ),
            ]
        call = f"{G}.aggregate<argot_lanes>({whole}, argot_Message(), argot_Sink(), argot_part);"
        return "\n".join(lines + self._entry("argot_aggregate", schedule, call, *self.after)) + "\n"

    def _adapters(self, is_phased: bool) -> list[str]:
        """The bodies are free functions, where no member hides a name of the user's."""
        *others, last = self.values or [Value(f"{G}.Sum<int>", "0", 1)]
        reducer, value = last.reducer, last.expression
        for other in reversed(others):
            reducer = f"{G}.Both<{other.reducer}, {reducer} >"
            value = f"makeTuple({other.expression}, {value})"
        own = [i for i in self.inputs if self._role(i) == "own"]
        constant = [i for i in self.inputs if i.side in ("shared", "uniform")]
        interface = "detail.IPhasedMessage" if is_phased else "IMessage"
        fields = " ".join(f"{i.spelling} {i.variable};" for i in own)
        return [
            f"typealias argot_Reducer = {reducer};",
            f"struct argot_Own {{ uint argot_none; {fields} }}",
            *_function(
                "argot_Own argot_open(uint argot_row, uint argot_feature)",
                f"return {{ {', '.join(['0', *map(self.read, own)])} }};",
            ),
            *_function(
                f"argot_Reducer.Value argot_compute({_OWN}, {_EDGE}, {_FEATURE})",
                *self._edge_variables(),
                *(f"{of} {name} = {common};" for name, (of, common) in self._common.items()),
                *self.per_edge,
                f"return {value};",
            ),
            *_function(
                f"void argot_store(uint argot_row, {_FEATURE}, {_STATE})",
                *(f"let {i.variable} = {self.read(i)};" for i in own + constant),
                *self.per_row,
            ),
            *(self._phases() if is_phased else ()),
            *_function(
                f"struct argot_Message : {G}.{interface}",
                "typealias Reducer = argot_Reducer;",
                "typealias Own = argot_Own;",
                _forward("Own", "open", "uint argot_row", _FEATURE),
                _forward("Reducer.Value", "compute", _OWN, _EDGE, _FEATURE),
                *(_PHASED_MEMBERS if is_phased else ()),
            ),
            *_function(
                f"struct argot_Sink : {G}.ISink<argot_Reducer.State>",
                _forward("void", "store", "uint argot_row", _FEATURE, _STATE),
            ),
        ]

    def _edge_variables(self) -> list[str]:
        return [
            f"let {i.variable} = argot_own.{i.variable};"
            if self._role(i) == "own"
            else f"let {i.variable} = {self.read(i)};"
            for i in self.inputs
        ]

    def _phases(self) -> list[str]:
        shares, adds = [], []
        for position, value in enumerate(self.values):
            state = self.state(position)
            if value.scored is None:
                lifted = f"{value.reducer}.lift({value.expression})"
                adds.append(f"{state} = {value.reducer}.combine({state}, {lifted});")
            else:
                score, values = value.scored
                field = f"argot_shared.{score}"
                shares.append(f"{field} = {G}.detail.weigh({state}, {field}, argot_is_edge);")
                adds.append(f"{G}.detail.addWeighted({state}, {score}, {values});")
        fields = " ".join(f"{of} {name};" for name, (of, _) in self._common.items())
        return [
            f"struct argot_Common {{ uint argot_none; {fields} }}",
            *_function(
                f"argot_Common argot_common({_OWN}, {_EDGE})",
                "uint argot_feature = 0;",
                *self._edge_variables(),
                f"return {{ {', '.join(['0', *(value for _, value in self._common.values())])} }};",
            ),
            *_function(f"void argot_share({', '.join(_SHARE)})", *shares),
            *_function(
                f"void argot_add({', '.join(_ADD)})",
                *self._edge_variables(),
                *(f"let {name} = argot_shared.{name};" for name in self._common),
                *self.per_edge,
                *adds,
            ),
        ]

    def _entry(self, name: str, schedule: Schedule, *body: str) -> list[str]:
        wave = f"[WaveSize({schedule.wave_size})]" if schedule.wave_size else ""
        return _function(
            f"[numthreads({schedule.group_size}, 1, 1)]{wave}\n"
            f"void {name}(uint argot_group : SV_GroupID, uint argot_local : SV_GroupIndex)",
            *self.before,
            f"let argot_part = {G}.Share.ofWave(argot_rows, argot_per_group, {self.features},"
            f" argot_group, argot_local, {schedule.group_size});",
            f"argot_wave = argot_first_wave + argot_group * {schedule.most_waves}"
            " + argot_local / WaveGetLaneCount();",
            *body,
        )
