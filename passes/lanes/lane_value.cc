#include "passes/lanes/lane_value.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "ir/evaluate.h"

namespace argot::passes {
namespace {

using ir::Op;
using ir::TypeKind;

constexpr int kAllZeros = 62;

int ZerosOf(int64_t number) {
  return std::min(kAllZeros, std::countr_zero(static_cast<uint64_t>(number)));
}
int UnknownZeros(const LaneValue& value) { return value.is_known ? kAllZeros : value.zeros; }
int ZerosOfUniform(const LaneValue& value) {
  return std::min(UnknownZeros(value), ZerosOf(value.offsets[0]));
}
bool IsConstant(const LaneValue& value) { return value.is_known && value.is_uniform(); }

Row Zip(const Row& a, const Row& b, absl::FunctionRef<int64_t(int64_t, int64_t)> combine) {
  return {std::max(a.size(), b.size()), [&](size_t lane) { return combine(a[lane], b[lane]); }};
}

Row AddRows(const Row& a, const Row& b, int64_t scale, TypeKind kind = TypeKind::kI64) {
  return Zip(a, b, [&](uint64_t x, uint64_t y) { return SignExtend(kind, x + y * scale); });
}

// Splits each class among the lanes that differ in `row`.
Row Refine(const Row& classes, const Row& row) {
  if (row.is_uniform() || row == classes) return classes;
  return {row.size(), [&](size_t lane) {
            auto first = static_cast<size_t>(classes[lane]);
            while (classes[first] != classes[lane] || row[first] != row[lane]) ++first;
            return static_cast<int64_t>(first);
          }};
}

void Absorb(LaneValue& into, const LaneValue& value) {
  for (const LaneValue& part : value.parts) Absorb(into, part);
  into.classes =
      Refine(Refine(Refine(into.classes, value.classes), value.multiples), value.offsets);
  into.but_for_edges |= value.but_for_edges;
  into.from_data |= value.from_data;
}

// The classes and flags of a function of both, and no more.
LaneValue Joined(const LaneValue& a, const LaneValue& b) {
  return {.classes = Refine(a.classes, b.classes),
          .but_for_edges = a.but_for_edges || b.but_for_edges,
          .from_data = a.from_data || b.from_data};
}

LaneValue AtEdges(LaneValue value) {
  value.is_known = false;
  value.zeros = 0;
  value.name = {};
  value.but_for_edges = true;
  return value;
}

LaneValue Add(const LaneValue& a, const LaneValue& b, int64_t scale, TypeKind kind) {
  LaneValue sum = Joined(a, b);
  sum.offsets = AddRows(a.offsets, b.offsets, scale, kind);
  sum.is_known = a.is_known && b.is_known;
  sum.zeros = std::min(UnknownZeros(a), UnknownZeros(b) + ZerosOf(scale));
  sum.multiples = a.multiples;
  sum.factor = a.multiples.is_uniform() ? b.factor : a.factor;
  if (a.multiples.is_uniform() || (a.factor == b.factor && !a.factor.empty())) {
    sum.multiples = AddRows(a.multiples, b.multiples, scale, kind);
  } else {
    sum.classes = Refine(sum.classes, b.multiples);
  }
  return sum;
}

std::optional<LaneValue> Multiply(const LaneValue& a, const LaneValue& by, TypeKind kind) {
  if (!by.is_uniform()) return a.is_uniform() ? Multiply(by, a, kind) : std::nullopt;
  if (by.is_known) return Add(LaneValue::Known(Row(0)), a, by.offsets[0], kind);
  LaneValue product = Joined(a, by);
  if (a.is_uniform()) {
    product.zeros = std::min(kAllZeros, ZerosOfUniform(a) + ZerosOfUniform(by));
  } else {
    product.classes = Refine(product.classes, a.multiples);
    product.multiples = a.offsets;
    product.factor = by.name;
  }
  return product;
}

std::pair<int64_t, int64_t> RangeOf(const Row& row) {
  std::pair range(row[0], row[0]);
  for (size_t lane = 1; lane < row.size(); ++lane) {
    range = {std::min(range.first, row[lane]), std::max(range.second, row[lane])};
  }
  return range;
}

// `a` is affine. Unless its unknown part is known to be a multiple of the divisor, it is taken to
// be one.
LaneValue DivideByConstant(LaneValue a, int64_t divisor, bool wants_remainder) {
  const auto [least, most] = RangeOf(a.offsets);
  const bool is_exact =
      std::has_single_bit(static_cast<uint64_t>(divisor)) && ZerosOf(divisor) <= a.zeros;
  if (!is_exact && a.is_uniform()) return Opaque({&a, 1});
  const bool wraps = static_cast<uint64_t>(most) - least >= static_cast<uint64_t>(divisor);
  if (!is_exact && !wraps) return AtEdges(wants_remainder ? a : LaneValue());
  a.offsets = Zip(a.offsets, Row(divisor), [&](int64_t x, int64_t by) {
    const bool is_below = x % by < 0;
    return wants_remainder ? x % by + (is_below ? by : 0) : x / by - (is_below ? 1 : 0);
  });
  a.zeros = is_exact ? a.zeros - ZerosOf(divisor) : 0;
  a.is_known = wants_remainder;
  a.but_for_edges |= !is_exact;
  a.name = {};
  return a;
}

std::optional<LaneValue> Divide(const LaneValue& a, const LaneValue& by, bool wants_remainder) {
  if (!a.is_affine() || !by.is_uniform()) return std::nullopt;
  if (by.is_known) {
    if (by.offsets[0] <= 0) return std::nullopt;
    return DivideByConstant(a, by.offsets[0], wants_remainder);
  }
  // A position in the dispatch is divided by an image's width, but one in the group by far less.
  if (a.is_known || a.is_uniform()) return std::nullopt;
  return AtEdges(wants_remainder ? a : LaneValue());
}

// Where `bits` only touches what lies below the unknown part.
std::optional<LaneValue> Bitwise(Op op, LaneValue a, const LaneValue& bits) {
  if (!bits.is_known) return a.is_known ? Bitwise(op, bits, a) : std::nullopt;
  if (!a.multiples.is_uniform()) return std::nullopt;
  const auto [least, most] = RangeOf(bits.offsets);
  const int64_t limit = int64_t{1} << a.zeros;
  const bool is_low = least >= 0 && most < limit;
  if (!is_low && (op != Op::kAnd || least < -limit || most >= 0)) {
    const bool is_remainder = op == Op::kAnd && least == most && most > 0 && most < INT64_MAX &&
                              std::has_single_bit(static_cast<uint64_t>(most) + 1);
    return is_remainder ? Divide(a, LaneValue::Known(Row(most + 1)), true) : std::nullopt;
  }
  a.offsets = Zip(a.offsets, bits.offsets, [&](uint64_t x, uint64_t y) {
    return static_cast<int64_t>(ir::Evaluate(op, TypeKind::kU64, x, y));
  });
  a.but_for_edges |= bits.but_for_edges;
  a.name = {};
  if (op != Op::kAnd || !is_low) return a;
  return LaneValue{.offsets = a.offsets, .is_known = true, .but_for_edges = a.but_for_edges};
}

std::optional<LaneValue> Compare(Op op, const LaneValue& a, const LaneValue& b, TypeKind kind) {
  const LaneValue difference = Add(a, b, -1, kind);
  if (difference.is_uniform()) return Opaque({&difference, 1});
  // Positions in the dispatch pass a bound once. Those in the group may do so in every wave.
  const auto is_local = [](const LaneValue& v) { return v.is_known && !v.is_uniform(); };
  const bool may_repeat = difference.but_for_edges && (op == Op::kEq || op == Op::kNe);
  if (!difference.classes.is_uniform() || is_local(a) || is_local(b) || may_repeat) {
    return std::nullopt;
  }
  return AtEdges({});
}

std::optional<LaneValue> OfIntegers(Op op, TypeKind kind, std::span<const LaneValue> in) {
  const auto power = [&] {
    const int64_t shift = in[1].offsets[0] & (ir::BitWidth(kind) - 1);
    return LaneValue::Known(Row(static_cast<int64_t>(uint64_t{1} << shift)));
  };
  switch (op) {
    case Op::kAdd:
    case Op::kSub:
      return Add(in[0], in[1], op == Op::kAdd ? 1 : -1, kind);
    case Op::kNeg:
      return Multiply(in[0], LaneValue::Known(Row(-1)), kind);
    case Op::kMul:
      return Multiply(in[0], in[1], kind);
    case Op::kShl:
      return Multiply(in[0], IsConstant(in[1]) ? power() : Opaque(in.last(1)), kind);
    case Op::kShr:
      return IsConstant(in[1]) ? Divide(in[0], power(), false) : std::nullopt;
    case Op::kDiv:
    case Op::kRem:
      return Divide(in[0], in[1], op == Op::kRem);
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      return Bitwise(op, in[0], in[1]);
    case Op::kMin:
    case Op::kMax:
      if (in[0].is_uniform() == in[1].is_uniform()) return std::nullopt;
      return AtEdges(in[in[0].is_uniform() ? 1 : 0]);
    case Op::kEq:
    case Op::kNe:
    case Op::kLt:
    case Op::kLe:
      return Compare(op, in[0], in[1], kind);
    default:
      return std::nullopt;
  }
}

LaneValue Evaluate(Op op, TypeKind from, TypeKind to, std::span<const LaneValue> in) {
  size_t lanes = 1;
  for (const LaneValue& operand : in) lanes = std::max(lanes, operand.offsets.size());
  LaneValue result = LaneValue::Known(
      {lanes, [&](size_t lane) {
         const auto bits = [&](size_t index) {
           return index < in.size() ? ir::Truncate(from, in[index].offsets[lane]) : 0;
         };
         if (op == Op::kSelect) return in[bits(0) != 0 ? 1 : 2].offsets[lane];
         if (op == Op::kBitcast) return in[0].offsets[lane];
         return SignExtend(to, op == Op::kConvert
                                   ? ir::Convert(from, to, bits(0))
                                   : ir::Evaluate(op, from, bits(0), bits(1), bits(2)));
       }});
  result.but_for_edges = std::ranges::any_of(in, &LaneValue::but_for_edges);
  return result;
}

}  // namespace

Row::Row(size_t lanes, absl::FunctionRef<int64_t(size_t)> number) : numbers_(lanes) {
  for (size_t lane = 0; lane < lanes; ++lane) numbers_[lane] = number(lane);
  if (std::ranges::count(numbers_, numbers_[0]) == std::ssize(numbers_)) numbers_ = {numbers_[0]};
}

LaneValue LaneValue::Known(Row numbers) {
  return {.offsets = std::move(numbers), .is_known = true};
}

LaneValue LaneValue::Varying(size_t lanes) {
  return {.classes = {lanes, [](size_t lane) { return static_cast<int64_t>(lane); }}};
}

bool LaneValue::IsSameIn(size_t lane, size_t other) const {
  return classes[lane] == classes[other] && multiples[lane] == multiples[other] &&
         offsets[lane] == offsets[other];
}

bool LaneValue::IsUniformIn(const LaneMask& mask, size_t lanes) const {
  std::optional<size_t> first;
  for (size_t lane = 0; lane < lanes; ++lane) {
    if (!mask[lane]) continue;
    if (!first) first = lane;
    if (!IsSameIn(lane, *first)) return false;
  }
  return true;
}

LaneValue LaneValue::Part(uint32_t index) const {
  return index < parts.size() ? parts[index] : Opaque({this, 1});
}

LaneValue Opaque(std::span<const LaneValue> values) {
  LaneValue result;
  for (const LaneValue& value : values) Absorb(result, value);
  return result;
}

LaneValue Opaque(const LaneValue& a, const LaneValue& b) {
  LaneValue result;
  Absorb(result, a);
  Absorb(result, b);
  return result;
}

LaneValue Meet(const LaneValue& a, const LaneValue& b, bool at_edges) {
  if (a == b) return a;
  if (!a.parts.empty() || !b.parts.empty()) {
    LaneValue met;
    for (uint32_t i = 0; i < std::max(a.parts.size(), b.parts.size()); ++i) {
      met.parts.push_back(Meet(a.Part(i), b.Part(i), at_edges));
    }
    return met;
  }
  if (at_edges && a.is_uniform() != b.is_uniform()) return AtEdges(a.is_uniform() ? b : a);
  const Row apart = AddRows(a.offsets, b.offsets, -1);
  LaneValue met = Joined(a, b);
  // Offsets that differ within a class now split it.
  met.classes = Refine(Refine(met.classes, apart), AddRows(a.multiples, b.multiples, -1));
  met.offsets = a.offsets;
  met.multiples = a.multiples;
  if (a.factor == b.factor) met.factor = a.factor;
  if (apart.is_uniform() && a.multiples == b.multiples) {
    met.zeros = std::min({UnknownZeros(a), UnknownZeros(b), ZerosOf(apart[0])});
  }
  return met;
}

LaneValue ChosenBy(LaneValue value, const LaneValue& control) {
  for (LaneValue& part : value.parts) part = ChosenBy(std::move(part), control);
  if (!value.parts.empty()) return value;
  Absorb(value, control);
  if (!control.is_uniform()) value.is_known = false;
  return value;
}

LaneValue AddScaled(const LaneValue& base, const LaneValue& index, int64_t scale) {
  return Add(base, index, scale, TypeKind::kI64);
}

LaneValue Elementwise(Op op, TypeKind from, TypeKind to, std::span<const LaneValue> operands) {
  const LaneValue& first = operands[0];
  if (std::ranges::all_of(operands, &LaneValue::is_known)) return Evaluate(op, from, to, operands);
  if (op == Op::kSelect) {
    if (IsConstant(first)) return operands[first.offsets[0] != 0 ? 1 : 2];
    const bool at_edges = first.is_uniform() && first.but_for_edges;
    return ChosenBy(Meet(operands[1], operands[2], at_edges), first);
  }
  if (!ir::IsInteger(from)) return Opaque(operands);
  if (op == Op::kConvert || op == Op::kBitcast) {
    return ir::IsInteger(to) && ir::BitWidth(to) >= 16 ? first : Opaque(operands);
  }
  std::optional<LaneValue> result = OfIntegers(op, from, operands);
  return result ? *std::move(result) : Opaque(operands);
}

int64_t SignExtend(TypeKind kind, uint64_t bits) {
  const uint32_t spare = 64 - ir::BitWidth(kind);
  return static_cast<int64_t>(bits << spare) >> spare;
}

}  // namespace argot::passes
