#include "backends/llvm/simt/steering.h"

#include <algorithm>

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

namespace argot::simt {

void KeepSquareRootsBehindBranches(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() == llvm::Intrinsic::sqrt)
      function.removeFnAttr(llvm::Attribute::Speculatable);
  }
}

void FuseOnlyProductsThatVanish(llvm::Module& module) {
  const auto is_sum = [](const llvm::User* user) {
    const unsigned opcode = llvm::Operator::getOpcode(user);
    return opcode == llvm::Instruction::FAdd || opcode == llvm::Instruction::FSub;
  };
  for (llvm::Function& function : module) {
    for (llvm::Instruction& product : llvm::instructions(function)) {
      if (product.getOpcode() == llvm::Instruction::FMul && product.hasNUsesOrMore(2) &&
          !std::ranges::all_of(product.users(), is_sum)) {
        product.setHasAllowContract(false);
      }
    }
  }
}

}  // namespace argot::simt
