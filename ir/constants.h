#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/stable_vector.h"
#include "ir/types.h"
#include "ir/value.h"

namespace argot::ir {

// A scalar has `bits`, zero-extended. A composite has one entry in `parts` for each part, or none
// if it is all zeros. The zero of a buffer or a texture is an empty one.
struct Constant {
  bool is_zero() const { return bits == 0 && parts.empty(); }

  TypeId type;
  uint64_t bits = 0;
  std::vector<ConstantId> parts = {};
};

// Interns constants, so that equal constants have equal ids. References to them stay valid, and a
// constant's parts have smaller ids than it.
class ConstantTable {
 public:
  const Constant& operator[](ConstantId id) const { return constants_[id.index]; }
  size_t size() const { return constants_.size(); }

  ConstantId Zero(TypeId type);
  // `bits` is cut to the width of the scalar `type`.
  ConstantId Scalar(TypeId type, uint64_t bits);
  ConstantId Composite(TypeId type, std::span<const ConstantId> parts);

 private:
  StableVector<Constant> constants_;
  IdVector<TypeId, ConstantId> zeros_;
  absl::flat_hash_map<std::pair<TypeId, uint64_t>, ConstantId> scalars_;
  absl::flat_hash_map<std::pair<TypeId, std::vector<ConstantId>>, ConstantId> composites_;
};

}  // namespace argot::ir
