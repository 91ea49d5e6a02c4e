"""Attention on arrays that are laid out as PyTorch's own takes them, a sequence at a time."""

import functools
import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from argot._errors import ArgumentError
from argot._function import Function
from argot._module import compile
from argot._operands import Arguments, Operand
from argot._results import allocator, bring_home, is_away
from argot._scalars import BY_DTYPE, BY_TAG
from argot._signature import Type
from argot._staging import fetch
from argot.graph._dense import Dense
from argot.graph._graph import Graph, planned
from argot.graph._inputs import Inputs, as_dict, refuse_tracked
from argot.graph._request import Request, parse_margin
from argot.graph._structure import Structure
from argot.graph._tiles import Layout, Tiles, in_batches

_PLACES = {name: f"argot_{name}" for name in ("i", "j", "head")}

_SCAN = """import argot.graph;
[numthreads(16, 1, 1)]
void scan<T : __BuiltinFloatingPointType, let D : int>(
    uint2 id : SV_DispatchThreadID, uniform uint first, uniform uint steps, uniform uint columns,
    uniform StructuredBuffer<T[D]> q, uniform StructuredBuffer<T[D]> k,
    uniform StructuredBuffer<T> v, uniform RWStructuredBuffer<T> result) {
    uint2 span = (first + id.y + uint2(0, 1)) * steps;
    argot.graph.detail.scanLinearly(q, k, v, result, span, id.x, columns);
}
"""


@functools.cache
def _plain_score() -> Function:
    return compile("float plain(float s) { return s; }", name="<attention>", unchecked=True).plain


@functools.cache
def _scan() -> Function:
    return compile(_SCAN, name="<linear attention>", unchecked=True).scan


def _check(
    arguments: Arguments, queries: int, keys: int, may_share: bool
) -> tuple[Operand, Operand, Operand]:
    q, k, v = (arguments.named[name] for name in "qkv")
    if q.dtype not in (np.float16, np.float32) or q.shape[-2:-1] != (queries,) or 0 in q.shape[-1:]:
        raise q.refuse(f"an array of float32 or float16 with shape (..., {queries}, width)")
    heads, key_heads = (math.prod(a.shape[-3:-2]) for a in (q, k))
    is_like = k.dtype is not None and k.dtype == q.dtype and len(k.shape) == len(q.shape)
    is_like = is_like and (k.shape[:-3], k.shape[-2:]) == (q.shape[:-3], (keys, q.shape[-1]))
    is_shared = may_share and key_heads != 0 and heads % key_heads == 0
    if not is_like or not (heads == key_heads or is_shared):
        need = f"an array of {q.dtype} with shape {(*q.shape[:-2], keys, q.shape[-1])}"
        raise k.refuse(need + ", or with a divisor of the heads" * may_share)
    if v.dtype is None or v.dtype != q.dtype or v.shape[:-1] != k.shape[:-1] or v.shape[-1] == 0:
        raise v.refuse(f"an array of {q.dtype} whose shape starts with {k.shape[:-1]}")
    refuse_tracked(arguments, "this kind of attention; detach it, or use 'aggregate'")
    for leaf in arguments.leaves:
        if math.prod(leaf.shape) >= 2**32:
            raise leaf.refuse("under 2**32 values")
    if math.prod(q.shape[:-1]) * v.shape[-1] >= 2**32:
        raise ArgumentError("the result would have 2**32 values or more")
    return q, k, v


