#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "support/check.h"
#include "support/half.h"

namespace argot::ir {
namespace {

uint64_t SignBit(TypeKind kind) { return uint64_t{1} << (BitWidth(kind) - 1); }
uint64_t Least(TypeKind kind) { return IsSigned(kind) ? SignBit(kind) : 0; }
uint64_t Greatest(TypeKind kind) { return Truncate(kind, ~Least(kind)); }

bool IsLess(TypeKind kind, uint64_t a, uint64_t b) {
  return IsSigned(kind) ? Extend(kind, a) < Extend(kind, b) : a < b;
}

uint64_t EvaluateInteger(Op op, TypeKind kind, uint64_t a, uint64_t b) {
  const uint32_t width = BitWidth(kind);
  const bool by_minus_one = IsSigned(kind) && Extend(kind, b) == -1;
  switch (op) {
    case Op::kAdd:
      return a + b;
    case Op::kSub:
      return a - b;
    case Op::kMul:
      return a * b;
    case Op::kDiv:
      if (b == 0) return ~uint64_t{0};
      if (by_minus_one) return -a;
      return IsSigned(kind) ? Extend(kind, a) / Extend(kind, b) : a / b;
    case Op::kRem:
      if (b == 0) return a;
      if (by_minus_one) return 0;
      return IsSigned(kind) ? Extend(kind, a) % Extend(kind, b) : a % b;
    case Op::kNeg:
      return -a;
    case Op::kAbs:
      return IsLess(kind, a, 0) ? -a : a;
    case Op::kMin:
      return IsLess(kind, a, b) ? a : b;
    case Op::kMax:
      return IsLess(kind, a, b) ? b : a;
    case Op::kAnd:
      return a & b;
    case Op::kOr:
      return a | b;
    case Op::kXor:
      return a ^ b;
    case Op::kNot:
      return ~a;
    case Op::kShl:
      return a << (b % width);
    case Op::kShr:
      return IsSigned(kind) ? Extend(kind, a) >> (b % width) : a >> (b % width);
    case Op::kCountOnes:
      return std::popcount(a);
    case Op::kLeadingZeros:
      return std::countl_zero(a) - (64 - width);
    case Op::kTrailingZeros:
      return std::min<uint32_t>(std::countr_zero(a), width);
    case Op::kReverseBits:
      return __builtin_bitreverse64(a) >> (64 - width);
    case Op::kEq:
      return a == b ? 1 : 0;
    case Op::kNe:
      return a != b ? 1 : 0;
    case Op::kLt:
      return IsLess(kind, a, b) ? 1 : 0;
    case Op::kLe:
      return IsLess(kind, b, a) ? 0 : 1;
    default:
      ARGOT_UNREACHABLE(Name(op));
  }
}

// A double has over twice the digits of the narrower types, so rounding its sum, product,
// quotient or root a second time gives the correctly rounded result.
double EvaluateReal(Op op, double a, double b) {
  switch (op) {
    case Op::kAdd:
      return a + b;
    case Op::kSub:
      return a - b;
    case Op::kMul:
      return a * b;
    case Op::kDiv:
      return a / b;
    case Op::kRem:
      return std::fmod(a, b);
    case Op::kMin:
      return std::isnan(b) || a < b ? a : b;
    case Op::kMax:
      return std::isnan(b) || a > b ? a : b;
    case Op::kSqrt:
      return std::sqrt(a);
    case Op::kFloor:
      return std::floor(a);
    case Op::kCeil:
      return std::ceil(a);
    case Op::kTrunc:
      return std::trunc(a);
    case Op::kRound:
      return std::nearbyint(a);
    case Op::kRsqrt:
      return 1 / std::sqrt(a);
    case Op::kExp:
      return std::exp(a);
    case Op::kExp2:
      return std::exp2(a);
    case Op::kLog:
      return std::log(a);
    case Op::kLog2:
      return std::log2(a);
    case Op::kPow:
      return std::pow(a, b);
    case Op::kSin:
      return std::sin(a);
    case Op::kCos:
      return std::cos(a);
    case Op::kTan:
      return std::tan(a);
    case Op::kAsin:
      return std::asin(a);
    case Op::kAcos:
      return std::acos(a);
    case Op::kAtan:
      return std::atan(a);
    case Op::kAtan2:
      return std::atan2(a, b);
    case Op::kSinh:
      return std::sinh(a);
    case Op::kCosh:
      return std::cosh(a);
    case Op::kTanh:
      return std::tanh(a);
    case Op::kAsinh:
      return std::asinh(a);
    case Op::kAcosh:
      return std::acosh(a);
    case Op::kAtanh:
      return std::atanh(a);
    default:
      ARGOT_UNREACHABLE(Name(op));
  }
}

uint64_t EvaluateFloat(Op op, TypeKind kind, uint64_t a, uint64_t b, uint64_t c) {
  const double x = ToDouble(kind, a);
  const double y = ToDouble(kind, b);
  switch (op) {
    case Op::kNeg:
      return a ^ SignBit(kind);
    case Op::kAbs:
      return a & ~SignBit(kind);
    case Op::kEq:
      return x == y ? 1 : 0;
    case Op::kNe:
      return x != y ? 1 : 0;
    case Op::kLt:
      return x < y ? 1 : 0;
    case Op::kLe:
      return x <= y ? 1 : 0;
    case Op::kFma: {
      const double z = ToDouble(kind, c);
      if (kind != TypeKind::kF32) return FromDouble(kind, std::fma(x, y, z));
      return FromDouble(
          kind, std::fmaf(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)));
    }
    default:
      return FromDouble(kind, EvaluateReal(op, x, y));
  }
}

uint64_t Saturate(TypeKind to, double value) {
  if (std::isnan(value)) return 0;
  const double limit = std::ldexp(1, static_cast<int>(BitWidth(to)) - (IsSigned(to) ? 1 : 0));
  if (value >= limit) return Greatest(to);
  if (value <= (IsSigned(to) ? -limit : 0)) return Least(to);
  return Truncate(to, IsSigned(to) ? static_cast<int64_t>(value) : static_cast<uint64_t>(value));
}

template <typename Integer>
uint64_t IntegerToFloat(TypeKind to, Integer value) {
  // Going through double would round a 64-bit integer twice.
  return FromDouble(to,
                    to == TypeKind::kF32 ? static_cast<float>(value) : static_cast<double>(value));
}

}  // namespace

