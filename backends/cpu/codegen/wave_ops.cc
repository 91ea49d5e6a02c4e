#include "backends/cpu/codegen/wave_ops.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backends/llvm/elementwise.h"

namespace argot::cpu {
namespace {

using ir::Reduction;
using ir::TypeKind;
using llvm::Value;

// A scalar load from a wider store waits on Intel's processors until that has reached the cache.
constexpr uint64_t kForwardedBits = 256;

llvm::Constant* Identity(llvm::Type* type, Reduction reduction, TypeKind kind) {
  const bool is_min = reduction == Reduction::kMin;
  const bool is_extreme = is_min || reduction == Reduction::kMax;
  if (ir::IsFloat(kind)) {
    if (is_extreme) return llvm::ConstantFP::getInfinity(type, !is_min);
    return llvm::ConstantFP::get(type, reduction == Reduction::kMul ? 1 : 0);
  }
  if (is_extreme && ir::IsSigned(kind)) {
    const uint64_t least = uint64_t{1} << (ir::BitWidth(kind) - 1);
    return llvmgen::ConstantFromBits(type, is_min ? least - 1 : least);
  }
  if (is_min || reduction == Reduction::kAnd) return llvm::Constant::getAllOnesValue(type);
  return llvm::ConstantInt::get(type, reduction == Reduction::kMul ? 1 : 0);
}

// What changes no result, not even -0 or NaN.
llvm::Constant* Filler(llvm::Type* type, Reduction reduction, TypeKind kind) {
  if (!ir::IsFloat(kind) || reduction == Reduction::kMul) return Identity(type, reduction, kind);
  return reduction == Reduction::kAdd ? llvm::ConstantFP::getNegativeZero(type)
                                      : llvm::ConstantFP::getQNaN(type);
}

llvm::SmallVector<int, 64> Range(uint32_t first, uint32_t count) {
  llvm::SmallVector<int, 64> range(count);
  std::iota(range.begin(), range.end(), first);
  return range;
}

Value* CountOnes(WaveBuilder& b, Value* mask, llvm::Type* type) {
  return b.CreateZExtOrTrunc(b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, b.Bits(mask)), type);
}

// LLVM would store the vector again for each lane that a loop takes. This stores it where it is
// made.
Value* InLane(WaveBuilder& b, Value* vector, Value* lane) {
  auto* made = llvm::dyn_cast<llvm::Instruction>(vector);
  if (made == nullptr || made->getParent()->getTerminator() == nullptr ||
      llvm::isa<llvm::Constant>(lane) || vector->getType()->isIntOrIntVectorTy(1)) {
    return b.CreateExtractElement(vector, lane);
  }
  llvm::Type* scalar = vector->getType()->getScalarType();
  Value* memory = b.Allocate(vector->getType());
  llvm::IRBuilder<> there(made->getParent(), *made->getInsertionPointAfterDef());
  const uint64_t bits = b.function().getDataLayout().getTypeSizeInBits(scalar);
  const auto step = static_cast<uint32_t>(std::min<uint64_t>(b.lanes(), kForwardedBits / bits));
  for (uint32_t first = 0; first < b.lanes(); first += step) {
    // LLVM would merge them again if they weren't volatile.
    there.CreateAlignedStore(there.CreateShuffleVector(vector, Range(first, step)),
                             there.CreateConstGEP1_32(scalar, memory, first), llvm::Align(),
                             step < b.lanes());
  }
  return b.CreateAlignedLoad(scalar, b.CreateGEP(scalar, memory, lane), llvm::Align());
}

}  // namespace

Parts EmitBallot(WaveBuilder& b, const Lanes& condition, Value* mask) {
  Value* bits = b.CreateZExt(b.Bits(b.Both(mask, b.Vector(condition))), b.getInt64Ty());
  const Lanes zero = Lanes::Uniform(b.getInt32(0));
  return {Lanes::Uniform(b.CreateTrunc(bits, b.getInt32Ty())),
          Lanes::Uniform(b.CreateTrunc(b.CreateLShr(bits, 32), b.getInt32Ty())), zero, zero};
}

