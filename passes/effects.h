#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.h"

namespace argot::passes {

// What calling each function does, as the flags kReads, kWrites and kConvergent. A function's
// accesses to its own variables don't count.
class Effects {
 public:
  // Assumes the worst of every function.
  Effects() = default;
  explicit Effects(const ir::Module& module);

  // Looks at the function again, taking what is known of its callees.
  void Update(const ir::Module& module, ir::FunctionId id);

  // The opcode's flags, or for a call those of its function.
  uint16_t Of(const ir::Inst& inst) const {
    const bool is_known = inst.op == ir::Op::kCall && inst.imm < flags_.size();
    return is_known ? flags_[inst.imm] : ir::Info(inst.op).flags;
  }

 private:
  std::vector<uint16_t> flags_;
};

// The `var` that a pointer leads back to, if any.
ir::InstId RootVariable(const ir::Function& function, ir::Value pointer);

}  // namespace argot::passes
