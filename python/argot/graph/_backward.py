"""The text of a backward pass, in which each edge works out its message and its gradient again."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from argot.graph._forward import Aggregation
from argot.graph._inputs import Input, Use
from argot.graph._text import G, Text, Value, count_of, each, flat, to_flat, wide

_CACHED_SCALARS = 1 << 18
# Beyond this, unrolling the sums of a shared gradient takes too long to compile.
_MOST_UNROLLED = 512
_COPIES = os.cpu_count() or 1


class Pass(NamedTuple):
    is_reversed: bool
    wanted: list[Input]


def seed_inputs(aggregation: Aggregation) -> list[list[Input]]:
    """For each reduction; none if it has no gradient."""
    return [
        [
            Input(
                f"argot_seed{i}_{j}",
                "destination",
                array.spelling,
                reduction.result,
                aggregation.feature_count if array.has_features else 1,
            )
            for j, array in enumerate(reduction.seed_arrays())
            if reduction.result.is_differentiable
        ]
        for i, reduction in enumerate(aggregation.reductions)
    ]


def passes_for(aggregation: Aggregation, wanted: Sequence[Input], is_host: bool) -> list[Pass]:
    """A node's gradient is summed over its own row, so that no two waves write to one place."""
    if is_host and _may_scatter(aggregation, wanted):
        return [Pass(False, list(wanted))]
    sides = {i.side for i in wanted}
    # Writing a few scalars for each edge out of order costs more than another pass.
    goes_forward = "destination" in sides or "source" not in sides
    goes_forward |= any(i.side == "edge" and not i.has_features for i in wanted)
    reverse = [i for i in wanted if i.side == "source" or not goes_forward]
    forward = [i for i in wanted if i not in reverse]
    return [some for some in (Pass(False, forward), Pass(True, reverse)) if some.wanted]


