#include "ir/verify/typing.h"

#include <algorithm>

#include "support/check.h"

namespace argot::ir {
namespace {

bool IsNumber(TypeKind kind) { return IsInteger(kind) || IsFloat(kind); }
bool IsLogic(TypeKind kind) { return IsInteger(kind) || kind == TypeKind::kBool; }

const char* Need(bool holds, const char* rule) { return holds ? nullptr : rule; }

struct Signature {
  const char* ByTable() const {
    const TypeKind scalar = types.ScalarKind(a);
    const bool alike = AllAre(operands, a);
    const bool closed = alike && result == a;
    const bool compares = alike && HasShape(result, kBool, a);
    switch (Info(op).typing) {
      case Typing::kNumber:
        return Need(closed && IsNumber(scalar), "one type of integers or floats throughout");
      case Typing::kInteger:
        return Need(closed && IsInteger(scalar), "one type of integers throughout");
      case Typing::kLogic:
        return Need(closed && IsLogic(scalar), "one type of integers or bools throughout");
      case Typing::kFloat:
        return Need(closed && IsFloat(scalar), "one type of floats throughout");
      case Typing::kEquality:
        return Need(compares && IsScalar(scalar), "one scalar or vector type, and gives bools");
      case Typing::kOrder:
        return Need(compares && IsNumber(scalar), "one type of numbers, and gives bools");
      case Typing::kAtomic:
      case Typing::kAtomicInteger:
        return Atomic();
      case Typing::kPosition:
        return Need(result == kU32, "a u32 result");
      case Typing::kNothing:
        return Need(result == kVoid, "no result");
      case Typing::kSpecial:
        return IsTextureOp(op) ? OfTextures() : OfValues();
    }
    ARGOT_UNREACHABLE();
  }

  const char* OfValues() const {
    const TypeKind from = types.ScalarKind(a);
    const TypeKind to = types.ScalarKind(result);
    const bool same_shape = types.Components(a) == types.Components(result);
    switch (op) {
      case Op::kSelect:
        return Need(IsScalar(to) && HasShape(a, kBool, result) && AllAre(operands.last(2), result),
                    "two scalars or vectors of the result's type, after as many bools");
      case Op::kConvert:
        return Need(IsScalar(from) && IsScalar(to) && same_shape, "scalars or vectors of one size");
      case Op::kBitcast:
        return Need(IsNumber(from) && IsNumber(to) && same_shape && BitWidth(from) == BitWidth(to),
                    "numbers of one width and shape");
      case Op::kConstruct: {
        bool fits = IsComposite(types.kind(result)) && operands.size() == types.PartCount(result);
        for (uint32_t i = 0; fits && i < operands.size(); ++i)
          fits = HasPart(result, i, operands[i]);
        return Need(fits, "one operand for each part of a composite");
      }
      case Op::kExtract:
        return Need(HasPart(a, imm, result), "a composite with that part");
      case Op::kInsert:
        return Need(result == a && HasPart(a, imm, b), "a composite and a value for that part");
      case Op::kExtractAt:
        return Need(HasElements(a, result) && IsInteger(types.kind(b)),
                    "a vector or an array, and an integer");
      case Op::kWaveBallot:
        return Need(a == kBool && to == TypeKind::kU32 && types.Components(result) == 4,
                    "a bool, and gives four u32");
      case Op::kWaveFirst:
        return Need(result == a && IsScalar(types.kind(a)), "a scalar");
      case Op::kWaveShuffle:
        return Need(result == a && IsScalar(types.kind(a)) && b == kU32, "a scalar and a u32");
      case Op::kWaveReduce:
      case Op::kWavePrefix: {
        const bool is_bitwise = static_cast<Reduction>(imm) >= Reduction::kAnd;
        const TypeKind kind = types.kind(a);
        const bool takes = is_bitwise ? IsLogic(kind) : IsNumber(kind);
        return Need(result == a && takes && (op == Op::kWaveReduce || a != kBool),
                    "a scalar that the reduction takes");
      }
      default:
        return OfMemory();
    }
  }

  const char* OfMemory() const {
    const Type& source = types[a];
    const Type& made = types[result];
    const bool is_buffer = source.kind == TypeKind::kBuffer;
    const bool is_raw = is_buffer && source.buffer_kind == BufferKind::kRaw;
    const bool from_pointer = source.kind == TypeKind::kPointer;
    const bool is_offset = b == kU32 || b == kU64;
    switch (op) {
      case Op::kVar:
        return Need(PointsInto(result, AddressSpace::kFunction),
                    "a function pointer as its result");
      case Op::kLoad:
        return Need(from_pointer && source.element == result, "a pointer to the result's type");
      case Op::kStore:
        return Need(from_pointer && source.element == b && result == kVoid,
                    "a pointer and a value of the type that it points to");
      case Op::kFieldPtr:
        return Need(from_pointer && PointsInto(result, source.space) &&
                        types.kind(source.element) == TypeKind::kStruct &&
                        HasPart(source.element, imm, made.element),
                    "a pointer to a struct with that field");
      case Op::kElementPtr:
        return Need(from_pointer && PointsInto(result, source.space) &&
                        HasElements(source.element, made.element) && IsInteger(types.kind(b)),
                    "a pointer to a vector or an array, and an integer");
      case Op::kBufferElement:
        return Need(is_buffer && !is_raw && is_offset &&
                        PointsInto(result, AddressSpace::kStorage) &&
                        made.element == source.element,
                    "a structured or typed buffer, and a u32 or u64");
      case Op::kBufferAt:
        return Need(is_raw && is_offset && PointsInto(result, AddressSpace::kStorage) &&
                        !types[made.element].holds_resource,
                    "a raw buffer and a u32 or u64, and gives a storage pointer");
      case Op::kBufferLength:
        return Need(is_buffer && result == kU64, "a buffer, and gives a u64");
      case Op::kBufferStride:
        return Need(is_buffer && result == kU32, "a buffer, and gives a u32");
      case Op::kFromAddress:
        return Need(a == kU64 && PointsInto(result, AddressSpace::kDevice),
                    "a u64, and gives a device pointer");
      case Op::kToAddress:
        return Need(from_pointer && source.space >= AddressSpace::kStorage && result == kU64,
                    "a storage or device pointer, and gives a u64");
      case Op::kAtomicStore:
        return Atomic();
      default:
        ARGOT_UNREACHABLE(Name(op));
    }
  }

