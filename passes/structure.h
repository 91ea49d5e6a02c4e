#pragma once

#include <cstdint>

#include "ir/function.h"
#include "support/work_counter.h"

namespace argot::passes {

// How a function's constructs nest, and which jumps feed each parameter and result.
class Structure {
 public:
  explicit Structure(const ir::Function& function);

  // The construct that holds an instruction, or owns a parameter or result. None at the top.
  ir::InstId parent(ir::InstId id) const { return nodes_[id].parent; }

  // Calls `visit(InstId)` for each `exit`, `continue` and `repeat` that names `construct`.
  template <typename Visit>
  void ForEachJump(ir::InstId construct, Visit visit) const {
    for (ir::InstId id = nodes_[construct].jump; id; id = nodes_[id].jump) {
      CountWork<"jumps followed">();
      visit(id);
    }
  }
  bool HasJump(ir::InstId construct, ir::Op op) const;

  // Calls `visit(Value)` for each value that a construct's parameter or result can take.
  template <typename Visit>
  void ForEachInput(ir::InstId merged, Visit visit) const {
    const Node& node = nodes_[merged];
    if (node.role == Role::kBodyParam) visit(function_.operand(node.parent, node.index));
    ForEachJump(node.parent, [&](ir::InstId jump) {
      if (const ir::Value input = InputFrom(jump, node)) visit(input);
    });
  }

  // Whether something in or under the block exits from the construct that owns it.
  bool FallsThrough(ir::BlockId block) const { return blocks_[block].falls_through; }
  // Orders the places that jumps go to: the further out, the less.
  uint32_t ExitRank(ir::InstId construct) const { return 2 * nodes_[construct].index; }
  // The least rank of the jumps in and under the block.
  uint32_t Reach(ir::BlockId block) const { return blocks_[block].reach; }

 private:
  enum class Role : uint8_t { kOther, kBodyParam, kContinuingParam, kResult };

  struct Node {
    ir::InstId parent;
    ir::InstId jump;     // A construct's first; a jump's next.
    ir::BlockId open;    // A construct's block that is being visited.
    uint32_t index = 0;  // A parameter's or result's position; a construct's depth, from 1.
    Role role = Role::kOther;
  };

  struct BlockFacts {
    uint32_t reach = UINT32_MAX;
    bool falls_through = false;
  };

  void Visit(ir::BlockId block, ir::InstId owner, uint32_t depth);
  void Adopt(std::span<const ir::InstId> values, ir::InstId owner, Role role);
  ir::Value InputFrom(ir::InstId jump, const Node& merged) const;

  const ir::Function& function_;
  IdVector<ir::InstId, Node> nodes_;
  IdVector<ir::BlockId, BlockFacts> blocks_;
};

}  // namespace argot::passes
