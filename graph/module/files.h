#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "graph/module/text.h"

namespace argot::graph {

// The path by which each file of the module `argot.graph` is found, and its text.
inline auto ModuleFiles() {
  return std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"argot/graph.slang", text::Graph()},
       {"argot/graph/aggregate.slang", text::Aggregate()},
       {"argot/graph/attention.slang", text::Attention()},
       {"argot/graph/cells.slang", text::Cells()},
       {"argot/graph/dense.slang", text::Dense()},
       {"argot/graph/gradients.slang", text::Gradients()},
       {"argot/graph/nearest.slang", text::Nearest()},
       {"argot/graph/packed.slang", text::Packed()},
       {"argot/graph/phases.slang", text::Phases()},
       {"argot/graph/pieces.slang", text::Pieces()},
       {"argot/graph/reducers.slang", text::Reducers()},
       {"argot/graph/relations.slang", text::Relations()}});
}

}  // namespace argot::graph
