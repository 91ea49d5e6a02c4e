#include "passes/legalize/type_layout.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace argot::passes {
namespace {

using ir::Layout;
using ir::MatrixOrder;
using ir::TypeId;
using ir::TypeKind;

constexpr uint32_t kRegisterBytes = 16;

uint32_t LeastAggregateAlignment(Layout layout) {
  return layout == Layout::kStd140 || layout == Layout::kDxUniform ? kRegisterBytes : 1;
}

bool PadsTails(Layout layout) { return layout != Layout::kScalar && layout != Layout::kDxUniform; }

}  // namespace

TypeId TypeLayout::LayOut(TypeId type, LayoutRules rules) {
  if (!ir::IsAggregate(types_.kind(type))) {
    if (types_.ScalarOf(type) != ir::kBool) return type;
    return types_.WithScalar(type, rules.layout == Layout::kC ? ir::kU8 : ir::kU32);
  }
  const std::pair key(type, rules);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const TypeId result = types_.kind(type) == TypeKind::kArray
                            ? LayOutArray(types_[type], rules)
                            : LayOutStruct(types_[type], AsStatedBy(types_[type], rules));
  known_.emplace(key, result);
  return result;
}

TypeId TypeLayout::LayOutBuffer(ir::Type buffer, LayoutRules rules) {
  rules = AsStatedBy(buffer, rules);
  buffer.element = LayOut(buffer.element, rules);
  buffer.stride = Stride(buffer.element, rules.layout);
  return types_.Intern(std::move(buffer));
}

LayoutRules TypeLayout::AsStatedBy(const ir::Type& type, LayoutRules rules) const {
  if (type.layout == Layout::kPointee) return pointee_;
  if (type.layout != Layout::kDefault) rules.layout = type.layout;
  if (type.order != MatrixOrder::kDefault) rules.order = type.order;
  return rules;
}

uint32_t TypeLayout::Alignment(TypeId type, Layout layout) const {
  const bool aligns_vectors = layout == Layout::kStd430 || layout == Layout::kStd140;
  return types_[type].align * (aligns_vectors ? std::bit_ceil(types_.Components(type)) : 1);
}

uint32_t TypeLayout::Stride(TypeId type, Layout layout) const {
  return ir::AlignUp(types_[type].size,
                     std::max(Alignment(type, layout), LeastAggregateAlignment(layout)));
}

uint64_t TypeLayout::NextOffset(uint64_t end, TypeId type, Layout layout) const {
  const uint64_t offset = ir::AlignUp(end, Alignment(type, layout));
  const bool straddles = offset % kRegisterBytes + types_[type].size > kRegisterBytes;
  return layout == Layout::kDxUniform && straddles ? ir::AlignUp(offset, kRegisterBytes) : offset;
}

TypeId TypeLayout::LayOutArray(ir::Type array, LayoutRules rules) {
  if (array.is_matrix && rules.order == MatrixOrder::kColumnMajor) {
    const uint32_t columns = types_.Components(array.element);
    array.element = types_.Vector(types_.ScalarOf(array.element), array.count);
    array.count = columns;
    array.order = rules.order;
  }
  array.element = LayOut(array.element, rules);
  array.stride = Stride(array.element, rules.layout);
  array.size = uint64_t{array.stride} * (array.count - 1) +
               (PadsTails(rules.layout) ? array.stride : types_[array.element].size);
  array.align =
      std::max(Alignment(array.element, rules.layout), LeastAggregateAlignment(rules.layout));
  return types_.Intern(std::move(array));
}

TypeId TypeLayout::LayOutStruct(ir::Type record, LayoutRules rules) {
  record.size = 0;
  record.align = record.fields.empty() ? 1 : LeastAggregateAlignment(rules.layout);
  for (ir::Field& field : record.fields) {
    LayoutRules own = rules;
    if (field.order != MatrixOrder::kDefault) own.order = field.order;
    field.type = LayOut(field.type, own);
    field.offset = field.pinned_offset && rules.honours_pins
                       ? *field.pinned_offset
                       : NextOffset(record.size, field.type, rules.layout);
    if (field.pointee) {
      field.pointee = types_.kind(field.pointee) == TypeKind::kBuffer
                          ? LayOutBuffer(types_[field.pointee], pointee_)
                          : LayOut(field.pointee, pointee_);
    }
    record.size = std::max(record.size, field.offset + types_[field.type].size);
    record.align = std::max(record.align, Alignment(field.type, rules.layout));
  }
  if (PadsTails(rules.layout)) record.size = ir::AlignUp(record.size, record.align);
  return types_.Intern(std::move(record));
}

}  // namespace argot::passes
