#include "backends/cpu/codegen/mask_fences.h"

#include <string>

#include "llvm/IR/Module.h"

namespace argot::cpu {
namespace {

constexpr char kMaskFence[] = "argot.mask_fence";

}  // namespace

llvm::Value* FenceMask(WaveBuilder& b, llvm::Value* mask) {
  const llvm::FunctionCallee fence = b.function().getParent()->getOrInsertFunction(
      kMaskFence + std::to_string(b.lanes()), mask->getType(), mask->getType());
  llvm::CallInst* call = b.CreateCall(fence, mask);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

void RemoveMaskFences(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.isDeclaration() || !function.getName().starts_with(kMaskFence)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      user->replaceAllUsesWith(user->getOperand(0));
      llvm::cast<llvm::Instruction>(user)->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

}  // namespace argot::cpu
