"""What a caller asks for, apart from the arrays: the functions, and how to reduce."""

import dataclasses
import math
import numbers
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from argot._errors import ArgumentError
from argot._function import Function
from argot._native import Lanes
from argot._source import Source

BUILT_IN = ("sum", "mean", "min", "max", "product")


@dataclasses.dataclass(frozen=True)
class Reducer:
    """A reducer of your own, from functions of the message's module.

    `combine` must be associative and commutative. Only gradients need `remove(total, part)`, which
    gives what `part` was combined with to make `total`.
    """

    identity: Function
    lift: Function
    combine: Function
    finalize: Function
    remove: Function | None = dataclasses.field(default=None, kw_only=True)


@dataclasses.dataclass(frozen=True)
class Softmax:
    score: Function
    threshold: float


def parse_margin(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or not float(value) >= 0:
        raise ArgumentError(f"'{name}' needs a number that is not negative, and got {value!r}")
    return float(value)


def softmax(score: Function, *, threshold: float = math.inf) -> Softmax:
    """The reducer that takes the messages' mean, weighted by the softmax of `score` over a row.

    threshold: Lets it skip a tile of edges whose scores are all this far below the highest so far.
    """
    return Softmax(score, parse_margin("threshold", threshold))


@dataclasses.dataclass(frozen=True)
class Dot:
    dst: str
    src: str


def dot(*, dst: str, src: str) -> Dot:
    """Stands for an edge array of the dot products of two arrays' last axes, and takes no memory.

    The arguments are those arrays' names in `dst` and `src`. Under a softmax over a dense graph,
    the products are worked out in tiles.
    """
    for group, name in (("dst", dst), ("src", src)):
        if not isinstance(name, str):
            kind = type(name).__name__
            raise ArgumentError(f"'dot' needs the name of an array in '{group}', and got a {kind}")
    return Dot(dst, src)


Reduce: TypeAlias = Literal["sum", "mean", "min", "max", "product"] | Reducer | Softmax
LanesName: TypeAlias = Literal["rows", "edges", "packed", "features"]


class Request(NamedTuple):
    """It keys a graph's plans, so it is checked only when it is new."""

    message: Function | tuple[Function, ...]
    reduce: Reduce | tuple[Reduce, ...]
    node: Function | None
    lanes: LanesName | None
    # Names may be left over, since this is one half of the caller's request.
    is_partial: bool = False

    @classmethod
    def of(cls, message: Any, reduce: Any, node: Any, lanes: Any) -> "Request":
        request = cls(_frozen(message), _frozen(reduce), node, lanes)
        try:
            hash(request)
        except TypeError:
            request.source()
            request.siblings()
            request.forced_lanes()
        return request

    def siblings(self) -> list[tuple[Function, Reduce]]:
        messages = self.message if isinstance(self.message, tuple) else (self.message,)
        reduces = self.reduce if isinstance(self.reduce, tuple) else (self.reduce,) * len(messages)
        if len(reduces) != len(messages) or not messages:
            raise ArgumentError(f"there are {len(messages)} messages, and {len(reduces)} reducers")
        for reduce in reduces:
            is_built_in = isinstance(reduce, str) and reduce in BUILT_IN
            if not is_built_in and not isinstance(reduce, Reducer | Softmax):
                raise ArgumentError(
                    f"'reduce' needs one of {', '.join(BUILT_IN)}, softmax(score) or a Reducer,"
                    f" and got {reduce!r}"
                )
        return list(zip(messages, reduces, strict=True))

    def forced_lanes(self) -> Lanes | None:
        if self.lanes not in (None, *get_args(LanesName)):
            raise ArgumentError(
                f"'lanes' needs rows, edges, packed or features, and got {self.lanes!r}"
            )
        return None if self.lanes is None else Lanes[self.lanes.title()]

    def source(self) -> Source:
        """That of all of its functions."""
        functions = list(self._functions())
        for role, function in functions:
            if not isinstance(function, Function):
                raise ArgumentError(f"'{role}' needs a function of a module, and got {function!r}")
            if function._source is not functions[0][1]._source:
                raise ArgumentError(
                    f"'{function._name}' and '{functions[0][1]._name}' are from different modules"
                )
        source: Source = functions[0][1]._source
        return source

    def _functions(self) -> Iterator[tuple[str, Any]]:
        for message, reduce in self.siblings():
            yield "message", message
            if isinstance(reduce, Softmax):
                yield "score", reduce.score
            elif isinstance(reduce, Reducer):
                parts = vars(reduce).items()
                yield from ((role, f) for role, f in parts if f is not None or role != "remove")
        if self.node is not None:
            yield "node", self.node


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, Sequence) and not isinstance(value, str) else value
