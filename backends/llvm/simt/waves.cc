#include "backends/llvm/simt/waves.h"

#include "backends/llvm/elementwise.h"
#include "ir/evaluate.h"

namespace argot::simt {

using ir::Reduction;
using ir::TypeKind;
using llvm::BasicBlock;
using llvm::Value;

Value* Waves::Vote(Value* truth) {
  if (truth == b_.getTrue() && mask_ != nullptr) return mask_;
  return dialect_.Ballot(b_, mask_, truth, wave_size_);
}

Value* Waves::Mask() {
  if (mask_ == nullptr) mask_ = Vote(b_.getTrue());
  return mask_;
}

// -1 if there is none.
Value* Waves::HighestLane(Value* mask) {
  Value* zeros = b_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, mask, b_.getFalse());
  return b_.CreateSub(b_.getInt32(wave_size_ - 1), b_.CreateTrunc(zeros, b_.getInt32Ty()));
}

Value* Waves::Ballot(Value* truth) {
  Value* bits = b_.CreateZExt(Vote(truth), b_.getInt64Ty());
  Value* words = llvm::Constant::getNullValue(llvm::FixedVectorType::get(b_.getInt32Ty(), 4));
  for (uint64_t i = 0; i < wave_size_ / 32; ++i) {
    words = b_.CreateInsertElement(words,
                                   b_.CreateTrunc(b_.CreateLShr(bits, 32 * i), b_.getInt32Ty()), i);
  }
  return words;
}

Value* Waves::ByWords(Value* value, llvm::function_ref<Value*(Value*)> move) {
  llvm::Type* integer = b_.getIntNTy(value->getType()->getScalarSizeInBits());
  Value* bits = b_.CreateBitCast(value, integer);
  Value* moved = b_.CreateZExtOrTrunc(move(b_.CreateZExtOrTrunc(bits, b_.getInt32Ty())), integer);
  if (integer->isIntegerTy(64)) {
    Value* high = move(b_.CreateTrunc(b_.CreateLShr(bits, 32), b_.getInt32Ty()));
    moved = b_.CreateOr(moved, b_.CreateShl(b_.CreateZExt(high, integer), 32));
  }
  return b_.CreateBitCast(moved, value->getType());
}

Value* Waves::First(Value* value) {
  return ByWords(value, [&](Value* word) { return dialect_.First(b_, mask_, word); });
}

Value* Waves::Shuffle(Value* value, Value* lane) {
  return ByWords(value, [&](Value* word) { return dialect_.Shuffle(b_, mask_, word, lane); });
}

Value* Waves::FirstLane() {
  return b_.CreateTrunc(b_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, Mask(), b_.getTrue()),
                        b_.getInt32Ty());
}

Value* Waves::FromBelow(Value* value, uint32_t distance) {
  return ByWords(value, [&](Value* word) { return dialect_.ShiftUp(b_, word, lane_, distance); });
}

// Chooses when compiling if the mask is known, and otherwise by a branch that no wave splits on.
Value* Waves::IfAllLanes(Emit all, Emit some) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(Mask())) {
    return known->isMinusOne() ? all() : some();
  }
  llvm::Function* function = b_.GetInsertBlock()->getParent();
  BasicBlock* all_block = BasicBlock::Create(b_.getContext(), "", function);
  BasicBlock* some_block = BasicBlock::Create(b_.getContext(), "", function);
  BasicBlock* merge = BasicBlock::Create(b_.getContext(), "", function);
  b_.CreateCondBr(b_.CreateIsNull(b_.CreateNot(mask_)), all_block, some_block);
  const auto fill = [&](BasicBlock* block, Emit emit) {
    b_.SetInsertPoint(block);
    Value* value = emit();
    b_.CreateBr(merge);
    return std::pair(value, b_.GetInsertBlock());
  };
  const auto sides = {fill(all_block, all), fill(some_block, some)};
  b_.SetInsertPoint(merge);
  llvm::PHINode* result = b_.CreatePHI(sides.begin()->first->getType(), 2);
  for (const auto& [value, block] : sides) result->addIncoming(value, block);
  return result;
}

Value* Waves::ScanAll(ir::Op op, TypeKind kind, Value* value) {
  for (uint32_t distance = 1; distance < wave_size_; distance *= 2) {
    Value* combined = llvmgen::EmitBinary(b_, op, kind, FromBelow(value, distance), value);
    value = b_.CreateSelect(b_.CreateICmpULT(lane_, b_.getInt32(distance)), value, combined);
  }
  return value;
}

