#include "backends/cpu/codegen/guards.h"

#include <vector>

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

namespace argot::cpu {
namespace {

using llvm::BasicBlock;
using llvm::BranchInst;
using llvm::Instruction;
using llvm::Value;

// The addresses of more accesses than this, all computed at once, would not fit the registers.
constexpr size_t kMaxRow = 16;
// In instructions: the most to copy between one guard and the next, and to move for one condition.
constexpr size_t kMaxGap = 64;
constexpr size_t kMaxHoisted = 64;

// Of a guard whose usual side is one block, that block. Otherwise null.
BasicBlock* UsualSide(const BranchInst& guard) {
  BasicBlock* usual = guard.getSuccessor(0);
  const BasicBlock* merge = usual->getSingleSuccessor();
  return merge != nullptr && merge->hasNPredecessors(2) ? usual : nullptr;
}

BasicBlock* MergeOf(const BranchInst& guard) { return UsualSide(guard)->getSingleSuccessor(); }

// A callee may hold a barrier, which must not be copied.
bool IsWorthCopying(const BasicBlock& block) {
  return block.size() <= kMaxGap && llvm::none_of(block, [](const Instruction& inst) {
           return llvm::isa<llvm::CallInst>(inst) && !llvm::isa<llvm::IntrinsicInst>(inst);
         });
}

// Guards that follow each other with nothing but straight code between.
class Row {
 public:
  // `fallback`, if not null, does all that the code from `first`'s block on does, in any wave.
  Row(BranchInst& first, Value* condition, BasicBlock* fallback)
      : head_(first.getParent()), fallback_(fallback), guards_{&first}, conditions_{condition} {}

  BasicBlock* end() const { return MergeOf(*guards_.back()); }

  // Adds the guard that ends end(), if `condition` can be had in the first one's block.
  bool Extend(BranchInst& guard, Value* condition) {
    if (guards_.size() == kMaxRow || (fallback_ == nullptr && !IsWorthCopying(*end())))
      return false;
    merges_.insert(end());
    if (!Hoist(condition)) return false;
    guards_.push_back(&guard);
    conditions_.push_back(condition);
    return true;
  }

  void Merge() {
    if (fallback_ == nullptr && guards_.size() == 1) return;
    BasicBlock* quick = fallback_ == nullptr ? CopyUsualSides() : nullptr;
    BasicBlock* rest = head_->splitBasicBlock(guards_[0]);
    head_->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> b(head_);
    b.SetCurrentDebugLocation(guards_[0]->getDebugLoc());
    b.CreateCondBr(b.CreateAnd(conditions_), quick != nullptr ? quick : rest,
                   quick != nullptr ? rest : fallback_,
                   llvm::MDBuilder(b.getContext()).createLikelyBranchWeights());
    if (quick != nullptr) return;
    for (BranchInst* guard : guards_) guard->setCondition(b.getTrue());
  }

 private:
  bool Hoist(Value* value) const {
    llvm::SmallSetVector<Instruction*, 16> needed;
    if (!Collect(value, needed, 0)) return false;
    for (Instruction* inst : needed) inst->moveBefore(head_->getTerminator()->getIterator());
    return true;
  }

  // An index that both copies computed would become a phi, which can't be recomputed after a
  // barrier.
  void HoistIndices(absl::FunctionRef<bool(const llvm::Use&)> is_outside) const {
    std::vector<Instruction*> indices;
    for (BranchInst* guard : llvm::drop_end(guards_)) {
      for (Instruction& inst : *MergeOf(*guard)) {
        if (inst.getType()->isIntOrPtrTy() && llvm::any_of(inst.uses(), is_outside))
          indices.push_back(&inst);
      }
    }
    for (Instruction* index : indices) Hoist(index);
  }

  // Lists what has to move for `value`, operands first. It all runs anyway once the row is entered.
  bool Collect(Value* value, llvm::SmallSetVector<Instruction*, 16>& needed, size_t depth) const {
    auto* inst = llvm::dyn_cast<Instruction>(value);
    if (inst == nullptr || !merges_.contains(inst->getParent()) || needed.contains(inst))
      return true;
    const bool is_pure = !inst->mayReadOrWriteMemory() && !inst->mayHaveSideEffects();
    if (needed.size() + depth > kMaxHoisted || llvm::isa<llvm::PHINode>(inst) ||
        (!is_pure && !inst->hasMetadata(llvm::LLVMContext::MD_invariant_load))) {
      return false;
    }
    if (!llvm::all_of(inst->operands(), [&](Value* in) { return Collect(in, needed, depth + 1); }))
      return false;
    needed.insert(inst);
    return true;
  }

