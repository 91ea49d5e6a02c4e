#pragma once

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Function.h"

namespace argot::cpu {

// Finds whether all the waves of a group pass the same barriers in the same order, because only
// what they have in common decides that: the group's position, the uniforms, and counters made of
// those.
class Lockstep {
 public:
  // `barriers` are the blocks of `wave` that have one.
  Lockstep(llvm::Function& wave, const llvm::SmallPtrSetImpl<llvm::BasicBlock*>& barriers);

  bool holds() const { return holds_; }
  // Whether `value` is the same in every wave, at each barrier that it lives across.
  bool IsCommon(llvm::Value* value) const { return holds_ && !private_.contains(value); }

 private:
  llvm::SmallPtrSet<llvm::Value*, 32> private_;
  bool holds_ = false;
};

}  // namespace argot::cpu
