// A call's arguments are evaluated in no set order, so each decision here has a statement to
// itself.

#include "tests/differential/expressions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

namespace argot::tests {
namespace {

using absl::StrCat;
using absl::Substitute;

struct Scalar {
  std::string_view name;
  uint32_t bits;
  bool is_float = false;
};
constexpr Scalar kScalars[] = {{"uint", 32},       {"int", 32},         {"float", 32, true},
                               {"uint8_t", 8},     {"int8_t", 8},       {"uint16_t", 16},
                               {"int16_t", 16},    {"uint64_t", 64},    {"int64_t", 64},
                               {"half", 16, true}, {"double", 64, true}};
constexpr uint32_t kScalarsOf32Bits = 3;

constexpr std::array kIntegers = {
    "1",   "0",   "2",   "3",   "7",    "31",    "32",         "-1",         "-8",
    "127", "128", "255", "100", "4096", "32768", "2147483647", "0x80000000", "0x123456789abL"};
constexpr std::array kFloats = {"1.0", "0.0", "-0.25", "2.5", "-7.75", "30.0"};
constexpr std::string_view kComponents = "xyzw";

}  // namespace

bool RandomType::is_float() const { return kScalars[scalar].is_float; }

std::string RandomType::Name() const {
  if (is_aggregate()) return StrCat("T", aggregate);
  return StrCat(kScalars[scalar].name, count == 1 ? "" : StrCat(count));
}

RandomType Expressions::NumericType() {
  const uint32_t scalars = has_other_scalars ? std::size(kScalars) : kScalarsOf32Bits;
  const uint32_t scalar = choose_.Below(scalars + 2);
  const uint32_t count = choose_.Below(12);
  return {scalar < scalars ? scalar : 0, count < 9 ? 1 : count - 7};
}

RandomType Expressions::AnyType() {
  if (!choose_.OneIn(3) || aggregates.empty()) return NumericType();
  return {.aggregate = static_cast<int>(choose_.Below(aggregates.size()))};
}

std::string Expressions::Literal(RandomType type) {
  const std::string_view number = type.is_float() ? choose_.From(kFloats) : choose_.From(kIntegers);
  const std::string scalar = Substitute("$0($1)", kScalars[type.scalar].name, number);
  return type.count == 1 ? scalar : Substitute("$0($1)", type.Name(), scalar);
}

std::string Expressions::Of(RandomType type, uint32_t depth, bool is_uniform) {
  return choose_.Part([&] {
    if (type.is_aggregate()) return OfAggregate(type, depth);
    const uint32_t kind = choose_.Below(depth == 0 ? 5 : 16);
    if (kind == 0) return Literal(type);
    if (kind < 5) return Read(type, depth, is_uniform);
    --depth;
    if (kind == 5) {
      const RandomType other = NumericType();
      return Convert({Of(other, depth, is_uniform), other}, type);
    }
    if (kind == 6) {
      const std::string yes = Of(type, depth, is_uniform);
      const std::string no = Of(type, depth, is_uniform);
      return Substitute("($0 ? $1 : $2)", Condition(depth, is_uniform), yes, no);
    }
    // Often out of range, which gives zero.
    if (kind == 7) return Convert({Substitute("input[$0]", Uint(depth, is_uniform))}, type);
    if (kind == 8 && has_waves && !is_uniform) return Convert({Wave(depth)}, type);
    if (kind == 9 && type.count > 1) {
      std::vector<std::string> parts(type.count);
      for (std::string& part : parts) part = Of({type.scalar}, depth, is_uniform);
      return Substitute("$0($1)", type.Name(), absl::StrJoin(parts, ", "));
    }
    return type.is_float() ? Float(type, depth, is_uniform) : Integer(type, depth, is_uniform);
  });
}

std::string Expressions::Integer(RandomType type, uint32_t depth, bool is_uniform) {
  // `zero` keeps the frontend from seeing a constant that is divided by zero, which is an error.
  static constexpr std::array kOfTwo = {"$0 + $1",
                                        "$0 + $1",
                                        "$0 - $1",
                                        "$0 * $1",
                                        "$0 & $1",
                                        "$0 | $1",
                                        "$0 ^ $1",
                                        "min($0, $1)",
                                        "max($0, $1)",
                                        "$0 / $2($1 + $2(zero))",
                                        "$0 << $1",
                                        "$0 >> $1",
                                        "$0 % $2($1 + $2(zero))",
                                        "select($0 < $1, $2(5), $1)"};
  static constexpr std::array kOfOne = {
      "~$0",         "-$0",         "$0 * $2(3)",    "$0 * $2(4)",       "$0 / $2(8)",
      "$0 / $2(7)",  "$0 % $2(16)", "$0 % $2(10)",   "$0 >> $2(3)",      "$0 << $2(2)",
      "$0 + $2(64)", "abs($0)",     "countbits($0)", "firstbithigh($0)", "firstbitlow($0)"};
  const bool has_two = !choose_.OneIn(3);
  const std::string_view form = has_two ? choose_.From(kOfTwo) : choose_.From(kOfOne);
  const std::string a = Of(type, depth, is_uniform);
  const std::string b = has_two ? Of(type, depth, is_uniform) : "";
  return Substitute("$0($1)", type.Name(), Substitute(form, a, b, type.Name()));
}

std::string Expressions::Float(RandomType type, uint32_t depth, bool is_uniform) {
  static constexpr std::array kForms = {"TAME($2, $0 + $1)", "TAME($2, $0 - $1)",
                                        "TAME($2, $0 * $1)", "min($0, -$1)",
                                        "max(abs($0), $1)",  "select($0 <= $1, ceil($0), $2(2))"};
  const std::string_view form = choose_.From(kForms);
  const std::string a = Of(type, depth, is_uniform);
  return Substitute(form, a, Of(type, depth, is_uniform), type.Name());
}

std::string Expressions::Wave(uint32_t depth) {
  static constexpr std::array kOfNumber = {"WaveActiveSum($0)",
                                           "WavePrefixSum($0)",
                                           "WaveActiveMin($0)",
                                           "WaveActiveBitXor($0)",
                                           "WaveReadLaneFirst($0)",
                                           "uint(WaveActiveMax(int($0)))",
                                           "WaveReadLaneAt($0, WaveActiveMax(WaveGetLaneIndex()))"};
  static constexpr std::array kOfCondition = {
      "WaveActiveBallot($0).x", "WaveActiveCountBits($0)", "WavePrefixCountBits($0)",
      "uint(WaveActiveAnyTrue($0))", "uint(WaveIsFirstLane() || $0)"};
  const bool of_number = !choose_.OneIn(2);
  const std::string_view form = of_number ? choose_.From(kOfNumber) : choose_.From(kOfCondition);
  return Substitute(form, of_number ? Uint(depth) : Condition(depth));
}

std::string Expressions::Condition(uint32_t depth, bool is_uniform) {
  return choose_.Part([&] {
    const uint32_t kind = choose_.Below(depth == 0 ? 5 : 8);
    if (kind < 3) {
      const uint32_t divisor = 2 + choose_.Below(3);
      return Substitute("($0 % $1 $2 0)", Uint(depth, is_uniform), divisor,
                        kind == 1 ? "==" : "!=");
    }
    if (kind < 6) {
      const RandomType type = NumericType();
      const char* const compare = choose_.From(std::array{"<", "<=", ">", ">=", "==", "!="});
      const char* const combine = type.count == 1 ? "" : choose_.From(std::array{"any", "all"});
      const std::string a = Of(type, depth, is_uniform);
      return Substitute("$0($1 $2 $3)", combine, a, compare, Of(type, depth, is_uniform));
    }
    const char* const form = choose_.From(std::array{"($0 && $1)", "($0 || !$1)", "($0 != $1)"});
    const std::string a = Condition(depth - 1, is_uniform);
    return Substitute(form, a, Condition(depth - 1, is_uniform));
  });
}

std::string Expressions::Convert(Place from, RandomType to) {
  if (from.type.count != to.count && from.type.count > 1) {
    from.text += '.';
    for (uint32_t i = 0; i < to.count; ++i)
      from.text += kComponents[choose_.Below(from.type.count)];
    from.type.count = to.count;
  }
  if (from.type.scalar != to.scalar) {
    const bool must_shrink = to.is_float() && !from.type.is_float();
    from.text =
        Substitute(must_shrink ? "$0($1 % $2(29))" : "$0($1)",
                   RandomType{to.scalar, from.type.count}.Name(), from.text, from.type.Name());
  }
  return from.type.count == to.count ? from.text : Substitute("$0($1)", to.Name(), from.text);
}

Place Expressions::PartOf(Place whole, uint32_t depth, bool is_uniform) {
  const bool is_aggregate = whole.type.is_aggregate();
  const uint32_t count =
      is_aggregate ? aggregates[whole.type.aggregate].parts.size() : whole.type.count;
  const uint32_t index = choose_.Below(count);
  if (is_aggregate && !aggregates[whole.type.aggregate].is_array) {
    absl::StrAppend(&whole.text, ".f", index);
  } else if (depth > 0 && choose_.OneIn(2)) {
    absl::StrAppend(&whole.text, "[", Uint(depth - 1, is_uniform), " % ", count, "]");
  } else {
    absl::StrAppend(&whole.text, "[", index, "]");
  }
  whole.type =
      is_aggregate ? aggregates[whole.type.aggregate].parts[index] : RandomType{whole.type.scalar};
  return whole;
}

std::string Expressions::Read(RandomType type, uint32_t depth, bool is_uniform) {
  std::vector<const Place*> options;
  for (const Place& place : visible) {
    if (place.is_uniform || !is_uniform) options.push_back(&place);
  }
  if (options.empty()) return Literal(type);
  Place place = *choose_.From(options);
  while (place.type.is_aggregate()) place = PartOf(place, depth, is_uniform);
  if (place.type.count > 1 && choose_.OneIn(3)) place = PartOf(place, depth, is_uniform);
  return Convert(place, type);
}

bool Expressions::Holds(RandomType whole, RandomType part) const {
  if (whole == part) return true;
  if (!whole.is_aggregate()) return part == RandomType{whole.scalar};
  return std::ranges::any_of(aggregates[whole.aggregate].parts,
                             [&](RandomType inner) { return Holds(inner, part); });
}

Place Expressions::Find(const RandomType* type, bool must_be_writable, uint32_t depth) {
  std::vector<const Place*> options;
  for (const Place& place : visible) {
    if (must_be_writable && !place.is_writable) continue;
    if (type == nullptr || Holds(place.type, *type)) options.push_back(&place);
  }
  if (options.empty()) return {};
  Place place = *choose_.From(options);
  while (place.type.is_aggregate() || place.type.count > 1) {
    if (type != nullptr ? place.type == *type : choose_.Below(3) == 0) break;
    place = PartOf(place, depth, false);
  }
  return type == nullptr || place.type == *type ? place : Place();
}

Place Expressions::Target(const RandomType* type) {
  return choose_.Part([&] { return Find(type, true, 2); });
}

std::string Expressions::OfAggregate(RandomType type, uint32_t depth) {
  const uint32_t kind = choose_.Below(depth == 0 ? 3 : 4);
  if (kind == 3) {
    const std::string yes = Of(type, depth - 1);
    const std::string no = Of(type, depth - 1);
    return Substitute("($0 ? $1 : $2)", Condition(0), yes, no);
  }
  const std::string existing = kind == 0 ? "" : Find(&type, false, depth).text;
  return existing.empty() ? Substitute("make$0($1)", type.Name(), Uint(0)) : existing;
}

std::vector<std::string> Expressions::Digest(const Place& value) {
  if (value.type.is_float()) return {Substitute("uint(int($0 * 4))", value.text)};
  std::vector<std::string> words = {Substitute("uint($0)", value.text)};
  if (kScalars[value.type.scalar].bits == 64) {
    words.push_back(Substitute("uint($0 >> 32)", value.text));
  }
  return words;
}

}  // namespace argot::tests
