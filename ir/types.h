#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/stable_vector.h"
#include "support/id.h"

namespace argot::ir {

using TypeId = Id<struct TypeTag>;

// The numbers of this file's enumerators are part of the portable form.
enum class TypeKind : uint8_t {
  kVoid,
  kBool,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kF16,
  kF32,
  kF64,
  kVector,   // Two to four scalars.
  kArray,    // At least one element.
  kStruct,   // May be empty.
  kPointer,  // Never stored, yielded, returned, selected or put in an aggregate.
  kBuffer,   // A handle: where the elements are, and how many.
  kTexture,  // A handle to texels, which are numeric scalars or vectors of at most 32 bits.
  kSampler,  // A handle to a way of filtering and addressing.
};

constexpr bool IsScalar(TypeKind k) { return k >= TypeKind::kBool && k <= TypeKind::kF64; }
constexpr bool IsInteger(TypeKind k) { return k >= TypeKind::kI8 && k <= TypeKind::kU64; }
constexpr bool IsSigned(TypeKind k) { return k >= TypeKind::kI8 && k <= TypeKind::kI64; }
constexpr bool IsUnsigned(TypeKind k) { return k >= TypeKind::kU8 && k <= TypeKind::kU64; }
constexpr bool IsFloat(TypeKind k) { return k >= TypeKind::kF16 && k <= TypeKind::kF64; }
constexpr bool IsAggregate(TypeKind k) { return k == TypeKind::kArray || k == TypeKind::kStruct; }
constexpr bool IsHandle(TypeKind k) { return k >= TypeKind::kBuffer; }
constexpr bool IsComposite(TypeKind k) { return k == TypeKind::kVector || IsAggregate(k); }

// Of a scalar's value; 1 for bool.
constexpr uint32_t BitWidth(TypeKind k) {
  constexpr uint8_t kWidths[] = {0, 1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 64};
  return kWidths[static_cast<int>(k)];
}
TypeKind IntegerKind(uint32_t bits, bool is_signed);

// Void and the scalars have the same id in every table.
constexpr TypeId ScalarType(TypeKind kind) { return TypeId(static_cast<size_t>(kind)); }
inline constexpr TypeId kVoid = ScalarType(TypeKind::kVoid), kBool = ScalarType(TypeKind::kBool),
                        kI8 = ScalarType(TypeKind::kI8), kI16 = ScalarType(TypeKind::kI16),
                        kI32 = ScalarType(TypeKind::kI32), kI64 = ScalarType(TypeKind::kI64),
                        kU8 = ScalarType(TypeKind::kU8), kU16 = ScalarType(TypeKind::kU16),
                        kU32 = ScalarType(TypeKind::kU32), kU64 = ScalarType(TypeKind::kU64),
                        kF16 = ScalarType(TypeKind::kF16), kF32 = ScalarType(TypeKind::kF32),
                        kF64 = ScalarType(TypeKind::kF64);

enum class AddressSpace : uint8_t {
  kFunction,  // A `var`: one invocation's, for one call.
  kPrivate,   // A global that each invocation has its own copy of.
  kGroup,     // Shared by a group.
  kConstant,  // A table that the module holds. Immutable.
  kUniform,   // A block that the host fills. Immutable.
  kStorage,   // Inside a buffer.
  kDevice,    // Reached through a 64-bit address; unchecked.
};

constexpr bool IsImmutable(AddressSpace s) {
  return s == AddressSpace::kConstant || s == AddressSpace::kUniform;
}
// Whether the host sees the bytes, so that their layout matters.
constexpr bool IsExternal(AddressSpace s) { return s >= AddressSpace::kUniform; }

enum class MatrixOrder : uint8_t { kDefault, kRowMajor, kColumnMajor };

// Where the parts of a value go in memory that the host sees.
enum class Layout : uint8_t {
  kDefault,  // Whatever the target gives that memory.
  kPlainC,   // C's, but for a bool of 4 bytes. Every type starts with this one.
  kC,        // C's, with a bool of 1 byte.
  kScalar,   // As kPlainC, but what follows a struct or an array may start in its padding.
  kStd430,
  kStd140,
  kDxUniform,  // Direct3D's for constant buffers.
  kPointee,    // Whatever the target gives the memory behind a pointer.
};

enum class BufferKind : uint8_t {
  kStructured,
  kTyped,     // `Buffer<T>`: packed scalars or vectors under every layout.
  kRaw,       // Bytes, reached with `buffer_at`. The element type is u32.
  kConstant,  // One read-only struct, laid out as a uniform block: an element of an array of those.
};

enum class TextureShape : uint8_t { k1D, k2D, k3D, kCube };

// What makes a scalar field of a block a specialization constant. Where Argot launches the kernel
// it is a uniform like any other, but with a default.
struct Specialization {
  friend bool operator==(const Specialization&, const Specialization&) = default;

  uint32_t id = 0;
  uint64_t default_bits = 0;
};

struct Field {
  friend bool operator==(const Field&, const Field&) = default;