  const char* OfTextures() const {
    const Type& texture = types[a];
    if (texture.kind != TypeKind::kTexture) return "a texture";
    const bool is_position =
        texture.shape != TextureShape::kCube && IsVector(b, kI32, CoordinateCount(texture));
    switch (op) {
      case Op::kTexelPtr:
        return Need(texture.writable && is_position && PointsInto(result, AddressSpace::kStorage) &&
                        types[result].element == texture.element,
                    "a writable texture and a position in i32s");
      case Op::kTextureLoad:
        return Need(
            !texture.writable && is_position && operands[2] == kU32 && result == texture.element,
            "a read-only texture that is not a cube, a position in i32s and a u32");
      case Op::kTextureSize:
        return Need(b == kU32 && IsVector(result, kU32, 3), "a u32, and gives three");
      case Op::kTextureLevels:
        return Need(result == kU32, "a u32 result");
      default:
        return OfSampling(texture);
    }
  }

  const char* OfSampling(const Type& texture) const {
    const bool compares = op == Op::kTextureCompare || op == Op::kTextureGatherCompare;
    if (texture.writable || types.kind(b) != TypeKind::kSampler || types[b].compares != compares) {
      return compares ? "a read-only texture and a comparing sampler"
                      : "a read-only texture and a plain sampler";
    }
    if (!IsVector(operands[2], kF32, CoordinateCount(texture)) ||
        !IsVector(operands[3], kI32, Dimensions(texture.shape))) {
      return "a position in f32s and an offset in i32s";
    }
    if (!AllAre(operands.subspan(4), op == Op::kTextureGather ? kU32 : kF32)) {
      return "f32s after the offset, or a u32 for a component";
    }
    if (compares && !IsFloat(types.ScalarKind(texture.element))) return "a texture of floats";
    if (op == Op::kTextureSample || op == Op::kTextureCompare) {
      return Need(result == (compares ? kF32 : texture.element),
                  "a texel, or an f32 if it compares, as its result");
    }
    const bool is_flat = texture.shape == TextureShape::k2D || texture.shape == TextureShape::kCube;
    return Need(is_flat && IsVector(result, compares ? kF32 : types.ScalarOf(texture.element), 4),
                "a 2D or cube texture, and gives four components");
  }

  const char* Atomic() const {
    if (!PointsInto(a, AddressSpace::kGroup) && !PointsInto(a, AddressSpace::kStorage) &&
        !PointsInto(a, AddressSpace::kDevice)) {
      return "a pointer into group, storage or device memory";
    }
    const TypeId value = types[a].element;
    const TypeKind kind = types.kind(value);
    if (Info(op).typing == Typing::kAtomicInteger && !IsInteger(kind)) return "an integer";
    if (!IsNumber(kind) || BitWidth(kind) < 16) return "a number of at least 16 bits";
    return Need(
        AllAre(operands.subspan(1), value) && result == (op == Op::kAtomicStore ? kVoid : value),
        "values of the type that the pointer points to");
  }

  static bool AllAre(std::span<const TypeId> list, TypeId type) {
    return std::ranges::all_of(list, [&](TypeId item) { return item == type; });
  }
  bool HasShape(TypeId type, TypeId scalar, TypeId shape) const {
    return types.ScalarOf(type) == scalar && types.Components(type) == types.Components(shape);
  }
  bool IsVector(TypeId type, TypeId scalar, uint32_t count) const {
    return types.ScalarOf(type) == scalar && types.Components(type) == count;
  }
  bool HasPart(TypeId whole, uint32_t index, TypeId part) const {
    return IsComposite(types.kind(whole)) && index < types.PartCount(whole) &&
           types.PartType(whole, index) == part;
  }
  bool HasElements(TypeId whole, TypeId element) const {
    return types.kind(whole) != TypeKind::kStruct && HasPart(whole, 0, element);
  }
  bool PointsInto(TypeId type, AddressSpace space) const {
    return types.kind(type) == TypeKind::kPointer && types[type].space == space;
  }

  const TypeTable& types;
  Op op;
  uint32_t imm;
  TypeId result;
  std::span<const TypeId> operands;
  TypeId a = operands.empty() ? kVoid : operands[0];
  TypeId b = operands.size() < 2 ? kVoid : operands[1];
};

}  // namespace

const char* UnmetTypeRule(const TypeTable& types, Op op, uint32_t imm, TypeId result,
                          std::span<const TypeId> operands) {
  return Signature{types, op, imm, result, operands}.ByTable();
}

}  // namespace argot::ir
