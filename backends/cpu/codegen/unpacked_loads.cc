#include "backends/cpu/codegen/unpacked_loads.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace argot::cpu {
namespace {

constexpr int kMaxDistance = 256;

bool MayWrite(const llvm::Instruction& inst) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&inst);
  if (call == nullptr) return inst.mayWriteToMemory();
  return call->mayWriteToMemory() && !call->onlyAccessesInaccessibleMemory() &&
         call->getIntrinsicID() != llvm::Intrinsic::prefetch;
}

// Whether one short path leads from `load` to `later`, and nothing on it writes.
bool IsStillThere(const llvm::LoadInst& load, const llvm::Instruction& later) {
  const llvm::Instruction* inst = &later;
  for (int distance = 0; distance < kMaxDistance && !MayWrite(*inst); ++distance) {
    if (inst == &load) return true;
    const llvm::BasicBlock* before = inst->getParent()->getSinglePredecessor();
    inst = inst->getPrevNode();
    if (inst == nullptr && before == nullptr) break;
    if (inst == nullptr) inst = before->getTerminator();
  }
  return false;
}

}  // namespace

void LoadUnpackedParts(llvm::Function& function) {
  for (llvm::Instruction& inst : llvm::instructions(function)) {
    // WaveBuilder::Unpack passes each part through empty assembly.
    auto* unpacked = llvm::dyn_cast<llvm::CallInst>(&inst);
    if (unpacked == nullptr || !unpacked->isInlineAsm() || unpacked->arg_size() != 1) continue;
    auto* part = llvm::dyn_cast<llvm::ExtractElementInst>(unpacked->getArgOperand(0));
    if (part == nullptr || !part->getType()->isIntegerTy(64)) continue;
    llvm::Value* vector = part->getVectorOperand();
    if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(vector)) vector = cast->getOperand(0);
    auto* load = llvm::dyn_cast<llvm::LoadInst>(vector);
    if (load == nullptr || !load->isSimple() || !IsStillThere(*load, inst)) continue;
    llvm::IRBuilder<> b(unpacked);
    llvm::Value* address =
        b.CreateGEP(part->getType(), load->getPointerOperand(), part->getIndexOperand());
    unpacked->setArgOperand(0, b.CreateAlignedLoad(part->getType(), address, llvm::Align()));
  }
}

}  // namespace argot::cpu
