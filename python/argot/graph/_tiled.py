"""An aggregation that is attention, and so can go in tiles and not an edge at a time."""

import math
from typing import Any

from argot._operands import Arguments
from argot._results import allocator, bring_home, is_away
from argot._scalars import Shape
from argot.graph._dense import Dense
from argot.graph._forward import Aggregation
from argot.graph._reductions import SoftmaxMean
from argot.graph._text import G, Text, array_of, count_of
from argot.graph._tiles import Layout, Tiles, in_batches
from argot.graph._traversal import kernel_of, precompile

# The message is of the source alone, so it is worked out once for each, and not for each edge.
_PACK = """RWStructuredBuffer<{key_type} > argot_keys;
RWStructuredBuffer<{value_type} > argot_values;
uniform uint argot_sources;
[numthreads(64, 1, 1)]
void argot_pack(uint2 argot_id : SV_DispatchThreadID) {{
    uint argot_head = argot_first + argot_id.y, argot_feature = argot_head * {sharing}u;
    argot.graph.Edge argot_edge = {{ argot_id.x, 0, 0 }};
    {reads}
    argot_keys[argot_head * argot_sources + argot_id.x] = {key};
    argot_values[argot_head * argot_sources + argot_id.x] = reinterpret<{value_type} >({value});
}}"""


def fits_tiles(aggregation: Aggregation) -> bool:
    (reduction, *siblings), products = aggregation.reductions, aggregation.products
    if siblings or aggregation.node or aggregation.lanes is not None or len(products) != 1:
        return False
    query = products[0].query
    assert query.leaf is not None
    return (
        isinstance(aggregation.structure, Dense)
        and isinstance(reduction, SoftmaxMean)
        and all(i.side != "destination" for i in reduction.uses[0].inputs)
        and query.features == aggregation.feature_count != 0
        and query.leaf.scalar is reduction.result.scalar
        and query.leaf.scalar.tag != "f64"
        and aggregation.structure.destinations * query.features * count_of(reduction.result) < 2**32
    )


class Tiled:
    def __init__(self, aggregation: Aggregation, arguments: Arguments) -> None:
        graph, (reduction,), (product,) = (
            aggregation.structure,
            aggregation.reductions,
            aggregation.products,
        )
        assert isinstance(graph, Dense) and isinstance(reduction, SoftmaxMean) and product.key.leaf
        self._aggregation, self._threshold = aggregation, reduction.threshold
        self._query = product.query.parameter
        self._device = device = arguments.choose_device(aggregation.source.options.target)
        self._is_away, self._has_tensors = is_away(arguments, device), arguments.has_tensors

        (message, score), result, heads = (
            reduction.uses,
            reduction.result,
            aggregation.feature_count,
        )
        packed = dict.fromkeys((product.key, *message.inputs))
        self._key_heads = math.lcm(*(i.features for i in packed))
        widths = count_of(product.key.leaf), count_of(result)
        text = Text(heads)
        pack = _PACK.format(
            key_type=product.key.spelling,
            value_type=array_of(result.scalar, widths[1]),
            sharing=heads // self._key_heads,
            reads=" ".join(f"let {i.variable} = {text.read(i)};" for i in packed),
            key=product.key.variable,
            value=message.call(),
        )
        scored = score.call().replace(product.argument, f"{product.spelling}(argot_product)")
        self._tiles = Tiles(
            aggregation.source,
            device,
            graph,
            Layout(result.scalar, *widths, heads, heads, self._key_heads, has_rows_first=True),
            [*(i.declaration for i in aggregation.inputs), pack],
            [
                "uint argot_row = argot_i, argot_feature = argot_head;",
                f"{G}.Edge argot_edge = {{ argot_j, argot_i, 0 }};",
                *(f"let {i.variable} = {text.read(i)};" for i in dict.fromkeys(score.inputs)),
                f"return {G}.detail.roundedScore(float({scored}));",
            ],
        )
        self._pack, self.kernel = kernel_of(self._tiles.source, "argot_pack"), self._tiles.kernel
        shapes: list[Shape] = [(self._key_heads, graph.sources, width) for width in widths]
        shapes.append((graph.destinations, *aggregation.features, *result.shape))
        self._allocators = [allocator(arguments, device, s, result.scalar.dtype) for s in shapes]
        self.explanation = (
            f"Lanes go across rows, {self._tiles.lanes} in a group, and take their edges in tiles,"
            " since the graph is dense and a softmax's score needs a dot product.\n"
            f"There are {graph.destinations} rows and {heads} heads, and a first launch lays out"
            f" the keys and the messages of {self._key_heads}."
        )

    def compile(self) -> None:
        for kernel in (self._pack, self.kernel):
            precompile(kernel, self._device)

    def __call__(self, named: dict[str, Any]) -> Any:
        bound, sources = self._aggregation.bind(named), self._aggregation.structure.sources
        keys, values, result = (new() for new in self._allocators)
        packed = {"argot_keys": keys, "argot_values": values, "argot_sources": sources}
        for first, count in in_batches(self._key_heads):
            self._pack.launch((sources, count), argot_first=first, **packed, **bound)
        arrays = {"q": bound[self._query], "k": keys, "v": values, "result": result}
        self._tiles.run(bound, scale=1, threshold=self._threshold, **arrays)
        result = bring_home(result, self._has_tensors) if self._is_away else result
        return self._aggregation.assemble([result])
