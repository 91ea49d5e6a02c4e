#include "passes/legalize/expansions.h"

#include <optional>

namespace argot::passes {
namespace {

using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;

std::optional<Op> UpdateOf(Op atomic) {
  switch (atomic) {
    case Op::kAtomicAdd:
      return Op::kAdd;
    case Op::kAtomicMin:
      return Op::kMin;
    case Op::kAtomicMax:
      return Op::kMax;
    case Op::kAtomicAnd:
      return Op::kAnd;
    case Op::kAtomicOr:
      return Op::kOr;
    case Op::kAtomicXor:
      return Op::kXor;
    default:
      return std::nullopt;
  }
}

class Expansion {
 public:
  Expansion(Emitter& emitter, Op op, TypeId type, std::span<const Value> operands, uint32_t imm)
      : emitter_(emitter),
        b_(emitter.output()),
        op_(op),
        type_(type),
        operands_(operands),
        imm_(imm) {}

  Value Run() {
    if (ir::Info(op_).typing == ir::Typing::kPosition) return Position();
    if (ir::IsAtomic(op_)) return Atomic();
    if (op_ == Op::kWaveFirst || op_ == Op::kWaveShuffle) return WaveMove();
    if (op_ == Op::kWaveReduce) return WaveReduce();
    if (!ir::IsElementwise(op_) || ir::Info(op_).typing == ir::Typing::kSpecial) return {};
    const Value a = operands_[0];
    const Value b = operands_.size() > 1 ? operands_[1] : Value();
    if (op_ == Op::kNe) return Unary(Op::kNot, Binary(Op::kEq, a, b));
    if (KindOf(a) == TypeKind::kF16) return ThroughWiderFloat();
    return ir::IsFloat(KindOf(a)) ? Float(a, b) : Integer(a, b);
  }

 private:
  TypeKind KindOf(Value value) const { return b_.types().ScalarKind(b_.TypeOf(value)); }
  TypeId Shaped(Value shape, TypeKind kind) const {
    return b_.types().WithScalar(b_.TypeOf(shape), ir::ScalarType(kind));
  }
  Value Like(Value shape, uint64_t number) const {
    return b_.module().Integer(b_.TypeOf(shape), static_cast<int64_t>(number));
  }
  Value Emit(Op op, TypeId type, std::initializer_list<Value> operands, uint32_t imm = 0) {
    return emitter_.Emit(op, type, operands, imm);
  }
  Value Unary(Op op, Value a) { return Emit(op, b_.TypeOf(a), {a}); }
  Value Binary(Op op, Value a, Value b) {
    const bool compares = op >= Op::kEq && op <= Op::kLe;
    return Emit(op, compares ? Shaped(a, TypeKind::kBool) : b_.TypeOf(a), {a, b});
  }
  Value Binary(Op op, Value a, uint64_t b) { return Binary(op, a, Like(a, b)); }
  Value Select(Value condition, Value a, Value b) {
    return Emit(Op::kSelect, b_.TypeOf(a), {condition, a, b});
  }
  Value Cast(Op op, TypeKind kind, Value a) {
    return KindOf(a) == kind ? a : Emit(op, Shaped(a, kind), {a});
  }
  Value Convert(TypeKind kind, Value a) { return Cast(Op::kConvert, kind, a); }
  Value AsUnsigned(Value a) {
    return Cast(Op::kBitcast, ir::IntegerKind(ir::BitWidth(KindOf(a)), false), a);
  }
  Value LowWord(Value bits) { return Convert(TypeKind::kU32, bits); }
  Value HighWord(Value bits) { return LowWord(Binary(Op::kShr, bits, 32)); }
  Value JoinWords(Value low, Value high) {
    high = Binary(Op::kShl, Convert(TypeKind::kU64, high), 32);
    return Binary(Op::kOr, high, Convert(TypeKind::kU64, low));
  }

  // A float has over twice a half's digits, so rounding twice changes no result but `fma`'s.
  Value ThroughWiderFloat() {
    ir::Values wide;
    const TypeKind kind = op_ == Op::kFma ? TypeKind::kF64 : TypeKind::kF32;
    for (const Value operand : operands_) wide.push_back(Convert(kind, operand));
    if (b_.types().ScalarKind(type_) == TypeKind::kBool) return emitter_.Emit(op_, type_, wide, 0);
    return Convert(TypeKind::kF16, emitter_.Emit(op_, b_.TypeOf(wide[0]), wide, 0));
  }

