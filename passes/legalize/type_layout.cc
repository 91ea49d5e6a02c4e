#include "passes/legalize/type_layout.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace argot::passes {
namespace {

using ir::MatrixOrder;
using ir::TypeId;
using ir::TypeKind;

uint32_t LeastAggregateAlignment(LayoutRules rules) {
  return rules == LayoutRules::kStd140 ? 16 : 1;
}

}  // namespace

TypeId TypeLayout::LayOut(TypeId type, LayoutRules rules, MatrixOrder order) {
  if (!ir::IsAggregate(types_.kind(type))) {
    return types_.ScalarOf(type) == ir::kBool ? types_.WithScalar(type, ir::kU32) : type;
  }
  const std::tuple key(type, rules, order);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const TypeId result = types_.kind(type) == TypeKind::kArray
                            ? LayOutArray(types_[type], rules, order)
                            : LayOutStruct(types_[type], rules, order);
  known_.emplace(key, result);
  return result;
}

uint32_t TypeLayout::Alignment(TypeId type, LayoutRules rules) const {
  const bool aligns_vectors = rules == LayoutRules::kStd430 || rules == LayoutRules::kStd140;
  return types_[type].align * (aligns_vectors ? std::bit_ceil(types_.Components(type)) : 1);
}

uint32_t TypeLayout::Stride(TypeId type, LayoutRules rules) const {
  return ir::AlignUp(types_[type].size,
                     std::max(Alignment(type, rules), LeastAggregateAlignment(rules)));
}

TypeId TypeLayout::LayOutArray(ir::Type array, LayoutRules rules, MatrixOrder order) {
  if (array.is_matrix && order == MatrixOrder::kColumnMajor) {
    const uint32_t columns = types_.Components(array.element);
    array.element = types_.Vector(types_.ScalarOf(array.element), array.count);
    array.count = columns;
    array.order = order;
  }
  array.element = LayOut(array.element, rules, order);
  array.stride = Stride(array.element, rules);
  array.size = uint64_t{array.stride} * array.count;
  array.align = std::max(Alignment(array.element, rules), LeastAggregateAlignment(rules));
  return types_.Intern(std::move(array));
}

TypeId TypeLayout::LayOutStruct(ir::Type record, LayoutRules rules, MatrixOrder order) {
  record.size = 0;
  record.align = LeastAggregateAlignment(rules);
  for (ir::Field& field : record.fields) {
    field.type =
        LayOut(field.type, rules, field.order == MatrixOrder::kDefault ? order : field.order);
    const uint32_t align = Alignment(field.type, rules);
    field.offset = field.pinned_offset && rules != LayoutRules::kPlainC
                       ? *field.pinned_offset
                       : ir::AlignUp(record.size, align);
    record.size = std::max(record.size, field.offset + types_[field.type].size);
    record.align = std::max(record.align, align);
  }
  record.size = ir::AlignUp(record.size, record.align);
  return types_.Intern(std::move(record));
}

}  // namespace argot::passes
