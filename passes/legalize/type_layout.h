#pragma once

#include <cstdint>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "ir/types.h"

namespace argot::passes {

enum class LayoutRules : uint8_t {
  kPlainC,  // C's, whatever offsets the source pins, so that a type keeps its `sizeof`.
  kScalar,  // C's.
  kStd430,
  kStd140,
};

// Makes the types that describe a value's bytes in memory that the host sees. There a bool is a
// u32, and a column-major matrix is an array of its columns. A type that already describes those
// bytes is its own result.
class TypeLayout {
 public:
  explicit TypeLayout(ir::TypeTable& types) : types_(types) {}

  // `order` is that of the matrices whose fields state none.
  ir::TypeId LayOut(ir::TypeId type, LayoutRules rules, ir::MatrixOrder order);
  // The distance between elements of an array of the laid-out `type`.
  uint32_t Stride(ir::TypeId type, LayoutRules rules) const;

 private:
  uint32_t Alignment(ir::TypeId type, LayoutRules rules) const;
  ir::TypeId LayOutArray(ir::Type array, LayoutRules rules, ir::MatrixOrder order);
  ir::TypeId LayOutStruct(ir::Type record, LayoutRules rules, ir::MatrixOrder order);

  ir::TypeTable& types_;
  absl::flat_hash_map<std::tuple<ir::TypeId, LayoutRules, ir::MatrixOrder>, ir::TypeId> known_;
};

}  // namespace argot::passes
