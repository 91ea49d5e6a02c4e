#include "ir/types.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/hash/hash.h"
#include "support/check.h"
#include "support/work_counter.h"

namespace argot::ir {
namespace {

size_t Hash(const Type& type) {
  size_t hash =
      absl::HashOf(type.kind, type.element, type.count, type.stride, type.space, type.name);
  for (const Field& field : type.fields) {
    hash = absl::HashOf(hash, field.name, field.type, field.offset);
  }
  return hash;
}

}  // namespace

TypeKind IntegerKind(uint32_t bits, bool is_signed) {
  const TypeKind first = is_signed ? TypeKind::kI8 : TypeKind::kU8;
  return static_cast<TypeKind>(static_cast<int>(first) + std::countr_zero(bits / 8));
}

TypeTable::TypeTable() {
  Intern({});
  for (int i = static_cast<int>(TypeKind::kBool); i <= static_cast<int>(TypeKind::kF64); ++i) {
    const auto kind = static_cast<TypeKind>(i);
    const uint32_t size = kind == TypeKind::kBool ? 4 : BitWidth(kind) / 8;
    Intern({.kind = kind, .size = size, .align = size});
  }
}

TypeId TypeTable::Intern(Type type) {
  type.holds_resource = IsHandle(type.kind) ||
                        (type.kind == TypeKind::kArray && (*this)[type.element].holds_resource) ||
                        std::ranges::any_of(type.fields, [&](const Field& f) {
                          return (*this)[f.type].holds_resource;
                        });
  TypeId& first = first_with_hash_[Hash(type)];
  for (TypeId id = first; id; id = next_with_hash_[id.index]) {
    CountWork<"types compared">();
    if ((*this)[id] == type) return id;
  }
  next_with_hash_.push_back(first);
  first = TypeId(types_.size());
  types_.push_back(std::move(type));
  derived_.push_back({});
  return first;
}

TypeId TypeTable::Vector(TypeId scalar, uint32_t count) {
  if (count == 1) return scalar;
  const Type& element = (*this)[scalar];
  ARGOT_CHECK(IsScalar(element.kind) && count >= 2 && count <= 4);
  TypeId& known = derived_[scalar.index].vectors[count - 2];
  if (known) return known;
  return known = Intern({.kind = TypeKind::kVector,
                         .element = scalar,
                         .count = count,
                         .stride = element.align,
                         .size = element.size * count,
                         .align = element.align});
}

TypeId TypeTable::Array(TypeId element, uint32_t count) {
  const Type& part = (*this)[element];
  return Intern({.kind = TypeKind::kArray,
                 .element = element,
                 .count = count,
                 .stride = static_cast<uint32_t>(part.size),
                 .size = part.size * count,
                 .align = part.align});
}

TypeId TypeTable::Matrix(TypeId scalar, uint32_t rows, uint32_t columns) {
  const TypeId row = Vector(scalar, columns);
  const Type& part = (*this)[row];
  return Intern({.kind = TypeKind::kArray,
                 .element = row,
                 .count = rows,
                 .stride = static_cast<uint32_t>(part.size),
                 .size = part.size * rows,
                 .align = part.align,
                 .is_matrix = true});
}

TypeId TypeTable::Struct(std::string name, std::vector<Field> fields) {
  Type type{.kind = TypeKind::kStruct, .name = std::move(name), .fields = std::move(fields)};
  for (Field& field : type.fields) {
    const Type& part = (*this)[field.type];
    field.offset = AlignUp(type.size, part.align);
    type.size = field.offset + part.size;
    type.align = std::max(type.align, part.align);
  }
  type.size = AlignUp(type.size, type.align);
  return Intern(std::move(type));
}

TypeId TypeTable::Pointer(AddressSpace space, TypeId pointee) {
  TypeId& known = derived_[pointee.index].pointers[static_cast<size_t>(space)];
  if (known) return known;
  return known = Intern({.kind = TypeKind::kPointer,
                         .element = pointee,
                         .size = 8,
                         .align = 8,
                         .space = space});
}

TypeId TypeTable::Buffer(BufferKind kind, TypeId element, bool writable, MatrixOrder order) {
  return Intern({.kind = TypeKind::kBuffer,
                 .element = element,
                 .stride = static_cast<uint32_t>((*this)[element].size),
                 .size = 16,
                 .align = 8,
                 .order = order,
                 .buffer_kind = kind,
                 .writable = writable});
}

TypeId TypeTable::Texture(TextureShape shape, bool arrayed, TypeId texel, bool writable) {
  return Intern({.kind = TypeKind::kTexture,
                 .element = texel,
                 .size = 16,
                 .align = 8,
                 .writable = writable,
                 .shape = shape,
                 .arrayed = arrayed});
}

TypeId TypeTable::Sampler(bool compares) {
  return Intern({.kind = TypeKind::kSampler, .size = 16, .align = 8, .compares = compares});
}

uint32_t TypeTable::PartCount(TypeId id) const {
  const Type& type = (*this)[id];
  return type.kind == TypeKind::kStruct ? type.fields.size() : type.count;
}

TypeId TypeTable::PartType(TypeId id, uint32_t index) const {
  const Type& type = (*this)[id];
  return type.kind == TypeKind::kStruct ? type.fields[index].type : type.element;
}

uint64_t TypeTable::PartOffset(TypeId id, uint32_t index) const {
  const Type& type = (*this)[id];
  return type.kind == TypeKind::kStruct ? type.fields[index].offset : uint64_t{type.stride} * index;
}

std::string_view Name(TypeKind kind) {
  constexpr std::string_view kNames[] = {
      "void", "bool", "i8",  "i16", "i32",   "i64",    "u8",  "u16",    "u32",     "u64",
      "f16",  "f32",  "f64", "vec", "array", "struct", "ptr", "buffer", "texture", "sampler"};
  return kNames[static_cast<int>(kind)];
}

std::string_view Name(AddressSpace space) {
  constexpr std::string_view kNames[] = {"function", "private", "group", "constant",
                                         "uniform",  "storage", "device"};
  return kNames[static_cast<int>(space)];
}

}  // namespace argot::ir
