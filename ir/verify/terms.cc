#include "ir/verify/terms.h"

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"
#include "ir/limits.h"

namespace argot::ir {
namespace {

const char* FindInTexture(const TypeTable& types, const Type& type) {
  const TypeKind scalar = types.ScalarKind(type.element);
  if (!(IsInteger(scalar) || IsFloat(scalar)) || BitWidth(scalar) > 32) {
    return "a texel is not made of numbers of at most 32 bits";
  }
  if (type.shape > TextureShape::kCube) return "a texture's shape is unknown";
  if (type.shape == TextureShape::k3D && type.arrayed) return "a 3D texture is arrayed";
  return type.shape == TextureShape::kCube && type.writable ? "a cube is writable" : nullptr;
}

}  // namespace

// Parts come before their wholes, so one sweep sees every problem and cycles look like bad ids.
TermProblems::TermProblems(const Module& module) : module_(module) {
  for (size_t i = 0; i < module.types.size(); ++i) {
    depths_.push_back(0);
    const Type& type = module.types[TypeId(i)];
    const bool is_misplaced = type.kind <= TypeKind::kF64 && ScalarType(type.kind) != TypeId(i);
    types_.push_back(is_misplaced ? "a scalar type has a layout of its own" : Find(type));
  }
  for (size_t i = 0; i < module.constants.size(); ++i) {
    constants_.push_back(Find(module.constants[ConstantId(i)]));
  }
}

const char* TermProblems::FindInPart(TypeId part) {
  if (const char* problem = Of(part)) return problem;
  if (part == kVoid || module_.types.kind(part) == TypeKind::kPointer) {
    return "a type is built from void or from a pointer";
  }
  depths_.back() = std::max(depths_.back(), depths_[part.index] + 1);
  return depths_.back() > kMaxTypeDepth ? "types nest too deeply" : nullptr;
}

const char* TermProblems::Find(const Type& type) {
  if (type.kind > TypeKind::kSampler) return "a type is of no known kind";
  if (!std::has_single_bit(type.align)) return "an alignment is not a power of two";
  if (type.size > kMaxTypeSize) return "a type is too large";
  if (type.order > MatrixOrder::kColumnMajor) return "a matrix order is unknown";
  if (type.kind <= TypeKind::kF64) return nullptr;
  if (type.kind == TypeKind::kSampler) return nullptr;
  if (type.kind == TypeKind::kStruct) {
    for (const Field& field : type.fields) {
      if (const char* problem = FindInPart(field.type)) return problem;
      if (const char* problem = field.pointee ? FindInPart(field.pointee) : nullptr) return problem;
      if (field.order > MatrixOrder::kColumnMajor) return "a matrix order is unknown";
      if (field.specialization && !IsScalar(module_.types.kind(field.type))) {
        return "a specialization constant is not a scalar";
      }
      if (field.offset + module_.types[field.type].size > type.size) {
        return "a field does not fit in its struct";
      }
    }
    return nullptr;
  }
  if (const char* problem = FindInPart(type.element)) return problem;
  if (type.kind == TypeKind::kTexture) return FindInTexture(module_.types, type);
  if (type.kind != TypeKind::kPointer) return FindInSequence(type);
  if (type.space > AddressSpace::kDevice) return "an address space is unknown";
  const bool is_own = type.space == AddressSpace::kFunction || type.space == AddressSpace::kPrivate;
  return module_.types[type.element].holds_resource && !is_own
             ? "a resource is outside function and private memory"
             : nullptr;
}

const char* TermProblems::FindInSequence(const Type& type) const {
  const Type& element = module_.types[type.element];
  const bool has_numbers = IsScalar(module_.types.ScalarKind(type.element));
  if (type.stride < element.size) return "a stride is less than its element's size";
  if (type.kind == TypeKind::kBuffer) {
    if (type.buffer_kind > BufferKind::kConstant) return "a buffer is of no known kind";
    if (type.buffer_kind == BufferKind::kConstant &&
        (type.writable || element.kind != TypeKind::kStruct)) {
      return "a constant buffer is not a read-only struct";
    }
    if (type.size != 16) return "a buffer handle does not take 16 bytes";
    if (element.holds_resource) return "a buffer holds a resource";
    if (type.buffer_kind == BufferKind::kRaw && type.element != kU32) {
      return "a raw buffer's element is not u32";
    }
    return type.buffer_kind == BufferKind::kTyped && !has_numbers
               ? "a typed buffer's element is not a scalar or a vector"
               : nullptr;
  }
  if (type.kind == TypeKind::kVector &&
      (!IsScalar(element.kind) || type.count < 2 || type.count > 4)) {
    return "a vector is not of two to four scalars";
  }
  if (type.count == 0) return "an array is empty";
  if (type.is_matrix && !has_numbers) return "a matrix is not made of scalars or vectors";
  return uint64_t{type.stride} * (type.count - 1) + element.size > type.size
             ? "a type is smaller than its elements"
             : nullptr;
}

const char* TermProblems::Find(const Constant& constant) const {
  if (const char* problem = Of(constant.type)) return problem;
  const TypeKind kind = module_.types.kind(constant.type);
  if (kind == TypeKind::kVoid || kind == TypeKind::kPointer)
    return "a constant is void or a pointer";
  if (constant.bits != (IsScalar(kind) ? Truncate(kind, constant.bits) : 0)) {
    return "a constant has bits that its type lacks";
  }
  if (constant.parts.empty()) return nullptr;
  if (!IsComposite(kind) || constant.parts.size() != module_.types.PartCount(constant.type)) {
    return "a constant has the wrong number of parts";
  }
  for (uint32_t i = 0; i < constant.parts.size(); ++i) {
    if (const char* problem = Of(constant.parts[i])) return problem;
    if (module_.constants[constant.parts[i]].type != module_.types.PartType(constant.type, i)) {
      return "a part of a constant has the wrong type";
    }
  }
  return nullptr;
}

}  // namespace argot::ir
