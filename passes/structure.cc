#include "passes/structure.h"

#include <algorithm>
#include <utility>

#include "support/work_counter.h"

namespace argot::passes {

using ir::InstId;
using ir::Op;

Structure::Structure(const ir::Function& function)
    : function_(function), nodes_(function.inst_count()), blocks_(function.block_count()) {
  Visit(function.body, {}, 0);
}

void Structure::Adopt(std::span<const InstId> values, InstId owner, Role role) {
  for (uint32_t i = 0; i < values.size(); ++i) {
    nodes_[values[i]] = {.parent = owner, .jump = {}, .open = {}, .index = i, .role = role};
  }
}

void Structure::Visit(ir::BlockId block, InstId owner, uint32_t depth) {
  BlockFacts& facts = blocks_[block];
  CountWork<"instructions walked">(function_[block].insts.size());
  for (const InstId id : function_[block].insts) {
    const ir::Inst& inst = function_[id];
    nodes_[id].parent = owner;
    if (inst.op == Op::kReturn) {
      facts.reach = 0;
    } else if (ir::IsTerminator(inst.op) && inst.op != Op::kUnreachable) {
      Node& target = nodes_[inst.target()];
      nodes_[id].jump = std::exchange(target.jump, id);
      if (inst.op == Op::kExit) blocks_[target.open].falls_through = true;
      facts.reach =
          std::min(facts.reach, ExitRank(inst.target()) + (inst.op == Op::kContinue ? 1 : 0));
    } else if (ir::IsConstruct(inst.op)) {
      nodes_[id].index = depth + 1;
      Adopt(function_.results(id), id, Role::kResult);
      for (const ir::BlockId child : function_.blocks(id)) {
        Adopt(function_[child].params, id,
              nodes_[id].open ? Role::kContinuingParam : Role::kBodyParam);
        nodes_[id].open = child;
        Visit(child, id, depth + 1);
        facts.reach = std::min(facts.reach, blocks_[child].reach);
      }
    }
  }
}

bool Structure::HasJump(InstId construct, Op op) const {
  bool found = false;
  ForEachJump(construct, [&](InstId jump) { found |= function_[jump].op == op; });
  return found;
}

ir::Value Structure::InputFrom(InstId jump, const Node& merged) const {
  const Op op = function_[jump].op;
  if (op == Op::kRepeat && merged.role != Role::kContinuingParam) {
    const uint32_t skipped =
        merged.role == Role::kResult ? function_[merged.parent].operand_count : 0;
    return function_.operand(jump, 1 + skipped + merged.index);
  }
  const bool feeds = (op == Op::kExit && merged.role == Role::kResult) ||
                     (op == Op::kContinue && merged.role == Role::kContinuingParam);
  return feeds ? function_.operand(jump, merged.index) : ir::Value();
}

}  // namespace argot::passes