  // Gives one block that does what the row does when every guard holds, and rejoins it at its end.
  BasicBlock* CopyUsualSides() {
    BasicBlock* last = end();
    BasicBlock* join = last->splitBasicBlock(last->getFirstNonPHIIt());
    // Not the first block: in a loop, its phis take what the row gave on the trip before.
    llvm::SmallSetVector<BasicBlock*, 32> inside(llvm::from_range, llvm::successors(head_));
    for (size_t i = 0; i < inside.size(); ++i) {
      if (inside[i] != last) inside.insert_range(llvm::successors(inside[i]));
    }
    const auto is_outside = [&](const llvm::Use& use) {
      return !inside.contains(llvm::cast<Instruction>(use.getUser())->getParent());
    };
    HoistIndices(is_outside);
    BasicBlock* quick =
        BasicBlock::Create(head_->getContext(), "", head_->getParent(), head_->getNextNode());
    llvm::DenseMap<Value*, Value*> copies;
    const auto copy_of = [&](Value* value) { return copies.lookup_or(value, value); };
    for (BranchInst* guard : guards_) {
      BasicBlock* usual = UsualSide(*guard);
      for (BasicBlock* block : {usual, MergeOf(*guard)}) {
        for (Instruction& inst : llvm::drop_end(*block)) {
          if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&inst)) {
            Value* incoming = copy_of(phi->getIncomingValueForBlock(usual));
            copies[phi] = incoming;
            continue;
          }
          Instruction* copy = inst.clone();
          for (llvm::Use& operand : copy->operands()) operand.set(copy_of(operand));
          copy->insertInto(quick, quick->end());
          copies[&inst] = copy;
        }
      }
    }
    BranchInst::Create(join, quick);

    for (BranchInst* guard : guards_) {
      for (Instruction& inst : *MergeOf(*guard)) {
        if (llvm::none_of(inst.uses(), is_outside)) continue;
        llvm::PHINode* phi = llvm::PHINode::Create(inst.getType(), 2, "", join->begin());
        inst.replaceUsesWithIf(phi, is_outside);
        phi->addIncoming(&inst, last);
        phi->addIncoming(copies.at(&inst), quick);
      }
    }
    return quick;
  }

  BasicBlock* head_;
  BasicBlock* fallback_;
  std::vector<BranchInst*> guards_;
  Values conditions_;
  llvm::SmallPtrSet<BasicBlock*, 16> merges_;
};

// If `block` starts the copy of some code for full waves, and has changed nothing yet, the copy for
// any wave.
BasicBlock* FallbackOf(BasicBlock& block) {
  BasicBlock* before = block.getSinglePredecessor();
  if (before == nullptr || !before->getTerminator()->hasMetadata(kFullWaveTag) ||
      before->getTerminator()->getSuccessor(0) != &block) {
    return nullptr;
  }
  BasicBlock* partial = before->getTerminator()->getSuccessor(1);
  const bool has_effects =
      llvm::any_of(block, [](const Instruction& inst) { return inst.mayHaveSideEffects(); });
  return has_effects || !partial->phis().empty() ? nullptr : partial;
}

}  // namespace

void MergeGuards(WaveBuilder& b) {
  if (b.guards().empty()) return;
  std::vector<std::pair<BranchInst*, Value*>> guards;
  for (const Guard& guard : b.guards()) {
    auto* branch = llvm::cast_if_present<BranchInst>(guard.branch);
    if (branch != nullptr && UsualSide(*branch) != nullptr)
      guards.emplace_back(branch, guard.enough);
  }
  for (size_t i = 0; i < guards.size();) {
    const auto [first, condition] = guards[i++];
    Row row(*first, condition, FallbackOf(*first->getParent()));
    while (i < guards.size() && guards[i].first->getParent() == row.end() &&
           row.Extend(*guards[i].first, guards[i].second)) {
      ++i;
    }
    row.Merge();
  }
  llvm::removeUnreachableBlocks(b.function());
}

}  // namespace argot::cpu
