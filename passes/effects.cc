#include "passes/effects.h"

#include "ir/call_graph.h"

namespace argot::passes {

using ir::Op;

Effects::Effects(const ir::Module& module) {
  for (const ir::FunctionId id : ir::CalleesFirst(module)) Update(module, id);
}

void Effects::Update(const ir::Module& module, ir::FunctionId id) {
  constexpr uint16_t kAll = ir::kReads | ir::kWrites | ir::kConvergent;
  flags_.resize(module.functions.size(), kAll);
  const ir::Function& function = module[id];
  uint16_t flags = 0;
  ir::Walk(function, [&](ir::InstId inst) {
    const Op op = function[inst].op;
    if ((op == Op::kLoad || op == Op::kStore) &&
        RootVariable(function, function.operand(inst, 0))) {
      return;
    }
    flags |= Of(function[inst]);
  });
  flags_[id.index] = flags & kAll;
}

ir::InstId RootVariable(const ir::Function& function, ir::Value pointer) {
  while (pointer.is_inst()) {
    const Op op = function[pointer.inst()].op;
    if (op == Op::kVar) return pointer.inst();
    if (op != Op::kFieldPtr && op != Op::kElementPtr) break;
    pointer = function.operand(pointer.inst(), 0);
  }
  return {};
}

}  // namespace argot::passes