  std::string name;
  TypeId type;
  uint32_t offset = 0;
  MatrixOrder order = MatrixOrder::kDefault;   // What the source says of the matrices in it.
  std::optional<uint32_t> pinned_offset = {};  // `packoffset`, `vk::offset`.
  bool is_address = false;                     // A u64 that is a pointer in the source.
  // What that pointer points to, unless it is void or holds this struct; a buffer of that if it
  // has a layout of its own. Only the host uses it.
  TypeId pointee = {};
  std::optional<Specialization> specialization = {};
};

// Every type has a layout. Unless it was made with another, that is C's: a vector is aligned as
// its scalar, a bool takes 4 bytes, and a handle 16. Types with different layouts are
// different types.
struct Type {
  friend bool operator==(const Type&, const Type&) = default;

  TypeKind kind = TypeKind::kVoid;
  TypeId element = {};  // Vector, array, pointer, buffer, texture.
  uint32_t count = 0;   // Vector, array.
  uint32_t stride = 0;  // Vector, array, buffer.
  uint64_t size = 0;
  uint32_t align = 1;

  // An array that is a matrix in the source. Only layout cares. Its elements, which are scalars
  // when they have one component, are rows, or in a laid-out type the vectors that `order` says.
  bool is_matrix = false;
  MatrixOrder order = MatrixOrder::kDefault;  // A laid-out matrix; a buffer's elements.
  Layout layout = Layout::kDefault;  // What the source asks of a buffer's elements, or of a struct.
  // An array of handles whose length the source leaves open. `count` is the most that Argot binds.
  bool unbounded = false;

  AddressSpace space = AddressSpace::kFunction;      // Pointer.
  BufferKind buffer_kind = BufferKind::kStructured;  // Buffer.
  bool writable = false;                             // Buffer, texture.
  TextureShape shape = TextureShape::k1D;            // Texture.
  bool arrayed = false;                              // Texture, unless it is 3D.
  bool compares = false;                             // Sampler.

  std::string name = {};  // Struct.
  std::vector<Field> fields = {};

  // Derived by TypeTable.
  bool holds_resource = false;
};

// Interns types, so that equal types have equal ids. References to types stay valid, and a type's
// parts have smaller ids than it.
class TypeTable {
 public:
  TypeTable();

  const Type& operator[](TypeId id) const { return types_[id.index]; }
  size_t size() const { return types_.size(); }
  TypeKind kind(TypeId id) const { return (*this)[id].kind; }

  // With a count of 1, the scalar itself.
  TypeId Vector(TypeId scalar, uint32_t count);
  TypeId Array(TypeId element, uint32_t count);
  TypeId Matrix(TypeId scalar, uint32_t rows, uint32_t columns);
  // Assigns the fields' offsets.
  TypeId Struct(std::string name, std::vector<Field> fields);
  TypeId Pointer(AddressSpace space, TypeId pointee);
  TypeId Buffer(BufferKind kind, TypeId element, bool writable,
                MatrixOrder order = MatrixOrder::kDefault);
  TypeId Texture(TextureShape shape, bool arrayed, TypeId texel, bool writable);
  TypeId Sampler(bool compares);
  // Takes `type` with the layout that it states.
  TypeId Intern(Type type);

  // A vector's scalar; any other type itself.
  TypeId ScalarOf(TypeId id) const {
    return kind(id) == TypeKind::kVector ? (*this)[id].element : id;
  }
  TypeKind ScalarKind(TypeId id) const { return kind(ScalarOf(id)); }
  // A vector's count; otherwise 1.
  uint32_t Components(TypeId id) const {
    return kind(id) == TypeKind::kVector ? (*this)[id].count : 1;
  }
  // The scalar or vector of `scalar` with as many components as `shape`.
  TypeId WithScalar(TypeId shape, TypeId scalar) { return Vector(scalar, Components(shape)); }

  // The components, elements or fields of a composite.
  uint32_t PartCount(TypeId id) const;
  TypeId PartType(TypeId id, uint32_t index) const;
  uint64_t PartOffset(TypeId id, uint32_t index) const;

 private:
  // The vectors of a type and the pointers to it, which are asked for too often to hash each time.
  struct Derived {
    std::array<TypeId, 3> vectors;
    std::array<TypeId, static_cast<size_t>(AddressSpace::kDevice) + 1> pointers;
  };

  StableVector<Type> types_;
  StableVector<Derived> derived_;
  std::vector<TypeId> next_with_hash_;
  absl::flat_hash_map<size_t, TypeId> first_with_hash_;
};

constexpr uint64_t AlignUp(uint64_t size, uint64_t align) {
  return (size + align - 1) / align * align;
}

// The components of an offset into a texture, and of a position in it, where an array's layer comes
// last. A position in a cube is a direction.
constexpr uint32_t Dimensions(TextureShape shape) {
  return shape == TextureShape::kCube ? 3 : static_cast<uint32_t>(shape) + 1;
}
inline uint32_t CoordinateCount(const Type& texture) {
  return Dimensions(texture.shape) + (texture.arrayed ? 1 : 0);
}

// "void", "bool", "i32" and so on; "vec", "array", "struct", "ptr", "buffer", "texture",
// "sampler".
std::string_view Name(TypeKind kind);
std::string_view Name(AddressSpace space);

}  // namespace argot::ir