double ToDouble(TypeKind float_kind, uint64_t bits) {
  if (float_kind == TypeKind::kF16) return HalfToDouble(bits);
  if (float_kind == TypeKind::kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

uint64_t FromDouble(TypeKind float_kind, double value) {
  if (float_kind == TypeKind::kF16) return HalfFromDouble(value);
  if (float_kind == TypeKind::kF32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return std::bit_cast<uint64_t>(value);
}

uint64_t Convert(TypeKind from, TypeKind to, uint64_t bits) {
  if (from == to) return bits;
  if (IsFloat(from)) {
    const double value = ToDouble(from, bits);
    if (to == TypeKind::kBool) return value != 0 ? 1 : 0;
    return IsFloat(to) ? FromDouble(to, value) : Saturate(to, value);
  }
  if (to == TypeKind::kBool) return bits != 0 ? 1 : 0;
  if (!IsFloat(to)) return Truncate(to, Extend(from, bits));
  return IsSigned(from) ? IntegerToFloat(to, Extend(from, bits)) : IntegerToFloat(to, bits);
}

uint64_t Evaluate(Op op, TypeKind kind, uint64_t a, uint64_t b, uint64_t c) {
  if (op == Op::kSelect) return a != 0 ? b : c;
  if (op == Op::kBitcast) return a;
  if (IsFloat(kind)) return EvaluateFloat(op, kind, a, b, c);
  return Truncate(kind, EvaluateInteger(op, kind, a, b));
}

uint64_t Identity(Reduction reduction, TypeKind kind) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (reduction) {
    case Reduction::kMul:
      return Convert(TypeKind::kU32, kind, 1);
    case Reduction::kMin:
      return IsFloat(kind) ? FromDouble(kind, kInfinity) : Greatest(kind);
    case Reduction::kMax:
      return IsFloat(kind) ? FromDouble(kind, -kInfinity) : Least(kind);
    case Reduction::kAnd:
      return Truncate(kind, ~uint64_t{0});
    default:
      return 0;
  }
}

}  // namespace argot::ir
