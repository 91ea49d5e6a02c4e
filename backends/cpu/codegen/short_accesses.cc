#include "backends/cpu/codegen/short_accesses.h"

#include <bit>

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace argot::cpu {
namespace {

// If a power of two of lanes are on, and they are the first, how many. Otherwise 0.
uint32_t LeadingLanes(llvm::Value* mask) {
  if (!llvm::isa<llvm::ConstantVector>(mask)) return 0;
  const llvm::APInt on = llvm::possiblyDemandedEltsInMask(mask);
  return on.isMask() && std::has_single_bit(on.popcount()) ? on.popcount() : 0;
}

}  // namespace

void ShortenMaskedAccesses(llvm::Function& function) {
  for (llvm::Instruction& inst : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* access = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
    if (access == nullptr) continue;
    const bool is_load = access->getIntrinsicID() == llvm::Intrinsic::masked_load;
    if (!is_load && access->getIntrinsicID() != llvm::Intrinsic::masked_store) continue;
    llvm::Value* address = access->getArgOperand(is_load ? 0 : 1);
    llvm::Value* mask = access->getArgOperand(is_load ? 1 : 2);
    const uint32_t count = LeadingLanes(mask);
    if (count == 0) continue;
    llvm::IRBuilder<> b(access);
    if (is_load) {
      auto* type = llvm::cast<llvm::FixedVectorType>(access->getType());
      llvm::Value* part = b.CreateAlignedLoad(
          llvm::FixedVectorType::get(type->getElementType(), count), address, llvm::Align());
      llvm::Value* whole = b.CreateShuffleVector(
          part, llvm::createSequentialMask(0, count, type->getNumElements() - count));
      access->replaceAllUsesWith(b.CreateSelect(mask, whole, access->getArgOperand(2)));
    } else {
      b.CreateAlignedStore(
          b.CreateShuffleVector(access->getArgOperand(0), llvm::createSequentialMask(0, count, 0)),
          address, llvm::Align());
    }
    access->eraseFromParent();
  }
}

}  // namespace argot::cpu
