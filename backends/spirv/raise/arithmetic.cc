#include "backends/spirv/raise/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "ir/evaluate.h"

namespace argot::spirv {
namespace {

using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;

class Arithmetic {
 public:
  explicit Arithmetic(ir::Builder& builder)
      : builder_(builder), module_(builder.module()), types_(builder.types()) {}

  Value Raise(Op op, TypeId type, std::span<const Value> in, const Options& options) {
    if (const Value narrow = TryIn32Bits(op, in)) return narrow;
    const bool fast_maths = options.fp_mode == backend::FpMode::kFast;
    const bool is_integer = ir::IsInteger(types_.ScalarKind(type));
    switch (op) {
      case Op::kDiv:
      case Op::kRem:
        if (is_integer) return Divide(op, in[0], in[1]);
        break;
      case Op::kShl:
      case Op::kShr:
        return Apply(op, in[0], Apply(Op::kAnd, in[1], Width(in[0]) - 1));
      case Op::kAbs:
        if (ir::IsUnsigned(Kind(in[0]))) return in[0];
        break;
      case Op::kCountOnes:
      case Op::kLeadingZeros:
      case Op::kTrailingZeros:
      case Op::kReverseBits:
        return Cast(type, Width(in[0]) == 64 ? WideBits(op, in[0]) : NarrowBits(op, in[0]));
      case Op::kConvert:
        return Convert(type, in[0]);
      case Op::kRound:
        if (Kind(in[0]) != TypeKind::kF64 || options.features.Has(Feature::kRoundEven64)) break;
        return RoundByTruncating(in[0]);
      case Op::kPow:
        if (!fast_maths) return Pow(in[0], in[1]);
        break;
      case Op::kAtan2:
        if (!fast_maths) return Atan2(in[0], in[1]);
        break;
      default:
        break;
    }
    return builder_.Emit(op, type, in);
  }

  Value Cast(TypeId type, Value value) {
    if (builder_.TypeOf(value) == type) return value;
    if (const Value narrow = Narrowed(value)) value = narrow;
    const TypeKind to = types_.ScalarKind(type);
    // OpUConvert gives only unsigned types.
    if (ir::IsUnsigned(Kind(value)) && ir::IsSigned(to) && ir::BitWidth(to) > Width(value)) {
      value = builder_.Convert(Like(value, ir::IntegerKind(ir::BitWidth(to), false)), value);
    }
    return builder_.Convert(type, value);
  }

 private:
  TypeKind Kind(Value value) const { return types_.ScalarKind(builder_.TypeOf(value)); }
  uint32_t Width(Value value) const { return ir::BitWidth(Kind(value)); }
  TypeId Like(Value shape, TypeKind kind) {
    return types_.WithScalar(builder_.TypeOf(shape), ir::ScalarType(kind));
  }
  Value Integer(Value like, int64_t number) {
    return module_.Integer(builder_.TypeOf(like), number);
  }
  Value Real(Value like, double number) { return module_.Real(builder_.TypeOf(like), number); }
  Value Apply(Op op, Value a, Value b) { return builder_.Binary(op, a, b); }
  Value Apply(Op op, Value a, int64_t b) { return builder_.Binary(op, a, Integer(a, b)); }
  Value Select(Value condition, Value a, Value b) { return builder_.Select(condition, a, b); }

  // The u32 that the u64 `value` is known to equal, if any.
  Value Narrowed(Value value) {
    if (builder_.TypeOf(value) != ir::kU64) return {};
    if (value.is_constant()) {
      const uint64_t bits = module_.constants[value.constant()].bits;
      return bits >> 32 == 0 ? module_.U32(bits) : Value();
    }
    if (!builder_.IsOp(value, Op::kConvert)) return {};
    const Value source = builder_.function().operand(value.inst(), 0);
    return ir::IsUnsigned(Kind(source)) ? builder_.Convert(ir::kU32, source) : Value();
  }

  bool IsOpOn(Value value, Op op, Value operand) const {
    return builder_.IsOp(value, op) &&
           std::ranges::count(builder_.function().operands(value.inst()), operand) != 0;
  }

