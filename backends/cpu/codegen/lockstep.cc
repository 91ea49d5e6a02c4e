#include "backends/cpu/codegen/lockstep.h"

#include <vector>

#include "backends/cpu/codegen/kernel.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace argot::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using Blocks = llvm::SmallPtrSet<BasicBlock*, 16>;

// The blocks where it depends on which way a branch that is not in `deciding` went, whether or how
// often they run, or from where they are entered.
Blocks UnderOtherBranches(llvm::Function& wave, const Blocks& deciding,
                          const llvm::PostDominatorTree& tree) {
  Blocks inside, joins;
  for (BasicBlock* branch : llvm::make_pointer_range(wave)) {
    if (branch->getTerminator()->getNumSuccessors() < 2 || deciding.contains(branch)) continue;
    BasicBlock* join = tree.getNode(branch)->getIDom()->getBlock();
    joins.insert(join);
    // A branch that an earlier one led to ends within that one's blocks.
    if (inside.contains(branch)) continue;
    std::vector<BasicBlock*> work(llvm::succ_begin(branch), llvm::succ_end(branch));
    while (!work.empty()) {
      BasicBlock* block = work.back();
      work.pop_back();
      if (block != join && inside.insert(block).second)
        llvm::append_range(work, llvm::successors(block));
    }
  }
  inside.insert_range(joins);
  return inside;
}

bool IsSource(const Instruction& inst, const Blocks& parted) {
  if (llvm::isa<llvm::PHINode>(inst)) return parted.contains(inst.getParent());
  if (inst.isTerminator() || inst.hasMetadata(llvm::LLVMContext::MD_invariant_load)) return false;
  return inst.mayReadOrWriteMemory() || llvm::isa<llvm::AllocaInst, llvm::FreezeInst>(inst);
}

}  // namespace

Lockstep::Lockstep(llvm::Function& wave, const llvm::SmallPtrSetImpl<BasicBlock*>& barriers) {
  llvm::PostDominatorTree tree(wave);
  llvm::ReverseIDFCalculator frontier(tree);
  frontier.setDefiningBlocks(barriers);
  llvm::SmallVector<BasicBlock*, 16> deciding;
  frontier.calculate(deciding);
  const Blocks parted = UnderOtherBranches(wave, Blocks(llvm::from_range, deciding), tree);

  std::vector<Value*> work = {wave.getArg(kFrame), wave.getArg(kFirstIndex), wave.getArg(kMask)};
  for (Instruction& inst : llvm::instructions(wave)) {
    if (IsSource(inst, parted)) work.push_back(&inst);
  }
  while (!work.empty()) {
    Value* value = work.back();
    work.pop_back();
    if (private_.insert(value).second) llvm::append_range(work, value->users());
  }
  holds_ = llvm::none_of(
      deciding, [&](BasicBlock* block) { return private_.contains(block->getTerminator()); });
}

}  // namespace argot::cpu
