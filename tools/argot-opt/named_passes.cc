#include "tools/argot-opt/named_passes.h"

#include <algorithm>

#include "ir/call_graph.h"
#include "ir/interpret/sample_run.h"
#include "ir/verify/verify.h"
#include "passes/effects.h"
#include "passes/inline_calls.h"
#include "passes/legalize/apply_layout.h"
#include "passes/legalize/bounds_checks.h"
#include "passes/legalize/dynamic_indexing.h"
#include "passes/legalize/expand_unsupported.h"
#include "passes/legalize/localize_globals.h"
#include "passes/legalize/lower_textures.h"
#include "passes/legalize/resolve_resources.h"
#include "passes/legalize/single_level_exits.h"
#include "passes/promote_variables.h"
#include "passes/remove_dead_code.h"
#include "passes/remove_unused.h"
#include "passes/simplify.h"
#include "passes/unroll_loops.h"

namespace argot::opt {
namespace {

using Context = passes::PipelineContext;

template <uint32_t kLevel>
void Optimize(ir::Module& module, const Context& context) {
  Context at_level = context;
  at_level.optimization = kLevel;
  passes::Optimize(module, at_level);
}

// As for a target that needs every legalization.
void Legalize(ir::Module& module, const Context& context) {
  passes::Legalize(module,
                   {.lower_textures = true,
                    .bounds_checks = true,
                    .resolve_resources = true,
                    .localize_globals = true,
                    .single_level_exits = true},
                   context);
}

void Promote(ir::Module& module, const Context& /*context*/) {
  for (ir::Function& function : module.functions) passes::PromoteVariables(module, function);
}

void RemoveDeadCode(ir::Module& module, const Context& /*context*/) {
  passes::Effects effects(module);
  effects.UpdateAll();
  for (ir::Function& function : module.functions) passes::RemoveDeadCode(module, function, effects);
}

void Unroll(ir::Module& module, const Context& context) {
  passes::Effects effects(module);
  effects.UpdateAll();
  for (ir::Function& function : module.functions) {
    passes::UnrollLoops(module, function, effects, context.optimization, context.remarks);
  }
}

void Inline(ir::Module& module, const Context& context) {
  const std::vector<ir::FunctionId> order = ir::CalleesFirst(module);
  passes::InlinePlan plan(module, order, context.optimization);
  for (const ir::FunctionId id : order) {
    passes::InlineCalls(module, id, plan, context.remarks, context.diagnostics);
    plan.Choose(id);
  }
}

void RemoveUnused(ir::Module& module, const Context& /*context*/) {
  passes::RemoveUnusedFunctions(module);
  passes::RemoveUnusedGlobals(module);
}

template <bool kVulkan, ir::MatrixOrder kOrder = ir::MatrixOrder::kRowMajor>
void ApplyLayout(ir::Module& module, const Context& context) {
  passes::ApplyLayout(module, {kVulkan ? ir::Layout::kStd430 : ir::Layout::kPlainC, kOrder},
                      context.diagnostics);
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
    // The pipeline.
    {"optimize-O0", Optimize<0>},
    {"optimize", Optimize<2>},
    {"legalize", Legalize},

    // Optimization.
    {"inline", Inline},
    {"promote", Promote},
    {"remove-dead-code", RemoveDeadCode},
    {"remove-unused", RemoveUnused},
    {"simplify", [](ir::Module& m, const Context&) { passes::Simplify(m); }},
    {"specialize",
     [](ir::Module& m, const Context& c) {
       // Functions that are short enough to read gain little.
       passes::SpecializeFunctions(m, {.min_gain = 50}, c.optimization, c.remarks);
     }},
    {"unroll", Unroll},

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
    {"lower-textures",
     [](ir::Module& m, const Context& c) { passes::LowerTextures(m, c.library, c.diagnostics); },
     false},
    {"localize-globals", [](ir::Module& m, const Context&) { passes::LocalizeGlobals(m); }},
};

}  // namespace

std::span<const NamedPass> NamedPasses() { return kPasses; }

const NamedPass* FindPass(std::string_view name) {
  const auto* found = std::ranges::find(kPasses, name, &NamedPass::name);
  return found == std::end(kPasses) ? nullptr : found;
}

bool RunChecked(const NamedPass& pass, ir::Module& module, Context context) {
  ir::BehaviorCheck behavior(module);
  context.after_pass = [&](std::string_view name, const ir::Module& result) {
    const NamedPass* step = FindPass(name);
    if (step == nullptr || step->keeps_bytes) return behavior.After(name, result);
    ir::VerifyOrThrow(result, name);
    behavior = ir::BehaviorCheck(result);
  };
  pass.run(module, context);
  if (!context.diagnostics.has_errors()) context.after_pass(pass.name, module);
  return !behavior.faulted();
}

}  // namespace argot::opt