  // Does a u64 operation in 32 bits where the operands and the result all fit.
  Value TryIn32Bits(Op op, std::span<const Value> in) {
    if (in.size() < 2) return {};
    const Value a = Narrowed(in[in.size() - 2]);
    const Value b = a ? Narrowed(in.back()) : Value();
    if (!b) return {};
    const int64_t known = module_.AsInteger(b).value_or(0);
    bool fits = false;
    switch (op) {
      case Op::kEq:
      case Op::kNe:
      case Op::kLt:
      case Op::kLe:
        return Apply(op, a, b);
      case Op::kSelect:
        return builder_.Convert(ir::kU64, Select(in[0], a, b));
      case Op::kMin:
      case Op::kMax:
      case Op::kAnd:
        fits = true;
        break;
      case Op::kDiv:
      case Op::kRem:
        fits = known != 0;
        break;
      case Op::kShr:
        fits = known > 0 && known < 32;
        break;
      case Op::kSub:
        fits = IsOpOn(a, Op::kMax, b) || IsOpOn(b, Op::kMin, a);
        break;
      default:
        break;
    }
    return fits ? builder_.Convert(ir::kU64, Apply(op, a, b)) : Value();
  }

  Value Divide(Op op, Value a, Value b) {
    const bool is_signed = ir::IsSigned(Kind(a));
    const Value by_zero = Apply(Op::kEq, b, 0);
    Value is_undefined = by_zero;
    if (is_signed) {
      const Value by_minus_one = Apply(Op::kEq, b, -1);
      const Value is_least =
          Apply(Op::kEq, a, std::numeric_limits<int64_t>::min() >> (64 - Width(a)));
      is_undefined = Apply(Op::kOr, by_zero, Apply(Op::kAnd, by_minus_one, is_least));
    }
    const Value divisor = Select(is_undefined, Integer(b, 1), b);
    if (op == Op::kDiv) return Select(by_zero, Integer(a, -1), Apply(op, a, divisor));
    // Vulkan leaves OpSRem of negative numbers undefined.
    const Value rest =
        is_signed ? Apply(Op::kSub, a, Apply(Op::kMul, Apply(Op::kDiv, a, divisor), divisor))
                  : Apply(op, a, divisor);
    return Select(by_zero, a, rest);
  }

  // Of 32 bits or fewer. The result is a u32.
  Value NarrowBits(Op op, Value a) {
    const uint32_t width = Width(a);
    const Value bits =
        Cast(Like(a, TypeKind::kU32), Cast(Like(a, ir::IntegerKind(width, false)), a));
    const Value result = builder_.Unary(op, bits);
    if (op == Op::kLeadingZeros) return Apply(Op::kSub, result, 32 - width);
    if (op == Op::kReverseBits) return Apply(Op::kShr, result, 32 - width);
    return op == Op::kTrailingZeros && width < 32 ? Apply(Op::kMin, result, width) : result;
  }

  Value WideBits(Op op, Value a) {
    const TypeId half = Like(a, TypeKind::kU32);
    const Value low = builder_.Unary(op, Cast(half, a));
    const Value high = builder_.Unary(op, Cast(half, Apply(Op::kShr, a, 32)));
    if (op == Op::kReverseBits) {
      const TypeId whole = Like(a, TypeKind::kU64);
      const Value top = Apply(Op::kShl, Cast(whole, low), 32);
      return Apply(Op::kOr, top, Cast(whole, high));
    }
    const Value sum = Apply(Op::kAdd, low, high);
    if (op == Op::kCountOnes) return sum;
    const Value first = op == Op::kLeadingZeros ? high : low;
    return Select(Apply(Op::kEq, first, 32), sum, first);
  }

  Value Convert(TypeId type, Value a) {
    const TypeKind from = Kind(a);
    const TypeKind to = types_.ScalarKind(type);
    if (from == to) return a;
    if (from == TypeKind::kBool) {
      const Value one = module_.Integer(type, 1);
      return Select(a, one, module_.Zero(type));
    }
    if (to == TypeKind::kBool) return Apply(Op::kNe, a, 0);
    if (ir::IsInteger(to)) return ir::IsInteger(from) ? Cast(type, a) : Saturate(type, a);
    const Value narrow = Narrowed(a);
    return builder_.Convert(type, narrow ? narrow : a);
  }

  // Clamps before converting, since a conversion that overflows is undefined.
  Value Saturate(TypeId type, Value a) {
    if (Kind(a) == TypeKind::kF16) a = builder_.Convert(Like(a, TypeKind::kF32), a);
    const TypeKind to = types_.ScalarKind(type);
    const int bits = static_cast<int>(ir::BitWidth(to)) - (ir::IsSigned(to) ? 1 : 0);
    const int digits = Kind(a) == TypeKind::kF32 ? 24 : 53;
    const double limit = std::ldexp(1.0, bits);
    const double greatest = limit - std::ldexp(1.0, std::max(bits - digits, 0));
    const Value raised = Apply(Op::kMax, a, Real(a, ir::IsSigned(to) ? -limit : 0));
    Value result = builder_.Convert(type, Apply(Op::kMin, raised, Real(a, greatest)));
    if (bits > digits) {
      const Value overflows = Apply(Op::kLe, Real(a, limit), a);
      result = Select(overflows, Integer(result, ~uint64_t{0} >> (64 - bits)), result);
    }
    if (ir::IsUnsigned(to)) return result;
    const Value is_nan = Apply(Op::kNe, a, a);
    return Select(is_nan, module_.Zero(type), result);
  }

