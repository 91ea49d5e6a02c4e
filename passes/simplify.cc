#include "passes/simplify.h"

#include <algorithm>
#include <vector>

#include "ir/call_graph.h"
#include "passes/remove_dead_code.h"
#include "passes/simplifier.h"

namespace argot::passes {

void Simplify(ir::Module& module, ir::Function& function, const Effects& effects,
              Speculation speculation) {
  // Dead code would make branches look too costly for selects.
  if (function.block_count() > 1) RemoveDeadCode(module, function, effects);
  ir::RewriteInPlace<Simplifier>(module, function, effects, speculation);
  RemoveDeadCode(module, function, effects);
  function.is_simplified = true;
}

void Simplify(ir::Module& module) {
  if (std::ranges::all_of(module.functions, &ir::Function::is_simplified)) return;
  Effects effects(module);
  const std::vector<ir::FunctionId> order = ir::CalleesFirst(module);
  for (const ir::FunctionId id : order) {
    if (!module[id].is_simplified) Simplify(module, module[id], effects);
    if (id != order.back()) effects.Update(id);  // Nothing calls the last.
  }
}

}  // namespace argot::passes
