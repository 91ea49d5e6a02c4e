#include "backends/cpu/codegen/widen_masks.h"

#include <tuple>
#include <vector>

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

namespace argot::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;
namespace pattern = llvm::PatternMatch;

constexpr unsigned kLaneBits = 32;

unsigned LanesOf(const Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

bool IsMask(const Value* value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

class Widener {
 public:
  Widener(llvm::Function& function, unsigned vector_bits)
      : function_(function), b_(function.getContext()), register_lanes_(vector_bits / kLaneBits) {}

  void Run() {
    llvm::removeUnreachableBlocks(function_);
    std::vector<llvm::SwitchInst*> switches;
    for (llvm::BasicBlock& block : function_) {
      auto* branch = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator());
      const auto* bits =
          branch == nullptr ? nullptr : llvm::dyn_cast<llvm::BitCastInst>(branch->getCondition());
      if (bits != nullptr && IsMask(bits->getOperand(0))) switches.push_back(branch);
    }
    for (llvm::SwitchInst* branch : switches) {
      TestFirst(branch, llvm::Constant::getAllOnesValue(branch->getCondition()->getType()));
      TestFirst(branch, llvm::Constant::getNullValue(branch->getCondition()->getType()));
      if (branch->getNumCases() != 0) continue;
      b_.SetInsertPoint(branch);
      b_.CreateBr(branch->getDefaultDest());
      branch->eraseFromParent();
    }

    std::vector<Instruction*> masks;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      for (Instruction& inst : *block) {
        if (IsMask(&inst)) masks.push_back(&inst);
      }
    }
    for (Instruction* mask : masks) {
      b_.SetInsertPoint(mask);
      if (Value* wide = WidenLogic(mask)) {
        wide_[mask] = wide;
        replaced_.insert(mask);
      }
    }
    for (Instruction* mask : masks) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(mask);
      if (phi == nullptr) continue;
      auto* wide = llvm::cast<llvm::PHINode>(wide_.at(phi));
      for (llvm::Use& in : phi->incoming_values())
        wide->addIncoming(Wide(in), phi->getIncomingBlock(in));
    }
    for (Instruction* mask : masks) NarrowAtUses(mask);
    for (Instruction* mask : masks) {
      if (!replaced_.contains(mask)) continue;
      mask->replaceAllUsesWith(llvm::PoisonValue::get(mask->getType()));
      mask->eraseFromParent();
    }
  }

 private:
  // The optimizer merges the tests for all lanes and for none into a switch on the mask's bits,
  // which take longer to gather than either test does. This takes one of its cases out again.
  void TestFirst(llvm::SwitchInst* branch, llvm::Constant* number) {
    const auto found = branch->findCaseValue(llvm::cast<llvm::ConstantInt>(number));
    if (found == branch->case_default()) return;
    llvm::BasicBlock* target = found->getCaseSuccessor();
    llvm::BasicBlock* head = branch->getParent();
    llvm::BasicBlock* rest = head->splitBasicBlock(branch);
    b_.SetInsertPoint(head->getTerminator());
    b_.CreateCondBr(b_.CreateICmpEQ(branch->getCondition(), number), target, rest);
    head->back().eraseFromParent();
    for (llvm::PHINode& phi : target->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(rest), head);
    target->removePredecessor(rest, /*KeepOneInputPHIs=*/true);
    branch->setMetadata(llvm::LLVMContext::MD_prof, nullptr);
    branch->removeCase(found);
  }

  Value* Wide(Value* mask) {
    llvm::Type* type = mask->getType()->getWithNewBitWidth(kLaneBits);
    if (llvm::isa<llvm::Constant>(mask)) return b_.CreateSExt(mask, type);
    Value*& wide = wide_[mask];
    if (wide != nullptr) return wide;
    auto* inst = llvm::dyn_cast<Instruction>(mask);
    return wide = new llvm::SExtInst(mask, type, "",
                                     inst != nullptr ? std::next(inst->getIterator())
                                                     : function_.getEntryBlock().begin());
  }

  // The optimizer turns `not (x < y)` into a second comparison, though the `not` would have been
  // free.
  Value* InvertEarlier(llvm::CmpInst* compare) {
    const auto key = [&](unsigned predicate) {
      return std::tuple(compare->getParent(), predicate, compare->getOperand(0),
                        compare->getOperand(1));
    };
    compares_[key(compare->getPredicate())] = compare;
    llvm::CmpInst* inverse = compares_.lookup(key(compare->getInversePredicate()));
    return inverse == nullptr ? nullptr : b_.CreateNot(Wide(inverse));
  }

  // The wide form of an instruction that only merges or combines masks, or else null.
  Value* WidenLogic(Instruction* mask) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(mask)) {
      return b_.CreatePHI(phi->getType()->getWithNewBitWidth(kLaneBits), phi->getNumOperands());
    }
    if (auto* compare = llvm::dyn_cast<llvm::CmpInst>(mask)) return InvertEarlier(compare);
    if (Value* scalar = llvm::getSplatValue(mask)) {
      return b_.CreateVectorSplat(LanesOf(mask), b_.CreateSExt(scalar, b_.getIntNTy(kLaneBits)));
    }
    if (llvm::isa<llvm::FreezeInst>(mask)) return b_.CreateFreeze(Wide(mask->getOperand(0)));
    if (mask->isBitwiseLogicOp()) {
      Value* x = Wide(mask->getOperand(0));
      return b_.CreateBinOp(llvm::cast<llvm::BinaryOperator>(mask)->getOpcode(), x,
                            Wide(mask->getOperand(1)));
    }
    auto* select = llvm::dyn_cast<llvm::SelectInst>(mask);
    if (select == nullptr) return nullptr;
    Value* then = Wide(select->getTrueValue());
    Value* otherwise = Wide(select->getFalseValue());
    if (!IsMask(select->getCondition())) {
      return b_.CreateSelect(select->getCondition(), then, otherwise);
    }
    Value* condition = Wide(select->getCondition());
    if (pattern::match(otherwise, pattern::m_Zero())) return b_.CreateAnd(condition, then);
    if (pattern::match(then, pattern::m_AllOnes())) return b_.CreateOr(condition, otherwise);
    Value* kept = b_.CreateAnd(b_.CreateNot(condition), otherwise);
    return b_.CreateOr(b_.CreateAnd(condition, then), kept);
  }

  // A register at a time, which takes fewer shuffles than packing them into one.
  Value* Signs(Value* wide, llvm::Type* type) {
    if (!function_.getParent()->getTargetTriple().isX86() || register_lanes_ != 8 ||
        LanesOf(wide) % register_lanes_ != 0)
      return b_.CreateBitCast(b_.CreateIsNeg(wide), type);
    llvm::Type* floats = llvm::FixedVectorType::get(b_.getFloatTy(), register_lanes_);
    const llvm::FunctionCallee gather = function_.getParent()->getOrInsertFunction(
        "llvm.x86.avx.movmsk.ps.256", b_.getInt32Ty(), floats);
    Value* bits = llvm::Constant::getNullValue(type);
    for (unsigned first = 0; first < LanesOf(wide); first += register_lanes_) {
      Value* part =
          b_.CreateShuffleVector(wide, llvm::createSequentialMask(first, register_lanes_, 0));
      Value* signs =
          b_.CreateZExtOrTrunc(b_.CreateCall(gather, b_.CreateBitCast(part, floats)), type);
      bits = b_.CreateOr(b_.CreateShl(signs, first), bits);
    }
    return bits;
  }

  // Gathers the signs again for each user of `bits`, since some are in cold code. A test of whether
  // any or all are set needs those of just one register.
  void RedoBits(Instruction* bits, Value* wide) {
    for (llvm::Use& use : llvm::make_early_inc_range(bits->uses())) {
      auto* test = llvm::cast<Instruction>(use.getUser());
      if (llvm::isa<llvm::PHINode>(test)) continue;
      const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(test);
      const bool is_test = compare != nullptr && compare->isEquality();
      const bool is_any = is_test && pattern::match(test->getOperand(1), pattern::m_Zero());
      const bool is_all = is_test && pattern::match(test->getOperand(1), pattern::m_AllOnes());
      if (!is_any && !is_all) {
        b_.SetInsertPoint(test);
        use.set(Signs(wide, bits->getType()));
        continue;
      }
      b_.SetInsertPoint(test);
      Value* folded = wide;
      while (LanesOf(folded) > register_lanes_ && LanesOf(folded) % 2 == 0) {
        const unsigned half = LanesOf(folded) / 2;
        Value* low = b_.CreateShuffleVector(folded, llvm::createSequentialMask(0, half, 0));
        Value* high = b_.CreateShuffleVector(folded, llvm::createSequentialMask(half, half, 0));
        folded = is_any ? b_.CreateOr(low, high) : b_.CreateAnd(low, high);
      }
      llvm::Type* type = b_.getIntNTy(LanesOf(folded));
      test->setOperand(0, b_.CreateBitCast(b_.CreateIsNeg(folded), type));
      test->setOperand(
          1, is_any ? llvm::Constant::getNullValue(type) : llvm::Constant::getAllOnesValue(type));
    }
  }

  void NarrowAtUses(Instruction* mask) {
    std::vector<llvm::Use*> uses;
    for (llvm::Use& use : mask->uses()) uses.push_back(&use);
    for (llvm::Use* use : uses) {
      auto* user = llvm::cast<Instruction>(use->getUser());
      if (replaced_.contains(user) || user == wide_.lookup(mask)) continue;
      if (llvm::isa<llvm::BitCastInst>(user) && user->getType()->isIntegerTy()) {
        RedoBits(user, Wide(mask));
      }
      if (!replaced_.contains(mask) && user->getParent() == mask->getParent()) continue;
      Value* wide = Wide(mask);
      if (llvm::isa<llvm::SExtInst>(user) && user->getType() == wide->getType())
        user->replaceAllUsesWith(wide);
      b_.SetInsertPoint(user);
      use->set(b_.CreateIsNeg(wide));
    }
  }

  llvm::Function& function_;
  llvm::IRBuilder<> b_;
  unsigned register_lanes_;
  llvm::DenseMap<Value*, Value*> wide_;
  llvm::DenseSet<Instruction*> replaced_;
  llvm::DenseMap<std::tuple<llvm::BasicBlock*, unsigned, Value*, Value*>, llvm::CmpInst*> compares_;
};

}  // namespace

void WidenMasks(llvm::Function& function, unsigned vector_bits) {
  if (!function.isDeclaration()) Widener(function, vector_bits).Run();
}

}  // namespace argot::cpu