// Each active lane links to the one before it, and each round doubles the span of the links.
Waves::Scanned Waves::ScanSome(ir::Op op, TypeKind kind, Value* value) {
  Value* ones = llvm::Constant::getAllOnesValue(mask_->getType());
  Value* below = b_.CreateNot(b_.CreateShl(ones, b_.CreateZExt(lane_, mask_->getType())));
  Value* previous = HighestLane(b_.CreateAnd(mask_, below));

  BasicBlock* before = b_.GetInsertBlock();
  BasicBlock* round = BasicBlock::Create(b_.getContext(), "", before->getParent());
  BasicBlock* after = BasicBlock::Create(b_.getContext(), "", before->getParent());
  b_.CreateBr(round);
  b_.SetInsertPoint(round);
  llvm::PHINode* sum = b_.CreatePHI(value->getType(), 2);
  llvm::PHINode* link = b_.CreatePHI(b_.getInt32Ty(), 2);
  Value* is_done = b_.CreateIsNeg(link);
  Value* source = b_.CreateSelect(is_done, lane_, link);
  Value* combined = llvmgen::EmitBinary(b_, op, kind, Shuffle(sum, source), sum);
  Value* next_sum = b_.CreateSelect(is_done, sum, combined);
  Value* next_link = Shuffle(link, source);
  sum->addIncoming(value, before);
  sum->addIncoming(next_sum, round);
  link->addIncoming(previous, before);
  link->addIncoming(next_link, round);
  b_.CreateCondBr(b_.CreateIsNull(Vote(b_.CreateIsNotNeg(next_link))), after, round);
  b_.SetInsertPoint(after);
  return {next_sum, previous};
}

Value* Waves::ReduceBools(Reduction reduction, Value* truth) {
  if (reduction == Reduction::kAnd) return b_.CreateIsNull(Vote(b_.CreateNot(truth)));
  if (reduction == Reduction::kOr) return b_.CreateIsNotNull(Vote(truth));
  return b_.CreateTrunc(b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, Vote(truth)),
                        b_.getInt1Ty());
}

Value* Waves::Reduce(Reduction reduction, TypeKind kind, Value* value) {
  if (kind == TypeKind::kBool) return ReduceBools(reduction, value);
  if (ir::IsInteger(kind) && ir::BitWidth(kind) == 32) {
    if (Value* native = dialect_.Reduce(b_, mask_, reduction, ir::IsSigned(kind), value))
      return native;
  }
  // Fusing a lane's own product into its sum would give each lane a different result.
  const llvm::IRBuilderBase::FastMathFlagGuard guard(b_);
  b_.clearFastMathFlags();
  const ir::Op op = ir::OpOf(reduction);
  const auto butterfly = [&] {
    Value* total = value;
    for (uint32_t bit = wave_size_ / 2; bit != 0; bit /= 2) {
      Value* other =
          ByWords(total, [&](Value* word) { return dialect_.Exchange(b_, word, lane_, bit); });
      total = llvmgen::EmitBinary(b_, op, kind, total, other);
    }
    return total;
  };
  return IfAllLanes(butterfly, [&] {
    Value* inclusive = ScanSome(op, kind, value).inclusive;
    return Shuffle(inclusive, HighestLane(mask_));
  });
}

Value* Waves::Prefix(Reduction reduction, TypeKind kind, Value* value) {
  const llvm::IRBuilderBase::FastMathFlagGuard guard(b_);
  b_.clearFastMathFlags();
  const ir::Op op = ir::OpOf(reduction);
  Value* identity = llvmgen::ConstantFromBits(value->getType(), ir::Identity(reduction, kind));
  // Counting the lanes where something is true is the commonest use, and needs one vote.
  const auto* widened = llvm::dyn_cast<llvm::ZExtInst>(value);
  if (reduction == Reduction::kAdd && widened != nullptr && widened->getSrcTy()->isIntegerTy(1)) {
    Value* votes = Vote(widened->getOperand(0));
    Value* lane = b_.CreateZExt(lane_, votes->getType());
    Value* others = b_.CreateShl(llvm::Constant::getAllOnesValue(votes->getType()), lane);
    Value* count =
        b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, b_.CreateAnd(votes, b_.CreateNot(others)));
    return b_.CreateZExtOrTrunc(count, value->getType());
  }
  // Taking a lane's own part back out of a sum of integers saves a shuffle.
  const bool can_undo = reduction == Reduction::kAdd && ir::IsInteger(kind);
  const auto all = [&] {
    Value* inclusive = ScanAll(op, kind, value);
    if (can_undo) return b_.CreateSub(inclusive, value);
    return b_.CreateSelect(b_.CreateIsNull(lane_), identity, FromBelow(inclusive, 1));
  };
  return IfAllLanes(all, [&] {
    const auto [inclusive, previous] = ScanSome(op, kind, value);
    if (can_undo) return b_.CreateSub(inclusive, value);
    Value* is_lowest = b_.CreateIsNeg(previous);
    Value* source = b_.CreateSelect(is_lowest, lane_, previous);
    return b_.CreateSelect(is_lowest, identity, Shuffle(inclusive, source));
  });
}

}  // namespace argot::simt
