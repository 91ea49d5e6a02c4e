#include "tools/argot-opt/named_passes.h"

#include <algorithm>

#include "passes/legalize/apply_layout.h"
#include "passes/legalize/bounds_checks.h"
#include "passes/legalize/dynamic_indexing.h"
#include "passes/legalize/expand_unsupported.h"
#include "passes/legalize/localize_globals.h"
#include "passes/legalize/resolve_resources.h"
#include "passes/legalize/single_level_exits.h"

namespace argot::opt {
namespace {

using Context = passes::PipelineContext;

template <bool kVulkan, ir::MatrixOrder kOrder = ir::MatrixOrder::kRowMajor>
void ApplyLayout(ir::Module& module, const Context& context) {
  passes::ApplyLayout(module, {kVulkan, kOrder}, context.diagnostics);
}

void ExpandForSmallTarget(ir::Module& module, const Context& context) {
  const auto handles = [](ir::Op op, ir::TypeKind kind) {
    using enum ir::Op;
    if (op == kWaveFirst || op == kWaveShuffle || op == kWaveReduce)
      return kind == ir::TypeKind::kU32;
    if (ir::IsAtomic(op)) return op == kAtomicCompareExchange;
    if (op == kSqrt) return kind != ir::TypeKind::kF16;
    return op != kGlobalId && op != kLocalIndex && op != kWaveBarrier &&
           (op < kRsqrt || op > kAtanh);
  };
  passes::ExpandUnsupported(module, handles, context.library, context.diagnostics);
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
    {"bounds-checks", [](ir::Module& m, const Context&) { passes::AddBoundsChecks(m); }},
    {"dynamic-indexing", [](ir::Module& m, const Context&) { passes::LowerDynamicIndexing(m); }},
    {"expand-unsupported", ExpandForSmallTarget},
    {"localize-globals", [](ir::Module& m, const Context&) { passes::LocalizeGlobals(m); }},
};

}  // namespace

std::span<const NamedPass> NamedPasses() { return kPasses; }

const NamedPass* FindPass(std::string_view name) {
  const auto* found = std::ranges::find(kPasses, name, &NamedPass::name);
  return found == std::end(kPasses) ? nullptr : found;
}

}  // namespace argot::opt
