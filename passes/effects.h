#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.h"

namespace argot::passes {

// What each instruction does, as OpFlags. A call has the kReads, kWrites and kConvergent of its
// function, whose accesses to its own variables don't count. A load from coherent memory counts as
// a write, so that a loop that waits for another invocation keeps looking.
class Effects {
 public:
  // Assumes the worst of each function until it is updated.
  explicit Effects(const ir::Module& module);

  // Looks at a function, taking what is known of its callees.
  void Update(ir::FunctionId id);
  void UpdateAll();

  uint16_t Of(const ir::Function& function, ir::InstId id) const {
    const ir::Inst& inst = function[id];
    if (inst.op == ir::Op::kCall) return flags_[inst.imm];
    const bool is_volatile = has_coherent_ && inst.op == ir::Op::kLoad &&
                             MayBeCoherent(function, function.operand(id, 0));
    return is_volatile ? ir::kReads | ir::kWrites : ir::Info(inst.op).flags;
  }

 private:
  bool MayBeCoherent(const ir::Function& function, ir::Value pointer) const;

  const ir::Module& module_;
  bool has_coherent_;
  std::vector<uint16_t> flags_;
};

// The `var` that a pointer leads back to, if any.
ir::InstId RootVariable(const ir::Function& function, ir::Value pointer);

}  // namespace argot::passes
