#include "passes/autodiff/positions.h"

#include <algorithm>

namespace argot::passes::autodiff {

using ir::InstId;
using ir::Op;
using ir::Value;

Positions::Positions(const ir::Function& function)
    : function_(function), nodes_(function.inst_count()) {
  Visit(function.body, {});
}

void Positions::Visit(ir::BlockId block, InstId loop) {
  const auto number = [&](InstId id) {
    const auto position = static_cast<uint32_t>(order_.size());
    order_.push_back(id);
    nodes_[id] = {position, position + 1, loop, {}, block == function_.body};
  };
  CountWork<"instructions walked">(function_[block].insts.size());
  for (const InstId param : function_[block].params) number(param);
  for (const InstId id : function_[block].insts) {
    number(id);
    const Op op = function_[id].op;
    if (op == Op::kVar) {
      nodes_[id].variable = id;
    } else if (op == Op::kLoad || op == Op::kStore || op == Op::kFieldPtr ||
               op == Op::kElementPtr) {
      const Value pointer = function_.operand(id, 0);
      if (pointer.is_inst()) nodes_[id].variable = variable(pointer.inst());
    }
    if (variable(id) && (op == Op::kVar || op == Op::kStore))
      writes_[variable(id)].push_back(of(id));
    for (const ir::BlockId child : function_.blocks(id)) Visit(child, op == Op::kLoop ? id : loop);
    nodes_[id].end = order_.size();
    for (const InstId result : function_.results(id)) number(result);
  }
}

bool Positions::IsWritten(InstId variable, uint32_t from, uint32_t to) const {
  const std::vector<uint32_t>& writes = writes_.at(variable);
  const auto first = std::ranges::lower_bound(writes, from);
  return first != writes.end() && *first < to;
}

Value Retrace(ir::Builder& b, const ir::Function& source, Value pointer, Value root,
              absl::FunctionRef<Value(Value)> map_index) {
  const InstId step = pointer.inst();
  if (source[step].op == Op::kVar) return root;
  const Value whole = Retrace(b, source, source.operand(step, 0), root, map_index);
  return source[step].op == Op::kFieldPtr ? b.PartPtr(whole, source[step].imm)
                                          : b.ElementPtr(whole, map_index(source.operand(step, 1)));
}

}  // namespace argot::passes::autodiff
