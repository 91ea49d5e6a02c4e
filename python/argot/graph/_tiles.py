"""The kernel that walks a dense graph in tiles, for a softmax whose score needs a dot product."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from argot._device import Device
from argot._scalars import Scalar
from argot._source import Source
from argot.graph._dense import Dense
from argot.graph._traversal import kernel_of

_MAX_GROUPS = 65535

_ATTEND = """import argot.graph;
uniform argot.graph.detail.Attention<{generics}> argot_attention;
uniform uint argot_first;
{declarations}
float argot_score(float argot_product, uint argot_i, uint argot_j, uint argot_head) {{
    {score}
}}
struct argot_Score : argot.graph.detail.IScore {{
    float score(float p, uint i, uint j, uint head) {{ return argot_score(p, i, j, head); }}
}}
[numthreads({group}, 1, 1)]{wave}
void argot_attend(uint2 argot_id : SV_DispatchThreadID) {{
    argot_attention.attend(argot_Score(), argot_first + WaveReadLaneFirst(argot_id.y), argot_id.x);
}}
"""


class Layout(NamedTuple):
    """The keys and the values are always a sequence at a time."""

    scalar: Scalar
    key_width: int
    value_width: int
    sequences: int
    heads: int
    key_heads: int
    has_rows_first: bool  # Of the queries and the result.


def in_batches(sequences: int) -> Iterator[tuple[int, int]]:
    """The first and the count for each launch."""
    for first in range(0, sequences, _MAX_GROUPS):
        yield first, min(sequences - first, _MAX_GROUPS)


def _lanes(device: Device) -> int:
    """On the host, as many as leave a tile's sums in registers: four of them, or two with AVX2."""
    return 16 if device.is_host and "avx512f" not in Path("/proc/cpuinfo").read_text() else 64


class Tiles:
    def __init__(
        self,
        source: Source,
        device: Device,
        graph: Dense,
        layout: Layout,
        declarations: Sequence[str],
        score: Sequence[str],
    ) -> None:
        """`score` is the body of `argot_score`."""
        self.lanes, self._sequences = _lanes(device), layout.sequences
        text = _ATTEND.format(
            declarations="\n".join(declarations),
            generics=f"{layout.scalar.spelling}, {layout.key_width}, {layout.value_width}",
            score="\n    ".join(score),
            group=self.lanes,
            wave=f"[WaveSize({self.lanes})]" if device.is_host else "",
        )
        self.source = source.extend(text)
        self.kernel = kernel_of(self.source, "argot_attend")
        self._across = -(-graph.destinations // self.lanes)
        self._sizes = {
            "queries": graph.destinations,
            "keys": graph.sources,
            "heads": layout.heads,
            "sharing": layout.heads // max(layout.key_heads, 1),
            "steps": [1, layout.sequences] if layout.has_rows_first else [graph.destinations, 1],
            "isCausal": int(graph.is_causal),
        }

    def run(self, bound: dict[str, Any], **fields: Any) -> None:
        """`bound` is for the declarations, and `fields` are the rest of Attention's."""
        fields |= self._sizes
        for first, count in in_batches(self._sequences):
            groups = self._across, count
            self.kernel.launch_groups(groups, argot_attention=fields, argot_first=first, **bound)
