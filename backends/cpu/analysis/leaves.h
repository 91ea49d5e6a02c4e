#pragma once

#include <cstdint>
#include <vector>

#include "ir/types.h"

namespace argot::cpu {

// One scalar of a value. The backend takes composites apart, so that each leaf has a shape and
// registers of its own. A buffer has two leaves, its address (of kind kPointer) and its length (a
// u64). A pointer has one.
struct Leaf {
  friend bool operator==(const Leaf&, const Leaf&) = default;

  ir::TypeKind kind;
  uint64_t offset;  // In the value's memory layout.
};

// The bytes that a leaf takes in memory.
uint32_t LeafSize(ir::TypeKind kind);

class Leaves {
 public:
  explicit Leaves(const ir::TypeTable& types) : types_(types) {}

  // Takes constant time, however large the type.
  uint64_t Count(ir::TypeId type) const;
  // Where the leaves of one part start among those of the composite.
  uint64_t First(ir::TypeId composite, uint32_t part) const;
  std::vector<Leaf> Of(ir::TypeId type) const;

 private:
  void Append(ir::TypeId type, uint64_t offset, std::vector<Leaf>& leaves) const;

  const ir::TypeTable& types_;
  mutable std::vector<uint64_t> counts_;
};

}  // namespace argot::cpu
