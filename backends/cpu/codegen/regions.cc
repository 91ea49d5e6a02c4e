#include "backends/cpu/codegen/regions.h"

#include <algorithm>
#include <vector>

#include "backends/cpu/codegen/lockstep.h"
#include "backends/cpu/codegen/notes.h"
#include "backends/cpu/codegen/values.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

namespace argot::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using Blocks = llvm::SmallPtrSet<BasicBlock*, 16>;

// The most instructions to run again in place of one load from the frame.
constexpr int kMaxRecomputed = 24;
// Copies of the regions may come to this many times the function's size.
constexpr size_t kMaxGrowth = 4;
// Copies for each wave may come to this many instructions in one region, and in all.
constexpr size_t kMaxUnrolled = 2'000;
constexpr size_t kMaxUnrolledInAll = 16'000;

class Splitter {
 public:
  Splitter(Kernel& kernel, llvm::Function& wave)
      : kernel_(kernel), wave_(wave), b_(wave.getContext()) {}

  Regions Run() {
    std::vector<Instruction*> barriers = FindBarriers();
    Blocks blocks;
    for (Instruction* barrier : barriers) blocks.insert(barrier->getParent());
    lockstep_.emplace(wave_, blocks);

    BasicBlock* start = &wave_.getEntryBlock();
    entry_ = BasicBlock::Create(wave_.getContext(), "", &wave_, start);
    b_.SetInsertPoint(entry_);
    llvm::SwitchInst* dispatch = b_.CreateSwitch(wave_.getArg(kRegion), start);
    MoveVariables();
    CutBlocks(barriers);

    // Everything that looks at the whole flow goes first, while the cuts are still branches.
    std::vector<Crossing> crossings;
    std::vector<Instruction*> values;
    for (Instruction& inst : llvm::instructions(wave_)) {
      if (inst.getParent() != entry_ && inst.isUsedOutsideOfBlock(inst.getParent())) {
        values.push_back(&inst);
      }
    }
    std::ranges::transform(values, std::back_inserter(crossings),
                           [&](Instruction* value) { return FindCrossing(value); });
    for (Crossing& crossing : crossings) Carry(crossing);

    for (uint32_t i = 0; i < cuts_.size(); ++i) {
      cuts_[i].before->getTerminator()->eraseFromParent();
      b_.SetInsertPoint(cuts_[i].before);
      b_.CreateRet(b_.getInt32(i + 1));
      dispatch->addCase(b_.getInt32(i + 1), cuts_[i].resume);
    }
    for (const Crossing& crossing : crossings) Reconnect(crossing);
    for (llvm::StoreInst* save : saves_) SkipIfUnchanged(*save);

    // Other waves write group memory, but only between calls now.
    wave_.addParamAttr(kGroupMemory, llvm::Attribute::NoAlias);
    wave_.addParamAttr(kFrame, llvm::Attribute::NoAlias);
    return Survey();
  }

 private:
  // A barrier was between these blocks. `resume` holds only what restores values.
  struct Cut {
    BasicBlock* before;
    BasicBlock* resume;
  };

  struct Crossing {
    Instruction* value;
    std::vector<size_t> cuts = {};   // Those that it lives across.
    std::vector<size_t> first = {};  // Those that it can reach without crossing another.
    std::vector<Value*> restored = {};
  };

  Value* PlaceInFrame(llvm::Type* type) {
    const uint64_t offset = kernel_.AddToFrame(wave_.getDataLayout().getTypeAllocSize(type), {});
    b_.SetInsertPoint(entry_->getTerminator());
    return b_.CreatePtrAdd(wave_.getArg(kFrame), b_.getInt64(offset));
  }

