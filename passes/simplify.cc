#include "passes/simplify.h"

#include "ir/call_graph.h"
#include "passes/remove_dead_code.h"
#include "passes/simplifier.h"

namespace argot::passes {

void Simplify(ir::Module& module, ir::Function& function, const Effects& effects) {
  // Dead code would make branches look too costly for selects.
  if (function.block_count() > 1) RemoveDeadCode(module, function, effects);
  ir::RewriteInPlace<Simplifier>(module, function, effects);
  RemoveDeadCode(module, function, effects);
}

void Simplify(ir::Module& module) {
  Effects effects(module);
  for (const ir::FunctionId id : ir::CalleesFirst(module)) {
    Simplify(module, module[id], effects);
    effects.Update(id);
  }
}

}  // namespace argot::passes
