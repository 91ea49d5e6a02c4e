#include "passes/autodiff/differentiate.h"

#include <utility>

#include "passes/autodiff/activity.h"
#include "passes/autodiff/context.h"
#include "passes/autodiff/forward.h"
#include "passes/autodiff/prepare.h"
#include "passes/autodiff/reverse.h"
#include "support/blame.h"
#include "support/trace_span.h"

namespace argot::passes {

ir::Function autodiff::Context::Make(ir::FunctionId primal, Mode mode,
                                     const std::vector<bool>& varies, bool has_sources) {
  const TraceSpan span("differentiate", [&] { return std::string_view(module_[primal].name); });
  const auto wrapped = unwrapped_.find(primal);
  const ir::Function function = Prepare(
      *this, primal, mode, wrapped != unwrapped_.end() ? wrapped->second : ir::FunctionId());
  const Activity activity(*this, function, mode, varies, has_sources);
  return mode == Mode::kForward ? Forward(*this, function, activity, varies)
                                : Reverse(*this, function, activity, varies);
}

bool Differentiate(ir::Module& module, ir::Derivatives derivatives, ir::Library& library,
                   Diagnostics& diagnostics, Remarks& remarks) {
  if (derivatives.requests.empty()) return true;
  const size_t errors = diagnostics.error_count();
  BlameFailuresOn("differentiate", [&] {
    try {
      autodiff::Context(module, std::move(derivatives), library, diagnostics, remarks)
          .MakeRequested();
    } catch (const autodiff::Refusal& refusal) {
      diagnostics.Error(refusal.loc, "$0", refusal.message);
    }
  });
  return diagnostics.error_count() == errors;
}

}  // namespace argot::passes