  void MoveVariables() {
    std::vector<llvm::AllocaInst*> variables;
    for (Instruction& inst : llvm::make_early_inc_range(llvm::instructions(wave_))) {
      if (inst.isLifetimeStartOrEnd()) {
        inst.eraseFromParent();
      } else if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&inst)) {
        variables.push_back(variable);
      }
    }
    for (llvm::AllocaInst* variable : variables) {
      if (variable->hasMetadata(kTemporaryTag)) {
        variable->moveBefore(entry_->begin());
      } else {
        variable->replaceAllUsesWith(PlaceInFrame(variable->getAllocatedType()));
        variable->eraseFromParent();
      }
    }
  }

  std::vector<Instruction*> FindBarriers() const {
    std::vector<Instruction*> barriers;
    for (Instruction& inst : llvm::instructions(wave_)) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&inst);
      if (call != nullptr && call->getCalledOperand()->getName() == kBarrierFunction) {
        barriers.push_back(&inst);
      }
    }
    return barriers;
  }

  void CutBlocks(const std::vector<Instruction*>& barriers) {
    for (Instruction* barrier : barriers) {
      BasicBlock* before = barrier->getParent();
      BasicBlock* resume = before->splitBasicBlock(barrier);
      resume->splitBasicBlock(barrier->getNextNode());
      barrier->eraseFromParent();
      cut_at_[resume] = cuts_.size();
      cuts_.push_back({before, resume});
    }
  }

  static BasicBlock* BlockOfUse(const llvm::Use& use) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    return phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
  }

  Crossing FindCrossing(Instruction* value) const {
    Crossing crossing = {value};
    Blocks live_in;
    std::vector<BasicBlock*> work;
    for (const llvm::Use& use : value->uses()) work.push_back(BlockOfUse(use));
    while (!work.empty()) {
      BasicBlock* block = work.back();
      work.pop_back();
      if (block == value->getParent() || !live_in.insert(block).second) continue;
      if (cut_at_.contains(block)) crossing.cuts.push_back(cut_at_.at(block));
      llvm::append_range(work, llvm::predecessors(block));
    }
    if (crossing.cuts.empty()) return crossing;

    llvm::append_range(work, llvm::successors(value->getParent()));
    while (!work.empty()) {
      BasicBlock* block = work.back();
      work.pop_back();
      if (!live_in.erase(block)) continue;
      if (cut_at_.contains(block)) {
        crossing.first.push_back(cut_at_.at(block));
      } else {
        llvm::append_range(work, llvm::successors(block));
      }
    }
    return crossing;
  }

  // The instruction that gives `value`, unless every region can see it anyway.
  Instruction* AsLocal(Value* value) const {
    auto* inst = llvm::dyn_cast<Instruction>(value);
    return inst != nullptr && inst->getParent() != entry_ ? inst : nullptr;
  }

  bool CanRecompute(Value* value, int& budget) const {
    Instruction* inst = AsLocal(value);
    if (inst == nullptr) return true;
    // Even a division is safe: it has run before, on the same operands.
    const bool is_pure = !inst->mayReadOrWriteMemory() && !inst->mayHaveSideEffects() &&
                         !llvm::isa<llvm::PHINode, llvm::FreezeInst>(inst);
    const bool is_slow = inst->getType()->isFPOrFPVectorTy() && inst->getType()->isVectorTy() &&
                         !llvm::isa<llvm::ShuffleVectorInst, llvm::InsertElementInst>(inst);
    if (--budget < 0 || is_slow) return false;
    if (!is_pure && !inst->hasMetadata(llvm::LLVMContext::MD_invariant_load)) return false;
    return llvm::all_of(inst->operands(), [&](Value* in) { return CanRecompute(in, budget); });
  }

  Value* Recompute(Value* value) {
    Instruction* inst = AsLocal(value);
    if (inst == nullptr) return value;
    Instruction* copy = inst->clone();
    for (llvm::Use& operand : copy->operands()) operand.set(Recompute(operand));
    return b_.Insert(copy);
  }

  // A phi shares its place with an operand if no barrier has both, so that a loop's variable isn't
  // copied on each trip.
  Value* PlaceFor(const Crossing& crossing) {
    Values relatives;
    if (llvm::isa<llvm::PHINode>(crossing.value))
      llvm::append_range(relatives, crossing.value->operands());
    llvm::copy_if(crossing.value->users(), std::back_inserter(relatives),
                  llvm::IsaPred<llvm::PHINode>);
    const auto is_free = [&](Value* place) {
      return place != nullptr && llvm::none_of(crossing.cuts, [&](size_t cut) {
               return taken_.contains({place, cut});
             });
    };
    const auto* found =
        llvm::find_if(relatives, [&](Value* other) { return is_free(places_.lookup(other)); });
    Value* place =
        found != relatives.end() ? places_.lookup(*found) : PlaceInFrame(crossing.value->getType());
    for (const size_t cut : crossing.cuts) taken_.insert({place, cut});
    return places_[crossing.value] = place;
  }

  // One copy does for all the waves, and can stay in a register.
  void CarryOnce(Crossing& crossing) {
    const uint32_t word = Notes::OfCommon(kernel_, common_values_++);
    const Notes notes(b_, wave_.getArg(kNotes));
    for (const size_t cut : crossing.cuts) {
      b_.SetInsertPoint(cuts_[cut].resume->getTerminator());
      crossing.restored.push_back(b_.CreateLoad(crossing.value->getType(), notes.Place(word)));
    }
    for (const size_t cut : crossing.first) {
      b_.SetInsertPoint(cuts_[cut].before->getTerminator());
      notes.Set(word + Notes::kNextCommon, crossing.value);
    }
  }

  void Carry(Crossing& crossing) {
    if (crossing.cuts.empty()) return;
    Instruction* value = crossing.value;
    int budget = kMaxRecomputed;
    const bool is_recomputed = CanRecompute(value, budget);
    if (!is_recomputed && lockstep_->IsCommon(value) && value->getType()->isIntOrPtrTy() &&
        value->getDataLayout().getTypeStoreSize(value->getType()) <= sizeof(uint64_t)) {
      return CarryOnce(crossing);
    }
    Value* place = is_recomputed ? nullptr : PlaceFor(crossing);
    for (const size_t cut : crossing.cuts) {
      b_.SetInsertPoint(cuts_[cut].resume->getTerminator());
      crossing.restored.push_back(
          place == nullptr ? Recompute(value)
                           : b_.CreateAlignedLoad(value->getType(), place, llvm::Align(1)));
    }
    if (place == nullptr) return;
    for (const size_t cut : crossing.first) {
      b_.SetInsertPoint(cuts_[cut].before->getTerminator());
      saves_.push_back(b_.CreateAlignedStore(value, place, llvm::Align(1)));
    }
  }

  void Reconnect(const Crossing& crossing) {
    if (crossing.cuts.empty()) return;
    Instruction* value = crossing.value;
    llvm::SSAUpdater updater;
    updater.Initialize(value->getType(), "");
    updater.AddAvailableValue(value->getParent(), value);
    for (size_t i = 0; i < crossing.cuts.size(); ++i) {
      updater.AddAvailableValue(cuts_[crossing.cuts[i]].resume, crossing.restored[i]);
    }
    std::vector<llvm::Use*> uses;
    for (llvm::Use& use : value->uses()) {
      if (BlockOfUse(use) != value->getParent()) uses.push_back(&use);
    }
    for (llvm::Use* use : uses) updater.RewriteUse(*use);
  }

  // What a region has just restored from a place need not be saved there. Once the region is known,
  // so is the outcome of this test.
  void SkipIfUnchanged(llvm::StoreInst& save) {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(save.getValueOperand());
    const auto is_restored = [&](Value* value) {
      return llvm::getLoadStorePointerOperand(value) == save.getPointerOperand() &&
             cut_at_.contains(llvm::cast<Instruction>(value)->getParent());
    };
    if (phi == nullptr || llvm::none_of(phi->incoming_values(), is_restored)) return;
    b_.SetInsertPoint(phi);
    llvm::PHINode* is_new = b_.CreatePHI(b_.getInt1Ty(), phi->getNumIncomingValues());
    for (const llvm::Use& in : phi->incoming_values())
      is_new->addIncoming(b_.getInt1(!is_restored(in)), phi->getIncomingBlock(in));
    save.moveBefore(
        llvm::SplitBlockAndInsertIfThen(is_new, save.getIterator(), false)->getIterator());
  }

  bool DependsOnlyOnWave(Value* value, int& budget) const {
    if (llvm::isa<llvm::Constant>(value) || value == wave_.getArg(kFirstIndex) ||
        value == wave_.getArg(kMask))
      return true;
    auto* inst = llvm::dyn_cast<Instruction>(value);
    if (inst == nullptr || --budget < 0 || inst->mayReadOrWriteMemory() ||
        llvm::isa<llvm::PHINode>(inst))
      return false;
    return llvm::all_of(inst->operands(), [&](Value* in) { return DependsOnlyOnWave(in, budget); });
  }

  // `start` has no more than `blocks` after it.
  bool StartsByTestingWave(BasicBlock* start, size_t blocks) const {
    for (; blocks > 0 && start->getSingleSuccessor() != nullptr; --blocks)
      start = start->getSingleSuccessor();
    int budget = kMaxRecomputed;
    return start->getTerminator()->getNumSuccessors() > 1 &&
           DependsOnlyOnWave(start->getTerminator()->getOperand(0), budget);
  }

  Regions Survey() const {
    Regions regions = {.count = static_cast<uint32_t>(cuts_.size() + 1),
                       .is_lockstep = lockstep_->holds(),
                       .common_values = common_values_};
    const size_t limit = kMaxGrowth * wave_.getInstructionCount();
    size_t total = 0, unrolled = 0;
    std::vector<llvm::SmallSetVector<uint32_t, 2>> successors;
    for (BasicBlock* start : llvm::successors(entry_)) {
      llvm::SmallSetVector<uint32_t, 2>& next = successors.emplace_back();
      size_t size = 0;
      for (const BasicBlock* block : llvm::depth_first(start)) {
        size += block->size();
        if (const auto* end = llvm::dyn_cast<llvm::ReturnInst>(block->getTerminator())) {
          next.insert(llvm::cast<llvm::ConstantInt>(end->getReturnValue())->getZExtValue());
        }
      }
      total += size;
      if (total > limit) {
        regions.are_separable = false;
        regions.facts.clear();
        return regions;
      }
      Region& region = regions.facts.emplace_back();
      if (next.size() == 1) region.next = next[0];
      const size_t room = std::min(kMaxUnrolled, kMaxUnrolledInAll - unrolled);
      const uint32_t wanted = StartsByTestingWave(start, size) ? kernel_.plan().waves()
                              : regions.is_lockstep            ? kernel_.plan().waves_in_row()
                                                               : 1;
      if (wanted > 1 && size * wanted <= room) {
        region.copies = wanted;
        unrolled += size * wanted;
      }
    }

    // Unless they are in lockstep, waves may part wherever they have a choice, and are not known to
    // meet again.
    std::vector<uint32_t> chosen;
    for (const auto& next : successors) {
      if (next.size() > 1) llvm::append_range(chosen, next);
    }
    while (!chosen.empty()) {
      const uint32_t region = chosen.back();
      chosen.pop_back();
      if (region == kDone || std::exchange(regions.facts[region].is_chosen, true) ||
          regions.is_lockstep)
        continue;
      regions.facts[region].has_every_wave = false;
      llvm::append_range(chosen, successors[region]);
    }
    return regions;
  }

  Kernel& kernel_;
  llvm::Function& wave_;
  llvm::IRBuilder<> b_;
  std::optional<Lockstep> lockstep_;
  uint32_t common_values_ = 0;
  BasicBlock* entry_ = nullptr;
  std::vector<Cut> cuts_;
  llvm::DenseMap<BasicBlock*, size_t> cut_at_;
  std::vector<llvm::StoreInst*> saves_;
  llvm::DenseMap<Value*, Value*> places_;
  llvm::DenseSet<std::pair<Value*, size_t>> taken_;  // A place, at a cut.
};

}  // namespace

Regions SplitAtBarriers(Kernel& kernel, llvm::Function& wave) {
  return Splitter(kernel, wave).Run();
}

}  // namespace argot::cpu
