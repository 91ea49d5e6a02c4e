#include "passes/remove_unused.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/call_graph.h"

namespace argot::passes {

using ir::FunctionId;
using ir::GlobalId;

void RemoveUnusedFunctions(ir::Module& module) {
  std::vector<FunctionId> used = ir::ReachableFunctions(module);
  if (used.size() == module.functions.size()) return;
  std::ranges::sort(used);
  IdVector<FunctionId, FunctionId> renumbered(module.functions.size());
  std::deque<ir::Function> all = std::exchange(module.functions, {});
  for (const FunctionId id : used) renumbered[id] = module.AddFunction(std::move(all[id.index]));

  for (ir::EntryPoint& entry : module.entry_points) entry.function = renumbered[entry.function];
  for (ir::Function& function : module.functions) {
    if (!function.MayHave(ir::Op::kCall)) continue;
    ir::Walk(function, [&](ir::InstId id) {
      ir::Inst& inst = function[id];
      if (inst.op == ir::Op::kCall) inst.imm = renumbered[inst.callee()].index;
    });
  }
}

void RemoveUnusedGlobals(ir::Module& module) {
  const std::vector<GlobalId> used = ir::UsedGlobals(module, ir::CalleesFirst(module));
  if (used.size() == module.globals.size()) return;
  IdVector<GlobalId, GlobalId> renumbered(module.globals.size());
  IdVector<GlobalId, ir::Global> all = std::exchange(module.globals, {});
  for (const GlobalId id : used) renumbered[id] = module.globals.Add(std::move(all[id]));

  for (ir::Function& function : module.functions) {
    ir::Walk(function, [&](ir::InstId id) {
      for (ir::Value& operand : function.operands(id)) {
        if (operand.is_global()) operand = renumbered[operand.global()];
      }
    });
  }
}

}  // namespace argot::passes
