#include "ir/constants.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "support/check.h"

namespace argot::ir {

ConstantId ConstantTable::Zero(TypeId type) {
  ARGOT_CHECK(type);
  if (type.index >= zeros_.size()) zeros_.resize(type.index + 1);
  if (!zeros_[type]) {
    zeros_[type] = ConstantId(constants_.size());
    constants_.push_back({type});
  }
  return zeros_[type];
}

ConstantId ConstantTable::Scalar(TypeId type, uint64_t bits) {
  ARGOT_CHECK(type >= kBool && type <= kF64);
  bits = Truncate(static_cast<TypeKind>(type.index), bits);
  if (bits == 0) return Zero(type);
  const auto [entry, is_new] = scalars_.try_emplace({type, bits}, constants_.size());
  if (is_new) constants_.push_back({type, bits});
  return entry->second;
}

ConstantId ConstantTable::Composite(TypeId type, std::span<const ConstantId> parts) {
  if (std::ranges::all_of(parts, [&](ConstantId part) { return (*this)[part].is_zero(); })) {
    return Zero(type);
  }
  const auto [entry, is_new] =
      composites_.try_emplace({type, {parts.begin(), parts.end()}}, constants_.size());
  if (is_new) constants_.push_back({type, 0, entry->first.second});
  return entry->second;
}

}  // namespace argot::ir