class _Attention:
    def __init__(self, structure: Structure, score: Function, named: dict[str, Any]) -> None:
        if not isinstance(structure, Dense):
            raise ArgumentError("'graph' needs to be from 'dense' or 'causal'")
        source = Request(score, "sum", None, None).source()
        arguments = Arguments((), named)
        q, k, v = _check(arguments, structure.destinations, structure.sources, may_share=True)
        assert q.dtype is not None
        device = arguments.choose_device(source.options.target)
        if taken := named["params"].keys() & _PLACES:
            raise ArgumentError(f"'params.{taken.pop()}' is a name that attention itself gives")
        inputs = Inputs(
            structure, Arguments((), {"params": named["params"] | dict.fromkeys(_PLACES, 0)})
        )
        use = inputs.use(score, ["params"], [Type.of(BY_TAG["f32"])])
        own = inputs.finish(list(source.declarations.parameters), spare=list(_PLACES))
        given = [i for i in inputs.all if i.path[1] not in _PLACES]
        self._paths = {i.parameter: i.path for i in given} | {
            name: ("params", name) for name in own
        }
        reads = (_PLACES.get(str(i.path[1]), i.read_at("0")) for i in inputs.all)
        body = [f"{i.spelling} {i.variable} = {r};" for i, r in zip(inputs.all, reads, strict=True)]
        body.append(f"return {use.call('argot_product')};")

        counts = (math.prod(axes) for axes in (q.shape[:-2], q.shape[-3:-2], k.shape[-3:-2]))
        layout = Layout._make((BY_DTYPE[q.dtype], q.shape[-1], v.shape[-1], *counts, False))
        self._tiles = Tiles(source, device, structure, layout, [i.declaration for i in given], body)
        self._allocate = allocator(arguments, device, (*q.shape[:-1], v.shape[-1]), q.dtype)
        self._is_away, self._has_tensors = is_away(arguments, device), arguments.has_tensors

    def __call__(self, named: dict[str, Any], scale: float, threshold: float) -> Any:
        result = self._allocate()
        bound = {name: fetch(path, (), named) for name, path in self._paths.items()}
        arrays = {name: named[name] for name in "qkv"}
        self._tiles.run(bound, result=result, scale=scale, threshold=threshold, **arrays)
        return bring_home(result, self._has_tensors) if self._is_away else result


def attention(
    graph: Graph,
    q: Any,
    k: Any,
    v: Any,
    *,
    score: Function | None = None,
    params: Mapping[str, Any] | None = None,
    scale: float | None = None,
    threshold: float = math.inf,
) -> Any:
    """The mean of `v`, weighted by the softmax of each query's scores, with no array for those.

    The arrays have the shape (..., heads, nodes, width). Heads may share their keys and values.

    score: A function of the scaled dot product, and by name of `i`, `j`, `head` and `params`.
    scale: By default, one over the square root of the width.
    threshold: Skips a block of keys if all of its scores are this far below the highest so far.
    """
    threshold = parse_margin("threshold", threshold)
    if not isinstance(scale, numbers.Real | None):
        raise ArgumentError(f"'scale' needs a number, and got a {type(scale).__name__}")
    if not isinstance(score, Function | None):
        raise ArgumentError(f"'score' needs a function of a module, and got {score!r}")
    named = {"q": q, "k": k, "v": v, "params": as_dict("params", {} if params is None else params)}
    plan = planned(graph, _Attention, score or _plain_score(), named)
    return plan(named, q.shape[-1] ** -0.5 if scale is None else scale, threshold)


def linear_attention(q: Any, k: Any, v: Any) -> Any:
    """At each step t, q[t] times the sum over s <= t of the outer product of k[s] and v[s].

    The arrays have the shape (..., steps, width). The sum is never stored.
    """
    arguments = Arguments((), {"q": q, "k": k, "v": v})
    steps = math.prod(arguments.named["q"].shape[-2:-1])
    _, _, value = _check(arguments, steps, steps, may_share=False)
    assert value.dtype is not None
    result = allocator(arguments, arguments.choose_device(None), value.shape, value.dtype)()
    sequences, columns = math.prod(value.shape[:-2]), value.shape[-1]
    arrays = {"q": q, "k": k, "v": v, "result": result}
    for first, count in in_batches(sequences):
        _scan().launch((columns, count), first=first, steps=steps, columns=columns, **arrays)
    return result
