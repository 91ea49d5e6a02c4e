#include "tools/argot-opt/named_passes.h"

#include <algorithm>

#include "passes/legalize/apply_layout.h"
#include "passes/legalize/resolve_resources.h"
#include "passes/legalize/single_level_exits.h"

namespace argot::opt {
namespace {

using Context = passes::PipelineContext;

template <bool kVulkan, ir::MatrixOrder kOrder = ir::MatrixOrder::kRowMajor>
void ApplyLayout(ir::Module& module, const Context& context) {
  passes::ApplyLayout(module, {kVulkan, kOrder}, context.diagnostics);
}

// A pass that has options gets one name for each choice that is worth testing.
constexpr NamedPass kPasses[] = {
    // Optimization.
    {"optimize", [](ir::Module& m, const Context& c) { passes::Optimize(m, c); }},

    // Legalization of layout, resources and control flow.
    {"apply-layout", ApplyLayout<false>, false},
    {"apply-layout-column-major", ApplyLayout<false, ir::MatrixOrder::kColumnMajor>, false},
    {"apply-layout-vulkan", ApplyLayout<true>, false},
    {"apply-layout-vulkan-column-major", ApplyLayout<true, ir::MatrixOrder::kColumnMajor>, false},
    {"resolve-resources", [](ir::Module& m, const Context&) { passes::ResolveResources(m); }},
    {"single-level-exits", [](ir::Module& m, const Context&) { passes::SingleLevelExits(m); }},

    // Legalization of operations and memory.
};

}  // namespace

std::span<const NamedPass> NamedPasses() { return kPasses; }

const NamedPass* FindPass(std::string_view name) {
  const auto* found = std::ranges::find(kPasses, name, &NamedPass::name);
  return found == std::end(kPasses) ? nullptr : found;
}

}  // namespace argot::opt
