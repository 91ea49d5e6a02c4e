#include "tools/argot-opt/named_passes.h"

#include <algorithm>

namespace argot::opt {
namespace {

using Context = passes::PipelineContext;

// A pass that has options gets one name for each choice that is worth testing.
constexpr NamedPass kPasses[] = {
    // Optimization.
    {"optimize", [](ir::Module& m, const Context& c) { passes::Optimize(m, c); }},

    // Legalization of layout, resources and control flow.

    // Legalization of operations and memory.
};

}  // namespace

std::span<const NamedPass> NamedPasses() { return kPasses; }

const NamedPass* FindPass(std::string_view name) {
  const auto* found = std::ranges::find(kPasses, name, &NamedPass::name);
  return found == std::end(kPasses) ? nullptr : found;
}

}  // namespace argot::opt
