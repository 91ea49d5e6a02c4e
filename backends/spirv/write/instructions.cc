#include "backends/spirv/write/instructions.h"

#include "support/check.h"

namespace argot::spirv {
namespace {

using ir::Op;
using ir::Reduction;
using ir::TypeKind;

template <typename T>
T ByKind(TypeKind kind, T for_signed, T for_unsigned, T for_float = T(), T for_bool = T()) {
  if (ir::IsInteger(kind)) return ir::IsSigned(kind) ? for_signed : for_unsigned;
  return ir::IsFloat(kind) ? for_float : for_bool;
}

}  // namespace

spv::Op CoreInstruction(Op op, TypeKind kind) {
  switch (op) {
    case Op::kAdd:
      return ByKind(kind, spv::OpIAdd, spv::OpIAdd, spv::OpFAdd);
    case Op::kSub:
      return ByKind(kind, spv::OpISub, spv::OpISub, spv::OpFSub);
    case Op::kMul:
      return ByKind(kind, spv::OpIMul, spv::OpIMul, spv::OpFMul);
    case Op::kDiv:
      return ByKind(kind, spv::OpSDiv, spv::OpUDiv, spv::OpFDiv);
    case Op::kRem:
      return ByKind(kind, spv::OpSRem, spv::OpUMod, spv::OpFRem);
    case Op::kNeg:
      return ByKind(kind, spv::OpSNegate, spv::OpSNegate, spv::OpFNegate);
    case Op::kAnd:
      return ByKind(kind, spv::OpBitwiseAnd, spv::OpBitwiseAnd, spv::OpNop, spv::OpLogicalAnd);
    case Op::kOr:
      return ByKind(kind, spv::OpBitwiseOr, spv::OpBitwiseOr, spv::OpNop, spv::OpLogicalOr);
    case Op::kXor:
      return ByKind(kind, spv::OpBitwiseXor, spv::OpBitwiseXor, spv::OpNop, spv::OpLogicalNotEqual);
    case Op::kNot:
      return ByKind(kind, spv::OpNot, spv::OpNot, spv::OpNop, spv::OpLogicalNot);
    case Op::kShl:
      return ByKind(kind, spv::OpShiftLeftLogical, spv::OpShiftLeftLogical);
    case Op::kShr:
      return ByKind(kind, spv::OpShiftRightArithmetic, spv::OpShiftRightLogical);
    case Op::kEq:
      return ByKind(kind, spv::OpIEqual, spv::OpIEqual, spv::OpFOrdEqual, spv::OpLogicalEqual);
    case Op::kNe:
      return ByKind(kind, spv::OpINotEqual, spv::OpINotEqual, spv::OpFUnordNotEqual,
                    spv::OpLogicalNotEqual);
    case Op::kLt:
      return ByKind(kind, spv::OpSLessThan, spv::OpULessThan, spv::OpFOrdLessThan);
    case Op::kLe:
      return ByKind(kind, spv::OpSLessThanEqual, spv::OpULessThanEqual, spv::OpFOrdLessThanEqual);
    case Op::kAtomicAdd:
      return ByKind(kind, spv::OpAtomicIAdd, spv::OpAtomicIAdd, spv::OpAtomicFAddEXT);
    case Op::kAtomicMin:
      return ByKind(kind, spv::OpAtomicSMin, spv::OpAtomicUMin, spv::OpAtomicFMinEXT);
    case Op::kAtomicMax:
      return ByKind(kind, spv::OpAtomicSMax, spv::OpAtomicUMax, spv::OpAtomicFMaxEXT);
    case Op::kCountOnes:
      return spv::OpBitCount;
    case Op::kReverseBits:
      return spv::OpBitReverse;
    case Op::kSelect:
      return spv::OpSelect;
    case Op::kBitcast:
      return spv::OpBitcast;
    case Op::kConstruct:
      return spv::OpCompositeConstruct;
    case Op::kExtractAt:
      return spv::OpVectorExtractDynamic;
    case Op::kAtomicLoad:
      return spv::OpAtomicLoad;
    case Op::kAtomicStore:
      return spv::OpAtomicStore;
    case Op::kAtomicExchange:
      return spv::OpAtomicExchange;
    case Op::kAtomicCompareExchange:
      return spv::OpAtomicCompareExchange;
    case Op::kAtomicAnd:
      return spv::OpAtomicAnd;
    case Op::kAtomicOr:
      return spv::OpAtomicOr;
    case Op::kAtomicXor:
      return spv::OpAtomicXor;
    default:
      return spv::OpNop;
  }
}

GLSLstd450 GlslInstruction(Op op, TypeKind kind) {
  switch (op) {
    case Op::kAbs:
      return ByKind(kind, GLSLstd450SAbs, GLSLstd450Bad, GLSLstd450FAbs);
    case Op::kMin:
      return ByKind(kind, GLSLstd450SMin, GLSLstd450UMin, GLSLstd450NMin);
    case Op::kMax:
      return ByKind(kind, GLSLstd450SMax, GLSLstd450UMax, GLSLstd450NMax);
    case Op::kRound:
      return GLSLstd450RoundEven;
    case Op::kRsqrt:
      return GLSLstd450InverseSqrt;
    case Op::kFma:
      return GLSLstd450Fma;
    case Op::kSqrt:
      return GLSLstd450Sqrt;
    case Op::kFloor:
      return GLSLstd450Floor;
    case Op::kCeil:
      return GLSLstd450Ceil;
    case Op::kTrunc:
      return GLSLstd450Trunc;
    case Op::kExp:
      return GLSLstd450Exp;
    case Op::kExp2:
      return GLSLstd450Exp2;
    case Op::kLog:
      return GLSLstd450Log;
    case Op::kLog2:
      return GLSLstd450Log2;
    case Op::kPow:
      return GLSLstd450Pow;
    case Op::kSin:
      return GLSLstd450Sin;
    case Op::kCos:
      return GLSLstd450Cos;
    case Op::kTan:
      return GLSLstd450Tan;
    case Op::kAsin:
      return GLSLstd450Asin;
    case Op::kAcos:
      return GLSLstd450Acos;
    case Op::kAtan:
      return GLSLstd450Atan;
    case Op::kAtan2:
      return GLSLstd450Atan2;
    case Op::kSinh:
      return GLSLstd450Sinh;
    case Op::kCosh:
      return GLSLstd450Cosh;
    case Op::kTanh:
      return GLSLstd450Tanh;
    case Op::kAsinh:
      return GLSLstd450Asinh;
    case Op::kAcosh:
      return GLSLstd450Acosh;
    case Op::kAtanh:
      return GLSLstd450Atanh;
    default:
      return GLSLstd450Bad;
  }
}

spv::Op ConversionInstruction(TypeKind from, TypeKind to) {
  if (ir::IsFloat(to)) return ByKind(from, spv::OpConvertSToF, spv::OpConvertUToF, spv::OpFConvert);
  if (ir::IsFloat(from)) return ByKind(to, spv::OpConvertFToS, spv::OpConvertFToU);
  if (ir::BitWidth(from) == ir::BitWidth(to)) return spv::OpBitcast;
  return ir::IsSigned(from) || ir::IsSigned(to) ? spv::OpSConvert : spv::OpUConvert;
}

spv::Op ReductionInstruction(Reduction reduction, TypeKind kind) {
  switch (reduction) {
    case Reduction::kAdd:
      return ByKind(kind, spv::OpGroupNonUniformIAdd, spv::OpGroupNonUniformIAdd,
                    spv::OpGroupNonUniformFAdd);
    case Reduction::kMul:
      return ByKind(kind, spv::OpGroupNonUniformIMul, spv::OpGroupNonUniformIMul,
                    spv::OpGroupNonUniformFMul);
    case Reduction::kMin:
      return ByKind(kind, spv::OpGroupNonUniformSMin, spv::OpGroupNonUniformUMin,
                    spv::OpGroupNonUniformFMin);
    case Reduction::kMax:
      return ByKind(kind, spv::OpGroupNonUniformSMax, spv::OpGroupNonUniformUMax,
                    spv::OpGroupNonUniformFMax);
    case Reduction::kAnd:
      return ByKind(kind, spv::OpGroupNonUniformBitwiseAnd, spv::OpGroupNonUniformBitwiseAnd,
                    spv::OpNop, spv::OpGroupNonUniformLogicalAnd);
    case Reduction::kOr:
      return ByKind(kind, spv::OpGroupNonUniformBitwiseOr, spv::OpGroupNonUniformBitwiseOr,
                    spv::OpNop, spv::OpGroupNonUniformLogicalOr);
    case Reduction::kXor:
      return ByKind(kind, spv::OpGroupNonUniformBitwiseXor, spv::OpGroupNonUniformBitwiseXor,
                    spv::OpNop, spv::OpGroupNonUniformLogicalXor);
  }
  ARGOT_UNREACHABLE();
}

}  // namespace argot::spirv
