#include "passes/pipeline.h"

#include <type_traits>
#include <vector>

#include "ir/call_graph.h"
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
#include "passes/remove_unused.h"
#include "passes/simplify.h"
#include "passes/unroll_loops.h"
#include "support/blame.h"
#include "support/trace_span.h"

namespace argot::passes {
namespace {

// Unrolling can make an array's indices constant, and so the bounds of other loops. And a loop that
// was too large may fit its budget once the one inside it is unrolled.
constexpr int kMaxUnrollRounds = 4;

// Times and observes each pass, and skips those that come after an error.
class Runner {
 public:
  Runner(const ir::Module& module, const PipelineContext& context)
      : module_(module), context_(context), errors_(context.diagnostics.error_count()) {}

  bool ok() const { return context_.diagnostics.error_count() == errors_; }

  // Gives whether the module changed, which is assumed of a pass that doesn't say.
  template <typename Pass>
  bool operator()(std::string_view name, Pass pass) const {
    if (!ok()) return false;
    bool changed = true;
    {
      const ScopedPhase phase(context_.timer, name);
      BlameFailuresOn(name, [&] {
        if constexpr (std::is_void_v<decltype(pass())>) {
          pass();
        } else {
          changed = pass();
        }
      });
    }
    if (changed && ok() && context_.after_pass) context_.after_pass(name, module_);
    return changed;
  }

 private:
  const ir::Module& module_;
  const PipelineContext& context_;
  size_t errors_;
};

// Takes functions through the optimizations. Callees go first, so each body is simplified once
// however often it is inlined.
class FunctionOptimizer {
 public:
  FunctionOptimizer(ir::Module& module, const PipelineContext& context, Remarks& remarks)
      : module_(module),
        context_(context),
        remarks_(remarks),
        run_(module, context),
        order_(ir::ReachableFunctions(module)),
        plan_(module, order_, context.optimization),
        effects_(module) {}

  void Run() {
    for (const ir::FunctionId id : order_) Optimize(id);
    while (const ir::FunctionId id = plan_.TakeStranded()) Optimize(id);
    run_("remove-unused-functions", [&] { RemoveUnusedFunctions(module_); });
  }

 private:
  void Optimize(ir::FunctionId id) {
    if (!run_.ok()) return;
    ir::Function& function = module_[id];
    const TraceSpan span("function", [&] { return std::string_view(function.name); });
    // A pass with no instruction to work on doesn't even show in the trace.
    const auto run_on = [&](ir::Op op, std::string_view name, auto pass) {
      return function.MayHave(op) && run_(name, pass);
    };
    const auto promote = [&] {
      return run_on(ir::Op::kVar, "promote", [&] { return PromoteVariables(module_, function); });
    };
    const auto inline_calls = [&] {
      return run_on(ir::Op::kCall, "inline", [&] {
        return InlineCalls(module_, id, plan_, remarks_, context_.diagnostics);
      });
    };
    const auto unroll = [&] {
      return run_on(ir::Op::kLoop, "unroll", [&] {
        return UnrollLoops(module_, function, effects_, context_.optimization, remarks_,
                           Speculation::kAny, &unrolled_);
      });
    };
    const auto simplify = [&] { run_("simplify", [&] { Simplify(module_, function, effects_); }); };

    promote();  // First, since it leaves a third as much to copy.
    const bool is_deferred = plan_.Defer(id);
    if (inline_calls()) promote();
    if (is_deferred) return;
    if (!function.is_simplified) simplify();
    // Folding may have made more indices constant.
    if (promote()) simplify();
    for (int round = 0; round < kMaxUnrollRounds && unroll(); ++round) {
      if (promote()) simplify();
    }
    if (!run_.ok() || plan_[id].calls == 0) return;
    effects_.Update(id);
    plan_.Choose(id);
  }

  ir::Module& module_;
  const PipelineContext& context_;
  Remarks& remarks_;
  const Runner run_;
  const std::vector<ir::FunctionId> order_;
  InlinePlan plan_;
  Effects effects_;
  uint64_t unrolled_ = 0;
};

// The remarks would repeat those of the first time.
void OptimizeAgain(ir::Module& module, const PipelineContext& context) {
  const ScopedPhase phase(context.timer, "optimize again");
  Remarks unwanted;
  FunctionOptimizer(module, context, unwanted).Run();
}

}  // namespace

bool Optimize(ir::Module& module, const PipelineContext& context) {
  const ScopedPhase phase(context.timer, "optimize");
  const Runner run(module, context);
  FunctionOptimizer(module, context, context.remarks).Run();
  if (run.ok()) ReportForcedLoops(module, context.diagnostics);
  const auto specialize = [&] {
    return SpecializeFunctions(module, context.specialize, context.optimization, context.remarks);
  };
  // Clones may be small enough to inline.
  if (context.optimization >= 2 && run("specialize", specialize)) OptimizeAgain(module, context);
  return run.ok();
}

bool Legalize(ir::Module& module, const TargetOptions& target, const PipelineContext& context) {
  const ScopedPhase phase(context.timer, "legalize");
  const Runner run(module, context);

  const size_t function_count = module.functions.size();
  if (target.lower_textures) {
    run("lower-textures",
        [&] { return LowerTextures(module, context.library, context.diagnostics); });
  }
  if (target.handles) {
    const auto handles_in_the_end = [&](ir::Op op, ir::TypeKind kind) {
      return op == ir::Op::kBufferStride || (op == ir::Op::kScope && target.single_level_exits) ||
             target.handles(op, kind);
    };
    run("expand-unsupported", [&] {
      return ExpandUnsupported(module, handles_in_the_end, context.library, context.diagnostics);
    });
  }
  const bool localized =
      target.localize_globals && run("localize-globals", [&] { return LocalizeGlobals(module); });
  // This can't come later: promotion would undo dynamic-indexing.
  if (run.ok() && (localized || module.functions.size() != function_count)) {
    OptimizeAgain(module, context);
  }
  run("apply-layout", [&] {
    ApplyLayout(module, {target.layout, target.matrix_order, target.unchecked},
                context.diagnostics);
  });
  if (target.after_layout && run.ok()) target.after_layout(module);
  run("dynamic-indexing", [&] { return LowerDynamicIndexing(module); });
  if (target.bounds_checks) run("bounds-checks", [&] { return AddBoundsChecks(module); });
  if (target.resolve_resources) run("resolve-resources", [&] { ResolveResources(module); });
  run("simplify", [&] { Simplify(module); });
  if (target.single_level_exits) run("single-level-exits", [&] { SingleLevelExits(module); });
  // The passes above make operations of their own, and simplification undoes some expansions.
  if (target.handles) {
    run("expand-unsupported",
        [&] { return ExpandUnsupported(module, target.handles, nullptr, context.diagnostics); });
  }
  run("remove-unused", [&] {
    RemoveUnusedFunctions(module);
    if (!target.keep_parameters) RemoveUnusedGlobals(module);
  });
  return run.ok();
}

}  // namespace argot::passes
