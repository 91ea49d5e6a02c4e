#include "ir/opcode.h"

#include <algorithm>
#include <array>

namespace argot::ir {
namespace {

constexpr int kAny = OpInfo::kAny;

constexpr OpInfo kOps[] = {
#define ARGOT_OP(name, number, text, operands, immediate, typing, flags, meaning) \
  {Op::k##name, text, operands, Immediate::k##immediate, Typing::k##typing, flags, meaning},
#include "ir/opcodes.def"
#undef ARGOT_OP
};

constexpr size_t kNumberLimit = static_cast<size_t>(std::ranges::max(kOps, {}, &OpInfo::op).op) + 1;
constexpr uint8_t kUnused = 0xFF;
static_assert(std::size(kOps) < kUnused);

constexpr auto kRowOfNumber = [] {
  std::array<uint8_t, kNumberLimit> rows{};
  rows.fill(kUnused);
  for (size_t row = 0; row < std::size(kOps); ++row) rows[static_cast<size_t>(kOps[row].op)] = row;
  return rows;
}();
static_assert(std::ranges::count(kRowOfNumber, kUnused) == kNumberLimit - std::size(kOps),
              "two opcodes have one number");

}  // namespace

std::span<const OpInfo> AllOps() { return kOps; }

const OpInfo& Info(Op op) { return kOps[kRowOfNumber[static_cast<size_t>(op)]]; }

std::optional<Op> OpNamed(std::string_view name) {
  const auto* found = std::ranges::find(kOps, name, &OpInfo::name);
  return found == std::end(kOps) ? std::nullopt : std::optional(found->op);
}

std::optional<Op> OpNumbered(uint32_t number) {
  if (number >= kNumberLimit || kRowOfNumber[number] == kUnused) return std::nullopt;
  return static_cast<Op>(number);
}

Op OpOf(Reduction reduction) {
  constexpr Op kRepeated[] = {Op::kAdd, Op::kMul, Op::kMin, Op::kMax, Op::kAnd, Op::kOr, Op::kXor};
  return kRepeated[static_cast<int>(reduction)];
}

}  // namespace argot::ir