  Value Float(Value a, Value b) {
    const uint64_t sign = uint64_t{1} << (ir::BitWidth(KindOf(a)) - 1);
    switch (op_) {
      case Op::kNeg:
        return Cast(Op::kBitcast, KindOf(a), Binary(Op::kXor, AsUnsigned(a), sign));
      case Op::kAbs:
        return Cast(Op::kBitcast, KindOf(a), Binary(Op::kAnd, AsUnsigned(a), sign - 1));
      case Op::kMin:
      case Op::kMax: {
        const Value wins = op_ == Op::kMin ? Binary(Op::kLt, a, b) : Binary(Op::kLt, b, a);
        return Select(Binary(Op::kOr, wins, Binary(Op::kNe, b, b)), a, b);
      }
      case Op::kCeil:
        return Unary(Op::kNeg, Unary(Op::kFloor, Unary(Op::kNeg, a)));
      case Op::kTrunc: {
        const Value up = Unary(Op::kCeil, a);
        const Value down = Unary(Op::kFloor, a);
        return Select(Binary(Op::kLt, a, 0), up, down);
      }
      case Op::kRsqrt:
        return Binary(Op::kDiv, Like(a, 1), Unary(Op::kSqrt, a));
      default:
        return {};
    }
  }

  Value Integer(Value a, Value b) {
    switch (op_) {
      case Op::kNeg:
        return Binary(Op::kSub, Like(a, 0), a);
      case Op::kNot:
        return Binary(Op::kXor, a, ~uint64_t{0});
      case Op::kAbs:
        return ir::IsSigned(KindOf(a)) ? Binary(Op::kMax, a, Unary(Op::kNeg, a)) : a;
      case Op::kMin:
        return Select(Binary(Op::kLt, a, b), a, b);
      case Op::kMax:
        return Select(Binary(Op::kLt, a, b), b, a);
      case Op::kLe:
        return Unary(Op::kNot, Binary(Op::kLt, b, a));
      case Op::kRem:
        return Binary(Op::kSub, a, Binary(Op::kMul, Binary(Op::kDiv, a, b), b));
      case Op::kCountOnes:
      case Op::kLeadingZeros:
      case Op::kTrailingZeros:
      case Op::kReverseBits: {
        const Value bits = AsUnsigned(a);
        const bool has_words = emitter_.IsHandled(op_, TypeKind::kU32);
        return Convert(KindOf(a), has_words ? BitsByWords(bits) : BitsByMasks(bits));
      }
      default:
        return {};
    }
  }

  Value BitsByWords(Value bits) {
    const uint32_t width = ir::BitWidth(KindOf(bits));
    if (width == 64) {
      const Value low = Unary(op_, LowWord(bits));
      const Value high = Unary(op_, HighWord(bits));
      if (op_ == Op::kReverseBits) return JoinWords(high, low);
      const Value sum = Binary(Op::kAdd, low, high);
      if (op_ == Op::kCountOnes) return sum;
      const Value first = op_ == Op::kLeadingZeros ? high : low;
      return Select(Binary(Op::kEq, first, 32), sum, first);
    }
    const Value word = Unary(op_, LowWord(bits));
    if (op_ == Op::kReverseBits) return Binary(Op::kShr, word, 32 - width);
    if (op_ == Op::kLeadingZeros) return Binary(Op::kSub, word, 32 - width);
    return op_ == Op::kTrailingZeros ? Binary(Op::kMin, word, width) : word;
  }

  Value BitsByMasks(Value bits) {
    const uint32_t width = ir::BitWidth(KindOf(bits));
    if (op_ == Op::kTrailingZeros) {
      const Value below = Binary(Op::kSub, bits, 1);
      return Unary(Op::kCountOnes, Binary(Op::kAnd, below, Unary(Op::kNot, bits)));
    }
    for (uint32_t span = 1; span < width; span *= 2) {
      const Value moved = Binary(Op::kShr, bits, span);
      if (op_ == Op::kLeadingZeros) {
        bits = Binary(Op::kOr, bits, moved);
        continue;
      }
      // The lower of each pair of neighbouring spans: 0x55.., 0x33.., 0x0f.. and so on.
      const uint64_t mask = ~uint64_t{0} / ((uint64_t{1} << span) + 1);
      const Value low = Binary(Op::kAnd, bits, mask);
      const Value high = Binary(Op::kAnd, moved, mask);
      bits = Binary(Op::kAdd, op_ == Op::kCountOnes ? low : Binary(Op::kShl, low, span), high);
    }
    return op_ == Op::kLeadingZeros ? Unary(Op::kCountOnes, Unary(Op::kNot, bits)) : bits;
  }

