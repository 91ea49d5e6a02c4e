"""Aggregation over a graph's edges, as one fused kernel with no array for the edges' messages.

g = argot.graph.csr(indptr, indices)
du = argot.graph.aggregate(g, k.diffuse, src={"uj": u}, dst={"ui": u}, edge={"w": w})
"""

from argot.graph._aggregate import Plan, aggregate, iterate, prepare
from argot.graph._attention import attention, linear_attention
from argot.graph._dense import causal, dense
from argot.graph._graph import Graph, load
from argot.graph._partition import Partition
from argot.graph._request import Reducer, dot, softmax
from argot.graph._spatial import knn, radius
from argot.graph._stored import csr, edge_list, matrix_market, sparse

__all__ = [
    "Graph",
    "Partition",
    "Plan",
    "Reducer",
    "aggregate",
    "attention",
    "causal",
    "csr",
    "dense",
    "dot",
    "edge_list",
    "iterate",
    "knn",
    "linear_attention",
    "load",
    "matrix_market",
    "prepare",
    "radius",
    "softmax",
    "sparse",
]

for _name in __all__:
    globals()[_name].__module__ = __name__
