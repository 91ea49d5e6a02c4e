#include "backends/llvm/elementwise.h"

#include <cmath>

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "support/check.h"

namespace argot::llvmgen {
namespace {

using ir::Op;
using ir::TypeKind;
using llvm::IRBuilderBase;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// x86 lacks several instructions that the other machines have, and LLVM makes up for them with a
// library call or with one lane at a time.
bool IsX86(IRBuilderBase& b) { return b.GetInsertBlock()->getModule()->getTargetTriple().isX86(); }

llvm::Type* ShapedLike(Value* shape, llvm::Type* scalar) {
  return shape->getType()->getWithNewType(scalar);
}

// Folds a known condition at once, so that a constant divisor costs nothing even at -O0.
Value* Select(IRBuilderBase& b, Value* condition, Value* then, Value* otherwise) {
  const auto* known = llvm::dyn_cast<llvm::Constant>(condition);
  if (known != nullptr && known->isNullValue()) return otherwise;
  return b.CreateSelect(condition, then, otherwise);
}

// Turns off the builder's fast-math flags for a sequence that must be exact.
class Exactly {
 public:
  explicit Exactly(IRBuilderBase& b) : guard_(b) { b.clearFastMathFlags(); }

 private:
  IRBuilderBase::FastMathFlagGuard guard_;
};

// `y` is not 0 or -1. A float with enough digits for both operands rounds no quotient up to the
// next integer, and divides whole vectors at once.
Value* Quotient(IRBuilderBase& b, bool is_signed, Value* x, Value* y) {
  const uint32_t width = x->getType()->getScalarSizeInBits();
  if (!x->getType()->isVectorTy() || width > 32 || llvm::isa<llvm::Constant>(y) || !IsX86(b)) {
    return is_signed ? b.CreateSDiv(x, y) : b.CreateUDiv(x, y);
  }
  const Exactly exactly(b);
  llvm::Type* real = ShapedLike(x, width == 32 ? b.getDoubleTy() : b.getFloatTy());
  const auto widen = [&](Value* v) {
    return is_signed ? b.CreateSIToFP(v, real) : b.CreateUIToFP(v, real);
  };
  Value* dividend = widen(x);
  Value* quotient = b.CreateFDiv(dividend, widen(y));
  return is_signed ? b.CreateFPToSI(quotient, x->getType())
                   : b.CreateFPToUI(quotient, x->getType());
}

Value* Divide(IRBuilderBase& b, Op op, bool is_signed, Value* x, Value* y) {
  llvm::Type* type = x->getType();
  // An uninitialized divisor must be the same number at the test and at the division.
  if (!llvm::isa<llvm::Constant>(y) || llvm::isa<llvm::UndefValue>(y)) y = b.CreateFreeze(y);
  Value* all_ones = llvm::Constant::getAllOnesValue(type);
  Value* by_zero = b.CreateIsNull(y);
  Value* by_minus_one =
      is_signed ? b.CreateICmpEQ(y, all_ones) : llvm::Constant::getNullValue(by_zero->getType());
  Value* is_special = is_signed ? b.CreateOr(by_zero, by_minus_one) : by_zero;
  Value* safe = Select(b, is_special, llvm::ConstantInt::get(type, 1), y);
  if (op == Op::kDiv) {
    Value* dividend = is_signed ? Select(b, by_minus_one, b.CreateNeg(x), x) : x;
    return Select(b, by_zero, all_ones, Quotient(b, is_signed, dividend, safe));
  }
  if (type->isVectorTy() && !llvm::isa<llvm::Constant>(y)) {
    return Select(b, by_zero, x,
                  b.CreateSub(x, b.CreateMul(Quotient(b, is_signed, x, safe), safe)));
  }
  return Select(b, by_zero, x, is_signed ? b.CreateSRem(x, safe) : b.CreateURem(x, safe));
}

Value* EmitInteger(IRBuilderBase& b, Op op, TypeKind kind, Value* x, Value* y) {
  const bool is_signed = ir::IsSigned(kind);
  const auto shift = [&] { return b.CreateAnd(y, ir::BitWidth(kind) - 1); };
  switch (op) {
    case Op::kAdd:
      return b.CreateAdd(x, y);
    case Op::kSub:
      return b.CreateSub(x, y);
    case Op::kMul:
      return b.CreateMul(x, y);
    case Op::kDiv:
    case Op::kRem:
      return Divide(b, op, is_signed, x, y);
    case Op::kNeg:
      return b.CreateNeg(x);
    case Op::kAbs:
      return is_signed ? b.CreateBinaryIntrinsic(Intrinsic::abs, x, b.getFalse()) : x;
    case Op::kMin:
      return b.CreateBinaryIntrinsic(is_signed ? Intrinsic::smin : Intrinsic::umin, x, y);
    case Op::kMax:
      return b.CreateBinaryIntrinsic(is_signed ? Intrinsic::smax : Intrinsic::umax, x, y);
    case Op::kAnd:
      return b.CreateAnd(x, y);
    case Op::kOr:
      return b.CreateOr(x, y);
    case Op::kXor:
      return b.CreateXor(x, y);
    case Op::kNot:
      return b.CreateNot(x);
    case Op::kShl:
      return b.CreateShl(x, shift());
    case Op::kShr:
      return is_signed ? b.CreateAShr(x, shift()) : b.CreateLShr(x, shift());
    case Op::kCountOnes:
      return b.CreateUnaryIntrinsic(Intrinsic::ctpop, x);
    case Op::kLeadingZeros:
      return b.CreateBinaryIntrinsic(Intrinsic::ctlz, x, b.getFalse());
    case Op::kTrailingZeros:
      return b.CreateBinaryIntrinsic(Intrinsic::cttz, x, b.getFalse());
    case Op::kReverseBits:
      return b.CreateUnaryIntrinsic(Intrinsic::bitreverse, x);
    case Op::kEq:
      return b.CreateICmpEQ(x, y);
    case Op::kNe:
      return b.CreateICmpNE(x, y);
    case Op::kLt:
      return is_signed ? b.CreateICmpSLT(x, y) : b.CreateICmpULT(x, y);
    case Op::kLe:
      return is_signed ? b.CreateICmpSLE(x, y) : b.CreateICmpULE(x, y);
    default:
      ARGOT_UNREACHABLE(ir::Name(op));
  }
}

// Goes through float, rounding to odd there so that the second rounding is the only one.
Value* DoubleToHalf(IRBuilderBase& b, Value* x) {
  const Exactly exactly(b);
  llvm::Type* words = ShapedLike(x, b.getInt32Ty());
  Value* nearest = b.CreateFPTrunc(x, ShapedLike(x, b.getFloatTy()));
  Value* back = b.CreateFPExt(nearest, x->getType());
  Value* back_magnitude = b.CreateUnaryIntrinsic(Intrinsic::fabs, back);
  Value* went_up = b.CreateFCmpOGT(back_magnitude, b.CreateUnaryIntrinsic(Intrinsic::fabs, x));
  Value* bits = b.CreateBitCast(nearest, words);
  bits = b.CreateSub(bits, b.CreateZExt(went_up, words));
  bits = b.CreateOr(bits, b.CreateZExt(b.CreateFCmpONE(back, x), words));
  Value* odd = b.CreateBitCast(bits, nearest->getType());
  return b.CreateFPTrunc(odd, ShapedLike(x, b.getHalfTy()));
}

Value* Fma(IRBuilderBase& b, TypeKind kind, std::span<Value* const> operands) {
  const Exactly exactly(b);
  if (kind != TypeKind::kF16 || !IsX86(b)) {
    return b.CreateFMA(operands[0], operands[1], operands[2]);
  }
  llvm::Type* wide = ShapedLike(operands[0], b.getDoubleTy());
  Value* x = b.CreateFPExt(operands[0], wide);
  Value* product = b.CreateFMul(x, b.CreateFPExt(operands[1], wide));
  return DoubleToHalf(b, b.CreateFAdd(product, b.CreateFPExt(operands[2], wide)));
}

Value* MinOrMax(IRBuilderBase& b, bool is_min, Value* x, Value* y) {
  // `minimumnum` also passes over a signalling NaN, which x86's `minnum` does at less cost.
  if (!IsX86(b)) return is_min ? b.CreateMinimumNum(x, y) : b.CreateMaximumNum(x, y);
  if (!x->getType()->getScalarType()->isHalfTy())
    return is_min ? b.CreateMinNum(x, y) : b.CreateMaxNum(x, y);
  // For halves it would call the C library, which a kernel doesn't have.
  const Exactly exactly(b);
  Value* wins = is_min ? b.CreateFCmpOLT(x, y) : b.CreateFCmpOGT(x, y);
  return b.CreateSelect(b.CreateOr(wins, b.CreateFCmpUNO(y, y)), x, y);
}

Value* EmitFloat(IRBuilderBase& b, Op op, Value* x, Value* y) {
  switch (op) {
    case Op::kAdd:
      return b.CreateFAdd(x, y);
    case Op::kSub:
      return b.CreateFSub(x, y);
    case Op::kMul:
      return b.CreateFMul(x, y);
    case Op::kNeg:
      return b.CreateFNeg(x);
    case Op::kAbs:
      return b.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    case Op::kMin:
    case Op::kMax:
      return MinOrMax(b, op == Op::kMin, x, y);
    case Op::kEq:
      return b.CreateFCmpOEQ(x, y);
    case Op::kNe:
      return b.CreateFCmpUNE(x, y);
    case Op::kLt:
      return b.CreateFCmpOLT(x, y);
    case Op::kLe:
      return b.CreateFCmpOLE(x, y);
    case Op::kFloor:
      return b.CreateUnaryIntrinsic(Intrinsic::floor, x);
    case Op::kCeil:
      return b.CreateUnaryIntrinsic(Intrinsic::ceil, x);
    case Op::kTrunc:
      return b.CreateUnaryIntrinsic(Intrinsic::trunc, x);
    case Op::kRound:
      return b.CreateUnaryIntrinsic(Intrinsic::roundeven, x);
    case Op::kDiv:
    case Op::kSqrt: {
      // Leave to contract alone would let AMDGPU turn 1 / sqrt(x) into an approximation.
      const IRBuilderBase::FastMathFlagGuard guard(b);
      if (!b.getFastMathFlags().approxFunc()) b.clearFastMathFlags();
      return op == Op::kDiv ? b.CreateFDiv(x, y) : b.CreateUnaryIntrinsic(Intrinsic::sqrt, x);
    }
    default:
      ARGOT_UNREACHABLE(ir::Name(op));
  }
}

Value* FloatToInteger(IRBuilderBase& b, TypeKind to, llvm::Type* type, Value* x) {
  const bool is_signed = ir::IsSigned(to);
  if (!type->isVectorTy() || !IsX86(b)) {
    return b.CreateIntrinsic(type, is_signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {x});
  }
  const Exactly exactly(b);
  if (x->getType()->getScalarType()->isHalfTy())
    x = b.CreateFPExt(x, ShapedLike(x, b.getFloatTy()));
  const uint32_t digits = ir::BitWidth(to) - (is_signed ? 1 : 0);
  const double limit = std::ldexp(1, static_cast<int>(digits));
  Value* least = llvm::ConstantFP::get(x->getType(), is_signed ? -limit : 0);
  Value* raised = b.CreateSelect(b.CreateFCmpOGT(x, least), x, least);  // NaN too.
  Value* result = is_signed ? b.CreateFPToSI(raised, type) : b.CreateFPToUI(raised, type);
  Value* too_great = b.CreateFCmpOGE(x, llvm::ConstantFP::get(x->getType(), limit));
  result = b.CreateSelect(too_great, ConstantFromBits(type, ~uint64_t{0} >> (64 - digits)), result);
  if (!is_signed) return result;
  return b.CreateSelect(b.CreateFCmpORD(x, x), result, llvm::Constant::getNullValue(type));
}

}  // namespace

llvm::Type* ScalarType(llvm::LLVMContext& context, TypeKind kind) {
  switch (kind) {
    case TypeKind::kVoid:
      return llvm::Type::getVoidTy(context);
    case TypeKind::kF16:
      return llvm::Type::getHalfTy(context);
    case TypeKind::kF32:
      return llvm::Type::getFloatTy(context);
    case TypeKind::kF64:
      return llvm::Type::getDoubleTy(context);
    default:
      ARGOT_CHECK(ir::IsScalar(kind));
      return llvm::Type::getIntNTy(context, ir::BitWidth(kind));
  }
}

llvm::Constant* ConstantFromBits(llvm::Type* type, uint64_t bits) {
  const llvm::APInt number = llvm::APInt(64, bits).zextOrTrunc(type->getScalarSizeInBits());
  if (type->isIntOrIntVectorTy()) return llvm::ConstantInt::get(type, number);
  return llvm::ConstantFP::get(type,
                               llvm::APFloat(type->getScalarType()->getFltSemantics(), number));
}

llvm::FastMathFlags FlagsFor(backend::FpMode mode) {
  llvm::FastMathFlags flags;
  if (mode == backend::FpMode::kFast) {
    flags.setFast();
    flags.setNoNaNs(false);
    flags.setNoInfs(false);
  }
  flags.setAllowContract(mode != backend::FpMode::kPrecise);
  return flags;
}

bool NeedsMathsLibrary(Op op, TypeKind kind) {
  return (op >= Op::kRsqrt && op <= Op::kAtanh) || (op == Op::kRem && ir::IsFloat(kind));
}

Value* EmitConvert(IRBuilderBase& builder, TypeKind from, TypeKind to, Value* value) {
  if (from == to) return value;
  llvm::Type* type = ShapedLike(value, ScalarType(builder.getContext(), to));
  if (to == TypeKind::kBool) {
    Value* zero = llvm::Constant::getNullValue(value->getType());
    return EmitBinary(builder, Op::kNe, from, value, zero);
  }
  if (!ir::IsFloat(from)) {
    if (!ir::IsFloat(to)) return builder.CreateIntCast(value, type, ir::IsSigned(from));
    return ir::IsSigned(from) ? builder.CreateSIToFP(value, type)
                              : builder.CreateUIToFP(value, type);
  }
  if (!ir::IsFloat(to)) return FloatToInteger(builder, to, type, value);
  if (from == TypeKind::kF64 && to == TypeKind::kF16 && IsX86(builder)) {
    return DoubleToHalf(builder, value);
  }
  const Exactly exactly(builder);  // Leave to contract would let a round trip be dropped.
  return builder.CreateFPCast(value, type);
}

Value* EmitElementwise(IRBuilderBase& builder, Op op, TypeKind from, TypeKind to,
                       std::span<Value* const> operands) {
  Value* x = operands[0];
  Value* y = operands.size() > 1 ? operands[1] : nullptr;
  switch (op) {
    case Op::kSelect:
      return builder.CreateSelect(x, y, operands[2]);
    case Op::kConvert:
      return EmitConvert(builder, from, to, x);
    case Op::kBitcast:
      return builder.CreateBitCast(x, ShapedLike(x, ScalarType(builder.getContext(), to)));
    case Op::kFma:
      return Fma(builder, from, operands);
    default:
      return ir::IsFloat(from) ? EmitFloat(builder, op, x, y)
                               : EmitInteger(builder, op, from, x, y);
  }
}

}  // namespace argot::llvmgen
