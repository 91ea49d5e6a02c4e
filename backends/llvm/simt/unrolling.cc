#include "backends/llvm/simt/unrolling.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "backends/llvm/simt/dialect.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace argot::simt {
namespace {

// In machine instructions, roughly.
constexpr uint64_t kFullBudget = 640;
constexpr uint64_t kPartialBudget = 192;
// No load moves above an exit, so such a loop saves only its bookkeeping.
constexpr uint64_t kBudgetWithEarlyExits = 64;
// A loop of unknown length also needs a second loop for what is left over.
constexpr uint64_t kMostCopiesIfUnknown = 4;
// Each holds a register until it is used.
constexpr uint64_t kMostWordsInFlight = 16;
// Groupshared memory answers sooner, so half as many of its loads hide the wait.
constexpr uint64_t kWeightOfASharedWord = 2;

uint64_t Size(const llvm::Instruction& instruction) {
  constexpr uint64_t kExpanded = 8;
  if (llvm::isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::ZExtInst, llvm::ExtractElementInst,
                llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction)) {
    return 0;
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call)) return kFullBudget;
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
  const uint64_t width = vector != nullptr ? vector->getNumElements() : 1;
  const bool is_expanded = instruction.isIntDivRem() ||
                           instruction.getOpcode() == llvm::Instruction::FDiv ||
                           (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::sqrt);
  return is_expanded ? kExpanded * width : width;
}

uint64_t Size(const llvm::Loop& loop) {
  uint64_t size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) size += Size(instruction);
  }
  return std::max<uint64_t>(size, 1);
}

uint64_t LoadedWords(const llvm::Loop& loop) {
  uint64_t words = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load == nullptr) continue;
      const bool is_shared = load->getPointerAddressSpace() == kSharedSpace;
      words += Size(instruction) * (is_shared ? kWeightOfASharedWord : 1);
    }
  }
  return std::max<uint64_t>(words, 1);
}

bool IsOpen(const llvm::Loop& loop) {
  return loop.isInnermost() && llvm::hasUnrollTransformation(&loop) == llvm::TM_Unspecified;
}

bool FitsUnrolled(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  return trips != 0 && trips * Size(loop) <= kFullBudget;
}

// One index that stays unknown keeps a local array in memory.
bool MayBecomeRegisters(llvm::Value& pointer, llvm::ScalarEvolution& evolution) {
  return std::ranges::all_of(pointer.users(), [&](llvm::User* user) {
    auto* part = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if (part == nullptr) return true;
    if (!part->hasAllConstantIndices()) {
      const auto* walk = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(part));
      if (walk == nullptr || !FitsUnrolled(*walk->getLoop(), evolution)) return false;
    }
    return MayBecomeRegisters(*part, evolution);
  });
}

bool WalksNearMemory(llvm::Instruction& access, const llvm::Loop& loop,
                     llvm::ScalarEvolution& evolution) {
  llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
  if (pointer == nullptr) return false;
  const auto* walk = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(pointer));
  if (walk == nullptr || walk->getLoop() != &loop) return false;
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)))
    return MayBecomeRegisters(*local, evolution);
  // A load under a condition merges with no other.
  return pointer->getType()->getPointerAddressSpace() == kSharedSpace &&
         access.getParent() == loop.getHeader();
}

}  // namespace

void ChooseFullUnrolling(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  if (!IsOpen(loop) || !FitsUnrolled(loop, evolution)) return;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      if (!WalksNearMemory(instruction, loop, evolution)) continue;
      llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
      return;
    }
  }
}

void ChoosePartialUnrolling(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  if (!IsOpen(loop)) return;
  const uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  uint64_t most = kMostWordsInFlight / LoadedWords(loop);
  if (trips == 0) most = std::min(most, kMostCopiesIfUnknown);
  const bool exits_early =
      loop.getExitingBlock() == nullptr ||
      llvm::isa<llvm::SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop));
  const uint64_t budget = exits_early ? kBudgetWithEarlyExits : kPartialBudget;
  const uint64_t copies = std::bit_floor(std::min(most, budget / Size(loop)));
  // Stating the count also keeps ptxas from unrolling the copies again.
  if (copies > 1) llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", copies);
}

}  // namespace argot::simt
