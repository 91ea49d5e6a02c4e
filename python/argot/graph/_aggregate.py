"""The calls. Each is planned once for a graph and its arrays' layouts."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np

from argot._errors import ArgumentError
from argot._function import Function
from argot._operands import Arguments, Path
from argot._report import Report
from argot.graph._forward import Aggregation
from argot.graph._graph import Displacements, Graph, planned
from argot.graph._inputs import STAND_INS, as_dict
from argot.graph._iteration import Iteration
from argot.graph._paging import stream
from argot.graph._partition import Partition
from argot.graph._request import Dot, LanesName, Reduce, Request, parse_margin
from argot.graph._stored import parse_count
from argot.graph._structure import Stored, Structure
from argot.graph._tiled import Tiled, fits_tiles
from argot.graph._traversal import Traversal

_Named: TypeAlias = dict[str, Any]
_Message: TypeAlias = Function | Sequence[Function]


class Arrays(TypedDict, total=False):
    src: Mapping[str, Any]
    dst: Mapping[str, Any]
    edge: Mapping[str, Any]
    params: Mapping[str, Any]


class Options(Arrays, total=False):
    reduce: Reduce | Sequence[Reduce]
    node: Function | None
    lanes: LanesName | None


def _request(message: _Message, options: Options, *others: str) -> Request:
    _check_names(options, Options, *others)
    return Request.of(
        message, options.get("reduce", "sum"), options.get("node"), options.get("lanes")
    )


def _check_names(given: Mapping[str, Any], known: Any, *others: str) -> None:
    if unknown := given.keys() - known.__optional_keys__:
        listed = ", ".join((*known.__annotations__, *others))
        raise ArgumentError(f"there is no option '{unknown.pop()}'; there are: {listed}")


def _named(arrays: Mapping[str, Any]) -> _Named:
    named: _Named = {}
    for group in Arrays.__annotations__:
        value = arrays.get(group)
        named[group] = (
            {} if value is None else value if type(value) is dict else as_dict(group, value)
        )
    for group in ("src", "dst", "params"):
        for name, value in named[group].items():
            if type(value) in (Displacements, Dot):
                raise ArgumentError(
                    f"'{group}.{name}' stands for an edge array, so it goes in 'edge'"
                )
    named |= {group: {} for group in STAND_INS}
    for name, value in named["edge"].items():
        if type(value) is Displacements:
            box = {"box": value.box} if value.box else {}
            named["displacements"][name] = {"positions": value.positions} | box
        elif type(value) is Dot:
            named["products"][name] = {"dst": value.dst, "src": value.src}
    if stand_ins := named["displacements"] | named["products"]:
        named["edge"] = {n: v for n, v in named["edge"].items() if n not in stand_ins}
    return named


class _Untracked:
    def __init__(self, aggregation: Aggregation, arguments: Arguments) -> None:
        self._aggregation, (text, _) = aggregation, aggregation.forward()
        self._results = [output.name for output in text.outputs]
        relation = aggregation.structure.forward
        self.traversal = Traversal(aggregation.source, text, relation, arguments, aggregation.lanes)

    def __call__(self, named: _Named) -> Any:
        outputs = self.traversal.run(self._aggregation.bind(named))
        return self._aggregation.assemble([outputs[name] for name in self._results])


class _ThenNode:
    """Under autograd the node function is an aggregation of its own, with one edge in each row."""

    def __init__(self, aggregation: Aggregation, request: Request, named: _Named) -> None:
        assert aggregation.node is not None and request.node is not None
        node = aggregation.node.signature
        if aggregation.results[0].is_differentiable and not node.is_differentiable:
            raise ArgumentError(
                f"autograd tracks an argument, but '{node.name}' is not [Differentiable]"
            )
        rows = aggregation.structure.destinations
        loops = np.arange(rows + 1, dtype=np.uint32)
        self._loops = Graph(Stored(loops, loops[:-1], rows))
        self._node = Request(request.node, "sum", None, None, is_partial=True)
        parameters = node.parameters[: len(aggregation.reductions)]
        self._names = [parameter.name for parameter in parameters]
        messages = tuple(message for message, _ in request.siblings())
        self._first = _plan(
            aggregation.structure,
            request._replace(message=messages, node=None, is_partial=True),
            named,
        )
        self.traversal: Traversal = self._first.traversal

    def __call__(self, named: _Named) -> Any:
        results = dict(zip(self._names, self._first(named), strict=True))
        params = {name: value for name, value in named["params"].items() if name not in results}
        return _run(
            self._loops, self._node, _named({"dst": named["dst"] | results, "params": params})
        )


def _plan(structure: Structure, request: Request, named: _Named) -> Any:
    arguments = Arguments((), named)
    aggregation = Aggregation(structure, request, arguments)
    tracked = [leaf for leaf in arguments.leaves if leaf.needs_gradient]
    # Autograd itself refuses a tangent, where passing it by would drop it.
    if not tracked and not any(leaf.may_have_tangent for leaf in arguments.leaves):
        return (Tiled if fits_tiles(aggregation) else _Untracked)(aggregation, arguments)
    if aggregation.node is not None:
        return _ThenNode(aggregation, request, named)
    from argot.graph._autograd import Tracked

    return Tracked(aggregation, arguments, tracked)


def _run(graph: Graph, request: Request, named: _Named) -> Any:
    return planned(graph, _plan, request, named)(named)


def aggregate(
    graph: Graph | Partition,
    message: _Message,
    *,
    memory: float | None = None,
    out: Any = None,
    **options: Unpack[Options],
) -> Any:
    """Applies `message` to each edge, and reduces the results for each destination.

    A list of messages shares one traversal, and gives a tuple.

    src, dst, edge: Arrays with a row for each source, destination or edge, by parameters' names.
        An edge's may also be `dot(...)` or the graph's `displacements`.
    params: What all edges share, likewise.
    reduce: "sum", "mean", "min", "max", "product", softmax(score) or a Reducer; or a list of them.
    node: A function of each destination's results, and then of what is in `dst` and `params`.
    lanes: Overrides the schedule, with "rows", "edges", "packed" or "features".
    memory: For a graph from `load`, the bytes that it may hold as it streams pages of rows.
    out: With `memory`, where the results go, such as a mapped file.
    """
    request, named = _request(message, options, "memory", "out"), _named(options)
    if memory is None and out is None and not isinstance(graph, Partition):
        return _run(graph, request, named)

    def run(part: Graph, arrays: _Named) -> Any:
        return _run(part, request, arrays)

    if named["displacements"]:
        raise ArgumentError(
            "displacements can't be paged or partitioned; give the positions in 'src' and 'dst'"
        )
    if memory is None and out is not None:
        raise ArgumentError("'out' goes with 'memory'")
    if not isinstance(graph, Graph):
        if memory is not None or not isinstance(graph, Partition):
            raise ArgumentError("'memory' needs a graph from 'load'")
        return graph._aggregate(run, named)
    is_whole = isinstance(memory, float) and memory.is_integer()
    budget = parse_count(
        "memory", int(memory) if memory and is_whole else memory, least=1, most=2**62
    )
    return stream(graph._saved("memory"), run, named, budget, out)


class Plan:
    """An aggregation that is scheduled and compiled. `prepare` makes one."""

    def __init__(self, graph: Graph, request: Request, named: _Named) -> None:
        self._graph, self._request = graph, request
        self._named = {group: dict(arrays) for group, arrays in named.items()}
        plan = planned(graph, _plan, request, named)
        self._traversal: Traversal | Tiled = plan if isinstance(plan, Tiled) else plan.traversal
        self._traversal.compile()

    def __call__(self, **arrays: Unpack[Arrays]) -> Any:
        """Runs it on the arrays that `prepare` was given, but for those that are named here."""
        named = self._named
        if arrays:
            _check_names(arrays, Arrays)
            given = _named(arrays)
            # A name that is new to its group has moved there.
            moved = {name for group in given for name in given[group] if name not in named[group]}
            named = {
                group: {n: v for n, v in named[group].items() if n not in moved} | given[group]
                for group in named
            }
        return _run(self._graph, self._request, named)

    def explain(self) -> str:
        """Which schedule was chosen, and why."""
        return self._traversal.explanation

    def report(self) -> Report:
        """What the target made of its main kernel."""
        return self._traversal.kernel.report()


def prepare(graph: Graph, message: _Message, **options: Unpack[Options]) -> Plan:
    """Does all that `aggregate` would but run."""
    return Plan(graph, _request(message, options), _named(options))


def _plan_steps(structure: Structure, head: tuple[Request, Path, bool], named: _Named) -> Iteration:
    request, state, watches = head
    arguments = Arguments((), named)
    return Iteration(Aggregation(structure, request, arguments), arguments, state, watches)


def iterate(
    graph: Graph,
    message: _Message,
    state: Any,
    *,
    steps: int,
    tolerance: float | None = None,
    **options: Unpack[Options],
) -> tuple[Any, int]:
    """Aggregates up to `steps` times, and gives the last result and the number of steps taken.

    Wherever the array `state` is in `src` or `dst`, or is the positions behind displacements, each
    step puts the result of the one before.
    It stops early at a step that changes no value by more than `tolerance`.
    """
    request, named = _request(message, options, "steps", "tolerance"), _named(options)
    steps = parse_count("steps", steps, least=1)
    tolerance = None if tolerance is None else parse_margin("tolerance", tolerance)
    places: list[Path] = [(g, n) for g in ("src", "dst") for n, v in named[g].items() if v is state]
    moving = named["displacements"].items()
    places += [("displacements", n, "positions") for n, v in moving if v["positions"] is state]
    if not places:
        raise ArgumentError("'state' needs to be one of the arrays in 'src' or 'dst'")
    head = (request, places[0], tolerance is not None)
    iteration: Iteration = planned(graph, _plan_steps, head, named)
    return iteration.run(named, steps, tolerance)
