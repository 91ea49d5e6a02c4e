#include "backends/cpu/codegen/long_blocks.h"

#include <vector>

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

namespace argot::cpu {
namespace {

// In instructions. Each piece costs a call, so a block is cut only if it would take seconds.
constexpr size_t kLongestUncut = 8'000;
constexpr size_t kPiece = 500;
// The most values that go into a piece and come out. More would make the caller as slow.
constexpr size_t kMaxPassed = 128;

using Blocks = llvm::SmallSetVector<llvm::BasicBlock*, 4>;

// The optimizer may leave all the terms of a sum ahead of its first addition, and live at once.
void SinkToUsers(llvm::BasicBlock& block, const Blocks& within) {
  for (llvm::Instruction& inst : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (!inst.hasOneUse() || inst.mayReadOrWriteMemory() || inst.mayHaveSideEffects() ||
        llvm::isa<llvm::PHINode, llvm::AllocaInst>(inst)) {
      continue;
    }
    // To move it would keep these alive for longer, in place of its one result.
    const auto ends_here = [](llvm::Value* in) {
      return llvm::isa<llvm::Instruction>(in) && in->hasOneUse();
    };
    if (llvm::count_if(inst.operands(), ends_here) > 1) continue;
    llvm::Instruction* user = inst.user_back();
    if (within.contains(user->getParent()) && !llvm::isa<llvm::PHINode>(user))
      inst.moveBefore(user->getIterator());
  }
}

// Goes from the end, so that each instruction moves once. Phis, variables and the terminator are in
// no piece.
void Cut(llvm::BasicBlock& block, std::vector<llvm::BasicBlock*>& pieces) {
  block.splitBasicBlock(block.getTerminator());
  size_t length = 0;
  for (llvm::Instruction* inst = block.getTerminator();
       inst != nullptr && !llvm::isa<llvm::PHINode, llvm::AllocaInst>(inst);) {
    llvm::Instruction* before = inst->getPrevNode();
    const bool may_fuse = before != nullptr && before->getOpcode() == llvm::Instruction::FMul &&
                          inst->getOpcode() != llvm::Instruction::FMul;
    if (++length >= kPiece && before != nullptr && !may_fuse) {
      pieces.push_back(block.splitBasicBlock(inst));
      length = 0;
    }
    inst = before;
  }
}

}  // namespace

void CutLongBlocks(llvm::Function& function) {
  Blocks blocks;
  for (llvm::BasicBlock& block : function) {
    if (block.size() > kLongestUncut) blocks.insert(&block);
  }
  if (blocks.empty()) return;
  for (llvm::BasicBlock* block : llvm::reverse(blocks)) SinkToUsers(*block, blocks);
  std::vector<llvm::BasicBlock*> pieces;
  for (llvm::BasicBlock* block : blocks) Cut(*block, pieces);
  // Each becomes a function, since LLVM also compares each constant of a function with the others.
  const llvm::CodeExtractorAnalysisCache cache(function);
  for (llvm::BasicBlock* piece : pieces) {
    llvm::CodeExtractor extractor(piece);
    llvm::SetVector<llvm::Value*> inputs, outputs;
    extractor.findInputsOutputs(inputs, outputs, {});
    if (inputs.size() + outputs.size() <= kMaxPassed) extractor.extractCodeRegion(cache);
  }
}

}  // namespace argot::cpu
