// Aggregation over a graph's edges as one fused loop. docs/graph.md is the manual.
//
// What is in the namespace `argot.graph.detail` serves the Python package, and may change.
module graph;

__include "graph/relations.slang";
__include "graph/dense.slang";
__include "graph/cells.slang";
__include "graph/reducers.slang";
__include "graph/aggregate.slang";
__include "graph/packed.slang";
__include "graph/phases.slang";
__include "graph/pieces.slang";
__include "graph/gradients.slang";
__include "graph/nearest.slang";
__include "graph/attention.slang";