def _may_scatter(aggregation: Aggregation, wanted: Sequence[Input]) -> bool:
    """Whether each group had better add to a copy of the sources' gradients, which stays cached.

    The other way is over the reverse relation, which reads the edges' arrays out of order.
    """
    structure = aggregation.structure
    scalars = structure.sources * sum(
        count_of(i.leaf) for i in wanted if i.leaf and i.side == "source"
    )
    return (
        aggregation.feature_count == 1
        and any(i.side == "edge" for i in aggregation.inputs)
        and scalars <= min(_CACHED_SCALARS, (structure.edges or 0) // _COPIES)
    )


def backward(
    aggregation: Aggregation, is_reversed: bool, wanted: Sequence[Input], is_host: bool
) -> Text:
    """It has an output for each of `wanted`.

    A node's has every feature, even if its array has none, and a shared or scattered one has a row
    for each wave.
    """
    text = Text(aggregation.feature_count, is_reversed)
    text.inputs += aggregation.inputs
    gradients: dict[Input, list[str]] = {i: [] for i in wanted}
    for reduction, seeds in zip(aggregation.reductions, seed_inputs(aggregation), strict=True):
        text.inputs += seeds
        if seeds and any(i in wanted for use in reduction.uses for i in use.varied):
            names = [seed.variable for seed in seeds]
            cotangents = reduction.cotangents(text, names, aggregation.key(is_reversed))
            for use, cotangent in zip(reduction.uses, cotangents, strict=True):
                _differentiate(text, use, cotangent, wanted, gradients)

    of_nodes = [i for i in wanted if i.side == text.own_side]
    for i in of_nodes:
        assert i.leaf is not None
        text.values.append(
            Value(each("Sum", i.leaf), _total(text, i, gradients[i]), count_of(i.leaf))
        )
    for i in wanted:
        if i in of_nodes:
            _store_for_node(text, aggregation, i, text.state(of_nodes.index(i)))
        elif i.side == "edge":
            _store_for_edge(text, aggregation, i, _total(text, i, gradients[i]))
        elif i.side == "source":
            _scatter(text, aggregation, i, _total(text, i, gradients[i]))
        else:
            _store_shared(text, i, gradients[i], is_host)
    return text


def _differentiate(
    text: Text, use: Use, cotangent: str, wanted: Sequence[Input], gradients: dict[Input, list[str]]
) -> None:
    """Adds to `gradients`, which has for each input the parts of its gradient."""
    active = [i for i in dict.fromkeys(use.varied) if i in wanted]
    if not active:
        return
    inputs, wrapper = list(dict.fromkeys(use.inputs)), text.fresh()
    parameters = (f"{'' if i in active else 'no_diff '}{i.spelling} {i.variable}" for i in inputs)
    text.declarations.append(
        f"[Differentiable] {use.signature.result.type.name} {wrapper}({', '.join(parameters)})"
        f" {{ return {use.call()}; }}"
    )
    pairs = {i: text.define(text.per_edge, "var", f"diffPair({i.variable})") for i in active}
    arguments = (pairs.get(i, i.variable) for i in inputs)
    text.per_edge.append(f"bwd_diff({wrapper})({', '.join(arguments)}, {cotangent});")
    for i, pair in pairs.items():
        gradients[i].append(f"{pair}.d")


def _total(text: Text, of: Input, parts: Sequence[str]) -> str:
    """A variable that holds their sum, as a flat array."""
    assert of.leaf is not None
    total, *others = (to_flat(of.leaf, part) for part in parts)
    for other in others:
        total = f"{each('Sum', of.leaf)}.combine({total}, {other})"
    return text.define(text.per_edge, "let", total)


def _store_for_node(text: Text, aggregation: Aggregation, of: Input, total: str) -> None:
    assert of.leaf is not None
    structure = aggregation.structure
    rows = structure.sources if of.side == "source" else structure.destinations
    output = text.add_output(
        flat(of.leaf), wide(of.leaf).dtype, (rows, text.features, count_of(of.leaf))
    )
    text.per_row.append(f"{output}[{text.index('argot_row', True)}] = {total};")


def _store_for_edge(text: Text, aggregation: Aggregation, of: Input, gradient: str) -> None:
    assert of.leaf is not None and aggregation.structure.edges is not None
    shape = (
        aggregation.structure.edges,
        text.features if of.has_features else 1,
        count_of(of.leaf),
    )
    output = text.add_output(flat(of.leaf), wide(of.leaf).dtype, shape)
    index = text.index("argot_edge.index", of.has_features)
    text.per_edge.append(
        f"{output}[{index}] = {gradient};"
        if of.has_features
        else f"{G}.detail.addOverFeatures<argot_lanes>({output}, {index}, argot_feature,"
        f" {gradient});"
    )


def _scatter(text: Text, aggregation: Aggregation, of: Input, gradient: str) -> None:
    assert of.leaf is not None
    scalar, sources = wide(of.leaf), aggregation.structure.sources
    output = text.add_output(
        scalar.spelling, scalar.dtype, (sources, count_of(of.leaf)), per_wave=True
    )
    index = "argot_wave * argot_sources + argot_edge.source"
    text.per_edge.append(f"{G}.detail.addInTurn({output}, {index}, {gradient});")
    text.numbers["argot_sources"], text.most_groups = sources, _COPIES


def _store_shared(text: Text, of: Input, parts: Sequence[str], is_host: bool) -> None:
    """Each wave stores its own part, so the parts add up in one order."""
    assert of.leaf is not None
    scalar, count, name = wide(of.leaf), count_of(of.leaf), text.fresh()
    output = text.add_output(scalar.spelling, scalar.dtype, (count,), per_wave=True)
    # The host has too few registers for them, and would copy spilled ones at each edge.
    text.declarations.append(
        f"groupshared {scalar.spelling} {name}[{count}][argot_group_size];"
        if is_host
        else f"static {scalar.spelling} {name}[{count}];"
    )
    total = f"{name}[argot_i]" + "[WaveGetLaneIndex()]" * is_host
    loop = f"for (int argot_i = 0; argot_i < {count}; ++argot_i)"
    text.before.append(f"{loop} {total} = 0;")
    loops, element, index = "", "", "0"
    for axis, size in enumerate(of.leaf.shape):
        at = f"argot_i{axis}"
        loops += "[ForceUnroll] " * (count <= _MOST_UNROLLED)
        loops += f"for (int {at} = 0; {at} < {size}; ++{at}) "
        element, index = f"{element}[{at}]", f"({index}) * {size} + {at}"
    added = " + ".join(part + element for part in parts)
    text.per_edge.append(f"{loops}{{ int argot_i = {index}; {total} += {added}; }}")
    text.after.append(
        f"{loop} {G}.detail.storeWaveSum({output}, argot_wave * {count} + argot_i, {total});"
    )
