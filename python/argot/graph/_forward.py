"""An aggregation that has been matched to its arrays, and the text of its forward pass."""

import math
from collections.abc import Sequence
from typing import Any

from argot._operands import Arguments, Path
from argot._staging import fetch
from argot.graph._inputs import OF_MESSAGE, OF_NODE, Inputs
from argot.graph._reductions import make_reduction
from argot.graph._request import Request
from argot.graph._structure import Structure
from argot.graph._text import Text


class Aggregation:
    def __init__(self, structure: Structure, request: Request, arguments: Arguments) -> None:
        self.structure, self.source = structure, request.source()
        self.lanes = request.forced_lanes()
        inputs = Inputs(structure, arguments)
        self.reductions = [
            make_reduction(inputs.use(message, OF_MESSAGE), reduce, inputs)
            for message, reduce in request.siblings()
        ]
        self.results = [reduction.result for reduction in self.reductions]
        self.node = None
        if request.node is not None:
            self.node = inputs.use(request.node, OF_NODE, [leaf.type for leaf in self.results])
            self.results = [self.node.result()]
        self.gives_tuple = isinstance(request.message, tuple) and self.node is None
        spare = [leaf.path[1] for leaf in arguments.leaves if request.is_partial]
        own = inputs.finish(list(self.source.declarations.parameters), spare)
        self.inputs, self.products, self.features = inputs.all, inputs.products, inputs.features
        self.feature_count = math.prod(self.features)
        # Where among the caller's arguments each parameter of a kernel is. Inputs come first.
        self.paths: dict[str, Path] = {i.parameter: i.path for i in self.inputs}
        self.paths |= {name: ("params", name) for name in own}

    def bind(self, named: dict[str, Any]) -> dict[str, Any]:
        return {name: fetch(path, (), named) for name, path in self.paths.items()}

    def assemble(self, results: Sequence[Any]) -> Any:
        return tuple(results) if self.gives_tuple else results[0]

    def key(self, is_reversed: bool = False) -> str:
        """What tells an edge from the others of its destination."""
        if self.structure.edges is not None:
            return "argot_edge.index"
        return "argot_edge.destination" if is_reversed else "argot_edge.source"

    def forward(self, keeps: bool = False) -> tuple[Text, list[str]]:
        """Its outputs are the results, and then what a backward pass needs if it `keeps` that.

        The variables that hold the results come with it.
        """
        text, rows = Text(self.feature_count), self.structure.destinations
        text.inputs += self.inputs
        for reduction in self.reductions:
            is_kept = keeps and reduction.result.is_differentiable
            text.values.append(reduction.value(text, self.key() if is_kept else None))
        results = [
            reduction.finish(f"{value.reducer}.finalize({text.state(i)})")
            for i, (reduction, value) in enumerate(zip(self.reductions, text.values, strict=True))
        ]
        if self.node is not None:
            results = [self.node.call(*results)]
        results = [text.define(text.per_row, "let", result) for result in results]
        for leaf, result in zip(self.results, results, strict=True):
            shape = (rows, *self.features, *leaf.shape)
            output = text.add_output(leaf.spelling, leaf.scalar.dtype, shape)
            text.per_row.append(f"{output}[{text.index('argot_row', True)}] = {result};")

        for i, reduction in enumerate(self.reductions):
            if not (keeps and reduction.result.is_differentiable):
                continue
            for array, value in reduction.kept(text.state(i)):
                shape = (rows, self.feature_count if array.has_features else 1, *array.shape)
                output = text.add_output(array.spelling, array.dtype, shape)
                kept = text.define(text.per_row, array.spelling, value)
                store = f"{output}[{text.index('argot_row', array.has_features)}] = {kept};"
                text.per_row.append(
                    store if array.has_features else f"if (argot_feature == 0) {store}"
                )
        return text, results