Lanes EmitShuffle(WaveBuilder& b, const Lanes& value, const Lanes& lane) {
  if (value.shape.is_uniform()) return value;
  Value* source = b.Vector(value);
  if (lane.shape.is_uniform()) {
    return Lanes::Uniform(InLane(b, source, b.CreateAnd(lane.first, b.lanes() - 1)));
  }
  // Where the lanes turn out to be constants, LLVM makes one shuffle of this.
  Value* lanes = b.CreateAnd(b.Vector(lane), b.lanes() - 1);
  Value* result = llvm::PoisonValue::get(source->getType());
  for (uint32_t i = 0; i < b.lanes(); ++i) {
    Value* scalar = b.CreateExtractElement(source, b.CreateExtractElement(lanes, i));
    result = b.CreateInsertElement(result, scalar, i);
  }
  return Lanes::Varying(result);
}

Value* EmitReduce(WaveBuilder& b, Reduction reduction, TypeKind kind, const Lanes& value,
                  Value* mask) {
  if (kind == TypeKind::kBool) {
    Value* truths = b.Vector(value);
    if (reduction == Reduction::kAnd) return b.CreateNot(b.Any(b.Both(mask, b.CreateNot(truths))));
    truths = b.Both(mask, truths);
    return reduction == Reduction::kOr ? b.Any(truths) : CountOnes(b, truths, b.getInt1Ty());
  }
  if (reduction == Reduction::kAdd && ir::IsInteger(kind) && value.shape.is_uniform()) {
    return b.CreateMul(value.first, CountOnes(b, mask, value.first->getType()));
  }
  Value* vector = b.Vector(value);
  vector = b.Blend(mask, vector, Filler(vector->getType(), reduction, kind));
  for (uint32_t half = b.lanes() / 2; half != 0; half /= 2) {
    Value* low = b.CreateShuffleVector(vector, Range(0, half));
    Value* high = b.CreateShuffleVector(vector, Range(half, half));
    vector = llvmgen::EmitBinary(b, ir::OpOf(reduction), kind, low, high);
  }
  return b.CreateExtractElement(vector, uint64_t{0});
}

Value* EmitPrefix(WaveBuilder& b, Reduction reduction, TypeKind kind, const Lanes& value,
                  Value* mask) {
  Value* own = b.Vector(value);
  Value* identity = Identity(own->getType(), reduction, kind);
  own = b.Blend(mask, own, identity);
  // `source` gives for each lane the one to take, or a negative number for the identity.
  const auto move = [&](Value* from, absl::FunctionRef<int(int)> source) {
    llvm::SmallVector<int, 64> places = Range(0, b.lanes());
    for (int& lane : places)
      lane = source(lane) >= 0 ? source(lane) : lane + static_cast<int>(b.lanes());
    return b.CreateShuffleVector(from, identity, places);
  };
  const bool can_subtract = reduction == Reduction::kAdd && ir::IsInteger(kind);
  Value* sums = can_subtract ? own : move(own, [](int lane) { return lane - 1; });
  // Shifts are cheap only within 128 bits. Past that, each block's last goes to all of the next.
  const int block = 128 / static_cast<int>(ir::BitWidth(kind));
  for (int by = 1; std::cmp_less(by, b.lanes()); by *= 2) {
    Value* below = move(sums, [&](int lane) {
      if (by < block) return lane % block >= by ? lane - by : -1;
      return (lane & by) != 0 ? lane / by * by - 1 : -1;
    });
    sums = llvmgen::EmitBinary(b, ir::OpOf(reduction), kind, below, sums);
  }
  return can_subtract ? b.CreateSub(sums, own) : sums;
}

}  // namespace argot::cpu
