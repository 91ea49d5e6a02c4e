#include "backends/cpu/analysis/leaves.h"

namespace argot::cpu {

using ir::TypeKind;

uint32_t LeafSize(TypeKind kind) {
  if (kind == TypeKind::kPointer) return 8;
  return kind == TypeKind::kBool ? 4 : ir::BitWidth(kind) / 8;
}

uint64_t Leaves::Count(ir::TypeId type) const {
  // A type's parts come before it in the table.
  while (counts_.size() <= type.index) {
    const ir::Type& next = types_[ir::TypeId(counts_.size())];
    uint64_t count = 1;
    if (next.kind == TypeKind::kVoid) {
      count = 0;
    } else if (next.kind == TypeKind::kBuffer) {
      count = 2;
    } else if (next.kind == TypeKind::kStruct) {
      count = 0;
      for (const ir::Field& field : next.fields) count += counts_[field.type.index];
    } else if (ir::IsComposite(next.kind)) {
      count = next.count * counts_[next.element.index];
    }
    counts_.push_back(count);
  }
  return counts_[type.index];
}

uint64_t Leaves::First(ir::TypeId composite, uint32_t part) const {
  const ir::Type& type = types_[composite];
  if (type.kind != TypeKind::kStruct) return part * Count(type.element);
  uint64_t first = 0;
  for (uint32_t i = 0; i < part; ++i) first += Count(type.fields[i].type);
  return first;
}

std::vector<Leaf> Leaves::Of(ir::TypeId type) const {
  std::vector<Leaf> leaves;
  Append(type, 0, leaves);
  return leaves;
}

void Leaves::Append(ir::TypeId type, uint64_t offset, std::vector<Leaf>& leaves) const {
  if (Count(type) == 0) return;
  const TypeKind kind = types_.kind(type);
  if (kind == TypeKind::kBuffer) {
    leaves.push_back({TypeKind::kPointer, offset});
    leaves.push_back({TypeKind::kU64, offset + LeafSize(TypeKind::kPointer)});
  } else if (ir::IsComposite(kind)) {
    for (uint32_t i = 0; i < types_.PartCount(type); ++i) {
      Append(types_.PartType(type, i), offset + types_.PartOffset(type, i), leaves);
    }
  } else {
    leaves.push_back({kind, offset});
  }
}

}  // namespace argot::cpu
