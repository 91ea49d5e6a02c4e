#include "ir/opcode.h"

#include <algorithm>

namespace argot::ir {

using internal::kNoRow;
using internal::kNumberLimit;
using internal::kOps;
using internal::kRowOfNumber;

static_assert(std::size(kOps) < kNoRow);
static_assert(std::ranges::count(kRowOfNumber, kNoRow) == kNumberLimit - std::size(kOps),
              "two opcodes have one number");

std::optional<Op> OpNamed(std::string_view name) {
  const auto* found = std::ranges::find(kOps, name, &OpInfo::name);
  return found == std::end(kOps) ? std::nullopt : std::optional(found->op);
}

std::optional<Op> OpNumbered(uint32_t number) {
  if (number >= kNumberLimit || kRowOfNumber[number] == kNoRow) return std::nullopt;
  return static_cast<Op>(number);
}

Op OpOf(Reduction reduction) {
  constexpr Op kRepeated[] = {Op::kAdd, Op::kMul, Op::kMin, Op::kMax, Op::kAnd, Op::kOr, Op::kXor};
  return kRepeated[static_cast<int>(reduction)];
}

}  // namespace argot::ir