  Value IsWhole(Value a) { return Apply(Op::kEq, builder_.Unary(Op::kTrunc, a), a); }
  Value HasSignBit(Value a) {
    return Apply(Op::kLt, builder_.Bitcast(Like(a, ir::IntegerKind(Width(a), true)), a), 0);
  }

  Value RoundByTruncating(Value a) {
    const Value half = Real(a, 0.5);
    const Value whole = builder_.Unary(Op::kTrunc, a);
    const Value rest = builder_.Unary(Op::kAbs, Apply(Op::kSub, a, whole));
    const Value is_odd = builder_.Unary(Op::kNot, IsWhole(Apply(Op::kMul, whole, half)));
    const Value is_odd_tie = Apply(Op::kAnd, Apply(Op::kEq, rest, half), is_odd);
    const Value grows = Apply(Op::kOr, Apply(Op::kLt, half, rest), is_odd_tie);
    const Value step = Select(Apply(Op::kLt, a, 0), Real(a, -1), Real(a, 1));
    return Select(grows, Apply(Op::kAdd, whole, step), whole);
  }

  // GLSL's is undefined for a negative base, and for zero to a power that is not positive. With a
  // constant exponent nearly all of this folds.
  Value Pow(Value a, Value b) {
    const Value infinity = Real(a, std::numeric_limits<double>::infinity());
    const Value one = Real(a, 1);
    const Value magnitude = builder_.Unary(Op::kAbs, a);
    Value result = Apply(Op::kPow, magnitude, b);
    const Value is_zero = Apply(Op::kEq, a, 0);
    result = Select(Apply(Op::kAnd, is_zero, Apply(Op::kLt, b, 0)), infinity, result);
    result = Select(Apply(Op::kEq, magnitude, one), Select(Apply(Op::kNe, b, b), b, one), result);

    const Value is_whole = IsWhole(b);
    const Value is_even = IsWhole(Apply(Op::kMul, b, Real(b, 0.5)));
    const Value is_odd = Apply(Op::kAnd, is_whole, builder_.Unary(Op::kNot, is_even));
    const Value negates = Apply(Op::kAnd, HasSignBit(a), is_odd);
    result = Select(negates, builder_.Unary(Op::kNeg, result), result);

    const Value is_negative = Apply(Op::kLt, a, 0);
    const Value has_no_root = Apply(Op::kAnd, is_negative, Apply(Op::kLt, magnitude, infinity));
    const Value is_nan = Apply(Op::kAnd, has_no_root, builder_.Unary(Op::kNot, is_whole));
    result = Select(is_nan, Real(a, std::numeric_limits<double>::quiet_NaN()), result);
    const Value base_is_one = Apply(Op::kEq, a, one);
    return Select(Apply(Op::kOr, base_is_one, Apply(Op::kEq, b, 0)), one, result);
  }

  // GLSL's is undefined at the origin, and drivers disagree on the sign of zero along the axis.
  Value Atan2(Value y, Value x) {
    const Value half_turn = Real(y, std::numbers::pi);
    const Value backward = Select(HasSignBit(y), builder_.Unary(Op::kNeg, half_turn), half_turn);
    const Value along_axis = Select(HasSignBit(x), backward, y);
    const Value is_zero = Apply(Op::kEq, y, 0);
    const Value is_on_axis = Apply(Op::kAnd, is_zero, Apply(Op::kEq, x, x));
    return Select(is_on_axis, along_axis, Apply(Op::kAtan2, y, x));
  }

  ir::Builder& builder_;
  ir::Module& module_;
  ir::TypeTable& types_;
};

}  // namespace

Value RaiseElementwise(ir::Builder& builder, Op op, TypeId type, std::span<const Value> operands,
                       const Options& options) {
  return Arithmetic(builder).Raise(op, type, operands, options);
}

Value CastInteger(ir::Builder& builder, TypeId type, Value value) {
  return Arithmetic(builder).Cast(type, value);
}

}  // namespace argot::spirv
