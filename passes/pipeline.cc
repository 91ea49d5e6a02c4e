#include "passes/pipeline.h"

#include "absl/functional/function_ref.h"
#include "passes/legalize/apply_layout.h"
#include "passes/legalize/bounds_checks.h"
#include "passes/legalize/dynamic_indexing.h"
#include "passes/legalize/expand_unsupported.h"
#include "passes/legalize/localize_globals.h"
#include "passes/legalize/resolve_resources.h"
#include "passes/legalize/single_level_exits.h"

namespace argot::passes {
namespace {

// Times and observes each pass, and skips those that come after an error.
class Runner {
 public:
  Runner(const ir::Module& module, const PipelineContext& context)
      : module_(module), context_(context), errors_(context.diagnostics.error_count()) {}

  bool ok() const { return context_.diagnostics.error_count() == errors_; }

  void operator()(std::string_view name, absl::FunctionRef<void()> pass) const {
    if (!ok()) return;
    {
      const ScopedPhase phase(context_.timer, name);
      pass();
    }
    if (ok() && context_.after_pass) context_.after_pass(name, module_);
  }

 private:
  const ir::Module& module_;
  const PipelineContext& context_;
  size_t errors_;
};

}  // namespace

bool Optimize(ir::Module& module, const PipelineContext& context) {
  const ScopedPhase phase(context.timer, "optimize");
  const Runner run(module, context);
  return run.ok();
}

bool Legalize(ir::Module& module, const TargetOptions& target, const PipelineContext& context) {
  const ScopedPhase phase(context.timer, "legalize");
  const Runner run(module, context);

  if (target.handles) {
    run("expand-unsupported",
        [&] { ExpandUnsupported(module, target.handles, context.library, context.diagnostics); });
  }
  run("apply-layout", [&] {
    ApplyLayout(module, {target.vulkan_layout, target.matrix_order}, context.diagnostics);
  });
  if (target.after_layout) run("reflect", [&] { target.after_layout(module); });
  run("dynamic-indexing", [&] { LowerDynamicIndexing(module); });
  if (target.bounds_checks) run("bounds-checks", [&] { AddBoundsChecks(module); });
  if (target.localize_globals) run("localize-globals", [&] { LocalizeGlobals(module); });
  if (target.resolve_resources) run("resolve-resources", [&] { ResolveResources(module); });
  if (target.single_level_exits) run("single-level-exits", [&] { SingleLevelExits(module); });
  return run.ok();
}

}  // namespace argot::passes
