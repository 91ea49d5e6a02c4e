#include "backends/cpu/analysis/shape.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace argot::cpu {
namespace {

using ir::Op;
using ir::TypeKind;

// Keeps strides, and a wave's extent, far from overflow.
constexpr int kMaxStrideBits = 20;
constexpr int64_t kMaxStride = int64_t{1} << kMaxStrideBits;

bool CanStride(TypeKind kind) { return ir::IsInteger(kind) && ir::BitWidth(kind) >= 32; }

bool IsSmall(std::optional<int64_t> number) {
  return number && *number >= -kMaxStride && *number <= kMaxStride;
}

std::optional<int64_t> LinearStride(Op op, std::span<const ShapedOperand> in) {
  const int64_t a = in[0].shape.stride;
  switch (op) {
    case Op::kAdd:
      return a + in[1].shape.stride;
    case Op::kSub:
      return a - in[1].shape.stride;
    case Op::kNeg:
    case Op::kNot:
      return -a;
    case Op::kMul:
      if (IsSmall(in[1].constant)) return a * *in[1].constant;
      if (IsSmall(in[0].constant)) return in[1].shape.stride * *in[0].constant;
      return std::nullopt;
    case Op::kShl:
      if (!in[1].constant || *in[1].constant < 0 || *in[1].constant > kMaxStrideBits) {
        return std::nullopt;
      }
      return a * (int64_t{1} << *in[1].constant);
    default:
      return a;  // A conversion.
  }
}

// For an operation that is linear piece by piece, with pieces that hold whole waves as a rule.
std::optional<int64_t> UsualStride(Op op, std::span<const ShapedOperand> in, uint32_t lanes) {
  if (op == Op::kConvert) return in[0].shape.stride;
  if (in.size() != 2) return std::nullopt;
  const bool swap = ir::HasFlag(op, ir::kCommutes) && in[0].shape.is_uniform();
  const ShapedOperand& a = in[swap ? 1 : 0];
  const ShapedOperand& b = in[swap ? 0 : 1];
  if (!b.shape.is_uniform()) return std::nullopt;
  if (op == Op::kMin || op == Op::kMax) return a.shape.stride;

  if (a.shape.stride != 1 || !b.constant || *b.constant <= 0) return std::nullopt;
  const auto number = static_cast<uint64_t>(*b.constant);
  const auto when = [](bool holds, int64_t stride) {
    return holds ? std::optional(stride) : std::nullopt;
  };
  switch (op) {
    case Op::kDiv:
      return when(number % lanes == 0, 0);
    case Op::kRem:
      return when(number % lanes == 0, 1);
    case Op::kShr:
      return when(number < 32 && (uint64_t{1} << number) >= lanes, 0);
    case Op::kAnd:
      if (number % lanes == 0) return 0;
      return when((number & (number + 1)) == 0 && number + 1 >= lanes, 1);
    default:
      return std::nullopt;
  }
}

// Whether a result of UsualStride holds in every wave: no piece ends inside a wave that counts up
// from a multiple of its lanes.
bool IsAlwaysUsual(Op op, TypeKind from, std::span<const ShapedOperand> in, uint32_t lanes) {
  // Signed division rounds toward zero, so its pieces start one later below that.
  if (op == Op::kMin || op == Op::kMax ||
      ((op == Op::kDiv || op == Op::kRem) && ir::IsSigned(from)))
    return false;
  return std::ranges::all_of(in, [&](const ShapedOperand& operand) {
    return operand.shape.is_uniform() ||
           (operand.shape == Shape::Strided(1) && operand.zeros >= std::countr_zero(lanes));
  });
}

}  // namespace

uint8_t LowZeros(Op op, std::span<const ShapedOperand> in) {
  constexpr int kMost = 31;
  const auto zeros = [&](size_t i) {
    if (!in[i].constant) return int{in[i].zeros};
    return std::min(std::countr_zero(static_cast<uint64_t>(*in[i].constant)), kMost);
  };
  switch (op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kOr:
      return std::min(zeros(0), zeros(1));
    case Op::kRem:
      return in[1].constant.value_or(0) > 0 ? std::min(zeros(0), zeros(1)) : 0;
    case Op::kAnd:
      return std::max(zeros(0), zeros(1));
    case Op::kMul:
      return std::min(zeros(0) + zeros(1), kMost);
    case Op::kShl: {
      const int64_t by = in[1].constant.value_or(0);
      return std::min(zeros(0) + (by > 0 && by < 32 ? static_cast<int>(by) : 0), kMost);
    }
    case Op::kConvert:
    case Op::kBitcast:
      return zeros(0);
    default:
      return 0;
  }
}

bool IsLinear(Op op, TypeKind from, TypeKind to) {
  switch (op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kNeg:
    case Op::kNot:
    case Op::kMul:
    case Op::kShl:
    case Op::kBitcast:
      return true;
    case Op::kConvert:
      return ir::BitWidth(to) <= ir::BitWidth(from);
    default:
      return false;
  }
}

Shape ElementwiseShape(Op op, TypeKind from, TypeKind to, std::span<const ShapedOperand> operands,
                       uint32_t lanes) {
  const auto all = [&](auto holds) {
    return std::ranges::all_of(operands, holds, &ShapedOperand::shape);
  };
  if (all([](Shape s) { return s.is_uniform(); })) return Shape::Uniform();
  if (!CanStride(from) || !CanStride(to) || !all([](Shape s) { return !s.is_varying(); })) {
    return Shape::Varying();
  }
  if (all([](Shape s) { return s.stride == 0; })) return Shape::Guarded(0);

  const bool is_linear = IsLinear(op, from, to);
  const std::optional<int64_t> stride =
      is_linear ? LinearStride(op, operands) : UsualStride(op, operands, lanes);
  if (!stride || std::abs(*stride) > kMaxStride) return Shape::Varying();
  const bool is_exact = is_linear ? all([](Shape s) { return s.is_exact(); })
                                  : IsAlwaysUsual(op, from, operands, lanes);
  return is_exact ? Shape::Strided(*stride) : Shape::Guarded(*stride);
}

std::string ToString(Shape shape) {
  if (shape.is_uniform()) return "uniform";
  if (shape.is_varying()) return "varying";
  return (shape.is_exact() ? "strided " : "guarded ") + std::to_string(shape.stride);
}

}  // namespace argot::cpu
