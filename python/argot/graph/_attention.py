"""Aggregations over a dense graph whose messages need a dot product, which is done in tiles."""

import functools
import math
import numbers
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from argot._device import Device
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
from argot.graph._inputs import Inputs, refuse_tracked
from argot.graph._request import Request
from argot.graph._structure import Structure
from argot.graph._traversal import kernel_of

_MAX_GROUPS = 65535
_PLACES = {name: f"argot_{name}" for name in ("i", "j", "head")}

_ATTEND = """import argot.graph;
{declarations}
uniform argot.graph.detail.Attention<{generics}> argot_attention;
uniform uint argot_first;
float argot_score(float argot_product, uint argot_i, uint argot_j, uint argot_head) {{
    {reads}
    return {score};
}}
struct argot_Score : argot.graph.detail.IScore {{
    float score(float p, uint i, uint j, uint head) {{ return argot_score(p, i, j, head); }}
}}
[numthreads({group}, 1, 1)]{wave}
void argot_attend(uint2 argot_id : SV_DispatchThreadID) {{
    argot_attention.attend(argot_Score(), argot_first + WaveReadLaneFirst(argot_id.y), argot_id.x);
}}
"""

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


def _lanes(device: Device) -> int:
    """On the host, as many as leave a tile's sums in registers: four of them, or two with AVX2."""
    return 16 if device.is_host and "avx512f" not in Path("/proc/cpuinfo").read_text() else 64


def _check(arguments: Arguments, queries: int, keys: int) -> tuple[Operand, Operand, Operand]:
    q, k, v = (arguments.named[name] for name in "qkv")
    if q.dtype not in (np.float16, np.float32) or q.shape[-2:-1] != (queries,) or 0 in q.shape[-1:]:
        raise q.refuse(f"an array of float32 or float16 with shape (..., {queries}, width)")
    heads, key_heads = (math.prod(a.shape[-3:-2]) for a in (q, k))
    is_like = k.dtype is not None and k.dtype == q.dtype and len(k.shape) == len(q.shape)
    is_like = is_like and (k.shape[:-3], k.shape[-2:]) == (q.shape[:-3], (keys, q.shape[-1]))
    if not is_like or (heads != key_heads and (key_heads == 0 or heads % key_heads != 0)):
        shape = (*q.shape[:-2], keys, q.shape[-1])
        raise k.refuse(f"an array of {q.dtype} with shape {shape}, or with a divisor of the heads")
    if v.dtype is None or v.dtype != q.dtype or v.shape[:-1] != k.shape[:-1] or v.shape[-1] == 0:
        raise v.refuse(f"an array of {q.dtype} whose shape starts with {k.shape[:-1]}")
    refuse_tracked(arguments, "tiled attention; detach it, or use 'aggregate'")
    for leaf in arguments.leaves:
        if math.prod(leaf.shape) >= 2**32:
            raise leaf.refuse("under 2**32 values")
    return q, k, v


class _Attention:
    def __init__(self, structure: Structure, score: Function, named: dict[str, Any]) -> None:
        if not isinstance(structure, Dense):
            raise ArgumentError("'graph' needs to be from 'dense' or 'causal'")
        source = Request(score, "sum", None, None).source()
        arguments = Arguments((), named)
        q, k, v = _check(arguments, structure.destinations, structure.sources)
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

        self._lanes = _lanes(device)
        text = _ATTEND.format(
            declarations="\n".join(i.declaration for i in given),
            generics=f"{BY_DTYPE[q.dtype].spelling}, {q.shape[-1]}, {v.shape[-1]}",
            reads=" ".join(
                f"{i.spelling} {i.variable} = {r};" for i, r in zip(inputs.all, reads, strict=True)
            ),
            score=use.call("argot_product"),
            group=self._lanes,
            wave=f"[WaveSize({self._lanes})]" if device.is_host else "",
        )
        self._kernel = kernel_of(source.extend(text), "argot_attend")
        self._allocate = allocator(arguments, device, (*q.shape[:-1], v.shape[-1]), q.dtype)
        self._is_away, self._has_tensors = is_away(arguments, device), arguments.has_tensors
        self._sequences, heads = math.prod(q.shape[:-2]), math.prod(q.shape[-3:-2])
        self._sizes = {
            "queries": structure.destinations,
            "keys": structure.sources,
            "heads": heads,
            "sharing": heads // max(math.prod(k.shape[-3:-2]), 1),
            "isCausal": int(structure.is_causal),
        }

    def __call__(self, named: dict[str, Any], scale: float, threshold: float) -> Any:
        result = self._allocate()
        fields = {name: named[name] for name in "qkv"} | self._sizes
        fields |= {"result": result, "scale": scale, "threshold": threshold}
        bound = {name: fetch(path, (), named) for name, path in self._paths.items()}
        across = -(-self._sizes["queries"] // self._lanes)
        for first in range(0, self._sequences, _MAX_GROUPS):
            groups = across, min(self._sequences - first, _MAX_GROUPS)
            self._kernel.launch_groups(groups, argot_attention=fields, argot_first=first, **bound)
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
    if not isinstance(threshold, numbers.Real) or not float(threshold) >= 0:
        raise ArgumentError(
            f"'threshold' needs a number that is not negative, and got {threshold!r}"
        )
    named = {"q": q, "k": k, "v": v, "params": dict(params or {})}
    plan = planned(graph, _Attention, score or _plain_score(), named)
    return plan(named, q.shape[-1] ** -0.5 if scale is None else scale, threshold)


def linear_attention(q: Any, k: Any, v: Any) -> Any:
    """At each step t, q[t] times the sum over s <= t of the outer product of k[s] and v[s].

    The arrays have the shape (..., steps, width). The sum is never stored.
    """
    arguments = Arguments((), {"q": q, "k": k, "v": v})
    steps = math.prod(arguments.named["q"].shape[-2:-1])
    query, key, value = _check(arguments, steps, steps)
    if key.shape != query.shape:
        raise key.refuse(f"the shape of 'q', {query.shape}")
    assert value.dtype is not None
    result = allocator(arguments, arguments.choose_device(None), value.shape, value.dtype)()
    sequences, columns = math.prod(value.shape[:-2]), value.shape[-1]
    for first in range(0, sequences, _MAX_GROUPS):
        size = columns, min(sequences - first, _MAX_GROUPS)
        _scan().launch(
            size, first=first, steps=steps, columns=columns, q=q, k=k, v=v, result=result
        )
    return result