  Value Position() {
    const auto read = [&](Op op, uint32_t axis) { return Emit(op, ir::kU32, {}, axis); };
    const auto step = [&](Value outer, uint32_t axis) {
      const Value start = Binary(Op::kMul, outer, read(Op::kGroupSize, axis));
      return Binary(Op::kAdd, start, read(Op::kLocalId, axis));
    };
    if (op_ == Op::kGlobalId) return step(read(Op::kGroupId, imm_), imm_);
    return op_ == Op::kLocalIndex ? step(step(read(Op::kLocalId, 2), 1), 0) : Value();
  }

  Value Atomic() {
    const TypeId type = op_ == Op::kAtomicStore ? b_.TypeOf(operands_[1]) : type_;
    const TypeKind kind = b_.types().kind(type);
    if (op_ == Op::kAtomicCompareExchange || !ir::IsInteger(kind) ||
        !emitter_.IsHandled(Op::kAtomicCompareExchange, kind)) {
      return {};
    }
    const Value zero = b_.module().Zero(type);
    const auto swap = [&](Value expected, Value desired) {
      return Emit(Op::kAtomicCompareExchange, type, {operands_[0], expected, desired}, imm_);
    };
    if (op_ == Op::kAtomicLoad) return swap(zero, zero);
    // Guessing zero first also ends the loop where every access gives zero, out of range.
    const ir::InstId loop = b_.Loop({&zero, 1}, ir::Unroll::kNever);
    ir::Function& function = b_.function();
    const Value guess = function[function.blocks(loop)[0]].params[0];
    {
      const ir::InBlock body(b_, loop, 0);
      b_.Continue(loop);
    }
    const ir::InBlock continuing(b_, loop, 1);
    const std::optional<Op> update = UpdateOf(op_);
    const Value seen = swap(guess, update ? Binary(*update, guess, operands_[1]) : operands_[1]);
    b_.Repeat(loop, Binary(Op::kNe, seen, guess), {&seen, 1}, {&seen, 1});
    return function.AddResult(loop, type);
  }

  Value OnWave(Value value) {
    ir::Values operands(operands_.begin(), operands_.end());
    operands[0] = value;
    return emitter_.Emit(op_, b_.TypeOf(value), operands, imm_);
  }

  Value WaveMove() {
    const TypeKind kind = KindOf(operands_[0]);
    if (!emitter_.IsHandled(op_, TypeKind::kU32)) return {};
    if (kind == TypeKind::kBool) return Convert(kind, OnWave(LowWord(operands_[0])));
    const Value bits = AsUnsigned(operands_[0]);
    const Value low = OnWave(LowWord(bits));
    const bool is_wide = ir::BitWidth(kind) == 64;
    const Value moved =
        is_wide ? JoinWords(low, OnWave(HighWord(bits))) : Convert(KindOf(bits), low);
    return Cast(Op::kBitcast, kind, moved);
  }

  Value WaveReduce() {
    const TypeKind kind = KindOf(operands_[0]);
    const TypeKind wide =
        ir::IsFloat(kind) ? TypeKind::kF32 : ir::IntegerKind(32, ir::IsSigned(kind));
    if (ir::BitWidth(kind) >= 32 || !emitter_.IsHandled(op_, wide)) return {};
    return Convert(kind, OnWave(Convert(wide, operands_[0])));
  }

  Emitter& emitter_;
  ir::Builder& b_;
  Op op_;
  TypeId type_;
  std::span<const Value> operands_;
  uint32_t imm_;
};

}  // namespace

Value Expand(Emitter& emitter, Op op, TypeId type, std::span<const Value> operands, uint32_t imm) {
  return Expansion(emitter, op, type, operands, imm).Run();
}

}  // namespace argot::passes
