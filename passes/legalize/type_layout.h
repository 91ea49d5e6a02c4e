#pragma once

#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "ir/types.h"

namespace argot::passes {

struct LayoutRules {
  friend bool operator==(const LayoutRules&, const LayoutRules&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const LayoutRules& rules) {
    return H::combine(std::move(state), rules.layout, rules.order, rules.honours_pins);
  }

  ir::Layout layout;      // Neither kDefault nor kPointee.
  ir::MatrixOrder order;  // Of the matrices whose fields state none.
  bool honours_pins = true;
};

// Makes the types that describe a value's bytes in memory that the host sees. There a bool is an
// integer, and a column-major matrix is an array of its columns. A type that already describes
// those bytes is its own result.
class TypeLayout {
 public:
  // `pointee` is for the memory behind a pointer that states no layout.
  TypeLayout(ir::TypeTable& types, LayoutRules pointee) : types_(types), pointee_(pointee) {}

  ir::TypeId LayOut(ir::TypeId type, LayoutRules rules);
  // `rules` apply where the buffer's type states none.
  ir::TypeId LayOutBuffer(ir::Type buffer, LayoutRules rules);

 private:
  LayoutRules AsStatedBy(const ir::Type& type, LayoutRules rules) const;
  uint32_t Alignment(ir::TypeId type, ir::Layout layout) const;
  uint32_t Stride(ir::TypeId type, ir::Layout layout) const;
  uint64_t NextOffset(uint64_t end, ir::TypeId type, ir::Layout layout) const;
  ir::TypeId LayOutArray(ir::Type array, LayoutRules rules);
  ir::TypeId LayOutStruct(ir::Type record, LayoutRules rules);

  ir::TypeTable& types_;
  LayoutRules pointee_;
  absl::flat_hash_map<std::pair<ir::TypeId, LayoutRules>, ir::TypeId> known_;
};

}  // namespace argot::passes
